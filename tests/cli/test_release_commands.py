"""`check --version` and `report --version`, and notes for many runs."""

import json
import re

import pytest
from histories import run, write_runs
from release_histories import DROPPED, STEADY, matrix_runs, noisy_runs, scored_runs
from sites import cli, settings

SITE = "https://example.org/evals/"


def notes(*arguments):
    return cli("report", "--format", "markdown", "--site-url", SITE, *arguments).stdout


def test_a_drop_and_a_missing_run_block_a_release(here):
    write_runs(here / "runs", *matrix_runs())
    text = cli("check", "--version", "v2.3", status=1).stdout
    assert text.startswith("FIX FIRST: release 2.3\n")
    assert "Missing: safety · model-b" in text
    assert "Fix first: sql · model-a" in text
    assert cli("check", "--version", "2.2").stdout.startswith("SHIP")
    cli("check", "--version", "2.1")
    cli("check", "--version", "2.1", "--fail-on", "investigate", status=1)
    data = json.loads(cli("report", "--version", "2.3", "--format", "json").stdout)
    assert len(data["runs"]) == 23
    assert data["release"] == {
        "version": "2.3",
        "outcome": "fix_first",
        "blockers": ["sql-model-a-2.3"],
        "discounted": [],
        "missing": [{"suite": "safety", "variant": "model-b"}],
        "previous": "2.2",
        "url": "releases/2.3.html",
    }


def test_the_notes_fit_forty_lines_even_when_every_run_has_its_own_fault(here):
    runs = matrix_runs()
    for number, each in enumerate(each for each in runs if each["version"] == "2.3"):
        for row in each["results"][: 25 + number]:
            row["passed"] = False
    write_runs(here / "runs", *runs)
    text = notes("--version", "2.3")
    assert len(text.splitlines()) <= 40
    assert text.count("**Fix first:**") > 20
    assert f"{SITE}releases/2.3.html" in text.splitlines()[0]


def test_one_drop_among_many_suites_blocks_and_says_that_a_rerun_settles_it(here):
    write_runs(here / "runs", *noisy_runs())
    cli("check", status=1)
    text = cli("check", "--version", "2", status=1).stdout
    assert text.startswith("FIX FIRST")
    assert "This rests on one run, so a rerun of that line settles it" in text
    assert "Noise alone stops about 17% of sound releases of this size." in text


def test_a_suite_with_scores_only_shows_the_score_that_fell(here):
    write_runs(here / "runs", *scored_runs())
    cli("check", "--version", "2", status=1)
    assert "| ❌ `recall` [0.40 (-0.50)]" in notes("--version", "2")


def test_a_suite_that_missed_two_releases_is_still_named(here):
    runs = [run(day, "PP", suite="a", version=str(day)) for day in range(3)]
    write_runs(here / "runs", *runs, run(0, "PP", id="b0", suite="b", version="0"))
    assert "of the release before: b." in cli("check", "--version", "2").stdout


def test_an_unlisted_version_links_to_no_release_page(here):
    write_runs(here / "runs", run(0, "P", version="1", release=True), run(1, "P", version="2"))
    assert "releases/" not in notes("--version", "2")


def test_run_text_stays_in_code_spans(here):
    bad = "@all <b>|x"
    facts = {"suite": bad, "variant": bad}
    runs = run(0, STEADY, version=bad, **facts), run(1, "F", version="2", suite="other")
    write_runs(here / "runs", *runs)
    for version in (bad, "2"):
        text = notes("--version", version)
        assert "@all" in text
        assert "@all" not in re.sub(r"`[^`]*`", "", text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--version", "2.4"], "the nearest are 2."),
        (["--version", ""], "no run of the main line has the version"),
        (["--version", "2.2", "--suite", "sql"], "cannot go with --suite"),
        (["--version", "2.2", "--run", "sql"], "cannot go with --run"),
    ],
)
def test_bad_choices_exit_2(here, arguments, message):
    write_runs(here / "runs", *matrix_runs(["sql"]))
    assert message in cli("check", *arguments, status=2).stderr


def test_a_typo_in_the_settings_stops_the_check(here):
    write_runs(here / "runs", *matrix_runs(["sql"]))
    settings(must_pass=["itme_7"])
    assert "itme_7" in cli("check", "--version", "2.2", status=2).stderr


def test_runs_in_no_known_order_stop_the_check(here):
    (here / "runs").mkdir()
    for name in ("before", "after"):
        undated = run(0, "PP", id=name, version="1") | {"date": None}
        (here / "runs" / f"{name}.json").write_text(json.dumps(undated))
    assert cli("check", "--version", "1", status=2).stderr == cli("check", status=2).stderr


def test_notes_for_many_runs_lead_with_the_one_fix_first(here):
    runs = []
    for number in range(40):
        variant = f"m{number}"
        last = DROPPED if number == 39 else STEADY
        runs.append(run(0, STEADY, id=f"{variant}-old", variant=variant))
        runs.append(run(1, last, id=f"{variant}-new", variant=variant))
    write_runs(here / "runs", *runs)
    text = notes()
    assert "Fix first" in text.splitlines()[2]
    assert "| and 15 more | ✅ Ship |" in text
    assert text.count("### ") == text.count("### ❌ Fix first") == 1
