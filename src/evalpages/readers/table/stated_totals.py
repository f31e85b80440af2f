"""Checks a run's rows against the totals that its file states."""

import re
from collections import defaultdict
from statistics import fmean

from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.readers.shapes.rows import Row
from evalpages.readers.table.column_content import number_in
from evalpages.readers.tool_scores import count_disagrees

_TOTALS = re.compile(
    r"(summary|totals?|overall|aggregate[sd]?|averages?|means?|metrics|stats)(_\w+)?"
)
_ITEM_COUNT = re.compile(
    r"(total|n|num)_(test_)?(cases|questions|tests|items|examples|queries|tasks)"
)
_MEAN_WORD = re.compile(r"^(avg|average|mean)_|_(avg|average|mean|rate)$")
_PASS_RATES = ("pass_rate", "accuracy", "success_rate")
_ROUNDED_ROWS = 0.005  # the rows may have been rounded after their mean was taken


def totals_notices(facts: Row, results: list[Row]) -> list[Notice]:
    """What the file says of its one run, where the rows say otherwise."""
    stated = _stated_numbers(facts)
    notices = _count_notices(stated, results) + _pass_notices(stated, results)
    scores = defaultdict(list)
    for result in results if stated else ():
        for name, value in result.get("scores", {}).items():
            scores[values.key_of(str(name))].append(number_in(value))
    for key, number in stated.items():
        name = key if key in scores else _MEAN_WORD.sub("", key)
        known = [value for value in scores.get(name, ()) if value is not None]
        if not known or number == sum(known):
            continue
        # Its author may have counted an empty cell as 0.
        if not _rounds_to(number, fmean(known), sum(known) / len(results)):
            text = f"The file's own {key} is {number:g}, but its rows give {fmean(known):.4g}."
            notices.append(Notice("counts_disagree", text))
    return notices


def _stated_numbers(facts: Row) -> dict[str, float]:
    stated = values.with_plain_keys(facts)
    for key, value in list(stated.items()):
        if isinstance(value, dict) and _TOTALS.fullmatch(key):
            stated |= values.with_plain_keys(value)
    numbers = {}
    for key, value in stated.items():
        if type(value) in (int, float) and number_in(value) is not None:
            numbers[key] = value
    return numbers


def _count_notices(stated: dict[str, float], results: list[Row]) -> list[Notice]:
    keys = list(filter(_ITEM_COUNT.fullmatch, stated))
    if "total" in stated and not stated.keys().isdisjoint(("passed", "failed", "correct")):
        keys.append("total")
    counts = {stated[key] for key in keys}
    items = len({str(result["id"]) for result in results})
    if not counts or not counts.isdisjoint((items, len(results))):
        return []
    return count_disagrees("results", min(counts), len(results))


def _pass_notices(stated: dict[str, float], results: list[Row]) -> list[Notice]:
    verdicts = [result["passed"] for result in results if "passed" in result]
    if not verdicts and all(result.get("score") in (0, 1, None) for result in results):
        verdicts = [result["score"] == 1 for result in results if "score" in result]
    if not verdicts:
        return []
    counted = verdicts.count(True)
    claimed = stated.get("passed", stated.get("correct"))
    if type(claimed) is int and claimed != counted:
        text = (
            f"The file's summary says {claimed} passed, but its rows give {counted}, as shown here."
        )
        return [Notice("counts_disagree", text)]
    for key in _PASS_RATES:
        rate = counted / len(verdicts)
        is_a_score = key in results[0].get("scores", ())
        if (
            key in stated
            and not is_a_score
            and not _rounds_to(stated[key], rate, counted / len(results))
        ):
            text = f"The file's own {key} is {stated[key]:g}, but its rows give {rate:.1%}."
            return [Notice("counts_disagree", text)]
    return []


def _rounds_to(stated: float, *means: float) -> bool:
    """To as many decimals as the file gives, as a number or as a percentage."""
    decimals = len(repr(stated).partition(".")[2])
    for mean in means:
        for factor in (1, 100):
            allowed = 0.5 * 10**-decimals if decimals or factor == 100 else 0
            if abs(stated - mean * factor) <= allowed + _ROUNDED_ROWS * factor:
                return True
    return False
