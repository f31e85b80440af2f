"""The gate sees each class of a classifier."""

import random

import pytest
from histories import last_report, release_of, run, timeline

from evalpages.analysis.report import Report
from evalpages.outputs.wording import decision_words, reason_words, release_words

TRUTHS = ["ham"] * 340 + ["spam"] * 45 + ["phishing"] * 15
PHISHING = range(385, 400)


def night(number, missed=(), alarms=(), items=range(400), said="spam", **facts):
    """The `missed` items are called ham, and the `alarms` are called what is `said`."""
    rows = []
    for item in items:
        output = "ham" if item in missed else said if item in alarms else TRUTHS[item]
        row = {"id": f"m{item}", "expected": TRUTHS[item], "output": output}
        rows.append(row | {"passed": output == TRUTHS[item]})
    return run(number, rows, **facts)


def outcomes(*runs, **settings):
    return [Report(entry).decision for entry in timeline(*runs, **settings).entries.values()]


def steady(count):
    return [night(number) for number in range(count)]


def test_a_rare_class_collapses_while_the_pass_rate_rises():
    report = last_report(night(0, PHISHING[:1], range(16)), night(1, PHISHING[:6], range(6)))
    assert (report.decision, report.rules) == ("investigate", ["class_worse"])
    assert (
        reason_words.sentence(report.findings[0])
        == "5 more phishing items were missed: recall fell from 93.3% to 60.0%."
    )


def test_false_alarms_count_by_what_they_do_to_precision():
    report = last_report(*steady(5), night(5, alarms=range(5), said="phishing"))
    assert reason_words.sentence(report.findings[0]) == (
        "5 more items were wrongly marked phishing: precision fell from 100% to 75.0%."
    )


def test_one_item_never_matters():
    assert outcomes(*steady(5), night(5, PHISHING[:1]))[-1] == "ship"


@pytest.mark.parametrize("record", [1, 6])
def test_no_rerun_clears_a_collapse_and_a_fix_does(record):
    broken = [night(record + number, PHISHING[:6]) for number in range(25)]
    worse = night(40, PHISHING[:8])
    found = outcomes(*steady(record), *broken, worse, night(41))[record:]
    assert found == ["investigate"] * 26 + ["ship"]


def test_leaving_the_broken_items_out_clears_nothing():
    runs = [*steady(5), night(5, PHISHING[:6])]
    runs += [night(number, items=[*range(385), *PHISHING[6:]]) for number in (6, 7)]
    report = last_report(*runs)
    assert "class_worse" in report.rules
    assert "That began at r5, and has not recovered." in decision_words.headline(report)


def test_an_acceptance_makes_the_new_level_the_record():
    runs = [*steady(5), night(5, PHISHING[:4]), night(6, PHISHING[:4]), night(7, PHISHING[:9])]
    found = outcomes(*runs, reviews={"r5": {"accepted": True, "causes": ["drop"]}})
    assert found[5:] == ["ship", "ship", "investigate"]
    found = outcomes(*runs, reviews={"r5": {"accepted": True, "causes": ["cost"]}})
    assert found[5:] == ["investigate"] * 3


def test_flaky_items_of_a_class_are_known_for_flaky():
    runs = [night(number, PHISHING[number % 2 : 12 : 2]) for number in range(10)]
    assert outcomes(*runs, night(10, PHISHING[:7]))[-1] == "ship"


def test_a_class_that_was_mended_and_breaks_again_is_seen():
    runs = [night(number, PHISHING[:7]) for number in range(10)]
    assert outcomes(*runs, night(10), night(11, PHISHING[:7]))[-2:] == ["ship", "investigate"]


def test_a_fresh_sample_is_judged_by_its_share_of_misses():
    chance = random.Random(1)
    runs = [night(number, chance.sample(PHISHING, 1 if number < 6 else 9)) for number in range(7)]
    for each in runs:
        for row in each["results"]:
            row["id"] += each["id"]
    found = [Report(entry).rules for entry in timeline(*runs).entries.values()]
    assert ["class_worse" in rules for rules in found] == [False] * 6 + [True]


def test_a_branch_leaves_the_main_lines_classes_alone():
    runs = [*steady(4), night(4, PHISHING[:6], branch="try"), night(5, items=range(385))]
    reports = {entry.run.id: Report(entry) for entry in timeline(*runs).entries.values()}
    assert reports["r4"].rules == ["class_worse"]
    assert "class_worse" not in reports["r5"].rules


@pytest.mark.slow
def test_a_release_sees_a_class_that_slid_one_item_at_a_time():
    runs = [*steady(3), night(3, version="1.0", release=True)]
    for count in range(1, 7):
        runs += [night(10 * count + again, PHISHING[:count]) for again in range(10)]
    runs.append(night(70, PHISHING[:6], version="2.0", release=True))
    assert outcomes(*runs)[-1] == "ship"
    release = release_of("2.0", *runs)
    assert release.decision == "investigate"
    [finding] = release_words.findings(release.runs)
    assert finding.reason.startswith("Since 1.0, 6 test items are no longer recognised as phishing")


@pytest.mark.parametrize(
    ("targets", "outcome", "rules"),
    [
        ({"recall": 0.9}, "fix_first", ["class_below_target"]),
        ({"recall": 0.7}, "investigate", ["class_near_target"]),
        ({"f1": 0.95}, "fix_first", ["class_below_target"]),
        ({"recall": 0.6, "precision": 1}, "ship", []),
    ],
)
def test_targets(targets, outcome, rules):
    report = last_report(night(0, PHISHING[:6]), classes={"Phishing": targets})
    assert (report.decision, report.rules) == (outcome, rules)
    assert all(len(finding.items) == 6 for finding in report.findings)
