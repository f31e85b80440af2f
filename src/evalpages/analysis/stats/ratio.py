"""Whether a change in an amount, such as cost, on shared items is more than noise."""

from collections.abc import Iterable, Sequence
from math import fsum, sqrt
from operator import mul, sub

from msgspec import Struct

from evalpages.analysis.stats.paired import verdict
from evalpages.analysis.stats.rates import EPSILON, Z, p_value

_ZERO = 1e-12  # dividing by less could overflow


class Ratio(Struct):
    """The total of `n` items now over their total before, with its 95% interval."""

    n: int
    missing: int
    """How many shared items are left out because a side was not recorded."""
    margin: float
    verdict: str = "not_comparable"
    ratio: float | None = None
    lo: float | None = None
    hi: float | None = None
    p: float | None = None
    mean_before: float | None = None
    mean_after: float | None = None
    median_before: float | None = None
    median_after: float | None = None


def quantile(ordered: Sequence[float], share: float) -> float:
    """A quantile of sorted values, by linear interpolation between the two nearest."""
    position = share * (len(ordered) - 1)
    below = int(position)
    above = min(below + 1, len(ordered) - 1)
    return ordered[below] + (ordered[above] - ordered[below]) * (position - below)


def ratio_test(
    before: Iterable[float | None],
    after: Iterable[float | None],
    margin: float,
    higher_is_better: bool = False,
) -> Ratio:
    """The ratio of totals, with a Fieller-type interval, over the items with both values."""
    olds, news = [], []
    missing = 0
    for old, new in zip(before, after, strict=True):
        if old is None or new is None:
            missing += 1
        else:
            olds.append(old)
            news.append(new)
    result = Ratio(len(olds), missing, margin)
    if not olds:
        return result
    old_total, new_total = fsum(olds), fsum(news)
    result.mean_before = old_total / result.n
    result.mean_after = new_total / result.n
    result.median_before = quantile(sorted(olds), 0.5)
    result.median_after = quantile(sorted(news), 0.5)
    if old_total < _ZERO:
        result.verdict = "was_zero"
        if new_total < _ZERO:
            result.verdict = "no_meaningful_change"
        return result
    result.ratio = new_total / old_total
    interval = _interval(olds, news, result.ratio)
    if interval is None:
        result.verdict = "unclear"
        return result
    result.lo, result.hi = interval
    spread = sqrt(_sum_of_squares(list(map(sub, news, olds))))
    z = 0.0
    if spread:
        z = (new_total - old_total) / spread
    result.p = p_value(z)
    may_drop = 1 - result.lo >= margin - EPSILON
    may_rise = result.hi - 1 >= margin - EPSILON
    result.verdict = verdict(z, may_drop, may_rise, higher_is_better)
    return result


def _interval(olds: list[float], news: list[float], ratio: float) -> tuple[float, float] | None:
    """The roots of Fieller's quadratic; None when a few items dominate and it has no ends."""
    a = fsum(olds) ** 2 - Z**2 * _sum_of_squares(olds)
    if a <= 0:
        return None
    residuals = [new - ratio * old for old, new in zip(olds, news, strict=True)]
    b = Z**2 * fsum(map(mul, olds, residuals))
    c = Z**2 * _sum_of_squares(residuals)
    root = sqrt(b * b + a * c)
    return max(0.0, ratio + (-b - root) / a), ratio + (-b + root) / a


def _sum_of_squares(values: list[float]) -> float:
    return fsum(map(mul, values, values))
