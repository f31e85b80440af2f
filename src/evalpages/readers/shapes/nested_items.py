"""What in JSON or YAML is an item, and not a run, a summary or an excerpt.

These are the questions that `nested_rows` and `item_files` ask as they walk the data.
"""

import re
from typing import Any, TypeGuard

from evalpages.parsing import values
from evalpages.readers.data_frames import rows_of_frame
from evalpages.readers.fields import Row
from evalpages.readers.shapes.flattening import holds_grade
from evalpages.readers.shapes.pivoting import is_system_name
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.score_names import is_grade, is_total
from evalpages.readers.table.table import Table
from evalpages.readers.table.vocabulary import labels_for, names_any

# Keys that mark a line of JSON Lines as being about the whole run.
_RUN_LINE_KEYS = {"summary", "suite", "rubric", "total"}
_BREAKDOWN_KEY = re.compile(r"(by|per)_(category|topic|difficulty|type|tag|tier|level|domain)")


# Keys that hold the rows. The first one that a mapping has wins.
ROW_KEYS = (
    "results",
    "evals",
    "cases",
    "test_cases",
    "tests",
    "items",
    "samples",
    "rows",
    "records",
    "examples",
    "details",
    "data",
    "runs",
    "models",
    "trials",
    "attempts",
)
# Looked at after those.
_OTHER_ROW_KEY = re.compile(
    r"(per|by)_(test_)?(case|question|item|sample|query|example|task|test|prompt|instance|row)(_\w+)?"
    r"|\w+_(results|details|cases)|questions|queries|evaluations|predictions|scenarios|tasks|entries"
)
_NUMBERED_KEY = re.compile(r"(\D*)\d+")  # `q17` or `HumanEval/17`


def is_lone_item(data: Any) -> bool:
    """Whether a whole file is about one graded item."""
    if not isinstance(data, dict) or "format" in data or _holds_items(data):
        return False
    has_item_id = any(values.key_of(str(label)).endswith("_id") for label in labels_for(data, "id"))
    has_text = names_any(data, "input", "output", "expected")
    names_item = names_any(data, "input") or (names_any(data, "id") and has_text)
    if not names_item and not is_result(data) and not has_item_id:
        return False
    if find_rows_key(data) and not _has_verdict(data) and not names_any(data, "score"):
        return False
    return names_any(data, "error") or holds_grade(data)


def is_result(row: Row) -> bool:
    """Whether a mapping is one graded item, and not a run or a summary with its counts."""
    return _has_verdict(row) and names_any(row, "id", "input") and not _holds_items(row)


def holds_answers(row: Row, key: Any) -> bool:
    """Whether the row is an item, with an entry for each model or metric, or details of its own."""
    is_item = names_any(row, "input")
    if isinstance(row[key], dict):
        return is_item or any(map(is_system_name, row[key]))
    is_attempts = values.key_of(str(key)) in ROW_KEYS
    return is_item and not is_attempts and holds_grade(row)


def has_grades(table: Table) -> bool:
    """Whether the rows have grades, errors or answers."""
    if names_any(table.labels, "passed", "score", "error", "output", "winner"):
        return True
    return any(holds_grade(row) for _, row in table.placed)


def likeness_to_items(table: Table) -> tuple[bool, bool]:
    """Whether the rows have grades, and whether they look like items and not totals.

    Where a file has several tables, the others are mostly totals by category or by model.
    """
    has_texts = names_any(table.labels, "input", "output")
    totals = list(filter(is_total, map(str, table.labels)))
    if totals and has_yes_or_no_grade(table.first_row):  # then a `row_count` is the item's own
        totals = [label for label in totals if not label.lower().endswith("count")]
    return has_grades(table), has_texts or not totals


def is_breakdown(key: object, table: Table) -> bool:
    """Whether the rows under a key such as `by_category` are the categories themselves."""
    if not _BREAKDOWN_KEY.fullmatch(values.key_of(str(key))):
        return False
    return not names_any(table.labels, "input") and (table.has_keys_as_ids or not table.path)


def has_yes_or_no_grade(row: Row) -> bool:
    """Whether a mapping has a grade of true or false, which no average is."""
    return any(isinstance(cell, bool) and is_grade(str(key), cell) for key, cell in row.items())


