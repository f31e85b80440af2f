"""Counts of a run's attempts by outcome, and which of its items it measured."""

from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct

from evalpages.analysis.stats.rates import Rate, pass_rate
from evalpages.model.attempts import ERRORED, FAILED, PASSED, SCORED, UNSCORED, pass_share
from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure

_FRESH_SIZE = 0.8  # of the earlier run's items; a smaller run lost items, rather than swapped them
_FRESH_LACK = 0.2


class Tally(Struct):
    """How some items' attempts ended, and their pass rate, in which each item weighs the same."""

    items: int
    graded_items: int
    attempts: int
    passed: int
    failed: int
    errored: int
    unscored: int
    """How many attempts have neither a pass, a fail nor an error."""
    scored: int
    """How many of those have a score."""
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


class Measured:
    """The set of a run's items that have a grade, a judgment or a gated score.

    Nearly all do, so it keeps only the `exceptions`.
    """

    def __init__(self, run: RunDigest, gated_scores: Iterable[Measure]) -> None:
        self.run = run
        self.exceptions: set[str] = set()
        """Present in the run, and not measured."""
        ungraded = {attempts for attempts in set(run.attempts) if pass_share(attempts) is None}
        if ungraded:
            for item, attempts in zip(run.ids, run.attempts, strict=True):
                if attempts in ungraded:
                    self.exceptions.add(item)
        self.exceptions -= {judgment.item for judgment in run.judgments}
        for measure in gated_scores:
            if self.exceptions:
                self.exceptions -= run.item_values(measure.name).keys()
        self.count = len(run.ids) - len(self.exceptions)

    def __contains__(self, item: str) -> bool:
        return item in self.run.positions and item not in self.exceptions

    def items(self) -> list[str]:
        """The measured items, in the run's order."""
        return [item for item in self.run.ids if item not in self.exceptions]

    def missed_by(self, other: "Measured") -> list[str]:
        """The items measured here and not there, in this run's order."""
        missed = other.exceptions & self.run.positions.keys()
        if self.run.ids != other.run.ids:
            missed |= self.run.positions.keys() - other.run.positions.keys()
        return sorted(missed - self.exceptions, key=self.run.positions.__getitem__)

    def shared_with(self, other: "Measured") -> int:
        """How many items both measured."""
        return self.count - len(self.missed_by(other))

    def is_fresh_after(self, earlier: "Measured") -> bool:
        """Whether this run is about as large as the earlier one, but has many other items."""
        if self.count < _FRESH_SIZE * earlier.count:
            return False
        absent = [item for item in earlier.missed_by(self) if item not in self.run.positions]
        return len(absent) > _FRESH_LACK * earlier.count
