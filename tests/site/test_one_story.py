"""Every page and output speaks of the run that the decision was made against."""

import json
import re
from pathlib import Path

import pytest
import stories
from histories import run
from sites import Crawl, Parsed, cli, files_of, reports, settings
from stories import at, nights, review, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]


def text(address):
    return Parsed(f"site/{address}.html").text


def data(address):
    return json.loads(Path(f"site/{address}.json").read_text())


def notes():
    return cli("report", "--format", "markdown").stdout


def rate_figure():
    tags = Parsed("site/suites/default.html").tags
    figures = [a["data-figure"] for _, a in tags if "data-figure" in a]
    return json.loads(figures[0])


def test_a_fall_after_a_smoke_run_is_told_against_the_baseline_everywhere():
    stories.fall_after_a_smoke_run()
    cli("build")
    story = "Against r2, the last comparable good run: "
    story += "55 items broke, 0 were fixed, of the 100 in both runs."
    for address in ("index", "suites/default", "runs/r4"):
        assert story in text(address)
        assert "40.0% -55.0 points" in text(address)
        assert "Changes are against r2, the last comparable good run." in text(address)
        assert "Next: Fix the items that broke" in text(address)
    assert "5 Jan 2026 100 55 0 r2" in text("suites/default")
    assert "55 are new since r2" in text("runs/r4")
    assert "Also against r3 , the previous run." in text("runs/r4")
    assert "**Against `r2`, the last comparable good run.**" in notes()
    report = data("runs/r4")
    assert report["comparison"]["previous"] == "r3"
    assert report["against_baseline"]["previous"] == "r2"
    assert report["against_baseline"].keys() == report["comparison"].keys()


def test_check_names_the_date_and_version_and_repeats_no_sentence():
    stories.fall_after_a_smoke_run()
    settings(target="90%")
    output = cli("check", status=1).stdout
    assert output.startswith("FIX FIRST: default 1.5.0, 5 Jan 2026 (r4)\n")
    assert "The pass rate fell from 95.0% to 40.0%, by more than noise." in output
    sentences = [each.strip() for each in re.split(r"\.\s|\n", output) if each.strip()]
    sentences = [each for each in sentences if not each.startswith("Owner")]
    assert len(sentences) == len(set(sentences))


def test_an_override_gives_its_reason_before_what_the_rules_saw():
    stories.override()
    cli("build")
    for output in (text("index"), text("runs/r2"), cli("check").stdout, notes()):
        places = [output.index(each) for each in ("Overridden by", "answers were", "items broke")]
        assert places == sorted(places)
    assert data("badges/default")["message"] == "80.0% · ship (override)"


def test_a_rate_over_too_few_items_never_stands_alone():
    stories.crashes()
    cli("build")
    assert data("badges/default")["message"] == "55 of 100 measured · fix first"
    assert text("index").count("55 of 100 measured") == 2  # the tile and the table
    assert "55 of 100 measured" in notes()


def test_the_comparison_of_another_sample_has_no_item_that_broke():
    write(*nights(at(95), [*"F" * 5, *[""] * 95, *at(40, 95)]))
    cli("build")
    judged = data("runs/r1")["against_baseline"]
    assert (judged["unpaired"], judged["broke"], judged["verdict"]) == (True, [], "worse")
    for output in (text("runs/r1"), text("compare/r0..r1"), notes(), cli("report").stdout):
        assert "compared unpaired: 95.0% of 100 before, 40.0% of 100 now" in output
        # The decision names the five known items that fell, and "Broke." is its reason.
        assert not re.search(
            r"items? broke(?!: `?item_0)(?<!\b5 of 100 test items broke)|Broke(?!\.)|Got worse",
            output,
        )
    assert "from 100% to 0% on the items that earlier runs had too" in text("runs/r1")


def test_an_item_that_the_baseline_missed_is_told_from_its_record():
    first = run(0, "FP" + "P" * 36 + "EEE")
    write(first, run(1, "EE" + "P" * 39), run(2, "PF" + "P" * 39))
    [report] = reports()
    judged = report["against_baseline"]
    assert (judged["previous"], judged["fixed"], judged["broke"]) == ("r1", [], [])
    assert judged["ungraded"] == ["item_0", "item_1"]
    assert "Items left out of the test: 2 errored or unscored." in notes()
    assert [(row["id"], row["state"]) for row in report["failures"]] == [("item_1", "newly_broken")]


