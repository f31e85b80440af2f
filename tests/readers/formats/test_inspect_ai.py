"""Inspect AI logs."""

import json
import re
import shutil

import pytest
from sites import cli
from tool_files import (
    attempt,
    data_of,
    fixture,
    has_notice,
    load_data,
    load_with,
    notice_kinds,
    outcomes,
    save,
    stored,
)

import evalpages
from evalpages import EvalpagesError
from evalpages.parsing.archives import zipfile

ZIP = fixture("inspect/*.eval")


@pytest.fixture
def log():
    return data_of(fixture("inspect/*.json"))


def scored(log, *values):
    """The log with a sample for each value of one scorer, and no headline."""
    samples = [
        {"id": n, "input": "q", "scores": {"grade": {"value": v}}} for n, v in enumerate(values)
    ]
    return log | {"samples": samples, "results": None}


def test_epochs_are_attempts_and_errors_stay_apart():
    [run] = evalpages.load(ZIP)
    assert outcomes(run) == {
        "bolts": "passed passed",
        "cogs": "failed failed",
        "nuts": "errored errored",
        "pins": "failed failed",
    }
    assert re.fullmatch(r"\d{4}-\d\d-\d\d-stock-check-[0-9a-f]{8}", run.id)
    assert (run.suite, run.variant, run.notices) == ("stock_check", "mockllm/model", [])
    assert run.settings == {"temperature": 0.2, "message_limit": 5, "epochs": 2}


def test_a_limit_is_named_and_a_call_shares_a_turn_with_its_response():
    [run] = evalpages.load(ZIP)
    assert attempt(run, "pins").hit_limit
    assert attempt(run, "pins").reason.startswith("Stopped at the message limit.")
    call = attempt(run, "cogs").trace[2]
    assert (call.tool, call.arguments, call.error) == ("stock", {"part": "cogs"}, "no such part")
    assert attempt(run, "bolts").trace[2].content == "12"
    assert attempt(run, "bolts").trace[1].input_tokens


def test_grading_by_the_tested_model_is_not_its_use():
    [run] = evalpages.load(ZIP)
    bolts = attempt(run, "bolts")
    assert (bolts.input_tokens, bolts.cache_read_tokens, bolts.output_tokens) == (200, 120, 20)
    assert (bolts.judge_input_tokens, bolts.judge_output_tokens) == (300, 20)
    assert (run.judge.model, bolts.steps, bolts.scores) == ("mockllm/model", 2, {"includes": 1})


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"input_tokens_cache_read": 60, "total_tokens": 170}, (160, 10)),
        ({"input_tokens_cache_read": 60, "total_tokens": 110}, (100, 10)),
        ({"reasoning_tokens": 5, "total_tokens": 110}, (100, 10)),
        ({"reasoning_tokens": 50, "total_tokens": 160}, (100, 60)),
    ],
)
def test_the_total_tells_what_the_counts_include(log, tmp_path, usage, tokens):
    log = scored(log, "C")
    log["samples"][0]["model_usage"] = {
        "mockllm/model": {"input_tokens": 100, "output_tokens": 10, "total_cost": 0.1} | usage,
        "other/judge": {"input_tokens": 7, "total_cost": 0.5},
    }
    [result] = load_data(log, tmp_path)[0].results
    assert (result.input_tokens, result.output_tokens) == tokens
    assert (result.cost_usd, result.judge_cost_usd) == (0.1, 0.5)


@pytest.mark.parametrize(
    ("values", "settings", "expected", "notice"),
    [
        (["C", "P", "I", "N"], {}, "passed failed failed failed", "partial credit"),
        (["C", "P", "I"], {"pass_score": 0.5}, "passed passed failed", None),
        (["C", "I"], {"pass_score": 8}, "passed failed", None),
        ([True, "no", "1.0", float("nan")], {}, "passed failed passed unscored", None),
        ([9, 1, 0], {}, "unscored unscored unscored", None),
        ([9, 1], {"pass_score": 8}, "passed failed", None),
        (["left", "right"], {}, "unscored unscored", "no verdict"),
        (["A", "B", "C"], {}, "unscored unscored unscored", "no verdict"),
        ([{"a": 1, "b": 0}], {}, "passed", None),
        ([{"a": 1, "b": 0}], {"scorer": "b"}, "failed", None),
    ],
)
def test_score_values(log, tmp_path, values, settings, expected, notice):
    [run] = load_data(scored(log, *values), tmp_path, **settings)
    assert " ".join(outcomes(run).values()) == expected
    assert has_notice(run, notice) if notice else not run.notices


