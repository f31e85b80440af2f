"""An item's scores over time."""

from array import array
from math import isnan, nan

from msgspec import Struct

from evalpages.analysis.history.item_history import ByItem
from evalpages.analysis.history.line import Line
from evalpages.model.digest import RunDigest
from evalpages.model.scores import ScoreMeasure
from evalpages.site.draft import Draft, PageTable

_RUNS = 30  # as many points as a sparkline in a cell can show
_WRITTEN_OUT = 5  # as many values as fit across a phone
_HEADINGS = ("Score", "Variant", "Latest values", "Worst", "Trend")


class _RecentScore(Struct):
    """One score in those recent runs of a variant that have it."""

    measure: ScoreMeasure
    variant: str
    runs: list[RunDigest]
    values: ByItem[float]


class ItemScores:
    """Makes the table of scores for each item of a suite."""

    def __init__(self, lines: list[Line]) -> None:
        self._scores = []
        for line in lines:
            self._scores += _recent_scores(line, variant=line.name if len(lines) > 1 else "")

    def table(self, page: Draft, item: str) -> PageTable:
        """A row for each variant and score that has a value in a recent run."""
        rows = []
        for score in self._scores:
            pairs = zip(score.runs, score.values.of(item), strict=True)
            by_run = {run: value for run, value in pairs if not isnan(value)}
            name = score.measure.label
            # A field that never changed is told better by the result's own table.
            is_field = name in score.runs[-1].facts.answer_fields
            if by_run and not (is_field and len(set(by_run.values())) == 1):
                rows.append((name, score.variant, *_cells(page, score.measure, by_run)))
        return page.table("item-scores", "Scores over time", _HEADINGS, rows)


def _recent_scores(line: Line, variant: str) -> list[_RecentScore]:
    measures = {}
    runs_with: dict[str, list[RunDigest]] = {}
    for entry in line.entries[-_RUNS:]:
        for measure in entry.summary.scores:
            measures[measure.label] = measure
            runs_with.setdefault(measure.label, []).append(entry.run)
    scores = []
    for name, runs in runs_with.items():
        columns = [array("d", run.score_columns[name].values) for run in runs]
        scores.append(_RecentScore(measures[name], variant, runs, ByItem(runs, columns, nan)))
    return scores


def _cells(page: Draft, measure: ScoreMeasure, by_run: dict[RunDigest, float]) -> list[str]:
    values = list(by_run.values())
    latest = " → ".join(map(measure.text, values[-_WRITTEN_OUT:]))
    worst = ""
    if measure.has_direction and min(values) < max(values):
        choose = min if measure.higher_is_better else max
        run = choose(reversed(by_run), key=by_run.__getitem__)
        worst = f"{measure.text(by_run[run])} in " + page.result_link(run)
    return [latest, worst, page.marks.sparkline(values, measure.width)]
