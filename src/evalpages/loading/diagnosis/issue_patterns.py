"""Known issues' patterns, tried on a failure's full text before any of it is cut or withheld."""

from collections.abc import Sequence

from evalpages.loading.diagnosis.attribution import explain, lasting_errors
from evalpages.loading.diagnosis.differences import first_difference
from evalpages.loading.grades.grading import attempts_by_item
from evalpages.model.attempts import ERRORED, FAILED, outcome_of
from evalpages.model.digest import RunDigest
from evalpages.model.patterns import PatternTimeoutError, user_pattern
from evalpages.model.run import Result, Rubric, Run


def note_patterns(digest: RunDigest, run: Run, patterns: Sequence[str]) -> None:
    """Record on each failure which patterns all its bad attempts hold, and which only some do."""
    if not patterns:
        return
    attempts = attempts_by_item(run)
    for item, failure in digest.failures.items():
        bad = [result for result in attempts[item] if outcome_of(result) in (FAILED, ERRORED)]
        accounts = [_account(result, run.rubric) for result in bad]
        for position, pattern in enumerate(patterns):
            matches = [is_matched(pattern, texts) for texts in accounts]
            if all(matches):
                failure.patterns += (position,)
            elif any(matches):
                failure.partial_patterns += (position,)


def _account(result: Result, rubric: Rubric | None) -> list[str]:
    """The texts that say why an attempt failed. An error that it recovered from does not."""
    written = [explain(result, (), rubric).what, result.reason, result.error]
    written += [result.trace[number - 1].error for number in lasting_errors(result.trace)]
    difference = first_difference(result) if result.passed is False else None
    if difference and difference.turn:  # what went wrong quotes only the start of its error
        written.append(result.trace[difference.turn - 1].error)
    spoke_later = set()
    for turn in reversed(result.trace):
        if not turn.tool and not turn.error:
            spoke_later.add(turn.role)
        elif not turn.tool and turn.role not in spoke_later:
            written.append(turn.error)
    return list(dict.fromkeys(filter(None, written)))


def is_matched(pattern: str, texts: Sequence[str]) -> bool:
    """Whether a known issue's pattern is in any of the texts."""
    try:
        return any(map(user_pattern(pattern).is_in, texts))
    except PatternTimeoutError as error:
        cause = str(error).replace(" in the settings ran ", " in known-issues.yml ran ")
        raise PatternTimeoutError(cause) from None
