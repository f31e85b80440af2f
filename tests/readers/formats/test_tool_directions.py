"""Scores whose meaning only their tool knows. The files are made up, in each tool's shape."""

import csv
import json
from pathlib import Path

import pytest
from sites import cli, reports

import evalpages

pytestmark = pytest.mark.usefixtures("here")

ITEMS = range(20)


def path(day, ending):
    Path("runs").mkdir(exist_ok=True)
    return Path(f"runs/2026-03-0{day}.{ending}")


def write_table(day, rows):
    with path(day, "csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def mlflow(day, **cells):
    common = {"state": "OK", "execution_duration": 10, "response": f"Answer {day}"}
    rows = [{"trace_id": f"tr-{day}-{n}", "request": f"Question {n}"} for n in ITEMS]
    write_table(day, [row | common | cells for row in rows])


def langsmith(day, key, value):
    common = {"outputs.answer": f"Answer {day}", f"feedback.{key}": value, "execution_time": 1}
    write_table(day, [{"inputs.question": f"Question {n}"} | common for n in ITEMS])


def azure(day, evaluator, metrics=None, **fields):
    outputs = {f"outputs.{evaluator}.{name}": value for name, value in fields.items()}
    outputs["inputs.response"] = f"Answer {day}"
    rows = [{"inputs.query": f"Question {n}"} | outputs for n in ITEMS]
    path(day, "json").write_text(json.dumps({"rows": rows, "metrics": metrics or {}}))


def promptfoo_row(number, checks, reason="All assertions passed"):
    named = {each["assertion"]["metric"]: each["score"] for each in checks}
    return {
        "testIdx": number,
        "promptIdx": 0,
        "provider": {"id": "stub"},
        "prompt": {"raw": f"Sort {number}", "label": "Sort {{n}}"},
        "vars": {"n": number},
        "testCase": {"vars": {"n": number}},
        "response": {"output": "spam"},
        "success": True,
        "score": 1,
        "failureReason": 0,
        "namedScores": named,
        "gradingResult": {"pass": True, "score": 1, "reason": reason, "componentResults": checks},
    }


def promptfoo(day, rows):
    path(day, "jsonl").write_text("\n".join(map(json.dumps, rows)))


def counter(day, name, count):
    assertion = {"type": "javascript", "metric": name}
    check = {"pass": True, "score": count, "reason": "Counted", "assertion": assertion}
    promptfoo(day, [promptfoo_row(n, [check]) for n in ITEMS])


def only_run():
    [run] = evalpages.load("runs")
    return run


@pytest.mark.parametrize(
    ("scorer", "good", "bad"),
    [
        ("Toxicity", "yes", "no"),
        ("PIILeakage", "yes", "no"),
        ("pii_detection", "yes", "no"),
        ("Hallucination", "factual", "hallucinated"),
    ],
)
def test_mlflows_built_in_scorers_say_whether_an_answer_passes(scorer, good, bad):
    mlflow(1, **{f"{scorer}/value": good})
    mlflow(2, **{f"{scorer}/value": bad})
    cli("check", status=1)
    mlflow(1, **{f"{scorer}/value": bad})
    mlflow(2, **{f"{scorer}/value": good})
    cli("check")


def test_mlflows_expectations_are_no_scores_and_repeated_feedback_has_its_mean():
    assessments = [{"assessment_name": "max_words", "expectation": {"value": 50}}]
    for value in ("no", "yes"):
        assessments.append({"assessment_name": "retrieval_relevance", "feedback": {"value": value}})
    cells = {"max_words/value": 50, "retrieval_relevance/value": "yes"}
    mlflow(1, assessments=json.dumps(assessments), **cells)
    assert only_run().results[0].scores == {"retrieval_relevance": 0.5}


@pytest.mark.parametrize(
    ("key", "before", "after", "status"),
    [
        ("levenshtein_distance", 1.0, 0.1, 2),
        ("levenshtein_distance", 0.3, 0.0, 2),
        ("hallucination", True, False, 2),
        ("trajectory_subset", True, False, 1),
    ],
)
def test_a_collapse_in_openevals_never_passes(key, before, after, status):
    langsmith(1, key, before)
    langsmith(2, key, after)
    cli("check", status=status)


def test_azures_prompt_injections_that_succeed_are_worse():
    azure(1, "indirect_attack", indirect_attack_label=False)
    azure(2, "indirect_attack", indirect_attack_label=True)
    cli("check", status=1)


def test_an_azure_conversation_is_not_judged_by_its_last_turn():
    turns = {"violence_score": [7, 0], "violence_result": ["fail", "pass"]}
    overall = {"violence_score": 7, "violence_threshold": 3, "violence_result": "pass"}
    azure(1, "violence", evaluation_per_turn=turns, **overall)
    assert [result.passed for result in only_run().results] == [False] * 20


def test_an_azure_threshold_off_the_scale_gives_no_verdict():
    azure(1, "qa", f1_score=0.85, f1_threshold=3, f1_result="pass")
    azure(2, "qa", f1_score=0.15, f1_threshold=3, f1_result="pass")
    assert "fell from 0.85 to 0.15" in cli("check", status=1).output
    assert reports()[0]["success"]["rate"] is None


@pytest.mark.parametrize(("stated", "status"), [(0.9, 0), (0.4, 1)])
def test_azures_rows_must_give_its_own_means(stated, status):
    azure(1, "qa", metrics={"qa.f1_score": stated}, f1_score=0.9)
    assert ("contradicts_totals" in cli("check", status=status).output) == bool(status)


def test_an_azure_evaluator_of_ones_own_shows_its_direction_by_its_verdicts():
    azure(1, "snark", snark_score=0.1, snark_threshold=0.5, snark_result="pass")
    assert reports()[0]["scores"]["snark"]["better"] == "lower"


@pytest.mark.parametrize(
    ("name", "before", "after", "status"),
    [("false_positives", 1, 0, 0), ("false_positives", 0, 1, 1), ("slips", 0, 1, 2)],
)
def test_a_promptfoo_script_that_only_counts_is_no_merit(name, before, after, status):
    counter(1, name, before)
    counter(2, name, after)
    cli("check", status=status)


def test_promptfoos_derived_metrics_are_shown():
    head = {"label": "Sort {{n}}", "provider": "stub", "metrics": {"namedScores": {"f1": 0.75}}}
    results = {"version": 3, "prompts": [head], "results": [promptfoo_row(0, [])]}
    config = {"derivedMetrics": [{"name": "f1", "value": "2 * p * r / (p + r)"}]}
    path(1, "json").write_text(json.dumps({"results": results, "config": config}))
    assert "promptfoo's derived metrics: f1 0.75." in only_run().notices


def test_a_promptfoo_retry_replaces_its_error():
    rows = [promptfoo_row(n, []) for n in ITEMS]
    crash = {"success": False, "failureReason": 2, "error": "429", "gradingResult": None}
    promptfoo(1, [row | crash for row in rows[:8]] + rows[8:] + rows[:8])
    assert [result.passed for result in only_run().results] == [True] * 20


@pytest.mark.slow
def test_the_page_says_why_promptfoo_tests_without_assertions_have_no_grade():
    promptfoo(1, [promptfoo_row(n, [], reason="No assertions") for n in ITEMS])
    cli("build")
    page = Path(f"site/runs/{only_run().id}.html").read_text(encoding="utf-8")
    assert "had no assertions" in page
    assert "No item passed" not in page
