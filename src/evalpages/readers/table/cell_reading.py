"""Reads one cell as the value of a field, in the units and the number style of its file."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from evalpages.model import classes
from evalpages.parsing import values
from evalpages.parsing.documents import parse_json
from evalpages.readers.data_frames import unpacked
from evalpages.readers.table.outcome_words import find_verdict, read_verdict
from evalpages.readers.table.plan import NamedScore, Plan
from evalpages.readers.table.table import Table

CellReader = Callable[[Any], Any]
"""Takes a cell that is not empty. Raises ValueError or EvalpagesError, with the cause."""
UNDER_A_CENT = "<$0.01"
"""How usage pages show a small cost. It is read as an estimate of one cent, which errs high."""
LONGEST_WORD = 60
"""A longer text is an answer or a reason, and no word for an outcome."""

# Numbers with a mark between their thousands, and perhaps a currency or a unit around them.
_THOUSANDS_BY_COMMA = re.compile(r"\D*[1-9]\d{0,2}(,\d{3})+([.,]\d+)?\D*")
_THOUSANDS_BY_POINT = re.compile(r"\D*[1-9]\d{0,2}(\.\d{3})+([.,]\d+)?\D*")
_PLAIN_DECIMAL = re.compile(r"\d{1,9}(\.\d+)?")
OWN_UNIT = re.compile(r"[a-zA-Z]$|:")  # `850ms` and `1:05` need no unit from their column
_OWN_MONEY = re.compile(r"(?i)[$¢c]|usd|dollar")  # nor do `$0.03` and `3 cents`
_OUT_OF = re.compile(r"(?i)\s*(?:/|out of|of)\s*(\d+(?:\.\d+)?)$")  # the end of `8/10`
# How many of each unit that a column's name can give make a second.
_PER_SECOND = {
    "nanoseconds": 1e9,
    "microseconds": 1e6,
    "milliseconds": 1e3,
    "seconds": 1,
    "minutes": 1 / 60,
}


class CellReaders:
    """The functions that read the cells of one table."""

    def __init__(self, table: Table, plan: Plan) -> None:
        self._table = table
        self._plan = plan
        self._decimal_mark = plan.decimal_mark

    def for_field(self, field: str) -> CellReader:
        """The reader of a field's column."""
        if field == "latency_s":
            return self._latency_reader()
        if field in ("cost_usd", "judge_cost_usd"):
            return self._cost_reader(field)
        if field.endswith("_tokens"):
            return values.count
        readers: dict[str, CellReader] = {
            "id": values.name,
            "passed": read_verdict,
            "human_passed": lambda cell: read_verdict(cell).passed,
            "score": partial(self._read_score, self._plan.score_in_points),
            "error": read_error,
            "steps": _read_steps,
            "hit_limit": values.boolean,
            "layer": values.layer,
            "tags": values.names,
            "criteria": _read_json,
            "trace": _read_json,
            "metadata": _read_json,
            "scores": unpacked,
            "score_reasons": unpacked,
            "contexts": unpacked,
        }
        return readers.get(field, lambda cell: cell)

    def for_score(self, column: NamedScore, highest: float | None) -> CellReader:
        """The reader of a named score's column. `highest` is the stated top of its scale."""
        content = self._table.content(column.label)
        holds_words = content.words > content.numbers

        def read(cell: Any) -> float | None:
            if type(cell) is float and 0 <= cell <= 1:
                return cell  # the usual case in JSON, and much quicker
            verdict = find_verdict(cell) if holds_words else None
            if verdict and verdict.passed is None:
                return None  # `skipped`, among passes and failures
            score = self._read_score(column.in_points, cell)
            is_percent = highest == 100 and str(cell).endswith("%")
            return score * 100 if is_percent else score

        return read

    def _read_score(self, in_points: bool, cell: Any) -> float:
        """A score's number. `1/5` is 0.2 unless `in_points`: as 1, it would pass for full marks."""
        if type(cell) in (int, float):
            return values.number(cell)
        if self._decimal_mark != "," and _PLAIN_DECIMAL.fullmatch(str(cell)):
            return float(cell)  # the usual case, and much quicker
        points = self.read_points(cell)
        out_of = _OUT_OF.search(str(cell))
        if out_of is None or in_points:
            return points
        if float(out_of[1]) == 0:
            raise ValueError(f"{values.shown(cell)} is out of nothing")
        return points / float(out_of[1])

    def read_points(self, cell: Any) -> float:
        """A criterion's points: `8/10` is 8, and `pass` is 1."""
        if isinstance(cell, str):
            cell = _OUT_OF.sub("", cell)
        verdict = find_verdict(cell)
        if verdict and verdict.passed is not None:
            return float(verdict.passed)
        return values.number(self._plain_number(cell))

    def _plain_number(self, cell: Any) -> Any:
        """A cell with `1,234` or `1.234` settled by how the file writes its other numbers."""
        if not isinstance(cell, str):
            return cell
        if self._decimal_mark == ",":
            if _THOUSANDS_BY_POINT.fullmatch(cell):
                cell = cell.replace(".", "")
            return cell.replace(",", ".")
        if self._decimal_mark == "." and "," in cell and _THOUSANDS_BY_COMMA.fullmatch(cell):
            return cell.replace(",", "")
        return cell

    def _cost_reader(self, field: str) -> CellReader:
        per_dollar = 100 if field in self._plan.fields_in_cents else 1

        def read(cell: Any) -> float:
            if cell == UNDER_A_CENT:
                return values.dollars(cell.removeprefix("<"))
            cost = values.dollars(self._plain_number(cell))
            if per_dollar == 1 or _OWN_MONEY.search(str(cell)):
                return cost
            return cost / per_dollar

        return read

    def _latency_reader(self) -> CellReader:
        per_second = _PER_SECOND[self._plan.latency_unit or "seconds"]

        def read(cell: Any) -> float:
            if isinstance(cell, str) and OWN_UNIT.search(cell.strip()):
                return values.seconds(self._plain_number(cell))
            return values.amount(self._plain_number(cell)) / per_second

        return read


