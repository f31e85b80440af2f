"""What all Plotly figures share. A figure is the plain mapping that plotly.js draws.

A colour is the name of a CSS variable, which the page looks up for the light or dark scheme.
"""

from collections.abc import Sequence
from html import escape
from typing import Any

from msgspec import Struct

from evalpages.analysis.summary import Estimate
from evalpages.model.layers import layer_position
from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.text import shorten

Trace = dict[str, Any]

_LABEL_CHARS = 60  # a longer name would cover the chart
_FEW_TICKS = 5  # up to here, Plotly would put ticks between whole numbers


class Chart(Struct):
    """What the `chart` macro of parts.html draws. The height is in pixels."""

    title: str
    figure: dict[str, Any]
    height: int
    source: str | None = None
    """The data file that holds the figure, where the page does not."""


def chart(title: str, data: list[Trace], height: int, **layout: Any) -> Chart:
    """A chart of these traces, with no legend unless the layout asks for one."""
    return Chart(title, {"data": data, "layout": {"showlegend": False, **layout}}, height)


def label(text: str) -> str:
    """Text for a chart, cut short and escaped: plotly.js would make a link of a tag."""
    return escape(shorten(text, _LABEL_CHARS), quote=False)


def layer_colour(layer: str | None) -> str:
    """A layer's colour, which is the same in every chart."""
    if not layer:
        return "--ep-muted-fill"
    return f"--ep-series-{layer_position(layer) + 1}"


def measure_axis(measure: Measure) -> dict[str, Any]:
    """An axis whose ticks carry the measure's unit."""
    if measure is PASS_RATE:
        return {"tickformat": ".1~%"}
    axis = {}
    if measure.unit.prefix:
        axis["tickprefix"] = measure.unit.prefix
    if measure.unit.suffix:
        axis["ticksuffix"] = measure.unit.suffix
    if axis:
        axis["exponentformat"] = "none"  # Plotly's own "µ" or "k" would muddle the unit
    return axis


def whole_axis(largest: int) -> dict[str, Any]:
    """An axis for counts, where a tick at 0.5 would be nonsense."""
    if largest <= _FEW_TICKS:
        return {"dtick": 1}
    return {}


def plotted(value: float | None) -> float | None:
    """A value rounded to four figures, since more cannot be seen and would enlarge the page."""
    if value is None:
        return None
    return float(f"{value:.4g}")


def error_bars(estimates: Sequence[Estimate]) -> dict[str, Any]:
    """A trace's `error_y`, from the 95% interval of each point."""
    above = []
    below = []
    for estimate in estimates:
        mean = estimate.mean or 0
        above.append(plotted((estimate.hi or 0) - mean))
        below.append(plotted(mean - (estimate.lo or 0)))
    return {
        "array": above,
        "arrayminus": below,
        "color": "--ep-muted-fill",
        "thickness": 1,
        "width": 0,
    }
