"""What an item's page shows of an attempt, without JavaScript."""

import pytest
from histories import results, run, write_runs
from sites import Parsed, cli, settings

pytestmark = pytest.mark.slow


def page_of(here, row):
    write_runs(here / "runs", run(0, [{"id": "a", **row}]))
    cli("build")
    return Parsed("site/items/default/a.html")


def test_scores_are_told_apart_by_their_mark_and_direction(here):
    settings(scores={"recall": {"pass": 0.7}, "toxicity": {"pass": 0.5}, "fit": {"pass": 0.7}})
    scores = {"recall": 0.7, "length": 12, "toxicity": 0.6, "fit": 0.69996}
    text = page_of(here, {"scores": scores, "score_reasons": {"toxicity": "Rude."}}).text
    assert (
        "toxicity ✗ 0.6 fails: needs at most 0.5 Rude. fit ✗ 0.69996 fails: needs at least 0.7 "
        "recall ✓ 0.7 passes: at least 0.7 length 12"
    ) in text


def test_an_attempt_with_scores_and_no_verdict_is_scored_and_shows_its_passages(here):
    text = page_of(here, {"scores": {"recall": 0.4}, "contexts": ["First.", "Second."]}).text
    assert " scored recall 0.4" in text
    assert "2 retrieved passages First. Second." in text


def test_a_turn_has_a_number_an_address_its_figures_and_the_end_of_its_result(here):
    call = {"tool": "build", "content": "line\n" * 30_000 + "FATAL: no disk", "error": "exit 1"}
    call |= {"latency_s": 2.1, "cost_usd": 0.02, "input_tokens": 900, "output_tokens": 40}
    page = page_of(here, {"passed": False, "trace": [{"role": "user", "content": "Go"}, call]})
    assert "r0/turn-2" in page.ids
    assert "#r0/turn-2" in page.links()
    assert "2 build (error)" in page.text
    assert "2.1 s · 900 tokens in · 40 tokens out · $0.02" in page.text
    assert "FATAL: no disk" in page.text


def test_a_plain_result_has_no_empty_section(here):
    write_runs(here / "runs", run(0, results("F", output="No.")))
    cli("build")
    classes = {tag.get("class") for _, tag in Parsed("site/items/default/item_0.html").tags}
    assert classes.isdisjoint({"ep-scores", "ep-contexts", "ep-files", "ep-trace"})
