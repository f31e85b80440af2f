"""Steps that name their parents by id, as a trace whose turns name theirs by number."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.readers.fields import Row, seconds_between

# Of a turn that holds others. Transcripts use `agent` for the model's own replies.
SPAN_ROLE = "span"
# Where a turn keeps those that ran inside it, until `unfolded`. No tool writes this key.
INNER = "evalpages inner"


class Step(NamedTuple):
    """A span, or what a tool has in its place."""

    id: Hashable
    parent_id: Hashable
    turn: Row | None
    """None for a step that is not shown. Its children then hang from its parent."""


def outermost_first(links: Sequence[tuple[Hashable, Hashable]]) -> list[tuple[int, int | None]]:
    """Each step's index and its parent's, parents first. `links` has their ids in the same way.

    Siblings keep their order. A step whose parent is not there has none.
    """
    index_of = {own: index for index, (own, _) in enumerate(links) if own is not None}
    children: dict[int | None, list[int]] = defaultdict(list)
    for index, (_, parent_id) in enumerate(links):
        children[index_of.get(parent_id)].append(index)
    ordered = []
    waiting: list[tuple[int, int | None]] = [(index, None) for index in reversed(children[None])]
    while waiting:
        index, parent = waiting.pop()
        ordered.append((index, parent))
        waiting += [(child, index) for child in reversed(children[index])]
    if len(ordered) < len(links):
        raise EvalpagesError("has spans whose parents form a cycle, so that one ran inside itself")
    return ordered


def nested_turns(steps: Sequence[Step], opening: Sequence[Row] = ()) -> list[Row]:
    """The opening turns, and then those of the steps, each with the number of its `parent`."""
    turns = list(opening)
    numbers: dict[int | None, int | None] = {None: None}
    for index, parent in outermost_first([(step.id, step.parent_id) for step in steps]):
        turn = steps[index].turn
        if turn is None:
            numbers[index] = numbers[parent]
        else:
            turns.append(turn | {"parent": numbers[parent]})
            numbers[index] = len(turns)
    return turns


def unfolded(turns: list[Row]) -> list[Row]:
    """The turns, each followed by those that it holds under `INNER`."""
    steps = []
    waiting: list[tuple[int | None, Row]] = [(None, turn) for turn in turns]
    for number, (parent, turn) in enumerate(waiting):  # grows by each one's inner turns
        waiting += [(number, inner) for inner in turn.pop(INNER, ())]
        steps.append(Step(number, parent, turn))
    return nested_turns(steps)


def seconds_after(first: Any, moment: Any) -> float | None:
    """A turn's `start_s`, from the timestamps of the attempt's start and of its own."""
    if not (first and moment):
        return None
    return seconds_between(first, moment) or 0.0