def without_totals_and_excerpts(parts: dict[str, Table]) -> dict[str, Table]:
    """The parts of a file that hold its items.

    Beside a list of items, `overall` is no item and `failures` no variant.
    """
    lists = {key: part for key, part in parts.items() if part.path and all(likeness_to_items(part))}
    if not lists:
        return parts
    largest = max(lists.values(), key=lambda part: len(part.placed))
    rows = {repr(row) for _, row in largest.placed} if len(lists) > 1 else set()
    kept = {}
    for key, part in parts.items():
        is_total_row = key not in lists and not names_any(part.labels, "input", "output")
        is_shorter = len(part.placed) < len(largest.placed)
        is_excerpt = is_shorter and all(repr(row) in rows for _, row in part.placed)
        if not is_total_row and not is_excerpt:
            kept[key] = part
    return kept


def with_run_lines_as_facts(placed: list[tuple[str, Row]]) -> Table:
    """The rows as a table, whose facts are a first or last line about the whole run."""
    placed = list(placed)
    facts: Row = {}
    for end, other_end in ((0, -1), (-1, 0)):
        _, row = placed[end]
        _, other = placed[other_end]
        if _is_about_run(row, other):
            facts |= row
            placed.pop(end)
    return Table(placed, facts)


def _is_about_run(row: Row, other: Row) -> bool:
    if names_any(row, "input"):
        return False
    if row.keys() & _RUN_LINE_KEYS:
        is_like_other = row.keys() <= other.keys()
        return not is_result(row) and not is_like_other
    return names_any(other, "id") and not names_any(row, "id", "passed", "score", "error")


def _has_verdict(row: Row) -> bool:
    for label in labels_for(row, "passed"):
        is_count = type(row[label]) is int
        verdict = find_verdict(row[label])
        if verdict and not verdict.is_call_state and not is_count:
            return True
    return False


def _holds_items(row: Row) -> bool:
    nested = row.get(find_rows_key(row))
    return is_rows(nested) and any(names_any(each or {}, "id") for each in nested)


def is_rows(data: Any) -> TypeGuard[list[Row | None]]:
    """Whether the data is a list of mappings, with or without gaps."""
    if not isinstance(data, list) or not any(data):
        return False
    return all(row is None or isinstance(row, dict) for row in data)


def find_rows_keys(data: Row) -> list[Any]:
    """The keys, as the file spells them, under which a mapping holds rows, the likeliest first."""
    spellings = {}
    for key, value in data.items():
        if isinstance(value, dict | list):
            spellings[values.key_of(str(key))] = key
    names = [name for name in ROW_KEYS if name in spellings]
    others = list(filter(_OTHER_ROW_KEY.fullmatch, spellings))
    # `baseline_results` and `rag_results` are variants, of which none may be left out.
    if sum(name.endswith("_results") for name in others) <= 1:
        names += others
    keys = []
    for name in names:
        rows = data[spellings[name]]
        if is_rows(rows) or _is_keyed_rows(rows) or rows_of_frame(rows):
            keys.append(spellings[name])
    return keys


def find_rows_key(data: Row) -> Any:
    """The likeliest key under which a mapping holds rows, or None."""
    keys = find_rows_keys(data)
    return keys[0] if keys else None


def are_item_ids(data: Row, parent_key: str) -> bool:
    """Whether the keys surely name items, and not the models or categories of a summary."""
    if _OTHER_ROW_KEY.fullmatch(values.key_of(parent_key)) and not parent_key.endswith("results"):
        return True
    stems = set()
    for key in data:
        numbered = _NUMBERED_KEY.fullmatch(str(key))
        if not numbered or is_system_name(key):
            return False
        stems.add(numbered[1])
    return len(stems) == 1


def is_verdict_by_id(data: Row) -> bool:
    """Whether each value is an outcome, as in `{"q1": true}`."""
    # Numbers are left out, since they may be counts.
    return all(isinstance(value, bool | str) and find_verdict(value) for value in data.values())


def _is_keyed_rows(data: Any) -> bool:
    """Whether the data maps ids or models to rows, to lists of rows or to verdicts."""
    if not isinstance(data, dict) or not data:
        return False
    for value in data.values():
        if isinstance(value, dict) or is_rows(value):
            return True
    return is_verdict_by_id(data)
