"""A run's traces reduced to totals by tool, and its loops."""

import hashlib
import zlib
from functools import lru_cache

from evalpages.loading.diagnosis.repeats import repeated_turns
from evalpages.model.attempts import ERRORED, FAILED, outcome_of
from evalpages.model.excerpts import shorten
from evalpages.model.run import Result, Turn
from evalpages.model.turn_totals import Calls, Loop, TurnTotals

_MOST_TOOLS = 100  # a model that invents names could make any number
_NAME_CHARS = 80  # to fit a table's cell
_OTHER_TOOLS = "other tools"


def turn_totals(items: list[list[Result]]) -> TurnTotals | None:
    """None when no attempt has a trace."""
    totals = TurnTotals()
    tools: dict[str, Calls] = {}
    prompts = set()
    for attempts in items:
        for number, result in enumerate(attempts, 1):
            totals.latency_s += result.latency_s or 0
            if not result.trace:
                continue
            totals.attempts += 1
            _add_turns(result, tools, totals)
            _add_loop(result, number, totals)
            if result.trace[0].role == "system":
                prompts.add(result.trace[0].content or "")
    if not totals.attempts:
        return None
    if len(prompts) == 1:
        totals.system_prompt = zlib.crc32(prompts.pop().encode()) | 1
    totals.tools = sorted(tools.values(), key=lambda tool: (-tool.calls, tool.key))
    return totals


@lru_cache(maxsize=1024)
def _key_of(tool: str) -> str:
    return f"tool-{hashlib.sha256(tool.encode()).hexdigest()[:8]}"


def _add_turns(result: Result, tools: dict[str, Calls], totals: TurnTotals) -> None:
    has_failed = outcome_of(result) in (FAILED, ERRORED)
    token_cost = _cost_per_token(result)
    for turn in result.trace:
        tokens = _tokens(turn)
        is_measured = tokens or turn.latency_s is not None or turn.cost_usd is not None
        if turn.tool:
            calls = _calls_to(turn.tool, tools)
            calls.is_in_failure |= has_failed
        elif is_measured and turn.role in ("assistant", "model", "ai", "agent", None):
            calls = totals.model = totals.model or Calls()
        else:
            continue
        calls.calls += 1
        calls.errors += bool(turn.error)
        calls.tokens += tokens
        calls.timed += turn.latency_s is not None
        calls.latency_s = _plus(calls.latency_s, turn.latency_s)
        cost = turn.cost_usd
        if cost is None and tokens and token_cost:
            cost = tokens * token_cost
            totals.is_cost_shared_out = True
        calls.cost_usd = _plus(calls.cost_usd, cost)


def _calls_to(tool: str, tools: dict[str, Calls]) -> Calls:
    if tool not in tools and len(tools) >= _MOST_TOOLS:
        tool = _OTHER_TOOLS
    if tool not in tools:
        tools[tool] = Calls(shorten(tool, _NAME_CHARS), _key_of(tool))
    return tools[tool]


def _cost_per_token(result: Result) -> float | None:
    """The part of the attempt's cost that no turn states, over the tokens that are left."""
    if result.cost_usd is None or not _tokens(result):
        return None
    cost = result.cost_usd
    tokens = max(_tokens(result), sum(map(_tokens, result.trace)))
    for turn in result.trace:
        if turn.cost_usd is not None:
            cost -= turn.cost_usd
            tokens -= _tokens(turn)
    return cost / tokens if tokens and cost > 0 else None


def _add_loop(result: Result, attempt: int, totals: TurnTotals) -> None:
    repeats = repeated_turns(result.trace)
    if not repeats:
        return
    totals.looping_attempts += 1
    totals.looping_passes += bool(result.passed)
    totals.looping_cost_usd = _plus(totals.looping_cost_usd, result.cost_usd)
    totals.looping_latency_s = _plus(totals.looping_latency_s, result.latency_s)
    if not totals.loops or totals.loops[-1].item != result.id:
        key = _key_of(result.trace[repeats[0] - 1].tool or "")
        totals.loops.append(Loop(result.id, attempt, repeats[1], len(repeats), key))


def _tokens(used: Result | Turn) -> int:
    return (used.input_tokens or 0) + (used.output_tokens or 0)


def _plus(total: float | None, amount: float | None) -> float | None:
    if amount is None:
        return total
    return (total or 0) + amount
