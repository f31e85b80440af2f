"""Which files under the runs folder may be runs, which are reviews, and which are neither.

Some files only look like runs, such as backups. Others hold results under a name that no reader
opens, and are refused rather than passed over, since a missing run can change a decision.
"""

import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from msgspec import Struct

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.file_kinds import STORE_FOLDER
from evalpages.model.settings import Settings, path_matches
from evalpages.parsing.documents import content_suffix
from evalpages.parsing.held_files import open_file, start_of_file
from evalpages.parsing.settings_file import DEFAULT_NAMES
from evalpages.readers import plugins
from evalpages.readers.forms.form_kinds import (
    FORM_SUFFIXES,
    GRADED_QUESTIONS,
    RESULTS,
    kind_of_file,
)
from evalpages.readers.source import RESULT_SUFFIXES
from evalpages.readers.table.vocabulary import field_of

SITE_MARKER = "evalpages-site.txt"  # marks a built site: safe to replace, and never read as runs
JOURNAL_NAME = ".evalpages-add.unfinished"  # there while `add` writes several files
REVIEW_NAME = re.compile(r"(.+)\.review\.(ya?ml|json)", re.IGNORECASE)
KNOWN_ISSUES_NAME = re.compile(r"known[-_ ]?issues\.(ya?ml|json)", re.IGNORECASE)
# What systems and tools keep for themselves: lock files, checkpoints, caches and the like.
_CLUTTER = re.compile(
    r"(~\$|\.[_#~]|\.Trash|\.evalpages|\.temp_).*|__MACOSX|\..*cache(\.json)?"
    r"|\.(git|github|hg|svn|dvc|venv|tox|vscode|idea|ipynb_checkpoints|snapshots?)"
)
_HIDDEN_RESULTS = (".deepeval", ".latest_test_run.json")  # where DeepEval keeps its results
_OR_IGNORE = "or list it under `ignore` in the settings"
_LONE_BACKUP = f"is named like a backup, but of no file here; rename it, delete it, {_OR_IGNORE}"
_UNREAD = (
    "seems to hold results, but is not read under this name; unpack it, "
    f"save it as .csv, .json or .yml, {_OR_IGNORE}"
)
_NOT_AT_THE_TOP = f"is read only at the top of the runs folder; move it there, {_OR_IGNORE}"
_UNFINISHED = (
    "shows that an `evalpages add` has not finished, so runs may be missing; "
    "if it was stopped, run it again"
)
DOUBTFUL = (
    "has questions and results, but is passed over since it may be a log; start it with a "
    f"'Report title:' line to have it read, {_OR_IGNORE}"
)
HIDDEN = f"holds results, but is hidden; take the dot from its name or its folder's, {_OR_IGNORE}"
# What editors, patch tools and downloads put after a file's whole name, or in place of its ending.
_BACKUP_ENDING = re.compile(
    r"(?i)(\.~\d+~|~|\.(bak|bk|bkp|backup|orig|old|save|rej|te?mp|sw[op]|part|crdownload)\d*)+$"
)
# What people and file managers put in a copy's name: `r4 copy 2`, `r4 - Copy`, `Copy of r4`.
_COPY_MARK = re.compile(
    r"(?i)^copy of |[-_. ]+\(?(copy|bak|backup|orig|tmp)([ _-]?\(?\d+\)?)?\)?$"
    r"| \([^()]*conflicted copy[^()]*\)$"
)
_BACKUP_FOLDER = re.compile(r"(?i)backups?|bak")
# Tables and archives that no reader opens.
_UNREAD_SUFFIXES = (
    *(".feather", ".arrow", ".ods", ".xlsb", ".numbers"),
    *(".tar", ".tgz", ".7z", ".rar"),
)
# After a result file's name, these mark a file that is about it: `r4.json.sha256`.
_SIDECAR = re.compile(r"\.(sha\d*(sum)?|md5|crc|sig|asc|lock|dvc|log|md|html|pdf|png|license)")
# How JSON records or an XML report begin, after any byte-order mark.
_DATA_START = re.compile(r'\s*(\[\s*\{|\{\s*"|<\?xml|<testsuite)')
_YAML_RUN = re.compile(r"^(format: *evalpages/|results:\s*^\s*- )", re.MULTILINE)
_START_BYTES = 4096  # room for a wide table's header
_PROSE_SUFFIXES = (".md", ".rst", ".html", ".py")  # these may quote a run file
_PICTURE_SUFFIX = ".svg"  # XML, and never results


