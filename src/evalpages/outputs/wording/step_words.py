"""Who does what next after a decision."""

from msgspec import Struct

from evalpages.analysis.report import Report
from evalpages.analysis.rules.rule import Fired

UNASSIGNED = "unassigned"


class Step(Struct):
    """Something to do, and whose it is."""

    what: str
    owner: str | None
    rule: str | None = None
    """None for a step from the review."""
    items: list[str] = []
    due: str | None = None
    done: bool = False


def next_action(report: Report) -> str:
    """For the banner: the review's first open action, else the gravest rule's task, if any."""
    for action in report.run.review.actions:
        if not action.done:
            return f"{action.what.rstrip('.')}."
    if not report.fired or report.outcome == "ship":
        return ""
    return f"{report.fired[0].task}."


def next_steps(report: Report) -> list[Step]:
    """The review's actions, then a step for each rule that fired and each owner of its items."""
    steps = []
    for action in report.run.review.actions:
        steps.append(Step(action.what, action.owner, due=action.due, done=action.done))
    for fired in report.fired:
        for owner, items in _items_by_owner(report, fired).items():
            asked = [(step.what, step.owner, step.items) for step in steps]
            if (fired.task, owner, items) not in asked:
                steps.append(Step(fired.task, owner, fired.rule, items))
    return steps


def _items_by_owner(report: Report, fired: Fired) -> dict[str | None, list[str]]:
    owners = report.settings.owners
    layer = fired.owner_layer
    if layer or not fired.items:
        return {owners.layers.get(layer or "", owners.default): fired.items}
    by_owner: dict[str | None, list[str]] = {}
    for item in fired.items:
        by_owner.setdefault(report.owner_of(item), []).append(item)
    return by_owner
