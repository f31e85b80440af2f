"""A classifier's record, class by class. docs/statistics.md gives the method.

Each class has two checks: misses among its items, and false alarms among the others. A rare class
can collapse while the pass rate holds, so these have a record and stops of their own.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from evalpages.analysis.history.record import (
    FLIP,
    LONGEST,
    MORE_THAN_ONE_ITEM,
    SHORTEST,
    Moves,
    Record,
    item_record,
)
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shuffles import excess_test
from evalpages.model.classes import NO, ClassAnswers, class_key
from evalpages.model.digest import RunDigest
from evalpages.model.ordering import natural
from evalpages.model.settings import SuiteSettings

_FALL_P = 0.02  # after adjustment, as for a slice
_STILL_LOW_P = 0.025
_STILL_BROKEN = 2 / 3


class Check(NamedTuple):
    """One way in which a class can go wrong."""

    key: str
    kind: Literal["misses", "false_alarms"]


class ClassFall(Struct, frozen=True, kw_only=True):
    """A class that has more mistakes of one kind than its record."""

    check: Check
    name: str
    more: float
    """How many more items go wrong than usual."""
    usual: float
    """The recall or the precision without those mistakes."""
    now: float
    items: list[str]
    """The items that go wrong, and usually do not."""
    first: RunDigest
    """The run that first showed it."""


class Mistakes:
    """One run's wrong answers by check. An item's share is that of its graded attempts."""

    def __init__(self, run: RunDigest, classes: ClassAnswers) -> None:
        self.run = run
        self.names = dict(zip(classes.keys, classes.labels, strict=True))
        self.shares: dict[Check, dict[str, float]] = {}
        attempts = Counter(position for position, _, _ in classes.answers())
        self._unanswered = set(range(len(run.ids))) - attempts.keys()
        self.answered = len(attempts)
        self.support: dict[str, float] = {}
        for position, truth, predicted in classes.answers():
            share = 1 / attempts[position]
            true_class = classes.keys[truth]
            self.support[true_class] = self.support.get(true_class, 0.0) + share
            if predicted == truth:
                continue
            self._add(Check(true_class, "misses"), position, share)
            if predicted != classes.other:
                self._add(Check(classes.keys[predicted], "false_alarms"), position, share)

    def _add(self, check: Check, position: int, share: float) -> None:
        shares = self.shares.setdefault(check, {})
        item = self.run.ids[position]
        shares[item] = shares.get(item, 0.0) + share

    def has(self, item: str) -> bool:
        """Whether the run has an answer to the item."""
        position = self.run.positions.get(item)
        return position is not None and position not in self._unanswered

    def of(self, check: Check) -> dict[str, float]:
        """The items that fail the check."""
        return self.shares.get(check, {})

    def total(self, check: Check) -> float:
        """How many items fail the check."""
        return sum(self.of(check).values())

    def chances(self, check: Check) -> float:
        """How many items could fail the check."""
        own = self.support.get(check.key, 0.0)
        return own if check.kind == "misses" else self.answered - own

    def level(self, check: Check, fewer: float = 0.0) -> float:
        """The class's recall or precision, had it made that many fewer mistakes."""
        support = self.support.get(check.key, 0.0)
        wrong = max(self.total(check) - fewer, 0.0)
        if check.kind == "misses":
            return 1 - wrong / support if support else 0.0
        hits = support - self.total(Check(check.key, "misses"))
        return hits / (hits + wrong) if hits > EPSILON else 0.0


class _Change(NamedTuple):
    """One check of a run against earlier runs."""

    more: float = 0.0
    p: float = 1.0
    """The p-value, not adjusted. It is 1 for a change too small to matter."""
    items: Sequence[str] = ()


