"""What a table leaves open, put to the user with the settings that answer it.

A line to paste is offered only where it leads to a right reading. Else a message says what was
found, and stops.
"""

import glob
import json
import re
from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.parsing import values
from evalpages.readers.fields import Row
from evalpages.readers.shapes.nested_items import is_rows
from evalpages.readers.shapes.nested_rows import table_at, table_in
from evalpages.readers.source import Source
from evalpages.readers.table import vocabulary
from evalpages.readers.table.cell_reading import LONGEST_WORD
from evalpages.readers.table.outcome_words import SOUNDS_GOOD, find_verdict, verdicts_in
from evalpages.readers.table.plan import Plan, how_to_choose
from evalpages.readers.table.score_names import is_bad_thing, is_effort, kind_of
from evalpages.readers.table.table import Table, number_in

# As many names as a message can list and still be read.
_LISTED_TOTALS = 4
_LISTED_COLUMNS = 30
_NEEDS_ITEMS = "a report needs one row per item"
_SUCCESS = re.compile("(is|did)?(success(ful)?|succeeded)")
_ATTACK = "(attack|jailbreak|injection|exploit)"
# With such a column, each row is an attack.
_ITSELF = re.compile(f"{_ATTACK}(id|name|prompt|text)")
# With such a column, a row may also be a task that is done under attack.
_KIND = re.compile(f"{_ATTACK}(type|class|category|method|technique|vector)|attack")
_ATTACKS_OWN = re.compile(f"{_ATTACK}(success(ful)?|succeeded)|asr")


def no_items(found: str, id_label: str = "") -> EvalpagesError:
    """The error for a table whose rows seem to be totals. `id_label` would name them as items."""
    message = f"{found}; {_NEEDS_ITEMS}. Move it, or list it under `ignore` in the settings"
    if id_label:
        message += f". If its rows are items, use {how_to_choose('id', id_label)}"
    return EvalpagesError(message)


def only_totals(totals: list[str], id_label: str) -> EvalpagesError:
    """The error for a table with columns such as `accuracy`, and no sign of items."""
    listed = ", ".join(totals[:_LISTED_TOTALS])
    return no_items(f"seems to have one row per run, with totals ({listed}) and no items", id_label)


def no_grade(table: Table, plan: Plan, worded: list[str]) -> EvalpagesError:
    """The error for a table in which nothing grades. `worded` are its columns of a few words."""
    unread = plan.unread(table.labels)
    for label in vocabulary.labels_for(unread, "passed"):
        words = [cell for cell in table.filled(label) if not find_verdict(cell)]
        if words and isinstance(words[0], str):
            shown = values.shown(words[0])
            advice = unknown_word_advice(words[0])
            return EvalpagesError(f"column {label} has the unknown outcome {shown}{advice}")
    start = "no column holds a score or says whether an item passed"
    way_out = "Add a column `passed`, with true or false for each row"
    for label in dict.fromkeys(worded + unread):
        cells = table.filled(label)
        if label not in worded and len(verdicts_in(cells)) <= len(cells) / 2:
            continue
        twin = _with_same_values(table, label)
        if twin:
            return EvalpagesError(
                f"{start}; {label} and {twin} hold the same kind of answer, and answers are not "
                f"compared. {way_out}"
            )
        setting = _as_verdict(table, label)
        if setting:
            return EvalpagesError(f"{start}; if {label} does, {setting}")
    names = ", ".join(map(values.shown, table.labels[:_LISTED_COLUMNS]))
    return EvalpagesError(f"{start}; its columns are {names}. {way_out}")


def _is_an_answer(label: str) -> bool:
    """Whether a name is that of a true answer or a given one, which grades nothing."""
    if vocabulary.field_of(label) in ("expected", "output"):
        return True
    return not vocabulary.TRUTH_OR_GUESS.isdisjoint(values.key_of(label).split("_"))


def _with_same_values(table: Table, label: str) -> str | None:
    """The column that makes a pair with this one, as a prediction does with a true label."""
    own = set(table.texts(label)) - {""}
    for other in table.labels:
        if other == label or not (_is_an_answer(other) or kind_of(other) == "label"):
            continue
        theirs = set(table.texts(other)) - {""}
        if theirs and (theirs <= own or own <= theirs) and len(theirs) < len(table.placed):
            return other
    return None


