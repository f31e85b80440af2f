"""Finds the rows in JSON or YAML, however they are nested, and what the file says besides.

Tables that lie side by side are joined, and what stands above each becomes columns of its rows.
`where` is always the path to the data in hand, such as `runs[0].results`, and empty at the top.
"""

import re
from collections.abc import Iterable
from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.parsing import values
from evalpages.readers.data_frames import rows_of_frame
from evalpages.readers.fields import Row
from evalpages.readers.shapes.flattening import holds_grade
from evalpages.readers.shapes.nested_items import (
    ROW_KEYS,
    are_item_ids,
    find_rows_key,
    find_rows_keys,
    has_grades,
    has_yes_or_no_grade,
    holds_answers,
    is_breakdown,
    is_lone_item,
    is_result,
    is_rows,
    is_verdict_by_id,
    likeness_to_items,
    with_run_lines_as_facts,
    without_totals_and_excerpts,
)
from evalpages.readers.shapes.pivoting import is_system_name
from evalpages.readers.table.table import Table
from evalpages.readers.table.vocabulary import (
    GROUPS,
    ROW_NUMBER_NAME,
    RUN_FIELDS,
    field_of,
    labels_for,
    may_be_item_id,
    meaning,
    names_any,
    squeezed,
)

# Keys that describe the run, even with a `passed` or a `score` under them.
_FACT_KEYS = ("summary", "totals", "config", "settings", "metadata")
_DEEPEST = 4  # enough for runs, models, items and attempts, each inside the last


# Beside a list of attempts these sum it up, so no single attempt may inherit them.
_SUMMED_FIELDS = ("passed", "score", "cost_usd", "latency_s", "steps")
# A run may have these as well as an item.
_NAMES_OF_ANYTHING = {"id", "name", "slug", "file", "filename", "uuid", "index", "prompt", "task"}


def table_in(data: Any, where: str = "", depth: int = 0) -> Table | None:
    """The rows in parsed data, or None when it has no shape that we know."""
    if depth > _DEEPEST or not data:
        return None
    data = rows_of_frame(data) or data
    if is_rows(data):
        return _from_list(data, where, depth)
    if not isinstance(data, dict):
        return None
    if depth == 0 and (is_lone_item(data) or is_result(data)):  # as JSON Lines of one line is
        return Table([("row 1", data)])
    if is_result(data):
        return _from_mapping(data, where, depth)
    return _from_rows_key(data, where, depth) or _from_mapping(data, where, depth)


def table_at(data: Any, path: str) -> Table | None:
    """The rows at a path such as `report.cases`. A mapping there has the items' ids as its keys."""
    if is_rows(data) and any(is_rows(row.get(path)) for row in data if row):
        return _attempts_in_rows(data, path)
    facts: Row = {}
    for key in re.findall(r"[^.\[\]]+", path):
        if isinstance(data, list) and key.isdecimal() and int(key) < len(data):
            data = data[int(key)]
        elif isinstance(data, dict) and key in data:
            facts |= _beside(data, key)
            data = data[key]
        else:
            return None
    table = table_in(data, path, depth=1)
    if table is None and isinstance(data, dict) and is_rows(list(data.values())):
        table = Table((f"{path}.{key}", {"id": key} | (row or {})) for key, row in data.items())
    return table.with_facts(facts, path) if table else None


def _attempts_in_rows(rows: list[Row | None], key: str) -> Table:
    """A table of the attempts that each row lists under `key`.

    A list as long beside it has an entry for each attempt.
    """
    parts = []
    for number, row in enumerate(rows, 1):
        if not row:
            continue
        attempts = row.get(key)
        if not is_rows(attempts):
            raise EvalpagesError(f"row {number} has nothing under {key!r}, unlike the others")
        facts = {}
        lists = {}
        for label, value in row.items():
            if isinstance(value, list) and len(value) == len(attempts):
                lists[label] = value
            else:
                facts[label] = value
        del lists[key]
        if not names_any(facts, "id", "input"):
            facts["index"] = number
        placed = []
        for index, attempt in enumerate(attempts):
            beside = {label: entries[index] for label, entries in lists.items()}
            placed.append((f"row {number}, {key}[{index}]", beside | (attempt or {})))
        parts.append(Table(placed, facts))
    return _join_listed(parts).with_facts({}, key)


