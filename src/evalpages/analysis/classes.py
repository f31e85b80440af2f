"""A classifier's figures: each class's precision, recall and F1, and the confusion matrix.

They are scikit-learn's, with the true classes as `labels` and `zero_division=0`. Each graded
attempt counts. docs/statistics.md gives the intervals.
"""

from collections import Counter
from collections.abc import Hashable
from functools import cached_property
from statistics import fmean

from msgspec import Struct, structs

from evalpages.analysis.stats.rates import Rate, pass_rate
from evalpages.model.classes import ClassAnswers, class_key
from evalpages.model.digest import RunDigest
from evalpages.model.settings import SuiteSettings


class ClassFigures(Struct):
    """How one class did. A rate of no answers at all is 0, with an interval from 0 to 1."""

    name: str
    key: str
    """What the class is known by in every run, however its name is spelled."""
    support: int
    """How many answers there are to items of this class."""
    missed: int
    """How many of those named something else."""
    false_alarms: int
    """How many answers to other items named this class."""
    precision: Rate
    recall: Rate
    f1: Rate


class ClassTarget(Struct):
    """The least that one figure of a class should reach."""

    of: ClassFigures
    figure: str
    """`precision`, `recall` or `f1`."""
    least: float

    @property
    def rate(self) -> Rate:
        """The figure as the run has it."""
        rate: Rate = getattr(self.of, self.figure)
        return rate


class Classification:
    """One run's class figures. Each part is computed when first asked for."""

    def __init__(self, run: RunDigest, answers: ClassAnswers) -> None:
        self.run = run
        self.answers = answers
        self.names = answers.labels
        """The rows of the confusion matrix."""
        self.predicted_names = (*self.names, answers.other_name)
        """Its columns. The last is for any prediction outside the classes."""

    @cached_property
    def confusion(self) -> Counter[tuple[int, int]]:
        """How many answers each cell has, by the numbers of its true and its predicted class."""
        return Counter((truth, predicted) for _, truth, predicted in self.answers.answers())

    def cell_items(self) -> dict[tuple[int, int], list[str]]:
        """The items of each cell that has any. One whose attempts differ is in several."""
        cells: dict[tuple[int, int], dict[str, None]] = {}
        for position, truth, predicted in self.answers.answers():
            cells.setdefault((truth, predicted), {})[self.run.ids[position]] = None
        return {cell: list(items) for cell, items in cells.items()}

    @cached_property
    def by_key(self) -> dict[str, ClassFigures]:
        """Each class's figures, in the order of `names`."""
        hits: list[list[int]] = [[] for _ in self.names]
        misses: list[list[int]] = [[] for _ in self.names]
        alarms: list[list[int]] = [[] for _ in self.predicted_names]
        for position, truth, predicted in self.answers.answers():
            if truth == predicted:
                hits[truth].append(position)
            else:
                misses[truth].append(position)
                alarms[predicted].append(position)
        figures = {}
        for number, key in enumerate(self.answers.keys):
            right, missed, alarmed = hits[number], misses[number], alarms[number]
            figures[key] = ClassFigures(
                name=self.names[number],
                key=key,
                support=len(right) + len(missed),
                missed=len(missed),
                false_alarms=len(alarmed),
                precision=self._share(right, alarmed),
                recall=self._share(right, missed),
                f1=_as_f1(self._share(right, missed + alarmed)),
            )
        return figures

    @property
    def classes(self) -> list[ClassFigures]:
        """Each class's figures, as a list."""
        return list(self.by_key.values())

    @property
    def macro_f1(self) -> float:
        """The mean of the classes' F1, in which a rare class counts as much as a common one."""
        return fmean([each.f1.rate or 0.0 for each in self.classes])

    def targets(self, settings: SuiteSettings) -> list[ClassTarget]:
        """The targets that the settings give to the classes which this run has."""
        targets = []
        for name, stated in settings.classes.items():
            figures = self.by_key.get(class_key(name))
            for figure, least in structs.asdict(stated).items():
                if figures and least is not None:
                    targets.append(ClassTarget(figures, figure, least))
        return targets

    def wrong_items(self, target: ClassTarget) -> list[str]:
        """The items whose mistakes lower the target's figure."""
        number = self.answers.keys.index(target.of.key)
        items = []
        for position, truth, predicted in self.answers.answers():
            is_miss = truth == number and target.figure != "precision"
            is_false_alarm = predicted == number and target.figure != "recall"
            if truth != predicted and (is_miss or is_false_alarm):
                items.append(self.run.ids[position])
        return list(dict.fromkeys(items))

    def _share(self, right: list[int], wrong: list[int]) -> Rate:
        """The share of right answers, from items' positions. An item's attempts are a group."""
        positions = right + wrong
        if not positions:
            return Rate(0, 0.0, 0.0, 1.0)
        groups: list[Hashable] = []
        if self.run.groups:
            groups += [self.run.groups[position] or position for position in positions]
        elif len(set(positions)) < len(positions):
            groups += positions
        return pass_rate([1.0] * len(right) + [0.0] * len(wrong), groups)


def _as_f1(overlap: Rate) -> Rate:
    """F1 and its interval, from the share of hits among hits, misses and false alarms."""
    shares = [share or 0.0 for share in (overlap.rate, overlap.lo, overlap.hi)]
    return Rate(overlap.n, *[2 * share / (1 + share) for share in shares])
