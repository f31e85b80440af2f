"""The grid of items by runs: a data file for each view, and the corner that needs no script.

A view has a row for each item, the changed ones first, and a row has a character for each run.
site_template/js/grid.js draws the views.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, filterfalse, repeat
from math import isnan, nan

from markupsafe import Markup
from msgspec import Struct

from evalpages.analysis.history.item_history import ByItem, attempts_by_item
from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.suite import Suite
from evalpages.model import addresses
from evalpages.model.attempts import NOT_RUN, outcome_letter
from evalpages.model.digest import Labels, RunDigest
from evalpages.model.number_formats import count
from evalpages.model.ordering import natural
from evalpages.model.scores import ScoreMeasure
from evalpages.outputs.wording.run_header import day_beside
from evalpages.site.components.indicators import sign
from evalpages.site.draft import Draft, PageTable

_GRADED = "PFM"
_WITHOUT_THE_SCORE = str.maketrans("PFMS", "UUUU")
_STEP_LETTERS = "abcdefghijklmnopqrst"  # a score's steps: about as many as a cell has pixels
# An item that went from pass to fail this often lately must not push a real break down the page.
_HABITUAL_FALLS, _RECENT_RUNS = 4, 40
# The order of the rows.
_BROKEN, _ERRORING, _FLAKY, _FIXED, _VARYING, _NEVER_PASSED, _STEADY, _GONE = range(8)
_STATIC_ITEMS = 12
_STATIC_RUNS = 30


class Kind(Struct, array_like=True):
    """What one character of a row stands for."""

    words: str
    sign: str = ""
    height: float | None = None
    """For a score, its place on the scale from 0 to 1."""
    ink: float = 0
    """How much it stands out in the overview, from 0 to 1."""


class Row(Struct):
    """One item in a view of the grid."""

    item: str
    cells: str
    """A character for each run."""
    note: str
    rank: tuple[int, float]
    """Its group, and its place in that group."""


OUTCOME_KINDS = {
    "P": Kind("passed", sign("P")),
    "F": Kind("failed", sign("F"), ink=1),
    "M": Kind("some attempts failed", sign("PF"), ink=0.5),
    "E": Kind("errored", sign("E"), ink=1),
    "S": Kind("only scored", sign("S")),
    "U": Kind("not graded", sign("U")),
    NOT_RUN: Kind("not run", sign("")),
}


def outcome_rows(entries: Sequence[Entry], line: Line | None) -> list[Row]:
    """The rows of passes and failures. `line` is given if its runs are in a known order."""
    runs = [entry.run for entry in entries]
    full_runs = [entry.run for entry in entries if not entry.coverage.is_partial]
    last_full_run = (full_runs or runs)[-1]
    attempts = attempts_by_item(runs)
    rows = []
    for item in _items_of(runs):
        cells = "".join(map(outcome_letter, attempts.of(item)))
        if line is None:
            row = _unordered_row(item, cells)
        elif cells[-1] == NOT_RUN and item not in last_full_run.positions:
            row = Row(item, cells, "Not in the latest run", (_GONE, 0))
        else:
            row = _history_row(item, cells, line)
        rows.append(row)
    return sorted(rows, key=lambda row: row.rank)


def _history_row(item: str, cells: str, line: Line) -> Row:
    last_pass = max(cells.rfind("P"), cells.rfind("M"))
    last_failure = max(cells.rfind("F"), cells.rfind("M"))
    if last_pass >= last_failure and cells.rstrip(NOT_RUN).endswith("E"):
        return Row(item, cells, "No result: it errored", (_ERRORING, -last_pass))
    # A past outage is no change in an item, or it would bring every row to the top.
    if last_failure < 0:
        return Row(item, cells, "", (_STEADY, 0))
    if last_pass < 0:
        return Row(item, cells, "Never passed", (_NEVER_PASSED, 0))
    if line.state(item) == "flaky":
        return Row(item, cells, "Flaky: it comes and goes", (_FLAKY, -last_failure))
    since = line.history(item).failing_since(len(line.entries))
    if since is not None:
        falls = cells[-_RECENT_RUNS:].count("PF")
        rank = (_FLAKY if falls >= _HABITUAL_FALLS else _BROKEN, -since)
        return Row(item, cells, f"Failing since {line.entries[since].run.name}", rank)
    note = f"Last failed in {line.entries[last_failure].run.name}"
    return Row(item, cells, note, (_FIXED, -last_failure))


def _unordered_row(item: str, cells: str) -> Row:
    passes = cells.count("P")
    graded = sum(map(cells.count, _GRADED))
    if passes == graded:
        return Row(item, cells, "", (_STEADY, 0))
    if cells.count("F") == graded:
        return Row(item, cells, "Never passed", (_NEVER_PASSED, 0))
    note = f"Failures in {graded - passes} of {graded} runs"
    return Row(item, cells, note, (_FLAKY, passes / graded))


def score_rows(
    runs: Sequence[RunDigest], measure: ScoreMeasure, is_history: bool
) -> tuple[list[Row], dict[str, Kind]]:
    """The rows of one score, and what their characters stand for."""
    columns = [_score_column(run, measure) for run in runs]
    starts, kinds = _steps(measure, _values_seen(runs, measure))
    scores = ByItem(runs, columns, absent=nan)
    letters = ByItem(runs, map(_score_letters, runs, columns, repeat(starts)), absent=NOT_RUN)
    rows = []
    for item in _items_of(runs):
        values = scores.of(item)
        known = list(filterfalse(isnan, values))
        cells = "".join(letters.of(item))
        if is_history and isnan(values[-1]):
            rows.append(Row(item, cells, "No score in the latest run", (_GONE, 0)))
        else:
            rows.append(_score_row(item, cells, known, measure, is_history))
    others = {letter: OUTCOME_KINDS[letter] for letter in ("E", NOT_RUN)}
    others["U"] = Kind("no score", sign("U"))
    return sorted(rows, key=lambda row: row.rank), kinds | others


def _score_row(
    item: str, cells: str, known: list[float], measure: ScoreMeasure, is_history: bool
) -> Row:
    if len(known) < 2:
        return Row(item, cells, "", (_STEADY, 0))
    latest = known[-1]
    earlier = sorted(known[:-1])
    lowest, highest = min(earlier[0], latest), max(earlier[-1], latest)
    if measure.text(lowest) == measure.text(highest):
        return Row(item, cells, "", (_STEADY, 0))
    usual = earlier[(len(earlier) - 1) // 2]  # the median, or the lower of two
    if not is_history or measure.text(usual) == measure.text(latest):
        note = f"Between {measure.text(lowest)} and {measure.text(highest)}"
        return Row(item, cells, note, (_VARYING, lowest - highest))
    is_gain = measure.has_direction and (latest > usual) == measure.higher_is_better
    note = f"Usually {measure.text(usual)}, now {measure.text(latest)}"
    return Row(item, cells, note, (_FIXED if is_gain else _BROKEN, -abs(latest - usual)))


def _steps(measure: ScoreMeasure, seen: set[float]) -> tuple[list[float], dict[str, Kind]]:
    """Where each step starts. A few values, such as ratings, each get one; more share bands."""
    lowest = min(measure.lowest, *seen, measure.highest)
    width = max(measure.highest, *seen, measure.lowest) - lowest
    if len(seen) <= len(_STEP_LETTERS):
        starts = sorted(seen)
        words = list(map(measure.text, starts))
        band = 0.0
    else:
        band = width / len(_STEP_LETTERS)
        starts = [lowest + band * step for step in range(len(_STEP_LETTERS))]
        words = [f"{measure.text(start)} to {measure.text(start + band)}" for start in starts]
    kinds = {}
    for letter, start, text in zip(_STEP_LETTERS, starts, words, strict=False):
        height = round((start + band / 2 - lowest) / width, 2)
        is_low_bad = measure.has_direction and measure.higher_is_better
        kinds[letter] = Kind(
            text, height=height, ink=round(1 - height if is_low_bad else height, 2)
        )
    return starts, kinds


def _values_seen(runs: Sequence[RunDigest], measure: ScoreMeasure) -> set[float]:
    """The score's values. Once they outnumber the steps, only the extremes matter."""
    seen: set[float] = set()
    for run in runs:
        column = run.score_columns.get(measure.label)
        if column is None:
            continue
        seen.update((column.lowest, column.highest))
        if len(seen) <= len(_STEP_LETTERS):
            seen.update(filterfalse(isnan, _score_column(run, measure)))
    return seen


