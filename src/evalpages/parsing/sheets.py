"""CSV, TSV, Excel and Parquet files as rows under a header, wherever that header stands."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError
from evalpages.parsing.documents import check_no_conflict, content_suffix, read_text
from evalpages.parsing.faults import Faults
from evalpages.parsing.sheet_cells import (
    MARKDOWN_SUFFIXES,
    Line,
    Worksheet,
    markdown_tables,
    read_parquet,
    read_workbook,
)
from evalpages.parsing.values import key_of

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")  # what openpyxl reads
# With .xls, so that it gets advice and is not passed over.
SHEET_SUFFIXES = (".csv", ".tsv", ".xls", ".parquet", *WORKBOOK_SUFFIXES)
UNNAMED = "(unnamed {})"  # the name of a column whose header cell is empty

_DELIMITERS = ",;\t|"  # of those that fit equally well, the first wins
HEADER_WITHIN_ROWS = 30  # room for a title and notes above the table
# Added as a last row, which an unclosed quote swallows. It is never in decoded text.
_END_MARK = "\0"
_NUMBER = re.compile(r"-?[\d.,]+")
_HEADING_WORDS = {"date", "model", "version"}  # they head a report as often as a column
_DATE_OR_VERSION = re.compile(r"v?\d+[-./]\d")
_RULE = re.compile(r"[-–—=:+_]{2,}")  # one dash alone is a gap in a row
_FENCE = ["```"]  # the row above and below a table that was pasted from a chat

IsKnown = Callable[[str], bool]
"""Whether a text is a column name that the caller can use."""
IsWanted = Callable[[list[str], list[str]], bool]
"""Whether to read a further sheet, given its column names and those of the likeliest sheet."""


class Sheet(NamedTuple):
    """A table's rows, each a mapping from column names to cells."""

    rows: list[dict[str, Any]]
    places: list[str]
    """Where each row is, for messages."""
    title: str = ""
    hidden: frozenset[str] = frozenset()
    """The names of the columns that the workbook does not show."""
    above: tuple[list[Any], ...] = ()
    """The cells of each row above the header."""


class _Header(NamedTuple):
    """A row that may be the header, with what speaks for it."""

    known: int
    """How many different column names of the caller's it holds."""
    has_no_numbers: bool
    """It decides only between rows with no known name, as in a table of scores alone."""
    filled: int
    rows_above: int


def read_sheets(
    path: Path, is_known: IsKnown, is_wanted: IsWanted, encoding: str | None
) -> list[Sheet]:
    """The rows below the one that has the most column names for which `is_known` holds.

    Of a workbook's sheets, the one with the most such names comes first.
    """
    if path.suffix.lower() == ".xls":
        raise EvalpagesError("is in Excel's old format; save it as .xlsx or CSV")
    if path.suffix.lower() == ".parquet":
        return [_from_parquet(path)]
    if content_suffix(path) in MARKDOWN_SUFFIXES:
        return [_from_markdown(read_text(path, encoding), is_known)]
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        lines = _delimited_lines(read_text(path, encoding), is_known)
        return [_under_header(lines, is_known, "line")]
    worksheets = read_workbook(path)
    if not worksheets:
        raise EvalpagesError("is empty")
    likeliest = max(worksheets, key=lambda each: _header(each.lines, is_known).known)
    main_names = _header_texts(likeliest, is_known)
    sheets = [_from_worksheet(likeliest, is_known)]
    for other in worksheets:
        if other is not likeliest and is_wanted(_header_texts(other, is_known), main_names):
            sheets.append(_from_worksheet(other, is_known))
    return sheets


def _from_parquet(path: Path) -> Sheet:
    sheet = Sheet([], [])
    for number, row in enumerate(read_parquet(path), 1):
        if any(cell != "" for cell in row.values()):
            sheet.rows.append(row)
            sheet.places.append(f"row {number}")
    return sheet


def _from_markdown(text: str, is_known: IsKnown) -> Sheet:
    """The one table with the most known names. The lines above it may describe the run."""
    tables = markdown_tables(text)
    known = [_header(table[:1], is_known).known for table in tables]
    likeliest = [table for table, count in zip(tables, known, strict=True) if count == max(known)]
    starts = [table[0][0] for table in likeliest]
    if len(starts) > 1:
        listed = " and ".join(map(str, starts))
        raise EvalpagesError(f"has tables on lines {listed}; save each as a file of its own")
    above = []
    for line in text.split("\n")[: starts[0] - 1]:
        if ":" in line and "|" not in line:
            above.append([line.replace("*", "").lstrip("-+ ")])
    return _under_header(likeliest[0], is_known, "line")._replace(above=tuple(above))


def _delimited_lines(text: str, is_known: IsKnown) -> list[Line]:
    delimiter = max(_DELIMITERS, key=lambda each: _fit(text, each, is_known))
    lines = list(_split(f"{text}\n{_END_MARK}", delimiter))
    number, cells = lines.pop()
    if cells != [_END_MARK]:
        raise EvalpagesError(f"line {number}: a quote is never closed; the file may be cut short")
    for number, cells in lines:
        check_no_conflict(cells[0], number)
    if not text.endswith("\n") and len(lines) > 1:
        _check_last_line(lines, is_known)
    return lines


