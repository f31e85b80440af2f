import json
from pathlib import Path

from histories import run, write_runs
from release_histories import DROPPED, STEADY
from sites import Parsed, cli


def test_a_later_fix_first_stands_before_the_releases_ship(here):
    runs = [run(0, "P" * 60, id=name, suite=name, version="1", release=True) for name in "ab"]
    write_runs(here / "runs", *runs, run(1, DROPPED, suite="b", version="2-dev"))
    cli("build")
    text = Parsed("site/index.html").text
    assert text.index("Fix first Since 1") < text.index("Ship Release 1")
    assert text.index("b ✗ 40.0% -60.0 2-dev") < text.index("a ✓ 100%")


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


def test_every_run_has_a_cell_however_many_variants_there_are(here):
    runs = [run(0, "P", id=f"m{n}", suite=f"s{n % 2}", variant=f"m{n}") for n in range(25)]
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
