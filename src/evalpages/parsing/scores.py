"""The key `scores`: a result's named numbers, and what a run or the settings say of each."""

from functools import lru_cache
from typing import Any, NamedTuple

from evalpages.model import limits
from evalpages.model.run import ScoreSettings
from evalpages.parsing import values
from evalpages.parsing.faults import Faults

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
    """A result's `scores`, sorted into numbers, reasons, gaps and the rest.

    Each entry is a number, true or false, or a mapping with a `value` and a `reason`.
    """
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
    """Whether all are plain numbers under tidy names, which is usual and needs no reading."""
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
    written: dict[Any, Any], where: str, faults: Faults
) -> tuple[dict[str, float], dict[str, Any], dict[Any, Any]]:
    """A result's numbers, reasons and other entries. Text where others have numbers is noted."""
    split = split_scores(written)
    faults.score_names.update(split.numbers)
    for label, entry in split.others.items():
        if str(label) not in split.numbers and str(label) not in split.empty:
            faults.not_numbers.setdefault(str(label), (f"{where}.{label}", values.shown(entry)))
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


def check_score_settings(stated: ScoreSettings, where: str, faults: Faults) -> None:
    """Note a scale that is none, or a mark that lies outside it."""
    fault = _settings_fault(stated)
    if fault:
        faults.add(where, fault)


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
