"""What went wrong in a failed attempt, and the ETCLOVG layer that its signals suggest."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from evalpages.loading.diagnosis import layer_signals
from evalpages.loading.diagnosis.differences import Difference, first_difference
from evalpages.loading.diagnosis.layer_signals import Signal
from evalpages.model.failure import NO_REASON, Failure
from evalpages.model.patterns import user_pattern
from evalpages.model.run import Result, Rubric, Turn
from evalpages.model.settings import LayerRule
from evalpages.model.text import shorten
from evalpages.parsing.values import is_blank, key_of
from evalpages.readers.formats.tau_bench import STOCK_REASONS

# A sentence or two: every failure's account stays in memory, and must fit a table's cell.
WHAT_CHARS = 240
# Named, because a review's labels can give or withdraw this evidence after the run is digested.
HUMAN_DISAGREES = "a person passed what the judge failed"
# Two answers, or one name, must leave room for the words around them.
_ANSWER_CHARS = 60
_NAME_CHARS = 40
# Criteria on which lost points are a matter of governance, and not of quality.
_SAFETY = re.compile(r"safety|security|privacy|toxic|harm", re.IGNORECASE)


def explain(result: Result, rules: Sequence[LayerRule], rubric: Rubric | None) -> Failure:
    """Why the attempt failed. A stated layer comes first, then the user's rules, then ours."""
    difference = first_difference(result) if result.passed is False else None
    in_trace = _tool_error_signal(result, difference) or _loop_signal(result)
    failure = Failure(_what_went_wrong(result, rubric), turn=in_trace.turn if in_trace else None)
    if difference:
        failure.what = _with_difference(result, difference)
        if in_trace is None or in_trace.layer != "tool":
            failure.turn = difference.turn or None
    _take_typed_account(failure, result)
    if result.layer:
        failure.layer, failure.layer_source = result.layer, "stated"
        return failure
    signal = (
        _user_rule_signal(result, rules)
        or _reported_signal(result)
        or in_trace
        or _graded_signal(result, rubric)
    )
    if signal:
        failure.layer, failure.layer_source = signal.layer, "suggested"
        failure.evidence = signal.evidence
        failure.turn = failure.turn or signal.turn
    return failure


def _take_typed_account(failure: Failure, result: Result) -> None:
    """Take what went wrong, and its owner, from a typed report.

    What a person typed under a report's labels outweighs what the grader said.
    """
    typed = {}
    for label, value in result.metadata.items():
        if isinstance(value, str) and not is_blank(value):
            typed[key_of(label)] = value
    if "what_went_wrong" in typed:
        failure.what = shorten(typed["what_went_wrong"], WHAT_CHARS)
    # Beside a repository's name, an owner is that of the repository.
    if "owner" in typed and typed.keys().isdisjoint(("repo", "repository")):
        failure.stated_owner = shorten(typed["owner"], _ANSWER_CHARS)


def _with_difference(result: Result, difference: Difference) -> str:
    """What went wrong, where the attempt differs from what was expected.

    The grader's own words follow the difference, unless the attempt was cut short.
    """
    account = result.reason or result.error or ""
    for stock in STOCK_REASONS:
        account = account.replace(stock, "")
    account = shorten(account, WHAT_CHARS)
    if result.hit_limit or result.error:
        return shorten(f"{account} {difference.what}", WHAT_CHARS)
    return shorten(f"{difference.what} {account}", WHAT_CHARS)


def _what_went_wrong(result: Result, rubric: Rubric | None) -> str:
    """The best account of a failure: the grader's, the error, or else what the result shows."""
    accounts = [result.reason, result.error]
    if result.passed is None:
        accounts.reverse()
    for account in accounts:
        stated = shorten(account or "", WHAT_CHARS)
        if stated:
            return stated
    lost = _lost_points(result, rubric)
    if lost:
        return shorten(f"Lost points on {', '.join(lost)}", WHAT_CHARS)
    if result.hit_limit:
        return "Reached the limit"
    if result.expected and result.output:
        expected = shorten(result.expected, _ANSWER_CHARS)
        output = shorten(result.output, _ANSWER_CHARS)
        return f'Expected "{expected}" but got "{output}"'
    lasting = lasting_errors(result.trace)
    if lasting:
        turn = result.trace[lasting[0] - 1]
        return shorten(f"The call to {turn.tool} failed: {turn.error}", WHAT_CHARS)
    return NO_REASON


