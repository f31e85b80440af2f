"""Review sheets: telling one from a table of results, and reading what people wrote in it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.review import REVIEWER_COLUMN, SAMPLE_COLUMN, SHEET_COLUMNS
from evalpages.parsing import values
from evalpages.parsing.documents import content_suffix
from evalpages.parsing.held_files import start_of_file
from evalpages.parsing.sheet_cells import read_workbook
from evalpages.parsing.sheets import HEADER_WITHIN_ROWS, WORKBOOK_SUFFIXES, read_sheets

_NEEDED = ("id", "your_verdict", "run", "answer_code")
_OWN_COLUMNS = {"your_verdict", "your_note", "grader_outcome", "answer_code"}
_START_BYTES = 8192  # room for a title and notes above the header
_PASSES = values.YES | {"p", "passes", "good", "right", "accept", "accepted", "👍"}
_FAILS = values.NO | {"fails", "bad", "reject", "rejected", "not ok", "👎"}
_DAY = re.compile(r"(\w+[-/., ]+\w+[-/., ]+\d+)(T00:00:00)?")
_EMOJI_STYLE = "\ufe0f"  # phones put it after a tick


class Row(NamedTuple):
    """What one row of a review sheet says."""

    file: str
    place: str
    run: str
    item: str
    answer_code: str
    verdict: str
    """As it was typed; empty where none was given."""
    note: str
    reviewer: str
    sample: str

    def problem(self, cause: str) -> Problem:
        """A fault of this row."""
        return Problem(cause, self.file, self.place)

    def run_as_days(self) -> set[str]:
        """The ids, such as 2026-03-02, that a spreadsheet may have saved as this row's run."""
        from dateutil.parser import parse

        day = _DAY.fullmatch(self.run)
        days = set()
        if day:
            is_year_first = day[1][:4].isdigit()
            for is_day_first in (False, not is_year_first):
                with suppress(ValueError, OverflowError):
                    days.add(parse(day[1], dayfirst=is_day_first).date().isoformat())
        return days

    @property
    def passed(self) -> bool | None:
        """What the verdict means; None where it cannot be read."""
        word = values.bare(self.verdict.replace(_EMOJI_STYLE, "")).casefold()
        if word in _PASSES or word in _FAILS:
            return word in _PASSES
        return None


def is_review_sheet(path: Path) -> bool:
    """Whether the file has a review sheet's header, even with some columns taken out."""
    if not path.is_file():
        return False
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        try:
            sheets = read_workbook(path, most_rows=HEADER_WITHIN_ROWS)
        except EvalpagesError:
            return False  # reading it as results says what is wrong
        return any(_is_header(cells) for sheet in sheets for _, cells in sheet.lines)
    if content_suffix(path) not in (".csv", ".tsv"):
        return False
    # The header is ASCII, which is the same in every encoding that we read.
    start = start_of_file(path, _START_BYTES).decode("ascii", errors="ignore").replace("\0", "")
    lines = start.splitlines()[:HEADER_WITHIN_ROWS]
    return any(_is_header(re.split(r"[,;\t|]", line)) for line in lines)


def _is_header(cells: Iterable[object]) -> bool:
    return len(_OWN_COLUMNS.intersection(values.key_of(str(cell)) for cell in cells)) > 1


def read_rows(path: Path, encoding: str | None) -> list[Row]:
    """The rows of every tab that has the sheet's header."""
    try:
        sheets = read_sheets(path, _is_column, lambda names, _: _is_header(names), encoding)
    except EvalpagesError as error:
        raise error.in_file(path) from None
    rows = []
    for sheet in sheets:
        for place, cells in zip(sheet.places, sheet.rows, strict=True):
            rows.append(_row(values.with_plain_keys(cells), str(path), place))
    return rows


def _is_column(label: str) -> bool:
    return values.key_of(label) in SHEET_COLUMNS


def _row(cells: dict[str, Any], file: str, place: str) -> Row:
    missing = [name for name in _NEEDED if name not in cells]
    if missing:
        cause = f"is a review sheet without its column {' and '.join(missing)}; put it back"
        raise EvalpagesError(Problem(cause, file))

    def line(name: str) -> str:
        return values.one_line(str(cells.get(name, "")))

    return Row(
        file,
        place,
        run=line("run"),
        item=line("id"),
        answer_code=line("answer_code").lower(),
        verdict="" if values.is_blank(cells["your_verdict"]) else line("your_verdict"),
        note=re.sub(r"^'(?=[-=+@])", "", str(cells.get("your_note", ""))),
        reviewer=line(REVIEWER_COLUMN),
        sample=line(SAMPLE_COLUMN),
    )
