"""One measure along a line: its record, its open stops, and how each run stands against them."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from msgspec import Struct, structs

from evalpages.analysis.compare.comparison import LEAST_SHARED
from evalpages.analysis.history.drops import (
    STOP_P,
    DropTests,
    RecentRun,
    RunContext,
    Signal,
    critical_breaks,
    values_with,
)
from evalpages.analysis.history.record import (
    ItemValues,
    Record,
    mean_values,
    values_by_item,
)
from evalpages.analysis.history.stops import Fall, OpenStop, Stop, broken_items
from evalpages.analysis.scales import sign_of, turned_values, worst_of
from evalpages.analysis.slices import slice_positions
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shuffles import Values, group_inflation
from evalpages.model.digest import RunDigest
from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.scores import MARGIN_SHARE, ScoreMeasure

_RECENT_RUNS_KEPT = max(STOP_P) - 1
_YOUNG_RUNS = 5  # with fewer runs, the record test is still weak
_SLICE_P = 0.02  # after adjustment; it gives only investigate
_FEW_STRAYS = 0.2  # of the values; when more are off the scale, the scale has changed
_EXPLAINED = 2 / 3  # of an accepted loss; if the broken items hold less, all items slipped


class Track(Struct):
    """One measure along a line: each item's record, and the stops that are open or have ended.

    `judge` tests a run against the record, and opens, holds or ends stops. After that, `learn` lets
    a run that was not stopped join the record, or `accept` takes a drop as the new normal. A
    shallow copy goes its own way, since the parts are replaced and never changed.
    """

    measure: Measure
    """The measure, on the scale that the line has had so far."""
    record: Record
    recent_runs: Sequence[RecentRun] = ()
    """The latest that joined the record. They are tested again with each new run."""
    drop: OpenStop | None = None
    """The open stop for a drop of the measure as a whole."""
    critical: Sequence[OpenStop] = ()
    """The open stops for critical items."""
    ended: Sequence[Stop] = ()

    @property
    def open_stops(self) -> list[OpenStop]:
        """The stops that have not ended: the drop's, and then those of critical items."""
        return [self.drop, *self.critical] if self.drop else list(self.critical)

    def values_of(self, run: RunDigest) -> tuple[dict[str, float], list[str]]:
        """The run's values that lie on the scale, and the items whose values stray from it.

        When many stray, the scale has changed, and only those past its bad end still count.
        A grade that a person overruled is left out.
        """
        values = turned_values(run, self.measure)
        for item in self._overruled(run):
            del values[item]
        worst, width = worst_of(self.measure), self.measure.width
        lowest, highest = worst - width / 2, worst + 1.5 * width
        if not values or lowest <= min(values.values()) <= max(values.values()) <= highest:
            return values, []
        sound = {item: value for item, value in values.items() if lowest <= value <= highest}
        strays = [item for item in values if item not in sound]
        if len(strays) > max(1, _FEW_STRAYS * len(values)):
            not_above = {item: value for item, value in values.items() if value <= highest}
            return {item: max(value, lowest) for item, value in not_above.items()}, []
        return sound, strays

    def sample_of(self, run: RunDigest) -> dict[str, float]:
        """The values for a test of means, which leaving out the overruled ones would bias."""
        return self.values_of(run)[0] | self._overruled(run)

    def _overruled(self, run: RunDigest) -> dict[str, float]:
        """The grader's values for the items on which a person overruled it."""
        return run.overruled if self.measure is PASS_RATE else {}

    def _corrected_values(self, context: RunContext) -> dict[str, float]:
        if self.measure is not PASS_RATE:
            return {}
        return _values_of_overruled(context.run, self.record, context.earlier)

    def judged_values(self, context: RunContext) -> dict[str, float]:
        """The values that the run is judged by.

        A stray one counts as the worst value, as does a steady item that keeps erroring.
        """
        values, strays = self.values_of(context.run)
        worst = worst_of(self.measure)
        values.update(dict.fromkeys(strays, worst))
        values.update(self._corrected_values(context))
        for item in context.crashed_twice:
            past = self.record.by_item.get(item)
            if past and past.is_even(self.measure.width):
                values.setdefault(item, worst)
        return values

    def tests(self, context: RunContext) -> DropTests:
        """The tests for a drop, with this measure's margin and the number of scores."""
        tests = DropTests(self.measure, self.measure.margin_in(context.settings))
        if isinstance(self.measure, ScoreMeasure):
            tests.rivals = max(1, context.scores)
            if self.measure.is_margin_relative and self.record.by_item:
                usual = fmean([past.mean for past in self.record.by_item.values()])
                tests.margin = MARGIN_SHARE * abs(usual) or tests.margin
        return tests

    def judge(self, context: RunContext) -> list[Fall]:
        """Open, hold or end the measure's stops, and say what the run shows."""
        if self.measure is PASS_RATE:
            vouched = _passes_by_people(context.run, context.earlier)
            if vouched:
                self.record, self.recent_runs = self.record.replacing(vouched), ()
        now = self.judged_values(context)
        tests = self.tests(context)
        signal = self._test(context, now, tests)
        if self.drop:
            self._follow_drop(context, now, tests, is_stopped=_stops(signal))
        elif signal and _stops(signal):
            self._open_drop(context, now, signal, tests)
        if not self.drop and context.crashed and context.baseline:
            as_failed = dict.fromkeys(context.crashed, worst_of(self.measure)) | now
            plain = tests.against_run(self.values_of(context.baseline)[0], as_failed)
            if plain and plain.is_collapse:
                self._open_drop(context, as_failed, plain, tests, cause="errors")
        falls = self._critical_falls(context, now, tests)
        if self.drop or signal:
            return [self._fall(context, now, signal), *falls]
        return self._slice_falls(context, now, tests) + falls

    def learn(self, context: RunContext) -> bool:
        """Let a run that was not stopped join the record. Returns whether it is a real gain."""
        now, _ = self.values_of(context.run)
        if not now or self.drop:
            return False
        before, tests = self.record, self.tests(context)
        tested = tests.gain(before, now, self.recent_runs)
        self.record = before.with_run(now)
        if tested is None:
            joined = RecentRun(context.run, now, before)
            self.recent_runs = (*self.recent_runs, joined)[-_RECENT_RUNS_KEPT:]
            return False
        # The items that rose forget their earlier values, so that a relapse is a break.
        before = tested[0].before if tested else before
        runs = values_with(tested, now)
        losses = before.losses(mean_values(runs))
        least = min(losses.values()) / 2
        risen = {}
        for item, values in values_by_item(runs).items():
            if losses.get(item, 0) <= least and before.by_item[item].is_even(tests.width):
                risen[item] = values
        self.record = self.record.replacing(risen)
        self.recent_runs = ()
        return True

    def accept(self, context: RunContext, is_slide: bool) -> None:
        """End the open stops, and start the records of what fell again from this run."""
        now, _ = self.values_of(context.run)
        record, tests = self.record, self.tests(context)
        corrected = self._corrected_values(context)
        covered = broken_items(record, now, tests.width)[0]
        for each in self.open_stops:
            covered |= each.still_broken(record, now | corrected)
            self._end(each, "accepted", context.run)
        losses = record.losses(now | corrected)
        explained = sum(losses.get(item, 0) for item in covered)
        restarted = {}
        if is_slide or (self.drop and explained < _EXPLAINED * sum(losses.values())):
            restarted = values_by_item([now])
        for item, depth in covered.items():
            if item in now:
                restarted[item] = (now[item],)
            elif not context.is_partial:  # a smoke run says nothing of the items that it left out
                restarted[item] = (record.by_item[item].mean - depth,)
        self.record = record.with_run(now).replacing(restarted)
        if corrected:  # people's failures have no place in a record, and must not count again
            self.record = self.record.without({item for item in corrected if not corrected[item]})
        self.drop, self.critical, self.recent_runs = None, (), ()

    def start_again(self, measure: Measure, run: RunDigest) -> None:
        """Forget all values, as the run has brought another scale and somebody has accepted it."""
        for each in self.open_stops:
            self._end(each, "accepted", run)
        self.measure, self.record = measure, Record()
        self.drop, self.critical, self.recent_runs = None, (), ()

    def _test(self, context: RunContext, now: ItemValues, tests: DropTests) -> Signal | None:
        """The gravest sign of a drop that any test finds."""
        # An edit that lifted an item must not make up for one that fell.
        lifted = self.record.losses({item: now[item] for item in context.edited if item in now})
        if lifted:
            now = {item: value for item, value in now.items() if lifted.get(item, 0) >= 0}
        doubt_p = context.settings.thresholds.possible_drop_p
        before = self.values_of(context.baseline)[0] if context.baseline else {}
        is_long = self.record.is_long_for(now)
        signals = []
        if is_long:
            recent_runs = () if context.is_partial or self.drop else self.recent_runs
            signal = tests.against_record(self.record, now, recent_runs)
            if signal and context.run.groups:
                tests.inflation = self._inflation(context)
                signal = tests.against_record(self.record, now, recent_runs)
            signals.append(signal)
            plain = tests.against_run(before, now)
            if plain and (plain.is_collapse or (signal and self.record.runs < _YOUNG_RUNS)):
                signals.append(plain)
        else:
            signals.append(tests.against_short_record(self.record, now, doubt_p))
        if context.is_fresh and context.baseline and before and now:
            signal = tests.against_sample(self.sample_of(context.baseline), now, doubt_p)
            is_mostly_new = len(self.record.losses(now)) < LEAST_SHARED * len(now)
            # Giving the failing items new ids would hide any drop from the tests above.
            if is_mostly_new or (signal and signal.is_collapse):
                signals.append(signal)
        found = sorted(filter(None, signals), key=lambda signal: not _stops(signal))
        if found:
            found[0].is_collapse = any(signal.is_collapse for signal in found)
        return found[0] if found else None

    def _inflation(self, context: RunContext) -> float:
        """How much the items' groups widen the noise, as far as earlier runs show."""
        deviations = []
        for run in context.earlier:
            losses = self.record.losses(self.values_of(run)[0])
            deviations.append([losses.get(item, 0) for item in context.run.ids])
        return group_inflation(deviations, context.run.groups)

    def _open_drop(
        self,
        context: RunContext,
        now: ItemValues,
        signal: Signal,
        tests: DropTests,
        cause: Literal["drop", "errors"] = "drop",
    ) -> None:
        """Open a stop for the drop that the signal found."""
        since = context.run
        if signal.recent_runs:  # they were part of the drop, so they leave the record
            since, _, self.record = signal.recent_runs[0]
            self.recent_runs = ()
        means = mean_values(values_with(signal.recent_runs, now))
        depths, is_young = broken_items(self.record, means, tests.width)
        is_blocking = signal.is_collapse or self._blocks(context, now, tests)
        stop = Stop(self.measure, cause, context.run, since, list(depths), is_blocking)
        self.drop = OpenStop(stop, depths, now, is_young, context.is_sampled)

    def _follow_drop(
        self, context: RunContext, now: ItemValues, tests: DropTests, is_stopped: bool
    ) -> None:
        """End the open stop if this run has recovered, and else bring it up to date."""
        drop = self.drop
        assert drop
        if not is_stopped and not drop.holds(self.record, now, tests):
            self._end(drop, "recovered", context.run)
            self.drop = None
            return
        stop = drop.stop
        if not stop.is_blocking and self._blocks(context, now, tests):
            stop = structs.replace(stop, is_blocking=True)
        depths = drop.depths
        if not (drop.is_young or drop.is_sampled or context.is_partial):
            depths = drop.still_broken(self.record, now)
        self.drop = structs.replace(drop, stop=stop, depths=depths)

    def _blocks(self, context: RunContext, now: ItemValues, tests: DropTests) -> bool:
        """Whether a drop in this measure stops the line.

        Beside a pass rate, a score does so only once it has surely lost its margin.
        """
        measure = self.measure
        if not isinstance(measure, ScoreMeasure) or measure.always_blocks or not context.has_rate:
            return True
        losses = list(self.record.losses(now).values())
        if self.record.is_long_for(now):
            return fmean(losses) >= tests.margin - EPSILON
        return (tests.paired([-loss for loss in losses]).hi or 0) < -tests.margin

    def _end(self, ended: OpenStop, how: Literal["recovered", "accepted"], run: RunDigest) -> None:
        self.ended = (*self.ended, structs.replace(ended.stop, end=how, ended_at=run))

    def _fall(self, context: RunContext, now: ItemValues, signal: Signal | None) -> Fall:
        """The drop as this run shows it: its items, and the means before and now."""
        graded = self.values_of(context.run)[0] | self._corrected_values(context)
        depths = broken_items(self.record, now, self.measure.width)[0]
        fall = Fall(measure=self.measure, items=list(depths))
        if self.drop:
            fall.stop = self.drop.stop
            fall.items = list(self.drop.still_broken(self.record, now) | depths)
        fall.unmeasured = context.unmeasured(self.measure, fall.items)
        by_item = self.record.by_item
        before = {item: by_item[item].mean for item in graded if item in by_item}
        after = {item: graded[item] for item in before}
        if signal and (not self.drop or _stops(signal)):
            fall.p = signal.p
        if signal and signal.is_unpaired and context.baseline:
            before, after = self.sample_of(context.baseline), graded
        if before and after:
            sign = sign_of(self.measure)
            fall.usual, fall.now = sign * fmean(before.values()), sign * fmean(after.values())
        return fall

    def _slice_falls(self, context: RunContext, now: ItemValues, tests: DropTests) -> list[Fall]:
        """One fall for all the slices that have dropped, or none."""
        parts = {}
        ids = context.run.ids
        for each, positions in slice_positions(context.run).items():
            part = {ids[at]: now[ids[at]] for at in positions if ids[at] in now}
            if context.settings.thresholds.slice_items <= len(part) < len(now):
                parts[each] = part
        tests = structs.replace(tests, rivals=tests.rivals * len(parts))
        fall = Fall(measure=self.measure, items=[])
        for each, part in parts.items():
            if not tests.matters(self.record, part):
                continue
            if self.record.is_long_for(part):
                is_worse = tests.record_p(self.record, [part]) < _SLICE_P
            else:
                is_worse = _stops(tests.against_short_record(self.record, part, doubt_p=0))
            if is_worse:
                fall.slices.append(each)
                fall.items += broken_items(self.record, part, tests.width)[0]
        fall.items = list(dict.fromkeys(fall.items))
        return [fall] if fall.slices else []

    def _critical_falls(self, context: RunContext, now: ItemValues, tests: DropTests) -> list[Fall]:
        """The falls of critical items: those that hold a stop, and those too new for one."""
        still_open = []
        for each in self.critical:
            depths = each.still_broken(self.record, now)
            if depths:
                still_open.append(structs.replace(each, depths=depths))
            else:
                self._end(each, "recovered", context.run)
        known = set[str]().union(*(each.depths for each in still_open))
        others = {item: now[item] for item in context.critical if item in now and item not in known}
        confirmed, unconfirmed = critical_breaks(context, self.record, others, tests)
        if confirmed:
            self.record = self.record.replacing(confirmed)
            depths = self.record.losses({item: now[item] for item in confirmed})
            stop = Stop(self.measure, "critical", context.run, context.run, list(depths))
            still_open.append(OpenStop(stop, depths, stopped_values={}))
        self.critical = still_open
        broke_before: set[str] = set()
        for stop in self.ended if self.critical else ():
            broke_before.update(stop.items)
        falls = []
        for each in self.critical:
            fall = Fall(measure=self.measure, items=list(each.depths), stop=each.stop)
            fall.unmeasured = context.unmeasured(self.measure, fall.items)
            fall.is_relapse = set(fall.items) <= broke_before
            falls.append(fall)
        if unconfirmed:
            falls.append(Fall(measure=self.measure, items=unconfirmed))
        for fall in falls:
            fall.is_critical = True
        return falls


