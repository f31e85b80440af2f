"""A `grading.json` for each eval, with no benchmark that sums them up."""

import pytest
from tool_files import save

import evalpages
from evalpages.loading.loading import load_history
from evalpages.loading.workers import Workers
from evalpages.model.settings import Settings
from evalpages.store.cache import writable_cache
from evalpages.store.result_store import ResultStore


def save_grading(folder, key="expectations"):
    checks = [{"text": "Saves", "passed": True}, {"text": "Merges", "passed": False}]
    save(folder / "grading.json", {key: checks, "summary": {"passed": 1, "total": 2}})
    save(folder / "timing.json", {"duration_ms": 5})


@pytest.mark.parametrize("key", ["expectations", "assertion_results"])
def test_a_folder_for_each_eval_is_one_run(tmp_path, key):
    for name in ("eval-0", "eval-1"):
        save_grading(tmp_path / name, key)
    [run] = evalpages.load(tmp_path)
    found = [(each.id, each.scores["pass_rate"]) for each in run.results]
    assert found == [("eval-0", 0.5), ("eval-1", 0.5)]


def test_iterations_are_runs_and_configurations_variants(tmp_path):
    for iteration in ("iteration-1", "iteration-2"):
        for name in ("merge", "split"):
            folder = tmp_path / "forms" / iteration / name
            save(folder / "eval_metadata.json", {"eval_name": name})
            for attempt in ("with_skill/run-1", "with_skill/run-2", "without_skill/run-1"):
                save_grading(folder / attempt)
    found = [(run.suite, run.variant, len(run.results)) for run in evalpages.load(tmp_path)]
    assert sorted(found) == [("forms", "with_skill", 4)] * 2 + [("forms", "without_skill", 2)] * 2


def test_dated_folders_stay_apart(tmp_path):
    for day in ("2026-03-01", "2026-03-02"):
        save_grading(tmp_path / day)
    assert len(evalpages.load(tmp_path)) == 2


def test_nothing_is_read_from_outside_the_runs_folder(tmp_path):
    for name in ("merge", "split"):
        save_grading(tmp_path / name / "with_skill")
    [run] = evalpages.load(tmp_path / "merge")
    assert len(run.results) == 1


def test_the_cache_follows_new_evals(tmp_path):
    with writable_cache(None) as cache:
        for count, name in enumerate("bca", 1):
            save_grading(tmp_path / name / "with_skill")
            [run] = load_history(tmp_path, Settings(), ResultStore(cache), Workers()).runs
            assert len(run.ids) == count
