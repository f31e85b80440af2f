"""Every view of a result shows an answer that only an earlier run's data file holds."""

import csv

import pytest
from histories import run, write_runs
from playwright.sync_api import expect
from sites import files_holding

import evalpages

FILLER = " The order was checked against the ledger." * 6
GOOD = f"I refunded order 11.{FILLER}"
BAD = f"I **could not** refund it. <script>window.pwned=1</script>{FILLER}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """r1 repeats the pass of r0, and r3 and r4 repeat the failure of r2."""
    folder = tmp_path_factory.mktemp("repeats")
    runs = []
    for number, passed in enumerate([True, True, False, False, False]):
        row = {"id": "refund", "input": "Refund order 11.", "latency_s": number + 1}
        row |= {"passed": passed, "output": GOOD if passed else BAD, "contexts": ["Refund policy"]}
        twice = [
            {"id": "twice", "passed": True, "output": word + FILLER} for word in ("One", "Two")
        ]
        runs.append(run(number, [row, *twice]))
    write_runs(folder / "runs", *runs)
    site = evalpages.build(folder / "runs", folder / "site", cache=False).parent
    with_answers = [name for name in files_holding(FILLER, site) if name.endswith("/0.js")]
    assert with_answers == ["data/runs/r0/0.js", "data/runs/r2/0.js"]
    return site.as_uri() + "/"


def test_an_items_page_shows_the_answer_as_text_with_the_runs_own_figures(page, site):
    page.goto(site + "items/default/refund.html#r3")
    shown = page.locator(".ep-shown")
    expect(shown).to_contain_text("4.0 s")
    expect(shown.locator(".ep-output")).to_have_text(BAD)
    expect(shown.locator(".ep-prose strong")).to_have_text("could not")
    expect(shown.locator(".ep-contexts")).to_contain_text("Refund policy")
    assert page.evaluate("window.pwned") is None


def test_each_attempt_gets_its_own_answer(page, site):
    page.goto(site + "items/default/twice.html#r1")
    expect(page.locator("#_result")).to_contain_text("r1")
    expect(page.locator(".ep-shown .ep-output")).to_have_text(["One" + FILLER, "Two" + FILLER])


def test_a_repeated_failure_is_shown_beside_a_repeated_pass(page, site):
    page.goto(site + "items/default/refund.html#r3/beside")
    expect(page.locator(".ep-beside")).to_contain_text("Last pass: r1")
    expect(page.locator(".ep-beside .ep-output")).to_have_text([GOOD, BAD])


def test_two_runs_are_compared_side_by_side(page, site):
    page.goto(site + "compare/index.html#base=r1&head=r3")
    page.get_by_role("button", name="Side by side: refund").click()
    expect(page.locator(".ep-pair .ep-output")).to_have_text([GOOD, BAD])


def test_a_search_finds_a_repeated_failure(page, site):
    page.goto(site + "failures.html#run=r3&q=ledger")
    expect(page.locator(".ep-failures mark").first).to_have_text("ledger")


def test_the_marking_sheet_has_the_answer(page, site):
    page.goto(site + "items/default/refund.html#r3")
    page.get_by_role("button", name="Mark this answer").click()
    page.get_by_label("Your note").fill("Seen")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download sheet").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as sheet:
        (mark,) = csv.DictReader(sheet)
    assert (mark["run"], mark["answer"]) == ("r3", BAD)
