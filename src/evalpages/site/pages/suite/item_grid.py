"""The grid of items by runs: a data file for each view, and the corner that needs no script.

site_template/js/grid.js draws the views.
"""

from collections.abc import Iterator, Sequence

from markupsafe import Markup
from msgspec import Struct

from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.suite import Suite
from evalpages.model import addresses
from evalpages.model.digest import Labels, RunDigest
from evalpages.model.number_formats import count
from evalpages.model.scores import ScoreMeasure
from evalpages.outputs.wording.run_header import day_beside
from evalpages.site.draft import Draft, Table
from evalpages.site.pages.suite.grid_rows import OUTCOME_KINDS, Kind, Row, outcome_rows, score_rows

_STATIC_ITEMS = 12
_STATIC_RUNS = 30


class View(Struct):
    """The items of one variant, or of all side by side, by their outcome or by one score."""

    variant: str
    runs: list[RunDigest]
    is_history: bool
    """The runs follow each other in a known order."""
    score: ScoreMeasure | None
    rows: list[Row]
    kinds: dict[str, Kind]


class ItemGrid(Struct):
    """What the template shows."""

    sources: list[dict[str, str]]
    """Each view's variant, score and data file. The page opens on the first."""
    first: View
    corner: Table


def item_grid(
    page: Draft, suite: Suite, leading: Sequence[Line], scores: Sequence[ScoreMeasure]
) -> ItemGrid | None:
    """The `leading` lines come first. With `scores`, cells show those instead of outcomes."""
    views = [view for view in _views(suite, leading, scores) if view.rows]
    if len(suite.entries) < 2 or not views:
        return None
    sources = []
    for view in views:
        score = view.score.label if view.score else ""
        address = page.chart_data(_data(view, suite))
        sources.append({"variant": view.variant, "score": score, "address": address})
    return ItemGrid(sources, views[0], _corner(page, suite, views[0]))


def _views(suite: Suite, leading: Sequence[Line], scores: Sequence[ScoreMeasure]) -> Iterator[View]:
    # Where a variant has one run, only the other variants give its column a meaning.
    histories = [line for line in dict.fromkeys([*leading, *suite.lines]) if len(line.entries) > 1]
    is_first_new = bool(leading) and leading[0] not in histories
    groups: list[tuple[str, list[Entry], Line | None]] = []
    for line in histories:
        is_ordered = all(entry.run.is_ordered for entry in line.entries)
        name = line.name if len(suite.lines) > 1 else ""
        groups.append((name, line.entries, line if is_ordered else None))
    if len(suite.lines) > 1:
        latest = [line.entries[-1] for line in suite.lines]
        groups.insert(0 if is_first_new else len(groups), ("Each one's latest run", latest, None))

    for name, entries, history in groups:
        runs = [entry.run for entry in entries]
        is_history = history is not None
        if not scores:
            yield View(name, runs, is_history, None, outcome_rows(entries, history), OUTCOME_KINDS)
        for score in scores:
            if any(score.label in run.score_columns for run in runs):
                yield View(name, runs, is_history, score, *score_rows(runs, score, is_history))


def _data(view: View, suite: Suite) -> dict[str, object]:
    labels: dict[str, Labels] = {}
    for run in {run.ids: run for run in view.runs}.values():
        labels.update(zip(run.ids, run.labels, strict=True))
    rows = []
    for row in view.rows:
        own = labels[row.item]
        tags = " ".join([own.case_type or "", *own.tags])
        rows.append((row.item, addresses.slug(row.item), row.cells, row.note, tags))
    has_variants = len({run.facts.variant for run in view.runs}) > 1
    runs = []
    for run in view.runs:
        variant = run.facts.variant or ""
        name = f"{variant} {run.name}" if has_variants and variant not in run.name else run.name
        runs.append((addresses.run_slug(run.id), name, day_beside(run)))
    return {
        "folder": addresses.items_folder(suite.name),
        "runs": runs,
        "isHistory": view.is_history,
        "hasDirection": view.score is None or view.score.has_direction,
        "kinds": view.kinds,
        "rows": rows,
    }


def _corner(page: Draft, suite: Suite, view: View) -> Table:
    runs = view.runs[-_STATIC_RUNS:]
    rows = []
    for row in view.rows[:_STATIC_ITEMS]:
        cells: Markup = page.marks.strip([run.attempts_at(row.item) for run in runs])
        if view.score:
            values = [run.value_at(view.score.name, row.item) for run in runs]
            cells = page.marks.sparkline(values, view.score.width)
        rows.append((page.item_link(suite.name, row.item), cells, row.note))
    span = f"{count(len(runs), 'run')}, side by side"
    if view.is_history:
        span = f"The last {count(len(runs), 'run')}, oldest first"
    return page.table("grid-items", "Items by runs", ("Item", span, "In short"), rows, runs)
