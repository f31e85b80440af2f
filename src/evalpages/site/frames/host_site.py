"""A host's last site, set aside while MkDocs builds in its place and put back if that stops."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

# Inside the site's folder, which may be a mount of its own. MkDocs leaves dot folders alone.
ASIDE = ".evalpages-last-site"
_DISCARDED = ".evalpages-discarded"
# Ends each file's name there, or a plugin that works on the site's **/*.js would find them.
_ENDING = ".ep-aside"


def set_aside(site: Path) -> None:
    """Move away all that MkDocs is about to delete."""
    put_back(site)  # after a build that was killed
    entries = _visible_in(site)
    (site / ASIDE).mkdir(parents=True)
    for entry in entries:
        entry.rename(site / ASIDE / entry.name)
    for file in _files_below(site / ASIDE):
        file.rename(file.with_name(file.name + _ENDING))


def put_back(site: Path) -> None:
    """Replace a half-written site by the one that was set aside, if one was."""
    if not (site / ASIDE).is_dir():
        return
    for file in _files_below(site / ASIDE):
        file.rename(file.with_name(file.name.removesuffix(_ENDING)))
    for entry in _visible_in(site):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    for entry in _visible_in(site / ASIDE):
        entry.rename(site / entry.name)
    discard(site)


def discard(site: Path) -> None:
    """Delete the last site, now that the new one is whole."""
    shutil.rmtree(site / _DISCARDED, ignore_errors=True)
    if (site / ASIDE).is_dir():
        # Renamed first, so that a half-deleted site is never put back.
        shutil.rmtree((site / ASIDE).rename(site / _DISCARDED))


def _visible_in(folder: Path) -> list[Path]:
    return list(folder.glob("[!.]*"))


def _files_below(top: Path) -> Iterator[Path]:
    for folder, _, names in os.walk(top):
        for name in names:
            yield Path(folder, name)
