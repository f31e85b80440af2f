"""Pages and notes name the cause of each planted change, and nothing where there is no data."""

import json
import re
from pathlib import Path

import pytest
import quarters
from histories import last_report, results, run, timeline, write_runs
from sites import cli, files_holding, reports, settings

from evalpages.analysis.compare import tool_use
from evalpages.analysis.history.set_up_changes import set_up_changes
from evalpages.analysis.report import Report
from evalpages.outputs.wording import tool_words
from evalpages.outputs.wording.decision_words import headline

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]


@pytest.fixture(scope="module")
def quarter():
    return timeline(*quarters.quarter(), reviews=quarters.REVIEWS)


def built(*runs, **values):
    settings(**values)
    write_runs(Path("runs"), *runs)
    cli("build")
    return lambda address: Path("site", address).read_text("utf-8")


@pytest.mark.parametrize(
    ("week", "cause"),
    [
        (quarters.MODEL, "The model changed between the two runs."),
        (quarters.PROMPT, "The prompt changed between the two runs."),
        (quarters.JUDGE, "+16.7 from the grading (10 regraded items) and nothing from the system."),
        (quarters.GOLDEN, "-6.7 from the system (4 items) and +3.3 from the dataset (2 edited"),
        (quarters.SLOW_TOOL, "rose 80%, mostly in the tool search: 3.0 s a call, up from 1.0 s."),
        (quarters.LOOP, "12 attempts looped, against 0 before."),
    ],
)
def test_the_first_screen_names_each_planted_cause_and_only_then(quarter, week, cause):
    naming = [name for name, entry in quarter.entries.items() if cause in headline(Report(entry))]
    assert naming == [f"w{week}"]


def test_a_lenient_judge_is_never_just_better():
    rows = [results("F" * 20 + "P" * 40, output="a", scores={"tone": 0.2})]
    rows.append(results("P" * 60, output="a", scores={"tone": 0.9}))
    page = built(*[run(number, each) for number, each in enumerate(rows)])
    texts = [cli("report", "--format", form).stdout for form in ("text", "markdown")]
    for text in (*texts, page("runs/r1.html"), page("compare/r0..r1.html")):
        sentences = re.split(r"\n|\. |<[^>]*>", text)
        claims = [each for each in sentences if "Better:" in each and "noise" in each]
        claims += [each for each in sentences if "better, by" in each]
        assert claims
        assert [claim for claim in claims if "though the grading changed" not in claim] == []
    assert len(reports()[0]["comparison"]["regraded"]) == 60


def test_the_trend_marks_each_change_of_set_up(quarter):
    found = {each.entry.run.id: each.parts for each in set_up_changes(quarter.suites["agent"])}
    assert found == {"w2": ["model"], "w4": ["prompt"], "w6": ["judge"], "w8": ["dataset"]}


def test_the_quarters_pages():
    page = built(*quarters.quarter())
    suite = page("suites/agent.html")
    for words in ('"text":"judge"', "Attempts that looped", "Graded both ways (10)", "Never fail"):
        assert words in suite
    latest = page("runs/w12.html")
    assert "12 of 60 attempts repeated a call to search" in latest
    assert "$0.72 (60.0% of the cost). 12 passed all the same." in latest
    assert "items/agent/q48.html#w12/turn-3" in latest
    data = json.loads(page("runs/w12.json"))
    assert data["steps"]["looping"] == [f"q{position}" for position in range(48, 60)]
    assert data["tools"] == [
        {"name": "search", "calls": 120, "errors": 0, "latency_s": 360, "cost_usd": None}
    ]


def test_without_answers_or_traces_nothing_of_this_shows():
    page = built(*[run(n, results("PPF"[n:] + "F" * n, expected=str(n))) for n in range(3)])
    suite = next(Path("site/suites").glob("*.html")).read_text("utf-8")
    for text in (suite, page("runs/r2.html"), page("compare/r1..r2.html")):
        for mark in ("ep-split", 'id="tools"', 'id="loops"', "looped"):
            assert mark not in text


@pytest.mark.parametrize(("level", "passed"), [("numbers", False), ("failures", True)])
def test_withheld_text_leaves_the_counts_and_no_name(level, passed):
    trace = [{"tool": "confidential_lookup", "latency_s": 2}] * 3
    rows = [{"id": "a", "passed": passed, "trace": trace}]
    page = built(run(0, rows), run(1, rows), publish={"text": level})
    assert files_holding("confidential", "site") == []
    data = json.loads(page("runs/r1.json"))
    assert (data["tools"][0]["calls"], data["steps"]["looping"]) == (3, ["a"])
    assert "/turn-" not in page("runs/r1.html")


def test_changes_are_per_attempt_and_the_largest_comes_first():
    def calls(**seconds):
        return [{"tool": tool, "latency_s": each} for tool, each in seconds.items()]

    before = run(0, results("PP", trace=calls(large=9, small=1, gone=0.5), latency_s=12))
    after = run(1, results("PPPP", trace=calls(large=9, small=3), latency_s=15))
    comparison = last_report(before, after).against_baseline
    rows = tool_words.rows(comparison.head, comparison.base)
    assert [(row.name, row.change) for row in rows] == [
        ("small", "+2.0 s"),
        ("gone", "-0.5 s, -1 call"),
        ("large", ""),
    ]
    assert tool_use.accounted_share(comparison.head, "latency") == 0.8


def test_a_turn_with_tokens_alone_takes_its_share_of_the_cost():
    trace = [{"role": "assistant", "input_tokens": 300}, {"tool": "paid", "cost_usd": 0.2}]
    rows = results("P", trace=trace, cost_usd=1, input_tokens=400)
    digest = last_report(run(0, rows)).run
    assert digest.turns.model.cost_usd == pytest.approx(0.6)
    assert "account for 80.0% of the cost" in tool_words.accounted(digest)


def test_polling_that_gets_new_responses_is_no_loop():
    polls = [{"tool": "status", "content": f"{done}%"} for done in (10, 50, 100)]
    assert last_report(run(0, results("P", trace=polls))).run.turns.loops == []


def test_a_former_names_addresses_still_open():
    runs = [run(n, results("PF"), suite=name, variant="v") for n, name in enumerate(("old", "new"))]
    page = built(*runs, suites={"new": {"formerly": ["old"]}})
    assert '"../suites/new.html" + location.hash' in page("suites/old.html")
    assert "../../items/new/item_1.html" in page("items/old/item_1.html")
    for address in ("suites/{}.json", "latest/{}.html", "latest/{}..v.json", "badges/{}.svg"):
        assert page(address.format("old")) == page(address.format("new"))
