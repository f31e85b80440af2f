"""A release's run against its line's record as it stood at the release before.

Each nightly may be only a little worse than the last, so that no run is stopped on the way down.
"""

from operator import attrgetter

from msgspec import structs

from evalpages.analysis.history.class_record import ClassFall, ClassRecord, Mistakes
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.record import LONGEST, Record
from evalpages.analysis.history.track import Track
from evalpages.analysis.history.trials import Fall, Trial
from evalpages.analysis.scales import has_other_scale, sign_of
from evalpages.model.measures import Measure


def fall_since(before: Entry, entry: Entry) -> Fall | None:
    """The first drop that would stop the run, had it come straight after `before`."""
    if before is entry.earlier or _has_accepted_a_drop(before, entry):
        return None
    earlier = _recorded_up_to(before)
    comparison = entry.compared_with(before)
    trial = Trial(
        run=entry.run,
        settings=entry.line.settings,
        baseline=earlier[-1].run if earlier else None,
        earlier=[each.run for each in earlier],
        edited=comparison.edited,
        scores=len(entry.summary.gated_scores),
        has_rate=entry.summary.success.rate is not None,
        is_fresh=entry.measured.is_fresh_after(before.measured),
    )
    for measure in sorted(entry.summary.readings, key=attrgetter("is_direction_unknown")):
        change = comparison.change_of(measure)
        loss = -sign_of(measure) * (change.test.diff or 0) if change else 0
        is_lower = trial.is_fresh or (change and loss >= change.margin / 2)
        if not is_lower or _was_rescaled(measure, before):
            continue
        track = Track(measure, Record())
        for each in earlier:
            track.record = track.record.with_run(track.values_of(each.run)[0])
        for fall in track.judge(trial):
            if fall.stop and fall.stop.is_blocking:
                return fall
    return None


def class_falls_since(before: Entry, entry: Entry) -> list[ClassFall]:
    """The classes that would have fallen, had the run come straight after `before`."""
    if not entry.run.classes or before is entry.earlier or _has_accepted_a_drop(before, entry):
        return []
    runs = []
    for each in _recorded_up_to(before):
        if each.run.classes and not each.evidence.class_falls:
            runs.append(Mistakes(each.run, each.run.classes))
    return ClassRecord(runs).judge(entry.run, entry.line.settings, entry.coverage.is_sampled)


def _has_accepted_a_drop(before: Entry, entry: Entry) -> bool:
    between: Entry | None = entry
    while between and between is not before:
        if "drop" in between.evidence.accepts:
            return True
        between = between.earlier
    return False


def _recorded_up_to(last: Entry) -> list[Entry]:
    """The latest runs that joined the record since a drop was accepted, oldest first."""
    entries: list[Entry] = []
    entry: Entry | None = last
    while entry and len(entries) < LONGEST:
        if entry.evidence.is_recorded and entry.run.is_ordered:
            entries.append(entry)
        entry = None if "drop" in entry.evidence.accepts else entry.earlier
    return entries[::-1]


def _was_rescaled(measure: Measure, before: Entry) -> bool:
    for earlier in before.summary.gated_scores:
        if earlier.name == measure.name:
            if earlier.is_direction_unknown:
                earlier = structs.replace(earlier, direction=measure.direction)
            return has_other_scale(earlier, measure) or has_other_scale(measure, earlier)
    return False
