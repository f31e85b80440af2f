"""One decision for a version, and the ranks of variants."""

import json
import random

import pytest
from histories import ROOT, results, run, timeline

from evalpages.analysis.compare.ranking import rank_variants
from evalpages.analysis.gate.releases import Releases
from evalpages.analysis.report import Report
from evalpages.analysis.stats.ranks import rank_ranges
from evalpages.model.errors import EvalpagesError

CASES = json.loads((ROOT / "tests/analysis/scores-reference.json").read_text())["cases"]
RELEASES = [case for case in CASES if case["function"] == "release"]
RANKS = [case for case in CASES if case["function"] == "ranks"]
GOOD = "P" * 20


def two_releases(lines):
    """Each line is its items, and how many broke and were fixed."""
    runs = []
    for day, version in enumerate(("1", "2")):
        for number, (items, broke, fixed) in enumerate(lines):
            moved = "F" * broke + "P" * fixed if day else "P" * broke + "F" * fixed
            facts = {"id": f"s{number}-{version}", "suite": f"s{number}", "version": version}
            runs.append(run(day, moved.ljust(items, "P"), **facts))
    return runs


def test_the_reference_cases_are_there():
    assert (len(RELEASES), len(RANKS)) == (2, 2)


@pytest.mark.parametrize("case", RELEASES, ids=lambda case: case["name"])
def test_reference_release(case):
    release = Releases(timeline(*two_releases(case["input"]["lines"]))).release("2")
    blockers = [int(each.entry.run.suite[1:]) for each in release.blockers]
    assert {"outcome": release.outcome, "blockers": blockers} == case["expected"]


def test_a_discounted_run_keeps_its_own_decision_and_a_reviewers_stands():
    runs = two_releases(RELEASES[0]["input"]["lines"])
    first = Releases(timeline(*runs)).release("2").runs[0]
    assert (first.is_discounted, Report(first.entry).outcome) == (True, "fix_first")
    reviewed = timeline(*runs, reviews={"s0-2": {"decision": "fix_first"}})
    assert Releases(reviewed).release("2").outcome == "fix_first"
    assert Releases(timeline(*runs, must_pass=["item_0"])).release("2").outcome == "fix_first"


def test_a_line_that_did_not_run_is_missing_unless_it_is_retired():
    runs = [run(0, GOOD, variant="a", version="1"), run(1, GOOD, variant="b", version="1")]
    runs.append(run(2, GOOD, variant="a", version="2"))
    release = Releases(timeline(*runs)).release("2")
    assert (release.outcome, [line.variant for line in release.missing]) == ("fix_first", ["b"])
    assert Releases(timeline(*runs, retired=["b"])).release("2").outcome == "ship"
    on_a_branch = run(3, GOOD, variant="b", version="2", branch="try")
    assert Releases(timeline(*runs, on_a_branch)).release("2").outcome == "fix_first"


def test_a_replaced_model_is_not_missing_and_does_not_block():
    facts = {"variant_derived": True, "variant": "old"}
    runs = [run(0, GOOD, version="1", **facts), run(1, "F" * 20, version="2", **facts)]
    runs += [run(day, GOOD, version=str(day), **facts | {"variant": "new"}) for day in (2, 3)]
    releases = Releases(timeline(*runs))
    assert [releases.release(version).outcome for version in "23"] == ["ship", "ship"]


def test_which_versions_are_listed():
    runs = [run(n, GOOD, version=name) for n, name in enumerate(["v1", "v1-3-gabc1234", "v2"])]
    assert Releases(timeline(*runs)).listed == ["v1", "v2"]
    runs[2]["release"] = True
    releases = Releases(timeline(*runs))
    assert (releases.listed, releases.find("1")) == (["v2"], "v1")
    with pytest.raises(EvalpagesError, match="the nearest are v2, v1"):
        releases.find("v2.0")


def ranking(*variants, **settings):
    runs = [run(0, rows, id=f"v{n}", variant=f"v{n}") for n, rows in enumerate(variants)]
    return rank_variants(timeline(*runs, **settings).suites["s"])


@pytest.mark.parametrize("case", RANKS, ids=lambda case: case["name"])
def test_reference_ranks(case):
    places = sorted(ranking(*case["input"]["variants"]).ranked, key=lambda each: each.entry.run.id)
    assert [list(place.rank) for place in places] == case["expected"]["ranks"]


def test_the_quick_test_of_passes_agrees_with_the_general_one():
    rng = random.Random(0)
    columns = [[float(rng.random() < rate) for _ in range(80)] for rate in (0.9, 0.7, 0.6, 0.3)]
    assert rank_ranges(columns) == rank_ranges(columns, groups=[None] * 80)
    assert len(set(rank_ranges(columns))) > 2


def test_a_few_easy_items_get_no_rank_and_errors_raise_none():
    found = ranking("P" * 16 + "F" * 4, "P" * 16 + "E" * 4, "P" * 5)
    assert [(place.quality.rate, place.rank) for place in found.ranked] == [(1, (1, 2))] * 2
    assert [(place.measured, place.rank) for place in found.unranked] == [(5, None)]


def test_variants_with_only_a_score_are_ranked_by_it_and_its_direction():
    def scored(toxicity, cost):
        return results("U" * 30, scores={"toxicity": toxicity}, cost_usd=cost)

    found = ranking(scored(0.6, 1), scored(0.1, 2), scored(0.6, 3))
    rows = [(place.entry.run.id, place.rank, place.is_efficient) for place in found.ranked]
    assert rows == [("v1", (1, 1), True), ("v0", (2, 3), True), ("v2", (2, 3), False)]


def test_suites_with_versions_of_their_own_are_not_missing_from_each_others():
    runs = [run(0, GOOD, suite="a", version="1.0"), run(0, GOOD, id="b", suite="b", version="7")]
    release = Releases(timeline(*runs)).release("7")
    assert (release.outcome, release.missing) == ("ship", [])
