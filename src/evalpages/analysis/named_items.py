"""The items that a setting such as `critical` names."""

from collections.abc import Collection

from evalpages.analysis.slices import slice_positions
from evalpages.model.digest import RunDigest
from evalpages.model.withheld import as_labels, hidden_id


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
