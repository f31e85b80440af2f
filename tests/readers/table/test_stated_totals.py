import pytest
from tool_files import notice_kinds

ROWS = [{"name": "a", "ok": True, "recall": 1 / 3}, {"name": "b", "ok": False, "recall": 1}]


@pytest.mark.parametrize(
    ("summary", "kinds"),
    [
        ({"total": 2, "passed": 1, "pass_rate": 50, "avg_recall": 0.67}, []),
        ({"total_questions": 3}, ["missing_results"]),
        ({"passed": 2}, ["contradicts_totals"]),
        ({"accuracy": 1}, ["contradicts_totals"]),
        ({"mean_recall": 0.9}, ["contradicts_totals"]),
    ],
)
def test_rows_are_checked_against_the_files_totals(folder, summary, kinds):
    [run] = folder.runs({"summary": summary, "results": ROWS}, "r.json")
    assert notice_kinds(run) == kinds


def test_a_count_of_questions_is_set_against_the_items_where_each_has_several_rows(folder):
    [run] = folder.runs({"n_questions": 3, "results": ROWS * 3}, "r.json")
    [notice] = run.notices
    assert notice_kinds(run) == ["missing_results"]
    assert "items is 3, but its rows hold 2" in notice
