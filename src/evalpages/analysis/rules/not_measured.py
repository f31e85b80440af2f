"""Too little was measured to say anything."""

from evalpages.analysis.comparison import Comparison
from evalpages.analysis.evidence import Evidence
from evalpages.analysis.phrases import Quote
from evalpages.analysis.rules.rule import Fired, Rule
from evalpages.analysis.score_changes import ScoreChange
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.attempts import ERRORED
from evalpages.model.digest import RunDigest
from evalpages.model.measures.score import ScoreMeasure
from evalpages.model.number_formats import count

_MOST = 0.5  # past half, the items without a grade could turn any verdict


class NotMeasured(Rule):
    """Most items have no grade, or errors took the place of many passes."""

    name = "not_measured"
    gives = "fix_first"
    task = "Find out why attempts got no grade, and rerun"
    is_barring = True

    def check(self, evidence: Evidence) -> Fired | None:
        if not (_lacks_most_grades(evidence) or _errors_replace_passes(evidence)):
            return None
        unmeasured = evidence.entry.measured.exceptions
        return self.fire([item for item in evidence.run.ids if item in unmeasured])

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        success = evidence.success
        if not success.items:
            return "This run has no results."
        if not _lacks_most_grades(evidence):
            errored = count(success.errored, "attempt")
            return f"{errored} errored, and with those counted as failures the run is far worse."
        gaps = []
        if success.errored or not success.blank:
            gaps.append(f"{success.errored:,} errored")
        if success.blank:
            gaps.append(f"{success.blank:,} were not scored")
        lacking = " and ".join(gaps)
        if success.scored and not evidence.entry.summary.gated_scores:
            lacking += f", and {success.scored:,} have only scores that are not judged"
        return f"Too little was measured: of {count(success.attempts, 'attempt')}, {lacking}."


def _lacks_most_grades(evidence: Evidence) -> bool:
    success = evidence.success
    if not evidence.entry.measured.count or success.errored > _MOST * success.attempts:
        return True
    yardstick = evidence.footing.yardstick
    if yardstick is None:
        return False
    gaps = evidence.footing.gaps
    return len(gaps.errored) + len(gaps.unscored) > _MOST * yardstick.measured.count


def _errors_replace_passes(evidence: Evidence) -> bool:
    comparison = evidence.comparison
    if comparison is None or evidence.is_worse or not evidence.success.errored:
        return False
    if evidence.success.rate is None:
        return any(_sink_score(comparison, change) for change in comparison.gated_scores)
    highest = comparison.test_with_errors_as_fails.hi
    return highest is not None and highest < -evidence.settings.margin - EPSILON


def _sink_score(comparison: Comparison, change: ScoreChange) -> bool:
    """Whether the score is far worse with the system's errors counted as its worst value."""
    measure = change.measure
    if change.test.verdict == "worse" or comparison.is_unpaired:
        return False
    changes = comparison.item_changes(measure)
    for position, item in enumerate(comparison.head.ids):
        if changes[position] is None:
            before = _value_or_worst(comparison.base, measure, item)
            after = _value_or_worst(comparison.head, measure, item)
            if before is not None and after is not None:
                changes[position] = after - before
    test = comparison.test_changes(measure, change.margin, changes)
    return ScoreChange(measure, test, change.margin).is_beyond_margin


def _value_or_worst(run: RunDigest, measure: ScoreMeasure, item: str) -> float | None:
    value = run.value_at(measure.name, item)
    crashed = run.attempts_at(item).count(ERRORED) > run.grader_errors.get(item, 0)
    return measure.worst if value is None and crashed else value
