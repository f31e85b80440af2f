from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.loading.loading import load_history
from evalpages.loading.workers import Workers
from evalpages.model.settings import Settings
from evalpages.store.cache import writable_cache
from evalpages.store.result_store import ResultStore

PARTED = "id,pass,correct\n" + "".join(f"q{n},1,{int(n > 30)}\n" for n in range(60))


def rules_after(before, folder):
    (folder / "2026-03-01.csv").write_text(before)
    (folder / "2026-03-02.csv").write_text(PARTED)
    with writable_cache(None) as cache:
        runs = load_history(folder, Settings(), ResultStore(cache), Workers()).runs
    *_, last = Timeline(runs, Settings()).entries.values()
    return [fired.rule for fired in Report(last).findings]


def test_verdict_columns_that_part_are_still_compared(tmp_path):
    agreed = "id,pass,correct\n" + "".join(f"q{n},1,1\n" for n in range(60))
    assert rules_after(agreed, tmp_path) == ["score_worse"]


def test_a_lone_verdict_that_gains_a_rival_has_nothing_to_be_compared_with(tmp_path):
    alone = "id,pass\n" + "".join(f"q{n},1\n" for n in range(60))
    assert "ungraded" in rules_after(alone, tmp_path)
