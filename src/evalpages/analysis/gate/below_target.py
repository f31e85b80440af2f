"""Reason 2: the pass rate or a score is below its target, or nothing passes at all."""

from collections.abc import Iterator

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.findings import Finding, rule_for
from evalpages.analysis.history.line import Entry
from evalpages.analysis.summary import Estimate
from evalpages.analysis.targets import items_short_of_target, target_miss
from evalpages.model.measures.score import ScoreMeasure


class Missed(Finding, kw_only=True):
    """A mean on the wrong side of its target. It is fix first if its whole interval is."""

    estimate: Estimate
    target: float


def findings(entry: Entry, comparison: Comparison | None) -> Iterator[Finding]:
    """One for each gated measure that misses its target."""
    summary = entry.summary
    for measure in summary.gated:
        target = measure.target if isinstance(measure, ScoreMeasure) else entry.line.settings.target
        estimate = summary.estimate(measure)
        miss = target_miss(measure, estimate, target)
        if miss and target is not None:
            yield Missed(
                rule=rule_for(measure, "below_target" if miss == "clear" else "near_target"),
                reason="below_target",
                gives="fix_first" if miss == "clear" else "investigate",
                items=items_short_of_target(entry.run, measure, target),
                measure=measure,
                estimate=estimate,
                target=target,
            )
    accepted = entry.evidence.last_accepted.get("drop")
    if summary.success.rate == 0 and not (accepted and accepted.success.rate == 0):
        yield Finding(
            rule="nothing_passes",
            reason="below_target",
            gives="fix_first",
            cause="drop",
            items=list(entry.run.pass_shares()),
        )