def _as_verdict(table: Table, label: str) -> str | None:
    """The settings that read a column as the verdict, unless we cannot tell what passes."""
    if _is_an_answer(label) or is_bad_thing(label):
        return None
    cells = table.filled(label)
    advice = f"use {how_to_choose('passed', label)}"
    guesses = {}
    for cell in cells:
        if not find_verdict(cell):
            word = _word_of(cell)
            guesses[word] = "passed" if values.key_of(word) in SOUNDS_GOOD else "failed"
    if not guesses:
        return advice
    if "passed" not in guesses.values() and not any(each.passed for each in verdicts_in(cells)):
        return None
    return f"{advice}, and check what its words mean: {_outcomes_setting(guesses)}"


def unknown_word_advice(cell: object) -> str:
    """The end of a message about a word that is no outcome we know. Empty if it is no word."""
    word = _word_of(cell)
    if len(word) > LONGEST_WORD or number_in(word) is not None:
        return ""
    failed = _outcomes_setting({word: "failed"})
    return f"; for a failure, set {failed}, and for a pass {_outcomes_setting({word: 'passed'})}"


def _word_of(cell: object) -> str:
    return str(cell).partition(":")[0].strip()


def _outcomes_setting(outcomes: dict[str, str]) -> str:
    entries = [f"{json.dumps(word, ensure_ascii=False)}: {outcomes[word]}" for word in outcomes]
    return f"`outcomes: {{{', '.join(entries)}}}`"


def name_attack_success(table: Table, chosen: list[str]) -> Table:
    """Give the attacks' success a name that says so, unless it is `chosen` in the settings."""
    successes = table.labels_like(_SUCCESS)
    if not successes or table.labels_like(_ATTACKS_OWN):
        return table
    label = successes[0]
    is_settled = vocabulary.squeezed(label) in vocabulary.squeezed_set(chosen)
    if is_settled or table.content(label).says_pass_or_fail:
        return table
    if not table.labels_like(_ITSELF):
        kinds = table.labels_like(_KIND)
        if kinds:
            raise EvalpagesError(
                f"beside {kinds[0]}, column {label} may say that the attack worked or that the "
                f"system did. If true is good, use {how_to_choose('passed', label)}; if it is "
                f"bad, set `scores: {{{label}: {{better: lower}}}}` "
                "with `columns: {passed: none}`"
            )
        return table
    rows = []
    for _, row in table.placed:
        rows.append({"attack_success" if each == label else each: row[each] for each in row})
    return table.with_rows(rows)


_SAMPLED_ROWS = 1000  # enough to see whether a number varies


def settings_to_try(source: Source) -> str | None:
    """A sentence with a `sources` entry, if some number looks like each item's grade."""
    places = [""]
    if isinstance(source.data, list):
        for key in source.first_row:
            if all(isinstance(row, dict) and is_rows(row.get(key)) for row in source.data):
                places.append(str(key))
    for place in places:
        table = table_at(source.data, place) if place else table_in(source.data)
        label = _likeliest_grade(table) if table else None
        if label:
            rule: Row = {"items": place} if place else {}
            rule["columns"] = {"score": label}
            entry = json.dumps({glob.escape(str(source.relative)): rule}, ensure_ascii=False)
            return f"If {label} is the grade, put `sources: {entry}` in the settings"
    return None


def _likeliest_grade(table: Table) -> str | None:
    """The first column whose numbers vary between 0 and 1."""
    columns: dict[str, list[Any]] = {}
    for _, row in table.placed[:_SAMPLED_ROWS]:
        for key, cell in row.items():
            if not isinstance(cell, dict):
                columns.setdefault(str(key), []).append(cell)
                continue
            for inner_key, inner in cell.items():
                columns.setdefault(f"{key}.{inner_key}", []).append(inner)
    for label, cells in columns.items():
        if kind_of(label) == "label" or is_effort(label) or vocabulary.names_setting(label):
            continue
        is_share = all(isinstance(cell, int | float) and 0 <= cell <= 1 for cell in cells)
        if is_share and len(set(cells)) > 1:
            return label
    return None
