"""Many attempts errored."""

from evalpages.analysis.evidence import Evidence
from evalpages.analysis.phrases import Quote
from evalpages.analysis.rules.rule import Fired, Rule
from evalpages.model.number_formats import count


class ManyErrors(Rule):
    """Enough attempts got no grade that the rate may mislead."""

    name = "errors"
    gives = "investigate"
    task = "Find out why attempts got no grade, and rerun"

    def check(self, evidence: Evidence) -> Fired | None:
        if evidence.entry.has_many_errors:
            return self.fire(evidence.errored_items())
        return None

    def bars_baseline(self, evidence: Evidence) -> bool:
        # Otherwise errors could take over a few items at a time, and never be `not_measured`.
        comparison = evidence.comparison
        if comparison is None or not evidence.entry.has_many_errors:
            return False
        return comparison.test_with_errors_as_fails.verdict == "worse"

    def reason(self, evidence: Evidence, items: list[str], quote: Quote) -> str:
        success = evidence.success
        errored = f"{success.errored:,} of {count(success.attempts, 'attempt')} errored"
        in_grader = sum(evidence.run.grader_errors.values())
        if in_grader == success.errored:
            return f"{errored}, all in the grader and not in the system under test."
        if in_grader:
            return f"{errored}, {in_grader:,} of them in the grader."
        return f"{errored}."
