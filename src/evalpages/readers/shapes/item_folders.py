"""A folder for each item, as in `task-1/result.json`, read as one table by the first of them."""

import glob
import os
import re
from collections.abc import Iterator

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.dates import without_date
from evalpages.readers.interface import Source, is_generic
from evalpages.readers.shapes.flattening import holds_grade
from evalpages.readers.shapes.items_or_totals import is_lone_item
from evalpages.readers.shapes.nested_rows import table_in
from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.shapes.variant_columns import is_system_name
from evalpages.readers.table.vocabulary import (
    find_verdict,
    is_total,
    labels_for,
    names_any,
    squeezed,
)

# Files in an item's folder that tell of its attempt, and are no runs.
_BESIDE_THE_RESULT = re.compile(
    r"(?i)config|meta(data)?|task|input|output|trajectory|transcript|trace|messages|timing"
)

# `eval-3` is generic as the name of a suite, but it is that of an item.
_NUMBERED_ITEM = re.compile(r"(?i)(eval|test)[-_ ]?\d+")
# A lone score in such a file is one item's, where that in a `result.json` may be a mean.
_GRADE_FILE = re.compile(r"(?i)grad(e|ing)|judge?(ment)?")


def gather_folders(source: Source) -> Table | None:
    """None for every folder's file but the first, which claims the others."""
    own_row = _row_of(source) if len(source.relative.parts) > 1 else None
    if own_row is None or not _is_first(source):
        return None
    members = [(source, own_row)]
    namesakes = source.neighbours(f"../*/{glob.escape(source.path.name)}")
    for other in filter(source.is_read_with, namesakes):
        row = _row_of(other)
        if row is not None:
            members.append((other, row))
    if not _are_items(members):
        return None
    placed = []
    for member, row in members:
        folder = member.path.parent
        placed.append((f"{folder.name}/{member.path.name}", row))
        for path in folder.iterdir():
            if path == member.path or _BESIDE_THE_RESULT.fullmatch(path.stem):
                source.claim(f"../{glob.escape(folder.name)}/{glob.escape(path.name)}")
    source.explanations.append(f"an item in each of {len(placed):,} folders")
    # The file's own folder names its item, and not the suite.
    above = Source(source.path.parent, source.root, source.settings)
    return Table(placed, {"suite": above.folder_suite})


def _is_first(source: Source) -> bool:
    for other in filter(source.is_read_with, _earlier_namesakes(source)):
        try:
            if _row_of(other) is not None:
                return False
        except EvalpagesError:
            continue  # it is reported under its own name
    return True


def _earlier_namesakes(source: Source) -> Iterator[Source]:
    """One at a time, since the file in every folder of a large run asks."""
    folder = source.path.parent
    with os.scandir(folder.parent) as entries:
        names = sorted(entry.name for entry in entries)
    for name in names:
        if name >= folder.name:
            break
        yield from source.neighbours(f"../{glob.escape(name)}/{glob.escape(source.path.name)}")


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
    """A date or a version has a 1 in it too, so a number must be the whole name."""
    item = squeezed(_item_of(row))
    if item.isdecimal() or not item:
        return item == folder
    return item in squeezed(folder)


def _may_name_an_item(folder: str) -> bool:
    """`run-2`, `2026-03-02` and `gpt-4o` name runs. `17` may be either."""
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
    """An item may come again only as another attempt, in a folder that is named after it."""
    items = {_item_of(row) for _, row in members}
    if len(items) == 1:
        return False  # one item, with a folder for each run
    if len(items) == len(members):
        return True
    return all(_is_named_after(member.path.parent.name, row) for member, row in members)
