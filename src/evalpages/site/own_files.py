"""Which files of a site's folder a build wrote. No other file is ever removed or replaced."""

import os
from collections.abc import Iterator
from pathlib import Path

from evalpages.loading.discovery import SITE_MARKER
from evalpages.model.errors import EvalpagesError, Problem

_HEADING = "Built by evalpages. The next build replaces the files below, and keeps all others."
_NO_LIST = (
    "holds a site that does not list its files, as the first release of evalpages built it, so its "
    "old pages cannot be told from files of yours. Move out what is yours, delete the folder and "
    "build again"
)


def names_in(folder: Path | str, prefix: str = "") -> Iterator[str]:
    """The path from `folder` to each file, link and empty folder below it."""
    with os.scandir(folder) as entries:
        for entry in entries:
            name = prefix + entry.name
            if entry.is_dir(follow_symlinks=False) and any(Path(entry.path).iterdir()):
                yield from names_in(entry.path, f"{name}/")
            else:
                yield name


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
