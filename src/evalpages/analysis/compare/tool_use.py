"""Where a run's time and money went, by tool, agent and model, and how that moved."""

from math import fsum
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from evalpages.analysis.compare.comparison import Comparison
from evalpages.model.digest import RunDigest
from evalpages.model.traces import Calls, ItemCalls, TurnTotals

Amount = Literal["latency", "cost"]
Kind = Literal["tool", "agent", "model"]
AMOUNTS: tuple[Amount, ...] = ("latency", "cost")
_MOST_OF_A_RISE = 0.5  # a tool is named as the cause only if it explains this much
_FIGURES = ("calls", "errors", "latency", "cost", "timed", "duration")


class Use(Struct):
    """One tool, agent or model in a run, and how it changed on the items shared with a base."""

    name: str
    """Its name, which is empty for the row of all model calls that stands among the tools."""
    now: Calls
    earlier: dict[str, float] = {}
    later: dict[str, float] = {}
    """Each figure of `ItemCalls`, as a mean for an attempt. Empty without a base that has it."""
    changes: dict[str, float] = {}
    """The change for an attempt in "calls", "errors" and each amount that both runs record."""


def spent(calls: Calls, amount: Amount) -> float | None:
    """The seconds or dollars that the calls took."""
    return calls.latency_s if amount == "latency" else calls.cost_usd


def run_total(run: RunDigest, amount: Amount) -> float | None:
    """The seconds or dollars of all attempts."""
    if amount == "cost":
        return run.spending.total_usd
    if run.turns is None or run.facts.latency_unit_unknown:
        return None
    return run.turns.latency_s


def accounted_share(run: RunDigest, amount: Amount) -> float | None:
    """How much of the total the turns account for."""
    total = run_total(run, amount)
    in_turns = _in_turns(run, amount)
    return in_turns / total if total and in_turns else None


def shared_items(run: RunDigest, base: RunDigest | None) -> set[str]:
    """The items that have a trace in both runs."""
    if not run.turns or not base or not base.turns:
        return set()
    return set(run.turns.items).intersection(base.turns.items)


def uses(run: RunDigest, base: RunDigest | None = None, kind: Kind = "tool") -> list[Use]:
    """Each tool, agent or model: the largest change first or, with no base, the largest part.

    The list is empty if none has a name.
    """
    now = _by_key(run, kind)
    before = _by_key(base, kind) if base else {}
    if not any(now) and not (kind == "tool" and any(before)):
        return []
    shared = shared_items(run, base)
    # A base that names no agent or model did not record them, and they are not new.
    if not shared or not (before or kind == "tool"):
        found = [Use(calls.name, calls) for calls in now.values()]
        return sorted(found, key=lambda use: _size(use.now), reverse=True)
    assert run.turns and base and base.turns
    found = []
    for key in now | before:
        earlier = before.get(key, Calls())
        later = now.get(key, Calls())
        if not key and not (earlier.calls and later.calls):
            # One run did not measure the model's turns, which is not the same as making none.
            if later.calls:
                found.append(Use("", later))
            continue
        use = Use(later.name or earlier.name, later)
        use.earlier = _means(base.turns, earlier, shared)
        use.later = _means(run.turns, later, shared)
        amounts = [amount for amount in AMOUNTS if _is_comparable(earlier, later, amount)]
        for name in ("calls", "errors", *amounts):
            use.changes[name] = use.later[name] - use.earlier[name]
        found.append(use)
    means = {amount: _per_attempt(base, amount) or _per_attempt(run, amount) for amount in AMOUNTS}
    return sorted(found, key=lambda use: _movement(use, means), reverse=True)


def behind_rise(comparison: Comparison, amount: Amount, kind: Kind = "tool") -> Use | None:
    """The tool, agent or model that explains most of a real rise in that amount, if one does."""
    if not comparison.head.turns or not comparison.base.turns:
        return None
    ratio = comparison.ratios[amount]
    if ratio.verdict != "worse":
        return None
    rise = (ratio.mean_after or 0) - (ratio.mean_before or 0)
    found = uses(comparison.head, comparison.base, kind)
    if kind != "tool" and len(found) < 2:
        return None  # the only agent is behind everything
    largest = max(found, key=lambda use: use.changes.get(amount, 0), default=None)
    if largest and largest.changes.get(amount, 0) >= _MOST_OF_A_RISE * rise > 0:
        return largest
    return None


def examples(
    run: RunDigest, base: RunDigest | None, use: Use, kind: Kind
) -> list[tuple[str, ItemCalls]]:
    """The items that made such calls: the largest rise first or, with none, the dearest."""
    assert run.turns
    amount = "cost" if use.now.cost_usd else "latency"
    now = _by_item(run.turns, use.now)
    rises = {}
    if base and base.turns and use.changes.get(amount, 0) > 0:
        before = _by_item(base.turns, _by_key(base, kind).get(use.now.key, Calls()))
        for item in shared_items(run, base) & now.keys():
            rises[item] = getattr(now[item], amount) - getattr(before.get(item), amount, 0)
    ranks = {item: (rises.get(item, 0), getattr(calls, amount)) for item, calls in now.items()}
    return [(item, now[item]) for item in sorted(ranks, key=ranks.__getitem__, reverse=True)]


def _by_key(run: RunDigest, kind: Kind = "tool") -> dict[str, Calls]:
    """The run's calls of that kind. All model calls stand among the tools, with an empty key."""
    if run.turns is None:
        return {}
    named = {"tool": run.turns.tools, "agent": run.turns.agents, "model": run.turns.models}
    found = {calls.key: calls for calls in named[kind]}
    if kind == "tool" and run.turns.model:
        found[""] = run.turns.model
    return found


def _by_item(turns: TurnTotals, calls: Calls) -> dict[str, ItemCalls]:
    return {turns.items[int(each.position)]: each for each in calls.by_item()}


def _means(turns: TurnTotals, calls: Calls, items: set[str]) -> dict[str, float]:
    rows = [row for item, row in _by_item(turns, calls).items() if item in items]
    return {name: fsum(map(attrgetter(name), rows)) / len(items) for name in _FIGURES}


def _is_comparable(earlier: Calls, later: Calls, amount: Amount) -> bool:
    """Whether each run that made the call recorded the amount."""
    return all(spent(calls, amount) is not None for calls in (earlier, later) if calls.calls)


def _in_turns(run: RunDigest, amount: Amount) -> float:
    return sum(spent(calls, amount) or 0 for calls in _by_key(run).values())


def _per_attempt(run: RunDigest, amount: Amount) -> float:
    assert run.turns
    return (run_total(run, amount) or _in_turns(run, amount)) / run.turns.attempts


def _size(calls: Calls) -> tuple[float, float, int]:
    return calls.latency_s or 0, calls.cost_usd or 0, calls.calls


def _movement(use: Use, means: dict[Amount, float]) -> tuple[float, float, float, int]:
    """A sort key for how much a use changed. Time and cost count as shares of an attempt's."""
    shares = [abs(use.changes.get(amount, 0)) / mean for amount, mean in means.items() if mean]
    calls = abs(use.changes.get("calls", 0))
    return max(shares, default=0), calls, abs(use.changes.get("errors", 0)), use.now.calls
