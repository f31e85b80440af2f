"""The tests that say whether a measure, or a critical item, has dropped below its record."""

from collections.abc import Iterable, Sequence
from math import comb
from statistics import fmean
from typing import Literal, NamedTuple

from msgspec import Struct

from evalpages.analysis.compare.change import paired_test_of
from evalpages.analysis.history.record import (
    SHORTEST,
    ItemValues,
    Moves,
    Record,
    mean_values,
)
from evalpages.analysis.scales import worst_of
from evalpages.analysis.stats.bounded import bounded_mean
from evalpages.analysis.stats.paired import Paired, is_significant, unpaired_test
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shuffles import Values
from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure
from evalpages.model.settings import SuiteSettings

# The p that stops a run, by how many of the latest runs are tested together.
STOP_P = {1: 0.005, 2: 0.003, 4: 0.001, 8: 0.001}
DOUBT_P = 0.0125
FALSE_STOP_SHARE = 0.015  # of unchanged runs, as bench/gate_scorecard.py finds
_STILL_LOW_P = 0.2  # earlier runs stop this one only if it is fairly low too

# For the break of one critical item.
_WINDOW = 10  # values before the closing streak; older ones say little of what happened
_CLEAN = 0.25  # of the scale: an item that never fell further from its best was sound
_CONFIRMING_PASSES, _CONFIRMING_FAILS = 3, 2  # fewer never confirm a break, whatever the odds


class RecentRun(NamedTuple):
    """A run that joined the record, and the record as it stood before."""

    run: RunDigest
    values: ItemValues
    before: Record


def values_with(recent_runs: Sequence[RecentRun], now: ItemValues) -> list[ItemValues]:
    """The values of those runs, and then this one's."""
    return [each.values for each in recent_runs] + [now]


class Signal(Struct):
    """A drop that a test found: sure enough to stop the run, or only to doubt it."""

    strength: Literal["stop", "doubt"]
    p: float
    """The p-value, adjusted for the number of measures and slices."""
    recent_runs: Sequence[RecentRun] = ()
    """The earlier runs that were tested together with this one."""
    is_unpaired: bool = False
    is_collapse: bool = False
    """Whether the whole interval of the drop lies beyond the margin."""


class DropTests(Struct):
    """One measure's tests for a drop. All values are turned so that up is better."""

    measure: Measure
    margin: float
    rivals: int = 1
    """How many tests had the same chance to raise a false alarm."""
    inflation: float = 1.0
    """How much more than independent ones the items vary together."""

    @property
    def width(self) -> float:
        """The length of the measure's scale."""
        return self.measure.width

    def against_record(
        self, record: Record, now: ItemValues, recent_runs: Sequence[RecentRun] = ()
    ) -> Signal | None:
        """The record test of this run, and then of it together with the `recent_runs` before it."""
        doubt = None
        for tested, before in self._windows(record, recent_runs):
            if not self.matters(before, now):
                continue
            p = self.record_p(before, [now])
            if not tested and p < DOUBT_P:
                doubt = Signal("doubt", p)
            if tested and p < _STILL_LOW_P:
                runs = values_with(tested, now)
                p = self.record_p(before, runs) if self.matters(before, mean_values(runs)) else 1
            if p < STOP_P[len(tested) + 1]:
                return Signal("stop", p, tested)
        return doubt

    def gain(
        self, record: Record, now: ItemValues, recent_runs: Sequence[RecentRun]
    ) -> Sequence[RecentRun] | None:
        """The test for a rise: the recent runs that share a real gain with this one, or None."""
        for tested, before in self._windows(record, recent_runs):
            if not self.matters(before, now, sign=-1):
                continue
            runs = values_with(tested, now)
            is_unlikely = self.record_p(before, runs, sign=-1) < STOP_P[len(runs)]
            if is_unlikely and self.matters(before, mean_values(runs), sign=-1):
                return tested
        return None

    def against_short_record(
        self, record: Record, now: ItemValues, doubt_p: float
    ) -> Signal | None:
        """The paired test against each item's mean so far, which takes every item for flaky."""
        return self._signal(self.paired([-loss for loss in record.losses(now).values()]), doubt_p)

    def against_sample(self, before: ItemValues, now: ItemValues, doubt_p: float) -> Signal | None:
        """The test of two means, for runs whose items are different draws."""
        lowest = worst_of(self.measure)
        means = []
        for values in (before, now):
            means.append(bounded_mean(list(values.values()), lowest, lowest + self.width))
        signal = self._signal(unpaired_test(means[0], means[1], self.margin), doubt_p)
        if signal:
            signal.is_unpaired = True
        return signal

    def against_run(self, before: ItemValues, now: ItemValues) -> Signal | None:
        """The paired test against one earlier run, if the mean has lost the margin."""
        changes = [value - before[item] for item, value in now.items() if item in before]
        if not changes or fmean(changes) >= -self.margin:
            return None
        return self._signal(self.paired(changes), doubt_p=0)

    def matters(self, record: Record, values: ItemValues, sign: int = 1) -> bool:
        """Whether the values lie far enough below the record to be worth a test."""
        return Moves(record, values, self.width).matter(self.margin, sign)

    def record_p(self, record: Record, runs: Sequence[ItemValues], sign: int = 1) -> float:
        """The record test's p, adjusted for the rivals."""
        return min(1.0, self.rivals * record.test(runs, self.width, sign, self.inflation))

    def paired(self, changes: list[float]) -> Paired:
        """The test of two runs. It ignores groups, so that regrouping the items clears nothing."""
        return paired_test_of(self.measure, self.margin, changes, higher_is_better=True)

    def _signal(self, test: Paired, doubt_p: float) -> Signal | None:
        if test.p is None or test.diff is None or test.hi is None:
            return None
        p = min(1.0, self.rivals * test.p)
        is_collapse = test.hi < -self.margin - EPSILON
        if is_collapse or (test.verdict == "worse" and is_significant(p)):
            return Signal("stop", p, is_collapse=is_collapse)
        if test.diff <= -self.margin + EPSILON and p < doubt_p - EPSILON:
            return Signal("doubt", p)
        return None

    def _windows(
        self, record: Record, recent_runs: Sequence[RecentRun]
    ) -> Iterable[tuple[Sequence[RecentRun], Record]]:
        """No recent run, and then the last one, three and seven, each with the record before."""
        yield (), record
        for size in list(STOP_P)[1:]:
            tested = recent_runs[1 - size :]
            if len(tested) < size - 1 or tested[0].before.runs < max(SHORTEST, size):
                return
            yield tested, tested[0].before


