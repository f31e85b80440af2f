"""Where time and money went, and an agent's loops, in words."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from evalpages.analysis.compare import tool_use
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.tool_use import Amount, Kind, Use
from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import count, dollars, percent, seconds, trimmed
from evalpages.outputs.wording.phrases import Quote

_NOUNS = {"latency": "time", "cost": "cost"}
_TEXTS: dict[str, Callable[[float], str]] = {"latency": seconds, "cost": dollars}
_MODEL = "Model calls"
_SINGULARS = {"calls": "call", "errors": "error"}
_UNSEEN = 1e-9  # a change that only floating point made


class ToolRow(NamedTuple):
    """The cells of one tool, agent or model. A change is per attempt, and may be empty."""

    name: str
    calls: str
    errors: str
    time: str
    cost: str
    tokens: str
    change: str


HEADINGS = ("Tool", "Calls", "Errors", "Time", "Cost", "Tokens", "Change per attempt")


def rows(run: RunDigest, base: RunDigest | None, kind: Kind = "tool") -> list[ToolRow]:
    """A row for each of that kind, the largest change first."""
    return [row(run, use) for use in tool_use.uses(run, base, kind)]


def row(run: RunDigest, use: Use) -> ToolRow:
    """The cells of one tool, agent or model."""
    return ToolRow(
        name=use.name or _MODEL,
        calls=f"{use.now.calls:,}",
        errors=f"{use.now.errors:,}",
        time=_with_share(run, use, "latency"),
        cost=_with_share(run, use, "cost"),
        tokens=f"{use.now.tokens:,}" if use.now.tokens else "",
        change=_changes(use),
    )


def _with_share(run: RunDigest, use: Use, amount: Amount) -> str:
    spent = tool_use.spent(use.now, amount)
    if spent is None:
        return ""
    total = tool_use.run_total(run, amount)
    if not total or spent > total + _UNSEEN:
        return _TEXTS[amount](spent)
    return f"{_TEXTS[amount](spent)} ({_share(spent / total)})"


def _share(share: float) -> str:
    return percent(min(1, round(share, 9)))


def _changes(use: Use) -> str:
    parts = []
    for name in ("latency", "cost", "calls", "errors"):
        change = use.changes.get(name, 0)
        if abs(change) < _UNSEEN:
            continue
        sign = "+" if change > 0 else "-"
        if name in _TEXTS:
            parts.append(sign + _TEXTS[name](abs(change)))
        elif trimmed(abs(change)) != "0":
            size = trimmed(abs(change))
            noun = _SINGULARS[name] if size == "1" else name
            parts.append(f"{sign}{size} {noun}")
    return ", ".join(parts)


def accounted(run: RunDigest) -> str:
    """How much of the run's totals the rows explain."""
    if run.turns is None:
        return ""
    sentences = []
    shares = []
    for amount in tool_use.AMOUNTS:
        share = tool_use.accounted_share(run, amount)
        if share is None:
            continue
        if round(share, 2) > 1:
            sentences.append(f"The turns add up to {share:.0%} of the attempts' {_NOUNS[amount]}.")
        else:
            shares.append(f"{_share(share)} of the {_NOUNS[amount]}")
    if shares:
        sentences.insert(0, f"These calls account for {' and '.join(shares)}.")
    if run.turns.is_cost_shared_out:
        sentences.append("A call with tokens and no cost has that share of its attempt's cost.")
    attempts = sum(map(len, run.attempts))
    if run.turns.attempts < attempts:
        sentences.append(f"{run.turns.attempts:,} of {attempts:,} attempts have a trace.")
    return " ".join(sentences)


def rises(comparison: Comparison, quote: Quote = str, is_cost_told: bool = False) -> list[str]:
    """A sentence for each real rise in time or cost with one cause, and for new loops."""
    sentences = []
    for amount in tool_use.AMOUNTS:
        agent = tool_use.behind_rise(comparison, amount, "agent")
        use = tool_use.behind_rise(comparison, amount)
        if agent and not (use and use.name):  # it says more than "the model's calls"
            who, how = f"the agent {quote(agent.name)}", _per_attempt(agent, amount)
        elif use:
            who = f"the tool {quote(use.name)}" if use.name else "the model's calls"
            how = _how_it_rose(use, amount)
        else:
            continue
        rise = (comparison.ratios[amount].ratio or 1) - 1
        start = f"{amount.capitalize()} rose {rise:.0%}, mostly in {who}"
        if amount == "cost" and is_cost_told:  # a second figure would seem to be a second rise
            start = f"Cost rose mostly in {who}"
        sentences.append(f"{start}: {how}.")
    before, after = comparison.base.turns, comparison.head.turns
    if sentences and before and after and after.looping_attempts > before.looping_attempts:
        looped = count(after.looping_attempts, "attempt")
        sentences.append(f"{looped} looped, against {before.looping_attempts:,} before.")
    return sentences


def _per_attempt(use: Use, amount: Amount) -> str:
    if not use.earlier["calls"]:
        return "it was not called before"
    text = _TEXTS[amount]
    return f"{text(use.later[amount])} an attempt, up from {text(use.earlier[amount])}"


def _how_it_rose(use: Use, amount: Amount) -> str:
    """A clause on whichever grew more: the number of calls, or what each takes."""
    spent, measured = ("duration", "timed") if amount == "latency" else ("cost", "calls")
    if not use.earlier[measured]:
        return _per_attempt(use, amount)
    each_before = use.earlier[spent] / use.earlier[measured]
    each_now = use.later[spent] / use.later[measured]
    calls_before, calls_now = use.earlier["calls"], use.later["calls"]
    if each_now <= each_before and calls_now <= calls_before:  # fewer of them ran at once
        return _per_attempt(use, amount)
    if each_now * calls_before >= calls_now * each_before:
        return f"{_TEXTS[amount](each_now)} a call, up from {_TEXTS[amount](each_before)}"
    return f"{trimmed(calls_now, 1)} calls an attempt, up from {trimmed(calls_before, 1)}"


def loops(run: RunDigest, base: RunDigest | None, quote: Quote = str) -> str:
    """How many attempts looped, on which call and at what cost; empty when none did."""
    turns = run.turns
    if turns is None or not turns.loops:
        return ""
    by_tool = Counter(loop.tool_key for loop in turns.loops)
    [(commonest, _)] = by_tool.most_common(1)
    call = f"a call to {quote(turns.name_of(commonest))}"
    if len(by_tool) > 1:
        call = f"a call, most often to {quote(turns.name_of(commonest))},"
    looped = f"{turns.looping_attempts:,} of {count(turns.attempts, 'attempt')}"
    sentences = [f"{looped} repeated {call} three times or more, with the same response."]
    took = []
    spent = {"latency": turns.looping_latency_s, "cost": turns.looping_cost_usd}
    for amount in tool_use.AMOUNTS:
        part, total = spent[amount], tool_use.run_total(run, amount)
        if part and total:
            took.append(f"{_TEXTS[amount](part)} ({_share(part / total)} of the {_NOUNS[amount]})")
    if took:
        who = "It" if turns.looping_attempts == 1 else "They"
        sentences.append(f"{who} took {' and '.join(took)}.")
    if turns.looping_passes:
        sentences.append(f"{turns.looping_passes:,} passed all the same.")
    if base and base.turns:
        earlier = base.turns.looping_attempts
        before = f"{earlier:,} of {base.turns.attempts:,}" if earlier else "none"
        sentences.append(f"In the baseline, {before} looped.")
    return " ".join(sentences)
