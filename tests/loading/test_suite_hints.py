from evalpages.loading.loading import load_history
from evalpages.loading.workers import Workers
from evalpages.model.settings import Settings
from evalpages.store.cache import writable_cache
from evalpages.store.result_store import ResultStore


def outcomes(folder, *tables):
    for day, table in enumerate(tables, 1):
        (folder / f"2026-03-0{day}.csv").write_text(table)
    with writable_cache(None) as cache:
        history = load_history(folder, Settings(), ResultStore(cache), Workers())
    return [("".join(run.attempts), len(run.facts.notices)) for run in history.runs]


def test_a_status_grades_once_the_suite_shows_that_it_can_fail(tmp_path):
    all_ok = "id,status\na,ok\nb,ok\n"
    assert outcomes(tmp_path, all_ok, all_ok) == [("UU", 1), ("UU", 1)]
    assert outcomes(tmp_path, "id,status\na,ok\nb,failed\n", all_ok) == [("PF", 0), ("PP", 0)]


def test_a_score_of_one_after_fours_and_fives_is_no_pass(tmp_path):
    ones = "id,score\na,1\nb,1\n"
    assert outcomes(tmp_path, "id,score\na,4\nb,5\n", ones) == [("SS", 0), ("SS", 0)]
    assert outcomes(tmp_path, "id,score\na,0\nb,1\n", ones) == [("FP", 0), ("PP", 0)]


def test_a_rating_of_one_alone_is_no_pass(tmp_path):
    assert outcomes(tmp_path, "id,rating\na,1\nb,1\n") == [("SS", 0)]