def _fit(text: str, delimiter: str, is_known: IsKnown) -> tuple[int, bool, int]:
    """How well a delimiter splits the text, by the header that it gives. More is better."""
    first_lines = list(islice(_split(text, delimiter), HEADER_WITHIN_ROWS))
    header = _header(first_lines, is_known)
    return header.known, header.has_no_numbers, header.filled


def _split(text: str, delimiter: str) -> Iterator[Line]:
    csv.field_size_limit(limits.FILE_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    number = 1
    for row in reader:
        cells = list(map(str.strip, row))
        if any(cells) and cells != _FENCE:
            yield number, cells
        number = reader.line_num + 1


def _check_last_line(lines: list[Line], is_known: IsKnown) -> None:
    """Refuse a file that was cut short in its last row.

    Some writers leave out empty cells at a row's end, but not on the last row alone.
    """
    *above, last = _from_header_on(lines, is_known)
    number, cells = last
    if above and len(cells) < min(len(each) for _, each in above):
        raise EvalpagesError(f"line {number}: has too few cells; the file may be cut short")


def _header_texts(worksheet: Worksheet, is_known: IsKnown) -> list[str]:
    _, cells = _from_header_on(worksheet.lines, is_known)[0]
    return _labels(cells)


def _from_worksheet(worksheet: Worksheet, is_known: IsKnown) -> Sheet:
    sheet = _under_header(worksheet.lines, is_known, f"sheet {worksheet.title}, row")
    hidden = set()
    for number, label in enumerate(_header_texts(worksheet, is_known), 1):
        if any(number in span for span in worksheet.hidden):
            hidden.add(label)
    return sheet._replace(title=worksheet.title, hidden=frozenset(hidden))


def _header(lines: list[Line], is_known: IsKnown) -> _Header:
    """The row that is likeliest to be the header."""
    candidates = []
    for index, (_, cells) in enumerate(lines[:HEADER_WITHIN_ROWS]):
        known = {cell for cell in cells if isinstance(cell, str) and is_known(cell)}
        if known and _HEADING_WORDS.issuperset(map(key_of, known)):
            known = set() if _is_above_a_table(lines, index) else {min(known)}
        filled = len(cells) - cells.count("")
        has_no_numbers = bool(known) or not any(_NUMBER.fullmatch(str(cell)) for cell in cells)
        candidates.append(_Header(len(known), has_no_numbers, filled, index))
    # Of rows that know as many names, the first wins, unless it is a title of one cell.
    none = _Header(0, False, 0, 0)
    return max(
        candidates, key=lambda row: (row.known, row.has_no_numbers, row.filled > 1), default=none
    )


def _is_above_a_table(lines: list[Line], index: int) -> bool:
    """Whether a row is a heading above the table.

    No header is narrower than its rows, or holds a date or a number as `Version, 1.4` does.
    """
    _, cells = lines[index]
    below = [row for _, row in lines[index + 1 : HEADER_WITHIN_ROWS]]
    if len(below) < 2:
        return False
    has_value = any(_DATE_OR_VERSION.match(str(cell)) for cell in cells)
    return has_value or all(_width(row) > _width(cells) for row in below[-2:])


def _width(cells: list[Any]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell != ""), default=0)


def _from_header_on(lines: list[Line], is_known: IsKnown) -> list[Line]:
    return lines[_header(lines, is_known).rows_above :]


def _under_header(lines: list[Line], is_known: IsKnown, unit: str) -> Sheet:
    if not lines:
        raise EvalpagesError("is empty")
    (header_number, header), *body = _from_header_on(lines, is_known)
    faults = Faults()
    names = _column_names(header, f"{unit} {header_number}", faults)
    sheet = Sheet([], [], above=tuple(cells for _, cells in lines[: -len(body) - 1]))
    for number, cells in body:
        if cells == header or _is_rule(cells):  # a second header is of files joined end to end
            continue
        place = f"{unit} {number}"
        if len(cells) < len(names):
            cells = cells + [""] * (len(names) - len(cells))
        elif len(cells) > len(names) and _width(cells) > len(names):
            cause = f"has {len(cells)} cells, but the header names {len(names)} columns"
            faults.add(place, cause)
        sheet.rows.append(dict(zip(names, cells, strict=False)))
        sheet.places.append(place)
    faults.raise_problems()
    return sheet


def _is_rule(cells: list[Any]) -> bool:
    """Whether a row is a line drawn across the table, as Markdown has under its header."""
    for cell in cells:
        if cell != "" and not (isinstance(cell, str) and _RULE.fullmatch(cell)):
            return False
    return True


def _labels(header: list[Any]) -> list[str]:
    labels = []
    for number, cell in enumerate(header, 1):
        labels.append(str(cell) or UNNAMED.format(number))
    return labels


def _column_names(header: list[Any], place: str, faults: Faults) -> list[str]:
    names = _labels(header)
    for name, count in Counter(names).items():
        if count > 1:
            faults.add(place, f"two columns are named {name!r}; rename one")
    return names
