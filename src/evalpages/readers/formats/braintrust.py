"""Braintrust: an experiment's events, from its API, its SDK or its export as JSON or CSV."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from evalpages.model import limits
from evalpages.readers import data_frames, file_notices, item_ids, score_scales, scorecards
from evalpages.readers.data_frames import filled, unpacked
from evalpages.readers.fields import (
    Row,
    branch_in,
    dig,
    finite,
    has_keys,
    item_labels,
    recorded,
    total_of,
)
from evalpages.readers.nesting import Step, nested_turns
from evalpages.readers.remarks import Output
from evalpages.readers.source import Source

_SIGNS = ("span_id", "root_span_id", "span_attributes")
# A CSV cell holds these as JSON.
_NESTED = (
    *("input", "output", "expected", "scores", "metadata", "metrics"),
    *("tags", "span_parents", "span_attributes"),
)
# The scorers of autoevals whose names do not say that higher is better.
_BUILT_IN = (
    *("Battle", "ClosedQA", "Humor", "Possible", "Security", "Sql", "Summary", "Translation"),
    *("Moderation", "Levenshtein", "NumericDiff", "JSONDiff", "ListContains"),
)


def matches(source: Source) -> bool:
    """Whether the rows are spans."""
    if has_keys(dig(source.mapping, "events", 0), *_SIGNS):
        return True
    names = data_frames.labels(source)
    return set(_SIGNS) <= set(names) and not data_frames.has_chosen_column(source, names)


def read(source: Source) -> Output:
    """A run for each experiment. An attempt is a root span with all that lies under it."""
    experiments: dict[Any, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for span in _spans(source):
        experiments[filled(span.get("experiment_id"))][span["root_span_id"]].append(span)
    for experiment, traces in experiments.items():
        roots = []
        results = []
        for spans in traces.values():
            root = _root(spans)
            if root:
                roots.append(root)
                results.append(_result(root, spans))
        yield from data_frames.name_items(results)
        notices = []
        if len(roots) < len(traces) or any(map(_is_open, roots)):
            notices = file_notices.unfinished("was exported in part, or before it ended")
        date = min(filter(None, (filled(root.get("created")) for root in roots)), default=None)
        models = {str(dig(root, "metadata", "model") or "") for root in roots}
        yield scorecards.model_facts(models.pop() if len(models) == 1 else None) | {
            "id": item_ids.run_id(date, source.folder_suite, experiment),
            "suite": source.folder_suite,
            "date": date,
            "branch": branch_in(dig(roots, 0, "metadata")),
            "scores": score_scales.of_scorecards(results, _scale),
            "notices": notices,
            "results": results,
        }


def _scale(name: str) -> Row:
    """A score's scale. Braintrust holds every one to 0 to 1, whichever way is better."""
    return score_scales.SHARE if name in _BUILT_IN else {"min": 0, "max": 1}


def _spans(source: Source) -> list[Row]:
    """Each span once: a later page of the API can repeat one in an earlier version."""
    spans: dict[str, Row] = {}
    for row in source.mapping.get("events") or data_frames.rows(source):
        spans.setdefault(row["span_id"], row | {key: unpacked(row.get(key)) for key in _NESTED})
    return sorted(spans.values(), key=lambda span: finite(dig(span, "metrics", "start")) or 0)


def _root(spans: list[Row]) -> Row | None:
    for span in spans:
        if not span["span_parents"]:
            return span
    return None


def _is_open(span: Row) -> bool:
    return bool(dig(span, "metrics", "start")) and not dig(span, "metrics", "end")


def _kind(span: Row) -> Any:
    return dig(span, "span_attributes", "type")


def _seconds(span: Row) -> float | None:
    start = finite(dig(span, "metrics", "start"))
    end = finite(dig(span, "metrics", "end"))
    return recorded(end - start) if start and end else None


def _start(span: Row, root: Row) -> float | None:
    first, start = (finite(dig(each, "metrics", "start")) for each in (root, span))
    return max(0, start - first) if first and start else None


def _is_grading(span: Row, by_id: dict[str, Row]) -> bool:
    """Whether the span is a scorer's, or lies under one."""
    for _ in range(limits.NESTING):
        if _kind(span) == "score" or dig(span, "span_attributes", "purpose") == "scorer":
            return True
        parent = dig(span, "span_parents", 0)
        if parent not in by_id:
            break
        span = by_id[parent]
    return False


def _scorecard(root: Row, spans: list[Row]) -> scorecards.Scorecard:
    crashes = dict(dig(root, "metadata", "scorer_errors") or {})
    given = defaultdict(list)
    reasons = {}
    for span in spans:
        if _kind(span) == "score" and filled(span.get("error")):
            crashes.setdefault(dig(span, "span_attributes", "name"), span["error"])
        for name, score in (span["scores"] or {}).items():
            if finite(score) is not None:
                given[name].append(score)
                reasons[name] = dig(span, "metadata", "rationale")
    card = scorecards.Scorecard()
    for name, scores in given.items():
        if name not in crashes:  # a handler may have logged a 0 for the crash
            card.add(name, fmean(scores), reasons[name])
    for name, message in crashes.items():
        card.crash(name, message)
    return card


def _result(root: Row, spans: list[Row]) -> Row:
    by_id = {span["span_id"]: span for span in spans}
    judge_calls: list[Row] = []
    calls: list[Row] = []
    turns = {}
    latency = None  # the root's own time includes the scoring
    for span in spans:
        kind = _kind(span)
        if _is_grading(span, by_id):
            if kind == "llm":
                judge_calls.append(span)
        elif kind == "task" and latency is None:
            latency = _seconds(span)
        elif kind in ("llm", "tool"):
            turns[span["span_id"]] = _turn(span) | {"start_s": _start(span, root)}
            if kind == "llm":
                calls.append(span)
    steps = [Step(key, dig(span, "span_parents", 0), turns.get(key)) for key, span in by_id.items()]
    return _scorecard(root, spans).outcome(root.get("error")) | {
        **item_labels({"tags": root["tags"], "category": dig(root, "metadata", "category")}),
        "input": root["input"],
        "output": root["output"],
        "expected": root["expected"],
        "latency_s": latency,
        "cost_usd": total_of(calls, "metrics", "estimated_cost"),
        "input_tokens": total_of(calls, "metrics", "prompt_tokens"),
        "output_tokens": total_of(calls, "metrics", "completion_tokens"),
        "cache_read_tokens": total_of(calls, "metrics", "prompt_cached_tokens"),
        "judge_input_tokens": total_of(judge_calls, "metrics", "prompt_tokens"),
        "judge_output_tokens": total_of(judge_calls, "metrics", "completion_tokens"),
        "steps": len(calls) or None,
        "trace": nested_turns(steps),
    }


def _turn(span: Row) -> Row:
    turn = {"latency_s": _seconds(span), "error": filled(span.get("error"))}
    if _kind(span) == "llm":
        content = dig(span, "output", 0, "message", "content") or span["output"]
        return turn | {
            "role": "assistant",
            "content": content,
            "model": item_ids.without_home(dig(span, "metadata", "model")),
            "cost_usd": recorded(dig(span, "metrics", "estimated_cost")),
            "input_tokens": recorded(dig(span, "metrics", "prompt_tokens")),
            "output_tokens": recorded(dig(span, "metrics", "completion_tokens")),
        }
    tool = dig(span, "span_attributes", "name")
    call = {"role": "tool", "tool": tool, "arguments": span["input"], "content": span["output"]}
    return turn | call
