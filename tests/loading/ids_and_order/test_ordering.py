"""Which run is the newest is known, or `check` stops."""

import json
import re
from pathlib import Path

import pytest
from histories import results
from sites import Parsed, cli, reports, settings

from evalpages.loading.project import Project

GOOD, BAD = 19, 8


def table(name, passes=GOOD):
    path = Path("runs", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("id,passed\n" + "".join(f"i{n},{n < passes}\n" for n in range(20)))


def native(name, **facts):
    Path("runs").mkdir(exist_ok=True)
    content = {"format": "evalpages/1", "results": results("PP"), **facts}
    Path("runs", f"{name}.json").write_text(json.dumps(content))


def places():
    """The ids, oldest first, with a question mark on those that have no place."""
    return [run.id + "?" * (not run.is_ordered) for run in Project().read().runs]


def test_before_and_after_stop_the_check_and_are_not_compared(here):
    table("before.csv")
    table("after.csv", BAD)
    stopped = cli("check", status=2).stderr
    assert "runs/before.csv: nothing says" in stopped
    assert "runs/after.csv: nothing says" in stopped
    assert "number the names" in stopped
    for report in reports("--all"):
        assert "unordered" in report["decision"]["rules"]
        assert report["comparison"] is None
    assert "runs/after.csv: nothing says" in cli("build").stderr
    compared = cli("compare", "runs/before.csv", "runs/after.csv")
    assert "11 items broke" in compared.stdout
    assert compared.stderr == ""


@pytest.mark.parametrize("earlier", [("2026-03-01", "2026-03-02"), ("r1", "r2")])
def test_an_undated_latest_is_judged_and_stops_the_check(here, earlier):
    for name in earlier:
        table(f"{name}.csv")
    table("latest.csv", BAD)
    assert places() == [*earlier, "latest?"]
    assert [report["id"] for report in reports()] == ["latest"]
    assert "runs/latest.csv" in cli("check", status=2).stderr
    assert "11 items broke" in cli("check", "--new", "runs/latest.csv", status=1).stdout


def test_a_new_run_does_not_pass_for_want_of_an_ordered_baseline(here):
    table("a.csv")
    table("b.csv")
    table("../new.csv", BAD)
    assert "runs/a.csv" in cli("check", "--new", "new.csv", status=2).stderr


@pytest.mark.parametrize(
    "names",
    [
        ("r1", "r2", "r10"),
        ("v1.2", "v1.9", "v1.10"),
        ("27-02-2026", "28-02-2026", "01-03-2026"),
        ("02-27-2026", "02-28-2026", "03-01-2026"),
        ("2026-02-01", "2026-03-01T10-00+02-00", "2026-03-01T09-00Z"),
        ("archive/2026-03-01", "archive/2026-03-02", "2026-03-03"),
        ("old/r1", "old/r2", "r3"),
    ],
)
def test_the_last_of_these_is_judged_against_the_others(here, names):
    for name, passes in zip(names, (GOOD, GOOD, BAD), strict=True):
        table(f"{name}.csv", passes)
    assert places() == list(names)
    assert "11 items broke" in cli("check", status=1).stdout


def test_a_day_and_month_that_nothing_settles_stop_the_check(here):
    table("02-02-2026.csv")
    table("01-03-2026.csv")
    assert "could be 2026-03-01 or 2026-01-03" in cli("check", status=2).stderr


DAY = {"date": "2026-03-01"}
NINE = {"date": "2026-03-01T09:00"}
STORED = {**DAY, "fingerprint": "f"}


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ({"a": DAY, "b": DAY}, ["a?", "b?"]),
        ({"a": NINE, "b": NINE}, ["a?", "b?"]),
        ({"a": DAY, "b": NINE}, ["b", "a?"]),
        ({"r10": DAY, "r9": DAY}, ["r9", "r10"]),
        ({"r2": DAY, "r1": NINE}, ["r1", "r2"]),
        ({"a": DAY | {"version": "1.10"}, "b": DAY | {"version": "v1.9"}}, ["b", "a"]),
        ({"a": DAY | {"variant": "x"}, "b": DAY | {"variant": "y"}}, ["a", "b"]),
        ({"a": DAY | {"branch": "fix"}, "b": DAY}, ["b", "a"]),
        ({"a": {"branch": "fix"}, "b": DAY}, ["b", "a?"]),
        ({"r1": DAY, "r2": {}}, ["r1", "r2"]),
        ({"r1": {"date": "2026-04-01"}, "r2": DAY, "r3": {}}, ["r2", "r1", "r3?"]),
        (
            {
                "a": STORED | {"added": "2026-03-05T10:00"},
                "b": STORED | {"added": "2026-03-05T09:00"},
                "c": STORED,
            },
            ["c", "b", "a"],
        ),
        ({"s-12345678": STORED, "s-87654321": STORED}, ["s-12345678?", "s-87654321?"]),
    ],
)
def test_runs_that_dates_alone_do_not_order(here, runs, expected):
    for name, facts in runs.items():
        native(name, **facts)
    assert places() == expected


