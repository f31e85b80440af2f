import json
from pathlib import Path

import pytest
from histories import results, run, write_runs
from sites import Parsed, cli, settings

pytestmark = pytest.mark.slow


def variant(name, outcomes, cost=0.01):
    return run(0, results(outcomes, cost_usd=cost), id=name, variant=name)


def test_a_comparison_of_models_opens_on_who_shares_the_lead(here):
    good = "F" * 5 + "P" * 45
    runs = [
        variant("dear", good, 0.5),
        variant("cheap", good),
        variant("weak", "F" * 40 + "P" * 10),
    ]
    write_runs(here / "runs", *runs, variant("easy", [""] * 45 + ["P"] * 5))
    cli("build")
    for page in ("site/index.html", "site/suites/default.html"):
        text = Parsed(page).text
        assert "2 of 3 variants share the lead on pass rate" in text
        assert "cheap 90.0% at $0.01 an item cheapest" in text
        assert "easy 5 100%" in text.partition("Not ranked")[2]
        assert "no baseline or target" not in text
    data = json.loads(Path("site/suites/default.json").read_text())
    ranks = {each["variant"]: each["rank"] for each in data["variants"]}
    assert ranks == {"dear": [1, 2], "cheap": [1, 2], "weak": [3, 3], "easy": None}


def test_a_comparison_still_leads_with_a_fix_first(here):
    write_runs(here / "runs", variant("a", "P" * 30), variant("b", "F" + "P" * 29))
    settings(must_pass=["item_0"])
    cli("build")
    text = Parsed("site/index.html").text
    assert text.index("Fix first") < text.index("No clear leader")


@pytest.mark.parametrize("costs", [(0, 0), (0, 2), (0.3, 0.3), (1e-7, 40)])
def test_scores_are_ranked_in_their_own_direction_at_any_cost(here, costs):
    runs = []
    for name, toxicity, cost in zip(("rude", "kind"), (0.8, 0.1), costs, strict=True):
        rows = [
            {"id": f"q{n}", "scores": {"toxicity": toxicity}, "cost_usd": cost} for n in range(30)
        ]
        runs.append(run(0, rows, id=name, variant=name))
    write_runs(here / "runs", *runs)
    cli("build")
    text = Parsed("site/index.html").text
    assert "One of 2 variants leads on toxicity." in text
    assert "behind some variant. kind 0.10" in text
    assert ("toxicity against cost per item" in text) == (costs[0] != costs[1])


def box(here, *runs):
    write_runs(here / "runs", *runs)
    cli("build")
    return Parsed("site/index.html").text


def test_variants_that_pass_nothing_share_no_lead(here):
    text = box(here, *[variant(f"m{n}", "F" * 20, n) for n in (1, 2, 3)])
    assert "No variant leads: all 3 variants have a pass rate of 0%." in text
    assert "Variants that need attention" in text
    assert "Unsolved by any variant: 20 items" in text
    for praise in ("share the lead", "cheapest", "efficient", "for the money"):
        assert praise not in text


def test_a_variant_that_fails_most_items_is_no_bargain(here):
    weak = variant("weak", "F" * 45 + "P" * 5, 0.001)
    good = variant("good", "F" * 10 + "P" * 40, 0.1)
    text = box(here, weak, good, variant("best", "F" * 5 + "P" * 45, 1))
    assert "Most for the money good : 80.0%" in text


def test_a_cheap_variant_at_nothing_is_not_praised_where_chance_hides_the_gap(here):
    text = box(here, variant("none", "FFF", 0.001), variant("some", "FPP"))
    assert "No clear leader on pass rate." in text
    assert "cheapest" not in text
