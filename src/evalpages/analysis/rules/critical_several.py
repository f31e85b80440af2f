"""Several critical items failed for the first time."""

from evalpages.analysis.evidence import Evidence
from evalpages.analysis.phrases import Quote, items_are
from evalpages.analysis.rules.critical_item import CriticalItem
from evalpages.analysis.rules.rule import Fired, Rule


class CriticalSeveral(Rule):
    """For suites with too many critical items for `critical_item` to watch each one."""

    name = "critical_several"
    gives = "investigate"
    task = "Check the critical items that failed for the first time"

    def check(self, evidence: Evidence) -> Fired | None:
        first_failures = []
        for item, history in evidence.watched.items():
            if evidence.pass_share(item) == 0 and history.always_passed(evidence.position - 1):
                first_failures.append(item)
        are_several = len(first_failures) >= max(1, evidence.thresholds.critical_several)
        if are_several and not CriticalItem().check(evidence):
            return self.fire(first_failures)
        return None

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        return f"{items_are(items, quote)} critical and failed after passing in every earlier run."