def test_merged_variants_need_an_order(here):
    native("a", variant="x")
    native("b", variant="y")
    cli("check")
    settings(variants="merge")
    cli("check", status=2)


def test_only_the_suites_that_are_judged_need_an_order(here):
    native("a", suite="loose")
    native("b", suite="loose")
    native("c", suite="tidy")
    cli("check", status=2)
    cli("check", "--suite", "tidy")


def test_a_new_model_takes_over_only_when_it_is_known_to_be_later(here):
    for name in ("r1", "r2"):
        native(name, variant="old", variant_derived=True)
    native("latest", variant="new", variant_derived=True, results=results("FF"))
    assert "runs/latest.json" in cli("check", status=2).stderr
    Path("runs/latest.json").rename("runs/r3.json")
    assert [(each["id"], each["comparison"]["previous"]) for each in reports()] == [("r3", "r2")]


def test_undated_series_of_two_models_are_both_judged(here):
    for name in ("alpha-1", "alpha-2", "beta-1", "beta-2"):
        native(name, variant=name[:-2], variant_derived=True)
    assert [each["id"] for each in reports()] == ["alpha-2", "beta-2"]


def test_add_stores_nothing_in_a_guessed_order(here):
    table("../before.csv")
    table("../after.csv", BAD)
    assert "add one file at a time" in cli("add", "before.csv", "after.csv", status=2).stderr
    assert not list(Path("runs").glob("*.json"))


@pytest.mark.parametrize("passes", range(4))
def test_runs_added_on_one_date_keep_their_order_whatever_their_hashes(here, passes):
    table("../first.csv")
    table("../second.csv", passes)
    for name in ("first.csv", "second.csv"):
        cli("add", name, "--date", "2026-03-01")
    cli("check", status=1)


def test_pages_claim_no_trend_from_runs_without_an_order(here):
    for name, passes in (("a", GOOD), ("b", GOOD), ("c", GOOD), ("d", BAD)):
        table(f"{name}.csv", passes)
    cli("build")
    for page in ("index.html", "suites/default.html", "runs/d.html"):
        text = Parsed(Path("site", page)).text
        assert "Investigate" in text
        assert not re.search(r"items broke|were fixed|Worse|Better", text)
    assert "Newly broken" not in Parsed("site/suites/default.html").text


def test_a_tie_stops_the_check_only_until_a_later_run_is_the_baseline(here):
    def dated(name, day):
        content = {"date": f"2026-03-{day}", "results": [{"id": "a", "passed": True}]}
        (here / "runs").mkdir(exist_ok=True)
        (here / f"runs/{name}.json").write_text(json.dumps(content))

    for name, day in (("apple", "01"), ("pear", "01"), ("plum", "02")):
        dated(name, day)
    assert "has the same date" in cli("check", status=2).stderr
    dated("fig", "03")
    assert "Against plum" in cli("check").stdout
