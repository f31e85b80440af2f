"""A sheet as a table. A workbook's sheets are joined, so that no results on them are left out."""

import re
from collections import defaultdict

from evalpages.model.errors import EvalpagesError
from evalpages.parsing import values
from evalpages.parsing.dates import dates_in_names
from evalpages.parsing.sheet_cells import MARKDOWN_SUFFIXES, markdown_tables
from evalpages.parsing.sheets import SHEET_SUFFIXES, read_sheets
from evalpages.readers.fields import Row
from evalpages.readers.forms import report_labels
from evalpages.readers.forms.typed_cells import WITH_UNITS, with_plain_cells
from evalpages.readers.remarks import Explanation
from evalpages.readers.source import Source
from evalpages.readers.table.outcome_words import verdicts_in
from evalpages.readers.table.table import FoundTable, Table, number_in
from evalpages.readers.table.totals import (
    TOTALS_KEY,
    stated_tally,
    without_footers,
    without_spacers,
)
from evalpages.readers.table.vocabulary import (
    RUN_FIELDS,
    field_of,
    labels_for,
    names_any,
    squeezed,
    squeezed_set,
)

_UNIT = re.compile(r"(?i)[(\[]?(ms|s|secs?|seconds|mins?|minutes|[$€£%]|usd|cents|points)[)\]]?")


def is_sheet(source: Source) -> bool:
    """Whether the file is a grid of cells. In a folder, Markdown needs a stated format."""
    if source.suffix in MARKDOWN_SUFFIXES:
        return bool(markdown_tables(source.text))
    return source.suffix in SHEET_SUFFIXES


def sheet_table(source: Source, chosen: list[str]) -> FoundTable:
    """The rows under the header, without spacers and totals. `chosen` are the settings' columns."""
    chosen_names = squeezed_set(chosen)

    def is_known(label: str) -> bool:
        if report_labels.is_run_label(label):
            return False  # a row of these may stand above the header
        return bool(field_of(label)) or squeezed(label) in chosen_names

    def is_wanted(labels: list[str], main_labels: list[str]) -> bool:
        has_chosen = bool(chosen_names) and chosen_names <= squeezed_set(labels)
        return has_chosen or _holds_results(labels, main_labels)

    tables = {}
    tally = None
    explanations = []
    for sheet in read_sheets(source.path, is_known, is_wanted, source.encoding):
        facts = report_labels.facts_above(list(sheet.above), sheet.rows[0] if sheet.rows else ())
        table = Table(zip(sheet.places, sheet.rows, strict=True), facts, sheet.hidden)
        table, places = without_spacers(table)
        table, footers = without_footers(table)
        tally = stated_tally(footers, table)
        for place in places + [place for place, _ in footers]:
            explanations.append(Explanation(f"{place}: a row of totals or a note, and no item"))
        table = with_plain_cells(_without_units_row(table), source.settings)
        tables[sheet.title] = _filled_down(table)
    joined = _join_with_facts(tables)
    if tally and len(tables) == 1:
        joined = joined.with_facts({TOTALS_KEY: tally})
    return FoundTable(joined, explanations)


def _without_units_row(table: Table) -> Table:
    """The table without a first row such as `, , $, ms`, whose units go to the numbers below."""
    if not table.placed:
        return table
    units = {}
    for index, (label, cell) in enumerate(table.first_row.items()):
        unit = _UNIT.fullmatch(str(cell))
        if unit and index > 0:
            units[label] = unit[1]
        elif not values.is_blank(cell):
            return table
    if not any(field_of(label) in (*WITH_UNITS, "score") for label in units):
        return table
    below = table.part(range(1, len(table.placed)))
    rows = [dict(row) for _, row in below.placed]
    for label, unit_text in units.items():
        for row in rows:
            if field_of(label) in WITH_UNITS and number_in(row[label]) is not None:
                row[label] = f"{row[label]} {unit_text}"
    return below.with_rows(rows)


def _filled_down(table: Table) -> Table:
    """The table with a run's facts on every row, where people write them on its first only."""
    for label in filter(report_labels.is_run_label, table.labels):
        latest = ""
        rows = []
        for _, row in table.placed:
            if row.get(label) not in ("", None):
                latest = row[label]
            rows.append(row | {label: latest})
        table = table.with_rows(rows)
    return table


def _holds_results(labels: list[str], main_labels: list[str]) -> bool:
    """Whether a further sheet has graded items, and not a summary or only the questions."""
    if set(labels) == set(main_labels):
        return True
    names_items = names_any(labels, "id", "input")
    return names_items and names_any(labels, "passed", "score", "criteria")


def _join_with_facts(sheets: dict[str, Table]) -> Table:
    """Sheets as one table. Where their headings differ, each holds for its own rows alone."""
    stated = defaultdict(set)
    for sheet in sheets.values():
        for label, value in sheet.facts.items():
            stated[label].add(value)
    if len(stated.get("Passing score", ())) > 1:
        raise EvalpagesError("its sheets have different passing scores; save each as a file")
    parts = {}
    for title, sheet in sheets.items():
        own = {label: value for label, value in sheet.facts.items() if len(stated[label]) > 1}
        parts[title] = sheet.with_rows([own | row for _, row in sheet.placed]) if own else sheet
    table = _join(parts)
    shared = {label: min(found) for label, found in stated.items() if len(found) == 1}
    return Table(table.placed, shared, table.hidden)


def _join(sheets: dict[str, Table]) -> Table:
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
    """A sheet under the main one's labels, so that its `result` and their `pass` are one column."""
    renamed = {}
    for label in part.labels:
        field = field_of(label)
        # Not latency or cost, whose names carry their units.
        if field not in ("id", "input", "expected", "output", "passed", "score", *RUN_FIELDS):
            continue
        theirs = labels_for(main.labels, field)
        if len(theirs) == 1 and len(labels_for(part.labels, field)) == 1:
            renamed[label] = theirs[0]
    return part.renamed(renamed)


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
