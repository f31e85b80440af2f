"""Langfuse's traces."""

import csv
import json

import pytest
from tool_files import fixture, load_data, notice_kinds

import evalpages
from evalpages import EvalpagesError

TRACE = {"id": "t", "timestamp": "2026-03-02T09:00:00Z", "htmlPath": "/t", "input": "Why?"}


def test_an_export_of_two_runs():
    first, second = evalpages.load(fixture("langfuse"))
    assert (first.suite, first.version, second.version) == ("capitals", "v2", "v3")
    assert [each.scores for each in first.results] == [{"accuracy": 0.75}, {}]
    assert first.results[0].metadata == {"tone": "polite"}
    assert first.results[0].id == second.results[0].id


def test_whole_traces_from_the_api(tmp_path):
    scores = [
        {"name": "accuracy", "value": 0.5, "comment": "Half."},
        {"name": "tone", "value": 2, "stringValue": "rude", "dataType": "CATEGORICAL"},
    ]
    calls = [{"type": "GENERATION", "output": "So.", "usage": {"input": 9, "output": 2}}]
    trace = TRACE | {"scores": scores, "observations": calls, "totalCost": 0.01}
    [run] = load_data([trace], tmp_path)
    [result] = run.results
    assert (result.scores, result.score_reasons) == ({"accuracy": 0.5}, {"accuracy": "Half."})
    assert (result.cost_usd, result.input_tokens, result.trace[0].content) == (0.01, 9, "So.")


def test_the_ids_of_scores_are_not_enough(tmp_path):
    with pytest.raises(EvalpagesError, match="without the values of any scores"):
        load_data([TRACE | {"scores": ["s1"]}], tmp_path)


RUN = {"experiment_name": "capitals", "experiment_run_name": "Monday"}


def observations(trace, error=None, judge_error=None):
    """What the experiment runner records of one item, as version 4 exports it."""

    def span(name, parent, **fields):
        return {
            "id": f"{trace}-{name}",
            "traceId": trace,
            "traceName": "experiment-item-run",
            "type": "SPAN",
            "name": name,
            "parentObservationId": parent and f"{trace}-{parent}",
            "startTime": "2026-03-02T09:00:00Z",
            "endTime": "2026-03-02T09:00:02Z",
            "level": "ERROR" if fields.get("statusMessage") else "DEFAULT",
            **dict.fromkeys(("statusMessage", "input", "output", "metadata", "accuracy")),
            "usageDetails": {},
            "totalCost": 0,
            "comments": [],
            **fields,
        }

    item, task, judging = (f"experiment-item-{part}" for part in ("run", "task", "evaluation"))
    asked = {"input": f"Ask {trace}", "metadata": RUN, "statusMessage": error}
    if error:
        return [span(item, None, statusMessage=error), span(task, item, **asked)]
    call = {"type": "GENERATION", "totalCost": 0.25, "usageDetails": {"input": 9}}
    return [
        span("judge", "grade", **call),
        span("grade", judging, type="EVALUATOR", statusMessage=judge_error),
        span(judging, item),
        span("answer", task, **call),
        span(task, item, **asked, output="So.", accuracy=None if judge_error else [0.5]),
        span(item, None, **asked, output="So."),
    ]


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv"])
def test_the_observations_of_a_trace_are_one_item(suffix, tmp_path):
    rows = observations("a") + observations("b", "boom") + observations("c", judge_error="429")
    if suffix == "csv":
        with (tmp_path / "r.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(rows[0])
            for row in rows:
                writer.writerow("" if cell is None else json.dumps(cell) for cell in row.values())
        [run] = evalpages.load(tmp_path)
    else:
        [run] = load_data(rows, tmp_path, f"r.{suffix}")
    good, crashed, unjudged = run.results
    assert (run.suite, run.title) == ("capitals", "Monday")
    assert (good.input, good.output, good.scores) == ("Ask a", "So.", {"accuracy": 0.5})
    assert (good.cost_usd, good.input_tokens, good.latency_s, good.steps) == (0.25, 9, 2, 1)
    assert (crashed.input, crashed.error, crashed.layer) == ("Ask b", "boom", None)
    assert (unjudged.error, unjudged.layer) == ("The grader grade failed: 429", "verification")


def test_experiment_items_from_the_api(tmp_path):
    item = {"id": "o", "traceId": "t", "startTime": "2026-03-02T09:00:00Z", "level": "DEFAULT"}
    item |= {"experimentId": "e", "experimentName": "Monday", "experimentItemId": "i"}
    item |= {"input": "Why?", "expectedOutput": "So.", "scores": [{"name": "ok", "value": True}]}
    [run] = load_data([item], tmp_path)
    assert (run.title, run.results[0].expected, run.notices) == ("Monday", "So.", [])
    assert run.results[0].scores == {"ok": 1}
    [page] = load_data({"data": [item], "meta": {"cursor": "next"}}, tmp_path)
    assert notice_kinds(page) == ["missing_results"]


def test_a_crashed_task_joins_the_run_around_it(tmp_path):
    scored = TRACE | {"metadata": RUN, "accuracy": [1]}
    later = {"timestamp": "2026-03-03T09:00:00Z", "metadata": RUN | {"experiment_run_name": "Next"}}
    crash = TRACE | {"name": "experiment-item-run", "input": None, "output": "Error: boom"}
    first, second = load_data([crash, scored | later, scored, crash], tmp_path)
    assert (first.suite, len(second.results)) == ("capitals", 1)
    assert [each.error for each in first.results] == ["Error: boom", "Error: boom", None]
    with pytest.raises(EvalpagesError, match="give the file its `suite` under `sources`"):
        load_data([crash], tmp_path)
    [run] = load_data([crash], tmp_path, sources={"*.json": {"suite": "capitals"}})
    assert (run.suite, run.results[0].error) == ("capitals", "Error: boom")


def test_the_download_of_one_trace(tmp_path):
    trace = {"projectId": "p", "timestamp": "2026-03-02T09:00:00Z", "input": '"Why?"'}
    trace["scores"] = [{"name": "helpfulness", "value": 0.7}]
    calls = [{"type": "GENERATION", "inputUsage": 40, "totalCost": 0.25}] * 2
    [run] = load_data({"trace": trace, "observations": calls}, tmp_path)
    [result] = run.results
    assert (result.input, result.scores) == ("Why?", {"helpfulness": 0.7})
    assert (result.input_tokens, result.cost_usd) == (80, 0.5)