class Found(Struct):
    """The files under a runs folder, by what they seem to be."""

    root: Path
    candidates: list[Path] = []
    """The files to hand to the readers."""
    reviews: list[Path] = []
    others: list[Path] = []
    """Files that no reader opens, such as a README or a dataset form."""
    beside: list[Path] = []
    """Forms that may apply to the candidates, but are not among `others`."""
    doubtful: list[Path] = []
    """Those of `others` that may be typed results or a log. With no other run, they are runs."""
    backups: list[Path] = []
    refused: dict[Path, str] = {}
    """Files that will not be read though a run may be in them, each with what to do about it."""
    hidden: set[Path] = set()
    """The candidates that are read only to see that they hold no run."""


def discover(runs: Path, settings: Settings) -> Found:
    """Classify the files of a folder; for a single file, find the reviews and forms beside it."""
    if runs.is_file():
        found = Found(runs.parent, candidates=[runs])
        paths = sorted(runs.parent.iterdir())
        for path in paths:
            if REVIEW_NAME.fullmatch(path.name):
                found.reviews.append(path)
            elif _may_be_a_form(path, runs) and not _is_backup(path, set(paths)):
                found.beside.append(path)
        return found
    if not runs.is_dir():
        cause = "no such file or folder; name your results, or start with `evalpages init`"
        raise EvalpagesError(Problem(cause, str(runs)))
    found = Found(runs)
    journal = runs / JOURNAL_NAME
    was_adding = journal.exists()
    paths = list(_walk(runs, runs, settings.site.ignore))
    if was_adding or journal.exists():  # an `add` can start or end during the walk
        found.refused[journal] = _UNFINISHED
    all_paths = set(paths)
    settings_files = set(map(os.path.realpath, settings.files))
    for path in paths:
        if _may_be_a_form(path, runs) and os.path.realpath(path) in settings_files:
            found.beside.append(path)
    for path in _each_file_once(paths, runs, settings):
        if _is_hidden(path, runs):
            _classify_hidden(path, found)
        elif KNOWN_ISSUES_NAME.fullmatch(path.name):
            if path.parent != runs:
                found.refused[path] = _NOT_AT_THE_TOP
        elif _is_backup(path, all_paths):
            found.backups.append(path)
        else:
            _classify(path, found, settings)
    if not set(found.candidates) - found.hidden:
        found.candidates += found.doubtful
        found.others = [path for path in found.others if path not in found.doubtful]
        found.doubtful = []
    return found


def _may_be_a_form(path: Path, named: Path) -> bool:
    is_clutter = path.name.startswith(".") or _CLUTTER.fullmatch(path.name)
    return content_suffix(path) in FORM_SUFFIXES and path != named and not is_clutter


def _classify(path: Path, found: Found, settings: Settings) -> None:
    has_stated_format = settings.source_rule(_relative(path, found.root)).format
    if REVIEW_NAME.fullmatch(path.name):
        found.reviews.append(path)
    elif _has_backup_ending(path) and _seems_to_hold_results(path):
        found.refused[path] = _LONE_BACKUP
    elif _may_be_read(path) or has_stated_format:
        found.candidates.append(path)
    else:
        _classify_foreign(path, found)


def _classify_foreign(path: Path, found: Found) -> None:
    """Classify a file that none of our own readers opens."""
    kind = kind_of_file(path)
    if kind == GRADED_QUESTIONS:
        found.doubtful.append(path)
    if kind:
        found.others.append(path)
        return
    try:
        is_taken = any(plugin.takes(path) for plugin in plugins.installed())
    except EvalpagesError as error:
        found.refused[path] = f"may hold results, but {error}"
        return
    if is_taken:
        found.candidates.append(path)
    elif _seems_to_hold_results(path):
        found.refused[path] = _UNREAD
    else:
        found.others.append(path)


def _classify_hidden(path: Path, found: Found) -> None:
    is_a_leftover = _has_backup_ending(path) or REVIEW_NAME.fullmatch(path.name)
    if not is_a_leftover and _may_be_read(path):
        found.candidates.append(path)
        found.hidden.add(path)


def _may_be_read(path: Path) -> bool:
    if content_suffix(path) in RESULT_SUFFIXES:
        return True
    return _starts_like_data(path) or kind_of_file(path) == RESULTS


