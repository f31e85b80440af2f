"""Each item against its own record: what stops a run, what keeps it stopped, and what does not."""

import random
from itertools import product

import pytest
from histories import last_report, results, run, timeline

from evalpages.analysis.report import Report
from evalpages.analysis.stats.shuffles import shuffle_test
from evalpages.outputs.wording import decision_words


def night(*failing, size=40):
    return "".join("F" if number in failing else "P" for number in range(size))


def line(*nights, **fields):
    return [run(number, results(letters, **fields)) for number, letters in enumerate(nights)]


def outcomes(*runs, **settings):
    return [Report(entry).decision for entry in timeline(*runs, **settings).entries.values()]


FLAKY = [night(*range(30 + number % 2, 36, 2)) for number in range(12)]
"""Items 30 to 35 pass every other night."""


def test_the_record_test_is_near_the_exact_shuffle():
    earlier = (1.0,) * 7 + (0.0,) * 2
    items = [(earlier, (0.0,))] * 9
    items += [((1.0,) * 6 + (0.0,) * 3, (1.0,))] * 5
    # Each of the 14 has 3 failures in 10, so the count of last failures is binomial.
    exact = sum(
        0.3 ** sum(draw) * 0.7 ** (14 - sum(draw))
        for draw in product((0, 1), repeat=14)
        if sum(draw) >= 9
    )
    assert exact / 3 < shuffle_test(items, width=1) < exact


def test_nothing_that_never_moved_is_a_fall():
    assert shuffle_test([], 1) == shuffle_test([((1.0, 1.0), (1.0,))], 1) == 1


def test_flaky_items_that_fail_together_do_not_stop_a_run():
    report = last_report(*line(*FLAKY, night(), night(5, 30, 31, 32)))
    assert (report.decision, report.against_baseline.test.verdict) == ("ship", "worse")
    assert "within these items' usual ups and downs" in decision_words.headline(report)
    assert [row.state for row in report.failures] == ["newly_broken", *["flaky"] * 3]


def test_steady_items_that_break_stop_it_though_flaky_ones_pass():
    report = last_report(*line(*FLAKY, night(*range(6))))
    assert (report.decision, report.against_baseline.test.verdict) == ("fix_first", "unclear")
    assert report.findings[0].items == [f"item_{number}" for number in range(6)]


def test_a_young_stop_holds_while_its_items_fail():
    nights = night(30, 31, 32), night(*range(9), 31), night(*range(6))
    assert outcomes(*line(*nights))[1:] == ["fix_first"] * 2


def test_a_stop_ends_on_recovery_and_a_second_break_is_a_break():
    broken = night(*range(4))
    whole = timeline(*line(*[night()] * 5, broken, broken, night(), broken))
    (only,) = whole.suites["s"].lines
    stops = [(stop.first.id, stop.end, stop.ended_at and stop.ended_at.id) for stop in only.stops]
    assert stops == [("r5", "recovered", "r7"), ("r8", None, None)]
    assert only.state("item_0") == "newly_broken"
    assert (
        timeline(*line(*[night()] * 5, broken, night())).suites["s"].lines[0].state("item_0")
        == "stable"
    )


def test_items_that_were_just_mended_break_again():
    broken = night(*range(8))
    assert outcomes(*line(*[broken] * 12, night(), night(), broken))[-1] == "fix_first"


def test_a_collapse_within_one_group_is_fix_first():
    runs = line(night(size=50), night(*range(46), size=50))
    for each in runs:
        for number, row in enumerate(each["results"]):
            row["group"] = f"g{max(0, number - 45)}"
    assert outcomes(*runs)[-1] == "fix_first"


@pytest.mark.slow
def test_groups_that_are_known_to_fail_together_raise_few_alarms():
    rng = random.Random(0)
    found = []
    for _ in range(6):
        runs = []
        for number in range(30):
            letters = "".join(rng.choice("PPPF") * 5 for _ in range(20))
            rows = [row | {"group": f"g{n // 5}"} for n, row in enumerate(results(letters))]
            runs.append(run(number, rows))
        found += outcomes(*runs)[10:]
    assert found.count("fix_first") <= len(found) / 4


