"""A tool's table of results, in any of the ways that pandas and export buttons save one."""

import ast
import gzip
import re
import warnings
import zlib
from functools import lru_cache
from typing import Any

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError
from evalpages.parsing import values
from evalpages.parsing.documents import parse_json
from evalpages.parsing.held_files import open_file
from evalpages.parsing.sheets import SHEET_SUFFIXES, read_sheets
from evalpages.readers import item_ids
from evalpages.readers.fields import Row
from evalpages.readers.remarks import FileWarning
from evalpages.readers.source import Source
from evalpages.readers.table.plan import chosen_labels

_HEADER_BYTES = 16_000  # hundreds of column names
_LONGEST_LITERAL = limits.MB  # Python's parser takes a hundred times a text's size in memory


def labels(source: Source) -> list[str]:
    """The column names, found without reading the rows of a CSV file."""
    if source.suffix in (".csv", ".tsv"):
        return _header(source)
    if _is_split(source.mapping):
        return list(map(str, source.mapping["columns"]))
    if source.mapping and source.suffix not in (".jsonl", ".ndjson"):
        return list(map(str, source.mapping)) if _is_by_column(source.mapping) else []
    return list(map(str, source.first_row))


def has_chosen_column(source: Source, names: list[str]) -> bool:
    """Whether the settings name one of these columns, which asks for the table reader."""
    chosen = set(map(values.key_of, chosen_labels(source)))
    return not chosen.isdisjoint(map(values.key_of, names))


@lru_cache(maxsize=1)  # several formats ask in turn
def _header(source: Source) -> list[str]:
    is_packed = source.path.suffix.lower() == ".gz"
    try:
        with open_file(source.path) as file:
            content = gzip.open(file) if is_packed else file  # noqa: SIM115
            line = content.readline(_HEADER_BYTES)
    except (OSError, EOFError, zlib.error):
        return []  # the table reader names the cause
    # The names that tell a tool are ASCII, which UTF-16 only pads with zeros.
    text = line.replace(b"\0", b"").decode("ascii", "ignore").partition("\r")[0]
    return [name.strip('" \n') for name in re.split(r"[,;\t]", text)]


def _is_split(data: Row) -> bool:
    """Whether the data is pandas' `split` layout: `columns`, and rows of cells under `data`."""
    if not isinstance(data.get("columns"), list) or not isinstance(data.get("data"), list):
        return False
    return all(isinstance(cells, list) for cells in data["data"])


def _is_by_column(data: Row) -> bool:
    """Whether the data is pandas' default layout, in which a column maps row numbers to cells."""
    for column in data.values():
        if not isinstance(column, dict) or "0" not in column:
            return False
        if not all(str(number).isdecimal() for number in column):
            return False
    return True


def _is_lists_of_cells(data: Row) -> bool:
    """Whether each column is a list of cells. Lists of mappings are rows already."""
    for column in data.values():
        if not isinstance(column, list) or not column or isinstance(column[0], dict):
            return False
    return len(set(map(len, data.values()))) == 1


def rows(source: Source) -> list[Row]:
    """Each row, as a mapping from column names to cells."""
    found = source.rows
    if source.suffix in SHEET_SUFFIXES:
        header = set(filter(None, labels(source)))
        sheets = read_sheets(source.path, header.__contains__, lambda *_: False, source.encoding)
        found = sheets[0].rows
    elif _is_split(source.mapping):
        found = _split_rows(source.mapping)
    elif source.mapping and _is_by_column(source.mapping):
        found = _numbered_rows(source.mapping)
    if not found:
        raise EvalpagesError("has no rows of results")
    return found


def rows_of_frame(data: Any) -> list[Row] | None:
    """The rows of a data frame of no known tool, or None for other data.

    It may be `{columns, data}`, `{column: {"0": cell}}` or `{column: [cell]}`.
    """
    if not isinstance(data, dict) or len(data) < 2:
        return None
    if _is_split(data):
        return _split_rows(data)
    if _is_lists_of_cells(data):
        return [_named_cells(list(data), list(cells)) for cells in zip(*data.values(), strict=True)]
    # `{"m1": {"0": {...}}}` has the rows of each model.
    if _is_by_column(data) and not all(isinstance(each["0"], dict) for each in data.values()):
        return _numbered_rows(data)
    return None


def _split_rows(data: Row) -> list[Row]:
    names = list(map(str, data["columns"]))
    return [_named_cells(names, cells) for cells in data["data"]]


def _numbered_rows(data: Row) -> list[Row]:
    by_number: dict[str, Row] = {}
    for name, column in data.items():
        for number, value in column.items():
            by_number.setdefault(number, {})[name] = value
    return list(by_number.values())


def _named_cells(names: list[str], cells: list[Any]) -> Row:
    if len(cells) != len(names):
        raise EvalpagesError(f"has {len(names)} columns, but a row with {len(cells)} cells")
    return dict(zip(names, cells, strict=True))


def filled(value: Any) -> Any:
    """A cell of text, or None for a gap. An answer may well be "None" or "N/A"."""
    if isinstance(value, str):
        return value or None
    return None if values.is_blank(value) else value


def first_filled(row: Row, *names: str) -> Any:
    """The first of these cells that holds something."""
    for name in names:
        if filled(row.get(name)) is not None:
            return row[name]
    return None


def unpacked(value: Any) -> Any:
    """The list or mapping that a cell spells as JSON or Python, or else the cell."""
    if not (isinstance(value, str) and value.startswith(("[", "{"))):
        return filled(value)
    try:
        return parse_json(value)
    except EvalpagesError:
        if len(value) > _LONGEST_LITERAL:
            return value
    try:
        with warnings.catch_warnings(action="ignore"):
            literal = ast.literal_eval(value)
        # Through JSON, which mends half a surrogate pair.
        return parse_json(values.text(literal).encode("utf-8", "replace").decode())
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError, EvalpagesError):
        return value


def passages(value: Any) -> list[str]:
    """Retrieved contexts, from a list or a single text."""
    found = unpacked(value)
    if not isinstance(found, list):
        found = [found]
    return [values.text(each) for each in found if each]


def under(row: Row, *prefixes: str) -> Row:
    """The filled cells whose names start with a prefix, by the rest of the name."""
    found = {}
    for name, value in row.items():
        for prefix in prefixes:
            if name.startswith(prefix) and filled(value) is not None:
                found[name.removeprefix(prefix)] = value
    return found


def sole_value(fields: Any) -> Any:
    """The value of a mapping with one key: `{"question": "Why?"}` is "Why?". Others stay whole."""
    if isinstance(fields, dict) and len(fields) <= 1:
        return next(iter(fields.values()), None)
    return fields


def name_items(results: list[Row]) -> list[FileWarning]:
    """Give results that lack an id one from their input, or else their row's number, and warn."""
    cases = []
    for result in results:
        asked = result.get("input")
        cases.append(item_ids.Identity(asked, [asked, result.get("expected")]))
    is_numbered = False
    for number, id_from_input in enumerate(item_ids.item_ids(cases)):
        result = results[number]
        if result.get("id") is not None:
            result["id"] = item_ids.own_id(result["id"])
        elif result.get("input") is not None:
            result["id"] = id_from_input
        else:
            result["id"] = str(number + 1)
            is_numbered = True
    if not is_numbered:
        return []
    text = "rows have no id or input, so items are numbered and runs are compared by row order"
    return [FileWarning(text)]
