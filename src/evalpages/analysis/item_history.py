"""What an item's history says of it: new, stable, flaky, newly broken, chronic, and so on."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from math import comb
from statistics import fmean

from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.attempts import ERRORED, FAILED, PASSED, SCORED, pass_share

_WINDOW = 10  # graded runs before the closing streak; older ones describe another system
_STREAK_ENOUGH = 200  # failures past this many change no answer, and would make long lines slow
_CHRONIC_RUNS = 5  # after this many failures in a row, a break is no longer news
_STABLE_RUNS = 10
_TELLING_RUNS = 3  # a flaky item seldom gives the same result this often in a row
_USUALLY = 0.8  # the mean share of passes of an item that usually passed
_BY_LUCK = 0.01  # a streak that luck gives less often than this is a break, not flakiness
_CONFIRMING_PASSES, _CONFIRMING_FAILS = 3, 2  # fewer never confirm a break, whatever the odds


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
        self._unscored = array("i")
        last_share = None
        streak_start = 0
        for position, attempts in enumerate(attempts_by_run):
            share = pass_share(attempts)
            if share is None:
                if ERRORED in attempts:
                    self.errored.append(position)
                elif SCORED in attempts:
                    self.only_scored.append(position)
                elif attempts:
                    self._unscored.append(position)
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

    def state(self, position: int) -> str:
        """What readers are told: the pattern of grades, corrected by errors and by attempts."""
        end = bisect_right(self.positions, position)
        others = (self.positions, self.only_scored, self._unscored)
        if _latest(self.errored, position) > max(_latest(runs, position) for runs in others):
            return "erroring"
        if end and 0 < self._share(end - 1) < 1:
            return "flaky"
        pattern = self._pattern(position)
        if pattern == "flaky" and self._is_past_luck(end):
            return "newly_broken"
        return pattern

    def has_wavered(self, position: int) -> bool:
        """Flaky by its grades alone: to the gate, one mixed run excuses no failure."""
        return self._pattern(position) == "flaky"

    def _is_past_luck(self, end: int) -> bool:
        """Whether luck would seldom put no pass among the closing streak's attempts."""
        if self._share(end - 1) != 0:
            return False
        start = self._streak_starts[end - 1]
        before = "".join(self.attempts[max(0, start - _WINDOW) : start])
        passes = before.count(PASSED)
        graded = passes + before.count(FAILED)
        fails = "".join(self.attempts[start:end]).count(FAILED)
        return comb(graded - passes + fails, fails) / comb(graded + fails, fails) < _BY_LUCK

    def _pattern(self, position: int) -> str:
        """From the closing streak of equal shares, and the shares before it."""
        end = bisect_right(self.positions, position)
        if end < 2:
            return "new"
        start = self._streak_starts[end - 1]
        last_share = self._share(end - 1)
        streak = end - start
        before = [self._share(index) for index in range(max(0, start - _WINDOW), start)]
        if last_share == 0:
            if not before or streak >= _CHRONIC_RUNS:
                return "chronic"
            if min(before) == 1:
                return "newly_broken"
            if streak >= _TELLING_RUNS and fmean(before) >= _USUALLY - EPSILON:
                return "newly_broken"
        elif last_share == 1:
            if not before or streak >= _STABLE_RUNS:
                return "stable"
            if max(before[-_TELLING_RUNS:]) == 0:
                return "fixed"
        return "flaky"

    def is_confirmed_break(self, position: int, odds: int) -> bool:
        """Whether luck would put all the failures last at most once in `odds` times."""
        end = bisect_right(self.positions, position)
        if not end or self._share(end - 1) != 0:
            return False
        start = self._streak_starts[end - 1]
        before = "".join(self.attempts[max(0, start - _WINDOW) : start])
        streak = "".join(self.attempts[start : min(end, start + _STREAK_ENOUGH)])
        passes = before.count(PASSED)
        fails = streak.count(FAILED)
        if FAILED in before or passes < _CONFIRMING_PASSES or fails < _CONFIRMING_FAILS:
            return False
        return comb(passes + fails, fails) >= odds

    def always_passed(self, position: int) -> bool:
        """Whether it has been graded, and every graded attempt passed."""
        end = bisect_right(self.positions, position)
        return end > 0 and self._share(end - 1) == 1 and self._streak_starts[end - 1] == 0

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
