"""Every shift in a line's whole history, and what became of each drop."""

from itertools import pairwise
from typing import Literal

from msgspec import Struct

from evalpages.analysis.history.line import Line
from evalpages.analysis.history.trend import STRIDE, WINDOW, Trend
from evalpages.analysis.scales import sign_of
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shifts import Shift
from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure


class LastingChange(Struct):
    """A lasting shift or drift, and the runs on either side of its start."""

    measure: Measure
    kind: Literal["step", "drift"]
    size: float
    """The change in the measure's own units and sign; `status` says whether that is a gain."""
    before: RunDigest
    start: RunDigest
    status: Literal["gain", "open", "recovered", "accepted"] = "gain"
    ended_at: RunDigest | None = None
    """The run at which a drop recovered or was accepted."""


def lasting_changes(line: Line) -> list[LastingChange]:
    """The lasting changes in each gated measure, oldest first.

    Those of a line that this one replaced stay with that line.
    """
    changes = []
    positions = {entry.run: entry.position for entry in line.entries}
    for trend in line.record.trends.values():
        if trend.measures and not trend.measures[-1].is_direction_unknown:
            changes += [change for change in _changes_in(trend) if change.start in positions]
    return sorted(changes, key=lambda change: positions[change.start])


def _changes_in(trend: Trend) -> list[LastingChange]:
    changes = []
    for first, end in pairwise([*trend.restarts, len(trend.runs)]):
        shifts = _shifts_between(trend, first, end)
        for number, shift in enumerate(shifts):
            start = trend.runs[shift.start]
            measure = trend.measures[shift.start]
            before = trend.runs[shift.start - 1].run
            change = LastingChange(
                measure, shift.kind, sign_of(measure) * shift.size, before, start.run
            )
            if shift.size < 0:
                _settle(change, shift, shifts[number + 1 :], trend)
            changes.append(change)
    return changes


def _shifts_between(trend: Trend, first: int, end: int) -> list[Shift]:
    """The shifts among those levels, found a window at a time from the last shift on."""
    shifts: list[Shift] = []
    while True:
        is_last = end - first < WINDOW + STRIDE
        stop = end if is_last else first + WINDOW
        next_first = first + WINDOW // 2
        for shift in trend.fit(range(first, stop)).shifts:
            shift.start += first
            if not is_last and shift.start >= stop - STRIDE:
                break  # the next window sees more of what follows it
            if shifts and _goes_on(shifts[-1], shift, first):
                shifts[-1].after = shift.after
            else:
                shifts.append(shift)
            next_first = max(next_first, shift.start if shift.kind == "step" else stop - STRIDE)
        if is_last:
            return shifts
        first = next_first


def _goes_on(earlier: Shift, shift: Shift, window_first: int) -> bool:
    """Whether a drift is only the last window's, continued."""
    is_at_the_edge = shift.start - window_first <= STRIDE
    is_same_way = earlier.size * shift.size > 0
    return earlier.kind == shift.kind == "drift" and is_same_way and is_at_the_edge


def _settle(change: LastingChange, drop: Shift, later: list[Shift], trend: Trend) -> None:
    """Say whether the drop recovered or was accepted, whichever came first."""
    back_at = drop.before - trend.margin_at(drop.start) / 2 + EPSILON
    endings: list[tuple[int, Literal["recovered", "accepted"]]] = []
    for index in trend.accepted:
        if drop.start <= index < len(trend.runs):
            endings.append((index, "accepted"))
    for shift in later:
        if shift.after > back_at:
            endings.append((shift.start, "recovered"))
    if trend.levels[-1] > back_at:
        endings.append((len(trend.levels) - 1, "recovered"))
    change.status = "open"
    if endings:
        index, change.status = min(endings)
        change.ended_at = trend.runs[index].run
