"""Scores without a pass mark: their scales, statistics, rules and trends."""

import json
import random

import pytest
from histories import ROOT, assert_close, last_report, results, run, timeline
from msgspec.structs import asdict

from evalpages.analysis.history.lasting_changes import lasting_changes
from evalpages.outputs.wording import reason_words

CASES = json.loads((ROOT / "tests/analysis/scores-reference.json").read_text())["cases"]


def cases(function):
    found = [case for case in CASES if case["function"] == function]
    assert found
    return pytest.mark.parametrize("case", found, ids=lambda case: case["name"])


def scored(number, groups=None, verdicts=None, **columns):
    """A run with a list of values for each score. An item with no value at all is unscored."""
    rows = []
    for position, values in enumerate(zip(*columns.values(), strict=True)):
        scores = dict(zip(columns, values, strict=True))
        rows.append({"id": f"q{position}", "scores": scores, "group": groups and groups[position]})
        if verdicts:
            rows[-1]["passed"] = verdicts[position] == "P"
    return run(number, rows)


def around(mean, size=50, seed=0, noise=0.03):
    """Each item keeps its place, and moves a little from run to run."""
    rng = random.Random(seed)
    values = [mean + 0.02 * (item % 7 - 3) + rng.gauss(0, noise) for item in range(size)]
    return [min(1, max(0, round(value, 3))) for value in values]


def line(*means, name="quality"):
    return [scored(n, **{name: around(mean, seed=n)}) for n, mean in enumerate(means)]


def decision(*runs, **settings):
    report = last_report(*runs, **settings)
    for fired in report.findings:
        assert reason_words.sentence(fired).endswith(".")
    return report.decision, [fired.rule for fired in report.findings]


@cases("scores")
def test_reference_scores(case):
    given, expected = case["input"], case["expected"]
    runs = []
    for side in (0, 1):
        columns = {name: both[side] for name, both in given["scores"].items()}
        runs.append(scored(side, given["groups"], **columns))
    report = last_report(*runs, scores=given["settings"])
    means = {}
    for measure in report.summary.scores:
        mean = report.summary.score_mean(measure)
        means[measure.label] = asdict(mean) | {"mean": mean.rate}
    changes = {}
    for name, change in report.against_baseline.scores.items():
        changes[name] = asdict(change.test) | {"p_adjusted": change.p_adjusted}
    found = {"scores": means, "comparison": changes, "fix_first": report.decision == "fix_first"}
    assert_close(found, expected, 1e-6)


@cases("grouped")
def test_reference_groups(case):
    runs = []
    for number, side in enumerate(("before", "after")):
        rows = results(["FP"[passed] for passed in case["input"][side]])
        for row, group in zip(rows, case["input"]["groups"], strict=True):
            row["group"] = group
        runs.append(run(number, rows))
    report = last_report(*runs)
    found = {
        "success": asdict(report.summary.success),
        "comparison": asdict(report.comparison.test),
    }
    assert_close(found, case["expected"], 1e-6)


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([0, 0.5], (0, 1)),
        ([1, 4], (1, 5)),
        ([0, 4], (0, 5)),
        ([2, 7], (1, 10)),
        ([0.5, 7], (0, 10)),
        ([20, 70], (0, 100)),
        ([-3, 250], (-3, 250)),
        ([250, 250], (0, 250)),
    ],
)
def test_a_scale_is_guessed_from_the_values(values, scale):
    (measure,) = last_report(scored(0, quality=values)).summary.scores
    assert ((measure.lowest, measure.highest), measure.is_scale_guessed) == (scale, True)


def test_a_rating_of_one_for_every_item_is_read_on_its_lines_scale():
    runs = scored(0, rating=[4, 5] * 10), scored(1, rating=[1] * 20)
    assert last_report(*runs).summary.scores[0].highest == 5
    assert decision(*runs) == ("fix_first", ["score_worse"])


def test_without_a_usual_scale_the_margin_is_a_share_of_the_baselines_mean():
    runs = scored(0, perplexity=[150, 250] * 10), scored(1, perplexity=[180, 290] * 10)
    change = last_report(*runs).against_baseline.scores["perplexity"]
    assert (change.margin, change.test.verdict) == (10, "worse")


def test_a_fall_is_fix_first_and_no_rerun_clears_it():
    assert decision(*line(0.9)) == ("investigate", ["first_run"])
    assert decision(*line(0.9, 0.9)) == ("ship", [])
    assert decision(*line(0.9, 0.2, 0.2)) == ("fix_first", ["score_worse"])
    assert decision(*line(0.2, 0.9, name="toxicity")) == ("fix_first", ["score_worse"])
    assert decision(*line(0.9, 0.2, name="error_rate")) == ("ship", [])


def test_beside_a_pass_rate_only_a_large_or_gated_drop_blocks():
    def runs(mean):
        return [
            scored(n, verdicts="P" * 50, quality=around(m, seed=n))
            for n, m in enumerate((0.8, mean))
        ]

    assert decision(*runs(0.75)) == ("investigate", ["score_worse"])
    assert decision(*runs(0.75), scores={"quality": {"gate": True}})[0] == "fix_first"
    assert decision(*runs(0.5))[0] == "fix_first"
    assert decision(*runs(0.5), scores={"quality": {"gate": False}}) == ("ship", [])


