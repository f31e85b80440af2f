"""One table as several runs: by its suite, model, variant and run columns."""

import re
from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.parsing import dates, values
from evalpages.parsing.findings import Findings
from evalpages.readers.branches import branch_name
from evalpages.readers.interface import Source, is_generic
from evalpages.readers.shapes.rows import Row, Table, indexes_by_key
from evalpages.readers.table import vocabulary
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.plan import how_to_choose, stated_choices
from evalpages.readers.table.repeat_numbers import run_column_numbers_attempts
from evalpages.readers.table.reruns import find_reruns
from evalpages.readers.table.setting_columns import setting_columns

_LONGEST_RUN = timedelta(days=7)  # dates further apart describe the items, not the run
_UNIX_TIME = re.compile(r"1\d{9}(\d{3}|\.\d+)?")  # seconds or milliseconds, from 2001 to 2033


class RunRows(NamedTuple):
    """The rows that make one run, and what their columns say about it."""

    facts: Row
    indexes: list[int]


def split_suites(table: Table, suite: str, source: Source, findings: Findings) -> dict[str, Table]:
    """The rows of each suite. `suite` is that of a table whose rows name none."""
    choices = stated_choices(source, suite)
    label = _suite_column(table, choices.get("suite"))
    if label and vocabulary.squeezed(label) == vocabulary.squeezed(choices.get("id", "")):
        label = None
    groups = indexes_by_key(_keys_under(table, label, findings))
    names = list(groups)
    names_items = "id" in choices or vocabulary.names_any(table.labels, "id", "input")
    if label and len(names) == len(table.placed) > 1 and not names_items:
        raise EvalpagesError(
            f"has one row for each {label} and no items; a report needs one row per item. "
            f"If its rows are items, use {how_to_choose('id', label)}"
        )
    if len(names) == 1 and is_generic(names[0]):
        return {suite: table}
    tables = {}
    for name, indexes in groups.items():
        if name:
            tables[name] = table.part(indexes)
    return tables


def split_runs(
    columns: Columns, ids: list[str], source: Source, findings: Findings
) -> list[RunRows]:
    """The runs in one suite's table. `ids` has the item of each row."""
    table = columns.table
    models = _keys_under(table, columns.labels.get("model"), findings)
    arms = _keys_under(table, columns.labels.get("variant"), findings)
    variants = _variants(models, arms)
    moments = _moments(columns, findings)
    findings.raise_problems()
    if run_column_numbers_attempts(columns, ids, variants, moments):
        label = columns.labels.pop("run")
        source.explanations.append(
            f"{label} numbers the attempts; for a run each, use {how_to_choose('run', label)}"
        )
    if "run" in columns.labels:
        run_names = _keys_under(table, columns.labels["run"], findings)
    else:
        run_names = find_reruns(columns, variants, ids, moments, source)

    for label in setting_columns(columns, list(zip(variants, run_names, ids, strict=True))):
        source.explanations.append(f"a variant for each {label}")
        for index, text in enumerate(table.texts(label)):
            variants[index] = f"{variants[index]} {label}={text}".strip()

    runs = []
    named_dates = dates.dates_in_names(set(run_names)).moments
    groups = indexes_by_key(zip(variants, run_names, strict=True))
    for (variant, run_name), indexes in groups.items():
        facts: Row = {"variant": variant, "model": models[indexes[0]]}
        facts["variant_derived"] = bool(variant) and not any(arms)
        facts |= _facts_in_name(run_name, named_dates.get(run_name))
        facts |= _facts_in_rows(columns, indexes, moments)
        known_facts = {key: value for key, value in facts.items() if value}
        runs.append(RunRows(known_facts, indexes))
    most = max(Counter(zip(variants, run_names, ids, strict=True)).values())
    if most > 1:
        source.explanations.append(f"a repeated id is another attempt (up to {most} an item)")
    return runs


def _suite_column(table: Table, chosen: str | None) -> str | None:
    """Found ahead of the other columns, since the choices for those depend on the suite."""
    for label in table.labels:
        if chosen:
            fits = vocabulary.squeezed(label) == vocabulary.squeezed(chosen)
        else:
            fits = vocabulary.field_of(label) == "suite"
        if fits and table.filled(label):
            return label
    return None


def _keys_under(table: Table, label: str | None, findings: Findings) -> list[str]:
    """A column that splits the file. Every row needs a value, or its run would be a guess."""
    if label is None:
        return [""] * len(table.placed)
    keys = list(map(values.one_line, table.texts(label)))
    distinct = set(keys) - {""}
    if len(distinct) == 1:  # written once, for all rows
        return [distinct.pop()] * len(keys)
    for (place, _), key in zip(table.placed, keys, strict=True):
        if not key:
            findings.add(place, f"has no {label}, so its run is not known")
    return keys


def _variants(models: list[str], arms: list[str]) -> list[str]:
    """Each row's variant. The model is part of the name unless the arm alone tells it."""
    pairs = list(zip(models, arms, strict=True))
    if any(arms) and len(set(pairs)) == len(set(arms)):
        return list(arms)
    return [f"{model} {arm}".strip() for model, arm in pairs]


def _moments(columns: Columns, findings: Findings) -> list[datetime | None]:
    """Each row's date, where it has one."""
    table = columns.table
    label = columns.labels.get("date")
    if label is None:
        return [None] * len(table.placed)
    texts = table.texts(label)
    day_first = dates.is_day_first(texts)
    by_text: dict[str, datetime] = {}
    for text, indexes in indexes_by_key(texts).items():
        if values.is_blank(text):
            continue
        try:
            by_text[text] = dates.moment(text, day_first)
        except ValueError as error:
            first_place, _ = table.placed[indexes[0]]
            cause = f"{error}, or leave it out with `--column date=none`"
            findings.add(f"{first_place}, column {label}", cause)
    return list(map(by_text.get, texts))


def _facts_in_name(run_name: str, named_date: datetime | None) -> Row:
    if _UNIX_TIME.fullmatch(run_name):
        moment = dates.moment(run_name)
        return {"title": f"{moment:%Y-%m-%d %H:%M:%S}", "date": moment}
    return {"title": run_name, "date": named_date}


def _facts_in_rows(columns: Columns, indexes: list[int], moments: list[datetime | None]) -> Row:
    """The version, commit, branch and date that a run's rows agree on."""
    facts: Row = {}
    for field in ("version", "commit"):
        if field in columns.labels:
            stated = set(columns.table.part(indexes).texts(columns.labels[field])) - {""}
            if len(stated) == 1:
                facts[field] = stated.pop()
    if "branch" in columns.labels:
        facts["branch"] = _shared_branch(columns.table.part(indexes), columns.labels["branch"])
    known = []
    for index in indexes:
        moment = moments[index]
        if moment:
            known.append(moment)
    if known and max(known) - min(known) <= _LONGEST_RUN:
        facts["date"] = min(known)
    return facts


def _shared_branch(table: Table, label: str) -> str | None:
    """A spreadsheet may capitalise one `fix`, which must not put the run on the main line."""
    names = Counter(filter(None, map(branch_name, table.texts(label))))
    if len(set(map(values.key_of, names))) != 1:
        return None
    [(commonest, _)] = names.most_common(1)
    return commonest
