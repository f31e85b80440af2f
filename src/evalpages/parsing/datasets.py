"""A dataset's items, from a form, a table, or YAML, JSON or JSON Lines data."""

import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Item
from evalpages.parsing import values
from evalpages.parsing.faults import Faults
from evalpages.parsing.forms import (
    ID_LABEL,
    Field,
    is_gap,
    label_of,
    labelled_lines,
    read_form,
    short_value,
)
from evalpages.parsing.record_keys import ALIASES
from evalpages.parsing.records import record_reader
from evalpages.parsing.sheets import Sheet, read_sheets

# The first is the example in the message for a form that has none of them.
_FORM_LABELS = (
    "item_identifier",
    "case_type",
    "test_input",
    "golden_reference_answer",
    "what_this_tests",
    "pass_condition",
    "notes",
    "tags",
)
# Lines such as "Input:" are common inside values, so these count only in a form that is short too.
_SHORT_LABELS = ("id", "input", "expected", "tests")
# What people type in place of a label of ours. A text may have them too, so most items must.
_OTHER_LABELS = {
    "test_input": ("question", "prompt", "input"),
    "golden_reference_answer": ("expected", "expected_answer", "expected_output", "golden_answer"),
}
# As in "adversarial (prompt injection)".
_REMARK_ON_CASE_TYPE = re.compile(r"(?i)^(normal|edge|adversarial)(?: case)?(?: ?\(| [-–—] ).*")
# Each name that the docs give a field, and that field.
_OWN_NAMES = {name: name for name in Item.__struct_fields__} | ALIASES["Item"]
# Used only when an item has no key of our own for the field, the first name first.
_COMMON_NAMES = {
    "id": ("test_id", "case_id", "task_id", "prompt_id", "question_id", "sample_id", "name"),
    "input": ("question", "prompt", "query"),
    "expected": ("expected_output", "expected_answer", "target", "reference", "ideal", "answer"),
}
# What a hidden column may still give: the gate goes by these, and they hold no prose.
_READ_WHEN_HIDDEN = ("id", "case_type", "tags", "group")
# Where data files keep their items and their name, the likeliest first.
_LIST_KEYS = ("items", "cases", "tests", "examples", "samples", "rows", "data", "dataset")
_NAME_KEYS = ("name", "dataset", "title")


class Entries(NamedTuple):
    """A dataset as it was written: its name, and each item with its place."""

    name: str | None
    items: list[tuple[str, Any]]


def form_entries(text: str, warnings: list[str]) -> Entries:
    """The items of a plain-text form. Its first label starts each item."""
    fields = read_form(text, _labels_of(text), warnings)
    uses = Counter(field.key for field in fields)
    if not uses[ID_LABEL] and not uses["id"]:
        raise EvalpagesError(
            "has no identifiers, by which results find their items; "
            "start each item with 'Item identifier:'"
        )
    if fields[0].key == "notes" and uses["notes"] != uses[ID_LABEL] + uses["id"]:
        del fields[0]  # they are about the whole dataset
    faults = Faults()
    items: list[tuple[str, dict[str, str]]] = []
    for field in fields:
        key, _, line = field
        if key == fields[0].key:
            items.append((f"line {line}", {}))
        place, item = items[-1]
        if key in item:
            label = label_of(key)
            advice = "start a new item above it, or indent it if it is part of a value"
            faults.add(f"line {line}", f"the item at {place} already has '{label}:'; {advice}")
        item[key] = _field_value(field, warnings)
    faults.raise_problems()
    filled_in = [(place, item) for place, item in items if any(item.values())]
    return Entries(None, filled_in)


def _labels_of(text: str) -> list[str]:
    """The labels that this form uses: ours, and plainer ones where most items have them."""
    uses = Counter(line.key for line in labelled_lines(text))
    labels = list(_FORM_LABELS)
    if not uses[ID_LABEL] and "item identifier" not in " ".join(text.lower().split()):
        labels += _SHORT_LABELS
    item_count = uses[ID_LABEL] or uses["id"]
    for own, others in _OTHER_LABELS.items():
        commonest = max(others, key=lambda key: uses[key])
        is_stated = uses[own] or any(uses[key] for key in others if key in labels)
        if not is_stated and 2 * uses[commonest] > item_count:
            labels.append(commonest)
    if "question" in labels:  # whoever types `Question:` means `Expected:` as a label too
        labels += _OTHER_LABELS["golden_reference_answer"]
    return labels


