"""The rules and settings that the reference cases do not cover."""

import pytest
from histories import last_report, results, run, timeline

from evalpages.analysis.report import Report
from evalpages.outputs.as_json import report_data
from evalpages.outputs.wording import decision_words, step_words


def rules(report):
    return [fired.rule for fired in report.findings]


def adversarial(number, attempts):
    return run(number, results(attempts, case_type="adversarial"))


def test_errors_that_hide_a_drop_are_investigated():
    report = last_report(run(0, "P" * 100), run(1, "E" * 5 + "P" * 95))
    assert rules(report) == ["errors"]


def test_two_fresh_failures_among_many_critical_items():
    assert rules(last_report(adversarial(0, "P" * 60), adversarial(1, "FF" + "P" * 58))) == [
        "critical_item"
    ]
    assert rules(last_report(adversarial(0, "P" * 60), adversarial(1, "F" + "P" * 59))) == []


def test_accepted_failures_are_exempt_but_still_listed():
    runs = adversarial(0, ["PPP"] * 5), adversarial(1, ["FFF"] + ["PPP"] * 4)
    assert last_report(*runs).decision == "fix_first"
    report = last_report(*runs, accepted_failures=["item_0"])
    assert (report.decision, report.failing_critical) == ("ship", ["item_0"])


@pytest.mark.parametrize("critical", ["item_0", "Billing", "edge"])
def test_critical_names_an_id_a_tag_or_a_case_type(critical):
    before, after = run(0, "P" * 30), run(1, "F" + "P" * 29)
    after["results"][0] |= {"tags": ["billing"], "case_type": "edge"}
    assert rules(last_report(before, after, critical=[critical])) == ["critical_item"]


def test_a_clear_cost_rise_is_investigated_and_latency_never_is():
    before = run(0, results("P" * 20, cost_usd=0.01, latency_s=1))
    assert rules(last_report(before, run(1, results("P" * 20, cost_usd=0.02)))) == ["cost_up"]
    assert rules(last_report(before, run(1, results("P" * 20, latency_s=9)))) == []
    dearer = run(1, results("P" * 20, cost_usd=0.02))
    assert rules(last_report(before, dearer, thresholds={"cost_margin": 1})) == []


def test_a_judge_that_favours_a_slot_is_investigated():
    report = last_report(run(0, results("P" * 20, swap=["first", "first"])))
    assert rules(report) == ["judge"]
    assert "favours the first answer" in decision_words.headline(report)


def test_set_up_warnings_and_the_corrected_rate():
    rows = results("P" * 10, human_passed=True)
    judge = {"model": "openai/m", "temperature": 0.7}
    checks = last_report(run(0, rows, model="m", judge=judge)).judge
    assert (checks.same_model, checks.high_temperature, checks.corrected) == (True, True, None)
    checks = last_report(run(0, rows, judge={"temperature": 0.3, "random_sample": True})).judge
    assert (checks.same_model, checks.high_temperature, checks.corrected.rate) == (False, False, 1)


def test_near_target():
    assert rules(last_report(run(0, "P" * 13 + "FF"), target=0.9)) == ["near_target"]


def test_a_run_with_no_results_is_not_shipped():
    report = last_report(run(0, []))
    assert (report.decision, rules(report)) == ("fix_first", ["not_measured"])
    assert decision_words.headline(report) == "This run has no results."


def test_accepting_a_run_makes_it_the_baseline_and_restarts_the_trend():
    runs = [run(n, "P" * 20 if n < 8 else "F" * 6 + "P" * 14) for n in range(13)]
    assert rules(last_report(*runs)) == ["worse"]
    report = last_report(*runs, reviews={"r8": {"accepted": True}})
    assert (report.decision, report.entry.baseline.run.id) == ("ship", "r11")


def test_a_recorded_decision_wins_and_the_computed_one_stays_visible():
    review = {"decision": "ship", "by": "eval team"}
    report = last_report(run(0, "P" * 15), run(1, "F" * 15), reviews={"r1": review})
    assert (report.decision, report.computed) == ("ship", "fix_first")
    assert decision_words.recorded(report) == "Overridden by eval team: the rules give fix first."


def test_shipping_on_too_few_items_says_what_could_be_missed():
    report = last_report(run(0, "P" * 15), run(1, "P" * 15))
    assert decision_words.headline(report) == (
        "Measured 15 items. Against r0, the previous run: no item changed, of the 15 in both runs. "
        "No regression found; this suite reliably detects only drops of about 38 points or more."
    )


def test_owners_come_from_the_review_then_layer_tag_case_type_and_default():
    rows = results("FFFFF")
    for row, own in zip(rows, (4, 3, 2, 1, 0), strict=True):
        row |= dict([("case_type", "edge"), ("tags", ["t"]), ("layer", "tool")][:own])
    owners = {
        "layers": {"T": "by layer"},
        "tags": {"t": "by tag"},
        "case_types": {"edge": "by type"},
    }
    review = {"r0": {"items": {"item_0": {"owner": "by review"}}}}
    steps = step_words.next_steps(
        last_report(run(0, [*rows, {"id": "sound", "passed": True}]), owners=owners, reviews=review)
    )
    assert [step.owner for step in steps] == ["by review", "by layer", "by tag", "by type", None]


def test_a_variants_first_run_is_shown_against_the_suite_but_decided_as_a_first_run():
    runs = run(0, "P" * 15, variant="old"), run(1, "F" * 14 + "P", variant="new")
    report = last_report(*runs)
    assert (report.comparison.base.id, rules(report)) == ("r0", ["first_run"])
    assert last_report(*runs, variants="merge").decision == "fix_first"
    same_moment = runs[1] | {"date": runs[0]["date"]}
    assert last_report(runs[0], same_moment).comparison is None


def test_a_retired_variant_is_not_current():
    runs = [run(0, "F", variant="old"), run(4, "P", variant="a"), run(5, "P", variant="b")]
    assert [entry.run.id for entry in timeline(*runs).current] == ["r4", "r5"]


def test_later_runs_never_change_a_report():
    runs = [adversarial(n, "".join("PF"[(n * i) % 7 == 3] for i in range(12))) for n in range(14)]
    whole = [report_data(Report(entry)) for entry in timeline(*runs).entries.values()]
    assert whole == [report_data(last_report(*runs[: n + 1])) for n in range(14)]


def test_edited_items_are_paired_and_marked():
    before, after = run(0, results("PPP", input="a")), run(1, results("FPP", input="a"))
    after["results"][0]["input"] = "b"
    del after["results"][1]["input"]
    comparison = last_report(before, after).comparison
    assert (comparison.test.n, comparison.edited, comparison.changed_and_edited) == (
        3,
        ["item_0"],
        1,
    )


def test_the_judge_rule_needs_enough_labels_and_not_both_kinds():
    def labelled(count):
        return rules(last_report(run(0, results("P" * count, human_passed=False))))

    assert (labelled(4), labelled(200)) == ([], ["judge"])
    mixed = results("PF", human_passed=False) + results(["", "", "F", "F"], human_passed=True)
    mixed[1]["passed"] = True
    assert "judge" not in rules(last_report(run(0, mixed)))
