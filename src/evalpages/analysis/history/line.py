"""The runs of one suite and variant, each with what the earlier ones say about it."""

from functools import cached_property

from evalpages.analysis.classes import ClassTarget
from evalpages.analysis.compare.change import Change
from evalpages.analysis.compare.comparison import Comparison, fair_comparison
from evalpages.analysis.history.item_history import ByItem, ItemHistory, attempts_by_item
from evalpages.analysis.history.stops import Stop
from evalpages.analysis.history.track_record import TrackRecord
from evalpages.analysis.summary import Summary
from evalpages.model.digest import RunDigest
from evalpages.model.settings import SuiteSettings


class Entry:
    """A run in its line: its own numbers, what earlier runs say of it, and links to those runs.

    It is what a rule, a report or a page is given. Making one judges the run by the record, and
    adds it to that record.
    """

    def __init__(self, run: RunDigest, line: "Line", record: TrackRecord) -> None:
        self.run = run
        self.line = line
        self.record = record
        """The line's, which later runs go on changing."""
        self.position = len(line.entries)
        self.summary = Summary(run, record.ranges)
        self.measured = self.summary.measured
        self.evidence = record.add(self.summary)
        self.coverage = self.evidence.coverage
        self.baseline = line.entry_of(self.evidence.baseline)
        """The run that this one's changes are shown against."""
        self.last_full = line.entry_of(self.evidence.last_full)
        self.previous = line.last_ordered if run.is_ordered else None
        self.shown_against = self.previous
        """The previous run or, for a variant's first run, the suite's latest earlier one."""
        self.previous_release: Entry | None = None
        self.branch: str | None = None
        """The branch of a run that is judged against the main line and is no part of it."""
        self.is_patch = False
        """Whether it is a release of an older series, and so judged against that series."""
        self._score_changes: dict[str, Change] | None = None

    @property
    def earlier(self) -> "Entry | None":
        """The run before: in its line, on the main line, or in the line that it took over from."""
        if self.position:
            return self.line.entries[self.position - 1]
        return self.line.predecessor

    @property
    def next_run(self) -> RunDigest | None:
        """The run of its line that has this one as its previous run."""
        entries = self.line.entries
        if self is entries[-1] or entries[self.position + 1].previous is not self:
            return None
        return entries[self.position + 1].run

    @property
    def is_trend_point(self) -> bool:
        """Whether a chart's line may pass through the run: it is full, measured and in order."""
        is_full = not (self.coverage.is_partial or self.coverage.is_outage)
        has_win_rate = is_full and bool(self.run.judgments)  # which the gate keeps no trend of
        return self.run.is_ordered and (has_win_rate or bool(self.evidence.trend_lengths))

    @cached_property
    def flips(self) -> tuple[int, int] | None:
        """How many items broke, and how many were fixed, against a baseline that pairs with it."""
        if self.baseline is None:
            return None
        comparison = fair_comparison(self.baseline.summary, self.summary, self.line.settings)
        if comparison.is_unpaired:
            return None
        return len(comparison.broke), len(comparison.fixed)

    def work_out_figures(self) -> None:
        """Compute now what tables and charts show of every run, so that it is saved with it."""
        _ = self.flips
        for measure in (*self.summary.measures, *self.summary.scores):
            self.summary.estimate(measure)

    @property
    def class_targets(self) -> list[ClassTarget]:
        """The targets that the settings give to this run's classes."""
        classification = self.summary.classification
        return classification.targets(self.line.settings) if classification else []

    def compared_with(self, base: "Entry") -> Comparison:
        """The comparison with another run, item by item and with no regard to the record."""
        return Comparison(base.run, self.run, self.line.settings, ranges=self.summary.ranges)

    def against_baseline(self) -> Comparison | None:
        """The comparison with the baseline: item by item, or by means for another sample."""
        if self.baseline is None:
            return None
        comparison = fair_comparison(self.baseline.summary, self.summary, self.line.settings)
        # A whole comparison is too large to keep for every run, but these tests are small and slow.
        if self._score_changes is None:
            self._score_changes = comparison.scores
        comparison.scores = self._score_changes
        return comparison


