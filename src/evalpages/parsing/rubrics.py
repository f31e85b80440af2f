"""A rubric as people write it, and the checks that its numbers must pass."""

import math
import re
from collections import Counter
from typing import Any

from evalpages.model.errors import Problem
from evalpages.model.run import Rubric
from evalpages.parsing import values
from evalpages.parsing.faults import Faults
from evalpages.parsing.forms import Field, is_gap, labelled_lines, read_form, short_value
from evalpages.parsing.record_keys import ALIASES
from evalpages.parsing.records import convert

# The labels of a rubric's form, in which `n` stands for a number.
FORM_LABELS = (
    "rubric_title",
    "task_being_graded",
    "criterion_n_name",
    "criterion_n_description",
    "criterion_n_points",
    "total_points_possible",
    "passing_score",
    "title",
    "total_points",
)
# As in "Criterion 1: Accuracy", with "Points: 6" below it.
_SHORT_LABELS = ("criterion_n", "description", "points")
_NAME_AND_POINTS = re.compile(r"(?i)(.*?)[ ,(–—-]{1,4}([\d.]+) ?(?:points?|pts?|marks?)\)?")
# A form has no lists, so it numbers its criteria.
_CRITERION_FIELD = re.compile(r"criterion_?(\d{1,4})_(name|description|points)")
# As in "at least 8 points", "0-6" and "8+".
_WORDS_AROUND_POINTS = re.compile(
    r"(?i)^(at least|up to|m(ax|in)(imum)?\.?|>=|≥|0\s*(-|–|to))\s*"
    r"|\s*(points?|pts?|marks?|or (more|higher|above)|\+|\.$)"
)
# As in "8 of 10" and "8/10".
_OUT_OF = re.compile(r"(?i)\s*(?:out\s+of|of|/)\s*")


def form_fields(text: str, warnings: list[str]) -> list[Field]:
    """The fields of a rubric's form, under the labels in `FORM_LABELS`."""
    keys = {re.sub(r"\d+", "n", line.key) for line in labelled_lines(text)}
    labels = list(FORM_LABELS)
    if "criterion_n_name" not in keys:
        labels += _SHORT_LABELS
    if not keys & {"total_points_possible", "total_points"}:
        labels.append("total")
    fields = []
    criterion = "criterion_1"
    for field in read_form(text, labels, warnings):
        key = field.key
        if re.fullmatch(r"criterion_\d+", key):
            criterion = key
            fields += _named_criterion(field)
        elif key in _SHORT_LABELS:
            fields.append(field._replace(key=f"{criterion}_{key}"))
        else:
            fields.append(field)
    return list(map(tidied, fields))


def _named_criterion(field: Field) -> list[Field]:
    """The separate fields in `Criterion 1: Accuracy (6 points)` and any description below it."""
    name, _, description = field.value.partition("\n")
    parts = {"name": name, "description": description.strip()}
    with_points = _NAME_AND_POINTS.fullmatch(name)
    if with_points:
        parts["name"], parts["points"] = with_points.groups()
    return [Field(f"{field.key}_{key}", part, field.line) for key, part in parts.items() if part]


def tidied(field: Field) -> Field:
    """A rubric's field without what was typed around a name or a number."""
    if field.key.endswith(("description", "graded")):
        return field
    # A number in a later paragraph may be a pass mark under a label that we do not know.
    if re.search(r"\d", field.value.partition("\n\n")[2]):
        return field
    value = short_value(field.value)
    is_spare = field.key.startswith("criterion") and is_gap(value)
    return field._replace(value="" if is_spare else value)


def read_rubric(data: Any, faults: Faults) -> Rubric:
    """A checked rubric from parsed data.

    The data may have the form's labels as its keys, and criteria as a mapping from their names.
    """
    if not isinstance(data, dict):
        return convert(data, Rubric, faults)
    fields = _with_criteria_listed(data)
    for key in fields.keys() & {"total_points", "passing_score"}:
        fields[key] = _bare_points(fields[key])
    passing = fields.get("passing_score")
    out_of = None
    if isinstance(passing, str):
        parts = _OUT_OF.split(passing)
        if len(parts) == 2:
            fields["passing_score"], out_of = parts
    rubric = convert(fields, Rubric, faults)
    if rubric.passing_score and str(passing).endswith("%"):
        rubric.passing_score = round(rubric.passing_score * rubric.possible, 9)
    if out_of is not None and not _is_total(out_of, rubric):
        cause = f"is out of {out_of}, but the criteria add up to {rubric.possible:g}"
        faults.add("passing_score", cause)
    faults.problems += check_rubric(rubric)
    return rubric


def check_rubric(rubric: Rubric) -> list[Problem]:
    """A rubric's problems: names that are repeated, and totals that do not fit the criteria."""
    if not rubric.criteria:
        return [Problem("must list at least one criterion", where="criteria")]
    names = Counter(criterion.name.casefold() for criterion in rubric.criteria)
    problems = []
    for name, count in names.items():
        if count > 1:
            cause = f"{values.shown(name)} is listed {count} times"
            problems.append(Problem(cause, where="criteria"))
    added_up = f"the criteria add up to {rubric.possible:g}"
    if rubric.total_points is not None and not _is_total(rubric.total_points, rubric):
        cause = f"is {rubric.total_points:g}, but {added_up}"
        problems.append(Problem(cause, where="total_points"))
    passing = rubric.passing_score
    if passing is not None and passing > rubric.possible and not _is_total(passing, rubric):
        cause = f"is {passing:g}, which no answer can reach: {added_up}"
        problems.append(Problem(cause, where="passing_score"))
    return problems


def _is_total(stated: object, rubric: Rubric) -> bool:
    try:
        return math.isclose(values.number(stated), rubric.possible)
    except ValueError:
        return False


def _bare_points(value: Any) -> Any:
    if isinstance(value, str):
        return _WORDS_AROUND_POINTS.sub("", values.bare(value))
    return value


def _with_criteria_listed(data: dict[Any, Any]) -> dict[str, Any]:
    """The rubric under our own keys, with its criteria as one list however they were written."""
    fields: dict[str, Any] = {}
    numbered: dict[int, dict[str, Any]] = {}
    for label, value in data.items():
        key = values.key_of(str(label))
        match = _CRITERION_FIELD.fullmatch(key)
        if match is None:
            fields[ALIASES["Rubric"].get(key, key)] = value
        elif value not in ("", None):  # a form may leave spare criteria empty
            criterion = numbered.setdefault(int(match[1]), {})
            criterion[match[2]] = value
    criteria = fields.get("criteria") or []
    if isinstance(criteria, dict):
        criteria = _named_criteria(criteria)
    if isinstance(criteria, list):
        listed = list(criteria)
        for number in sorted(numbered):
            listed.append(numbered[number])
        fields["criteria"] = [_with_bare_points(criterion) for criterion in listed]
    return fields


def _named_criteria(by_name: dict[Any, Any]) -> list[dict[str, Any]]:
    """Criteria that are a mapping from their names, as a list.

    Each name has either its criterion's other keys or only the points.
    """
    criteria = []
    for name, written in by_name.items():
        if isinstance(written, dict):
            criteria.append({"name": name} | written)
        else:
            criteria.append({"name": name, "points": written})
    return criteria


def _with_bare_points(criterion: Any) -> Any:
    if not isinstance(criterion, dict):
        return criterion
    bare = dict(criterion)
    for label, value in criterion.items():
        if values.key_of(str(label)) == "points":
            bare[label] = _bare_points(value)
    return bare
