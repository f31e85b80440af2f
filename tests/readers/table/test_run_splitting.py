from datetime import UTC, datetime

import pytest
from table_files import fixture_runs

from evalpages.model.errors import EvalpagesError


def test_a_model_column_gives_a_variant_each():
    (small, large), remarks = fixture_runs("support-bot/models.csv")
    assert (small.suite, small.variant, large.model) == ("support-bot", "small-1", "large-1")
    assert large.date == datetime(2026, 3, 17, 9, 1, tzinfo=UTC)
    first = large.results[0]
    assert (first.id, first.passed, first.score, first.tags) == ("007", True, 10, ["billing"])
    assert (first.cost_usd, first.latency_s, first.input_tokens) == (0.03, 2.828, 1210)
    assert first.output == "Open Account.\nThen choose Billing."
    assert (small.results[2].passed, small.results[2].error) == (None, "upstream timed out")
    assert {"id: prompt_id (by its name)", "latency_ms is in milliseconds"} <= set(
        remarks.explanations
    )
    assert remarks.warnings == []


def test_a_run_column_gives_one_line_of_runs():
    (before, after), _ = fixture_runs("summaries/history.tsv")
    assert (before.variant, after.title, after.date.day) == (None, "2026-03-17", 17)
    assert (before.results[2].passed, before.results[2].reason) == (False, "it cites a newspaper")
    assert (after.results[1].passed, after.results[1].error) == (None, "error")


@pytest.mark.parametrize(
    ("column", "first", "second", "titles"),
    [
        ("version", "1.9", "1.10", ["1.9", "1.10"]),
        ("date", "17 March 2026", "18 March 2026", ["2026-03-17", "2026-03-18"]),
        ("run", "1773738000000", "1773741600000", ["2026-03-17 09:00:00", "2026-03-17 10:00:00"]),
    ],
)
def test_items_that_recur_are_a_history(folder, column, first, second, titles):
    rows = f"id,pass,{column}\na,1,{first}\nb,1,{first}\na,0,{second}\nb,1,{second}\n"
    assert [run.title for run in folder.runs(rows)] == titles


def test_repeats_minutes_apart_are_attempts(folder):
    stamps = ["2026-03-17T23:58:00", "2026-03-17T23:59:00", "2026-03-18T00:01:00"]
    assert len(folder.results("id,pass,timestamp\n" + "".join(f"a,1,{s}\n" for s in stamps))) == 3


@pytest.mark.parametrize(
    ("column", "values", "variants"),
    [
        ("temperature", "01", ["temperature=0", "temperature=1"]),
        ("retriever", "xy", ["retriever=x", "retriever=y"]),
        ("take", "12", [None]),
    ],
)
def test_repeats_under_another_setting_are_variants(folder, column, values, variants):
    rows = "id,pass,{0}\na,1,{1}\na,0,{2}\nb,1,{1}\nb,0,{2}\n".format(column, *values)
    assert [run.variant for run in folder.runs(rows)] == variants
    assert len(folder.runs(rows, variant="none")) == 1


def test_a_setting_splits_beside_models_and_trials(folder):
    runs = folder.runs("id,pass,model,trial,temp\na,1,m,1,0\na,1,m,2,0\na,0,m,1,1\n")
    assert [(run.variant, len(run.results)) for run in runs] == [("m temp=0", 2), ("m temp=1", 1)]


def test_only_a_variant_that_nobody_named_is_derived(folder):
    assert folder.runs("id,pass,model\na,1,m")[0].variant_derived
    assert not folder.runs("id,pass,model,arm\na,1,m,x")[0].variant_derived
    named = {"variant": "x", "cases": [{"name": "a", "ok": True, "model": "m"}]}
    assert not folder.runs(named, "r.json")[0].variant_derived


def test_a_branch_column_or_key(folder):
    runs = folder.runs("id,pass,branch\na,1,main\na,0,fix\n")
    assert [(run.branch, len(run.results)) for run in runs] == [("main", 1), ("fix", 1)]
    assert folder.runs("id,pass,branch\na,1,Fix\nb,1,fix\nc,1,fix")[0].branch == "fix"
    assert folder.runs("id,pass,branch\na,1,HEAD")[0].branch is None
    data = {"git_branch": "fix", "cases": [{"name": "a", "ok": True}]}
    assert folder.runs(data, "r.json")[0].branch == "fix"
    [run] = folder.runs("id,pass,branch\na,1,algebra\nb,0,logic\n")
    assert (run.branch, run.results[0].metadata) == (None, {"branch": "algebra"})


def test_one_date_settles_the_day_and_month_of_the_others(folder):
    runs = folder.runs("id,pass,date\na,1,28/02/2026\na,0,01/03/2026\n")
    assert [run.title for run in runs] == ["2026-02-28", "2026-03-01"]


def test_a_history_of_several_models_gives_a_line_each(folder):
    runs = folder.runs("id,pass,model,run\na,1,m1,r1\na,1,m2,r1\na,0,m1,r2\n")
    assert [(run.variant, run.title) for run in runs] == [("m1", "r1"), ("m2", "r1"), ("m1", "r2")]


def test_a_suite_column_splits_the_file(folder):
    runs = folder.runs("id,pass,benchmark\n1,true,sums\n1,false,words\n")
    assert [(run.suite, run.results[0].passed) for run in runs] == [
        ("sums", True),
        ("words", False),
    ]


def test_two_harnesses_are_not_pooled(folder):
    runs = folder.runs("id,harness,pass\na,one,true\na,one,true\na,two,false\n")
    assert [run.variant for run in runs] == ["harness=one", "harness=two"]


def test_a_row_for_each_dataset_is_no_item_unless_chosen(folder):
    rows = "dataset,f1\nmaths,0.6\nlaw,0.7\n"
    with pytest.raises(EvalpagesError, match="--column id=dataset"):
        folder.runs(rows)
    assert [result.id for result in folder.results(rows, id="dataset")] == ["maths", "law"]


def test_strategies_beside_ragas_metrics_are_not_pooled(folder):
    runs = folder.runs("strategy,user_input,faithfulness\ndense,Why?,0.5\nhybrid,Why?,1\n")
    assert [run.variant for run in runs] == ["strategy=dense", "strategy=hybrid"]


def test_a_shuffled_label_is_not_taken_for_the_variant(folder):
    rows = "id,shown_as,{},pass\na,A,x,1\na,B,y,0\nb,A,y,0\nb,B,x,1\n"
    runs = folder.runs(rows.format("system_id"))
    assert [run.variant for run in runs] == ["system_id=x", "system_id=y"]
    with pytest.raises(EvalpagesError, match="variant could be shown_as or writer"):
        folder.runs(rows.format("writer"))


@pytest.mark.parametrize(
    ("label", "cells", "sizes"),
    [("temperature", "0,,,", [4]), ("temperature", "0,0,,", [2, 2]), ("effort", "high,,,", [1, 3])],
)
def test_a_temperature_for_a_few_attempts_makes_no_variant(folder, label, cells, sizes):
    rows = "".join(f"a,{cell},true\n" for cell in cells.split(","))
    assert [len(run.results) for run in folder.runs(f"id,{label},passed\n{rows}")] == sizes
