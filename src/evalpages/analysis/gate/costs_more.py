"""Reason 6: the run costs more than one of the last few did."""

from collections.abc import Iterator

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.ratio import Ratio
from evalpages.model.digest import RunDigest
from evalpages.model.measures import COST

_REMINDERS = 5  # later runs that are still held to the old cost; then it is the new normal


class CostRise(Finding, kw_only=True):
    """The cost rose: its whole interval lies beyond the margin, or the run was free before."""

    cheaper: RunDigest
    ratio: Ratio


def findings(entry: Entry, comparison: Comparison | None) -> Iterator[Finding]:
    """Findings about what the run spent."""
    rise = _cost_rise(entry)
    if rise:
        yield rise


def _cost_rise(entry: Entry) -> CostRise | None:
    """A finding if the run costs clearly more than a recent full one, with no acceptance since."""
    margin = entry.line.settings.thresholds.cost_margin
    earlier = entry.last_full
    for _ in range(_REMINDERS + 1):
        if earlier is None:
            return None
        is_accepted = "cost" in earlier.evidence.accepts
        before_that = None if is_accepted else earlier.last_full
        # One cheap run, as from a warm cache, is no level to hold later runs to.
        is_level = before_that is None or _may_cost_more(entry, before_that, margin / 2)
        if is_level and _may_cost_more(entry, earlier, margin):
            ratio = entry.compared_with(earlier).ratios[COST.name]
            if ratio.verdict == "was_zero" or (ratio.lo or 0) > 1 + margin + EPSILON:
                return CostRise(
                    rule="cost_up",
                    reason="costs_more",
                    gives="investigate",
                    cause="cost",
                    measure=COST,
                    cheaper=earlier.run,
                    ratio=ratio,
                )
        earlier = before_that
    return None


def _may_cost_more(head: Entry, base: Entry, margin: float) -> bool:
    """Whether the cost might be over the margin. The averages settle most pairs without a test."""
    before, after = base.summary.mean(COST.name), head.summary.mean(COST.name)
    if before is None or after is None:
        return after is not None
    are_alike = base.run.ids == head.run.ids
    are_alike = are_alike and base.run.estimated_items == head.run.estimated_items
    return not are_alike or after > before * (1 + margin)
