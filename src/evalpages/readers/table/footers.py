"""Spreadsheets often end in rows of totals and in notes, which are not items."""

import math
import re
from statistics import fmean

from evalpages.parsing import values
from evalpages.readers.shapes.rows import Row, Table
from evalpages.readers.table.column_names import RUN_FIELDS, field_of, labels_for
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.tallies import tally_in

# The first cell of a closing row that sums up the rows above it.
_TOTAL = re.compile(r"(?i)(grand )?totals?:?")
_OTHER_AGGREGATE = re.compile(r"(?i)(sum|average|avg|mean|summary):?")
_PASS_RATE = re.compile(r"(?i)((overall|total) )?pass rate\W+[\d.,]+ ?%?")
_COUNT_OF_ITEMS = re.compile(r"(?i)\d+ (questions|items|tests|cases)")
_DASHES = ("", "-", "–", "—")
_ROUNDING = 0.05  # a mean is often shown with one decimal


def drop_footers(table: Table) -> list[tuple[str, Row]]:
    """Take the closing rows that are no items out of the table, and return them in their places."""
    footers = []
    while len(table.placed) > 1:
        _, row = table.placed[-1]
        above = Table(table.placed[:-1])
        if not _is_note(row, above) and not _is_total(row, above) and not _is_tally(row, above):
            break
        footers.append(table.placed.pop())
    return footers


def stated_tally(footers: list[tuple[str, Row]], table: Table) -> Row | None:
    """How many items passed, if a closing row says so."""
    verdicts = labels_for(table.labels, "passed")
    for _, row in footers:
        tally = tally_in(_as_text(row))
        if not tally and len(verdicts) == 1 and _TOTAL.fullmatch(str(row[_filled(row)[0]])):
            cell = row[verdicts[0]]
            tally = tally_in(str(cell))
            # A bare number under the verdicts may count the items as well as the passes.
            if not tally and _number(cell) != len(table.placed):
                tally = tally_in(f"{cell} passed")
        if tally:
            if verdicts and tally.get("total") == len(table.filled(verdicts[0])):
                del tally["total"]  # it may leave out the rows with no grade
            return tally
    return None


def _as_text(row: Row) -> str:
    return " ".join(str(row[label]) for label in _filled(row))


def _is_tally(row: Row, above: Table) -> bool:
    """Such as `2/3 passed` or `Pass rate, 67%`. The row of item 7, `7, pass`, is none."""
    text = _as_text(row)
    if _PASS_RATE.fullmatch(text):
        return True
    tally = tally_in(text)
    if tally is None or not labels_for(row, "id", "input"):
        return False
    if any(_is_own_verdict(row[label], label, above) for label in labels_for(row, "passed")):
        return False
    return "total" in tally or not text[0].isdigit() or len(_filled(row)) == 1


def drop_spacers(table: Table) -> list[str]:
    """Take out the rows with a dash in each cell, and return their places.

    Where only their order names the items, such a row is an item that has no grade.
    """
    names = labels_for(table.labels, "id", "input")
    if not names:
        return []
    places = []
    for place, row in table.placed:
        if row[names[0]] in _DASHES and all(cell in _DASHES for cell in row.values()):
            places.append(place)
    if places:
        spacers = set(places)
        table.placed = [(place, row) for place, row in table.placed if place not in spacers]
    return places


def _filled(row: Row) -> list[str]:
    return [label for label, cell in row.items() if cell != ""]


def _is_sentence(text: str) -> bool:
    return text.count(" ") > 1


def _is_note(row: Row, above: Table) -> bool:
    """A sentence alone on its row, unless it is an item that has no answer yet."""
    label, *others = _filled(row)
    if others or len(row) <= 2 or not _is_sentence(str(row[label])):
        return False
    for run_label in labels_for(row, *RUN_FIELDS):
        if field_of(run_label) != "date" and len(set(above.texts(run_label)) - {""}) > 1:
            return True  # it belongs to none of the runs
    if field_of(label) == "id":
        return not any(map(_is_sentence, above.texts(label)))
    return field_of(label) != "input"


def _is_total(row: Row, above: Table) -> bool:
    """An item may well be called "total" or "sum", but then it has a grade or a text of its own."""
    first, *others = _filled(row)
    is_called_total = _TOTAL.fullmatch(str(row[first])) is not None
    if not is_called_total and not _OTHER_AGGREGATE.fullmatch(str(row[first])):
        return False
    for label in labels_for(others, "input", "output"):
        if _number(row[label]) is None and not _COUNT_OF_ITEMS.fullmatch(str(row[label])):
            return False
    for label in labels_for(others, "passed"):
        verdict = find_verdict(row[label])
        if verdict is None or (is_called_total and not _is_own_verdict(row[label], label, above)):
            return True
        if verdict.word not in ("0", "1") or not is_called_total:
            return False
        return _counts_passes(int(verdict.word), above.filled(label))
    for label in labels_for(others, "score"):
        return _sums_up_scores(row[label], above.filled(label), is_called_total)
    return True


def _is_own_verdict(cell: object, label: str, above: Table) -> bool:
    """Below words such as `pass`, a 0 or a 1 is a count."""
    verdict = find_verdict(cell)
    if verdict is None:
        return False
    return verdict.word not in ("0", "1") or not above.content(label).says_pass_or_fail


def _counts_passes(stated: int, cells: list[object]) -> bool:
    """Whether a 0 or a 1 under `total` is a count, and no verdict."""
    passes = 0
    for verdict in filter(None, map(find_verdict, cells)):
        if verdict.passed:
            passes += 1
    return stated == passes


def _sums_up_scores(cell: object, cells: list[object], is_called_total: bool) -> bool:
    stated = _number(cell)
    if stated is None:
        return find_verdict(cell) is None
    scores = [score for score in map(_number, cells) if score is not None]
    if not scores or (stated in (0, 1) and not is_called_total):
        return stated not in (0, 1)
    if not is_called_total or stated > max(1, *scores):
        return True
    is_mean = stated not in scores and math.isclose(stated, fmean(scores), abs_tol=_ROUNDING)
    return is_mean or math.isclose(stated, sum(scores))


def _number(cell: object) -> float | None:
    try:
        return values.number(cell)
    except ValueError:
        return None
