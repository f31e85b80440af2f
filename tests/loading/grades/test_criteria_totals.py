import pytest
from histories import run, write_runs
from sites import cli, reports

RUBRIC = {"passing_score": 7, "criteria": [{"name": name, "points": 5} for name in "AB"]}


@pytest.mark.parametrize("key", ["total", "score"])
def test_a_pass_whose_criteria_miss_its_total_is_unscored_and_named(here, key):
    rows = [
        {"id": "wrong", "criteria": {"A": 0, "B": 3}, key: 9, "passed": True},
        {"id": "failed", "criteria": {"A": 0, "B": 3}, key: 9, "passed": False},
        {"id": "right", "criteria": {"A": 5, "B": 4}, key: 9, "passed": True},
        {"id": "overruled", "criteria": {"A": 0, "B": 3}, key: 3, "passed": True},
    ]
    write_runs(here / "out", run(0, rows, rubric=RUBRIC))
    cli("add", "out")
    for (report,) in (reports("out"), reports()):
        assert [report["success"][name] for name in ("passed", "failed", "unscored")] == [2, 1, 1]
        assert report["notices"] == [
            "The criteria do not add up to the total of wrong. Such a result cannot pass."
        ]