def test_a_number_that_is_not_gated_measures_nothing():
    assert decision(*line(0.9), scores={"quality": {"better": "neither"}})[1][0] == "not_measured"


def test_a_likely_drop_on_few_items():
    runs = scored(0, quality=[5] * 12), scored(1, quality=[3, 3] + [5] * 10)
    assert decision(*runs) == ("investigate", ["score_possible_drop"])


def test_a_renamed_score_does_not_ship_on_the_rerun():
    runs = [*line(0.9), scored(1, other=around(0.2)), scored(2, other=around(0.2))]
    assert decision(*runs) == ("investigate", ["score_missing"])


def test_scores_do_not_excuse_lost_verdicts():
    runs = scored(0, verdicts="P" * 50, quality=around(0.9)), scored(1, quality=around(0.9))
    assert decision(*runs) == ("investigate", ["ungraded"])


@pytest.mark.parametrize(
    ("name", "target", "rules"),
    [
        ("quality", 0.7, []),
        ("quality", 0.81, ["score_near_target"]),
        ("quality", 0.9, ["score_below_target"]),
        ("error_rate", 0.9, []),
        ("error_rate", 0.1, ["score_below_target"]),
        ("toxicity", 0.9, ["direction_unknown"]),
    ],
)
def test_targets(name, target, rules):
    assert decision(*line(0.8, name=name), scores={name: {"target": target}})[1] == rules


def test_crashes_in_place_of_scores():
    runs = line(0.9, 0.9)
    for result in runs[1]["results"][:20]:
        result |= {"scores": {}, "error": "crashed"}
    assert decision(*runs) == ("fix_first", ["not_measured"])


def test_deleting_the_items_that_fell_clears_nothing():
    good = [0.9] * 60
    runs = [
        scored(0, quality=good),
        scored(1, quality=[0.1] * 8 + good[8:]),
        scored(2, quality=good),
    ]
    del runs[2]["results"][:8]
    assert decision(*runs) == ("fix_first", ["score_worse", "items_dropped"])


def test_new_items_that_score_badly():
    runs = scored(0, quality=around(0.9)), scored(1, quality=around(0.9) + around(0.2))
    assert decision(*runs) == ("investigate", ["new_failures"])


@pytest.mark.parametrize(("name", "step"), [("quality", -0.01), ("error_rate", 0.01)])
def test_a_slow_slide_is_found(name, step):
    means = [0.5] * 6 + [0.5 + step * night for night in range(1, 13)]
    assert decision(*line(*means, name=name)) == ("fix_first", ["score_worse"])


def test_a_scores_shift_is_dated_and_sized_in_its_own_units():
    (only,) = timeline(*line(*[0.2] * 5, *[0.5] * 4, *[0.2] * 3, name="toxicity")).suites["s"].lines
    found = [(each.start.id, round(each.size, 1), each.status) for each in lasting_changes(only)]
    assert found == [("r5", 0.3, "recovered"), ("r9", -0.3, "gain")]


def test_criteria_are_scores_on_the_rubrics_scale():
    rubric = {"criteria": [{"name": "Errors", "points": 3}]}
    rows = [{"id": "a", "passed": True, "criteria": {"Errors": 1}}]
    (measure,) = last_report(run(0, rows, rubric=rubric)).summary.scores
    assert (measure.highest, measure.direction, measure.is_scale_guessed) == (3, "higher", False)


def test_a_lone_score_is_a_score_unless_it_is_only_a_verdict():
    def lone(number, values):
        return run(number, [{"id": f"q{n}", "score": v} for n, v in enumerate(values)])

    assert last_report(lone(0, [0, 1])).summary.scores == ()
    assert decision(lone(0, around(0.9)), lone(1, [0] * 50)) == ("fix_first", ["score_worse"])


def test_rare_scores_stay_on_their_items():
    rows = [{"id": f"q{n}", "scores": {"quality": 0.5, f"point {n}": 1}} for n in range(300)]
    report = last_report(run(0, rows))
    assert ([each.label for each in report.summary.scores], report.run.rare_scores) == (
        ["quality"],
        300,
    )


def test_slices_break_results_down_by_a_metadata_key():
    rows = results("PPPF")
    for row, level, quality in zip(
        rows, ("easy", "easy", "hard", "hard"), (1, 1, 0.5, 0), strict=True
    ):
        row |= {"Difficulty": level, "scores": {"quality": quality}}
    summary = last_report(run(0, rows), slices=["difficulty"], critical=["hard"]).summary
    assert {group.name: found.rate for group, found in summary.by_slice().items()} == {
        "easy": 1,
        "hard": 0.5,
    }
    assert summary.score_mean(summary.scores[0], [2, 3]).rate == 0.25


def test_a_lines_first_pass_rate_is_a_first_run_even_after_scores():
    runs = [*line(0.9), scored(1, verdicts="PF" * 25, quality=around(0.9))]
    assert decision(*runs) == ("investigate", ["first_run"])
