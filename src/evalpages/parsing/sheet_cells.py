"""The cells of Excel workbooks, Parquet files and Markdown tables. `sheets` finds their header."""

import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from warnings import catch_warnings, simplefilter

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError
from evalpages.parsing.documents import check_no_conflict
from evalpages.parsing.held_files import open_file

Line = tuple[int, list[Any]]
"""A row's number in the file, and its cells. An empty cell is an empty text."""


# Excel


class Worksheet(NamedTuple):
    """A sheet's rows that are not empty."""

    title: str
    lines: list[Line]
    hidden: list[range]
    """The numbers of its hidden columns, counted from 1."""


def read_workbook(path: Path, most_rows: int | None = None) -> list[Worksheet]:
    """The visible sheets that hold anything."""
    from openpyxl import load_workbook

    from evalpages.parsing.archives import open_archive

    sheets = []
    with open_archive(path), open_file(path) as file, catch_warnings():
        simplefilter("ignore")  # about styles and extensions, which are not read
        try:
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state != "visible":
                    continue
                lines = list(islice(_worksheet_lines(sheet), most_rows))
                if lines:
                    sheets.append(Worksheet(sheet.title, lines, _hidden_columns(sheet)))
        except Exception as error:  # openpyxl has no error of its own for a damaged part
            raise EvalpagesError(f"is not a readable Excel workbook: {error}") from None
    return sheets


def _hidden_columns(sheet: Any) -> list[range]:
    """A sheet's hidden columns, from its XML.

    openpyxl gives them only when it holds every cell in memory.
    """
    from defusedxml.ElementTree import iterparse

    hidden = []
    with sheet._get_source() as xml:
        for _, element in iterparse(xml, events=["start"]):
            if element.tag.endswith("}sheetData"):
                break  # columns are described before the rows
            is_hidden = element.get("hidden") in ("1", "true") or element.get("width") == "0"
            if element.tag.endswith("}col") and is_hidden:
                hidden.append(range(int(element.get("min")), int(element.get("max")) + 1))
    return hidden


def _worksheet_lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some writers state a wrong size, which would drop rows
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_excel_cell(cell) for cell in row]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            yield number, cells


def _excel_cell(cell: Any) -> Any:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s"
    if isinstance(value, date | time):
        return value.isoformat()
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # an id that is shown as 007
    return value


# Parquet. pyarrow is large, so it comes with the extra `parquet`.


_BATCH_ROWS = 100  # few, so that repeated texts cannot unpack far past the limit unnoticed


def read_parquet(path: Path) -> list[dict[str, Any]]:
    """Each row by column name. An empty cell is an empty text, as in a CSV file."""
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        cause = 'is Parquet, which needs an extra: pip install "evalpages[parquet]"'
        raise EvalpagesError(cause) from None
    rows = []
    try:
        with open_file(path) as packed, parquet.ParquetFile(packed) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            _check_unpacked_size(sum(group.total_byte_size for group in groups))
            _check_unpacked_size(
                file.metadata.num_rows * file.metadata.num_columns * limits.CELL_BYTES
            )
            size = 0
            for batch in file.iter_batches(_BATCH_ROWS):
                size += batch.nbytes
                _check_unpacked_size(size)
                for row in batch.to_pylist():
                    rows.append({name: _parquet_cell(value) for name, value in row.items()})
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise EvalpagesError(f"is not a readable Parquet file: {error}") from None
    return rows


def _check_unpacked_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise EvalpagesError(f"unpacks past the limit of {limits.FILE_BYTES // limits.MB:,} MB")


def _parquet_cell(value: Any) -> Any:
    if value is None or isinstance(value, bytes):
        return ""
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s"
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value)
    return value


# Markdown


MARKDOWN_SUFFIXES = (".md", ".markdown")
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")
_UNDER_HEADER = re.compile(r":?-+:?")
_EMPHASIS = re.compile(r"(\*\*|`)([^*`]+)\1")


def markdown_tables(text: str) -> list[list[Line]]:
    """Each table's header and rows, with their line numbers."""
    blocks: list[list[Line]] = [[]]
    for number, line in enumerate(text.split("\n"), 1):
        check_no_conflict(line, number)
        if "|" in line:
            blocks[-1].append((number, _markdown_cells(line)))
        elif blocks[-1]:
            blocks.append([])
    tables = []
    for block in blocks:
        for index, (_, cells) in enumerate(block[1:], 1):
            if all(map(_UNDER_HEADER.fullmatch, cells)):
                rows = [(number, row) for number, row in block[index + 1 :] if any(row)]
                tables.append([block[index - 1], *rows])
                break
    return tables


def _markdown_cells(line: str) -> list[str]:
    cells = []
    for cell in _BETWEEN_CELLS.split(line.strip().removeprefix("|").removesuffix("|")):
        text = cell.strip().replace("\\|", "|")
        emphasised = _EMPHASIS.fullmatch(text)
        cells.append(emphasised[2] if emphasised else text)
    return cells
