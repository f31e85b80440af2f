"""Runs laid out as suites by variants, the worst first, for pages and notes alike."""

from collections.abc import Iterable

from msgspec import Struct

from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.gate.releases import Release, ReleaseRun
from evalpages.analysis.history.line import Entry, Line
from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.number_formats import points
from evalpages.model.ordering import natural
from evalpages.model.review import Decision
from evalpages.model.scores import ScoreMeasure
from evalpages.outputs.wording.coverage_words import shortfall
from evalpages.outputs.wording.phrases import signed

_MOST_COLUMNS = 10  # as many as a page or a sheet of paper holds; the rest go in another table
_COLUMNS_IN_VIEW = 3  # on a phone. With more, the worst must come first to be seen


class Cell(Struct):
    """One line's place in the table. Without a run, the line is missing."""

    line: Line
    run: ReleaseRun | None = None
    note: str = ""

    @property
    def decision(self) -> Decision:
        """The run's decision in the release. A missing line is fix first."""
        return self.run.decision if self.run else "fix_first"

    @property
    def suite(self) -> str:
        """The name of the line's suite."""
        return self.line.suite_name


class Grid(Struct):
    """A table of suites by variants. A row has None where its suite has no such variant."""

    variants: list[str | None]
    rows: dict[str, list[Cell | None]]

    @property
    def headings(self) -> list[str]:
        """A name for each variant's column."""
        if self.variants == [None]:
            return ["Result"]
        return [variant or "default" for variant in self.variants]


class Reading(Struct):
    """The one number that stands for a run in a table, in words."""

    measure: Measure
    label: str = ""
    """A score's name; the pass rate needs none."""
    value: str = "not graded"
    change: str = ""
    """Its change against the baseline."""
    shortfall: str = ""


def release_cells(release: Release) -> list[Cell]:
    """A cell for each of its runs, and for each line that is missing."""
    cells = [Cell(run.entry.line, run) for run in release.runs]
    return cells + [Cell(line) for line in release.missing]


def grids(cells: Iterable[Cell]) -> list[Grid]:
    """Every cell, in one table or, with very many variants, in several."""
    ordered = sorted(cells, key=_order)
    by_place = {(cell.suite, cell.line.variant): cell for cell in ordered}
    suites = list(dict.fromkeys(cell.suite for cell in ordered))
    variants = list(dict.fromkeys(cell.line.variant for cell in ordered))
    if len(variants) <= _COLUMNS_IN_VIEW:
        variants.sort(key=lambda variant: natural(variant or ""))
    tables = []
    for start in range(0, len(variants), _MOST_COLUMNS):
        grid = Grid(variants[start : start + _MOST_COLUMNS], {})
        for suite in suites:
            row = [by_place.get((suite, variant)) for variant in grid.variants]
            if any(row):
                grid.rows[suite] = row
        tables.append(grid)
    return tables


def _order(cell: Cell) -> tuple[object, ...]:
    return gravity(cell.decision), cell.run is None, natural(cell.suite), natural(cell.line.name)


def reading(run: ReleaseRun) -> Reading:
    """The number that stands for a run: the measure that its decision is about, and its change."""
    entry = run.entry
    measure = _measure_named(entry, run.own.measure)
    change = run.own.change
    since_release = run.fall or run.move
    if since_release and since_release.measure.name != measure.name:
        # The run's own verdict knows nothing of a slide that only the release shows.
        measure = _measure_named(entry, since_release.measure.name)
        comparison = entry.against_baseline()
        moved = comparison.change_of(measure) if comparison else None
        change = moved.test.diff if moved else None
    mean = entry.summary.estimate(measure).mean
    found = Reading(measure)
    if mean is None:
        return found
    found.value = measure.text(mean)
    found.shortfall = shortfall(entry)
    if isinstance(measure, ScoreMeasure):
        found.label = measure.label
        if change is not None:
            found.change = signed(measure, change)
    elif change is not None:
        found.change = points(change)
    return found


def _measure_named(entry: Entry, name: str) -> Measure:
    for measure in entry.summary.scores:
        if measure.name == name:
            return measure
    return PASS_RATE
