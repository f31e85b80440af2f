"""A file for each item, as `q1.json`, or a folder for each, as `task-1/result.json`.

The first of those files gives the table of them all, and claims the others.
"""

import glob
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.dates import without_date
from evalpages.readers.fields import Row
from evalpages.readers.remarks import Claim, Explanation
from evalpages.readers.shapes.flattening import holds_grade
from evalpages.readers.shapes.nested_items import is_lone_item
from evalpages.readers.shapes.nested_rows import table_in
from evalpages.readers.shapes.pivoting import is_system_name
from evalpages.readers.source import Source, is_generic
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.score_names import is_total
from evalpages.readers.table.table import FoundTable, Table
from evalpages.readers.table.vocabulary import labels_for, names_any, squeezed

_SUFFIXES = (".json", ".yml", ".yaml")
# Files beside the items that describe their run.
_ABOUT_THE_RUN = re.compile(
    r"(?i)_*((run|eval)[-_])?(manifest|summary|meta(data)?|config|info|totals)"
)


# Files in an item's folder that tell of its attempt, and are no runs.
_BESIDE_THE_RESULT = re.compile(
    r"(?i)config|meta(data)?|task|input|output|trajectory|transcript|trace|messages|timing"
)

# `eval-3` is generic as the name of a suite, but it is that of an item.
_NUMBERED_ITEM = re.compile(r"(?i)(eval|test)[-_ ]?\d+")
# A lone score in such a file is one item's, where that in a `result.json` may be a mean.
_GRADE_FILE = re.compile(r"(?i)grad(e|ing)|judge?(ment)?")


def folder_table(source: Source) -> FoundTable | None:
    """The table of all items' files, for the first of them. None for any other file."""
    if source.suffix not in _SUFFIXES:
        return None
    if _is_item_file(source):
        ending = source.path.suffix
        earlier = [name for name in _earlier_names(source.path) if name.endswith(ending)]
        if _any_is_item(source, map(glob.escape, earlier), _is_item_file):
            return None
        found = _from_files(source)
        if found is None or len(found.table.placed) > 1:
            return found
    return _from_folders(source)


def _is_item_file(source: Source) -> bool:
    return is_lone_item(source.data)


def _earlier_names(path: Path) -> list[str]:
    """The names beside a file or folder that sort before it."""
    with os.scandir(path.parent) as entries:
        return sorted(entry.name for entry in entries if entry.name < path.name)


def _any_is_item(
    source: Source, patterns: Iterable[str], is_item: Callable[[Source], object]
) -> bool:
    """Whether any of these neighbours is an item. It stops at the first, since every file asks."""
    for pattern in patterns:
        for other in filter(source.is_read_with, source.neighbours(pattern)):
            with suppress(EvalpagesError):  # it is reported under its own name
                if is_item(other):
                    return True
    return False


def _from_files(source: Source) -> FoundTable | None:
    """The items beside the first. One that is alone gives a table of one row."""
    placed = [(source.path.name, source.mapping)]
    facts: Row = {}
    claims = []
    for other in filter(source.is_read_with, source.neighbours(f"*{source.path.suffix}")):
        if _is_item_file(other):
            placed.append((other.path.name, other.mapping))
        elif _ABOUT_THE_RUN.fullmatch(other.path.stem) and other.mapping:
            facts |= other.mapping
        else:
            continue
        claims.append(Claim(glob.escape(other.path.name)))
    table = Table(placed, facts)
    if len(placed) == 1:
        return FoundTable(table)
    names = labels_for(table.labels, "id") or labels_for(table.labels, "input")
    if table.count_distinct(names[0]) == 1:
        return None  # one item, with a file for each run
    explanation = f"an item in each of {len(placed):,} files of its folder"
    return FoundTable(table, [Explanation(explanation), *claims])


def _from_folders(source: Source) -> FoundTable | None:
    """The items in the files of this name, in this folder and those beside it."""
    own_row = _row_of(source) if len(source.relative.parts) > 1 else None
    if own_row is None:
        return None
    name = glob.escape(source.path.name)
    earlier = (f"../{glob.escape(each)}/{name}" for each in _earlier_names(source.path.parent))
    if _any_is_item(source, earlier, _row_of):
        return None
    members = [(source, own_row)]
    for other in filter(source.is_read_with, source.neighbours(f"../*/{name}")):
        row = _row_of(other)
        if row is not None:
            members.append((other, row))
    if not _are_items(members):
        return None
    placed = []
    claims = []
    for member, row in members:
        folder = member.path.parent
        placed.append((f"{folder.name}/{member.path.name}", row))
        for path in folder.iterdir():
            if path == member.path or _BESIDE_THE_RESULT.fullmatch(path.stem):
                claims.append(Claim(f"../{glob.escape(folder.name)}/{glob.escape(path.name)}"))
    # The file's own folder names its item, and not the suite.
    above = Source(source.path.parent, source.root, source.settings)
    table = Table(placed, {"suite": above.folder_suite})
    explanation = f"an item in each of {len(placed):,} folders"
    return FoundTable(table, [Explanation(explanation), *claims])


def _row_of(source: Source) -> Row | None:
    """The file as a row, if it is about the item that its folder stands for."""
    row = source.mapping
    folder = source.path.parent.name
    if folder.startswith("."):
        return None
    if is_lone_item(row):
        return row if _is_named_after(folder, row) or _may_name_an_item(folder) else None
    may_be_item = _may_name_an_item(folder) or _NUMBERED_ITEM.fullmatch(folder)
    if may_be_item and _is_nameless_result(row, source.path.stem):
        return {"id": folder} | row
    return None


def _item_of(row: Row) -> str:
    labels = labels_for(row, "id") or labels_for(row, "input")
    return str(row[labels[0]])


def _is_named_after(folder: str, row: Row) -> bool:
    """Whether a folder is named after the row's item.

    A date or a version has a 1 in it too, so a number must be the whole name.
    """
    item = squeezed(_item_of(row))
    if item.isdecimal() or not item:
        return item == folder
    return item in squeezed(folder)


def _may_name_an_item(folder: str) -> bool:
    """Whether a folder's name could be an item's.

    `run-2`, `2026-03-02` and `gpt-4o` name runs. `17` may be either.
    """
    if without_date(folder) != folder or is_system_name(folder):
        return False
    return folder.isdecimal() or not is_generic(folder)


def _is_nameless_result(row: Row, file_stem: str) -> bool:
    """Whether a mapping has one grade or error, and no totals or rows, as a run would."""
    if "format" in row or names_any(row, "id", "input"):
        return False
    if _GRADE_FILE.fullmatch(file_stem) and holds_grade(row):
        return not names_any(_labels_within(row), "input", "output")
    if any(map(is_total, map(str, row))):
        return False
    is_graded = any(isinstance(row[label], str) for label in labels_for(row, "error"))
    for label in labels_for(row, "passed"):
        verdict = find_verdict(row[label])
        if verdict and isinstance(row[label], bool | str) and not verdict.is_call_state:
            is_graded = True
    return is_graded and table_in(row) is None


def _labels_within(row: Row) -> list[str]:
    table = table_in(row)
    return table.labels if table else []


def _are_items(members: list[tuple[Source, Row]]) -> bool:
    """Whether the files are of different items, and not of one item's runs.

    An item may come again only as another attempt, in a folder that is named after it.
    """
    items = {_item_of(row) for _, row in members}
    if len(items) == 1:
        return False  # one item, with a folder for each run
    if len(items) == len(members):
        return True
    return all(_is_named_after(member.path.parent.name, row) for member, row in members)
