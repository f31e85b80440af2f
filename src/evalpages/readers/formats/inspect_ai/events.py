"""What only an Inspect sample's events tell: who made each call, what it used, and what raised."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from evalpages.readers import item_ids
from evalpages.readers.fields import Row, dig, total, total_of

# How a text points to a long one that the sample stores once.
_ATTACHMENT = "attachment://"


def walk_events(events: Any) -> Iterator[tuple[Row, bool]]:
    """Each event, and whether it is part of scoring. Older logs have steps for spans, and nest."""
    scorer_spans = set()
    in_scorer_step = False
    for event in events or []:
        kind = event.get("event")
        is_scorer = event.get("type") in ("scorer", "scorers")
        if kind == "span_begin" and (is_scorer or event.get("parent_id") in scorer_spans):
            scorer_spans.add(event["id"])
        elif kind == "step" and is_scorer:
            in_scorer_step = event.get("action") == "begin"
        in_scorer = in_scorer_step or event.get("span_id") in scorer_spans
        yield event, in_scorer
        for inner, _ in walk_events(event.get("events")):
            yield inner, in_scorer


def is_scorer_error(sample: Row) -> bool:
    """Whether the sample's first error came after a scorer began, and before it gave a score."""
    if not sample.get("error") or "CancelledError" in str(dig(sample, "error", "message")):
        return False
    is_scoring = False
    for event in sample.get("events") or []:
        kind = event.get("event")
        if kind == "error":
            break
        if kind == "score":
            is_scoring = False
        elif kind in ("span_begin", "step") and event.get("type") == "scorer":
            is_scoring = is_scoring or event.get("action") != "end"
    return is_scoring


def with_attachments(value: Any, sample: Row) -> Any:
    """The value, with each pointer to an attachment replaced by its text."""
    if isinstance(value, dict):
        return {key: with_attachments(member, sample) for key, member in value.items()}
    if isinstance(value, list):
        return [with_attachments(member, sample) for member in value]
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return dig(sample, "attachments", value.removeprefix(_ATTACHMENT)) or value
    return value


# Tokens and cost, with the graders' share set apart


class Usage:
    """Reads a log's samples in turn, and remembers which models graded them."""

    def __init__(self, model: str) -> None:
        self.model = model
        self.judges: dict[str, Any] = {}
        """Each grader model's temperature."""

    def of_sample(self, sample: Row) -> Row:
        """The token and cost fields of a sample's result."""
        solving, judging = self._usage_in_events(sample)
        # Events stand in where `model_usage` is empty, or merges a model's answers and grading.
        for model, usage in (sample.get("model_usage") or {}).items():
            if model in judging:
                continue
            if model == self.model or model in solving:
                solving[model] = [usage]
            else:
                judging[model] = [usage]
                self.judges.setdefault(model, None)
        fields = self._solver_fields(solving)
        judge_fields = usage_fields(list(chain.from_iterable(judging.values())))
        for key in ("input_tokens", "output_tokens", "cost_usd"):
            fields[f"judge_{key}"] = judge_fields[key]
        return fields

    def _solver_fields(self, solving: dict[str, list[Row]]) -> Row:
        fields = usage_fields(solving.get(self.model, []))
        uses = []
        for model, usages in solving.items():
            use = usage_fields(usages)
            if any(use.values()):
                uses.append(use | {"model": item_ids.without_home(model)})
        if all(use["model"] == item_ids.without_home(self.model) for use in uses):
            return fields
        sums: Row = {key: total_of(uses, key) for key in fields}
        # A part of the cost must not pass for the whole. Pricing adds up the uses.
        if not all(use["cost_usd"] for use in uses):
            sums["cost_usd"] = None
        return sums | {"model_uses": uses}

    def _usage_in_events(self, sample: Row) -> tuple[dict[str, list[Row]], dict[str, list[Row]]]:
        """The usage of each model's calls: those of the solver, and those of scorers."""
        solving: dict[str, list[Row]] = defaultdict(list)
        judging: dict[str, list[Row]] = defaultdict(list)
        for event, in_scorer in walk_events(sample.get("events")):
            if event.get("event") != "model":
                continue
            if in_scorer:
                self.judges[event["model"]] = dig(event, "config", "temperature")
            if event.get("cache") == "read":
                continue  # answered from Inspect's own cache, for nothing
            usage = dig(event, "output", "usage") or {}
            if in_scorer:
                judging[event["model"]].append(usage)
            else:
                solving[event["model"]].append(usage)
        return solving, judging


def usage_fields(usages: list[Row]) -> Row:
    """The tokens and cost of some calls, as a result's fields."""

    def summed(key: str) -> float:
        return total(usage.get(key) for usage in usages) or 0

    given = summed("input_tokens")
    answer = summed("output_tokens")
    reasoning = summed("reasoning_tokens")
    cache_read = summed("input_tokens_cache_read")
    cache_write = summed("input_tokens_cache_write")
    # Versions and providers differ on whether the counts include cached and reasoning tokens.
    # The total always does, so it tells.
    stated_total = summed("total_tokens")
    cached = cache_read + cache_write
    uncounted = stated_total - given - answer
    includes_cached = cached <= given and uncounted in (0, reasoning) and uncounted != cached
    if not includes_cached:
        given += cached
    if stated_total == given + answer + reasoning:
        answer += reasoning
    return {
        "input_tokens": given or None,
        "output_tokens": answer or None,
        "cache_read_tokens": cache_read or None,
        "cache_write_tokens": cache_write or None,
        "cost_usd": summed("total_cost") or None,
    }
