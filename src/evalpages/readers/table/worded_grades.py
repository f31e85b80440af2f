"""A column such as `label` or `relevance` that grades in words, in a table with no other grade."""

import re

from evalpages.parsing.values import key_of
from evalpages.readers.shapes.rows import Table
from evalpages.readers.table import vocabulary
from evalpages.readers.table.infer import is_score_column
from evalpages.readers.table.vocabulary import is_bad_thing, kind_of

# Not `yes`, `true` or `safe`: under `label` those are mostly the answer that is expected.
_PASSED = ("pass", "passed", "good", "correct", "correct answer", "relevant")
_FAILED = (
    *("fail", "failed", "bad", "wrong", "wrong answer", "incorrect", "incorrect answer"),
    *("partially correct", "partly relevant", "partially relevant"),
    *("irrelevant", "non relevant", "not relevant"),
)
GRADE_WORDS = dict.fromkeys(_PASSED, "passed") | dict.fromkeys(_FAILED, "failed")
"""In the form of the `outcomes` setting. Elsewhere `good` may be one step of a longer scale."""
# Among correct and incorrect answers, these are not correct. Elsewhere a refusal may be the aim.
_NO_ANSWER = dict.fromkeys(("refusal", "refused", "not attempted", "no answer"), "failed")
_LABEL = re.compile("(judge|grader|eval|auto)?label|evaluation|assessment")
_MOST_WORDS = 6  # a column with more different texts holds classes or prose


def label_columns(table: Table) -> list[str]:
    """The columns that may hold the grade in a few words, when no other column does."""
    if vocabulary.names_any(table.labels, "passed", "score", "scores", "criteria"):
        return []
    labels = []
    for label in table.labels:
        is_quality = kind_of(label) == "quality" and not is_bad_thing(label)
        if not is_quality and not _LABEL.fullmatch(vocabulary.squeezed(label)):
            continue
        if is_score_column(table, label):
            return []
        if not table.content(label).numbers and 0 < len(_words(table, label)) <= _MOST_WORDS:
            labels.append(label)
    return labels


def worded_grades(table: Table, own_words: list[str]) -> list[str]:
    """Those that grade an answer. If a prediction has their words too, they are its target."""
    labels = label_columns(table)
    if not labels or not vocabulary.names_any(table.labels, "output"):
        return []
    known = set(map(key_of, [*GRADE_WORDS, *own_words]))
    for other in table.labels:
        if other not in labels and _mostly_among(table, other, known):
            return []
    return [label for label in labels if _mostly_among(table, label, known)]


def grade_words(table: Table, labels: list[str]) -> dict[str, str]:
    """What the words in those columns mean."""
    for label in labels:
        if any(key_of(word) in ("correct", "correct_answer") for word in _words(table, label)):
            return GRADE_WORDS | _NO_ANSWER
    return GRADE_WORDS


def _words(table: Table, label: str) -> set[str]:
    return set(table.texts(label)) - {""}


def _mostly_among(table: Table, label: str, known: set[str]) -> bool:
    longest = 2 * max(map(len, known))  # room for marks around the word, and none for prose
    cells = list(map(str, table.filled(label)))
    return sum(key_of(cell[:longest]) in known for cell in cells) > len(cells) / 2
