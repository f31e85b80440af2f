"""Google ADK's results."""

from tool_files import attempt, fixture, load_data, outcomes

import evalpages
from evalpages.model.run import ScoreSettings

OUTCOMES = {"france": "passed", "spain": "failed", "italy": "errored", "peru": "errored"}


def test_cases_metrics_and_traces():
    [run] = evalpages.load(fixture("google-adk"))
    assert (run.suite, outcomes(run)) == ("capitals", OUTCOMES)
    assert attempt(run, "italy").layer == "verification"
    assert attempt(run, "peru").layer is None
    spain = attempt(run, "spain")
    assert (spain.output, spain.expected, spain.input_tokens) == ("Lisbon", "Madrid", 40)
    assert [turn.role for turn in spain.trace] == ["user", "assistant", "tool", "assistant"]
    assert sum(turn.input_tokens or 0 for turn in spain.trace) == 40
    assert "Lisbon" in spain.trace[2].content
    assert run.scores["hallucinations_v1"] == ScoreSettings(
        min=0,
        max=1,
        better="higher",
    )
    assert run.scores["tool_call_count_v1"].better == "neither"


def test_json_inside_a_string(tmp_path):
    [run] = load_data(fixture("google-adk/*").read_text(), tmp_path)
    assert outcomes(run) == OUTCOMES


def test_a_custom_metric_has_the_direction_of_its_verdicts(tmp_path):
    metrics = [
        {"metric_name": "waffle", "score": 0.9, "threshold": 0.5, "eval_status": 2},
        {"metric_name": "zest", "score": 0.9, "threshold": 0.5, "eval_status": 1},
        {"metric_name": "edge", "score": 0.5, "threshold": 0.5, "eval_status": 1},
    ]
    case = {"eval_id": "a", "final_eval_status": 2, "overall_eval_metric_results": metrics}
    [run] = load_data({"eval_case_results": [case]}, tmp_path)
    directions = {name: score.better for name, score in run.scores.items()}
    assert directions == {"waffle": "lower", "zest": "higher"}
    assert run.results[0].reason == "waffle: 0.9 is over the threshold of 0.5."
