"""Pages show nothing empty, and read on a phone, by keyboard and on paper."""

import pytest
from histories import results, run, write_runs
from playwright.sync_api import expect
from sites import cli

PHONE = {"width": 375, "height": 800}


@pytest.fixture
def bare(here):
    """Two runs with no cost, time, steps, layer or owner."""
    outcomes = "P" * 30, "F" * 15 + "P" * 15
    runs = [run(number, results(each, reason="Wrong")) for number, each in enumerate(outcomes)]
    write_runs(here / "runs", *runs)
    cli("build")
    return here / "site"


def test_what_was_not_recorded_takes_no_tile_column_or_label(page, bare):
    page.goto((bare / "runs/r1.html").as_uri())
    expect(page.locator(".ep-tile .ep-label")).to_have_text(["Pass rate"])
    expect(page.get_by_role("heading", name="Next steps")).to_be_visible()
    for heading in ("Layer", "Owner"):
        expect(page.locator("th", has_text=heading)).to_have_count(0)
    page.locator("[data-name=failed] td a").first.click()
    expect(page.locator(".ep-shown")).to_contain_text("Wrong")
    expect(page.locator(".ep-shown")).not_to_contain_text("Layer")
    page.goto((bare / "failures.html").as_uri())
    headings = page.locator("[data-name=failures] th")
    expect(headings.filter(has_text="Outcome")).to_be_visible()
    expect(headings.filter(has_text="Layer")).to_be_hidden()


@pytest.mark.parametrize(
    ("address", "table"),
    [
        ("runs/v1.3.0.html", "groups"),
        ("runs/v1.3.0.html", "messages"),
        ("compare/v1.2.0..v1.3.0.html", "slice"),
        ("compare/v1.2.0..v1.3.0.html", "falls-items"),
        ("failures.html", "failures"),
        ("releases/1.4.1.html", "since"),
    ],
)
def test_a_phone_cuts_off_no_column(open_page, built, address, table):
    page = open_page(viewport=PHONE)
    page.goto((built("example") / address).as_uri())
    region = page.locator(f"[data-name={table}] .ep-scroll")
    assert region.evaluate("(each) => each.scrollWidth - each.clientWidth") == 0


def test_a_slices_interval_is_under_its_rate_on_a_phone(open_page, built):
    page = open_page(viewport=PHONE)
    page.goto((built("example") / "runs/v1.3.0.html").as_uri())
    cells = page.locator("[data-name=groups] tbody tr").first.locator("td")
    rate, interval = cells.nth(4).bounding_box(), cells.nth(5).bounding_box()
    assert interval["y"] >= rate["y"] + rate["height"] - 1


def test_only_the_scores_that_were_open_are_printed(page, built):
    page.goto((built("example") / "runs/v1.8.0.html").as_uri())
    page.locator(".ep-score > summary").last.click()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    details = page.locator(".ep-score > .ep-columns")
    expect(details.last).to_be_visible()
    expect(details.filter(visible=True)).to_have_count(1)


def test_shift_tab_never_hides_the_focused_link(page, built):
    page.goto((built("example") / "runs/v1.3.0.html").as_uri())
    page.locator("[data-name=all-items] tbody a").last.focus()
    under_the_bar = """() => document.querySelector(".ep-sections").getBoundingClientRect().bottom
        - document.activeElement.getBoundingClientRect().bottom"""
    for _ in range(70):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(under_the_bar) < 0, page.evaluate("document.activeElement.outerHTML")
