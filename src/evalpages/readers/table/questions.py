"""What a table leaves open, put to the user with the settings that answer it."""

import glob
import json
import re
from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.readers.interface import Source
from evalpages.readers.shapes.nested_items import is_rows
from evalpages.readers.shapes.nested_rows import table_at, table_in
from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.table import vocabulary
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.vocabulary import is_effort, kind_of

_SUCCESS = re.compile("(is|did)?(success(ful)?|succeeded)")
_ATTACK = "(attack|jailbreak|injection|exploit)"
# With such a column, each row is an attack.
_ITSELF = re.compile(f"{_ATTACK}(id|name|prompt|text)")
# With such a column, a row may also be a task that is done under attack.
_KIND = re.compile(f"{_ATTACK}(type|class|category|method|technique|vector)|attack")
_ATTACKS_OWN = re.compile(f"{_ATTACK}(success(ful)?|succeeded)|asr")


def name_attack_success(table: Table, chosen: list[str]) -> Table:
    """Give the attacks' success a name that says so, unless it is `chosen` in the settings."""
    successes = table.labels_like(_SUCCESS)
    if not successes or table.labels_like(_ATTACKS_OWN):
        return table
    label = successes[0]
    is_settled = vocabulary.squeezed(label) in vocabulary.squeezed_set(chosen)
    if is_settled or table.content(label).says_pass_or_fail:
        return table
    if not table.labels_like(_ITSELF):
        kinds = table.labels_like(_KIND)
        if kinds:
            raise EvalpagesError(
                f"beside {kinds[0]}, column {label} may say that the attack worked or that the "
                f"system did. If true is good, use {how_to_choose('passed', label)}; if it is "
                f"bad, set `scores: {{{label}: {{better: lower}}}}` "
                "with `columns: {passed: none}`"
            )
        return table
    rows = []
    for _, row in table.placed:
        rows.append({"attack_success" if each == label else each: row[each] for each in row})
    return table.with_rows(rows)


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
        if kind_of(label) == "label" or is_effort(label) or vocabulary.names_setting(label):
            continue
        is_share = all(isinstance(cell, int | float) and 0 <= cell <= 1 for cell in cells)
        if is_share and len(set(cells)) > 1:
            return label
    return None
