import pytest
from table_files import fixture_runs

from evalpages.model.errors import EvalpagesError

ROWS = [{"question": "a", "recall": 0.5}, {"question": "b", "recall": 1}]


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


def graded(runs):
    return sorted((run.variant, each.id, each.passed) for run in runs for each in run.results)


@pytest.mark.parametrize(("model", "has_question"), [("gpt-4o", False), ("ours", True)])
def test_models_within_items(folder, model, has_question):
    data = {}
    for item in ("boat", "coin"):
        asked = {"question": f"The {item}?"} if has_question else {}
        data[item] = {model: [asked | {"pass": True}, asked | {"pass": False}]}
    [run] = folder.runs(data, "results.json")
    assert (run.variant, [each.id for each in run.results]) == (model, ["boat"] * 2 + ["coin"] * 2)


def test_an_index_under_a_named_item_numbers_attempts(folder):
    samples = [{"index": 0, "success": True}, {"index": 1, "success": False}]
    data = [{"testName": name, "samples": samples} for name in "ab"]
    found = folder.grades(data, "results.json")
    assert found == [("a", True), ("a", False), ("b", True), ("b", False)]


def test_an_index_under_a_model_numbers_items(folder):
    data = [{"model": name, "samples": [{"index": 0, "success": True}]} for name in ("m1", "m2")]
    assert graded(folder.runs(data, "results.json")) == [("m1", "0", True), ("m2", "0", True)]


def test_details_of_an_answer_are_no_items(folder):
    answer = {"matches": True, "rowCount": 3, "distance": {"exact": 0, "fScore": 1}}
    item = {"models": {"gpt-4o": answer}, "human_results": [{"stars": 4}]}
    [run] = folder.runs({"sums": item, "joins": item}, "results.json")
    assert [(each.id, each.scores["matches"]) for each in run.results] == [
        ("sums", 1),
        ("joins", 1),
    ]
    assert "distance.exact" not in run.results[0].scores


def test_the_steps_of_an_item_are_no_attempts(folder):
    item = {"query": "Go", "turns": {"act": ["a", "b"], "reward": [0, 1]}, "end": {"max_reward": 1}}
    data = {str(number): item | {"task_id": number} for number in range(2)}
    with pytest.raises(EvalpagesError, match="looked for"):
        folder.runs(data, "results.json")
    results = folder.results(data, "results.json", score="end.max_reward")
    assert [(each.id, each.score) for each in results] == [("0", 1), ("1", 1)]


def test_a_keyed_item_with_no_grade_is_kept(folder):
    data = {"boat": {"question": "A?", "pass": True}, "coin": {"question": "B?", "response": "No"}}
    assert folder.grades(data, "results.json") == [("boat", True), ("coin", None)]


def test_a_list_of_failures_is_not_the_run(folder):
    failures = [{"id": "a", "topic_match": True}]
    with pytest.raises(EvalpagesError, match="only its failures"):
        folder.runs({"total": 20, "failures": failures}, "results.json")
    data = {"passes": [{"id": "a", "pass": True}], "failures": [{"id": "b", "pass": False}]}
    assert folder.grades(data, "results.json") == [("a", True), ("b", False)]
