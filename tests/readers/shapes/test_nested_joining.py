import pytest

from evalpages.model.errors import EvalpagesError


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
