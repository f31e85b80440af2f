"""What a tool's run states about its named scores: scale, direction, pass mark and gate.

`of_scorecards` and `of_graded_results` each give the mapping that is a run's `scores`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from evalpages.model import limits
from evalpages.model.score_directions import direction_of_name
from evalpages.model.scores import LONE_SCORE, guessed_direction
from evalpages.parsing.values import key_of
from evalpages.readers.fields import Row

# For a pass or fail written as 1 or 0, and for a share.
SHARE: Row = {"min": 0, "max": 1, "better": "higher"}
# For a tool that gives partial credit, and calls only full marks a pass.
FULL_MARKS: Row = SHARE | {"pass": 1}

SHARE_OF_HARM: Row = {"min": 0, "max": 1, "better": "lower"}
ONE_TO_FIVE: Row = {"min": 1, "max": 5, "better": "higher"}
HIGHER: Row = {"better": "higher"}
UNKNOWN_DIRECTION: Row = {"better": "unknown"}
NO_DIRECTION: Row = {"better": "neither"}


# For results that a `Scorecard` made


# A number whose name ends so is a size, and says nothing of quality.
_SIZE = re.compile(r"(.*_)?(length|len|count|tokens|chars|words|latency|duration|time|cost|top_k)")


def of_scorecards(results: list[Row], known: Callable[[str], Row | None] = lambda _: None) -> Row:
    """The run's `scores`: what the tool says of each name, where the values bear it out."""
    seen = defaultdict(list)
    for result in results:
        for name, score in result.get("scores", {}).items():
            seen[name].append(score)
    # The tool's thresholds must not pass an attempt that its graders left undecided.
    has_undecided = any(each.get("scores") and each.get("passed") is None for each in results)
    found = {}
    for name, scores in seen.items():
        scale = dict(known(name) or {})
        if not scale and _SIZE.fullmatch(key_of(name)):
            scale = dict(NO_DIRECTION)
        if has_undecided:
            scale.pop("pass", None)
        if "min" in scale and not _is_within(scale, scores):
            del scale["min"], scale["max"]
        if scale:
            found[name] = scale
    return found


def _is_within(scale: Row, scores: list[float]) -> bool:
    rounding = limits.SCALE_ROUNDING
    return bool(scale["min"] - rounding <= min(scores) and max(scores) <= scale["max"] + rounding)


def shared_pass_mark(thresholds: set[float | None]) -> Row:
    """A score's `pass`, where the attempts that had a threshold all had the same one."""
    marks = thresholds - {None}
    return {"pass": marks.pop()} if len(marks) == 1 else {}


# For results that have a verdict or a `score` of their own


# Sums of floats land just outside their scale.
_ROUNDING = 1e-9
# How the name of a size, a count or a setting ends or begins, as in `answer_length` or `num_turns`.
_AMOUNT = re.compile(
    r"(.*_)?(len|length|size|count|tokens|words|chars|characters|steps|turns|calls|time|seconds"
    r"|ms|latency|duration|cost|usd|seed|index|id|temperature)|(n|num)_.+|top_[kp]"
)
# Yet `num_correct` and `passed_steps` count something good.
_MERIT = re.compile(r"correct|pass|success|solved|valid|match|relevant|complete|score|reward")

_Pairs = list[tuple[float, Row]]
"""Each value of one score, with its result."""


def of_graded_results(
    results: Iterable[Row],
    by_tool: Mapping[str, Row],
    checks: Iterable[str] = (),
    lone_name: str | None = None,
) -> dict[str, Row]:
    """The run's `scores`: what the tool says of each, and what follows from names and values.

    `checks` names the nameless pass-or-fail parts of the verdict. `lone_name` is what the tool
    calls the number that is each result's `score`.
    """
    columns = _columns(results)
    check_names = set(checks)
    facts = {}
    for name, pairs in columns.items():
        known = _within_scale(by_tool.get(name, {}), pairs)
        if "better" not in known:
            known |= _direction(name, lone_name, pairs)
        if name == LONE_SCORE:
            is_repeat = _repeats_a_named_score(columns)
        else:
            is_repeat = _is_verdict(pairs) or (name in check_names and _is_part_of_verdict(pairs))
        if is_repeat and known.get("better") not in ("lower", "unknown"):
            known["gate"] = False
        if known:
            facts[name] = known
    return facts


def unanimous_pass_mark(marks: Sequence[float | None]) -> Row:
    """A score's `pass`, where every attempt had a threshold, and all the same one."""
    if len(set(marks)) != 1 or marks[0] is None:
        return {}
    return {"pass": marks[0]}


def _columns(results: Iterable[Row]) -> dict[str, _Pairs]:
    columns = defaultdict(list)
    for result in results:
        numbers = {LONE_SCORE: result.get("score")} | result.get("scores", {})
        for name, value in numbers.items():
            if value is not None:
                columns[name].append((value, result))
    return columns


def _within_scale(known: Row, pairs: _Pairs) -> Row:
    """What the tool says of a score, without its usual scale if the values lie outside that.

    A custom grader may return any number.
    """
    if "min" not in known:
        return dict(known)
    numbers = [value for value, _ in pairs]
    if "pass" in known:
        numbers.append(known["pass"])
    if known["min"] - _ROUNDING <= min(numbers) and max(numbers) <= known["max"] + _ROUNDING:
        return dict(known)
    return {key: value for key, value in known.items() if key not in ("min", "max")}


def _direction(name: str, lone_name: str | None, pairs: _Pairs) -> Row:
    """A score's `better`, where its name and values tell more than the name alone would later."""
    own_name = name
    if name == LONE_SCORE and lone_name:
        own_name = lone_name
    key = key_of(own_name.rpartition(".")[2])
    may_be_a_harm = guessed_direction(own_name) == "lower"
    is_amount = _AMOUNT.fullmatch(key) and not _MERIT.search(key) and not may_be_a_harm
    if is_amount and not _is_binary(pairs):
        return {"better": "neither"}
    # The lone score has lost its own name, and as `score` would be taken for a merit.
    better = direction_of_name(own_name)
    is_verdict = better is None and _is_binary(pairs) and not may_be_a_harm
    if own_name == name or better == "higher" or is_verdict:
        return {}
    return {"better": better or "unknown"}


def _is_binary(pairs: _Pairs) -> bool:
    return all(value in (0, 1) for value, _ in pairs)


def _is_verdict(pairs: _Pairs) -> bool:
    """Whether it is 1 for each pass and 0 for each failure, which the pass rate already tells."""
    for value, result in pairs:
        passed = result.get("passed")
        if passed is None:
            passed = result.get("score")
        if value != passed:
            return False
    return _is_binary(pairs)


def _is_part_of_verdict(pairs: _Pairs) -> bool:
    """Whether each miss is a failed attempt, and so shows in the pass rate."""
    misses = [result for value, result in pairs if value != 1]
    return _is_binary(pairs) and all(result.get("passed") is False for result in misses)


def _repeats_a_named_score(columns: dict[str, _Pairs]) -> bool:
    """Whether the lone score equals a named one, as a total of one part does."""
    lone = columns[LONE_SCORE]
    if _is_binary(lone):
        return False
    for name in columns.keys() - {LONE_SCORE}:
        if all(result.get("scores", {}).get(name) == value for value, result in lone):
            return True
    return False
