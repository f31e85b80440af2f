"""The settings `publish.keep` and `publish.traces`: what the site leaves out of older runs.

They apply as pages are written, so a run that grows old is not read again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from msgspec import structs

from evalpages.analysis.compare.leading_scores import worst_items
from evalpages.analysis.gate.releases import Releases
from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.timeline import Timeline
from evalpages.loading.project import Project
from evalpages.model.attempts import ERRORED, FAILED, SCORED, outcome_of
from evalpages.model.digest import RunDigest
from evalpages.model.run import Result
from evalpages.model.settings import Publish
from evalpages.site.saved_timeline import read_timeline
from evalpages.store.attachments import stored_files
from evalpages.store.result_store import ResultStore, cached_results_of
from evalpages.store.withholding import withhold_result

_WORST_KEPT = 5  # of each score: as many as a run's page lists


class TrimmedResult(Result, kw_only=True):
    """An attempt of an older run, without the text and the files that it had."""


class Retention:
    """Which runs are published whole, and what is left of the others."""

    def __init__(self, with_traces: set[str], older: dict[str, Entry]) -> None:
        """`with_traces` and `older` go by run id. The older runs drop the text of their passes."""
        self._with_traces = with_traces
        self._older = older
        self._last_passes = _last_passes({each.line for each in older.values() if not each.branch})
        self._worst_items = lru_cache(maxsize=None)(self._find_worst_items)

    def is_whole(self, run: RunDigest) -> bool:
        """Whether the run's passes keep their text."""
        return run.id not in self._older or not run.is_stored

    def has_traces(self, run: RunDigest) -> bool:
        """Whether the attempts that keep their text keep their traces too."""
        return run.id in self._with_traces

    def fingerprint(self, run: RunDigest) -> list[list[str]] | None:
        """All that `published` depends on besides the run itself, for the keys of the cache."""
        if self.is_whole(run):
            return None
        return [sorted(self._worst_items(run)), sorted(self._last_passes[run.id])]

    def published(self, run: RunDigest, attempts: list[Result]) -> list[Result]:
        """One item's attempts as the site shows them."""
        if self.is_whole(run):
            return attempts
        return [self._trimmed(run, result) for result in attempts]

    def files(self, run: RunDigest, store: ResultStore) -> set[str]:
        """The names of the attached files that the run's published attempts show."""
        cached = cached_results_of(run)
        names = set(cached.files)
        if self.has_traces(run):
            names.update(cached.trace_files)
        if self.is_whole(run) or not names:
            return names
        kept = self._worst_items(run) | self._last_passes[run.id] | run.corrections.keys()
        positions = [run.positions[item] for item in kept]
        for position, outcomes in enumerate(run.attempts):
            if FAILED in outcomes or ERRORED in outcomes:
                positions.append(position)
        attachments = []
        for attempts in store.fetch(run, positions):
            for result in self.published(run, attempts):
                attachments += result.attachments
                if self.has_traces(run):
                    for turn in result.trace:
                        attachments += turn.attachments
        return names.intersection(map(stored_files.name_of, attachments))

    def _trimmed(self, run: RunDigest, result: Result) -> Result:
        if outcome_of(result) == ERRORED or (result.id in run.failures and not result.passed):
            return result
        if result.id in run.corrections:
            return result
        if result.passed and result.id in self._last_passes[run.id]:
            return result
        if outcome_of(result) == SCORED and result.id in self._worst_items(run):
            return result
        numbers = withhold_result(result, "failures")
        if numbers == result:
            return result
        return TrimmedResult(**structs.asdict(numbers))

    def _find_worst_items(self, run: RunDigest) -> set[str]:
        """The worst items by each score, which stand in for failures where nothing fails."""
        items: set[str] = set()
        for measure in self._older[run.id].summary.scores:
            scored = [item for item in worst_items(run, measure) if SCORED in run.attempts_at(item)]
            items.update(scored[:_WORST_KEPT])
        return items


class PublishedItems:
    """Runs' results with only the text that the site has, for outputs other than pages."""

    def __init__(self, project: Project, store: ResultStore) -> None:
        self._store = store
        self._publish = project.settings.site.publish
        self._retention = None
        if self._publish.keep is not None or self._publish.traces is not None:
            timeline = read_timeline(project, project.readable_runs())
            self._retention = site_retention(timeline, Releases(timeline), self._publish)

    def of_run(self, run: RunDigest) -> Iterator[list[Result]]:
        """Each item's attempts. A run that is not stored counts as the latest."""
        has_traces = self._publish.traces != 0
        if self._retention and run.is_stored:
            has_traces = self._retention.has_traces(run)
        for attempts in self._store.fetch(run, range(len(run.ids))):
            if self._retention:
                attempts = self._retention.published(run, attempts)
            if not has_traces:
                attempts = [structs.replace(result, trace=[]) for result in attempts]
            yield attempts


def _last_passes(lines: set[Line]) -> defaultdict[str, set[str]]:
    """By run id, the items that still fail and last passed there: a failure is read beside it."""
    passes = defaultdict(set)
    for line in lines:
        failing: set[str] = set()
        run_later: set[str] = set()
        for entry in reversed(line.entries):  # a smoke run leaves other items as they stood
            failing.update(entry.run.failures.keys() - run_later)
            run_later.update(entry.run.ids)
            if not entry.coverage.is_partial:
                break
        for item in failing:
            position = line.history(item).last_pass(len(line.entries) - 1)
            if position is not None:
                passes[line.entries[position].run.id].add(item)
    return passes


def site_retention(timeline: Timeline, releases: Releases, publish: Publish) -> Retention:
    """The retention that the settings give to a whole history."""
    older = older_runs(timeline, releases, publish.keep)
    return Retention(_latest_runs(timeline, publish.traces), older)


def older_runs(timeline: Timeline, releases: Releases, keep: int | None) -> dict[str, Entry]:
    """By id, the runs that drop the text of their passes."""
    whole = _latest_runs(timeline, keep) | _release_runs(timeline, releases)
    return {run_id: entry for run_id, entry in timeline.entries.items() if run_id not in whole}


def _latest_runs(timeline: Timeline, latest: int | None) -> set[str]:
    """The ids of each line's `latest` runs; of all runs when there is no such limit."""
    ids = set()
    # A branch's run is the last of a line of its own, so every later run of its variant ages it.
    later_runs: Counter[tuple[str, str | None]] = Counter()
    for entry in reversed(timeline.entries.values()):
        variant = (entry.run.suite, entry.line.variant)
        later_runs[variant] += 1
        place_from_end = len(entry.line.entries) - entry.position
        if entry.branch:
            place_from_end = later_runs[variant]
        if latest is None or place_from_end <= latest:
            ids.add(entry.run.id)
    return ids


def _release_runs(timeline: Timeline, releases: Releases) -> set[str]:
    """The ids of the runs on the newest release's page, and of those that were marked as it.

    Not of every run with its version, which a year of nightly runs may share.
    """
    ids: set[str] = set()
    version = None
    if releases.listed:
        version = releases.listed[-1]
        ids.update(entry.run.id for entry in releases.runs_of(version).values())
    marked: dict[Line, str] = {}
    for entry in timeline.entries.values():
        facts = entry.run.facts
        if facts.release and facts.version in (version, None) and not entry.branch:
            marked[entry.line] = entry.run.id
    return ids.union(marked.values())
