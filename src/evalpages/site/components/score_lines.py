"""An attempt's named scores as HTML: each with its value, its pass mark and the judge's reason."""

from functools import lru_cache
from itertools import starmap
from operator import itemgetter
from typing import NamedTuple

from markupsafe import Markup

from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import trimmed
from evalpages.model.run import Result
from evalpages.model.scores import mark_direction
from evalpages.site.templates import Templates

_TOLERANCE = 1e-9  # a score that is computed can fall just short of its mark
_FEWEST_DIGITS, _MOST_DIGITS = 3, 12  # decimals of a score
_LINES_KEPT = 10_000  # most are the same few ratings and fractions, with no reason

PassMarks = tuple[tuple[str, float, str], ...]
"""The scores that have a pass mark, each with that mark and the way that is better."""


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
    """As the settings or the run state them."""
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
    """Serves all the runs that have the same pass marks."""

    def __init__(self, templates: Templates, marks: PassMarks) -> None:
        self._draw = templates.macro("result", "score_line")
        self._marks = {name: (mark, better) for name, mark, better in marks}
        self._drawn = lru_cache(_LINES_KEPT)(self._with_html)

    def html(self, result: Result) -> Markup:
        """Those that miss their mark come first. A reason may be there without its score."""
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
    """With enough decimals that it is rounded neither to zero nor to a mark that it missed."""
    digits = _FEWEST_DIGITS
    while digits < _MOST_DIGITS and value and round(value, digits) in (0, missed_mark):
        digits += 1
    return trimmed(value, digits)
