"""Reason 2: the pass rate, a score or a class is below its target, or nothing passes at all."""

from collections.abc import Iterator

from evalpages.analysis.classes import ClassTarget
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.findings import Finding, rule_for
from evalpages.analysis.history.line import Entry
from evalpages.analysis.summary import Estimate
from evalpages.analysis.targets import items_short_of_target, target_miss
from evalpages.model.measures import PASS_RATE
from evalpages.model.scores import ScoreMeasure


class MissedTarget(Finding, kw_only=True):
    """A mean on the wrong side of its target. It is fix first if its whole interval is."""

    estimate: Estimate
    target: float


class MissedClassTarget(Finding, kw_only=True):
    """A class's precision, recall or F1 that is below its target."""

    target: ClassTarget


def findings(entry: Entry, comparison: Comparison | None) -> Iterator[Finding]:
    """A finding for each measure or class that misses its target, and one if nothing passes."""
    summary = entry.summary
    for measure in summary.gated:
        target = measure.target if isinstance(measure, ScoreMeasure) else entry.line.settings.target
        estimate = summary.estimate(measure)
        miss = target_miss(measure, estimate, target)
        if miss and target is not None:
            yield MissedTarget(
                rule=rule_for(measure, "below_target" if miss == "clear" else "near_target"),
                reason="below_target",
                gives="fix_first" if miss == "clear" else "investigate",
                items=items_short_of_target(entry.run, measure, target),
                measure=measure,
                estimate=estimate,
                target=target,
            )
    for class_target in entry.class_targets:
        rate = class_target.rate
        miss = target_miss(PASS_RATE, Estimate(rate.rate, rate.lo, rate.hi), class_target.least)
        if miss and summary.classification:
            yield MissedClassTarget(
                rule="class_below_target" if miss == "clear" else "class_near_target",
                reason="below_target",
                gives="fix_first" if miss == "clear" else "investigate",
                items=summary.classification.wrong_items(class_target),
                target=class_target,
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
