"""Items' attempts, which are strings of letters, counted for the statistics."""

from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct

from evalpages.analysis.stats.rates import Rate, pass_rate
from evalpages.model.attempts import ERRORED, FAILED, PASSED, SCORED, UNSCORED, pass_share
from evalpages.model.digest import RunDigest


class Tally(Struct):
    """Outcomes count attempts; the rate weighs each item the same."""

    items: int
    graded_items: int
    attempts: int
    passed: int
    failed: int
    errored: int
    unscored: int
    """With neither a verdict nor an error."""
    scored: int
    """Those of them that have a score."""
    rate: float | None
    lo: float | None
    hi: float | None

    @property
    def blank(self) -> int:
        """The attempts with no verdict, score or error: all that readers know as unscored."""
        return self.unscored - self.scored

    def as_rate(self) -> Rate:
        """The pass rate and its interval, as the statistics take them."""
        return Rate(self.graded_items, self.rate, self.lo, self.hi)


def tally(items: Collection[str], groups: Sequence[str | None] = ()) -> Tally:
    """The outcomes and the pass rate of some items, given each one's attempts."""
    letters = "".join(items)
    shares = [share for share in map(pass_share, items) if share is not None]
    graded_groups = []
    for attempts, group in zip(items, groups, strict=False):
        if pass_share(attempts) is not None:
            graded_groups.append(group)
    rate = pass_rate(shares, graded_groups)
    return Tally(
        items=len(items),
        graded_items=rate.n,
        attempts=len(letters),
        passed=letters.count(PASSED),
        failed=letters.count(FAILED),
        errored=letters.count(ERRORED),
        scored=letters.count(SCORED),
        unscored=letters.count(UNSCORED) + letters.count(SCORED),
        rate=rate.rate,
        lo=rate.lo,
        hi=rate.hi,
    )


def passes_and_fails(items: Iterable[str]) -> list[tuple[int, int]]:
    """How many of each item's attempts passed, and how many failed."""
    return [(attempts.count(PASSED), attempts.count(FAILED)) for attempts in items]


def errors_as_fails(attempts: str) -> str:
    """An item's attempts, had every error been a failure."""
    return attempts.replace(ERRORED, FAILED)


def shares_with_errors_as_fails(run: RunDigest) -> dict[str, float]:
    """Each item's share of passes, had every error but the grader's been a failure."""
    shares = run.pass_shares()
    for item, attempts in zip(run.ids, run.attempts, strict=True):
        if ERRORED in attempts:
            systems_own = attempts.replace(ERRORED, "", run.grader_errors.get(item, 0))
            share = pass_share(errors_as_fails(systems_own))
            if share is not None:
                shares[item] = share
    return shares
