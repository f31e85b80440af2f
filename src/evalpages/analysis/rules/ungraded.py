"""Items that should have a grade have none."""

from evalpages.analysis.entry import Entry
from evalpages.analysis.evidence import Evidence
from evalpages.analysis.gate.coverage import newly_lacking
from evalpages.analysis.phrases import Quote, items_are
from evalpages.analysis.rules.rule import Fired, Rule
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.attempts import item_outcome
from evalpages.model.measures import PASS_RATE
from evalpages.model.measures.score import COLUMN_PREFIX, LONE_SCORE

_MOST = 0.5  # past half, the pass rate speaks for the smaller part of the run


class Ungraded(Rule):
    """Items are unscored that used to be graded, or most of the run is."""

    name = "ungraded"
    gives = "investigate"
    task = "Find out why the items were not scored, or accept this run in a review"

    def check(self, evidence: Evidence) -> Fired | None:
        items = _newly_unscored(evidence) or _unscored_from_the_start(evidence)
        return self.fire(items) if items else None

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        if _newly_unscored(evidence) and not evidence.footing.is_fresh:
            return f"{items_are(items, quote)} without a grade, and used to have one."
        return f"{items_are(items, quote)} without a grade, so the results cover only the rest."

    def bars_baseline(self, evidence: Evidence) -> bool:
        return bool(_newly_unscored(evidence))


def _newly_unscored(evidence: Evidence) -> list[str]:
    yardstick = evidence.footing.yardstick
    if yardstick is None:
        return []
    unscored = evidence.footing.gaps.unscored + _left_with_only_scores(evidence, yardstick)
    if not unscored:
        return []
    thresholds = evidence.thresholds
    share = len(unscored) / yardstick.measured.count
    are_many = len(unscored) >= thresholds.unscored_count
    are_many = are_many and share > thresholds.unscored_share + EPSILON
    if are_many or not evidence.yardstick_critical.isdisjoint(unscored):
        return unscored
    return []


def _left_with_only_scores(evidence: Evidence, yardstick: Entry) -> list[str]:
    """Items that lost their grade. Their other scores must not excuse that."""
    run = evidence.run
    if not run.score_columns or not evidence.success.unscored:
        return []
    suspects = list(yardstick.run.pass_shares())
    if evidence.footing.is_fresh:
        most_share = evidence.thresholds.dropped_share
        lacking = newly_lacking(yardstick.measured, evidence.entry.measured, PASS_RATE, most_share)
        suspects = lacking or suspects
    columns = _columns_in_place_of_the_grade(evidence, yardstick)
    items = []
    for item in suspects:
        is_unscored = item in evidence.entry.measured and evidence.pass_share(item) is None
        if is_unscored and all(run.value_at(column, item) is None for column in columns):
            items.append(item)
    return items


def _columns_in_place_of_the_grade(evidence: Evidence, yardstick: Entry) -> list[str]:
    """A lone score gave the grade while it was 0 or 1, and verdict columns while they agreed."""
    columns = [COLUMN_PREFIX + LONE_SCORE]
    if any(notice.kind == "verdicts_differ" for notice in evidence.run.facts.typed_notices):
        grades = yardstick.run.pass_shares()
        for measure in evidence.entry.summary.gated_scores:
            if yardstick.run.item_values(measure.name) == grades:
                columns.append(measure.name)
    return columns


def _unscored_from_the_start(evidence: Evidence) -> list[str]:
    """A rerun clears a fifth of the items being unscored; only a review clears most being so."""
    run = evidence.run
    unscored = []
    for item in sorted(evidence.entry.measured.exceptions, key=run.positions.__getitem__):
        if item_outcome(run.attempts_at(item)) in ("scored", "unscored"):
            unscored.append(item)
    if evidence.footing.yardstick is None:
        lacking = unscored + run.facts.not_run
        size = len(run.ids) + len(run.facts.not_run)
        if len(lacking) > (evidence.thresholds.dropped_share + EPSILON) * size:
            return lacking
        return []
    accepted = evidence.footing.last_accepted
    if accepted and len(accepted.measured.exceptions) > _MOST * len(accepted.run.ids):
        return []
    return unscored if len(unscored) > _MOST * len(run.ids) else []
