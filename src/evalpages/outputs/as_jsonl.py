"""A run's attempts with their texts, a line of JSON each. Every key is a promise to programs."""

import json
from collections.abc import Iterable, Iterator

from evalpages.analysis.report import Report
from evalpages.model import addresses
from evalpages.model.attempts import ERRORED, item_outcome
from evalpages.model.digest import RunDigest
from evalpages.model.run import Result, Turn

_TURN_KEYS = ("role", "content", "tool", "arguments", "error", "agent", "parent")


def attempt_lines(report: Report, items: Iterable[list[Result]]) -> Iterator[str]:
    """A line for each attempt. `items` holds each item's attempts, as they may be published."""
    run = report.run
    states = {row.id: row.state for row in report.failures}
    for item, letters, attempts in zip(run.ids, run.attempts, items, strict=True):
        for number, (letter, result) in enumerate(zip(letters, attempts, strict=True), 1):
            url = None
            if run.is_stored:
                url = addresses.item(run.suite, item, run.id)
                if len(attempts) > 1:
                    url += addresses.place(number)
            line = {
                "run": run.id,
                "id": item,
                "outcome": item_outcome(letter),
                "state": states.get(item),
                "input": result.input,
                "expected": result.expected,
                "output": result.output,
                "reason": _reason(run, letter, result),
                "corrected": item in run.corrections,
                "scores": _scores(result),
                "trace": list(map(_turn_data, result.trace)),
                "url": url,
            }
            yield json.dumps(line, allow_nan=False)


def _reason(run: RunDigest, letter: str, result: Result) -> str | None:
    """Why the attempt has its outcome, which is not the grader's where a person overruled it."""
    if letter == ERRORED:
        return result.error
    correction = run.corrections.get(result.id)
    if correction is None:
        return result.reason or result.error
    return correction.headline if correction.passed else run.failures[result.id].what


def _scores(result: Result) -> dict[str, float]:
    if result.score is None:
        return result.scores
    return {"score": result.score} | result.scores


def _turn_data(turn: Turn) -> dict[str, object]:
    return {key: getattr(turn, key) for key in _TURN_KEYS}
