from tool_files import load_data


def test_a_nested_score_keeps_its_reason(folder):
    row = {"name": "a", "tone": {"score": 4, "reason": "Warm."}, "recall": {"score": 0.5}}
    [result] = folder.results([row], "r.json")
    assert (result.scores, result.score_reasons) == ({"tone": 4, "recall": 0.5}, {"tone": "Warm."})


def test_checks_grade_only_a_row_with_no_grade_of_its_own(folder):
    row = {"name": "a", "checks": [{"passed": True}, {"passed": False}]}
    assert folder.results([row], "r.json")[0].score == 0.5
    [result] = folder.results([row | {"ok": True}], "r.json")
    assert (result.passed, result.score) == (True, None)


def test_our_keys_in_another_shape_are_metadata(tmp_path):
    foreign = {"criteria": [{"type": "contains", "passed": True}], "trace": "It ran."}
    [run] = load_data({"results": [{"id": "a", "passed": True} | foreign]}, tmp_path)
    assert (run.results[0].passed, run.results[0].metadata) == (True, foreign)