def _field_value(field: Field, warnings: list[str]) -> str:
    """A field's value. An id or a case type is only its first line.

    With a stray line in it, an id would meet no result, and a case type no gate.
    """
    if field.key not in (ID_LABEL, "id", "case_type"):
        return field.value
    first, _, stray = field.value.partition("\n")
    if stray:
        label = label_of(field.key)
        warnings.append(f"line {field.line}: the text below '{label}:' has no label that we know")
    value = short_value(first)
    if field.key != "case_type":
        return value
    if is_gap(value):
        return ""
    return _REMARK_ON_CASE_TYPE.sub(r"\1", values.bare(value))


def sheet_entries(path: Path, encoding: str | None) -> Entries:
    """The items of a table, one to a row, on every sheet that has ids and inputs."""
    main, *others = read_sheets(path, _is_known, _has_items, encoding)
    items = _sheet_items(main)
    inputs = {_id_and_input(row) for _, row in items}
    for sheet in others:
        for place, row in _sheet_items(sheet):
            if _id_and_input(row) not in inputs:  # a sheet may repeat a selection of the items
                items.append((place, row))
    return Entries(None, items)


def _field_of(label: str) -> str | None:
    key = values.key_of(label)
    for field, names in _COMMON_NAMES.items():
        if key in names:
            return field
    return _OWN_NAMES.get(key)


def _is_known(label: str) -> bool:
    return _field_of(label) is not None


def _has_items(labels: list[str], _main_labels: list[str]) -> bool:
    return {"id", "input"} <= set(map(_field_of, labels))


def _sheet_items(sheet: Sheet) -> list[tuple[str, Any]]:
    left_out = set()
    for label in sheet.hidden:
        if _field_of(label) not in _READ_WHEN_HIDDEN:
            left_out.add(label)
    items = []
    for place, row in zip(sheet.places, sheet.rows, strict=True):
        item = {}
        for label, cell in row.items():
            if cell != "" and label not in left_out:
                item[label] = cell
        items.append((place, item))
    return items


def _id_and_input(row: dict[str, Any]) -> tuple[object, object]:
    by_field = {_field_of(label): cell for label, cell in _with_own_names(row).items()}
    return by_field.get("id"), by_field.get("input")


def data_entries(data: Any) -> Entries:
    """The items in parsed data: a list or a mapping from ids, perhaps under a key like `items`."""
    if isinstance(data, dict):
        by_key = values.with_plain_keys(data)
        for key in _LIST_KEYS:
            if isinstance(by_key.get(key), list | dict):
                return Entries(_stated_name(by_key), _placed_items(by_key[key], key))
        if "id" in map(_OWN_NAMES.get, by_key):
            data = [data]  # JSON Lines of one line
    return Entries(None, _placed_items(data, "items"))


def _stated_name(by_key: dict[str, Any]) -> str | None:
    for key in _NAME_KEYS:
        name = by_key.get(key)
        if isinstance(name, str):
            return name.strip()
    return None


def _placed_items(rows: Any, where: str) -> list[tuple[str, Any]]:
    items = []
    if isinstance(rows, list):
        for index, row in enumerate(rows):
            if row:
                items.append((f"{where}[{index}]", row))
    elif isinstance(rows, dict) and all(isinstance(row, dict) for row in rows.values()):
        for item_id, row in rows.items():
            items.append((f"{where}.{item_id}", {"id": item_id} | row))
    else:
        raise EvalpagesError("must be a list of items, or have one under the key `items`")
    return items


def read_items(entries: Entries, faults: Faults) -> dict[str, Item]:
    """The checked items by id. What is wrong with any of them goes to `faults`."""
    if not entries.items:
        raise EvalpagesError("has no items")
    items: dict[str, Item] = {}
    places: dict[str, str] = {}
    for place, row in entries.items:
        item = record_reader(Item)(_with_own_names(row), place, faults)
        if item is None:
            continue
        if item.id in items:
            faults.add(place, f"the id {values.shown(item.id)} is also at {places[item.id]}")
        else:
            items[item.id] = item
            places[item.id] = place
    return items


def _with_own_names(row: Any) -> Any:
    """The row with labels such as `question` changed to our name for their field."""
    if not isinstance(row, dict):
        return row
    labels = {values.key_of(str(label)): label for label in row}
    present = set(map(_OWN_NAMES.get, labels))
    renamed = {}
    for field, names in _COMMON_NAMES.items():
        if field in present:
            continue
        for name in names:
            if name in labels:
                renamed[labels[name]] = field
                break
    return {renamed.get(label, label): value for label, value in row.items()}
