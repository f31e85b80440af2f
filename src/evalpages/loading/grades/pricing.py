"""Estimated cost for attempts that recorded tokens and no cost."""

import re
from datetime import UTC, datetime
from functools import cache

from msgspec import structs

from evalpages.model.measures import MILLION, TOKEN_FIELDS, cost_of
from evalpages.model.run import ModelUse, Result, Run, Turn
from evalpages.model.settings import Price
from evalpages.model.traces import TurnTree

# Small enough to stay in every model's base price tier.
_PROBE_TOKENS = 1000
# Far below any price, and enough to drop the noise of floating point.
_PRICE_DECIMALS = 10
# Gives an undated run the newest listed price, whatever today is.
_UNDATED = datetime(2100, 1, 1, 12, tzinfo=UTC)
# As in openai/gpt-4o or promptfoo's openai:chat:gpt-4o.
_PROVIDER_AND_MODEL = re.compile(r"([^/:]+)[/:](?:(?:chat|messages|responses|completion):)?(.+)")
# As in Inspect's openai/azure/gpt-4o, where a cloud serves the model at its own price.
_CLOUD_AND_MODEL = re.compile(r"[^/:]+/(azure|bedrock|vertex)/(.+)")


def estimate_costs(run: Run, prices: dict[str, Price]) -> None:
    """Price each attempt that has tokens and no cost, so that totals leave out as few as can be."""
    pricer = _Pricer(run, run.date, prices)
    has_estimates = False
    for result in run.results:
        if result.cost_usd is None:
            result.cost_usd = pricer.own_cost(result)
            result.cost_estimated = result.cost_usd is not None
            has_estimates = has_estimates or result.cost_estimated
            if result.cost_estimated and all(turn.cost_usd is None for turn in result.trace):
                for turn, cost in pricer.turn_costs(result):
                    turn.cost_usd = cost
        if result.judge_cost_usd is None:
            result.judge_cost_usd = pricer.judge_cost(result)
            result.judge_cost_estimated = result.judge_cost_usd is not None
    price = pricer.price_of(run.model) if has_estimates else None
    if price:
        rates = structs.asdict(price)
        run.token_prices = {name: rate for name, rate in rates.items() if rate is not None}


def forget_estimates(run: Run, prices: dict[str, Price]) -> None:
    """Undo `estimate_costs`, so that later prices apply. An estimate of the file's own stays."""
    run.token_prices = {}
    if run.is_stored_graded:
        return  # they are all that is left of the prices that it was stored with
    # A date in a file's name may have been settled after the estimate was made.
    for date in (run.date, None):
        pricer = _Pricer(run, date, prices)
        for result in run.results:
            if result.cost_estimated and result.cost_usd == pricer.own_cost(result):
                for turn, cost in pricer.turn_costs(result):
                    if turn.cost_usd == cost:
                        turn.cost_usd = None
                result.cost_usd = None
                result.cost_estimated = False
            if result.judge_cost_estimated and result.judge_cost_usd == pricer.judge_cost(result):
                result.judge_cost_usd = None
                result.judge_cost_estimated = False


