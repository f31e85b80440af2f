"""The totals that a table states of itself: no items, but a check on them."""

import math
import re
from collections import defaultdict
from statistics import fmean

from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.table.column_content import number_in
from evalpages.readers.table.vocabulary import RUN_FIELDS, field_of, find_verdict, labels_for
from evalpages.readers.tool_scores import count_disagrees

_LEAD = r"(?:(?:grand )?totals?|overall|summary|results?|(?:final )?score)\W*"
_PASSES = r"(?:(?:tests|items|questions|cases) )?(?:pass(?:ed|es|ing|\ rate)?|correct)"
_COUNTS = r"(?P<passed>\d{1,9})(?: ?(?:/|of|out of) ?(?P<total>\d{1,9}))?"
_SHARE = r"(?:[ =(,]+[\d.,]+ ?%\)?)?"  # it says the same again
_TALLIES = (
    re.compile(rf"(?i)(?:{_LEAD})?{_COUNTS}{_SHARE} {_PASSES}{_SHARE}\.?"),
    re.compile(rf"(?i)(?:{_LEAD})?{_PASSES}\W+{_COUNTS}{_SHARE}\.?"),
)
TOTALS_KEY = "totals"
"""Where a table's facts keep a tally, as a JSON file would."""


def tally_in(text: str) -> Row | None:
    """The passes that the text states, and out of how many if it says so."""
    for pattern in _TALLIES:
        match = pattern.fullmatch(" ".join(text.replace("*", "").split()))
        if match:
            return {key: int(number) for key, number in match.groupdict().items() if number}
    return None


# The first cell of a closing row that sums up the rows above it.
_TOTAL = re.compile(r"(?i)(grand )?totals?:?")
_OTHER_AGGREGATE = re.compile(r"(?i)(sum|average|avg|mean|summary):?")
_PASS_RATE = re.compile(r"(?i)((overall|total) )?pass rate\W+[\d.,]+ ?%?")
_COUNT_OF_ITEMS = re.compile(r"(?i)\d+ (questions|items|tests|cases)")
_DASHES = ("", "-", "–", "—")
_ROUNDING = 0.05  # a mean is often shown with one decimal


def drop_footers(table: Table) -> list[tuple[str, Row]]:
    """Take the closing rows that are no items out of the table, and return them in their places."""
    footers = []
    while len(table.placed) > 1:
        _, row = table.placed[-1]
        above = Table(table.placed[:-1])
        if not _is_note(row, above) and not _is_total(row, above) and not _is_tally(row, above):
            break
        footers.append(table.placed.pop())
    return footers


def stated_tally(footers: list[tuple[str, Row]], table: Table) -> Row | None:
    """How many items passed, if a closing row says so."""
    verdicts = labels_for(table.labels, "passed")
    for _, row in footers:
        tally = tally_in(_as_text(row))
        if not tally and len(verdicts) == 1 and _TOTAL.fullmatch(str(row[_filled(row)[0]])):
            cell = row[verdicts[0]]
            tally = tally_in(str(cell))
            # A bare number under the verdicts may count the items as well as the passes.
            if not tally and _number(cell) != len(table.placed):
                tally = tally_in(f"{cell} passed")
        if tally:
            if verdicts and tally.get("total") == len(table.filled(verdicts[0])):
                del tally["total"]  # it may leave out the rows with no grade
            return tally
    return None


def _as_text(row: Row) -> str:
    return " ".join(str(row[label]) for label in _filled(row))


def _is_tally(row: Row, above: Table) -> bool:
    """Such as `2/3 passed` or `Pass rate, 67%`. The row of item 7, `7, pass`, is none."""
    text = _as_text(row)
    if _PASS_RATE.fullmatch(text):
        return True
    tally = tally_in(text)
    if tally is None or not labels_for(row, "id", "input"):
        return False
    if any(_is_own_verdict(row[label], label, above) for label in labels_for(row, "passed")):
        return False
    return "total" in tally or not text[0].isdigit() or len(_filled(row)) == 1


def drop_spacers(table: Table) -> list[str]:
    """Take out the rows with a dash in each cell, and return their places.

    Where only their order names the items, such a row is an item that has no grade.
    """
    names = labels_for(table.labels, "id", "input")
    if not names:
        return []
    places = []
    for place, row in table.placed:
        if row[names[0]] in _DASHES and all(cell in _DASHES for cell in row.values()):
            places.append(place)
    if places:
        spacers = set(places)
        table.placed = [(place, row) for place, row in table.placed if place not in spacers]
    return places


def _filled(row: Row) -> list[str]:
    return [label for label, cell in row.items() if cell != ""]


def _is_sentence(text: str) -> bool:
    return text.count(" ") > 1


def _is_note(row: Row, above: Table) -> bool:
    """A sentence alone on its row, unless it is an item that has no answer yet."""
    label, *others = _filled(row)
    if others or len(row) <= 2 or not _is_sentence(str(row[label])):
        return False
    for run_label in labels_for(row, *RUN_FIELDS):
        if field_of(run_label) != "date" and len(set(above.texts(run_label)) - {""}) > 1:
            return True  # it belongs to none of the runs
    if field_of(label) == "id":
        return not any(map(_is_sentence, above.texts(label)))
    return field_of(label) != "input"


def _is_total(row: Row, above: Table) -> bool:
    """An item may well be called "total" or "sum", but then it has a grade or a text of its own."""
    first, *others = _filled(row)
    is_called_total = _TOTAL.fullmatch(str(row[first])) is not None
    if not is_called_total and not _OTHER_AGGREGATE.fullmatch(str(row[first])):
        return False
    for label in labels_for(others, "input", "output"):
        if _number(row[label]) is None and not _COUNT_OF_ITEMS.fullmatch(str(row[label])):
            return False
    for label in labels_for(others, "passed"):
        verdict = find_verdict(row[label])
        if verdict is None or (is_called_total and not _is_own_verdict(row[label], label, above)):
            return True
        if verdict.word not in ("0", "1") or not is_called_total:
            return False
        return _counts_passes(int(verdict.word), above.filled(label))
    for label in labels_for(others, "score"):
        return _sums_up_scores(row[label], above.filled(label), is_called_total)
    return True


def _is_own_verdict(cell: object, label: str, above: Table) -> bool:
    """Below words such as `pass`, a 0 or a 1 is a count."""
    verdict = find_verdict(cell)
    if verdict is None:
        return False
    return verdict.word not in ("0", "1") or not above.content(label).says_pass_or_fail


def _counts_passes(stated: int, cells: list[object]) -> bool:
    """Whether a 0 or a 1 under `total` is a count, and no verdict."""
    passes = 0
    for verdict in filter(None, map(find_verdict, cells)):
        if verdict.passed:
            passes += 1
    return stated == passes


def _sums_up_scores(cell: object, cells: list[object], is_called_total: bool) -> bool:
    stated = _number(cell)
    if stated is None:
        return find_verdict(cell) is None
    scores = [score for score in map(_number, cells) if score is not None]
    if not scores or (stated in (0, 1) and not is_called_total):
        return stated not in (0, 1)
    if not is_called_total or stated > max(1, *scores):
        return True
    is_mean = stated not in scores and math.isclose(stated, fmean(scores), abs_tol=_ROUNDING)
    return is_mean or math.isclose(stated, sum(scores))


def _number(cell: object) -> float | None:
    try:
        return values.number(cell)
    except ValueError:
        return None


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
