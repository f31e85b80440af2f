"""Each item's record, and the state that follows from it, such as flaky or newly broken.

A record is an item's latest values in the runs that were not stopped. A value is the mean of a
run's attempts, turned so that up is better. Pass rates and scores differ here only in the width of
their scale.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from math import sqrt
from operator import mul
from typing import NamedTuple

from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shuffles import Values, shuffle_test

ItemValues = Mapping[str, float]

LONGEST = 20  # values an item; older ones describe another system
SHORTEST = 3  # with fewer values, a steady item cannot be told from a flaky one
FLIP = 0.5  # of the scale: an item that moves this far has broken, or been fixed
_STEADY_VARIANCE = 0.06  # that of 15 passes in 16
MORE_THAN_ONE_ITEM = 1.5
_BEYOND_A_RESHUFFLE = 3
_MOST_RUNS_OF_ITEMS = 30  # a line that draws new items for each run must not keep them all

# For the states of items.
_CHRONIC_RUNS = 5  # after this many failures in a row, a break is no longer news
_STABLE_RUNS = 10
_TELLING_RUNS = 3  # a flaky item seldom gives the same result this often in a row
_USUALLY = 0.8  # the mean share of passes of an item that usually passed


class ItemRecord(NamedTuple):
    """One item's latest values, oldest first, with their mean and variance."""

    values: Values
    mean: float
    variance: float

    def is_even(self, width: float) -> bool:
        """Whether its values hardly differ, however few they are."""
        return self.variance <= _STEADY_VARIANCE * width**2

    def is_steady(self, width: float) -> bool:
        """Whether it has enough values, and they hardly differ."""
        return len(self.values) >= SHORTEST and self.is_even(width)


@lru_cache(maxsize=4096)  # most items of a suite share a few patterns of passes and fails
def item_record(values: Values) -> ItemRecord:
    """The record with these values."""
    if values.count(values[0]) == len(values):  # rounding must not make a constant item move
        return ItemRecord(values, values[0], 0.0)
    mean = sum(values) / len(values)
    return ItemRecord(values, mean, sum(map(mul, values, values)) / len(values) - mean * mean)


class Moves:
    """How far some items lie from their records, added up."""

    def __init__(self, record: "Record", values: ItemValues, width: float) -> None:
        self.width = width
        self.items = 0
        """How many have both a value and a record."""
        self._all: list[float] = []
        self._steady: list[float] = []
        by_item = record.by_item
        most_variance = _STEADY_VARIANCE * width**2  # as `is_steady`, whose call would be slow here
        for item, value in values.items():
            past = by_item.get(item)
            if past is None:
                continue
            self.items += 1
            earlier, mean, variance = past
            if value != mean:
                self._all.append(mean - value)
                if variance <= most_variance and len(earlier) >= SHORTEST:
                    self._steady.append(mean - value)

    def matter(self, margin: float, sign: int = 1) -> bool:
        """Whether the net loss is half the margin, over one item's, and more than a reshuffle.

        A `sign` of -1 asks the same of the net gain.
        """
        net = max(sign * sum(self._all), sign * sum(self._steady))
        if net < max(margin / 2 * self.items - EPSILON, EPSILON):
            return False
        largest = max(self._all) if sign > 0 else -min(self._all)
        fixed = sum([loss**2 for loss in self._steady if sign * loss < -FLIP * self.width])
        # A new prompt that is no worse breaks about as many steady items as it fixes.
        reshuffle = _BEYOND_A_RESHUFFLE * min(fixed / self.width, sqrt(2 * fixed))
        return net >= max(MORE_THAN_ONE_ITEM * largest, reshuffle) - EPSILON


class Record:
    """The records of all items in one measure. It never changes, so earlier ones can be kept."""

    def __init__(self, by_item: dict[str, ItemRecord] | None = None, runs: int = 0) -> None:
        self.by_item = by_item or {}
        self.runs = runs
        """How many runs have joined it."""

    def with_run(self, values: ItemValues) -> "Record":
        """The record once a run has joined it."""
        by_item = dict(self.by_item)
        if len(by_item) > _MOST_RUNS_OF_ITEMS * len(values) > LONGEST**2:
            by_item = dict(list(by_item.items())[len(by_item) // 3 :])
        for item, value in values.items():
            past = self.by_item.get(item)
            if past is None:
                by_item[item] = item_record((value,))
            elif past.variance or value != past.mean or len(past.values) < LONGEST:
                by_item[item] = item_record((*past.values[1 - LONGEST :], value))
            else:
                by_item[item] = past
        return Record(by_item, self.runs + 1)

    def replacing(self, values_by_item: Mapping[str, Values]) -> "Record":
        """The record in which those items have these values, and have forgotten all others."""
        by_item = dict(self.by_item)
        for item, values in values_by_item.items():
            by_item[item] = item_record(values)
        return Record(by_item, self.runs)

    def without(self, items: Collection[str]) -> "Record":
        """The record that has forgotten those items."""
        by_item = {item: past for item, past in self.by_item.items() if item not in items}
        return Record(by_item, self.runs)

    def is_long_for(self, items: Iterable[str]) -> bool:
        """Whether most of the items that it knows have enough values for the record test."""
        lengths = [len(past.values) for past in map(self.by_item.get, items) if past]
        short = sum(map(lengths.count, range(SHORTEST)))
        return len(lengths) > 2 * short

    def losses(self, values: ItemValues) -> dict[str, float]:
        """How far each item lies below its mean; negative above it."""
        known = self.by_item
        return {item: known[item].mean - value for item, value in values.items() if item in known}

    def test(
        self, runs: Sequence[ItemValues], width: float, sign: int = 1, inflation: float = 1.0
    ) -> float:
        """The p of the record test, for the runs that came after this record."""
        items = []
        for item, recent in values_by_item(runs).items():
            if item in self.by_item:
                items.append((self.by_item[item].values, recent))
        return shuffle_test(items, width, sign, inflation)


def values_by_item(runs: Iterable[ItemValues]) -> dict[str, Values]:
    """Each item's values in those of the runs that have one."""
    by_item: dict[str, Values] = {}
    for values in runs:
        for item, value in values.items():
            by_item[item] = (*by_item.get(item, ()), value)
    return by_item


def mean_values(runs: Sequence[ItemValues]) -> ItemValues:
    """Each item's mean over the runs."""
    if len(runs) == 1:
        return runs[0]
    return {item: sum(values) / len(values) for item, values in values_by_item(runs).items()}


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
    before = item_record(shares[:start])
    if last:
        if max(before.values[-_TELLING_RUNS:]) == 0:
            return "fixed"
        has_slipped_once = shares.count(1) == len(shares) - 1 and streak >= _TELLING_RUNS
        return "stable" if has_slipped_once else "flaky"
    was_steady = before.is_even(1) and before.mean > FLIP + EPSILON
    is_telling = streak >= _TELLING_RUNS and before.mean >= _USUALLY - EPSILON
    return "newly_broken" if was_steady or is_telling else "flaky"
