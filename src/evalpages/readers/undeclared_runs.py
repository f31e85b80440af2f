"""Rows with an `id` and a grade in a file that has no `format`: a run file, or a table?

A file that describes one run is a run file whatever other keys it has, so that a new key never
splits it or moves it to another suite or variant.
"""

from pathlib import PurePosixPath
from typing import Any

from msgspec import structs

from evalpages.model.run import Result
from evalpages.parsing import values
from evalpages.readers.fields import Row
from evalpages.readers.interface import Source
from evalpages.readers.remarks import Output, Remark
from evalpages.readers.shapes.flattening import flattened
from evalpages.readers.shapes.item_files import folder_table
from evalpages.readers.shapes.rows import Table
from evalpages.readers.table import table_reader, vocabulary
from evalpages.readers.table.infer import has_our_shape, is_score_column
from evalpages.readers.table.plan import NO_COLUMN, stated_choices
from evalpages.readers.table.run_facts import fact_named, run_facts
from evalpages.readers.table.vocabulary import find_verdict

# Run keys that mark a run file. Home-made tables often have a `date` or a `model` too.
_OWN_KEYS = {"id", "suite", "title", "variant", "release", "step_limit", "rubric", "notices"}
# With one of these, a file is about one run even where an item recurs under another model.
_ONE_RUN_KEYS = {"id", "variant", "model"}
# The columns by which a table is split into runs, besides the date.
_SPLITTING_FIELDS = {"suite", "model", "variant", "run", "version", "commit", "branch"}


# Mappings whose keys a table reads as columns. Others of its groups are our own keys too.
_TABLE_GROUPS = {"usage", "metrics", "stats", "timing", "result", "grade", "grading", "evaluation"}


def is_run_file(source: Source, facts: Row, rows: list[Row]) -> bool:
    """`facts` are the keys beside the rows, if any."""
    labels = _labels(rows)
    if source.rule.items or _has_chosen_columns(source, facts, labels) or folder_table(source):
        return False
    is_bare_rows = source.first_row is rows[0]
    if is_bare_rows and _items_recur(rows) and _settings_differ(rows, labels):
        return False  # the same items at several temperatures are several variants
    if not uses_table_names(facts, rows):
        return True
    has_own_keys = not _OWN_KEYS.isdisjoint(facts)
    if has_own_keys and not _ONE_RUN_KEYS.isdisjoint(facts):
        return True
    fields = {vocabulary.field_of(label) for label in labels}
    if _items_recur(rows) and fields & {*_SPLITTING_FIELDS, "date"}:
        return False  # the same items under several models or dates: merging would mix their rates
    if fields & {"suite", "run"}:
        return False  # each row says which run it belongs to
    return has_own_keys or (not is_bare_rows and _is_routed(rows))


def uses_table_names(facts: Row, rows: list[Row]) -> bool:
    """Whether the file has a name or a verdict word that only tables have, such as `latency_ms`."""
    if _OWN_KEYS.isdisjoint(facts) and _ids_have_several_inputs(rows):
        return True  # as in a sheet, they are separate items
    return _has_table_columns(_labels(rows)) or _has_table_facts(facts) or _has_table_words(rows)


def has_score_columns(rows: list[Row]) -> bool:
    """Whether the rows have scores of their own, such as `faithfulness`, beside our keys."""
    table = flattened(Table(("", row) for row in rows), [])
    for label in table.labels:
        is_ours = values.key_of(str(label)) in Result.__struct_fields__
        if not is_ours and is_score_column(table, label):
            return True
    return False


def has_foreign_shapes(rows: list[Row]) -> bool:
    """Whether one of our keys holds what ours cannot, as `criteria` does with a list of checks."""
    table = Table(("", row) for row in rows)
    return not all(
        has_our_shape(table, key, key) for key in ("criteria", "trace", "score", "passed")
    )


def read_with_table_names(source: Source, rows: list[Row]) -> Output:
    """The file as one run, without losing what it gives under those names."""
    unused = set(_SPLITTING_FIELDS)
    if _items_recur(rows):
        unused.add("date")
    rule = structs.replace(source.rule, columns=dict.fromkeys(sorted(unused), NO_COLUMN))
    # A run file takes no suite from its folder.
    unsplit = source.seen_as(PurePosixPath(source.relative.name), rule)
    found = list(table_reader.read(unsplit))
    [run] = [each for each in found if not isinstance(each, Remark)]
    yield from (each for each in found if isinstance(each, Remark))
    yield run


def _labels(rows: list[Row]) -> set[Any]:
    return set().union(*rows)


def _cells(rows: list[Row], field: str) -> list[str]:
    """Each row's value under any spelling of one of our keys."""
    labels = [label for label in _labels(rows) if values.key_of(str(label)) == field]
    cells = []
    for row in rows:
        cells += [str(row[label]) for label in labels if label in row]
    return cells


def _items_recur(rows: list[Row]) -> bool:
    ids = _cells(rows, "id")
    return len(set(ids)) < len(ids)


def _ids_have_several_inputs(rows: list[Row]) -> bool:
    if not _items_recur(rows):
        return False
    asked = {(str(row.get("id")), str(row["input"])) for row in rows if "input" in row}
    return len(asked) > len({item for item, _ in asked})


def _settings_differ(rows: list[Row], labels: set[Any]) -> bool:
    for label in labels:
        if vocabulary.names_setting(str(label)):
            stated = {str(row.get(label)) for row in rows}
            if len(stated) > 1:
                return True
    return False


def _is_routed(rows: list[Row]) -> bool:
    """Whether different items went to different models, as under a router."""
    return len(set(_cells(rows, "model"))) > 1


def _has_chosen_columns(source: Source, facts: Row, labels: set[Any]) -> bool:
    suite = table_reader.suite_of(run_facts(facts), source)
    chosen = vocabulary.squeezed_set(stated_choices(source, suite).values())
    return not chosen.isdisjoint(vocabulary.squeezed_set(labels))


def _has_table_columns(labels: set[Any]) -> bool:
    keys = {values.key_of(str(label)) for label in labels}
    own_fields = keys & set(Result.__struct_fields__)
    for label in labels:
        field = vocabulary.field_of(label)
        if field and field not in own_fields:
            return True
    return not keys.isdisjoint(_TABLE_GROUPS)


def _has_table_facts(facts: Row) -> bool:
    keys = {values.key_of(str(label)) for label in facts}
    for label in facts:
        fact = fact_named(label)
        if fact and fact not in keys:
            return True
    return "summary" in facts


def _has_table_words(rows: list[Row]) -> bool:
    plain_words = values.YES | values.NO
    for row in rows:
        word = row.get("passed")
        if isinstance(word, str) and word.lower() not in plain_words and find_verdict(word):
            return True
    return False
