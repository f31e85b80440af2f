"""Known issues' patterns, tried on a failure's full text before any of it is cut or withheld."""

from collections.abc import Sequence

from evalpages.loading.digests.digesting import failed_attempt
from evalpages.loading.grades.grading import attempts_by_item
from evalpages.model.digest import RunDigest
from evalpages.model.patterns import PatternTimeoutError, user_pattern
from evalpages.model.run import Run


def note_patterns(digest: RunDigest, run: Run, patterns: Sequence[str]) -> None:
    """Record on each failure which of the patterns its reason, errors or account hold."""
    if not patterns:
        return
    attempts = attempts_by_item(run)
    for item, failure in digest.failures.items():
        result = failed_attempt(attempts[item])
        if result is None:
            continue
        written = [failure.what, result.reason, result.error]
        written += [turn.error for turn in result.trace]
        texts = list(dict.fromkeys(filter(None, written)))
        for position, pattern in enumerate(patterns):
            if is_matched(pattern, texts):
                failure.patterns += (position,)


def is_matched(pattern: str, texts: Sequence[str]) -> bool:
    """Whether a known issue's pattern is in any of the texts."""
    try:
        return any(map(user_pattern(pattern).is_in, texts))
    except PatternTimeoutError as error:
        cause = str(error).replace(" in the settings ran ", " in known-issues.yml ran ")
        raise PatternTimeoutError(cause) from None
