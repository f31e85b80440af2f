"""An item's outcomes along a line: when it last passed, and since when it has failed."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from evalpages.model.attempts import ERRORED, SCORED, pass_share


class ItemHistory:
    """One item's share of passes in each run of a line. Questions are asked as of a position."""

    def __init__(self, attempts_by_run: Iterable[str]) -> None:
        self.positions = array("i")
        """The runs in which the item has a grade; the next two follow it."""
        self.attempts: list[str] = []
        self._streak_starts = array("i")
        self.errored = array("i")
        """The runs in which it has an error and no grade."""
        self.only_scored = array("i")
        """Those in which it was measured, but neither passed nor failed. They end its errors."""
        last_share = None
        streak_start = 0
        for position, attempts in enumerate(attempts_by_run):
            share = pass_share(attempts)
            if share is None:
                if ERRORED in attempts:
                    self.errored.append(position)
                elif SCORED in attempts:
                    self.only_scored.append(position)
                continue
            if share != last_share:
                last_share = share
                streak_start = len(self.attempts)
            self.positions.append(position)
            self.attempts.append(attempts)
            self._streak_starts.append(streak_start)

    def _share(self, index: int) -> float:
        """Of the item's graded run with that number. Years of runs would make a list large."""
        return pass_share(self.attempts[index]) or 0.0

    def last_pass(self, position: int) -> int | None:
        """The latest run with a passing attempt."""
        last = bisect_right(self.positions, position) - 1
        if last >= 0 and self._share(last) == 0:
            last = self._streak_starts[last] - 1
        return self.positions[last] if last >= 0 else None

    def failing_since(self, position: int) -> int | None:
        """The first run of the closing streak with no passing attempt, errors included."""
        passed = self.last_pass(position)
        passed = -1 if passed is None else passed
        worked = max(passed, _latest(self.only_scored, position))
        starts = []
        for runs, after in ((self.positions, passed), (self.errored, worked)):
            first = bisect_right(runs, after)
            if first < len(runs) and runs[first] <= position:
                starts.append(runs[first])
        return min(starts, default=None)

    def last_trouble(self) -> int | None:
        """The latest run with a failed attempt, or with errors and no grade."""
        troubles = list(self.errored[-1:])
        last = len(self.attempts) - 1
        if last >= 0 and self._share(last) == 1:
            last = self._streak_starts[last] - 1
        if last >= 0:
            troubles.append(self.positions[last])
        return max(troubles, default=None)

    def next_working(self, position: int) -> int | None:
        """The first later run that graded the item, or that measured it after an error."""
        kinds = [self.positions]
        if position in self.errored:
            kinds.append(self.only_scored)
        later: list[int] = []
        for runs in kinds:
            first = bisect_right(runs, position)
            later += runs[first : first + 1]
        return min(later, default=None)


def _latest(runs: Sequence[int], position: int) -> int:
    """The last of these runs as of a position; -1 if there is none."""
    end = bisect_right(runs, position)
    return runs[end - 1] if end else -1
