"""Finding a failure from what a person remembers of it, and coming back to the view."""

import pytest
from histories import run, write_runs
from playwright.sync_api import expect
from sites import cli

FILLER = "Some words that lead up to it. " * 20


def failed(item, **fields):
    return {"id": item, "passed": False, "reason": "Wrong", **fields}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searching")
    recovered = [{"tool": "pay", "error": "ECONNRESET by peer"}, {"tool": "pay", "content": "ok"}]
    texts = [
        failed("limit", output=f"{FILLER}We hit the (Rate\n limit), sorry. {FILLER}"),
        failed("accurate", output="An accurate but limited answer, an accurate limit, in C"),
        failed("fields", input="What is the rate", expected="limit"),
        failed("cpp", output="Use C++ ✅ <b>now</b>"),
        failed("tomorrow", output="कल आना"),
        failed("era", output="काल बीता"),
        failed("tokyo", input="私は東京都に住む", expected="The golden quince"),
        failed("greek", output="ΟΔΟΣ İSTANBUL cafe\u0301 don’t"),
        failed("tool", trace=recovered),
        failed("calls", expected_calls=[{"tool": "find_order"}, {"tool": "issue_refund"}]),
        failed("apart", output="red green, then not green blue; red green then green blue"),
        failed("layers", layer="context"),
        failed("layers", layer="tool"),
        *[{"id": "mixed", "passed": number > 0} for number in range(4)],
        failed("many", output=" ".join([f"w{number:x}" for number in range(7000)])),
    ]
    numbered = [{"id": str(number), "passed": True} for number in range(140, 0, -1)]
    runs = [run(0, texts, suite="texts"), run(1, numbered, suite="numbered")]
    runs.append(run(2, [failed("timeless")], suite="undated", date=None))
    for number, condition in enumerate(["Names a city", "Names a city", "Names the capital"], 3):
        row = {"id": "q", "passed": number == 3, "output": f"Answer {number}"}
        runs.append(run(number, [row | {"pass_condition": condition}], suite="edited"))
    cli("build", write_runs(folder / "runs", *runs), "-o", folder / "site")
    return f"{(folder / 'site').as_uri()}/"


def listed(page):
    page.wait_for_selector('.ep-failures[aria-busy="false"]')
    return page.locator("[data-name=failures]:visible tbody td:first-child a").all_inner_texts()


def search(page, query):
    page.locator("[name=q]").fill(query)
    return listed(page)


def test_phrases_symbols_scripts_tool_errors_and_golden_answers(page, site):
    page.goto(site + "failures.html")
    for query, items in {
        '"rate limit"': ["limit"],
        "“RATE  limit”": ["limit"],
        '"rate lim': ["limit"],
        '"rate lim"': [],
        "rate limit": ["accurate", "fields", "limit"],
        '"hit the (rate limit)," sorry': ["limit"],
        "C++": ["cpp"],
        "✅": ["cpp"],
        "✅\ufe0f": ["cpp"],
        "कल": ["tomorrow"],
        "काल": ["era"],
        '"東京"': ["tokyo"],
        "οδος istanbul café don't": ["greek"],
        "econnreset": ["tool"],
        "find_order": ["calls"],
        "issue_refund": ["calls"],
        '"red green then green"': ["apart"],
        '"red green blue"': [],
        '"golden quince"': ["tokyo"],
        '"golden answer"': [],
        '"w1b56 w1b57"': ["many"],
    }.items():
        assert search(page, query) == items, query


def test_an_excerpt_names_the_field_and_marks_the_hit(page, site):
    page.goto(site + "failures.html")
    excerpt = page.locator("[data-name=failures] .ep-hits small")
    search(page, '"rate limit"')
    assert excerpt.inner_text().startswith("Answer: …")
    assert len(excerpt.inner_text()) < 200
    expect(excerpt.locator("mark")).to_have_text("Rate limit")
    for query, text in {
        "econnreset": "Tool error: pay: ECONNRESET by peer · turn 1",
        "quince": "Golden answer: The golden quince",
        "<b>": "Answer: Use C++ ✅ <b>now</b>",
    }.items():
        search(page, query)
        expect(excerpt).to_have_text(text)


