"""A nested trace, as somebody reads it who wants to know where the money went."""

import pytest
from agent_runs import team_run
from axe_playwright_python.sync_playwright import Axe
from histories import write_runs
from playwright.sync_api import expect

import evalpages


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tree")
    dearer = team_run(1, 0.09)
    dearer["results"][0]["trace"][5]["parent"] = 40
    write_runs(folder / "runs", team_run(0, 0.03), dearer)
    return evalpages.build(folder / "runs", folder / "site", cache=False).parent.as_uri() + "/"


def test_two_clicks_lead_from_a_run_to_the_sub_agent_whose_cost_rose(page, site):
    page.goto(site + "runs/r1.html")
    expect(page.locator(".ep-answer")).to_contain_text("mostly in the agent researcher")
    page.get_by_role("link", name="Agents", exact=True).click()
    first = page.locator("[data-name=agents] tbody tr").first
    expect(first).to_be_in_viewport()
    first.get_by_role("link", name="trip_7, turn 3").click()
    chosen = page.locator(".ep-chosen summary")
    expect(chosen).to_be_in_viewport()
    expect(chosen).to_contain_text("researcher")
    expect(chosen).to_contain_text("$0.18")
    assert Axe().run(page, ".ep-shown", {"preload": False}).violations_count == 0


def test_turns_stand_under_their_parents_and_keep_their_addresses(page, site):
    page.goto(site + "items/default/trip_1.html#r1/turn-4")
    expect(page.locator(".ep-chosen summary")).to_contain_text("checker")
    expect(page.locator(".ep-shown .ep-tree summary i")).to_have_text(list("123578469"))


def test_a_phone_shows_the_time_line_and_a_missing_parent(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(site + "items/default/trip_0.html")
    expect(page.get_by_text("1 turn ran inside a turn that the trace lacks")).to_be_visible()
    expect(page.locator(".ep-tree summary", has_text="parent missing")).to_contain_text("policy")
    expect(page.locator(".ep-span").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_stored_comparison_shows_time_by_tool(page, site):
    page.goto(site + "runs/r1.html")
    page.get_by_role("link", name="Full comparison").first.click()
    expect(page.locator("[data-name=tools]")).to_contain_text("search")
