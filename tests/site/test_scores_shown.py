"""What pages and outputs show of scores."""

import csv
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from histories import run, write_runs
from sites import Crawl, Parsed, cli, files_holding, reports, settings

from evalpages.cli.main import main

pytestmark = pytest.mark.slow


def write_table(number, fall=0.0):
    rows = ["id,faithfulness,relevance,helpfulness,toxicity"]
    for item in range(50):
        wobble = 0.01 * ((item + number) % 5 - 2)
        relevance = "" if item < 3 else f"{0.7 + wobble:.2f}"
        rows.append(
            f"q{item},{0.9 - fall + wobble:.2f},{relevance},{3 + item % 3},{0.1 + wobble:.2f}"
        )
    Path("runs/rag").mkdir(parents=True, exist_ok=True)
    Path(f"runs/rag/2026-01-0{number}.csv").write_text("\n".join(rows))


def scored_run(number, name="quality", fall=0.0, **fields):
    rows = []
    for item in range(30):
        scores = {name: round(0.9 - 0.01 * item - fall, 2)}
        rows.append({"id": f"q{item}", "scores": scores, "tags": [f"t{item % 2}"], **fields})
    return run(number, rows)


@pytest.fixture
def fallen(here):
    write_table(1)
    write_table(2)
    write_table(3, fall=0.3)
    return reports()[-1]


def test_a_bare_table_says_which_score_fell_and_nothing_is_called_unscored(fallen):
    cli("build")
    crawl = Crawl("site")
    assert crawl.faults() == []
    for name in ("index.html", fallen["url"]):
        text = Parsed(f"site/{name}").text
        assert "faithfulness fell from 0.90 to 0.60, by more than noise" in text
        assert "no other score moved by more than noise" in text
    assert "missing for 3 of 50 items" in text
    assert "higher is better (a guess)" in text
    texts = [page.text for page in crawl.pages.values()]
    texts += [cli("report", "--format", form).stdout for form in ("text", "markdown")]
    for text in texts:
        for words in ("unscored", "no graded items", "pass rate", "not graded"):
            assert words not in text.lower()
    assert "0.89 → 0.90 → 0.61" in Parsed("site/items/rag/q0.html").text
    assert "faithfulness 0.60 · fix first" in Path("site/badges/rag.svg").read_text()


@pytest.mark.parametrize(
    ("names", "words"), [("ab", "Neither score"), ("abc", "None of the 3 scores")]
)
def test_scores_that_all_stayed_are_counted_in_plain_words(here, names, words):
    rows = [{"id": f"q{item}", "scores": dict.fromkeys(names, item / 40)} for item in range(30)]
    write_runs(here / "runs", run(0, rows), run(1, rows))
    cli("build")
    assert f"{words} moved by more than noise." in Parsed("site/compare/r0..r1.html").text


def test_only_the_first_trend_chart_names_a_change_of_set_up(here):
    rows = [{"id": f"q{item}", "scores": dict.fromkeys("ab", item / 40)} for item in range(30)]
    runs = [run(number, rows, suite="s", settings={"top_k": number // 2}) for number in range(3)]
    cli("build", write_runs(here / "runs", *runs))
    tags = Parsed("site/suites/s.html").tags
    first, second = [json.loads(a["data-figure"])["layout"] for _, a in tags if "data-figure" in a]
    assert [label["text"] for label in first["annotations"]] == ["settings"]
    assert second["annotations"] == []
    assert second["shapes"] == first["shapes"]


def test_scores_reach_json_and_csv(fallen):
    score = fallen["scores"]["toxicity"]
    assert (score["n"], score["min"], score["max"], score["better"]) == (50, 0, 1, "lower")
    assert score["lo"] < score["mean"] == pytest.approx(0.1)
    change = fallen["against_baseline"]["scores"]["faithfulness"]
    assert (change["verdict"], change["diff"]) == ("worse", pytest.approx(-0.3))
    assert change["p_adjusted"] == pytest.approx(4 * change["p"])
    assert (fallen["success"]["scored"], fallen["comparison"]["ungraded"]) == (50, [])
    cli("build")
    text = Path("site", fallen["url"]).with_suffix(".csv").read_text(encoding="utf-8-sig")
    first = next(csv.DictReader(text.splitlines()))
    assert first["outcome"] == "scored"
    assert (first["scores.faithfulness"], first["scores.relevance"]) == ("0.61", "")


def test_a_score_with_no_direction_only_goes_up_or_down(here):
    write_runs(here / "runs", scored_run(0), scored_run(1, fall=0.3))
    settings(scores={"quality": {"better": "neither"}})
    assert "Down: more than noise." in cli("report").stdout


def test_a_target_that_is_met_is_said(here):
    write_runs(here / "runs", scored_run(0), scored_run(1))
    settings(scores={"quality": {"target": 0.5}})
    text = cli("check").stdout
    assert "The score quality meets its target of 0.5." in text
    assert "No target is set" not in text


def test_few_groups_are_said_and_slices_have_intervals(here):
    first = scored_run(0)
    for number, row in enumerate(first["results"]):
        row["group"] = f"doc{number % 5}"
    write_runs(here / "runs", first)
    cli("build")
    text = Parsed("site/runs/r0.html").text
    assert "in 5 groups" in text and "still too narrow" in text
    assert "t0 tag 15 0.76 0." in text


@pytest.mark.parametrize(("level", "is_shown"), [("all", True), ("numbers", False)])
def test_the_judges_reason_is_shown_unless_text_is_withheld(here, level, is_shown):
    write_runs(here / "runs", scored_run(0, score_reasons={"quality": "invents a zebra"}))
    settings(publish={"text": level})
    cli("build")
    assert ("runs/r0.html" in files_holding("zebra", "site")) == is_shown


def test_a_scores_name_stays_text(here):
    name = "<script>x</script>;@a|*b*"
    write_runs(here / "runs", scored_run(0, name), scored_run(1, name, fall=0.3))
    cli("build")
    for path in [*Path("site").rglob("*.html"), *Path("site").rglob("*.svg")]:
        assert "<script>x" not in path.read_text(), path
    notes = cli("report", "--format", "markdown").stdout
    assert "`<script>" in notes
    assert "<script>" not in re.sub("`[^`]*`", "", notes)
    assert f'"scores.{name}"' in Path("site/runs/r1.csv").read_text()
    assert name in json.loads(Path("site/runs/r1.json").read_text())["scores"]


def test_a_target_for_the_pass_rate_is_not_met_by_scores(here):
    write_runs(here / "runs", scored_run(0), scored_run(1))
    settings(target=0.9)
    assert "meets" not in CliRunner().invoke(main, ["check"]).stdout


def test_scored_items_are_not_counted_as_lacking_and_a_step_is_asked_once(here):
    broken = scored_run(0)
    broken["results"][5:] = [{"id": f"q{item}", "error": "timeout"} for item in range(5, 30)]
    write_runs(here / "runs", broken)
    text = cli("check", status=1).stdout
    assert "of 30 attempts, 25 errored." in text
    assert text.count("got no grade, and rerun") == 1