class Line:
    """The runs of one suite and variant, oldest first, with the record that they have built up.

    A run that must not change the line, such as a branch's, is appended to an `offshoot` of it.
    """

    def __init__(self, variant: str | None, settings: SuiteSettings) -> None:
        self.variant = variant
        self.name = variant or "default"
        self.settings = settings
        self.entries: list[Entry] = []
        self.record = TrackRecord(settings)
        self.predecessor: Entry | None = None
        """The last run of the line that this one took over from."""
        self.last_ordered: Entry | None = None
        self._release: Entry | None = None
        self._by_run: dict[RunDigest, Entry] = {}
        """Each run's entry. The suite's lines that go on from this one share it."""

    @classmethod
    def succeeding(cls, earlier: "Line", variant: str | None) -> "Line":
        """A new variant's line, judged as if it were the earlier one going on."""
        line = cls(variant, earlier.settings)
        line.predecessor = earlier.entries[-1]
        line.record = earlier.record.copy()
        line._release = earlier._release
        line._by_run = earlier._by_run
        return line

    @property
    def suite_name(self) -> str:
        """The name of the suite, for a line that has a run."""
        return self.entries[0].run.suite

    @property
    def stops(self) -> list[Stop]:
        """The line's stops, oldest first. One that a new variant took over is its own too."""
        positions = {entry.run: entry.position for entry in self.entries}
        own = [stop for stop in self.record.stops if not stop.end or stop.ended_at in positions]
        return sorted(own, key=lambda stop: positions.get(stop.first, -1))

    def moved_to_suite(self, settings: SuiteSettings) -> "Line":
        """A line that goes on from this one in another suite, which has these settings."""
        line = Line.succeeding(self, self.variant)
        line._by_run = self._by_run.copy()  # so that the old suite holds nothing of the new
        line.settings = line.record.settings = settings
        for trend in line.record.trends.values():
            trend.settings = settings
        return line

    def offshoot(self, last: Entry | None = None) -> "Line":
        """The line as it stands, or stood after `last`, to take a run that must not change it."""
        line = Line.succeeding(self, self.variant)
        line.entries = self.entries.copy()
        line.predecessor = self.predecessor
        line.last_ordered = self.last_ordered
        if last and last is not self.entries[-1]:
            line.entries = self.entries[: last.position + 1]
            line.last_ordered = line._release = last
            line.record = _replayed(last)
        return line

    def append(self, run: RunDigest) -> Entry:
        """Judge the run by the line so far, and make it the line's latest."""
        # A run whose place is not known is judged alone, and teaches the line nothing.
        record = self.record if run.is_ordered else TrackRecord(self.settings)
        entry = self._by_run[run] = Entry(run, self, record)
        self.entries.append(entry)
        if not run.is_ordered:
            return entry
        self.last_ordered = entry
        if run.facts.release:
            entry.previous_release = self._release
            self._release = entry
        return entry

    def entry_of(self, summary: Summary | None) -> Entry | None:
        """An earlier run's place in this line, or in one that it goes on from."""
        return self._by_run[summary.run] if summary else None

    def state(self, item: str) -> str:
        """What the record says of the item as of the line's latest run that has it."""
        for entry in reversed(self.entries):
            if item in entry.run.positions and entry.run.is_ordered:
                known = entry.evidence.states.get(item)
                return known or self.record.state(entry.run, item, entry.evidence.is_recorded)
        return "new"

    def history(self, item: str) -> ItemHistory:
        """The item's grades, by the positions of this line's runs."""
        attempts = self.attempts(item)
        # A run with no known place can neither break an item nor mend it.
        for position in self._unordered_positions:
            attempts[position] = ""
        return ItemHistory(attempts)

    def attempts(self, item: str) -> list[str]:
        """The item's attempts in each run of the finished line; empty where a run lacks it."""
        return self._attempts.of(item)

    @cached_property
    def runs(self) -> list[RunDigest]:
        """The runs of the finished line, oldest first."""
        return [entry.run for entry in self.entries]

    @cached_property
    def _attempts(self) -> ByItem[str]:
        return attempts_by_item(self.runs)

    @cached_property
    def _unordered_positions(self) -> list[int]:
        return [entry.position for entry in self.entries if not entry.run.is_ordered]


def _replayed(last: Entry) -> TrackRecord:
    """The record as it stood after that run, made anew: one for each release would be too many."""
    entries = []
    entry: Entry | None = last
    while entry:
        entries.append(entry)
        entry = entry.earlier
    record = TrackRecord(last.line.settings)
    for entry in reversed(entries):
        if entry.run.is_ordered:
            record.add(entry.summary)
    return record
