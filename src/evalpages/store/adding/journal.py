"""Several files written as one: a journal holds them all until the last is in place.

While it is there the runs folder does not read, and the next `add` writes what is missing.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec

from evalpages.loading.discovery import JOURNAL_NAME
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.store.run_file import write_new

_DAMAGED = "is damaged; delete it, and add the files again"


@contextmanager
def written_together(contents: dict[Path, bytes], folder: Path) -> Iterator[None]:
    """Write the files in their order. An error, here or in the block, takes them away again."""
    journal = folder / JOURNAL_NAME
    with ExitStack() as ending, ExitStack() as undoing:
        if len(contents) > 1:  # one file is all or nothing by itself
            by_name = {path.relative_to(folder).as_posix(): data for path, data in contents.items()}
            ending.callback(journal.unlink, missing_ok=True)
            write_new(journal, msgspec.msgpack.encode(by_name))
        for path, content in contents.items():
            if not path.exists():
                undoing.callback(path.unlink, missing_ok=True)
            write_new(path, content)
        yield
        undoing.pop_all()


def finish_writing(folder: Path) -> None:
    """Write what a killed `add` left unwritten, since its originals may be gone by now."""
    journal = folder / JOURNAL_NAME
    if not journal.exists():
        return
    try:
        by_name = msgspec.msgpack.decode(journal.read_bytes(), type=dict[str, bytes])
    except msgspec.DecodeError:
        raise EvalpagesError(Problem(_DAMAGED, str(journal))) from None
    for name, content in by_name.items():
        if Path(name).anchor or ".." in Path(name).parts:
            raise EvalpagesError(Problem(_DAMAGED, str(journal)))
        if not (folder / name).exists():
            write_new(folder / name, content)
    journal.unlink()
