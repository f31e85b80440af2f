"""Which items a run measured."""

from collections.abc import Iterable

from evalpages.model.attempts import pass_share
from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure

_FRESH_SIZE = 0.8  # of the earlier run's items; a smaller run lost items, rather than swapped them
_FRESH_LACK = 0.2


class Measured:
    """The items of a run that have a grade, a judgment or a gated score. The others are stored."""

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

    def is_fresh_after(self, earlier: "Measured") -> bool:
        """Whether this run is about as large as the earlier one, but has many other items."""
        if self.count < _FRESH_SIZE * earlier.count:
            return False
        absent = [item for item in earlier.missed_by(self) if item not in self.run.positions]
        return len(absent) > _FRESH_LACK * earlier.count
