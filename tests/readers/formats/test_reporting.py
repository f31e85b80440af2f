"""What all readers share: they report what a file says, and leave grading to the settings."""

import pytest
from tool_files import FIXTURES, copied, data_of, fixture, load_data, load_with, outcomes, save

import evalpages

# A mark that every score misses, and one that every score meets.
EXTREME_MARKS = (100, 0)


def kinds(run):
    return [notice.kind for notice in run.typed_notices]


@pytest.mark.parametrize("pass_score", EXTREME_MARKS)
@pytest.mark.parametrize(
    "pattern",
    [
        "deepeval",
        "junit",
        "lm-eval",
        "openai-evals/rhymes.jsonl",
        "promptfoo/results.json",
        "pydantic-evals",
        "swe-bench",
        "tau-bench",
        "tau2-bench",
        "terminal-bench",
    ],
)
def test_a_tools_own_verdict_stands_under_any_pass_mark(pattern, pass_score, tmp_path):
    plain = evalpages.load(fixture(pattern))
    marked = load_with(fixture(pattern), tmp_path, pass_score=pass_score)
    assert any(result.passed for result in plain[0].results)
    assert list(map(outcomes, marked)) == list(map(outcomes, plain))


@pytest.fixture
def harbor_with_partial_credit(tmp_path):
    job = copied("harbor/nightly", tmp_path)
    path = job / "fix-build__b2/result.json"
    trial = data_of(path)
    trial["verifier_result"]["rewards"]["reward"] = 0.7
    save(path, trial)
    return job, 1, "fix-build"


@pytest.fixture
def lm_eval_with_partial_credit(tmp_path):
    folder = copied("lm-eval/small-model", tmp_path)
    [path] = folder.glob("samples_doubles*")
    rows = data_of(path)
    for row in rows:
        if row["doc_id"] == 1:
            row["exact_match"] = 0.7
    save(path, rows)
    return folder, 0, "1"


@pytest.fixture
def openai_evals_with_partial_credit(tmp_path):
    rows = data_of(fixture("openai-evals/jokes.jsonl"))
    for row in rows:
        if row.get("type") == "metrics":
            row["data"].update(choice="Partly", score=0.7)
    return save(tmp_path / "jokes.jsonl", rows), 0, "dev.1"


@pytest.mark.parametrize("tool", ["harbor", "lm_eval", "openai_evals"])
def test_a_bare_score_is_graded_alike_in_every_format(tool, request, tmp_path):
    path, position, item = request.getfixturevalue(f"{tool}_with_partial_credit")
    strict = evalpages.load(path)[position]
    has_pass_mark = tool == "harbor"
    assert outcomes(strict)[item] == ("failed" if has_pass_mark else "unscored")
    assert ("partial_credit" in kinds(strict)) == has_pass_mark
    lenient = load_with(path, tmp_path, pass_score=0.5)[position]
    assert outcomes(lenient)[item] == "passed"
    assert "partial_credit" not in kinds(lenient)


def test_a_log_without_its_final_report_is_unfinished(tmp_path):
    spec, _, *events = data_of(fixture("openai-evals/rhymes.jsonl"))
    [run] = load_data([spec, *events], tmp_path, "a.jsonl")
    assert kinds(run) == ["unfinished"]


def test_planned_simulations_that_are_absent_are_missing(tmp_path):
    data = data_of(fixture("tau2-bench/results.json"))
    data["simulations"] = data["simulations"][:2]
    [run] = load_data(data, tmp_path)
    assert kinds(run) == ["missing_results"]


def test_a_task_without_samples_is_missing(tmp_path):
    folder = copied("lm-eval/small-model", tmp_path)
    [path] = folder.glob("samples_pick_one*")
    path.unlink()
    assert kinds(evalpages.load(folder)[1]).count("missing_results") == 2  # documents, and tasks


def test_too_many_stated_passes_are_no_missing_results(tmp_path):
    data = data_of(fixture("deepeval/*.json"))
    [run] = load_data(data | {"testPassed": 3, "testFailed": 1}, tmp_path)
    assert kinds(run) == ["contradicts_totals", "contradicts_totals", "note"]


def test_a_submitted_subset_is_only_a_note():
    [run] = evalpages.load(FIXTURES / "swe-bench/small-model.nightly.json")
    assert "were submitted" in run.notices[-1]
    assert kinds(run) == ["note", "note"]


@pytest.mark.parametrize(("stated", "expected"), [(0.5, []), (1, ["contradicts_totals"])])
def test_evalplus_and_ctrf_are_held_to_their_totals(stated, expected, tmp_path):
    tasks = {"H/0": [{"base_status": "pass"}], "H/1": [{"base_status": "fail"}]}
    evalplus = {"eval": tasks, "pass_at_k": {"base": {"pass@1": stated}}}
    tests = [{"name": "a", "status": "passed"}, {"name": "b", "status": "failed"}]
    ctrf = {"results": {"tool": {}, "summary": {"passed": 2 * stated}, "tests": tests}}
    for data in (evalplus, ctrf):
        assert kinds(load_data(data, tmp_path)[0]) == expected
