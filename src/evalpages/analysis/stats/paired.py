"""Whether a change in pass rate is more than noise: on shared items, or between two samples."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from math import ceil, fsum, hypot, sqrt
from operator import mul
from typing import TypeVar

from msgspec import Struct

from evalpages.analysis.stats.rates import EPSILON, Rate, Z, p_value, sums_by_group

K = TypeVar("K")

_Z_POWER = 0.8416212335729143  # finding a drop four times in five
_BISECTIONS = 60  # enough to reach the last bit of a float
_ALPHA = 0.05  # to match the 95% intervals


class Paired(Struct):
    """A test's result: the mean change of `n` items, its 95% interval, p, and the verdict."""

    n: int
    verdict: str = "not_comparable"
    diff: float | None = None
    lo: float | None = None
    hi: float | None = None
    p: float | None = None
    noise: float | None = None
    """The share of items whose changes cancel out."""


class Sensitivity(Struct):
    """The smallest drop that a suite catches, and the items that it takes to catch the margin."""

    detectable: float | None
    items_needed: int | None


class SliceTest(Struct):
    """One slice's change, judged with the number of slices in mind."""

    n: int
    diff: float | None
    p_holm: float | None
    verdict: str
    is_discounted: bool = False
    """It would be more than noise, had it been the only slice checked."""


def paired_test(
    changes: Collection[float],
    margin: float,
    with_interval: bool = True,
    higher_is_better: bool = True,
    groups: Sequence[Hashable] = (),
    step: float = 1.0,
) -> Paired:
    """McNemar's score test with Tango's interval, on each item's score now minus before.

    `groups` and `step` are as for `pass_rate`.
    """
    n = len(changes)
    if not n:
        return Paired(0)
    up, down, squares = _totals(sums_by_group(changes, groups) if groups else changes)
    # 1 when items flip outright. Repeats make changes partial, and so count as more items.
    weight = (squares + step**2) / (up + down + step)
    gains, losses, size = up / weight, down / weight, n / weight

    def is_plausible(change: float) -> bool:
        linear = (2 * size - gains + losses) * change - gains - losses
        discriminant = linear * linear + 8 * size * losses * change * (1 - change)
        loss_rate = (sqrt(max(0.0, discriminant)) - linear) / (4 * size)
        miss = gains - losses - size * change
        return miss**2 <= Z**2 * size * (2 * loss_rate + change * (1 - change))

    diff = (up - down) / n
    z = 0.0
    if up or down:
        z = (gains - losses) / sqrt(gains + losses)
    # Whether the interval reaches the margin takes one step; finding its ends takes 120.
    edge = margin - EPSILON
    may_drop = diff <= -edge or is_plausible(-edge)
    may_rise = diff >= edge or is_plausible(edge)
    found = verdict(z, may_drop, may_rise, higher_is_better)
    result = Paired(n, found, diff, p=p_value(z), noise=2 * weight * min(up, down) / n)
    if with_interval:
        result.lo = bisect(is_plausible, diff, -1.0)
        result.hi = bisect(is_plausible, diff, 1.0)
    return result


def _totals(changes: Collection[float]) -> tuple[float, float, float]:
    """The sums of the rises, of the falls' sizes, and of the squares of both."""
    moves = list(filter(None, changes))
    rises = [change for change in moves if change > 0]
    falls = [-change for change in moves if change < 0]
    return fsum(rises), fsum(falls), fsum(map(mul, moves, moves))


def bisect(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """The last value, going from `inside` to `outside`, at which `holds` is true."""
    for _ in range(_BISECTIONS):
        middle = (inside + outside) / 2
        if holds(middle):
            inside = middle
        else:
            outside = middle
    return inside


def verdict(z: float, may_drop: bool, may_rise: bool, higher_is_better: bool) -> str:
    """A test's verdict, given whether its interval reaches the margin on each side."""
    if not higher_is_better:
        return verdict(-z, may_rise, may_drop, higher_is_better=True)
    if z < -Z and may_drop:
        return "worse"
    if z < -Z:
        return "slightly_worse"
    if z > Z and may_rise:
        return "better"
    if z > Z:
        return "slightly_better"
    if may_drop or may_rise:
        return "unclear"
    return "no_meaningful_change"


def sensitivity(n: int, noise: float, margin: float) -> Sensitivity:
    """The smallest drop that n items catch four times in five, and the items the margin needs."""

    def items_for(drop: float) -> float:
        spread = sqrt(1 - 0.75 * (drop / (noise + drop)) ** 2)
        return (Z + _Z_POWER * spread) ** 2 * (noise + drop) / drop**2

    result = Sensitivity(None, None)
    if items_for(1) <= n:
        result.detectable = bisect(lambda drop: items_for(drop) <= n, 1.0, 0.0)
    if margin > EPSILON:
        result.items_needed = ceil(items_for(margin))
    return result


def slice_tests(
    changes: Mapping[K, Collection[float]],
    margin: float,
    fewest_items: int,
    groups: Mapping[K, Sequence[Hashable]] | None = None,
) -> dict[K, SliceTest]:
    """Each slice's test, adjusted together by Holm's method."""
    results = {}
    p_values = {}
    for name, slice_changes in changes.items():
        slice_groups = groups[name] if groups else ()
        test = paired_test(slice_changes, margin, with_interval=False, groups=slice_groups)
        results[name] = SliceTest(test.n, test.diff, None, "not_tested")
        if test.p is not None and test.n >= fewest_items:
            results[name].verdict = test.verdict
            p_values[name] = test.p
    for name, adjusted in holm(p_values).items():
        results[name].p_holm = adjusted
        found = results[name].verdict
        results[name].verdict = discounted(found, adjusted)
        results[name].is_discounted = found != "unclear" and results[name].verdict == "unclear"
    return results


def holm(p_values: Mapping[K, float]) -> dict[K, float]:
    """Holm's adjustment, which allows for the number of tests that were made."""
    adjusted = {}
    highest = 0.0
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        remaining = len(p_values) - rank
        highest = max(highest, min(1.0, remaining * p_values[name]))
        adjusted[name] = highest
    return adjusted


def is_significant(p: float) -> bool:
    """Whether a change with this p is more than noise."""
    return p < _ALPHA - EPSILON


def discounted(found: str, p_adjusted: float) -> str:
    """The verdict, taken back if it did not survive the adjustment."""
    if is_significant(p_adjusted):
        return found
    if found in ("worse", "better"):
        return "unclear"
    if found in ("slightly_worse", "slightly_better"):
        return "no_meaningful_change"
    return found


def unpaired_test(
    before: Rate, after: Rate, margin: float, higher_is_better: bool = True
) -> Paired:
    """The test of two rates over different items, with Newcombe's interval. `n` is the later's."""
    if before.rate is None or before.lo is None or before.hi is None:
        return Paired(0)
    if after.rate is None or after.lo is None or after.hi is None:
        return Paired(0)
    diff = after.rate - before.rate
    reach_down = hypot(after.rate - after.lo, before.hi - before.rate)
    reach_up = hypot(after.hi - after.rate, before.rate - before.lo)
    lo = diff - reach_down
    hi = diff + reach_up
    # Measured towards zero, so that p is under 0.05 exactly when the interval excludes it.
    reach_to_zero = reach_up if diff < 0 else reach_down
    z = Z * diff / reach_to_zero if diff else 0.0
    found = verdict(z, lo <= -margin + EPSILON, hi >= margin - EPSILON, higher_is_better)
    noise = before.rate * (1 - before.rate) + after.rate * (1 - after.rate)
    return Paired(after.n, found, diff, lo, hi, p_value(z), noise)
