"""The plain frame in light and dark, on a phone, by keyboard and without JavaScript."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from histories import ROOT
from playwright.sync_api import expect

import evalpages

DARK = "rgb(30, 33, 41)"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    for name in ("v1.2.0.json", "v1.3.0.json"):
        shutil.copy(ROOT / "runs" / name, folder)
    config = tmp_path_factory.mktemp("settings") / "evalpages.yml"
    config.write_text("frame: plain\ncolors: {accent: '#0f766e'}")
    home = evalpages.build(folder, config.with_name("site"), config=config, cache=False)
    return home.parent.as_uri()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_pages_fit_and_are_accessible(open_page, site, scheme, width):
    page = open_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    for address in ("index.html", "compare/v1.2.0..v1.3.0.html"):
        page.goto(f"{site}/{address}")
        expect(page.locator(".ep-search input")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == width
        violations = Axe().run(page, options={"preload": False}).response["violations"]
        assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []


def test_dark_mode_needs_no_javascript(open_page, site):
    page = open_page(color_scheme="dark", java_script_enabled=False)
    page.goto(f"{site}/runs/v1.3.0.html")
    expect(page.locator("body")).to_have_css("background-color", DARK)
    expect(page.locator("h1")).to_have_css("color", "rgb(227, 231, 238)")
    expect(page.locator(".ep-chart").first).to_be_hidden()


def test_charts_follow_a_change_of_scheme(open_page, site):
    page = open_page(color_scheme="light")
    page.goto(f"{site}/runs/v1.3.0.html")
    page.locator(".ep-chart").first.scroll_into_view_if_needed()
    label = page.locator(".ep-chart .xtick text").first
    expect(label).to_have_css("fill", "rgb(86, 97, 115)")
    page.emulate_media(color_scheme="dark")
    expect(label).to_have_css("fill", "rgb(167, 176, 191)")


def test_the_first_key_offers_to_skip_the_header(page, site):
    page.goto(f"{site}/runs/v1.3.0.html")
    skip = page.get_by_role("link", name="Skip to content")
    expect(skip).not_to_be_in_viewport()
    page.keyboard.press("Tab")
    expect(skip).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("main :focus")).to_have_count(1)
