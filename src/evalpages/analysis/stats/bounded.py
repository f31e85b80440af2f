"""The statistics of pass rates, for values on any bounded scale."""

from collections.abc import Hashable, Sequence

from evalpages.analysis.stats.paired import Paired, paired_test
from evalpages.analysis.stats.rates import Rate, Z, pass_rate

# The pseudo-item that keeps a small, calm sample from looking precise is at least this share of
# the scale. For passes and fails it is the whole scale.
_LEAST_STEP = 0.25


def bounded_mean(
    values: Sequence[float], lowest: float, highest: float, groups: Sequence[Hashable] = ()
) -> Rate:
    """The mean, in the values' own units, with an interval from the spread that they show."""
    if not values:
        return Rate(0)
    width = highest - lowest
    shares, least, most = _within([(value - lowest) / width for value in values], 0.0)
    found = pass_rate(shares, groups, step_for(most - least))
    assert found.rate is not None and found.lo is not None and found.hi is not None
    return Rate(
        found.n, lowest + found.rate * width, lowest + found.lo * width, lowest + found.hi * width
    )


def allow_for_collapses(mean: Rate, worst: float) -> Rate:
    """A mean's 95% interval, which reaches far enough towards the scale's bad end.

    A steady score may collapse on a few items, of which the sample holds none. This allows for as
    many of them as a pass rate's interval allows for failures when all items pass.
    """
    if mean.rate is None or mean.lo is None or mean.hi is None:
        return mean
    unseen = Z**2 / (mean.n + Z**2)
    with_collapses = mean.rate + unseen * (worst - mean.rate)
    return Rate(mean.n, mean.rate, min(mean.lo, with_collapses), max(mean.hi, with_collapses))


def bounded_test(
    changes: Sequence[float],
    width: float,
    margin: float,
    higher_is_better: bool,
    groups: Sequence[Hashable] = (),
) -> Paired:
    """The paired test of changes on a scale of that width, in their own units and sign."""
    if not changes:
        return Paired(0)
    shares, least, most = _within([change / width for change in changes], -1.0)
    step = step_for(max(most, -least))
    found = paired_test(shares, min(1.0, margin / width), True, higher_is_better, groups, step)
    assert found.diff is not None and found.lo is not None and found.hi is not None
    found.diff *= width
    found.lo *= width
    found.hi *= width
    return found


def _within(shares: list[float], bottom: float) -> tuple[list[float], float, float]:
    """The shares cut to the range from `bottom` to 1, with the least and the most of them."""
    least, most = min(shares), max(shares)
    if bottom <= least and most <= 1:  # nearly always
        return shares, least, most
    shares = [min(1.0, max(bottom, share)) for share in shares]
    return shares, min(shares), max(shares)


def step_for(largest: float) -> float:
    """The pseudo-item for values from 0 to 1 whose largest difference is this."""
    return max(_LEAST_STEP, largest) if largest > 0 else 1.0
