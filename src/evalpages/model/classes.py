"""Classes: golden answers that come from one small set of labels, such as spam and ham.

docs/classes.md says when answers count as classes.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from unicodedata import normalize

from msgspec import Struct

from evalpages.model.withheld import text_hash

MOST_CLASSES = 1000
YES, NO = "1", "0"
"""The plain labels of a class that is written as true or yes, and as false or no."""

_LONGEST_LABEL = 80  # characters
_MOST_WORDS = 8
_MOST_NUMBERS = 20  # more different numbers than this are the answers to sums
_LONE_SHARE = 0.1  # of the items; where more have an answer of their own, the set is open
_GAPS = {"nan", "null", "#n/a", "-", "?"}  # not `none` or `na`, which name classes too
_SAME_AS = {"true": YES, "yes": YES, "false": NO, "no": NO}
_WHOLE_WITH_POINT = re.compile(r"(-?\d+)\.0+")  # one gap makes pandas write 1 as 1.0
_NUMBER = re.compile(r"[-+$]?[\d.,/]+%?")


def plain_label(text: str | None) -> str:
    """A label in the form in which labels are compared. Empty for a gap."""
    if not text or len(text) > 2 * _LONGEST_LABEL:
        return text or ""
    return _plain(text)


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    label = "".join(normalize("NFKC", text).casefold().split())
    whole = _WHOLE_WITH_POINT.fullmatch(label)
    if whole:
        return whole[1]
    return "" if label in _GAPS else _SAME_AS.get(label, label)


def class_key(name: str) -> str:
    """What a class is known by in every run, however it is spelled and whether or not withheld."""
    return text_hash(plain_label(name))


def true_class_of(column: str) -> str | None:
    """What `true` means in a column of golden answers, where its name says so.

    `should_block` gives "should-block", and `isToxic` "toxic".
    """
    first, *rest = re.split(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", column.strip(" _-?"))
    if not rest or first.lower() not in ("should", "is"):
        return None
    return "-".join([first, *rest]).lower().removeprefix("is-")


def _opposite(true_class: str) -> str:
    should = "should-" if true_class.startswith("should-") else ""
    rest = true_class.removeprefix(should)
    if rest.startswith("not-"):
        return should + rest.removeprefix("not-")
    return f"{should}not-{rest}"


def is_right(truth: str | None, prediction: str | None) -> bool | None:
    """Whether a prediction names the true class. None where there is no truth."""
    label = plain_label(truth)
    return label == plain_label(prediction) if label else None


def could_be_labels(texts: Iterable[str]) -> bool:
    """Whether some different texts are few and short enough to name classes."""
    labels = set()
    for text in texts:
        label = text.strip()
        is_prose = len(label) > _LONGEST_LABEL or len(label.split()) > _MOST_WORDS
        if is_prose or "\n" in label or label.startswith(("{", "['", '["')):
            return False
        labels.add(plain_label(label))
    return 0 < len(labels - {""}) <= MOST_CLASSES


def is_closed_set(truths: Sequence[str]) -> bool:
    """Whether the items' golden answers recur as classes do, where no name says that they are."""
    counts = Counter(map(plain_label, truths))
    del counts[""]
    if len(counts) < 2 or not could_be_labels(set(truths)):
        return False
    if len(counts) > _MOST_NUMBERS and sum(map(is_number, counts)) > len(counts) / 2:
        return False
    return list(counts.values()).count(1) <= _LONE_SHARE * counts.total()


def is_number(label: str) -> bool:
    """Whether a plain label is a number, a fraction or an amount."""
    return _NUMBER.fullmatch(label) is not None


def known_share(truths: Iterable[str], predictions: Iterable[str]) -> float:
    """The share of the given predictions that name one of the true classes."""
    known = set(map(plain_label, set(truths)))
    counts = Counter(map(plain_label, predictions))
    del counts[""]
    return sum(counts[label] for label in known) / max(counts.total(), 1)


class ClassAnswers(Struct, frozen=True):
    """A run's classes, and the true and the predicted one of each graded attempt."""

    names: tuple[str, ...]
    """The classes as they may be published, in natural order. A class's number is its index.
    """
    keys: tuple[str, ...]
    """The `class_key` of each. Match the classes of two runs by these, and never by name."""
    packed: bytes
    """Three numbers an attempt, as `answers` gives them."""
    true_class: str | None = None
    """What the class `true` stands for, where the name of its column says so."""

    @property
    def labels(self) -> tuple[str, ...]:
        """What readers see of `names`: true and false give way to what they stand for."""
        if self.true_class is None:
            return self.names
        meanings = {class_key(YES): self.true_class, class_key(NO): _opposite(self.true_class)}
        if not meanings.keys() >= set(self.keys):
            return self.names
        return tuple(meanings[key] for key in self.keys)

    @property
    def other(self) -> int:
        """The number that stands for any prediction outside the classes."""
        return len(self.names)

    @property
    def other_name(self) -> str:
        """What a prediction outside the classes is called. No class has this name."""
        taken = set(map(plain_label, self.names))
        name = "other"
        while plain_label(name) in taken:
            name += " (no class)"
        return name

    def answers(self) -> Iterator[tuple[int, int, int]]:
        """For each graded attempt: its item's position in the run, its truth and its prediction."""
        numbers = memoryview(self.packed).cast("I")
        return zip(numbers[0::3], numbers[1::3], numbers[2::3], strict=True)
