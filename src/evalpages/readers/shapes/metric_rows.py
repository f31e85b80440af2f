"""A row for each item and metric, turned into a row for each item."""

import re

from evalpages.model.errors import EvalpagesError
from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.table import vocabulary
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.vocabulary import find_verdict

_METRIC = re.compile("(metric|scorer|evaluator|criterion|dimension|measure)(name)?")
_VALUE = re.compile("(metric)?(score|value)|rating")
_USUAL_METRIC = re.compile(
    r"(avg|average|mean|overall)?(answer|context|response)?"
    r"(accuracy|precision|recall|f1|exactmatch|bleu|rougel?|mrr|ndcg|hitrate|passrate"
    r"|faithfulness|groundedness|relevanc[ey]|correctness|similarity|coherence|fluency)"
    r"(score)?(at|@)?\d*"
)


def join_metric_rows(table: Table, chosen: list[str]) -> Table:
    """The table as it is, unless one column names a metric and another holds its value."""
    metrics = table.labels_like(_METRIC) or _columns_of_metric_names(table)
    if not metrics or metrics[0] in chosen:
        return table
    metric = metrics[0]
    value_labels = table.labels_like(_VALUE)
    item_labels = [label for label in _item_labels(table, chosen) if label != metric]
    if not item_labels and (value_labels or _has_each_metric_once(table, metric)):
        raise EvalpagesError(
            f"has a row for each metric (in column {metric}) and no items, as a leaderboard has; "
            "a report needs one row per item. Move it, or list it under `ignore` in the settings. "
            f"If a column names items, use {how_to_choose('id')}"
        )
    if not value_labels or not item_labels:
        return table
    value = value_labels[0]
    identity = item_labels + vocabulary.labels_for(table.labels, "suite", "model", "variant", "run")
    identity += filter(vocabulary.counts_attempts, table.labels)
    keys = list(zip(*map(table.texts, identity), strict=True))
    names = table.texts(metric)
    if len(set(zip(keys, names, strict=True))) == len(set(keys)):
        return table  # each item has its one metric
    reasons = vocabulary.labels_for(table.labels, "reason")
    verdicts = vocabulary.labels_for(table.labels, "passed")
    placed = []
    open_rows: dict[tuple[str, ...], Row] = {}
    for key, name, (place, row) in zip(keys, names, table.placed, strict=True):
        label = f"scores.{name}"
        if key not in open_rows or label in open_rows[key]:  # a metric again is another attempt
            open_rows[key] = {
                each: row[each] for each in row if each not in (metric, value, *reasons)
            }
            placed.append((place, open_rows[key]))
        joined = open_rows[key]
        joined[label] = row.get(value)
        if reasons and reasons[0] not in table.hidden:
            joined[f"{label}.reason"] = row.get(reasons[0])
        _keep_the_worse(joined, row, verdicts)
    return Table(placed, table.facts, table.hidden, table.path)


def _columns_of_metric_names(table: Table) -> list[str]:
    """A first column, such as `name` or pandas' index, with only the names of usual metrics."""
    if not table.labels or vocabulary.names_any(table.labels, "input", "output", "passed"):
        return []
    label = table.labels[0]
    if all(_USUAL_METRIC.fullmatch(vocabulary.squeezed(text)) for text in table.texts(label)):
        return [label]
    return []


def _has_each_metric_once(table: Table, metric: str) -> bool:
    """For each model or run. Then the other columns hold means, whatever they are called."""
    runs = vocabulary.labels_for(table.labels, *vocabulary.RUN_FIELDS)
    keys = set(zip(*map(table.texts, [metric, *runs]), strict=True))
    return len(keys) == len(table.placed) and not vocabulary.names_any(table.labels, "output")


def _item_labels(table: Table, chosen: list[str]) -> list[str]:
    """Beside a `model`, a `task` or a `name` is a benchmark's."""
    has_models = vocabulary.names_any(table.labels, "model")
    by_rank: dict[int, list[str]] = {}
    for label in table.labels:
        meaning = vocabulary.meaning(label)
        if meaning and meaning.field == "input":
            by_rank.setdefault(vocabulary.SURE_NAME, []).append(label)
        elif meaning and meaning.field == "id":
            by_rank.setdefault(max(meaning.rank, vocabulary.SURE_NAME), []).append(label)
    named = [label for label in table.labels if label in chosen]
    loose = [] if has_models else by_rank.get(vocabulary.LOOSE_NAME, [])
    return by_rank.get(vocabulary.SURE_NAME) or loose or named


def _keep_the_worse(joined: Row, row: Row, verdicts: list[str]) -> None:
    """An item passes only if each of its metrics does."""
    for label in verdicts:
        so_far = find_verdict(joined.get(label))
        verdict = find_verdict(row.get(label))
        has_failed = so_far is not None and so_far.passed is False
        if verdict and not verdict.passed and not has_failed:
            joined[label] = row[label]
