"""Finds the table in a home-made file: a form, a sheet, a file for each item or nested data."""

import re

from evalpages.model.errors import EvalpagesError
from evalpages.model.text import first_few
from evalpages.parsing import values
from evalpages.readers.forms.form_kinds import GRADED_QUESTIONS, RESULTS, kind_of_file
from evalpages.readers.forms.results_form import form_table
from evalpages.readers.remarks import Remarking
from evalpages.readers.shapes import sheet_rows
from evalpages.readers.shapes.flattening import flattened, holds_grade
from evalpages.readers.shapes.item_files import folder_table
from evalpages.readers.shapes.nested_rows import table_at, table_in
from evalpages.readers.shapes.pivoting import join_metric_rows, split_variants
from evalpages.readers.source import Source
from evalpages.readers.table import vocabulary
from evalpages.readers.table.infer.draft import is_score_column
from evalpages.readers.table.infer.preferences import holds_preferences
from evalpages.readers.table.plan import NO_COLUMN, chosen_labels, stated_choices
from evalpages.readers.table.questions import name_attack_success, settings_to_try
from evalpages.readers.table.table import FoundTable, Table

# Data with none of these, such as a dataset or a configuration, is not about results.
_SIGNS_OF_RESULTS = ("passed", "score", "scores", "criteria", "output", "model", "run")
_ONLY_FAILURES = re.compile(r"failures|failed(_\w+)?|mismatches|misses")
_LISTED_KEYS = 12  # as many as a message can list and still be read


def has_table(source: Source) -> bool:
    """Whether the file has rows that look like results."""
    return source.once(_found_table) is not None


def find_table(source: Source) -> Remarking[Table | None]:
    """The file's rows, one for each attempt, or None when it has none that look like results."""
    found = source.once(_found_table)
    if found is None:
        return None
    yield from found.remarks
    if source.once(_is_form):
        return found.table
    chosen = chosen_labels(source)
    table = join_metric_rows(found.table, chosen)
    named = chosen + list(source.suite_settings(source.folder_suite).scores)
    table = name_attack_success(table, named)
    if stated_choices(source, source.folder_suite).get("variant", "").lower() == NO_COLUMN:
        return table
    if holds_preferences(table, only_lettered=True):
        return table  # `answer_a` and `answer_b` are its two sides, and no variants
    return split_variants(table, named)


def _is_form(source: Source) -> bool:
    return kind_of_file(source.path) in (RESULTS, GRADED_QUESTIONS)


def _found_table(source: Source) -> FoundTable | None:
    if source.once(_is_form):
        return form_table(source)
    chosen = chosen_labels(source)
    is_sheet = sheet_rows.is_sheet(source)
    found = sheet_rows.sheet_table(source, chosen) if is_sheet else _nested_table(source)
    if found is None:
        return None
    table = flattened(found.table, chosen)
    if not is_sheet and not _is_about_results(table, chosen):
        return None
    return FoundTable(table, found.remarks)


def what_was_found(source: Source) -> str:
    """The end of the message for a file that no reader knows: what it lacks, and what it has."""
    keys = list(source.first_row)
    if not keys:
        return ""
    listed = first_few(keys, _LISTED_KEYS, values.shown)
    found = "totals and no items" if holds_grade(source.first_row) else "none"
    advice = "If it has items, say where with `items` under `sources`"
    if found == "none":
        advice = settings_to_try(source) or advice
    return (
        f": looked for a list or mapping of items with a verdict or a score, and found {found}; "
        f"its keys are {listed}. {advice}"
    )


def _nested_table(source: Source) -> FoundTable | None:
    path = source.rule.items
    if path:
        table = table_at(source.data, path)
        if table is None:
            raise EvalpagesError(f"has no items under {path!r}, where `sources` puts them")
        return FoundTable(table)
    gathered = folder_table(source)
    if gathered:
        return gathered
    table = table_in(source.data)
    if table is None:
        return None
    if _ONLY_FAILURES.fullmatch(values.key_of(table.path.rpartition(".")[2])):
        raise EvalpagesError(
            f"lists only its failures (under {table.path}); a report needs every item. "
            "If those are all of them, say so with `items` under `sources`"
        )
    return FoundTable(table)


def _is_about_results(table: Table, chosen: list[str]) -> bool:
    has_chosen = vocabulary.squeezed_set(table.labels) & vocabulary.squeezed_set(chosen)
    has_signs = vocabulary.names_any(table.labels, *_SIGNS_OF_RESULTS)
    if has_chosen or has_signs or holds_preferences(table):
        return True
    scores = [label for label in table.labels if is_score_column(table, label)]
    if len(scores) != 1:
        return bool(scores)
    has_own_ids = vocabulary.may_be_item_id(table.labels[0])
    return has_own_ids or vocabulary.names_any(table.labels, "id", "input")
