"""Finds the history in a table that has no run column."""

from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta

from evalpages.readers.forms import report_labels
from evalpages.readers.interface import Source
from evalpages.readers.table import vocabulary
from evalpages.readers.table.columns import Columns

LONGEST_SITTING = timedelta(hours=12)
"""Rows closer than this are one run, even over midnight."""


def find_reruns(
    columns: Columns,
    variants: list[str],
    ids: list[str],
    moments: list[datetime | None],
    source: Source,
) -> list[str]:
    """Each row's run name. Items that recur under another version, commit, branch or date are
    reruns.
    """
    table = columns.table
    candidates: dict[str, list[str]] = {}
    for field in ("version", "commit", "branch"):
        if field in columns.labels:
            candidates[field] = table.texts(columns.labels[field])
    stamps = _run_stamps(moments, item_count=len(set(ids)))
    if stamps:
        candidates["date"] = stamps
    labels = dict(columns.labels)
    title = report_labels.title_column(table)
    if title:
        labels["title"] = title
        candidates["title"] = table.texts(title)

    row_identity = [variants, ids]
    for label in columns.unread:
        if vocabulary.counts_attempts(label):
            row_identity.append(table.texts(label))
    name_parts: list[list[str]] = []
    for field, texts in candidates.items():
        told_apart = _count_distinct_rows(*row_identity, *name_parts)
        if _count_distinct_rows(*row_identity, *name_parts, texts) > told_apart:
            source.explanations.append(f"a run for each {labels[field]}")
            name_parts.append(texts)
    if not name_parts:
        return [""] * len(ids)
    return list(map(" ".join, zip(*name_parts, strict=True)))


def _count_distinct_rows(*columns: Sequence[Hashable]) -> int:
    return len(set(zip(*columns, strict=True)))


def _run_stamps(moments: list[datetime | None], item_count: int) -> list[str] | None:
    """Each row's date as the name of its run, or None when the dates cannot tell runs apart."""
    known = list(filter(None, moments))
    if len(known) < len(moments):
        return None
    days = [f"{moment:%Y-%m-%d}" for moment in known]
    # A stamp for a whole run covers most items. One for each row covers a few at most.
    stamp_count = len(set(known))
    is_stamp_per_run = len(known) / stamp_count > max(1, item_count / 2)
    if is_stamp_per_run and stamp_count > len(set(days)):
        return [f"{moment:%Y-%m-%d %H:%M:%S}" for moment in known]
    if is_stamp_per_run or max(known) - min(known) > LONGEST_SITTING:
        return days
    return None