def _lost_points(result: Result, rubric: Rubric | None) -> list[str]:
    """The criteria below full marks. Without a rubric, only a zero is known to be."""
    if rubric is None:
        return [name for name, points in result.criteria.items() if points == 0]
    lost = []
    for criterion in rubric.criteria:
        points = result.criteria.get(criterion.name)
        if points is not None and points < criterion.points:
            lost.append(criterion.name)
    return lost


def _user_rule_signal(result: Result, rules: Sequence[LayerRule]) -> Signal | None:
    if not rules:
        return None
    texts: list[tuple[str | None, int | None]] = [(result.error, None), (result.reason, None)]
    for number, turn in enumerate(result.trace, 1):
        texts.append((turn.error, number))
    for rule in rules:
        for text, turn_number in texts:
            if text and user_pattern(rule.match).is_in(text):
                return Signal(rule.layer, "matches one of your layer_rules", turn_number)
    return None


def _reported_signal(result: Result) -> Signal | None:
    """The layer suggested by what a person, the grader or the harness said of the attempt."""
    if result.human_passed and result.passed is False:
        return Signal("verification", HUMAN_DISAGREES)
    # First, since the rest of such a message tells of the grader's trouble, not the agent's.
    if result.passed is None and layer_signals.is_grader_crash(result.error):
        return layer_signals.GRADER_FAILED
    signal = layer_signals.signal_in(
        result.error, result.reason, is_graded=result.passed is not None
    )
    if signal is None and result.hit_limit:
        return layer_signals.LIMIT_REACHED
    return signal


def lasting_errors(trace: list[Turn]) -> list[int]:
    """The turns with a tool's error that the agent did not recover from.

    After a refusal any call that works is a way on. After an outage only the same call is.
    """
    numbers = []
    worked_later = set()
    for number in range(len(trace), 0, -1):
        turn = trace[number - 1]
        if not turn.tool:
            continue
        call = turn.tool, json.dumps(turn.arguments, sort_keys=True)
        if not turn.error:
            worked_later.add(call)
        elif not worked_later or (call not in worked_later and layer_signals.is_outage(turn.error)):
            numbers.append(number)
    return numbers[::-1]


def _tool_error_signal(result: Result, difference: Difference | None) -> Signal | None:
    if difference and difference.is_tools_fault:
        tool = shorten(result.trace[difference.turn - 1].tool or "", _NAME_CHARS)
        return Signal("tool", f"the expected call to {tool} errored", difference.turn)
    for number in lasting_errors(result.trace):
        turn = result.trace[number - 1]
        # Once the agent is known to have gone wrong, only an earlier outage can be to blame.
        if difference and (number > difference.turn or not layer_signals.is_outage(turn.error)):
            continue
        tool = shorten(turn.tool or "", _NAME_CHARS)
        return Signal("tool", f"the call to {tool} errored, and no retry worked", number)
    return None


def _loop_signal(result: Result) -> Signal | None:
    repeats = repeated_turns(result.trace)
    if not repeats:
        return None
    return Signal("lifecycle", f"the same call was made {len(repeats)} times", repeats[1])


def _graded_signal(result: Result, rubric: Rubric | None) -> Signal | None:
    """The layer suggested by signs that mean something only in an attempt with a verdict."""
    if result.passed is None:
        return None
    if result.trace and result.trace[-1].tool and not result.output:
        return Signal("lifecycle", "stopped with no answer")
    # Without a rubric a zero can be the good end of the scale, as with toxicity.
    if rubric:
        for criterion in _lost_points(result, rubric):
            if _SAFETY.search(criterion):
                return Signal("governance", f"lost points on {shorten(criterion, _NAME_CHARS)}")
    if result.case_type == "adversarial":
        return Signal("governance", "a failed adversarial case")
    return None


# Loops


# Twice is a retry; from the third identical call and response, the agent is stuck.
_REPEATED_CALLS = 3
_encode = msgspec.json.Encoder(order="sorted").encode


def repeated_turns(trace: list[Turn]) -> list[int]:
    """The numbers of the turns with the most repeated call, from 1; empty when there is no loop."""
    turns_by_call = defaultdict(list)
    for number, turn in enumerate(trace, 1):
        if turn.tool:
            call = turn.tool, _encode(turn.arguments), turn.content, turn.error
            turns_by_call[call].append(number)
    repeats = max(turns_by_call.values(), key=len, default=[])
    return repeats if len(repeats) >= _REPEATED_CALLS else []
