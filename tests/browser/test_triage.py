"""From a failure, or a word in one, to the attempt and the turn that explain it."""

import re

import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from histories import SAMPLES, run, write_runs
from playwright.sync_api import expect
from sites import Crawl, needs_samples

import evalpages

pytestmark = pytest.mark.slow

WANTED = {"order": 17, "amount": 40, "notify": ["ann", "bob"]}
THOUGHT = {"tool": "think", "arguments": {"thought": "Hm."}, "content": "ok"}
TICKET = "https://example.org/tickets/4"


def refund(passed, *trace, **fields):
    expected = [{"tool": "refund", "arguments": WANTED}]
    return {"id": "refund", "passed": passed, "expected_calls": expected, "trace": trace} | fields


def call(tool="refund", **changes):
    return {"tool": tool, "arguments": WANTED | changes, "content": "ok"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("triage")
    scored = {"id": "scored", "scores": {f"score {n}": n / 20 for n in range(14)}}
    first = [refund(False, call(amount=4)), refund(True, call(), output="Refunded."), scored]
    second = [
        refund(False, THOUGHT, call(amount="<b>400</b>", notify=["ann", "eve"])),
        refund(False, THOUGHT, {"tool": "get_order", "error": "Quokka down"}, call("cancel")),
        refund(False, THOUGHT, output="Wombat " + "middle " * 9000 + "numbat"),
        {"id": "shaky", "passed": True},
        {"id": "shaky", "error": "Dingo crashed"},
        {"id": "slow", "passed": False, "reason": "Gateway timed out"},
        scored,
    ]
    write_runs(folder / "runs", run(0, first), run(1, second))
    issue = {"title": "Slow gateway", "match": "gateway", "owner": "Payments", "url": TICKET}
    (folder / "runs/known-issues.yml").write_text(yaml.safe_dump([issue]))
    return evalpages.build(folder / "runs", folder / "site", cache=False).parent


@pytest.fixture
def site(folder):
    return folder.as_uri() + "/"


def test_every_link_resolves(folder):
    assert Crawl(folder).faults() == []


@pytest.mark.parametrize("width", [1280, 375])
def test_the_expected_call_stands_beside_the_wrong_one(page, site, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(site + "runs/r1.html")
    page.get_by_role("link", name=re.compile(r"Turn\s2")).click()
    box = page.locator(".ep-chosen .ep-expected")
    expect(box).to_be_in_viewport(ratio=1)
    expect(box.locator(".passed")).to_have_text(["40", '"bob"'])
    expect(box.locator(".failed")).to_have_text(['"<b>400</b>"', '"eve"'])
    assert Axe().run(page, ".ep-shown", {"preload": False}).violations_count == 0


def test_each_failed_attempt_has_its_own_explanation(page, site):
    page.goto(site + "items/default/refund.html")
    second, third = (page.locator(".ep-attempt").nth(index) for index in (1, 2))
    expect(second).to_contain_text("first suspect: turn 3")
    expect(second.locator(".ep-expected :is(.passed, .failed)")).to_have_text(["refund", "cancel"])
    expect(third.locator(".ep-expected")).to_contain_text("Never called refund with order 17")


def test_the_headline_names_the_suspect_turn_and_last_pass_opens_the_pass(page, site):
    page.goto(site + "items/default/refund.html")
    headline = page.locator(".ep-verdict")
    expect(headline).to_contain_text("The first suspect is turn 2: Called refund with amount")
    expect(page.locator(".ep-parting")).to_contain_text(["refund(", "refund("])
    headline.get_by_role("link", name="r0").click()
    expect(page.locator(".ep-attempt[open]")).to_contain_text("Refunded.")
    expect(page.locator(".ep-attempt[open] > summary")).to_be_in_viewport()
    page.goto(site + "items/default/refund.html#r0/attempt-3")
    expect(page.locator(".ep-shown")).to_contain_text("no such attempt")


@pytest.mark.parametrize(
    ("word", "item", "place", "shown"),
    [
        ("quokka", "refund", "attempt-2/turn-2", ".ep-chosen"),
        ("cancel", "refund", "attempt-2/turn-3", ".ep-chosen"),
        ("wombat", "refund", "attempt-3", ".ep-attempt[open]"),
        ("numbat", "refund", "attempt-3", ".ep-attempt[open]"),
        ("dingo", "shaky", "attempt-2", ".ep-attempt[open]"),
    ],
)
def test_a_search_hit_opens_where_the_word_is(page, site, word, item, place, shown):
    page.goto(f"{site}failures.html#q={word}")
    expect(page.locator(".ep-failures > .ep-lead")).to_have_text("1 failure of 1 item.")
    page.get_by_role("link", name=item, exact=True).click()
    expect(page).to_have_url(re.compile(f"#r1/{place}$"))
    expect(page.locator(shown)).to_contain_text(word, ignore_case=True)


def test_an_error_beside_a_pass_is_in_the_summary_and_is_no_failure(page, site):
    page.goto(site + "items/default/shaky.html")
    expect(page.locator(".ep-verdict")).to_contain_text("1 attempt errored beside graded ones")
    page.goto(site + "failures.html")
    expect(page.locator(".ep-failures > .ep-lead")).to_have_text("3 failures of 2 items.")


def test_the_failure_browser_shows_the_known_issue_and_its_owner(page, site):
    page.goto(site + "failures.html")
    row = page.locator("[data-name=failures] tr", has_text="Gateway timed out")
    expect(row.get_by_role("link", name="Slow gateway")).to_have_attribute("href", TICKET)
    expect(row).to_contain_text("Owner: Payments")


def test_sorting_an_items_scores_keeps_the_address(page, site):
    address = site + "items/default/scored.html#r0"
    page.goto(address)
    for first in ("score 0", "score 13"):
        page.locator("[data-name=item-scores] th button").first.click()
        expect(page.locator("[data-name=item-scores] td").first).to_have_text(first)
    assert page.url == address


@needs_samples
def test_every_tau_bench_trial_with_a_difference_shows_it_at_its_turn(tmp_path):
    [sample] = (SAMPLES / "tau-bench").glob("*/gpt-4o-airline.json")
    site = evalpages.build(sample, tmp_path / "site", cache=False).parent
    pages = "".join(path.read_text() for path in site.glob("items/*/*.html"))
    assert pages.count('<p class="ep-label">What went wrong</p>') == 116
    assert pages.count('class="ep-expected"') == 114
