"""How far a judge agrees with people, and whether position or length sways it."""

from collections import Counter
from collections.abc import Collection
from math import hypot, sqrt
from statistics import median

from msgspec import Struct

from evalpages.analysis.stats.paired import paired_test
from evalpages.analysis.stats.rates import EPSILON, Rate, Z, p_value, share

# A lean is tested as a paired change, in which up is towards the first slot.
_LEANS = {"better": "favours_first", "worse": "favours_second", "unclear": "unclear"}


class Agreement(Struct):
    """How a judge's grades match people's: counts by who passed an answer, and Cohen's kappa."""

    n: int
    both_pass: int
    human_only: int
    judge_only: int
    both_fail: int
    agreement: float
    verdict: str = "unclear"
    kappa: float | None = None
    lo: float | None = None
    hi: float | None = None


class Position(Struct):
    """Whether order sways a judge: the share of choices that survive a swap, and the lean."""

    n: int
    consistency: float | None
    consistency_lo: float | None
    consistency_hi: float | None
    lean: float | None
    lo: float | None
    hi: float | None
    p: float | None
    verdict: str


class Verbosity(Struct):
    """How much more often the judge passes the longer of answers that people graded alike."""

    verdict: str
    gap: float | None = None
    p: float | None = None


def agreement(grades: Collection[tuple[bool, bool]], least_kappa: float) -> Agreement:
    """Cohen's kappa of (human, judge) grades, with the agreement's Wilson interval put through."""
    n = len(grades)
    cells = Counter(grades)
    both_pass, both_fail = cells[True, True], cells[False, False]
    human_only, judge_only = cells[True, False], cells[False, True]
    observed = (both_pass + both_fail) / n
    result = Agreement(n, both_pass, human_only, judge_only, both_fail, observed)
    human_rate = (both_pass + human_only) / n
    judge_rate = (both_pass + judge_only) / n
    if human_rate in (0, 1):  # kappa would be 0 or undefined, however good the judge
        return result
    chance = human_rate * judge_rate + (1 - human_rate) * (1 - judge_rate)

    def kappa(agreed: float | None) -> float:
        return max(-1.0, ((agreed or 0) - chance) / (1 - chance))

    interval = share(both_pass + both_fail, n)
    result.kappa = kappa(observed)
    result.lo = kappa(interval.lo)
    result.hi = kappa(interval.hi)
    if result.lo >= least_kappa - EPSILON:
        result.verdict = "agrees"
    elif result.hi < least_kappa - EPSILON:
        result.verdict = "disagrees"
    return result


def corrected_rate(judged: Rate, grades: Collection[tuple[bool, bool]]) -> Rate | None:
    """The prediction-powered estimate of people's rate, from a sample of (human, judge) grades."""
    gap = paired_test([human - judge for human, judge in grades], 0)
    if judged.rate is None or judged.lo is None or judged.hi is None:
        return None
    if gap.diff is None or gap.lo is None or gap.hi is None:
        return None
    estimate = judged.rate + gap.diff
    lo = estimate - hypot(judged.rate - judged.lo, gap.diff - gap.lo)
    hi = estimate + hypot(judged.hi - judged.rate, gap.hi - gap.diff)
    return Rate(gap.n, _as_rate(estimate), _as_rate(lo), _as_rate(hi))


def _as_rate(value: float) -> float:
    return min(1.0, max(0.0, value))


def position(leans: list[float], margin: float) -> Position:
    """A paired test of leans: 1 if the first slot won in both orders, -1 if the second did."""
    steady = share(leans.count(0), len(leans))
    lean = paired_test(leans, margin)
    found = _LEANS.get(lean.verdict, "no_meaningful_bias")
    return Position(
        len(leans), steady.rate, steady.lo, steady.hi, lean.diff, lean.lo, lean.hi, lean.p, found
    )


def verbosity(answers: Collection[tuple[bool, bool, float]]) -> Verbosity:
    """Cochran-Mantel-Haenszel test on (human, judge, length), with the human's grade held fixed."""
    strata: dict[bool, list[tuple[float, bool]]] = {True: [], False: []}
    for human, judge, length in answers:
        strata[human].append((length, judge))
    excess = variance = weight = 0.0
    for stratum in strata.values():
        n = len(stratum)
        long, passes, long_passes = _count_long_answers(stratum)
        if long:
            excess += long_passes - long * passes / n
            variance += long * (n - long) * passes * (n - passes) / (n * n * (n - 1))
            weight += long * (n - long) / n
    if not weight:
        return Verbosity("none_found")
    z = 0.0
    if variance:
        z = excess / sqrt(variance)
    result = Verbosity("none_found", excess / weight, p_value(z))
    if z > Z:
        result.verdict = "favours_longer"
    elif z < -Z:
        result.verdict = "favours_shorter"
    return result


def _count_long_answers(answers: list[tuple[float, bool]]) -> tuple[int, int, int]:
    """How many are longer than the median, how many passed, and how many are both."""
    if not answers:
        return 0, 0, 0
    middle = median(length for length, _ in answers)
    long = passes = long_passes = 0
    for length, passed in answers:
        passes += passed
        if length > middle:
            long += 1
            long_passes += passed
    return long, passes, long_passes
