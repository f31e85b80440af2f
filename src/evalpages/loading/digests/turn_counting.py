"""A run's traces reduced to totals by tool, agent and model, and its loops."""

import hashlib
import zlib
from array import array
from collections import defaultdict
from functools import lru_cache

from msgspec import Struct

from evalpages.loading.diagnosis.attribution import repeated_turns
from evalpages.model.attempts import ERRORED, FAILED, outcome_of
from evalpages.model.run import Result, RunFacts
from evalpages.model.text import shorten
from evalpages.model.traces import Calls, ItemCalls, Loop, TurnTotals, TurnTree, turn_costs

_MOST_NAMES = 100  # a model that invents names could make any number
_NAME_CHARS = 80  # to fit a table's cell


class _Sum(Struct):
    """What one attempt spent on one tool, agent or model."""

    first_turn: int
    calls: int = 0
    errors: int = 0
    latency_s: float | None = None
    cost_usd: float | None = None
    tokens: int = 0
    timed: int = 0
    duration_s: float = 0.0


class _Tally:
    """The calls of one kind, by name, gathered an attempt and then an item at a time."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.totals: dict[str, Calls] = {}
        self._of_item: dict[str, dict[int, _Sum]] = defaultdict(dict)
        self._packed: dict[str, array[float]] = defaultdict(lambda: array("d"))

    def sum_for(self, name: str, attempt: int, turn: int) -> _Sum:
        """The attempt's sum for that name, which starts at `turn` if it is new."""
        if name not in self.totals and len(self.totals) >= _MOST_NAMES:
            name = f"other {self.kind}s"
        if name not in self.totals:
            key = _key_of(self.kind, name) if name else ""
            self.totals[name] = Calls(shorten(name, _NAME_CHARS), key)
        sums = self._of_item[name]
        if attempt not in sums:
            sums[attempt] = _Sum(turn)
        return sums[attempt]

    def end_item(self, position: int, attempts: list[Result], traced: int) -> None:
        """Add the item's sums to the totals, and keep its own figures."""
        for name, sums in self._of_item.items():
            total = self.totals[name]
            figures = []
            for number, each in sums.items():
                total.is_in_failure |= outcome_of(attempts[number - 1]) in (FAILED, ERRORED)
                total.calls += each.calls
                total.errors += each.errors
                total.tokens += each.tokens
                total.latency_s = _plus(total.latency_s, each.latency_s)
                total.cost_usd = _plus(total.cost_usd, each.cost_usd)
                spent = each.latency_s or 0, each.cost_usd or 0
                figures.append((each.calls, each.errors, *spent, each.timed, each.duration_s))
            means = [sum(column) / traced for column in zip(*figures, strict=True)]
            dearest, largest = max(sums.items(), key=lambda pair: _size(pair[1]))
            self._packed[name].extend(ItemCalls(position, dearest, largest.first_turn, *means))
        self._of_item.clear()

    def finished(self) -> list[Calls]:
        """The totals, the most called first."""
        for name, calls in self.totals.items():
            calls.packed_items = self._packed[name].tobytes()
        return sorted(self.totals.values(), key=lambda calls: (-calls.calls, calls.key))


