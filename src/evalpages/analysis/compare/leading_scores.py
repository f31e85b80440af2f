"""The order in which a reader should meet a run's scores, and each score's items."""

from evalpages.analysis.compare.change import Change
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.scales import sign_of
from evalpages.analysis.summary import Summary
from evalpages.analysis.targets import target_miss
from evalpages.model.digest import RunDigest
from evalpages.model.scores import ScoreMeasure

_NO_NEWS = 4  # the rank of a score that did not move


def leading_changes(comparison: Comparison) -> list[Change]:
    """The scores' changes: the worst news first, then gains, then the rest in the run's order."""
    return sorted(comparison.scores.values(), key=_urgency)


def leading_scores(summary: Summary, comparison: Comparison | None) -> list[ScoreMeasure]:
    """A run's scores in that order, with a missed target straight after those that got worse."""
    changes = comparison.scores if comparison else {}

    def urgency(measure: ScoreMeasure) -> tuple[bool, float, float]:
        found: tuple[bool, float, float] = (not measure.is_gated, _NO_NEWS, 0.0)
        if measure.label in changes:
            found = _urgency(changes[measure.label])
        if measure.is_gated and target_miss(measure, summary.estimate(measure), measure.target):
            return min(found, (False, 0.5, 0.0))
        return found

    return sorted(summary.scores, key=urgency)


def _urgency(change: Change) -> tuple[bool, float, float]:
    is_aside = not change.measure.is_gated
    loss = change.loss / change.measure.width
    if change.test.verdict == "worse":
        return is_aside, 0, -loss
    if change.is_possible_loss:
        return is_aside, 1, -loss
    if change.test.verdict == "slightly_worse":
        return is_aside, 2, -loss
    if change.is_real:
        return is_aside, 3, loss
    return is_aside, _NO_NEWS, 0.0


def worst_items(run: RunDigest, measure: ScoreMeasure) -> list[str]:
    """The items that have the score, the worst first, without those at the good end."""
    values = run.item_values(measure.name)
    best = measure.best
    items = [item for item, value in values.items() if value != best]
    return sorted(items, key=values.__getitem__, reverse=sign_of(measure) < 0)
