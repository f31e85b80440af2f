"""Checksums of a run's answers and of its grading, by which runs are compared without text."""

import zlib
from array import array

import msgspec

from evalpages.model.run import Result, RunFacts

_encode = msgspec.json.Encoder(order="sorted").encode


def answer_checksums(items: list[list[Result]]) -> bytes:
    """Two an item: of its answers, and of those with their traces. 0 where none is recorded."""
    checksums = array("I")
    for attempts in items:
        if len(attempts) == 1:  # the usual case, and much quicker
            checksums.extend(_of_attempt(attempts[0]))
            continue
        outputs, wholes = zip(*map(_of_attempt, attempts), strict=True)
        checksums.extend((_together(outputs), _together(wholes)))
    return checksums.tobytes() if any(checksums) else b""


def _of_attempt(result: Result) -> tuple[int, int]:
    output = (result.output or "").strip()
    of_output = zlib.crc32(output.encode()) | 1 if output else 0
    if not result.trace:
        return of_output, of_output
    # Without the turns' times and costs, which differ even when nothing else does.
    turns = []
    for turn in result.trace:
        if turn.content or turn.tool or turn.error:
            turns.append((turn.role, turn.content, turn.tool, turn.arguments, turn.error))
    if not turns:
        return of_output, of_output
    return of_output, zlib.crc32(_encode(turns), of_output) | 1


def _together(checksums: tuple[int, ...]) -> int:
    """The same for the same attempts in any order, and a lone attempt's own if all are alike."""
    if not all(checksums):
        return 0
    if len(set(checksums)) == 1:
        return checksums[0]
    return zlib.crc32(array("I", sorted(checksums))) | 1


def grading_checksums(facts: RunFacts) -> dict[str, int]:
    """For each part of the grading that the run records, by the name that a page gives it."""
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
