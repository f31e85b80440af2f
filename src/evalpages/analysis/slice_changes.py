"""The change of the pass rate within each case type, tag or other slice of the items."""

from msgspec import Struct

from evalpages.analysis.stats.paired import SliceTest, slice_tests
from evalpages.analysis.summary import Group, group_positions
from evalpages.model.digest import RunDigest


class Slice(Struct):
    """The change within one case type or tag."""

    group: Group
    broke: int
    fixed: int
    test: SliceTest


def slice_changes(
    head: RunDigest, changes: list[float | None], margin: float, fewest_items: int
) -> list[Slice]:
    """Each slice that holds some of the compared items, but not all.

    `changes` has one for each of the head's items, and None for an item that was not compared.
    """
    compared_items = len(changes) - changes.count(None)
    changes_by_group = {}
    item_groups = {}
    for group, positions in group_positions(head).items():
        compared = {}
        for position in positions:
            change = changes[position]
            if change is not None:
                compared[position] = change
        if 0 < len(compared) < compared_items:
            changes_by_group[group] = list(compared.values())
            if head.groups:
                item_groups[group] = [head.groups[position] for position in compared]
    tests = slice_tests(changes_by_group, margin, fewest_items, item_groups)
    slices = []
    for group, within in changes_by_group.items():
        broke = sum(change < 0 for change in within)
        fixed = len(within) - within.count(0) - broke
        slices.append(Slice(group, broke, fixed, tests[group]))
    return slices
