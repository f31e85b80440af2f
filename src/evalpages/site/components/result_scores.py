"""An attempt's numbers, which stand above its answer: figures, points, scores and JSON fields."""

import json
from functools import lru_cache
from itertools import starmap
from operator import itemgetter
from typing import Any, NamedTuple

from markupsafe import Markup

from evalpages.model.digest import RunDigest
from evalpages.model.measures import COST, LATENCY, STEPS, Measure, amounts_of
from evalpages.model.number_formats import count, trimmed
from evalpages.model.run import Result, Rubric, RunFacts
from evalpages.model.scores import mark_direction
from evalpages.model.text import shorten
from evalpages.model.withheld import hidden_field
from evalpages.readers import json_fields
from evalpages.site.templates import Templates

_TOLERANCE = 1e-9  # a score that is computed can fall just short of its mark
_FEWEST_DIGITS, _MOST_DIGITS = 3, 12  # decimals of a score
_LINES_KEPT = 10_000  # most are the same few ratings and fractions, with no reason

PassMarks = tuple[tuple[str, float, str], ...]
"""The scores that have a pass mark, each with that mark and the way that is better."""
_VALUE_CHARS = 300  # the whole answer is shown below the table


class ScoreLine(NamedTuple):
    """What the `score_line` macro of result.html draws."""

    name: str
    value: str
    reason: str | None
    passes: bool | None = None
    """None for a score that has no pass mark."""
    mark: str = ""
    """What passes, such as "at least 0.7"."""


def pass_marks(run: RunDigest) -> PassMarks:
    """The pass marks of a run's scores, as the settings or the run state them."""
    stated = dict(run.facts.scores)
    for name, column in run.score_columns.items():
        stated[name] = column.stated
    marks = []
    for name, each in stated.items():
        better = mark_direction(name, each)
        if each.pass_mark is not None and better != "neither":
            marks.append((name, each.pass_mark, better))
    return tuple(marks)


class ScoreLines:
    """Draws attempts' scores, and remembers the lines for all runs with the same pass marks."""

    def __init__(self, templates: Templates, marks: PassMarks) -> None:
        self._draw = templates.macro("result", "score_line")
        self._marks = {name: (mark, better) for name, mark, better in marks}
        self._drawn = lru_cache(_LINES_KEPT)(self._with_html)

    def html(self, result: Result) -> Markup:
        """A line for each score, or reason without one. Those that miss their mark come first."""
        if result.score_reasons:
            lines = []
            for name in result.scores | result.score_reasons:
                value = result.scores.get(name, result.criteria.get(name))
                lines.append(self._drawn(name, value, result.score_reasons.get(name)))
        else:
            lines = list(starmap(self._drawn, result.scores.items()))
        if self._marks:
            lines.sort(key=lambda drawn: drawn[0].passes is not False)
        return Markup("".join(map(itemgetter(1), lines)))

    def _with_html(
        self, name: str, value: float | None, reason: str | None = None
    ) -> tuple[ScoreLine, str]:
        line = self._line(name, value, reason)
        return line, self._draw(line)

    def _line(self, name: str, value: float | None, reason: str | None) -> ScoreLine:
        if value is None:
            return ScoreLine(name, "no score", reason)
        if name not in self._marks:
            return ScoreLine(name, _score_text(value), reason)
        mark, better = self._marks[name]
        if better == "lower":
            passes, words = value <= mark + _TOLERANCE, "at most"
        else:
            passes, words = value >= mark - _TOLERANCE, "at least"
        text = _score_text(value, missed_mark=None if passes else mark)
        return ScoreLine(name, text, reason, passes, f"{words} {trimmed(mark, _MOST_DIGITS)}")


def _score_text(value: float, missed_mark: float | None = None) -> str:
    """A score, with enough decimals that it rounds neither to zero nor to a mark that it missed."""
    digits = _FEWEST_DIGITS
    while digits < _MOST_DIGITS and value and round(value, digits) in (0, missed_mark):
        digits += 1
    return trimmed(value, digits)


class FieldRow(NamedTuple):
    """A field as the `scores` macro of result.html draws it. An unpublished value is None."""

    name: str
    is_right: bool
    golden: str | None = None
    given: str | None = None


def field_rows(result: Result, fields: frozenset[str]) -> list[FieldRow]:
    """A row for each of the result's scores that is among `fields`, the wrong ones first."""
    golden = json_fields.json_object(result.expected) or {}
    answer = json_fields.json_object(result.output)
    by_score = {}
    for path, wanted in json_fields.fields_of(golden).items():
        name = json_fields.field_name(path)
        given = None if answer is None else _text(json_fields.value_at(answer, path))
        for score in (name, json_fields.second_name(name)):
            by_score[score] = by_score[hidden_field(score)] = (name, _text(wanted), given)
    rows = []
    for score, value in result.scores.items():
        if score in fields:
            name, *texts = by_score.get(score, (score,))
            rows.append(FieldRow(name, value == 1, *texts))
    return sorted(rows, key=lambda row: row.is_right)


def _text(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return shorten(text, _VALUE_CHARS)


def figures(result: Result, facts: RunFacts) -> str:
    """One line of all the numbers that the attempt recorded."""
    found = []
    if result.score is not None:
        found.append(f"score {result.score:g}")
    for measure in amounts_of(facts):
        value = measure.value_of(result)
        if value is not None:
            found.append(_amount(measure, value, result))
    if result.hit_limit:
        found.append("reached the limit")
    if result.input_tokens is not None:
        found.append(f"{result.input_tokens:,} tokens in")
    if result.output_tokens is not None:
        found.append(f"{result.output_tokens:,} tokens out")
    if result.human_passed:
        found.append("human label: pass")
    elif result.human_passed is not None:
        found.append("human label: fail")
    return " · ".join(found)


def _amount(measure: Measure, value: float, result: Result) -> str:
    """A measure's value, with its name unless everybody knows it by its unit."""
    if measure is COST and result.cost_estimated:
        return f"{measure.text(value)} estimated"
    if measure is COST or measure is LATENCY:
        return measure.text(value)
    if measure is STEPS:
        return count(int(value), "step")
    return f"{measure.noun} {measure.text(value)}"


def criterion_chips(result: Result, rubric: Rubric | None) -> list[tuple[str, str]]:
    """Each criterion's tone and text; with a rubric, the total too."""
    possible = {}
    if rubric:
        for criterion in rubric.criteria:
            possible[criterion.name] = criterion.points
    chips = []
    for name, points in result.criteria.items():
        if name in possible:
            chips.append((_tone(points, possible[name]), f"{name} {points:g}/{possible[name]:g}"))
        else:
            chips.append(("", f"{name} {trimmed(points, 3)}"))
    if rubric and possible.keys() <= result.criteria.keys():
        total = sum(result.criteria[name] for name in possible)
        text = f"Total {total:g}/{rubric.possible:g}"
        if rubric.passing_score is not None:
            text += f", {rubric.passing_score:g} to pass"
        chips.append(("", text))
    return chips


def _tone(points: float, possible: float) -> str:
    if points == possible:
        return "passed"
    if points:
        return "mixed"
    return "failed"
