"""All runs, arranged into suites."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.namesakes import name_newcomer, name_runs
from evalpages.analysis.history.recurrences import Recurrences
from evalpages.analysis.history.successors import is_renamed
from evalpages.analysis.history.suite import Suite
from evalpages.model.digest import RunDigest
from evalpages.model.failure import KnownIssue
from evalpages.model.ordering import natural
from evalpages.model.settings import Settings

STALE_AFTER = timedelta(days=30)  # longer than any usual schedule

RunsBySuite = Mapping[str, Sequence[RunDigest]]
Restore = Callable[[RunsBySuite], Mapping[str, Suite]]
"""Gives, by name, the suites that an earlier build made of the first so many of these runs."""


class Timeline:
    """The whole history: every run, judged by the runs before it, in its suite and its line.

    Making one names the runs and judges them, oldest first. With `restore`, it judges only the runs
    that an earlier build has not, and the result is the same. `now` only tells which dates lie in
    the future.
    """

    def __init__(
        self,
        runs: Sequence[RunDigest],
        settings: Settings,
        now: datetime | None = None,
        known_issues: Sequence[KnownIssue] = (),
        restore: Restore | None = None,
    ) -> None:
        self.site = settings.site
        self.known_issues = known_issues
        self._now = now or datetime.now(UTC)
        self._recurrences = Recurrences()
        name_runs(runs)
        runs_by_suite = defaultdict(list)
        for run in runs:
            self._recurrences.label(run)
            if not self.site.side_branch(run.facts.branch):
                self._recurrences.remember(run)
            runs_by_suite[run.suite].append(run)
        arranged = self._arrange(runs_by_suite, restore(runs_by_suite) if restore else {})

        self.all_suites = {name: arranged[name] for name in sorted(arranged, key=natural)}
        self.suites = {name: suite for name, suite in self.all_suites.items() if suite.entries}
        """Those with a run on the main line."""
        by_id = {}
        for suite in self.all_suites.values():
            for entry in suite.entries + suite.branch_entries:
                by_id[entry.run.id] = entry
        self.entries = {run.id: by_id[run.id] for run in runs}
        """By run id, oldest first, with the runs of branches."""

    def _arrange(self, runs_by_suite: RunsBySuite, saved: Mapping[str, Suite]) -> dict[str, Suite]:
        """Each suite with all its runs judged, in the order of their first runs."""
        arranged: dict[str, Suite] = {}
        for name, runs in runs_by_suite.items():
            old_suite = _renamed_from(runs[0], arranged.values())
            suite = saved.get(name)
            if suite is None or not suite.can_catch_up(runs, old_suite):
                suite = Suite(name, self.site, self._now, old_suite)
            suite.catch_up(runs)
            suite.replaced_by = {}  # the suites that come after it say this anew
            if old_suite:
                old_suite.replaced_by |= suite.took_over
            arranged[name] = suite
        return arranged

    @property
    def current(self) -> list[Entry]:
        """The runs that `check` judges, oldest first."""
        chosen: set[Entry] = set()
        for suite in self.suites.values():
            chosen.update(suite.current)
        return [entry for entry in self.entries.values() if entry in chosen]

    def try_out(self, run: RunDigest, beside: Sequence[RunDigest]) -> Entry:
        """Judge a run as if it alone came next. `beside` are those that arrived with it."""
        suite = self.all_suites.get(run.suite) or Suite(run.suite, self.site, self._now)
        self._recurrences.label(run)
        stored = [entry.run for entry in self.entries.values()]
        name_newcomer(run, [*stored, *beside])
        peers = [other for other in beside if other.suite == run.suite and other is not run]
        return suite.try_out(run, peers)

    def stale_suites(self) -> list[Suite]:
        """Those that are still judged, but have been silent for long while others ran."""
        last_dates = {}
        for suite in self.suites.values():
            if suite.current and suite.newest.run.facts.date and not suite.is_future(suite.newest):
                last_dates[suite] = suite.newest.run.facts.date
        stale = []
        for suite, date in last_dates.items():
            if max(last_dates.values()) - date > STALE_AFTER:
                stale.append(suite)
        return stale


def _renamed_from(first_run: RunDigest, suites: Iterable[Suite]) -> Suite | None:
    for suite in suites:
        if (
            suite.entries
            and not suite.replaced_by
            and is_renamed(suite.entries[-1].line, first_run)
        ):
            return suite
    return None
