"""Every reason not to ship, and the decision that they give together."""

from collections.abc import Iterable

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate import (
    below_target,
    broke,
    changed,
    costs_more,
    direction_unknown,
    must_pass,
    not_measured,
    not_preferred,
)
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.model.digest import RunDigest
from evalpages.model.review import Decision

GRAVEST_FIRST: tuple[Decision, ...] = ("fix_first", "investigate", "ship")

# Among findings that are as grave, the first gives the headline.
_REASONS = (not_measured, not_preferred, broke, must_pass, below_target, changed, costs_more)


class StillBlocked(Finding, kw_only=True):
    """The run is partial, and the last full run was fix first."""

    last_full: RunDigest


def gravity(decision: Decision) -> int:
    """A sort key for decisions: fix first, then investigate, then ship."""
    return GRAVEST_FIRST.index(decision)


def findings_of(entry: Entry, comparison: Comparison | None) -> list[Finding]:
    """All that the rules find, the gravest first. `comparison` is with the baseline."""
    found: list[Finding] = []
    for reason in _REASONS:
        found += reason.findings(entry, comparison)
    found = direction_unknown.with_questions(entry, found)
    if decision_of(found) != "fix_first":
        found += _left_by_the_last_full_run(entry, direction_unknown.open_directions(found))
    if entry.run.review.causes is not None:
        for finding in found:
            finding.is_accepted = finding.cause in entry.evidence.accepts
    return sorted(found, key=lambda finding: (finding.is_accepted, gravity(finding.gives)))


def decision_of(findings: Iterable[Finding]) -> Decision:
    """The gravest decision that any of the findings gives; ship when there is none."""
    return min((finding.gives for finding in findings), key=gravity, default="ship")


def decide(entry: Entry, findings: Iterable[Finding]) -> Decision:
    """The decision that people recorded, else that of the findings which nobody accepted."""
    return entry.run.review.decision or decision_of(f for f in findings if not f.is_accepted)


def _left_by_the_last_full_run(entry: Entry, asked: list[str]) -> list[Finding]:
    """What still stands from the last full run. A smoke run cannot show that it is mended."""
    last_full = entry.last_full
    is_subset = entry.coverage.is_partial or entry.coverage.is_usual_subset
    if not is_subset or last_full is None or last_full.run.review.accepts_all:
        return []
    found = findings_of(last_full, last_full.against_baseline())
    if decide(last_full, found) == "fix_first":
        blocked = StillBlocked(
            rule="still_blocked", reason="not_measured", gives="fix_first", last_full=last_full.run
        )
        return [blocked]
    unasked = set(direction_unknown.open_directions(found)) - set(asked)
    questions = [each for each in found if each.rule == direction_unknown.RULE]
    return [each for each in questions if each.measure.label in unasked]
