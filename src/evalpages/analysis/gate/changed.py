"""Reason 5: the suite or its grading changed, so the history may not speak for this run."""

from collections.abc import Iterator
from statistics import fmean

from evalpages.analysis.compare.causes import Causes, changed_grading, moved_by_regrading
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.analysis.judge_checks import check_judge
from evalpages.analysis.scales import turned_values
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.measures import Measure
from evalpages.model.review import Cause
from evalpages.model.scores import LONE_SCORE


class Changed(Finding, kw_only=True):
    """A change of the items or of the grading. It only ever gives investigate."""

    loss: float = 0
    """What new items cost the measure."""
    parts: list[str] = []
    """The parts of the grading that differ, or the judge's faults."""
    before: Measure | None = None
    """The rescaled score as the line had it before."""
    is_partial: bool = False
    """The run lacks so many items that it is only a part of the suite."""
    has_pass_rate: bool = True


def findings(entry: Entry, comparison: Comparison | None) -> Iterator[Finding]:
    """Findings about the grading, the items and the judge. The first can explain a drop."""
    yield from _of_the_grading(entry, comparison)
    yield from _of_the_items(entry)
    if _is_first_with_something_to_judge(entry, comparison):
        failed = [item for item, share in entry.run.pass_shares().items() if share < 1]
        found = _found("first_run", "suite", failed)
        found.has_pass_rate = entry.summary.success.rate is not None
        yield found
    judge = check_judge(entry.run, entry.line.settings.thresholds)
    if judge.faults:
        found = _found("judge", None, judge.disputed)
        found.parts, found.is_the_graders = judge.faults, True
        yield found


def _found(rule: str, cause: Cause | None, items: list[str]) -> Changed:
    return Changed(rule=rule, reason="changed", gives="investigate", cause=cause, items=items)


def _of_the_grading(entry: Entry, comparison: Comparison | None) -> Iterator[Changed]:
    if comparison:
        moved = moved_by_regrading(comparison)
        parts = changed_grading(comparison.base, comparison.head)
        if moved or parts:
            found = _found("grading_changed", "grading", (moved or Causes(comparison)).regraded)
            found.parts, found.is_the_graders = parts, True
            yield found
    once_each = {before.name: (before, after) for before, after in entry.evidence.rescaled}
    for before, after in once_each.values():
        found = _found("score_rescaled", "grading", [])
        found.before, found.measure = before, after
        yield found
    for measure in entry.summary.gated_scores:
        if measure.label in entry.evidence.strays:
            found = _found("score_rescaled", "grading", entry.evidence.strays[measure.label])
            found.measure = measure
            yield found


def _of_the_items(entry: Entry) -> Iterator[Changed]:
    coverage = entry.coverage
    absent = coverage.absent
    if coverage.is_partial and not (absent or coverage.is_usual_subset) and entry.last_full:
        absent = [item for item in entry.last_full.run.ids if item not in entry.run.positions]
    if absent:
        found = _found("items_dropped", "suite", absent)
        found.is_partial = coverage.is_partial
        yield found
    new_items = set(entry.evidence.new_items)
    if not new_items or coverage.is_fresh:
        return
    # No record can speak for new items, so their pull on the mean is all there is to see.
    for measure in entry.summary.readings:
        values = turned_values(entry.run, measure)
        known = [value for item, value in values.items() if item not in new_items]
        usual = fmean(known or values.values())
        loss = usual - fmean(values.values())
        if loss <= EPSILON:
            continue
        if loss >= entry.summary.margin_of(measure, entry.line.settings) - EPSILON:
            below = [item for item, value in values.items() if item in new_items and value < usual]
            found = _found("new_failures", "suite", below)
            found.measure, found.loss = measure, loss
            yield found
            return


def _is_first_with_something_to_judge(entry: Entry, comparison: Comparison | None) -> bool:
    """Whether something failed or there are only scores, and there is no baseline or target."""
    summary = entry.summary
    if summary.success.rate is None:
        has_target = any(measure.target is not None for measure in summary.gated_scores)
        return bool(summary.gated_scores) and not has_target and comparison is None
    if entry.line.settings.target is not None or entry.class_targets or not summary.success.failed:
        return False
    if comparison is None or entry.baseline is None:
        return True
    # A baseline with only scores is none for a first pass rate, unless that is its lone score.
    return entry.baseline.summary.success.rate is None and LONE_SCORE not in comparison.scores
