"""The change of the pass rate within each case type, tag or other slice of the items."""

from msgspec import Struct

from evalpages.analysis.slices import Slice, slice_positions
from evalpages.analysis.stats.paired import SliceTest, slice_tests
from evalpages.model.digest import RunDigest


class SliceChange(Struct):
    """The change within one slice."""

    slice: Slice
    broke: int
    fixed: int
    test: SliceTest


def slice_changes(
    head: RunDigest, changes: list[float | None], margin: float, fewest_items: int
) -> list[SliceChange]:
    """Each slice that holds some of the compared items, but not all.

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
