"""lm-evaluation-harness summaries and samples."""

import pytest
from sites import cli, settings
from tool_files import (
    FIXTURES,
    attempt,
    copied,
    data_of,
    has_notice,
    load_with,
    notice_kinds,
    outcomes,
    save,
)

import evalpages
from evalpages import EvalpagesError


@pytest.fixture
def folder(tmp_path):
    return copied("lm-eval/small-model", tmp_path)


def file_in(folder, start):
    return next(folder.glob(f"{start}*"))


def test_filters_are_scorings_of_one_attempt():
    doubles, _ = evalpages.load(FIXTURES / "lm-eval")
    assert outcomes(doubles) == {"0": "passed", "1": "failed", "2": "failed"}
    second = attempt(doubles, "1")
    assert (second.input, second.output) == ("What is 2 doubled?", "It is 4")
    assert (second.scores, doubles.notices) == ({"exact_match,loose": 1}, [])


def test_a_group_is_one_run_and_a_choice_is_shown():
    _, picks = evalpages.load(FIXTURES / "lm-eval")
    assert (picks.suite, picks.variant, len(picks.results)) == ("picks", "small-model", 6)
    wrong = attempt(picks, "pick_two/1")
    assert (wrong.tags, wrong.expected, wrong.output) == (["pick_two"], "0: odd", "1: even")


def test_the_scorer_setting_picks_a_filter(folder, tmp_path):
    doubles, _ = load_with(folder, tmp_path, suites={"doubles": {"scorer": "exact_match,loose"}})
    assert outcomes(doubles)["1"] == "passed"
    with pytest.raises(EvalpagesError, match="'exact_match,strict', 'exact_match,loose'"):
        load_with(folder, tmp_path, scorer="bleu")


def test_older_rows_name_no_filter(folder):
    path = file_in(folder, "samples_doubles")
    save(path, [row | {"filter": None} for row in data_of(path)])
    assert attempt(evalpages.load(folder)[0], "1").scores == {"exact_match,loose": 1}


def test_trimmed_and_missing_samples_are_noticed(folder):
    file_in(folder, "samples_pick_one").unlink()
    path = file_in(folder, "samples_pick_two")
    save(path, data_of(path)[:1])
    picks = evalpages.load(folder)[1]
    for words in (
        "documents is 6, but its rows hold 1",
        "1 of the group's 2",
        "headline is 66.67%",
    ):
        assert has_notice(picks, words)


def test_an_error_metric_of_0_or_1_is_no_verdict(folder):
    path = file_in(folder, "results")
    summary = data_of(path)
    summary["higher_is_better"]["doubles"]["exact_match"] = False
    save(path, summary)
    assert set(outcomes(evalpages.load(folder)[0]).values()) == {"unscored"}


@pytest.mark.parametrize(
    ("kept", "advice"), [("results", "--log_samples"), ("samples", "timestamp")]
)
def test_half_of_a_run_says_what_is_missing(folder, kept, advice):
    for path in folder.iterdir():
        if not path.name.startswith(kept):
            path.unlink()
    with pytest.raises(EvalpagesError, match=advice):
        evalpages.load(folder)


def test_a_task_without_samples_is_an_incomplete_run(folder):
    file_in(folder, "samples_doubles").unlink()
    doubles, picks = evalpages.load(folder)
    assert (doubles.suite, doubles.variant, doubles.results) == ("doubles", "small-model", [])
    assert (notice_kinds(doubles), picks.notices) == (["missing_results"], [])


def test_a_dropped_task_can_be_retired_as_its_message_says(folder, here):
    file_in(folder, "samples_doubles").unlink()
    assert "give its suite `retired: true`" in cli("check", folder, status=1).stdout
    settings(suites={"doubles": {"retired": True}})
    assert "FIX FIRST" not in cli("check", folder).stdout


def dump(rows, aggregation="mean", **headlines):
    metrics = [{"metric": name, "aggregation": aggregation} for name in headlines]
    common = {"doc": "Why?", "resps": [["So."]], "filtered_resps": ["So."]}
    return {
        "results": {"t": {f"{name},none": value for name, value in headlines.items()}},
        "configs": {"t": {"metric_list": metrics}},
        "n-shot": {"t": 0},
        "samples": {"t": [common | row | {"doc_id": n} for n, row in enumerate(rows)]},
    }


def test_a_list_of_checks_is_a_share_and_other_lists_are_named(tmp_path):
    rows = [{"acc": 0, "inst_acc": [True, False], "f1": [1, 0]}]
    [run] = load_with(save(tmp_path / "r.json", dump(rows, acc=0, inst_acc=0.5, f1=0)), tmp_path)
    assert run.results[0].scores == {"inst_acc": 0.5}
    assert run.notices == ["Left out, for want of a number for each document: f1."]


@pytest.mark.parametrize(
    ("aggregation", "kind"),
    [("mean", "contradicts_totals"), ("def macro(): ...", "counts_disagree")],
)
def test_only_a_mean_can_contradict_the_rows(aggregation, kind, tmp_path):
    summary = dump([{"acc": 1}, {"acc": 1}], aggregation, acc=0.5)
    [run] = load_with(save(tmp_path / "r.json", summary), tmp_path)
    assert notice_kinds(run) == [kind]
