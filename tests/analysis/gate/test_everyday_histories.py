"""What teams really do between two runs, and the decision that each history must get."""

from datetime import UTC, datetime

import pytest
from histories import last_report, results, run, timeline

from evalpages.analysis.history.lasting_changes import lasting_changes
from evalpages.analysis.report import Report
from evalpages.outputs.wording import decision_words, reason_words


def at(rate, size=100):
    """The same items fail first, whatever the rate."""
    passes = round(rate * size / 100)
    return "P" * passes + "F" * (size - passes)


def line(*nights, **facts):
    return [run(number, letters, **facts) for number, letters in enumerate(nights)]


def decision(*nights, **settings):
    report = last_report(*line(*nights), **settings)
    return report.decision, [fired.rule for fired in report.findings]


HISTORY = [at(95)] * 3
ONLY_FAILURES = [""] * 95 + ["F"] * 5
ALL_NEW_IDS = [""] * 100 + ["F"] * 100

FIX_FIRST = {
    "a smoke run, then a fall": ([*HISTORY, "PPP", at(40)], "worse"),
    "a rerun of the failures, then a fall": ([*HISTORY, ONLY_FAILURES, at(40)], "worse"),
    "a crash, then a fall": ([*HISTORY, "P" * 30, at(40)], "worse"),
    "nearly all unscored": ([*HISTORY, "P" + "U" * 99], "not_measured"),
    "an empty run": ([*HISTORY, ""], "not_measured"),
    "every call refused": ([*HISTORY, "E" * 100], "not_measured"),
    "45 crashes": ([*HISTORY, "P" * 55 + "E" * 45], "not_measured"),
    "a second run at nothing": ([at(0), at(0)], "nothing_passes"),
    "a fall, then smoke runs": ([*HISTORY, at(40), *["PPP"] * 8], "worse"),
    "a fall, then its failures deleted": ([*HISTORY, at(40), "P" * 40], "worse"),
    "a small fall, then just those deleted": (
        [*HISTORY, at(88), *[[*"P" * 88, *[""] * 7, *"F" * 5]] * 2],
        "worse",
    ),
    "a fall, then those items time out": (
        [*HISTORY, at(91), "P" * 91 + "EEEEFFFFF"],
        "worse",
    ),
    "a fall, then its failures renamed": (
        [*HISTORY, at(40), *[[*"P" * 40, *[""] * 60, *"F" * 60]] * 2],
        "worse",
    ),
    "timeouts every night, then a fall": (["E" * 6 + "P" * 94] * 3 + ["E" * 6 + "F" * 94], "worse"),
    "one more item a run": ([at(rate) for rate in range(100, 59, -1)], "worse"),
    "three points a run, in a young line": ([at(100), at(97), at(94)], "worse"),
    "all ids change and all fail": ([*HISTORY, ALL_NEW_IDS], "worse"),
    "a gain with timeouts, then its loss": (
        [at(60), at(60), *["E" + at(95)[1:]] * 2, at(60)],
        "worse",
    ),
    "a long wait after a slow fall": (
        [at(100)] * 5 + [at(rate) for rate in range(99, 79, -1)] + [at(80)] * 200,
        "worse",
    ),
    "errors take over a few items at a time": (
        [*HISTORY, *["E" * lost + at(95)[lost:] for lost in (8, 16, 24)]],
        "worse",
    ),
    "a gain while some items were missing, then its loss": (
        [at(60), at(60), at(95)[:97], *[at(60)[:97]] * 2],
        "worse",
    ),
    "a slide that is slower than the record": (
        [at(100 - night // 8) for night in range(100)],
        "decayed",
    ),
    "items that error twice running": ([*HISTORY, *["EEEE" + at(95)[4:]] * 2], "worse"),
    "a gain that is lost at once": ([at(80), at(80), at(86), at(80)], "worse"),
    "a first run that crashed, then a smoke run": (["E" * 100, "PPP"], "still_blocked"),
}

INVESTIGATE = {
    "half of the items gone, on the rerun": ([*HISTORY, *[at(95, 60)[:50]] * 2], "items_dropped"),
    "100 new items that all fail": ([*HISTORY, at(95) + "F" * 100], "new_failures"),
    "a failing item retired": ([*[at(80, 50)] * 3, at(80, 50)[:49]], "items_dropped"),
    "many failing items retired long ago": ([at(80), *[at(80)[:90]] * 9], "items_dropped"),
    "a smoke run": ([*HISTORY, "PPP"], "items_dropped"),
    "a tenth unscored, on the rerun": ([*HISTORY, *["U" * 10 + at(95)[10:]] * 2], "ungraded"),
    "always nearly all unscored": (["P" + "U" * 99] * 3, "ungraded"),
    "12 of 15 after 15, on the rerun": (["P" * 15, *["FFF" + "P" * 12] * 2], "possible_drop"),
    "a line that began with a smoke run": (["PPP", at(40)], "new_failures"),
}

SHIP = {
    "nothing changes": HISTORY,
    "a failing item retired a run ago": [*[at(80, 50)] * 3, *[at(80, 50)[:49]] * 2],
    "new items that failed a run ago too": [*HISTORY, *[at(95) + "F" * 100] * 2],
    "a subset that is back after a full run": [*HISTORY, "P" * 20, at(95), "P" * 20],
    "the usual few timeouts": [("P" * 3 * n + "EEE").ljust(40, "P") for n in range(6)],
    "another draw from a small pool": [at(90), [""] * 5 + [*at(90)[5:], *"FFFFF"], at(90)],
    "a smoke run in between": [*HISTORY, "PPP", at(95)],
    "a fall that is mended": [*HISTORY, *[at(40)] * 6, at(95)],
    "a crash that is rerun": [*HISTORY, "E" * 100, at(95)],
    "a few tests always skipped": ["U" * 30 + "P" * 70] * 2,
    "new items that pass": [*HISTORY, at(95) + "P" * 100],
    "a smoke run that failed once, long ago": ["PFP", *[at(95)] * 8],
}


@pytest.mark.parametrize("name", FIX_FIRST)
def test_fix_first(name):
    nights, rule = FIX_FIRST[name]
    outcome, rules = decision(*nights)
    assert outcome == "fix_first"
    assert rule in rules


@pytest.mark.parametrize("name", INVESTIGATE)
def test_investigate(name):
    nights, rule = INVESTIGATE[name]
    outcome, rules = decision(*nights)
    assert outcome == "investigate"
    assert rule in rules


@pytest.mark.parametrize("name", SHIP)
def test_ship(name):
    assert decision(*SHIP[name]) == ("ship", [])


@pytest.mark.parametrize("name", [*FIX_FIRST, *INVESTIGATE])
def test_every_rule_has_its_words(name):
    report = last_report(*line(*(FIX_FIRST | INVESTIGATE)[name][0]))
    reasons = [reason_words.sentence(fired) for fired in report.findings]
    assert all(reason.endswith(".") for reason in reasons)
    assert reasons[0] in decision_words.headline(report)


@pytest.mark.parametrize(
    "name", ["a fall, then its failures deleted", "a long wait after a slow fall"]
)
def test_accepting_the_run_clears_it_for_the_next(name):
    nights = FIX_FIRST[name][0]
    reviews = {f"r{len(nights) - 1}": {"accepted": True}}
    assert decision(*nights, nights[-1], reviews=reviews) == ("ship", [])


@pytest.mark.parametrize("accepted", ["E" * 100, "P" + "E" * 99, "PPP"])
def test_accepting_an_outage_or_a_smoke_run_excuses_no_later_fall(accepted):
    reviews = {"r3": {"accepted": True}}
    assert "worse" in decision(*HISTORY, accepted, at(40), at(40), reviews=reviews)[1]
    assert decision(*HISTORY, accepted, at(95), reviews=reviews) == ("ship", [])


def scored(*nights):
    runs = []
    for number, values in enumerate(nights):
        rows = [{"id": f"q{n}", "scores": {"quality": value}} for n, value in enumerate(values)]
        runs.append(run(number, rows))
    return runs


GOOD_SCORES = [0.9, 0.8] * 25
STRAY_SCORE = [99, *GOOD_SCORES[1:]]


@pytest.mark.parametrize("last", [[40, 30] * 25, [2, 3] * 25, STRAY_SCORE])
def test_a_score_on_another_scale_is_no_gain(last):
    report = last_report(*scored(GOOD_SCORES, last, last))
    assert [fired.rule for fired in report.findings] == ["score_rescaled"]
    assert "scale of 0 to 1, and is" in decision_words.headline(report)


def test_a_stray_value_does_not_widen_the_margin_for_good():
    assert last_report(*scored(GOOD_SCORES, STRAY_SCORE, GOOD_SCORES)).decision == "ship"
    assert last_report(*scored(GOOD_SCORES, STRAY_SCORE, [0.4] * 50)).decision == "fix_first"


def test_an_accepted_smaller_scale_has_its_own_margin():
    reviews = {"r1": {"accepted": True}}
    for last, outcome in ((GOOD_SCORES, "ship"), ([0.4] * 50, "fix_first")):
        runs = scored([90, 80] * 25, GOOD_SCORES, last)
        assert last_report(*runs, reviews=reviews).decision == outcome


def test_a_run_with_too_few_grades_does_not_meet_its_target():
    report = last_report(*line("P" + "U" * 99), target=0.9)
    assert report.decision == "investigate"
    assert "meets" not in decision_words.headline(report)


def test_every_critical_item_unscored():
    runs = line(*HISTORY, "U" + at(95)[1:])
    assert [f.rule for f in last_report(*runs, critical=["item_0"]).findings] == ["ungraded"]


def test_an_item_that_the_baseline_missed_is_compared_with_its_last_result():
    report = last_report(*line("P" * 96 + "EEEE", "EEEE" + "P" * 96, "FFFF" + "P" * 96))
    assert (report.decision, report.entry.baseline.run.id) == ("fix_first", "r1")
    assert report.findings[0].items == [f"item_{number}" for number in range(4)]


def test_a_cost_rise_is_held_against_five_reruns_or_until_accepted():
    costs = [0.01] * 2 + [0.03] * 8
    runs = [run(n, results("P" * 30, cost_usd=cost)) for n, cost in enumerate(costs)]
    outcomes = [Report(entry).decision for entry in timeline(*runs).entries.values()]
    assert outcomes == ["ship"] * 2 + ["investigate"] * 6 + ["ship"] * 2
    assert last_report(*runs[:4], reviews={"r2": {"accepted": True}}).decision == "ship"


def test_a_cost_where_there_was_none():
    runs = [run(n, results("P" * 30, cost_usd=cost)) for n, cost in enumerate([0, 0.01])]
    assert [fired.rule for fired in last_report(*runs).findings] == ["cost_up"]


def test_a_review_that_says_fix_first_stands_until_it_is_settled():
    def rules(last, **review):
        return decision(*HISTORY, last, reviews={"r2": {"decision": "fix_first", **review}})[1]

    assert rules(at(95), actions=[{"what": "Mend it"}]) == ["open_review"]
    assert rules(at(95), actions=[{"what": "Mend it", "done": True}]) == []
    assert rules(at(95), items={"item_95": {}}) == ["open_review"]
    assert rules(at(96), items={"item_95": {}}) == []


@pytest.mark.parametrize("last", [["F"], ["PPF"], ["E"], ["U"], [""]])
def test_an_item_that_must_pass_stays_required(last):
    nights = [*HISTORY, *[[*last, *at(95)[1:]]] * 2]
    assert "must_pass" in decision(*nights, must_pass=["item_0"])[1]
    assert decision(*HISTORY, must_pass=["item_0"]) == ("ship", [])


def test_a_graders_outage_is_not_the_systems_failure():
    def rules(**error):
        runs = line(*HISTORY, at(95))
        for result in runs[-1]["results"][:30]:
            result |= {"passed": None, **error}
        return [fired.rule for fired in last_report(*runs).findings]

    assert rules(error="429", layer="verification") == ["errors"]
    assert rules(error="429") == ["not_measured"]


def sample(number, rate):
    return [""] * (100 * number) + list(at(rate))


def test_a_line_that_draws_new_items_each_night_is_compared_by_its_rates():
    nights = [sample(number, 90) for number in range(3)]
    assert decision(*nights[:2]) == ("investigate", ["items_dropped"])
    assert decision(*nights) == ("ship", [])
    report = last_report(*line(*nights, sample(3, 60)))
    test = report.against_baseline.test
    assert (report.decision, report.against_baseline.is_unpaired) == ("fix_first", True)
    assert (test.diff, test.lo, test.hi) == pytest.approx((-0.3, -0.4077, -0.1827), abs=1e-3)


def alike_items(number, first=0, passes=None, groups=None, **scores):
    rows = []
    for position in range(100):
        rows.append({"id": f"q{first + position}", "scores": scores})
        if passes is not None:
            rows[-1]["passed"] = position < passes
        if groups:
            rows[-1]["group"] = f"g{position % groups}"
    return run(number, rows)


@pytest.mark.parametrize(
    ("last", "rules"),
    [
        ({"passes": 95, "quality": 0.9}, []),
        ({"passes": 95, "renamed": 0.1}, ["score_missing"]),
        ({"quality": 0.9}, ["ungraded"]),
    ],
)
def test_a_fresh_sample_must_have_the_same_measures(last, rules):
    runs = [alike_items(n, 100 * n, passes=95, quality=0.9) for n in range(3)]
    runs += [alike_items(n, 100 * n, **last) for n in (3, 4)]
    assert [fired.rule for fired in last_report(*runs).findings] == rules


@pytest.mark.parametrize("groups", [1, 2, 3])
@pytest.mark.parametrize(("measure", "good", "bad"), [("passes", 95, 40), ("toxicity", 0.1, 0.6)])
def test_a_few_groups_do_not_hide_a_fall(groups, measure, good, bad):
    values = [good, good, bad, bad]
    runs = [alike_items(n, groups=groups, **{measure: value}) for n, value in enumerate(values)]
    assert last_report(*runs[:2]).decision == "ship"
    report = last_report(*runs)
    assert (report.decision, report.findings[0].reason) == ("fix_first", "broke")


def derived(number, letters, variant, **facts):
    return run(number, letters, variant=variant, variant_derived=True, **facts)


def test_a_new_model_is_judged_against_the_one_that_it_replaces():
    runs = [derived(n, at(95), "old") for n in range(3)] + [
        derived(n, at(40), "new") for n in (3, 4)
    ]
    whole = timeline(*runs)
    assert [Report(entry).decision for entry in whole.current] == ["fix_first"]
    assert whole.entries["r4"].baseline.run.id == "r2"
    assert [(each.entry.run.id, each.why) for each in whole.suites["s"].left_out] == [
        ("r2", "succeeded")
    ]


def test_a_prompt_edited_for_every_run_is_still_judged():
    prompts = ["a", "a", "b", "c", "d"]
    runs = [
        derived(n, at(40 if name == "d" else 95), f"m / {name}") for n, name in enumerate(prompts)
    ]
    assert last_report(*runs).entry.baseline.run.id == "r3"


def test_lines_that_stop_together_are_paired_by_the_part_that_stayed():
    runs = []
    for day, prompt in enumerate(["p1", "p1", "p2"]):
        for model, rate in (("large", 95), ("small", 50)):
            runs.append(derived(day, at(rate), f"{model} / {prompt}", id=f"{model}{day}"))
    current = timeline(*runs).current
    assert [entry.baseline.run.id for entry in current] == ["large1", "small1"]


@pytest.mark.parametrize("minutes", ["09:50", "10:00", "10:10"])
def test_a_model_that_joins_a_matrix_starts_its_own_line(minutes):
    runs = [derived(n, at(95), "large", date=f"2026-01-0{n + 1}T10:00") for n in range(4)]
    joined = derived(9, at(50), "small", date=f"2026-01-04T{minutes}")
    whole = timeline(*sorted([*runs, joined], key=lambda each: each["date"]))
    assert whole.entries["r9"].baseline is None
    assert len(whole.current) == 2


def test_models_that_take_turns_keep_their_own_lines():
    names = ["large", *["large", "small"] * 3]
    runs = [derived(n, at(95 if name == "large" else 50), name) for n, name in enumerate(names)]
    assert last_report(*runs).decision == "ship"


def test_a_model_that_is_rolled_back_and_tried_again_is_still_stopped():
    names = ["old", "old", "new", "old", "new"]
    runs = [derived(n, at(95 if name == "old" else 40), name) for n, name in enumerate(names)]
    assert last_report(*runs).decision == "fix_first"


@pytest.mark.parametrize(("model", "outcome"), [("m", "fix_first"), ("other", "investigate")])
def test_a_committed_prompt_replaces_even_one_run_of_the_same_day(model, outcome):
    old = derived(0, at(95), "m / p1", model="m", commit="a")
    new = derived(0, at(40), f"{model} / p2", model=model, commit="b", id="next")
    assert last_report(old, new).decision == outcome


def test_a_run_that_no_longer_records_its_model_is_still_judged():
    runs = [derived(n, at(95), "old") for n in range(3)]
    assert last_report(*runs, run(3, at(40))).decision == "fix_first"


def test_a_branch_is_judged_against_main_and_never_joins_it():
    runs = line(*HISTORY, at(40), at(40), at(95), branch="main")
    runs[3]["branch"] = runs[4]["branch"] = "try"
    whole = timeline(*runs, reviews={"r3": {"accepted": True}})
    assert [whole.entries[name].baseline.run.id for name in ("r3", "r4", "r5")] == ["r2"] * 3
    assert Report(whole.entries["r4"]).decision == "fix_first"
    assert [entry.run.id for entry in whole.suites["s"].entries] == ["r0", "r1", "r2", "r5"]
    assert [entry.run.id for entry in timeline(*runs, main_branch="try").current] == ["r4"]


def test_a_variant_of_the_newest_version_is_never_left_out():
    runs = [run(0, at(0), variant="a", version="2"), run(2, at(95), variant="b", version="2")]
    assert len(timeline(*runs).current) == 2
    runs[0]["version"] = "1"
    assert [each.why for each in timeline(*runs).suites["s"].left_out] == ["behind"]


def test_a_smoke_run_of_one_variant_leaves_no_other_out():
    runs = [run(0, at(0), variant="a"), run(1, at(95), variant="b"), run(5, "PPP", variant="b")]
    assert [entry.run.id for entry in timeline(*runs).current] == ["r0", "r5"]


def test_the_run_before_one_dated_in_the_future_is_judged_too():
    runs = line(*HISTORY, at(40), at(95))
    runs[-1]["date"] = f"{datetime.now(UTC).year + 36}-01-01"
    assert [Report(entry).decision for entry in timeline(*runs).current] == ["fix_first", "ship"]


def test_retired_suites_and_variants_are_not_judged():
    runs = [run(0, at(0), variant="a"), run(1, at(95), variant="b")]
    assert timeline(*runs, retired=True).current == []
    assert [entry.run.id for entry in timeline(*runs, retired=["a"]).current] == ["r1"]


def test_a_silent_suite_is_named_as_stale_and_still_judged():
    whole = timeline(run(0, at(95), suite="quiet"), run(31, at(95), suite="busy"))
    assert ([suite.name for suite in whole.stale_suites()], len(whole.current)) == (["quiet"], 2)


def changes(rates, **settings):
    (only,) = timeline(*line(*map(at, rates)), **settings).suites["s"].lines
    found = lasting_changes(only)
    return [(each.before.id, each.start.id, round(100 * each.size), each.status) for each in found]


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ([90] * 10 + [60] * 2, [("r9", "r10", -30, "open")]),
        ([90] * 2 + [60] * 12, [("r1", "r2", -30, "open")]),
        ([90] * 4 + [80] * 4 + [50] * 4, [("r3", "r4", -10, "open"), ("r7", "r8", -30, "open")]),
        (
            [90] * 6 + [60] * 6 + [90] * 3,
            [("r5", "r6", -30, "recovered"), ("r11", "r12", 30, "gain")],
        ),
        ([90] * 6 + [60] * 6 + [90], [("r5", "r6", -30, "recovered")]),
        ([90] * 6 + [40] + [90] * 6, []),
        ([90] * 6 + [75] + [50] * 6, [("r5", "r6", -40, "open")]),
        ([100] * 30 + list(range(99, 9, -1)), [("r29", "r30", -90, "open")]),
    ],
)
def test_shifts_name_the_run_where_they_began(rates, expected):
    assert changes(rates) == expected


