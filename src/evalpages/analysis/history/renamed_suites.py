"""Which suite a new one is under another name, so that renaming clears nothing."""

from datetime import timedelta

from evalpages.analysis.history.line import Line
from evalpages.analysis.history.successors import is_one_batch
from evalpages.model.digest import RunDigest

_SAME_ITEMS = 0.8  # of the larger of the two runs
_JUST_STOPPED = timedelta(days=30)
_FEWEST_RUNS = 2  # suites of one run each are a comparison, and no history


def is_renamed(line: Line, first_run: RunDigest) -> bool:
    """Whether a suite's latest line has this run's items, and stopped as this one began."""
    date, last_date = first_run.facts.date, line.entries[-1].run.facts.date
    if date is None or last_date is None or not timedelta(0) < date - last_date <= _JUST_STOPPED:
        return False
    return _has_stopped(line, first_run) and _has_same_items(line, first_run)


def _has_stopped(line: Line, first_run: RunDigest) -> bool:
    has_history = len(line.record.full_runs) >= _FEWEST_RUNS
    return has_history and not is_one_batch(line, line.entries[-1].run, first_run)


def _has_same_items(line: Line, new: RunDigest) -> bool:
    """Unrelated suites often number their items alike, so recorded inputs must agree too."""
    old = line.record.full_runs[-1].run
    same = 0
    for item in new.positions.keys() & old.positions.keys():
        old_input = old.definition(old.positions[item])[0]
        new_input = new.definition(new.positions[item])[0]
        if old_input == new_input:
            same += 1
    return same > 0 and same >= _SAME_ITEMS * max(len(old.ids), len(new.ids))