def test_a_critical_item_that_breaks_twice():
    runs = []
    for number, passes in enumerate((5, 5, 5, 0, 5, 5, 5, 0)):
        rows = results(["P" * passes + "F" * (5 - passes)], case_type="adversarial")
        runs.append(run(number, rows + results(["", *"P" * 39])))
    report = last_report(*runs)
    assert (report.decision, report.failures[0].state) == ("fix_first", "newly_broken")
    assert "broke again after recovering" in decision_words.headline(report)


def scored(*nights, **fields):
    runs = []
    for number, values in enumerate(nights):
        rows = [{"id": f"q{n}", "scores": {"quality": value}} for n, value in enumerate(values)]
        for row in rows[: fields.get("first", 0)]:
            row |= {name: value for name, value in fields.items() if name != "first"}
        runs.append(run(number, rows))
    return runs


def test_a_critical_item_is_watched_in_a_score_too():
    good, bad = [0.95] * 200, [0] + [0.95] * 199
    runs = scored(*[good] * 6, bad, bad, good, first=3, case_type="adversarial")
    assert outcomes(*runs)[-3:] == ["investigate", "fix_first", "ship"]


def test_a_slice_is_watched_in_a_score_too():
    runs = scored(*[[0.8] * 200] * 3, [0.05] * 20 + [0.89] * 180, first=20, tags=["de"])
    assert last_report(*runs).rules == ["slice_worse"]


@pytest.mark.parametrize("stray_in", [0, 2])
def test_one_wild_value_neither_widens_the_scale_nor_hides_a_fall(stray_in):
    nights = [[0.9] * 50, [0.9] * 50, [0.1] * 50]
    nights[stray_in][0] = 99
    report = last_report(*scored(*nights))
    assert (report.decision, report.summary.scores[0].highest) == ("fix_first", 1)


def test_a_harm_that_leaves_its_guessed_scale_is_a_drop():
    runs = scored([1] * 20, [1] * 20, [4] * 20)
    report = last_report(*runs, scores={"quality": {"better": "lower"}})
    assert (report.decision, report.rules) == ("fix_first", ["score_worse", "score_rescaled"])


def test_a_small_slip_in_a_score_does_not_freeze_the_other_records():
    runs = line(*[night(*range(12))] * 5, *[night()] * 4, night(*range(12)))
    for number, each in enumerate(runs):
        for row in each["results"]:
            row["scores"] = {"quality": 0.9 if number < 4 else 0.86}
    assert outcomes(*runs)[4:] == ["investigate"] * 5 + ["fix_first"]


def test_a_wild_value_still_counts_in_the_mean():
    summary = last_report(*scored([99] + [0.9] * 49)).summary
    assert summary.score_mean(summary.scores[0]).rate == pytest.approx(2.862)


def test_a_cost_rise_lasts_six_runs_even_if_some_are_stopped():
    runs = line(*[night()] * 4, cost_usd=0.01)
    for number in range(4, 14):
        letters = night(*range(8)) if number in (5, 6, 7) else night()
        runs.append(run(number, results(letters, cost_usd=0.02)))
    found = ["cost_up" in Report(entry).rules for entry in timeline(*runs).entries.values()]
    assert found == [False] * 4 + [True] * 6 + [False] * 4


def test_one_cheap_run_makes_no_later_one_dear():
    costs = [0.02, 0.02, 0.01, 0.02]
    runs = [run(n, results(night(), cost_usd=cost)) for n, cost in enumerate(costs)]
    assert outcomes(*runs) == ["ship"] * 4


def test_a_run_added_after_one_dated_ahead_is_judged_too():
    runs = line(night(), night(*range(28)), night())
    runs[1] |= {"date": "2026-01-03T10:05", "added": "2026-01-03T10:05"}
    runs[2] |= {"date": "2026-01-03T18:00", "added": "2026-01-03T10:00"}
    assert [entry.run.id for entry in timeline(*runs).current] == ["r1", "r2"]
    runs[1]["added"] = "2026-01-04T10:00"  # an old run that was stored late
    assert [entry.run.id for entry in timeline(*runs).current] == ["r2"]


def test_a_bare_accepted_covers_no_stop_that_the_two_runs_do_not_show():
    runs = line(*FLAKY, *[night(*range(6))] * 2)
    assert outcomes(*runs, reviews={"r12": {"accepted": True}})[-1] == "fix_first"
    meant = {"r12": {"accepted": True, "decision": "ship"}}
    assert outcomes(*runs, reviews=meant)[-2:] == ["ship", "ship"]
