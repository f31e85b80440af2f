"""The rows of a home-made file, in one form whatever its shape, and what their columns hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import Any, Final, NamedTuple, TypeVar

from evalpages.parsing import values
from evalpages.readers.fields import Row
from evalpages.readers.remarks import Remark
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.vocabulary import squeezed

_OUT_OF = re.compile(r"/| out of | of ")
_STARTS_LIKE_A_NUMBER = re.compile(r"[-+−]?[.,]?\d")
_LONGEST_NUMBER = 40  # characters; a cell may hold pages of text


class Content(NamedTuple):
    """What kind of cells a column holds, as counts of those that are not empty."""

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
        """Whether half or more are numbers or outcomes. The rest are reported as mistakes."""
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
    """What kind of cells these are. Each different one is looked at once."""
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


Key = TypeVar("Key", bound=Hashable)


class Table:
    """The rows of a home-made file, where each of them is in it, and the file's other keys.

    Sheets, nested JSON, folders of items and typed forms all become a table, and from there are
    read alike. A *label* is a column's name as the file spells it. A *field* is a name of ours,
    such as `cost_usd`.

    A table never changes: columns are kept once they are asked for, and rows may be the file's own.
    """

    def __init__(
        self,
        placed: Iterable[tuple[str, Row]],
        facts: Row | None = None,
        hidden: Iterable[str] = (),
        path: str = "",
        has_keys_as_ids: bool = False,
    ) -> None:
        self.placed: Final = tuple(placed)
        """Each row after its place, such as `line 3` or `results[2]`, which messages quote."""
        self.facts: Final = facts or {}
        """The keys beside the rows, which describe the whole run."""
        self.hidden: Final = frozenset(hidden)
        """The columns that a workbook does not show. Their text is not published."""
        self.path: Final = path
        """Where the rows lie in a nested file, as the `items` setting says it."""
        self.has_keys_as_ids: Final = has_keys_as_ids
        """The ids are a mapping's keys, which the keys above them may show to be variants."""
        self._cells: dict[str, list[Any]] = {}
        self._filled: dict[str, list[Any]] = {}
        self._texts: dict[str, list[str]] = {}
        self._contents: dict[str, Content] = {}

    @property
    def first_row(self) -> Row:
        """The row that stands for the others when only their shape matters."""
        _, row = self.placed[0]
        return row

    @cached_property
    def labels(self) -> list[str]:
        """Every column that any row has, in the file's order."""
        every_column: Row = {}
        for _, row in self.placed:
            every_column.update(row)
        return list(every_column)

    def labels_like(self, pattern: re.Pattern[str]) -> list[str]:
        """The columns whose names match, without their case and separators."""
        return [label for label in self.labels if pattern.fullmatch(squeezed(label))]

    def cells(self, label: str) -> list[Any]:
        """One column, with None where a row lacks it."""
        if label not in self._cells:
            self._cells[label] = [row.get(label) for _, row in self.placed]
        return self._cells[label]

    def filled(self, label: str) -> list[Any]:
        """One column without its gaps."""
        if label not in self._filled:
            self._filled[label] = list(filterfalse(values.is_blank, self.cells(label)))
        return self._filled[label]

    def content(self, label: str) -> Content:
        """What kind of cells a column holds."""
        if label not in self._contents:
            self._contents[label] = content_of(self.filled(label))
        return self._contents[label]

    def texts(self, label: str) -> list[str]:
        """One column in a form that can be compared and counted."""
        if label not in self._texts:
            cells = self.cells(label)
            self._texts[label] = ["" if cell is None else str(cell).strip() for cell in cells]
        return self._texts[label]

    def count_distinct(self, label: str) -> int:
        """How many different values a column has. An empty cell is one of them."""
        return len(set(self.texts(label)))

    def part(self, indexes: Iterable[int]) -> "Table":
        """A table of some of the rows, with the same facts."""
        return Table([self.placed[index] for index in indexes], self.facts, self.hidden, self.path)

    def with_rows(self, rows: Iterable[Row]) -> "Table":
        """The table with each row replaced, in its place."""
        places = [place for place, _ in self.placed]
        return Table(zip(places, rows, strict=True), self.facts, self.hidden, self.path)

    def with_facts(self, facts: Row, path: str = "") -> "Table":
        """The table with further facts, over which its own win, and with `path` if one is given."""
        facts = facts | self.facts
        return Table(self.placed, facts, self.hidden, path or self.path, self.has_keys_as_ids)

    def renamed(self, names: dict[str, str]) -> "Table":
        """The table with other labels for some of its columns. A hidden one stays hidden."""
        placed = []
        for place, row in self.placed:
            placed.append((place, {names.get(label, label): cell for label, cell in row.items()}))
        hidden = [names.get(label, label) for label in self.hidden]
        return Table(placed, self.facts, hidden, self.path)


class FoundTable(NamedTuple):
    """What a shape gives: its table, and what there is to say of how it was found."""

    table: Table
    remarks: Sequence[Remark] = ()


def indexes_by_key(keys: Iterable[Key]) -> dict[Key, list[int]]:
    """Given a key for each row, the indexes of the rows that share each key."""
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    return groups
