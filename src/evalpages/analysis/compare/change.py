"""How the pass rate or a score changed between two runs, in all and within each slice."""

from collections.abc import Hashable, Sequence

from msgspec import Struct

from evalpages.analysis.slices import Slice, slice_positions
from evalpages.analysis.stats.bounded import bounded_test
from evalpages.analysis.stats.paired import (
    Paired,
    SliceTest,
    discounted,
    holm,
    paired_test,
    slice_tests,
)
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure
from evalpages.model.scores import ScoreMeasure


def paired_test_of(
    measure: Measure,
    margin: float,
    changes: Sequence[float],
    higher_is_better: bool,
    groups: Sequence[Hashable] = (),
) -> Paired:
    """The paired test of the items' changes in any measure, in its own units."""
    if isinstance(measure, ScoreMeasure):
        return bounded_test(changes, measure.width, margin, higher_is_better, groups)
    return paired_test(changes, margin, higher_is_better=higher_is_better, groups=groups)


class Change(Struct):
    """How the pass rate or one score moved between two runs, and whether that is more than noise.

    `test` has the difference, its interval and the verdict, in the measure's own units and sign: a
    fall in an error rate is negative, and better. `loss` and the other properties allow for the
    direction. Amounts such as cost have a `Ratio` in place of this.
    """

    measure: Measure
    test: Paired
    margin: float
    p_adjusted: float | None = None
    """The p-value, allowing for the number of scores. Only a gated score has one."""
    is_discounted: bool = False
    """It would be more than noise, had it been the only score checked."""

    @property
    def loss(self) -> float:
        """How much worse the mean got; negative when it got better."""
        diff = self.test.diff or 0.0
        return -diff if self.measure.higher_is_better else diff

    @property
    def least_loss(self) -> float:
        """The smallest loss that the interval allows."""
        if self.measure.higher_is_better:
            return -(self.test.hi or 0.0)
        return self.test.lo or 0.0

    @property
    def least_gain(self) -> float:
        """The smallest gain that the interval allows."""
        if self.measure.higher_is_better:
            return self.test.lo or 0.0
        return -(self.test.hi or 0.0)

    @property
    def is_real(self) -> bool:
        """Whether it is more than noise, either way."""
        return self.test.verdict.endswith(("worse", "better"))

    @property
    def is_loss(self) -> bool:
        """Whether the mean got worse at all, be that noise or not."""
        return self.measure.has_direction and self.loss > EPSILON

    @property
    def is_possible_loss(self) -> bool:
        """Whether it could be noise, and yet is a loss of the margin or more."""
        is_large = self.loss >= self.margin - EPSILON
        return self.measure.has_direction and self.test.verdict == "unclear" and is_large

    @property
    def is_beyond_margin(self) -> bool:
        """Whether the whole interval is a loss beyond the margin."""
        return self.least_loss > self.margin + EPSILON


def adjust_together(changes: list[Change]) -> None:
    """Apply Holm's adjustment to the gated scores, and take back verdicts that fail it."""
    p_values = {}
    for index, change in enumerate(changes):
        if change.measure.is_gated and change.test.p is not None:
            p_values[index] = change.test.p
    for index, adjusted in holm(p_values).items():
        change = changes[index]
        change.p_adjusted = adjusted
        verdict = discounted(change.test.verdict, adjusted)
        change.is_discounted = verdict != change.test.verdict
        change.test.verdict = verdict


class SliceChange(Struct):
    """The change within one slice."""

    slice: Slice
    broke: int
    fixed: int
    test: SliceTest


def slice_changes(
    head: RunDigest, changes: list[float | None], margin: float, fewest_items: int
) -> list[SliceChange]:
    """The change in each slice that holds some of the compared items, but not all.

    `changes` has one for each of the head's items, and None for an item that was not compared.
    """
    compared_items = len(changes) - changes.count(None)
    changes_by_slice = {}
    item_groups = {}
    for each, positions in slice_positions(head).items():
        compared = {}
        for position in positions:
            change = changes[position]
            if change is not None:
                compared[position] = change
        if 0 < len(compared) < compared_items:
            changes_by_slice[each] = list(compared.values())
            if head.groups:
                item_groups[each] = head.groups_at(compared)
    tests = slice_tests(changes_by_slice, margin, fewest_items, item_groups)
    slices = []
    for each, within in changes_by_slice.items():
        broke = sum(change < 0 for change in within)
        fixed = len(within) - within.count(0) - broke
        slices.append(SliceChange(each, broke, fixed, tests[each]))
    return slices
