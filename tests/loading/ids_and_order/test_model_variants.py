"""Runs that state a model and no variant: one line for replacements, one each for a matrix."""

import json
from pathlib import Path

import pytest
from histories import results, write_runs
from sites import cli, files_of, reports, settings

import evalpages

GOOD = "P" * 40
BAD = "F" * 20 + "P" * 20

pytestmark = pytest.mark.usefixtures("here")


def made(when, model, letters=GOOD, **facts):
    """A run in March 2026, at a day and perhaps a time, such as `02T09:00`."""
    run = {"format": "evalpages/1", "results": results(letters), **facts}
    if when:
        run["date"] = f"2026-03-{when}"
    if model:
        run["model"] = model
    return run


def store(*runs):
    write_runs(Path("runs"), *runs)


def nightly(models, **facts):
    return [made(f"{day:02}T09:00", model, **facts) for day, model in enumerate(models, 1)]


def matrix(day, small=GOOD, **facts):
    return [
        made(f"{day:02}T09:00", "small", small, **facts),
        made(f"{day:02}T09:01", "large", **facts),
    ]


def outcomes(*arguments):
    return {each["variant"]: each["decision"]["outcome"] for each in reports(*arguments)}


def variants():
    return [each["variant"] for each in reports("--all")]


def file_of(run, name="new.json"):
    Path(name).write_text(json.dumps(run))
    return name


def test_models_added_side_by_side_are_judged_apart_and_stored_as_before():
    for day in (1, 2, 3):
        for minute, model in enumerate(("small", "large")):
            letters = BAD if (day, model) == (3, "small") else GOOD
            facts = ["--model", model, "--version", day, "--date", f"2026-03-0{day}T09:0{minute}"]
            cli("add", file_of(made(None, None, letters)), *facts)
    assert outcomes() == {"small": "fix_first", "large": "ship"}
    assert "small" in cli("check", "--version", "3", status=1).stdout
    cli("check", "--version", "2")
    for path in Path("runs").glob("*.json"):
        assert path.stem[10:-8] == "-default-"
        assert "variant" not in json.loads(path.read_text())


@pytest.mark.parametrize(
    "moments",
    [
        ["01T09:00", "01T09:01", "02T09:00", "02T09:01"],
        ["01", "01", "02", "02"],
        ["01", "02", "03", "04"],
        [None] * 4,
    ],
    ids=["nightly", "dates alone", "taking turns", "numbered"],
)
def test_written_runs_of_two_models_are_two_variants(moments):
    models, letters = ["small", "large"] * 2, [GOOD, GOOD, BAD, GOOD]
    store(*map(made, moments, models, letters))
    assert outcomes() == {"small": "fix_first", "large": "ship"}
    cli("check", status=1)
    assert {run.variant for run in evalpages.load("runs")} == {"small", "large"}


def test_jobs_may_finish_in_either_order():
    store(*matrix(1), made("02T09:00", "large", BAD), made("02T09:01", "small"))
    assert outcomes() == {"small": "ship", "large": "fix_first"}


def test_the_first_release_is_judged_on_both_models():
    settings(target="90%")
    store(*matrix(1, BAD, version="1"))
    cli("check", "--version", "1", status=1)


def test_one_add_takes_two_models_of_one_date():
    cli("add", file_of(made("01", "small"), "a.json"), file_of(made("01", "large"), "b.json"))
    assert sorted(variants()) == ["large", "small"]


@pytest.mark.parametrize(
    "models", ["ab", "abc", "aabb", "aaba", "aabbaa", [None, "a"], [None, "a", None, "a", "b"]]
)
@pytest.mark.parametrize("facts", [{}, {"version": "1", "commit": "4f2a9c1"}])
def test_replacing_rolling_back_or_starting_to_record_a_model_keeps_one_line(models, facts):
    *earlier, last = nightly(models, **facts)
    store(*earlier, last | {"results": results(BAD)})
    assert set(variants()) == {None}
    cli("check", status=1)


def test_a_model_that_replaces_another_within_minutes_is_judged_against_it():
    store(*nightly("aaa", version="1"), made("03T09:05", "b", BAD, version="1"))
    assert outcomes() == {None: "fix_first"}
    store(made("03T09:10", "b", BAD, version="1"), made("03T09:15", "a", version="1"))
    assert outcomes() == {None: "ship"}


def test_a_first_model_that_never_ran_again_is_not_missed_by_a_release():
    store(*matrix(1, version="1"), made("02", "large", version="2"))
    cli("check", "--version", "2")


def test_models_before_and_after_a_matrix_take_over_from_each_other():
    store(*nightly(["x", "y", "small"]), *matrix(4), *matrix(5))
    store(made("06T09:00", "small"), made("06T09:01", "large-2", BAD))
    assert variants()[:3] == [None, None, "small"]
    assert reports("--all")[2]["decision"]["outcome"] == "ship"
    assert outcomes() == {"small": "ship", "large-2": "fix_first"}


def test_a_named_variant_is_split_as_in_a_table():
    store(*matrix(1, variant="prod"), *matrix(2, BAD, variant="prod"))
    assert outcomes() == {"small prod": "fix_first", "large prod": "ship"}


def test_merge_keeps_one_line():
    settings(variants="merge")
    store(*matrix(1), *matrix(2))
    assert set(variants()) == {None}


def test_branches_do_not_split_the_main_line():
    store(*nightly(["large"] * 2), *matrix(3, branch="try"), *matrix(4, branch="try"))
    assert set(variants()) == {None}


def test_a_branch_and_a_new_file_join_their_models_line():
    store(*matrix(1, BAD), *matrix(2, BAD), made("03", "large", BAD, branch="try", id="tried"))
    assert outcomes("--run", "tried") == {"large": "fix_first"}
    cli("check", "--new", file_of(made("04", "small", BAD)))
    cli("check", "--new", file_of(made("04", "large", BAD)), status=1)


def test_a_stored_run_is_known_again_in_other_bytes():
    for run in (*matrix(1), *matrix(2)):
        cli("add", file_of(run))
    Path("new.json").write_text(json.dumps(matrix(2)[1], indent=1))
    cli("add", "new.json")
    assert len(variants()) == 4


@pytest.mark.slow
def test_pages_built_before_the_split_are_built_again():
    runs = [run | {"id": f"r{number}"} for number, run in enumerate(nightly("abab"))]
    store(*runs[:3])
    cli("build")
    store(runs[3])
    cli("build")
    cli("build", "--no-cache", "-o", "fresh")
    assert files_of("site/runs") == files_of("fresh/runs")
