"""Agents' traces: one trace as a tree of turns, and what all of a run's traces add up to."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from msgspec import Struct

from evalpages.model.run import Result, Turn

N = TypeVar("N", int, float)
_MODEL_ROLES = ("assistant", "model", "ai", "agent", None)
# These cover every tool that tau-bench and tau2-bench leave out of the state that they grade.
_LOOK_UP = re.compile(
    r"(?:.*(?:\.|/|:|__))?"  # a server's or a namespace's prefix
    r"(?i:get|find|search|list|look_?up|read|fetch|retrieve|view|describe|can|think|calculate"
    r"|calculator|web_?search|run_speed_test|transfer_to_human|check(?![_-]?(?:in|out)(?![a-z])))"
    r"(?![a-z])"
)


class TurnTree:
    """A trace as a tree: which turn ran inside which, and what each took by itself.

    Turns go by their index in the trace. One whose parent is missing hangs from the root.
    """

    def __init__(self, turns: list[Turn]) -> None:
        self.turns = turns
        self.parents: list[int | None] = [None] * len(turns)
        self.children: dict[int | None, list[int]] = {}
        for index, turn in enumerate(turns):
            if turn.parent and turn.parent <= len(turns):
                self.parents[index] = turn.parent - 1
            self.children.setdefault(self.parents[index], []).append(index)
        self.order: list[int] = []
        """Each turn, and then all that ran inside it. It lacks those in or below a cycle."""
        waiting = self.children.get(None, [])[::-1]
        while waiting:
            self.order.append(waiting.pop())
            waiting += reversed(self.children.get(self.order[-1], ()))

    def cycle(self) -> list[int]:
        """Turns that each ran inside the next, back to the first; empty if there are none."""
        index = min(set(range(len(self.turns))).difference(self.order), default=None)
        path: dict[int, int] = {}
        while index is not None:
            if index in path:
                return [*list(path)[path[index] :], index]
            path[index] = len(path)
            index = self.parents[index]
        return []

    @cached_property
    def agents(self) -> list[str | None]:
        """Each turn's agent, which is its parent's unless it names one."""
        agents = [turn.agent for turn in self.turns]
        for index in self.order:
            parent = self.parents[index]
            if agents[index] is None and parent is not None:
                agents[index] = agents[parent]
        return agents

    @cached_property
    def handovers(self) -> set[int]:
        """The turns at which an agent is called, or takes over from the one before it."""
        found = set()
        for parent, siblings in self.children.items():
            caller = None if parent is None else self.agents[parent]
            working = None
            for index in siblings:
                agent = self.agents[index]
                if agent and agent != caller:
                    if agent != working or index in self.children:
                        found.add(index)
                    working = agent
        return found

    @cached_property
    def costs(self) -> list[float | None]:
        """Each turn's cost, unless a turn inside it states one, so that it counts once."""
        return self._innermost([turn.cost_usd for turn in self.turns])

    @cached_property
    def input_tokens(self) -> list[int | None]:
        """Each turn's input tokens, counted once as `costs` are."""
        return self._innermost([turn.input_tokens for turn in self.turns])

    @cached_property
    def output_tokens(self) -> list[int | None]:
        """Each turn's output tokens, counted once as `costs` are."""
        return self._innermost([turn.output_tokens for turn in self.turns])

    def tokens(self, index: int) -> int:
        """The turn's own tokens, in and out."""
        return (self.input_tokens[index] or 0) + (self.output_tokens[index] or 0)

    def is_model_turn(self, index: int) -> bool:
        """Whether the model took the turn, which a mere wrapper around other turns is not."""
        turn = self.turns[index]
        has_spent = bool(self.tokens(index) or self.costs[index])
        if turn.tool:
            return False
        if turn.role not in _MODEL_ROLES:
            return has_spent and turn.model is not None
        is_wrapper = index in self.children or (turn.role == "agent" and turn.agent is not None)
        return has_spent or not is_wrapper

    def with_inner(self, own: Sequence[N | None]) -> list[N | None]:
        """Each turn's own amount plus those of all the turns inside it."""
        totals = list(own)
        for index in reversed(self.order):
            parent, amount = self.parents[index], totals[index]
            if parent is not None and amount is not None:
                totals[parent] = (totals[parent] or 0) + amount
        return totals

    @cached_property
    def clock_seconds(self) -> list[float | None]:
        """Each turn's part of the time on the clock.

        A moment goes to the innermost turns that were running, in equal parts. A turn with no
        start has its latency, less that of the turns inside it.
        """
        seconds = self._seconds_of_started()
        inside = [0.0] * len(self.turns)
        for index in reversed(self.order):
            turn, parent = self.turns[index], self.parents[index]
            if turn.latency_s is not None and seconds[index] is None:
                seconds[index] = max(0, turn.latency_s - inside[index])
            if parent is not None:
                inside[parent] += inside[index] if turn.latency_s is None else turn.latency_s
        return seconds

    def _seconds_of_started(self) -> list[float | None]:
        seconds: list[float | None] = [None] * len(self.turns)
        events = []
        outer: dict[int | None, int | None] = {None: None}  # the nearest that is on the time line
        for index in self.order:
            turn = self.turns[index]
            outer[index] = outer[self.parents[index]]
            if turn.start_s is not None and turn.latency_s is not None:
                outer[index] = index
                events += [
                    (turn.start_s, False, index),
                    (turn.start_s + turn.latency_s, True, index),
                ]
        running: set[int] = set()
        running_inside: Counter[int | None] = Counter()
        # `earned` is what a turn would have by now, had it been innermost from the start.
        earned = now = 0.0
        innermost_since: dict[int, float] = {}
        for moment, is_end, index in sorted(events):
            if innermost_since:
                earned += (moment - now) / len(innermost_since)
            now = moment
            parent = outer[self.parents[index]]
            running ^= {index}
            running_inside[parent] += -1 if is_end else 1
            for changed in (index, parent):
                if changed is None:
                    continue
                since = innermost_since.pop(changed, earned)
                seconds[changed] = (seconds[changed] or 0) + earned - since
                if changed in running and not running_inside[changed]:
                    innermost_since[changed] = earned
        return seconds

    def _innermost(self, stated: list[N | None]) -> list[N | None]:
        if len(self.children) == 1:
            return stated
        totals = self.with_inner(stated)
        for parent, inner in self.children.items():
            if parent is not None and any(totals[index] for index in inner):
                stated[parent] = None
        return stated


