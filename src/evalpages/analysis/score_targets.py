"""Scores against their targets, which lie above or below by the score's direction."""

from evalpages.analysis.scales import sign_of
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.summary import Summary
from evalpages.model.digest import RunDigest
from evalpages.model.measures.score import ScoreMeasure


def short_of_target(summary: Summary, beyond_doubt: bool) -> list[ScoreMeasure]:
    """The gated scores whose mean misses the target, with or without their whole interval."""
    found = []
    for measure in summary.gated_scores:
        if measure.target is None:
            continue
        mean = summary.score_mean(measure)
        best_end = mean.hi if measure.higher_is_better else mean.lo
        if _misses(measure, mean.rate) and _misses(measure, best_end) == beyond_doubt:
            found.append(measure)
    return found


def items_short_of_target(run: RunDigest, measure: ScoreMeasure) -> list[str]:
    """The worst first."""
    values = run.item_values(measure.name)
    short = [item for item, value in values.items() if _misses(measure, value)]
    return sorted(short, key=lambda item: sign_of(measure) * values[item])


def _misses(measure: ScoreMeasure, value: float | None) -> bool:
    if value is None or measure.target is None:
        return False
    return sign_of(measure) * (value - measure.target) < -EPSILON
