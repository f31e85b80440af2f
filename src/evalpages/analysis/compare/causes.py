"""A change split by its cause: the dataset was edited, the grading moved, or the system did."""

from functools import cached_property, lru_cache
from math import fsum
from typing import Literal

from msgspec import Struct

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.scales import sign_of
from evalpages.analysis.stats.paired import Paired, is_significant
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.digest import RunDigest, fingerprints
from evalpages.model.measures import PASS_RATE, Measure

ChangeCause = Literal["system", "grading", "dataset"]
_CHANGE_CAUSES: tuple[ChangeCause, ...] = ("system", "grading", "dataset")


class Part(Struct):
    """The items that changed for one cause."""

    worse: list[str] = []
    better: list[str] = []
    share: float = 0.0
    """Its part of the comparison's `diff`, in the measure's own units and sign."""

    @property
    def item_count(self) -> int:
        """How many items changed."""
        return len(self.worse) + len(self.better)


class Causes:
    """One measure's change in a comparison, split into the parts that each cause accounts for.

    Unpaired runs share too few items to be split.
    """

    def __init__(self, comparison: Comparison, measure: Measure = PASS_RATE) -> None:
        self.comparison = comparison
        self.measure = measure
        self._changes = comparison.item_changes(measure)
        self._edited = set(comparison.edited)

    def cause_of(self, item: str) -> ChangeCause:
        """Why an item changed: it was edited, or its answer is the same, or else the system."""
        if item in self._edited:
            return "dataset"
        return "grading" if self.comparison.has_same_answer(item) else "system"

    @cached_property
    def parts(self) -> dict[ChangeCause, Part]:
        """The part of each cause. The three shares add up to the change on the shared items."""
        parts = {cause: Part() for cause in _CHANGE_CAUSES}
        moves: dict[ChangeCause, list[float]] = {cause: [] for cause in _CHANGE_CAUSES}
        sign = sign_of(self.measure)
        for item, change in zip(self.comparison.head.ids, self._changes, strict=True):
            if not change:
                continue
            cause = self.cause_of(item)
            moves[cause].append(change)
            if change * sign > 0:
                parts[cause].better.append(item)
            else:
                parts[cause].worse.append(item)
        shared = len(self._changes) - self._changes.count(None)
        for cause, part in parts.items():
            part.share = fsum(moves[cause]) / shared if shared else 0.0
        return parts

    @property
    def regraded(self) -> list[str]:
        """The items whose answer is the same and whose grade is not, in the run's order."""
        part = self.parts["grading"]
        return sorted(part.worse + part.better, key=self.comparison.head.positions.__getitem__)

    @property
    def is_all_the_systems(self) -> bool:
        """Whether the system accounts for all of the change, so that there is nothing to split."""
        return not any(self.parts[cause].item_count for cause in _CHANGE_CAUSES[1:])

    def regraded_test(self) -> Paired:
        """The test had only the regraded items moved."""
        regraded = set(self.regraded)
        changes: list[float | None] = []
        for item, change in zip(self.comparison.head.ids, self._changes, strict=True):
            changes.append(change if change is None or item in regraded else 0.0)
        return self.comparison.test_changes(self.measure, self.margin, changes)

    @property
    def margin(self) -> float:
        """The smallest change in the measure that matters."""
        change = self.comparison.change_of(self.measure)
        return change.margin if change else self.comparison.margin


def changed_grading(base: RunDigest, head: RunDigest) -> list[str]:
    """The parts of the grading, such as "the rubric", that both runs record and that differ."""
    before, after = base.grading, head.grading
    return [part for part, checksum in after.items() if before.get(part, checksum) != checksum]


def splits(comparison: Comparison) -> list[Causes]:
    """The measures whose change may not be all the system's: the pass rate, then the rest."""
    # Without answers, a regraded item would be put down to the system.
    if not _has_answers(comparison):
        return []
    has_other_grading = bool(changed_grading(comparison.base, comparison.head))
    if not (has_other_grading or comparison.edited or _has_same_answer(comparison)):
        return []
    found = []
    for causes in _of_gated_measures(comparison):
        is_in_doubt = has_other_grading and causes.parts["system"].item_count
        if is_in_doubt or not causes.is_all_the_systems:
            found.append(causes)

    def order(causes: Causes) -> tuple[bool, float]:
        foreign = abs(causes.parts["grading"].share) + abs(causes.parts["dataset"].share)
        return causes.measure is not PASS_RATE, -round(foreign / causes.measure.width, 9)

    return sorted(found, key=order)


def moved_by_regrading(comparison: Comparison) -> Causes | None:
    """The first measure that its regraded items alone move by its margin, beyond noise."""
    if not _has_answers(comparison) or not _has_same_answer(comparison):
        return None
    all_causes = _of_gated_measures(comparison)
    for causes in all_causes:
        if abs(causes.parts["grading"].share) < causes.margin - EPSILON or not causes.regraded:
            continue
        p = causes.regraded_test().p
        # Each measure is another chance for a noisy judge to look changed.
        if p is not None and is_significant(p * len(all_causes)):
            return causes
    return None


def is_grading_changed(comparison: Comparison) -> bool:
    """Whether the runs record another grading, or their grades show one."""
    return bool(changed_grading(comparison.base, comparison.head) or moved_by_regrading(comparison))


def regraded_items(comparison: Comparison) -> list[str]:
    """The items with the same answer and another grade or gated score, in the run's order."""
    items = set()
    for causes in splits(comparison):
        items.update(causes.regraded)
    return sorted(items, key=comparison.head.positions.__getitem__)


def _has_answers(comparison: Comparison) -> bool:
    return bool(comparison.head.answers and comparison.base.answers) and not comparison.is_unpaired


def _has_same_answer(comparison: Comparison) -> bool:
    """Whether any answer recurs: a quick test, which may say yes wrongly."""
    return _share_a_checksum(comparison.base.answers, comparison.head.answers)


@lru_cache(maxsize=8)  # every rule and output of a report asks
def _share_a_checksum(before: bytes, after: bytes) -> bool:
    earlier = set(fingerprints(before)) - {0}
    return not earlier.isdisjoint(fingerprints(after))


def _of_gated_measures(comparison: Comparison) -> list[Causes]:
    found = [Causes(comparison)] if comparison.test.n else []
    for name in sorted(comparison.scores):
        measure = comparison.scores[name].measure
        if measure.is_gated:
            found.append(Causes(comparison, measure))
    return found
