"""A run's scores as measures, on the scales that its line has shown so far."""

from collections.abc import Mapping
from math import inf
from statistics import median
from typing import NamedTuple

from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure
from evalpages.model.score_directions import Direction
from evalpages.model.scores import (
    COLUMN_PREFIX,
    ScoreMeasure,
    first_direction,
    score_measure,
)


class Seen(NamedTuple):
    """The range of values, and the direction, that a line's runs have shown of one score."""

    lowest: float
    highest: float
    direction: Direction | None
    """The last direction that a run stated, else what the name says at the level where it began."""


Ranges = Mapping[str, Seen]
"""What has been seen of each score, by its name."""

_SCALE_FACTOR = 2  # as from 1-5 to 1-10; less may be chance, at the edge of a guessed scale


def widened(ranges: Ranges, run: RunDigest, with_strays: bool = True) -> Ranges:
    """The ranges with the run's values in them. A lone score counts once it is more than 0 or 1."""
    wider = dict(ranges)
    for name, column in run.score_columns.items():
        lowest, highest = column.lowest, column.highest
        if column.usual and not with_strays:
            lowest, highest = column.usual
        if name in wider:
            seen = wider[name]
            wider[name] = Seen(min(lowest, seen.lowest), max(highest, seen.highest), seen.direction)
        elif not column.is_verdict:
            least, most = column.usual or (lowest, highest)
            values = run.known_values(COLUMN_PREFIX + name)
            clipped = [min(max(each, least), most) for each in values]
            wider[name] = Seen(lowest, highest, first_direction(name, column.stated, clipped))
    return ranges if wider == ranges else wider


def with_stated_directions(ranges: Ranges, run: RunDigest) -> Ranges:
    """The ranges with the directions that the run states, which later runs may not repeat."""
    for name, column in run.score_columns.items():
        better = column.stated.better
        if name in ranges and better in ("higher", "lower") and better != ranges[name].direction:
            ranges = {**ranges, name: ranges[name]._replace(direction=better)}
    return ranges


def only_directions(ranges: Ranges, run: RunDigest) -> Ranges:
    """The run's scores with their values forgotten, so that it alone gives their scales."""
    kept = {}
    for name, column in run.score_columns.items():
        if not column.is_verdict:
            kept[name] = Seen(inf, -inf, ranges[name].direction)
    return kept


def score_measures(run: RunDigest, ranges: Ranges) -> tuple[ScoreMeasure, ...]:
    """The run's scores as measures. `ranges` must hold its own values."""
    found = []
    for name, column in run.score_columns.items():
        if name in ranges:
            lowest, highest, direction = ranges[name]
            found.append(score_measure(name, column.stated, (lowest, highest), direction))
    return tuple(found)


def is_rescaled(name: str, one: RunDigest, other: RunDigest) -> bool:
    """Whether two runs that have a score state different scales for it, or evidently use them."""
    columns = one.score_columns[name], other.score_columns[name]
    first, second = [
        score_measure(name, each.stated, (each.lowest, each.highest)) for each in columns
    ]
    if first.has_direction and second.has_direction and first.direction != second.direction:
        return True
    if not (first.is_scale_guessed or second.is_scale_guessed):
        return (first.lowest, first.highest) != (second.lowest, second.highest)
    sizes = [max(abs(each.lowest), abs(each.highest)) for each in columns]
    return first.highest != second.highest and max(sizes) >= _SCALE_FACTOR * min(sizes)


def has_other_scale(before: Measure, after: Measure) -> bool:
    """Whether a line's score has turned round, states another scale, or needs a far wider one."""
    if not (isinstance(before, ScoreMeasure) and isinstance(after, ScoreMeasure)):
        return False
    if before.direction != after.direction:
        return True
    if not (before.is_scale_guessed or after.is_scale_guessed):
        return before.scale != after.scale
    return not before.is_margin_relative and after.width >= _SCALE_FACTOR * before.width


def as_shares(measure: Measure, earlier: RunDigest, run: RunDigest) -> Measure | None:
    """A harm on the run's own scale, if it has turned from large numbers into shares of 1.

    An error rate of 0.3 after 12 may be a gain, or 30% after 12%. Where more is better, the same
    change is a drop, and is stopped as one.
    """
    if not isinstance(measure, ScoreMeasure) or not measure.is_scale_guessed:
        return None
    if measure.higher_is_better or measure.is_direction_unknown:
        return None
    column = run.score_columns[measure.label]
    if column.highest > 1 or set(run.known_values(measure.name)) <= {0, 1}:
        return None
    before = earlier.known_values(measure.name)
    if not before or median(before) < _SCALE_FACTOR:
        return None
    return score_measure(measure.label, column.stated, (column.lowest, column.highest), "lower")


def sign_of(measure: Measure) -> int:
    """What a change is multiplied by, so that up is better."""
    return 1 if measure.higher_is_better else -1


def worst_of(measure: Measure) -> float:
    """The bad end of a pass rate's or a score's scale, turned so that up is better."""
    return sign_of(measure) * measure.worst if isinstance(measure, ScoreMeasure) else 0.0


def turned_values(run: RunDigest, measure: Measure) -> dict[str, float]:
    """Each item's value, turned so that up is better."""
    values = run.item_values(measure.name)
    if measure.higher_is_better:
        return values
    return {item: -value for item, value in values.items()}
