"""Criteria that no rubric names, or that a table calls by number, and a pass mark above it."""

import math
import re

from msgspec import structs

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.run import Rubric
from evalpages.model.scores import LONE_SCORE
from evalpages.model.settings import SuiteSettings
from evalpages.parsing import values
from evalpages.parsing.faults import Faults
from evalpages.parsing.forms import label_of
from evalpages.parsing.rubrics import read_rubric
from evalpages.readers.fields import Row
from evalpages.readers.forms.report_labels import PASSING_SCORE, rubric_data
from evalpages.readers.table import vocabulary
from evalpages.readers.table.score_names import kind_of
from evalpages.readers.table.table import Table

_NUMBERED = re.compile(r"criterion(\d{1,4})(score|points)?")
# The table reader takes a column of this name for the score.
_TOTAL_AS_SCORE = "Total score"
_PASSING_LABEL = label_of(PASSING_SCORE)
_PASS_MARK = re.compile(
    r"(?i)(?:at least |>= ?|≥ ?)?(\d+(?:[.,]\d+)?)\s*(?:(?:/|of|out of)\s*\d+)?\s*(?:points?|\+)?"
)


def with_criteria(table: Table, rubric: Rubric | None) -> Table:
    """The table with each numbered or summed criterion's column renamed to `criteria.<name>`."""
    renamed = {}
    for label in table.labels:
        match = _NUMBERED.fullmatch(vocabulary.squeezed(label))
        if match and table.filled(label):
            renamed[label] = f"criteria.{_name_of(int(match[1]), label, rubric)}"
    totals = table.labels_like(vocabulary.CRITERIA_TOTAL)
    if totals and rubric is None:
        if not renamed:
            renamed = {label: f"criteria.{label}" for label in _summands(table, totals[0])}
        others = [label for label in table.labels if label not in renamed]
        is_graded = renamed or _PASSING_LABEL in table.facts
        if is_graded and not vocabulary.names_any(others, "score"):
            renamed[totals[0]] = _TOTAL_AS_SCORE
    return table.renamed(renamed) if renamed else table


def _name_of(number: int, label: str, rubric: Rubric | None) -> str:
    if rubric is None:
        return f"Criterion {number}"
    if not 1 <= number <= len(rubric.criteria):
        raise EvalpagesError(f"has {label!r}, but the rubric has {len(rubric.criteria)} criteria")
    return rubric.criteria[number - 1].name


def _summands(table: Table, total: str) -> list[str]:
    """The columns just before the total that add up to it in most rows, if any do."""
    stated = list(map(_points, table.cells(total)))
    sums = [0.0] * len(stated)
    labels: list[str] = []
    found: list[str] = []
    for label in reversed(table.labels[: table.labels.index(total)]):
        points = list(map(_points, table.cells(label)))
        if all(each is None for each in points):
            continue  # a criterion may have a column of comments beside it
        if vocabulary.field_of(label) and kind_of(label) != "quality":
            break
        if kind_of(label) not in ("quality", "unknown"):
            break
        labels.insert(0, label)
        sums = [so_far + (each or 0) for so_far, each in zip(sums, points, strict=True)]
        fits = []
        for added, each in zip(sums, stated, strict=True):
            if each is not None:
                fits.append(math.isclose(added, each))
        if len(labels) > 1 and 2 * sum(fits) > len(fits):
            found = list(labels)
    # Beside a verdict, `a`, `b` and `total` may be the sum that the item asks for.
    has_verdict = vocabulary.names_any(set(table.labels) - set(found), "passed", "score")
    if has_verdict and "quality" not in map(kind_of, found):
        return []
    return found


def _points(cell: object) -> float | None:
    try:
        return values.number(str(cell).partition("/")[0].replace(",", "."))
    except ValueError:
        return None


def with_pass_mark(
    facts: Row, settings: SuiteSettings, rubric: Rubric | None
) -> tuple[Row, SuiteSettings]:
    """The run's facts and the settings to read it by, after a `Passing score` above its items."""
    facts = dict(facts)
    written = facts.pop(_PASSING_LABEL, None)
    if not written:
        return facts, settings
    if rubric:
        faults = Faults()
        own = read_rubric(rubric_data(rubric) | {"passing_score": written}, faults)
        faults.raise_problems()
        return facts | {"rubric": rubric_data(own)}, settings
    match = _PASS_MARK.fullmatch(str(written))
    if match is None:
        cause = f"must be a number of points, such as 8, not {values.shown(written)}"
        raise EvalpagesError(Problem(cause, where=_PASSING_LABEL))
    mark = float(match[1].replace(",", "."))
    facts["scores"] = {LONE_SCORE: {"pass": mark}}
    return facts, structs.replace(settings, pass_score=settings.pass_score or mark)
