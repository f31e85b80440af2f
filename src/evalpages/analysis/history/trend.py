"""A line's levels over time, and whether it is still below an earlier one."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import pairwise
from math import log, sqrt
from statistics import fmean
from typing import Literal

from msgspec import Struct

from evalpages.analysis.history.coverage import PARTIAL_SHARE
from evalpages.analysis.history.record import MORE_THAN_ONE_ITEM
from evalpages.analysis.scales import sign_of
from evalpages.analysis.stats.levels import Leveller
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shifts import Fit, fit_levels
from evalpages.analysis.summary import Summary
from evalpages.model.measures import Measure
from evalpages.model.scores import ScoreMeasure
from evalpages.model.settings import SuiteSettings

WINDOW = 60  # longer ones raise false alarms as items turn over
STRIDE = 10  # the window moves on this many runs at a time, which keeps long lines fast


class Drop(Struct):
    """An earlier level that the line is still below, and the runs on either side of the fall."""

    measure: Measure
    kind: Literal["step", "drift"]
    size: float
    """How far it is, in the measure's own units and sign."""
    before: Summary
    start: Summary
    runs: int
    """How many runs since then were not stopped."""


class Trend:
    """One measure's level in each of a line's full, measured runs, turned so that up is better.

    A level is the run's mean, corrected for which items it had. A trend finds the slow losses that
    no single run shows, by fitting steps and drifts to a window of levels.
    """

    def __init__(self, settings: SuiteSettings) -> None:
        self.settings = settings
        self.runs: list[Summary] = []
        self.measures: list[Measure] = []
        """The measure as each of those runs had it: a guessed scale widens over time."""
        self.restarts: list[int] = []
        """Where levels begin that nothing before compares with: the first run of real size."""
        self.anchors: list[int] = []
        """The restarts and the accepted runs. A drop counts only since the latest."""
        self.accepted: list[int] = []
        self._leveller = Leveller()
        self._counts: list[int] = []
        self._are_stopped: list[bool] = []
        self._most_measured = 0
        self._last_mean = 0.0
        self._last_was_unpaired = False
        self._must_restart = False
        self._window_starts: dict[int, int] = {}

    @property
    def levels(self) -> list[float]:
        """The level of each of `runs`."""
        return self._leveller.levels

    def copy(self) -> "Trend":
        """A trend that can grow without changing this one."""
        self._window_start(len(self.runs))  # worked out once here, and not in every copy
        twin = copy(self)
        twin.runs = self.runs.copy()
        twin.measures = self.measures.copy()
        twin._counts = self._counts.copy()
        twin._are_stopped = self._are_stopped.copy()
        twin.restarts = self.restarts.copy()
        twin.anchors = self.anchors.copy()
        twin.accepted = self.accepted.copy()
        twin._leveller = self._leveller.copy()
        twin._window_starts = self._window_starts.copy()
        return twin

    def add(
        self,
        summary: Summary,
        measure: Measure,
        values: Mapping[str, float],
        is_unpaired: bool,
        is_stopped: bool,
    ) -> bool:
        """Give the run a level from its turned values, unless too few of its items have one."""
        usual_count = self._counts[-1] if self._counts else 0
        is_thin = len(values) < PARTIAL_SHARE * usual_count and not summary.run.review.accepted
        if is_thin or not values:
            return False
        mean = fmean(values.values())
        level = None
        # A line that began with smoke runs would otherwise rest on their few items for ever.
        is_restart = self._most_measured < PARTIAL_SHARE * len(values) and self._is_young()
        if is_restart or self._must_restart:
            self._must_restart = False
            self._leveller.forget_items()
            self.restarts.append(len(self.runs))
            self.anchors.append(len(self.runs))
            level = mean
        elif is_unpaired:
            level = self.levels[-1]
            if self._last_was_unpaired:
                level += mean - self._last_mean
        self._leveller.add(values, level)
        self.runs.append(summary)
        self.measures.append(measure)
        self._counts.append(len(values))
        self._are_stopped.append(is_stopped)
        self._most_measured = max(self._most_measured, len(values))
        self._last_mean = mean
        self._last_was_unpaired = is_unpaired
        return True

    def close(self) -> None:
        """Forget what only a further level would need."""
        self._leveller.forget_items()

    def restart(self) -> None:
        """Compare the next level with none before it, as the measure has another scale."""
        self._must_restart = True

    def accept(self, summary: Summary) -> None:
        """Hold later runs to that run's level or, if it has none, to the next."""
        has_level = bool(self.runs) and self.runs[-1] is summary
        self.anchors.append(len(self.runs) - has_level)
        self.accepted.append(len(self.runs) - has_level)

    def margin_at(self, index: int) -> float:
        """The smallest change that mattered as of that level."""
        return self.runs[index].margin_of(self.measures[index], self.settings)

    def _is_young(self) -> bool:
        """Whether it is too short to have a level worth holding later runs to."""
        return len(self.runs) < STRIDE

    def fit(self, indexes: Sequence[int]) -> Fit:
        """The segments of some levels. Its positions count within `indexes`."""
        keep = [position for position, index in enumerate(indexes) if index in self.anchors]
        last = indexes[-1]
        measure = self.measures[last]
        least_z = self.settings.thresholds.shift_z
        if isinstance(measure, ScoreMeasure):
            # With many scores, one of them would seem to shift by chance.
            watched = len(self.runs[last].gated_scores)
            least_z = sqrt(least_z**2 + 2 * log(watched))
        levels = [self.levels[index] for index in indexes]
        item_size = measure.width / self._counts[last]
        return fit_levels(levels, item_size, self.margin_at(last), least_z, keep)

    def open_drops(self, length: int) -> list[Drop]:
        """The drops that the line was still below, as of the run that made the trend this long."""
        indexes = self._window(self._window_start(length), length)
        fit = self.fit(indexes)
        if not fit.segments:
            return []
        current_level = fit.segments[-1].level
        measure = self.measures[length - 1]
        one_item = measure.width / self._counts[length - 1]
        least_size = max(self.margin_at(length - 1) / 2, MORE_THAN_ONE_ITEM * one_item) - EPSILON
        drops = []
        for segment, following in pairwise(fit.segments):
            if segment.level - max(current_level, self.levels[length - 1]) < least_size:
                continue
            kind: Literal["step", "drift"] = "step"
            start = following.first
            for shift in fit.shifts:
                if segment.last < shift.start <= following.first:
                    kind = shift.kind
                    start = shift.start
            if following.level >= segment.level:
                continue
            last_good = indexes[segment.last]
            first_bad = indexes[start]
            is_in_missing_middle = first_bad - last_good > start - segment.last
            if is_in_missing_middle:
                first_bad = self._step_between(last_good, first_bad, segment.level, following.level)
                last_good = first_bad - 1
            size = sign_of(measure) * (current_level - segment.level)
            unstopped = self._are_stopped[first_bad:length].count(False)
            drops.append(
                Drop(measure, kind, size, self.runs[last_good], self.runs[first_bad], unstopped)
            )
        return drops

    def _step_between(self, last_good: int, first_bad: int, higher: float, lower: float) -> int:
        """Where one step from the higher level to the lower best fits the levels in between."""
        middle = (higher + lower) / 2
        best_start = first_bad
        shortfall = 0.0
        most_shortfall = 0.0
        for index in range(first_bad - 1, last_good, -1):
            shortfall += middle - self.levels[index]
            if shortfall > most_shortfall:
                most_shortfall = shortfall
                best_start = index
        return best_start

    def _anchor(self, length: int) -> int:
        """The latest restart or accepted run, as of that length."""
        return self.anchors[bisect_left(self.anchors, length) - 1]

    def _window(self, start: int, length: int) -> list[int]:
        """The indexes of the levels to fit.

        A window held open for years keeps its two ends, which hold the drop and the present.
        """
        start = max(start, self._anchor(length))
        if length - start <= 2 * WINDOW:
            return list(range(start, length))
        return [*range(start, start + WINDOW), *range(length - WINDOW, length)]

    def _window_start(self, length: int) -> int:
        """The index at which the window begins, as of that length.

        It stays where it is while the line is below a drop, so that waiting clears nothing.
        """
        start = 0
        for checked in range(WINDOW + STRIDE, length + 1, STRIDE):
            if checked not in self._window_starts:
                is_held = self._is_below_an_earlier_level(self._window(start, checked))
                held_start = max(start, self._anchor(checked))
                self._window_starts[checked] = held_start if is_held else checked - WINDOW
            start = self._window_starts[checked]
        return start

    def _is_below_an_earlier_level(self, indexes: list[int]) -> bool:
        segments = self.fit(indexes).segments
        if not segments:
            return False
        highest = max(segment.level for segment in segments)
        return highest - segments[-1].level >= self.margin_at(indexes[-1]) / 2 - EPSILON
