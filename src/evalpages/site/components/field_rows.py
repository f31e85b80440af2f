"""The fields of an extracted answer, each beside the golden answer's."""

import json
from typing import Any, NamedTuple

from evalpages.model.run import Result
from evalpages.model.text import shorten
from evalpages.model.withheld import hidden_field
from evalpages.readers import json_fields

_VALUE_CHARS = 300  # the whole answer is shown below the table


class FieldRow(NamedTuple):
    """What the `fields` macro of result.html draws. A value is None where it is not published."""

    name: str
    is_right: bool
    golden: str | None = None
    given: str | None = None


def field_rows(result: Result, fields: frozenset[str]) -> list[FieldRow]:
    """A row for each of the result's scores that is among `fields`, the wrong ones first."""
    golden = json_fields.json_object(result.expected) or {}
    answer = json_fields.json_object(result.output)
    by_score = {}
    for path, wanted in json_fields.fields_of(golden).items():
        name = json_fields.field_name(path)
        given = None if answer is None else _text(json_fields.value_at(answer, path))
        for score in (name, json_fields.second_name(name)):
            by_score[score] = by_score[hidden_field(score)] = (name, _text(wanted), given)
    rows = []
    for score, value in result.scores.items():
        if score in fields:
            name, *texts = by_score.get(score, (score,))
            rows.append(FieldRow(name, value == 1, *texts))
    return sorted(rows, key=lambda row: row.is_right)


def _text(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return shorten(text, _VALUE_CHARS)
