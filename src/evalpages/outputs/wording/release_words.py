"""A release's decision in words, and each run's decision in brief."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from evalpages.analysis.gate.broke import Fell
from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.gate.releases import Release, ReleaseRun, RunDecision
from evalpages.analysis.history.drops import FALSE_STOP_SHARE
from evalpages.analysis.history.line import Line
from evalpages.analysis.report import Report
from evalpages.model.measures import PASS_RATE
from evalpages.model.number_formats import count, dollars
from evalpages.model.review import Decision
from evalpages.model.text import shorten
from evalpages.outputs.wording import decision_words, lead_words, reason_words
from evalpages.outputs.wording.phrases import Quote, listed

_TALLY_WORDS: dict[Decision, str] = {
    "fix_first": "to fix first",
    "investigate": "to investigate",
    "ship": "ready to ship",
}
_WHY_CHARS = 200  # of a reviewer's reason; the run's page has the rest
_ABOUT_A_MEASURE = ("broke", "below_target")


class ReleaseFinding(Struct):
    """One reason not to ship, and all the runs that it holds for."""

    decision: Decision
    reason: str
    runs: list[ReleaseRun]

    def whose(self, quote: Quote = str) -> str:
        """Which of several runs the details are of; empty for one."""
        return f"In {quote(line_name(self.runs[0].entry.line))}:" if self.runs[1:] else ""


def line_name(line: Line) -> str:
    """A line's name: its suite, and its variant if it has one."""
    suite = line.suite_name
    return f"{suite} · {line.variant}" if line.variant else suite


def tally(runs: list[ReleaseRun], missing: int = 0) -> str:
    """A count of runs by decision, such as "23 runs: 1 to fix first, 22 ready to ship."."""
    decisions = Counter(run.decision for run in runs)
    parts = []
    for decision, words in _TALLY_WORDS.items():
        if decisions[decision]:
            parts.append(f"{decisions[decision]:,} {words}")
    sentence = f"{count(len(runs), 'run')}: {', '.join(parts)}."
    if len(runs) == 1:
        sentence = f"1 run, {_TALLY_WORDS[runs[0].decision]}."
    elif len(decisions) == 1:
        sentence = f"{len(runs):,} runs, all {_TALLY_WORDS[runs[0].decision]}."
    if missing:
        sentence += f" {missing:,} more {'is' if missing == 1 else 'are'} missing."
    return sentence


def standing(release: Release) -> str:
    """The tally, and what a stop means for the release."""
    counted = tally(release.runs, len(release.missing))
    if release.decision != "fix_first" or release.missing:
        return counted
    stop = "This release is blocked until it is fixed and tested again, or accepted."
    return f"{stop} {counted}" if release.runs[1:] else stop


def findings(runs: Iterable[ReleaseRun], quote: Quote = str) -> list[ReleaseFinding]:
    """The runs' reasons, the gravest first. One that ships is named only if it was overridden."""
    found: dict[tuple[Decision, str], ReleaseFinding] = {}
    for run in runs:
        if run.decision == "ship" and not run.own.is_override:
            continue
        reason = _reason(run, quote)
        found.setdefault(
            (run.decision, reason), ReleaseFinding(run.decision, reason, [])
        ).runs.append(run)
    return sorted(found.values(), key=lambda finding: gravity(finding.decision))


def _reason(run: ReleaseRun, quote: Quote) -> str:
    if run.is_carried:
        return f"{carried(run, quote)} {run.own.reason}"
    if run.fall or run.move or run.class_falls:
        return lead_words.since_release(run, quote)
    return run.own.reason


def carried(run: ReleaseRun, quote: Quote = str) -> str:
    """Why a run of an earlier version has a part in the release."""
    return f"It has no run of this version, and its last, {quote(run.entry.run.name)}, is stopped."


def why_missing(release: Release, quote: Quote = str) -> str:
    """What follows the names of the missing lines: why they count, and what to do."""
    assert release.previous
    return (
        f"Ran for {quote(release.previous)}, and not for {quote(release.version)}. "
        "Run it, or set retired if it has ended."
    )


def rerun_note(release: Release) -> str:
    """How to settle stops that rest on one run; empty unless those are all that blocks."""
    blockers = release.blockers
    if not blockers or not all(run.own.rests_on_one_run for run in blockers):
        return ""
    chance = 1 - (1 - FALSE_STOP_SHARE) ** len(release.runs)
    lines = "that line" if len(blockers) == 1 else "those lines"
    return (
        f"This rests on one run, so a rerun of {lines} settles it: noise goes away, and a real "
        f"drop stays. Noise alone stops about {chance:.0%} of sound releases of this size."
    )


def absent_note(release: Release, quote: Quote = str) -> str:
    """A sentence that names the lines which the decision says nothing about."""
    if not release.absent:
        return ""
    names = listed(list(map(line_name, release.absent)), quote)
    return f"Not covered, with no run of this version or of the release before: {names}."


def total_cost(release: Release) -> str:
    """A sentence on what a release's runs cost together; empty when none recorded a cost."""
    total = 0.0
    priced = 0
    is_estimated = is_incomplete = False
    runs = [run for run in release.runs if not run.is_carried]
    for run in runs:
        spending = run.entry.run.spending
        if spending.total_usd is not None:
            total += spending.total_usd
            priced += 1
            is_estimated = is_estimated or bool(spending.estimated)
            is_incomplete = is_incomplete or bool(run.entry.summary.attempts_without_cost)
    if not priced:
        return ""
    notes = []
    if priced < len(runs):
        notes.append(f"recorded for {priced:,} of {count(len(runs), 'run')}")
    if is_incomplete:
        notes.append("some attempts have no cost")
    if is_estimated:
        notes.append("includes estimates")
    if not notes:
        return f"Total cost: {dollars(total)}."
    return f"Total cost: {dollars(total)} ({'; '.join(notes)})."


def run_decision(report: Report, quote: Quote = str) -> RunDecision:
    """The report's decision, its first reason, and the measure to show for it."""
    fallen = [each.measure for each in report.findings if each.reason in _ABOUT_A_MEASURE]
    fallen += [each.measure for each in report.findings if each.measure.is_direction_unknown]
    shown = [*fallen, *report.summary.gated, *report.summary.scores, PASS_RATE][0]
    comparison = report.against_baseline
    change = comparison.change_of(shown) if comparison else None
    return RunDecision(
        report.decision,
        reason=_brief_reason(report, quote),
        is_override=decision_words.is_override(report),
        rests_on_one_run=_rests_on_one_run(report),
        measure=shown.name,
        change=change.test.diff if change else None,
        open_directions=report.open_directions,
    )


def _rests_on_one_run(report: Report) -> bool:
    if report.decision != "fix_first" or report.run.review.decision:
        return False
    for finding in report.findings:
        if finding.gives == "fix_first" and not finding.is_accepted:
            stop = finding.fall.stop if isinstance(finding, Fell) else None
            if stop is None or stop.since is not report.run:
                return False
    return True


def _brief_reason(report: Report, quote: Quote) -> str:
    sentences = []
    if report.findings:
        sentences.append(reason_words.sentence(report.findings[0], quote))
    review = report.run.review
    if review.decision or review.causes:
        who = quote(review.by) if review.by else "a review"
        verb = "Overridden" if decision_words.is_override(report) else "Decided"
        if review.causes is not None:
            verb = "Accepted" if report.decision == "ship" else "Partly accepted"
        if review.why:
            sentences.append(f"{verb} by {who}: {quote(shorten(review.why, _WHY_CHARS))}")
        else:
            sentences.append(f"{verb} by {who}, with no reason given.")
    return " ".join(sentences)
