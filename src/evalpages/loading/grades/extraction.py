"""Extraction: where golden answers are JSON objects, each of their fields is a score of 0 or 1.

This comes before masking, which would make two different secrets equal.
"""

import json
import re
from decimal import Decimal, InvalidOperation
from itertools import chain
from typing import Any

from evalpages.model.notices import Notice, attempts
from evalpages.model.run import Result, Run, ScoreSettings
from evalpages.model.scores import LONE_SCORE
from evalpages.model.settings import SuiteSettings
from evalpages.model.text import all_of
from evalpages.parsing.values import one_line
from evalpages.readers import json_fields

_NO_OBJECT = "The answer is not a JSON object."
_ESCAPE = re.compile(r"\\[uUx/]")
_EMPTY: tuple[object, ...] = (None, "", [], {})


def score_fields(run: Run, suite: SuiteSettings) -> None:
    """Score each field. In a run that nothing else grades, an answer passes with all of them."""
    if run.answer_fields or not any("{" in (result.expected or "") for result in run.results):
        return
    if not json_fields.are_mostly_objects(result.expected for result in run.results):
        return
    own_names = set().union(*(result.scores | result.criteria for result in run.results))
    answered = list(filter(_was_answered, run.results))
    if not any(json_fields.json_object(result.output) is not None for result in answered):
        # The task may not ask for JSON at all.
        has_grades = own_names or _has_verdicts(run, suite, own_names)
        if has_grades or not any(result.output for result in answered):
            return
        run.add_notice(Notice("note", "No answer is a JSON object, so every field is wrong."))

    taken_names = {LONE_SCORE, *own_names}
    all_marks = [_marks(result, taken_names) for result in answered]
    run.answer_fields = list(dict.fromkeys(chain.from_iterable(all_marks)))
    gives_verdicts = not _has_verdicts(run, suite, {*own_names, *run.answer_fields})
    for result, marks in zip(answered, all_marks, strict=True):
        result.scores = result.scores | marks
        if gives_verdicts:
            _give_verdict(result, marks)
    unread = sum(map(_has_other_golden, answered))
    if unread:
        text = f"{attempts(unread)} got no field scores: the golden answer is no JSON object."
        run.add_notice(Notice("note", text))
    scales = {name: ScoreSettings(min=0.0, max=1.0, better="higher") for name in run.answer_fields}
    run.scores = scales | run.scores


def _has_verdicts(run: Run, suite: SuiteSettings, score_names: set[str]) -> bool:
    """Whether the file gives verdicts, or grading will find them in its scores or criteria."""
    for result in run.results:
        is_graded = result.passed is not None or result.score is not None or result.criteria
        if is_graded and not result.error:
            return True
    stated = [*run.scores.items(), *suite.scores.items()]
    return any(name in score_names and each.pass_mark is not None for name, each in stated)


def _has_other_golden(result: Result) -> bool:
    return bool(result.expected) and json_fields.json_object(result.expected) is None


def _was_answered(result: Result) -> bool:
    """Whether the attempt has an answer to grade.

    An empty or partial answer is a wrong one, unless the attempt broke off or was skipped.
    """
    if result.error and json_fields.json_object(result.output) is None:
        return False
    return bool(result.output) or result.metadata.get("status") != "skipped"


def _marks(result: Result, taken_names: set[str]) -> dict[str, float]:
    """1 or 0 for each field of the golden answer."""
    golden = json_fields.json_object(result.expected)
    if golden is None:
        return {}
    answer = json_fields.json_object(result.output)
    result.expected = _without_escapes(result.expected, golden)
    result.output = _without_escapes(result.output, answer)
    marks: dict[str, float] = {}
    for path, wanted in json_fields.fields_of(golden).items():
        name = json_fields.field_name(path)
        if name in taken_names:
            name = json_fields.second_name(name)
        is_right = answer is not None and _is_same(wanted, json_fields.value_at(answer, path))
        marks[name] = min(marks.get(name, 1.0), float(is_right))
    return marks


def _without_escapes(text: str | None, found: dict[str, Any] | None) -> str | None:
    """A JSON answer with its escapes decoded.

    Pages show a field's value decoded, so masking must see it that way too.
    """
    if found is None or not _ESCAPE.search(text or ""):
        return text
    return json.dumps(found, ensure_ascii=False)


def _give_verdict(result: Result, marks: dict[str, float]) -> None:
    answer = json_fields.json_object(result.output)
    if not marks:
        if json_fields.json_object(result.expected) == {}:  # there was nothing to extract
            result.passed = answer is not None and all(map(_is_empty, answer.values()))
        return
    wrong = [name for name, mark in marks.items() if not mark]
    result.passed = not wrong
    if not wrong or result.reason:
        return
    if answer is None:
        result.reason = _NO_OBJECT
    else:
        result.reason = f"Wrong {'field' if len(wrong) == 1 else 'fields'}: {all_of(wrong)}"


def _is_same(wanted: Any, given: Any) -> bool:
    """Whether a field has the wanted value, letter case and spaces aside.

    A number equals its text, and `null` an empty value.
    """
    if _is_empty(wanted) or _is_empty(given):
        return _is_empty(wanted) and _is_empty(given)
    if isinstance(wanted, list) and isinstance(given, list):
        return len(wanted) == len(given) and all(map(_is_same, wanted, given))
    if isinstance(wanted, dict) and isinstance(given, dict):
        return all(_is_same(value, given.get(key)) for key, value in wanted.items())
    if isinstance(wanted, list | dict) or isinstance(given, list | dict):
        return False
    if one_line(str(wanted)).casefold() == one_line(str(given)).casefold():
        return True
    if isinstance(wanted, str) and isinstance(given, str):
        return False  # "007" and "7" may be two codes
    try:
        return Decimal(str(wanted)) == Decimal(str(given))
    except InvalidOperation:
        return False


def _is_empty(value: Any) -> bool:
    return value in _EMPTY
