"""A score's 95% interval holds the true mean that often. All simulated."""

import random

import pytest

from evalpages.analysis.stats.bounded import bounded_mean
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
        mean = bounded_mean(values, 0, 1)
        held += mean.lo <= truth <= mean.hi
    assert held >= 950


@pytest.mark.parametrize("passes", [0, 1, 13, 15])
def test_a_score_of_zeros_and_ones_has_the_interval_of_a_pass_rate(passes):
    mean, rate = bounded_mean([1] * passes + [0] * (15 - passes), 0, 1), share(passes, 15)
    assert (mean.lo, mean.hi) == pytest.approx((rate.lo, rate.hi))
