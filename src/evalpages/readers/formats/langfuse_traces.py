"""The traces in each kind of file that Langfuse gives, all in the shape of a whole trace.

Up to version 3, a row is a trace. Version 4 has only observations, which share a trace's id.
"""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.parsing import values
from evalpages.parsing.documents import parse_json
from evalpages.readers import data_frames
from evalpages.readers.data_frames import unpacked
from evalpages.readers.fields import Row, dig, has_keys, seconds_between, total_of
from evalpages.readers.interface import Source

# The spans of the SDK's experiment runner: one around an item, and two inside that.
ITEM_SPAN = "experiment-item-run"
_TASK_SPAN = "experiment-item-task"
_EVALUATION_SPAN = "experiment-item-evaluation"
# The fields that may hold a list. In an export, any other list is the values of a score.
_LIST_FIELDS = {
    *("tags", "input", "output", "expected_output", "metadata", "comments", "scores"),
    *("observations", "tool_calls", "tool_call_names", "status_message", "name"),
}
# Those that a record always has, if only as None.
_READ_FIELDS = ("input", "output", "expected_output", "tags", "start_time", "end_time")


def holds_traces(source: Source) -> bool:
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


def has_more_pages(source: Source) -> bool:
    """Whether the file is one page of the API's answer, and not the last."""
    return bool(dig(source.mapping, "meta", "cursor"))


def traces(source: Source) -> list[Row]:
    """Each with plain keys, its `scores` as the API lists them, and its `observations` in order."""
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
    """Downloads and CSV files spell even a text or a time as JSON."""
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
    return (
        main
        | parts
        | {
            "run": main.get("experiment_name") or dig(main, "metadata", "experiment_run_name"),
            "timestamp": main["start_time"],
            "latency": seconds_between(main["start_time"], main["end_time"]),
            "total_cost": total_of(steps, "total_cost"),
            "scores": scores,
        }
    )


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