def _stops(signal: Signal | None) -> bool:
    return signal is not None and signal.strength == "stop"


def _values_of_overruled(
    run: RunDigest, record: Record, earlier: Sequence[RunDigest]
) -> dict[str, float]:
    """The value to judge each overruled item by: 0 for a new answer that a person failed.

    Any other counts as no change. People mark some answers of some runs, and the grader marks them
    all, so an overruled value joins no record: marking alone neither makes a drop nor makes up for
    one.
    """
    values = {}
    for item, graded_share in run.overruled.items():
        past = record.by_item.get(item)
        if not run.corrections[item].passed and not _is_usual_answer(run, item, earlier):
            values[item] = 0.0
        else:
            values[item] = past.mean if past else graded_share
    return values


def _passes_by_people(run: RunDigest, earlier: Sequence[RunDigest]) -> dict[str, Values]:
    """The records of items that people passed until now, and have failed on another answer.

    Both sides are then people's, so the corrections that a record leaves out do count.
    """
    records = {}
    for item in run.failed_by_people:
        streak = []
        for other in reversed(earlier):
            share = other.value_at(PASS_RATE.name, item)
            if share is None:
                continue
            if share < 1 or run.repeats_answer(other, item):
                break
            streak.append(other)
        if any(item in other.overruled for other in streak):
            records[item] = (1.0,) * len(streak)
    return records


def _is_usual_answer(run: RunDigest, item: str, earlier: Sequence[RunDigest]) -> bool:
    """Whether most of the item's earlier runs gave this very answer."""
    having = [other for other in earlier if item in other.positions]
    same = sum(run.repeats_answer(other, item) for other in having)
    return 2 * same > len(having)
