"""A renamed suite's names: which of them still run."""

import json
from pathlib import Path

import pytest
from histories import results, write_runs
from sites import cli, reports, settings

from evalpages.loading.project import Project

GOOD = "P" * 40
BAD = "F" * 20 + "P" * 20


@pytest.fixture(autouse=True)
def renamed(here):
    settings(suites={"new": {"formerly": ["old"]}})


def made(when, suite, letters=GOOD, **facts):
    facts |= {"id": f"{suite} {when}", "date": f"2026-03-{when}", "suite": suite}
    return {"format": "evalpages/1", "results": results(letters), **facts}


def store(*runs):
    """After three good nights under the old name."""
    nights = [made(f"0{day}T09:00", "old") for day in (1, 2, 3)]
    write_runs(Path("runs"), *nights, *runs)


def judged_too():
    runs = Project(config=Path("evalpages.yml")).read().runs
    return [run.id for run in runs if run.is_judged_too]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("04T09:00 old, 04T09:05 new", ["old 04T09:00"]),
        ("04T09:00 new, 04T09:05 old", ["new 04T09:00"]),
        ("03T21:00 new, 04T09:00 old, 04T21:00 new", ["old 04T09:00"]),
        ("03T21:00 new, 04T09:00 old, 04T10:00 new, 04T11:00 new", ["old 04T09:00"]),
        ("03T21:00 new, 04T09:00 old, 04T21:00 new, 05T21:00 new", []),
        ("04T09:00 old, 05T09:00 new", []),
        ("04T09:00 old, 04T09:05 new, 04T09:30 new", []),
    ],
    ids=["together", "new first", "by turns", "hourly", "stopped since", "renamed", "ran again"],
)
def test_a_name_is_judged_while_it_runs(later, expected):
    store(*(made(*each.split()) for each in later.split(", ")))
    assert judged_too() == expected


def test_a_rename_with_a_fix_is_one_history_that_ships():
    store(made("04T09:00", "old", BAD, commit="4f2a9c1"), made("04T09:05", "new", commit="9c1e4f2"))
    assert judged_too() == []
    assert [each["suite"] for each in reports("--all")] == ["new"] * 5
    cli("check")


def test_a_branch_keeps_no_name_alive():
    store(made("04T09:00", "new"), made("05T09:00", "old", branch="stale"), made("06T09:00", "new"))
    assert judged_too() == []


def test_add_keeps_the_name_that_a_run_had():
    store()
    for run in (made("04T09:00", "old", BAD), made("04T09:05", "new")):
        Path("results.json").write_text(json.dumps(run))
        cli("add", "results.json")
    assert judged_too() == ["old 04T09:00"]


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), [(BAD, GOOD), (GOOD, BAD)])
def test_either_live_name_stops_the_check(old, new):
    store(made("04T09:00", "old", old, version="4"), made("04T09:05", "new", new, version="4"))
    cli("check", status=1)
    cli("check", "--version", "4", status=1)
    cli("build")


def test_a_former_names_last_bad_run_stops_blocking():
    store(made("04T09:00", "old", BAD), made("04T09:05", "new"), made("05T09:05", "new"))
    cli("check")
