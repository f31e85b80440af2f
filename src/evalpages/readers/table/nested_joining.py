"""Joins the tables nested in one file, with what stands above each as columns of its rows."""

from collections.abc import Iterable

from evalpages.readers.table.column_names import (
    RUN_FIELDS,
    field_of,
    labels_for,
    may_be_item_id,
    names_any,
)
from evalpages.readers.table.rows import Row, Table

# Beside a list of attempts these sum it up, so no single attempt may inherit them.
_SUMMED_FIELDS = ("passed", "score", "cost_usd", "latency_s", "steps")


def join_listed(parts: list[Table]) -> Table:
    """Runs that each hold their items, or items that each hold their attempts."""
    placed = []
    for number, part in enumerate(parts, 1):
        if names_any(part.first_row, "id", "input"):
            inherited = _columns_of_run(part.facts, number)
        else:
            inherited = _columns_of_item(part.facts)
        for place, row in part.placed:
            placed.append((place, inherited | row))
    return Table(placed)


def meaning_of_keys(parts: list[Table]) -> str | None:
    """The column that the keys above these tables amount to, if they add anything."""
    item_label = _first_label_for(parts, "id") or _own_id_label(parts)
    if item_label is None:
        item_label = _first_label_for(parts, "input")
        if item_label is None or _has_one_value_each(parts, item_label):
            return "id"
    if len(parts) == 1:
        return None
    seen: set[str] = set()
    for part in parts:
        items = set(part.texts(item_label))
        if items & seen:
            return "variant"  # the same item under two keys
        seen |= items
    if _has_one_value_each(parts, item_label):
        return None
    return "category"


def _columns_of_run(facts: Row, number: int) -> Row:
    """What tells this run's rows from the others', once all are in one table."""
    columns = {}
    for label in labels_for(facts, *RUN_FIELDS):
        columns[label] = facts[label]
    if names_any(columns, "run"):
        return columns
    id_labels = labels_for(facts, "id")
    if id_labels and facts[id_labels[0]]:
        columns["run"] = facts[id_labels[0]]
    elif not columns:
        columns["run"] = number
    return columns


def _columns_of_item(facts: Row) -> Row:
    return {label: value for label, value in facts.items() if field_of(label) not in _SUMMED_FIELDS}


def _own_id_label(parts: list[Table]) -> str | None:
    """A first column such as `ticket_id`, if it tells apart the rows of each table."""
    label = parts[0].labels[0]
    if not may_be_item_id(str(label)) or _first_label_for(parts, "input"):
        return None
    if all(part.count_distinct(label) == len(part.placed) > 1 for part in parts):
        return label
    return None


def _first_label_for(parts: Iterable[Table], field: str) -> str | None:
    for part in parts:
        labels = labels_for(part.labels, field)
        if labels:
            return labels[0]
    return None


def _has_one_value_each(parts: list[Table], label: str) -> bool:
    return all(part.count_distinct(label) == 1 for part in parts)