def with_known_words(table: Table, words: dict[str, dict[str, str]]) -> Table:
    """The table with our word in front of each of its own, which stays as the reason."""
    if not words:
        return table
    rows = []
    for _, row in table.placed:
        known = {}
        for label, outcomes in words.items():
            text = str(row.get(label))
            opening = text.partition(":")[0]
            outcome = outcomes.get(plain_word(text)) or outcomes.get(plain_word(opening))
            if outcome:
                known[label] = f"{outcome}: {text}"
        rows.append(row | known)
    return table.with_rows(rows)


def plain_word(word: str) -> str:
    """A word for an outcome, in the form in which such words are compared."""
    return values.key_of(word[:LONGEST_WORD]) or word.strip()  # an emoji has no letters


def read_error(cell: Any) -> str | None:
    """The message in an error column, which may only say whether there was an error."""
    verdict = find_verdict(cell)
    if verdict and verdict.word in ("false", "no", "0", "ok") and not verdict.why:
        return None
    if verdict and verdict.word in ("true", "yes", "1"):
        return "error"
    if not cell or cell in ("[]", "{}"):
        return None
    return values.text(cell).strip()


def _read_steps(cell: Any) -> int:
    steps = _read_json(cell)
    if isinstance(steps, list):
        return len(steps)
    return values.count(steps)


def _read_json(cell: Any) -> Any:
    """A cell's list or mapping, which a CSV file writes as JSON. Any other cell as it is."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        return parse_json(cell)
    return cell


def respelled(table: Table, spellings: dict[str, dict[str, str]]) -> Table:
    """The table with its predictions written as the true labels are."""
    for label, spelling in spellings.items():
        rows = []
        for (_, row), text in zip(table.placed, table.texts(label), strict=True):
            rows.append(row | {label: spelling.get(classes.plain_label(text), row.get(label))})
        table = table.with_rows(rows)
    return table
