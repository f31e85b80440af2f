"""Whether a cheaper run or variant is good enough."""

import json
from pathlib import Path

import pytest
from histories import results, run, write_runs
from quarters import variants
from sites import cli, settings

pytestmark = pytest.mark.usefixtures("here")


def compared(*arguments):
    return json.loads(cli("compare", *arguments, "--format", "json").stdout)


@pytest.mark.slow
def test_pooling_shows_what_one_run_cannot():
    write_runs(Path("runs"), *variants({"large": 0, "small": 0, "tiny": 0.2}, runs=4))
    assert compared("large-3", "small-3", "--margin", "2%")["no_worse"] == "not_shown"
    pooled = compared("large", "small", "--margin", "3%")
    assert (pooled["no_worse"], pooled["saved_usd"]) == ("yes", pytest.approx(0.006))
    assert pooled["pooled"]["run"] == ["small-0", "small-1", "small-2", "small-3"]
    assert compared("large", "tiny", "--margin", "0.03")["no_worse"] == "no"
    for form in ("text", "markdown"):
        text = cli("compare", "large", "small", "--margin", "3%", "--format", form).stdout
        assert "Yes: the pass rate is not worse by more than 3 points." in text
        assert "50% less: $0.006 an item against $0.012, or $6.00 less per 1,000 items." in text


@pytest.mark.parametrize("margin", ["3", "0", "-3%", "nan", "three", "100%"])
def test_a_margin_that_could_be_misread_is_refused(margin):
    assert "3% or 0.03" in cli("compare", "a", "b", f"--margin={margin}", status=2).output


def test_a_variant_of_two_suites_needs_the_suite():
    names = [(suite, variant) for suite in ("sql", "chat") for variant in ("one", "two")]
    runs = [run(0, results("PF"), id=f"{s}-{v}", suite=s, variant=v) for s, v in names]
    write_runs(Path("runs"), *runs)
    assert "--suite: chat, sql" in cli("compare", "one", "two", status=2).output
    assert compared("one", "two", "--suite", "sql")["run"] == "sql-two"


def test_another_judge_gives_no_yes():
    runs = [run(n, results("P" * 300), judge={"model": f"judge-{n}"}) for n in range(2)]
    write_runs(Path("runs"), *runs)
    assert "graded differently" in cli("compare", "r0", "r1", "--margin", "3%").stdout


def write_variants(base, *heads):
    """One run of `a`, and a run of `b` for each of the other lists of results."""
    runs = [run(number, rows, variant="b") for number, rows in enumerate(heads, 1)]
    write_runs(Path("runs"), run(0, base, variant="a"), *runs)


def rated(value, attempts="P"):
    return results([attempts] * 20, scores={"quality": value})


@pytest.mark.parametrize(
    ("latest", "saved"), [({"cost_usd": 2}, 1), ({"cost_usd": 8, "cost_estimated": True}, None)]
)
def test_a_pool_sets_no_estimate_against_a_recorded_cost(latest, saved):
    estimated = results("PP", cost_usd=8, cost_estimated=True)
    write_variants(results("PP", cost_usd=3), estimated, results("PP", **latest), results("PP"))
    assert compared("a", "b")["saved_usd"] == saved


def test_a_pool_counts_each_attempt_once():
    thrice = results(["PPP"] * 20, cost_usd=1, scores={"quality": 0.2})
    once = results("P" * 20, cost_usd=5, scores={"quality": 1})
    write_variants(once, thrice, once)
    found = compared("a", "b")
    assert (found["saved_usd"], found["scores"]["quality"]["diff"]) == pytest.approx((3, -0.6))


def test_a_pool_keeps_a_score_that_its_latest_run_lacks():
    write_variants(rated(0.9), rated(0.1), results("P" * 20))
    assert compared("a", "b", "--margin", "30%")["no_worse"] == "no"


@pytest.mark.parametrize(("earlier", "latest"), [(40, 0.4), (8, 4)])
def test_a_pool_ends_where_a_score_changed_its_scale(earlier, latest):
    write_variants(rated(latest), rated(earlier), rated(latest), rated(latest))
    found = compared("a", "b")
    assert (found["pooled"]["run"], found["scores"]["quality"]["diff"]) == (["r2", "r3"], 0)


def test_a_margin_is_a_share_of_the_scale_that_the_line_has_shown():
    write_runs(Path("runs"), run(0, rated(9)), run(1, rated(4)), run(2, rated(3.9)))
    assert "under 0.45." in cli("compare", "r1", "r2").stdout  # a twentieth of 1 to 10


def test_folders_named_like_variants_do_not_hide_a_broken_run():
    write_variants(results("PP"), results("PP"))
    Path("runs/latest.json").write_text('{"format": "evalpages/1", "results": [')
    for name in "ab":
        Path(name).mkdir()
    assert "latest.json" in cli("compare", "a", "b", status=2).stderr


def test_forty_out_of_a_hundred_is_not_as_good_as_nine_tenths():
    write_variants(rated(0.9), rated(40))
    assert compared("a", "b", "--margin", "30%")["no_worse"] == "not_shown"
    assert "on different scales" in cli("compare", "a", "b", "--margin", "30%").stdout


def test_a_steady_score_does_not_move_by_being_pooled():
    write_variants(rated(0.1), *[rated(0.1)] * 3)
    assert compared("a", "b")["scores"] == compared("r0", "r3")["scores"]


def test_runs_of_a_branch_or_a_retired_variant_can_be_compared():
    aside = run(1, rated(0.5), branch="try"), run(2, rated(0.5), variant="old")
    write_runs(Path("runs"), run(0, rated(0.75)), *aside)
    settings(retired=["old"])
    for head in ("r1", "r2"):
        assert compared("r0", head)["scores"]["quality"]["diff"] == -0.25
