"""One measure along a line: its record, its open stops, and how each run stands against them."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from msgspec import Struct, structs

from evalpages.analysis.compare.comparison import LEAST_SHARED
from evalpages.analysis.history.corrected_values import passes_by_people, values_on_trial
from evalpages.analysis.history.critical_breaks import critical_breaks
from evalpages.analysis.history.drops import STOP_P, Night, Signal, Tester
from evalpages.analysis.history.record import (
    ItemValues,
    Record,
    mean_values,
    values_by_item,
)
from evalpages.analysis.history.stops import OpenStop, Stop, broken_items
from evalpages.analysis.history.trials import Fall, Trial
from evalpages.analysis.scales import sign_of, turned_values, worst_of
from evalpages.analysis.slices import slice_positions
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shuffles import group_inflation
from evalpages.model.digest import RunDigest
from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.scores import MARGIN_SHARE, ScoreMeasure

_NIGHTS_KEPT = max(STOP_P) - 1
_YOUNG_RUNS = 5  # with fewer runs, the record test is still weak
_SLICE_P = 0.02  # after adjustment; it gives only investigate
_FEW_STRAYS = 0.2  # of the values; when more are off the scale, the scale has changed
_EXPLAINED = 2 / 3  # of an accepted loss; if the broken items hold less, all items slipped


class Track(Struct):
    """A shallow copy of it goes its own way, since its parts are replaced and never changed."""

    measure: Measure
    """On the scale that the line has had so far."""
    record: Record
    nights: Sequence[Night] = ()
    drop: OpenStop | None = None
    critical: Sequence[OpenStop] = ()
    ended: Sequence[Stop] = ()

    @property
    def open_stops(self) -> list[OpenStop]:
        """The drop's, and then those of critical items."""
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
            return {
                item: max(value, lowest) for item, value in values.items() if value <= highest
            }, []
        return sound, strays

    def sample_of(self, run: RunDigest) -> dict[str, float]:
        """The values for a test of means, which leaving out the overruled ones would bias."""
        return self.values_of(run)[0] | self._overruled(run)

    def _overruled(self, run: RunDigest) -> dict[str, float]:
        return run.overruled if self.measure is PASS_RATE else {}

    def _corrected_values(self, trial: Trial) -> dict[str, float]:
        if self.measure is not PASS_RATE:
            return {}
        return values_on_trial(trial.run, self.record, trial.earlier)

    def judged_values(self, trial: Trial) -> dict[str, float]:
        """With the worst value for a stray one, and for a steady item that keeps erroring."""
        values, strays = self.values_of(trial.run)
        worst = worst_of(self.measure)
        values.update(dict.fromkeys(strays, worst))
        values.update(self._corrected_values(trial))
        for item in trial.crashed_twice:
            past = self.record.pasts.get(item)
            if past and past.is_even(self.measure.width):
                values.setdefault(item, worst)
        return values

    def tester(self, trial: Trial) -> Tester:
        """The tests, with this measure's margin and the number of scores."""
        tester = Tester(self.measure, self.measure.margin_in(trial.settings))
        if isinstance(self.measure, ScoreMeasure):
            tester.rivals = max(1, trial.scores)
            if self.measure.is_margin_relative and self.record.pasts:
                usual = fmean([past.mean for past in self.record.pasts.values()])
                tester.margin = MARGIN_SHARE * abs(usual) or tester.margin
        return tester

    def judge(self, trial: Trial) -> list[Fall]:
        """Open, hold or end the measure's stops, and say what the run shows."""
        vouched = passes_by_people(trial.run, trial.earlier) if self.measure is PASS_RATE else {}
        if vouched:
            self.record, self.nights = self.record.replacing(vouched), ()
        now = self.judged_values(trial)
        tester = self.tester(trial)
        signal = self._test(trial, now, tester)
        if self.drop:
            self._follow_drop(trial, now, tester, is_stopped=_stops(signal))
        elif signal and _stops(signal):
            self._open_drop(trial, now, signal, tester)
        if not self.drop and trial.crashed and trial.baseline:
            as_failed = dict.fromkeys(trial.crashed, worst_of(self.measure)) | now
            plain = tester.against_run(self.values_of(trial.baseline)[0], as_failed)
            if plain and plain.is_collapse:
                self._open_drop(trial, as_failed, plain, tester, cause="errors")
        falls = self._critical_falls(trial, now, tester)
        if self.drop or signal:
            return [self._fall(trial, now, signal), *falls]
        return self._slice_falls(trial, now, tester) + falls

    def learn(self, trial: Trial) -> bool:
        """Let a run that was not stopped join the record. Returns whether it is a real gain."""
        now, _ = self.values_of(trial.run)
        if not now or self.drop:
            return False
        before, tester = self.record, self.tester(trial)
        tested = tester.gain(before, now, self.nights)
        self.record = before.with_run(now)
        if tested is None:
            self.nights = (*self.nights, Night(trial.run, now, before))[-_NIGHTS_KEPT:]
            return False
        # The items that rose forget their earlier values, so that a relapse is a break.
        before = tested[0].before if tested else before
        runs = [*(night.values for night in tested), now]
        losses = before.losses(mean_values(runs))
        least = min(losses.values()) / 2
        risen = {}
        for item, values in values_by_item(runs).items():
            if losses.get(item, 0) <= least and before.pasts[item].is_even(tester.width):
                risen[item] = values
        self.record = self.record.replacing(risen)
        self.nights = ()
        return True

    def accept(self, trial: Trial, is_slide: bool) -> None:
        """End the open stops, and start the records of what fell again from this run."""
        now, _ = self.values_of(trial.run)
        record, tester = self.record, self.tester(trial)
        corrected = self._corrected_values(trial)
        covered = broken_items(record, now, tester.width)[0]
        for each in self.open_stops:
            covered |= each.still_broken(record, now | corrected)
            self._end(each, "accepted", trial.run)
        losses = record.losses(now | corrected)
        explained = sum(losses.get(item, 0) for item in covered)
        restarted = {}
        if is_slide or (self.drop and explained < _EXPLAINED * sum(losses.values())):
            restarted = values_by_item([now])
        for item, depth in covered.items():
            if item in now:
                restarted[item] = (now[item],)
            elif not trial.is_partial:  # a smoke run says nothing of the items that it left out
                restarted[item] = (record.pasts[item].mean - depth,)
        self.record = record.with_run(now).replacing(restarted)
        if corrected:  # people's failures have no place in a record, and must not count again
            self.record = self.record.without({item for item in corrected if not corrected[item]})
        self.drop, self.critical, self.nights = None, (), ()

    def start_again(self, measure: Measure, run: RunDigest) -> None:
        """Forget all values, as the run has brought another scale and somebody has accepted it."""
        for each in self.open_stops:
            self._end(each, "accepted", run)
        self.measure, self.record = measure, Record()
        self.drop, self.critical, self.nights = None, (), ()

    def _test(self, trial: Trial, now: ItemValues, tester: Tester) -> Signal | None:
        """The gravest signal. An edit that lifted an item must not make up for one that fell."""
        lifted = self.record.losses({item: now[item] for item in trial.edited if item in now})
        if lifted:
            now = {item: value for item, value in now.items() if lifted.get(item, 0) >= 0}
        doubt_p = trial.settings.thresholds.possible_drop_p
        before = self.values_of(trial.baseline)[0] if trial.baseline else {}
        is_long = self.record.is_long_for(now)
        signals = []
        if is_long:
            nights = () if trial.is_partial or self.drop else self.nights
            signal = tester.against_record(self.record, now, nights)
            if signal and trial.run.groups:
                tester.inflation = self._inflation(trial)
                signal = tester.against_record(self.record, now, nights)
            signals.append(signal)
            plain = tester.against_run(before, now)
            if plain and (plain.is_collapse or (signal and self.record.runs < _YOUNG_RUNS)):
                signals.append(plain)
        else:
            signals.append(tester.against_short_record(self.record, now, doubt_p))
        if trial.is_fresh and trial.baseline and before and now:
            signal = tester.against_sample(self.sample_of(trial.baseline), now, doubt_p)
            is_mostly_new = len(self.record.losses(now)) < LEAST_SHARED * len(now)
            # Giving the failing items new ids would hide any drop from the tests above.
            if is_mostly_new or (signal and signal.is_collapse):
                signals.append(signal)
        found = sorted(filter(None, signals), key=lambda signal: not _stops(signal))
        if found:
            found[0].is_collapse = any(signal.is_collapse for signal in found)
        return found[0] if found else None

    def _inflation(self, trial: Trial) -> float:
        """Groups count only as far as earlier runs show that their items move together."""
        deviations = []
        for run in trial.earlier:
            losses = self.record.losses(self.values_of(run)[0])
            deviations.append([losses.get(item, 0) for item in trial.run.ids])
        return group_inflation(deviations, trial.run.groups)

    def _open_drop(
        self,
        trial: Trial,
        now: ItemValues,
        signal: Signal,
        tester: Tester,
        cause: Literal["drop", "errors"] = "drop",
    ) -> None:
        since = trial.run
        if signal.nights:  # they were part of the drop, so they leave the record
            since, _, self.record = signal.nights[0]
            self.nights = ()
        recent = mean_values([*(night.values for night in signal.nights), now])
        depths, is_young = broken_items(self.record, recent, tester.width)
        is_blocking = signal.is_collapse or self._blocks(trial, now, tester)
        stop = Stop(self.measure, cause, trial.run, since, list(depths), is_blocking)
        self.drop = OpenStop(stop, depths, now, is_young, trial.is_sampled)

    def _follow_drop(self, trial: Trial, now: ItemValues, tester: Tester, is_stopped: bool) -> None:
        drop = self.drop
        assert drop
        if not is_stopped and not drop.holds(self.record, now, tester):
            self._end(drop, "recovered", trial.run)
            self.drop = None
            return
        stop = drop.stop
        if not stop.is_blocking and self._blocks(trial, now, tester):
            stop = structs.replace(stop, is_blocking=True)
        depths = drop.depths
        if not (drop.is_young or drop.is_sampled or trial.is_partial):
            depths = drop.still_broken(self.record, now)
        self.drop = structs.replace(drop, stop=stop, depths=depths)

    def _blocks(self, trial: Trial, now: ItemValues, tester: Tester) -> bool:
        """Beside a pass rate, a score blocks only once it has surely lost its margin."""
        measure = self.measure
        if not isinstance(measure, ScoreMeasure) or measure.always_blocks or not trial.has_rate:
            return True
        losses = list(self.record.losses(now).values())
        if self.record.is_long_for(now):
            return fmean(losses) >= tester.margin - EPSILON
        return (tester.paired([-loss for loss in losses]).hi or 0) < -tester.margin

    def _end(self, ended: OpenStop, how: Literal["recovered", "accepted"], run: RunDigest) -> None:
        self.ended = (*self.ended, structs.replace(ended.stop, end=how, ended_at=run))

    def _fall(self, trial: Trial, now: ItemValues, signal: Signal | None) -> Fall:
        graded = self.values_of(trial.run)[0] | self._corrected_values(trial)
        depths = broken_items(self.record, now, self.measure.width)[0]
        fall = Fall(measure=self.measure, items=list(depths))
        if self.drop:
            fall.stop = self.drop.stop
            fall.items = list(self.drop.still_broken(self.record, now) | depths)
        fall.unmeasured = trial.unmeasured(self.measure, fall.items)
        before = {
            item: self.record.pasts[item].mean for item in graded if item in self.record.pasts
        }
        after = {item: graded[item] for item in before}
        if signal and (not self.drop or _stops(signal)):
            fall.p = signal.p
        if signal and signal.is_unpaired and trial.baseline:
            before, after = self.sample_of(trial.baseline), graded
        if before and after:
            sign = sign_of(self.measure)
            fall.usual, fall.now = sign * fmean(before.values()), sign * fmean(after.values())
        return fall

    def _slice_falls(self, trial: Trial, now: ItemValues, tester: Tester) -> list[Fall]:
        parts = {}
        ids = trial.run.ids
        for each, positions in slice_positions(trial.run).items():
            part = {ids[at]: now[ids[at]] for at in positions if ids[at] in now}
            if trial.settings.thresholds.slice_items <= len(part) < len(now):
                parts[each] = part
        tester = structs.replace(tester, rivals=tester.rivals * len(parts))
        fall = Fall(measure=self.measure, items=[])
        for each, part in parts.items():
            if not tester.matters(self.record, part):
                continue
            if self.record.is_long_for(part):
                is_worse = tester.record_p(self.record, [part]) < _SLICE_P
            else:
                is_worse = _stops(tester.against_short_record(self.record, part, doubt_p=0))
            if is_worse:
                fall.slices.append(each)
                fall.items += broken_items(self.record, part, tester.width)[0]
        fall.items = list(dict.fromkeys(fall.items))
        return [fall] if fall.slices else []

    def _critical_falls(self, trial: Trial, now: ItemValues, tester: Tester) -> list[Fall]:
        """Those that hold a stop, and those that failed too lately for one."""
        still_open = []
        for each in self.critical:
            depths = each.still_broken(self.record, now)
            if depths:
                still_open.append(structs.replace(each, depths=depths))
            else:
                self._end(each, "recovered", trial.run)
        known = set[str]().union(*(each.depths for each in still_open))
        others = {item: now[item] for item in trial.critical if item in now and item not in known}
        confirmed, unconfirmed = critical_breaks(trial, self.record, others, tester)
        if confirmed:
            self.record = self.record.replacing(confirmed)
            depths = self.record.losses({item: now[item] for item in confirmed})
            stop = Stop(self.measure, "critical", trial.run, trial.run, list(depths))
            still_open.append(OpenStop(stop, depths, stopped_values={}))
        self.critical = still_open
        broke_before: set[str] = set()
        for stop in self.ended if self.critical else ():
            broke_before.update(stop.items)
        falls = []
        for each in self.critical:
            fall = Fall(measure=self.measure, items=list(each.depths), stop=each.stop)
            fall.unmeasured = trial.unmeasured(self.measure, fall.items)
            fall.is_relapse = set(fall.items) <= broke_before
            falls.append(fall)
        if unconfirmed:
            falls.append(Fall(measure=self.measure, items=unconfirmed))
        for fall in falls:
            fall.is_critical = True
        return falls


def _stops(signal: Signal | None) -> bool:
    return signal is not None and signal.strength == "stop"
