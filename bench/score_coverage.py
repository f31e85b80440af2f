"""How often the intervals of scores hold the truth, and call no change a drop. All simulated."""

import random
from collections.abc import Callable
from statistics import fmean

from evalpages.analysis.stats.bounded import allow_for_collapses, bounded_mean, bounded_test
from evalpages.analysis.stats.paired import holm

SIZES = (15, 50, 200)
TRIALS = 1000
TRUTH_DRAWS = 200_000
MARGIN = 0.05

Draw = Callable[[random.Random, float], tuple[float, float]]
"""An item's value before and after, from 0 to 1, given how much worse the system got."""


def clamped(value: float) -> float:
    """On the scale."""
    return min(1.0, max(0.0, value))


def similarity(rng: random.Random, harm: float) -> tuple[float, float]:
    """Continuous, and calm from run to run."""
    level = rng.gauss(0.8, 0.06)
    return clamped(level + rng.gauss(0, 0.03)), clamped(level - harm + rng.gauss(0, 0.03))


def judge(rng: random.Random, harm: float) -> tuple[float, float]:
    """Whole grades from 1 to 5."""
    level = rng.gauss(0.72, 0.19)
    before = round(4 * clamped(level + rng.gauss(0, 0.1)))
    after = round(4 * clamped(level - harm + rng.gauss(0, 0.1)))
    return before / 4, after / 4


def faithfulness(rng: random.Random, harm: float) -> tuple[float, float]:
    """Mostly perfect, with a tail of partly supported answers."""
    chance = rng.betavariate(0.4, 1.2)
    before = rng.random() if rng.random() < chance else 1.0
    after = rng.random() if rng.random() < chance + 2 * harm else 1.0
    return before, after


def rare_collapse(rng: random.Random, harm: float) -> tuple[float, float]:
    """Nearly constant, but now and then an item falls to nothing."""
    before = 0.0 if rng.random() < 0.02 else clamped(rng.gauss(0.9, 0.02))
    after = 0.0 if rng.random() < 0.02 + harm else clamped(rng.gauss(0.9, 0.02))
    return before, after


POPULATIONS: tuple[Draw, ...] = (similarity, judge, faithfulness, rare_collapse)


def measure(draw: Draw, size: int, harm: float) -> tuple[float, float, float]:
    """The percent of trials that hold the true mean, hold the true change, and find a drop."""
    rng = random.Random(size)
    truth = [draw(rng, harm) for _ in range(TRUTH_DRAWS)]
    true_mean = fmean(after for _, after in truth)
    true_change = true_mean - fmean(before for before, _ in truth)
    means = changes = drops = 0
    for _ in range(TRIALS):
        pairs = [draw(rng, harm) for _ in range(size)]
        mean = allow_for_collapses(bounded_mean([after for _, after in pairs], 0, 1), worst=0)
        test = bounded_test([after - before for before, after in pairs], 1, MARGIN, True)
        means += mean.lo <= true_mean <= mean.hi
        changes += test.lo <= true_change <= test.hi
        drops += test.verdict in ("worse", "slightly_worse")
    return 100 * means / TRIALS, 100 * changes / TRIALS, 100 * drops / TRIALS


def any_of_four(size: int) -> float:
    """The percent of trials in which one of four unchanged scores is a drop, after Holm."""
    rng = random.Random(size)
    alarms = 0
    for _ in range(TRIALS):
        tests = {}
        for draw in POPULATIONS:
            pairs = [draw(rng, 0) for _ in range(size)]
            tests[draw] = bounded_test([after - before for before, after in pairs], 1, MARGIN, True)
        adjusted = holm({draw: test.p for draw, test in tests.items()})
        alarms += any(adjusted[draw] < 0.05 and test.diff < 0 for draw, test in tests.items())
    return 100 * alarms / TRIALS


def grouped_alarms(use_groups: bool) -> float:
    """The same for one score on 20 documents of 10 items, where a document moves as one."""
    rng = random.Random(0)
    groups = [item // 10 for item in range(200)]
    alarms = 0
    for _ in range(TRIALS):
        moves = [rng.gauss(0, 0.1) for _ in range(20)]
        changes = [moves[group] + rng.gauss(0, 0.17) for group in groups]
        test = bounded_test(changes, 1, MARGIN, True, groups if use_groups else ())
        alarms += test.verdict in ("worse", "slightly_worse")
    return 100 * alarms / TRIALS


def main() -> None:
    """Print the table of docs/statistics.md."""
    for size in SIZES:
        unchanged = [measure(draw, size, 0) for draw in POPULATIONS]
        harmed = [measure(draw, size, 0.06) for draw in POPULATIONS]
        print(f"{size} items")
        usual = unchanged[:-1] + harmed[:-1]
        rare = [unchanged[-1], harmed[-1]]
        for name, rows in (("the three usual scores", usual), ("rare collapses", rare)):
            print(f"  a change is covered, at worst of {name}:", min(row[1] for row in rows))
            print(f"  a mean is covered, at worst of {name}:", min(row[0] for row in rows))
        print("  no change is called a drop, at worst:", max(row[2] for row in unchanged))
        print("  a drop of 0.22 in a 1 to 5 judge is found:", harmed[1][2])
        print("  any of four unchanged scores is called a drop:", any_of_four(size))
    print("20 groups of 10, with and without groups:", grouped_alarms(True), grouped_alarms(False))


if __name__ == "__main__":
    main()
