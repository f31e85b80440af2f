"""What a decision over the latest runs leaves out, and why."""

from collections.abc import Collection

from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.suite import LeftOut, Suite
from evalpages.analysis.history.timeline import STALE_AFTER, Timeline
from evalpages.analysis.report import Report
from evalpages.model.number_formats import count, day
from evalpages.outputs.wording.decision_words import DECISION_NAMES
from evalpages.outputs.wording.run_header import dated_name


def left_out_lines(timeline: Timeline, suites: Collection[Suite]) -> list[str]:
    """A sentence for each of these suites' lines and branches that is not judged, or is stale."""
    lines = []
    stale = timeline.stale_suites()
    for suite in suites:
        for each in suite.left_out:
            lines.append(f"Left out: {_line_name(each.entry)}, {why_left_out(each)}.")
        for branch, runs in _newer_branch_runs(suite).items():
            lines.append(
                f"Left out: {count(len(runs), 'run')} of {suite.name} on the branch {branch}, "
                f"which is not the main one. `--run {runs[-1].run.id}` judges its latest; "
                "if it is your main branch, set main_branch."
            )
        if suite in stale:
            lines.append(
                f"Stale: {suite.name} last ran on {day(suite.newest.run.facts.date)}, over "
                f"{STALE_AFTER.days} days before other suites. If it has ended, set retired: true."
            )
    return lines


def why_left_out(left_out: LeftOut) -> str:
    """Why a line is left out, as the rest of a sentence that starts with its name."""
    if left_out.why == "retired":
        return "which is retired"
    if left_out.successor:
        first = left_out.successor.entries[0]
        is_same_suite = first.run.suite == left_out.entry.run.suite
        return f"which {first.line.name if is_same_suite else first.run.suite} replaces"
    entry = left_out.entry
    outcome = DECISION_NAMES[Report(entry).decision].lower()
    last_run = f"{dated_name(entry.run)} ({outcome})"
    return f"whose last run, {last_run}, is over a day older than the suite's newest"


def future_warnings(suites: Collection[Suite]) -> list[str]:
    """A warning for each suite that has runs dated in the future."""
    warnings = []
    for suite in suites:
        runs = [entry.run for entry in suite.entries if suite.is_future(entry)]
        if not runs:
            continue
        warning = (
            f"{runs[0].id} is dated {day(runs[0].facts.date)}, in the future, "
            "so the latest run before it is judged as well; correct its date"
        )
        if len(runs) > 1:
            warning += f", and that of {count(len(runs) - 1, 'later run')}"
        warnings.append(warning)
    return warnings


def _line_name(entry: Entry) -> str:
    if entry.line.variant is None:
        return entry.run.suite
    return f"{entry.run.suite}, variant {entry.line.variant}"


def _newer_branch_runs(suite: Suite) -> dict[str, list[Entry]]:
    """By branch, the runs that someone might take for the latest. Older ones are history."""
    by_branch: dict[str, list[Entry]] = {}
    for entry in suite.branch_entries[suite.branch_runs_before_latest :]:
        if not entry.is_patch:
            by_branch.setdefault(entry.branch or "", []).append(entry)
    return by_branch
