"""New items pull the pass rate or a score down."""

from statistics import fmean

from evalpages.analysis.comparison import Comparison
from evalpages.analysis.evidence import Evidence
from evalpages.analysis.phrases import Quote, items_are
from evalpages.analysis.rules.rule import Fired, Rule
from evalpages.analysis.scales import sign_of
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.measures.measure import Measure
from evalpages.model.measures.score import ScoreMeasure
from evalpages.model.number_formats import points


class NewFailures(Rule):
    """A comparison of shared items cannot see them."""

    name = "new_failures"
    gives = "investigate"
    task = "Review the new items that fail, and accept this run in a review if that is expected"

    def check(self, evidence: Evidence) -> Fired | None:
        measure = _pulled_down(evidence)
        if measure is None:
            return None
        usual = fmean(_known_values(evidence, measure))
        below = []
        for item in evidence.footing.new_items:
            value = evidence.run.value_at(measure.name, item)
            if value is not None and sign_of(measure) * (value - usual) < 0:
                below.append(item)
        return self.fire(below)

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        measure = _pulled_down(evidence)
        assert measure
        loss = _loss(evidence, measure)
        start = items_are(items, quote)
        if isinstance(measure, ScoreMeasure):
            size = measure.text(loss)
            return f"{start} new, and the score {quote(measure.label)} is {size} worse for it."
        size = points(loss).lstrip("+")
        return f"{start} new and failing, which costs the pass rate {size} points."


def are_far_worse(evidence: Evidence, were_already: bool) -> bool:
    """Whether the new items took the whole mean clearly below the baseline's, and still do."""
    baseline = evidence.footing.baseline
    measure = _pulled_down(evidence)
    if baseline is None or measure is None:
        return False
    if were_already:
        return True
    by_rates = Comparison(baseline.run, evidence.run, evidence.settings, is_unpaired=True)
    return by_rates.test_of(measure).verdict == "worse"


def _pulled_down(evidence: Evidence) -> Measure | None:
    """The first gated measure that the new items make worse by its margin."""
    if not evidence.footing.new_items or evidence.footing.is_fresh:
        return None
    summary = evidence.entry.summary
    for measure in summary.gated:
        loss = _loss(evidence, measure)
        if loss > EPSILON and loss >= summary.margin_of(measure, evidence.settings) - EPSILON:
            return measure
    return None


def _loss(evidence: Evidence, measure: Measure) -> float:
    known = _known_values(evidence, measure)
    if not known:
        return 0.0
    return sign_of(measure) * (fmean(known) - fmean(evidence.run.known_values(measure.name)))


def _known_values(evidence: Evidence, measure: Measure) -> list[float]:
    new_items = set(evidence.footing.new_items)
    values = evidence.run.item_values(measure.name)
    return [value for item, value in values.items() if item not in new_items]
