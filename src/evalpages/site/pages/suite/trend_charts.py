"""A suite's runs over time, as Plotly figures whose points link to their runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from evalpages.analysis.history.lasting_changes import LastingChange
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.set_up_changes import SetUpChange, set_up_changes
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.summary import Estimate
from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.layers import layer_name, layer_position
from evalpages.model.measures import Measure
from evalpages.model.number_formats import day, interval, points
from evalpages.model.scores import ScoreMeasure
from evalpages.outputs.wording import score_words
from evalpages.outputs.wording.coverage_words import shortfall
from evalpages.outputs.wording.phrases import signed
from evalpages.site.components.charts import (
    Chart,
    Trace,
    chart,
    error_bars,
    label,
    layer_colour,
    measure_axis,
    plotted,
    whole_axis,
)
from evalpages.site.draft import Draft

_COLOURS = 7  # the styles define --ep-series-1 to --ep-series-7
_DASHES = ("solid", "dash", "dot", "dashdot")  # so that lines differ in more than colour
_MANY_RUNS = 80  # past this, full-size markers would touch
_MOST_RUNS_IN_PAGE = 50  # a chart takes 150 bytes a run, so a longer one loads when it is seen
_MOST_VERSION_TICKS = 30  # in a longer history, dates say more than versions
_TICK_CHARS = 14  # longer ticks would overlap
_CIRCLE, _DIAMOND = 0, 2  # Plotly's numbers for the symbols, which are shorter than the names
_MOST_LABELLED_CHANGES = 6  # more labels would run into each other on a phone
_MOST_MARKS = 16  # more would hide the trend
# What gives way first on a crowded chart: a seed or a growing dataset can change every night.
_COMMONEST_FIRST = ("settings", "dataset", "prompt", "model")
_DOTTED = {"color": "--ep-muted-fill", "dash": "dot", "width": 1}


class TrendCharts:
    """The charts of one suite. Runs are evenly spaced, whatever their dates."""

    def __init__(self, suite: Suite, page: Draft) -> None:
        self.entries = [entry for entry in suite.entries if entry.run.is_ordered]
        self.page = page
        self._explained: set[str] = set()
        """The signs that an earlier chart on the page has a key to."""
        self.slots = {entry.run: slot for slot, entry in enumerate(self.entries)}
        self.set_up_lines, self.set_up_labels = _set_up_marks(set_up_changes(suite), self.slots)
        self.is_one_line = len(suite.lines) == 1
        self.joined = [entry for entry in self.entries if entry.is_trend_point]
        self.apart = [entry for entry in self.entries if not entry.is_trend_point]
        self.series = []
        if len(suite.lines) == len(suite.entries):
            self.series.append(("default", self.joined))  # unjoined points need no legend
        else:
            for line in suite.lines:
                joined = [entry for entry in line.entries if entry.is_trend_point]
                self.series.append((line.name, joined))

    def with_interval(
        self, measure: Measure, changes: Sequence[LastingChange], height: int = 280
    ) -> Chart | None:
        """The large chart: a measure with its 95% interval, and a line at each lasting change."""
        traces = self._lines(measure, has_interval=True)
        if not traces:
            return None
        if self.is_one_line:
            traces = [*self._band(measure), *traces]
        else:
            for trace, (_, entries) in zip(traces, self.series, strict=True):
                trace["error_y"] = error_bars(_estimates(entries, measure))
        shapes, labels = self._change_marks(changes)
        signs = ["the band is the 95% interval"]
        if any(entry.run.facts.release for entry in self.entries):
            signs.append("diamonds are releases")
        if changes:
            signs.append("dashed lines are shifts")
        if self.set_up_lines:
            signs.append("dotted lines name what changed")
        if self.apart:
            traces.append(self._runs_apart(measure))
            signs.append("rings are runs outside the trend")
        title = measure.label
        unexplained = [sign for sign in signs if sign not in self._explained]
        if unexplained:
            title += f": {'; '.join(unexplained)}"
        self._explained.update(signs)
        has_legend = len(self.series) > 1
        axis = measure_axis(measure)
        return self._chart(
            title, traces, height, has_legend, yaxis=axis, shapes=shapes, annotations=labels
        )

    def average(self, measure: Measure) -> Chart | None:
        """A small chart of a measure's mean, which shares the large chart's legend."""
        traces = self._lines(measure, has_interval=False)
        if not traces:
            return None
        axis = measure_axis(measure)
        if measure.scale.lowest == 0:
            axis["rangemode"] = "tozero"
        title = f"Average {measure.noun} per item"
        return self._chart(
            title, traces, 190, has_legend=False, yaxis=axis, shapes=self.set_up_lines
        )

    def flips(self) -> Chart | None:
        """How many items each run fixed and broke."""
        above = {}
        below = {}
        largest = 0
        for entry in self.entries:
            broke, fixed = entry.flips or (0, 0)
            above[entry] = fixed
            below[entry] = -broke
            largest = max(largest, broke, fixed)
        if not largest:
            return None
        traces = [
            self._bars("Fixed", "--ep-pass-fill", above),
            self._bars("Broke", "--ep-fail-fill", below),
        ]
        title = "Items fixed (above) and broken (below), against the baseline"
        axis = whole_axis(2 * largest)
        return self._chart(title, traces, 240, has_legend=True, yaxis=axis, barmode="relative")

    def layers(self) -> Chart | None:
        """Each run's failures, stacked by layer."""
        by_layer: dict[str | None, dict[Entry, int]] = {}
        most_failures = 0
        for entry in self.entries:
            counts = Counter(failure.layer for failure in entry.run.failures.values())
            for layer, failures in counts.items():
                by_layer.setdefault(layer, {})[entry] = failures
            most_failures = max(most_failures, len(entry.run.failures))
        if len(self.entries) < 2 or not any(by_layer):
            return None
        traces = []
        for layer in sorted(by_layer, key=layer_position):
            traces.append(self._bars(layer_name(layer), layer_colour(layer), by_layer[layer]))
        axis = whole_axis(most_failures)
        return self._chart(
            "Failures by layer", traces, 240, has_legend=True, yaxis=axis, barmode="stack"
        )

    def loops(self) -> Chart | None:
        """How many of each run's attempts repeated one call."""
        looping = {}
        for entry in self.entries:
            if entry.run.turns and entry.run.turns.looping_attempts:
                looping[entry] = entry.run.turns.looping_attempts
        if len(self.entries) < 2 or not looping:
            return None
        traces = [self._bars("Looped", "--ep-warn-fill", looping)]
        axis = whole_axis(max(looping.values()))
        return self._chart("Attempts that looped", traces, 240, has_legend=False, yaxis=axis)

    def _change_marks(
        self, changes: Sequence[LastingChange]
    ) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """The upright lines at changes of set-up and at lasting changes, and their labels."""
        shapes = self.set_up_lines.copy()
        # Only the first chart names them: the same words again would crowd the smaller ones.
        labels = [] if self._explained else self.set_up_labels.copy()
        for change in changes:
            x = self.slots[change.start] - 0.5
            colour = "--ep-pass" if change.status == "gain" else "--ep-fail"
            line = {"color": colour, "dash": "dash", "width": 1}
            shapes.append(
                {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}
            )
            if len(changes) <= _MOST_LABELLED_CHANGES:
                # At the top, on the side of the lower level, where the line leaves room.
                side = "left" if change.size < 0 else "right"
                place = {"x": x, "xanchor": side, "y": 1, "yref": "paper", "showarrow": False}
                labels.append({**place, "text": _size(change), "font": {"color": colour}})
        return shapes, labels

    def _lines(self, measure: Measure, has_interval: bool) -> list[Trace]:
        """A trace for each series; none unless two runs have the measure."""
        shown = self.entries if has_interval else self.joined
        known = [each for each in _estimates(shown, measure) if each.mean is not None]
        if len(known) < 2:
            return []
        has_several = len(self.series) > 1
        mode = "markers"
        if self.is_one_line or has_several:
            mode = "lines+markers"
        traces = []
        for number, (name, entries) in enumerate(self.series):
            colour = "--ep-line"
            if has_several:
                colour = f"--ep-series-{number % _COLOURS + 1}"
            heights = []
            texts = []
            for entry, estimate in zip(entries, _estimates(entries, measure), strict=True):
                heights.append(plotted(estimate.mean))
                text = measure.text(estimate.mean)
                if has_interval:
                    text += f" ({_span(measure, estimate)}) {shortfall(entry)}".rstrip()
                texts.append(text)
            line = {
                "type": "scatter",
                "mode": mode,
                "name": label(name),
                "y": heights,
                "line": {"color": colour, "width": 2, "dash": _DASHES[number % len(_DASHES)]},
                "marker": self._markers(entries, colour),
            }
            traces.append(self._points(entries, texts) | line)
        return traces

    def _runs_apart(self, measure: Measure) -> Trace:
        """Partial and barely measured runs, which would make a line jump."""
        means = [estimate.mean for estimate in _estimates(self.apart, measure)]
        texts = []
        for entry, mean in zip(self.apart, means, strict=True):
            texts.append(f"{measure.text(mean)} {shortfall(entry)}".rstrip())
        rings = {
            "type": "scatter",
            "mode": "markers",
            "showlegend": False,
            "y": list(map(plotted, means)),
            "marker": {"color": "--ep-muted", "symbol": "circle-open", "size": 8},
        }
        return self._points(self.apart, texts) | rings

    def _markers(self, entries: Sequence[Entry], colour: str) -> dict[str, Any]:
        usual_size = 7
        if len(self.entries) > _MANY_RUNS:
            usual_size = 4
        sizes = []
        symbols = []
        for entry in entries:
            if entry.run.facts.release:
                sizes.append(11)
                symbols.append(_DIAMOND)
            else:
                sizes.append(usual_size)
                symbols.append(_CIRCLE)
        style = {"color": colour, "opacity": 1, "line": {"width": 0}}
        return {**style, "size": sizes, "symbol": symbols}

    def _band(self, measure: Measure) -> list[Trace]:
        """The interval's two edges, with the space between them filled."""
        slots, lows, highs = [], [], []
        for entry, estimate in zip(self.joined, _estimates(self.joined, measure), strict=True):
            if estimate.mean is not None:
                slots.append(self.slots[entry.run])
                lows.append(plotted(estimate.lo))
                highs.append(plotted(estimate.hi))
        edge = {"type": "scatter", "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
        return [
            {**edge, "x": slots, "y": lows},
            {**edge, "x": slots, "fill": "tonexty", "fillcolor": "--ep-band", "y": highs},
        ]

    def _bars(self, name: str, colour: str, heights: dict[Entry, int]) -> Trace:
        entries, shown_heights, texts = [], [], []
        for entry, height in heights.items():
            if height:
                entries.append(entry)
                shown_heights.append(height)
                texts.append(f"{name}: {abs(height):,}")
        bars = {"type": "bar", "name": name, "y": shown_heights, "width": 0.8}
        return self._points(entries, texts) | bars | {"marker": {"color": colour}}

    def _points(self, entries: Sequence[Entry], texts: Sequence[str]) -> Trace:
        """What lines and bars share: each run's place, its hover text and its link."""
        slots, hover_texts, links = [], [], []
        for entry, text in zip(entries, texts, strict=True):
            slots.append(self.slots[entry.run])
            hover_texts.append(f"{label(entry.run.name)}<br>{text}")
            links.append(self.page.url(addresses.run(entry.run.id)))
        return {"x": slots, "hovertext": hover_texts, "hoverinfo": "text", "customdata": links}

    def _chart(
        self, title: str, traces: list[Trace], height: int, has_legend: bool, **layout: Any
    ) -> Chart:
        axis = {
            "tickvals": list(range(len(self.entries))),
            "ticktext": list(map(label, self._ticks())),
            "range": [-0.6, len(self.entries) - 0.4],
            "showgrid": False,
            "zeroline": False,
        }
        trend = chart(title, traces, height, showlegend=has_legend, xaxis=axis, **layout)
        if len(self.entries) > _MOST_RUNS_IN_PAGE:
            trend.source = self.page.chart_data(trend.figure)
        return trend

    def _ticks(self) -> list[str]:
        """Versions where they tell a short history's runs apart, else dates, else names."""
        versions = [entry.run.facts.version or "" for entry in self.entries]
        are_distinct = all(versions) and len(set(versions)) == len(versions)
        ticks = []
        for entry, version in zip(self.entries, versions, strict=True):
            if are_distinct and len(versions) <= _MOST_VERSION_TICKS:
                ticks.append(version[:_TICK_CHARS])
            elif entry.run.facts.date:
                ticks.append(day(entry.run.facts.date))
            else:
                ticks.append(entry.run.name[-_TICK_CHARS:])
        return ticks


def _size(change: LastingChange) -> str:
    if isinstance(change.measure, ScoreMeasure):
        return signed(change.measure, change.size)
    return points(change.size)


def _span(measure: Measure, estimate: Estimate) -> str:
    if isinstance(measure, ScoreMeasure):
        return score_words.span(measure, estimate.lo, estimate.hi)
    return interval(estimate.lo, estimate.hi)


def _estimates(entries: Sequence[Entry], measure: Measure) -> list[Estimate]:
    return [entry.summary.estimate(measure) for entry in entries]


def _set_up_marks(
    changes: Sequence[SetUpChange], slots: Mapping[RunDigest, int]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """A dotted line and a label wherever the model, prompt, settings, judge or dataset changed."""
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
