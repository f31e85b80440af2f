"""Reason 4: the run could not measure what it should have."""

from collections.abc import Iterator

from evalpages.analysis.compare.change import Change
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.model.attempts import ERRORED, item_outcome
from evalpages.model.digest import RunDigest
from evalpages.model.measures import PASS_RATE
from evalpages.model.measures.score import ScoreMeasure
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
    if run.unfinished_notice:
        yield _found("unfinished", "fix_first")
    if not run.is_ordered:
        yield _found("unordered", "investigate")
    is_mostly = coverage.is_outage or success.errored > _MOST * success.attempts
    if is_mostly or _errors_replace_passes(entry, comparison):
        items = [item for item in run.ids if item in entry.measured.exceptions]
        found = _found("not_measured", "fix_first", items)
        found.is_mostly = is_mostly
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


def _errors_replace_passes(entry: Entry, comparison: Comparison | None) -> bool:
    """Whether the run is far worse with the system's errors as failures, and only then."""
    if comparison is None or not entry.coverage.has_many_errors:
        return False
    if any(change.is_beyond_margin for change in comparison.gated):
        return False
    if entry.summary.success.rate is None:
        return any(_sink_score(comparison, change) for change in comparison.gated_scores)
    test = comparison.test_with_errors_as_fails(with_groups=False)
    return Change(PASS_RATE, test, comparison.margin).is_beyond_margin


def _sink_score(comparison: Comparison, change: Change) -> bool:
    measure = change.measure
    if comparison.is_unpaired or not isinstance(measure, ScoreMeasure):
        return False
    changes = comparison.item_changes(measure)
    for position, item in enumerate(comparison.head.ids):
        if changes[position] is None:
            before = _value_or_worst(comparison.base, measure, item)
            after = _value_or_worst(comparison.head, measure, item)
            if before is not None and after is not None:
                changes[position] = after - before
    test = comparison.test_changes(measure, change.margin, changes, with_groups=False)
    return Change(measure, test, change.margin).is_beyond_margin


def _value_or_worst(run: RunDigest, measure: ScoreMeasure, item: str) -> float | None:
    value = run.value_at(measure.name, item)
    return measure.worst if value is None and run.has_crashed_on(item) else value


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
