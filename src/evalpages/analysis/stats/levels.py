"""Levels: a run's rate, corrected for which items it happened to have."""

from collections.abc import Mapping
from statistics import fmean


class Leveller:
    """Turns each run's scores into a level, which does not move when the item set does."""

    def __init__(self) -> None:
        self.levels: list[float] = []
        self._offsets: dict[str, tuple[float, int]] = {}  # the sum of score - level, and its count

    def copy(self) -> "Leveller":
        """A leveller that goes on from here without changing this one."""
        twin = Leveller()
        twin.levels = self.levels.copy()
        twin._offsets = self._offsets.copy()
        return twin

    def forget_items(self) -> None:
        """Let the next run start afresh, as the first did."""
        self._offsets = {}

    def add(self, scores: Mapping[str, float], level: float | None = None) -> None:
        """Add a run. `level` is for one that shares too few items to find it from them."""
        if level is None:
            level = self._level_of(scores)
        self.levels.append(level)
        offsets = self._offsets
        for item, score in scores.items():
            total, runs = offsets.get(item) or (0.0, 0)
            offsets[item] = (total + score - level, runs + 1)

    def _level_of(self, scores: Mapping[str, float]) -> float:
        if not self.levels:
            return fmean(scores.values())
        corrected = []
        for item, score in scores.items():
            offset = self._offsets.get(item)
            if offset:
                corrected.append(score - offset[0] / offset[1])
        return fmean(corrected) if corrected else self.levels[-1]
