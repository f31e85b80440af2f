"""What an item's record says of it: new, stable, flaky, newly broken, chronic or fixed."""

from functools import lru_cache

from evalpages.analysis.history.record import FLIP, past_of
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shuffles import Values

_CHRONIC_RUNS = 5  # after this many failures in a row, a break is no longer news
_STABLE_RUNS = 10
_TELLING_RUNS = 3  # a flaky item seldom gives the same result this often in a row
_USUALLY = 0.8  # the mean share of passes of an item that usually passed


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
        has_slipped_once = shares.count(1) == len(shares) - 1 and streak >= _TELLING_RUNS
        return "stable" if has_slipped_once else "flaky"
    was_steady = before.is_even(1) and before.mean > FLIP + EPSILON
    is_telling = streak >= _TELLING_RUNS and before.mean >= _USUALLY - EPSILON
    return "newly_broken" if was_steady or is_telling else "flaky"
