"""A run's scores as measures, on the scales that its line has shown so far."""

from collections.abc import Mapping

from evalpages.model.digest import RunDigest
from evalpages.model.measures.measure import Measure
from evalpages.model.measures.score import ScoreMeasure, score_measure

Ranges = Mapping[str, tuple[float, float]]
"""The lowest and highest value seen of each score."""

_SCALE_FACTOR = 2  # as from 1-5 to 1-10; less may be chance, at the edge of a guessed scale


def widened(ranges: Ranges, run: RunDigest, with_strays: bool = True) -> Ranges:
    """The ranges with the run's values in them. A lone score counts once it is more than 0 or 1."""
    wider = dict(ranges)
    for name, column in run.score_columns.items():
        lowest, highest = column.lowest, column.highest
        if column.usual and not with_strays:
            lowest, highest = column.usual
        if name in wider:
            wider[name] = (min(lowest, wider[name][0]), max(highest, wider[name][1]))
        elif not column.is_verdict:
            wider[name] = (lowest, highest)
    return ranges if wider == ranges else wider


def score_measures(run: RunDigest, ranges: Ranges) -> tuple[ScoreMeasure, ...]:
    """The run's scores. `ranges` must hold its own values."""
    found = []
    for name, column in run.score_columns.items():
        if name in ranges:
            found.append(score_measure(name, column.stated, ranges[name]))
    return tuple(found)


def is_rescaled(name: str, one: RunDigest, other: RunDigest) -> bool:
    """Whether two runs that have a score state different scales for it, or evidently use them."""
    columns = one.score_columns[name], other.score_columns[name]
    first, second = [
        score_measure(name, each.stated, (each.lowest, each.highest)) for each in columns
    ]
    if first.direction != second.direction:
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
