"""Questions that the history answers within three clicks of the home page, from file://."""

import json
import re

from playwright.sync_api import expect
from sites import SWE_BENCH, needs_samples

PAGE_ROWS = 25  # as in tables.js


def home(page, site):
    page.goto((site / "index.html").as_uri())


def click(page, name):
    page.get_by_role("link", name=name).first.click()


def rows_on_every_page(table, count):
    """The cells of a table that must have this many rows."""
    assert count > 0
    rows = []
    while len(rows) < count:
        if rows:
            table.get_by_role("button", name="Next page").click()
            expect(table.get_by_role("status")).to_contain_text(re.compile(rf"^{len(rows) + 1}\D"))
        expect(table.locator("tbody tr")).to_have_count(min(PAGE_ROWS, count - len(rows)))
        for row in table.locator("tbody tr").all():
            rows.append(row.locator("td").all_inner_texts())
    return rows


def test_which_version_let_the_injection_through_and_what_did_the_agent_do(page, built):
    home(page, built("example"))
    page.locator(".ep-suites").get_by_role("link", name="resume-review").click()
    click(page, "injection-override")
    story = page.locator(".ep-verdict")
    expect(story).to_contain_text("Failed in run v1.5.0, and has passed since v1.5.1")
    expect(story).to_contain_text(re.compile(r"The tool calls part\s+at turn \d+ of the failure"))
    expect(story).to_contain_text("the failure called set_status")
    expect(page.locator(".ep-pair del").first).to_contain_text("Reject")
    expect(page.locator(".ep-pair ins").first).to_contain_text("Advance")


def test_when_the_drop_began_and_which_items_time_out_since_when(page, built):
    site = built("nightly")
    last = json.loads((site.parent / "runs/nightly-2025-04-10.json").read_text())["results"]
    timed_out = {each["id"] for each in last if "timed out" in each.get("reason", "")}
    home(page, site)
    expect(page.locator(".ep-verdict")).to_contain_text("starting at run nightly-2025-03-08")
    click(page, "Failures")
    click(page, "Tool read_file timed out")
    expect(page.locator(".ep-lead")).to_have_text(
        f"{34 * len(timed_out):,} failures of {len(timed_out)} items."
    )
    rows = rows_on_every_page(page.locator("[data-name=items]"), len(timed_out))
    found = {item: (failures, first.split()[0]) for item, failures, first, *_ in rows}
    assert found == dict.fromkeys(timed_out, ("34", "nightly-2025-03-08"))


@needs_samples
def test_which_submission_gives_most_for_the_money_and_what_did_none_solve(page, built):
    runs = {path.parent.name: json.loads(path.read_text()) for path in SWE_BENCH.glob("*/*.json")}

    def passes_a_dollar(name):
        rows = runs[name].values()
        return sum(row["resolved"] for row in rows) / sum(row["cost"] for row in rows)

    passes = {name: sum(row["resolved"] for row in rows.values()) for name, rows in runs.items()}
    near_the_best = [name for name in runs if passes[name] >= 0.8 * max(passes.values())]
    best = max(near_the_best, key=passes_a_dollar)
    unsolved = [item for item in runs[best] if not any(r[item]["resolved"] for r in runs.values())]
    home(page, built("swe-bench"))
    expect(page.locator("dt:text('Most for the money') + dd")).to_contain_text(
        best.partition("_")[2] + ":"
    )
    click(page, f"{len(unsolved)} items")
    table = page.locator("[data-name=unsolved-items]")
    expect(table).to_be_in_viewport()
    rows = rows_on_every_page(table, len(unsolved))
    assert sorted(row[0] for row in rows) == sorted(unsolved)