class ClassRecord(Struct):
    """A classifier's latest mistakes in a line, and the classes that have fallen.

    A shallow copy goes its own way, since the parts are replaced and never changed.
    """

    runs: Sequence[Mistakes] = ()
    """The mistakes of the latest runs that were not stopped."""
    starts: dict[Check, Mistakes] = {}
    """For a check that had a real gain, the run from which its record counts."""
    stops: Sequence[ClassFall] = ()
    """The falls that have not recovered. The record stands still while there is one."""
    _latest: Mistakes | None = None

    def judge(self, run: RunDigest, settings: SuiteSettings, is_sampled: bool) -> list[ClassFall]:
        """Open, hold or end the classes' stops. Returns the open ones, each cause once."""
        now = self._latest = Mistakes(run, run.classes) if run.classes else None
        if now is None or not self.runs:
            return _distinct(self.stops)
        stops = {}
        for stop in self.stops:
            change = self._change(stop.check, now, settings)
            still = [item for item in stop.items if _is_unmended(item, stop, now, is_sampled)]
            if change.p < _STILL_LOW_P:
                stops[stop.check] = _fall(stop.check, now, change, stop.first)
            elif len(still) >= max(1, _STILL_BROKEN * len(stop.items)):
                stops[stop.check] = stop
        for check in now.shares.keys() - stops.keys():
            change = self._change(check, now, settings)
            if change.p < self._threshold(check, now, settings):
                stops[check] = _fall(check, now, change, run)
        self.stops = list(stops.values())
        return _distinct(self.stops)

    def learn(self, settings: SuiteSettings) -> None:
        """Let the run that was just judged join the record, unless a class holds it back."""
        now = self._latest
        if now is None or self.stops:
            return
        gained = {}
        for check in self.runs[-1].shares if self.runs else ():
            if self._change(check, now, settings, sign=-1).p < _FALL_P / _rivals(now):
                gained[check] = now  # so that a relapse is a break
        self.starts = self.starts | gained
        self.runs = (*self.runs, now)[-LONGEST:]
        self.starts = {check: run for check, run in self.starts.items() if run in self.runs}

    def accept(self, is_partial: bool) -> None:
        """End the stops, and start again from the run that was just judged."""
        # A smoke run says nothing of the items that it left out, so the next full run starts it.
        self.runs = (self._latest,) if self._latest and not is_partial else ()
        self.starts, self.stops = {}, ()

    def _earlier(self, check: Check) -> Sequence[Mistakes]:
        start = self.starts.get(check)
        return self.runs[self.runs.index(start) :] if start else self.runs

    def _threshold(self, check: Check, now: Mistakes, settings: SuiteSettings) -> float:
        """The p below which a class has fallen. A short record asks only for a possible drop."""
        is_short = len(self._earlier(check)) < SHORTEST
        return (settings.thresholds.possible_drop_p / 2 if is_short else _FALL_P) / _rivals(now)

    def _change(
        self, check: Check, now: Mistakes, settings: SuiteSettings, sign: int = 1
    ) -> _Change:
        """The test for more mistakes than usual or, with a `sign` of -1, for fewer."""
        earlier = self._earlier(check)
        if sign > 0 and now.total(check) < MORE_THAN_ONE_ITEM:
            return _Change()
        # Only an item that has ever failed the check can move it.
        involved = set(now.of(check)).union(*(each.of(check) for each in earlier))
        answered = sorted(filter(now.has, involved))  # a sum's last digit depends on its order
        values = {item: 1 - now.of(check).get(item, 0) for item in answered}
        by_item = {}
        for item in values:
            past = [1 - each.of(check).get(item, 0) for each in earlier if each.has(item)]
            if past:
                by_item[item] = item_record(tuple(past))
        if sign > 0 and 2 * len(by_item) < len(values):
            return _between_samples(check, now, earlier, settings.margin)
        record = Record(by_item)
        losses = record.losses(values)
        more = sum(losses.values())
        items = sorted([item for item in losses if losses[item] > EPSILON], key=natural)
        broken = [item for item in items if losses[item] >= FLIP] or items
        is_large = sign * _cost(check, now, more) >= settings.margin - EPSILON
        if not is_large or not Moves(record, values, width=1).matter(0, sign):
            return _Change()
        return _Change(more, record.test([values], 1, sign), broken)


def _between_samples(
    check: Check, now: Mistakes, earlier: Sequence[Mistakes], margin: float
) -> _Change:
    """The test of the shares of mistakes, for a run whose mistakes are mostly on new items."""
    before = sum(each.total(check) for each in earlier)
    chances = sum(each.chances(check) for each in earlier)
    if not chances:
        return _Change()
    more = now.total(check) - now.chances(check) * before / chances
    if _cost(check, now, more) < margin - EPSILON:
        return _Change()
    p = excess_test(*map(round, (now.total(check), now.chances(check), before, chances)))
    return _Change(more, p, sorted(now.of(check), key=natural))


def _cost(check: Check, now: Mistakes, more: float) -> float:
    """What that many more mistakes take from the class's recall or precision."""
    return now.level(check, fewer=more) - now.level(check)


def _rivals(now: Mistakes) -> int:
    """How many checks could raise a false alarm. Of two classes, one's mirror the other's."""
    classes = len(now.names)
    return 2 * classes if classes > 2 else 2


def _fall(check: Check, now: Mistakes, change: _Change, first: RunDigest) -> ClassFall:
    return ClassFall(
        check=check,
        name=now.names[check.key],
        more=change.more,
        usual=now.level(check, fewer=change.more),
        now=now.level(check),
        items=list(change.items),
        first=first,
    )


def _is_unmended(item: str, stop: ClassFall, now: Mistakes, is_sampled: bool) -> bool:
    """Whether the item still fails. An unmeasured one does, unless each run draws other items."""
    return item in now.of(stop.check) if now.has(item) else not is_sampled


def _distinct(falls: Sequence[ClassFall]) -> list[ClassFall]:
    """The falls, deepest first, without one whose items another has named already."""

    def order(fall: ClassFall) -> tuple[bool, float, Check]:
        # People speak of a guardrail by what it should catch, and not by what it should let by.
        return fall.check.key == class_key(NO), fall.now - fall.usual, fall.check

    told: set[str] = set()
    distinct = []
    for fall in sorted(falls, key=order):
        if not told.issuperset(fall.items):
            distinct.append(fall)
            told.update(fall.items)
    return distinct
