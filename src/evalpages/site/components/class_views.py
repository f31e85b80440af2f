"""A classifier's run as tables: its classes, its commonest mix-ups and its confusion matrix."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from evalpages.analysis.classes import ClassFigures, Classification
from evalpages.analysis.stats.rates import Rate
from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import count, interval, percent
from evalpages.site.draft import Draft, PageTable

Cell = tuple[int, int]
"""The numbers of a true class and a predicted one."""

FOUND, RIGHT_WHEN_SAID = "Found", "Right when it said so"

_WHOLE_MATRIX = 12  # classes; more do not fit a page
_PART_OF_MATRIX = 7  # as many as fit a phone
_CHARS_ACROSS, _NARROWEST = 32, 7  # characters across a phone's matrix, and in one column
_MIX_UPS = 10
_FEWEST_FOR_MIX_UPS = 5  # classes; a smaller matrix shows them at a glance
_OTHER_KEY = "other"


class Square(NamedTuple):
    """One cell of the matrix, as it is drawn."""

    answers: int
    share: float
    """Of its row."""
    is_right: bool
    address: str
    meaning: str


class MatrixRow(NamedTuple):
    """A true class, and what its items were called."""

    name: str
    squares: list[Square]


class ClassViews:
    """What pages/classes.html draws for one run, beside an earlier one if that has classes."""

    def __init__(self, page: Draft, now: Classification, base: RunDigest | None = None) -> None:
        self.page = page
        self.now = now
        self.run = now.run
        self.before = Classification(base, base.classes) if base and base.classes else None
        self.is_whole = len(now.names) <= _WHOLE_MATRIX

    @property
    def has_other_items(self) -> bool:
        """Whether the earlier figures are of items that are not this run's."""
        return self.before is not None and set(self.before.run.ids) != set(self.run.ids)

    def address(self, truth: int, predicted: int | None = None) -> str:
        """Where the items of a class are listed, or those of one of its cells."""
        return f"{addresses.run_classes(self.run.id)}#{self.anchor(truth, predicted)}"

    def anchor(self, truth: int, predicted: int | None = None) -> str:
        """The id of a class or a cell. It is made of keys, so it holds when a class is added."""
        keys = _keys(self.now)
        if predicted is None:
            return f"class-{keys[truth]}"
        return f"class-{keys[truth]}-as-{keys[predicted]}"

    def table(self, by_change: bool = False) -> PageTable:
        """A row for each class: the weakest first, or the one that fell most."""
        earlier = self.before.by_key if self.before else {}

        def order(numbered: tuple[int, ClassFigures]) -> tuple[float, float]:
            _, each = numbered
            f1 = each.f1.rate or 0.0
            was = earlier.get(each.key, each).f1.rate or 0.0
            return (f1 - was if by_change else 0.0), f1

        noun = "answer" if any(len(each) > 1 for each in self.run.attempts) else "item"
        rows = []
        for number, each in sorted(enumerate(self.now.classes), key=order):
            was = earlier.get(each.key)
            size = count(each.support, noun)
            if self.before and was is None:
                size += ", new"
            rows.append(
                (
                    self.page.link(self.address(number), each.name) + self.page.marks.small(size),
                    self._figure(each.recall, was.recall if was else None, "no answers"),
                    self._figure(each.precision, was.precision if was else None, "never said"),
                    self._figure(each.f1, was.f1 if was else None, "no answers"),
                )
            )
        headings = ("Class", f"#{FOUND}", f"#{RIGHT_WHEN_SAID}", "#Both (F1)")
        return self.page.table("classes", "Classes", headings, rows)

    def _figure(self, rate: Rate, was: Rate | None, when_empty: str) -> Markup:
        value = percent(rate.rate) if rate.n else when_empty
        likely = interval(rate.lo, rate.hi) if rate.n else ""
        earlier = sign = ""
        if was is not None and was.n:
            earlier = percent(was.rate)
            if rate.n and earlier != value:
                sign = "↑" if (rate.rate or 0) > (was.rate or 0) else "↓"
        return self.page.templates.macro("classes", "figure")(value, likely, earlier, sign)

    @cached_property
    def mix_ups(self) -> list[Cell]:
        """The commonest wrong cells; none where the matrix is small."""
        if len(self.now.names) < _FEWEST_FOR_MIX_UPS:
            return []
        return self._wrong_cells[:_MIX_UPS]

    @cached_property
    def _wrong_cells(self) -> list[Cell]:
        wrong = [cell for cell in self.now.confusion if cell[0] != cell[1]]
        return sorted(wrong, key=lambda cell: (-self.now.confusion[cell], cell))

    @cached_property
    def _earlier_counts(self) -> Counter[Cell]:
        """The earlier run's answers in this run's cells."""
        counts: Counter[Cell] = Counter()
        if self.before is None:
            return counts
        numbers = {key: number for number, key in enumerate(_keys(self.now))}
        keys = _keys(self.before)
        for (truth, predicted), answers in self.before.confusion.items():
            if keys[truth] in numbers and keys[predicted] in numbers:
                counts[numbers[keys[truth]], numbers[keys[predicted]]] = answers
        return counts

    def mix_up_table(self) -> PageTable:
        """The commonest mix-ups."""
        return self._cell_table("mix-ups", "Commonest mix-ups", self.mix_ups)

    def grown_table(self) -> PageTable:
        """The mix-ups that grew most since the earlier run."""
        growth = self.now.confusion - self._earlier_counts
        grown = [cell for cell in self._wrong_cells if growth[cell]]
        grown.sort(key=lambda cell: -growth[cell])
        return self._cell_table("grown-mix-ups", "Mix-ups that grew", grown[:_MIX_UPS])

    def _cell_table(self, name: str, label: str, cells: Iterable[Cell]) -> PageTable:
        names = self.now.predicted_names
        rows = []
        for cell in cells:
            truth, predicted = cell
            times = self.page.link(self.address(*cell), count(self.now.confusion[cell], "time"))
            earlier = f"{self._earlier_counts[cell]:,}" if self.before else ""
            rows.append((names[truth], names[predicted], times, earlier))
        return self.page.table(name, label, ("Really", "It said", "#How often", "#Before"), rows)

    @cached_property
    def drawn(self) -> list[int]:
        """The classes in the matrix: all, or those of the commonest mix-ups, side by side."""
        if self.is_whole:
            return list(range(len(self.now.names)))
        chosen: dict[int, None] = {}
        for cell in self._wrong_cells:
            with_cell = chosen | dict.fromkeys(cell)
            with_cell.pop(self.now.answers.other, None)
            if len(with_cell) > _PART_OF_MATRIX:
                break
            chosen = with_cell
        return list(chosen)

    @cached_property
    def columns(self) -> list[int]:
        """The predictions in the matrix. "other" is one only if a drawn class was called so."""
        other = self.now.answers.other
        if any(self.now.confusion[truth, other] for truth in self.drawn):
            return [*self.drawn, other]
        return self.drawn

    @property
    def has_room_for_names(self) -> bool:
        """Whether the columns' names fit side by side. Otherwise they stand upright."""
        longest = max(len(self.now.predicted_names[number]) for number in self.columns)
        return self.is_whole and len(self.columns) * max(longest, _NARROWEST) <= _CHARS_ACROSS

    def matrix(self) -> list[MatrixRow]:
        """The matrix's rows. A partial one has a column for the rest, so each row adds up."""
        names = self.now.predicted_names
        classes = self.now.classes
        rows = []
        for truth in self.drawn:
            whole = classes[truth].support or 1
            squares = []
            for predicted in self.columns:
                answers = self.now.confusion[truth, predicted]
                meaning = f"really {names[truth]}, and it said {names[predicted]}"
                address = self.address(truth, predicted)
                is_right = truth == predicted
                squares.append(Square(answers, answers / whole, is_right, address, meaning))
            if not self.is_whole:
                rest = classes[truth].support - sum(square.answers for square in squares)
                meaning = f"really {names[truth]}, and it said one of the rest"
                squares.append(Square(rest, rest / whole, False, self.address(truth), meaning))
            rows.append(MatrixRow(names[truth], squares))
        return rows

    def linked_cells(self) -> list[Cell]:
        """The cells that the matrix and the table of mix-ups lead to."""
        cells = [(truth, predicted) for truth in self.drawn for predicted in self.columns]
        return [cell for cell in dict.fromkeys(cells + self.mix_ups) if self.now.confusion[cell]]


def class_views(page: Draft, run: RunDigest, base: RunDigest | None) -> ClassViews | None:
    """The views of a run's classes beside those of `base`; None unless its answers are classes."""
    return ClassViews(page, Classification(run, run.classes), base) if run.classes else None


def _keys(classification: Classification) -> tuple[str, ...]:
    return (*classification.answers.keys, _OTHER_KEY)
