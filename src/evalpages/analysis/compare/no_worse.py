"""Whether one run or variant is no worse than another, give or take a margin."""

from math import ceil
from typing import Literal

from msgspec import Struct

from evalpages.analysis.compare.causes import changed_grading
from evalpages.analysis.compare.change import Change
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.scales import is_rescaled, sign_of
from evalpages.analysis.stats.paired import Paired
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.measures import PASS_RATE, Measure

Answer = Literal["no", "not_shown", "yes"]
_GRAVEST_FIRST: tuple[Answer, ...] = ("no", "not_shown", "yes")
_LEAST_COVERAGE = 0.8  # of the base's items; fewer may be just the easy ones


class NoWorse(Struct):
    """Whether the head is no worse than the base, and the measure that decides it."""

    answer: Answer
    measure: Measure
    margin: float
    """The loss that is allowed, in the measure's own units."""
    items_needed: int | None = None
    """About how many items would show a yes, if the difference stayed as it is."""
    doubt: Literal["errors", "coverage", "grading", "scale", "direction", "sample"] | None = None
    """Why a yes on the shared items is not taken."""


def no_worse(comparison: Comparison, margin: float | None = None) -> NoWorse:
    """The gravest answer of the pass rate and the gated scores. `margin` is a share of a scale."""
    changes = [change for _, change in sorted(comparison.scores.items()) if change.measure.is_gated]
    if comparison.test.n or not changes:
        changes.insert(0, Change(PASS_RATE, comparison.test, comparison.margin))
    found = []
    for change in changes:
        size = change.margin if margin is None else margin * change.measure.width
        found.append(_for_measure(comparison, change.measure, change.test, size))
    return min(found, key=lambda each: _GRAVEST_FIRST.index(each.answer))


def _for_measure(comparison: Comparison, measure: Measure, test: Paired, margin: float) -> NoWorse:
    found = NoWorse("not_shown", measure, margin)
    if test.diff is None or test.lo is None or test.hi is None:
        return found
    gain = sign_of(measure) * test.diff
    least, most = sorted((sign_of(measure) * test.lo, sign_of(measure) * test.hi))
    if measure.is_direction_unknown and max(-least, most) >= margin - EPSILON:
        found.doubt = "direction"
    elif most < -margin - EPSILON:
        found.answer = "no"
    elif least <= -margin + EPSILON:
        if gain > -margin + EPSILON:
            # The interval narrows with the root of the number of items.
            needed = ceil(test.n * ((gain - least) / (gain + margin)) ** 2)
            found.items_needed = max(needed, test.n + 1)
    elif comparison.is_unpaired:
        found.doubt = "sample"
    elif test.n < _LEAST_COVERAGE * len(comparison.base.known_values(measure.name)):
        found.doubt = "coverage"
    elif measure is PASS_RATE and (comparison.test_with_errors_as_fails.lo or 0) <= -margin:
        found.doubt = "errors"
    elif changed_grading(comparison.base, comparison.head):
        found.doubt = "grading"
    elif measure is not PASS_RATE and is_rescaled(measure.label, comparison.base, comparison.head):
        found.doubt = "scale"
    else:
        found.answer = "yes"
    return found
