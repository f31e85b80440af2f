"""Many items fell, in too few groups for the test over groups to say so."""

from evalpages.analysis.comparison import Comparison
from evalpages.analysis.evidence import Evidence
from evalpages.analysis.phrases import Quote, subject
from evalpages.analysis.rules.rule import Fired, Rule
from evalpages.analysis.scales import sign_of
from evalpages.analysis.stats.bounded import bounded_test
from evalpages.analysis.stats.paired import Paired, paired_test
from evalpages.analysis.stats.rates import EPSILON, group_count
from evalpages.model.measures.measure import Measure
from evalpages.model.measures.score import ScoreMeasure
from evalpages.model.number_formats import count

_FEWEST_GROUPS = 5  # with fewer, even a fall in every item is hardly ever more than noise


class FewGroups(Rule):
    """`group` was used for a category, say, which would otherwise switch the comparison off."""

    name = "few_groups"
    gives = "fix_first"
    task = "Fix the items that broke, and give a category as a tag and not as a group"
    is_barring = True

    def check(self, evidence: Evidence) -> Fired | None:
        found = _worse_by_items(evidence)
        if found is None:
            return None
        assert evidence.comparison
        measure, is_beyond_margin = found
        return self.fire(evidence.comparison.falls(measure), is_milder=not is_beyond_margin)

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        found = _worse_by_items(evidence)
        assert found
        groups = count(group_count(evidence.run.groups), "group")
        return (
            f"{subject(found[0], quote)} is worse item by item, "
            f"which a test over only {groups} cannot show."
        )


def _worse_by_items(evidence: Evidence) -> tuple[Measure, bool] | None:
    """The first such measure, and whether its whole interval is a loss beyond the margin."""
    comparison = evidence.comparison
    if comparison is None or not 0 < group_count(evidence.run.groups) < _FEWEST_GROUPS:
        return None
    if comparison.is_unpaired or comparison.worse_measures:
        return None
    for measure in evidence.entry.summary.gated:
        margin = evidence.entry.summary.margin_of(measure, evidence.settings)
        test = _ungrouped_test(comparison, measure, margin)
        if test.verdict == "worse":
            best = max(sign_of(measure) * (end or 0) for end in (test.lo, test.hi))
            return measure, best < -margin - EPSILON
    return None


def _ungrouped_test(comparison: Comparison, measure: Measure, margin: float) -> Paired:
    changes = [change for change in comparison.item_changes(measure) if change is not None]
    if isinstance(measure, ScoreMeasure):
        return bounded_test(changes, measure.width, margin, measure.higher_is_better)
    return paired_test(changes, margin)
