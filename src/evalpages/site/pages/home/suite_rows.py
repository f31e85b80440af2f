"""The home page's suites: a row for each, with variants as columns only where suites share them."""

from collections.abc import Mapping

from msgspec import Struct

from evalpages.analysis.compare.ranking import Ranking
from evalpages.analysis.gate.decision import GRAVEST_FIRST, gravity
from evalpages.analysis.gate.releases import ReleaseRun
from evalpages.analysis.history.line import Line
from evalpages.analysis.history.stops import Stop
from evalpages.analysis.history.suite import Suite
from evalpages.model.ordering import natural
from evalpages.outputs import run_grid
from evalpages.outputs.run_grid import Cell, Grid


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
        """Those that have a cell."""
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
    """Every suite is in one of the two."""

    rows: list[SuiteRow]
    grids: list[Grid]
    are_grids_first: bool
    """They hold a graver decision than the rows do."""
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
    groups.sort(key=lambda group: min(map(_place, group)))
    grids = []
    for group in groups:
        grids += run_grid.grids(_with_stop(cell) for row in group for cell in row.cells)
    in_grids = {row.suite for group in groups for row in group}
    apart = sorted((row for row in rows if row.suite not in in_grids), key=_place)
    are_grids_first = bool(groups and apart) and min(map(_place, groups[0])) < _place(apart[0])
    runs = [cell.run for row in rows if row.suite in in_grids for cell in row.cells if cell.run]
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
    """A grid has no column for stops, so the cell's note tells of one."""
    stop = _open_stop(cell)
    if stop is None:
        return cell
    notes = [cell.note, f"stopped since {stop.first.name}"]
    return Cell(cell.line, cell.run, " · ".join(filter(None, notes)))


def _place(row: SuiteRow) -> tuple[int, object]:
    """The worst first, and last those with no run to judge."""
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
