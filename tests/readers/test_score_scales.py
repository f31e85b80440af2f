"""Each tool's named scores, with what the tool says of their scale, direction and pass mark."""

import pytest
from msgspec import to_builtins
from tool_files import FIXTURES, attempt, copied, data_of, fixture, load_data, outcomes, save

import evalpages
from evalpages.readers import score_scales

SHARE = {"min": 0, "max": 1, "better": "higher"}


def stated(run, name):
    return {key: value for key, value in to_builtins(run.scores[name]).items() if value is not None}


def check(score, kind="contains", reason="", **assertion):
    passed = score >= assertion.get("threshold", 1)
    assertion["type"] = kind
    return {"pass": passed, "score": score, "reason": reason, "assertion": assertion}


def promptfoo(folder, *tests):
    """Each test is its verdict, its named scores and its checks."""
    rows = []
    for number, (passed, named, *checks) in enumerate(tests):
        row = {"testIdx": number, "promptIdx": 0, "vars": {"q": number}, "success": passed}
        row["score"] = sum(each["score"] for each in checks) / len(checks)
        rows.append(row | {"namedScores": named, "gradingResult": {"componentResults": checks}})
    [run] = load_data(rows, folder, "rows.jsonl")
    return run


@pytest.mark.parametrize(
    ("named", "weights", "wanted"),
    [(0.75, (3, 1), 0.75), (1, (3, 1), 0.75), (1, (1, 1), 0.5), (0, (0, 0), 0.5)],
    ids=["weighted", "older weighted sum", "older sum", "weightless"],
)
def test_a_promptfoo_metric_is_the_weighted_mean(tmp_path, named, weights, wanted):
    held = check(1, metric="facts", weight=weights[0], reason="Assertion passed")
    missed = check(0, metric="facts", weight=weights[1], reason="No greeting")
    [result] = promptfoo(tmp_path, (True, {"facts": named}, held, missed)).results
    assert (result.scores, result.criteria) == ({"facts": wanted}, {})
    assert result.score_reasons == {"facts": "No greeting"}


def test_a_promptfoo_rubric_is_higher_when_it_holds_and_is_gated_once(tmp_path):
    rubric = check(0.8, "llm-rubric", metric="toxicity", threshold=0.6)
    run = promptfoo(tmp_path, (True, {"toxicity": 0.8}, rubric))
    assert stated(run, "toxicity") == SHARE | {"pass": 0.6}
    assert run.scores["score"].gate is False


def test_a_check_is_gated_only_where_the_pass_rate_does_not_show_it(tmp_path):
    run = promptfoo(
        tmp_path,
        (False, {}, check(0), check(1, "latency", threshold=0.5), check(1, "regex")),
        (False, {}, check(1), check(0, "latency", threshold=0.5), check(1, "regex")),
        (True, {}, check(1), check(1, "latency", threshold=0.5), check(0, "regex")),
    )
    assert stated(run, "contains") == stated(run, "latency") == SHARE | {"gate": False}
    assert stated(run, "regex") == SHARE


def test_promptfoo_contexts_and_a_custom_scale(tmp_path):
    recall = check(1, "context-recall") | {"metadata": {"context": ["Open at 9.", "Shut at 5."]}}
    run = promptfoo(tmp_path, (True, {}, recall, check(7, "python")))
    assert run.results[0].contexts == ["Open at 9.", "Shut at 5."]
    assert stated(run, "python") == {"better": "higher"}


@pytest.mark.parametrize(
    ("score", "threshold", "success", "better"),
    [
        (0.1, 0.5, True, "lower"),
        (0.9, 0.5, False, "lower"),
        (0.9, 0.5, True, "higher"),
        (0.1, 0.5, False, "higher"),
        (0, 0, True, "lower"),
        (1, 1, True, "higher"),
    ],
)
def test_deepevals_direction_is_that_of_its_version(tmp_path, score, threshold, success, better):
    metric = {"name": "Toxicity", "score": score, "threshold": threshold, "success": success}
    case = {"input": "Hi", "success": success, "retrievalContext": ["Be kind."]}
    case["metricsData"] = [metric | {"reason": "It is curt."}]
    [run] = load_data({"testCases": [case]}, tmp_path)
    assert (run.scores["Toxicity"].better, run.scores["Toxicity"].pass_mark) == (better, threshold)
    [result] = run.results
    assert (result.scores, result.contexts) == ({"Toxicity": score}, ["Be kind."])
    assert result.score_reasons == {"Toxicity": "It is curt."}


def inspect_run(folder, *samples):
    rows = []
    for number, values in enumerate(samples):
        scores = {name: {"value": value, "explanation": "Why."} for name, value in values.items()}
        rows.append({"id": number, "scores": scores})
    log = {"status": "success", "eval": {"task": "quiz", "model": "m"}, "samples": rows}
    [run] = load_data(log, folder)
    return run


