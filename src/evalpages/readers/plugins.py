"""Other people's readers, which their packages register under an entry point.

Nothing here runs for a file that one of our own formats claims.
"""

import hashlib
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Run
from evalpages.readers.remarks import FileWarning, Output
from evalpages.readers.source import Source

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

# Other packages name it in their metadata, so it must never change.
GROUP = "evalpages.readers"


class _File:
    """The `ResultFile` that a reader is given. The rest of a source is free to change."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.path = source.path
        self.warnings: list[FileWarning] = []

    @property
    def text(self) -> str:
        return self._source.text

    @property
    def data(self) -> Any:
        return self._source.data

    def warn(self, message: str) -> None:
        self.warnings.append(FileWarning(str(message)))


class Plugin:
    """An installed reader, in the shape of our own formats. It is imported on first use."""

    def __init__(self, entry: "EntryPoint") -> None:
        self.entry = entry
        self.package = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.module

    def __str__(self) -> str:
        return f"the reader {self.entry.name!r} of the package {self.package}"

    def takes(self, path: Path) -> bool:
        """Whether the file has one of the reader's endings."""
        with self._named_on_failure("cannot be loaded", "Mend or uninstall that package"):
            suffixes = self._reader().SUFFIXES
            if isinstance(suffixes, str):
                suffixes = [suffixes]
            endings = tuple(suffix.lower() for suffix in suffixes)
        return path.name.lower().removesuffix(".gz").endswith(endings)

    def matches(self, source: Source) -> bool:
        """Whether the reader claims the file."""
        if not self.takes(source.path):
            return False
        with self._named_on_failure("failed on it", "Report it to that package"):
            return bool(self._reader().matches(source.once(_File)))

    def read(self, source: Source) -> Output:
        """The file's runs as plain data, to be checked as a run file is."""
        runs = []
        file = source.once(_File)
        with self._named_on_failure("failed on it", "Report it to that package"):
            given = self._reader().read(file)
            if isinstance(given, Run | Mapping):
                given = [given]
            for run in given:
                if not isinstance(run, Run | Mapping):
                    raise TypeError(f"a run must be a Run or a mapping, not {type(run).__name__}")
                plain = run if isinstance(run, Run) else dict(run)
                runs.append(msgspec.to_builtins(plain, enc_hook=str))
        # To pass the file over would leave an older run to be judged in its place.
        if not runs or not all(run.get("results") for run in runs):
            raise EvalpagesError(f"{self} found no results in it")
        return iter([*file.warnings, *runs])

    def _reader(self) -> Any:
        return self.entry.load()

    @contextmanager
    def _named_on_failure(self, what: str, advice: str) -> Iterator[None]:
        try:
            with redirect_stdout(sys.stderr):  # standard output may be JSON for another program
                yield
        except EvalpagesError:
            raise
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__}: {error}"
            if frame.filename != __file__ and not frame.filename.startswith("<"):
                cause += f"; {Path(frame.filename).name}, line {frame.lineno}"
            raise EvalpagesError(f"{self} {what} ({cause}). {advice}") from error


@cache
def installed() -> list[Plugin]:
    """Every registered reader, by name."""
    if not _is_any_registered():
        return []
    from importlib.metadata import entry_points

    entries = sorted(entry_points(group=GROUP), key=lambda entry: (entry.name, entry.value))
    return list(map(Plugin, entries))


def _is_any_registered() -> bool:
    """Whether any package names our entry point.

    This is much quicker than to import importlib.metadata, which every `check` would wait for.
    """
    for folder in sys.path:
        for listing in Path(folder).glob("*-info/entry_points.txt"):
            if GROUP.encode() in listing.read_bytes():
                return True
    return False


@cache
def code_version() -> str:
    """A hash of every plugin's source, since an editable install keeps its version number."""
    digest = hashlib.sha256()
    for plugin in installed():
        digest.update(f"{plugin} {plugin.entry.value}".encode())
        for path in _source_files(plugin.entry.module.partition(".")[0]):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _source_files(package: str) -> list[Path]:
    spec = find_spec(package)
    if spec is None:
        return []
    paths = [Path(spec.origin)] if spec.origin else []
    for folder in spec.submodule_search_locations or ():
        paths += sorted(Path(folder).rglob("*.py"))
    return [path for path in paths if path.is_file()]
