"""Finds the column that names the items, so that they can be followed from run to run."""

from evalpages.readers.shapes.rows import Table
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.vocabulary import (
    LOOSE_NAME,
    ROW_NUMBER_NAME,
    RUN_FIELDS,
    counts_attempts,
    may_be_item_id,
    names_setting,
)


def id_candidates(columns: Columns) -> list[str]:
    """The id column. Several mean that the user must choose, and none that there is no such."""
    sure = []
    loose = []
    row_numbers = []
    for label, rank in columns.candidates("id").items():
        if not any(columns.table.texts(label)):
            continue
        if rank < LOOSE_NAME:
            sure.append(label)
        elif rank == LOOSE_NAME:
            loose.append(label)
        elif rank == ROW_NUMBER_NAME:
            row_numbers.append(label)
    if sure:
        return _among_sure_names(columns, sure)
    found = _among_loose_names(columns, loose) or _among_row_numbers(columns, row_numbers)
    return found or _first_column_as_id(columns)


def _first_column_as_id(columns: Columns) -> list[str]:
    """Such as `ticket_id`, where nothing else names items and it tells each run's rows apart."""
    table = columns.table
    label = table.labels[0]
    if columns.has_any("input") or label not in columns.unread:
        return []
    if not may_be_item_id(label):
        return []
    runs = [columns.labels[field] for field in RUN_FIELDS if field in columns.labels]
    runs += filter(names_setting, columns.unread)
    runs += filter(counts_attempts, columns.unread)
    rows = set(zip(*map(table.texts, [label, *runs]), strict=True))
    if len(rows) < len(table.placed) or not all(table.texts(label)):
        return []
    if _has_several_runs(columns) and table.count_distinct(label) == len(table.placed):
        return []  # the runs would share no item
    return [label]


def _among_sure_names(columns: Columns, labels: list[str]) -> list[str]:
    """The first one that varies, with any other that would give different items."""
    table = columns.table
    varying = [label for label in labels if table.count_distinct(label) > 1]
    if not varying:
        return labels[:1]
    first, *others = varying
    is_finest = table.count_distinct(first) == max(map(table.count_distinct, varying))
    is_row_number = table.texts(first)[:2] in (["0", "1"], ["1", "2"])
    if is_finest and not is_row_number and not _has_several_runs(columns):
        return [first]
    candidates = [first]
    for other in others:
        groups_rows_alike = determines(table, first, other) and determines(table, other, first)
        if not groups_rows_alike:
            candidates.append(other)
    return candidates


def _among_loose_names(columns: Columns, labels: list[str]) -> list[str]:
    input_label = columns.labels.get("input")
    fitting = []
    for label in labels:
        # A `task` or `name` that covers several inputs is a group of items.
        if not input_label or determines(columns.table, label, input_label):
            fitting.append(label)
    if not fitting:
        return []
    return [max(fitting, key=columns.table.count_distinct)]


def _among_row_numbers(columns: Columns, labels: list[str]) -> list[str]:
    table = columns.table
    never_recurs = all(table.count_distinct(label) == len(table.placed) for label in labels)
    if never_recurs and columns.labels.get("input") and _has_several_runs(columns):
        return []  # the runs would share no item, but their inputs can be matched
    return labels[:1]


def _has_several_runs(columns: Columns) -> bool:
    for field in ("model", "variant", "run"):
        label = columns.labels.get(field)
        if label and columns.table.count_distinct(label) > 1:
            return True
    return False


def determines(table: Table, label: str, other: str) -> bool:
    """Whether rows with the same value under `label` always share the one under `other`."""
    pairs = set(zip(table.texts(label), table.texts(other), strict=True))
    return len(pairs) == table.count_distinct(label)