class _Pricer:
    """One run's costs by its tokens. A price is looked up only when some attempt needs it."""

    def __init__(self, run: Run, date: datetime | None, prices: dict[str, Price]) -> None:
        self.model = run.model
        self.judge_model = run.judge.model if run.judge else None
        self.price_of = cache(lambda model: _price(model, date, prices))
        self.fee_of = cache(lambda model: _request_fee(model, date, prices))

    def own_cost(self, result: Result) -> float | None:
        """What the attempt cost, with each model at its own price. None if one of them has none."""
        if not result.model_uses:
            return self._cost(self.model, result, requests=result.steps or 1)
        total = 0.0
        for use in result.model_uses:
            cost = use.cost_usd
            if cost is None and (use.input_tokens or use.output_tokens):
                cost = self._cost(use.model, use)
                if cost is None:
                    return None
            total += cost or 0
        return total

    def turn_costs(self, result: Result) -> list[tuple[Turn, float]]:
        """Each model's cost, shared among the turns that name it by what their tokens cost."""
        if not any(turn.model for turn in result.trace):
            return []
        tree = TurnTree(result.trace)
        costs = []
        uses: list[tuple[str | None, float | None]] = [
            (use.model, use.cost_usd or self._cost(use.model, use)) for use in result.model_uses
        ]
        for model, total in uses or [(self.model, result.cost_usd)]:
            price = self.price_of(model)
            if not price or not total:
                continue
            weights = {}
            for index, turn in enumerate(result.trace):
                if (turn.model or self.model) == model and tree.tokens(index):
                    tokens = tree.input_tokens[index] or 0, tree.output_tokens[index] or 0
                    weights[index] = cost_of(price, *tokens)
            whole = sum(weights.values())
            if whole:
                costs += [(result.trace[at], total * part / whole) for at, part in weights.items()]
        return costs

    def judge_cost(self, result: Result) -> float | None:
        """What grading the attempt cost."""
        if not result.judge_input_tokens and not result.judge_output_tokens:
            return None
        price = self.price_of(self.judge_model)
        if price is None:
            return None
        cost = cost_of(price, result.judge_input_tokens or 0, result.judge_output_tokens or 0)
        return cost + self.fee_of(self.judge_model)

    def _cost(self, model: str | None, used: Result | ModelUse, requests: int = 1) -> float | None:
        if not used.input_tokens and not used.output_tokens:
            return None
        price = self.price_of(model)
        if price is None:
            return None
        cost = cost_of(price, *[getattr(used, name) or 0 for name in TOKEN_FIELDS])
        return cost + requests * self.fee_of(model)


def _price(model: str | None, date: datetime | None, prices: dict[str, Price]) -> Price | None:
    """The price in the settings, by full name or without the provider; else the listed one."""
    if model is None:
        return None
    return _own_price(model, prices) or _listed_price(model, date or _UNDATED)


def _request_fee(model: str, date: datetime | None, prices: dict[str, Price]) -> float:
    """What a priced model charges for a request, besides its tokens."""
    if _own_price(model, prices):
        return 0
    return _listed_cost(model, date or _UNDATED)


def _own_price(model: str, prices: dict[str, Price]) -> Price | None:
    own = {name.casefold(): price for name, price in prices.items()}
    full_name = model.casefold()
    short_name = re.split(r"[/:]", full_name)[-1]
    for name in (full_name, short_name):
        if name in own:
            return own[name]
    return None


def _listed_cost(model: str, date: datetime, **tokens: int) -> float:
    """The cost of one request. Raises LookupError for a model that is not listed."""
    from genai_prices import Usage, calc_price  # a second to import

    provider, name = None, model
    prefixed = _CLOUD_AND_MODEL.fullmatch(model) or _PROVIDER_AND_MODEL.fullmatch(model)
    if prefixed:
        provider, name = prefixed.groups()
    found = calc_price(Usage(**tokens), name, provider_id=provider, genai_request_timestamp=date)
    return float(found.total_price)


@cache
def _listed_price(model: str, date: datetime) -> Price | None:
    """A model's price in genai-prices' bundled list.

    One that it lacks, as a local one, has none.
    """

    def per_million(**tokens: int) -> float:
        without_fee = _listed_cost(model, date, **tokens) - _listed_cost(model, date)
        return round(without_fee * MILLION / _PROBE_TOKENS, _PRICE_DECIMALS)

    try:
        price = Price(
            input=per_million(input_tokens=_PROBE_TOKENS),
            output=per_million(output_tokens=_PROBE_TOKENS),
            cache_read=per_million(input_tokens=_PROBE_TOKENS, cache_read_tokens=_PROBE_TOKENS),
            cache_write=per_million(input_tokens=_PROBE_TOKENS, cache_write_tokens=_PROBE_TOKENS),
        )
    except LookupError:
        return None
    if not price.input and not price.output:
        return None
    return price
