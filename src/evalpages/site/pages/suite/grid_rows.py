"""The rows of the grid of items by runs: a character for each run, and the changed items first."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import filterfalse
from math import isnan, nan
from statistics import median_low

from msgspec import Struct

from evalpages.analysis.history.item_history import ByItem, attempts_by_item
from evalpages.analysis.history.line import Entry, Line
from evalpages.model.attempts import NOT_RUN, outcome_letter
from evalpages.model.digest import RunDigest
from evalpages.model.ordering import natural
from evalpages.model.scores import ScoreMeasure
from evalpages.site.components.indicators import sign

_GRADED = "PFM"
_WITHOUT_THE_SCORE = str.maketrans("PFMS", "UUUU")
_STEP_LETTERS = "abcdefghijklmnopqrst"  # a score's steps: about as many as a cell has pixels
# An item that went from pass to fail this often lately must not push a real break down the page.
_HABITUAL_FALLS, _RECENT_RUNS = 4, 40
# The order of the rows.
_BROKEN, _ERRORING, _FLAKY, _FIXED, _VARYING, _NEVER_PASSED, _STEADY, _GONE = range(8)


class Kind(Struct, array_like=True):
    """What one character of a row stands for."""

    words: str
    sign: str = ""
    height: float | None = None
    """For a score, its place on the scale from 0 to 1."""
    ink: float = 0
    """How much it stands out in the overview, from 0 to 1."""


class Row(Struct):
    """One item."""

    item: str
    cells: str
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
    """Passes and failures. `line` is theirs if the runs are a history in a known order."""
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
    """One score, and what the rows' characters stand for."""
    columns = [_score_column(run, measure) for run in runs]
    seen: set[float] = set()
    for column in columns:
        seen.update(filterfalse(isnan, column))
    starts, kinds = _steps(measure, seen)
    step_letters = {value: _STEP_LETTERS[bisect_right(starts, value) - 1] for value in seen}

    scores = ByItem(runs, columns, absent=nan)
    attempts = attempts_by_item(runs)
    rows = []
    for item in _items_of(runs):
        values = scores.of(item)
        known = list(filterfalse(isnan, values))
        # Where the item has no score, its cell says why.
        otherwise = "U" * len(runs)
        if len(known) < len(values):
            outcomes = "".join(map(outcome_letter, attempts.of(item)))
            otherwise = outcomes.translate(_WITHOUT_THE_SCORE)
        cells = "".join(map(step_letters.get, values, otherwise))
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
    if len(known) < 2 or measure.text(min(known)) == measure.text(max(known)):
        return Row(item, cells, "", (_STEADY, 0))
    spread = max(known) - min(known)
    usual, latest = median_low(known[:-1]), known[-1]
    if not is_history or measure.text(usual) == measure.text(latest):
        note = f"Between {measure.text(min(known))} and {measure.text(max(known))}"
        return Row(item, cells, note, (_VARYING, -spread))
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


def _score_column(run: RunDigest, measure: ScoreMeasure) -> Sequence[float]:
    """Each item's score, with NaN for none."""
    column = run.score_columns.get(measure.label)
    return array("d", column.values) if column else [nan] * len(run.ids)


def _items_of(runs: Sequence[RunDigest]) -> list[str]:
    item_lists = {run.ids for run in runs}
    return sorted(set[str]().union(*item_lists), key=natural)