def _path(where: str, key: object) -> str:
    return f"{where}.{key}".lstrip(".")


def _from_rows_key(data: Row, where: str, depth: int) -> Table | None:
    """Rows under a key such as `results`. The keys beside it are facts."""
    tables = {}
    for key in find_rows_keys(data):
        found = table_in(data[key], _path(where, key), depth + 1)
        if found:
            tables[key] = found
    if not tables:
        return None
    rows_key = max(tables, key=lambda key: likeness_to_items(tables[key]))
    table = tables[rows_key]
    if not all(likeness_to_items(table)):
        others = {key: value for key, value in data.items() if key not in tables}
        other = _from_mapping(others, where, depth)
        if other and likeness_to_items(other) > likeness_to_items(table):
            return other
    return table.with_facts(_beside(data, rows_key), table.path or _path(where, rows_key))


def _beside(data: Row, rows_key: object) -> Row:
    return {str(key): value for key, value in data.items() if key != rows_key}


def _from_list(data: list[Row | None], where: str, depth: int) -> Table:
    placed = []
    for index, row in enumerate(data):
        if row and where:
            placed.append((f"{where}[{index}]", row))
        elif row:
            placed.append((f"row {index + 1}", row))
    parts = _graded_parts(placed, depth)
    if len(parts) == 1:
        return parts[0]
    if parts:
        return _join_listed(parts)
    if not where and len(placed) > 1:
        return with_run_lines_as_facts(placed)
    return Table(placed, path=where)


def _graded_parts(placed: list[tuple[str, Row]], depth: int) -> list[Table]:
    """The table inside each row, provided that every row holds graded rows of its own."""
    parts = []
    for place, row in placed:
        key = find_rows_key(row)
        if not key or is_result(row) or holds_answers(row, key):
            return []
        part = table_in(row, place, depth + 1)
        if part is None:
            return []
        if not names_any(part.first_row, "passed", "score") and not holds_grade(part.first_row):
            return []
        parts.append(part)
    return parts


def _from_mapping(data: Row, where: str, depth: int) -> Table | None:
    """The table under keys that are item ids, or that name the models or groups of their rows."""
    _, _, parent_key = where.rpartition(".")
    if values.key_of(parent_key) in ROW_KEYS and is_verdict_by_id(data):
        placed = []
        for key, verdict in data.items():
            placed.append((f"{where}.{key}", {"id": key, "passed": verdict}))
        return Table(placed)

    parts: dict[str, Table] = {}
    are_ids = are_item_ids(data, parent_key)
    for key, value in data.items():
        part = _part_under(key, value, where, depth, are_ids)
        if part is None or is_breakdown(key, part):
            continue
        if has_grades(part) or (are_ids and names_any(part.labels, "input")):
            parts[str(key)] = part
    parts = without_totals_and_excerpts(parts)
    if not parts:
        return None
    facts = {str(key): value for key, value in data.items() if str(key) not in parts}
    path = where
    if len(parts) == 1:
        [only] = parts.values()
        facts |= only.facts
        path = only.path or where

    return _join_keyed(parts, facts, path)


def _part_under(key: object, value: Any, where: str, depth: int, is_id: bool) -> Table | None:
    if values.key_of(str(key)) in _FACT_KEYS:
        return None
    place = _path(where, key)
    if not isinstance(value, dict) or not _is_row(value, is_id):
        return table_in(value, place, depth + 1)
    if find_rows_key(value):
        attempts = table_in(value, place, depth + 1)
        if attempts:
            return attempts
    return Table([(place, value)])


def _is_row(data: Row, is_id: bool) -> bool:
    """Whether a mapping is one item's row, so that the mappings in it are only its details."""
    if names_any(data, "passed", "score", "error") or has_yes_or_no_grade(data):
        return True
    has_input = names_any(data, "input")
    is_named = is_id or names_any(data, "id", "output")
    if has_input and is_named and not any(map(is_rows, data.values())):
        return True
    return (is_id or has_input) and holds_grade(data) and not _is_only_rows(data)


def _is_only_rows(data: Row) -> bool:
    for key, value in data.items():
        if key == "scores" or key in GROUPS or not isinstance(value, dict | list):
            return False
    return True


