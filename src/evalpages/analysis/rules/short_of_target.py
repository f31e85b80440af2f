"""What the two rules on a score's target share."""

from evalpages.analysis.evidence import Evidence
from evalpages.analysis.phrases import Quote, subject
from evalpages.analysis.rules.rule import Fired, Rule
from evalpages.analysis.score_targets import items_short_of_target, short_of_target


class ShortOfTarget(Rule):
    """Fires for the first gated score whose mean misses its target."""

    is_beyond_doubt: bool
    """Whether the whole interval must miss the target too, or must not."""

    def check(self, evidence: Evidence) -> Fired | None:
        short = short_of_target(evidence.entry.summary, self.is_beyond_doubt)
        if not short:
            return None
        return self.fire(items_short_of_target(evidence.run, short[0]))

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        summary = evidence.entry.summary
        measure = short_of_target(summary, self.is_beyond_doubt)[0]
        mean = summary.score_mean(measure)
        figures = f"{measure.text(mean.rate)} ({measure.text(mean.lo)} to {measure.text(mean.hi)})"
        side = "below" if measure.higher_is_better else "above"
        gap = f"{subject(measure, quote)} is {figures}, {side} its target of {measure.target:g}"
        if self.is_beyond_doubt:
            return f"{gap}, by more than noise."
        return f"{gap}, within noise."
