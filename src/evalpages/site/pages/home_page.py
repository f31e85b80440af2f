"""The home page: one decision, and a row for each suite.

`HomeStatus` says where things stand: the newest release, and the latest runs outside it.
`suite_tables` lays the suites out, with variants as columns only where suites share them.
"""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from evalpages.analysis.compare.ranking import Ranking
from evalpages.analysis.gate.decision import GRAVEST_FIRST, gravity
from evalpages.analysis.gate.releases import Release, ReleaseRun, RunDecision
from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.stops import Stop
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.model import addresses
from evalpages.model.number_formats import count, day
from evalpages.model.ordering import natural, version_key
from evalpages.model.text import shorten
from evalpages.outputs import run_grid
from evalpages.outputs.run_grid import Cell, Grid, reading
from evalpages.outputs.wording.release_words import findings
from evalpages.site.components.headline_numbers import tiles
from evalpages.site.pages.overview import Overview, SitePage

_RECENT_RELEASES = 4  # as many as one line holds; the list has them all
_MOST_REASONS = 4  # more would push the suites off the first screen
_SPARK_RUNS = 12  # as many as a cell's width can show
_VERSION_CHARS = 20  # a version may be a whole commit hash


def _draft(overview: Overview) -> None:
    timeline = overview.timeline
    page = overview.new_page(addresses.HOME)
    suites = []
    for suite in timeline.all_suites.values():
        suites.append((overview.suite_parts(page, suite), overview.current_reports(suite)))
    suites.sort(key=lambda pair: _suite_order(pair[1]))
    versions = overview.releases.listed[-_RECENT_RELEASES:]
    if overview.releases.is_versioned_apart:
        versions = []  # each would seem to be missing every other line
    releases = [overview.release(version) for version in reversed(versions)]
    size = f"{count(len(timeline.entries), 'run')} in {count(len(suites), 'suite')}."
    status = HomeStatus(timeline, overview.decisions, releases[0] if releases else None)
    page.finish(
        "home",
        "Overview",
        overview.site.description or size,
        site=overview.site,
        left_out=overview.left_out,
        suites=suites,
        releases=releases,
        status=status,
        tables=suite_tables(list(timeline.all_suites.values()), status.cells(), overview.rankings),
        tiles=tiles,
    )


def _suite_order(current: list[Report]) -> int:
    """A sort key: the worst suite first, and last those with no run to judge."""
    if not current:
        return len(GRAVEST_FIRST)
    return gravity(current[0].decision)


PAGE = SitePage(_draft, linkable=lambda timeline: [addresses.HOME])


class HomeStatus:
    """Where things stand: the newest release, the latest runs outside it, and each line's cell.

    A cell shows its line's latest run, so that a release's Ship hides nothing later.
    """

    def __init__(
        self, timeline: Timeline, decisions: Mapping[str, RunDecision], release: Release | None
    ) -> None:
        self.release = release
        self._decisions = decisions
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
        decided = self._decisions[entry.run.id]
        return self._released.get(entry) or ReleaseRun(entry, decided.decision, decided)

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
        """A cell for every line that is judged, and for those that the release lacks."""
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
        """The runs with a reason not to ship which the page's banner does not give."""
        told = set() if self.is_crowded else {run.entry for run in self.leading}
        return [run for run in runs if run.decision != "ship" and run.entry not in told]

    def _note(self, entry: Entry) -> str:
        """A note of which run it is, where it could be taken for the release's."""
        if self.release is None or entry in self._released:
            return ""
        facts = entry.run.facts
        return shorten(facts.version or day(facts.date) or "no version", _VERSION_CHARS)

    def recent(self, run: ReleaseRun) -> list[float | None]:
        """The values for a cell's sparkline, oldest first."""
        entry = run.entry
        if not entry.is_trend_point:
            return []
        name = reading(run).measure.name
        values = []
        for earlier in entry.line.entries[: entry.position + 1][-_SPARK_RUNS:]:
            for measure in earlier.summary.gated:
                if measure.name == name and earlier.is_trend_point:
                    values.append(earlier.summary.estimate(measure).mean)
        return values


