"""Tells an `id` that names a document, with several questions about it, from an item's id."""

from collections import Counter

from evalpages.readers.table import vocabulary
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.setting_columns import setting_columns

_DAY_CHARS = len("2026-03-02")  # a stamp for each row would hide that they are of one run
_LEAST_SHARE = 0.1  # of the ids; fewer with two questions are slips in typing


def take_document_ids(columns: Columns) -> None:
    """Such an id groups the items, which would else be taken for attempts at one."""
    label = columns.labels.get("id", "")
    is_open = "id" not in columns.stated and vocabulary.squeezed(label) == "id"
    if not is_open or not columns.has_any("input") or not _covers_several_inputs(columns, label):
        return
    columns.document = columns.labels.pop("id")
    if "group" not in columns.stated:
        columns.labels.setdefault("group", label)


def _covers_several_inputs(columns: Columns, label: str) -> bool:
    """Within one run and attempt, since a question may be reworded between those."""
    table = columns.table
    if table.count_distinct(label) == len(table.placed):
        return False
    parts = [table.texts(label)]
    for field in vocabulary.RUN_FIELDS:
        if field in columns.labels:
            texts = table.texts(columns.labels[field])
            parts.append([text[:_DAY_CHARS] for text in texts] if field == "date" else texts)
    parts += map(table.texts, filter(vocabulary.counts_attempts, columns.unread))
    parts += map(table.texts, setting_columns(columns, list(zip(*parts, strict=True))))
    items = list(zip(*parts, strict=True))
    asked = set(zip(items, table.texts(columns.labels["input"]), strict=True))
    inputs = Counter(item for item, text in asked if text)
    with_several = sum(count > 1 for count in inputs.values())
    return with_several > max(1, _LEAST_SHARE * len(inputs))
