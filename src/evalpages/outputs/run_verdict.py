"""A run's decision in brief, for releases and lists of runs."""

from evalpages.analysis.gate.broke import Fell
from evalpages.analysis.gate.releases import RunVerdict
from evalpages.analysis.report import Report
from evalpages.model.measures import PASS_RATE
from evalpages.model.text import shorten
from evalpages.outputs.wording import decision_words
from evalpages.outputs.wording.phrases import Quote

_WHY_CHARS = 200  # of a reviewer's reason; the run's page has the rest
_ABOUT_A_MEASURE = ("broke", "below_target")


def run_verdict(report: Report, quote: Quote = str) -> RunVerdict:
    """The report's decision, its first reason, and the measure to show for it."""
    fallen = [each.measure for each in report.findings if each.reason in _ABOUT_A_MEASURE]
    fallen += [each.measure for each in report.findings if each.measure.is_direction_unknown]
    shown = [*fallen, *report.summary.gated, *report.summary.scores, PASS_RATE][0]
    comparison = report.against_baseline
    change = comparison.change_of(shown) if comparison else None
    return RunVerdict(
        report.outcome,
        reason=_reason(report, quote),
        is_override=decision_words.is_override(report),
        rests_on_one_run=_rests_on_one_run(report),
        measure=shown.name,
        change=change.test.diff if change else None,
        asked=report.asked,
    )


def _rests_on_one_run(report: Report) -> bool:
    if report.outcome != "fix_first" or report.run.review.decision:
        return False
    for finding in report.findings:
        if finding.gives == "fix_first" and not finding.is_accepted:
            stop = finding.fall.stop if isinstance(finding, Fell) else None
            if stop is None or stop.since is not report.run:
                return False
    return True


def _reason(report: Report, quote: Quote) -> str:
    sentences = []
    if report.findings:
        sentences.append(decision_words.reason(report, report.findings[0], quote))
    review = report.run.review
    if review.decision or review.causes:
        who = quote(review.by) if review.by else "a review"
        verb = "Overridden" if decision_words.is_override(report) else "Decided"
        if review.causes is not None:
            verb = "Accepted" if report.outcome == "ship" else "Partly accepted"
        if review.why:
            sentences.append(f"{verb} by {who}: {quote(shorten(review.why, _WHY_CHARS))}")
        else:
            sentences.append(f"{verb} by {who}, with no reason given.")
    return " ".join(sentences)
