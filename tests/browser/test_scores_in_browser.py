"""Scores and groups in the browser: any two runs, and the failure browser."""

import json

from histories import ROOT, assert_close, run, write_runs
from playwright.sync_api import expect
from sites import cli, settings

CASES = json.loads((ROOT / "tests/analysis/scores-reference.json").read_text())["cases"]
COMPARE = """async (names) => {
  const catalog = await evalpages.catalog();
  const numbers = await Promise.all(names.map(catalog.find).map(evalpages.runNumbers));
  const { test, scores } = evalpages.compareRuns(...numbers);
  const byName = scores.map((change) => [change.measure.name, change.test]);
  return { grouped: test, scores: Object.fromEntries(byName) };
}"""
WORDS = """() => {
  document.querySelectorAll(".ep-written").forEach((each) => each.remove());
  return document.querySelector(".ep-comparison").innerText;
}"""


def rows_of(case, side):
    given = case["input"]
    if case["function"] == "grouped":
        rows = [{"passed": bool(passed)} for passed in given[("before", "after")[side]]]
    else:
        columns = {name: both[side] for name, both in given["scores"].items()}
        rows = []
        for values in zip(*columns.values(), strict=True):
            rows.append({"scores": dict(zip(columns, values, strict=True))})
    for position, row in enumerate(rows):
        row |= {"id": f"q{position}", "tags": [f"t{position % 2}"]}
        if given["groups"]:
            row["group"] = str(given["groups"][position])
    return rows


def test_the_reference_cases_give_the_same_numbers_and_words(here, page):
    cases = [case for case in CASES if case["function"] in ("scores", "grouped")]
    assert len(cases) == 14
    suites = {}
    for number, case in enumerate(cases):
        suites[f"s{number}"] = {"scores": case["input"].get("settings", {})}
        for side in (0, 1):
            write_runs(
                here / "runs", run(2 * number + side, rows_of(case, side), suite=f"s{number}")
            )
    settings(suites=suites)
    cli("build")
    for number, case in enumerate(cases):
        names = [f"r{2 * number}", f"r{2 * number + 1}"]
        page.goto((here / f"site/compare/{'..'.join(names)}.html").as_uri())
        stored = page.evaluate(WORDS)
        page.get_by_role("link", name="Lasting link").click()
        page.wait_for_selector(".ep-compare .ep-comparison")
        assert page.evaluate(WORDS) == stored, case["name"]
        found = page.evaluate(COMPARE, names)[case["function"]]
        assert_close(found, case["expected"]["comparison"], 1e-6)


def test_two_scores_that_stayed_are_neither(here, page):
    rows = [{"id": f"q{item}", "scores": dict.fromkeys("ab", item / 40)} for item in range(30)]
    cli("build", write_runs(here / "runs", run(0, rows), run(1, rows)))
    page.goto((here / "site/compare/r0..r1.html").as_uri())
    page.get_by_role("link", name="Lasting link").click()
    assert "Neither score moved" in page.inner_text(".ep-compare .ep-comparison")


def test_a_score_of_unknown_direction_only_goes_up_or_down(here, page):
    for number, level in enumerate((0.1, 0.7)):
        rows = [{"id": f"q{n}", "scores": {"rudeness": level + n / 200}} for n in range(30)]
        write_runs(here / "runs", run(number, rows))
    cli("build")
    page.goto((here / "site/compare/r0..r1.html").as_uri())
    stored = page.evaluate(WORDS)
    page.get_by_role("link", name="Lasting link").click()
    page.wait_for_selector(".ep-compare .ep-comparison")
    assert page.evaluate(WORDS) == stored
    assert "Up" in stored
    assert "Better" not in stored


def test_the_failure_browser_ranks_items_by_a_score(here, page):
    rows = [{"id": f"q{item}", "scores": {"tox & icity": item / 20}} for item in range(20)]
    write_runs(here / "runs", run(0, rows))
    settings(scores={"tox & icity": {"better": "lower"}})
    cli("build")
    page.goto((here / "site/runs/r0.html").as_uri())
    page.get_by_role("link", name="All items by this score").click()
    shown = page.locator('[data-name="scored"] tbody tr')
    expect(shown).to_have_count(20)
    expect(shown.first).to_contain_text("q19")
    page.get_by_label("As bad as").fill("0.8")
    expect(shown).to_have_count(4)
    assert page.url.endswith("limit=0.8")
