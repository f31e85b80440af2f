"""Grades that a table seems to give, and that would flatter if they were taken as they stand."""

import math
import re

from evalpages.model.notices import Notice
from evalpages.model.run import Rubric
from evalpages.parsing import values
from evalpages.readers.shapes.rows import Row
from evalpages.readers.table import vocabulary
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.verdict_column import never_says_fail

_TOTAL = re.compile("total(score|points)?")
_ROUNDING = 0.051  # a total or a mean is often shown with one decimal
_PLACES_NAMED = 5  # as many as a notice can list and still be read


def status_notice(label: str) -> Notice:
    """What a run says when its only grades are a column's `ok`."""
    text = (
        f"The column {label} never says fail, so it may only say that each call returned, and "
        f"nothing is scored. If it is the verdict, use {how_to_choose('passed', label)}."
    )
    return Notice("note", text)


def hold_back_status(columns: Columns, results: list[Row]) -> Notice | None:
    """Leave the rows unscored when their `status` is never seen to say fail."""
    label = columns.status
    if label is None or not never_says_fail(columns.table, label):
        return None
    notice = None
    for result in results:
        if result.pop("passed", None):
            result["metadata"][label] = "ok"
            notice = status_notice(label)
    return notice


def is_lowest_rating(columns: Columns, results: list[Row]) -> bool:
    """Whether every `rating` is 1, which on the usual scales is the worst and not full marks."""
    label = columns.labels.get("score", "")
    if not vocabulary.squeezed(label).endswith(("rating", "stars")):
        return False
    if any("/" in text or "%" in text for text in columns.table.texts(label)):
        return False
    return {result["score"] for result in results if "score" in result} == {1}


def check_totals(columns: Columns, results: list[Row], rubric: Rubric | None) -> dict[int, str]:
    """The index and place of each row whose criteria miss its total. None of those can pass."""
    label = total_column(columns, rubric)
    places: dict[int, str] = {}
    if label is None:
        return places
    for index, (place, row) in enumerate(columns.table.placed):
        result = results[index]
        if adds_up(result.get("criteria"), row.get(label), rubric):
            continue
        places[index] = place
        if result.get("passed") is False:
            continue  # to leave a failure out would raise the pass rate
        for field in ("passed", "score", "scores", "criteria"):
            if field in result:
                result["metadata"][f"stated {field}"] = result.pop(field)
    return places


def rivals_notice(columns: Columns) -> Notice | None:
    """Why a table with verdicts has no pass rate."""
    if not columns.rivals or columns.has_any("passed", "score", "criteria"):
        return None
    names = ", ".join(columns.rivals)
    text = f"There is no pass rate: the verdict columns differ ({names}), so each is a score."
    return Notice("verdicts_differ", text)


def totals_notice(places: list[str]) -> Notice:
    """What a run says of its rows whose criteria miss their total."""
    listed = "; ".join(places[:_PLACES_NAMED])
    if len(places) > _PLACES_NAMED:
        listed += f" and {len(places) - _PLACES_NAMED:,} more"
    text = f"The criteria do not add up to the total on {listed}. Such a row cannot pass."
    return Notice("counts_disagree", text)


def total_column(columns: Columns, rubric: Rubric | None) -> str | None:
    """The column in which a row's criteria are added up."""
    for label in columns.table.labels:
        if _TOTAL.fullmatch(vocabulary.squeezed(label)):
            return label
    # Without a rubric, a plain score may weigh the criteria in any way.
    score = columns.labels.get("score")
    if rubric and score and vocabulary.squeezed(score) in ("score", "points"):
        return score
    return None


def adds_up(criteria: object, cell: object, rubric: Rubric | None) -> bool:
    """Also true when there is too little to tell. A total may be a mean or a share of the most."""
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
    return any(math.isclose(total, reading, abs_tol=_ROUNDING) for reading in readings)
