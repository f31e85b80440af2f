"""The record test: how often recent values would be this low, were each item's runs shuffled."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import cbrt, erfc, exp, fsum, sqrt
from statistics import median

from evalpages.analysis.stats.rates import sums_by_group

Values = tuple[float, ...]

# An item weighs 1 / (floor + its variance). The first floor sees all items slip. The second hears
# little but the steady ones, and so sees a few of them break among many flaky ones.
_BROAD_FLOOR, _SHARP_FLOOR = 0.12, 0.03
_SHARP_PENALTY = 3  # on the second p, which is another chance for a false alarm
_WORTH_A_SECOND_LOOK = 0.3
_NO_VARIANCE = 1e-12
_TOGETHER_Z = 4  # independent items all but never seem to move together so clearly


def shuffle_test(
    items: Iterable[tuple[Values, Values]], width: float, sign: int = 1, inflation: float = 1.0
) -> float:
    """The one-sided p of a fall, from each item's earlier and recent values on a scale that wide.

    It uses the exact first three moments of the shuffle, and so needs no random numbers. A `sign`
    of -1 tests for a rise. `inflation` widens the variance, for items that move together.
    """
    counted = Counter(items)
    p = _weighted_test(counted, width, sign, inflation, _BROAD_FLOOR)
    if p < _WORTH_A_SECOND_LOOK:
        p = min(p, _SHARP_PENALTY * _weighted_test(counted, width, sign, inflation, _SHARP_FLOOR))
    return p


def _weighted_test(
    items: Counter[tuple[Values, Values]], width: float, sign: int, inflation: float, floor: float
) -> float:
    loss = variance = third = 0.0
    for (earlier, recent), alike in items.items():
        values = [sign * value / width for value in earlier + recent]
        total, drawn, kept = len(values), len(recent), len(earlier)
        middle = median(values)
        nearest = sorted([(value - middle) ** 2 for value in values])[:kept]
        weight = 1 / (floor + fsum(nearest) / kept)
        mean = fsum(values) / total
        below = [weight * (mean - value) for value in values]
        share = drawn * kept / (total * (total - 1))
        lean = (kept - drawn) / max(total - 2, 1)
        loss += alike * fsum(below[kept:])
        variance += alike * share * fsum([gap**2 for gap in below])
        third += alike * share * lean * fsum([gap**3 for gap in below])
    if variance < _NO_VARIANCE:
        return 1.0
    return upper_tail(loss / sqrt(inflation * variance), sqrt(inflation) * third / variance**1.5)


def upper_tail(z: float, skew: float) -> float:
    """How often a standardised variable with this skew reaches z, by Wilson and Hilferty."""
    if skew > 1e-6:
        z = 6 / skew * (cbrt(1 + skew * z / 2) - 1) + skew / 6
    return erfc(z / sqrt(2)) / 2


def excess_test(hits: int, size: int, earlier_hits: int, earlier_size: int) -> float:
    """The one-sided p that rare events, such as errors, would fall so often in the later sample."""
    events = hits + earlier_hits
    share = size / (size + earlier_size)
    spread = sqrt(events * share * (1 - share))
    if not spread:
        return 1.0
    return upper_tail((hits - 0.5 - events * share) / spread, (1 - 2 * share) / spread)


def poisson_tail(count: int, expected: float) -> float:
    """How often rare events with that mean number come at least `count` times."""
    term, below = exp(-expected), 0.0
    for seen in range(1, count + 1):
        below += term
        term *= expected / seen
    return 1 - below


def group_inflation(deviations: Iterable[Sequence[float]], groups: Sequence[Hashable]) -> float:
    """How many times more a run's total varies than it would, were the items independent.

    `deviations` has each item's distance from its mean, run by run. It is 1 unless those runs
    show beyond doubt that the items of a group move together.
    """
    alone = together = doubt = 0.0
    for run in deviations:
        squares = [deviation**2 for deviation in run]
        alone += fsum(squares)
        together += fsum([total**2 for total in sums_by_group(run, groups)])
        pairs = fsum([total**2 for total in sums_by_group(squares, groups)])
        doubt += 2 * (pairs - fsum([square**2 for square in squares]))
    if together - alone <= _TOGETHER_Z * sqrt(max(doubt, _NO_VARIANCE)):
        return 1.0
    return together / alone
