"""The sheets of a workbook as one table, so that no results on any of them are left out."""

from evalpages.parsing.dates import dates_in_names
from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.table.vocabulary import (
    RUN_FIELDS,
    field_of,
    labels_for,
    names_any,
    verdicts_in,
)


def holds_results(labels: list[str], main_labels: list[str]) -> bool:
    """Whether a further sheet has graded items, and not a summary or only the questions."""
    if set(labels) == set(main_labels):
        return True
    names_items = names_any(labels, "id", "input")
    return names_items and names_any(labels, "passed", "score", "criteria")


def join_sheets(sheets: dict[str, Table]) -> Table:
    """The rows of all sheets. The first is the main one, whose column names the others take."""
    (main_title, main), *others = sheets.items()
    parts = {main_title: main}
    for title, other in others:
        part = _with_labels_of(main, other)
        if part.placed and not _counts_passes(part) and not _is_excerpt(part, main):
            parts[title] = part
    if len(parts) == 1:
        return main
    title_label = _meaning_of_titles(parts)
    placed = []
    hidden: set[str] = set()
    for title, part in parts.items():
        hidden |= part.hidden
        for place, row in part.placed:
            placed.append((place, _with_title(row, title_label, title)))
    return Table(placed, hidden=hidden)


def _with_title(row: Row, label: str, title: str) -> Row:
    if row.get(label):
        title = f"{row[label]} {title}"
    return row | {label: title}


def _with_labels_of(main: Table, part: Table) -> Table:
    """`result` on one sheet and `pass` on the other are one column."""
    renamed = {}
    for label in part.labels:
        field = field_of(label)
        # Not latency or cost, whose names carry their units.
        if field not in ("id", "input", "expected", "output", "passed", "score", *RUN_FIELDS):
            continue
        theirs = labels_for(main.labels, field)
        if len(theirs) == 1 and len(labels_for(part.labels, field)) == 1:
            renamed[label] = theirs[0]
    placed = []
    for place, row in part.placed:
        placed.append((place, {renamed.get(label, label): cell for label, cell in row.items()}))
    return Table(placed, hidden=[renamed.get(label, label) for label in part.hidden])


def _rows_under(table: Table, labels: list[str]) -> set[tuple[str, ...]]:
    return set(zip(*map(table.texts, labels), strict=True))


def _counts_passes(part: Table) -> bool:
    """Whether a sheet is a summary, with numbers such as 13 or 80% in place of verdicts."""
    for label in labels_for(part.labels, "passed"):
        cells = part.filled(label)
        has_only_numbers = all(str(cell)[0].isdigit() for cell in cells)
        if has_only_numbers and len(verdicts_in(cells)) < len(cells):
            return True
    return False


def _is_excerpt(part: Table, main: Table) -> bool:
    """Whether a sheet only repeats some rows of the main one, as a list of the failures does."""
    shared = [label for label in part.labels if label in main.labels]
    if not names_any(shared, "id", "input") or not names_any(shared, "passed", "score"):
        return False
    return _rows_under(part, shared) < _rows_under(main, shared)


def _meaning_of_titles(parts: dict[str, Table]) -> str:
    """The column that the sheets' titles amount to."""
    labels = next(iter(parts.values())).labels
    item_labels = labels_for(labels, "id") or labels_for(labels, "input")
    identity = item_labels + labels_for(labels, "suite", "model", "variant", "run", "version")
    seen: set[tuple[str, ...]] = set()
    has_shared_items = False
    for part in parts.values():
        items = _rows_under(part, identity)
        has_shared_items = has_shared_items or bool(items & seen)
        seen |= items
    if not has_shared_items:
        return "sheet"
    field = "variant"
    named = dates_in_names(parts)
    if len(named.moments) + len(named.doubts) == len(parts):
        field = "run"
    return [*labels_for(labels, field), field][0]
