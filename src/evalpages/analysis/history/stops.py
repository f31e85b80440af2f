"""Falls and stops: a drop as one run shows it, and as something that lasts."""

from typing import Literal

from msgspec import Struct

from evalpages.analysis.history.drops import DropTests
from evalpages.analysis.history.record import ItemValues, Record
from evalpages.analysis.slices import Slice
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure

_STILL_LOW_P = 0.025
_STILL_BROKEN = 2 / 3  # of the items that broke, where their records are too short to say more


class Stop(Struct, frozen=True, eq=False):
    """A drop that holds its line back until what broke recovers, or somebody accepts it.

    Running again does not clear it, since the record stands still meanwhile. It is known by its
    measure, its cause and its first run.
    """

    measure: Measure
    cause: Literal["drop", "errors", "critical"]
    """The measure fell, errors took the place of many passes, or a critical item broke."""
    first: RunDigest
    since: RunDigest
    """Where the drop began: before `first`, if it took several runs to show."""
    items: list[str]
    """The items that broke, the deepest fall first. A slip of all items may have none."""
    is_blocking: bool = True
    """False for a score that slipped a little beside a pass rate."""
    end: Literal["recovered", "accepted"] | None = None
    ended_at: RunDigest | None = None


class OpenStop(Struct, frozen=True):
    """A stop that has not ended, with what it takes to tell when it does."""

    stop: Stop
    depths: dict[str, float]
    """How far each item that is still broken had fallen below its record."""
    stopped_values: ItemValues
    """The values of its first run."""
    is_young: bool = False
    """Whether most of its items had too short a record to be known as steady."""
    is_sampled: bool = False
    """Whether its line draws other items for each run, so that an absent one says nothing."""

    def still_broken(self, record: Record, now: ItemValues) -> dict[str, float]:
        """Its items that are not halfway back. One that was not measured has not recovered."""
        still = {}
        for item, depth in self.depths.items():
            if item not in now:
                is_broken = not self.is_sampled
            else:
                is_broken = record.by_item[item].mean - now[item] >= depth / 2 - EPSILON
            if is_broken:
                still[item] = depth
        return still

    def holds(self, record: Record, now: ItemValues, tests: DropTests) -> bool:
        """Whether a drop's stop stays open after a run with these values."""
        stopped = self.stopped_values
        if 2 * len(now) < len(stopped):  # a smoke run, or a rerun of the failures
            return True
        shared = [item for item in now if item in stopped]
        is_any_better = any(now[item] > stopped[item] + EPSILON for item in shared)
        if not is_any_better and (len(shared) == len(now) or not self.is_sampled):
            return True
        still = self.still_broken(record, now)
        if self.is_young:
            are_enough = len(still) >= max(1, _STILL_BROKEN * len(self.depths))
        else:
            are_enough = tests.matters(record, self._lasting(still, record, now, tests.width))
        if are_enough:
            return True
        if not record.is_long_for(now) or not tests.matters(record, now):
            return False
        return tests.record_p(record, [now]) < _STILL_LOW_P

    def _lasting(
        self, still: ItemValues, record: Record, now: ItemValues, width: float
    ) -> ItemValues:
        """The values had nothing moved but the broken items, and steady ones that stay up."""
        values = {item: record.by_item[item].mean - depth for item, depth in still.items()}
        for item, value in now.items():
            past = record.by_item.get(item)
            if past and item not in still:
                lasting = min(value, self.stopped_values.get(item, value))
                values[item] = max(past.mean, lasting) if past.is_steady(width) else past.mean
        return values


def broken_items(record: Record, values: ItemValues, width: float) -> tuple[dict[str, float], bool]:
    """The items that fell furthest and were not flaky, and whether their records are short."""
    losses = record.losses(values)
    least = max(max(losses.values(), default=0) / 2, EPSILON)
    even, steady = {}, {}
    for item in sorted(losses, key=losses.__getitem__, reverse=True):
        if losses[item] < least:
            break
        if record.by_item[item].is_even(width):
            even[item] = losses[item]
        if record.by_item[item].is_steady(width):
            steady[item] = losses[item]
    is_young = 2 * len(steady) < len(even)
    return (even if is_young else steady), is_young


class Fall(Struct, kw_only=True):
    """A drop in one measure, as one run shows it. Its means are in the measure's own units."""

    measure: Measure
    items: list[str]
    """The items that fell furthest and were not flaky."""
    stop: Stop | None = None
    """The stop that it holds; None for a drop that may be noise, or lies in a slice."""
    unmeasured: list[str] = []
    """Those of the items that this run has no value for."""
    usual: float | None = None
    now: float | None = None
    p: float | None = None
    """The p-value; None when the run is stopped for an earlier run's drop."""
    slices: list[Slice] = []
    is_critical: bool = False
    is_relapse: bool = False
    """Whether its critical items held an earlier stop, and had recovered."""

    @property
    def is_for_errors(self) -> bool:
        """Whether it is stopped only because errors took the place of many passes."""
        return self.stop is not None and self.stop.cause == "errors" and self.p is None