def _score_letters(run: RunDigest, values: Sequence[float], starts: list[float]) -> str:
    """A letter for each of the run's items: the step that its score is on, or why it has none."""
    steps = map(bisect_right, repeat(starts[1:]), values)
    letters = list(map(_STEP_LETTERS.__getitem__, steps))
    for position in compress(range(len(values)), map(isnan, values)):
        letters[position] = outcome_letter(run.attempts[position]).translate(_WITHOUT_THE_SCORE)
    return "".join(letters)


def _score_column(run: RunDigest, measure: ScoreMeasure) -> Sequence[float]:
    """Each item's score, with NaN for none."""
    column = run.score_columns.get(measure.label)
    return array("d", column.values) if column else [nan] * len(run.ids)


def _items_of(runs: Sequence[RunDigest]) -> list[str]:
    item_lists = {run.ids for run in runs}
    return sorted(set[str]().union(*item_lists), key=natural)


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
    """The grid as the suite's template shows it."""

    sources: list[dict[str, str]]
    """Each view's variant, score and data file. The page opens on the first."""
    first: View
    corner: PageTable


def item_grid(
    page: Draft, suite: Suite, leading: Sequence[Line], scores: Sequence[ScoreMeasure]
) -> ItemGrid | None:
    """The suite's grid; None without two runs that have items.

    The `leading` lines come first. With `scores`, cells show those instead of outcomes.
    """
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
    """What the view's data file holds."""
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


def _corner(page: Draft, suite: Suite, view: View) -> PageTable:
    """The first rows and the last runs, as a table that needs no script."""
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
