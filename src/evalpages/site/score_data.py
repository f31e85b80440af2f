"""A run's scores and groups, as the browser's comparison and failure browser read them."""

from math import floor, log10
from typing import Any

from msgspec.structs import asdict

from evalpages.analysis.scales import sign_of
from evalpages.analysis.summary import Summary
from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import percent
from evalpages.model.scores import score_measure


def score_numbers(summary: Summary) -> list[dict[str, Any]]:
    """With what is stated and seen of each scale, since the other run may widen it."""
    run = summary.run
    scores = []
    for name, column in run.score_columns.items():
        own = (column.lowest, column.highest)
        lowest, highest, direction = summary.ranges.get(name, (*own, None))
        seen = (lowest, highest)
        measure = score_measure(name, column.stated, seen, direction)
        scores.append(
            {
                "name": name,
                "values": run.values(measure.name),
                "mean": asdict(summary.sample_mean(measure)),
                "isPercent": measure.unit.text is percent,
                "own": own,
                "seen": seen,
                "min": column.stated.min,
                "max": column.stated.max,
                "margin": column.stated.margin,
                "digits": max(0, 2 - floor(log10(measure.width))),
                "sign": sign_of(measure),
                "hasDirection": measure.has_direction,
                "isGated": measure.is_gated,
                "isVerdict": column.is_verdict,
                "isShown": name in summary.ranges,
            }
        )
    return scores


def group_numbers(run: RunDigest) -> list[int | None]:
    """Each item's group as a number, since a group's name may be withheld."""
    numbers: dict[str, int] = {}
    found: list[int | None] = []
    for group in run.groups:
        found.append(None if group is None else numbers.setdefault(group, len(numbers)))
    return found
