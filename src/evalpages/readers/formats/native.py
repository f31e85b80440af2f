"""The project's own run file, format `evalpages/1`."""

import re
from collections import Counter
from typing import Any

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.run import FORMAT, FORMAT_VERSION, Result, Run, RunFacts
from evalpages.parsing.score_keys import is_score_settings, split_scores
from evalpages.parsing.values import key_of, shown
from evalpages.readers import branches, undeclared_runs
from evalpages.readers.empty_scores import empty_scores_notice
from evalpages.readers.fields import Row
from evalpages.readers.interface import Source
from evalpages.readers.remarks import Output
from evalpages.readers.table.run_facts import add_notice

# A result has an outcome by one of these.
_GRADES = {"passed", "criteria", "score", "error"}
# A first line of JSON Lines with one of these and no grade is about the run.
_RUN_ONLY_KEYS = set(RunFacts.__struct_fields__) - set(Result.__struct_fields__)


def declares_format(source: Source) -> bool:
    """Whether the file's `format` key says that it is ours, of whichever version."""
    stated = _keyed(source.first_row).get("format")
    return str(stated).strip().lower().startswith("evalpages")


def matches(source: Source) -> bool:
    """Without a `format` key, a run file has results with an `id` and a grade under our names."""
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
        return "scores" in keys and not undeclared_runs.uses_table_names(facts, rows)
    return undeclared_runs.is_run_file(source, facts, rows)


def read(source: Source) -> Output:
    """The file's one run."""
    facts, rows = _split(source)
    _check_version(facts.get("format", FORMAT))
    if not isinstance(rows, list):
        raise EvalpagesError(Problem(f"must be a list, not {shown(rows)}", where="results"))
    is_declared = "format" in facts or source.rule.format
    if rows and not is_declared and _needs_table_reader(source, facts, rows):
        yield from undeclared_runs.read_with_table_names(source, rows)
    else:
        run = _with_branch(facts) | {"results": rows}
        add_notice(run, empty_scores_notice(_empty_scores(rows)))
        yield run


def _needs_table_reader(source: Source, facts: Row, rows: list[Row]) -> bool:
    if source.rule.outcomes or source.suite_settings(str(facts.get("suite"))).outcomes:
        return True
    if undeclared_runs.uses_table_names(facts, rows) or undeclared_runs.has_foreign_shapes(rows):
        return True
    return undeclared_runs.has_score_columns(rows)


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
    """A `branch` that is not text means something else, and is metadata as any unknown key is."""
    branch = facts.get("branch")
    if branch is None or isinstance(branch, str):
        return facts | {"branch": branches.branch_name(branch)}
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
