"""All runs, arranged into suites."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.namesakes import name_newcomer, name_runs
from evalpages.analysis.history.recurrences import Recurrences
from evalpages.analysis.history.renamed_suites import is_renamed
from evalpages.analysis.history.suite import Suite
from evalpages.model.digest import RunDigest
from evalpages.model.failure import KnownIssue
from evalpages.model.ordering import natural
from evalpages.model.settings import Settings

STALE_AFTER = timedelta(days=30)  # longer than any usual schedule


class Timeline:
    """Each run with its place in its line. `now` only tells which dates lie in the future."""

    def __init__(
        self,
        runs: Sequence[RunDigest],
        settings: Settings,
        now: datetime | None = None,
        known_issues: Sequence[KnownIssue] = (),
    ) -> None:
        self.site = settings.site
        self._now = now or datetime.now(UTC)
        runs_by_suite = defaultdict(list)
        self.known_issues = known_issues
        self._recurrences = Recurrences()
        name_runs(runs)
        for run in runs:
            self._recurrences.label(run)
            if not self.site.side_branch(run.facts.branch):
                self._recurrences.remember(run)
            runs_by_suite[run.suite].append(run)
        self.all_suites: dict[str, Suite] = {}
        self.suites: dict[str, Suite] = {}
        """Those with a run on the main line."""
        by_id = {}
        arranged: dict[str, Suite] = {}
        for name, its_runs in runs_by_suite.items():  # in the order of their first runs
            earlier = _renamed_from(its_runs[0], arranged.values())
            arranged[name] = Suite(name, its_runs, self.site, self._now, earlier)
        for name in sorted(arranged, key=natural):
            suite = self.all_suites[name] = arranged[name]
            if suite.entries:
                self.suites[name] = suite
            for entry in suite.entries + suite.branch_entries:
                by_id[entry.run.id] = entry
        self.entries = {run.id: by_id[run.id] for run in runs}
        """By run id, oldest first, with the runs of branches."""

    @property
    def current(self) -> list[Entry]:
        """The runs that `check` judges, oldest first."""
        chosen: set[Entry] = set()
        for suite in self.suites.values():
            chosen.update(suite.current)
        return [entry for entry in self.entries.values() if entry in chosen]

    def try_out(self, run: RunDigest, beside: Sequence[RunDigest]) -> Entry:
        """Judge a run as if it alone came next. `beside` are those that arrived with it."""
        suite = self.all_suites.get(run.suite) or Suite(run.suite, [], self.site, self._now)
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
