"""Pass rates and their intervals. docs/statistics.md gives the formulas."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from math import comb, erfc, fsum, sqrt
from operator import mul

from msgspec import Struct

Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations
EPSILON = 1e-9  # a value this near a threshold counts as equal to it


def p_value(z: float) -> float:
    """The two-sided p-value of a standard normal statistic."""
    return erfc(abs(z) / sqrt(2))


class Rate(Struct):
    """A rate over `n` items, with its 95% interval."""

    n: int
    rate: float | None = None
    lo: float | None = None
    hi: float | None = None


class PassK(Struct):
    """The chance that any, and that all, of `k` attempts pass, over `n` items."""

    k: int
    n: int
    pass_at_k: float | None
    pass_all_k: float | None


def pass_rate(
    scores: Collection[float], groups: Sequence[Hashable] = (), step: float = 1.0
) -> Rate:
    """The mean of items' shares of passes, with Wilson's interval.

    The interval is at an effective size, which repeats raise as far as the shares justify. `groups`
    names each item's group, where items are not independent. `step` is the size of the pseudo-item
    that keeps a small, calm sample from looking precise.
    """
    n = len(scores)
    if not n:
        return Rate(0)
    rate = fsum(scores) / n
    size = n * (n * rate * (1 - rate) + step**2) / (_spread(scores, rate, groups) + step**2)
    centre = rate + Z**2 / (2 * size)
    half = Z * sqrt(rate * (1 - rate) / size + Z**2 / (4 * size**2))
    scale = 1 + Z**2 / size
    lo, hi = 0.0, 1.0  # exact at the ends, where the formula is off by a rounding error
    if rate > 0:
        lo = max(0.0, (centre - half) / scale)
    if rate < 1:
        hi = min(1.0, (centre + half) / scale)
    return Rate(n, rate, lo, hi)


def _spread(scores: Collection[float], mean: float, groups: Sequence[Hashable]) -> float:
    deviations = [score - mean for score in scores]
    if not groups:
        return fsum(map(mul, deviations, deviations))
    sums = sums_by_group(deviations, groups)
    spread = fsum([total**2 for total in sums])
    if 1 < len(sums) < len(scores):
        spread *= len(sums) / (len(sums) - 1)
    return spread


def sums_by_group(values: Iterable[float], groups: Sequence[Hashable]) -> list[float]:
    """The values added up within each group. One whose group is None is a group of its own."""
    alone = []
    sums: defaultdict[Hashable, float] = defaultdict(float)
    for value, group in zip(values, groups, strict=True):
        if group is None:
            alone.append(value)
        else:
            sums[group] += value
    return alone + list(sums.values())


def share(hits: int, n: int) -> Rate:
    """The rate of `hits` in `n`, with the plain Wilson interval."""
    return pass_rate([1.0] * hits + [0.0] * (n - hits))


def pass_k(counts: Iterable[tuple[int, int]], k: int) -> PassK:
    """Unbiased pass@k and pass^k from items' passes and fails, over those with k or more."""
    none_pass = []
    all_pass = []
    for passes, fails in counts:
        if passes + fails >= k:
            draws = comb(passes + fails, k)
            none_pass.append(comb(fails, k) / draws)
            all_pass.append(comb(passes, k) / draws)
    n = len(all_pass)
    if not n:
        return PassK(k, 0, None, None)
    return PassK(k, n, 1 - fsum(none_pass) / n, fsum(all_pass) / n)


def group_count(groups: Sequence[Hashable]) -> int:
    """How many groups there are. An item without one is its own, and no groups at all give 0."""
    return len(set(groups) - {None}) + groups.count(None)
