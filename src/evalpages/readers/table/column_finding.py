"""Finds each field's column: from the settings, else from names and content."""

from typing import Any

from evalpages.model.errors import EvalpagesError, Problem, suggestion
from evalpages.parsing import values
from evalpages.readers.data_frames import unpacked
from evalpages.readers.interface import Source
from evalpages.readers.shapes.rows import Table
from evalpages.readers.table import vocabulary
from evalpages.readers.table.column_content import number_in
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.id_column import determines, id_candidates
from evalpages.readers.table.plan import (
    NO_COLUMN,
    chosen_field,
    how_to_choose,
    stated_choices,
)
from evalpages.readers.table.side_checks import drop_side_checks
from evalpages.readers.table.verdict_column import state_column, status_column, take_verdict
from evalpages.readers.table.vocabulary import find_verdict, is_bad_thing

# A wrong guess at one of these gives a wrong number, so the user settles a tie.
_NEVER_GUESSED = {"id", "cost_usd", "latency_s"}
_TYPO_LIKENESS = 0.8  # stricter than for a mere hint, since a typo stops the build
_LONGEST_DURATION = 1e8  # a larger number in a column named `time` is a moment
# A column with one of these names gives the case type if it holds nothing but case types.
_CASE_TYPE_NAMES = ("type", "kind", "category", "testtype")
_CASE_TYPES = {"normal", "edge", "adversarial"}
_CASE_TYPE_CHARS = 50  # more than any way to write one


def find_columns(table: Table, source: Source, suite: str, worded: list[str]) -> Columns:
    """The meaning of a table's columns. Raises EvalpagesError with all that is ambiguous."""
    columns = Columns(table)
    columns.worded = worded
    problems: list[Problem] = []
    for key, wanted in stated_choices(source, suite).items():
        _apply_choice(columns, key, wanted, source, problems)
    for field in vocabulary.FIELDS:
        if field not in columns.stated and field not in ("id", "passed"):
            _take(columns, field, _surest_candidates(columns, field), problems)
    # The verdict and the id come last, since they depend on which other columns there are.
    if "passed" not in columns.stated:
        take_verdict(columns)
        columns.status = status_column(columns)
    drop_side_checks(columns, has_pass_mark=source.suite_settings(suite).pass_score is not None)
    columns.state = state_column(columns)
    if "id" not in columns.stated:
        _take(columns, "id", id_candidates(columns), problems)
    if "case_type" not in columns.stated and "case_type" not in columns.labels:
        _take_case_types(columns)
    _take_reasons_by_name(columns)
    if "group" not in columns.stated:
        _drop_group_that_splits_items(columns)
    if problems:
        raise EvalpagesError(*problems)
    return columns


def _apply_choice(
    columns: Columns, key: str, wanted: str, source: Source, problems: list[Problem]
) -> None:
    field = chosen_field(key)
    label = _label_called(columns.table, wanted)
    if label:
        columns.stated[field] = key
        columns.labels[field] = label
        return
    if wanted.lower() == NO_COLUMN:
        columns.stated[field] = key
        return
    # A choice for a whole folder need not fit every file, but a near miss is a typo.
    hint = suggestion(wanted, columns.table.labels, cutoff=_TYPO_LIKENESS)
    cause = f"has no column {wanted!r} to read as {field}{hint}"
    is_for_this_file = source.rule.columns.get(key) == wanted
    if hint or is_for_this_file:
        problems.append(Problem(cause))
    elif _decides_grades(field, columns.table):
        advice = "if this file is graded by another column, name that for it under `sources`"
        problems.append(Problem(f"{cause}; {advice}"))
    else:
        source.warnings.append(cause)


def _decides_grades(field: str, table: Table) -> bool:
    if field in ("score", "criteria"):
        return not vocabulary.names_any(table.labels, "passed")
    return field == "passed"


def _label_called(table: Table, wanted: str) -> str | None:
    if wanted in table.labels:
        return wanted
    for label in reversed(table.labels):
        if vocabulary.squeezed(label) == vocabulary.squeezed(wanted):
            return label
    return None


def _take(columns: Columns, field: str, candidates: list[str], problems: list[Problem]) -> None:
    if not candidates:
        return
    is_tie = len(candidates) > 1
    if is_tie and field == "score":
        return  # each is a named score
    if is_tie and field in _NEVER_GUESSED:
        listed = " or ".join(candidates)
        choice = how_to_choose(field, candidates[-1])
        problems.append(Problem(f"{field} could be {listed}; choose with {choice}"))
    columns.labels[field] = candidates[0]


