"""Langfuse: exports of observations or traces, a trace's download, and answers of its API."""

from collections import defaultdict
from contextlib import suppress
from statistics import fmean
from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.parsing import dates, values
from evalpages.parsing.documents import parse_json
from evalpages.readers import data_frames, item_ids, score_scales, scorecards
from evalpages.readers.data_frames import filled, unpacked
from evalpages.readers.fields import Row, dig, has_keys, recorded, seconds_between, total, total_of
from evalpages.readers.nesting import SPAN_ROLE, Step, nested_turns, seconds_after
from evalpages.readers.remarks import Output
from evalpages.readers.source import Source

# How the experiment runner starts the output of a task that raised.
_CRASH = "Error: "
_MORE_PAGES = "This is one page of Langfuse's answer. Save the items of all pages as one list."


def matches(source: Source) -> bool:
    """Whether the file holds traces, or the observations that make them up."""
    return _holds_traces(source)


def read(source: Source) -> Output:
    """A run for each run of an experiment, or one of all the traces."""
    by_run = _by_run(_whole_traces(source))
    notices = []
    if _has_more_pages(source):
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
            "scores": score_scales.of_scorecards(results),
            "results": results,
        }


def _by_run(traces: list[Row]) -> dict[str | None, list[Row]]:
    """The traces of each run.

    A crashed task's trace lacks the run's name, so it joins the run that is nearest in time.
    """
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
    is_item = trace.get("name") == _ITEM_SPAN
    return is_item and not trace["run"] and str(trace["output"]).startswith(_CRASH)


def _require_scores(source: Source, traces: list[Row], results: list[Row]) -> None:
    """Refuse traces without scores, unless every attempt crashed, which is a result too."""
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
    """Number the crashed tasks whose traces have no input, since nothing tells their items."""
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
    """The error of the trace or of a root step. One further in may have been handled."""
    roots = [each for each in trace["observations"] if not each.get("parent_observation_id")]
    for step in (trace, *roots):
        if _error(step):
            return _error(step)
    return trace["output"] if _is_nameless_crash(trace) else None


def _tokens(call: Row, side: str) -> float | None:
    """A call's input or output tokens, which the API, an export and a download each keep apart."""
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


# The traces in each kind of file, all in the shape of a whole trace
#
# Up to version 3, a row is a trace. Version 4 has only observations, which share a trace's id.


# The spans of the SDK's experiment runner: one around an item, and two inside that.
_ITEM_SPAN = "experiment-item-run"
_TASK_SPAN = "experiment-item-task"
_EVALUATION_SPAN = "experiment-item-evaluation"
# The fields that may hold a list. In an export, any other list is the values of a score.
_LIST_FIELDS = {
    *("tags", "input", "output", "expected_output", "metadata", "comments", "scores"),
    *("observations", "tool_calls", "tool_call_names", "status_message", "name"),
}
# Those that a record always has, if only as None.
_READ_FIELDS = ("input", "output", "expected_output", "tags", "start_time", "end_time")


def _holds_traces(source: Source) -> bool:
    """Whether the file is an export, a trace's download, or an answer of the API."""
    if _is_download(source.mapping) or _is_page(source.mapping):
        return True
    names = data_frames.labels(source)
    is_export = {"bookmarked", "public", "sessionId"} <= set(names)
    is_from_api = "htmlPath" in names or "html_path" in names
    has_traces = "timestamp" in names and "input" in names and (is_export or is_from_api)
    if not has_traces and not _is_observation(names):
        return False
    return not data_frames.has_chosen_column(source, names)


def _is_download(data: Row) -> bool:
    return has_keys(data.get("trace"), "timestamp", "projectId") and "observations" in data


def _is_page(data: Row) -> bool:
    first = dig(data, "data", 0)
    return isinstance(first, dict) and "meta" in data and _is_observation(list(first))


def _is_observation(names: list[Any]) -> bool:
    keys = {values.key_of(str(name)) for name in names}
    is_exported = {"trace_name", "parent_observation_id", "comments"} <= keys
    is_experiment_item = {"experiment_id", "experiment_item_id"} <= keys
    return {"trace_id", "start_time", "level"} <= keys and (is_exported or is_experiment_item)


def _has_more_pages(source: Source) -> bool:
    """Whether the file is one page of the API's answer, and not the last."""
    return bool(dig(source.mapping, "meta", "cursor"))


def _whole_traces(source: Source) -> list[Row]:
    """The file's traces, each with plain keys, its `scores` and its `observations` in order."""
    data = source.mapping
    if _is_download(data):
        rows = [data["trace"] | {"observations": data["observations"]}]
    elif _is_page(data):
        rows = data["data"]
    else:
        rows = data_frames.rows(source)
    if not _is_observation(list(rows[0])):
        return [_whole_trace(row) for row in rows]
    by_trace = defaultdict(list)
    for observation in map(_record, rows):
        by_trace[observation["trace_id"]].append(observation)
    return [_trace_of(observations) for observations in by_trace.values()]


def _record(row: Row) -> Row:
    """A trace or an observation, with its cells unpacked and its scores in one list."""
    record = dict.fromkeys(_READ_FIELDS)
    for key, cell in values.with_plain_keys(row).items():
        record[key] = _decoded(cell)
    scores = [score for score in unpacked(row.get("scores")) or () if isinstance(score, dict)]
    for name, cell in row.items():
        listed = None if values.key_of(name) in _LIST_FIELDS else unpacked(cell)
        if isinstance(listed, list):
            scores += [{"name": name, "value": value} for value in listed]
    record["scores"] = scores
    return record


def _decoded(cell: Any) -> Any:
    """A cell's value. Downloads and CSV files spell even a text or a time as JSON."""
    if isinstance(cell, str) and cell.startswith('"'):
        with suppress(EvalpagesError):
            return parse_json(cell)
    return unpacked(cell)


def _whole_trace(row: Row) -> Row:
    trace = _record(row)
    listed = trace.get("observations") or ()
    observations = [_record(each) for each in listed if isinstance(each, dict)]
    return trace | _steps(observations) | {"run": dig(trace, "metadata", "experiment_run_name")}


def _trace_of(observations: list[Row]) -> Row:
    parts = _steps(observations)
    steps = parts["observations"]
    # Only the task's span keeps its input and the run's name when the task crashes.
    tasks = [step for step in steps if step.get("name") == _TASK_SPAN]
    roots = [step for step in steps if not step.get("parent_observation_id")]
    main = (tasks or roots or steps or observations)[0]
    scores = []
    for observation in observations:
        scores += observation["scores"]
    of_the_whole = {
        "run": main.get("experiment_name") or dig(main, "metadata", "experiment_run_name"),
        "timestamp": main["start_time"],
        "latency": seconds_between(main["start_time"], main["end_time"]),
        "total_cost": total_of(steps, "total_cost"),
        "scores": scores,
    }
    return main | parts | of_the_whole


def _steps(observations: list[Row]) -> Row:
    """The system's own observations, and apart from them those of the experiment's evaluators."""
    children = defaultdict(list)
    for observation in observations:
        children[observation.get("parent_observation_id")].append(observation)
    judging = [each for each in observations if each.get("name") == _EVALUATION_SPAN]
    for observation in judging:  # grows by each one's children
        judging += children.pop(observation.get("id"), [])
    judging_ids = set(map(id, judging))
    own = [each for each in observations if id(each) not in judging_ids]
    own.sort(key=lambda step: str(step["start_time"]))
    return {"observations": own, "judging": judging}