class RunContext(Struct, kw_only=True):
    """A run, and what its line knows of it before any measure is tested."""

    run: RunDigest
    settings: SuiteSettings
    baseline: RunDigest | None
    earlier: Sequence[RunDigest]
    """The latest runs that were not stopped."""
    crashed: list[str] = []
    """As in `Coverage`, like the other facts of the same name."""
    crashed_twice: list[str] = []
    edited: list[str] = []
    """The items whose question, golden answer or pass condition differs from the baseline's."""
    critical: list[str] = []
    """The critical items, but for the accepted failures."""
    scores: int
    """How many gated scores the run has."""
    has_rate: bool
    is_partial: bool = False
    is_fresh: bool
    is_sampled: bool = False

    def unmeasured(self, measure: Measure, items: list[str]) -> list[str]:
        """Those of the items that the run has no value for."""
        return [item for item in items if self.run.value_at(measure.name, item) is None]


class Break(Struct):
    """A critical item that was sound, and has been low in each of its latest runs."""

    runs: int
    """How many runs it has been low in."""
    odds: float
    """Luck would put all its failures last once in this many times; 0 if they are too few."""


def break_in(values: Values, attempts: int, width: float, least_fall: float) -> Break | None:
    """The break at the end of an item's values. `least_fall` is a share of the scale."""
    values = tuple(value / width for value in values)
    low = max(values) - least_fall + EPSILON
    start = len(values)
    while start and values[start - 1] <= low:
        start -= 1
    before, streak = values[:start][-_WINDOW:], values[start:]
    if not before or not streak or max(values) - min(before) > _CLEAN + EPSILON:
        return None
    passes = attempts * len(before)
    tries = attempts * len(streak)
    fails = max(len(streak), round(attempts * sum(max(before) - value for value in streak)))
    found = Break(len(streak), 0)
    if passes >= _CONFIRMING_PASSES and fails >= _CONFIRMING_FAILS:
        fails = min(fails, tries, 200)  # more change no answer, and would overflow a float
        found.odds = min(comb(passes + tries, fails) // comb(tries, fails), 10**9)
    return found


def critical_breaks(
    context: RunContext, record: Record, now: ItemValues, tests: DropTests
) -> tuple[dict[str, Values], list[str]]:
    """The critical items that broke, each of which can stop a run alone.

    First come the breaks that luck cannot explain, with their earlier values, and then the
    unconfirmed ones that are worth a mention.
    """
    thresholds = context.settings.thresholds
    watched = len(context.critical) * tests.rivals
    confirmed = {}
    unconfirmed = []
    for item in context.critical:
        past = record.by_item.get(item)
        if past is None or item not in now or now[item] >= max(past.values):
            continue
        attempts = len(context.run.attempts_at(item))
        values = (*past.values, now[item])
        found = break_in(values, attempts, tests.width, 1 - thresholds.critical_score)
        # The more items are watched, the longer a streak luck gives one of them.
        if found and found.odds >= max(thresholds.confirm_odds, watched):
            confirmed[item] = values[: -found.runs]
        elif found:
            unconfirmed.append(item)
    if not unconfirmed:
        return confirmed, []
    are_few = watched <= thresholds.critical_few
    are_several = len(unconfirmed) >= thresholds.critical_several
    if are_few or are_several or _are_all_steady(context, record, tests.width):
        return confirmed, unconfirmed
    return confirmed, []


def _are_all_steady(context: RunContext, record: Record, width: float) -> bool:
    fewest = max(SHORTEST, context.settings.thresholds.critical_history)
    for past in map(record.by_item.get, context.critical):
        if past and (len(past.values) < fewest or not past.is_even(width)):
            return False
    return True
