"""The outcomes of an item's attempts as a short string, a letter each, such as "PPF"."""

from functools import lru_cache

from evalpages.model.run import Result

PASSED, FAILED, ERRORED, UNSCORED = "PFEU"
SCORED = "S"  # it has a score, and neither passed nor failed
MIXED, NOT_RUN = "M."  # outcomes of an item in a run, and never of one attempt


def outcome_of(result: Result) -> str:
    """The letter for a graded result. An item's attempts are a string of such letters."""
    if result.passed:
        return PASSED
    if result.passed is False:
        return FAILED
    if result.error:
        return ERRORED
    if result.scores or result.criteria or result.score is not None:
        return SCORED
    return UNSCORED


@lru_cache(maxsize=10_000)
def pass_share(attempts: str) -> float | None:
    """An item's passes over its graded attempts; None when none was graded."""
    passes = attempts.count(PASSED)
    graded = passes + attempts.count(FAILED)
    if not graded:
        return None
    return passes / graded


@lru_cache(maxsize=10_000)
def item_outcome(attempts: str) -> str:
    """An item's outcome: passed, failed, mixed, errored, scored or unscored."""
    share = pass_share(attempts)
    if share == 1:
        return "passed"
    if share == 0:
        return "failed"
    if share is not None:
        return "mixed"
    if ERRORED in attempts:
        return "errored"
    if SCORED in attempts:
        return "scored"
    return "unscored"


@lru_cache(maxsize=10_000)
def outcome_letter(attempts: str) -> str:
    """`item_outcome` as one letter, by which the pages' styles and scripts know it too."""
    return item_outcome(attempts)[0].upper() if attempts else NOT_RUN
