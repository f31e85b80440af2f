"""The slices of a run: its items by case type, by tag, and by the keys that `slices` names.

A slice is no `group`, which says that items are not independent of each other.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache

from msgspec import Struct

from evalpages.model.digest import Labels, RunDigest
from evalpages.model.ordering import natural
from evalpages.model.withheld import as_labels, hidden_id

_USUAL_CASE_TYPES = ("normal", "edge", "adversarial")  # listed first, from easy to hard


class Slice(Struct, frozen=True):
    """A case type, a tag, or one value of a key under the `slices` setting."""

    kind: str
    name: str
    is_label: bool = True
    """It is a case type or a tag, which settings such as `critical` can name."""

    @property
    def order(self) -> tuple[str, int, str]:
        """A sort key: case types before tags, and the usual case types before the others."""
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


def as_ids(names: Collection[str]) -> set[str]:
    """The ids that the names may stand for: where text is withheld, an id may be hidden."""
    return {*names, *map(hidden_id, names)}


def named_items(run: RunDigest, names: Collection[str]) -> list[str]:
    """The run's items whose id, case type or tag is among the names, in the run's order."""
    positions = set()
    for name in as_ids(names):
        if name in run.positions:
            positions.add(run.positions[name])
    folded_names = as_labels(names)
    for each, members in slice_positions(run).items():
        if each.is_label and each.name.casefold() in folded_names:
            positions.update(members)
    return [run.ids[position] for position in sorted(positions)]
