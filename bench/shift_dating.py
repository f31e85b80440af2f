"""How well the trend dates a shift, and how seldom it finds one that is not there. Simulated."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from nights import System

from evalpages.analysis.stats.shifts import fit_levels

SIZES = (15, 50, 200)
TRIALS = 400


def found_shifts(seed: int, size: int, stages: list[tuple[int, float]]) -> list[tuple[int, bool]]:
    """Each shift's start and whether it is a drop. A stage is its runs and its drop so far."""
    system = System(seed, size)
    healthy = system.chances.copy()
    levels = []
    dropped = 0.0
    for runs, drop in stages:
        if drop < dropped:
            system.chances = healthy.copy()
            dropped = 0.0
        system.break_share(drop - dropped)
        dropped = drop
        levels += [system.night().count("P") / size for _ in range(runs)]
    fit = fit_levels(levels, 1 / size, 0.05, 4, keep=[0])
    return [(shift.start, shift.size < 0) for shift in fit.shifts]


def false_drops(size: int) -> float:
    """The worst of three flat lines and one with a bad night."""
    lines = ([(6, 0)], [(12, 0)], [(60, 0)], [(10, 0), (1, 0.3), (9, 0)])
    shares = []
    for stages in lines:
        alarms = 0
        for seed in range(TRIALS):
            alarms += any(is_drop for _, is_drop in found_shifts(seed, size, stages))
        shares.append(100 * alarms / TRIALS)
    return max(shares)


def exactly_dated(size: int, stages: list[tuple[int, float]]) -> float:
    """How often the first run of every later stage is named."""
    starts = set()
    position = 0
    for runs, _ in stages[:-1]:
        position += runs
        starts.add(position)
    hits = 0
    for seed in range(TRIALS):
        hits += starts <= {start for start, _ in found_shifts(seed, size, stages)}
    return 100 * hits / TRIALS


def main() -> None:
    """Print the table of docs/statistics.md."""
    for size in SIZES:
        print(f"{size} items")
        print("  a false drop:", false_drops(size))
        late = exactly_dated(size, [(10, 0), (2, 0.3)])
        early = exactly_dated(size, [(2, 0), (12, 0.3)])
        print("  30 points, two runs ago or from the third run:", min(late, early))
        print("  20 points, recovered:", exactly_dated(size, [(8, 0), (6, 0.2), (6, 0)]))
        print("  10 points, then 30 more:", exactly_dated(size, [(8, 0), (8, 0.1), (8, 0.4)]))


if __name__ == "__main__":
    main()
