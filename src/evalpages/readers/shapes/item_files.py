"""A folder with a file for each item, read as one table by the first of those files."""

import glob
import os
import re
from pathlib import Path

from evalpages.model.errors import EvalpagesError
from evalpages.readers.interface import Source
from evalpages.readers.shapes.item_folders import gather_folders
from evalpages.readers.shapes.items_or_totals import is_lone_item
from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.table.vocabulary import labels_for

_SUFFIXES = (".json", ".yml", ".yaml")
# Files beside the items that describe their run.
_ABOUT_THE_RUN = re.compile(
    r"(?i)_*((run|eval)[-_])?(manifest|summary|meta(data)?|config|info|totals)"
)


def folder_table(source: Source) -> Table | None:
    """None for every file but the first, which claims the others."""
    if "folder" not in source.found:
        source.found["folder"] = _find(source) if source.suffix in _SUFFIXES else None
    table: Table | None = source.found["folder"]
    return table


def _find(source: Source) -> Table | None:
    if is_lone_item(source.data):
        table = _gather(source) if _is_first(source) else None
        if table is None or len(table.placed) > 1:
            return table
    return gather_folders(source)


def _is_first(source: Source) -> bool:
    """Looks no further than it must, since every file of a large folder asks."""
    with os.scandir(source.path.parent) as entries:
        names = sorted(entry.name for entry in entries if entry.name.endswith(source.path.suffix))
    for name in names:
        if name >= source.path.name:
            break
        for other in source.neighbours(glob.escape(name)):
            try:
                if source.is_read_with(other) and is_lone_item(other.data):
                    return False
            except EvalpagesError:
                continue  # it is reported under its own name
    return True


def _gather(source: Source) -> Table | None:
    """A file that is alone in its folder gives a table of one row, and claims nothing."""
    placed = [(source.path.name, source.mapping)]
    facts: Row = {}
    parts: list[Path] = []
    for other in filter(source.is_read_with, source.neighbours(f"*{source.path.suffix}")):
        if is_lone_item(other.data):
            placed.append((other.path.name, other.mapping))
            parts.append(other.path)
        elif _ABOUT_THE_RUN.fullmatch(other.path.stem) and other.mapping:
            facts |= other.mapping
            parts.append(other.path)
    table = Table(placed, facts)
    if len(placed) == 1:
        return table
    names = labels_for(table.labels, "id") or labels_for(table.labels, "input")
    if table.count_distinct(names[0]) == 1:
        return None  # one item, with a file for each run
    for path in parts:
        source.claim(glob.escape(path.name))
    source.explanations.append(f"an item in each of {len(placed):,} files of its folder")
    return table
