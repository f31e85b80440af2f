"""Who does what next after a decision."""

from msgspec import Struct

from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.report import Report
from evalpages.outputs.wording.phrases import Quote, listed
from evalpages.outputs.wording.reason_words import task


class Step(Struct):
    """Something to do, and whose it is."""

    what: str
    owner: str | None
    rule: str | None = None
    """The rule that asks for it; None for a step from the review."""
    items: list[str] = []
    due: str | None = None
    done: bool = False

    def line(self, quote: Quote = str) -> str:
        """The step in one line. As on the pages, it names an owner only where there is one."""
        what = self.what.rstrip(".")
        if not self.rule:
            what = quote(what)  # a review's words, and not ours
        if self.items:
            what += f" ({listed(self.items, quote)})"
        line = f"{'Done' if self.done else 'Next'}: {what}."
        return f"{line} Owner: {quote(self.owner)}." if self.owner else line


def next_steps(report: Report) -> list[Step]:
    """The review's actions, then a step for each rule that fired and each owner of its items."""
    steps = []
    for action in report.run.review.actions:
        steps.append(Step(action.what, action.owner, due=action.due, done=action.done))
    for finding in report.findings:
        if finding.is_accepted:
            continue
        for owner, items in _items_by_owner(report, finding).items():
            asked = [(step.what, step.owner, step.items) for step in steps]
            if (task(finding), owner, items) not in asked:
                steps.append(Step(task(finding), owner, finding.rule, items))
    return steps


def _items_by_owner(report: Report, finding: Finding) -> dict[str | None, list[str]]:
    owners = report.settings.owners
    layer = "verification" if finding.is_the_graders else None
    if layer or not finding.items:
        return {owners.layers.get(layer or "", owners.default): finding.items}
    by_owner: dict[str | None, list[str]] = {}
    for item in finding.items:
        by_owner.setdefault(report.owner_of(item), []).append(item)
    return by_owner
