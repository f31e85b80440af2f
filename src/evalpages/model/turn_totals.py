"""What a run's traces add up to: calls by tool, agent and model, and the attempts that looped."""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct


class ItemCalls(NamedTuple):
    """One item's part of some `Calls`. Its figures are means over its traced attempts."""

    position: float
    """In `TurnTotals.items`."""
    attempt: float
    turn: float
    """Where to look: the first such turn of the attempt that spent most on them, from 1."""
    calls: float
    errors: float
    latency: float
    cost: float
    timed: float
    """The calls that have a time."""
    duration: float
    """Their times from start to end, whatever ran beside or inside them."""


class Calls(Struct):
    """Totals over the calls to one tool, agent or model, or to any model. None is not recorded."""

    name: str = ""
    key: str = ""
    """The same for one name in every run, and what it is called where its name is withheld."""
    calls: int = 0
    errors: int = 0
    latency_s: float | None = None
    """Time on the clock, which calls that ran at once share."""
    cost_usd: float | None = None
    tokens: int = 0
    is_in_failure: bool = False
    """A failed attempt made one, so its name is published with the failures."""
    is_named_outside: bool = False
    """A model that the run or an attempt names too, so its name is always published."""
    packed_items: bytes = b""

    def by_item(self) -> Iterator[ItemCalls]:
        """The items that made such a call."""
        numbers = array("d", self.packed_items)
        width = len(ItemCalls._fields)
        return map(ItemCalls, *[numbers[column::width] for column in range(width)])


class Loop(Struct, array_like=True, gc=False):
    """An item's first attempt that made one call again and again, with the same response."""

    item: str
    attempt: int
    turn: int
    """The first repeat. Attempts and turns count from 1."""
    times: int
    tool_key: str


class TurnTotals(Struct):
    """Over the attempts that have a trace."""

    attempts: int = 0
    items: list[str] = []
    tools: list[Calls] = []
    agents: list[Calls] = []
    """Each has what it spent itself, without the agents that it called."""
    models: list[Calls] = []
    model: Calls | None = None
    """The model's turns that record a time, tokens or a cost."""
    is_cost_shared_out: bool = False
    """Some turns had tokens and no cost, and took that share of their attempt's."""
    latency_s: float = 0.0
    """Of all the run's attempts, whether or not a turn accounts for it."""
    loops: list[Loop] = []
    looping_attempts: int = 0
    looping_passes: int = 0
    looping_cost_usd: float | None = None
    looping_latency_s: float | None = None
    system_prompt: int = 0
    """A checksum of the one that all traces with any begin with; else 0."""

    def name_of(self, key: str) -> str:
        """What the tool with that key is called."""
        for tool in self.tools:
            if tool.key == key:
                return tool.name
        return key
