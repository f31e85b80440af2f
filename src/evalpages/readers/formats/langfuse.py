"""Langfuse: exports of observations or traces, a trace's download, and answers of its API."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.parsing import dates, values
from evalpages.readers import data_frames, item_ids, scorecards
from evalpages.readers.data_frames import filled
from evalpages.readers.fields import Row, dig, recorded, seconds_between, total, total_of
from evalpages.readers.formats import langfuse_traces
from evalpages.readers.interface import Source
from evalpages.readers.nesting import SPAN_ROLE, Step, nested_turns, seconds_after
from evalpages.readers.remarks import Output

# How the experiment runner starts the output of a task that raised.
_CRASH = "Error: "
_MORE_PAGES = "This is one page of Langfuse's answer. Save the items of all pages as one list."


def matches(source: Source) -> bool:
    """Whether the file holds traces, or the observations that make them up."""
    return langfuse_traces.holds_traces(source)


def read(source: Source) -> Output:
    """A run for each run of an experiment, or one of all the traces."""
    by_run = _by_run(langfuse_traces.traces(source))
    notices = []
    if langfuse_traces.has_more_pages(source):
        notices.append(Notice("missing_results", _MORE_PAGES))
    for name, traces in by_run.items():
        results = [_result(trace) for trace in traces]
        if len(by_run) == 1:
            _require_scores(source, traces, results)
        _name_crashes(results)
        yield from data_frames.name_items(results)
        experiments = [dig(trace, "metadata", "experiment_name") for trace in traces]
        suite = item_ids.suite_name(source, *dict.fromkeys(experiments))
        releases = {filled(trace.get("release")) for trace in traces}
        date = min(trace["timestamp"] for trace in traces)
        yield {
            "id": item_ids.run_id(date, suite, name),
            "suite": suite,
            "title": name,
            "date": date,
            "version": releases.pop() if len(releases) == 1 else None,
            "notices": notices,
            "scores": scorecards.scales(results),
            "results": results,
        }


def _by_run(traces: list[Row]) -> dict[str | None, list[Row]]:
    """A crashed task's trace lacks the run's name, so it joins the run that is nearest in time."""
    named = [(dates.moment(trace["timestamp"]), trace["run"]) for trace in traces if trace["run"]]
    by_run = defaultdict(list)
    for trace in traces:
        name = trace["run"]
        if named and _is_nameless_crash(trace):
            moment = dates.moment(trace["timestamp"])
            _, name = min((abs(other - moment), run) for other, run in named)
        by_run[name].append(trace)
    return by_run


def _is_nameless_crash(trace: Row) -> bool:
    is_item = trace.get("name") == langfuse_traces.ITEM_SPAN
    return is_item and not trace["run"] and str(trace["output"]).startswith(_CRASH)


def _require_scores(source: Source, traces: list[Row], results: list[Row]) -> None:
    """Unless every attempt crashed, which is a result too."""
    if all(map(_is_nameless_crash, traces)) and not source.rule.suite:
        raise EvalpagesError(
            f"holds only Langfuse tasks that crashed ({results[0]['error']}), and their traces do "
            "not name the experiment; give the file its `suite` under `sources`"
        )
    has_scores = any(result["scores"] for result in results)
    if not has_scores and not all(result.get("error") for result in results):
        raise EvalpagesError(
            "holds Langfuse traces without the values of any scores; export them once they are "
            "scored or, from the API, ask for the scores too"
        )


def _name_crashes(results: list[Row]) -> None:
    """Nothing tells which item a crashed task was given when its trace has no input."""
    unknown = [each for each in results if each["input"] is None and each.get("error")]
    for number, result in enumerate(unknown, start=1):
        result["id"] = f"crashed task {number}"


def _scorecard(scores: list[Row]) -> scorecards.Scorecard:
    card = scorecards.Scorecard()
    numbers = defaultdict(list)
    for score in map(values.with_plain_keys, scores):
        name = score["name"]
        number = scorecards.score_of(score.get("value"))
        # A category's number is only its place in a list.
        if number is None or score.get("data_type") == "CATEGORICAL":
            card.add(name, score.get("string_value") or score.get("value"))
        else:
            numbers[name].append(number)
            card.add(name, fmean(numbers[name]), score.get("comment"))
    return card


def _result(trace: Row) -> Row:
    steps = trace["observations"]
    calls = [step for step in steps if step.get("type") == "GENERATION"]
    card = _scorecard(trace["scores"])
    for step in trace["judging"]:
        if step.get("type") == "EVALUATOR" and _error(step):
            card.crash(step["name"], _error(step))
    return card.outcome(_task_error(trace)) | {
        "input": data_frames.sole_value(trace["input"]),
        "output": trace["output"],
        "expected": trace["expected_output"],
        "tags": trace["tags"],
        "latency_s": recorded(trace.get("latency")),
        "cost_usd": recorded(trace.get("total_cost")) or total_of(steps, "total_cost"),
        "input_tokens": total(_tokens(call, "input") for call in calls),
        "output_tokens": total(_tokens(call, "output") for call in calls),
        "steps": len(calls) or None,
        "trace": _turns(steps),
    }


def _turns(observations: list[Row]) -> list[Row]:
    began = next(filter(None, (each["start_time"] for each in observations)), None)
    steps = []
    for each in observations:
        turn = None
        if each.get("type") in ("GENERATION", "TOOL", "AGENT"):
            turn = _turn(each) | {"start_s": seconds_after(began, each["start_time"])}
        steps.append(Step(each.get("id"), each.get("parent_observation_id"), turn))
    return nested_turns(steps)


def _task_error(trace: Row) -> Any:
    """An error further in may have been handled."""
    roots = [each for each in trace["observations"] if not each.get("parent_observation_id")]
    for step in (trace, *roots):
        if _error(step):
            return _error(step)
    return trace["output"] if _is_nameless_crash(trace) else None


def _tokens(call: Row, side: str) -> float | None:
    """The API, an export and a download each have their own place for them."""
    count = dig(call, "usage", side) or dig(call, "usage_details", side)
    return recorded(count or call.get(f"{side}_usage"))


def _error(step: Row) -> Any:
    if step.get("level") != "ERROR":
        return None
    return step.get("status_message") or "It ended in an error."


def _turn(step: Row) -> Row:
    turn = {
        "content": dig(step, "output", "content") or step.get("output"),
        "error": _error(step),
        "latency_s": seconds_between(step.get("start_time"), step.get("end_time")),
    }
    if step["type"] == "AGENT":
        return turn | {"role": SPAN_ROLE, "agent": step.get("name")}
    if step["type"] == "TOOL":
        return turn | {"role": "tool", "tool": step.get("name"), "arguments": step.get("input")}
    cost = dig(step, "cost_details", "total") or step.get("total_cost")
    return turn | {
        "role": "assistant",
        "model": item_ids.without_home(step.get("model") or step.get("provided_model_name")),
        "cost_usd": recorded(cost or step.get("calculated_total_cost")),
        "input_tokens": _tokens(step, "input"),
        "output_tokens": _tokens(step, "output"),
    }
