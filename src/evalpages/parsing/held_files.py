"""Files that are taken from the disk once, however many steps of a load look at them.

Sorting, hashing, recognising and reading a file then all see the same bytes, even if a running
eval writes to it meanwhile.
"""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from evalpages.model import limits

HELD_BYTES = 32 * limits.MB  # of all files together, so that memory does not grow with the history
_SMALL_BYTES = 256_000  # a larger picture or log is not worth reading for its first lines


class _Held:
    """The contents that were used last, within `HELD_BYTES`."""

    def __init__(self) -> None:
        self._contents: OrderedDict[tuple[int, int] | Path, bytes] = OrderedDict()
        self._size = 0

    def content(self, path: Path, largest: int) -> bytes | None:
        """The file's bytes. None if it is not held yet, and is larger than `largest`."""
        status = path.stat()
        # A file has many spellings. Some network drives give every file the number 0.
        key = (status.st_dev, status.st_ino) if status.st_ino else path
        if key in self._contents:
            self._contents.move_to_end(key)
            return self._contents[key]
        if status.st_size > largest:
            return None
        content = self._contents[key] = path.read_bytes()
        self._size += len(content)
        while self._size > HELD_BYTES:
            _, oldest = self._contents.popitem(last=False)
            self._size -= len(oldest)
        return content


_held: ContextVar[_Held | None] = ContextVar("held_files", default=None)


@contextmanager
def holding_files() -> Iterator[None]:
    """A block within which a file that is opened again comes from memory. Blocks may be nested."""
    token = _held.set(_held.get() or _Held())
    try:
        yield
    finally:
        _held.reset(token)


def open_file(path: Path, largest_held: int = HELD_BYTES) -> BinaryIO:
    """The file, open for reading its bytes."""
    held = _held.get()
    content = held.content(path, largest_held) if held else None
    if content is None:
        return path.open("rb")
    return BytesIO(content)


def whole_file(path: Path) -> bytes:
    """All of the file's bytes."""
    with open_file(path) as file:
        return file.read()


def start_of_file(path: Path, size: int) -> bytes:
    """The first bytes of a file that may never be read whole."""
    with open_file(path, _SMALL_BYTES) as file:
        return file.read(size)
