"""Attaching a file hides no run."""

import json

import pytest
from tool_files import load_with

from evalpages.model.errors import EvalpagesError

FAILING = "id,passed\nq0,0\nq1,0\nq2,1\n"


def attach(folder, table, grade=None):
    rows = [{"id": f"q{number}"} | (grade or {"passed": True}) for number in range(3)]
    rows[0]["attachments"] = [{"name": "raw", "path": "2026-03-04.csv"}]
    runs = folder / "runs"
    runs.mkdir()
    run = {"format": "evalpages/1", "date": "2026-03-02", "results": rows}
    (runs / "r02.json").write_text(json.dumps(run))
    (runs / "2026-03-04.csv").write_text(table)
    return runs


@pytest.mark.parametrize(
    ("table", "grade"), [(FAILING, None), ("id,score\nq0,0.2\nq1,0.3\n", {"score": 0.9})]
)
def test_an_attached_file_with_other_results_for_the_items_is_an_error(tmp_path, table, grade):
    with pytest.raises(EvalpagesError, match=r"2026-03-04\.csv.*is attached by r02\.json"):
        load_with(attach(tmp_path, table, grade), tmp_path)


def test_once_ignored_it_is_neither_a_run_nor_attached(tmp_path):
    [run] = load_with(attach(tmp_path, FAILING), tmp_path, ignore=["2026-03-04.csv"])
    assert run.results[0].attachments[0].left_out == "is listed under `ignore` in the settings"


@pytest.mark.parametrize(
    "table", ["id,passed\nq0,1\nq1,1\nq2,1\n", "id,passed\ntest_add,0\ntest_sub,1\n"]
)
def test_raw_output_and_results_for_other_items_are_no_runs(tmp_path, table):
    [run] = load_with(attach(tmp_path, table), tmp_path)
    assert run.id == "r02"
