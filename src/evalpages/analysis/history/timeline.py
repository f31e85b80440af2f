"""All runs, named and arranged into suites."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.successors import is_renamed
from evalpages.analysis.history.suite import Suite
from evalpages.model.digest import RunDigest
from evalpages.model.failure import Failure, KnownIssue, message_of
from evalpages.model.ordering import natural
from evalpages.model.review import ItemReview
from evalpages.model.settings import Settings

STALE_AFTER = timedelta(days=30)  # longer than any usual schedule

RunsBySuite = Mapping[str, Sequence[RunDigest]]
Restore = Callable[[RunsBySuite], Mapping[str, Suite]]
"""Gives, by name, the suites that an earlier build made of the first so many of these runs."""
_SameFailure = tuple[str, int]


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
        self._earlier_reviews = _EarlierReviews()
        _name_runs(runs)
        runs_by_suite = defaultdict(list)
        for run in runs:
            self._earlier_reviews.label(run)
            if not self.site.side_branch(run.facts.branch):
                self._earlier_reviews.remember(run)
            runs_by_suite[run.suite].append(run)
        arranged = self._arrange(runs_by_suite, restore(runs_by_suite) if restore else {})

        self.all_suites = {name: arranged[name] for name in sorted(arranged, key=natural)}
        self.suites = {name: suite for name, suite in self.all_suites.items() if suite.entries}
        """The suites that have a run on the main line."""
        by_id = {}
        for suite in self.all_suites.values():
            for entry in suite.entries + suite.branch_entries:
                by_id[entry.run.id] = entry
        self.entries = {run.id: by_id[run.id] for run in runs}
        """Every run's entry by its id, oldest first, with the runs of branches."""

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
        self._earlier_reviews.label(run)
        stored = [entry.run for entry in self.entries.values()]
        _name_newcomer(run, [*stored, *beside])
        peers = [other for other in beside if other.suite == run.suite and other is not run]
        return suite.try_out(run, peers)

    def stale_suites(self) -> list[Suite]:
        """The suites that are still judged, but have been silent for long while others ran."""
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
    """The suite that a new one is under another name, if there is one."""
    for suite in suites:
        if (
            suite.entries
            and not suite.replaced_by
            and is_renamed(suite.entries[-1].line, first_run)
        ):
            return suite
    return None


class _EarlierReviews:
    """What reviews have said of failures, to be shown again when an item fails in the same way.

    Runs are given oldest first, so none learns from a later one.
    """

    def __init__(self) -> None:
        self._by_item: dict[tuple[str, str], dict[_SameFailure, tuple[str, ItemReview]]] = {}

    def label(self, run: RunDigest) -> None:
        """Give each failure that has no review of its own the latest one of the same failure."""
        if not self._by_item:
            return
        for item, failure in run.failures.items():
            reviewed = self._by_item.get((run.suite, item))
            if not reviewed or failure.note:
                continue
            earlier = reviewed.get(_kind(failure))
            if earlier:
                failure.reviewed_in, failure.note = earlier
                failure.adopt_layer(failure.note.layer, "in an earlier review")

    def remember(self, run: RunDigest) -> None:
        """Keep what the run's own review says of its failures."""
        for item in run.review.items:
            failure = run.failures.get(item)
            if failure and failure.note and not failure.reviewed_in:
                reviewed = self._by_item.setdefault((run.suite, item), {})
                reviewed[_kind(failure)] = run.name, failure.note


def _kind(failure: Failure) -> _SameFailure:
    return message_of(failure), failure.withheld_checksum


def _name_runs(runs: Sequence[RunDigest]) -> None:
    """Give each run, oldest first, the shortest name that no other in its suite could have."""
    by_suite = defaultdict(list)
    for run in runs:
        by_suite[run.suite].append(run)
    for its_runs in by_suite.values():
        _name_in_suite(its_runs)
    bearers = Counter(run.name for run in runs)
    for run in runs:
        run.has_namesake = bearers[run.name] > 1


def _name_newcomer(run: RunDigest, others: Iterable[RunDigest]) -> None:
    """Name a run that is judged against the others and leaves their names as they are."""
    taken = set()
    for other in others:
        if other is run:
            continue
        if other.suite == run.suite:
            taken.add(other.name)
        else:
            run.has_namesake = True  # it may be listed beside runs of that suite
    names = run.possible_names()
    free = [name for name in names if name not in taken]
    run.settled_name = free[0] if free else _numbered(names[-1], taken)


def _name_in_suite(runs: list[RunDigest]) -> None:
    choices = {run: run.possible_names() for run in runs}
    claims: Counter[str] = Counter()
    for names in choices.values():
        claims.update(set(names))
    taken = set()
    alike = []
    for run, names in choices.items():
        own = [name for name in names if claims[name] == 1]
        if own:
            run.settled_name = own[0]
            taken.add(own[0])
        else:
            alike.append(run)
    for run in alike:
        run.settled_name = _numbered(choices[run][-1], taken)
        taken.add(run.settled_name)


def _numbered(name: str, taken: set[str]) -> str:
    """The name or, if it is taken, the name with the first number that is not."""
    numbered, number = name, 1
    while numbered in taken:
        number += 1
        numbered = f"{name} ({number})"
    return numbered
