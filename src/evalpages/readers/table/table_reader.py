"""Reads a home-made table as runs. docs/tables.md has the rules.

The steps are to find the rows (`row_finding`), find what each column means (`column_finding`),
read each row as a result (`row_reading`) and sort the results into runs (`run_splitting`).
"""

from collections.abc import Iterator

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import DEFAULT_SUITE, Rubric
from evalpages.model.settings import SuiteSettings
from evalpages.parsing import values
from evalpages.parsing.findings import Findings
from evalpages.parsing.rubrics import read_rubric
from evalpages.parsing.sheets import SHEET_SUFFIXES
from evalpages.readers.data_frames import unpacked
from evalpages.readers.empty_scores import empty_scores_notice
from evalpages.readers.forms import report_labels, typed_criteria
from evalpages.readers.interface import Source
from evalpages.readers.shapes.row_finding import find_table
from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.table import doubtful_grades, vocabulary
from evalpages.readers.table.average_rows import check_rows_are_items
from evalpages.readers.table.cell_reading import is_latency_unit_unknown
from evalpages.readers.table.column_finding import find_columns
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.document_ids import take_document_ids
from evalpages.readers.table.explaining import explain
from evalpages.readers.table.own_words import with_known_words
from evalpages.readers.table.plan import stated_choices
from evalpages.readers.table.row_reading import ResultReader
from evalpages.readers.table.run_facts import add_notice, run_facts
from evalpages.readers.table.run_splitting import split_runs, split_suites
from evalpages.readers.table.totals import totals_notices
from evalpages.readers.table.verdict_column import counts_items, no_verdict_message, totals_of_runs
from evalpages.readers.table.vocabulary import is_effort
from evalpages.readers.table.worded_grades import grade_words, label_columns, worded_grades


def matches(source: Source) -> bool:
    """Whether the file is a sheet, or holds rows that look like results."""
    return source.suffix in SHEET_SUFFIXES or find_table(source) is not None


def read(source: Source) -> Iterator[Row]:
    """The file's runs, with verdicts, scores and errors as it gives them. Grading comes later."""
    table = find_table(source)
    if table is None or not table.placed:
        raise EvalpagesError("has no rows of results")
    facts = run_facts(table.facts)
    findings = Findings()
    runs = []
    for suite, suite_table in split_suites(
        table, suite_of(facts, source), source, findings
    ).items():
        runs += _read_suite(suite_table, facts, suite, source, findings)
    findings.raise_problems()
    if len(runs) == 1:
        for notice in totals_notices(table.facts, runs[0]["results"]):
            add_notice(runs[0], notice)
    # Each suite and each run may have said the same.
    source.warnings[:] = dict.fromkeys(source.warnings)
    source.explanations[:] = dict.fromkeys(source.explanations)
    yield from runs


def suite_of(facts: Row, source: Source) -> str:
    """The suite of rows that name none: the file's own, else that of its folder."""
    stated = facts.get("suite") or facts.get("dataset")
    if stated:
        return values.name(stated)
    return source.folder_suite


