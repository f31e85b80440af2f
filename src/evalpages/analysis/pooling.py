"""A variant's latest runs of one set-up, taken as attempts at the same items."""

from collections import Counter
from collections.abc import Sequence
from math import fsum

from msgspec import Struct, structs

from evalpages.analysis.line import Line
from evalpages.model.attempts import pass_share
from evalpages.model.digest import RunDigest, ScoreColumn, pack
from evalpages.model.failure import Failure
from evalpages.model.measures import PASS_RATE
from evalpages.model.measures.score import COLUMN_PREFIX

MOST_RUNS = 10  # more attempts hardly narrow the interval, and older runs are another system


class Question(Struct):
    """Whether the head's runs are no worse than the base's."""

    margin: float | None = None
    """A share of each measure's scale; None for the measure's own margin."""
    base_runs: list[RunDigest] = []
    head_runs: list[RunDigest] = []


def poolable_runs(line: Line) -> list[RunDigest]:
    """The line's closing full runs that share the latest one's set-up, oldest first."""
    full = [entry.run for entry in line.entries if not entry.footing.is_partial]
    if not full:
        return [line.entries[-1].run]
    runs = [full.pop()]
    while full and len(runs) < MOST_RUNS and _set_up(full[-1]) == _set_up(runs[-1]):
        runs.insert(0, full.pop())
    return runs


def _set_up(run: RunDigest) -> tuple[object, ...]:
    facts = run.facts
    tested = facts.version or facts.commit
    prompt = run.turns.system_prompt if run.turns else 0
    return tested, facts.model, prompt, facts.settings, run.grading, run.ids, run.definitions


def pooled(runs: Sequence[RunDigest]) -> RunDigest:
    """Runs of the same items as one, with the latest one's id and no page."""
    latest = runs[-1]
    if len(runs) == 1:
        return latest
    failures: dict[str, Failure] = {}
    grader_errors: Counter[str] = Counter()
    for run in runs:
        failures |= run.failures
        grader_errors.update(run.grader_errors)
    score_columns = {}
    for name, column in latest.score_columns.items():
        values = _means(runs, COLUMN_PREFIX + name)
        known = [value for value in values if value is not None]
        score_columns[name] = ScoreColumn(
            pack(values), min(known), max(known), len(known), column.stated, column.is_verdict
        )
    attempts = tuple(map("".join, zip(*(run.attempts for run in runs), strict=True)))
    columns = {}
    for name in latest.columns:
        having = [run for run in runs if name in run.columns]  # not all may count tokens
        columns[name] = pack(_means(having, name))
    # Each attempt counts once, however many of them its run had.
    columns[PASS_RATE.name] = pack(map(pass_share, attempts))
    return structs.replace(
        latest,
        attempts=attempts,
        columns=columns,
        score_columns=score_columns,
        failures=failures,
        grader_errors=dict(grader_errors),
        answers=b"",
        turns=None,
        is_stored=False,
    )


def _means(runs: Sequence[RunDigest], column: str) -> list[float | None]:
    """Each item's mean over the runs that have a value for it."""
    means: list[float | None] = []
    for values in zip(*(run.values(column) for run in runs), strict=True):
        known = [value for value in values if value is not None]
        means.append(fsum(known) / len(known) if known else None)
    return means