def test_an_unknown_scorer_names_the_candidates(tmp_path):
    with pytest.raises(EvalpagesError, match="model_graded_qa, includes; did you mean 'includes'"):
        load_with(ZIP, tmp_path, scorer="include")


def test_a_headline_that_disagrees_is_noticed(log, tmp_path):
    log["results"]["scores"][0]["metrics"]["accuracy"]["value"] = 0.9
    [run] = load_data(log, tmp_path)
    assert run.notices == ["The file's own headline is 90.00%, but its rows give 0.00%."]


def test_a_killed_run_is_read_from_its_journal(tmp_path):
    killed = tmp_path / "killed.eval"
    with zipfile.ZipFile(ZIP) as whole, zipfile.ZipFile(killed, "w", zipfile.ZIP_DEFLATED) as part:
        for name in ("_journal/start.json", "samples/bolts_epoch_1.json"):
            part.writestr(name, whole.read(name))
    [run] = evalpages.load(killed)
    assert outcomes(run) == {"bolts": "passed"}
    assert has_notice(run, "never finished")
    assert notice_kinds(run) == ["unfinished"]


def test_images_become_a_placeholder(log, tmp_path):
    image = {"type": "image", "image": "data:image/png;base64," + "A" * 500}
    log["samples"][0]["input"] = [
        {"role": "user", "content": [{"type": "text", "text": "Count"}, image]}
    ]
    assert load_data(log, tmp_path)[0].results[0].input == "Count\n\n[image]"


def test_indexes_are_no_runs(log, tmp_path):
    save(tmp_path / "one.json", log)
    save(tmp_path / "logs.json", {"one.json": log | {"samples": None}})
    save(tmp_path / "listing.json", {"one.json": {"task_id": "x", "task": "t", "model": "m"}})
    save(tmp_path / "eval-set.json", {"eval_set_id": "x", "tasks": []})
    assert len(evalpages.load(tmp_path)) == 1


@pytest.mark.parametrize(("helper_cost", "cost"), [(10, 10.1), (None, None)])
def test_a_solvers_second_model_is_counted(log, tmp_path, helper_cost, cost):
    log = scored(log, "C")
    log["samples"][0] |= {
        "events": [{"event": "model", "model": "other/helper"}],
        "model_usage": {
            "mockllm/model": {"input_tokens": 100, "total_cost": 0.1},
            "other/helper": {"input_tokens": 900, "total_cost": helper_cost},
        },
    }
    [result] = load_data(log, tmp_path)[0].results
    assert (result.cost_usd, result.input_tokens, result.judge_cost_usd) == (cost, 1000, None)
    assert {use.model: use.input_tokens for use in result.model_uses} == {
        "mockllm/model": 100,
        "other/helper": 900,
    }


@pytest.mark.slow
def test_tool_events_and_other_scorers_reasons_survive_add(log, tmp_path):
    log = scored(log, "C")
    call = {"event": "tool", "id": "c", "function": "search", "result": "attachment://h"}
    log["samples"][0] |= {
        "messages": [{"role": "user", "content": "q"}, {"role": "assistant", "content": "12"}],
        "events": [call],
        "attachments": {"h": "twelve bolts"},
    }
    log["samples"][0]["scores"]["tone"] = {"value": "I", "explanation": "Too curt."}
    [result] = stored(save(tmp_path / "log.json", log)).results
    assert [turn.content for turn in result.trace] == ["q", "twelve bolts", "12"]
    assert result.score_reasons == {"tone": "Too curt."}


def test_task_arguments_tell_variants_apart(log, tmp_path):
    log["eval"]["task_args_passed"] = {"level": "hard", "seed": 3, "prompt": "Be brief."}
    [run] = load_data(log, tmp_path)
    assert re.fullmatch(r"mockllm/model \(level=hard, prompt=[0-9a-f]{10}\)", run.variant)
    assert not run.variant_derived


