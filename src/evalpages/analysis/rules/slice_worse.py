"""One case type or tag got worse."""

from evalpages.analysis.comparison import Comparison
from evalpages.analysis.evidence import Evidence
from evalpages.analysis.phrases import Quote
from evalpages.analysis.rules.rule import Fired, Rule
from evalpages.analysis.slices import Slice, slice_positions


class SliceWorse(Rule):
    """A slice is worse, allowing for how many slices were checked."""

    name = "slice_worse"
    gives = "investigate"
    task = "Check the items that broke in that slice"

    def check(self, evidence: Evidence) -> Fired | None:
        comparison = evidence.comparison
        if comparison is None:
            return None
        members = set()
        for each in _worse_slices(comparison):
            for position in slice_positions(evidence.run)[each]:
                members.add(evidence.run.ids[position])
        if not members:
            return None
        return self.fire([item for item in comparison.broke if item in members])

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        assert evidence.comparison
        names = ", ".join(quote(each.name) for each in _worse_slices(evidence.comparison))
        return f"The pass rate of {names} items fell by more than noise."


def _worse_slices(comparison: Comparison) -> list[Slice]:
    return [each.slice for each in comparison.slices if each.test.verdict == "worse"]