def test_many_runs_with_more_words_than_two_bytes_can_number(here, page):
    runs = []
    for number in range(30):
        words = " ".join(f"r{number}w{word}" for word in range(1200))
        common = "the " * 100 * (number % 2)
        rows = [
            failed("a", output=f"{words} end"),
            failed("b", output=words.upper() + " " + common),
        ]
        runs.append(run(number, rows[: 1 + (number != 7)]))
    cli("build", write_runs(here / "runs", *runs))
    page.goto((here / "site/failures.html").as_uri())
    for query, total in {
        '"r0w1199 end"': "1 failure of 1 item.",
        '"r29w5 r29w6 r29w7"': "2 failures of 2 items.",
        '"r7w5"': "1 failure of 1 item.",
        "the": "14 failures of 1 item.",
        "w1199 end": "30 failures of 1 item.",
        '"end b"': "No failure matches.",
    }.items():
        search(page, query)
        expect(page.locator(".ep-failures .ep-lead")).to_have_text(total)
    search(page, '"r0w1199 end"')
    expect(page.locator(".ep-hits small")).to_contain_text("r0w1198 r0w1199 end")


def test_filters_see_every_attempt(page, site):
    page.goto(site + "failures.html#layer=tool")
    assert listed(page) == ["layers"]
    page.goto(site + "failures.html#outcome=mixed")
    expect(page.locator("[data-name=failures] tbody tr")).to_contain_text(["± mixed 3/4"])
    assert listed(page) == ["mixed"]


def test_a_date_filter_says_that_it_leaves_out_undated_runs(page, site):
    page.goto(site + "failures.html#from=2026-01-06")
    assert listed(page) == ["q"]
    expect(page.locator(".ep-failures")).to_contain_text("1 run with no date is left out.")
    page.get_by_role("button", name="Include it").click()
    assert sorted(listed(page)) == ["q", "timeless"]


def test_each_search_and_each_date_is_one_step_back(page, site):
    page.goto(site + "failures.html")
    listed(page)
    page.clock.pause_at("2100-01-01")  # so that a slow machine makes no pause in the typing
    before = page.evaluate("history.length")
    page.locator("[name=q]").press_sequentially("quince")
    page.keyboard.press("Control+A")
    page.keyboard.type("sorry")
    page.locator("[name=from]").press_sequentially("01012026")
    assert page.url.endswith("#q=sorry&from=2026-01-01")
    assert page.evaluate("history.length") == before + 3
    page.go_back()
    expect(page.locator("[name=from]")).to_have_value("")
    page.go_back()
    expect(page.locator("[name=q]")).to_have_value("quince")
    assert listed(page) == ["tokyo"]


def test_skipping_to_the_content_keeps_the_filters(page, site):
    page.goto(site + "failures.html#q=quince")
    listed(page)
    page.get_by_role("link", name="Skip to content").press("Enter")
    assert page.url.endswith("#q=quince")
    assert page.evaluate("document.activeElement.id") == "_content"
    assert listed(page) == ["tokyo"]


def test_the_headers_search_finds_an_item_by_its_title(page, site):
    page.goto(site + "index.html")
    page.locator(".ep-search input").fill("item 3")
    page.keyboard.press("Enter")
    expect(page).to_have_url(site + "items/numbered/3.html")


def test_an_old_result_stands_under_its_own_pass_condition(page, site):
    page.goto(site + "runs/r5.html")
    page.locator("[data-name=failed] tbody a").first.click()
    expect(page.locator(".ep-verdict")).to_contain_text("Failing since run r4")
    condition = page.locator(".ep-list dd:visible")
    expect(condition).to_have_text(["Names the capital"])
    page.locator(".ep-verdict").get_by_role("link", name="r3").click()
    expect(page.locator(".ep-shown")).to_contain_text("Answer 3")
    expect(condition).to_have_text(["Names a city"])
    page.get_by_role("link", name="See the pass beside the failure").click()
    assert page.url.endswith("#r3")
    expect(page.locator("#_changed")).to_be_in_viewport()