def turn_costs(tree: TurnTree, result: Result) -> list[float | None]:
    """Each turn's own cost. One with only tokens has that share of what no turn states."""
    tokens = (result.input_tokens or 0) + (result.output_tokens or 0)
    if result.cost_usd is None or not tokens:
        return tree.costs
    tokens = max(tokens, sum(map(tree.tokens, tree.order)))
    cost_left = result.cost_usd
    for index, cost in enumerate(tree.costs):
        if cost is not None:
            cost_left -= cost
            tokens -= tree.tokens(index)
    if not tokens or cost_left <= 0:
        return tree.costs
    costs = list(tree.costs)
    for index in tree.order:
        if costs[index] is None and tree.tokens(index):
            costs[index] = tree.tokens(index) * cost_left / tokens
    return costs


class ItemCalls(NamedTuple):
    """One item's part of some `Calls`. Its figures are means over its traced attempts."""

    position: float
    """The item's index in `TurnTotals.items`."""
    attempt: float
    turn: float
    """Where to look: the first such turn of the attempt that spent most on them, from 1."""
    calls: float
    errors: float
    latency: float
    cost: float
    timed: float
    """How many of the calls have a time."""
    duration: float
    """Their times from start to end, whatever ran beside or inside them."""


class Calls(Struct):
    """Totals over the calls to one tool, agent or model, or to any model. None is not recorded."""

    name: str = ""
    key: str = ""
    """What it is known by in every run, and what it is called where its name is withheld."""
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
        """The part of each item that made such a call."""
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
    """What a run's traces add up to: calls by tool, agent and model, and loops."""

    attempts: int = 0
    """How many attempts have a trace."""
    items: list[str] = []
    tools: list[Calls] = []
    agents: list[Calls] = []
    """What each agent spent itself, without the agents that it called."""
    models: list[Calls] = []
    model: Calls | None = None
    """The model's turns that record a time, tokens or a cost."""
    is_cost_shared_out: bool = False
    """Some turns had tokens and no cost, and took that share of their attempt's."""
    latency_s: float = 0.0
    """The time of all the run's attempts, whether or not a turn accounts for it."""
    loops: list[Loop] = []
    looping_attempts: int = 0
    looping_passes: int = 0
    looping_cost_usd: float | None = None
    looping_latency_s: float | None = None
    system_prompt: int = 0
    """A checksum of the system prompt, if all traces that have one share it; else 0."""

    def name_of(self, key: str) -> str:
        """What the tool with that key is called."""
        for tool in self.tools:
            if tool.key == key:
                return tool.name
        return key


def is_look_up(tool: str) -> bool:
    """Whether the name is that of a tool which only reads, thinks or hands over to a person."""
    return _LOOK_UP.match(tool) is not None
