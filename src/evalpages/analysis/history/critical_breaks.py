"""Critical items, each of which can stop a run alone."""

from math import comb

from msgspec import Struct

from evalpages.analysis.history.drops import Tester
from evalpages.analysis.history.record import SHORTEST, ItemValues, Record
from evalpages.analysis.history.trials import Trial
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shuffles import Values

_WINDOW = 10  # values before the closing streak; older ones say little of what happened
_CLEAN = 0.25  # of the scale: an item that never fell further from its best was sound
_CONFIRMING_PASSES, _CONFIRMING_FAILS = 3, 2  # fewer never confirm a break, whatever the odds


class Break(Struct):
    """One item that was sound, and has been low in each of its latest runs."""

    runs: int
    """How many runs it has been low in."""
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
    found = Break(len(streak), 0)
    if passes >= _CONFIRMING_PASSES and fails >= _CONFIRMING_FAILS:
        fails = min(fails, tries, 200)  # more change no answer, and would overflow a float
        found.odds = min(comb(passes + tries, fails) // comb(tries, fails), 10**9)
    return found


def critical_breaks(
    trial: Trial, record: Record, now: ItemValues, tester: Tester
) -> tuple[dict[str, Values], list[str]]:
    """The breaks that luck cannot explain, with their earlier records; and others of note."""
    thresholds = trial.settings.thresholds
    watched = len(trial.critical) * tester.rivals
    confirmed = {}
    unconfirmed = []
    for item in trial.critical:
        past = record.pasts.get(item)
        if past is None or item not in now or now[item] >= max(past.values):
            continue
        attempts = len(trial.run.attempts_at(item))
        values = (*past.values, now[item])
        found = break_in(values, attempts, tester.width, 1 - thresholds.critical_score)
        # The more items are watched, the longer a streak luck gives one of them.
        if found and found.odds >= max(thresholds.confirm_odds, watched):
            confirmed[item] = values[: -found.runs]
        elif found:
            unconfirmed.append(item)
    are_few = watched <= thresholds.critical_few
    are_several = len(unconfirmed) >= thresholds.critical_several
    if unconfirmed and not (are_few or are_several or _are_all_steady(trial, record, tester.width)):
        unconfirmed = []
    return confirmed, unconfirmed


def _are_all_steady(trial: Trial, record: Record, width: float) -> bool:
    fewest = max(SHORTEST, trial.settings.thresholds.critical_history)
    for past in map(record.pasts.get, trial.critical):
        if past and (len(past.values) < fewest or not past.is_even(width)):
            return False
    return True
