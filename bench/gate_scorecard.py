"""How often the gate cries wolf, and how often it stops a real drop. All of it is simulated."""

import argparse
import math
import random
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from histories import run, timeline

from evalpages.analysis.report import Report

Chances = list[float]
"""Each item's chance to pass."""

KINDS = ("calm", "mixed", "agent")
BEFORE, DURING, QUIET = 12, 4, 40  # nights; one more follows the fix
BROKEN = 0.03  # a broken item's chance to pass


class Simulation:
    """Lines of three kinds of system, from nearly deterministic to mostly flaky."""

    def __init__(self, seed: int, lines: int) -> None:
        self.random = random.Random(seed)
        self.kinds = [KINDS[line % len(KINDS)] for line in range(lines)]

    def system(self, kind: str, size: int) -> Chances:
        """A healthy system."""
        if kind == "agent":
            return [min(0.999, max(0.001, self.random.betavariate(0.7, 0.5))) for _ in range(size)]
        if kind == "calm":
            return self.random.choices((0.995, 0.7, 0.02), (85, 5, 10), k=size)
        return self.random.choices((0.99, 0.75, 0.1), (70, 20, 10), k=size)

    def broken(self, healthy: Chances, count: int) -> Chances:
        """With some of its steadiest items broken."""
        ranks = [0.1 * self.random.random() - chance for chance in healthy]
        steadiest = sorted(range(len(healthy)), key=ranks.__getitem__)[:count]
        return [BROKEN if item in steadiest else chance for item, chance in enumerate(healthy)]

    def slipped(self, healthy: Chances, drop: float) -> Chances:
        """With every item's odds cut alike, until the expected rate has fallen that far."""
        step = 0
        lower = healthy
        while sum(healthy) - sum(lower) < drop * len(healthy):
            step += 1
            lower = [1 / (1 + (1 - chance) / chance * math.exp(step / 20)) for chance in healthy]
        return lower

    def decisions(
        self, systems: list[Chances], timeouts: float = 0.015, is_scored: bool = False
    ) -> list[str]:
        """The decision on a night of each system. A score is a judge's 1 to 5."""
        runs = []
        for night, system in enumerate(systems):
            rows = []
            for item, chance in enumerate(system):
                row: dict[str, object] = {"id": f"q{item}"}
                if self.random.random() < timeouts:
                    row["error"] = "Request timed out"
                elif is_scored:
                    rating = round(1 + 4 * chance + self.random.gauss(0, 0.5))
                    row["scores"] = {"quality": min(5, max(1, rating))}
                else:
                    row["passed"] = self.random.random() < chance
                rows.append(row)
            runs.append(run(night, rows, scores={"quality": {"min": 1, "max": 5}}))
        return [Report(entry).decision for entry in timeline(*runs).entries.values()]

    def unchanged(self, size: int, timeouts: float = 0.015, is_scored: bool = False) -> str:
        """The alarms on all nights but each line's first."""
        nights = []
        for kind in self.kinds:
            nights += self.decisions([self.system(kind, size)] * QUIET, timeouts, is_scored)[1:]
        return f"fix first {share(nights)}, investigate {share(nights, 'investigate')}"

    def dropping(self, size: int, harm: float, is_scored: bool = False) -> str:
        """`harm` is how many items break or, under 1, how far all of them slip."""
        lines = []
        for kind in self.kinds:
            healthy = self.system(kind, size)
            worse = self.slipped(healthy, harm) if harm < 1 else self.broken(healthy, int(harm))
            systems = [healthy] * BEFORE + [worse] * DURING + [healthy]
            lines.append(self.decisions(systems, is_scored=is_scored))
        return catches(lines)

    def relapsing(self, size: int, count: int) -> str:
        """Items that had always failed are mended, and break again one to four nights later."""
        lines = []
        for line, kind in enumerate(self.kinds):
            healthy = self.system(kind, size)
            worse = self.broken(healthy, count)
            mended = [healthy] * (1 + line % 4)
            lines.append(self.decisions([worse] * BEFORE + mended + [worse] * DURING + [healthy]))
        return catches(lines)

    def reshuffled(self, size: int) -> str:
        """A new prompt that is no worse on average: a quarter of the items get a new chance."""
        nights = []
        for kind in self.kinds:
            old, other = self.system(kind, size), self.system(kind, size)
            new = [pair[self.random.random() < 0.25] for pair in zip(old, other, strict=True)]
            nights += self.decisions([old] * BEFORE + [new] * DURING)[BEFORE:]
        return f"fix first {share(nights)}"


def share(decisions: list[str], outcome: str = "fix_first") -> str:
    """As a percentage."""
    return f"{100 * decisions.count(outcome) / len(decisions):.1f}"


def catches(lines: list[list[str]]) -> str:
    """How often the first bad night, any bad night and the night of the fix are stopped."""
    first = share([line[-DURING - 1] for line in lines])
    during = share([decision for line in lines for decision in line[-DURING - 1 : -1]])
    return (
        f"first night {first}, all nights {during}, after the fix {share([x[-1] for x in lines])}"
    )


def rows(simulation: Simulation) -> Iterator[tuple[str, str]]:
    """Each row's name and figures, as they are measured."""
    for size in (15, 40, 200):
        yield f"unchanged, {size} items", simulation.unchanged(size)
    yield "unchanged, 40 items, 5% timeouts", simulation.unchanged(40, timeouts=0.05)
    yield "unchanged, 40 scores", simulation.unchanged(40, is_scored=True)
    for count, size in ((3, 15), (3, 40), (6, 40), (10, 200)):
        yield f"{count} of {size} break", simulation.dropping(size, count)
    yield "3 of 40 scores collapse", simulation.dropping(40, 3, is_scored=True)
    yield "all 40 slip by 10 points", simulation.dropping(40, 0.1)
    yield "all 200 slip by 5 points", simulation.dropping(200, 0.05)
    yield "6 of 40, just mended, break again", simulation.relapsing(40, 6)
    for size in (40, 200):
        yield f"reshuffled, {size} items", simulation.reshuffled(size)


def main() -> None:
    """Print the table of docs/decisions.md."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lines", type=int, default=180, help="for each row")
    options = parser.parse_args()
    for name, figures in rows(Simulation(options.seed, options.lines)):
        print(f"{name:36}{figures}", flush=True)


if __name__ == "__main__":
    main()
