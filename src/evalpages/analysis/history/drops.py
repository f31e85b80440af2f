"""The tests that say whether one measure has dropped below its record, or risen above it."""

from collections.abc import Iterable, Sequence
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
from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure

# The p that stops a run, by how many of the latest runs are tested together.
STOP_P = {1: 0.005, 2: 0.003, 4: 0.001, 8: 0.001}
DOUBT_P = 0.0125
FALSE_STOP_SHARE = 0.015  # of unchanged runs, as bench/gate_scorecard.py finds
_STILL_LOW_P = 0.2  # earlier runs stop this one only if it is fairly low too


class Night(NamedTuple):
    """A run that joined the record, and the record as it stood before."""

    run: RunDigest
    values: ItemValues
    before: Record


class Signal(Struct):
    """A test that found a drop."""

    strength: Literal["stop", "doubt"]
    p: float
    """Adjusted for the number of measures and slices."""
    nights: Sequence[Night] = ()
    """The earlier runs that were tested together with this one."""
    is_unpaired: bool = False
    is_collapse: bool = False
    """The whole interval of the drop lies beyond the margin."""


class Tester(Struct):
    """One measure's tests. All values are turned so that up is better."""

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
        self, record: Record, now: ItemValues, nights: Sequence[Night] = ()
    ) -> Signal | None:
        """The record test of this run, and then of it together with the `nights` before it."""
        doubt = None
        for tested, before in self._windows(record, nights):
            if not self.matters(before, now):
                continue
            p = self.record_p(before, [now])
            if not tested and p < DOUBT_P:
                doubt = Signal("doubt", p)
            if tested and p < _STILL_LOW_P:
                runs = [*(night.values for night in tested), now]
                p = self.record_p(before, runs) if self.matters(before, mean_values(runs)) else 1
            if p < STOP_P[len(tested) + 1]:
                return Signal("stop", p, tested)
        return doubt

    def gain(
        self, record: Record, now: ItemValues, nights: Sequence[Night]
    ) -> Sequence[Night] | None:
        """The same test upside down: the nights that share a real gain with this run, or None."""
        for tested, before in self._windows(record, nights):
            if not self.matters(before, now, sign=-1):
                continue
            runs = [*(night.values for night in tested), now]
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
        self, record: Record, nights: Sequence[Night]
    ) -> Iterable[tuple[Sequence[Night], Record]]:
        """None of the nights, and then the last one, three and seven, with the record before."""
        yield (), record
        for size in list(STOP_P)[1:]:
            tested = nights[1 - size :]
            if len(tested) < size - 1 or tested[0].before.runs < max(SHORTEST, size):
                return
            yield tested, tested[0].before
