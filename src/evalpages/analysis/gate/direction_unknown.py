"""Part of reason 4: the decision turns on which way a score is better, and nobody has said.

The record follows such a score in both directions. What the other rules find under either reading
is no fact yet, so it becomes a question here.
"""

from collections.abc import Iterable

from evalpages.analysis.gate.broke import Fell, SlowDrop
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.stops import Fall
from evalpages.model.digest import RunDigest
from evalpages.model.measures import PASS_RATE, Measure

RULE = "direction_unknown"
_JUDGMENTS = ("broke", "below_target", "must_pass")


class UnknownDirection(Finding, kw_only=True):
    """A score of unknown direction that moved, or that has a level to reach."""

    fall: Fall | None = None
    """This run's move, as the reading that makes it a loss has it."""
    since: RunDigest | None = None
    """An earlier run at which it moved."""
    setting: str | None = None
    """The `target` or `pass mark` that needs a direction."""


def with_questions(entry: Entry, found: list[Finding]) -> list[Finding]:
    """The findings, with one question for each such score in place of those that rest on it."""
    questions = {each.measure.name: each for each in _of_settings(entry)}
    is_rate_a_guess = any(each.setting == "pass mark" for each in questions.values())
    kept = []
    moves = []
    for finding in found:
        is_judgment = finding.reason in _JUDGMENTS or finding.rule == "new_failures"
        if is_judgment and finding.measure.is_direction_unknown:
            moves.append(finding)
        elif not (is_judgment and is_rate_a_guess and finding.measure is PASS_RATE):
            kept.append(finding)
    for finding in moves:
        if finding.gives == "fix_first":
            questions.setdefault(finding.measure.name, _of_move(finding, RULE))
    # Under one reading, a score that came back has lost a gain.
    for stop in entry.evidence.unanswered:
        questions.setdefault(stop.measure.name, _question(stop.measure, since=stop.first))
    for finding in moves:
        questions.setdefault(finding.measure.name, _of_move(finding, "score_moved"))
    return [*questions.values(), *kept]


def open_directions(findings: Iterable[Finding]) -> list[str]:
    """The scores whose direction somebody must state."""
    return [each.measure.label for each in findings if each.rule == RULE and not each.is_accepted]


def _question(measure: Measure, since: RunDigest | None = None) -> UnknownDirection:
    return UnknownDirection(
        rule=RULE,
        reason="not_measured",
        gives="investigate",
        cause="drop",  # a move that was meant is fine either way
        measure=measure,
        since=since,
    )


def _of_move(finding: Finding, rule: str) -> UnknownDirection:
    question = _question(finding.measure)
    question.rule, question.items = rule, finding.items
    if isinstance(finding, SlowDrop):
        question.since = finding.drop.start.run
    elif isinstance(finding, Fell) and finding.fall.stop and not finding.is_first:
        question.since = finding.fall.stop.first
    elif isinstance(finding, Fell):
        question.fall = finding.fall
    return question


def _of_settings(entry: Entry) -> list[UnknownDirection]:
    notices = entry.run.facts.typed_notices
    has_graded = any(notice.kind == "mark_without_direction" for notice in notices)
    questions = []
    for measure in entry.summary.scores:
        has_mark = entry.run.score_columns[measure.label].stated.pass_mark is not None
        has_target = measure.is_gated and measure.target is not None
        if measure.is_direction_unknown and (has_target or (has_mark and has_graded)):
            question = _question(measure)
            question.cause = None
            question.setting = "pass mark" if has_mark and has_graded else "target"
            questions.append(question)
    return questions
