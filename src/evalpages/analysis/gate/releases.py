"""A release: every line's run for one version, and one decision for them all."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from difflib import get_close_matches
from functools import cached_property
from operator import attrgetter

from msgspec import Struct, structs

from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.history.class_record import ClassFall, ClassRecord, Mistakes
from evalpages.analysis.history.drops import RunContext
from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.record import LONGEST, Record
from evalpages.analysis.history.stops import Fall
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.history.track import Track
from evalpages.analysis.scales import has_other_scale, sign_of
from evalpages.model.errors import EvalpagesError
from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.ordering import version_key, version_number
from evalpages.model.review import Decision

_UNTAGGED = re.compile(r".*-\d+-g[0-9a-f]{4,40}(-dirty)?")  # as `git describe` names a commit
_NEAREST = 3  # enough to hold the version that was meant
_SAME_BATCH = timedelta(days=1)  # a run this soon after a release's last was made with it


class RunDecision(Struct):
    """A run's decision in brief, for releases and lists: little enough to keep for every run."""

    decision: Decision
    reason: str = ""
    """The sentence of the gravest finding, and the reviewer's reason."""
    is_override: bool = False
    rests_on_one_run: bool = False
    """All that stops it is a drop which this run alone shows."""
    measure: str = PASS_RATE.name
    """The name of the measure to show: one that fell, else the pass rate, else the first score."""
    change: float | None = None
    """The change in that measure, against the baseline."""
    open_directions: list[str] = []
    """The scores whose unknown direction leaves the decision open."""

    @property
    def is_held(self) -> bool:
        """Whether it is stopped, or would be under one reading of a score."""
        return self.decision == "fix_first" or bool(self.open_directions)


DecisionOf = Callable[[Entry], RunDecision]


class ReleaseRun(Struct):
    """A run's part in a release."""

    entry: Entry
    decision: Decision
    """What it counts as in the release, which a fall since the release before can make graver."""
    own: RunDecision
    """The run's own decision."""
    before: Entry | None = None
    """The run for the release before: of its line, or of one that its line took over from."""
    fall: Fall | None = None
    """Its drop since that release, if that is what makes it fix first."""
    move: Fall | None = None
    """Such a change in a score of unknown direction, which makes it a question."""
    class_falls: list[ClassFall] = []
    """The classes that fell since that release, which make it investigate."""
    is_carried: bool = False
    """It is no run of this version, but the last of a line that is still stopped."""

    @property
    def open_directions(self) -> list[str]:
        """The scores whose unknown direction leaves its part open."""
        return [self.move.measure.label] if self.move else self.own.open_directions


class Release(Struct):
    """One version across all suites and variants."""

    version: str
    runs: list[ReleaseRun]
    """The run that speaks for each line, the gravest first."""
    missing: list[Line]
    """Lines that ran for the release before, and not for this one."""
    previous: str | None
    """The listed release before."""
    absent: list[Line]
    """Older lines that are not retired or stopped, and ran for neither release."""
    is_listed: bool
    """It has a page on the site."""

    @property
    def date(self) -> datetime | None:
        """The date of its latest run."""
        dates = [run.entry.run.facts.date for run in self.runs if not run.is_carried]
        return max(filter(None, dates), default=None)

    @property
    def decision(self) -> Decision:
        """The gravest decision of its runs, and fix first when a line is missing."""
        return "fix_first" if self.missing else self.runs[0].decision

    @property
    def blockers(self) -> list[ReleaseRun]:
        """The runs that make it fix first."""
        return [run for run in self.runs if run.decision == "fix_first"]