def test_a_branch_run_has_its_pages_and_stays_out_of_the_history():
    stories.branch()
    cli("build")
    assert Crawl("site").faults() == []
    assert "This run is of the branch try-cache." in text("runs/r3")
    assert data("runs/r3")["branch"] == "try-cache"
    assert data("latest/default")["id"] == "r2"
    assert data("badges/default")["message"] == "95.0% · ship"
    main_line, _, branches = text("suites/default").partition("Runs on branches")
    assert "r3" not in main_line
    assert "r3 try-cache" in branches
    assert "r3" not in json.dumps(rate_figure())
    assert "Only runs on branches have this item." in text("items/default/item_100")


def test_a_suite_of_branch_runs_alone_builds():
    write(run(0, "PF", branch="a"), run(1, "FP", branch="b"))
    cli("build")
    assert Crawl("site").faults() == []
    assert "has run only on branches" in text("index")
    assert not Path("site/badges").exists()


@pytest.mark.parametrize("story", [stories.branch, stories.successor])
def test_a_cached_build_follows_a_change_far_back_in_the_line_judged_against(story):
    story()
    cli("build")
    before = data("runs/r3")["decision"]["rules"]
    review(0, decision="fix_first", actions=[{"what": "Look into it"}])
    cli("build")
    cli("build", "-o", "cold", "--no-cache")
    assert data("runs/r3")["decision"]["rules"] == [*before, "open_review"]
    assert files_of("site") == files_of("cold")


def test_a_successor_names_the_line_that_it_replaces():
    stories.successor()
    cli("build")
    assert "Against r2, a run of small, which this variant replaces: 55 items" in text("index")
    assert "Left out of the decision: small , which large replaces." in text("index")


def test_retired_and_stale_suites_are_shown_for_what_they_are():
    write(run(0, "PF", suite="ended"), run(1, "PP", suite="quiet"), run(90, "PP", suite="busy"))
    settings(suites={"ended": {"retired": True}})
    cli("build")
    assert Crawl("site").faults() == []
    assert "This suite is retired" in text("suites/ended")
    assert data("badges/ended")["message"] == "retired"
    assert "Stale: this suite last ran on 2 Jan 2026" in text("suites/quiet")
    assert "Stale" not in text("suites/busy")


def test_a_run_dated_in_the_future_does_not_hide_the_one_before():
    write(*nights(at(95), at(40)), run(2, at(95), date="2262-01-01"))
    cli("build")
    assert data("latest/default")["id"] == "r1"
    assert data("badges/default")["message"] == "40.0% · fix first"
    assert "r2 is dated 1 Jan 2262, in the future" in text("index")
    assert "This run is dated in the future" in text("runs/r2")


def test_a_recovered_drop_is_listed_and_marked_and_a_smoke_run_is_off_the_line():
    stories.recovered_drop()
    cli("build")
    page = text("suites/default")
    assert "fell 30.0 points, starting at run r6. It recovered at run r10." in page
    assert "What changed from r4 to r6: top_k 8 → 2." in page
    assert "It recovered" not in text("index")
    fall, rise = data("suites/default")["shifts"]
    assert fall == {
        "variant": None,
        "measure": "pass_rate",
        "kind": "step",
        "run": "r6",
        "size": pytest.approx(-0.3),
        "status": "recovered",
    }
    assert (rise["run"], rise["status"]) == ("r10", "gain")
    figure = rate_figure()
    shifts = [shape for shape in figure["layout"]["shapes"] if shape["line"]["dash"] == "dash"]
    assert sorted(shape["x0"] for shape in shifts) == [5.5, 9.5]
    assert [trace["mode"] for trace in figure["data"] if 5 in trace["x"]] == ["markers"]


def test_a_large_suite_is_not_called_too_small():
    write(*nights("P" * 450 + "F" * 50, "F" * 40 + "P" * 435 + "F" * 25))
    settings(margin="6%")
    output = cli("compare", "r0", "r1").stdout
    assert "Too close to call" in output
    assert "takes about" not in output


def test_runs_in_no_known_order_are_called_neither_better_nor_worse():
    Path("runs").mkdir()
    for name, passes in (("before", 95), ("after", 40)):
        rows = [f"q{number},{number < passes}" for number in range(100)]
        Path(f"runs/{name}.csv").write_text("\n".join(["id,passed", *rows]))
    cli("build")
    assert Crawl("site").faults() == []
    for address in ("index", "suites/default", "runs/before", "runs/after"):
        assert not re.search(r"Worse|Better|items broke|Newly broken| points", text(address))
    assert "order unknown" in text("suites/default")
