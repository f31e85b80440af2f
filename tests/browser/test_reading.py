"""Every kind of page, as readers meet it."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from histories import ROOT
from playwright.sync_api import expect
from sites import cli

SECTIONS = ("success", "cost", "latency", "steps", "failures", "comparison", "decision")
# Each kind of page, and something that is there only once its script has finished.
PAGES = {
    "index.html": ".ep-search input",
    "suites/resume-review.html": ".ep-strip a",
    "runs/v1.8.0.html": ".ep-strip a",
    "items/resume-review/injection-override.html#v1.5.0": "[aria-current=true]",
    "compare/v1.2.0..v1.3.0.html": ".ep-opener",
    "compare/index.html#base=v1.0.0&head=v1.8.0": ".ep-opener",
    "failures.html#q=overlooks": '.ep-failures[aria-busy="false"]',
}


@pytest.fixture(params=["file", "sub-path"])
def example(request, built, serve):
    site = built("example")
    return f"{site.as_uri()}/" if request.param == "file" else serve(site)


def draw_charts(page):
    charts = page.locator("[data-figure]").all()
    for chart in charts:
        chart.scroll_into_view_if_needed()
        expect(chart.locator(".trace").first).to_be_attached()
    return len(charts)


def test_charts_draw_and_their_points_lead_to_runs(page, example):
    page.goto(example + "runs/v1.8.0.html")
    assert page.evaluate("window.Plotly") is None
    assert draw_charts(page) == 4
    page.goto(example + "suites/resume-review.html")
    assert draw_charts(page) == 9
    expect(page.locator(".ep-score-trend .ep-chart")).to_have_count(3)  # one for each criterion
    page.locator(".ep-chart .point").nth(3).click(force=True)
    expect(page).to_have_url(example + "runs/v1.3.0.html")


def test_a_result_of_an_old_run_opens(page, example):
    page.goto(example + "items/resume-review/injection-override.html#v1.5.0")
    shown = page.locator(".ep-shown")
    expect(shown).to_contain_text("Result in v1.5.0")
    expect(shown.locator(".ep-given")).to_contain_text("compared with")
    shown.locator(".ep-trace summary", has_text="set_status").click()
    expect(shown.locator("details[open]")).to_contain_text("advance")
    page.goto(example + "items/resume-review/injection-override.html#v9")
    expect(shown).to_contain_text("no result in a run named v9")


def test_the_latest_address_keeps_its_anchor(page, example):
    page.goto(example + "latest/resume-review.html#failures")
    expect(page).to_have_url(example + "runs/v1.8.0.html#failures")


def test_reports_items_and_comparisons_read_without_javascript(open_page, example):
    page = open_page(java_script_enabled=False)
    page.goto(example + "runs/v1.8.0.html")
    for anchor in SECTIONS:
        expect(page.locator(f"h2#{anchor}")).to_be_visible()
        expect(page.locator(f"h2#{anchor} + *")).to_contain_text(re.compile(r"\w"))
    expect(page.locator(".ep-chart")).not_to_have_count(0)
    expect(page.locator(".ep-chart:visible")).to_have_count(0)
    page.get_by_role("link", name="Full comparison with the previous run").click()
    expect(page.locator(".ep-pair").first).to_contain_text("Recommendation")
    page.get_by_role("link", name="keyword-stuffing").first.click()
    expect(page.locator(".ep-shown")).to_contain_text("Grader's reason")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
@pytest.mark.parametrize("address", PAGES)
def test_pages_are_accessible_and_fit_the_screen(open_page, built, address, scheme, width):
    page = open_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    page.goto(f"{built('example').as_uri()}/{address}")
    page.wait_for_selector(PAGES[address])
    charts = draw_charts(page)
    if address.startswith(("suites/", "runs/")):
        assert charts > 0
    page.evaluate("document.querySelectorAll('.ep details').forEach((each) => (each.open = true))")
    assert page.get_attribute("body", "data-md-color-scheme") == (
        "slate" if scheme == "dark" else "default"
    )
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert_accessible(page)


def assert_accessible(page):
    violations = Axe().run(page, options={"preload": False}).response["violations"]
    grave = [v for v in violations if v["impact"] in ("serious", "critical")]
    assert [(v["id"], v["nodes"][0]["html"], v["nodes"][0]["failureSummary"]) for v in grave] == []


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_the_one_file_report_is_accessible(open_page, tmp_path, scheme, width):
    sources = (ROOT / "runs", "--config", ROOT / "evalpages.yml")
    path = tmp_path / "report.html"
    path.write_text(cli("report", *sources, "--format", "html").stdout, encoding="utf-8")
    page = open_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert_accessible(page)


def test_a_run_page_prints_every_row_and_no_controls(page, built):
    page.goto((built("example") / "runs/v1.8.0.html").as_uri())
    rows = page.locator("[data-name=all-items] tbody tr")
    expect(rows).to_have_count(25)
    controls = [page.locator(each) for each in (".ep input", "nav.ep-sections", "header")]
    for control in controls:
        expect(control.filter(visible=True)).not_to_have_count(0)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(rows).to_have_count(30)
    for control in controls:
        expect(control.filter(visible=True)).to_have_count(0)


def test_hostile_text_does_nothing_on_any_page(page, built):
    site = built("hostile")
    firsts = [min(site.glob(each)) for each in ("runs/*.html", "suites/*", "compare/*..*")]
    items = [next(site.glob(f"items/*/{start}*")) for start in ("script", "proto", "up")]
    charts = 0
    clicked = set()
    for path in (
        site / "index.html",
        site / "failures.html",
        site / "compare/index.html",
        *firsts,
        *items,
    ):
        page.goto(path.as_uri(), wait_until="networkidle")
        charts += draw_charts(page)
        for selector in (".ep-dots a", ".ep-opener"):
            for control in page.locator(selector).all()[:3]:
                control.click()
                clicked.add(selector)
        page.get_by_label("Search runs, items and failures").fill("script")
        expect(page.locator(".ep-found")).to_contain_text("<script>")
        assert page.evaluate("window.pwned") is None, path
        expect(page.locator(".ep img, .ep-chart a, [role=alert], .mermaid")).to_have_count(0)
    assert charts > 0
    assert clicked == {".ep-dots a", ".ep-opener"}
