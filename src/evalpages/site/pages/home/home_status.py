"""Where things stand: the newest release, the latest runs outside it, and a cell for every line."""

from collections.abc import Mapping
from functools import cached_property

from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.gate.releases import Release, ReleaseRun, RunDecision
from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.timeline import Timeline
from evalpages.model.number_formats import day
from evalpages.model.ordering import version_key
from evalpages.model.text import shorten
from evalpages.outputs.run_grid import Cell, reading
from evalpages.outputs.wording.release_words import findings
from evalpages.site.components.trend_charts import is_trend_point

_MOST_REASONS = 4  # more would push the suites off the first screen
_SPARK_RUNS = 12  # as many as a cell's width can show
_VERSION_CHARS = 20  # a version may be a whole commit hash


class HomeStatus:
    """A cell shows its line's latest run, so that a release's Ship hides nothing later."""

    def __init__(
        self, timeline: Timeline, verdicts: Mapping[str, RunDecision], release: Release | None
    ) -> None:
        self.release = release
        self._verdicts = verdicts
        self._timeline = timeline
        self._positions = {entry: at for at, entry in enumerate(timeline.entries.values())}
        release_runs = release.runs if release else []
        self._released = {run.entry: run for run in release_runs}
        self.outside: list[ReleaseRun] = []
        """The runs that `check` judges and that are no part of the release, the gravest first."""
        for entry in timeline.current:
            if entry not in self._released and not self._is_missed(entry):
                self.outside.append(self._judged(entry))
        self.outside.sort(key=lambda run: gravity(run.decision))

    def _judged(self, entry: Entry) -> ReleaseRun:
        verdict = self._verdicts[entry.run.id]
        return self._released.get(entry) or ReleaseRun(entry, verdict.decision, verdict)

    def _is_later(self, entry: Entry) -> bool:
        return self._positions[entry] > min(map(self._positions.__getitem__, self._released))

    def _is_missed(self, entry: Entry) -> bool:
        """Whether it is the old run of a line that the release lacks, and so no news."""
        is_missing = self.release is not None and entry.line in self.release.missing
        return is_missing and not self._is_later(entry)

    @property
    def outside_title(self) -> str:
        """What to call the runs that are no part of the release."""
        if self.release is None:
            return "Latest runs"
        if all(self._is_later(run.entry) for run in self.outside):
            return f"Since {self.release.version}"
        return f"Latest runs outside {self.release.version}"

    @property
    def is_release_leading(self) -> bool:
        """Whether the page's one decision is the release's: no run outside it is worse."""
        if not (self.release and self.outside):
            return self.release is not None
        return gravity(self.release.decision) <= gravity(self.outside[0].decision)

    @property
    def is_release_graver(self) -> bool:
        """Whether the release is stopped though the latest runs, of its own version, are not."""
        if not (self.release and self.outside) or self.release.decision != "fix_first":
            return False
        released = version_key(self.release.version)
        for run in self.outside:
            version = run.entry.run.facts.version or ""
            if run.decision == "fix_first" or version_key(version) != released:
                return False
        return True

    def cells(self) -> list[Cell]:
        """Every line that is judged, and those that the release lacks."""
        cells: dict[Line, Cell] = {}
        for suite in self._timeline.suites.values():
            runs = map(self._judged, suite.current)
            # A line has two current runs when one is dated in the future. The graver stays.
            for run in sorted(runs, key=lambda run: -gravity(run.decision)):
                cells[run.entry.line] = Cell(run.entry.line, run, self._note(run.entry))
        missing = self.release.missing if self.release else []
        for line in missing:
            if line not in cells or not self._is_later(line.entries[-1]):
                cells[line] = Cell(line)
        return list(cells.values())

    @property
    def leading(self) -> list[ReleaseRun]:
        """The runs that the page's one decision is about."""
        return self.release.runs if self.release and self.is_release_leading else self.outside

    @cached_property
    def is_crowded(self) -> bool:
        """Whether the reasons are too many for the banner, and the rows can give them instead."""
        are_in_rows = {run.entry for run in self.leading} <= set(self._timeline.current)
        return are_in_rows and len(findings(self.leading)) > _MOST_REASONS

    def untold(self, runs: list[ReleaseRun]) -> list[ReleaseRun]:
        """Those with a reason not to ship which the page's banner does not give."""
        told = set() if self.is_crowded else {run.entry for run in self.leading}
        return [run for run in runs if run.decision != "ship" and run.entry not in told]

    def _note(self, entry: Entry) -> str:
        """Which run it is, where it could be taken for the release's."""
        if self.release is None or entry in self._released:
            return ""
        facts = entry.run.facts
        return shorten(facts.version or day(facts.date) or "no version", _VERSION_CHARS)

    def recent(self, run: ReleaseRun) -> list[float | None]:
        """The values for a cell's sparkline, oldest first."""
        entry = run.entry
        if not is_trend_point(entry):
            return []
        name = reading(run).measure.name
        values = []
        for earlier in entry.line.entries[: entry.position + 1][-_SPARK_RUNS:]:
            for measure in earlier.summary.gated:
                if measure.name == name and is_trend_point(earlier):
                    values.append(earlier.summary.estimate(measure).mean)
        return values
