"""The project's own run file, format `evalpages/1`."""

import re
from collections import Counter
from pathlib import PurePosixPath
from typing import Any

from msgspec import structs

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.run import FORMAT, FORMAT_VERSION, Result, Run, RunFacts
from evalpages.parsing import values
from evalpages.parsing.scores import is_score_settings, split_scores
from evalpages.parsing.values import key_of, shown
from evalpages.readers.fields import Row, branch_name
from evalpages.readers.file_notices import empty_scores_notice
from evalpages.readers.remarks import Output, Remark
from evalpages.readers.shapes.flattening import flattened
from evalpages.readers.shapes.item_files import folder_table
from evalpages.readers.source import Source
from evalpages.readers.table import table_reader, vocabulary
from evalpages.readers.table.infer.draft import has_our_shape, is_score_column
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.plan import NO_COLUMN, stated_choices
from evalpages.readers.table.run_facts import add_notice, fact_named, run_facts
from evalpages.readers.table.table import Table

# A result has an outcome by one of these.
_GRADES = {"passed", "criteria", "score", "error"}
# A first line of JSON Lines with one of these and no grade is about the run.
_RUN_ONLY_KEYS = set(RunFacts.__struct_fields__) - set(Result.__struct_fields__)


def declares_format(source: Source) -> bool:
    """Whether the file's `format` key says that it is ours, of whichever version."""
    stated = _keyed(source.first_row).get("format")
    return str(stated).strip().lower().startswith("evalpages")


def matches(source: Source) -> bool:
    """Whether the file says that it is ours, or has results with our `id` and grades."""
    if declares_format(source):
        return True
    facts, rows = _split(source)
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        return False
    if not rows:
        return "results" in _keyed(source.mapping) and set(facts) <= set(Run.__struct_fields__)
    keys = {key_of(str(label)) for label in set().union(*rows)}
    if "id" not in keys:
        return False
    if keys.isdisjoint(_GRADES):
        return "scores" in keys and not _uses_table_names(facts, rows)
    return _is_run_file(source, facts, rows)


def read(source: Source) -> Output:
    """The file's one run."""
    facts, rows = _split(source)
    _check_version(facts.get("format", FORMAT))
    if not isinstance(rows, list):
        raise EvalpagesError(Problem(f"must be a list, not {shown(rows)}", where="results"))
    is_declared = "format" in facts or source.rule.format
    if rows and not is_declared and _needs_table_reader(source, facts, rows):
        yield from _read_with_table_names(source, rows)
    else:
        run = _with_branch(facts) | {"results": rows}
        add_notice(run, empty_scores_notice(_empty_scores(rows)))
        yield run


def _needs_table_reader(source: Source, facts: Row, rows: list[Row]) -> bool:
    if source.rule.outcomes or source.suite_settings(str(facts.get("suite"))).outcomes:
        return True
    if _uses_table_names(facts, rows) or _has_foreign_shapes(rows):
        return True
    return _has_score_columns(rows)


def _empty_scores(rows: list[Any]) -> Counter[str]:
    empty: Counter[str] = Counter()
    for row in rows:
        if not isinstance(row, dict) or row.get("error"):
            continue
        for scores in (row.get("scores"), row.get("criteria")):
            if isinstance(scores, dict) and _may_have_empty(scores):
                empty.update(split_scores(scores).empty)
    return empty


def _may_have_empty(scores: Row) -> bool:
    for entry in scores.values():
        is_number = type(entry) in (float, int) and entry == entry  # only NaN is not itself
        if not is_number:
            return True
    return False


def _with_branch(facts: Row) -> Row:
    """The facts with a checked `branch`. One that is not text means something else: metadata."""
    branch = facts.get("branch")
    if branch is None or isinstance(branch, str):
        return facts | {"branch": branch_name(branch)}
    metadata = facts.get("metadata") or {}
    if isinstance(metadata, dict):
        metadata = {"branch": branch} | metadata
    return facts | {"branch": None, "metadata": metadata}


def _keyed(data: dict[Any, Any]) -> Row:
    """The mapping with its known keys in their plain spelling."""
    keyed = {}
    for label, value in data.items():
        key = key_of(str(label))
        if key in Run.__struct_fields__:
            keyed[key] = value
        else:
            keyed[label] = value
    return keyed


