"""The files of the site that is being built, of which most are the last site's, unchanged."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

FileState = tuple[int, int]
"""A file's size and the time of its last change, by which a later build knows it again."""


class NewSite:
    """The folder that a build fills, beside the last site, which stays whole meanwhile.

    A file that has not changed becomes a hard link to the last site's. That costs no writing, and
    the file keeps its date, so that tools which upload what is new pass over it. No file is ever
    opened for writing twice, since it may be the last site's too.
    """

    def __init__(self, folder: Path, last_site: Path) -> None:
        self.folder = folder
        self._last_site = last_site
        self._made_folders: set[str] = set()

    def write(self, files: dict[str, bytes]) -> None:
        """Add files by their addresses. One that several jobs share is left as the first had it."""
        for address, content in files.items():
            if self._was_the_same(address, content) and self._link(address):
                continue
            with suppress(FileExistsError), Path(self._place(address)).open("xb") as file:
                file.write(content)

    def take_over(self, states: dict[str, FileState | None]) -> bool:
        """Add those files of the last site if all are as a build left them, and say if they are."""
        for address, state in states.items():
            if _state_of(f"{self._last_site}/{address}") != state:
                return False
        return all(map(self._link, states))

    def keep_dates(self) -> None:
        """Treat the files that others have put in the folder so far as if `write` had."""
        for address in list(names_in(self.folder)):
            path = self.folder / address
            if path.is_file() and self._was_the_same(address, content := path.read_bytes()):
                path.unlink()
                self.write({address: content})

    def state(self, address: str) -> FileState | None:
        """The state of a file that has been added."""
        return _state_of(f"{self.folder}/{address}")

    def _was_the_same(self, address: str, content: bytes) -> bool:
        last = f"{self._last_site}/{address}"
        state = _state_of(last)
        return state is not None and state[0] == len(content) and Path(last).read_bytes() == content

    def _link(self, address: str) -> bool:
        try:
            os.link(f"{self._last_site}/{address}", self._place(address))
        except FileExistsError:
            pass
        except OSError:  # some file systems have no links
            return False
        return True

    def _place(self, address: str) -> str:
        """The file's path, in a folder that exists."""
        path = f"{self.folder}/{address}"  # a Path would take longer to make than the link
        parent = path.rpartition("/")[0]
        if parent not in self._made_folders:
            Path(parent).mkdir(parents=True, exist_ok=True)
            self._made_folders.add(parent)
        return path


def names_in(folder: Path | str, prefix: str = "") -> Iterator[str]:
    """The path from `folder` to each file, link and empty folder below it."""
    with os.scandir(folder) as entries:
        for entry in entries:
            name = prefix + entry.name
            if entry.is_dir(follow_symlinks=False) and any(Path(entry.path).iterdir()):
                yield from names_in(entry.path, f"{name}/")
            else:
                yield name


def _state_of(path: str) -> FileState | None:
    """None unless it is an ordinary file."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None