class Releases:
    """The versions of a history, each spelled as its first run does."""

    def __init__(self, timeline: Timeline) -> None:
        self._runs: dict[str, dict[Line, list[Entry]]] = {}
        """For each version, in the order of their first runs."""
        self._spellings: dict[str, str] = {}
        self._starts: dict[str, int] = {}
        self._positions = {entry: at for at, entry in enumerate(timeline.entries.values())}
        self._lines: dict[tuple[str, str | None], Line] = {}
        self._successors: dict[Line, list[Line]] = {}
        for suite in timeline.suites.values():
            for line in suite.lines:
                self._lines[suite.name, line.variant] = line
                if line.predecessor:
                    self._successors.setdefault(line.predecessor.line, []).append(line)
        released: dict[str, int] = {}
        for entry, position in self._positions.items():
            facts = entry.run.facts
            if facts.version is None or (entry.branch and not facts.release):
                continue
            version = self._spellings.setdefault(version_key(facts.version), facts.version)
            line = self._lines.get((entry.run.suite, entry.line.variant), entry.line)
            self._runs.setdefault(version, {}).setdefault(line, []).append(entry)
            self._starts.setdefault(version, position)
            if facts.release:
                released.setdefault(version, position)
        self._starts |= released
        self._has_marked = bool(released)
        names = list(released) or [name for name in self._runs if not _UNTAGGED.fullmatch(name)]
        self.listed = self._in_order(names)
        """The versions that the site lists, oldest first."""

    @cached_property
    def is_versioned_apart(self) -> bool:
        """Whether each of several lines has versions of its own, and no run is marked a release."""
        is_shared = any(len(runs) > 1 for runs in self._runs.values())
        lines = [line for line in self._lines.values() if line not in self._successors]
        return len(lines) > 1 and not (self._has_marked or is_shared)

    def find(self, name: str) -> str:
        """The version as the runs spell it."""
        if version_key(name) in self._spellings:
            return self._spellings[version_key(name)]
        nearest = get_close_matches(name, self._runs, _NEAREST, cutoff=0)
        hint = "; give runs a `version`, or store them with `evalpages add --version`"
        if nearest:
            hint = f"; the nearest are {', '.join(nearest)}"
        raise EvalpagesError(f"no run of the main line has the version {name!r}{hint}")

    def runs_of(self, version: str) -> dict[Line, Entry]:
        """The run that speaks for each line that has any of this version."""
        return {line: _speaking_run(runs) for line, runs in self._runs[version].items()}

    def release(self, version: str, decision_of: DecisionOf) -> Release:
        """The decision for any version, from those of its runs."""
        ordered = self.listed if version in self.listed else self._in_order([*self.listed, version])
        place = ordered.index(version)
        previous = ordered[place - 1] if place else None
        runs = []
        latest_runs = self._judged(version)
        judged = list(latest_runs.items())
        for line, latest in latest_runs.items():
            for entry in self._runs[version][line]:
                if entry.run.is_judged_too and entry is not latest:
                    judged.append((line, entry))
        for line, entry in judged:
            own = decision_of(entry)
            run = ReleaseRun(entry, own.decision, own)
            run.before = self._run_for(previous, line) if previous else None
            if run.before and run.decision != "fix_first" and not entry.run.review.decision:
                _judge_by_fall(run, fall_since(run.before, entry))
                if run.decision == "ship":
                    run.class_falls = class_falls_since(run.before, entry)
                    run.decision = "investigate" if run.class_falls else "ship"
            runs.append(run)
        release = Release(version, runs, [], previous, [], version in self.listed)
        # Where each line has versions of its own, another line's version says nothing of this one.
        if previous and not self.is_versioned_apart:
            release.missing = self._missing(version, previous)
        self._add_lines_without_a_run(release, decision_of)
        runs.sort(key=lambda run: gravity(run.decision))
        return release

    def _in_order(self, versions: list[str]) -> list[str]:
        """The versions by number, so that 1.0.1 follows 1.0; by first runs if some have none."""
        versions = sorted(versions, key=self._starts.__getitem__)
        numbers = {name: number for name in versions if (number := version_number(name))}
        if len(numbers) < len(versions):
            return versions
        return sorted(versions, key=numbers.__getitem__)

    def _judged(self, version: str) -> dict[Line, Entry]:
        """Not those of retired lines, or of lines replaced within it, unless that is all."""
        runs = self.runs_of(version)
        judged = {}
        for line, entry in runs.items():
            is_replaced = entry is line.entries[-1] and self._is_carried_on(line, version)
            if not (is_replaced or line.settings.is_retired(line.variant)):
                judged[line] = entry
        return judged or runs

    def _is_carried_on(self, line: Line, version: str) -> bool:
        """Whether a line that took over from this one has a run of the version."""
        waiting = list(self._successors.get(line, ()))
        while waiting:
            successor = waiting.pop()
            if successor in self._runs[version]:
                return True
            waiting += self._successors.get(successor, ())
        return False

    def _run_for(self, version: str, line: Line) -> Entry | None:
        runs = self._runs[version]
        while line not in runs and line.predecessor:
            line = line.predecessor.line
        return _speaking_run(runs[line]) if line in runs else None

    def _missing(self, version: str, previous: str) -> list[Line]:
        missing = []
        for line in self._judged(previous):
            is_retired = line.settings.is_retired(line.variant)
            is_excused = is_retired or self._is_carried_on(line, version)
            if line not in self._runs[version] and not is_excused:
                missing.append(line)
        return missing

    def _add_lines_without_a_run(self, release: Release, decision_of: DecisionOf) -> None:
        """Add the lines that did not run. A stopped one blocks until rerun, accepted or retired."""
        newest = max((run.entry for run in release.runs), key=self._positions.__getitem__)
        for line in self._lines.values():
            has_ended = line.settings.is_retired(line.variant) or line in self._successors
            if has_ended or line in self._runs[release.version] or line in release.missing:
                continue
            so_far = [entry for entry in line.entries if self._bears_on(entry, newest)]
            if not so_far:
                continue
            later = [entry for entry in line.entries[so_far[-1].position :] if not _version(entry)]
            if all(decision_of(entry).is_held for entry in [so_far[-1], *later]):
                own = decision_of(so_far[-1])
                last = ReleaseRun(so_far[-1], own.decision, own, is_carried=True)
                release.runs.append(last)
            else:
                release.absent.append(line)

    def _bears_on(self, entry: Entry, newest: Entry) -> bool:
        """Whether a run of another line came before a release's newest run, or along with it."""
        if _version(entry):
            own, released = version_number(_version(entry)), version_number(_version(newest))
            is_later = bool(own and released and own > released) and not self.is_versioned_apart
            return self._positions[entry] < self._positions[newest] and not is_later
        date, newest_date = entry.run.facts.date, newest.run.facts.date
        if date and newest_date:
            return date - newest_date < _SAME_BATCH
        return self._positions[entry] < self._positions[newest]


