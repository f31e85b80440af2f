"""Reason 4: the run could not measure what it should have."""

from collections.abc import Iterable, Iterator

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.analysis.tallies import Tally
from evalpages.model.attempts import ERRORED, item_outcome
from evalpages.model.review import Decision

_MOST = 0.5  # past half, the items without a grade could turn any verdict


class Unmeasured(Finding, kw_only=True):
    """The run is incomplete, or has items with no grade or without a score."""

    tally: Tally
    """How the run's attempts ended."""
    notice: str = ""
    """What the run's file says of a crash, or of its own totals."""
    is_mostly: bool = False
    """Too little was measured, as against errors that took the place of many passes."""
    has_gated_scores: bool = False
    grader_errors: int = 0
    """How many of the errors were the grader's, and not the system's."""
    usual_error_share: float | None = None
    were_graded: bool = False
    """Earlier runs had the grade or the score that the items lack now."""
    scores: list[str] = []
    """The names of the scores that are missing."""


def findings(entry: Entry, comparison: Comparison | None) -> Iterator[Finding]:
    """Findings about what the run's file says, its errors, and grades or scores that are gone."""
    run = entry.run
    if run.unfinished_notice or run.contradicts_totals:
        rule = "contradicts_totals" if run.contradicts_totals else "unfinished"
        found = _unmeasured(entry, rule, "fix_first")
        found.notice = run.unfinished_notice or ""
        yield found
    if not run.is_ordered:
        yield _unmeasured(entry, "unordered", "investigate")
    yield from _missing_grades(entry)


def _unmeasured(entry: Entry, rule: str, gives: Decision, items: Iterable[str] = ()) -> Unmeasured:
    tally = entry.summary.success
    return Unmeasured(rule=rule, reason="not_measured", gives=gives, items=list(items), tally=tally)


def _missing_grades(entry: Entry) -> Iterator[Finding]:
    """One finding if too little was measured, and else one for each kind of gap."""
    run, coverage, success = entry.run, entry.coverage, entry.summary.success
    is_mostly = coverage.is_outage or success.errored > _MOST * success.attempts
    if is_mostly or any(fall.is_for_errors for fall in entry.evidence.falls):
        items = [item for item in run.ids if item in entry.measured.exceptions]
        found = _unmeasured(entry, "not_measured", "fix_first", items)
        found.is_mostly = is_mostly
        found.has_gated_scores = bool(entry.summary.gated_scores)
        found.cause = None if is_mostly else "drop"
        yield found
        return
    if coverage.has_many_errors:
        rows = zip(run.ids, run.attempts, strict=True)
        errored = [item for item, attempts in rows if ERRORED in attempts]
        found = _unmeasured(entry, "errors", "investigate", errored)
        found.grader_errors = sum(run.grader_errors.values())
        found.usual_error_share = coverage.usual_error_share
        yield found
    ungraded = coverage.ungraded or _unscored_from_the_start(entry)
    if ungraded:
        found = _unmeasured(entry, "ungraded", "investigate", ungraded)
        found.cause = "suite"
        found.were_graded = bool(coverage.ungraded) and not coverage.is_fresh
        yield found
    if coverage.missing_scores:
        without_the_first = next(iter(coverage.missing_scores.values()))
        found = _unmeasured(entry, "score_missing", "investigate", without_the_first)
        found.cause = "suite"
        found.were_graded = not coverage.is_fresh
        found.scores = list(coverage.missing_scores)
        yield found


def _unscored_from_the_start(entry: Entry) -> list[str]:
    """The items that never had a grade, if there are too many.

    A rerun clears a fifth of the items being unscored; only accepting clears most being so.
    """
    run = entry.run
    unscored = []
    for item in sorted(entry.measured.exceptions, key=run.positions.__getitem__):
        if item_outcome(run.attempts_at(item)) in ("scored", "unscored"):
            unscored.append(item)
    if entry.coverage.yardstick is None:
        lacking = unscored + run.facts.not_run
        share = len(lacking) / (len(run.ids) + len(run.facts.not_run))
        return lacking if share > entry.line.settings.thresholds.dropped_share else []
    accepted = entry.evidence.last_accepted.get("suite")
    if accepted and len(accepted.measured.exceptions) > _MOST * len(accepted.run.ids):
        return []
    return unscored if len(unscored) > _MOST * len(run.ids) else []
