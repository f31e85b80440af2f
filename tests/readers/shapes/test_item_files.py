import shutil

import pytest
from tool_files import notice_kinds, outcomes, save

import evalpages
from evalpages.loading.loading import load_history
from evalpages.loading.workers import Workers
from evalpages.model.settings import Settings
from evalpages.store.cache import writable_cache
from evalpages.store.result_store import ResultStore


def save_items(folder, *ids):
    for item in ids:
        save(folder / f"{item}.json", {"id": item, "passed": item != "b"})


def test_a_folder_of_items_is_one_run(tmp_path):
    save_items(tmp_path / "2026-03-02", "a", "b")
    save(tmp_path / "2026-03-02" / "summary.json", {"model": "m1", "total": 3, "passed": 1})
    [run] = evalpages.load(tmp_path)
    assert (run.model, run.date.day, outcomes(run)) == ("m1", 2, {"a": "passed", "b": "failed"})
    assert notice_kinds(run) == ["missing_results"]


def test_files_on_one_item_are_its_history(tmp_path):
    for day in (1, 2):
        save(tmp_path / f"2026-03-0{day}.json", {"id": "a", "passed": True})
    assert len(evalpages.load(tmp_path)) == 2


def test_the_cache_follows_files_that_come_and_go(tmp_path):
    save_items(tmp_path, "b", "c", "d")
    with writable_cache(None) as cache:

        def items():
            return [
                run.ids
                for run in load_history(tmp_path, Settings(), ResultStore(cache), Workers()).runs
            ]

        assert items() == [("b", "c", "d")]
        (tmp_path / "b.json").unlink()
        assert items() == [("c", "d")]
        save_items(tmp_path, "a")
        assert items() == [("a", "c", "d")]


def save_tasks(folder, *names, has_ids=True):
    for name in names:
        row = {"task_id": name.partition("__")[0]} if has_ids else {}
        save(folder / name / "result.json", row | {"passed": name != "task-2"})


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_folder_for_each_item_is_one_run(tmp_path, has_ids):
    for day in (1, 2):
        folder = tmp_path / "coding" / f"2026-03-0{day}"
        save_tasks(folder, "task-1", "task-2", has_ids=has_ids)
        save(folder / "task-2" / "trajectory.json", [{"role": "user", "content": "Go."}])
    runs = evalpages.load(tmp_path)
    assert [(run.suite, run.date.day) for run in runs] == [("coding", 1), ("coding", 2)]
    assert outcomes(runs[0]) == {"task-1": "passed", "task-2": "failed"}


def test_a_folder_for_each_attempt(tmp_path):
    save_tasks(tmp_path, "task-1__a", "task-1__b", "task-2")
    [run] = evalpages.load(tmp_path)
    assert [result.id for result in run.results] == ["task-1", "task-1", "task-2"]


@pytest.mark.parametrize("folders", [("2026-03-01", "2026-03-02"), ("run-1", "run-2")])
def test_folders_of_runs_stay_apart(tmp_path, folders):
    for number, name in enumerate(folders, 1):
        save(tmp_path / name / "result.json", {"id": number, "passed": True})
    assert len(evalpages.load(tmp_path)) == 2


def test_totals_in_each_folder_are_no_items(tmp_path):
    for name in ("maths", "coding"):
        save(tmp_path / name / "result.json", {"passed": True, "accuracy": 0.9, "total": 40})
    with pytest.raises(evalpages.EvalpagesError, match="totals and no items"):
        evalpages.load(tmp_path)


def test_nothing_is_read_from_outside_the_runs_folder(tmp_path):
    save_tasks(tmp_path, "task-1", "task-2")
    [run] = evalpages.load(tmp_path / "task-1")
    assert outcomes(run) == {"task-1": "passed"}


def test_the_cache_follows_folders_that_come_and_go(tmp_path):
    save_tasks(tmp_path, "task-2", "task-3", "task-4")
    with writable_cache(None) as cache:

        def items():
            return [
                run.ids
                for run in load_history(tmp_path, Settings(), ResultStore(cache), Workers()).runs
            ]

        assert items() == [("task-2", "task-3", "task-4")]
        shutil.rmtree(tmp_path / "task-2")
        assert items() == [("task-3", "task-4")]
        save_tasks(tmp_path, "task-1", "task-5")
        assert items() == [("task-1", "task-3", "task-4", "task-5")]


def test_a_grading_in_each_folder_may_hold_only_a_score(tmp_path):
    for name, score in (("eval-1", 0.5), ("eval-2", 0.75)):
        save(tmp_path / name / "grading.json", {"score": score, "reasoning": "Thin."})
    [run] = evalpages.load(tmp_path)
    assert [(each.id, each.score) for each in run.results] == [("eval-1", 0.5), ("eval-2", 0.75)]
