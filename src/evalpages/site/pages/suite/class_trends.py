"""Each class's figures over a variant's recent runs."""

from markupsafe import Markup

from evalpages.analysis.classes import ClassFigures
from evalpages.analysis.history.line import Line
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.stats.rates import Rate
from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import percent
from evalpages.site.components.class_views import FOUND, RIGHT_WHEN_SAID
from evalpages.site.draft import Draft, Table

_RUNS = 30  # as many points as a sparkline in a cell can show


def class_trends(page: Draft, suite: Suite) -> Table:
    """A row for each class of each variant's latest classified run, the weakest first."""
    rows = []
    for line in suite.lines:
        history = _history(line)
        if not history:
            continue
        *_, latest = history.values()
        for each in sorted(latest.values(), key=lambda figures: figures.f1.rate or 0):
            own = {run: by_key[each.key] for run, by_key in history.items() if each.key in by_key}
            name = Markup.escape(each.name)
            if len(suite.lines) > 1:
                name += page.marks.small(line.name)
            found = _trend(page, {run: figures.recall for run, figures in own.items()})
            right = _trend(page, {run: figures.precision for run, figures in own.items()})
            both = _trend(page, {run: figures.f1 for run, figures in own.items()})
            rows.append((name, found, right, both))
    headings = ("Class", f"#{FOUND}", f"#{RIGHT_WHEN_SAID}", "#Both (F1)")
    return page.table("class-trends", "Classes over time", headings, rows)


def _history(line: Line) -> dict[RunDigest, dict[str, ClassFigures]]:
    history = {}
    for entry in line.entries[-_RUNS:]:
        if entry.summary.classification:
            history[entry.run] = entry.summary.classification.by_key
    return history


def _trend(page: Draft, rates: dict[RunDigest, Rate]) -> Markup:
    """The latest value, its line, and the run in which it first was at its lowest."""
    values = [rate.rate if rate.n else None for rate in rates.values()]
    known = {run: rate.rate or 0.0 for run, rate in rates.items() if rate.n}
    cell = Markup.escape("none" if values[-1] is None else percent(values[-1]))
    cell += page.marks.sparkline(values, 1)
    if len(set(known.values())) > 1:
        run = min(known, key=known.__getitem__)
        cell += page.marks.small(f"lowest {percent(known[run])} in " + page.run_link(run))
    return cell
