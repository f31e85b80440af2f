"""The keys under which JSON or YAML holds its rows, such as `results` and `per_question`."""

import re
from typing import Any, TypeGuard

from evalpages.parsing import values
from evalpages.readers.data_frames import rows_of_frame
from evalpages.readers.shapes.rows import Row
from evalpages.readers.shapes.variant_columns import is_system_name
from evalpages.readers.table.vocabulary import find_verdict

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
    """The likeliest of those keys, or None."""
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
