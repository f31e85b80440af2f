"""The slices of a run: its items by case type, by tag, and by the keys that `slices` names.

A slice is no `group`, which says that items are not independent of each other.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from evalpages.model.digest import Labels, RunDigest
from evalpages.model.ordering import natural

_USUAL_CASE_TYPES = ("normal", "edge", "adversarial")  # listed first, from easy to hard


class Slice(Struct, frozen=True):
    """A case type, a tag, or one value of a key under the `slices` setting."""

    kind: str
    name: str
    is_label: bool = True
    """False for the last, which settings such as `critical` cannot name."""

    @property
    def order(self) -> tuple[str, int, str]:
        """Sorts case types before tags, and the usual case types before the others."""
        rank = len(_USUAL_CASE_TYPES)
        if self.kind == "case type" and self.name in _USUAL_CASE_TYPES:
            rank = _USUAL_CASE_TYPES.index(self.name)
        return self.kind, rank, natural(self.name)


def _slices_of(labels: Labels) -> Iterator[Slice]:
    """The slices that an item with these labels is in."""
    if labels.case_type:
        yield Slice("case type", labels.case_type)
    for tag in labels.tags:
        yield Slice("tag", tag)
    for key, value in labels.slices:
        yield Slice(key, value, is_label=False)


def slice_positions(run: RunDigest) -> dict[Slice, list[int]]:
    """Each slice of a run, in the order shown, and the positions of its items."""
    return _slice_positions(run.labels)


@lru_cache(maxsize=16)  # most runs of a suite have the same labels
def _slice_positions(item_labels: tuple[Labels, ...]) -> dict[Slice, list[int]]:
    by_labels = defaultdict(list)
    for position, labels in enumerate(item_labels):
        by_labels[labels].append(position)
    slices: dict[Slice, list[int]] = defaultdict(list)
    for labels, positions in by_labels.items():
        for each in _slices_of(labels):
            slices[each] += positions
    return dict(sorted(slices.items(), key=lambda pair: pair[0].order))
