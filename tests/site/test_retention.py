"""`publish.keep`: what older runs keep on the site, and what they drop."""

from pathlib import Path

import pytest
from histories import results, run, write_runs
from pictures import data_uri, png
from playwright.sync_api import expect
from sites import Crawl, Parsed, cli, files_holding, files_of, settings

from evalpages.site import jobs

pytestmark = pytest.mark.slow


def night(number, outcomes="PF", **facts):
    """Each text says which run and which outcome it is from."""
    rows = results(outcomes)
    for row, letter in zip(rows, outcomes, strict=True):
        mark = f"{letter}{number}x"
        row.update(input=f"input{mark}", output=f"answer{mark}", reason=f"reason{mark}")
        row.update(trace=[{"tool": "t", "arguments": f"trace{mark}"}], cost_usd=0.25)
    return run(number, rows, **facts)


def with_text(start, runs):
    return [number for number in range(runs) if files_holding(f"{start}{number}x", "site")]


def test_older_runs_keep_all_but_the_text_of_passes(here):
    write_runs(here / "runs", *[night(n, "PFE") for n in range(4)])
    stored = files_of("runs")
    cli("build", "-o", "whole")
    settings(publish={"keep": 2})
    cli("build")
    for kind in ("input", "answer", "reason", "trace"):
        assert with_text(f"{kind}P", 4) == [2, 3]
        assert with_text(f"{kind}F", 4) == with_text(f"{kind}E", 4) == [0, 1, 2, 3]
    whole, site = files_of("whole"), files_of("site")
    assert {name for name in set(whole) ^ set(site) if not name.startswith("data/given/")} == set()
    for name in ("runs/r0.json", "runs/r0.csv", "data/runs/r0/numbers.js"):
        assert site[name] == whole[name]
    assert files_of("runs") == stored
    assert files_holding("for recent runs only", "site") == [
        "data/runs/r0/0.js",
        "data/runs/r1/0.js",
    ]
    assert files_holding("An older run", "site") == ["runs/r0.html", "runs/r1.html"]
    assert Crawl("site").faults() == []


def test_an_item_that_still_fails_keeps_its_last_pass_until_it_passes_again(here):
    settings(publish={"keep": 1})
    write_runs(here / "runs", *[night(n, letter) for n, letter in enumerate("PPFF")])
    cli("build")
    assert with_text("answerP", 4) == [1]
    assert "answerP1x" in Parsed("site/items/default/item_0.html").text
    write_runs(here / "runs", night(4, "P"))
    cli("build")
    assert with_text("answerP", 5) == [4]


def test_each_line_counts_its_own_runs_and_later_runs_age_a_branch(here):
    runs = [night(0, variant="rare"), night(1, variant="a"), night(2, variant="a", branch="fix")]
    write_runs(here / "runs", *runs, night(3, variant="a"))
    settings(publish={"keep": 1})
    cli("build")
    assert with_text("answerP", 4) == [0, 3]


@pytest.mark.parametrize(
    ("facts", "whole"),
    [
        ([{"version": "1", "release": True}, {"version": "2", "release": True}, {}], [1, 3]),
        ([{"version": "1"}, {"version": "1"}, {}], [1, 3]),
        ([{"version": "1", "release": True}, {"version": "1"}, {"version": "1"}], [0, 2, 3]),
        ([{"release": True}, {"release": True}, {}], [1, 3]),
    ],
    ids=["marked", "versions alone", "nights share its version", "no version"],
)
def test_the_newest_release_stays_whole(here, facts, whole):
    write_runs(here / "runs", *[night(n, **each) for n, each in enumerate([*facts, {}])])
    settings(publish={"keep": 1})
    cli("build")
    assert with_text("answerP", 4) == whole


@pytest.mark.parametrize(("traces", "passes", "failures"), [(1, [3], [3]), (3, [2, 3], [1, 2, 3])])
def test_traces_can_only_narrow_it(here, traces, passes, failures):
    write_runs(here / "runs", *map(night, range(4)))
    settings(publish={"keep": 2, "traces": traces})
    cli("build")
    assert (with_text("traceP", 4), with_text("traceF", 4)) == (passes, failures)


