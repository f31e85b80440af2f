"""The charts of one run: how a measure or a score is spread, and its failures by layer."""

from bisect import bisect_left
from collections import Counter
from itertools import pairwise
from math import ceil, floor, log10

from msgspec import Struct

from evalpages.analysis.stats.ratio import quantile
from evalpages.model.digest import RunDigest
from evalpages.model.layers import layer_name, layer_position
from evalpages.model.measures import Measure
from evalpages.model.number_formats import count
from evalpages.model.scores import ScoreMeasure
from evalpages.site.components.charts import Chart, chart, layer_colour, measure_axis, whole_axis

_FEWEST_FOR_SPREAD = 5  # fewer values have no shape worth drawing
_MOST_BINS = 20  # as many bars as read well in half the page's width
_TICK_EACH_BELOW = 15  # with more bars, a tick under each would crowd the axis
_ROUNDING_ERROR = 1e-9  # what floating point may add to or take from an exact value
_BINS = 10
_WIDTH, _HEIGHT = 100, 40  # of the drawing's viewBox
_ROUNDING = 1e-9  # keeps 0.3 out of the bin below it


def spread_chart(run: RunDigest, measure: Measure) -> Chart | None:
    """A histogram, binned here so that the page holds twenty numbers rather than thousands."""
    values = run.known_values(measure.name)
    if len(values) < _FEWEST_FOR_SPREAD:
        return None
    extent = max(values) - min(values)
    if extent < _ROUNDING_ERROR:
        return None
    width = _round_width(extent / min(_MOST_BINS, len(values)))
    title = f"Items by {measure.noun}"
    if measure.unit.is_whole:
        width = ceil(width)
        title = f"Items by number of {measure.noun}"
    items_by_bin = Counter([floor(value / width + _ROUNDING_ERROR) for value in values])
    bins = sorted(items_by_bin)

    # A bar for a single whole number stands on that number; any other, between its two ends.
    is_bar_per_value = measure.unit.is_whole and width == 1
    centres: list[float] = []
    heights = []
    hover_texts = []
    for number in bins:
        span = measure.text(number * width)
        if is_bar_per_value:
            centres.append(number)
        else:
            centres.append(round((number + 0.5) * width, 12))
            span += f" to {measure.text((number + 1) * width)}"
        heights.append(items_by_bin[number])
        hover_texts.append(f"{span}: {count(items_by_bin[number], 'item')}")
    bars = {
        "type": "bar",
        "x": centres,
        "y": heights,
        "width": width * 0.9,
        "marker": {"color": "--ep-line"},
        "hovertext": hover_texts,
        "hoverinfo": "text",
    }

    axis = measure_axis(measure)
    if is_bar_per_value:
        if len(bins) < _TICK_EACH_BELOW:
            axis["dtick"] = 1
        axis["range"] = [bins[0] - 0.5, bins[-1] + 0.5]
    else:
        axis["range"] = [bins[0] * width, (bins[-1] + 1) * width]
    return chart(title, [bars], 170, xaxis=axis, yaxis=whole_axis(max(heights)))


def _round_width(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least this wide."""
    power = 10.0 ** floor(log10(least))
    for step in (1, 2, 5):
        if step * power >= least * (1 - _ROUNDING_ERROR):
            return step * power
    return 10 * power


def layers_chart(run: RunDigest) -> Chart | None:
    """A bar for each layer, when the failures lie in more than one."""
    counts = Counter(failure.layer for failure in run.failures.values())
    if len(counts) < 2:
        return None
    layers = sorted(counts, key=layer_position, reverse=True)  # Plotly draws from the bottom up
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(map(layer_name, layers)),
        "x": [counts[layer] for layer in layers],
        "marker": {"color": list(map(layer_colour, layers))},
        "hoverinfo": "x+y",
    }
    axes = {"xaxis": whole_axis(max(counts.values())), "yaxis": {"showgrid": False}}
    return chart("Failures by layer", [bars], 40 + 28 * len(layers), **axes)


class ScoreSpread(Struct):
    """What the `spread` macro of scores.html draws. The baseline's parts may be empty."""

    now: str
    now_words: str
    before: str = ""
    before_words: str = ""


def score_spread(measure: ScoreMeasure, now: list[float], before: list[float]) -> ScoreSpread:
    """The outlines of two histograms of a score: now, and in the baseline.

    Both are drawn as shares of their items, so that runs of different sizes compare.
    """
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
