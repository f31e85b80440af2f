"""An item's scores over time."""

from math import isnan

from evalpages.analysis.history.line import Line
from evalpages.model.digest import RunDigest
from evalpages.model.scores import ScoreMeasure
from evalpages.site.draft import Draft, Table

_RUNS = 30  # as many points as a sparkline in a cell can show
_WRITTEN_OUT = 5  # as many values as fit across a phone


class ItemScores:
    """Makes the table for each item of a suite, from columns that it looks up once."""

    def __init__(self, lines: list[Line]) -> None:
        self._has_variants = len(lines) > 1
        self._columns = {line: _columns(line) for line in lines}

    def table(self, page: Draft, item: str) -> Table:
        """A row for each variant and score that has a value in a recent run."""
        rows = []
        for line, columns in self._columns.items():
            variant = line.name if self._has_variants else ""
            for measure, column in columns:
                values = _values(column, item)
                # A field that never changed is told better by the result's own table.
                is_field = measure.label in column[-1][0].facts.answer_fields
                if values and not (is_field and len(set(values.values())) == 1):
                    rows.append((measure.label, variant, *_cells(page, measure, values)))
        headings = ("Score", "Variant", "Latest values", "Worst", "Trend")
        return page.table("item-scores", "Scores over time", headings, rows)


_Column = list[tuple[RunDigest, "memoryview[float]"]]


def _columns(line: Line) -> list[tuple[ScoreMeasure, _Column]]:
    measures = {}
    columns: dict[str, _Column] = {}
    for entry in line.entries[-_RUNS:]:
        for measure in entry.summary.scores:
            measures[measure.label] = measure
            values = memoryview(entry.run.score_columns[measure.label].values).cast("d")
            columns.setdefault(measure.label, []).append((entry.run, values))
    return [(measures[name], column) for name, column in columns.items()]


def _values(column: _Column, item: str) -> dict[RunDigest, float]:
    found = {}
    for run, values in column:
        position = run.positions.get(item)
        if position is not None and not isnan(values[position]):
            found[run] = values[position]
    return found


def _cells(page: Draft, measure: ScoreMeasure, by_run: dict[RunDigest, float]) -> list[str]:
    values = list(by_run.values())
    latest = " → ".join(map(measure.text, values[-_WRITTEN_OUT:]))
    worst = ""
    if measure.has_direction and min(values) < max(values):
        choose = min if measure.higher_is_better else max
        run = choose(reversed(by_run), key=by_run.__getitem__)
        worst = f"{measure.text(by_run[run])} in " + page.result_link(run)
    return [latest, worst, page.marks.sparkline(values, measure.width)]
