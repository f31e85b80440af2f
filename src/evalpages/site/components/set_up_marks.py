"""Marks on a trend chart where the model, prompt, settings, judge or dataset changed."""

from collections.abc import Mapping, Sequence
from typing import Any

from evalpages.analysis.history.set_up_changes import SetUpChange
from evalpages.model.digest import RunDigest

_MOST_MARKS = 16  # more would hide the trend
# What gives way first on a crowded chart: a seed or a growing dataset can change every night.
_COMMONEST_FIRST = ("settings", "dataset", "prompt", "model")
_DOTTED = {"color": "--ep-muted-fill", "dash": "dot", "width": 1}


def set_up_marks(
    changes: Sequence[SetUpChange], slots: Mapping[RunDigest, int]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """A figure's shapes, and the annotations that name them."""
    parts_at = {slots[change.entry.run]: change.parts for change in changes}
    for common in _COMMONEST_FIRST:
        if len(parts_at) <= _MOST_MARKS:
            break
        parts_at = {slot: parts for slot, parts in parts_at.items() if parts != [common]}
    shapes, labels = [], []
    for slot, parts in list(parts_at.items())[-_MOST_MARKS:]:
        x = slot - 0.5
        upright = {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
        shapes.append({**upright, "line": _DOTTED, "layer": "below"})
        place = {"x": x, "xanchor": "left", "y": 0, "yref": "paper", "yanchor": "bottom"}
        style = {"textangle": -90, "showarrow": False, "font": {"color": "--ep-muted", "size": 11}}
        labels.append({**place, **style, "text": ", ".join(parts)})
    return shapes, labels
