"""What a release needs to know of a run's decision: little enough to keep for every run."""

from msgspec import Struct

from evalpages.analysis.causes import Causes
from evalpages.analysis.comparison import Comparison
from evalpages.analysis.phrases import Quote
from evalpages.analysis.report import Report
from evalpages.analysis.rules.score_worse import blocks
from evalpages.model.excerpts import shorten
from evalpages.model.measures import PASS_RATE
from evalpages.model.review import Decision

_TESTED_RULES = ("worse", "score_worse")
_WHY_CHARS = 200  # of a reviewer's reason; the run's page has the rest


class RunVerdict(Struct):
    """A decision, and the tests that it rests on."""

    outcome: Decision
    p_values: dict[str, float] = {}
    """For the pass rate and each gated score against the baseline, by the measure's name."""
    rests_on: list[str] = []
    """The measures whose drop is all that makes it fix first; else empty."""
    reason: str = ""
    """The gravest rule's, and the reviewer's."""
    is_override: bool = False
    measure: str = PASS_RATE.name
    """The one to show: a measure that got worse, else the pass rate, else the first score."""
    change: float | None = None
    """In that measure, against the baseline."""


def run_verdict(report: Report, quote: Quote = str) -> RunVerdict:
    """The report's decision in brief."""
    verdict = RunVerdict(report.outcome, reason=_reason(report, quote))
    verdict.is_override = report.outcome != report.computed
    comparison = report.against_baseline
    shown = [*report.summary.gated, *report.summary.scores, PASS_RATE]
    if comparison:
        shown = comparison.worse_measures + shown
    verdict.measure = shown[0].name
    if comparison is None:
        return verdict
    verdict.change = comparison.test.diff
    for change in comparison.scores.values():
        if change.measure.name == verdict.measure:
            verdict.change = change.test.diff
    verdict.p_values = _p_values(report, comparison)
    verdict.rests_on = _rests_on(report, comparison)
    return verdict


def _p_values(report: Report, comparison: Comparison) -> dict[str, float]:
    p_values = {}
    if comparison.test.p is not None:
        p_values[PASS_RATE.name] = comparison.test.p
    if report.evidence.is_worse and comparison.test.verdict != "worse":
        p_values[PASS_RATE.name] = Causes(comparison).unedited_test().p or 0.0
    for change in comparison.gated_scores:
        if change.test.p is not None:
            p_values[change.measure.name] = change.test.p
    return p_values


def _rests_on(report: Report, comparison: Comparison) -> list[str]:
    """Empty where a review, or a rule that is no test, would make the decision anyway."""
    if report.run.review.decision is not None:
        return []
    for fired in report.fired:
        if fired.gives == "fix_first" and fired.rule not in _TESTED_RULES:
            return []
    blocking = []
    if report.evidence.is_worse:
        blocking.append(PASS_RATE.name)
    for change in comparison.gated_scores:
        if change.test.verdict == "worse" and blocks(change, report.evidence):
            blocking.append(change.measure.name)
    return blocking


def _reason(report: Report, quote: Quote) -> str:
    sentences = []
    if report.fired:
        fired = report.fired[0]
        sentences.append(fired.source.reason(report.evidence, fired.items, quote))
    review = report.run.review
    if review.decision:
        who = quote(review.by) if review.by else "a review"
        verb = "Decided" if report.outcome == report.computed else "Overridden"
        if review.why:
            sentences.append(f"{verb} by {who}: {quote(shorten(review.why, _WHY_CHARS))}")
        else:
            sentences.append(f"{verb} by {who}, with no reason given.")
    return " ".join(sentences)
