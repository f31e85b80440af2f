"""A variant's latest runs of one set-up, taken as attempts at the same items."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import fsum
from statistics import fmean

from msgspec import Struct, structs

from evalpages.analysis.history.line import Line
from evalpages.analysis.scales import is_rescaled
from evalpages.model.attempts import ERRORED, UNSCORED, pass_share
from evalpages.model.digest import RunDigest, ScoreColumn, pack
from evalpages.model.failure import Failure
from evalpages.model.measures import COST, PASS_RATE
from evalpages.model.scores import COLUMN_PREFIX

MOST_RUNS = 10  # more attempts hardly narrow the interval, and older runs are another system
_SEEDS = ("seed", "random_seed")  # another seed is how a run is repeated

_Weights = list[tuple[int, ...] | None]
"""For each item, the attempts that each run had; None where all had as many."""


class Unpooled(Struct):
    """The run at which a variant's pool stops, and what differs from the runs after it."""

    run: RunDigest
    differences: list[str]


class Question(Struct):
    """What `compare` is asked: whether the head's runs are no worse than the base's."""

    margin: float | None = None
    """The loss allowed, as a share of each measure's scale; None for the measure's own margin."""
    base_runs: list[RunDigest] = []
    head_runs: list[RunDigest] = []
    unpooled: list[Unpooled] = []


def poolable_runs(line: Line) -> list[RunDigest]:
    """The line's last full runs that share the latest one's set-up, oldest first."""
    full = [entry.run for entry in line.entries if not entry.coverage.is_partial]
    if not full:
        return [line.entries[-1].run]
    runs = [full.pop()]
    while full and len(runs) < MOST_RUNS and not _obstacles(full[-1], runs):
        runs.insert(0, full.pop())
    return runs


def unpooled(line: Line) -> Unpooled | None:
    """The latest run that is left out of the line's pool for being unlike it, if any is."""
    pool = poolable_runs(line)
    if len(pool) == MOST_RUNS:
        return None
    for entry in reversed(line.entries):
        if entry.run not in pool:
            differences = _obstacles(entry.run, pool) or ["the items measured"]
            return Unpooled(entry.run, differences)
    return None


def _obstacles(run: RunDigest, pool: list[RunDigest]) -> list[str]:
    """What keeps the run out of the pool."""
    own, others = _set_up(run), _set_up(pool[-1])
    found = [name for name in others | own if own.get(name) != others.get(name)]
    for other in pool:
        for name in run.score_columns.keys() & other.score_columns.keys():
            if is_rescaled(name, run, other):
                return [*found, "the scale of a score"]
    return found


def _set_up(run: RunDigest) -> dict[str, object]:
    facts = run.facts
    parts: dict[str, object] = {
        "the version": facts.version,
        "the commit": None if facts.version else facts.commit,
        "the model": facts.model,
        "the system prompt": run.turns.system_prompt if run.turns else 0,
        "the unit of latency": facts.latency_unit_unknown,
        "the items": (run.ids, run.definitions),
        **run.grading,
    }
    for name, value in facts.settings.items():
        if name.casefold() not in _SEEDS:
            parts[f"the setting {name}"] = value
    return parts


def pooled(runs: Sequence[RunDigest]) -> RunDigest:
    """Runs of the same items as one, with the latest one's id and no page.

    It is for comparisons, which go by items: totals and extremes are still the latest run's.
    """
    latest = runs[-1]
    if len(runs) == 1:
        return latest
    failures: dict[str, Failure] = {}
    grader_errors: Counter[str] = Counter()
    for run in runs:
        failures |= run.failures
        grader_errors.update(run.grader_errors)
    attempts = tuple(map("".join, zip(*(run.attempts for run in runs), strict=True)))
    weights = _weights(runs, len)
    costs, estimated_items = _costs(runs, weights)
    columns = {PASS_RATE.name: pack(map(pass_share, attempts)), COST.name: pack(costs)}
    absent: list[float | None] = [None] * len(latest.ids)  # not all may count tokens
    for name in set().union(*[run.columns for run in runs]) - columns.keys():
        values = [run.values(name) if name in run.columns else absent for run in runs]
        columns[name] = pack(_means(values, weights))
    return structs.replace(
        latest,
        attempts=attempts,
        columns=columns,
        estimated_items=estimated_items,
        score_columns=_score_columns(runs),
        failures=failures,
        grader_errors=dict(grader_errors),
        answers=b"",
        turns=None,
        is_stored=False,
    )


def _score_columns(runs: Sequence[RunDigest]) -> dict[str, ScoreColumn]:
    """Every score that any of the runs has, with the range that their own values span."""
    by_name: dict[str, list[ScoreColumn]] = {}
    for run in reversed(runs):
        for name, column in run.score_columns.items():
            by_name.setdefault(name, []).append(column)
    together = {}
    weights = _weights(runs, _scored_count) if by_name else []
    for name, columns in by_name.items():
        values = _means([run.values(COLUMN_PREFIX + name) for run in runs], weights)
        together[name] = ScoreColumn(
            pack(values),
            lowest=min(column.lowest for column in columns),
            highest=max(column.highest for column in columns),
            count=len(values) - values.count(None),
            stated=columns[0].stated,
            is_verdict=all(column.is_verdict for column in columns),
        )
    return together


@lru_cache(maxsize=1024)
def _scored_count(attempts: str) -> int:
    """How many attempts an item's score stands for. One that errored seldom has a score."""
    return max(1, len(attempts) - attempts.count(ERRORED) - attempts.count(UNSCORED))


def _costs(runs: Sequence[RunDigest], weights: _Weights) -> tuple[list[float | None], bytes]:
    """Each item's cost, and the flags of `estimated_items`. A recorded cost goes first."""
    name = COST.name
    recorded_by_run = []
    for run in runs:
        values = run.values(name)
        for position in run.doubtful(name):
            values[position] = None
        recorded_by_run.append(values)
    costs = _means(recorded_by_run, weights)
    if not any(run.estimated_items for run in runs):
        return costs, b""
    flags = bytearray(len(costs))
    for position, value in enumerate(_means([run.values(name) for run in runs], weights)):
        if costs[position] is None and value is not None:
            costs[position] = value
            flags[position] = 1
    return costs, bytes(flags) if any(flags) else b""


def _weights(runs: Sequence[RunDigest], count: Callable[[str], int]) -> _Weights:
    by_run = [map(count, run.attempts) for run in runs]
    return [each if len(set(each)) > 1 else None for each in zip(*by_run, strict=True)]


def _means(values_by_run: list[list[float | None]], weights: _Weights) -> list[float | None]:
    """Each item's mean over its attempts, however many of them each run had."""
    means: list[float | None] = []
    for values, counts in zip(zip(*values_by_run, strict=True), weights, strict=True):
        known = [value for value in values if value is not None]
        if not known:
            means.append(None)
        elif known.count(known[0]) == len(known):  # rounding must not make a steady value move
            means.append(known[0])
        elif counts:
            pairs = zip(values, counts, strict=True)
            means.append(fmean(known, [count for value, count in pairs if value is not None]))
        else:
            means.append(fsum(known) / len(known))
    return means
