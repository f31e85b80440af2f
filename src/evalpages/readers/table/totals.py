"""The totals that a table states of itself: no items, but a check on them."""

import math
import re
from collections import defaultdict
from statistics import fmean

from evalpages.model.notices import Notice, NoticeKind
from evalpages.model.run import Rubric
from evalpages.parsing import values
from evalpages.readers.fields import Row
from evalpages.readers.file_notices import count_disagrees
from evalpages.readers.table.outcome_words import find_verdict, verdicts_in
from evalpages.readers.table.score_names import kind_of
from evalpages.readers.table.table import Table, number_in
from evalpages.readers.table.vocabulary import RUN_FIELDS, field_of, labels_for

# Tallies in words, such as `2/3 passed`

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


# Closing rows and spacers, which are no items

# The first cell of a closing row that sums up the rows above it.
_TOTAL = re.compile(r"(?i)(grand )?totals?:?")
_MEAN_NAMES = ("average", "avg", "mean")
_OTHER_AGGREGATES = ("sum", "summary", "overall", *_MEAN_NAMES)
_PASS_RATE = re.compile(r"(?i)(?:(?:overall|total) )?pass rate\W+(\d[\d.,]*) ?%?")
_COUNT_OF_ITEMS = re.compile(r"(?i)\d+ (questions|items|tests|cases)")
_DASHES = ("", "-", "–", "—")


def without_footers(table: Table) -> tuple[Table, list[tuple[str, Row]]]:
    """The table without the closing rows that are no items, and those rows in their places."""
    footers = []
    while len(table.placed) > 1:
        _, row = table.placed[-1]
        above = Table(table.placed[:-1])
        if not _is_note(row, above) and not _is_total(row, above) and not _is_tally(row, above):
            break
        footers.append(table.placed[-1])
        table = table.part(range(len(table.placed) - 1))
    return table, footers


def stated_tally(footers: list[tuple[str, Row]], table: Table) -> Row | None:
    """What the closing rows say of the items, in the keys of a JSON file's totals."""
    stated = _stated_passes(footers, table) or {}
    for _, row in footers:
        rate = _pass_rate(row)
        if rate and _as_written(rate[1]) is not None:
            stated["pass_rate"] = _as_written(rate[1])
        if _row_name(row) in _MEAN_NAMES:
            for label in _grade_labels(row, table):
                name = "score" if field_of(label) == "score" else values.key_of(label)
                stated[f"mean_{name}"] = _as_written(str(row[label]))
        if _row_name(row) == "overall":
            verdicts = verdicts_in([row[label] for label in labels_for(row, "passed")])
            if any(verdict.passed is False for verdict in verdicts):
                stated["overall"] = "failed"
    return stated or None


def _pass_rate(row: Row) -> re.Match[str] | None:
    """The match for `Pass rate, 67%`, as the whole row or as its name and its verdict."""
    cells = [str(row[label]) for label in labels_for(row, "id") + labels_for(row, "passed")]
    if cells and cells[-1].endswith("%"):
        return _PASS_RATE.fullmatch(" ".join(cells)) or _PASS_RATE.fullmatch(_as_text(row))
    return _PASS_RATE.fullmatch(_as_text(row))


def _as_written(text: str) -> float | None:
    """A number that keeps its decimals, which say how it was rounded."""
    text = text.rstrip("% ")
    return int(text) if text.isdecimal() else number_in(text)


def _row_name(row: Row) -> str:
    return str(row[_filled(row)[0]]).lower().removesuffix(":")


def _grade_labels(row: Row, above: Table) -> list[str]:
    """The columns in which a closing row has a number that may sum up scores."""
    labels = []
    for label in _filled(row)[1:]:
        is_grade = field_of(label) in ("score", None) and kind_of(label) in ("quality", "unknown")
        if is_grade and number_in(row[label]) is not None and above.content(label).numbers:
            labels.append(label)
    return labels


def _stated_passes(footers: list[tuple[str, Row]], table: Table) -> Row | None:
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
    """Whether a row is such as `2/3 passed` or `Pass rate, 67%`. Item 7's `7, pass` is not."""
    text = _as_text(row)
    if _pass_rate(row):
        return True
    tally = tally_in(text)
    if tally is None or not labels_for(row, "id", "input"):
        return False
    if any(_is_own_verdict(row[label], label, above) for label in labels_for(row, "passed")):
        return False
    return "total" in tally or not text[0].isdigit() or len(_filled(row)) == 1


def without_spacers(table: Table) -> tuple[Table, list[str]]:
    """The table without the rows that have a dash in each cell, and their places.

    Where only their order names the items, such a row is an item that has no grade.
    """
    names = labels_for(table.labels, "id", "input")
    if not names:
        return table, []
    places = []
    kept = []
    for index, (place, row) in enumerate(table.placed):
        if row[names[0]] in _DASHES and all(cell in _DASHES for cell in row.values()):
            places.append(place)
        else:
            kept.append(index)
    return table.part(kept), places


def _filled(row: Row) -> list[str]:
    return [label for label, cell in row.items() if cell != ""]


def _is_sentence(text: str) -> bool:
    return text.count(" ") > 1


