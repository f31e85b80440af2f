"""Win rates, and Bradley and Terry's strengths. docs/statistics.md gives the methods."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from math import exp, fsum, log, sqrt
from statistics import fmean

from evalpages.analysis.stats.paired import holm, is_significant, paired_test
from evalpages.analysis.stats.rates import EPSILON, Rate, p_value, sums_by_group

Meeting = tuple[Hashable, int, int, float]
"""What it depends on (its item or group), two sides by number, and the second one's share."""
_Matrix = list[list[float]]

_FEWEST_DECIDED = 6  # a coin falls the same way five times running once in 16
_MOST_STEPS = 200
_PRIOR_TIES = 0.5  # for each pair that met, where some side's strength would else be infinite


def win_rate(shares: Sequence[float], groups: Sequence[Hashable] = ()) -> Rate:
    """The mean of items' shares of the win, with Tango's interval and a continuity correction.

    Without the correction, two equal sides are called different up to 12% of the time.
    """
    leads = [2 * share - 1 for share in shares]
    test = paired_test(leads, 0, groups=groups)
    if test.lo is None or test.hi is None:
        return Rate(0)
    moves = [abs(lead) for lead in (sums_by_group(leads, groups) if groups else leads) if lead]
    step = fmean(moves) / len(leads) if moves else 0
    lo, hi = max(-1, test.lo - step), min(1, test.hi + step)
    if len(moves) < _FEWEST_DECIDED:
        lo, hi = min(lo, 0), max(hi, 0)
    return Rate(len(shares), fmean(shares), (1 + lo) / 2, (1 + hi) / 2)


def strengths(wins: Mapping[tuple[int, int], float], count: int) -> list[float]:
    """The likeliest log-strengths, with mean 0, of sides that are linked by their meetings.

    `wins` is how often the first of two sides beat the second, with a tie as half for each.
    """
    if not _has_finite_fit(wins, count):
        wins = {pair: won + _PRIOR_TIES / 2 for pair, won in wins.items()}
    levels = [0.0] * count
    for _ in range(_MOST_STEPS):  # Newton's method
        surplus = [0.0] * count
        for (winner, loser), won in wins.items():
            unexpected = won * (1 - chance(levels[winner] - levels[loser]))
            surplus[winner] += unexpected
            surplus[loser] -= unexpected
        steps = [_dot(row, surplus) for row in _covariance(wins, levels)]
        longest = max(map(abs, steps))
        levels = [level + step / max(1, longest) for level, step in zip(levels, steps, strict=True)]
        if longest < EPSILON:
            break
    return levels


def chance(lead: float) -> float:
    """How often a side wins, given its lead in log-strength."""
    return 1 / (1 + exp(-lead))


def rating(level: float) -> float:
    """A log-strength on the scale of chess ratings, with 1,000 as the mean."""
    return 1000 + 400 * level / log(10)


def rank(meetings: Sequence[Meeting], count: int) -> list[tuple[float, int, int]] | None:
    """Each side's log-strength, best rank and worst rank. None if some sides are not linked."""
    wins: dict[tuple[int, int], float] = defaultdict(float)
    for _, one, other, share in meetings:
        wins[one, other] += 1 - share
        wins[other, one] += share
    if len(_reached(list(wins), 0)) < count:
        return None
    levels = strengths(wins, count)
    modelled = _covariance(wins, levels)
    observed = _covariance_by_item(meetings, levels, modelled)
    p_values = {}
    for one in range(count):
        for other in range(one):
            # The model's variance is a floor, since a few items can look steadier than they are.
            variance = max(
                each[one][one] + each[other][other] - 2 * each[one][other]
                for each in (modelled, observed)
            )
            lead = levels[one] - levels[other]
            p_values[(one, other) if lead > 0 else (other, one)] = p_value(lead / sqrt(variance))
    best, worst = [1] * count, [count] * count
    for (winner, loser), adjusted in holm(p_values).items():
        if is_significant(adjusted):
            best[loser] += 1
            worst[winner] -= 1
    return list(zip(levels, best, worst, strict=True))


def _has_finite_fit(wins: Mapping[tuple[int, int], float], count: int) -> bool:
    """Whether a chain of wins leads from each side to each other."""
    beaten = [pair for pair, won in wins.items() if won]
    backwards = [(loser, winner) for winner, loser in beaten]
    return len(_reached(beaten, 0)) == len(_reached(backwards, 0)) == count


def _reached(links: list[tuple[int, int]], start: int) -> set[int]:
    reached = {start}
    while new := {end for begin, end in links if begin in reached} - reached:
        reached |= new
    return reached


def _covariance(wins: Mapping[tuple[int, int], float], levels: list[float]) -> _Matrix:
    """The inverse of the information. A constant in each cell pins the mean, and cancels out."""
    information = [[1.0] * len(levels) for _ in levels]
    for (one, other), won in wins.items():
        expected = chance(levels[one] - levels[other])
        weight = won * expected * (1 - expected)
        information[one][one] += weight
        information[other][other] += weight
        information[one][other] -= weight
        information[other][one] -= weight
    return _inverse(information)


def _covariance_by_item(
    meetings: Sequence[Meeting], levels: list[float], modelled: _Matrix
) -> _Matrix:
    """The sandwich estimate, which allows for the meetings on one item going together."""
    surpluses: dict[Hashable, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for item, one, other, share in meetings:
        unexpected = share - chance(levels[other] - levels[one])
        surpluses[item][other] += unexpected
        surpluses[item][one] -= unexpected
    scale = len(surpluses) / max(1, len(surpluses) - 1)
    spread = [[0.0] * len(levels) for _ in levels]
    for surplus in surpluses.values():
        for one, first in surplus.items():
            for other, second in surplus.items():
                spread[one][other] += scale * first * second
    # Both are symmetric, so a row serves as a column.
    half = [[_dot(row, column) for column in spread] for row in modelled]
    return [[_dot(row, column) for column in modelled] for row in half]


def _dot(one: list[float], other: list[float]) -> float:
    return fsum(x * y for x, y in zip(one, other, strict=True))


def _inverse(matrix: _Matrix) -> _Matrix:
    """Gauss and Jordan's method, for a positive definite matrix."""
    size = len(matrix)
    rows = [row + [float(at == number) for at in range(size)] for number, row in enumerate(matrix)]
    for number in range(size):
        pivot = [cell / rows[number][number] for cell in rows[number]]
        for at, row in enumerate(rows):
            factor = row[number]
            rows[at] = [cell - factor * own for cell, own in zip(row, pivot, strict=True)]
        rows[number] = pivot
    return [row[size:] for row in rows]
