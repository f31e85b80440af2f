"""How often the gate cries wolf at a classifier, and sees a class fall. All of it is simulated."""

import argparse
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from gate_scorecard import BEFORE, DURING, QUIET, Chances, Simulation, share
from histories import run, timeline

from evalpages.analysis.report import Report

TIMEOUTS = 0.015
SUITES = {
    "3 classes, of 170, 25 and 15 items": [170, 25, 15],
    "30 classes of 15 items": [15] * 30,
}


def decisions(chance: random.Random, sizes: list[int], systems: list[Chances]) -> list[str]:
    """The decision on a night of each system. An item's mistakes mostly name one other class."""
    truths = [number for number, size in enumerate(sizes) for _ in range(size)]

    def other_than(truth: int) -> int:
        return (truth + chance.randrange(1, len(sizes))) % len(sizes)

    usual_mistakes = list(map(other_than, truths))
    runs = []
    for night, system in enumerate(systems):
        rows = []
        for item, truth in enumerate(truths):
            row: dict[str, object] = {"id": f"q{item}", "expected": f"class {truth}"}
            if chance.random() < TIMEOUTS:
                row["error"] = "Request timed out"
            else:
                row["passed"] = chance.random() < system[item]
                mistake = usual_mistakes[item] if chance.random() < 0.8 else other_than(truth)
                row["output"] = f"class {truth if row['passed'] else mistake}"
            rows.append(row)
        runs.append(run(night, rows, classifier=True))
    return [Report(entry).decision for entry in timeline(*runs).entries.values()]


def unchanged(simulation: Simulation, sizes: list[int]) -> str:
    """The alarms on all nights but each line's first."""
    nights = []
    for kind in simulation.kinds:
        system = simulation.system(kind, sum(sizes))
        nights += decisions(simulation.random, sizes, [system] * QUIET)[1:]
    return f"fix first {share(nights)}, investigate {share(nights, 'investigate')}"


def falling(simulation: Simulation, sizes: list[int]) -> str:
    """Five of the steadiest items of the last class break, and are then mended."""
    during, after = [], []
    for kind in simulation.kinds:
        healthy = simulation.system(kind, sum(sizes))
        worse = healthy[: -sizes[-1]] + simulation.broken(healthy[-sizes[-1] :], 5)
        systems = [healthy] * BEFORE + [worse] * DURING + [healthy]
        line = decisions(simulation.random, sizes, systems)
        during += line[BEFORE:-1]
        after.append(line[-1])
    return f"ships while broken {share(during, 'ship')}, after the fix {share(after, 'ship')}"


def main() -> None:
    """Print each row as it is measured."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--lines", type=int, default=45)
    options = parser.parse_args()
    simulation = Simulation(options.seed, options.lines)
    for name, sizes in SUITES.items():
        print(f"{name}, unchanged: {unchanged(simulation, sizes)}", flush=True)
        print(f"{name}, 5 of 15 break: {falling(simulation, sizes)}", flush=True)


if __name__ == "__main__":
    main()
