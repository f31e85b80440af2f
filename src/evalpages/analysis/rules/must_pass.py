"""An item that must pass did not."""

from evalpages.analysis.evidence import Evidence
from evalpages.analysis.phrases import Quote, items_are
from evalpages.analysis.rules.rule import Fired, Rule


class MustPass(Rule):
    """An item under the `must_pass` setting failed an attempt, has no grade or is absent."""

    name = "must_pass"
    gives = "fix_first"
    task = "Fix the items that must pass"

    def check(self, evidence: Evidence) -> Fired | None:
        accepted = set(evidence.settings.accepted_failures)
        failing = []
        for item in evidence.footing.must_pass:
            if evidence.pass_share(item) != 1 and item not in accepted:
                failing.append(item)
        return self.fire(failing) if failing else None

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        if all(item in evidence.run.positions for item in items):
            return f"{items_are(items, quote)} required to pass, and did not."
        return f"{items_are(items, quote)} required to pass, and did not pass or did not run."
