"""The file that an attachment's `path` names, if a run may have it."""

import os
import re
from pathlib import Path, PurePosixPath

from evalpages.model import file_kinds, limits
from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Run
from evalpages.model.settings import path_matches
from evalpages.parsing.held_files import start_of_file, whole_file
from evalpages.readers.registry import NATIVE, read_runs
from evalpages.readers.remarks import Remarks
from evalpages.readers.source import RESULT_SUFFIXES, Source
from evalpages.store.cache import file_hash

TOO_LARGE = f"is larger than the limit of {limits.ATTACHMENT_BYTES // limits.MB} MB"
_OUTSIDE = "is outside the run's folder"
_MISSING = "was not found"
_HIDDEN = "is a hidden file"
_IGNORED = "is listed under `ignore` in the settings"
_SETTINGS = "is a file of the settings"
_RESULTS = "is a file of results"
_START_BYTES = 1024  # enough to tell an image
_STARTS_LIKE_DATA = re.compile(rb"\s*(\{|\[\s*\{|<|format:)")
_TEST_RESULTS = "test-results"  # where Playwright leaves screenshots, wherever its report goes


class RefusedError(Exception):
    """An attachment that is left out. Its text says why, and follows the attachment's name."""


def read_named(written: str, source: Source, run: Run) -> bytes:
    """The content of the file that a run of the source names."""
    try:
        path = _allowed_file(written, source)
        content = whole_file(path)
        if _holds_results(path, content, source, run):
            raise RefusedError(_RESULTS)
    except OSError as error:
        raise RefusedError(f"cannot be read: {error.strerror}") from None
    return content


def state_of(written: str, source: Source) -> str:
    """A text that changes whenever reading the file again would give something else."""
    try:
        return file_hash(_allowed_file(written, source))
    except (RefusedError, OSError) as error:
        return str(error)


def path_from_run(written: str, run_file: Path) -> str | None:
    """The way from the run's folder down to the file; None if there is no such file below it."""
    folder = run_file.parent.resolve()
    path = Path(os.path.normpath(folder / _with_slashes(written)))
    # Unlike `Path.is_file`, this takes any name, however long.
    if not os.path.isfile(path) or not path.is_relative_to(folder):  # noqa: PTH113
        return None
    return path.relative_to(folder).as_posix()


def _allowed_file(written: str, source: Source) -> Path:
    """The real file that a path names. Raises RefusedError if a run may not attach it."""
    if "\0" in written:
        raise RefusedError(_MISSING)
    # A run file that is a link has its attachments beside the link, or beside the file itself.
    starts = [source.path.parent.resolve(), source.path.resolve().parent]
    stored = file_kinds.STORED_PATH.fullmatch(written)
    if stored:
        starts.append(source.root.resolve())  # a stored run may have been moved to a subfolder
    cause = _MISSING
    for start in dict.fromkeys(starts):
        named = start / _with_slashes(written)
        path = Path(os.path.realpath(named))
        folder = _folder_holding(path, start, Path(source.settings.folder).resolve())
        if folder is None:
            cause = _OUTSIDE
        elif os.path.isfile(path):  # noqa: PTH113
            _check_size_and_visibility(path, folder)
            if not stored or path.name != stored[1]:  # `ignore: ["*.txt"]` does not mean our names
                _check_settings([path, Path(os.path.normpath(named))], start, source)
            return path
    raise RefusedError(cause)


def _folder_holding(path: Path, start: Path, project: Path) -> Path | None:
    """The run's folder, or Playwright's beside it or higher in the project, that has the file."""
    folders = [start]
    for above in start.parents:
        is_beside = above == start.parent and start != project
        if is_beside or above.is_relative_to(project):
            folders.append(above / _TEST_RESULTS)
    return next((folder for folder in folders if path.is_relative_to(folder)), None)


def _check_size_and_visibility(path: Path, folder: Path) -> None:
    if path.stat().st_size > limits.ATTACHMENT_BYTES:
        raise RefusedError(TOO_LARGE)
    # Results often lie at the top of a repository, beside `.env` and `.git`.
    if any(part.startswith(".") for part in path.relative_to(folder).parts):
        start = start_of_file(path, _START_BYTES)
        # The zero byte tells an image from a text that starts like one.
        if not (file_kinds.image_ending(start) and b"\0" in start):
            raise RefusedError(_HIDDEN)


def _check_settings(names: list[Path], start: Path, source: Source) -> None:
    """Refuse an ignored file under any of its names, and the settings' own files."""
    settings = source.settings
    if str(names[0]) in map(os.path.realpath, settings.files):
        raise RefusedError(_SETTINGS)
    for name in names:
        bases = [source.root.resolve(), start]
        if not name.is_relative_to(start):
            bases.append(Path(settings.folder).resolve())
        for base in bases:
            relative = PurePosixPath(Path(os.path.relpath(name, base)).as_posix())
            if any(path_matches(relative, pattern) for pattern in settings.site.ignore):
                raise RefusedError(_IGNORED)


def _holds_results(path: Path, content: bytes, source: Source, run: Run) -> bool:
    """Whether it is a run file, or another tool's results for the run's items.

    Published whole, it would show every attempt, whatever the settings withhold. A test report
    that an agent wrote is about other items, and is a plain attachment.
    """
    if path == source.path.resolve():
        return True
    other = Source(path, path.parent, source.settings)
    if other.suffix not in RESULT_SUFFIXES and not _STARTS_LIKE_DATA.match(content):
        return False
    try:
        format_name, runs = read_runs(other, Remarks())
    except EvalpagesError:
        return False
    if format_name == NATIVE:
        return True
    own = {result.id for result in run.results} | {result.input for result in run.results}
    own -= {None, ""}
    for each in runs:
        shared = sum(result.id in own or result.input in own for result in each.results)
        if 2 * shared > min(len(each.results), len(run.results)):
            return True
    return False


def _with_slashes(written: str) -> str:
    return written.removeprefix("file://").replace("\\", "/")