def _read_suite(
    table: Table, facts: Row, suite: str, source: Source, findings: Findings
) -> list[Row]:
    outcomes = source.suite_settings(suite).outcomes | source.rule.outcomes
    worded = worded_grades(table, list(outcomes))
    table = with_known_words(table, worded, grade_words(table, worded) | outcomes)
    verdicts = [label for label in _verdict_labels(table, source, suite) if label not in worded]
    table = with_known_words(table, verdicts, dict(outcomes))
    rubric = _rubric(facts, suite, source)
    table = typed_criteria.with_criteria(table, rubric)
    columns = find_columns(table, source, suite, worded)
    if source.settings.definitions(source.rule.suite or suite).dataset is None:
        take_document_ids(columns)  # a dataset finds its results by their ids as they are
    facts, settings = typed_criteria.with_pass_mark(facts, source.suite_settings(suite), rubric)
    reader = ResultReader(columns, rubric, settings, source, findings)
    has_grades = columns.has_any("passed", "score", "scores", "criteria") or bool(reader.criteria)
    if _has_named_grades(reader, columns, settings):
        has_grades = True
    if (not has_grades or counts_items(columns)) and "passed" not in columns.stated:
        raise EvalpagesError(no_verdict_message(columns))
    results = reader.read_all()
    ids = [result.get("id", "") for result in results]
    findings.raise_problems()

    file_facts = facts | _facts_of_columns(columns, results)
    file_facts["scores"] = _directions(reader, columns) | facts.get("scores", {})
    if suite != DEFAULT_SUITE or "suite" in facts:
        file_facts["suite"] = suite
    parts = split_runs(columns, ids, source, findings)
    explain(columns, reader, source)
    source.has_run_column |= "run" in columns.labels
    names_items = columns.has_any("id", "input")
    if not names_items:
        check_rows_are_items(columns, results, len(parts), source)
    status_notice = doubtful_grades.hold_back_status(columns, results)
    wrong_totals = doubtful_grades.check_totals(columns, results, rubric)
    runs = []
    for part in parts:
        # The file's own title and date win over its rows', unless it holds several runs.
        run = part.facts | file_facts if len(parts) == 1 else file_facts | part.facts
        run["results"] = [results[index] for index in part.indexes]
        if not names_items:
            _number_items(run["results"])
        if len(parts) == 1 and facts.get("variant"):
            run.pop("variant_derived", None)
        report_labels.complete(run, table, "run" in columns.labels)
        add_notice(run, status_notice)
        add_notice(run, doubtful_grades.rivals_notice(columns))
        counted = [index for index in part.indexes if index not in wrong_totals]
        add_notice(run, empty_scores_notice(reader.empty_scores(counted, results)))
        places = [wrong_totals[index] for index in part.indexes if index in wrong_totals]
        if places:
            add_notice(run, doubtful_grades.totals_notice(places))
        runs.append(run)
    return runs


def _has_named_grades(reader: ResultReader, columns: Columns, settings: SuiteSettings) -> bool:
    """Beside a `label` that we cannot read, a column of unknown meaning is not the grade."""
    graded = [score for score in reader.scores if score.is_graded]
    is_guess = not any(score.name in settings.scores for score in graded)
    only_flags = all(columns.table.content(score.label).is_all_words for score in graded)
    if is_guess and only_flags and label_columns(columns.table):
        return False
    return bool(graded) and not totals_of_runs(columns)


def _verdict_labels(table: Table, source: Source, suite: str) -> list[str]:
    for key, label in stated_choices(source, suite).items():
        if vocabulary.field_of(key) == "passed":
            wanted = vocabulary.squeezed(label)
            return [each for each in table.labels if vocabulary.squeezed(each) == wanted]
    return vocabulary.labels_for(table.labels, "passed")


def _facts_of_columns(columns: Columns, results: list[Row]) -> Row:
    """What the columns leave in doubt, for grading and the pages to respect."""
    return {
        "latency_unit_unknown": is_latency_unit_unknown(columns),
        "scores_are_points": doubtful_grades.is_lowest_rating(columns, results),
        "status_column": columns.status,
    }


def _directions(reader: ResultReader, columns: Columns) -> Row:
    directions = {score.name: {"better": score.better} for score in reader.scores if score.better}
    if "scores" in columns.labels:
        cells = map(unpacked, columns.table.filled(columns.labels["scores"]))
        for name in set().union(*filter(lambda cell: isinstance(cell, dict), cells)):
            if is_effort(str(name)):
                directions[name] = {"better": "neither"}
    return dict(sorted(directions.items(), key=str))


def _rubric(facts: Row, suite: str, source: Source) -> Rubric | None:
    """The rubric, for the names of its criteria: columns may be called after them."""
    if "rubric" not in facts:
        return source.settings.definitions(source.rule.suite or suite).rubric
    try:
        return read_rubric(facts["rubric"], Findings())
    except EvalpagesError:
        return None  # reported with the run's other keys


def _number_items(results: list[Row]) -> None:
    """Count within the run and not the file, so that the items of two runs pair up."""
    for number, result in enumerate(results, 1):
        result["id"] = str(number)