def _split(source: Source) -> tuple[Row, Any]:
    """The run's facts, and its results, which are a list unless the file is not as it should be."""
    first = _keyed(source.first_row)
    if "results" not in first:
        if _is_about_the_run(first):
            return first, source.rows[1:]
        return {}, source.rows
    results = first.pop("results")
    if len(source.rows) > 1:
        if declares_format(source):
            raise EvalpagesError("holds several runs; keep one to a file")
        return first, None
    if results is None:
        return first, []
    return first, results


def _is_about_the_run(first_line: Row) -> bool:
    if "format" in first_line:
        return True
    has_grade = any(key_of(str(key)) in _GRADES for key in first_line)
    if "scores" in first_line and not is_score_settings(first_line["scores"]):
        has_grade = has_grade or "id" in first_line
    return not has_grade and not _RUN_ONLY_KEYS.isdisjoint(first_line)


def _check_version(stated: object) -> None:
    match = re.fullmatch(r"evalpages/([1-9]\d{0,5})", str(stated).strip().lower())
    if not match:
        raise EvalpagesError(Problem(f"must be {FORMAT!r}, not {shown(stated)}", where="format"))
    if int(match[1]) > FORMAT_VERSION:
        cause = f"{stated} is newer than this evalpages reads ({FORMAT}); upgrade evalpages"
        raise EvalpagesError(Problem(cause, where="format"))


# Rows with an `id` and a grade in a file that has no `format`: a run file, or a table?
#
# A file that describes one run is a run file whatever other keys it has, so that a new key never
# splits it or moves it to another suite or variant.


# Run keys that mark a run file. Home-made tables often have a `date` or a `model` too.
_OWN_KEYS = {"id", "suite", "title", "variant", "release", "step_limit", "rubric", "notices"}
# With one of these, a file is about one run even where an item recurs under another model.
_ONE_RUN_KEYS = {"id", "variant", "model"}
# The columns by which a table is split into runs, besides the date.
_SPLITTING_FIELDS = {"suite", "model", "variant", "run", "version", "commit", "branch"}


# Mappings whose keys a table reads as columns. Others of its groups are our own keys too.
_TABLE_GROUPS = {"usage", "metrics", "stats", "timing", "result", "grade", "grading", "evaluation"}


def _is_run_file(source: Source, facts: Row, rows: list[Row]) -> bool:
    """Whether rows with no `format` are a run file, and no table.

    `facts` are the keys beside them.
    """
    labels = _labels(rows)
    if source.rule.items or _has_chosen_columns(source, facts, labels) or folder_table(source):
        return False
    is_bare_rows = source.first_row is rows[0]
    if is_bare_rows and _items_recur(rows) and _settings_differ(rows, labels):
        return False  # the same items at several temperatures are several variants
    if not _uses_table_names(facts, rows):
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


def _uses_table_names(facts: Row, rows: list[Row]) -> bool:
    """Whether the file has a name or a verdict word that only tables have, such as `latency_ms`."""
    if _OWN_KEYS.isdisjoint(facts) and _ids_have_several_inputs(rows):
        return True  # as in a sheet, they are separate items
    return _has_table_columns(_labels(rows)) or _has_table_facts(facts) or _has_table_words(rows)


def _has_score_columns(rows: list[Row]) -> bool:
    """Whether the rows have scores of their own, such as `faithfulness`, beside our keys."""
    table = flattened(Table(("", row) for row in rows), [])
    for label in table.labels:
        is_ours = values.key_of(str(label)) in Result.__struct_fields__
        if not is_ours and is_score_column(table, label):
            return True
    return False


def _has_foreign_shapes(rows: list[Row]) -> bool:
    """Whether one of our keys holds what ours cannot, as `criteria` does with a list of checks."""
    table = Table(("", row) for row in rows)
    return not all(
        has_our_shape(table, key, key) for key in ("criteria", "trace", "score", "passed")
    )


def _read_with_table_names(source: Source, rows: list[Row]) -> Output:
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
