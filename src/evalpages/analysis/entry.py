"""A run in its line, with what it is judged against."""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct, field

from evalpages.analysis.comparison import Comparison
from evalpages.analysis.gate.coverage import Gaps, Measured, is_fresh_sample, shares_too_few
from evalpages.analysis.score_changes import ScoreChange
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.summary import Summary
from evalpages.model.digest import RunDigest

if TYPE_CHECKING:
    from evalpages.analysis.gate.track_record import TrackRecord
    from evalpages.analysis.line import Line


class Footing(Struct):
    """What the earlier runs of its line give a run to be judged by."""

    baseline: "Entry | None" = None
    stand_ins: dict[str, RunDigest] = {}
    """For each item that the baseline did not measure, the latest candidate that did."""
    yardstick: "Entry | None" = None
    """What this run should have measured."""
    gaps: Gaps = field(default_factory=Gaps)
    is_partial: bool = False
    is_fresh: bool = False
    is_routine_sample: bool = False
    """A fresh sample after another: the line draws new items for each run."""
    last_full: "Entry | None" = None
    """The latest earlier run that set out to measure the whole suite."""
    last_accepted: "Entry | None" = None
    lucky: "Entry | None" = None
    """The last full run, if it may have been lucky and so is no baseline."""
    passed_over: "Entry | None" = None
    """The last full run since the latest candidate that is no baseline, yet was not worse."""
    is_loss_settled: bool = False
    """The yardstick's absent items have been gone for several full runs."""
    new_items: list[str] = []
    """Measured here, and by no candidate."""
    lost_breaks: dict[str, dict[str, float]] = {}
    """By measure: the values that items without one here had in the latest worse runs."""
    must_pass: list[str] = []
    """The items under that setting, here or in any run since the last accepted one."""
    open_reviews: "dict[Entry, list[str]]" = {}
    """Runs that a review stopped, with the items that it names and that have not passed since."""
    full_position: int = 0
    """How many full runs came before."""
    trend_lengths: dict[str, int] = {}
    """For each measure that this run gave a level, the levels up to and including it."""


class Entry:
    """A run in its line."""

    def __init__(self, run: RunDigest, line: "Line", record: "TrackRecord") -> None:
        self.run = run
        self.line = line
        self.record = record
        self.position = len(line.entries)
        self.summary = Summary(run, record.ranges)
        self.measured = Measured(run, self.summary.gated_scores)
        self.previous = line.last_ordered if run.is_ordered else None
        self.shown_against = self.previous
        """The previous run or, for a variant's first run, the suite's latest earlier one."""
        self.previous_release: Entry | None = None
        self.footing = Footing()
        self.branch: str | None = None
        """Set for a run that is judged against the main line and is no part of it."""
        self._score_changes: dict[str, ScoreChange] | None = None

    @property
    def baseline(self) -> "Entry | None":
        """The run that the decision compares with."""
        return self.footing.baseline

    @property
    def next_run(self) -> RunDigest | None:
        """The run of its line that has this one as its previous run."""
        entries = self.line.entries
        if self is entries[-1] or entries[self.position + 1].previous is not self:
            return None
        return entries[self.position + 1].run

    @property
    def has_many_errors(self) -> bool:
        """Whether so many attempts errored that the rate may mislead."""
        success = self.summary.success
        thresholds = self.line.settings.thresholds
        if not success.errored or success.errored < thresholds.error_count:
            return False
        return success.errored / success.attempts > thresholds.error_share + EPSILON

    @cached_property
    def flips(self) -> tuple[int, int] | None:
        """How many items broke, and how many were fixed, against a baseline that pairs with it."""
        comparison = self.against_baseline()
        if comparison is None or comparison.is_unpaired:
            return None
        return len(comparison.broke), len(comparison.fixed)

    def compared_with(self, base: "Entry") -> Comparison:
        """The two runs alone, item by item."""
        return Comparison(base.run, self.run, self.line.settings, ranges=self.summary.ranges)

    def against_baseline(self) -> Comparison | None:
        """The comparison that the decision rests on."""
        if self.baseline is None:
            return None
        comparison = self.judged_against(self.baseline, self.footing.stand_ins)
        # A whole comparison is too large to keep for every run, but these tests are small and slow.
        if self._score_changes is None:
            self._score_changes = comparison.scores
        comparison.scores = self._score_changes
        return comparison

    def judged_against(
        self, base: "Entry", stand_ins: dict[str, RunDigest] | None = None
    ) -> Comparison:
        """Item by item, or by their rates where this run is another sample."""
        settings = self.line.settings
        ranges = self.summary.ranges
        paired = Comparison(base.run, self.run, settings, stand_ins, ranges=ranges)
        if not is_fresh_sample(base.measured, self.measured):
            return paired
        unpaired = Comparison(base.run, self.run, settings, is_unpaired=True, ranges=ranges)
        if shares_too_few(base.measured, self.measured):
            return unpaired
        # Giving the failing items new ids would hide any drop from the paired test.
        is_far_worse = (unpaired.test.hi or 0) < -settings.margin - EPSILON
        for change in unpaired.gated_scores:
            is_far_worse = is_far_worse or change.is_beyond_margin
        if is_far_worse and not paired.worse_measures:
            return unpaired
        return paired
