"""What a rule gives when it fires: a finding, with the numbers that its words will need."""

from typing import Literal

from msgspec import Struct

from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.review import Cause, Decision

Reason = Literal[
    "broke", "below_target", "must_pass", "not_measured", "changed", "costs_more", "not_preferred"
]


class Finding(Struct, kw_only=True):
    """One rule that fired for one run: a reason not to ship it.

    Each module beside this one has a `findings` function that yields them, and the run's decision
    is the gravest that any of them `gives`. A finding has no words:
    `outputs/wording/reason_words.py` makes those from the finding alone. So a rule with numbers to
    report has a subclass that holds them.
    """

    rule: str
    """The rule's name in the JSON and the docs."""
    reason: Reason
    """The heading that the rule is listed under."""
    gives: Decision
    cause: Cause | None = None
    """What to accept in order to clear it; None if it is for this run alone to be accepted."""
    items: list[str] = []
    """The ids of the items that it is about."""
    measure: Measure = PASS_RATE
    is_the_graders: bool = False
    """It is for the owner of the grading to look into, whatever the items."""
    is_accepted: bool = False
    """A review accepted its cause, so it no longer counts towards the decision."""


def rule_for(measure: Measure, rule: str) -> str:
    """The rule's name for the pass rate, or for a score."""
    return rule if measure is PASS_RATE else f"score_{rule}"
