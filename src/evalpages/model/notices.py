"""Notices: what a reader or grading has to say about a run. Code goes by their kinds."""

from typing import Literal

from evalpages.model.field_types import Record

NoticeKind = Literal[
    # The run crashed, was cancelled or never ended.
    "unfinished",
    # The file states more results, or more failures, than it holds.
    "missing_results",
    # The file states a count or a headline that its rows, as they were read, do not give.
    "contradicts_totals",
    # Such a difference that is no reason to doubt the reading, or that an earlier release stored.
    "counts_disagree",
    # Worth knowing, and no reason to doubt the run.
    "note",
    # Scores between 0 and 1 were counted as failures, for want of a pass mark.
    "partial_credit",
    # Beside results with a verdict, scores on another scale were left unscored.
    "no_pass_mark",
    # A pass mark graded attempts, and nothing says which side of it passes.
    "mark_without_direction",
    # Only in runs that were stored with it: criteria are scores, and need no rubric.
    "no_rubric",
    # Passes were left unscored, because their criteria do not add up to their totals.
    "wrong_total",
    # A table's verdict columns disagree, so each is a score and there is no pass rate.
    "verdicts_differ",
]

# These depend on the settings of the day, so they are made on each reading and never stored.
GRADING_KINDS: tuple[NoticeKind, ...] = (
    "partial_credit",
    "no_pass_mark",
    "mark_without_direction",
    "no_rubric",
    "wrong_total",
)


class Notice(Record):
    """A sentence for the top of a run's page, and its kind."""

    kind: NoticeKind
    text: str


def attempts(count: int) -> str:
    """The start of a sentence about some attempts, such as "3 attempts"."""
    if count == 1:
        return "1 attempt"
    return f"{count:,} attempts"
