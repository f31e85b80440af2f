import json
from pathlib import Path

import pytest
from histories import run, write_runs
from release_histories import STEADY, matrix_runs, noisy_runs, scored_runs
from sites import Crawl, Parsed, cli, files_of

pytestmark = pytest.mark.slow


def test_a_release_has_a_page_data_a_badge_and_a_row_in_the_list(here):
    write_runs(here / "runs", *matrix_runs(["sql", "safety"]))
    review = "actions: [{what: Mend the joins, owner: data team}, {what: Old task, done: true}]"
    Path("runs/sql-model-a-2.3.review.yml").write_text(review)
    cli("build")
    text = Parsed("site/releases/2.3.html").text
    assert "5 runs: 1 to fix first, 4 ready to ship. 1 more is missing." in text
    assert "Pass rate 93.3% → 40.0% 32 item_4" in text
    assert "Mend the joins data team" in text
    assert "Old task" not in text
    assert "Total cost: $3.00." in text
    printed = json.loads(cli("report", "--version", "2.3", "--format", "json").stdout)
    assert json.loads(Path("site/releases/2.3.json").read_text())["release"] == printed["release"]
    assert "evals 2.3: fix first" in Path("site/badges/releases/2.3.svg").read_text()
    assert "sql · model-a safety · model-b" in Parsed("site/releases/index.html").text
    assert Crawl("site").faults() == []


def test_a_cached_release_follows_late_runs_and_the_next_release(here):
    first = [run(0, "PP", id=suite, suite=suite, version="1") for suite in "ab"]
    write_runs(here / "runs", *first, run(1, "PP", suite="a", version="2"))
    cli("build")
    assert "Missing" in Parsed("site/releases/2.html").text
    write_runs(here / "runs", run(2, "PP", suite="b", version="2"), run(3, "PP", version="3"))
    cli("build")
    cli("build", "--no-cache", "-o", "fresh")
    assert "Missing" not in Parsed("site/releases/2.html").text
    assert files_of("site/releases") == files_of("fresh/releases")


def test_the_page_says_that_a_rerun_settles_a_single_drop(here):
    write_runs(here / "runs", *noisy_runs())
    cli("build")
    for page in ("site/releases/2.html", "site/index.html"):
        assert "This rests on one run, so a rerun of that line settles it" in Parsed(page).text


def test_scores_take_the_place_of_a_pass_rate(here):
    write_runs(here / "runs", *scored_runs(), run(5, STEADY, suite="other", version="2"))
    cli("build")
    assert "recall 0.90 → 0.40" in Parsed("site/releases/2.html").text
    assert "0.40 -0.50 recall" in Parsed("site/index.html").text


def test_runs_without_versions_show_nothing_of_releases(here):
    write_runs(here / "runs", run(0, "P", suite="a"), run(1, "P", suite="b"))
    cli("build")
    assert not Path("site/releases").exists()
    assert "elease" not in Parsed("site/index.html").text
