"""The comparisons that a report shows, in order, and what each base is to the run."""

from msgspec import Struct

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.costs_more import Dearer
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
    disagreement: str = ""
    """Set where the decision finds otherwise than these two runs alone."""
    rise: Dearer | None = None
    """The rise in cost that the gate found, to be shown in place of this comparison's."""
    opening: str = "Against"
    """Precedes the base's name on a page."""


def shown_comparisons(report: Report, quote: Quote = str) -> list[Shown]:
    """The baseline first, then the previous run or the version asked for, if that is another."""
    shown = []
    judged = report.against_baseline
    rise = decision_words.cost_rise(report)
    if judged:
        role = decision_words.baseline_role(report, quote)
        shown.append(Shown(judged, role, disagreement=_disagreement(report, quote), rise=rise))
    other = report.comparison
    if other and not (judged and judged.base is other.base):
        if other.base is not (report.entry.previous and report.entry.previous.run):
            rise = None  # whoever asks for a version wants the cost against that version
        opening = "Also against" if judged else "Against"
        shown.append(Shown(other, _role(report, other), _NOT_DECIDING, rise=rise, opening=opening))
    return shown


def _disagreement(report: Report, quote: Quote) -> str:
    """For the first measure that has one. Each score's own row has the rest."""
    for measure in report.summary.gated:
        sentences = decision_words.disagreement(report, measure, quote)
        if sentences:
            return sentences
    return ""


def _role(report: Report, comparison: Comparison) -> str:
    entry = report.entry
    if entry.shown_against is None or comparison.base is not entry.shown_against.run:
        return "the version asked for"
    if entry.previous is None:
        return "the latest earlier run of another variant"
    if entry.branch:
        return "the previous run on the main line"
    return "the previous run"
