from tool_files import notice_kinds, outcomes, save

import evalpages
from evalpages.loading.loading import load_history
from evalpages.loading.workers import Workers
from evalpages.model.settings import Settings
from evalpages.store.cache import writable_cache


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
            return [run.ids for run in load_history(tmp_path, Settings(), cache, Workers()).runs]

        assert items() == [("b", "c", "d")]
        (tmp_path / "b.json").unlink()
        assert items() == [("c", "d")]
        save_items(tmp_path, "a")
        assert items() == [("a", "c", "d")]
