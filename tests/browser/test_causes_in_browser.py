"""The page that compares any two runs answers as the command and the stored pages do."""

import re
from pathlib import Path

import pytest
import quarters
from histories import results, run, write_runs
from playwright.sync_api import expect
from sites import cli, settings

from evalpages.model import addresses

pytestmark = pytest.mark.usefixtures("here")

WORDS = """() => {
  document.querySelectorAll(".ep-sure").forEach((each) => (each.open = true));
  const boxes = document.querySelectorAll(".ep-comparison :is(.ep-split, .ep-verdict)");
  return [...boxes].map((each) => each.innerText);
}"""


def site_of(*runs):
    write_runs(Path("runs"), *runs)
    cli("build")
    return Path("site").resolve().as_uri()


def test_the_page_and_the_command_agree_on_no_worse(page):
    losses = {"large": 0, "small": 0, "near": 0.02, "tiny": 0.2}
    errored = [{"id": f"q{n}", "error": "down"} for n in range(40)]
    errored += [{"id": f"q{n}", "passed": True} for n in range(40, 300)]
    odd = {"errs": errored, "few": errored[40:200]}
    others = [run(0, rows, id=name, suite="s", variant=name) for name, rows in odd.items()]
    site = site_of(*quarters.variants(losses), *others)
    pairs = [("large", name) for name in ("small", "near", "tiny", "small-2", "errs", "few")]
    answers = set()
    for base, head in [*pairs, ("tiny-0", "large-1")]:
        for margin in ("3", "0.5"):
            lines = cli("compare", base, head, "--margin", f"{margin}%").stdout.splitlines()
            [at] = [number for number, line in enumerate(lines) if line.startswith("Good enough?")]
            said = [lines[at].removeprefix("Good enough? "), lines[at + 1]]
            slugs = [f"{name}-2~pooled" if name in losses else name for name in (base, head)]
            page.goto(f"{site}/compare/index.html#base={slugs[0]}&head={slugs[1]}&margin={margin}")
            expect(page.locator(".ep-no-worse .ep-verdict p")).to_have_text(said)
            answers.add(said[0].split(":")[0])
    assert answers == {"Yes", "No", "Not shown"}
    page.get_by_label("Loss to accept").fill("7")
    expect(page.locator(".ep-no-worse")).to_contain_text("7 points")
    assert "margin=7" in page.url


def test_the_split_is_the_stored_pages(page):
    scored = []
    for number, tone in enumerate((0.2, 0.9)):
        rows = results("U" * 30, output="a", scores={"tone": tone, "toxicity": tone / 2})
        rows[0]["output"] = str(number)
        scored.append(run(number, rows, suite="scored"))
    site = site_of(*map(quarters.week, (5, 6, 8)), *scored)
    for base, head in (("w5", "w6"), ("w6", "w8"), ("r0", "r1")):
        page.goto(f"{site}/compare/{base}..{head}.html")
        stored = page.evaluate(WORDS)
        assert len(stored) > 1
        page.goto(f"{site}/compare/index.html#base={base}&head={head}")
        page.wait_for_selector(".ep-split")
        assert page.evaluate(WORDS) == stored


def test_a_loops_link_opens_its_first_repeat_in_that_attempt(page):
    call = {"tool": "search", "content": "nothing"}
    rows = [{"id": "a", "passed": False, "trace": [{"role": "user", "content": "go"}, call]}]
    rows.append({"id": "a", "passed": True, "trace": [call] * 4})
    page.goto(f"{site_of(run(0, rows))}/runs/r0.html")
    page.get_by_role("link", name="attempt 2, turn 2").click()
    turns = page.locator(".ep-attempt").nth(1).locator(".ep-trace > details")
    expect(turns.nth(1)).to_have_attribute("open", "")


def pairs_of_runs():
    """By name, two runs' results and what the later one states."""
    tokens = {"input_tokens": 1000, "output_tokens": 100}
    sample = [*[""] * 70, *"P" * 50, *"F" * 50]
    asked = [[{"input": f"{start} {n}"} for n in range(30)] for start in ("Add", "Double")]
    labels = [{"expected": "abc"[n % 3], "output": "abc"[n % 3]} for n in range(30)]
    choices = [[{"id": f"q{n}", "preference": {"winner": w}} for n in range(30)] for w in "ba"]

    def merged(letters, extras):
        return [row | extra for row, extra in zip(results(letters), extras, strict=True)]

    wrong = [row | {"output": "a"} for row in labels]
    return {
        "sample": (results("P" * 100), results(sample)),
        "scored": [
            [{"id": f"q{n}", "scores": {"tone": top - n % 3 / 10}} for n in range(at, at + 40)]
            for at, top in ((0, 0.9), (40, 0.5))
        ],
        "cost": (results("P" * 30, cost_usd=0.01, **tokens), results("P" * 30, **tokens)),
        "template": (merged("P" * 30, asked[0]), merged("F" * 30, asked[1])),
        "judge": (results("F" * 30, output="a"), results("P" * 30, output="b")),
        "classes": (merged("P" * 30, labels), merged("PFF" * 10, wrong)),
        "choices": choices,
    }


def test_two_runs_get_one_answer_on_both_pages_and_in_the_terminal(page):
    settings(prices={"m": {"input": 2.5, "output": 10}})
    runs = []
    for name, sides in pairs_of_runs().items():
        for number, rows in enumerate(sides):
            judge = {"model": f"judge-{number}"} if name == "judge" else None
            runs.append(run(number, rows, id=f"{name}{number}", suite=name, model="m", judge=judge))
    site = site_of(*runs)
    cells = "[data-name=ratios] td, [data-name=scores] td, [data-name=set-up] td"
    said = {}
    for name in pairs_of_runs():
        page.goto(f"{site}/compare/{name}0..{name}1.html")
        stored = page.evaluate(WORDS), page.locator(cells).all_inner_texts()
        page.goto(f"{site}/compare/index.html#base={name}0&head={name}1")
        page.wait_for_selector(".ep-comparison")
        assert (page.evaluate(WORDS), page.locator(cells).all_inner_texts()) == stored
        terminal = " ".join(cli("compare", f"{name}0", f"{name}1").stdout.split())
        intervals = re.findall(r"\([-+]?[\d.]+%? to [-+]?[\d.]+%?\)", str(stored))
        assert intervals and all(each in terminal for each in intervals), name
        said[name] = str(stored)
    assert "compared unpaired" in said["sample"] and "fell by" in said["scored"]
    assert "No meaningful change: any difference is under 10%" in said["cost"]
    assert "prompt around each input" in said["template"]
    assert "cannot be told apart" in said["judge"]


def test_a_suites_compare_link_opens_the_pool_and_side_by_side_shows_the_break(page):
    large = [run(n, "P" * 20, variant="large", suite="s") for n in (0, 1)]
    small = [run(2, "P" * 20, variant="small", suite="s", commit="abcdef1")]
    small.append(run(3, "F" + "P" * 19, variant="small", suite="s"))
    small.append(run(4, "P" * 19 + "F", variant="small", suite="s"))
    page.goto(f"{site_of(*large, *small)}/{addresses.suite('s')}")
    page.locator("[data-name=variant]").get_by_role("link", name="Compare").click()
    expect(page.locator(".ep-no-worse")).to_contain_text("r2, which differs in the commit")
    assert page.url.endswith("#base=r1~pooled&head=r4~pooled")
    page.get_by_label("Side by side: item_0").click()
    expect(page.locator(".ep-opened .ep-side-head")).to_have_text(["Before: r1", "After: r3"])
