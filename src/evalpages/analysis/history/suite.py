"""A suite's runs, arranged into lines, and which of them speak for it now."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from msgspec import Struct
from packaging.version import Version

from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.successors import predecessor, predecessor_on_branch
from evalpages.model.digest import RunDigest
from evalpages.model.ordering import natural, version_number
from evalpages.model.settings import SiteSettings

_CURRENT_WITHIN = timedelta(days=1)  # the jobs of one night's matrix
_CLOCK_ALLOWANCE = timedelta(days=1)  # a date without its zone may be this far ahead


class LeftOut(Struct):
    """A line's latest run, and why it does not count in the suite's decision."""

    entry: Entry
    why: Literal["retired", "succeeded", "behind"]
    successor: Line | None = None


class Suite:
    """`entries` and `lines` hold the main line alone, and are empty if it has no run yet."""

    def __init__(
        self,
        name: str,
        runs: Sequence[RunDigest],
        site: SiteSettings,
        now: datetime,
        renamed_from: "Suite | None" = None,
    ) -> None:
        self.name = name
        self.settings = site.suites.get(name, site)
        self.entries: list[Entry] = []
        self.branch_entries: list[Entry] = []
        self.branch_runs_before_latest = 0
        """How many of those came before the main line's latest run."""
        self.replaced_by: dict[Entry, Line] = {}
        """For a line's last run, the line of a new suite that goes on from it."""
        self._renamed_from = renamed_from
        self._now = now
        self._lines: dict[str | None, Line] = {}
        self._releases: dict[str | None, dict[Version, Entry]] = {}
        branches = [site.side_branch(run.facts.branch) for run in runs]
        for index, run in enumerate(runs):
            peers = []
            if self._variant_of(run) not in self._lines:
                start = 0 if branches[index] else index
                for other, branch in zip(runs[start:], branches[start:], strict=True):
                    if branch == branches[index] and other is not run:
                        peers.append(other)
            if branches[index] or self._patched_release(run):
                entry = self.try_out(run, peers)
                entry.branch = branches[index] or entry.branch
                self.branch_entries.append(entry)
                if run.facts.release:
                    self._note_release(entry)
            else:
                self._add(run, peers)
        self.lines = sorted(self._lines.values(), key=lambda line: natural(line.variant or ""))

    def try_out(self, run: RunDigest, peers: Sequence[RunDigest]) -> Entry:
        """Judge a run against the main line as it stands, without adding it."""
        patched = self._patched_release(run)
        if patched:
            entry = patched.line.offshoot(patched).append(run)
            entry.branch = patched.branch or f"{patched.run.facts.version}.x"
            entry.is_patch = True
            return entry
        main_line = self._lines.get(self._variant_of(run))
        line = main_line.offshoot() if main_line else self._new_line(run, peers, is_trial=True)
        return self._append(run, line)

    def _add(self, run: RunDigest, peers: Sequence[RunDigest]) -> None:
        line = self._lines.get(self._variant_of(run)) or self._new_line(run, peers)
        self.entries.append(self._append(run, line))
        self._lines[line.variant] = line
        self.branch_runs_before_latest = len(self.branch_entries)
        if run.facts.release:
            self._note_release(self.entries[-1])

    def _note_release(self, entry: Entry) -> None:
        number = version_number(entry.run.facts.version)
        if number and entry.run.is_ordered:
            self._releases.setdefault(entry.line.variant, {})[number] = entry

    def _patched_release(self, run: RunDigest) -> Entry | None:
        """For a release of an older series, as 1.0.1 is after 2.0, the one that it follows."""
        number = version_number(run.facts.version)
        releases = self._releases.get(self._variant_of(run), {})
        if not (number and run.facts.release and releases) or number >= max(releases):
            return None
        earlier = [each for each in releases if each <= number and each.major == number.major]
        return releases[max(earlier)] if earlier else None

    @property
    def latest_patches(self) -> list[Entry]:
        """Releases of an older series that came after the main line's latest run."""
        latest = {}
        for entry in self.branch_entries[self.branch_runs_before_latest :]:
            if entry.is_patch and not self.settings.is_retired(entry.line.variant):
                latest[entry.line.variant] = entry
        return list(latest.values())

    def _variant_of(self, run: RunDigest) -> str | None:
        return None if self.settings.variants == "merge" else run.facts.variant

    def _new_line(self, run: RunDigest, peers: Sequence[RunDigest], is_trial: bool = False) -> Line:
        lines = list(self._lines.values())
        if is_trial:
            earlier = predecessor_on_branch(run, lines, peers)
        else:
            earlier = predecessor(run, lines, peers)
        if earlier:
            return Line.succeeding(earlier, self._variant_of(run))
        old_suite = self._renamed_from
        if old_suite is None or self._variant_of(run) not in old_suite._lines:
            return Line(self._variant_of(run), self.settings)
        earlier = old_suite._lines[self._variant_of(run)]
        line = Line.succeeding(earlier, earlier.variant)
        line.use_settings(self.settings)
        if not is_trial:
            old_suite.replaced_by[earlier.entries[-1]] = line
        return line

    def _append(self, run: RunDigest, line: Line) -> Entry:
        entry = line.append(run)
        if entry.previous is None and run.is_ordered:
            entry.shown_against = line.predecessor or self._latest_before(run)
        return entry

    def _latest_before(self, run: RunDigest) -> Entry | None:
        """The latest run that differs in time, rather than being made together with this one."""
        for entry in reversed(self.entries):
            if run.facts.date is None:
                is_earlier = entry.run.file != run.file
            else:
                is_earlier = entry.run.facts.date != run.facts.date
            if is_earlier and entry.run.is_ordered:
                return entry
        return None

    def is_future(self, entry: Entry) -> bool:
        """Whether the run's date must be a mistake."""
        date = entry.run.facts.date
        return date is not None and date > self._now + _CLOCK_ALLOWANCE

    @cached_property
    def newest(self) -> Entry:
        """The latest run whose date can be believed."""
        for entry in reversed(self.entries):
            if not self.is_future(entry):
                return entry
        return self.entries[-1]

    def latest_of(self, line: Line) -> list[Entry]:
        """The line's latest run, after any that it must not hide.

        Those are the latest of a former name that still runs, and one that came before it only
        because its own date lay in the future.
        """
        latest = line.entries[-1]
        hidden = [entry for entry in line.entries if entry.run.is_judged_too]
        if self.is_future(latest):
            hidden += [entry for entry in line.entries if not self.is_future(entry)][-1:]
        date, added = latest.run.facts.date, latest.run.facts.added
        if date and added and added < date:
            for entry in reversed(line.entries):
                if added < (entry.run.facts.added or added) < date:
                    hidden.append(entry)
                    break
        return list(dict.fromkeys([*hidden, latest]))

    @cached_property
    def left_out(self) -> list[LeftOut]:
        """The lines that no longer speak for the suite."""
        successors = {line.predecessor: line for line in self.lines}
        for last_run, successor in self.replaced_by.items():
            successors[last_run] = successor
        found = []
        for line in self.lines:
            latest = line.entries[-1]
            if self.settings.is_retired(line.variant):
                found.append(LeftOut(latest, "retired"))
            elif latest in successors:
                found.append(LeftOut(latest, "succeeded", successors[latest]))
            elif self._is_behind(latest):
                found.append(LeftOut(latest, "behind"))
        return found

    def _is_behind(self, latest: Entry) -> bool:
        facts = latest.run.facts
        newest = self._newest_full_run.run.facts
        if facts.date is None or newest.date is None:
            return False
        if facts.version is not None and facts.version == newest.version:
            return False
        return newest.date - facts.date > _CURRENT_WITHIN

    @cached_property
    def _newest_full_run(self) -> Entry:
        """A smoke run or a retired variant must not push the other lines out of the decision."""
        for entry in reversed(self.entries):
            is_retired = self.settings.is_retired(entry.line.variant)
            if not (self.is_future(entry) or entry.coverage.is_partial or is_retired):
                return entry
        return self.newest

    @cached_property
    def current(self) -> list[Entry]:
        """The runs that `check` judges. Empty for a retired suite."""
        lines_left_out = {each.entry.line for each in self.left_out}
        entries = []
        for line in self.lines:
            if line not in lines_left_out:
                entries += self.latest_of(line)
        return entries

    @cached_property
    def items(self) -> list[str]:
        """Every item that any run had, or left out of its dataset."""
        item_lists = set()
        for entry in self.entries + self.branch_entries:
            item_lists.add(entry.run.ids)
            item_lists.add(tuple(entry.run.facts.not_run))
        return sorted(set[str]().union(*item_lists), key=natural)
