"""The call that an agent should have made, set beside the one that it made."""

import json
from typing import Any, NamedTuple

from evalpages.loading.diagnosis.arguments import mismatches
from evalpages.loading.diagnosis.differences import first_difference
from evalpages.model.run import Result
from evalpages.site.components.safe_text import where_it_differs

_VALUE_CHARS = 400  # both values of a row must fit on a phone's screen
_MOST_ROWS = 12
_MOST_ENTRIES = 12  # of a list


class Value(NamedTuple):
    """An argument's value, or one entry of a list."""

    text: str
    differs: bool


class Row(NamedTuple):
    """One argument on both sides. A side that lacks it has no values."""

    name: str
    expected: list[Value]
    made: list[Value]


class CallPair(NamedTuple):
    """What the `beside_call` macro of explanations.html draws."""

    what: str
    expected_tool: str | None
    made_tool: str | None
    rows: list[Row]
    more_rows: int


def has_expectations(result: Result) -> bool:
    """Whether the attempt says what the agent should have done or said."""
    return result.expected_calls is not None or bool(result.must_say)


def call_pair(result: Result, suspect: int | None) -> CallPair | None:
    """What was expected at the suspect turn; None unless the attempt's difference lies there."""
    difference = first_difference(result) if suspect and result.passed is False else None
    if difference is None or difference.turn != suspect:
        return None
    expected = difference.expected
    made = result.trace[difference.turn - 1] if difference.is_about_a_call_made else None
    if expected and made and expected.tool == made.tool:
        rows = _differing_rows(expected.arguments, made.arguments)
    elif expected:
        rows = _all_rows(expected.arguments, made.arguments if made else None)
    else:
        rows = []  # the turn's own arguments follow
    return CallPair(
        difference.what,
        expected.tool if expected else None,
        made.tool if made else None,
        rows[:_MOST_ROWS],
        more_rows=len(rows[_MOST_ROWS:]),
    )


def _differing_rows(expected: Any, made: Any) -> list[Row]:
    """The arguments that differ between two calls of one tool, the gravest first."""
    if made is None:  # the trace records no arguments
        return []
    rows = []
    for each in sorted(mismatches(made, expected), key=lambda each: each.is_slight):
        given = [] if each.is_absent else _values(each.given, each.expected)
        wanted = _values(each.expected, None if each.is_absent else each.given)
        rows.append(Row(str(each.path) or "arguments", wanted, given))
    return rows


def _all_rows(expected: Any, made: Any) -> list[Row]:
    """All arguments, for a call that is missing or of another tool. None is marked as wrong."""
    sides = []
    for arguments in (expected, made):
        if not isinstance(arguments, dict):
            arguments = {} if arguments is None else {"arguments": arguments}
        sides.append({str(key): [Value(_cut(value), False)] for key, value in arguments.items()})
    wanted, given = sides
    return [Row(name, wanted.get(name, []), given.get(name, [])) for name in wanted | given]


def _values(own: Any, other: Any) -> list[Value]:
    """A value, marked. Of two short lists, only the entries that the other lacks are marked."""
    are_lists = isinstance(own, list) and isinstance(other, list)
    if not are_lists or not 0 < len(own) <= _MOST_ENTRIES:
        return [Value(_cut(own, other), True)]
    unmatched = list(other)
    values = []
    for entry in own:
        values.append(Value(_cut(entry), entry not in unmatched))
        if entry in unmatched:
            unmatched.remove(entry)
    if not unmatched and len(own) == len(other):  # only the order differs
        return [Value(_cut(entry), entry != other[at]) for at, entry in enumerate(own)]
    return values


def _cut(value: Any, *others: Any) -> str:
    """A value as JSON, to tell "17" from 17. A long one is cut to where it differs."""
    texts = [json.dumps(each, ensure_ascii=False) for each in (value, *others)]
    return where_it_differs(texts[0], texts, _VALUE_CHARS)
