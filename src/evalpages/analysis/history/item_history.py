"""One item across many runs: its values, when it last passed, and since when it has failed.

Every item is asked about in every build, so nothing here loops over the runs in Python.
"""

from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import getitem
from typing import Generic, TypeVar

from evalpages.model.attempts import ERRORED, FAILED, MIXED, PASSED, SCORED, outcome_letter
from evalpages.model.digest import RunDigest

T = TypeVar("T")


class ByItem(Generic[T]):
    """Values that each run holds in its own order of items, to be read an item at a time."""

    def __init__(
        self, runs: Sequence[RunDigest], columns: Iterable[Sequence[T]], absent: T
    ) -> None:
        """`columns` has the values of each run. `absent` stands for an item that a run lacks."""
        self._positions = [run.positions for run in runs]
        self._columns = list(columns)
        self._absent = absent
        self._has_same_items = all(run.ids == runs[0].ids for run in runs)
        if not self._has_same_items:
            self._columns = [(*column, absent) for column in self._columns]  # at position -1

    def of(self, item: str) -> list[T]:
        """The item's value in each run."""
        positions: Iterable[int]
        if not self._has_same_items:
            positions = map(dict.get, self._positions, repeat(item), repeat(-1))
        elif self._positions and item in self._positions[0]:
            positions = repeat(self._positions[0][item])
        else:
            return [self._absent] * len(self._columns)
        return list(map(getitem, self._columns, positions))


def attempts_by_item(runs: Sequence[RunDigest]) -> ByItem[str]:
    """Each item's attempts in these runs; empty where a run lacks it."""
    return ByItem(runs, [run.attempts for run in runs], absent="")


class ItemHistory:
    """One item's outcome in each run of a line. A run is known by its position in the line."""

    def __init__(self, attempts_by_run: Iterable[str]) -> None:
        self.letters = "".join(map(outcome_letter, attempts_by_run))

    def last_pass(self, position: int) -> int | None:
        """The latest run up to that position with a passing attempt."""
        return _found(self._last_of(PASSED + MIXED, position))

    def failing_since(self, position: int) -> int | None:
        """The first run of the streak with no passing attempt that lasts to that position.

        Errors count as failures, until a run gives the item a score.
        """
        passed = self._last_of(PASSED + MIXED, position)
        worked = max(passed, self._last_of(SCORED, position))
        first_failure = self.letters.find(FAILED, passed + 1, position + 1)
        first_error = self.letters.find(ERRORED, worked + 1, position + 1)
        return _earliest([first_failure, first_error])

    def last_trouble(self) -> int | None:
        """The latest run with a failed attempt, or with errors and no grade."""
        return _found(self._last_of(FAILED + MIXED + ERRORED, len(self.letters)))

    def next_working(self, position: int) -> int | None:
        """The first later run that graded the item, or that scored it after an error."""
        working = PASSED + FAILED + MIXED
        if self.letters[position] == ERRORED:
            working += SCORED
        return _earliest([self.letters.find(letter, position + 1) for letter in working])

    def _last_of(self, letters: str, position: int) -> int:
        """The latest run up to that position with one of those outcomes; -1 if there is none."""
        return max(self.letters.rfind(letter, 0, position + 1) for letter in letters)


def _found(position: int) -> int | None:
    return position if position >= 0 else None


def _earliest(positions: list[int]) -> int | None:
    return min((position for position in positions if position >= 0), default=None)
