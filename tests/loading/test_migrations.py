"""Notices that were stored as bare sentences."""

import pytest
from tool_files import load_data, notice_kinds

NO_PASS_MARK = "The scores are not pass or fail. Set `pass_score` to the lowest score that passes."


def old_run(notice, result):
    return {"format": "evalpages/1", "fingerprint": "abc", "notices": [notice], "results": [result]}


@pytest.mark.parametrize(
    ("sentence", "kinds"),
    [
        ("The run stopped on an error, so it may lack results.", ["unfinished"]),
        ("The log has no final report, so the run may not have finished.", ["unfinished"]),
        ("Only 81 of the 1,000 planned simulations are here.", ["missing_results"]),
        ("The file's own count of samples is 1,000, but its rows hold 81.", ["missing_results"]),
        ("The file's own count of failures is 8, but its rows hold 0.", ["missing_results"]),
        ("The file's own count of samples is 2, but its rows hold 3.", ["counts_disagree"]),
        ("The file's own count of passes is 8, but its rows hold 2.", ["counts_disagree"]),
        ("The file's own headline is 90.00%, but its rows give 0.00%.", ["counts_disagree"]),
        ("We set pass_score after this run was cancelled.", []),
    ],
)
def test_a_sentence_gets_its_kind_and_stays(tmp_path, sentence, kinds):
    [run] = load_data(old_run(sentence, {"id": "a", "passed": True}), tmp_path)
    assert (run.notices, notice_kinds(run)) == ([sentence], kinds)


def test_the_advice_to_set_a_pass_mark_ends_when_it_is_set(tmp_path):
    data = old_run(NO_PASS_MARK, {"id": "a", "score": 7})
    assert load_data(data, tmp_path)[0].notices == []
    data["results"].append({"id": "b", "passed": True})
    assert load_data(data, tmp_path)[0].notices == [NO_PASS_MARK]
    [run] = load_data(data, tmp_path, pass_score=5)
    assert (run.notices, run.results[0].passed) == ([], True)
