"""A suite's runs, arranged into lines, and which of them speak for it now."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from msgspec import Struct
from packaging.version import Version

from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.successors import Succession, candidates_for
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
    """The runs that measure one thing, arranged into a line for each variant.

    It starts empty, and `catch_up` judges its runs in order. `entries` and `lines` hold the main
    line alone, and are empty if that has no run yet. The cached properties describe the suite as
    of its latest run, so nothing may read them before it has caught up.
    """

    def __init__(
        self, name: str, site: SiteSettings, now: datetime, renamed_from: "Suite | None" = None
    ) -> None:
        self.name = name
        self.settings = site.suites.get(name, site)
        self.entries: list[Entry] = []
        self.lines: list[Line] = []
        self.branch_entries: list[Entry] = []
        self.branch_runs_before_latest = 0
        """How many of those came before the main line's latest run."""
        self.renamed_from = renamed_from
        self.took_over: dict[Entry, Line] = {}
        """For the last run of a line of that suite, the line of this one that goes on from it."""
        self.replaced_by: dict[Entry, Line] = {}
        """The same the other way round: what later suites took over from this one."""
        self._site = site
        self._now = now
        self._runs_before_renaming = renamed_from.run_count if renamed_from else 0
        self._lines: dict[str | None, Line] = {}
        self._releases: dict[str | None, dict[Version, Entry]] = {}
        self._successions: dict[int, Succession] = {}
        """By the position, among the suite's runs, of each new variant's first."""

    @property
    def run_count(self) -> int:
        """How many runs it has judged, on the main line and on branches."""
        return len(self.entries) + len(self.branch_entries)

    def can_catch_up(self, runs: Sequence[RunDigest], renamed_from: "Suite | None") -> bool:
        """Whether the runs after those that it has judged leave all that it did standing."""
        if renamed_from is not self.renamed_from:
            return False
        if renamed_from and renamed_from.run_count != self._runs_before_renaming:
            return False
        branches = self._branches_of(runs)
        for position, succession in self._successions.items():
            if succession.choice(_peers(runs, branches, position)) is not succession.chosen:
                return False
        return True

    def catch_up(self, runs: Sequence[RunDigest]) -> None:
        """Judge the runs that it has not judged yet. `runs` are all of its runs, oldest first."""
        branches = self._branches_of(runs)
        for position in range(self.run_count, len(runs)):
            run, branch = runs[position], branches[position]
            succession = self._succession(run, is_on_branch=bool(branch))
            if succession:
                succession.chosen = succession.choice(_peers(runs, branches, position))
                self._successions[position] = succession
            if branch or self._patched_release(run):
                entry = self._judge_aside(run, succession)
                entry.branch = branch or entry.branch
                self.branch_entries.append(entry)
                if not run.facts.release:  # else a patch may follow it
                    entry.record.close()
            else:
                entry = self._add(run, succession)
            if run.facts.release:
                self._note_release(entry)
        self.lines = sorted(self._lines.values(), key=lambda line: natural(line.variant or ""))

    def try_out(self, run: RunDigest, peers: Sequence[RunDigest]) -> Entry:
        """Judge a run against the main line as it stands. `peers` arrived together with it."""
        succession = self._succession(run, is_on_branch=True)
        if succession:
            succession.chosen = succession.choice(peers)
        return self._judge_aside(run, succession)

    def _branches_of(self, runs: Sequence[RunDigest]) -> list[str | None]:
        return [self._site.side_branch(run.facts.branch) for run in runs]

    def _succession(self, run: RunDigest, is_on_branch: bool) -> Succession | None:
        """The choice to be made, if the run's variant is new and could take over from a line."""
        if self._variant_of(run) in self._lines:
            return None
        candidates = candidates_for(run, self._lines.values())
        return Succession(run, candidates, is_on_branch) if candidates else None

    def _judge_aside(self, run: RunDigest, succession: Succession | None) -> Entry:
        """Judge a run in an offshoot, which leaves the main line as it is."""
        patched = self._patched_release(run)
        if patched:
            entry = patched.line.offshoot(patched).append(run)
            entry.branch = patched.branch or f"{patched.run.facts.version}.x"
            entry.is_patch = True
            return entry
        main_line = self._lines.get(self._variant_of(run))
        line = main_line.offshoot() if main_line else self._new_line(run, succession)
        return self._append(run, line)

    def _add(self, run: RunDigest, succession: Succession | None) -> Entry:
        """Judge a run, and make it the main line's latest."""
        line = self._lines.get(self._variant_of(run))
        if line is None:
            line = self._new_line(run, succession)
            if line.predecessor and line.predecessor.run.suite != self.name:
                self.took_over[line.predecessor] = line
        entry = self._append(run, line)
        self.entries.append(entry)
        self._lines[line.variant] = line
        self.branch_runs_before_latest = len(self.branch_entries)
        return entry

    def _note_release(self, entry: Entry) -> None:
        """Remember a numbered release, which a later patch may follow."""
        number = version_number(entry.run.facts.version)
        if number and entry.run.is_ordered:
            self._releases.setdefault(entry.line.variant, {})[number] = entry

    def _patched_release(self, run: RunDigest) -> Entry | None:
        """The release that this one patches, as 1.0.1 does 1.0 even after 2.0; else None."""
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

    def _new_line(self, run: RunDigest, succession: Succession | None) -> Line:
        """A line for a new variant. It goes on from the one that it replaces, if there is one."""
        variant = self._variant_of(run)
        if succession and succession.chosen:
            return Line.succeeding(self._lines[succession.chosen.variant], variant)
        if self.renamed_from and variant in self.renamed_from._lines:
            return self.renamed_from._lines[variant].moved_to_suite(self.settings)
        return Line(variant, self.settings)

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
        """Whether the run's date lies in the future, and so must be a mistake."""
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
        """Whether the suite has run since, without the line whose latest run this is."""
        facts = latest.run.facts
        newest = self._newest_full_run.run.facts
        if facts.date is None or newest.date is None:
            return False
        if facts.version is not None and facts.version == newest.version:
            return False
        return newest.date - facts.date > _CURRENT_WITHIN

    @cached_property
    def _newest_full_run(self) -> Entry:
        """The latest full run of a variant in use, by which other lines count as behind.

        A smoke run or a retired variant must not push them out of the decision.
        """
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


def _peers(
    runs: Sequence[RunDigest], branches: Sequence[str | None], position: int
) -> list[RunDigest]:
    """The runs that show whether the one at that position replaced a variant or joined it."""
    branch = branches[position]
    peers = []
    for other in range(0 if branch else position, len(runs)):
        if branches[other] == branch and other != position:
            peers.append(runs[other])
    return peers