def _surest_candidates(columns: Columns, field: str) -> list[str]:
    """Of the columns with a name and content that fit the field, those that share the best rank."""
    by_rank: dict[int, list[str]] = {}
    for label, rank in columns.candidates(field).items():
        cells = _content(columns.table, field, label)
        if not has_our_shape(columns.table, field, label):
            continue  # the author's own use of the name
        if cells and (rank == vocabulary.OWN_NAME or _content_fits(field, label, cells)):
            by_rank.setdefault(rank, []).append(label)
    if not by_rank:
        return []
    return by_rank[min(by_rank)]


def _content(table: Table, field: str, label: str) -> list[Any]:
    cells = table.filled(label)
    if not cells and field in ("input", "expected", "output"):
        # `None` and `-` are gaps among numbers, but they can be answers.
        return list(filter(None, table.texts(label)))
    return cells


def _content_fits(field: str, label: str, cells: list[Any]) -> bool:
    """Whether a column that has only a common name for the field also has its kind of content."""
    if field == "latency_s" and vocabulary.squeezed(label) == "time":
        return all(map(_is_duration, cells))
    if field == "trace":
        return all(isinstance(cell, list) for cell in cells)
    if field == "tags" or field in vocabulary.RUN_FIELDS:
        return not any(isinstance(cell, dict) for cell in cells)
    if field == "score":
        return not is_bad_thing(label)
    if field == "human_passed":
        return all(map(find_verdict, cells))
    return True


def has_our_shape(table: Table, field: str, label: str) -> bool:
    """Whether a column with our name for a field holds what that field does."""
    if field in ("score", "passed", "cost_usd", "latency_s", "id"):
        return {dict, list}.isdisjoint(map(type, table.cells(label)))
    if field == "steps":
        return dict not in map(type, table.cells(label))
    if field == "criteria":
        return all(_is_points_by_name(unpacked(cell)) for cell in table.filled(label))
    if field == "trace":
        return all(_is_turns(unpacked(cell)) for cell in table.filled(label))
    if field in ("scores", "score_reasons"):
        return all(isinstance(unpacked(cell), dict) for cell in table.filled(label))
    if field == "contexts":
        return not table.content(label).is_all_numbers
    return True


def _is_points_by_name(cell: object) -> bool:
    if not isinstance(cell, dict):
        return False
    return all(values.is_blank(each) or number_in(each) is not None for each in cell.values())


def _is_turns(cell: object) -> bool:
    turns = cell if isinstance(cell, list) else [cell]
    return all(turn is None or isinstance(turn, dict) for turn in turns)


def _take_reasons_by_name(columns: Columns) -> None:
    """A `rationale` that maps the scores' names to texts has a reason for each."""
    label = columns.labels.get("reason")
    if label is None or columns.has_any("score_reasons"):
        return
    for cell in columns.table.filled(label):
        if not isinstance(cell, dict) or not cell.keys() <= set(columns.table.labels):
            return
    columns.labels["score_reasons"] = columns.labels.pop("reason")


def _drop_group_that_splits_items(columns: Columns) -> None:
    """An item is in one group. Under `control` and `treatment` alike, it is in two variants."""
    group = columns.labels.get("group")
    item = columns.labels.get("id") or columns.labels.get("input")
    if group and item and not determines(columns.table, item, group):
        del columns.labels["group"]


def _is_duration(cell: object) -> bool:
    if isinstance(cell, str):
        cell = cell.replace(",", "")
    try:
        return values.seconds(cell) < _LONGEST_DURATION
    except ValueError:
        return False


def _take_case_types(columns: Columns) -> None:
    for label in columns.table.labels:
        if _holds_case_types(columns.table, label):
            # `category` will have been taken for the tags.
            for field, taken in list(columns.labels.items()):
                if taken == label:
                    del columns.labels[field]
            columns.labels["case_type"] = label
            return


def _holds_case_types(table: Table, label: str) -> bool:
    if vocabulary.squeezed(label) not in _CASE_TYPE_NAMES:
        return False
    kinds = set()
    for text in set(table.texts(label)) - {""}:
        kinds.add(values.case_type(text[:_CASE_TYPE_CHARS]))
    return bool(kinds) and kinds <= _CASE_TYPES
