"""Finds the table in a home-made file: a sheet's rows, or those nested in JSON or YAML."""

import re

from evalpages.model.errors import EvalpagesError
from evalpages.parsing import values
from evalpages.parsing.markdown_tables import MARKDOWN_SUFFIXES, markdown_tables
from evalpages.parsing.sheets import SHEET_SUFFIXES, read_sheets
from evalpages.readers.forms import report_labels
from evalpages.readers.forms.form_kinds import GRADED_QUESTIONS, RESULTS, kind_of_file
from evalpages.readers.forms.results_form import form_table
from evalpages.readers.forms.typed_cells import with_plain_cells, without_units_row
from evalpages.readers.interface import Source
from evalpages.readers.shapes.flattening import flattened, holds_grade
from evalpages.readers.shapes.item_files import folder_table
from evalpages.readers.shapes.metric_rows import join_metric_rows
from evalpages.readers.shapes.nested_rows import table_at, table_in
from evalpages.readers.shapes.rows import Table
from evalpages.readers.shapes.sheet_joining import holds_results, join_sheets
from evalpages.readers.shapes.variant_columns import split_variants
from evalpages.readers.table import vocabulary
from evalpages.readers.table.infer import is_score_column
from evalpages.readers.table.plan import NO_COLUMN, chosen_labels, stated_choices
from evalpages.readers.table.questions import name_attack_success, settings_to_try
from evalpages.readers.table.totals import TOTALS_KEY, drop_footers, drop_spacers, stated_tally

# Data with none of these, such as a dataset or a configuration, is not about results.
_SIGNS_OF_RESULTS = ("passed", "score", "scores", "criteria", "output", "model", "run")
_ONLY_FAILURES = re.compile(r"failures|failed(_\w+)?|mismatches|misses")
_LISTED_KEYS = 12  # as many as a message can list and still be read


def find_table(source: Source) -> Table | None:
    """The file's rows, one for each attempt, or None when it has none that look like results."""
    if "table" not in source.found:
        source.found["table"] = _find_table(source)
    table: Table | None = source.found["table"]
    return table


def _find_table(source: Source) -> Table | None:
    chosen = chosen_labels(source)
    if kind_of_file(source.path) in (RESULTS, GRADED_QUESTIONS):
        return with_plain_cells(form_table(source), source.settings)
    is_sheet = source.suffix in SHEET_SUFFIXES or _has_markdown_table(source)
    table = _sheet_table(source, chosen) if is_sheet else _nested_table(source)
    if table is None:
        return None
    table = flattened(table, chosen)
    if not is_sheet and not _is_about_results(table, chosen):
        return None
    table = join_metric_rows(table, chosen)
    named = chosen + list(source.suite_settings(source.folder_suite).scores)
    table = name_attack_success(table, named)
    if stated_choices(source, source.folder_suite).get("variant", "").lower() == NO_COLUMN:
        return table
    return split_variants(table, named)


def _has_markdown_table(source: Source) -> bool:
    """In a folder, such a file gets here only if the settings give its format."""
    return source.suffix in MARKDOWN_SUFFIXES and bool(markdown_tables(source.text))


def what_was_found(source: Source) -> str:
    """For a file that no reader knows: what was looked for, and what it has instead."""
    keys = list(source.first_row)
    if not keys:
        return ""
    listed = ", ".join(map(values.shown, keys[:_LISTED_KEYS]))
    if len(keys) > _LISTED_KEYS:
        listed += f" and {len(keys) - _LISTED_KEYS:,} more"
    found = "totals and no items" if holds_grade(source.first_row) else "none"
    advice = "If it has items, say where with `items` under `sources`"
    if found == "none":
        advice = settings_to_try(source) or advice
    return (
        f": looked for a list or mapping of items with a verdict or a score, and found {found}; "
        f"its keys are {listed}. {advice}"
    )


def _sheet_table(source: Source, chosen: list[str]) -> Table:
    chosen_names = vocabulary.squeezed_set(chosen)

    def is_known(label: str) -> bool:
        if report_labels.is_run_label(label):
            return False  # a row of these may stand above the header
        return bool(vocabulary.field_of(label)) or vocabulary.squeezed(label) in chosen_names

    def is_wanted(labels: list[str], main_labels: list[str]) -> bool:
        has_chosen = bool(chosen_names) and chosen_names <= vocabulary.squeezed_set(labels)
        return has_chosen or holds_results(labels, main_labels)

    tables = {}
    tally = None
    for sheet in read_sheets(source.path, is_known, is_wanted, source.encoding):
        facts = report_labels.facts_above(list(sheet.above), sheet.rows[0] if sheet.rows else ())
        table = Table(zip(sheet.places, sheet.rows, strict=True), facts, sheet.hidden)
        places = drop_spacers(table)
        footers = drop_footers(table)
        tally = stated_tally(footers, table)
        for place in places + [place for place, _ in footers]:
            source.explanations.append(f"{place}: a row of totals or a note, and no item")
        table = with_plain_cells(without_units_row(table), source.settings)
        tables[sheet.title] = report_labels.filled_down(table)
    joined = report_labels.join_with_facts(tables, join_sheets)
    if tally and len(tables) == 1:
        joined.facts[TOTALS_KEY] = tally
    return joined


def _nested_table(source: Source) -> Table | None:
    if not source.rule.items:
        table = folder_table(source) or table_in(source.data)
        if table and _ONLY_FAILURES.fullmatch(values.key_of(table.path.rpartition(".")[2])):
            raise EvalpagesError(
                f"lists only its failures (under {table.path}); a report needs every item. "
                "If those are all of them, say so with `items` under `sources`"
            )
        return table
    table = table_at(source.data, source.rule.items)
    if table is None:
        raise EvalpagesError(f"has no items under {source.rule.items!r}, where `sources` puts them")
    return table


def _is_about_results(table: Table, chosen: list[str]) -> bool:
    has_chosen = vocabulary.squeezed_set(table.labels) & vocabulary.squeezed_set(chosen)
    if has_chosen or vocabulary.names_any(table.labels, *_SIGNS_OF_RESULTS):
        return True
    scores = [label for label in table.labels if is_score_column(table, label)]
    if len(scores) != 1:
        return bool(scores)
    has_own_ids = vocabulary.may_be_item_id(table.labels[0])
    return has_own_ids or vocabulary.names_any(table.labels, "id", "input")
