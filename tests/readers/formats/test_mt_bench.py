"""FastChat's judgments."""

from tool_files import attempt, data_of, fixture, load_data

import evalpages


def test_turns_ratings_and_the_judges_error():
    [run] = evalpages.load(fixture("mt-bench"))
    assert [each.scores.get("rating") for each in run.results] == [9, 4, 8, None]
    assert [(each.input, each.output) for each in run.results[:2]] == [
        ("Write a greeting.", "Hello there."),
        ("Now shorter.", "Hi."),
    ]
    last = attempt(run, "111-turn-2")
    assert (last.layer, last.group, last.tags) == ("verification", "111", ["turn 2", "math"])
    assert (run.variant, run.variant_derived, run.judge.model) == ("small-model", True, "gpt-4")


def test_each_model_is_a_run(tmp_path):
    rows = data_of(fixture("mt-bench/*"))
    runs = load_data(rows + [row | {"model": "big"} for row in rows], tmp_path, "j.jsonl")
    assert {run.variant: len(run.results) for run in runs} == {"small-model": 4, "big": 4}


def test_a_failed_call_is_an_error_and_no_low_rating(tmp_path):
    rows = data_of(fixture("mt-bench/*"))
    rows[0]["user_prompt"] = rows[0]["user_prompt"].replace("Hello there.", "$ERROR$")
    [run] = load_data(rows, tmp_path, "j.jsonl")
    first = run.results[0]
    assert (first.scores, first.layer) == ({}, None)
    assert "call to the model failed" in first.error
