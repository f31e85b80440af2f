"""How a score's values are spread, now and in the baseline, as the outlines of two histograms."""

from bisect import bisect_left
from itertools import pairwise

from msgspec import Struct

from evalpages.analysis.stats.ratio import quantile
from evalpages.model.scores import ScoreMeasure

_BINS = 10
_WIDTH, _HEIGHT = 100, 40  # of the drawing's viewBox
_ROUNDING = 1e-9  # keeps 0.3 out of the bin below it


class ScoreSpread(Struct):
    """What the `spread` macro of scores.html draws. The baseline's parts may be empty."""

    now: str
    now_words: str
    before: str = ""
    before_words: str = ""


def score_spread(measure: ScoreMeasure, now: list[float], before: list[float]) -> ScoreSpread:
    """Both are drawn as shares of their items, so that runs of different sizes compare."""
    now, before = sorted(now), sorted(before)
    bins = _BINS
    if measure.width <= _BINS and all(value % 1 == 0 for value in {*now, *before}):
        bins = round(measure.width) + 1  # a bar for each whole rating
    now_shares = _shares(measure, now, bins)
    before_shares = _shares(measure, before, bins)
    tallest = max(now_shares + before_shares)
    spread = ScoreSpread(_outline(now_shares, tallest), _words(measure, now))
    if before:
        spread.before = _outline(before_shares, tallest)
        spread.before_words = _words(measure, before)
    return spread


def _shares(measure: ScoreMeasure, ordered: list[float], bins: int) -> list[float]:
    bins_per_unit = bins / measure.width

    def place(value: float) -> float:
        return (value - measure.lowest) * bins_per_unit + _ROUNDING

    starts = [bisect_left(ordered, float(number), key=place) for number in range(1, bins)]
    edges = pairwise([0, *starts, len(ordered)])
    return [(end - start) / (len(ordered) or 1) for start, end in edges]


def _outline(shares: list[float], tallest: float) -> str:
    steps = [f"M0 {_HEIGHT}"]
    for number, share in enumerate(shares, 1):
        top = _HEIGHT * (1 - share / tallest)
        steps.append(f"V{top:.1f}H{_WIDTH * number / len(shares):.0f}")
    return "".join(steps) + f"V{_HEIGHT}"


def _words(measure: ScoreMeasure, ordered: list[float]) -> str:
    low, median, high = [measure.text(quantile(ordered, share)) for share in (0.25, 0.5, 0.75)]
    return f"median {median}, middle half {low} to {high}"