def _judge_by_fall(run: ReleaseRun, fall: Fall | None) -> None:
    if fall and not fall.measure.is_direction_unknown:
        run.fall, run.decision = fall, "fix_first"
    elif fall and not run.own.open_directions:
        run.decision, run.move = "investigate", fall


def _version(entry: Entry) -> str | None:
    return entry.run.facts.version


def _speaking_run(runs: list[Entry]) -> Entry:
    """The run that counts: the latest, unless a branch has the release or a review stops it."""
    is_cut_on_a_branch = any(entry.branch for entry in runs)
    chosen = [entry for entry in runs if entry.run.facts.release or not is_cut_on_a_branch][-1]
    for entry in reversed(runs):
        review = entry.run.review
        if review.decision:
            is_settled = bool(review.actions) and not review.open_actions
            return entry if review.decision == "fix_first" and not is_settled else chosen
    return chosen


def fall_since(before: Entry, entry: Entry) -> Fall | None:
    """The first drop that would stop the run, had it come straight after `before`.

    Each nightly may be only a little worse than the last, so that no run is stopped on the way
    down. So a release's run is also judged against its line's record as it stood at the release
    before.
    """
    if before is entry.earlier or _has_accepted_a_drop(before, entry):
        return None
    earlier = _recorded_up_to(before)
    comparison = entry.compared_with(before)
    context = RunContext(
        run=entry.run,
        settings=entry.line.settings,
        baseline=earlier[-1].run if earlier else None,
        earlier=[each.run for each in earlier],
        edited=comparison.edited,
        scores=len(entry.summary.gated_scores),
        has_rate=entry.summary.success.rate is not None,
        is_fresh=entry.measured.is_fresh_after(before.measured),
    )
    for measure in sorted(entry.summary.readings, key=attrgetter("is_direction_unknown")):
        change = comparison.change_of(measure)
        loss = -sign_of(measure) * (change.test.diff or 0) if change else 0
        is_lower = context.is_fresh or (change and loss >= change.margin / 2)
        if not is_lower or _was_rescaled(measure, before):
            continue
        track = Track(measure, Record())
        for each in earlier:
            track.record = track.record.with_run(track.values_of(each.run)[0])
        for fall in track.judge(context):
            if fall.stop and fall.stop.is_blocking:
                return fall
    return None


def class_falls_since(before: Entry, entry: Entry) -> list[ClassFall]:
    """The classes that would have fallen, had the run come straight after `before`."""
    if not entry.run.classes or before is entry.earlier or _has_accepted_a_drop(before, entry):
        return []
    runs = []
    for each in _recorded_up_to(before):
        if each.run.classes and not each.evidence.class_falls:
            runs.append(Mistakes(each.run, each.run.classes))
    return ClassRecord(runs).judge(entry.run, entry.line.settings, entry.coverage.is_sampled)


def _has_accepted_a_drop(before: Entry, entry: Entry) -> bool:
    between: Entry | None = entry
    while between and between is not before:
        if "drop" in between.evidence.accepts:
            return True
        between = between.earlier
    return False


def _recorded_up_to(last: Entry) -> list[Entry]:
    """The latest runs that joined the record since a drop was accepted, oldest first."""
    entries: list[Entry] = []
    entry: Entry | None = last
    while entry and len(entries) < LONGEST:
        if entry.evidence.is_recorded and entry.run.is_ordered:
            entries.append(entry)
        entry = None if "drop" in entry.evidence.accepts else entry.earlier
    return entries[::-1]


def _was_rescaled(measure: Measure, before: Entry) -> bool:
    for earlier in before.summary.gated_scores:
        if earlier.name == measure.name:
            if earlier.is_direction_unknown:
                earlier = structs.replace(earlier, direction=measure.direction)
            return has_other_scale(earlier, measure) or has_other_scale(measure, earlier)
    return False
