"""The timeline kept in the cache, so that a build or a check judges only the runs that are new.

A saved suite is used only while the code, the settings and every run that it has judged are as they
were. Anything else, such as a new review of an old run, has that suite judged again from its start.
"""

import hashlib
from collections.abc import Callable, Sequence
from copy import copy
from datetime import UTC, datetime

import msgspec
from msgspec import Struct, structs

from evalpages.analysis.history.packing import UnpackingError, pack, unpack
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import RunsBySuite, Timeline
from evalpages.loading.project import Project
from evalpages.model.digest import RunDigest
from evalpages.model.failure import KnownIssue
from evalpages.model.settings import Settings, SiteSettings
from evalpages.store.cache import Cache, code_version, key_for

# Later runs change these in earlier ones, and judging reads none. Every other field counts.
UNJUDGED_FIELDS = (
    *("settled_name", "has_namesake", "other_ids", "is_judged_too"),
    *("is_past", "source_hash", "cached_results"),
)
_NO_VALUES = dict.fromkeys(UNJUDGED_FIELDS)

_RunHash = Callable[[RunDigest], bytes]


class _Family(Struct):
    """A saved suite, with those that go on from it under other names and so hold parts of it."""

    run_counts: dict[str, int]
    """By suite, how many of its runs have been judged."""
    fingerprint: str
    """Of all those runs."""
    packed: bytes


def hash_of_run(run: RunDigest) -> bytes:
    """A hash of a run as it is judged: with its review, its place and what later files settled."""
    return hashlib.sha256(msgspec.msgpack.encode(structs.replace(run, **_NO_VALUES))).digest()


def timeline_key(settings: Settings) -> str:
    """The key of the cache's entry that holds the timeline."""
    # Not the encoded settings: those leave defaults out by identity, which a worker's copy loses.
    return key_for("timeline", code_version(), repr(settings.site))


def timeline_of(
    runs: Sequence[RunDigest],
    settings: Settings,
    cache: Cache,
    known_issues: Sequence[KnownIssue] = (),
    *,
    save: bool = False,
    run_hash: _RunHash = hash_of_run,
) -> Timeline:
    """The runs' timeline, brought forward from the cache's.

    `save` is for a build to ask, once. A build hashes each run again, and so lends a `run_hash`
    that remembers.
    """
    if not cache.is_kept:
        return Timeline(runs, settings, known_issues=known_issues)
    now = datetime.now(UTC)
    key = timeline_key(settings)
    site = _copy_of(settings.site)
    saved = _SavedSuites(cache.get(key, list[_Family]) or [], site, now, run_hash)
    timeline = Timeline(
        runs, structs.replace(settings, site=site), now, known_issues, saved.restore
    )
    if save:
        families = saved.brought_up_to(timeline)
        if families != saved.families:
            cache.put(key, families)
    return timeline


def read_timeline(project: Project, runs: Sequence[RunDigest]) -> Timeline:
    """The same for a command that is no build: it reads the project's cache, and never writes."""
    return timeline_of(runs, project.settings, Cache(project.cache_folder, is_writable=False))


class _SavedSuites:
    """The cache's suites, matched with the runs of one build or command."""

    def __init__(
        self, families: list[_Family], site: SiteSettings, now: datetime, run_hash: _RunHash
    ) -> None:
        self.families = families
        self._shared = [now, site, *site.suites.values()]
        """What suites hold besides their runs, and is never saved with them."""
        self._runs: RunsBySuite = {}
        self._restored: dict[Suite, _Family] = {}
        self._run_hash = run_hash

    def restore(self, runs: RunsBySuite) -> dict[str, Suite]:
        """The saved suites whose runs are unchanged, by name."""
        self._runs = runs
        for family in self.families:
            covered = self._first_runs(family.run_counts)
            if self._fingerprint(covered) != family.fingerprint:
                continue
            try:
                suites = unpack(family.packed, [*self._shared, *covered])
            except UnpackingError:
                continue
            self._restored |= dict.fromkeys(suites, family)
        return {suite.name: suite for suite in self._restored}

    def brought_up_to(self, timeline: Timeline) -> list[_Family]:
        """What to save of a timeline that has just been made."""
        return [self._family(suites) for suites in _families_in(timeline)]

    def _family(self, suites: list[Suite]) -> _Family:
        run_counts = {suite.name: suite.run_count for suite in suites}
        earlier = self._restored.get(suites[0])
        are_all_restored = all(suite in self._restored for suite in suites)
        if earlier and are_all_restored and earlier.run_counts == run_counts:
            return earlier
        for suite in suites:
            for entry in suite.entries + suite.branch_entries:
                entry.work_out_figures()
        runs = self._first_runs(run_counts)
        packed = pack(suites, [*self._shared, *runs])
        return _Family(run_counts, self._fingerprint(runs), packed)

    def _first_runs(self, run_counts: dict[str, int]) -> list[RunDigest]:
        runs: list[RunDigest] = []
        for name, count in run_counts.items():
            runs += self._runs.get(name, [])[:count]
        return runs

    def _fingerprint(self, runs: list[RunDigest]) -> str:
        return key_for([self._run_hash(run) for run in runs])


def _copy_of(site: SiteSettings) -> SiteSettings:
    """Forged bytes could change the settings that they are given, and the real ones name files."""
    twin = copy(site)
    twin.suites = {name: copy(suite) for name, suite in site.suites.items()}
    return twin


def _families_in(timeline: Timeline) -> list[list[Suite]]:
    """The suites, with each that was renamed beside the one that it goes on from."""
    by_first: dict[Suite, list[Suite]] = {}
    for suite in timeline.all_suites.values():
        first = suite
        while first.renamed_from:
            first = first.renamed_from
        by_first.setdefault(first, []).append(suite)
    return list(by_first.values())
