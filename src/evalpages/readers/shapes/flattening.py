"""Nested fields of a row as columns of their own, such as `judge.score`."""

from typing import Any

from evalpages.parsing import values
from evalpages.readers.data_frames import unpacked
from evalpages.readers.fields import Row
from evalpages.readers.table import vocabulary
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.score_names import is_grade
from evalpages.readers.table.table import Table

_DEEPEST = 4  # as in `results.gpt.metrics.recall.score`
_MOST_KEYS = 200  # a larger mapping is data, such as a vocabulary, and no set of fields
# A mapping under a name for one of these is that field's value.
_UNGRADED_FIELDS = {
    *("input", "expected", "output", "reason", "error", "trace", "contexts", "metadata"),
    *("score_reasons", "expected_calls", "attachments", "model_uses"),
}
_WHOLE_FIELDS = _UNGRADED_FIELDS | {"scores", "criteria"}
# What an entry in a list of metrics is called by, the likeliest first.
_NAME_KEYS = ("metric", "metric_name", "name", "key", "criterion", "dimension", "evaluator")
_METRIC_LISTS = {"scores", "metrics", "evaluations", "evaluators", "grades", "ratings", "criteria"}
_CHECK_LISTS = {"checks", "assertions", "expectations", "criteria", "rubric", "rubrics"}


def flattened(table: Table, chosen: list[str]) -> Table:
    """The table with a column for each nested field, in the mappings that hold something to read.

    `chosen` are the settings' columns.
    """
    wanted = {values.key_of(label.partition(".")[0]) for label in chosen if "." in label}
    rows = [row for _, row in table.placed]
    if not all(isinstance(label, str) for label in table.labels):
        rows = [{str(key): cell for key, cell in row.items()} for row in rows]
        table = table.with_rows(rows)
    opened = []
    for label in table.labels:
        cells = table.cells(label)
        if values.key_of(label) in vocabulary.GROUPS:
            cells = list(map(unpacked, cells))
        elif {dict, list}.isdisjoint(map(type, cells)):
            continue
        parts = [_columns_in(label, cell, table) for cell in cells]
        if label not in table.hidden and _is_worth_opening(label, parts, wanted):
            opened.append((label, parts))
    if not opened:
        return table
    rows = [dict(row) for row in rows]
    for label, parts in opened:
        for row, part in zip(rows, parts, strict=True):
            if not part:
                continue
            if not isinstance(row[label], list) or _is_metric_list(label, row[label]):
                del row[label]
            row.update(part)
    return table.with_rows(rows)


def holds_grade(row: Row, depth: int = 0) -> bool:
    """Whether a mapping has a verdict or a score, at its top or further in."""
    for key, value in row.items():
        if isinstance(value, dict):
            is_own = vocabulary.field_of(key) in _UNGRADED_FIELDS
            may_hold_one = depth < _DEEPEST and not is_own
            if key == "scores" or (may_hold_one and holds_grade(value, depth + 1)):
                return True
        elif isinstance(value, list):
            if _is_metric_list(str(key), value) or _share_passed(str(key), value) is not None:
                return True
        elif is_grade(str(key), value):
            return True
    return False


def _columns_in(label: str, cell: Any, table: Table) -> Row:
    if isinstance(cell, dict) and vocabulary.field_of(label) not in _WHOLE_FIELDS:
        return _leaves(label, cell, 1)
    if not isinstance(cell, list):
        return {}
    if _is_metric_list(label, cell):
        return _leaves("scores", _by_name(cell), 1)
    share = _share_passed(label, cell)
    if share is None or vocabulary.names_any(table.labels, "passed", "score"):
        return {}
    return {f"{label}_passed_score": share}


def _is_worth_opening(label: str, parts: list[Row], wanted: set[str]) -> bool:
    key = values.key_of(label)
    if key in wanted or key in vocabulary.GROUPS:
        return any(parts)
    for part in parts:
        for name, cell in part.items():
            if is_grade(name, cell) or vocabulary.field_of(name) in ("id", "input"):
                return True
    return False


def _leaves(path: str, mapping: Row, depth: int) -> Row:
    if len(mapping) > _MOST_KEYS:
        return {path: mapping}
    leaves = {}
    for key, value in mapping.items():
        inner_path = f"{path}.{key}"
        if not isinstance(value, (dict, list)):
            leaves[inner_path] = value
            continue
        if isinstance(value, list) and _is_metric_list(str(key), value):
            value = _by_name(value)
        is_whole = vocabulary.field_of(key) in _UNGRADED_FIELDS
        if isinstance(value, dict) and depth < _DEEPEST and not is_whole:
            leaves.update(_leaves(inner_path, value, depth + 1))
        else:
            leaves[inner_path] = value
    return leaves


def _is_metric_list(label: str, entries: list[Any]) -> bool:
    if not entries or values.key_of(label) not in _METRIC_LISTS:
        return False
    for entry in entries:
        if not isinstance(entry, dict) or entry.keys().isdisjoint(("score", "value")):
            return False
        if entry.keys().isdisjoint(_NAME_KEYS):
            return False
    return len(_by_name(entries)) == len(entries)


def _by_name(entries: list[Row]) -> Row:
    named = {}
    for entry in entries:
        name_key = min(entry.keys() & _NAME_KEYS, key=_NAME_KEYS.index)
        named[str(entry[name_key])] = {key: entry[key] for key in entry if key != name_key}
    return named


def _share_passed(label: str, checks: list[Any]) -> float | None:
    """The share of a list of checks that passed. None for any other list."""
    if not checks or values.key_of(label) not in _CHECK_LISTS:
        return None
    passes = 0
    for check in checks:
        labels = vocabulary.labels_for(check, "passed") if isinstance(check, dict) else []
        verdict = find_verdict(check[labels[0]]) if labels else None
        if verdict is None:
            return None
        passes += verdict.passed is True
    return passes / len(checks)