def _is_hidden(path: Path, root: Path) -> bool:
    parts = path.relative_to(root).parts
    return any(part.startswith(".") and part not in _HIDDEN_RESULTS for part in parts)


def _each_file_once(paths: list[Path], root: Path, settings: Settings) -> list[Path]:
    """The paths without the settings' own files, and with one name for each linked file."""
    settings_files = {os.path.realpath(file) for file in settings.files}
    real_root = root.resolve()
    names_by_file: dict[str, list[Path]] = {}
    for path in paths:
        file = os.path.realpath(path)
        if path.name not in DEFAULT_NAMES and file not in settings_files:
            names_by_file.setdefault(file, []).append(path)

    def preference(name: Path) -> tuple[bool, bool, bool]:
        """A name's rank. Of two links to one file, `r4.json` says more than `latest.json`."""
        relative = name.relative_to(root)
        is_the_file = os.path.realpath(name) == str(real_root / relative)
        return not _is_hidden(name, root), is_the_file, bool(re.search(r"\d", str(relative)))

    chosen = []
    for names in names_by_file.values():
        chosen.append(max(names, key=preference) if len(names) > 1 else names[0])
    return sorted(chosen)


def _walk(folder: Path, root: Path, ignore: list[str]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _CLUTTER.fullmatch(path.name) or path.name == STORE_FOLDER:
            continue
        if any(path_matches(_relative(path, root), pattern) for pattern in ignore):
            continue
        if not path.is_dir():
            yield path
        elif not (path / SITE_MARKER).exists() and not _leads_back(path):
            yield from _walk(path, root, ignore)


def _leads_back(folder: Path) -> bool:
    """Whether it is a link to a folder above it, which would be walked for ever."""
    if not folder.is_symlink():
        return False
    target = folder.resolve()
    return any(parent.resolve().is_relative_to(target) for parent in folder.absolute().parents)


def _relative(path: Path, root: Path) -> PurePosixPath:
    return PurePosixPath(path.relative_to(root).as_posix())


def _has_backup_ending(path: Path) -> bool:
    """Whether it is named like `r4.json.bak` or `r4.json~`."""
    return bool(_BACKUP_ENDING.search(path.name))


def _is_backup(path: Path, files: set[Path]) -> bool:
    """Whether it is named as a backup or a copy of one of the files."""
    if _BACKUP_FOLDER.fullmatch(path.parent.name) and path.parent.parent / path.name in files:
        return True
    if _has_backup_ending(path):
        name = _BACKUP_ENDING.sub("", path.name)
        originals = [name, *(name + suffix for suffix in RESULT_SUFFIXES)]
    else:
        originals = [_COPY_MARK.sub("", path.stem) + path.suffix, path.name.strip("#")]
    return any(name != path.name and path.parent / name in files for name in originals)


def _starts_like_data(path: Path) -> bool:
    """Whether a reader may know it by its content, whatever its ending."""
    return path.suffix.lower() != _PICTURE_SUFFIX and bool(_DATA_START.match(_start_as_ascii(path)))


def _seems_to_hold_results(path: Path) -> bool:
    """Whether a run may be lost with a file that no reader will open."""
    endings = [suffix.lower() for suffix in path.with_name(path.name.rstrip("~")).suffixes]
    if endings and (_SIDECAR.fullmatch(endings[-1]) or endings[-1] in _PROSE_SUFFIXES):
        return False
    if set(endings[-2:]).intersection(RESULT_SUFFIXES + _UNREAD_SUFFIXES):
        return True
    if content_suffix(path) == ".zip":
        return _zip_holds_results(path)
    start = _start_as_ascii(path)
    header = re.split(r"[,;\t]", start.partition("\n")[0])
    fields = {field_of(label.strip('" \r')) for label in header}
    is_table = len(header) > 1 and bool(fields & {"passed", "score"})
    return is_table or bool(_YAML_RUN.search(start)) or _starts_like_data(path)


def _zip_holds_results(path: Path) -> bool:
    try:
        with open_file(path) as file, zipfile.ZipFile(file) as archive:
            names = archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return True  # nothing shows that it does not
    return any(content_suffix(Path(name)) in RESULT_SUFFIXES for name in names)


def _start_as_ascii(path: Path) -> str:
    """The ASCII in the file's first bytes, which is the same in every encoding that we read."""
    if not path.is_file():
        return ""
    return start_of_file(path, _START_BYTES).decode("ascii", errors="ignore").replace("\0", "")
