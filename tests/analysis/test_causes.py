"""Why a number moved, whether it moved too little to matter, and what the dataset is worth."""

import random
from pathlib import Path

import pytest
from histories import last_report, results, run, timeline, write_runs
from nights import System
from sites import cli, reports, settings

from evalpages.analysis.compare.causes import Causes
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.no_worse import no_worse
from evalpages.analysis.compare.pooling import poolable_runs, pooled
from evalpages.analysis.history.dataset_health import dataset_health
from evalpages.analysis.report import Report
from evalpages.loading.corrections import carry_labels
from evalpages.outputs.wording import reason_words, step_words


def answered(number, letters, other_answers=(), edited=(), **facts):
    """Each item gives its usual answer, but for those at the listed positions."""
    rows = results(letters)
    for position, row in enumerate(rows):
        row["output"] = f"answer {number}" if position in other_answers else "the usual"
        row["expected"] = "corrected" if position in edited else "golden"
    return run(number, rows, **facts)


def rules(report):
    return [fired.rule for fired in report.findings]


def test_corrected_golden_answers_do_not_hide_a_drop():
    before = answered(0, "PPPPFF" + "P" * 54)
    after = answered(1, "FFFFPP" + "P" * 54, other_answers=range(4), edited=(4, 5))
    report = last_report(before, after)
    assert (report.decision, report.against_baseline.test.verdict) == ("fix_first", "unclear")
    assert "4 items broke" in reason_words.sentence(report.findings[0])


def test_the_three_shares_add_up_to_the_change():
    after = answered(1, "FFFPPP" + "P" * 14, other_answers=(0, 1, 2), edited=(2, 3))
    comparison = last_report(answered(0, "PPPFFF" + "P" * 14), after).against_baseline
    parts = Causes(comparison).parts
    found = {cause: (len(part.worse), len(part.better)) for cause, part in parts.items()}
    assert found == {"system": (2, 0), "grading": (0, 2), "dataset": (1, 1)}
    assert [part.share for part in parts.values()] == pytest.approx([-0.1, 0.1, 0])


def test_another_trace_or_no_answer_is_the_systems():
    def cause(before, after):
        runs = run(0, results("P", **before)), run(1, results("F", **after))
        return Causes(last_report(*runs).against_baseline).cause_of("item_0")

    slow = {"output": "done", "trace": [{"tool": "a", "latency_s": 9}]}
    assert cause({"output": "done", "trace": [{"tool": "a"}]}, slow) == "grading"
    assert cause({"output": "done", "trace": [{"tool": "b"}]}, slow) == "system"
    assert cause({}, {}) == "system"


def test_a_lenient_judge_is_no_better_system():
    strict = answered(0, "F" * 10 + "P" * 50, judge={"model": "strict"})
    report = last_report(strict, answered(1, "P" * 60, judge={"model": "lenient"}))
    assert rules(report) == ["grading_changed"]
    assert reason_words.sentence(report.findings[0]) == (
        "The judge's model changed, and 10 items got another grade for the same answer."
    )
    assert rules(last_report(strict, answered(1, "P" * 60))) == ["grading_changed"]


def test_a_stricter_judge_is_not_the_agents_owners_to_fix():
    owners = {"default": "agent team", "layers": {"verification": "eval team"}}
    report = last_report(answered(0, "P" * 60), answered(1, "F" * 10 + "P" * 50), owners=owners)
    assert rules(report) == ["worse", "grading_changed"]
    assert {step.owner for step in step_words.next_steps(report)} == {"eval team"}


def test_scores_are_split_the_same_way():
    runs = [run(n, results("U" * 30, output="a", scores={"tone": v})) for n, v in enumerate((2, 5))]
    assert rules(last_report(*runs)) == ["grading_changed"]


@pytest.mark.slow
@pytest.mark.parametrize("size", [50, 200])
def test_a_judge_that_flips_a_twentieth_of_its_grades_seldom_raises_an_alarm(size):
    rng = random.Random(size)
    found = []
    for _ in range(8):
        truth = [rng.random() < 0.85 for _ in range(size)]
        nights = ["".join("FP"[each != (rng.random() < 0.05)] for each in truth) for _ in range(50)]
        whole = timeline(*(answered(number, letters) for number, letters in enumerate(nights)))
        found += [Report(entry) for entry in whole.entries.values()]
    assert sum("grading_changed" in rules(report) for report in found) <= 0.05 * len(found)
    assert sum(report.decision == "fix_first" for report in found) <= 0.05 * len(found)


@pytest.mark.parametrize(
    ("after", "answer", "doubt"),
    [
        ("P" * 200, "yes", None),
        ("F" * 3 + "P" * 197, "not_shown", None),
        ("F" * 20 + "P" * 180, "no", None),
        ("E" * 20 + "P" * 180, "not_shown", "errors"),
        ("P" * 150, "not_shown", "coverage"),
    ],
)
def test_no_worse_than_a_margin(after, answer, doubt):
    found = no_worse(last_report(run(0, "P" * 200), run(1, after)).comparison, 0.03)
    assert (found.answer, found.doubt) == (answer, doubt)
    assert (found.items_needed is not None) == (answer == "not_shown" and not doubt)


