"""Each known issue over time, and the actions that reviews have left open."""

from typing import Literal, get_args

from msgspec import Struct

from evalpages.analysis.history.line import Line
from evalpages.analysis.history.timeline import Timeline
from evalpages.model.digest import RunDigest
from evalpages.model.failure import KnownIssue
from evalpages.model.review import Action

Status = Literal["overdue", "failing", "not_run", "expired", "stopped", "unmatched"]
_WORST_FIRST: tuple[Status, ...] = get_args(Status)


class IssueHistory(Struct):
    """Where one known issue has been seen, on the main line."""

    issue: KnownIssue
    position: int
    """Its place in the file of known issues."""
    items_by_run: dict[RunDigest, list[str]] = {}
    """The items that met it in each run, oldest first."""
    current: list[RunDigest] = []
    """Those of the runs that are the latest of their variant."""
    status: Status = "unmatched"

    @property
    def failures(self) -> int:
        """How many failures it has explained: one for each item and run."""
        return sum(map(len, self.items_by_run.values()))

    @property
    def failing_now(self) -> int:
        """How many failures it explains in the latest runs."""
        return sum(len(self.items_by_run[run]) for run in self.current)


def issue_histories(timeline: Timeline) -> list[IssueHistory]:
    """Each known issue's history, with those that need attention first.

    Expiry goes by the runs' dates, not by the clock.
    """
    histories = []
    for position, issue in enumerate(timeline.known_issues):
        histories.append(IssueHistory(issue, position))
    runs = _main_runs(timeline)
    for run in runs:
        for item, failure in run.failures.items():
            for position in failure.issues:
                histories[position].items_by_run.setdefault(run, []).append(item)
    current = [entry.run for entry in timeline.current]
    for history in histories:
        history.current = [run for run in current if run in history.items_by_run]
        history.status = _status(history, timeline)
    return sorted(histories, key=lambda each: (_WORST_FIRST.index(each.status), -each.failing_now))


def _status(history: IssueHistory, timeline: Timeline) -> Status:
    issue = history.issue
    if any(issue.has_expired_by(run.facts.date) for run in history.current):
        return "overdue"
    if history.current:
        return "failing"
    if any(_is_untried(history, entry.line) for entry in timeline.current):
        return "not_run"
    if any(issue.has_expired_by(entry.run.facts.date) for entry in timeline.current):
        return "expired"
    return "stopped" if history.items_by_run else "unmatched"


def _is_untried(history: IssueHistory, line: Line) -> bool:
    """Whether an item met the issue when it last ran, as after a smoke run that left it out."""
    failing: set[str] = set()
    for entry in line.entries:
        run = entry.run
        left_out = {item for item in failing if not run.attempts_at(item)}
        # What a full run lacks has left the suite, and the issue's other items speak for it.
        if left_out != failing and not entry.coverage.is_partial:
            left_out.intersection_update(run.facts.not_run)
        failing = left_out.union(history.items_by_run.get(run, ()))
    return bool(failing)


def open_actions(timeline: Timeline) -> list[tuple[RunDigest, Action]]:
    """The actions that are not done, oldest first, each with the run whose review asks for it."""
    actions = []
    for run in _main_runs(timeline):
        for action in run.review.open_actions:
            actions.append((run, action))
    return actions


def has_issues(timeline: Timeline) -> bool:
    """Whether there is a known issue or an open action to show."""
    return bool(timeline.known_issues or open_actions(timeline))


def _main_runs(timeline: Timeline) -> list[RunDigest]:
    return [entry.run for entry in timeline.entries.values() if not entry.branch]