def test_an_attachment_goes_with_the_last_attempt_that_shows_it(here):
    def attach(holder, seed):
        holder.setdefault("attachments", []).append({"data": data_uri(png(4, seed))})

    old, new = night(0), night(1)
    passed, failed = old["results"]
    holders = [passed, passed["trace"][0], failed, failed["trace"][0], passed]
    for seed, holder in enumerate(holders):
        attach(holder, seed)
    attach(new["results"][0], 4)
    write_runs(here / "runs", old, new)
    for traces, seeds in ((2, {2, 3, 4}), (1, {2, 4})):
        settings(publish={"keep": 1, "traces": traces})
        cli("build")
        assert set(files_of("site/attachments").values()) == {png(4, seed) for seed in seeds}


@pytest.mark.parametrize(("better", "kept"), [("higher", range(5)), ("lower", range(7, 12))])
def test_items_with_only_scores_keep_the_five_worst(here, better, kept):
    def scored(number):
        rows = []
        for n in range(12):
            rows.append({"id": f"q{n}", "scores": {"s": n / 20 + 0.1}, "output": f"o{number}-{n}x"})
        return run(number, rows)

    write_runs(here / "runs", scored(0), scored(1))
    settings(publish={"keep": 1}, scores={"s": {"min": 0, "max": 1, "better": better}})
    cli("build")
    assert with_text("o0-", 12) == list(kept)
    assert with_text("o1-", 12) == list(range(12))
    assert "worst-scoring items" in Parsed("site/runs/r0.html").text


@pytest.mark.parametrize("attempts", [1, 2])
def test_a_pass_beside_a_failure_says_why_its_text_is_gone(here, attempts):
    old = night(0, "PP")
    old["results"] *= attempts
    write_runs(here / "runs", old, night(1, "PF"), night(2, "PP"))
    settings(publish={"keep": 2})
    cli("build")
    for page in ("compare/r0..r1.html", "items/default/item_1.html"):
        text = Parsed(f"site/{page}").text
        assert "for recent runs only" in text
        assert "No answer recorded" not in text
    assert with_text("answerP", 3) == [1, 2]


def test_a_new_run_rebuilds_only_what_it_ages(here, monkeypatch):
    write_runs(here / "runs", *[night(n, "PP" if n < 5 else "PF") for n in range(7)])
    settings(publish={"keep": 3})
    cli("build")
    assert with_text("answerP", 7) == [4, 5, 6]
    rendered = []
    make = jobs.ResultsJob.make
    monkeypatch.setattr(
        jobs.ResultsJob, "make", lambda j, c: rendered.append(j.run_id) or make(j, c)
    )
    drafted = []
    draft = jobs.draft_run_page
    monkeypatch.setattr(
        jobs, "draft_run_page", lambda *a, **k: drafted.append(a[1].run.id) or draft(*a, **k)
    )
    write_runs(Path("runs"), night(7, "PP"))
    cli("build")
    assert (rendered, drafted) == (["r4", "r7"], ["r4", "r5", "r6", "r7"])
    assert with_text("answerP", 8) == [5, 6, 7]
    cli("build", "-o", "cold", "--no-cache")
    assert files_of("site") == files_of("cold")


@pytest.mark.parametrize("is_last_pass", [True, False])
def test_the_one_file_report_follows_the_same_rule(here, is_last_pass):
    latest = night(1, "PF")
    if not is_last_pass:
        latest["results"].append({"id": "item_1", "passed": True})
    write_runs(here / "runs", night(0, "PP"), latest)
    for keep, shows_pass in ((2, True), (1, is_last_pass)):
        settings(publish={"keep": keep})
        html = cli("report", "--format", "html").stdout
        assert "answerF1x" in html
        assert ("answerP0x" in html) == shows_pass
        assert ("for recent runs only" in html) != shows_pass


def test_an_older_runs_table_keeps_every_row_but_writes_out_fewer(here, page):
    write_runs(here / "runs", *[run(n, results("P" * 60)) for n in range(2)])
    settings(publish={"keep": 1})
    cli("build")
    assert "The first 25 of 60 rows" in Parsed("site/runs/r0.html").text
    assert "of 60 rows" not in Parsed("site/runs/r1.html").text
    page.goto((here / "site/runs/r0.html").as_uri() + "#all-items.page=3")
    table = page.locator("[data-name=all-items]")
    expect(table).to_contain_text("51 to 60 of 60 rows")
    expect(table.locator("tbody tr")).to_have_count(10)
