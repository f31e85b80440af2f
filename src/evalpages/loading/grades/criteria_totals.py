"""A pass that rests on a total which the attempt's own criteria do not give is left unscored."""

from evalpages.model.notices import Notice
from evalpages.model.run import Result, Rubric, Run
from evalpages.model.text import first_few
from evalpages.readers.table.totals import adds_up

# Keys that are no field of a result, and so end up in its metadata.
_TOTAL_KEYS = ("total", "total_score", "total_points")
# More would bury the rest of the page.
_ITEMS_NAMED = 5


def withdraw_passes(run: Run) -> list[Notice]:
    """Of a graded run. A failure stands, since to leave it out would raise the pass rate."""
    if run.is_stored_graded:
        return []
    items = []
    for result in run.results:
        if result.criteria and result.passed and _has_wrong_total(result, run.rubric):
            result.passed = None
            items.append(result.id)
    if not items:
        return []
    listed = first_few(items, _ITEMS_NAMED)
    text = f"The criteria do not add up to the total of {listed}. Such a result cannot pass."
    return [Notice("wrong_total", text)]


def _has_wrong_total(result: Result, rubric: Rubric | None) -> bool:
    for key in _TOTAL_KEYS:
        if key in result.metadata:
            return not adds_up(result.criteria, result.metadata[key], rubric)
    # A score out of 1, or one with no rubric, may weigh the criteria in any way.
    if rubric is None or rubric.passing_score is None or (result.score or 0) <= 1:
        return False
    falls_short = sum(result.criteria.values()) < rubric.passing_score
    return falls_short and not adds_up(result.criteria, result.score, rubric)
