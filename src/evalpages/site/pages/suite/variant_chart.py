"""The chart of what each variant gives for its cost.

It is laid out here and drawn as SVG, since Plotly cannot keep labels off one another.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil, dist, floor, log10
from unicodedata import east_asian_width

from msgspec import Struct

from evalpages.analysis.compare.ranking import Place, Ranking
from evalpages.model.measures import PASS_RATE
from evalpages.model.number_formats import dollars, trimmed
from evalpages.model.text import shorten

# The drawing's own units, which are pixels at its usual size.
_LEFT_MARGIN, _BOTTOM_MARGIN, _MARGIN = 50, 44, 10  # the first two hold the axes' text
_INSET = 24  # keeps the outermost points off the axes
_CHARACTER_WIDTH, _LABEL_HEIGHT = 7.3, 16  # of the monospace font that variants.css gives labels
_POINT_RADIUS = 7
_BESIDE = 10  # from a point to its label
_ROWS_TRIED = 12  # above and below a point; a label further off would be hard to follow
_LOG_AXIS_RATIO = 10  # past this range of costs, a plain axis would heap up the cheap variants


class Size(Struct):
    """One of the two drawings. The style sheet shows that which fits the screen."""

    name: str
    width: int
    height: int
    label_chars: int
    most_ticks: int
    names_all: bool
    """Otherwise it names only the variants that lead or are efficient."""


WIDE = Size("wide", 960, 500, label_chars=44, most_ticks=7, names_all=True)
NARROW = Size("narrow", 360, 420, label_chars=28, most_ticks=4, names_all=False)


class Box(Struct):
    """The room that a label or a point takes."""

    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        """Whether the two overlap."""
        is_beside = self.right <= other.left or other.right <= self.left
        return not (is_beside or self.bottom <= other.top or other.bottom <= self.top)

    def nearest_to(self, x: float, y: float) -> tuple[float, float]:
        """Where a line from there should end."""
        return min(max(x, self.left), self.right), min(max(y, self.top), self.bottom)


class Point(Struct):
    """A variant on the chart. `label` is None when there was no room for its name."""

    place: Place
    x: int
    y: int
    name: str
    label: Box | None = None


class ValueChart(Struct):
    """What the `chart` macro of variants.html draws. Ticks are positions with their text."""

    points: list[Point]
    """The cheapest first."""
    x_ticks: list[tuple[int, str]]
    y_ticks: list[tuple[int, str]]
    is_logarithmic: bool
    plot: Box
    size: Size


class _Axis:
    """Turns values into positions from `start` to `end`."""

    def __init__(self, values: list[float], start: float, end: float, is_log: bool = False) -> None:
        self.is_log = is_log
        self.start = start
        self.end = end
        self.low = min(values)
        self.high = max(values)
        if self.low == self.high:
            spare = abs(self.low) / 10 or 0.1
            self.low -= spare
            self.high += spare

    def position(self, value: float) -> int:
        share = (value - self.low) / (self.high - self.low)
        if self.is_log:
            share = log10(value / self.low) / log10(self.high / self.low)
        return round(self.start + share * (self.end - self.start))

    def ticks(self, most: int) -> list[float]:
        """Round values within the range."""
        if self.is_log:
            ticks = [tick for tick in _round_numbers(self.low, self.high) if tick >= self.low]
            return ticks[:: ceil(len(ticks) / most)]
        span = self.high - self.low
        steps = _round_numbers(span / most, span)
        step = min(step for step in steps if span / step <= most)
        return [n * step for n in range(ceil(self.low / step), floor(self.high / step) + 1)]


def _round_numbers(low: float, high: float) -> Iterator[float]:
    """1, 2 and 5 times each power of ten, from the power below `low` up to `high`."""
    for power in range(floor(log10(low)), ceil(log10(high)) + 1):
        for digit in (1, 2, 5):
            if digit * 10.0**power <= high:
                yield digit * 10.0**power


def value_chart(ranking: Ranking, size: Size) -> ValueChart | None:
    """Quality against cost per item, where ranked variants differ in cost."""
    places = [place for place in ranking.ranked if place.cost is not None]
    costs = [place.cost or 0.0 for place in places]
    if len(set(costs)) < 2:
        return None
    qualities = [place.quality.rate or 0.0 for place in places]
    is_log = 0 < _LOG_AXIS_RATIO * min(costs) < max(costs)
    plot = Box(_LEFT_MARGIN, _MARGIN, size.width - _MARGIN, size.height - _BOTTOM_MARGIN)
    across = _Axis(
        costs if is_log else [0, *costs], plot.left + _INSET, plot.right - _INSET, is_log
    )
    up = _Axis(qualities, plot.bottom - _INSET, plot.top + _INSET)
    points = []
    for place, cost, quality in zip(places, costs, qualities, strict=True):
        name = shorten(place.entry.line.name, size.label_chars)
        points.append(Point(place, across.position(cost), up.position(quality), name))
    _place_labels(points, plot, size.names_all)
    y_ticks = []
    for tick in up.ticks(size.most_ticks):
        text = f"{trimmed(100 * tick)}%" if ranking.measure is PASS_RATE else trimmed(tick, 4)
        y_ticks.append((up.position(tick), text))
    return ValueChart(
        points=sorted(points, key=lambda point: point.x),
        x_ticks=[(across.position(tick), dollars(tick)) for tick in across.ticks(size.most_ticks)],
        y_ticks=y_ticks,
        is_logarithmic=is_log,
        plot=plot,
        size=size,
    )


def _place_labels(points: list[Point], plot: Box, names_all: bool) -> None:
    """Give each label the nearest free spot: the leaders first, the efficient, then the best."""
    taken = []
    for point in points:
        x, y, radius = point.x, point.y, _POINT_RADIUS
        taken.append(Box(x - radius, y - radius, x + radius, y + radius))
    if names_all:  # in a narrow drawing the line would leave no room for the leaders' names
        frontier = sorted((point.x, point.y) for point in points if point.place.is_efficient)
        for start, end in pairwise(frontier):
            taken += _dots(start, end)
    for point in sorted(points, key=_label_order):
        if not (names_all or point.place.is_leading or point.place.is_efficient):
            continue
        for box in _spots(point, plot):
            if not any(map(box.meets, taken)):
                point.label = box
                taken += [box, *_dots((point.x, point.y), box.nearest_to(point.x, point.y))]
                break


def _label_order(point: Point) -> tuple[bool, bool]:
    return not point.place.is_leading, not point.place.is_efficient


def _dots(start: tuple[float, float], end: tuple[float, float]) -> Iterator[Box]:
    """The room that a line takes, so that it strikes out no label."""
    steps = int(dist(start, end) / _BESIDE) + 1
    for step in range(1, steps):
        x = start[0] + (end[0] - start[0]) * step / steps
        y = start[1] + (end[1] - start[1]) * step / steps
        yield Box(x, y, x + 1, y + 1)


def _spots(point: Point, plot: Box) -> Iterator[Box]:
    """The places for a point's label, the nearest first: beside it, or else over or under it."""
    wide_characters = sum(east_asian_width(character) in "WF" for character in point.name)
    width = ceil(_CHARACTER_WIDTH * (len(point.name) + wide_characters))
    lefts: list[float] = [point.x + _BESIDE, point.x - _BESIDE - width]
    lefts += [point.x - width * quarters // 4 for quarters in (2, 1, 3)]
    lefts += [plot.right - width, plot.left]
    for row in sorted(range(-_ROWS_TRIED, _ROWS_TRIED + 1), key=abs):
        top = point.y + (row - 1) * _LABEL_HEIGHT // 2
        for left in lefts:
            box = Box(left, top, left + width, top + _LABEL_HEIGHT)
            is_across = plot.left <= box.left and box.right <= plot.right
            is_near = box.left - _BESIDE <= point.x <= box.right + _BESIDE
            if is_across and is_near and box.top >= 0 and box.bottom <= plot.bottom:
                yield box
