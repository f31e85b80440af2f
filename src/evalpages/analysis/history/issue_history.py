"""Each known issue over time, and the actions that reviews have left open."""

from typing import Literal

from msgspec import Struct

from evalpages.analysis.history.timeline import Timeline
from evalpages.model.digest import RunDigest
from evalpages.model.known_issue import KnownIssue
from evalpages.model.review import Action

Status = Literal["overdue", "failing", "expired", "stopped", "unmatched"]
_WORST_FIRST: tuple[Status, ...] = ("overdue", "failing", "expired", "stopped", "unmatched")


class IssueHistory(Struct):
    """Where one known issue has been seen, on the main line."""

    issue: KnownIssue
    position: int
    """In the file."""
    items_by_run: dict[RunDigest, list[str]] = {}
    """Oldest first."""
    current: list[RunDigest] = []
    """Those of the runs that are the latest of their variant."""
    status: Status = "unmatched"

    @property
    def failures(self) -> int:
        """One for each item and run."""
        return sum(map(len, self.items_by_run.values()))

    @property
    def failing_now(self) -> int:
        """The failures in the latest runs."""
        return sum(len(self.items_by_run[run]) for run in self.current)


def issue_histories(timeline: Timeline) -> list[IssueHistory]:
    """Those that need attention first. Expiry goes by the runs' dates, not by the clock."""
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
        history.status = _status(history, current)
    return sorted(histories, key=lambda each: (_WORST_FIRST.index(each.status), -each.failing_now))


def _status(history: IssueHistory, current: list[RunDigest]) -> Status:
    issue = history.issue
    if any(issue.has_expired_by(run.facts.date) for run in history.current):
        return "overdue"
    if history.current:
        return "failing"
    if any(issue.has_expired_by(run.facts.date) for run in current):
        return "expired"
    return "stopped" if history.items_by_run else "unmatched"


def open_actions(timeline: Timeline) -> list[tuple[RunDigest, Action]]:
    """Each with the run whose review asks for it, oldest first."""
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
