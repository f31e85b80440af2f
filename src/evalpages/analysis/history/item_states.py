"""What an item's record says of it: new, stable, flaky, newly broken, chronic or fixed."""

from functools import lru_cache
from math import comb

from msgspec import Struct

from evalpages.analysis.history.record import FLIP, past_of
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shuffles import Values

_WINDOW = 10  # values before the closing streak; older ones say little of what happened
_CHRONIC_RUNS = 5  # after this many failures in a row, a break is no longer news
_STABLE_RUNS = 10
_TELLING_RUNS = 3  # a flaky item seldom gives the same result this often in a row
_USUALLY = 0.8  # the mean share of passes of an item that usually passed
_CLEAN = 0.25  # of the scale: an item that never fell further from its best was sound
_CONFIRMING_PASSES, _CONFIRMING_FAILS = 3, 2  # fewer never confirm a break, whatever the odds


@lru_cache(maxsize=4096)
def state_of(shares: Values) -> str:
    """The state of an item with these shares of passes: its record, and then its latest."""
    last = shares[-1]
    if 0 < last < 1:
        return "flaky"
    if len(shares) == 1:
        return "new"
    start = len(shares) - 1
    while start and shares[start - 1] == last:
        start -= 1
    streak = len(shares) - start
    if not start or streak >= (_STABLE_RUNS if last else _CHRONIC_RUNS):
        return "stable" if last else "chronic"
    before = past_of(shares[:start])
    if last:
        if max(before.values[-_TELLING_RUNS:]) == 0:
            return "fixed"
        return "stable" if past_of(shares).is_steady(1) and min(shares) == 0 else "flaky"
    was_steady = before.is_even(1) and before.mean > FLIP + EPSILON
    is_telling = streak >= _TELLING_RUNS and before.mean >= _USUALLY - EPSILON
    return "newly_broken" if was_steady or is_telling else "flaky"


class Break(Struct):
    """One item that was sound, and has been low in each of its latest runs."""

    runs: int
    """How many runs it has been low in."""
    sound_runs: int
    odds: float
    """Luck would put all its failures last once in this many times; 0 if they are too few."""


def break_in(values: Values, attempts: int, width: float, least_fall: float) -> Break | None:
    """The break at the end of an item's values. `least_fall` is a share of the scale."""
    values = tuple(value / width for value in values)
    low = max(values) - least_fall + EPSILON
    start = len(values)
    while start and values[start - 1] <= low:
        start -= 1
    before, streak = values[:start][-_WINDOW:], values[start:]
    if not before or not streak or max(values) - min(before) > _CLEAN + EPSILON:
        return None
    passes = attempts * len(before)
    tries = attempts * len(streak)
    fails = max(len(streak), round(attempts * sum(max(before) - value for value in streak)))
    found = Break(len(streak), len(before), 0)
    if passes >= _CONFIRMING_PASSES and fails >= _CONFIRMING_FAILS:
        fails = min(fails, tries, 200)  # more change no answer, and would overflow a float
        found.odds = min(comb(passes + tries, fails) // comb(tries, fails), 10**9)
    return found
