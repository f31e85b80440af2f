"""The file that an attachment's `path` names, if a run may have it."""

import os
from pathlib import Path

from evalpages.model import file_kinds, limits
from evalpages.parsing.held_files import start_of_file, whole_file
from evalpages.store.cache import file_hash

TOO_LARGE = f"is larger than the limit of {limits.ATTACHMENT_BYTES // limits.MB} MB"
_OUTSIDE = "is outside the run's folder"
_MISSING = "was not found"
_HIDDEN = "is a hidden file"
_START_BYTES = 32  # enough to tell an image


class RefusedError(Exception):
    """An attachment that is left out. Its text says why, and follows the attachment's name."""


def read_named(written: str, run_file: Path, root: Path) -> bytes:
    """The content of the file that a run in the folder `root` names."""
    try:
        return whole_file(_allowed_file(written, run_file, root))
    except OSError as error:
        raise RefusedError(f"cannot be read: {error.strerror}") from None


def state_of(written: str, run_file: Path, root: Path) -> str:
    """A text that changes whenever reading the file again would give something else."""
    try:
        return file_hash(_allowed_file(written, run_file, root))
    except (RefusedError, OSError) as error:
        return str(error)


def path_from_run(written: str, run_file: Path) -> str | None:
    """The way from the run's folder down to the file; None if it is not below it."""
    folder = run_file.parent.resolve()
    path = Path(os.path.normpath(folder / _with_slashes(written)))
    if "\0" in written or path == folder or not path.is_relative_to(folder):
        return None
    return path.relative_to(folder).as_posix()


def _allowed_file(written: str, run_file: Path, root: Path) -> Path:
    if "\0" in written:
        raise RefusedError(_MISSING)
    # A run file that is a link has its attachments beside the link, or beside the file itself.
    folders = [run_file.parent.resolve(), run_file.resolve().parent]
    if file_kinds.STORED_PATH.fullmatch(written):
        folders.append(root.resolve())  # a stored run may have been moved to a subfolder
    cause = _MISSING
    for folder in dict.fromkeys(folders):
        path = Path(os.path.realpath(folder / _with_slashes(written)))
        if not path.is_relative_to(folder):
            cause = _OUTSIDE
        elif path.is_file():
            _check(path, folder)
            return path
    raise RefusedError(cause)


def _check(path: Path, folder: Path) -> None:
    if path.stat().st_size > limits.ATTACHMENT_BYTES:
        raise RefusedError(TOO_LARGE)
    # Results often lie at the top of a repository, beside `.env` and `.git`.
    is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    if is_hidden and not file_kinds.image_ending(start_of_file(path, _START_BYTES)):
        raise RefusedError(_HIDDEN)


def _with_slashes(written: str) -> str:
    return written.removeprefix("file://").replace("\\", "/")
