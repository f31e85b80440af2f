"""Lasting shifts and slow drifts in a series of levels, found by fitting constant segments."""

from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from math import fsum, inf, sqrt
from statistics import fmean
from typing import Literal

from msgspec import Struct

from evalpages.analysis.stats.rates import EPSILON

FEWEST_RUNS = 6  # with fewer, the noise cannot be told from the shifts
_RUNS_PER_JUMP = 12  # one difference in this many may be a shift, and so is no noise
_TRIMMING_ALLOWANCE = 1.25  # leaving out the largest differences makes the rest look too calm
_LEAST_NOISE_ITEMS = 0.5  # a series that never moved could still move by half an item
_CLEAR_JUMP = 8  # in deviations of the rest; noise all but never moves a level so far
_SHORTEST_DRIFT = 3


class Segment(Struct):
    """Runs at one level. `first` and `last` are indexes into the series."""

    first: int
    last: int
    level: float


class Shift(Struct):
    """A move between two levels. `start` is the index of the first run affected."""

    kind: Literal["step", "drift"]
    start: int
    before: float
    after: float

    @property
    def size(self) -> float:
        """The move, with its sign."""
        return self.after - self.before


class Fit(Struct):
    """A series as segments, oldest first, and the moves between them that matter."""

    segments: list[Segment] = []
    shifts: list[Shift] = []


def fit_levels(
    levels: Sequence[float],
    item_size: float,
    margin: float,
    least_z: float,
    keep: Collection[int] = (),
) -> Fit:
    """The best account of the levels, which one item can move by at most `item_size`.

    The indexes in `keep` may be segments of one run.
    """
    if len(levels) < FEWEST_RUNS:
        return Fit()
    penalty = (least_z * _noise(levels, item_size)) ** 2
    bounds, cost = _partition(levels, penalty)
    if len(bounds) == 1:
        return Fit([Segment(0, len(levels) - 1, fmean(levels))])
    least_size = margin / 2 - EPSILON
    drift, drift_error = _best_drift(levels)
    if drift_error + 2 * penalty < cost - EPSILON and abs(drift.size) >= least_size:
        flat = Segment(0, drift.start - 1, drift.before)
        return Fit([flat, Segment(drift.start, len(levels) - 1, drift.after)], [drift])
    segments = _lasting_segments(levels, bounds, penalty, keep)
    shifts = []
    for earlier, later in pairwise(segments):
        if abs(later.level - earlier.level) >= least_size:
            start = _first_affected(levels, earlier, later, least_size)
            shifts.append(Shift("step", start, earlier.level, later.level))
    return Fit(segments, shifts)


def _noise(levels: Sequence[float], item_size: float) -> float:
    """The levels' standard deviation, from the differences between neighbours."""
    squares = sorted((later - earlier) ** 2 for earlier, later in pairwise(levels))
    jumps = max(1, len(squares) // _RUNS_PER_JUMP)
    # A drop and its recovery are two jumps, which a short series would otherwise take for noise.
    if jumps == 1 and sqrt(squares[-2]) > _CLEAR_JUMP * _sigma(squares[:-2], item_size):
        jumps = 2
    return _sigma(squares[:-jumps], item_size)


def _sigma(squared_differences: list[float], item_size: float) -> float:
    sigma = _TRIMMING_ALLOWANCE * sqrt(fmean(squared_differences) / 2)
    return max(sigma, _LEAST_NOISE_ITEMS * item_size)


def _partition(levels: Sequence[float], penalty: float) -> tuple[list[range], float]:
    """The segments with the least squared error plus a penalty each, and that total."""
    sums = [0.0, *accumulate(levels)]
    # The sum of squares is the same for every partition, so it is added once, at the end.
    best_costs = [0.0]
    best_starts = [0]
    for end in range(1, len(levels) + 1):
        best_cost = inf
        best_start = 0
        sum_to_end = sums[end]
        for start, cost_before in enumerate(best_costs):
            total = sum_to_end - sums[start]
            cost = cost_before - total * total / (end - start)
            if cost < best_cost:
                best_cost = cost
                best_start = start
        best_costs.append(best_cost + penalty)
        best_starts.append(best_start)
    bounds: list[range] = []
    end = len(levels)
    while end:
        bounds.insert(0, range(best_starts[end], end))
        end = best_starts[end]
    return bounds, best_costs[-1] + fsum(level * level for level in levels)


def _lasting_segments(
    levels: Sequence[float], bounds: list[range], penalty: float, keep: Collection[int]
) -> list[Segment]:
    """The segments without those of one odd night. The rest is fitted again, as it may be split."""
    indexes = list(range(len(levels)))
    while True:
        lasting = []
        for bound in bounds:
            if len(bound) > 1 or indexes[bound.start] in keep:
                lasting += indexes[bound.start : bound.stop]
        if len(lasting) == len(indexes):
            break
        indexes = lasting
        bounds, _ = _partition([levels[index] for index in indexes], penalty)
    segments = []
    for bound in bounds:
        members = indexes[bound.start : bound.stop]
        level = fmean(levels[index] for index in members)
        segments.append(Segment(members[0], members[-1], level))
    return segments


def _first_affected(
    levels: Sequence[float], earlier: Segment, later: Segment, least_size: float
) -> int:
    """Where a move began. An odd run just before the new level counts, if it went the same way."""
    direction = 1 if later.level > earlier.level else -1
    start = later.first
    while start - 1 > earlier.last:
        if direction * (levels[start - 1] - earlier.level) < least_size:
            break
        start -= 1
    return start


def _best_drift(levels: Sequence[float]) -> tuple[Shift, float]:
    """The least-squares fit of a level followed by a ramp, and its squared error."""
    count = len(levels)
    mean = fmean(levels)
    deviations = [level - mean for level in levels]
    # A running sum of running sums gives each ramp's product with the series in one pass.
    products = list(accumulate(accumulate(reversed(deviations))))
    best = Shift("drift", 1, mean, mean)
    most_explained = 0.0
    for start in range(1, count - _SHORTEST_DRIFT + 1):
        length = count - start
        ramp_total = length * (length + 1) // 2
        ramp_squares = length * (length + 1) * (2 * length + 1) // 6
        slope = products[length - 1] / (ramp_squares - ramp_total**2 / count)
        explained = slope * products[length - 1]
        if explained > most_explained:
            most_explained = explained
            before = mean - slope * ramp_total / count
            best = Shift("drift", start, before, before + slope * length)
    return best, fsum(deviation**2 for deviation in deviations) - most_explained
