"""Reads a home-made table as runs. docs/tables.md has the rules.

bytes -> `find_table` -> Table -> `infer` -> Plan -> `apply` -> runs
"""

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import DEFAULT_SUITE, Rubric
from evalpages.parsing import values
from evalpages.parsing.faults import Faults
from evalpages.parsing.rubrics import read_rubric
from evalpages.parsing.sheets import SHEET_SUFFIXES
from evalpages.readers.fields import Row
from evalpages.readers.forms import typed_criteria
from evalpages.readers.remarks import Explanation, FileWarning, Output, Remarking, RunColumn
from evalpages.readers.shapes.row_finding import find_table, has_table
from evalpages.readers.source import Source
from evalpages.readers.table.apply import apply
from evalpages.readers.table.explaining import explain
from evalpages.readers.table.infer.named_fields import suite_column
from evalpages.readers.table.infer.steps import infer
from evalpages.readers.table.plan import stated_choices
from evalpages.readers.table.run_facts import add_notice, run_facts
from evalpages.readers.table.run_splitting import split_suites
from evalpages.readers.table.table import Table
from evalpages.readers.table.totals import totals_notices


def matches(source: Source) -> bool:
    """Whether the file is a sheet, or holds rows that look like results."""
    return source.suffix in SHEET_SUFFIXES or has_table(source)


def read(source: Source) -> Output:
    """The file's runs, with verdicts, scores and errors as it gives them. Grading comes later."""
    table = yield from find_table(source)
    if table is None or not table.placed:
        raise EvalpagesError("has no rows of results")
    yield from read_table(table, source)


def read_table(table: Table, source: Source) -> Output:
    """The runs of a table that was found in the file."""
    facts = run_facts(table.facts)
    own_suite = suite_of(facts, source)
    label = suite_column(table, stated_choices(source, own_suite))
    runs = []
    for suite, suite_table in split_suites(table, label, own_suite).items():
        runs += yield from _read_suite(suite_table, facts, suite, source)
    if len(runs) == 1:
        for notice in totals_notices(table.facts, runs[0]["results"]):
            add_notice(runs[0], notice)
    yield from runs


def suite_of(facts: Row, source: Source) -> str:
    """The suite of rows that name none: the file's own, else that of its folder."""
    stated = facts.get("suite") or facts.get("dataset")
    if stated:
        return values.name(stated)
    return source.folder_suite


def _read_suite(table: Table, facts: Row, suite: str, source: Source) -> Remarking[list[Row]]:
    rubric = _rubric(facts, suite, source)
    table = typed_criteria.with_criteria(table, rubric)
    facts, settings = typed_criteria.with_pass_mark(facts, source.suite_settings(suite), rubric)
    if suite != DEFAULT_SUITE or "suite" in facts:
        facts = facts | {"suite": suite}
    plan = infer(table, source, suite, settings, rubric)
    yield from map(FileWarning, plan.warnings)
    runs = apply(table, plan, facts, settings, rubric)
    yield from map(Explanation, explain(table, plan, runs, settings, source.relative))
    if "run" in plan.fields:
        yield RunColumn()
    return runs


def _rubric(facts: Row, suite: str, source: Source) -> Rubric | None:
    """The rubric, for the names of its criteria: columns may be called after them."""
    if "rubric" not in facts:
        return source.settings.definitions(source.rule.suite or suite).rubric
    try:
        return read_rubric(facts["rubric"], Faults())
    except EvalpagesError:
        return None  # reported with the run's other keys
