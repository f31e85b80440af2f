import pytest
from table_files import fixture_runs


def test_trials_under_their_item_are_attempts():
    [run], _ = fixture_runs("sql-agent/trials.json")
    assert (run.model, run.date.hour) == ("small-1", 8)
    assert [(each.id, each.passed, each.steps) for each in run.results[:2]] == [
        ("joins two tables", True, 2),
        ("joins two tables", False, 3),
    ]


@pytest.mark.parametrize(
    "data",
    [
        [{"name": "a", "ok": True}, {"name": "b", "ok": False}],
        {"cases": [{"case_id": "a", "result": "PASS"}, {"case_id": "b", "result": "FAIL"}]},
        {"whatever": [{"id": "a", "correct": 1}, {"id": "b", "correct": 0}], "took": 3},
        {"a": {"pass": True}, "b": {"pass": False}},
        {"results": {"a": True, "b": False}},
        [{"id": "a", "grade": {"pass": True}}, {"id": "b", "grade": {"pass": False}}],
        [{"id": "a", "trials": [{"pass": True}]}, {"id": "b", "trials": [{"pass": False}]}],
        {"math": [{"id": "a", "pass": True}], "code": [{"id": "b", "pass": False}]},
        [{"test": "a", "pass": True}, {"test": "b", "pass": False}, {"summary": {"passed": 1}}],
        [
            {"test": "a", "pass": True, "details": [{"check": "x", "pass": False}]},
            {"test": "b", "pass": False, "details": [{"check": "x", "pass": False}]},
        ],
    ],
)
def test_shapes(folder, data):
    assert folder.grades(data, "results.json") == [("a", True), ("b", False)]


@pytest.mark.parametrize(
    "data",
    [
        {"m1": [{"id": "a", "pass": True}], "m2": [{"id": "a", "pass": False}]},
        {"m1": {"a": {"pass": True}}, "m2": {"a": {"pass": False}}},
        {
            "runs": [
                {"model": "m1", "passed": 1, "results": [{"id": "a", "pass": True}]},
                {"model": "m2", "passed": 0, "results": [{"id": "a", "pass": False}]},
            ]
        },
    ],
)
def test_runs_nested_in_one_file(folder, data):
    runs = folder.runs(data, "results.json")
    found = [(run.variant, each.id, each.passed) for run in runs for each in run.results]
    assert found == [("m1", "a", True), ("m2", "a", False)]


ROWS = [{"question": "a", "recall": 0.5}, {"question": "b", "recall": 1}]


@pytest.mark.parametrize(
    "data",
    [
        {"results": {"easy": {"avg_score": 1, "n": 2}}, "per_question": ROWS},
        {"report": {"mine": ROWS}, "overall": {"score": 0.75}},
        {"everything": ROWS, "worst": ROWS[:1]},
        {"per_query": {"a": {"recall": 0.5}, "b": {"recall": 1}}},
        {"question": ["a", "b"], "recall": [0.5, 1]},
        {"question": {"0": "a", "1": "b"}, "recall": {"0": 0.5, "1": 1}},
        {"columns": ["question", "recall"], "data": [["a", 0.5], ["b", 1]]},
        [{"case": {"id": row["question"]}, "metrics": {"recall": row["recall"]}} for row in ROWS],
        [
            {"question": row["question"], "metrics": [{"name": "recall", "score": row["recall"]}]}
            for row in ROWS
        ],
    ],
)
def test_scored_items_are_found_wherever_they_lie(folder, data):
    found = [(each.id, each.scores) for each in folder.results(data, "results.json")]
    assert found == [("a", {"recall": 0.5}), ("b", {"recall": 1})]
