"""Where a run's time and money went, by tool and model call, and how that moved."""

from typing import Literal

from msgspec import Struct

from evalpages.analysis.compare.comparison import Comparison
from evalpages.model.digest import RunDigest
from evalpages.model.turn_totals import Calls

Amount = Literal["latency", "cost"]
AMOUNTS: tuple[Amount, ...] = ("latency", "cost")
_MOST_OF_A_RISE = 0.5  # a tool is named as the cause only if it explains this much


class Use(Struct):
    """One tool, or the model, in a run and in its base. Changes are per traced attempt."""

    name: str
    """Empty for the model."""
    now: Calls
    before: Calls | None = None
    """None without a base that has traces."""
    changes: dict[str, float] = {}
    """Of "calls", "errors" and each amount that both runs record."""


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
    """How much of the total the turns account for. Calls made side by side can take it past 1."""
    total = run_total(run, amount)
    in_turns = _in_turns(run, amount)
    return in_turns / total if total and in_turns else None


def uses(run: RunDigest, base: RunDigest | None = None) -> list[Use]:
    """The largest change first or, with no base, the largest part. Empty without tools."""
    now = _by_key(run)
    before = _by_key(base) if base else {}
    if not any(now) and not any(before):
        return []
    if not run.turns or not base or not base.turns:
        found = [Use(calls.name, calls) for calls in now.values()]
        return sorted(found, key=lambda use: _size(use.now), reverse=True)
    found = []
    for key in now | before:
        earlier = before.get(key, Calls())
        later = now.get(key, Calls())
        if not key and not (earlier.calls and later.calls):
            # One run did not measure the model's turns, which is not the same as making none.
            if later.calls:
                found.append(Use("", later))
            continue
        use = Use(later.name or earlier.name, later, earlier)
        figures: dict[str, tuple[float, float]] = {
            "calls": (earlier.calls, later.calls),
            "errors": (earlier.errors, later.errors),
        }
        for amount in AMOUNTS:
            if _is_comparable(earlier, later, amount):
                figures[amount] = spent(earlier, amount) or 0, spent(later, amount) or 0
        use.changes = {}
        for name, (old, new) in figures.items():
            use.changes[name] = new / run.turns.attempts - old / base.turns.attempts
        found.append(use)
    means = {amount: _per_attempt(base, amount) or _per_attempt(run, amount) for amount in AMOUNTS}
    return sorted(found, key=lambda use: _movement(use, means), reverse=True)


def behind_rise(comparison: Comparison, amount: Amount) -> Use | None:
    """The tool, or the model, that explains most of a real rise in that amount."""
    if not comparison.head.turns or not comparison.base.turns:
        return None
    ratio = comparison.ratios[amount]
    if ratio.verdict != "worse":
        return None
    rise = (ratio.mean_after or 0) - (ratio.mean_before or 0)
    found = uses(comparison.head, comparison.base)
    largest = max(found, key=lambda use: use.changes.get(amount, 0), default=None)
    if largest and largest.changes.get(amount, 0) >= _MOST_OF_A_RISE * rise:
        return largest
    return None


def _by_key(run: RunDigest) -> dict[str, Calls]:
    """The model's key is empty."""
    if run.turns is None:
        return {}
    found = {tool.key: tool for tool in run.turns.tools}
    if run.turns.model:
        found[""] = run.turns.model
    return found


def _is_comparable(earlier: Calls, later: Calls, amount: Amount) -> bool:
    """Each run that made the call recorded the amount."""
    return all(spent(calls, amount) is not None for calls in (earlier, later) if calls.calls)


def _in_turns(run: RunDigest, amount: Amount) -> float:
    return sum(spent(calls, amount) or 0 for calls in _by_key(run).values())


def _per_attempt(run: RunDigest, amount: Amount) -> float:
    assert run.turns
    return (run_total(run, amount) or _in_turns(run, amount)) / run.turns.attempts


def _size(calls: Calls) -> tuple[float, float, int]:
    return calls.latency_s or 0, calls.cost_usd or 0, calls.calls


def _movement(use: Use, means: dict[Amount, float]) -> tuple[float, float, float, int]:
    """Time and cost as shares of an attempt's, so that the two can be set side by side."""
    shares = [abs(use.changes.get(amount, 0)) / mean for amount, mean in means.items() if mean]
    calls = abs(use.changes.get("calls", 0))
    return max(shares, default=0), calls, abs(use.changes.get("errors", 0)), use.now.calls