def _join_listed(parts: list[Table]) -> Table:
    """One table of runs that each hold their items, or of items that each hold their attempts."""
    placed = []
    for number, part in enumerate(parts, 1):
        if _is_run(part):
            inherited = _columns_of_run(part.facts, number)
        else:
            inherited = _columns_of_item(part.facts)
        for place, row in part.placed:
            placed.append((place, inherited | row))
    return Table(placed)


def _join_keyed(parts: dict[str, Table], facts: Row, path: str) -> Table:
    """The tables under a mapping's keys, which name their items, variants or categories."""
    is_inside_out = _has_variants_within_items(parts)
    key_column = "id" if is_inside_out else _meaning_of_keys(list(parts.values()))
    placed = []
    for key, part in parts.items():
        inherited = {key_column: key} if key_column else {}
        for place, row in part.placed:
            if is_inside_out:
                placed.append((place, {"variant": row["id"]} | row | inherited))
            else:
                placed.append((place, inherited | row))
    return Table(placed, facts, path=path, has_keys_as_ids=key_column == "id" and not is_inside_out)


def _has_variants_within_items(parts: dict[str, Table]) -> bool:
    """Whether the order is `{"q1": {"gpt-4o": …}}`, and not the usual `{"gpt-4o": {"q1": …}}`."""
    tables = list(parts.values())
    if len(tables) == 1 or not all(table.has_keys_as_ids for table in tables):
        return False
    inner_keys: set[str] = set()
    for table in tables:
        inner_keys.update(table.texts("id"))
    if any(map(is_system_name, parts)):
        return False
    if any(map(is_system_name, inner_keys)):
        return True
    question = _first_label_for(tables, "input")
    if question is None or not _has_one_value_each(tables, question):
        return False
    return len({table.texts(question)[0] for table in tables}) > 1


def _meaning_of_keys(parts: list[Table]) -> str | None:
    """The column that the keys above these tables amount to, if they add anything."""
    item_label = _first_label_for(parts, "id") or _own_id_label(parts)
    if item_label is None:
        item_label = _first_label_for(parts, "input")
        if item_label is None or _has_one_value_each(parts, item_label):
            return "id"
    if len(parts) == 1:
        return None
    seen: set[str] = set()
    for part in parts:
        items = set(part.texts(item_label))
        if items & seen:
            return "variant"  # the same item under two keys
        seen |= items
    if _has_one_value_each(parts, item_label):
        return None
    return "category"


def _is_run(part: Table) -> bool:
    """Whether a part is a run, and not an item. Under a named item, an `index` numbers attempts."""
    own_names = labels_for(part.first_row, "id", "input")
    if not all(meaning(label) == ("id", ROW_NUMBER_NAME) for label in own_names):
        return True
    outer_names = set(map(squeezed, labels_for(part.facts, "id", "input")))
    return bool(own_names) and outer_names <= _NAMES_OF_ANYTHING


def _columns_of_run(facts: Row, number: int) -> Row:
    """What tells this run's rows from the others', once all are in one table."""
    columns = {}
    for label in labels_for(facts, *RUN_FIELDS):
        columns[label] = facts[label]
    if names_any(columns, "run"):
        return columns
    id_labels = labels_for(facts, "id")
    if id_labels and facts[id_labels[0]]:
        columns["run"] = facts[id_labels[0]]
    elif not columns:
        columns["run"] = number
    return columns


def _columns_of_item(facts: Row) -> Row:
    return {label: value for label, value in facts.items() if field_of(label) not in _SUMMED_FIELDS}


def _own_id_label(parts: list[Table]) -> str | None:
    """A first column such as `ticket_id`, if it tells apart the rows of each table."""
    label = parts[0].labels[0]
    if not may_be_item_id(str(label)) or _first_label_for(parts, "input"):
        return None
    if all(part.count_distinct(label) == len(part.placed) > 1 for part in parts):
        return label
    return None


def _first_label_for(parts: Iterable[Table], field: str) -> str | None:
    for part in parts:
        labels = labels_for(part.labels, field)
        if labels:
            return labels[0]
    return None


def _has_one_value_each(parts: list[Table], label: str) -> bool:
    return all(part.count_distinct(label) == 1 for part in parts)
