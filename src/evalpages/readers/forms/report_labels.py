"""The labels of a typed report, which may stand in a form, above a table or as its columns."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

import msgspec

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.run import Rubric
from evalpages.parsing import values
from evalpages.parsing.forms import NEAR_MISS, is_gap, label_of
from evalpages.readers.fields import Row
from evalpages.readers.forms.form_kinds import RUN_LABELS
from evalpages.readers.table.table import Table
from evalpages.readers.table.vocabulary import field_of

_TITLE = "report_title"
_MODEL = "model_and_settings_used"
FAILURE_LABELS = ("what_went_wrong", "layer", "etclovg_layer", "owner")
"""They describe a failure. Above the items, they hold for each one that does not say."""
PASSING_SCORE = "passing_score"
_ABOVE_A_TABLE = (*RUN_LABELS, *FAILURE_LABELS, PASSING_SCORE)
_PLAIN_WORDS = {"date": "date_of_run", "model": _MODEL, "version": "system_version_tested"}

# As in "m-1, temperature 0", "m-1 (temperature=0)" and "m-1 at temperature 0". Not as in "0,2".
_BETWEEN_SETTINGS = re.compile(r"\s*(?:[;\n()]|(?<!\d),|,(?!\d)|\s(?:at|with|and|[-–—])\s)\s*")
_SETTING = re.compile(r"([^\W\d][\w -]*?)(?:\s*[:=]\s*(.+)|\s+(?:of\s+)?(\d[\d.,]*))")


def is_near(key: str, known: Iterable[str]) -> bool:
    """Whether a label is a slight misspelling of a known one of several words."""
    phrases = [each for each in known if "_" in each]
    return bool(get_close_matches(key, phrases, n=1, cutoff=NEAR_MISS))


def is_run_label(label: object) -> bool:
    """Whether a cell is one of the four labels that head a report."""
    return values.key_of(str(label)) in RUN_LABELS


def title_column(table: Table) -> str | None:
    """The column `Report title`, if any.

    Unlike a run column, it may hold one title for many runs.
    """
    for label in table.labels:
        if values.key_of(label) == _TITLE:
            return label
    return None


def facts_above(rows: list[list[Any]], columns: Iterable[str]) -> Row:
    """What the rows above a table's header say under our labels. Other text is left alone."""
    facts: Row = {}
    rows = [[_with_plain_colon(cell) for cell in cells] for cells in rows]
    # Our own labels, and the table's columns, win over the plain words.
    taken = set(map(field_of, columns))
    for cells in rows:
        taken.update(field_of(key) for key in map(_label_in, cells) if key in RUN_LABELS)
    rows = [[_with_full_label(cell, taken) for cell in cells] for cells in rows]
    for cells, below in zip(rows, [*rows[1:], []], strict=False):
        filled = [cell for cell in cells if cell != ""]
        if _is_row_of_labels(filled, below):
            if not any(map(_label_in, below)):
                for cell, value in zip(cells, below, strict=False):
                    facts |= _facts_in_row([cell, value])
        elif _has_values_first(filled):
            facts |= _facts_in_row(filled[::-1])
        else:
            facts |= _facts_in_row(filled)
    return {label: value for label, value in facts.items() if not is_gap(value)}


def _with_full_label(cell: object, taken: set[str | None]) -> object:
    """A cell with our label for a plain word: `Date: 2 March` as `Date of run: 2 March`."""
    word, colon, value = str(cell).partition(":")
    key = values.key_of(word)
    if key in _PLAIN_WORDS and key not in taken:
        return label_of(_PLAIN_WORDS[key]) + colon + value
    return cell


def _is_row_of_labels(filled: list[Any], below: list[Any]) -> bool:
    """Whether a row holds labels whose values are below. Some may be the author's own."""
    labels = list(filter(_label_in, filled))
    if len(labels) < 2 or any(str(cell).partition(":")[2] for cell in filled):
        return False
    if len(labels) == len(filled):
        return True
    is_in_pairs = len(filled) == 2 * len(labels) and labels in (filled[::2], filled[1::2])
    has_values_below = len(below) >= len(filled) and not any(map(_label_in, below))
    return has_values_below and not is_in_pairs