def test_an_accepted_drop_is_still_listed():
    found = changes([90] * 6 + [60] * 6, reviews={"r8": {"accepted": True}})
    assert found == [("r5", "r6", -30, "accepted")]


@pytest.mark.slow
@pytest.mark.parametrize("start", [20, 49, 50, 59, 60, 100, 140, 178])
def test_a_step_is_named_once_however_long_ago(start):
    rates = [(85 if day < start else 75) + day % 2 for day in range(180)]
    assert changes(rates) == [(f"r{start - 1}", f"r{start}", -10, "open")]


def test_a_run_with_no_known_place_is_absent_from_an_items_history():
    (only,) = timeline(*line("P", "F", "P")).suites["s"].lines
    only.entries[1].run.is_ordered = False
    assert only.history("item_0").letters == "P.P"


def test_a_drop_long_after_an_earlier_one_is_dated_by_its_own_run():
    rates = [90] * 30 + [70] * 100 + [50] * 150
    record = last_report(*line(*(at(rate, 20) for rate in rates))).entry.record
    drops = record.trends["success"].open_drops(len(rates))
    assert [(drop.before.run.id, drop.start.run.id) for drop in drops] == [
        ("r29", "r30"),
        ("r129", "r130"),
    ]


def test_a_detached_head_is_no_branch():
    runs = [*line(*HISTORY), run(3, at(40), branch="HEAD")]
    assert [entry.run.id for entry in timeline(*runs).current] == ["r3"]
