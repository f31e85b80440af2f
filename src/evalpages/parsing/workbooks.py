"""The cells of an Excel workbook's visible sheets, and which of their columns are hidden."""

import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from warnings import catch_warnings, simplefilter

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.held_files import open_file

Line = tuple[int, list[Any]]
"""A row's number in the file, and its cells. An empty cell is an empty text."""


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
    """From the sheet's XML, since openpyxl gives these only when it holds every cell in memory."""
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
        cells = [_cell_value(cell) for cell in row]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            yield number, cells


def _cell_value(cell: Any) -> Any:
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
