"""Pages on paper, on a phone, by keyboard and without JavaScript."""

import pytest
from histories import run, write_runs
from playwright.sync_api import expect
from sites import cli

LONG = "averylongname_" * 12


def build(folder, *runs):
    (folder / "evalpages.yml").touch()
    runs_folder = write_runs(folder / "runs", *runs)
    cli("build", runs_folder, "-o", folder / "site", "--config", folder / "evalpages.yml")
    return folder / "site"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Of 120 shared items 90 pass, then 60; the 10 that were added count in neither rate."""
    before, after = ["P"] * 90 + ["F"] * 30, ["P"] * 60 + ["F"] * 60 + ["P"] * 10
    return build(tmp_path_factory.mktemp("two"), run(1, before), run(2, after))


def test_paper_says_which_rows_it_lacks(page, site):
    page.goto((site / "runs/r2.html").as_uri())
    note = page.locator("[data-name=all-items] .ep-on-paper")
    expect(note).to_be_hidden()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("[data-name=all-items] tbody tr")).to_have_count(100)
    expect(note).to_be_visible()
    expect(note).to_have_text("The first 100 of 130 rows. The rest are on the site.")
    expect(page.locator("[data-name=failed] .ep-on-paper")).to_be_empty()


def test_the_focus_stays_on_the_button_at_a_tables_end(page, site):
    page.goto((site / "runs/r2.html").as_uri())
    table = page.locator("[data-name=failed]")
    for name, rows in (("Next", "51 to 60 of 60 rows"), ("Previous", "1 to 25 of 60 rows")):
        button = table.get_by_role("button", name=f"{name} page")
        button.focus()
        for _ in range(4):
            page.keyboard.press("Enter")
        expect(table.get_by_role("status")).to_have_text(rows)
        expect(button).to_have_attribute("aria-disabled", "true")
        expect(button).to_be_focused()


@pytest.mark.parametrize("address", ["r1..r2.html", "index.html#base=r1&head=r2"])
def test_a_comparison_shows_both_rates(page, site, address):
    page.goto(f"{site.as_uri()}/compare/{address}")
    verdict = page.locator(".ep-comparison .ep-verdict")
    expect(verdict.get_by_text("75.0% → 50.0%")).to_be_visible()
    statistics = verdict.get_by_text("changed by -25.0 points")
    expect(statistics).to_be_hidden()
    verdict.get_by_text("How sure is this?").click()
    expect(statistics).to_be_visible()


def test_dark_mode_needs_no_javascript(open_page, site):
    colours = """() => {
      const own = [...document.querySelector(".ep").computedStyleMap()]
        .filter(([name]) => name.startsWith("--ep-"));
      return [getComputedStyle(document.body).backgroundColor, ...own.map(String).sort()];
    }"""
    seen = {}
    for scheme, has_script in (("dark", True), ("dark", False), ("light", False)):
        page = open_page(color_scheme=scheme, java_script_enabled=has_script)
        page.goto((site / "runs/r2.html").as_uri())
        seen[scheme, has_script] = page.evaluate(colours)
    assert len(seen["dark", True]) > 20
    assert seen["dark", False] == seen["dark", True] != seen["light", False]


def test_long_names_widen_no_page_of_a_phone(open_page, tmp_path):
    runs = []
    for number in range(4):
        rows = [
            {"id": f"{LONG}{item}", "passed": item >= 5 * number, "output": LONG, "tags": [LONG]}
            | {"scores": {LONG: item / 20}, "cost_usd": 0.1}
            for item in range(20)
        ]
        facts = {"suite": LONG, "variant": f"{LONG}{number % 2}", "version": f"{LONG}{number // 2}"}
        runs.append(run(number, rows, id=f"{LONG}{number}", title=LONG, **facts))
    site = build(tmp_path, *runs)
    pages = [*site.glob("*.html"), site / "compare/index.html"]
    for kind in (
        "runs/*.html",
        "suites/*.html",
        "items/*/*",
        "compare/*..*.html",
        "releases/*.html",
    ):
        pages += [min(site.glob(kind)), max(site.glob(kind))]
    page = open_page(viewport={"width": 375, "height": 800})
    too_wide = []
    for path in pages:
        page.goto(path.as_uri(), wait_until="networkidle")
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        if page.evaluate("document.documentElement.scrollWidth") > 375:
            too_wide.append(path.relative_to(site).as_posix())
    assert too_wide == []