def test_only_runs_of_one_set_up_are_pooled():
    runs = [run(0, "FFFF", version="1"), run(1, "PPPF", version="2"), run(2, "P", version="2")]
    (line,) = timeline(*runs, run(3, "PPFF", version="2")).suites["s"].lines
    assert [each.id for each in poolable_runs(line)] == ["r1", "r3"]
    assert pooled(poolable_runs(line)).attempts == ("PP", "PP", "PF", "FF")


def test_pooled_runs_with_unequal_repeats_count_each_attempt_once():
    once = run(0, [{"id": "a", "passed": True}], variant="new")
    thrice = run(1, [{"id": "a", "passed": False}] * 3, variant="new")
    suite = timeline(run(2, [{"id": "a", "passed": False}], variant="old"), once, thrice).suites[
        "s"
    ]
    sides = {line.variant: pooled(poolable_runs(line)) for line in suite.lines}
    assert Comparison(sides["old"], sides["new"], suite.settings).test.diff == 0.25


def test_runs_are_pooled_though_only_the_latest_counts_tokens():
    earlier = run(0, results("PF", cost_usd=1))
    (line,) = timeline(earlier, run(1, results("PP", cost_usd=3, input_tokens=9))).suites["s"].lines
    assert pooled(poolable_runs(line)).values("cost") == [2, 2]


@pytest.mark.slow
@pytest.mark.parametrize("repeats", [1, 3])
def test_a_variant_that_is_worse_by_the_margin_seldom_gets_a_yes(repeats):
    answers = []
    for seed in range(200):
        system = System(seed, 100)
        runs = [run(n, system.night(), variant="large") for n in range(repeats)]
        system.break_share(0.05)
        runs += [run(9 + n, system.night(), variant="small") for n in range(repeats)]
        suite = timeline(*runs).suites["s"]
        sides = [pooled(poolable_runs(line)) for line in suite.lines]
        answers.append(no_worse(Comparison(*sides, suite.settings), 0.05).answer)
    assert answers.count("yes") <= 6


def test_the_datasets_health():
    runs = [answered(0, "PFFP", variant="a"), answered(1, "PFFF", variant="a")]
    runs.append(answered(2, "PFFP", other_answers=(2, 3), variant="b"))
    health = dataset_health(timeline(*runs).suites["s"])
    assert (health.never_fail, health.never_pass) == (["item_0"], ["item_1", "item_2"])
    assert health.suspect_golden == ["item_1"]
    (both,) = health.graded_both_ways
    assert (both.item, both.passed_in.id, both.failed_in.id) == ("item_3", "r0", "r1")


def test_a_label_follows_the_same_answer():
    first = answered(0, "PPP")
    for row in first["results"]:
        row["human_passed"] = False
    later = answered(1, "PPP", other_answers=(1,), edited=(2,))
    digests = [entry.run for entry in timeline(first, later).entries.values()]
    carry_labels(digests)
    assert {item: each.human for item, each in digests[1].judged.items()} == {"item_0": False}


def test_a_new_suite_with_the_items_of_one_that_stopped_is_judged_against_it():
    def history(new_input):
        runs = [run(n, results("P" * 20, input="a"), suite="old") for n in range(3)]
        return timeline(*runs, run(3, results("F" * 10 + "P" * 10, input=new_input), suite="new"))

    (judged,) = history("a").current
    assert (judged.baseline.run.id, Report(judged).decision) == ("r2", "fix_first")
    assert [entry.baseline for entry in history("b").current][1] is None


def test_formerly_joins_a_renamed_suites_history(here):
    write_runs(
        Path("runs"), run(0, "P" * 20, suite="old"), run(99, "F" * 10 + "P" * 10, suite="new")
    )
    settings(suites={"new": {"formerly": ["old"]}})
    assert [each["suite"] for each in reports("--all")] == ["new", "new"]
    cli("check", status=1)


@pytest.mark.slow
def test_a_renamed_suites_site_is_whole(here):
    runs = [run(n, "P" * 20, suite="old") for n in range(2)]
    write_runs(Path("runs"), *runs, run(2, "F" * 10 + "P" * 10, suite="new"))
    assert "Left out: old, which new replaces." in cli("check", status=1).stdout
    cli("build")
    assert "which this suite replaces" in Path("site/runs/r2.html").read_text()


def test_a_new_judge_is_reported_once_even_when_it_lifts_the_rate_a_little():
    strict = answered(0, "F" * 5 + "P" * 95, judge={"model": "strict"})
    lenient = [answered(number, "P" * 100, judge={"model": "lenient"}) for number in (1, 2)]
    assert rules(last_report(strict, lenient[0])) == ["grading_changed"]
    assert rules(last_report(strict, *lenient)) == []
