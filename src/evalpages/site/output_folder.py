"""The output folder: which of its files are a build's, how it is replaced, and how large it is.

A build fills a new folder beside it, which takes its place only when whole. A marker lists the
files that the build wrote, and no other file is ever removed or replaced.
"""

import errno
import filecmp
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from evalpages.loading.discovery import SITE_MARKER
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.limits import MB
from evalpages.model.number_formats import megabytes
from evalpages.site.frames.host_site import ASIDE
from evalpages.site.new_site import NewSite, names_in

_HEADING = "Built by evalpages. The next build replaces the files below, and keeps all others."
_NO_LIST = (
    "holds a site that does not list its files, as the first release of evalpages built it, so its "
    "old pages cannot be told from files of yours. Move out what is yours, delete the folder and "
    "build again"
)
WARN_FROM_MB = 500  # half of the 1 GB that GitHub Pages allows
_REMEDY = (
    "set or lower publish.keep, the number of recent runs that keep the text of passes, "
    "or publish.traces; "
    "raise publish.max_mb if the site is not for GitHub Pages"
)


def check_replaceable(output: Path, inputs: Iterable[Path]) -> None:
    """Raise unless `output` is missing, empty or holds an earlier site."""
    cause = _reason_to_keep(output, inputs)
    if cause:
        raise EvalpagesError(Problem(f"{cause}; name another folder with -o", str(output)))
    listed_files(output)  # raises now, and not after all the work, if the site has no list


def _reason_to_keep(output: Path, inputs: Iterable[Path]) -> str | None:
    try:
        output.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            return "is a loop of links"
    for path in (Path.cwd(), *inputs):
        # Unlike `resolve`, this leaves a loop of links for the reading of the runs to report.
        if Path(os.path.realpath(path)).is_relative_to(output.resolve()):
            return "holds the runs, the settings or the current folder"
    if not output.exists():
        return None
    if not output.is_dir():
        return "is a file"
    if any(output.iterdir()) and not (output / SITE_MARKER).exists():
        return "is not empty and was not made by evalpages, so it is left alone"
    if (output / ".git").exists():
        return "is the top of a git repository, which a build would move"
    return None


@contextmanager
def staged(output: Path) -> Iterator[NewSite]:
    """An empty folder to build in, which takes the place of `output` when the block succeeds.

    Whatever else `output` held is in the new folder too.
    """
    output = output.resolve()
    # Beside the output, since a rename cannot cross file systems.
    staging = output.with_name(f".{output.name}.evalpages-build")
    new_site = staging / "new"
    old_site = staging / "old"

    def tidy() -> None:
        # A build that ended between its two renames left the last good site aside.
        if old_site.exists() and not output.exists():
            old_site.rename(output)
        elif old_site.exists() and new_site.exists():
            cause = "a stopped build left the last site here; take what is yours and delete it"
            raise EvalpagesError(Problem(cause, str(old_site)))
        shutil.rmtree(staging, ignore_errors=True)

    with _locked(output):
        tidy()
        try:
            new_site.mkdir(parents=True)
            site = NewSite(new_site, last_site=output)
            yield site
            site.write({SITE_MARKER: marker_content(new_site)})
            if output.exists():
                _copy_other_files(output, new_site)
                output.rename(old_site)
            new_site.rename(output)
        finally:
            tidy()


@contextmanager
def _locked(output: Path) -> Iterator[None]:
    # Beside the output, which is the one place that any two builds of it agree on.
    path = output.with_name(f".{output.name}.evalpages-lock")
    with FileLock(path):
        try:
            yield
        finally:
            # While it is held, so that a waiting build locks a new file. Windows refuses this,
            # and filelock removes the file there.
            with suppress(OSError):
                path.unlink()


def _copy_other_files(output: Path, new_site: Path) -> None:
    """Copied rather than moved, so that `output` is whole until it is replaced."""
    ours = own_files(output)
    for name in names_in(output):
        if name in ours:
            continue
        source = output / name
        target = new_site / name
        if source.is_dir() and not source.is_symlink() and not target.is_file():
            target.mkdir(parents=True, exist_ok=True)
        elif not _is_taken(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, target, follow_symlinks=False)
        elif not (target.is_file() and filecmp.cmp(source, target, shallow=False)):
            cause = "was not written by evalpages, and the site needs its place; move it"
            raise EvalpagesError(Problem(cause, str(source)))


def _is_taken(path: Path) -> bool:
    return path.exists() or any(parent.is_file() for parent in path.parents)


def marker_content(site: Path) -> bytes:
    """The marker of a newly built folder, which lists all that the folder holds."""
    lines = [_HEADING, *sorted(names_in(site))]
    return ("\n".join(lines) + "\n").encode()


def listed_files(site: Path) -> set[str]:
    """The names in the folder's marker, with its own. Raises if the marker has no list."""
    marker = site / SITE_MARKER
    if not marker.is_file():
        return set()
    lines = set(marker.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    if _HEADING not in lines:
        # To keep every file would go on publishing text that may since have been withheld.
        raise EvalpagesError(Problem(_NO_LIST, str(site)))
    return (lines - {_HEADING}) | {SITE_MARKER}


def own_files(site: Path) -> set[str]:
    """Those of the folder's names that a build wrote."""
    listed = listed_files(site)
    return listed.intersection(names_in(site)) if listed else set()


def remove_sites_below(folder: Path) -> None:
    """Remove what builds wrote anywhere below `folder`, with the folders that this empties."""
    markers = list(folder.rglob(SITE_MARKER))
    for marker in markers:
        listed_files(marker.parent)  # so that a refusal comes before anything is removed
    for marker in markers:
        site = marker.parent
        # The marker goes last, so that the next build can finish what a stopped one began.
        for name in own_files(site) - {SITE_MARKER}:
            path = site / name
            path.unlink()
            for parent in path.parents:
                if any(parent.iterdir()):
                    break
                parent.rmdir()
        marker.unlink()


def folder_size(folder: Path | str) -> int:
    """The bytes of all files below the folder, without those of a site that was set aside."""
    size = 0
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name == ASIDE:
                continue
            if entry.is_dir():
                size += folder_size(entry.path)
            else:
                size += entry.stat().st_size
    return size


def size_warnings(size: int, most_mb: float) -> list[str]:
    """A warning when the site nears the limit. Raises past it."""
    limit = megabytes(most_mb * MB)
    if size > most_mb * MB:
        raise EvalpagesError(
            f"the site would be {megabytes(size)}, past the limit of {limit}; {_REMEDY}"
        )
    if size >= max(WARN_FROM_MB, most_mb / 2) * MB:
        return [f"the site is {megabytes(size)} of at most {limit}; {_REMEDY}"]
    return []