def _has_values_first(filled: list[Any]) -> bool:
    """Whether values precede their labels, as in `2026-03-02, Date of run`.

    A label with a colon points to its right.
    """
    labels = list(filter(_label_in, filled))
    is_in_pairs = len(filled) == 2 * len(labels) and labels == filled[1::2]
    return is_in_pairs and not any(":" in label for label in labels)


def _with_plain_colon(cell: object) -> object:
    return cell.replace("：", ":", 1) if isinstance(cell, str) else cell


def _label_in(cell: object) -> str | None:
    key = values.key_of(str(cell).partition(":")[0])
    if key in _ABOVE_A_TABLE:
        return key
    close = get_close_matches(key, RUN_LABELS, n=1, cutoff=NEAR_MISS)
    return close[0] if close else None


def _facts_in_row(cells: list[Any]) -> Row:
    """The values in one row, by their labels.

    A value follows its label in the same cell or the next. A comma may have cut it up.
    """
    parts_by_key: dict[str, list[str]] = {}
    parts: list[str] = []
    for cell in cells:
        key = _label_in(cell)
        if key:
            parts = parts_by_key[key] = [str(cell).partition(":")[2].strip()]
        elif str(cell).endswith(":"):  # somebody's own label
            parts = []
        else:
            parts.append(str(cell))
    facts = {}
    for key, parts in parts_by_key.items():
        # After a value in a cell of its own, the next cell is a remark.
        written = parts if parts[0] or key == _MODEL else parts[:2]
        if any(written):
            facts[label_of(key)] = ", ".join(filter(None, written))
    return facts


def rubric_data(rubric: Rubric) -> Row:
    """A rubric as a run file holds it."""
    data: Row = msgspec.to_builtins(rubric)
    return data


def complete(run: Row, table: Table, has_run_column: bool) -> None:
    """Give a run and its results what the table says under the labels that no field reads."""
    above = values.with_plain_keys(table.facts)
    columns = {values.key_of(label): label for label in table.labels}
    if run.get("model") and (_MODEL in above or _MODEL in columns):
        run["model"], settings = _model_and_settings(str(run["model"]))
        run["settings"] = settings | run.get("settings", {})
    if _TITLE in columns:
        for result in run["results"]:
            title = result["metadata"].pop(columns[_TITLE], None)
            if title and not has_run_column:
                run["title"] = title
    if not above.keys().isdisjoint(FAILURE_LABELS):
        _share_out(above, run["results"])


def _share_out(above: Row, results: list[Row]) -> None:
    """Give each failure the layer, owner and account that stand above the items, if it has none."""
    layer = above.get("layer") or above.get("etclovg_layer")
    try:
        layer = values.layer(layer) if layer else None
    except ValueError as error:
        if "etclovg_layer" in above:
            raise EvalpagesError(Problem(str(error), where="ETCLOVG layer")) from None
        layer = None  # a model has layers too
    for result in results:
        if result.get("passed"):
            continue
        own = values.with_plain_keys(result["metadata"])
        if layer:
            result.setdefault("layer", layer)
        if above.get("owner") and "owner" not in own:
            result["metadata"]["Owner"] = above["owner"]
        if above.get("what_went_wrong") and "reason" not in result:
            result["metadata"].setdefault("What went wrong", above["what_went_wrong"])


def _model_and_settings(text: str) -> tuple[str, Row]:
    parts = [part for part in _BETWEEN_SETTINGS.split(text.strip()) if part]
    if not parts:
        return text, {}
    settings: Row = {}
    remarks = []
    for part in parts[1:]:
        match = _SETTING.fullmatch(part)
        if match:
            settings[values.key_of(match[1])] = _plain(match[2] or match[3])
        else:
            remarks.append(part)
    if remarks:
        settings["other"] = ", ".join(remarks)
    return parts[0], settings


def _plain(text: str) -> str | float:
    if re.fullmatch(r"\d{1,15}", text):
        return int(text)
    if re.fullmatch(r"\d{1,15}\.\d+", text):
        return float(text)
    return text
