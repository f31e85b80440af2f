"""Checksums of a run's answers and of its grading, by which runs are compared without text."""

import zlib
from array import array
from os.path import commonprefix

import msgspec

from evalpages.model.run import Result, RunFacts

_encode = msgspec.json.Encoder(order="sorted").encode
_GIVEN_ROLES = ("system", "developer", "user")
_FEWEST_INPUTS = 3  # what two inputs have in common may be chance


def _produced_turns(result: Result) -> list[tuple[object, ...]]:
    """What the system did besides giving its output: tool calls, errors and other replies."""
    output = (result.output or "").strip()
    turns: list[tuple[object, ...]] = []
    for turn in result.trace:
        content = (turn.content or "").strip()
        is_reply = turn.role not in _GIVEN_ROLES and content not in ("", output)
        if turn.tool or turn.error or is_reply:
            turns.append((content, turn.tool, turn.arguments, turn.error))
    return turns


def _checksum(output: str, turns: list[tuple[object, ...]]) -> int:
    if not output and not turns:
        return 0
    checksum = zlib.crc32(output.encode())
    if turns:
        checksum = zlib.crc32(_encode(turns), checksum)
    return checksum | 1


def answer_checksums(items: list[list[Result]]) -> bytes:
    """Checksums of each item's answer, one for each of `ANSWER_KINDS`. 0 where none is recorded.

    The first is the answer's fingerprint. It covers the output, and the system's other replies and
    tool calls. It leaves out what the system was told, and times and costs. Reviews store it, so
    its values must not change.
    """
    checksums = array("I")
    for attempts in items:
        if len(attempts) == 1:  # the usual case, and much quicker
            checksums.extend(_of_attempt(attempts[0]))
        else:
            checksums.extend(map(_together, zip(*map(_of_attempt, attempts), strict=True)))
    return checksums.tobytes() if any(checksums) else b""


def _of_attempt(result: Result) -> tuple[int, int, int]:
    output = (result.output or "").strip()
    loose = output.casefold().rstrip(".!")
    turns = _produced_turns(result)
    return _checksum(output, turns), _checksum(loose, turns), _checksum(loose, [])


def question_checksums(items: list[list[Result]]) -> bytes:
    """A checksum of each item's input, without what all inputs share, such as a template."""
    inputs = [(attempts[0].input or "").strip() for attempts in items]
    distinct = list(set(inputs) - {""})
    if len(distinct) < _FEWEST_INPUTS:
        return b""
    shared_lines = set(distinct[0].splitlines())
    for text in distinct:
        if shared_lines:
            shared_lines.intersection_update(text.splitlines())
    own = distinct
    if shared_lines:
        own = [_without(shared_lines, text) for text in distinct]
    start = len(commonprefix(own))  # noqa: RUF071, since these are no paths
    backwards = [text[start:][::-1] for text in own]
    end = len(commonprefix(backwards))  # noqa: RUF071
    checksums = {"": 0}
    for text, question in zip(distinct, backwards, strict=True):
        checksums[text] = zlib.crc32(question[end:].encode()) | 1
    return array("I", [checksums[text] for text in inputs]).tobytes()


def _without(lines: set[str], text: str) -> str:
    return "\n".join(line for line in text.splitlines() if line not in lines)


def _together(checksums: tuple[int, ...]) -> int:
    """One checksum for an item's attempts, in any order. If all are alike, it is their own."""
    if not all(checksums):
        return 0
    if len(set(checksums)) == 1:
        return checksums[0]
    return zlib.crc32(array("I", sorted(checksums))) | 1


def grading_checksums(facts: RunFacts) -> dict[str, int]:
    """A checksum of each part of the grading that the run records, by its name on a page."""
    parts: dict[str, object] = {}
    judge = facts.judge
    if judge:
        parts["the judge's model"] = judge.model
        parts["the judge's temperature"] = judge.temperature
        texts = (judge.instructions, judge.criteria, judge.material, judge.output_format)
        if any(texts):
            parts["the judge's instructions"] = [" ".join((text or "").split()) for text in texts]
    if facts.rubric:
        parts["the rubric"] = (facts.rubric.criteria, facts.rubric.passing_score)
    return {name: zlib.crc32(_encode(part)) for name, part in parts.items() if part is not None}
