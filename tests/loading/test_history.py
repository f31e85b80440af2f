"""From files to ordered, graded and reviewed runs."""

import json
import os
from pathlib import Path

import pytest
from histories import results, run, write_runs
from sites import cli, reports, settings

import evalpages

RUBRIC = {
    "passing_score": 8,
    "criteria": [
        {"name": n, "points": p} for n, p in (("Accuracy", 4), ("Evidence", 3), ("Safety", 3))
    ],
}


def write(name, content):
    path = Path("runs", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def ids():
    return [each.id for each in evalpages.load()]


def problems():
    return cli("validate", status=2).stderr


def test_undated_runs_follow_their_files_not_their_ids(here):
    write("run1.json", {"id": "f3", "results": results("P")})
    write("run2.json", {"id": "0b", "results": results("P")})
    assert ids() == ["f3", "0b"]


def test_an_undated_variant_is_not_taken_for_retired(here):
    write("a.json", {"variant": "a", "results": results("P")})
    write("b.json", run(0, "P", variant="b"))
    assert [each["variant"] for each in reports()] == ["a", "b"]


def test_unscored_results_are_named_with_the_decision(here):
    write_runs(here / "runs", run(0, "PPP"), run(1, "PUU"))
    assert "Measured 1 of 3 items." in cli("check", status=1).stdout


@pytest.mark.slow
def test_a_vanishing_cost_counts_as_zero(here):
    write_runs(
        here / "runs", *(run(n, results("P", cost_usd=c)) for n, c in enumerate((1e-320, 1)))
    )
    assert reports()[0]["comparison"]["cost"]["verdict"] == "was_zero"
    cli("build")


def test_derived_ids_that_clash_gain_their_extension(here):
    write("a.json", {"results": results("P")})
    write("a.yml", "results: [{id: x, passed: false}]")
    assert ids() == ["a.json", "a.yml"]


def test_stated_ids_clash_unless_the_runs_are_identical(here):
    write_runs(here / "runs", run(0, "P"), run(0, "P"))
    assert ids() == ["r0"]
    write("other.json", run(0, "F"))
    assert (
        "runs/other.json: id: 'r0' is also the id of a different run in runs/0.json" in problems()
    )


def test_every_problem_of_every_file_is_named_at_once(here):
    write("a.json", run(0, [{"id": "x", "passed": "maybe"}, {"id": "y", "cost_usd": -1}]))
    write("b.json", '{"results": [')
    write("c.json", {"format": "evalpages/2"})
    lines = problems().splitlines()
    assert [line.split(": ")[1:3] for line in lines] == [
        ["runs/a.json", "results[0].passed"],
        ["runs/a.json", "results[1].cost_usd"],
        ["runs/b.json", "line 1, column 14"],
        ["runs/c.json", "format"],
    ]
    assert "upgrade evalpages" in lines[-1]


def test_a_huge_file_a_pipe_and_a_dead_link_are_refused_unread(here):
    write("huge.json", "")
    os.truncate("runs/huge.json", 10**12)
    os.mkfifo("runs/pipe.json")
    Path("runs/link.json").symlink_to("nowhere")
    assert problems().splitlines() == [
        "error: runs/huge.json: is larger than the limit of 1,000 MB",
        "error: runs/link.json: cannot be read: No such file or directory",
        "error: runs/pipe.json: is not an ordinary file",
    ]


def test_other_files_are_named_and_ignored_ones_are_not(here):
    write_runs(here / "runs", run(0, "P"))
    write("README.md", "About these runs")
    write("drafts/bad.json", "{")
    settings(ignore=["drafts"])
    assert cli("validate").stderr == "warning: passed over, as not results: runs/README.md\n"


def test_sources_set_suite_and_variant_by_path(here):
    write("nightly/a.json", {"results": results("P")})
    settings(sources={"nightly/*.json": {"suite": "s", "variant": "v"}})
    assert [(each.suite, each.variant) for each in evalpages.load()] == [("s", "v")]


def test_the_first_way_to_grade_that_applies_wins(here):
    full = {"accuracy": 4, "evidence": 3, "safety": 3}
    rows = [
        {"passed": False, "criteria": full},
        {"criteria": full | {"safety": 1}, "score": 0},
        {"criteria": full | {"safety": 0}},
        {"score": 0.7, "error": "graded all the same"},
        {"error": "crashed"},
        {},
    ]
    write("a.json", run(0, [{"id": n, **row} for n, row in enumerate(rows)]))
    settings(rubric=RUBRIC, pass_score=0.7)
    assert [r.passed for r in evalpages.load()[0].results] == [False, True, False, True, None, None]
    success = reports()[0]["success"]
    assert (success["errored"], success["unscored"], success["rate"]) == (1, 1, 0.5)


def test_points_outside_the_rubric_are_an_error(here):
    rows = [{"id": 1, "criteria": {"Accuracy": 5, "Evidence": 3, "Safty": 3}}]
    write("a.json", run(0, rows, rubric=RUBRIC))
    found = problems()
    assert "results[0].criteria.Accuracy: is 5, outside the rubric's range of 0 to 4" in found
    assert "did you mean 'Safty'" in found


def test_scores_without_a_pass_mark_stay_unscored(here):
    write("a.json", run(0, [{"id": 1, "score": 7}]))
    (report,) = reports()
    assert report["success"]["unscored"] == 1
    assert report["notices"] == []


def test_the_dataset_fills_gaps_and_names_items_not_run(here):
    write("a.json", run(0, [{"id": "a", "passed": True, "input": "own"}]))
    settings(dataset=[{"id": "a", "input": "theirs", "case_type": "edge"}, {"id": "b"}])
    (loaded,) = evalpages.load()
    assert (loaded.results[0].input, loaded.results[0].case_type) == ("own", "edge")
    assert loaded.not_run == ["b"]


def test_suite_settings_inherit_the_defaults_they_do_not_state(here):
    write_runs(here / "runs", run(0, "PPPF", suite="a"), run(1, "PPPF", suite="b"))
    settings(target=0.7, suites={"a": {"margin": 0.1}, "b": {"target": "80%"}})
    assert [each["decision"]["rules"] for each in reports()] == [[], ["near_target"]]


def test_an_unknown_setting_suggests_the_nearest(here):
    settings(suites={"a": {"margn": 0.1}}, titel="x")
    found = problems()
    assert "evalpages.yml: suites.a.margn: is not a known key; did you mean 'margin'?" in found
    assert "did you mean 'title'?" in found


def test_a_review_overrides_the_run(here):
    write("nightly/a.json", {"results": results("FF", reason="own")})
    write(
        "nightly/a.review.yml",
        "Decision: Fix first\nitems:\n  item_0: {layer: C, what_went_wrong: Lost the page}\n"
        "  item_1: {human_passed: yes}\nactions: [{what: Page the file, owner: agent team}]",
    )
    (report,) = reports()
    assert [(f["what"], f["layer"], f["layer_source"]) for f in report["failures"]] == [
        ("Lost the page", "context", "stated"),
        ("own", "verification", "suggested"),
    ]
    assert report["decision"]["outcome"] == "fix_first"
    assert report["decision"]["actions"][0]["owner"] == "agent team"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r00.review.yml", "decision: ship", "no run has that id; did you mean 'r0'?"),
        (
            "r0.review.yml",
            "items: {item_9: {owner: x}}",
            "items.item_9: is not an item of this run",
        ),
        ("old/r0.review.yml", "decision: ship", "reviews 'old/r0', but no run has that id"),
        ("r0.review.yml", "decision: maybe", "decision: must be one of"),
    ],
)
def test_a_review_that_cannot_apply_is_an_error(here, name, content, message):
    write_runs(here / "runs", run(0, "F"))
    write(name, content)
    assert message in problems()