def _is_note(row: Row, above: Table) -> bool:
    """Whether a row is a lone sentence, and no item that has yet to be answered."""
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
    """Whether a closing row sums up those above it.

    An item may well be called "total" or "sum", but then it has a grade or a text of its own.
    """
    first, *others = _filled(row)
    is_called_total = _TOTAL.fullmatch(str(row[first])) is not None
    if not is_called_total and _row_name(row) not in _OTHER_AGGREGATES:
        return False
    for label in labels_for(others, "input", "output"):
        if _number(row[label]) is None and not _COUNT_OF_ITEMS.fullmatch(str(row[label])):
            return False
    for label in labels_for(others, "passed"):
        verdict = find_verdict(row[label])
        if verdict is None or _row_name(row) == "overall":
            return True
        if is_called_total and not _is_own_verdict(row[label], label, above):
            return True
        if verdict.word not in ("0", "1") or not is_called_total:
            return False
        return _counts_passes(int(verdict.word), above.filled(label))
    if any(_is_a_word_for_a_grade(row[label]) for label in labels_for(others, "score")):
        return False
    grades = _grade_labels(row, above)
    if _row_name(row) in _MEAN_NAMES and any(number_in(row[each]) not in (0, 1) for each in grades):
        return True  # it names no item, so where it is not their mean, some are missing
    confirmed = [_sums_up(row[label], above.filled(label), is_called_total) for label in grades]
    return any(confirmed) or not grades


def _is_a_word_for_a_grade(cell: object) -> bool:
    return _number(cell) is None and find_verdict(cell) is not None


def _is_own_verdict(cell: object, label: str, above: Table) -> bool:
    """Whether a cell is its row's verdict. Below words such as `pass`, a 0 or a 1 is a count."""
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


def _sums_up(cell: object, cells: list[object], is_called_total: bool) -> bool:
    """Whether a number is the sum or the mean of those above it."""
    stated = number_in(cell) or 0
    scores = [score for score in map(number_in, cells) if score is not None]
    if stated in (0, 1) and not is_called_total:
        return False
    if stated > max(1, *scores) and (is_called_total or _number(cell) is None):
        return True
    is_mean = _rounds_to(_as_written(str(cell)) or 0, fmean(scores))
    if is_called_total and stated in scores:
        is_mean = False
    return is_mean or math.isclose(stated, sum(scores))


def _number(cell: object) -> float | None:
    try:
        return values.number(cell)
    except ValueError:
        return None


# Stated totals, checked against the rows

_TOTALS = re.compile(
    r"(summary|totals?|overall|aggregate[sd]?|averages?|means?|metrics|stats)(_\w+)?"
)
_ITEM_COUNT = re.compile(
    r"(total|n|num)_(test_)?(cases|questions|tests|items|examples|queries|tasks)"
)
_MEAN_WORD = re.compile(r"^(avg|average|mean)_|_(avg|average|mean|rate)$")
_PASS_RATES = ("pass_rate", "accuracy", "success_rate")
_ROUNDED_TOTAL = 0.051  # a total or a mean is often shown with one decimal
_ROUNDED_ROWS = 0.005  # the rows may have been rounded after their mean was taken


def totals_notices(facts: Row, results: list[Row]) -> list[Notice]:
    """The notices for what the file says of its one run, where the rows say otherwise."""
    stated = _stated_numbers(facts)
    notices = _count_notices(stated, results) + _pass_notices(stated, results)
    totals = facts.get(TOTALS_KEY)
    says_failed = isinstance(totals, dict) and totals.get("overall") == "failed"
    if says_failed and all(result.get("passed") for result in results):
        text = "The file says that the run failed overall, but each of its rows passed."
        notices.append(Notice("missing_results", text))
    if stated:
        notices += _mean_notices(stated, results, totals)
    return notices


def _mean_notices(stated: dict[str, float], results: list[Row], totals: object) -> list[Notice]:
    """The notices for stated means of scores that the rows do not give."""
    notices = []
    scores = defaultdict(list)
    for result in results:
        if "mean_score" in stated and "score" in result:
            scores["score"].append(result["score"])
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
            is_stated_mean = isinstance(totals, dict) and key in totals and key != name
            kind: NoticeKind = "missing_results" if is_stated_mean else "contradicts_totals"
            notices.append(Notice(kind, text))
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
    claimed = min(counts)
    # With several rows an item, the count may be of either, so it is set against the nearer.
    if abs(claimed - items) < abs(claimed - len(results)):
        return count_disagrees("items", claimed, items)
    return count_disagrees("results", claimed, len(results))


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
        return [Notice("contradicts_totals", text)]
    rate = counted / len(verdicts)
    for key in _PASS_RATES:
        is_a_score = key in results[0].get("scores", ())
        if key not in stated or is_a_score:
            continue
        if not _rounds_to(stated[key], rate, counted / len(results)):
            own = f"{stated[key]:g}%" if stated[key] > 1 else f"{stated[key]:g}"
            text = f"The file's own {key} is {own}, but its rows give {rate:.1%}."
            return [Notice("missing_results" if key == "pass_rate" else "contradicts_totals", text)]
    return []


def _rounds_to(stated: float, *means: float) -> bool:
    """Whether any mean rounds to the stated number, as it is or as a percentage."""
    decimals = len(repr(stated).partition(".")[2])
    for mean in means:
        for factor in (1, 100):
            allowed = 0.5 * 10**-decimals if decimals or factor == 100 else 0
            if abs(stated - mean * factor) <= allowed + _ROUNDED_ROWS * factor:
                return True
    return False


def adds_up(criteria: object, cell: object, rubric: Rubric | None) -> bool:
    """Whether the criteria give the total in `cell`, or there is too little to tell.

    A total may also be their mean, or their share of the most points.
    """
    if not criteria or not isinstance(criteria, dict):
        return True
    if rubric and len(criteria) < len(rubric.criteria):
        return True
    try:
        total = values.number(str(cell).partition("/")[0])
        points = sum(map(values.number, criteria.values()))
    except ValueError:
        return True
    readings = [points, points / len(criteria)]
    if rubric and rubric.possible:
        share = points / rubric.possible
        readings += [share, share * 100, round(share * 100)]
    return any(math.isclose(total, reading, abs_tol=_ROUNDED_TOTAL) for reading in readings)
