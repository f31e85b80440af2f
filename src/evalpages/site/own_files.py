"""Which files of a site's folder a build wrote. No other file is ever removed or replaced."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from evalpages.loading.discovery import SITE_MARKER

_HEADING = "Built by evalpages. The next build replaces the files below, and keeps all others."

# Release 4c56716 listed nothing, so its files are known by their name and how their content goes.
_SLUG = r"[a-z0-9][a-z0-9_.~-]*"
_UNLISTED = (
    (r"\.nojekyll|index\.html|failures\.html|run\.schema\.json", rb""),
    (r"404\.html", rb"assets/stylesheets/main\."),
    (r"sitemap\.xml", rb"for file in pages"),
    (r"assets/[0-9a-f]{10}\.(style\.css|script\.js|plotly\.js)", rb""),
    (r"assets/(stylesheets|javascripts)/(main|palette|bundle)\.[0-9a-f]{8}\.min\.\w+", rb""),
    (r"assets/(images/favicon\.png|logo\.svg|own-logo\.\w+)", rb""),
    (rf"(runs|suites|compare|items/{_SLUG})/{_SLUG}\.html", rb"[0-9a-f]{10}\.style\.css"),
    (rf"(runs|latest)/{_SLUG}\.json", rb'\A\{"id":.*"decision":'),
    (rf"runs/{_SLUG}\.csv", rb"\A\xef\xbb\xbfid,outcome,"),
    (rf"latest/{_SLUG}\.html", rb"\.\./runs/"),
    (rf"badges/{_SLUG}\.json", rb'\A\{"schemaVersion": 1, "label"'),
    (rf"badges/{_SLUG}\.svg", rb'</title><clipPath id="round">'),
    (r"data/.+\.js", rb"\Aevalpages\.receive\("),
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


def record_own_files(site: Path) -> None:
    """List all that a newly built folder holds in its marker."""
    lines = [_HEADING, *sorted(names_in(site))]
    (site / SITE_MARKER).write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def own_files(site: Path) -> set[str]:
    """Those of the folder's names that a build wrote."""
    marker = site / SITE_MARKER
    if not marker.is_file():
        return set()
    lines = set(marker.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    names = set(names_in(site))
    if _HEADING in lines:
        return names & {SITE_MARKER, *lines}
    return {name for name in names if name == SITE_MARKER or _is_unlisted_own(site, name)}


def remove_sites_below(folder: Path) -> None:
    """Remove what builds wrote anywhere below `folder`, with the folders that this empties."""
    for marker in list(folder.rglob(SITE_MARKER)):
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


def _is_unlisted_own(site: Path, name: str) -> bool:
    path = site / name
    for name_pattern, content_pattern in _UNLISTED:
        if re.fullmatch(name_pattern, name) and path.is_file():
            return re.search(content_pattern, path.read_bytes()) is not None
    return False
