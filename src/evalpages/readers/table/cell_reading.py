"""Reads one cell as the value of a field, in the units and the number style of its file."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from statistics import median
from typing import Any

from evalpages.parsing import values
from evalpages.parsing.documents import parse_json
from evalpages.parsing.findings import Findings
from evalpages.readers.data_frames import unpacked
from evalpages.readers.table import vocabulary
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.vocabulary import find_verdict, read_verdict

CellReader = Callable[[Any], Any]
"""Takes a cell that is not empty. Raises ValueError or EvalpagesError, with the cause."""
UNDER_A_CENT = "<$0.01"
"""How usage pages show a small cost. It is read as an estimate of one cent, which errs high."""

# The fields that can have decimals, and so show which mark the file uses for them.
_DECIMAL_FIELDS = ("score", "cost_usd", "latency_s", "judge_cost_usd")
# Numbers whose mark cannot be one between thousands: `0,123`, `1234,567`, `1,5` and `1.234,5`.
_DECIMAL_COMMA = re.compile(r"(^|[^\d.,])(0,\d|\d{4,},\d)|\d,(\d{1,2}|\d{4,})(?!\d)|\.\d{3},\d")
_DECIMAL_POINT = re.compile(r"(^|[^\d.,])(0\.\d|\d{4,}\.\d)|\d\.(\d{1,2}|\d{4,})(?!\d)|,\d{3}\.\d")
# Numbers with a mark between their thousands, and perhaps a currency or a unit around them.
_THOUSANDS_BY_COMMA = re.compile(r"\D*[1-9]\d{0,2}(,\d{3})+([.,]\d+)?\D*")
_THOUSANDS_BY_POINT = re.compile(r"\D*[1-9]\d{0,2}(\.\d{3})+([.,]\d+)?\D*")
_PLAIN_DECIMAL = re.compile(r"\d{1,9}(\.\d+)?")
_OTHER_CURRENCY = re.compile("[€£¥₹]")  # we have no exchange rates
_OWN_UNIT = re.compile(r"[a-zA-Z]$|:")  # `850ms` and `1:05` need no unit from their column
_OWN_MONEY = re.compile(r"(?i)[$¢c]|usd|dollar")  # nor do `$0.03` and `3 cents`
_OUT_OF = re.compile(r"(?i)\s*(?:/|out of|of)\s*(\d+(?:\.\d+)?)$")  # the end of `8/10`
_UNLIKELY_SECONDS = 100  # a median this high is more often milliseconds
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

    def __init__(
        self, columns: Columns, number_labels: Iterable[str], in_points: bool, findings: Findings
    ) -> None:
        """`in_points` says that the settings or criteria give scores a scale of their own."""
        self._columns = columns
        self._in_points = in_points or _has_bare_points(columns, columns.labels.get("score"))
        self._findings = findings
        self._decimal_mark = _decimal_mark(columns, number_labels)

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
            "score": partial(self._read_score, self._in_points),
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

    def for_score(self, label: str, highest: float | None) -> CellReader:
        """The reader of a named score's column. `highest` is the stated top of its scale."""
        in_points = (highest or 0) > 1 or _has_bare_points(self._columns, label)
        if label == self._columns.labels.get("score"):
            in_points = self._in_points
        holds_words = (
            self._columns.table.content(label).words > self._columns.table.content(label).numbers
        )

        def read(cell: Any) -> float | None:
            if type(cell) is float and 0 <= cell <= 1:
                return cell  # the usual case in JSON, and much quicker
            verdict = find_verdict(cell) if holds_words else None
            if verdict and verdict.passed is None:
                return None  # `skipped`, among passes and failures
            score = self._read_score(in_points, cell)
            is_percent = highest == 100 and str(cell).endswith("%")
            return score * 100 if is_percent else score

        return read

    def _read_score(self, in_points: bool, cell: Any) -> float:
        """`1/5` is 0.2. As 1, it would be taken for full marks."""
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
        """`1,234` and `1.234` are settled by how the file's other numbers are written."""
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
        label = self._columns.labels[field]
        if _OTHER_CURRENCY.search(label):
            advice = f"convert it, or leave it out with {how_to_choose(field, 'none')}"
            self._findings.add(f"column {label}", f"costs must be in US dollars; {advice}")
        stated_key = self._columns.stated.get(field, "")
        per_dollar = 1
        if "cents" in vocabulary.squeezed(label + stated_key):
            per_dollar = 100

        def read(cell: Any) -> float:
            if cell == UNDER_A_CENT:
                return values.dollars(cell.removeprefix("<"))
            cost = values.dollars(self._plain_number(cell))
            if per_dollar == 1 or _OWN_MONEY.search(str(cell)):
                return cost
            return cost / per_dollar

        return read

    def _latency_reader(self) -> CellReader:
        unit = latency_unit(self._columns)
        per_second = _PER_SECOND[unit or "seconds"]

        def read(cell: Any) -> float:
            if isinstance(cell, str) and _OWN_UNIT.search(cell.strip()):
                return values.seconds(self._plain_number(cell))
            return values.amount(self._plain_number(cell)) / per_second

        return read


def is_latency_unit_unknown(columns: Columns) -> bool:
    """Whether durations name no unit, and are too large to be taken for seconds."""
    if "latency_s" not in columns.labels or latency_unit(columns):
        return False
    sizes = []
    for cell in columns.table.filled(columns.labels["latency_s"]):
        try:
            sizes.append(values.number(cell, whole=isinstance(cell, str) and "," in cell))
        except ValueError:
            continue  # it has a unit of its own
    return bool(sizes) and median(sizes) >= _UNLIKELY_SECONDS


def _has_bare_points(columns: Columns, label: str | None) -> bool:
    """Beside a score of `7`, `9/10` is 9."""
    if label is None or columns.table.content(label).largest <= 1:
        return False
    for text in set(columns.table.texts(label)):
        if re.fullmatch(r"\d+(\.\d+)?", text) and float(text) > 1:
            return True
    return False


def latency_unit(columns: Columns) -> str | None:
    """The unit in the name of the latency column, or else in the key that chose it."""
    in_label = vocabulary.time_unit(columns.labels["latency_s"])
    return in_label or vocabulary.time_unit(columns.stated.get("latency_s", ""))


def _decimal_mark(columns: Columns, number_labels: Iterable[str]) -> str | None:
    """The mark that the table's numbers show. None when they show both, or neither."""
    labels = list(number_labels)
    for field in _DECIMAL_FIELDS:
        if field in columns.labels:
            labels.append(columns.labels[field])
    typed_numbers = set()
    for label in labels:
        for cell in columns.table.cells(label):
            if isinstance(cell, str):
                typed_numbers.add(cell)
    typed_numbers.discard(UNDER_A_CENT)  # our spelling, and not the file's
    text = "\n".join(typed_numbers)
    shows_comma = _DECIMAL_COMMA.search(text)
    shows_point = _DECIMAL_POINT.search(text)
    if shows_comma and not shows_point:
        return ","
    if shows_point and not shows_comma:
        return "."
    return None


def read_error(cell: Any) -> str | None:
    """An error column holds a message, or only says whether there was an error."""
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
    """In a CSV file, a list or a mapping is written as JSON."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        return parse_json(cell)
    return cell
