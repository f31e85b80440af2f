"""Joins the tables nested in one file, with what stands above each as columns of its rows."""

from collections.abc import Iterable

from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.shapes.variant_columns import is_system_name
from evalpages.readers.table.vocabulary import (
    ROW_NUMBER_NAME,
    RUN_FIELDS,
    field_of,
    labels_for,
    may_be_item_id,
    meaning,
    names_any,
    squeezed,
)

# Beside a list of attempts these sum it up, so no single attempt may inherit them.
_SUMMED_FIELDS = ("passed", "score", "cost_usd", "latency_s", "steps")
# A run may have these as well as an item.
_NAMES_OF_ANYTHING = {"id", "name", "slug", "file", "filename", "uuid", "index", "prompt", "task"}


def join_listed(parts: list[Table]) -> Table:
    """Runs that each hold their items, or items that each hold their attempts."""
    placed = []
    for number, part in enumerate(parts, 1):
        if _is_run(part):
            inherited = _columns_of_run(part.facts, number)
        else:
            inherited = _columns_of_item(part.facts)
        for place, row in part.placed:
            placed.append((place, inherited | row))
    return Table(placed)


def join_keyed(parts: dict[str, Table], facts: Row, path: str) -> Table:
    """The tables under a mapping's keys, which name their items, variants or categories."""
    is_inside_out = _has_variants_within_items(parts)
    key_column = "id" if is_inside_out else _meaning_of_keys(list(parts.values()))
    placed = []
    for key, part in parts.items():
        inherited = {key_column: key} if key_column else {}
        for place, row in part.placed:
            if is_inside_out:
                placed.append((place, {"variant": row["id"]} | row | inherited))
            else:
                placed.append((place, inherited | row))
    table = Table(placed, facts, path=path)
    table.has_keys_as_ids = key_column == "id" and not is_inside_out
    return table


def _has_variants_within_items(parts: dict[str, Table]) -> bool:
    """As in `{"q1": {"gpt-4o": …}}`, where the usual order is `{"gpt-4o": {"q1": …}}`."""
    tables = list(parts.values())
    if len(tables) == 1 or not all(table.has_keys_as_ids for table in tables):
        return False
    inner_keys: set[str] = set()
    for table in tables:
        inner_keys.update(table.texts("id"))
    if any(map(is_system_name, parts)):
        return False
    if any(map(is_system_name, inner_keys)):
        return True
    question = _first_label_for(tables, "input")
    if question is None or not _has_one_value_each(tables, question):
        return False
    return len({table.texts(question)[0] for table in tables}) > 1


def _meaning_of_keys(parts: list[Table]) -> str | None:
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


def _is_run(part: Table) -> bool:
    """Under a named item, an `index` numbers its attempts."""
    own_names = labels_for(part.first_row, "id", "input")
    if not all(meaning(label) == ("id", ROW_NUMBER_NAME) for label in own_names):
        return True
    outer_names = set(map(squeezed, labels_for(part.facts, "id", "input")))
    return bool(own_names) and outer_names <= _NAMES_OF_ANYTHING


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
