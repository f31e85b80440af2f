"""Reason 3: something that people require has not passed: an item, or a review's demand."""

from collections.abc import Iterator

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.model.attempts import pass_share
from evalpages.model.digest import RunDigest


class RequiredItems(Finding, kw_only=True):
    """Items under the setting `must_pass` failed an attempt, have no grade or are absent."""

    are_all_present: bool


class OpenReview(Finding, kw_only=True):
    """An earlier review said fix first, and has an open action or an item that still fails."""

    reviewed: RunDigest


def findings(entry: Entry, comparison: Comparison | None) -> Iterator[Finding]:
    """A finding for the required items, and one for each open review, the latest first."""
    run = entry.run
    excused = set(entry.line.settings.accepted_failures)
    failing = []
    for item in entry.evidence.must_pass:
        if pass_share(run.attempts_at(item)) != 1 and item not in excused:
            failing.append(item)
    if failing:
        present = [item for item in failing if item in run.positions]
        yield RequiredItems(
            rule="must_pass",
            reason="must_pass",
            gives="fix_first",
            cause=None if present else "suite",
            items=failing,
            are_all_present=present == failing,
        )
    for reviewed, items in reversed(entry.evidence.open_reviews.items()):
        failing = [item for item in items if item in run.failures and item not in excused]
        if failing or reviewed.review.open_actions:
            yield OpenReview(
                rule="open_review",
                reason="must_pass",
                gives="investigate",
                items=failing,
                reviewed=reviewed,
            )
