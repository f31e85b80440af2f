import json
import random
import re
from pathlib import Path

import pytest
from histories import run, write_runs
from release_histories import DROPPED, STEADY, matrix_runs
from sites import Parsed, cli, settings

pytestmark = pytest.mark.slow


def words():
    """The page's text, without the sign before each decision's name."""
    return re.sub(r"[^\w\s] (?=Ship|Investigate|Fix first)", "", Parsed("site/index.html").text)


def banners():
    tags = Parsed("site/index.html").tags
    return [a["class"].split()[-1] for _, a in tags if "ep-answer" in a.get("class", "").split()]


def columns():
    return [tag for tag, a in Parsed("site/index.html").tags if a.get("scope") == "col"]


def test_a_later_fix_first_stands_before_the_releases_ship(here):
    runs = [run(0, "P" * 60, id=name, suite=name, version="1", release=True) for name in "ab"]
    write_runs(here / "runs", *runs, run(1, DROPPED, suite="b", version="2-dev"))
    cli("build")
    text = words()
    assert banners() == ["fix_first"]
    assert text.index("Fix first Since 1") < text.index("Releases: 1 Ship")
    stopped = "b 2 runs Fix first 40.0% -60.0 points pass rate · 2-dev"
    assert text.index(stopped) < text.index("a 1 run Ship 100%")


def test_the_worst_of_ten_variants_leads_the_page_the_badge_and_latest(here):
    runs = []
    for number in range(10):
        last = DROPPED if number == 8 else STEADY
        runs.append(run(0, STEADY, id=f"old-{number}", variant=f"m{number}"))
        runs.append(run(1, last, id=f"new-{number}", variant=f"m{number}"))
    write_runs(here / "runs", *runs)
    cli("build")
    text = Parsed("site/index.html").text
    assert "10 runs: 1 to fix first, 9 ready to ship. In default · m8" in text
    assert "fix first" in Path("site/badges/default.svg").read_text()
    assert json.loads(Path("site/latest/default.json").read_text())["id"] == "new-8"


def test_every_run_has_a_cell_however_many_variants_are_shared(here):
    runs = [run(0, "P", id=f"m{n}", suite=f"s{n % 2}", variant=f"m{n // 2}") for n in range(25)]
    write_runs(here / "runs", *runs)
    cli("build")
    assert Parsed("site/index.html").text.count("✓ 100%") == 25


def test_suites_with_versions_of_their_own_are_not_called_missing(here):
    runs = [run(day, "PP", suite="ab"[day % 2], version=f"{day}.0") for day in range(4)]
    write_runs(here / "runs", *runs)
    cli("build")
    text = Parsed("site/index.html").text
    assert "Latest runs 2 runs, all ready to ship." in text
    assert "issing" not in text


def test_twenty_two_suites_with_variants_of_their_own_are_one_narrow_table(here):
    runs = []
    for suite in range(22):
        for variant in range(3):
            name = f"s{suite}-m{variant}"
            runs.append(run(0, "P", id=name, suite=f"s{suite}", variant=name))
    write_runs(here / "runs", *runs)
    cli("build")
    page = Parsed("site/index.html")
    assert [tag for tag, _ in page.tags].count("table") == 1
    assert "Suite Decision Latest result Last run s0 3 runs of 3 variants Ship" in words()
    assert words().count("3 runs of 3 variants") == 22


def test_variants_are_columns_only_for_the_suites_that_share_them(here):
    apart = [run(0, "P", id=name, suite="apart", variant=name) for name in ("x", "y")]
    write_runs(here / "runs", *matrix_runs(["sql", "safety"]), *apart)
    cli("build")
    text = words()
    assert "Suite model-a model-b model-c sql ✗ 40.0% -53.3 stopped since" in text
    assert text.index("Suite model-a") < text.index("apart 2 runs of 2 variants")
    assert len(columns()) == 4 + 4


def test_a_row_has_its_trend_and_its_open_stop(here):
    outcomes = [STEADY] * 3 + [DROPPED] * 2
    runs = [run(day, each, id=f"a{day}", suite="a") for day, each in enumerate(outcomes)]
    write_runs(here / "runs", *runs, run(4, "P", suite="b"))
    cli("build")
    page = Parsed("site/index.html")
    assert "a 5 runs Fix first 40.0% -53.3 points pass rate Stopped since a3 32 items" in words()
    assert [a.get("class") for _, a in page.tags].count("ep-spark") == 1


@pytest.mark.parametrize("suites", [["sql", "safety"], ["safety"]])
def test_the_old_run_of_a_missing_line_gets_no_ship_of_its_own(here, suites):
    write_runs(here / "runs", *matrix_runs(suites))
    cli("build")
    assert banners() == ["fix_first"]
    assert "outside" not in words()


def test_a_line_left_out_of_the_decision_does_not_stand_for_its_suite(here):
    old = [run(0, "F", id="old", suite="a", variant="old")]
    kept = [run(day, "P", id=f"kept{day}", suite="a", variant="kept") for day in (0, 9)]
    write_runs(here / "runs", *old, *kept, run(9, "P", suite="b"))
    cli("build")
    text = words()
    assert "a 3 runs of 2 variants Ship 100% no change" in text
    assert "Left out of the decision: old" in text


def test_many_reasons_stand_in_the_rows_and_not_above_them(here):
    runs = []
    for number in range(6):
        for day, outcomes in enumerate(["P" * 60, "F" * (30 + number) + "P" * (30 - number)]):
            runs.append(run(day, outcomes, id=f"s{number}-{day}", suite=f"s{number}"))
    write_runs(here / "runs", *runs)
    cli("build")
    above, _, rows = words().partition("Suite Decision")
    assert banners() == ["fix_first"]
    assert "6 runs, all to fix first" in above
    assert "fell from" not in above
    assert rows.count("fell from 100%") == 6


def test_a_score_that_slid_between_releases_is_the_one_shown(here):
    runs = []
    for day in range(9):
        noise = random.Random(day)
        rows = []
        for item in range(60):
            recall = 0.8 - 0.008 * day + noise.uniform(-0.08, 0.08)
            rows.append({"id": f"q{item}", "scores": {"fluency": 0.9, "recall": recall}})
        runs.append(run(day, rows, suite="rag", version=f"1.{day}", release=day in (0, 8)))
    write_runs(here / "runs", *runs, run(8, "P", id="b", suite="b", version="1.8", release=True))
    cli("build")
    text = words()
    assert re.search(r"rag 9 runs Fix first 0\.7\d \S+ recall", text)
    assert "fluency" not in text


def test_a_score_below_its_target_is_the_one_shown(here):
    settings(scores={"recall": {"target": 0.9}})
    rows = [{"id": f"q{n}", "scores": {"fluency": 0.9, "recall": 0.3}} for n in range(40)]
    write_runs(here / "runs", run(0, rows, suite="rag"), run(1, "P", suite="b"))
    cli("build")
    assert "rag 1 run Fix first 0.30 recall" in words()
