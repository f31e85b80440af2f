"""Which items a run measured, and how that compares with what its line usually measures."""

from collections.abc import Iterable

from msgspec import Struct

from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.attempts import ERRORED, pass_share
from evalpages.model.digest import RunDigest
from evalpages.model.measures.measure import Measure

PARTIAL_SHARE = 0.5  # of the yardstick's items; a run with fewer is a smoke run or a rerun
_FRESH_SIZE = 0.8  # of the baseline's items; a smaller run lost items, rather than swapped them
_FRESH_LACK = 0.2
_FEWEST_RETURNED = 2  # one item that comes back may only have been restored
_LEAST_SHARED = 0.2  # of the baseline's items; a paired test on fewer would miss most drops


class Measured:
    """The items of a run that have a grade or a gated score. Only the others are stored."""

    def __init__(self, run: RunDigest, gated_scores: Iterable[Measure]) -> None:
        self.run = run
        self.exceptions: set[str] = set()
        """Present in the run, and not measured."""
        ungraded = {attempts for attempts in set(run.attempts) if pass_share(attempts) is None}
        if ungraded:
            for item, attempts in zip(run.ids, run.attempts, strict=True):
                if attempts in ungraded:
                    self.exceptions.add(item)
        for measure in gated_scores:
            if self.exceptions:
                self.exceptions -= run.item_values(measure.name).keys()
        self.count = len(run.ids) - len(self.exceptions)

    def __contains__(self, item: str) -> bool:
        return item in self.run.positions and item not in self.exceptions

    def items(self) -> list[str]:
        """In the run's order."""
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


class Gaps(Struct):
    """The items that the yardstick measured and a run did not, by why not."""

    absent: list[str] = []
    errored: list[str] = []
    unscored: list[str] = []


def gaps(yardstick: Measured, measured: Measured) -> Gaps:
    """What a run lacks of its yardstick."""
    found = Gaps()
    for item in yardstick.missed_by(measured):
        attempts = measured.run.attempts_at(item)
        if not attempts:
            found.absent.append(item)
        elif ERRORED in attempts:
            found.errored.append(item)
        else:
            found.unscored.append(item)
    return found


def is_fresh_sample(baseline: Measured, measured: Measured) -> bool:
    """About as large as the baseline, but with many other items."""
    if measured.count < _FRESH_SIZE * baseline.count:
        return False
    return len(gaps(baseline, measured).absent) > _FRESH_LACK * baseline.count


def newly_lacking(
    yardstick: Measured, measured: Measured, measure: Measure, most_share: float
) -> list[str]:
    """A fresh sample's items without the measure, if their share rose by over `most_share`."""
    had = len(yardstick.run.item_values(measure.name)) / yardstick.count
    has = measured.run.item_values(measure.name)
    if had - len(has) / measured.count <= most_share + EPSILON:
        return []
    return [item for item in measured.items() if item not in has]


def is_redrawn(baseline: RunDigest, run: RunDigest, seen_before: Iterable[str]) -> bool:
    """Another draw from a small pool: as large, and earlier items took the absent ones' places."""
    returned = sum(item not in baseline.positions for item in seen_before)
    if returned < _FEWEST_RETURNED or len(run.ids) != len(baseline.ids):
        return False
    return 2 * returned >= len(baseline.positions.keys() - run.positions.keys())


def shares_too_few(baseline: Measured, measured: Measured) -> bool:
    """Whether a fresh sample has too little in common with its baseline to be paired."""
    return baseline.shared_with(measured) < _LEAST_SHARED * baseline.count
