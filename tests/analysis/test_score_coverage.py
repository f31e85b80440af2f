"""A score's 95% interval holds the true mean that often. All simulated."""

import random

import pytest
from histories import last_report, run

from evalpages.analysis.stats.bounded import allow_for_collapses, bounded_mean
from evalpages.analysis.stats.rates import share


@pytest.mark.parametrize(
    ("usual", "rare", "chance", "size"),
    [(0.9, 0, 0.02, 50), (0.9, 0, 0.04, 50), (0.9, 0, 0.06, 15), (0.1, 1, 0.02, 50)],
)
def test_a_score_that_rarely_collapses_is_covered(usual, rare, chance, size):
    rng = random.Random(0)
    truth = usual + chance * (rare - usual)
    held = 0
    for _ in range(1000):
        values = [rare if rng.random() < chance else rng.gauss(usual, 0.02) for _ in range(size)]
        mean = allow_for_collapses(bounded_mean(values, 0, 1), worst=rare)
        held += mean.lo <= truth <= mean.hi
    assert held >= 950


@pytest.mark.parametrize("passes", [0, 1, 13, 15])
def test_a_score_of_zeros_and_ones_has_the_interval_of_a_pass_rate(passes):
    mean = allow_for_collapses(bounded_mean([1] * passes + [0] * (15 - passes), 0, 1), worst=0)
    rate = share(passes, 15)
    assert (mean.lo, mean.hi) == pytest.approx((rate.lo, rate.hi))


@pytest.mark.parametrize(("name", "target"), [("quality", 0.5), ("error_rate", 0.3)])
def test_room_for_collapses_does_not_excuse_a_missed_target(name, target):
    rows = [{"id": f"q{n}", "scores": {name: 0.33 + n / 100}} for n in range(15)]
    report = last_report(run(0, rows), scores={name: {"target": target}})
    assert "score_below_target" in [finding.rule for finding in report.findings]
