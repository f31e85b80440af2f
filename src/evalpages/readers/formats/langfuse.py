"""Langfuse: the export of its table of traces, or a list of whole traces from its API."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.parsing import values
from evalpages.readers import data_frames, item_ids, scorecards
from evalpages.readers.data_frames import filled, unpacked
from evalpages.readers.fields import Row, dig, recorded, seconds_between, total_of
from evalpages.readers.interface import Source
from evalpages.readers.remarks import (
    Output,
)

# A trace's own fields. In an export, each other column is a score, with a list of its values.
_FIELDS = {
    *("id", "timestamp", "name", "user_id", "session_id", "release", "version", "environment"),
    *("tags", "bookmarked", "public", "input", "output", "metadata", "comments", "scores"),
    *("observations", "html_path", "latency", "total_cost", "project_id"),
}


def matches(source: Source) -> bool:
    """Whether the rows are traces."""
    names = data_frames.labels(source)
    if "timestamp" not in names or "input" not in names:
        return False
    is_export = {"bookmarked", "public", "sessionId"} <= set(names)
    is_from_api = "htmlPath" in names or "html_path" in names
    return (is_export or is_from_api) and not data_frames.has_chosen_column(source, names)


def read(source: Source) -> Output:
    """A run for each run of an experiment, or one of all the traces."""
    by_run = defaultdict(list)
    for row in data_frames.rows(source):
        trace = values.with_plain_keys(row)
        trace["metadata"] = unpacked(trace.get("metadata"))
        trace["given_scores"] = _scores(row)
        by_run[dig(trace, "metadata", "experiment_run_name")].append(trace)
    for name, traces in by_run.items():
        results = [_result(trace) for trace in traces]
        if len(by_run) == 1 and not any(result["scores"] for result in results):
            raise EvalpagesError(
                "holds Langfuse traces without the values of any scores; export the table of "
                "traces once they are scored, or fetch each trace whole"
            )
        yield from data_frames.name_items(results)
        suite = item_ids.suite_name(source, dig(traces, 0, "metadata", "experiment_name"))
        releases = {filled(trace.get("release")) for trace in traces}
        date = min(trace["timestamp"].strip('"') for trace in traces)
        yield {
            "id": item_ids.run_id(date, suite, name),
            "suite": suite,
            "title": name,
            "date": date,
            "version": releases.pop() if len(releases) == 1 else None,
            "scores": scorecards.scales(results),
            "results": results,
        }


def _scores(row: Row) -> list[Row]:
    """The trace's scores, in the shape that the API gives them."""
    found = [score for score in unpacked(row.get("scores")) or () if isinstance(score, dict)]
    for name, cell in row.items():
        if values.key_of(name) not in _FIELDS:
            listed = unpacked(cell)
            if isinstance(listed, list):
                found += [{"name": name, "value": value} for value in listed]
    return found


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
    steps = []
    for observation in unpacked(trace.get("observations")) or ():
        if isinstance(observation, dict):
            steps.append(values.with_plain_keys(observation))
    steps.sort(key=lambda step: str(step.get("start_time")))
    calls = [step for step in steps if step.get("type") == "GENERATION"]
    error = None
    for step in steps:
        if not step.get("parent_observation_id"):
            error = error or _error(step)
    return _scorecard(trace["given_scores"]).outcome(error) | {
        "input": data_frames.sole_value(unpacked(trace["input"])),
        "output": unpacked(trace.get("output")),
        "tags": unpacked(trace.get("tags")),
        "latency_s": recorded(trace.get("latency")),
        "cost_usd": recorded(trace.get("total_cost")),
        "input_tokens": total_of(calls, "usage", "input"),
        "output_tokens": total_of(calls, "usage", "output"),
        "steps": len(calls) or None,
        "trace": [_turn(step) for step in steps if step.get("type") in ("GENERATION", "TOOL")],
    }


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
    if step["type"] == "TOOL":
        return turn | {"role": "tool", "tool": step.get("name"), "arguments": step.get("input")}
    return turn | {
        "role": "assistant",
        "cost_usd": recorded(
            dig(step, "cost_details", "total") or step.get("calculated_total_cost")
        ),
        "input_tokens": recorded(dig(step, "usage", "input")),
        "output_tokens": recorded(dig(step, "usage", "output")),
    }
