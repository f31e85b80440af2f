"""Variants side by side in a row, as `baseline_f1` and `tuned_f1`, turned into a row for each."""

import re
from collections import defaultdict

from evalpages.parsing.values import key_of
from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.table import vocabulary
from evalpages.readers.table.vocabulary import kind_of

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


def is_system_name(name: object) -> bool:
    """Whether a name such as `baseline` or `gpt-4o` is surely that of a variant."""
    return _SYSTEM_WORD.fullmatch(key_of(str(name))) is not None


def split_variants(table: Table, kept: list[str]) -> Table:
    """The table as it is, unless its columns show variants. `kept` are named in the settings."""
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
    """Each gives its own answer, or their names say so."""
    return vocabulary.names_any(_shared(parts), "output") or any(map(is_system_name, parts))
