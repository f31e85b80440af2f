"""Tables that are too long or too wide, turned into a row for each attempt.

A long table has a row for each item and metric. A wide one has its variants side by side, as
`baseline_f1` and `tuned_f1`.
"""

import re
from collections import defaultdict

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.values import key_of
from evalpages.readers.fields import Row
from evalpages.readers.table import vocabulary
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.score_names import kind_of
from evalpages.readers.table.table import Table

_METRIC = re.compile("(metric|scorer|evaluator|criterion|dimension|measure)(name)?")
_VALUE = re.compile("(metric)?(score|value)|rating")
_USUAL_METRIC = re.compile(
    r"(avg|average|mean|overall)?(answer|context|response)?"
    r"(accuracy|precision|recall|f1|exactmatch|bleu|rougel?|mrr|ndcg|hitrate|passrate"
    r"|faithfulness|groundedness|relevanc[ey]|correctness|similarity|coherence|fluency)"
    r"(score)?(at|@)?\d*"
)


_SEPARATOR = re.compile(r"[_ ]|(?<!\d)\.|\.(?!\d)")  # but not the point in `gpt-4.1`
# A word by which a name is that of a system, and not of an aspect of its answer.
_SYSTEM_WORD = re.compile(
    r"(.*_)?(baseline|vanilla|naive|control|without|before|old|(fine_?)?tuned|zero_?shot"
    r"|gpt\w*|claude\w*|gemini\w*|llama\w*|qwen\w*|mistral\w*|deepseek\w*|v\d"
    r"|grok\w*|gemma\w*"
    r"|(model|prompt|system|variant)_?[ab12])(_.*)?"
)
# Parts of one system, and those who grade it. Each may have its own time, output and score.
_NO_SYSTEM = re.compile(
    r"(.*_)?(judge|grader|human|expected|gold(en)?|reference|retriev(al|er)|generat(ion|or)"
    r"|rerank(er)?|total|avg|mean|max|min|is|has|num|n|step_?\d*|turn_?\d*|stage_?\d*)(_.*)?"
)
_HOLDER = re.compile(r"^(results|models|responses|outputs|variants|systems|runs)\.")

Parts = dict[str, dict[str, str]]
"""For each variant, its columns' labels by what is left of them without its name."""


def join_metric_rows(table: Table, chosen: list[str]) -> Table:
    """The table with an item's rows joined, if one column names a metric and another its value."""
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
    """Whether each model or run has each metric once. The other columns then hold means."""
    runs = vocabulary.labels_for(table.labels, *vocabulary.RUN_FIELDS)
    keys = set(zip(*map(table.texts, [metric, *runs]), strict=True))
    return len(keys) == len(table.placed) and not vocabulary.names_any(table.labels, "output")


def _item_labels(table: Table, chosen: list[str]) -> list[str]:
    """The columns that name an item. Beside a `model`, a `task` or a `name` is a benchmark's."""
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
    """Keep the worse of two verdicts, since an item passes only if each of its metrics does."""
    for label in verdicts:
        so_far = find_verdict(joined.get(label))
        verdict = find_verdict(row.get(label))
        has_failed = so_far is not None and so_far.passed is False
        if verdict and not verdict.passed and not has_failed:
            joined[label] = row[label]


def is_system_name(name: object) -> bool:
    """Whether a name such as `baseline` or `gpt-4o` is surely that of a variant."""
    return _SYSTEM_WORD.fullmatch(key_of(str(name))) is not None


def split_variants(table: Table, kept: list[str]) -> Table:
    """The table with a row for each variant, if its columns show variants side by side.

    `kept` are the columns that the settings name.
    """
    for label in table.labels:
        meaning = vocabulary.meaning(label)
        is_sure = meaning is not None and meaning.rank < vocabulary.LOOSE_NAME
        if is_sure and vocabulary.field_of(label) in ("passed", "score", "variant"):
            return table  # the row is graded as a whole
    parts = max(_variants(table, at_start=True), _variants(table, at_start=False), key=_size)
    taken = {label for labels in parts.values() for label in labels.values()}
    if not parts or vocabulary.squeezed_set(taken) & vocabulary.squeezed_set(kept):
        return table
    placed = []
    hidden = set(table.hidden)
    for variant, labels in parts.items():
        hidden.update(rest for rest, label in labels.items() if label in table.hidden)
        for place, row in table.placed:
            own = {rest: row[label] for rest, label in labels.items() if label in row}
            if own:
                shared: Row = {label: cell for label, cell in row.items() if label not in taken}
                placed.append((place, shared | own | {"variant": _HOLDER.sub("", variant)}))
    return Table(placed, table.facts, hidden, table.path)


def _size(parts: Parts) -> tuple[int, int]:
    """How many columns the variants have in common. Of equals, the fuller names win."""
    if not parts:
        return 0, 0
    return len(parts) * len(_shared(parts)), sum(map(len, parts))


def _shared(parts: Parts) -> set[str]:
    return set.intersection(*map(set, parts.values()))


def _variants(table: Table, at_start: bool) -> Parts:
    """The variants whose names start the columns' labels, or end them, each with its columns."""
    by_name: Parts = defaultdict(dict)
    names_by_grade = defaultdict(list)
    for label in table.labels:
        for separator in _SEPARATOR.finditer(label):
            name, rest = label[: separator.start()], label[separator.end() :]
            if not at_start:
                name, rest = rest, name
            if not name or not rest or not _may_name_a_variant(name):
                continue
            by_name[name][rest] = label
            if kind_of(rest) == "quality" and table.content(label).is_mostly_grades:
                names_by_grade[rest].append(name)
    best: Parts = {}
    for names in names_by_grade.values():
        parts = {name: by_name[name] for name in names}
        if len(parts) > 1 and _are_systems(parts) and _size(parts) > _size(best):
            best = parts
    # `rag_v2_f1` is a column of `rag_v2`, and no `v2_f1` of `rag`.
    seen: set[str] = set()
    for name in sorted(best, key=len, reverse=True):
        best[name] = {rest: label for rest, label in best[name].items() if label not in seen}
        seen.update(best[name].values())
    return best


def _may_name_a_variant(name: str) -> bool:
    name = _HOLDER.sub("", name)
    if _NO_SYSTEM.fullmatch(key_of(name)) or vocabulary.field_of(name):
        return False
    return key_of(name) not in vocabulary.GROUPS and kind_of(name) != "quality"


def _are_systems(parts: Parts) -> bool:
    """Whether the parts are variants: each gives its own answer, or their names say so."""
    return vocabulary.names_any(_shared(parts), "output") or any(map(is_system_name, parts))
