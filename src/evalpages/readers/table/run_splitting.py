"""Sorts a table's rows into suites and runs, by the columns that its plan names."""

import re
from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from evalpages.parsing import dates, values
from evalpages.parsing.faults import Faults
from evalpages.readers.fields import Row, branch_name
from evalpages.readers.source import is_generic
from evalpages.readers.table.plan import Plan
from evalpages.readers.table.table import Table, indexes_by_key

_LONGEST_RUN = timedelta(days=7)  # dates further apart describe the items, not the run
_UNIX_TIME = re.compile(r"1\d{9}(\d{3}|\.\d+)?")  # seconds or milliseconds, from 2001 to 2033


class RunRows(NamedTuple):
    """The rows that make one run, and what their columns say about it."""

    facts: Row
    indexes: list[int]


def split_suites(table: Table, label: str | None, suite: str) -> dict[str, Table]:
    """The rows of each suite that a column names. `suite` is that of rows that name none."""
    groups = indexes_by_key(_keys_under(table, label))
    if len(groups) == 1 and is_generic(next(iter(groups))):
        return {suite: table}
    return {name: table.part(indexes) for name, indexes in groups.items()}


def split_runs(table: Table, plan: Plan) -> list[RunRows]:
    """The runs in one suite's table."""
    models = _keys_under(table, plan.label("model"))
    groups = indexes_by_key(run_keys(table, plan))
    named_dates = dates.dates_in_names({run_name for _, run_name in groups}).moments
    runs = []
    for (variant, run_name), indexes in groups.items():
        facts: Row = {"variant": variant, "model": models[indexes[0]]}
        facts["variant_derived"] = bool(variant) and "variant" not in plan.fields
        facts |= _facts_in_name(run_name, named_dates.get(run_name))
        facts |= _facts_in_rows(table.part(indexes), plan)
        runs.append(RunRows({key: value for key, value in facts.items() if value}, indexes))
    return runs


def run_keys(table: Table, plan: Plan) -> list[tuple[str, str]]:
    """Each row's variant and run name."""
    models = _keys_under(table, plan.label("model"))
    variants = _keys_under(table, plan.label("variant"))
    pairs = list(zip(models, variants, strict=True))
    # The model is part of the name unless the variant's column alone tells it.
    if not any(variants) or len(set(pairs)) > len(set(variants)):
        variants = [f"{model} {arm}".strip() for model, arm in pairs]
    for label, _, _ in plan.variant_parts:
        for index, text in enumerate(table.texts(label)):
            variants[index] = f"{variants[index]} {label}={text}".strip()
    names = _keys_under(table, plan.label("run"))
    if plan.run_parts:
        parts = [names_under(table, plan, part.label) for part in plan.run_parts]
        names = list(map(" ".join, zip(*parts, strict=True)))
    return list(zip(variants, names, strict=True))


def names_under(table: Table, plan: Plan, label: str) -> list[str]:
    """Each row's cell in a column, as it would stand in the name of a run."""
    if label != plan.label("date"):
        return table.texts(label)
    names = {text: moment.strftime(plan.date_format) for text, moment in plan.dates.items()}
    return [names[text] for text in table.texts(label)]


def moments(table: Table, plan: Plan) -> list[datetime | None]:
    """Each row's date, where it has one."""
    if "date" not in plan.fields:
        return [None] * len(table.placed)
    return list(map(plan.dates.get, table.texts(plan.label("date"))))


def _keys_under(table: Table, label: str | None) -> list[str]:
    """Each row's value in a column that splits the file. Raises for a row that has none."""
    if not label:
        return [""] * len(table.placed)
    by_text = {text: values.one_line(text) for text in set(table.texts(label))}
    distinct = set(by_text.values()) - {""}
    if len(distinct) == 1:  # written once, for all rows
        return [distinct.pop()] * len(table.placed)
    keys = [by_text[text] for text in table.texts(label)]
    faults = Faults()
    for (place, _), key in zip(table.placed, keys, strict=True):
        if not key:
            faults.add(place, f"has no {label}, so its run is not known")
    faults.raise_problems()
    return keys


def _facts_in_name(run_name: str, named_date: datetime | None) -> Row:
    if _UNIX_TIME.fullmatch(run_name):
        moment = dates.moment(run_name)
        return {"title": f"{moment:%Y-%m-%d %H:%M:%S}", "date": moment}
    return {"title": run_name, "date": named_date}


def _facts_in_rows(rows: Table, plan: Plan) -> Row:
    """The version, commit, branch and date that a run's rows agree on."""
    facts: Row = {}
    for field in ("version", "commit"):
        if field in plan.fields:
            stated = set(rows.texts(plan.label(field))) - {""}
            if len(stated) == 1:
                facts[field] = stated.pop()
    if "branch" in plan.fields:
        facts["branch"] = _shared_branch(rows, plan.label("branch"))
    known = list(filter(None, moments(rows, plan)))
    if known and max(known) - min(known) <= _LONGEST_RUN:
        facts["date"] = min(known)
    return facts


def _shared_branch(table: Table, label: str) -> str | None:
    """The branch that a run's rows name, in its commonest spelling.

    A spreadsheet may capitalise one `fix`, which must not put the run on the main line.
    """
    names = Counter(filter(None, map(branch_name, table.texts(label))))
    if len(set(map(values.key_of, names))) != 1:
        return None
    [(commonest, _)] = names.most_common(1)
    return commonest
