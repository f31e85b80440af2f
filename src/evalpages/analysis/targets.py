"""Measures against their targets, which lie above or below by the measure's direction."""

from typing import Literal

from evalpages.analysis.scales import sign_of, turned_values
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.summary import Estimate
from evalpages.model.digest import RunDigest
from evalpages.model.measures import PASS_RATE, Measure


def target_miss(
    measure: Measure, estimate: Estimate, target: float | None
) -> Literal["clear", "near"] | None:
    """Whether the mean misses the target: clearly, if its whole interval does."""
    if target is None or estimate.mean is None or estimate.lo is None or estimate.hi is None:
        return None
    if not measure.has_direction:
        return None
    sign = sign_of(measure)
    if sign * (estimate.mean - target) >= -EPSILON:
        return None
    best_end = max(sign * estimate.lo, sign * estimate.hi)
    return "clear" if best_end < sign * target - EPSILON else "near"


def items_short_of_target(run: RunDigest, measure: Measure, target: float) -> list[str]:
    """The items that miss the target, the worst first. For the pass rate, those that failed."""
    values = turned_values(run, measure)
    least = 1 if measure is PASS_RATE else sign_of(measure) * target
    short = [item for item, value in values.items() if value < least - EPSILON]
    return sorted(short, key=values.__getitem__)