class SuiteRow(Struct):
    """A suite, and a cell for each line that speaks for it. A retired suite has none."""

    suite: Suite
    cells: list[Cell]
    """The gravest first, and among equals the best ranked. The row shows the first."""
    is_best_shown: bool
    """The first cell has the ranking's best value, and no other variant has as good a one."""

    @property
    def shown(self) -> Cell | None:
        """The cell that stands for the suite."""
        return self.cells[0] if self.cells else None

    @property
    def variants(self) -> set[str | None]:
        """The variants that have a cell."""
        return {cell.line.variant for cell in self.cells}

    @property
    def alike(self) -> int:
        """How many of its variants have the decision that it shows."""
        return sum(cell.decision == self.cells[0].decision for cell in self.cells)

    @property
    def stops(self) -> list[tuple[Line, Stop]]:
        """The oldest stop that still holds each line back."""
        found = []
        for cell in self.cells:
            stop = _open_stop(cell)
            if stop:
                found.append((cell.line, stop))
        return found


class SuiteTables(Struct):
    """The suites as the home page lays them out. Each is either a row, or in one of the grids."""

    rows: list[SuiteRow]
    grids: list[Grid]
    are_grids_first: bool
    """The grids hold a graver decision than the rows do."""
    grid_runs: list[ReleaseRun]
    """The runs in the grids, the gravest first."""


def _open_stop(cell: Cell) -> Stop | None:
    """The oldest stop that still holds the cell's line back."""
    if cell.decision != "fix_first":
        return None
    for stop in cell.line.stops:
        if stop.is_blocking and not stop.end:
            return stop
    return None


def suite_tables(
    suites: list[Suite], cells: list[Cell], rankings: Mapping[Suite, Ranking]
) -> SuiteTables:
    """The suites, the worst first."""
    rows = []
    for suite in suites:
        own = [cell for cell in cells if cell.suite == suite.name]
        rows.append(_row(suite, own, rankings.get(suite)))
    groups = [group for group in _sharing_variants(rows) if len(group) > 1]
    groups.sort(key=lambda group: min(map(_row_order, group)))
    grids = []
    for group in groups:
        grids += run_grid.grids(_with_stop(cell) for row in group for cell in row.cells)
    in_grids = {row.suite for group in groups for row in group}
    apart = sorted((row for row in rows if row.suite not in in_grids), key=_row_order)
    are_grids_first = False
    if groups and apart:
        are_grids_first = min(map(_row_order, groups[0])) < _row_order(apart[0])
    runs = []
    for row in rows:
        if row.suite in in_grids:
            runs += [cell.run for cell in row.cells if cell.run]
    runs.sort(key=lambda run: gravity(run.decision))
    return SuiteTables(apart, grids, are_grids_first, runs)


def _row(suite: Suite, cells: list[Cell], ranking: Ranking | None) -> SuiteRow:
    ranked = ranking.ranked if ranking else []
    ranks = {place.entry.line: rank for rank, place in enumerate(ranked)}
    cells = sorted(
        cells, key=lambda cell: (gravity(cell.decision), ranks.get(cell.line, len(ranks)))
    )
    run = cells[0].run if cells else None
    is_best_shown = False
    if ranking and run and len(ranked) > 1 and run.entry is ranked[0].entry:
        is_alone = ranked[0].quality.rate != ranked[1].quality.rate
        is_best_shown = is_alone and run_grid.reading(run).measure.name == ranking.measure.name
    return SuiteRow(suite, cells, is_best_shown)


def _with_stop(cell: Cell) -> Cell:
    """The cell with any open stop in its note, since a grid has no column for stops."""
    stop = _open_stop(cell)
    if stop is None:
        return cell
    notes = [cell.note, f"stopped since {stop.first.name}"]
    return Cell(cell.line, cell.run, " · ".join(filter(None, notes)))


def _row_order(row: SuiteRow) -> tuple[int, object]:
    """A sort key: the worst first, and last those with no run to judge."""
    grave = gravity(row.shown.decision) if row.shown else len(GRAVEST_FIRST)
    return grave, natural(row.suite.name)


def _sharing_variants(rows: list[SuiteRow]) -> list[list[SuiteRow]]:
    """Groups of suites with several variants. Each fills most of the first one's columns."""
    groups: list[list[SuiteRow]] = []
    for row in sorted(rows, key=lambda row: -len(row.cells)):
        if len(row.cells) < 2:
            break
        for group in groups:
            columns = group[0].variants
            if row.variants <= columns and 2 * len(row.variants) > len(columns):
                group.append(row)
                break
        else:
            groups.append([row])
    return groups
