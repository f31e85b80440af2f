"""A critical item did not pass."""

from evalpages.analysis.evidence import Evidence
from evalpages.analysis.phrases import Quote, items_are
from evalpages.analysis.rules.rule import Fired, Rule
from evalpages.analysis.stats.rates import EPSILON


class CriticalItem(Rule):
    """Only where one failure is news: the critical items are few, or none is flaky."""

    name = "critical_item"
    gives = "investigate"
    task = "Check the failing critical items"

    def check(self, evidence: Evidence) -> Fired | None:
        thresholds = evidence.thresholds
        earlier_runs = evidence.position
        flaky = set()
        for item, history in evidence.watched.items():
            if history.has_wavered(earlier_runs - 1):
                flaky.add(item)
        are_few = len(evidence.critical) <= thresholds.critical_few
        are_steady = earlier_runs >= thresholds.critical_history and not flaky
        if not are_few and not are_steady:
            return None
        failing = []
        for item in evidence.watched:
            share = evidence.pass_share(item)
            if share is None:
                is_failing = item in evidence.run.failures
            else:
                is_failing = share <= thresholds.critical_score + EPSILON and item not in flaky
            if is_failing:
                failing.append(item)
        return self.fire(failing) if failing else None

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        return f"{items_are(items, quote)} critical and did not pass."