def test_the_evals_and_the_samples_metadata(log, tmp_path):
    log["eval"]["metadata"] = {"version": "2.3", "team": "search"}
    log["samples"][0]["metadata"] = {"difficulty": "hard"}
    [run] = load_data(log, tmp_path)
    assert (run.version, run.metadata["team"]) == ("2.3", "search")
    assert attempt(run, str(log["samples"][0]["id"])).metadata["difficulty"] == "hard"


def write_zip(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, json.dumps(data))


def test_shards_are_part_of_their_merged_log(log, tmp_path):
    sample = log.pop("samples")[0]
    log["results"] = None
    write_zip(tmp_path / "a.shards/0/w.eval", {"header.json": log, "samples/1.json": sample})
    [shard] = evalpages.load(tmp_path)
    assert notice_kinds(shard) == ["missing_results"]
    shutil.copy(ZIP, tmp_path / "a.eval")
    assert [run.id for run in evalpages.load(tmp_path)] == [evalpages.load(ZIP)[0].id]


def test_a_chunked_sample_is_put_together(log, tmp_path):
    shell = {"id": "a/b", "input": "attachment://0", "message_refs": [[0, 1], [10, 11]]}
    parts = {
        "sample": shell | {"scores": {"match": {"value": "C"}}},
        "metadata": {"level": 2},
        "skeleton": {},
        "events/stats": {},
        "messages/10": [{"role": "assistant", "content": "attachment://1"}],
        "messages/2": [{"role": "user", "content": "To the grader"}] * 8,
        "messages/0": [{"role": "user", "content": "attachment://0"}] * 2,
        "attachments/0": ["How many?", "Twelve."],
    }
    members = {f"samples/a/b_epoch_1/{name}.json": data for name, data in parts.items()}
    write_zip(tmp_path / "a.eval", members | {"header.json": log})
    [result] = evalpages.load(tmp_path)[0].results
    assert (result.input, result.passed, result.metadata) == ("How many?", True, {"level": 2})
    assert [turn.content for turn in result.trace] == ["How many?", "Twelve."]


def graded(log, words, accuracy, **params):
    log = scored(log, *words)
    [scorer] = log["samples"][0]["scores"]
    metrics = {"accuracy": {"value": accuracy, "params": params}}
    log["results"] = {"scores": [{"name": scorer, "reducer": "mode", "metrics": metrics}]}
    return log


@pytest.mark.parametrize(
    ("words", "accuracy", "params", "passes"),
    [
        ("ABCD", 0.75, {"to_float": "letter"}, [True, True, True, False]),
        ("DECD", 0.25, {"to_float": "letter"}, [False, False, True, False]),
        ("CCDD", 0, {"to_float": "letter"}, [False] * 4),
        (["C", "I", "refused", "refused"], 0.25, {}, [True, False, False, False]),
        ("CPPI", 0.75, {"to_float": "lenient"}, [True, True, True, False]),
        (["red", "blue"], 0, {}, [None, None]),
    ],
)
def test_the_logs_accuracy_tells_which_words_pass(log, tmp_path, words, accuracy, params, passes):
    [run] = load_data(graded(log, words, accuracy, **params), tmp_path)
    assert [result.passed for result in run.results] == passes
    assert "contradicts_totals" not in notice_kinds(run)


def test_a_reading_that_the_logs_accuracy_contradicts_never_ships(log, here):
    save(here / "runs/log.json", graded(log, "CCDE", 0.3, to_float="points"))
    assert "own headline is 30.00%" in cli("check", status=1).stdout


@pytest.mark.parametrize(
    ("scorer", "better"), [("f1", "higher"), ("target_perplexity", "lower"), ("waffle", "unknown")]
)
def test_only_a_built_in_scorer_has_a_known_direction(log, tmp_path, scorer, better):
    log = graded(log, [0.25, 0.75], 0.5)
    log["results"]["scores"][0]["name"] = scorer
    for sample in log["samples"]:
        sample["scores"] = {scorer: next(iter(sample["scores"].values()))}
    [run] = load_data(log, tmp_path)
    assert run.scores["score"].better == better
