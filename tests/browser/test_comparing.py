"""The browser's comparison gives the same numbers and words as the build's."""

import random

import pytest
from histories import REFERENCE, assert_close, expand, results, run, write_runs
from playwright.sync_api import expect
from sites import cli, settings

from evalpages.model import number_formats

CALLS = """(() => {
  const { score, paired, sensitivity, ratio, slices } = evalpages.statistics;
  const changes = (rows) => rows.map((row) => row.map(score))
    .filter((pair) => !pair.includes(null)).map(([before, after]) => after - before);
  return {
    compare: ({ items, margin }) => paired(changes(items), margin ?? 0.05),
    detectable: ({ n, noise }) => sensitivity(n, noise, 0.05),
    ratio: ({ before, after }) => ratio(before, after, 0.1),
    slices({ groups }) {
      const tests = slices(Object.values(groups).map(changes), 0.05, 5);
      return Object.fromEntries(Object.keys(groups).map((name, index) => [name, tests[index]]));
    },
  };
})()"""
WORDS = """() => {
  document.querySelectorAll(".ep-written").forEach((each) => each.remove());
  document.querySelectorAll(".ep-sure, .ep-aside").forEach((each) => (each.open = true));
  return document.querySelector(".ep-comparison").innerText;
}"""


@pytest.fixture
def compare_page(page, built):
    page.goto((built("example") / "compare/index.html").as_uri())
    return page


def test_the_reference_cases(compare_page):
    cases = [c for c in REFERENCE if c["function"] in ("compare", "detectable", "ratio", "slices")]
    assert len(cases) == 21
    for case in cases:
        given = dict(case["input"])
        given["items"] = expand(given.get("items", []))
        given["groups"] = {name: expand(rows) for name, rows in given.get("groups", {}).items()}
        found = compare_page.evaluate(f"(given) => {CALLS}.{case['function']}(given)", given)
        assert_close(found, case["expected"], case["tolerance"])


def test_numbers_are_written_the_same(compare_page):
    rng = random.Random(0)
    values = [round(10 ** rng.uniform(-7, 5), rng.randrange(9)) for _ in range(1000)]
    values += [n / 160 for n in range(161)] + [0.04996, 0.9996, 99.96]
    twins = {
        "cost": number_formats.dollars,
        "latency": number_formats.seconds,
        "steps": number_formats.amount,
    }
    twins |= {
        "p": number_formats.p_text,
        "points": number_formats.points,
        "trimmed": number_formats.trimmed,
    }
    for name, twin in twins.items():
        script = f"(values) => values.map((value) => evalpages.numbers.{name}(value))"
        assert compare_page.evaluate(script, values) == list(map(twin, values))
    rates = [value for value in values if value <= 1]
    script = "(rates) => rates.map(evalpages.numbers.percent)"
    assert compare_page.evaluate(script, rates) == list(map(number_formats.percent, rates))


def random_run(rng, number):
    chance, price = rng.choice([0.5, 0.9, 0.9, 1]), rng.choice([0, 1, 1, 1.05, 2])
    attempts = [
        "".join(
            rng.choices("PFEU", [chance, 1 - chance, 0.03, 0.01], k=rng.choice([0, 1, 1, 1, 1, 3]))
        )
        for _ in range(rng.choice([0, 6, 150, 150, 150]))
    ]
    rows = results(attempts, reason="why")
    for row in rows:
        item = int(row["id"][5:])
        row |= {"tags": [f"t{item % 4}"], "case_type": "edge" if item < 4 else "normal"}
        row |= {"input": str(rng.random() < 0.03), "cost_usd": price * rng.uniform(0.9, 1.1)}
        row |= {"latency_s": rng.lognormvariate(0, 2), "steps": rng.choice([None, 3, 4])}
    return run(number, rows, settings={"seed": number % 2, "t": 0.5}, version=str(number))


def test_stored_and_computed_comparisons_read_the_same(here, page):
    rng = random.Random(1)
    write_runs(here / "runs", *(random_run(rng, number) for number in range(12)))
    for number in range(12):  # so that no baseline takes an item's result from a third run
        (here / f"runs/r{number}.review.yml").write_text("accepted: true")
    settings(margin=0.08)
    cli("build")
    stored = sorted((here / "site/compare").glob("*..*"))
    # Those that take some results from a third run have no twin in the browser.
    stored = [path for path in stored if "Lasting link" in path.read_text("utf-8")]
    assert len(stored) >= 10
    for path in stored:
        page.goto(path.as_uri())
        expected = page.evaluate(WORDS)
        assert expected.strip(), path.name
        page.get_by_role("link", name="Lasting link").click()
        page.wait_for_selector(".ep-compare .ep-comparison")
        assert page.evaluate(WORDS) == expected, path.name


def test_pickers_swap_and_the_address_move_together(compare_page):
    page = compare_page
    page.get_by_label("Before").select_option("v1.2.0")
    page.get_by_label("After").select_option("v1.3.0")
    verdict = page.locator(".ep-comparison .ep-verdict")
    expect(verdict).to_contain_text("8 items broke, 1 was fixed")
    page.get_by_role("button", name="Swap").click()
    expect(verdict).to_contain_text("1 item broke, 8 were fixed")
    assert page.url.endswith("#base=v1.3.0&head=v1.2.0")
    page.go_back()
    expect(verdict).to_contain_text("8 items broke")
    page.locator(".ep-opener").first.click()
    expect(page.locator(".ep-opened ins").first).to_contain_text("Reject")
    page.goto(page.url.replace("v1.3.0", "gone"))
    expect(page.get_by_role("alert")).to_contain_text("No run is named gone")


def test_another_sample_is_compared_as_the_decision_compared_it(here, page):
    another_sample = [*"P" * 5, *[""] * 35, *"P" * 35]
    outcomes = ["P" * 40, "P" * 40, ["F", "F", *another_sample[2:]]]
    write_runs(here / "runs", *(run(number, each) for number, each in enumerate(outcomes)))
    cli("build")
    page.goto((here / "site/runs/r2.html").as_uri())
    page.get_by_role("link", name="Compare with any run").click()
    expect(page.locator(".ep-comparison .ep-verdict")).to_contain_text("compared unpaired")


def test_a_score_on_another_scale_is_not_good_enough(here, page):
    rows = [results("U" * 200, scores={"quality": value}) for value in (0.9, 40, 41)]
    write_runs(here / "runs", *(run(number, each) for number, each in enumerate(rows)))
    cli("build")
    page.goto((here / "site/compare/index.html").as_uri() + "#base=r0&head=r1")
    expect(page.locator(".ep-no-worse")).to_contain_text("on different scales")
    page.get_by_label("Before").select_option("r2")
    expect(page.locator(".ep-no-worse")).to_contain_text("Yes: the score quality")


def test_two_runs_alone_say_that_the_decision_goes_by_the_record(here, page):
    write_runs(here / "runs", *(run(number, "P" * 40) for number in range(5)))
    cli("build")
    note = "The decision on r4 goes by how each item usually does, so it can differ."
    for link in ("Full comparison with the previous run", "Compare with any run"):
        page.goto((here / "site/runs/r4.html").as_uri())
        page.get_by_role("link", name=link).click()
        expect(page.locator(".ep-comparison")).to_contain_text(note)
    page.get_by_label("After").select_option("r1")
    expect(page.locator(".ep-comparison")).not_to_contain_text("usually does")
