"""Readers of one field's value, which records.py puts together by the field's type."""

from collections.abc import Callable, Mapping
from typing import Any

from evalpages.parsing import values
from evalpages.parsing.findings import Findings

Reader = Callable[[Any, str, Findings], Any]
"""Takes a value and its place. Returns None for "not given", or after adding a problem."""


_REMEMBERED = 50_000  # values for each field: enough for a large dataset, in a few megabytes


def scalar(read: Callable[[Any], Any], is_text: bool) -> Reader:
    """For one value. What `read` raises as a ValueError becomes a problem."""

    def read_scalar(value: Any, where: str, findings: Findings) -> Any:
        # "None" is a fine answer or id, but no number. NaN is how pandas writes any gap.
        is_literal = is_text and isinstance(value, str)
        if not is_literal and values.is_blank(value):
            return None
        try:
            result = read(value)
        except ValueError as error:
            findings.add(where, str(error))
            return None
        if result == "":
            return None
        return result

    return read_scalar


def remembering(read: Reader) -> Reader:
    """For ids, case types and tags, which every run repeats, and mostly as they should be."""
    unchanged: set[object] = set()

    def read_once(value: Any, where: str, findings: Findings) -> Any:
        key: object
        if type(value) is str:
            key = value
        elif type(value) is list:
            # Its text stands for it: what is in it may be unhashable, or equal but not the same.
            key = (repr(value),)
        else:
            return read(value, where, findings)
        if key in unchanged:
            return value
        result = read(value, where, findings)
        if key and result == value and len(unchanged) < _REMEMBERED:
            unchanged.add(key)
        return result

    return read_once


def list_of(read_item: Reader) -> Reader:
    """For a list, which may be written as its only item."""

    def read(value: Any, where: str, findings: Findings) -> list[Any]:
        if not isinstance(value, list | tuple):
            value = [value]
        items = []
        for index, written in enumerate(value):
            if written is None:
                continue
            item = read_item(written, f"{where}[{index}]", findings)
            if item is not None:
                items.append(item)
        return items

    return read


def tuple_of(read_list: Reader, size: int) -> Reader:
    """For a list of a fixed size, which may be written as text with commas."""

    def read(value: Any, where: str, findings: Findings) -> tuple[Any, ...] | None:
        if isinstance(value, str):
            value = value.strip("[]").split(",")
        items = read_list(value, where, findings)
        if len(items) != size:
            findings.add(where, f"must be a list of {size} values")
            return None
        return tuple(items)

    return read


def mapping_of(read_key: Reader, read_value: Reader) -> Reader:
    """For a mapping whose keys the file chooses. Empty entries are left out."""

    def read(value: Any, where: str, findings: Findings) -> dict[str, Any] | None:
        if not isinstance(value, Mapping):
            findings.add(where, f"must be a mapping of names to values, not {values.shown(value)}")
            return None
        mapping = {}
        for label, written in value.items():
            if written is None:
                continue
            key = read_key(label, where, findings)
            entry = read_value(written, f"{where}.{label}", findings)
            if key is not None and entry is not None:
                mapping[key] = entry
        return mapping

    return read
