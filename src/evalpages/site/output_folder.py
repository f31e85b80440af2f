"""The output folder, replaced only when the new site is whole."""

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
from evalpages.site.new_site import NewSite
from evalpages.site.own_files import listed_files, marker_content, names_in, own_files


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
