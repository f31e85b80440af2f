"""Finds the columns that are named scores, and the columns that give their reasons."""

import re
from collections.abc import Collection
from typing import NamedTuple

from evalpages.model.measures.score import guessed_direction
from evalpages.parsing import values
from evalpages.readers.shapes.rows import Table
from evalpages.readers.table import vocabulary
from evalpages.readers.table.column_content import Content, number_in
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.vocabulary import is_bad_thing, kind_of

_CONTAINER = re.compile(
    r"(?i)^(scores|metrics|evaluations?)\.|(?<=\w)\.(score|value)$"
)  # adds nothing to a score's name
_REASON_ENDINGS = ("reason", "reasoning", "explanation", "rationale", "justification", "feedback")
_LARGEST_GRADE = 10  # under a name that we do not know, a larger number is a size or a count
_FEWEST_NUMBERED = 3  # two grades may well be 1 and 2


class NamedScore(NamedTuple):
    """A column that is read as one of each result's `scores`."""

    label: str
    name: str
    better: str | None
    """None where the name is left to say it."""
    reason_label: str | None

    @property
    def is_graded(self) -> bool:
        """Whether it says something of quality."""
        return self.better != "neither"


def find_named_scores(
    columns: Columns, taken: Collection[str], stated: Collection[str]
) -> list[NamedScore]:
    """`taken` are the rubric's columns, and `stated` the scores that the settings name."""
    table = columns.table
    has_verdict = columns.has_any("passed", "criteria") or bool(taken or columns.rivals)
    labels = [label for label in columns.shown_unread if label not in taken]
    unread = {vocabulary.squeezed(label): label for label in labels}
    lone = columns.labels.get("score")
    if lone and lone not in taken and vocabulary.meaning(lone) == ("score", vocabulary.BY_ENDING):
        labels.append(lone)  # `judge_score` keeps its own name as well
    graded = []
    neutral: list[str] = []
    flags = []
    for label in table.labels:
        if label not in labels and label not in columns.rivals:
            continue
        content = table.content(label)
        kind = kind_of(label)
        if label in columns.rivals or label == lone or _name(label, table.labels) in stated:
            graded.append(label)
        elif _is_label(label, table) or not _may_be_a_score(label, columns):
            continue
        elif kind == "quality" and content.is_mostly_grades:
            graded.append(label)
        elif kind == "unknown" and content.is_all_words:
            flags.append(label)
        elif kind == "unknown" and not has_verdict and _looks_like_grades(label, content):
            graded.append(label)
        elif content.is_all_numbers and _is_worth_showing(label):
            neutral.append(label)
    if not graded and not has_verdict and not lone:
        graded = flags
    else:  # beside a grade, a true or false that we do not know may only describe the item
        neutral += filter(_is_worth_showing, flags)
    scores = []
    for label in graded + neutral:
        better = _direction(label, columns) if label in graded else "neither"
        name = _name(label, table.labels)
        scores.append(NamedScore(label, name, better, _reason_label(label, unread)))
    return scores


def _is_label(label: str, table: Table) -> bool:
    if kind_of(label) == "label":
        return True
    return _counts_digits(label, table) or _numbers_the_rows(label, table)


def _counts_digits(label: str, table: Table) -> bool:
    """A `precision` of 1 or 2 for a few of the items says how their answers are rounded."""
    if values.key_of(label) != "precision":
        return False
    cells = table.filled(label)
    is_whole = all(number_in(cell) in range(_LARGEST_GRADE + 1) for cell in cells)
    return is_whole and table.content(label).largest > 1 and 2 * len(cells) < len(table.placed)


def _numbers_the_rows(label: str, table: Table) -> bool:
    """A first column that counts 1, 2, 3, under a name such as `Nr` or `S/N`."""
    if label != table.labels[0] or kind_of(label) == "quality":
        return False
    counting = [str(number) for number in range(1, len(table.placed) + 1)]
    return len(counting) >= _FEWEST_NUMBERED and table.texts(label) == counting


def _looks_like_grades(label: str, content: Content) -> bool:
    """Even with some text among them, which must be reported and not lose the whole column."""
    is_mostly_numbers = content.numbers > content.words + content.others
    return is_mostly_numbers and content.largest <= _LARGEST_GRADE and _is_worth_showing(label)


def _is_worth_showing(label: str) -> bool:
    """Nested numbers of no known meaning are mostly settings and details."""
    return "." not in _CONTAINER.sub("", label)


def is_score_column(table: Table, label: str) -> bool:
    """Whether a column is surely a score, by its name and its cells."""
    return kind_of(label) == "quality" and table.content(label).is_mostly_grades


def _may_be_a_score(label: str, columns: Columns) -> bool:
    """A second `status` or `score` says again what the first does, or is among the rivals."""
    meaning = vocabulary.meaning(label)
    if meaning is None or meaning.rank == vocabulary.BY_ENDING:
        return not re.fullmatch("(judge|grader|grading|scorer)error", vocabulary.squeezed(label))
    if meaning.field == "passed":
        return columns.table.content(label).largest > 1  # a count, or a `grade` out of 10
    return meaning.field == "score" and not columns.is_turned_off("score")


def _name(label: str, labels: list[str]) -> str:
    short = _CONTAINER.sub("", label)
    return values.one_line(label if short in labels else short)


def _direction(label: str, columns: Columns) -> str | None:
    """Stated only where the cells tell, or for the success of an attack."""
    name = _name(label, columns.table.labels)
    if columns.table.content(label).says_pass_or_fail:
        return "higher"
    is_attack_success = is_bad_thing(name) and guessed_direction(name) != "lower"
    return "lower" if is_attack_success else None


def _reason_label(label: str, unread: dict[str, str]) -> str | None:
    name = vocabulary.squeezed(label)
    for stem in (name, re.sub("(score|value|rating)$", "", name)):
        for ending in _REASON_ENDINGS:
            if stem and stem + ending in unread:
                return unread[stem + ending]
    return None
