"""An answer that repeats from run to run is published once."""

import json
import random
import shutil
from pathlib import Path

import pytest
from histories import run, write_runs
from sites import cli, files_holding, files_of, settings, unpacked

pytestmark = pytest.mark.slow


def row(word, passed=True, **fields):
    return {"id": "a", "passed": passed, "output": f"{word} " * 60, **fields}


def runs_holding(word):
    """The runs whose data files have the word."""
    names = files_holding(f"{word} {word}", "site")
    return [name.split("/")[2] for name in names if name.endswith("/0.js")]


def build(*rows_by_run, **facts):
    runs = [run(number, rows, **facts) for number, rows in enumerate(rows_by_run)]
    write_runs(Path("runs"), *runs)
    cli("build")


def rows_in(address):
    return json.loads(unpacked(Path("site", address).read_bytes()))


def test_each_repeat_points_straight_to_the_run_that_first_gave_it(here):
    build(*[[row("walnut", cost_usd=cents / 100)] for cents in (1, 2, 3)], [row("pecan")])
    assert (runs_holding("walnut"), runs_holding("pecan")) == (["r0"], ["r3"])
    ((_, html, _, answer_file, *_),) = rows_in("data/runs/r2/0.js")
    assert answer_file == "data/runs/r0/0.js"
    assert "$0.03" in html


def test_a_new_run_changes_no_earlier_data_file(here):
    build(*[[row("walnut", steps=steps)] for steps in (1, 2)])
    before = [rows_in(f"data/runs/r{number}/0.js") for number in (0, 1)]
    write_runs(here / "runs", run(2, [row("walnut", steps=3)]))
    cli("build")
    assert [rows_in(f"data/runs/r{number}/0.js") for number in (0, 1)] == before


@pytest.mark.parametrize(
    "later",
    [[row("walnut", passed=False)], [row("walnut", contexts=["A passage"])], [row("walnut")] * 2],
    ids=["verdict", "passages", "attempts"],
)
def test_the_same_words_are_published_again_when_drawn_otherwise(here, later):
    build([row("walnut")], later)
    assert runs_holding("walnut") == ["r0", "r1"]


def test_a_short_answer_is_not_worth_a_fetch(here):
    build(*[[row("", output="walnut walnut", latency_s=seconds)] for seconds in (1, 2)])
    assert runs_holding("walnut") == ["r0", "r1"]


def test_a_withheld_answer_is_neither_published_nor_pointed_to(here):
    settings(publish={"text": "failures"})
    build([row("walnut"), row("pecan", id="b")], [row("walnut", False), row("pecan", id="b")])
    assert (runs_holding("walnut"), files_holding("pecan", "site")) == (["r1"], [])
    assert [each[3] for each in rows_in("data/runs/r1/0.js")] == [None, None]


def test_a_recent_run_keeps_the_answer_that_an_older_one_loses(here):
    settings(publish={"keep": 1})
    build([row("walnut", latency_s=1)], [row("walnut", latency_s=2)])
    assert runs_holding("walnut") == ["r1"]


def test_a_branch_borrows_from_the_main_line_and_lends_nothing(here):
    words = [("walnut", None), ("walnut", "try"), ("pecan", "try"), ("pecan", None)]
    runs = [run(n, [row(word, steps=n)], branch=branch) for n, (word, branch) in enumerate(words)]
    write_runs(here / "runs", *runs)
    cli("build")
    assert (runs_holding("walnut"), runs_holding("pecan")) == (["r0"], ["r2", "r3"])


def test_a_cached_build_is_a_cold_one_whichever_run_is_edited_or_removed(here):
    rng = random.Random(0)

    def write(number):
        rows = [row(rng.choice(["walnut"] * 3 + ["pecan"]), id=item) for item in "abc"]
        Path(f"runs/{number}.json").write_text(json.dumps(run(number, rows)))

    Path("runs").mkdir()
    for number in range(4):
        write(number)
    cli("build")
    for edit in (lambda: write(1), Path("runs/0.json").unlink, lambda: write(0)):
        edit()
        cli("build")
        cli("build", "--no-cache", "-o", "cold")
        assert files_of("site") == files_of("cold")
        shutil.rmtree("cold")
