"""Accepting a run, in words: the command that does it, and what a review has and has not done."""

import shlex
from collections.abc import Sequence

from evalpages.analysis.report import Report
from evalpages.model.review import CAUSES, Cause
from evalpages.model.text import all_of

LATEST = "latest"  # stands for a line's latest run, whose id is not known before it is stored

_CAUSE_WORDS: dict[Cause, str] = {
    "drop": "the drop",
    "cost": "the cost",
    "suite": "the change of the suite",
    "grading": "the change of the grading",
}


def command(report: Report, flags: Sequence[str] = ()) -> str:
    """The command that accepts what is still open; empty if nothing open can be meant."""
    causes = {finding.cause for finding in report.findings if not finding.is_accepted}
    is_settled = report.decision == "ship" and (causes <= report.entry.evidence.accepts)
    if is_settled or not causes - {None} or report.run.review.decision == "fix_first":
        return ""
    if report.rules == ["first_run"] or not report.run.is_ordered:
        return ""  # the next run clears the one, and only a date the other
    run = report.run
    words = [run.id]
    if _is_for_the_main_line(report):
        words = [LATEST, f"--suite={run.suite}"]
        if report.entry.line.variant:
            words.append(f"--variant={report.entry.line.variant}")
    options = "".join(f"{shlex.quote(flag)} " for flag in flags)
    if len(causes) == 1:
        options += f"--only {causes.pop()} "
    if words[0].startswith("-"):
        return f'evalpages accept {options}--why "..." -- {shlex.join(words)}'
    return f'evalpages accept {shlex.join(words)} {options}--why "..."'


def invitation(report: Report) -> str:
    """The words that stand before the accept command."""
    if _is_for_the_main_line(report):
        return "Meant to? Once it has run on the main line and is stored:"
    if report.decision == "ship":
        return "Later runs will be stopped again, unless you accept this one:"
    return "Meant to?"


def _is_for_the_main_line(report: Report) -> bool:
    entry = report.entry
    is_a_release = entry.is_patch or entry.run.facts.release
    return not entry.run.is_stored or bool(entry.branch and not is_a_release)


def causes_text(causes: frozenset[Cause]) -> str:
    """What was accepted, such as "the drop and the cost"."""
    return all_of([_CAUSE_WORDS[cause] for cause in CAUSES if cause in causes] or ["this run"])


def shortcoming(report: Report) -> str:
    """Why a review that speaks of accepting has not cleared the run; empty if there is none."""
    review = report.run.review
    if report.run.has_lapsed_review:
        return "Its acceptance has lapsed: the results are not those that were accepted."
    if not review.accepted or review.causes is not None or review.decision:
        return ""
    if report.decision == "ship":
        return ""
    if "drop" not in report.entry.evidence.accepts:
        return "Its review says accepted, but not that the drop was meant, so the stop stays open."
    return (
        "Its review says accepted, so later runs are judged from it. "
        "This run itself passes only with decision: ship, or the command below."
    )
