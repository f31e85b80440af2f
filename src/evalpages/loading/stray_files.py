"""Files in a runs folder that only look like runs, and results that do not look like them."""

import re
import zipfile
from pathlib import Path

from evalpages.parsing.documents import content_suffix
from evalpages.parsing.held_files import open_file, start_of_file
from evalpages.readers.interface import RESULT_SUFFIXES
from evalpages.readers.table.vocabulary import field_of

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


def has_backup_ending(path: Path) -> bool:
    """Whether it is named like `r4.json.bak` or `r4.json~`."""
    return bool(_BACKUP_ENDING.search(path.name))


def is_backup(path: Path, files: set[Path]) -> bool:
    """Whether it is named as a backup or a copy of one of the files."""
    if _BACKUP_FOLDER.fullmatch(path.parent.name) and path.parent.parent / path.name in files:
        return True
    if has_backup_ending(path):
        name = _BACKUP_ENDING.sub("", path.name)
        originals = [name, *(name + suffix for suffix in RESULT_SUFFIXES)]
    else:
        originals = [_COPY_MARK.sub("", path.stem) + path.suffix, path.name.strip("#")]
    return any(name != path.name and path.parent / name in files for name in originals)


def starts_like_data(path: Path) -> bool:
    """Whether a reader may know it by its content, whatever its ending."""
    return path.suffix.lower() != _PICTURE_SUFFIX and bool(_DATA_START.match(_start(path)))


def seems_to_hold_results(path: Path) -> bool:
    """For a file that no reader will open: whether a run may be lost with it."""
    endings = [suffix.lower() for suffix in path.with_name(path.name.rstrip("~")).suffixes]
    if endings and (_SIDECAR.fullmatch(endings[-1]) or endings[-1] in _PROSE_SUFFIXES):
        return False
    if set(endings[-2:]).intersection(RESULT_SUFFIXES + _UNREAD_SUFFIXES):
        return True
    if content_suffix(path) == ".zip":
        return _zip_holds_results(path)
    start = _start(path)
    header = re.split(r"[,;\t]", start.partition("\n")[0])
    fields = {field_of(label.strip('" \r')) for label in header}
    is_table = len(header) > 1 and bool(fields & {"passed", "score"})
    return is_table or bool(_YAML_RUN.search(start)) or starts_like_data(path)


def _zip_holds_results(path: Path) -> bool:
    try:
        with open_file(path) as file, zipfile.ZipFile(file) as archive:
            names = archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return True  # nothing shows that it does not
    return any(content_suffix(Path(name)) in RESULT_SUFFIXES for name in names)


def _start(path: Path) -> str:
    """The ASCII in the file's first bytes, which is the same in every encoding that we read."""
    if not path.is_file():
        return ""
    return start_of_file(path, _START_BYTES).decode("ascii", errors="ignore").replace("\0", "")
