"""What kind of cells a column holds."""

import re
from collections import Counter
from typing import Any, NamedTuple

from evalpages.parsing import values
from evalpages.readers.table.vocabulary import find_verdict

_OUT_OF = re.compile(r"/| out of | of ")
_STARTS_LIKE_A_NUMBER = re.compile(r"[-+−]?[.,]?\d")
_LONGEST_NUMBER = 40  # characters; a cell may hold pages of text


class Content(NamedTuple):
    """Counts of the cells that are not empty."""

    numbers: int
    words: int
    """Outcomes such as `true` or `fail`, but not 0 or 1."""
    others: int
    largest: float
    is_binary: bool
    """No number is anything but 0 or 1."""
    has_fractions: bool
    says_pass_or_fail: bool
    """Its words are such that a pass is good, whatever the column is called."""

    @property
    def is_mostly_grades(self) -> bool:
        """Half is enough: the rest are then reported as mistakes, by line."""
        return self.numbers + self.words >= max(1, self.others)

    @property
    def is_all_numbers(self) -> bool:
        """Whether it has numbers, and nothing else."""
        return self.numbers > 0 and not self.words and not self.others

    @property
    def is_all_words(self) -> bool:
        """Whether it has outcome words, and nothing else."""
        return self.words > 0 and not self.numbers and not self.others


def content_of(cells: list[Any]) -> Content:
    """Each different cell is looked at once."""
    # With its type, since True equals 1.
    scalars = Counter((type(cell), cell) for cell in cells if not isinstance(cell, (dict, list)))
    others = len(cells) - scalars.total()
    numbers = 0
    sizes = {0.0}
    words: Counter[str] = Counter()
    for (_, cell), count in scalars.items():
        number = number_in(cell)
        if number is not None:
            numbers += count
            sizes.add(number)
            continue
        verdict = find_verdict(cell)
        if verdict:
            words[verdict.word] += count
        else:
            others += count
    says_pass = any(word.startswith(("pass", "fail")) for word in words)
    has_fractions = any(size % 1 for size in sizes)
    is_binary = sizes <= {0, 1}
    return Content(numbers, words.total(), others, max(sizes), is_binary, has_fractions, says_pass)


def number_in(cell: object) -> float | None:
    """Roughly the number in `0.8`, `0,8`, `80%` or `8/10`, to tell what a column is."""
    if isinstance(cell, str):
        if len(cell) > _LONGEST_NUMBER or not _STARTS_LIKE_A_NUMBER.match(cell):
            return None
        *parts, last = _OUT_OF.split(cell)
        if len(parts) > 1 or (parts and number_in(last.strip()) is None):
            return None  # a date, or prose
        cell = (parts[0] if parts else last).strip()
        cell = cell.replace(",", "" if "." in cell or cell.count(",") > 1 else ".")
    try:
        return values.number(cell)
    except ValueError:
        return None
