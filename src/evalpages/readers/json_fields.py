"""The fields of an answer that is a JSON object, as an extraction task gives it."""

import re
from collections.abc import Iterable
from typing import Any

from evalpages.parsing.values import is_blank
from evalpages.readers.data_frames import unpacked

FieldPath = tuple[str, ...]
"""The keys that lead to a field, from the outermost."""

_CODE_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_DEEPEST = 4  # an object further in is compared whole


def json_object(cell: object) -> dict[str, Any] | None:
    """The object that a cell is or spells, perhaps in a code fence. None for anything else."""
    if isinstance(cell, str):
        if "{" not in cell:
            return None
        fenced = _CODE_FENCE.fullmatch(cell.strip())
        cell = unpacked((fenced[1] if fenced else cell).strip())
    return cell if isinstance(cell, dict) else None


def are_mostly_objects(cells: Iterable[object]) -> bool:
    """Whether more than half of the filled cells are JSON objects."""
    filled = [cell for cell in cells if not is_blank(cell)]
    return sum(json_object(cell) is not None for cell in filled) > len(filled) / 2


def fields_of(golden: dict[str, Any], outer: FieldPath = ()) -> dict[FieldPath, Any]:
    """Each field's value. An inner object gives its own fields, and a list is one field."""
    fields = {}
    for key, value in golden.items():
        path = (*outer, str(key))
        if value and isinstance(value, dict) and len(path) < _DEEPEST:
            fields.update(fields_of(value, path))
        else:
            fields[path] = value
    return fields


def value_at(answer: dict[str, Any], path: FieldPath) -> Any:
    """The answer's value for a field, or None if it has none."""
    value: Any = answer
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def field_name(path: FieldPath) -> str:
    """The name of a field's score, such as `address.city`."""
    return ".".join(path) or '""'


def second_name(name: str) -> str:
    """What a field's score is called where the run has another score of the field's name."""
    return f"{name} (field)"
