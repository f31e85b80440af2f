"""The grid of items by runs, with more of both than fit on a screen."""

import re

import pytest
from histories import results, run, write_runs
from playwright.sync_api import expect

import evalpages

RUNS, ITEMS, BREAK = 50, 30, 45
MARKUP = "<img src=x> & Co"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")
    runs = []
    for number in range(RUNS):
        rows = results("P" * (ITEMS - 1) + "PF"[number >= BREAK])
        rows[3] |= {"id": MARKUP, "tags": ["billing"]}
        runs.append(run(number, rows))
    write_runs(folder / "runs", *runs)
    config = folder / "evalpages.yml"
    config.touch()
    site = evalpages.build(folder / "runs", folder / "site", config=config, cache=False).parent
    return (site / "suites/default.html").as_uri()


def test_a_cell_opens_its_result_and_back_returns_to_the_same_view(page, address):
    page.goto(address)
    grid = page.locator(".ep-grid")
    expect(grid.get_by_role("grid").locator("tbody tr").first).to_contain_text("Failing since r45")
    grid.get_by_role("searchbox").fill("billing")
    grid.get_by_role("button", name="Earlier runs").click()
    expect(grid.get_by_role("rowheader")).to_have_text([MARKUP])
    grid.get_by_role("link", name=f"{MARKUP} in r2,").click()
    expect(page.locator("#_result")).to_contain_text("Result in r2")
    page.go_back()
    page.reload()
    expect(grid.get_by_role("status")).to_contain_text(re.compile(r"1 item; 1 to \d+ of 50 runs"))


def test_arrows_move_between_cells_and_scroll_past_the_edge(page, address):
    page.goto(f"{address}#grid.to=r48&grid.row=nonsense")
    page.locator(".ep-grid").get_by_role("link", name="item_29 in r48,").focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator(":focus")).to_have_accessible_name(re.compile("item_29 in r49, .*: failed"))
    for _ in range(ITEMS):
        page.keyboard.press("ArrowDown")
    expect(page).to_have_url(f"{address}#grid.row=6")
    expect(page.locator(".ep-grid-table [tabindex='0']")).to_be_focused()


def test_a_click_on_the_overview_moves_there(page, address):
    page.goto(address)
    page.locator(".ep-grid-map").click(position={"x": 2, "y": 108})
    expect(page.locator(".ep-grid [role=status]")).to_contain_text("6 to 30 of 30 items; 1 to")


def test_without_javascript_the_changed_items_still_show(open_page, address):
    page = open_page(java_script_enabled=False)
    page.goto(address)
    expect(page.locator(".ep-grid tbody tr").first).to_contain_text("✓✗✗✗✗✗Failing since r45")
