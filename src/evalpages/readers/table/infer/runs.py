"""What tells the table's runs and variants apart?"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta
from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.parsing import dates, values
from evalpages.parsing.faults import Faults
from evalpages.readers.forms import report_labels
from evalpages.readers.table import run_splitting, vocabulary
from evalpages.readers.table.infer.draft import (
    LONGEST_NAME,
    PlanDraft,
    count_distinct_rows,
    determines,
    item_names,
)
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.plan import Choice, how_to_choose
from evalpages.readers.table.table import indexes_by_key
from evalpages.readers.table.vocabulary import field_of, squeezed

_LONGEST_RUN = timedelta(hours=12)  # rows closer than this are one run, even over midnight
_COUNTER = re.compile(r"(?i)(?:run[-_ ]?)?(\d{1,3})")  # `3` or `run_3`


def take_runs(draft: PlanDraft) -> None:
    """Find the columns that sort the rows into runs and variants."""
    table = draft.table
    plan = draft.plan
    _read_dates(draft)
    items = list(zip(run_splitting.run_keys(table, plan), item_names(draft), strict=True))
    runs = draft.surest("run")
    if runs and _numbers_attempts(draft, runs[0], items):
        plan.attempts = Choice(runs[0], "it counts from 0, with one date and version")
    else:
        draft.give("run", runs)
    if "run" not in plan.fields:
        _take_run_parts(draft, items)
    if not plan.is_turned_off("variant"):
        _take_variant_settings(draft)


def _read_dates(draft: PlanDraft) -> None:
    label = draft.plan.label("date")
    if not label:
        return
    texts = draft.table.texts(label)
    day_first = dates.is_day_first(texts)
    faults = Faults()
    for text, indexes in indexes_by_key(texts).items():
        if values.is_blank(text):
            continue
        try:
            draft.plan.dates[text] = dates.moment(text, day_first)
        except ValueError as error:
            place, _ = draft.table.placed[indexes[0]]
            cause = f"{error}, or leave it out with `--column date=none`"
            faults.add(f"{place}, column {label}", cause)
    faults.raise_problems()


def _numbers_attempts(draft: PlanDraft, label: str, items: list[tuple[Any, str]]) -> bool:
    """Whether a column called `run` numbers the attempts at each item.

    A loop counts from 0, and a history from 1. Raises EvalpagesError when it may be either.
    """
    texts = draft.table.texts(label)
    by_text = {}
    for text in set(texts):
        counter = _COUNTER.fullmatch(text)
        if not counter:
            return False
        by_text[text] = int(counter[1])
    distinct = set(by_text.values())
    numbers = [by_text[text] for text in texts]
    has_gaps = min(distinct) > 1 or len(distinct) != max(distinct) - min(distinct) + 1
    if has_gaps or label.lower() == "experiment" or _shows_a_change(draft, numbers):
        return False
    if count_distinct_rows(items) == count_distinct_rows(items, numbers):
        return False  # no item comes again
    if min(distinct) == 0:
        return True
    # A history is written one run after another, and never item by item.
    for indexes in indexes_by_key(variant for variant, _ in items).values():
        in_file = [numbers[index] for index in indexes]
        if in_file not in (sorted(in_file), sorted(in_file, reverse=True)):
            raise EvalpagesError(
                f"column {label} may number the attempts at each item, or the runs of a history. "
                f"For attempts, use {how_to_choose('run', 'none')}; for a history, "
                f"`columns: {{run: {label}}}`"
            )
    return False


def _shows_a_change(draft: PlanDraft, numbers: list[int]) -> bool:
    """Whether another column says that the runs were of different code, or made apart."""
    runs = indexes_by_key(numbers).values()
    for label in draft.plan.labels("version", "commit", "branch"):
        if len({frozenset(draft.table.part(indexes).texts(label)) for indexes in runs}) > 1:
            return True
    moments = run_splitting.moments(draft.table, draft.plan)
    starts: list[datetime] = []
    for indexes in runs:
        starts += sorted(filter(None, (moments[index] for index in indexes)))[:1]
    return bool(starts) and max(starts) - min(starts) > _LONGEST_RUN


def _take_run_parts(draft: PlanDraft, items: list[tuple[Any, str]]) -> None:
    """With no run column, find those that name a run together.

    Items that recur under another version, commit, branch, date or title are other runs.
    """
    table = draft.table
    plan = draft.plan
    labels = plan.labels("version", "commit", "branch")
    date_format = _date_format(draft, item_count=len({item for _, item in items}))
    if date_format:
        plan.date_format = date_format
        labels.append(plan.label("date"))
    labels += filter(None, [report_labels.title_column(table)])
    known: list[Sequence[Hashable]] = [items]
    known += map(table.texts, filter(vocabulary.counts_attempts, draft.unread))
    for label in labels:
        names = run_splitting.names_under(table, plan, label)
        if count_distinct_rows(*known, names) > count_distinct_rows(*known):
            plan.run_parts.append(Choice(label, "items recur under its values"))
            known.append(names)


def _date_format(draft: PlanDraft, item_count: int) -> str | None:
    """How finely the dates tell runs apart, or None when they cannot."""
    known = list(filter(None, run_splitting.moments(draft.table, draft.plan)))
    if len(known) < len(draft.table.placed):
        return None
    # A stamp for a whole run covers most items. One for each row covers a few at most.
    stamp_count = len(set(known))
    is_stamp_per_run = len(known) / stamp_count > max(1, item_count / 2)
    if is_stamp_per_run and stamp_count > len({moment.date() for moment in known}):
        return "%Y-%m-%d %H:%M:%S"
    if is_stamp_per_run or max(known) - min(known) > _LONGEST_RUN:
        return "%Y-%m-%d"
    return None


def _take_variant_settings(draft: PlanDraft) -> None:
    """Find columns such as `temperature`, without which an item's variants would be attempts."""
    table = draft.table
    plan = draft.plan
    items: list[Hashable] = []
    items += zip(run_splitting.run_keys(table, plan), item_names(draft), strict=True)
    if len(set(items)) == len(items):
        return
    for label in filter(vocabulary.names_setting, draft.shown_unread):
        texts = table.texts(label)
        # As when the first of ten attempts is greedy. Two variants would be of like size.
        is_set_for_a_few = len(set(texts)) == 2 and 3 * texts.count("") > 2 * len(texts)
        if squeezed(label) in vocabulary.SAMPLING and is_set_for_a_few:
            continue
        if (
            count_distinct_rows(items, texts) > len(set(items))
            and max(map(len, texts)) <= LONGEST_NAME
        ):
            plan.variant_parts.append(Choice(label, "a setting under whose values items recur"))
            items = list(zip(items, texts, strict=True))
    if plan.variant_parts or plan.preferences:
        return
    for label in draft.unread:
        if vocabulary.counts_attempts(label) or field_of(label) == "run":
            items = list(zip(items, table.texts(label), strict=True))
    found = []
    for label in draft.shown_unread:
        if field_of(label) in (None, "group") and _crosses_items(table.texts(label), items):
            found.append(label)
    for other in found[1:]:
        if not determines(table, found[0], other):
            choice = how_to_choose("variant", other)
            raise EvalpagesError(
                f"the variant could be {found[0]} or {other}; choose with {choice}"
            )
    if found:
        basis = "each item comes once under each of its values"
        plan.variant_parts.append(Choice(found[0], basis, tuple(found[1:])))


def _crosses_items(texts: list[str], items: Sequence[Hashable]) -> bool:
    """Whether several items each come once under each of the same few values."""
    most = max(Counter(items).values())
    distinct = set(texts)
    if most == 1 or len(items) < 2 * most or len(distinct) != most:
        return False
    if count_distinct_rows(items, texts) < len(items) or all(map(find_verdict, distinct)):
        return False
    for start in (0, 1):
        if distinct == set(map(str, range(start, start + most))):
            return False  # it numbers the attempts
    return "" not in distinct and max(map(len, distinct)) <= LONGEST_NAME
