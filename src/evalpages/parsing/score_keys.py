"""The keys `scores`, `group` and `contexts`, which a file may also use for something of its own."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from evalpages.model import limits
from evalpages.model.run import Preference, ScoreSettings, Turn
from evalpages.model.traces import TurnTree
from evalpages.parsing import values
from evalpages.parsing.attachment_lists import lists_attachments
from evalpages.parsing.findings import Findings

_CYCLE_SHOWN = 10  # turns, to keep a message to a line or two
_SETTING_KEYS = set(ScoreSettings.__struct_encode_fields__)
# Where a score that is a mapping keeps its number and its reason, the likeliest first.
_VALUE_KEYS = ("value", "score")
_REASON_KEYS = ("reason", "reasoning", "explanation", "rationale", "justification", "comment")


class SplitScores(NamedTuple):
    """What a result has under `scores`."""

    numbers: dict[str, float]
    reasons: dict[str, Any]
    others: dict[Any, Any]
    """What is neither, and so stays as metadata."""
    empty: list[str]


def split_scores(written: dict[Any, Any]) -> SplitScores:
    """Each entry is a number, true or false, or a mapping with a `value` and a `reason`."""
    split = SplitScores({}, {}, {}, [])
    for label, entry in written.items():
        name = str(label)
        if type(entry) is float and abs(entry) <= values.LARGEST_NUMBER:  # the usual case
            split.numbers[name] = entry
            continue
        value = entry
        if isinstance(entry, dict):
            rest = values.with_plain_keys(entry)
            value = _pop_first(rest, _VALUE_KEYS, default=entry)
            reason = _pop_first(rest, _REASON_KEYS, default=None)
            if reason and value is not entry:
                split.reasons[name] = reason
            if rest:
                split.others[label] = entry
        if values.is_blank(value):
            split.empty.append(name)
        elif isinstance(value, bool):
            split.numbers[name] = float(value)
        else:
            try:
                split.numbers[name] = values.number(value)
            except ValueError:
                split.others[label] = entry
    return split


def are_clean_scores(written: dict[Any, Any]) -> bool:
    """Plain numbers under tidy names, which is the usual case and needs no reading."""
    for score in written.values():
        if type(score) not in (float, int) or not abs(score) <= values.LARGEST_NUMBER:
            return False
    return _are_tidy_names(*written)


@lru_cache(maxsize=256)  # every result of a run has the same ones
def _are_tidy_names(*labels: object) -> bool:
    for label in labels:
        is_tidy = type(label) is str and label.isascii() and label.isidentifier()
        if not (is_tidy and len(str(label)) <= limits.NAME_CHARS):
            return False
    return True


def result_scores(
    written: dict[Any, Any], where: str, findings: Findings
) -> tuple[dict[str, float], dict[str, Any], dict[Any, Any]]:
    """The numbers, the reasons and the rest. Text is wrong only under a name that has numbers."""
    split = split_scores(written)
    findings.score_names.update(split.numbers)
    for label, entry in split.others.items():
        if str(label) not in split.numbers and str(label) not in split.empty:
            findings.not_numbers.setdefault(str(label), (f"{where}.{label}", values.shown(entry)))
    return split.numbers, split.reasons, split.others


def _pop_first(mapping: dict[str, Any], keys: tuple[str, ...], default: Any) -> Any:
    for key in keys:
        if key in mapping:
            return mapping.pop(key)
    return default


def is_score_settings(written: object) -> bool:
    """Whether a run's `scores` describes its scores, and is not, say, a list of their means."""
    if not isinstance(written, dict):
        return False
    for entry in written.values():
        if not isinstance(entry, dict) or not values.with_plain_keys(entry).keys() <= _SETTING_KEYS:
            return False
    return True


def check_score_settings(stated: ScoreSettings, where: str, findings: Findings) -> None:
    """Note a scale that is none, or a mark that lies outside it."""
    fault = _settings_fault(stated)
    if fault:
        findings.add(where, fault)


def _settings_fault(stated: ScoreSettings) -> str | None:
    """What makes a score's settings impossible, if anything does."""
    if stated.min is not None and stated.max is not None and stated.min >= stated.max:
        return f"min ({stated.min:g}) must be under max ({stated.max:g})"
    for key, value in (("target", stated.target), ("pass", stated.pass_mark)):
        fault = None if value is None else scale_fault(value, stated)
        if fault:
            return f"{key} {fault}"
    if stated.better == "neither" and (stated.target is not None or stated.pass_mark is not None):
        return "a target or a pass mark needs `better: higher` or `better: lower`"
    return None


def scale_fault(value: float, stated: ScoreSettings) -> str | None:
    """The end of a message about a value that lies outside a stated scale."""
    if stated.min is not None and value < stated.min - limits.SCALE_ROUNDING:
        return f"is {value:g}, under the score's min of {stated.min:g}"
    if stated.max is not None and value > stated.max + limits.SCALE_ROUNDING:
        return f"is {value:g}, over the score's max of {stated.max:g}"
    return None


def _is_group(written: object) -> bool:
    return not isinstance(written, dict | list | bool) and len(str(written)) <= limits.NAME_CHARS


def _is_name(written: object) -> bool:
    return isinstance(written, str) and len(written) <= limits.NAME_CHARS


def _is_amount(written: Any) -> bool:
    return type(written) in (int, float) and 0 <= written <= values.LARGEST_NUMBER


def check_parents(trace: list[Turn], where: str, findings: Findings) -> None:
    """Keep a trace's `parent` numbers as metadata where they cannot be those of its turns.

    Turns count from 1 and none runs inside itself, so a 0 or a cycle means something else.
    """
    parents = {turn.parent for turn in trace}
    if parents == {None}:
        return
    if 0 not in parents:
        cycle = TurnTree(trace).cycle()
        if not cycle:
            return
        numbers = " inside ".join(f"turn {index + 1}" for index in cycle[:_CYCLE_SHOWN])
        warning = (
            f"{where} has a trace whose parents form a cycle: {numbers}. Turns count from 1. "
            "Such a trace is not nested, and its parent numbers are kept as metadata"
        )
        findings.warnings.setdefault("trace.parent", warning)
    for turn in trace:
        if turn.parent is not None:
            turn.metadata = {"parent": turn.parent} | turn.metadata
            turn.parent = None


def _is_list_of_texts(written: object) -> bool:
    return isinstance(written, list) and all(isinstance(each, str) for each in written)


def _is_preference(written: object) -> bool:
    if not isinstance(written, dict) or not written.keys() <= set(Preference.__struct_fields__):
        return False
    return written.get("winner") in (None, "a", "b", "tie", "A", "B")


_ITEM_SHAPES: dict[str, Callable[[Any], bool]] = {"group": _is_group}
SHAPES: dict[str, dict[str, Callable[[Any], bool]]] = {
    "Item": _ITEM_SHAPES,
    "Result": {
        **_ITEM_SHAPES,
        "scores": lambda written: isinstance(written, dict),
        "score_reasons": lambda written: isinstance(written, dict),
        "contexts": lambda written: isinstance(written, list | tuple | str),
        "attachments": lists_attachments,
        "preference": _is_preference,
    },
    "Turn": {
        "attachments": lists_attachments,
        "parent": lambda written: type(written) is int and _is_amount(written),
        "agent": _is_name,
        "model": _is_name,
        "start_s": _is_amount,
    },
    "Run": {
        "scores": is_score_settings,
        "classifier": lambda written: isinstance(written, bool),
        "answer_fields": _is_list_of_texts,
    },
}
"""By the name of a record's class: keys that are metadata unless their value has our shape."""
