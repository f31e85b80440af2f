"""A score is gone from many items."""

from evalpages.analysis.evidence import Evidence
from evalpages.analysis.gate.coverage import newly_lacking
from evalpages.analysis.phrases import Quote, listed
from evalpages.analysis.rules.rule import Fired, Rule
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.number_formats import count


class ScoreMissing(Rule):
    """Many of the items that had it in the yardstick are present without it."""

    name = "score_missing"
    gives = "investigate"
    task = "Find out why the score is missing, or accept this run in a review"
    is_barring = True

    def check(self, evidence: Evidence) -> Fired | None:
        items_by_score = list(_missing(evidence).values())
        return self.fire(items_by_score[0]) if items_by_score else None

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        first, *others = _missing(evidence)
        sentence = f"The score {quote(first)} is missing from {count(len(items), 'item')}"
        sentence += " of this sample." if evidence.footing.is_fresh else " that had it."
        if others:
            sentence += f" Also missing: {listed(others, quote)}."
        return sentence


def _missing(evidence: Evidence) -> dict[str, list[str]]:
    """By score. Items that have nothing at all are left to the rules on errors and grades."""
    yardstick = evidence.footing.yardstick
    if yardstick is None:
        return {}
    run = evidence.run
    missing = {}
    for measure in yardstick.summary.gated_scores:
        column = run.score_columns.get(measure.label)
        if column and column.count == len(run.ids):
            continue
        had = yardstick.run.item_values(measure.name)
        has = run.item_values(measure.name)
        lacking = [item for item in had if item in evidence.entry.measured and item not in has]
        most_share = evidence.thresholds.dropped_share
        if len(lacking) / len(had) > most_share + EPSILON:
            missing[measure.label] = lacking
        elif evidence.footing.is_fresh:
            lacking = newly_lacking(
                yardstick.measured, evidence.entry.measured, measure, most_share
            )
            if lacking:
                missing[measure.label] = lacking
    return missing
