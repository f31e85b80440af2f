"""Reason 1: something broke, in all, in a slice, in a class or among the critical items."""

from collections.abc import Iterator

from evalpages.analysis.compare.causes import Causes
from evalpages.analysis.compare.comparison import Comparison, fair_comparison
from evalpages.analysis.gate.findings import Finding, rule_for
from evalpages.analysis.history.class_record import ClassFall
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.stops import Fall
from evalpages.analysis.history.trend import Drop
from evalpages.model.digest import RunDigest
from evalpages.model.scores import ScoreMeasure

_LASTING_RUNS = 5  # a shorter fall is for the record to judge


class Fell(Finding, kw_only=True):
    """The run is below its items' records."""

    fall: Fall
    is_first: bool
    """The stop, if there is one, began with this run."""
    sample_mean: float | None = None
    """The mean of all its items, if the run is another sample. The fall is of the known items."""


class ClassFell(Finding, kw_only=True):
    """Some classes have more misses or false alarms than their records."""

    falls: list[ClassFall]
    run: RunDigest


class SlowDrop(Finding, kw_only=True):
    """The line has come down too slowly for the record to show it."""

    drop: Drop


def findings(entry: Entry, comparison: Comparison | None) -> Iterator[Finding]:
    """A finding for each fall that the record shows, and each drop that only the trend does."""
    class_falls = entry.evidence.class_falls
    class_items: list[str] = []
    for class_fall in class_falls:
        class_items += class_fall.items
    if class_falls:
        yield ClassFell(
            rule="class_worse",
            reason="broke",
            gives="investigate",
            cause="drop",
            items=list(dict.fromkeys(class_items)),
            falls=class_falls,
            run=entry.run,
        )
    stopped_items: set[str] = set()
    critical_items: set[str] = set()
    for fall in sorted(entry.evidence.falls, key=lambda fall: (fall.is_critical, not fall.stop)):
        # One item that breaks in several measures is one cause.
        told = critical_items if fall.stop else critical_items | stopped_items
        if fall.is_for_errors or (fall.is_critical and told.issuperset(fall.items)):
            continue
        if fall.slices and fall.items and set(fall.items) <= set(class_items):
            continue  # the slice is the class by another name
        yield _fell(entry, fall, comparison)
        if fall.measure.is_direction_unknown:
            continue
        if fall.is_critical:
            critical_items.update(fall.items)
        elif fall.stop:
            stopped_items.update(fall.items)
    stopped = {fall.measure.key for fall in entry.evidence.falls if _is_overall_stop(fall)}
    for name, length in entry.evidence.trend_lengths.items():
        if name not in stopped:
            drops = entry.record.trends[name].open_drops(length)
            drops = [drop for drop in drops if drop.runs >= _LASTING_RUNS]
            if drops:
                yield _slow_drop(entry, drops)


def _is_overall_stop(fall: Fall) -> bool:
    return fall.stop is not None and fall.stop.is_blocking and not fall.is_critical


def _fell(entry: Entry, fall: Fall, comparison: Comparison | None) -> Fell:
    if fall.is_critical:
        rule = "critical_break" if fall.stop else "critical_item"
    elif fall.slices:
        rule = "slice_worse"
    else:
        rule = rule_for(fall.measure, "worse" if fall.stop else "possible_drop")
    found = Fell(
        rule=rule,
        reason="broke",
        gives="fix_first" if fall.stop and fall.stop.is_blocking else "investigate",
        cause="drop",
        items=fall.items,
        measure=fall.measure,
        fall=fall,
        is_first=fall.stop is None or fall.stop.first is entry.run,
    )
    if entry.baseline and entry.measured.is_fresh_after(entry.baseline.measured):
        found.sample_mean = entry.summary.estimate(fall.measure).mean
    if comparison and fall.items and fall.stop:
        # The same answer with a worse grade is not the system's to fix.
        regraded = set(Causes(comparison, fall.measure).parts["grading"].worse)
        systems_own = [item for item in fall.items if item not in regraded]
        found.items = systems_own or fall.items
        found.is_the_graders = not systems_own
    return found


def _slow_drop(entry: Entry, drops: list[Drop]) -> SlowDrop:
    """The finding for slow drops. It is fix first if the run is worse than the one before them."""
    measure = drops[0].measure
    found = SlowDrop(
        rule="lasting_drop",
        reason="broke",
        gives="investigate",
        cause="drop",
        measure=measure,
        drop=drops[0],
    )
    for drop in drops:
        comparison = fair_comparison(drop.before, entry.summary, entry.line.settings)
        change = comparison.change_of(measure)
        if change is None:
            continue
        # The comparison has a score of unknown direction only one way round.
        loss = "worse" if change.measure.direction == measure.direction else "better"
        if comparison.ungrouped_test(measure).verdict != loss:
            continue
        found.rule = "decayed"
        found.drop = drop
        found.items = comparison.falls(measure)
        is_beside_a_rate = isinstance(measure, ScoreMeasure) and not measure.always_blocks
        is_beside_a_rate = is_beside_a_rate and entry.summary.success.rate is not None
        if not is_beside_a_rate or abs(change.loss) >= change.margin:
            found.gives = "fix_first"
        break
    return found
