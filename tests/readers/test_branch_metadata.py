"""A run's branch, and whether its variant was made or named."""

import pytest
from tool_files import data_of, fixture, load_data

import evalpages
from evalpages.readers.fields import branch_name


@pytest.mark.parametrize(
    "value", ["HEAD", "(HEAD detached at 1a2b3c4)", "refs/tags/v2", "v1.2.0", "a" * 40, "", 7]
)
def test_what_is_no_branch(value):
    assert branch_name(value) is None


@pytest.mark.parametrize(
    ("pattern", "keys"),
    [
        ("inspect/*.json", ("eval", "metadata")),
        ("promptfoo/results.json", ("config", "tags")),
        ("deepeval/*.json", ("hyperparameters",)),
        ("pydantic-evals/*.json", ("experiment_metadata",)),
    ],
)
def test_a_branch_in_a_tools_metadata(pattern, keys, tmp_path):
    data = holder = data_of(fixture(pattern))
    for key in keys[:-1]:
        holder = holder[key]
    holder[keys[-1]] = {"gitBranch": "refs/heads/fix/tone"}
    assert {run.branch for run in load_data(data, tmp_path)} == {"fix/tone"}


def test_a_branch_in_junit_properties(tmp_path):
    properties = '<properties><property name="branch" value="tone"/></properties>'
    (tmp_path / "a.xml").write_text(f'<testsuite>{properties}<testcase name="a"/></testsuite>')
    [run] = evalpages.load(tmp_path)
    assert (run.branch, run.variant_derived) == ("tone", False)


@pytest.mark.parametrize("declared", [{}, {"format": "evalpages/1"}])
@pytest.mark.parametrize("value", [12, ["north"], {"city": "Oslo"}])
def test_a_branch_that_is_not_text_stays_metadata(declared, value, tmp_path):
    data = declared | {"branch": value, "results": [{"id": "a", "passed": True}]}
    [run] = load_data(data, tmp_path)
    assert (run.branch, run.metadata) == (None, {"branch": value})


@pytest.mark.parametrize(
    "pattern",
    [
        "deepeval",
        "harbor/nightly",
        "inspect/*.eval",
        "junit",
        "lm-eval",
        "openai-evals/rhymes.jsonl",
        "promptfoo/results.json",
        "swe-bench/small-model.nightly.json",
        "tau2-bench",
        "terminal-bench",
    ],
)
def test_a_variant_from_a_model_is_derived(pattern):
    assert {run.variant_derived for run in evalpages.load(fixture(pattern))} == {True}


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"variant": "acme/small"}, True),
        ({"variant": "small / planner"}, True),
        ({"variant": "Cheap / Answer briefly"}, True),
        ({"variant": "small.nightly", "model": "small"}, True),
        ({"variant": "candidate"}, False),
        ({"variant": "acme/small", "fingerprint": None}, False),
        ({"variant": "acme/small", "graded_on_reading": True}, False),
    ],
)
def test_a_run_stored_without_the_flag(facts, expected, tmp_path):
    results = [{"id": "When? 0123456789", "passed": True}]
    stored = {
        "format": "evalpages/1",
        "fingerprint": "f",
        "model": "acme/small",
        "results": results,
    }
    assert load_data(stored | facts, tmp_path)[0].variant_derived is expected


@pytest.mark.parametrize(("key", "values"), [("temperature", (0, 1)), ("branch", ("main", "tone"))])
def test_bare_rows_whose_items_recur_under_another_setting_are_two_runs(key, values, tmp_path):
    rows = []
    for value in values:
        rows += [{"id": item, key: value, "passed": value == values[0]} for item in "ab"]
    runs = load_data(rows, tmp_path, "rows.jsonl")
    assert sorted(sum(result.passed for result in run.results) for run in runs) == [0, 2]
