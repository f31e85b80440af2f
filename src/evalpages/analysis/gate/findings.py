"""What a rule gives when it fires: a finding, with the numbers that its words will need."""

from typing import Literal

from msgspec import Struct

from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.review import Cause, Decision

Reason = Literal[
    "broke", "below_target", "must_pass", "not_measured", "changed", "costs_more", "not_preferred"
]


class Finding(Struct, kw_only=True):
    """One rule that fired. A rule with numbers to report has a subclass that holds them."""

    rule: str
    """Its name in the JSON and the docs."""
    reason: Reason
    gives: Decision
    cause: Cause | None = None
    """What to accept in order to clear it; None if it is for this run alone to be accepted."""
    items: list[str] = []
    measure: Measure = PASS_RATE
    is_the_graders: bool = False
    """It is for the owner of the grading to look into, whatever the items."""
    is_accepted: bool = False


def rule_for(measure: Measure, rule: str) -> str:
    """The rule's name for the pass rate, or for a score."""
    return rule if measure is PASS_RATE else f"score_{rule}"
