"""For data with items but no grade that we know: the settings that would read it."""

import glob
import json
from typing import Any

from evalpages.readers.interface import Source
from evalpages.readers.shapes.nested_rows import table_at, table_in
from evalpages.readers.shapes.row_keys import is_rows
from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.table import column_names
from evalpages.readers.table.score_names import is_effort, kind_of

_SAMPLED_ROWS = 1000  # enough to see whether a number varies


def settings_to_try(source: Source) -> str | None:
    """A sentence with a `sources` entry, if some number looks like each item's grade."""
    places = [""]
    if isinstance(source.data, list):
        for key in source.first_row:
            if all(isinstance(row, dict) and is_rows(row.get(key)) for row in source.data):
                places.append(str(key))
    for place in places:
        table = table_at(source.data, place) if place else table_in(source.data)
        label = _likeliest_grade(table) if table else None
        if label:
            rule: Row = {"items": place} if place else {}
            rule["columns"] = {"score": label}
            entry = json.dumps({glob.escape(str(source.relative)): rule}, ensure_ascii=False)
            return f"If {label} is the grade, put `sources: {entry}` in the settings"
    return None


def _likeliest_grade(table: Table) -> str | None:
    """The first column whose numbers vary between 0 and 1."""
    columns: dict[str, list[Any]] = {}
    for _, row in table.placed[:_SAMPLED_ROWS]:
        for key, cell in row.items():
            if not isinstance(cell, dict):
                columns.setdefault(str(key), []).append(cell)
                continue
            for inner_key, inner in cell.items():
                columns.setdefault(f"{key}.{inner_key}", []).append(inner)
    for label, cells in columns.items():
        if kind_of(label) == "label" or is_effort(label) or column_names.names_setting(label):
            continue
        is_share = all(isinstance(cell, int | float) and 0 <= cell <= 1 for cell in cells)
        if is_share and len(set(cells)) > 1:
            return label
    return None