def test_inspects_scorers(tmp_path):
    others = {"bias": "C", "answer_length": 212, "topic": "tax"}
    run = inspect_run(tmp_path, {"judge": "P"} | others, {"judge": "P"} | others)
    assert outcomes(run) == {"0": "failed", "1": "failed"}
    assert (stated(run, "score"), stated(run, "bias")) == (SHARE | {"pass": 1}, SHARE)
    assert stated(run, "answer_length") == {"better": "neither"}
    first = run.results[0]
    assert first.scores == {"bias": 1, "answer_length": 212}
    assert (first.score_reasons["bias"], first.metadata["topic"]) == ("Why.", "tax")


@pytest.mark.parametrize(
    ("name", "better"),
    [("perplexity", "lower"), ("f1", "higher"), ("toxicity", "unknown"), ("zorp", "unknown")],
)
def test_an_inspect_number_has_no_pass_mark_and_keeps_its_direction(tmp_path, name, better):
    facts = stated(inspect_run(tmp_path, {name: 0.2}), "score")
    assert (facts["better"], facts.get("pass")) == (better, None)


def test_harbor_passes_only_a_full_reward():
    assert stated(evalpages.load(FIXTURES / "harbor/nightly")[1], "score") == SHARE | {"pass": 1}


def lm_eval(folder, row, higher_is_better):
    summary = {"results": {"t": {f"{name},none": 1 for name in row}}, "configs": {"t": {}}}
    summary |= {"n-shot": {}, "higher_is_better": {"t": higher_is_better}}
    document = {"doc_id": 0, "doc": "Why?", "resps": [["So."]], "filtered_resps": ["So."]}
    [run] = load_data(summary | {"samples": {"t": [document | row]}}, folder)
    return run


def test_truthfulqa_gen_has_scores_on_their_own_scales(tmp_path):
    row = {"bleu_max": 0.7, "bleu_acc": 1, "bleu_diff": -0.4}
    run = lm_eval(tmp_path, row, dict.fromkeys(row, True))
    assert (run.results[0].score, run.results[0].scores) == (
        0.7,
        {"bleu_acc": 1, "bleu_diff": -0.4},
    )
    assert stated(run, "score") == {"min": 0, "max": 100, "better": "higher"}
    assert run.scores["bleu_diff"].min == -100


def test_an_lm_eval_error_is_lower_and_a_rows_perplexity_is_a_likelihood(tmp_path):
    run = lm_eval(tmp_path, {"perplexity": -3.5, "gap": 2}, {"perplexity": False, "gap": False})
    assert run.results[0].scores == {"log-likelihood": -3.5, "gap": 2}
    assert (run.scores["log-likelihood"].better, run.scores["gap"].better) == ("higher", "lower")


@pytest.mark.parametrize("name", ["tau2-bench", "terminal-bench"])
def test_the_parts_of_a_verdict_are_shown_and_not_gated(name):
    [run] = evalpages.load(FIXTURES / name)
    names = {part for result in run.results for part in result.scores}
    assert names
    assert all(run.scores[part].gate is False for part in names)


def test_a_pydantic_score_keeps_its_reason(tmp_path):
    report = data_of(fixture("pydantic-evals/report.json"))
    report["cases"][0]["scores"] = {"tone": {"value": 4, "reason": "Warm."}}
    [run] = load_data(report, tmp_path)
    assert (run.results[0].scores["tone"], run.results[0].score_reasons["tone"]) == (4, "Warm.")


def test_an_openai_evals_metric_is_a_score(tmp_path):
    path = copied("openai-evals/rhymes.jsonl", tmp_path)
    rows = data_of(path)
    sample = next(row["sample_id"] for row in rows if row.get("type") == "match")
    event = {"sample_id": sample, "type": "metrics", "data": {"f1": 0.5, "num_turns": 3}}
    [run] = evalpages.load(save(path, [*rows, event]))
    assert attempt(run, sample.partition(".")[2]).scores == {"f1": 0.5, "num_turns": 3}
    assert run.scores["num_turns"].better == "neither"


@pytest.mark.parametrize("name", ["num_correct", "error_count", "token_f1", "length_score"])
def test_a_count_of_something_good_or_bad_has_a_direction(name):
    assert score_scales.of_graded_results([{"scores": {name: 3}}], {}) == {}


def test_a_score_may_be_named_like_a_secret(tmp_path):
    run = promptfoo(
        tmp_path, (True, {"password": 0.5}, check(0.5, metric="password", reason="Hm."))
    )
    assert (run.results[0].scores, stated(run, "password")) == ({"password": 0.5}, SHARE)
