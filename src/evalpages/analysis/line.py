"""The runs of one suite and variant."""

from evalpages.analysis.entry import Entry
from evalpages.analysis.gate.track_record import TrackRecord
from evalpages.analysis.item_history import ItemHistory
from evalpages.model.digest import RunDigest
from evalpages.model.settings import SuiteSettings


class Line:
    """The runs of one suite and variant, oldest first."""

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
        self._histories: dict[str, ItemHistory] = {}

    @classmethod
    def succeeding(cls, earlier: "Line", variant: str | None) -> "Line":
        """A new variant's line, judged as if it were the earlier one going on."""
        line = cls(variant, earlier.settings)
        line.predecessor = earlier.entries[-1]
        line.record = earlier.record.copy()
        line._release = earlier._release
        return line

    @property
    def suite_name(self) -> str:
        """The name of the suite, for a line that has a run."""
        return self.entries[0].run.suite

    def use_settings(self, settings: SuiteSettings) -> None:
        """Judge the runs from here on by another suite's settings."""
        self.settings = self.record.settings = settings
        for trend in self.record.trends.values():
            trend.settings = settings

    def offshoot(self) -> "Line":
        """The line as it stands, to take a run that must leave this one unchanged."""
        line = Line.succeeding(self, self.variant)
        line.entries = self.entries.copy()
        line.predecessor = self.predecessor
        line.last_ordered = self.last_ordered
        return line

    def append(self, run: RunDigest) -> Entry:
        """Judge the run by the line so far, and make it the line's latest."""
        # A run whose place is not known is judged alone, and teaches the line nothing.
        record = self.record if run.is_ordered else TrackRecord(self.settings)
        entry = Entry(run, self, record)
        self.entries.append(entry)
        record.add(entry)
        if not run.is_ordered:
            return entry
        self.last_ordered = entry
        if run.facts.release:
            entry.previous_release = self._release
            self._release = entry
        return entry

    def history(self, item: str) -> ItemHistory:
        """The item's grades, by the positions of this line's runs."""
        if item not in self._histories:
            attempts = []
            for entry in self.entries:
                # A run with no known place can neither break an item nor mend it.
                attempts.append(entry.run.attempts_at(item) if entry.run.is_ordered else "")
            self._histories[item] = ItemHistory(attempts)
        return self._histories[item]

    def attempts(self, item: str) -> list[str]:
        """The item's attempts in each run; empty where a run lacks it."""
        return [entry.run.attempts_at(item) for entry in self.entries]
