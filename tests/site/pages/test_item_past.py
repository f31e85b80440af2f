"""What an item's page, and the suite's, say of the item's past."""

import json
from pathlib import Path

import pytest
from histories import results, run, write_runs
from sites import Parsed, cli, reports

pytestmark = pytest.mark.slow

OTHERS = ["P"] * 9


def item_page(*runs):
    write_runs(Path("runs"), *runs)
    cli("build")
    return read("site/items/default/item_0.html")


def read(path):
    return Parsed(path).text.replace(" ,", ",").replace(" .", ".").replace(" :", ":")


def line(*attempts, start=0, **facts):
    return [run(start + n, [each, *OTHERS], **facts) for n, each in enumerate(attempts)]


def test_an_item_that_crashes_is_erroring_since_its_first_crash(here):
    text = item_page(*line(*"PPPPPPPEEEEE"))
    assert "Erroring since run r7, 5 runs in a row. Last pass: r6." in text
    assert "erroring: passed in 7 and errored in 5 of 12 runs" in text
    assert "never failed" not in text
    assert "Erroring (1)" in read("site/suites/default.html")


def test_a_break_among_repeats_is_not_flakiness(here):
    text = item_page(*line(*["P" * n + "F" * (5 - n) for n in (4, 3, 4, 4, 3, 4, 0, 0, 0, 0)]))
    assert "Failing since run r6, 4 runs in a row. Last pass: r5." in text
    assert "newly broken: mixed in 6 and failed in 4 of 10 runs; 22 of 50 graded attempts" in text


@pytest.mark.parametrize(
    ("attempts", "sentence"),
    [
        (["P", "E", "U", "F"], "Failing since run r1, 2 runs in a row (1 with only errors)."),
        (["PPPF"], "Mixed in run r0: 3 of 4 graded attempts passed."),
        (["P", "E", "P"], "Errored in run r1, and has passed since r2."),
        (["P", "U"], "Not graded in its latest run, r1."),
        (["F", "F"], "It has never passed."),
        (["P", "F", "", ""], "No longer in the suite: it last ran in r1, where it failed."),
    ],
)
def test_each_outcome_has_its_own_words(here, attempts, sentence):
    assert sentence in item_page(*line(*attempts))


def test_a_smoke_run_does_not_take_an_item_out_of_the_suite(here):
    text = item_page(*line("P", "F"), run(2, ["", "P"]))
    assert "No longer" not in text
    assert "Failing since run r1" in text


def test_runs_in_no_known_order_give_counts_and_no_state(here):
    Path("runs").mkdir()
    for name, outcome in {"apple": "P", "pear": "F"}.items():
        content = {"format": "evalpages/1", "results": results(outcome)}
        Path(f"runs/{name}.json").write_text(json.dumps(content))
    text = item_page()
    assert "It passed in 1 and failed in 1 of 2 runs. Their order is not known" in text
    assert "newly broken" not in text


def test_every_variant_has_its_since_and_the_page_opens_on_a_failure(here):
    text = item_page(
        *line(*"PFF", variant="a"),
        *line(*"PPE", variant="b", start=3),
        *line(*"PPP", variant="c", start=6),
    )
    assert "1 of 3 variants pass" in text
    assert "a: Failing since run r1" in text
    assert "b: Erroring since run r5" in text
    assert "Result in r5" in text


def test_the_last_pass_is_a_passing_attempt(here):
    mixed = results("F", output="wrong once") + results("P", output="right once")
    text = item_page(run(0, mixed), run(1, results("F", output="wrong again")))
    changed = text.partition("What changed")[2]
    assert "right once" in changed
    assert "wrong once" not in changed


def test_what_changed_shows_golden_answers_and_answers_where_they_differ(here):
    same = "The same opening. " * 600
    text = item_page(
        run(0, results("P", output=f"{same}alpha {same}one", expected="Paris", input="Capital?")),
        run(1, results("F", output=f"{same}beta {same}two", expected="Lyon", input="Capital?")),
        run(2, results("F", output=f"{same}beta {same}three", expected="Lyon", input="Capital?")),
    )
    changed = text.partition("What changed")[2]
    for word in ("Paris", "Lyon", "alpha", "beta", "two", "three", "characters left out"):
        assert word in changed
    assert "Capital?" not in changed
    assert len(changed) < 3 * 4500


def test_the_reports_count_a_mixed_items_attempts(here):
    write_runs(Path("runs"), run(0, ["PPPF"]))
    [failure] = reports()[0]["failures"]
    assert (failure["attempts"], failure["passed_attempts"], failure["state"]) == (4, 3, "flaky")
    assert "item_0 (mixed: 3 of 4 attempts passed)" in cli("report").stdout


def test_the_calls_part_at_a_turn_of_the_trace(here):
    def trace(last_tool):
        return [{"content": "Hello"}, {"tool": "find"}, {"content": "Hm"}, {"tool": last_tool}]

    passing, failing = results("P", trace=trace("book")), results("F", trace=trace("cancel"))
    assert "part at turn 4 of the failure" in item_page(run(0, passing), run(1, failing))
    assert "#r1/turn-4" in Parsed("site/items/default/item_0.html").links()
