"""Rows with no id and no input may each be the average of a run or a category, and no item."""

import re

from evalpages.model.errors import EvalpagesError
from evalpages.readers.interface import Source
from evalpages.readers.shapes.rows import Row
from evalpages.readers.table.column_content import number_in
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.vocabulary import RUN_FIELDS, field_of, squeezed

# Beside the names for tags, these sort items into kinds.
_KIND_OF_ITEM = re.compile(r".*(category|type)|difficulty|level|domain|language|subset|split")


def check_rows_are_items(
    columns: Columns, results: list[Row], run_count: int, source: Source
) -> None:
    """Refuse a leaderboard or a summary, and else warn that the items are only numbered."""
    may_be_means = "passed" not in columns.stated and _may_be_means(results)
    if run_count == len(results):
        if may_be_means and columns.has_any("model", "run"):
            raise EvalpagesError(
                "has scores but no id or input column, so it seems to have one row per run; a "
                f"report needs one row per item. If its rows are items, use {how_to_choose('id')}"
            )
        if run_count > 1:
            raise EvalpagesError(
                "has one row per run and no items; a report needs one row per item. If its rows "
                f"are items, use {how_to_choose('id', columns.labels.get('run', 'NAME'))}"
            )
    kinds = _kinds_that_name_rows(columns) if may_be_means else []
    if kinds:
        raise EvalpagesError(
            f"has one row for each {' and '.join(kinds)}, so it seems to hold averages; a report "
            "needs one row per item. Move it, or list it under `ignore` in the settings. "
            f"If its rows are items, use {how_to_choose('id', kinds[0])}"
        )
    source.warnings.append(
        "no column holds an id or an input, so items are numbered and runs are compared by row "
        f"order; name one with {how_to_choose('id')}"
    )


def _may_be_means(results: list[Row]) -> bool:
    """Whether the rows have no verdict, and some score that is neither 0 nor 1."""
    scores = set()
    for result in results:
        if "passed" in result or "criteria" in result:
            return False
        scores.add(result.get("score"))
        scores.update(map(number_in, result.get("scores", {}).values()))
    return not scores <= {0, 1, None}


def _kinds_that_name_rows(columns: Columns) -> list[str]:
    """Columns such as `category`, if no run has two rows of one kind and no row has an answer."""
    table = columns.table
    kinds = []
    for label in table.labels:
        is_known = field_of(label) in ("tags", "group", "case_type")
        if is_known or _KIND_OF_ITEM.fullmatch(squeezed(label)):
            kinds.append(label)
    if not kinds or columns.has_any("output", "expected"):
        return []
    runs = [columns.labels[field] for field in RUN_FIELDS if field in columns.labels]
    keys = set(zip(*map(table.texts, kinds + runs), strict=True))
    return kinds if len(keys) == len(table.placed) else []