class _Counter:
    """A run's tallies, filled from one trace after another."""

    def __init__(self, facts: RunFacts) -> None:
        self.facts = facts
        self.tools = _Tally("tool")
        self.agents = _Tally("agent")
        self.models = _Tally("model")
        self.any_model = _Tally("model")
        self.is_cost_shared_out = False

    def add(self, result: Result, attempt: int) -> None:
        """Add one attempt's turns to the tallies."""
        tree = TurnTree(result.trace)
        costs = turn_costs(tree, result)
        self.is_cost_shared_out |= costs != tree.costs
        seconds = self._seconds(tree, result)
        for index in tree.order:
            turn = result.trace[index]
            for total, is_call in self._sums_for(tree, index, attempt):
                total.calls += is_call
                total.errors += bool(turn.error and is_call)
                total.tokens += tree.tokens(index)
                total.latency_s = _plus(total.latency_s, seconds[index])
                total.cost_usd = _plus(total.cost_usd, costs[index])
                if is_call and turn.latency_s is not None:
                    total.timed += 1
                    total.duration_s += turn.latency_s

    def _sums_for(self, tree: TurnTree, index: int, attempt: int) -> list[tuple[_Sum, bool]]:
        """Each sum that the turn belongs in, and whether it counts as a call there."""
        turn, number = tree.turns[index], index + 1
        sums = []
        is_measured = tree.tokens(index) or turn.latency_s is not None or turn.cost_usd is not None
        if turn.tool:
            sums.append((self.tools.sum_for(turn.tool, attempt, number), True))
        elif is_measured and tree.is_model_turn(index):
            sums.append((self.any_model.sum_for("", attempt, number), True))
            if turn.model:
                sums.append((self.models.sum_for(turn.model, attempt, number), True))
        agent = tree.agents[index]
        if agent:
            sums.append((self.agents.sum_for(agent, attempt, number), index in tree.handovers))
        return sums

    def _seconds(self, tree: TurnTree, result: Result) -> list[float | None]:
        """Each turn's seconds.

        Turns that add up to more than their attempt ran at once, and share its time.
        """
        total = sum(filter(None, tree.clock_seconds))
        if not result.latency_s or total <= result.latency_s or self.facts.latency_unit_unknown:
            return tree.clock_seconds
        return [own and own * result.latency_s / total for own in tree.clock_seconds]


def turn_totals(items: list[list[Result]], facts: RunFacts) -> TurnTotals | None:
    """What a run's traces add up to, by tool, agent and model. None when it has no trace."""
    totals = TurnTotals()
    counter = _Counter(facts)
    prompts = set()
    named_models = {facts.model}
    for attempts in items:
        traced = 0
        for number, result in enumerate(attempts, 1):
            totals.latency_s += result.latency_s or 0
            if not result.trace:
                continue
            traced += 1
            counter.add(result, number)
            _add_loop(result, number, totals)
            named_models.update(use.model for use in result.model_uses)
            if result.trace[0].role == "system":
                prompts.add(result.trace[0].content or "")
        if traced:
            for tally in (counter.tools, counter.agents, counter.models, counter.any_model):
                tally.end_item(len(totals.items), attempts, traced)
            totals.items.append(attempts[0].id)
            totals.attempts += traced
    if not totals.attempts:
        return None
    if len(prompts) == 1:
        totals.system_prompt = zlib.crc32(prompts.pop().encode()) | 1
    totals.is_cost_shared_out = counter.is_cost_shared_out
    totals.tools = counter.tools.finished()
    totals.agents = counter.agents.finished()
    totals.models = counter.models.finished()
    totals.model = next(iter(counter.any_model.finished()), None)
    for model in totals.models:
        model.is_named_outside = model.name in named_models
    return totals


@lru_cache(maxsize=1024)
def _key_of(kind: str, name: str) -> str:
    return f"{kind}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _size(spent: _Sum) -> tuple[float, float]:
    return spent.cost_usd or 0, spent.latency_s or 0


def _add_loop(result: Result, attempt: int, totals: TurnTotals) -> None:
    repeats = repeated_turns(result.trace)
    if not repeats:
        return
    totals.looping_attempts += 1
    totals.looping_passes += bool(result.passed)
    totals.looping_cost_usd = _plus(totals.looping_cost_usd, result.cost_usd)
    totals.looping_latency_s = _plus(totals.looping_latency_s, result.latency_s)
    if not totals.loops or totals.loops[-1].item != result.id:
        key = _key_of("tool", result.trace[repeats[0] - 1].tool or "")
        totals.loops.append(Loop(result.id, attempt, repeats[1], len(repeats), key))


def _plus(total: float | None, amount: float | None) -> float | None:
    if amount is None:
        return total
    return (total or 0) + amount
