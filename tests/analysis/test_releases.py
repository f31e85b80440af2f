"""One decision for a version, and the ranks of variants."""

import json
import random

import pytest
from histories import ROOT, release_of, results, run, timeline

from evalpages.analysis.compare.ranking import rank_variants
from evalpages.analysis.gate.releases import Releases
from evalpages.analysis.stats.ranks import rank_ranges
from evalpages.model.errors import EvalpagesError
from evalpages.outputs.wording.release_words import findings, rerun_note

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
    release = release_of("2", *two_releases(case["input"]["lines"]))
    blockers = [int(each.entry.run.suite[1:]) for each in release.blockers]
    assert {"outcome": release.decision, "blockers": blockers} == case["expected"]


def test_a_stop_that_rests_on_one_run_says_that_a_rerun_settles_it():
    runs = two_releases(RELEASES[0]["input"]["lines"])
    assert "stops about 11% of sound releases" in rerun_note(release_of("2", *runs))
    again = runs[8] | {"id": "again", "date": "2026-01-03"}
    release = release_of("2", *runs, again)
    assert (release.decision, rerun_note(release)) == ("fix_first", "")


def released(day, passes, version, **facts):
    return run(day, "F" * (100 - passes) + "P" * passes, version=version, release=True, **facts)


def slide():
    nightlies = [released(day, passes, None) for day, passes in enumerate((99, 98, 98, 97), 1)]
    for nightly in nightlies:
        nightly["release"] = False
    return [released(0, 100, "2.2"), *nightlies, released(5, 96, "2.3")]


def test_a_release_is_also_judged_against_the_one_before():
    release = release_of("2.3", *slide())
    assert (release.decision, release.runs[0].own.decision) == ("fix_first", "ship")
    assert "fell from 100% to 96.0% since 2.2" in findings(release.runs)[0].reason
    accepted = {"r4": {"accepted": True}}
    assert release_of("2.3", *slide(), reviews=accepted).decision == "ship"


def test_a_patch_is_judged_against_its_own_series():
    runs = [released(0, 70, "1.0"), released(1, 100, "2.0"), released(2, 100, "2.0")]
    release = release_of("1.0.1", *runs, released(3, 70, "1.0.1"))
    assert (release.decision, release.previous) == ("ship", "1.0")
    assert release_of("1.0.1", *runs, released(3, 50, "1.0.1")).decision == "fix_first"
    runs += [released(3, 90, "1.0.1"), released(4, 70, "1.0.2"), released(5, 100, "2.1")]
    assert [release_of(name, *runs).decision for name in ("1.0.2", "2.1")] == ["fix_first", "ship"]
    assert Releases(timeline(*runs)).listed == ["1.0", "1.0.1", "1.0.2", "2.0", "2.1"]


@pytest.mark.parametrize("versions", [("1.0", "1.1"), (None, None)])
def test_a_stopped_line_blocks_until_it_runs_is_accepted_or_is_retired(versions):
    runs = [released(day, 100, f"1.{day}", suite="sql") for day in range(4)]
    for day, (passes, version) in enumerate(zip((100, 10), versions, strict=True)):
        runs.append(released(day, passes, version, suite="safety", id=f"safety{day}"))
    runs.sort(key=lambda each: each["date"])
    release = release_of("1.3", *runs)
    assert [each.entry.run.id for each in release.blockers] == ["safety1"]
    assert release_of("1.0", *runs).decision == "ship"
    mended = run(9, "P" * 100, suite="safety")
    assert release_of("1.3", *runs, mended).decision == "ship"
    assert release_of("1.3", *runs, suites={"safety": {"retired": True}}).decision == "ship"
    accepted = {"safety1": {"accepted": True, "causes": ["drop"]}}
    assert release_of("1.3", *runs, reviews=accepted).decision == "ship"


def test_spellings_of_a_version_are_one_release():
    runs = [released(0, 100, name, suite=name, id=name) for name in ("v2.3", "V2.3", "2.3")]
    assert Releases(timeline(*runs)).listed == ["v2.3"]
    assert len(release_of("2.3", *runs).runs) == 3


def test_a_run_marked_as_the_release_counts_on_any_branch():
    runs = [released(0, 100, "1.0"), run(1, "P" * 100, version="1.1")]
    release = release_of("1.1", *runs, released(2, 40, "1.1", branch="release/1.1"))
    assert [each.entry.run.id for each in release.blockers] == ["r2"]


def test_a_reviewers_fix_first_outlives_a_rerun_until_it_is_settled():
    runs = [released(0, 100, "1.0"), released(1, 100, "1.1"), released(2, 100, "1.1")]
    stop = {"decision": "fix_first"}
    assert release_of("1.1", *runs, reviews={"r1": stop}).decision == "fix_first"
    assert (
        release_of("1.1", *runs, reviews={"r1": stop, "r2": {"decision": "ship"}}).decision
        == "ship"
    )
    done = stop | {"actions": [{"what": "Mend it", "done": True}]}
    assert release_of("1.1", *runs, reviews={"r1": done}).decision == "ship"


def test_a_line_that_did_not_run_is_missing_unless_it_is_retired():
    runs = [run(0, GOOD, variant="a", version="1"), run(1, GOOD, variant="b", version="1")]
    runs.append(run(2, GOOD, variant="a", version="2"))
    release = release_of("2", *runs)
    assert (release.decision, [line.variant for line in release.missing]) == ("fix_first", ["b"])
    assert release_of("2", *runs, retired=["b"]).decision == "ship"
    on_a_branch = run(3, GOOD, variant="b", version="2", branch="try")
    assert release_of("2", *runs, on_a_branch).decision == "fix_first"


def test_a_replaced_model_is_not_missing_and_does_not_block():
    facts = {"variant_derived": True, "variant": "old"}
    runs = [run(0, GOOD, version="1", **facts), run(1, "F" * 20, version="2", **facts)]
    runs += [run(day, GOOD, version=str(day), **facts | {"variant": "new"}) for day in (2, 3)]
    assert [release_of(version, *runs).decision for version in "23"] == ["ship", "ship"]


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
    release = release_of("7", *runs)
    assert (release.decision, release.missing) == ("ship", [])
