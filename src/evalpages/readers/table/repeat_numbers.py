"""Tells a `run` column that numbers the attempts at each item from one that names a history."""

import re
from datetime import datetime

from evalpages.model.errors import EvalpagesError
from evalpages.readers.shapes.rows import indexes_by_key
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.reruns import LONGEST_SITTING

_COUNTER = re.compile(r"(?i)(?:run[-_ ]?)?(\d{1,3})")  # `3` or `run_3`


def run_column_numbers_attempts(
    columns: Columns, ids: list[str], variants: list[str], moments: list[datetime | None]
) -> bool:
    """A loop counts from 0, and a history from 1. Raises EvalpagesError when it may be either."""
    if "run" not in columns.labels or "run" in columns.stated:
        return False
    label = columns.labels["run"]
    numbers = _counted(columns.table.texts(label))
    if not numbers or label.lower() == "experiment" or _shows_a_change(columns, moments, numbers):
        return False
    items = list(zip(variants, ids, strict=True))
    if len(set(items)) == len(set(zip(items, numbers, strict=True))):
        return False  # no item comes again
    if min(numbers) == 0:
        return True
    # A history is written one run after another, and never item by item.
    for indexes in indexes_by_key(variants).values():
        in_file = [numbers[index] for index in indexes]
        if in_file not in (sorted(in_file), sorted(in_file, reverse=True)):
            raise EvalpagesError(
                f"column {label} may number the attempts at each item, or the runs of a history. "
                f"For attempts, use {how_to_choose('run', 'none')}; for a history, "
                f"`columns: {{run: {label}}}`"
            )
    return False


def _counted(texts: list[str]) -> list[int]:
    """The cells as numbers, provided that they count up from 0 or 1 with no gap."""
    by_text = {}
    for text in set(texts):
        counter = _COUNTER.fullmatch(text)
        if not counter:
            return []
        by_text[text] = int(counter[1])
    numbers = set(by_text.values())
    if min(numbers) > 1 or len(numbers) != max(numbers) - min(numbers) + 1:
        return []
    return [by_text[text] for text in texts]


def _shows_a_change(columns: Columns, moments: list[datetime | None], numbers: list[int]) -> bool:
    """Whether another column says that the runs were of different code, or made apart."""
    runs = indexes_by_key(numbers).values()
    for field in ("version", "commit", "branch"):
        if field in columns.labels:
            stated = set()
            for indexes in runs:
                stated.add(frozenset(columns.table.part(indexes).texts(columns.labels[field])))
            if len(stated) > 1:
                return True
    starts = []
    for indexes in runs:
        known = list(filter(None, (moments[index] for index in indexes)))
        if known:
            starts.append(min(known))
    return bool(starts) and max(starts) - min(starts) > LONGEST_SITTING
