"""How corrected items stand against a record of the grader's outcomes.

People mark some answers of some runs, and the grader marks them all. Where a person has overruled
it, the value joins no record, so marking alone neither makes a drop nor makes up for one.
"""

from collections.abc import Sequence

from evalpages.analysis.history.record import Record
from evalpages.analysis.stats.shuffles import Values
from evalpages.model.digest import RunDigest
from evalpages.model.measures import PASS_RATE


def values_on_trial(
    run: RunDigest, record: Record, earlier: Sequence[RunDigest]
) -> dict[str, float]:
    """For each overruled item: 0 for a new answer that a person failed, and else no change."""
    values = {}
    for item, graded_share in run.overruled.items():
        past = record.pasts.get(item)
        if not run.corrections[item].passed and not _is_usual_answer(run, item, earlier):
            values[item] = 0.0
        else:
            values[item] = past.mean if past else graded_share
    return values


def passes_by_people(run: RunDigest, earlier: Sequence[RunDigest]) -> dict[str, Values]:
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
