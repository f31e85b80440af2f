"""An amount's values in two runs, made fit to compare.

A list price can be twice what a team pays, and a bare 1830 can be seconds or milliseconds. So a
change in how a number was obtained must not read as a change in the number.
"""

from msgspec import convert

from evalpages.model.digest import RunDigest
from evalpages.model.measures import COST, TOKEN_FIELDS, cost_of
from evalpages.model.settings import Price


def make_alike(
    name: str,
    before: list[float | None],
    after: list[float | None],
    base: RunDigest,
    head: RunDigest,
) -> None:
    """Change both lists, of the head's items, so that no estimate faces a recorded value."""
    doubtful = {}
    for run in (base, head):
        doubtful[run] = {run.ids[position] for position in run.doubtful(name)}
    if not any(doubtful.values()):
        return
    for position, item in enumerate(head.ids):
        if before[position] is None or after[position] is None:
            continue
        was_doubtful = item in doubtful[base]
        if was_doubtful != (item in doubtful[head]):
            pair = _alike_values(name, item, base, head, was_doubtful)
            before[position], after[position] = pair


def _alike_values(
    name: str, item: str, base: RunDigest, head: RunDigest, base_is_doubtful: bool
) -> tuple[float | None, float | None]:
    """An item's values before and now, where just one is an estimate or lacks a unit.

    Costs of one model are both taken from their tokens at one price. Anything else is left out.
    """
    prices = base.facts.token_prices if base_is_doubtful else head.facts.token_prices
    if name != COST.name or not prices or base.facts.model != head.facts.model:
        return None, None
    price = convert(prices, Price)
    return _by_tokens(base, item, price), _by_tokens(head, item, price)


def _by_tokens(run: RunDigest, item: str, price: Price) -> float | None:
    tokens = []
    for column in TOKEN_FIELDS:
        if column in run.columns:
            tokens.append(run.value_at(column, item) or 0)
        else:
            tokens.append(0)
    if not any(tokens):
        return None
    return cost_of(price, *tokens)
