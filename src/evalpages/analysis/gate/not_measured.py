"""Reason 4: the run could not measure what it should have."""

from collections.abc import Iterator

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.model.attempts import ERRORED, item_outcome
from evalpages.model.review import Decision

_MOST = 0.5  # past half, the items without a grade could turn any verdict


class Unmeasured(Finding, kw_only=True):
    """Items that have no grade, or lack a score."""

    is_mostly: bool = False
    """Too little was measured, as against errors that took the place of many passes."""
    were_graded: bool = False
    scores: list[str] = []


def findings(entry: Entry, comparison: Comparison | None) -> Iterator[Finding]:
    """What its file says, errors, and grades or scores that are gone."""
    run, coverage, success = entry.run, entry.coverage, entry.summary.success
    if run.contradicts_totals:
        yield _found("contradicts_totals", "fix_first")
    elif run.unfinished_notice:
        yield _found("unfinished", "fix_first")
    if not run.is_ordered:
        yield _found("unordered", "investigate")
    is_mostly = coverage.is_outage or success.errored > _MOST * success.attempts
    if is_mostly or any(fall.is_for_errors for fall in entry.evidence.falls):
        items = [item for item in run.ids if item in entry.measured.exceptions]
        found = _found("not_measured", "fix_first", items)
        found.is_mostly = is_mostly
        found.cause = None if is_mostly else "drop"
        yield found
        return
    if coverage.has_many_errors:
        rows = zip(run.ids, run.attempts, strict=True)
        yield _found("errors", "investigate", [item for item, each in rows if ERRORED in each])
    ungraded = coverage.ungraded or _unscored_from_the_start(entry)
    if ungraded:
        found = _found("ungraded", "investigate", ungraded)
        found.cause = "suite"
        found.were_graded = bool(coverage.ungraded) and not coverage.is_fresh
        yield found
    if coverage.missing_scores:
        found = _found("score_missing", "investigate", next(iter(coverage.missing_scores.values())))
        found.cause = "suite"
        found.were_graded = not coverage.is_fresh
        found.scores = list(coverage.missing_scores)
        yield found


def _found(rule: str, gives: Decision, items: list[str] | None = None) -> Unmeasured:
    return Unmeasured(rule=rule, reason="not_measured", gives=gives, items=items or [])


def _unscored_from_the_start(entry: Entry) -> list[str]:
    """A rerun clears a fifth of the items being unscored; only accepting clears most being so."""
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
