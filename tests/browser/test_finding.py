"""The failure browser, the header's search, and long tables."""

import csv

import pytest
from histories import run, write_runs
from playwright.sync_api import expect
from sites import cli


def failed(item, **fields):
    return {"id": item, "passed": False, **fields}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finding")
    first = [
        failed("alpha", input="Größe in 東京都", reason="Took 12 s", tags=["slow"]),
        failed("=beta", output="A “quoted” zebra", reason='+1,"x"', case_type="edge"),
    ]
    second = [failed("alpha", reason="Took 345 s", layer="tool"), {"id": "gamma", "error": "Kaput"}]
    many = [{"id": f"row_{n}", "passed": n != 140, "cost_usd": n / 100} for n in range(150)]
    runs = run(0, first, suite="a"), run(1, second, suite="a"), run(2, many, suite="b", variant="v")
    cli("build", write_runs(folder / "runs", *runs), "-o", folder / "site")
    return f"{(folder / 'site').as_uri()}/"


def listed(page):
    page.wait_for_selector('.ep-failures[aria-busy="false"]')
    return page.locator("[data-name=failures]:visible tbody td:first-child a").all_inner_texts()


def test_words_and_filters_in_the_address(page, site):
    for address, items in {
        "": ["row_140", "alpha", "gamma", "=beta", "alpha"],
        "q=GRÖ": ["alpha"],
        "q=京都": ["alpha"],
        "q=quoted+zebra": ["=beta"],
        "q=zebra+kaput": [],
        "q=kaput": ["gamma"],
        "q=gamm": ["gamma"],
        "suite=b": ["row_140"],
        "variant=v": ["row_140"],
        "run=r1": ["alpha", "gamma"],
        "from=2026-01-02&to=2026-01-02&layer=tool": ["alpha"],
        "type=edge": ["=beta"],
        "tag=slow": ["alpha"],
        "state=chronic": ["alpha"],
    }.items():
        page.goto("about:blank")
        page.goto(f"{site}failures.html#{address}")
        assert listed(page) == items, address


def test_the_form_writes_the_address_and_like_messages_are_grouped(page, site):
    page.goto(site + "failures.html")
    page.locator("[name=q]").fill("took")
    page.get_by_label("Suite").select_option("a")
    assert page.url.endswith("#q=took&suite=a")
    assert listed(page) == ["alpha", "alpha"]
    cells = page.locator("[data-name=groups] tbody td").all_inner_texts()
    assert [cell.partition("\n")[0] for cell in cells[:5]] == ["Took … s", "2", "1", "r0", "r1"]


def test_the_csv_holds_what_is_shown_and_no_formula(page, site):
    page.goto(site + "failures.html#type=edge")
    listed(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert rows[1:] == [["'=beta", "r0", '\'+1,"x"', "Not attributed", "failed", "new", "", ""]]


@pytest.mark.parametrize(
    ("words", "address"),
    [("r1", "runs/r1.html"), ("gamma", "items/a/gamma.html"), ("zebra", "failures.html#q=zebra")],
)
def test_the_headers_search_by_keyboard(page, site, words, address):
    page.goto(site + "runs/r0.html")
    for _ in range(6):  # the skip link, the title and three links come first
        page.keyboard.press("Tab")
    page.keyboard.type(words)
    expect(page.locator(".ep-found")).to_contain_text(f"“{words}”")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(site + address)


def test_a_long_table_sorts_filters_and_pages_over_all_its_rows(page, site):
    page.goto(site + "runs/r2.html")
    table = page.locator("[data-name=all-items]")
    first = table.locator("tbody a").first
    for _ in range(5):
        table.get_by_role("button", name="Next page").press("Enter")
    expect(first).to_have_text("row_125")
    for _ in range(2):
        table.get_by_role("button", name="Cost").press("Enter")
    expect(first).to_have_text("row_149")
    table.get_by_role("searchbox").fill("failed")
    expect(table.locator("tbody a")).to_have_text(["row_140"])
    page.reload()
    expect(table.locator("tbody a")).to_have_text(["row_140"])


def test_without_javascript_a_long_table_shows_its_count_and_first_rows(open_page, site):
    page = open_page(java_script_enabled=False)
    page.goto(site + "runs/r2.html")
    expect(page.locator("[data-name=all-items] tbody tr")).to_have_count(100)
    expect(page.locator("[data-name=all-items]")).to_contain_text("The first 100 of 150 rows")
