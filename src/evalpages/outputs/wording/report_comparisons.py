"""The comparisons that a report shows, in order, and what each base is to the run."""

from msgspec import Struct

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.report import Report
from evalpages.outputs.wording import decision_words
from evalpages.outputs.wording.phrases import Quote

_NOT_DECIDING = "The decision does not use this comparison."


class Shown(Struct):
    """One comparison of a report."""

    comparison: Comparison
    role: str
    """Follows the base's name, such as "the previous run"."""
    remark: str = ""


def shown_comparisons(report: Report, quote: Quote = str) -> list[Shown]:
    """The baseline first, then the previous run or the version asked for, if that is another."""
    shown = []
    judged = report.against_baseline
    if judged:
        shown.append(Shown(judged, decision_words.baseline_role(report, quote)))
    other = report.comparison
    if other and not (judged and judged.base is other.base):
        shown.append(Shown(other, _role(report, other), _NOT_DECIDING))
    return shown


def _role(report: Report, comparison: Comparison) -> str:
    entry = report.entry
    if entry.shown_against is None or comparison.base is not entry.shown_against.run:
        return "the version asked for"
    if entry.previous is None:
        return "the latest earlier run of another variant"
    if entry.branch:
        return "the previous run on the main line"
    return "the previous run"
