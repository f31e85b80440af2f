"""A measure's value as a table's cell."""

from evalpages.analysis.history.line import Entry
from evalpages.model import number_formats
from evalpages.model.measures import COST, PASS_RATE, Measure
from evalpages.outputs.wording.coverage_words import shortfall
from evalpages.site.components.indicators import Indicators


def heading(measure: Measure) -> str:
    """The heading of a measure's column, marked as one of numbers."""
    return f"#{measure.label}"


def figure(measure: Measure, value: float | None) -> str:
    """A value as text. No value is empty, so that a column of nothing is left out."""
    if value is None:
        return ""
    return measure.text(value)


def column(measure: Measure, values: list[float | None]) -> list[str]:
    """As `figure`, for all of a run's items."""
    text = measure.unit.text
    return ["" if value is None else text(value) for value in values]


def run_figure(marks: Indicators, entry: Entry, measure: Measure) -> str:
    """The number that stands for a whole run: its mean, except that costs add up."""
    if measure is PASS_RATE:
        return _rate(marks, entry)
    if measure is COST:
        return _total_cost(marks, entry)
    return figure(measure, entry.summary.estimate(measure).mean)


def _rate(marks: Indicators, entry: Entry) -> str:
    success = entry.summary.success
    if entry.summary.has_only_scores:
        return ""
    if success.rate is None:
        return marks.remark("not graded")
    span = number_formats.interval(success.lo, success.hi)
    cell = number_formats.percent(success.rate) + marks.small(span)
    lacking = shortfall(entry)
    if lacking:
        cell += marks.small(marks.warning(lacking))
    elif success.errored:
        cell += marks.small(f"{success.errored:,} errored")
    return cell


def _total_cost(marks: Indicators, entry: Entry) -> str:
    spending = entry.run.spending
    if spending.total_usd is None:
        return ""
    notes = []
    if spending.estimated:
        notes.append("estimated")
    if entry.summary.attempts_without_cost > 0:
        notes.append(f"{spending.attempts:,} recorded")
    return number_formats.dollars(spending.total_usd) + marks.small(", ".join(notes))
