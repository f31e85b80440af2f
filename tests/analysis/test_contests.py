"""Win rates and rankings, against a library's fit and by simulation."""

import random
from itertools import combinations
from math import comb

import pytest

from evalpages.analysis.stats.contests import chance, rank, strengths, win_rate
from evalpages.analysis.stats.rates import EPSILON

# choix 0.4.1: `ilsr_pairwise_dense` on `random_wins(seed)`, centred on 0.
CHOIX = [
    [-0.0137499, 0.1186208, -0.1048709],
    [-0.9835842, 0.4165035, 0.365843, 0.2012377],
    [-0.7148091, 0.1100359, 0.4558392, -0.0723685, 0.2213025],
    [0.1692274, 0.1312265, 0.1759572, 0.4231746, -0.4816192, -0.4179666],
    [0.2263955, 0.0736336, 0.0493126, -0.3516258, -0.236677, -0.1571739, 0.396135],
    [1.5347505, 0.6492314, -2.1839819],
    [0.8288975, -0.6363945, -0.5711562, 0.3786532],
    [1.1463335, -0.3375138, -0.2162115, -0.7845633, 0.1919551],
    [-0.2988583, 0.6056168, -0.2334587, 0.1397085, -0.8204228, 0.6074145],
    [-0.2227321, 0.1473346, 0.2159036, -0.3441453, -0.4249115, 0.7699469, -0.1413963],
]


def random_wins(seed):
    """How often each side beat each other. Every side wins some, and halves are ties."""
    draw = random.Random(seed)
    count = 3 + seed % 5
    wins = {}
    for one, other in combinations(range(count), 2):
        if other == one + 1 or draw.random() < 0.6:
            wins[one, other] = draw.randint(1, 80) / 2
            wins[other, one] = draw.randint(1, 80) / 2
    return wins, count


@pytest.mark.parametrize("seed", range(len(CHOIX)))
def test_strengths_are_those_of_a_library(seed):
    assert strengths(*random_wins(seed)) == pytest.approx(CHOIX[seed], abs=1e-6)


def test_a_side_that_never_loses_has_a_finite_strength():
    wins = {(0, 1): 9, (1, 0): 0, (1, 2): 5, (2, 1): 4}
    first, second, third = strengths(wins, 3)
    assert 5 > first > second > third


def is_different(shares):
    rate = win_rate(shares)
    return rate.lo > 0.5 + EPSILON or rate.hi < 0.5 - EPSILON


@pytest.mark.parametrize("ties", [0, 10, 100])
def test_equal_sides_are_seldom_called_different_at_any_size(ties):
    for decided in range(1, 40):
        ways = 0
        for wins in range(decided + 1):
            if is_different([1] * wins + [0] * (decided - wins) + [0.5] * ties):
                ways += comb(decided, wins)
        assert ways / 2**decided <= 0.05, decided


@pytest.mark.parametrize("items", [12, 60])
def test_nor_are_they_by_a_noisy_judge_that_sees_both_orders(items):
    draw = random.Random(items)
    alarms = 0
    for _ in range(1000):
        merits = [draw.gauss(0, 1) for _ in range(items)]
        shares = []
        for merit in merits:
            shares.append(sum(merit + lean + draw.gauss(0, 1) > 0 for lean in (-0.5, 0.5)) / 2)
        alarms += is_different(shares)
    assert alarms <= 60


def test_equal_sides_seldom_get_different_ranks_though_an_items_meetings_go_together():
    draw = random.Random(0)
    alarms = 0
    for _ in range(300):
        meetings = []
        for item in range(30):
            merits = [draw.gauss(0, 3) for _ in range(4)]
            for one, other in combinations(range(4), 2):
                won = draw.random() < chance(merits[other] - merits[one])
                meetings.append((item, one, other, float(won)))
        alarms += any(best > 1 for _, best, _ in rank(meetings, 4))
    assert alarms <= 18
