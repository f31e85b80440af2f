"""Rows as results: each cell read by its column's meaning, with faults named by place."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any
from unicodedata import normalize

from evalpages.model.classes import is_right
from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Result, ScoreSettings
from evalpages.model.scores import LONE_SCORE
from evalpages.model.settings import SuiteSettings
from evalpages.parsing import values
from evalpages.parsing.faults import Faults
from evalpages.parsing.scores import scale_fault, split_scores
from evalpages.readers import item_ids
from evalpages.readers.fields import Row
from evalpages.readers.scorecards import grader_error
from evalpages.readers.table.cell_reading import UNDER_A_CENT, CellReader, CellReaders, read_error
from evalpages.readers.table.outcome_words import (
    PLAIN_FAILURES,
    UnknownOutcomeError,
    Verdict,
    find_verdict,
)
from evalpages.readers.table.plan import IdPart, LabelPair, Plan
from evalpages.readers.table.questions import unknown_word_advice
from evalpages.readers.table.table import Table

# In these fields `None` and `-` are what somebody wrote. Elsewhere they are gaps.
_TEXT_FIELDS = {"id", "input", "expected", "output", "tests", "pass_condition", "notes", "reason"}


class ResultReader:
    """Reads the rows of one table. Faults in them are added to `faults`."""

    def __init__(self, table: Table, plan: Plan, settings: SuiteSettings, faults: Faults) -> None:
        self._table = table
        self._plan = plan
        self._stated = settings.scores
        self._faults = faults
        self._cell_readers = CellReaders(table, plan)
        self._faulty_cells: dict[int, list[tuple[str, str]]] = defaultdict(list)
        """Each row's faulty columns with the causes, to be reported in the file's order."""

    def read_all(self) -> list[Row]:
        """Each row as a result in a run file's keys. Cells are read by the column, for speed."""
        placed = self._table.placed
        results: list[Row] = [{} for _ in placed]
        for field, (label, _, _) in self._plan.fields.items():
            if field not in Result.__struct_fields__:
                continue
            read = self._cell_readers.for_field(field)
            if field == "score":
                read = self._within_scale(LONE_SCORE, read)
            for result, value in zip(results, self._read_column(label, field, read), strict=True):
                if value is not None:
                    result[field] = value
        for label, name in self._plan.criteria.items():
            column = self._read_column(label, "criteria", self._cell_readers.read_points)
            for result, points in zip(results, column, strict=True):
                if points is not None:
                    result.setdefault("criteria", {})[name] = points
        self._read_scores(results)
        for index, (place, row) in enumerate(placed):
            for label, cause in self._faulty_cells.get(index, ()):
                self._faults.add(f"{place}, column {label}", cause)
            self._complete(results[index], row, place, index + 1)
        for label in self._plan.grader_errors:
            messages = self._read_column(label, "error", read_error)
            for result, message in zip(results, messages, strict=True):
                if message:  # a grade beside it only fills the cell
                    result.pop("criteria", None)
                    result.pop("scores", None)
                    result |= grader_error(result.get("error"), message)
        self._compare_labels(results)
        return results

    def _compare_labels(self, results: list[Row]) -> None:
        """Give each result the verdict, or the scores, that its true and predicted labels give."""
        if self._plan.classes and self._plan.compares_classes:
            for result, is_equal in self._compared(self._plan.classes, results):
                result["passed"] = is_equal
        for name, pair in self._plan.label_scores.items():
            for result, is_equal in self._compared(pair, results):
                result["scores"] = result.get("scores", {}) | {name: float(is_equal)}

    def _compared(self, pair: LabelPair, results: list[Row]) -> Iterator[tuple[Row, bool]]:
        """Each result that ran and has a truth, and whether its prediction is right."""
        truths, predictions = self._table.texts(pair.truth), self._table.texts(pair.prediction)
        for result, truth, prediction in zip(results, truths, predictions, strict=True):
            has_crashed = result.get("error") and not prediction
            is_equal = is_right(truth, prediction)
            if is_equal is None or has_crashed or result["metadata"].get("status") == "skipped":
                continue
            yield result, is_equal

    def _complete(self, result: Row, row: Row, place: str, number: int) -> None:
        """Fill in what depends on several of a row's cells. `number` is the id of last resort."""
        result["metadata"] = self._metadata(row, result.get("metadata", {}))
        if "cost_usd" in result:
            is_a_bound = row[self._plan.label("cost_usd")] == UNDER_A_CENT
            if self._plan.is_cost_estimated or is_a_bound:
                result.setdefault("cost_estimated", True)
        result["id"] = self._id(result, row, place, number)

        verdict = result.pop("passed", None)
        if verdict:
            _record_verdict(result, verdict)
        if self._plan.state:
            state = find_verdict(row.get(self._plan.state))
            if state and self._plan.state in self._table.hidden:
                state = state._replace(why="")
            if state:
                _record_state(result, state)
        says_fail = verdict and verdict.word in PLAIN_FAILURES  # unlike `false`, it is no default
        if result.get("error") and not says_fail:
            self._drop_default_grades(result)

    def _drop_default_grades(self, result: Row) -> None:
        """Drop the zeros beside an error and no answer. They only fill the cells."""
        scores = result.get("scores", {})
        if result.get("output") or not isinstance(scores, dict):
            return
        shown = {score.name for score in self._plan.scores if not score.is_graded}
        grades = [value for name, value in scores.items() if name not in shown]
        if any([*grades, result.get("score"), result.get("passed")]):
            return
        result.pop("score", None)
        if self._plan.errors_have_no_verdict:
            result.pop("passed", None)
        if grades:
            result["scores"] = {name: scores[name] for name in scores if name in shown}

    def empty_scores(self, indexes: list[int], results: list[Row]) -> Counter[str]:
        """How many of some rows that ran have an empty cell for each score."""
        empty: Counter[str] = Counter()
        graded = [score for score in self._plan.scores if not score.may_describe_item]
        for index in indexes:
            result = results[index]
            _, row = self._table.placed[index]
            if result.get("error") or result["metadata"].get("status") == "skipped":
                continue
            for score in graded:
                if score.name not in result.get("scores", ()) and score.label in row:
                    empty[score.name] += 1
            for name in self._plan.criteria.values():
                if name not in result.get("criteria", ()):
                    empty[name] += 1
            if "scores" in self._plan.fields:
                empty.update(split_scores(result.get("scores", {})).empty)
        return empty

    def _read_scores(self, results: list[Row]) -> None:
        if "scores" in self._plan.fields and self._plan.scores:
            for result in results:
                if "scores" in result:
                    # A copy, so that the file's own mapping stays as it is.
                    result["scores"] = result["scores"] | {}
        for score in self._plan.scores:
            highest = self._stated.get(score.name, ScoreSettings()).max
            read = self._cell_readers.for_score(score, highest)
            if score.may_describe_item:
                read = _forgiving(read)
            read = self._within_scale(score.name, read)
            column = self._read_column(score.label, "scores", read)
            for result, value in zip(results, column, strict=True):
                if value is not None:
                    result.setdefault("scores", {})[score.name] = value
            if score.reason_label:
                reasons = self._table.cells(score.reason_label)
                for result, reason in zip(results, reasons, strict=True):
                    if not values.is_blank(reason):
                        result.setdefault("score_reasons", {})[score.name] = reason

    def _within_scale(self, name: str, read: CellReader) -> CellReader:
        stated = self._stated.get(name)
        if stated is None:
            return read

        def read_checked(cell: Any) -> Any:
            value = read(cell)
            fault = None if value is None else scale_fault(value, stated)
            if fault:
                raise ValueError(fault)
            return value

        return read_checked

    def _read_column(self, label: str, field: str, read: CellReader) -> list[Any]:
        """Each cell's value, with None for a gap or a fault."""
        column = []
        known: dict[str | bool, Any] = {}  # most columns repeat a few values
        for index, cell in enumerate(self._table.cells(label)):
            is_repeatable = type(cell) in (str, bool)  # not numbers, since 1 equals True
            if is_repeatable and cell in known:
                column.append(known[cell])
                continue
            try:
                value = self._read_cell(cell, label, field, read)
            except (ValueError, EvalpagesError) as error:
                cause = str(error)
                if isinstance(error, UnknownOutcomeError) and field == "passed":
                    cause += unknown_word_advice(cell)
                self._faulty_cells[index].append((label, cause))
                column.append(None)
                continue
            if is_repeatable and type(value) not in (dict, list):
                known[cell] = value
            column.append(value)
        return column

    def _read_cell(self, cell: Any, label: str, field: str, read: CellReader) -> Any:
        is_text = field in _TEXT_FIELDS and isinstance(cell, str)
        if cell == "" or (not is_text and values.is_blank(cell)):
            return None
        value = read(cell)
        if label in self._table.hidden and field not in self._plan.stated:
            return _without_text(field, value)
        if field in ("input", "expected") and isinstance(value, str):
            return normalize("NFC", value)
        return value

    def _metadata(self, row: Row, stated: Any) -> Row:
        """The cells that no field reads, with what the row has under `metadata`."""
        metadata = {}
        for label in self._plan.metadata:
            if row.get(label) not in (None, ""):
                metadata[label] = row[label]
        if isinstance(stated, dict):
            metadata.update(stated)
        else:
            metadata["metadata"] = stated
        return metadata

    def _id(self, result: Row, row: Row, place: str, number: int) -> str:
        """A row's item id, with its question or category where ids are shared."""
        plan = self._plan
        own: str = result.get("id", "")
        if not own:
            has_only_input = "input" in result and sum(cell != "" for cell in row.values()) == 1
            if "id" in plan.fields and not has_only_input:
                self._faults.add(place, f"has no id in column {plan.label('id')}")
            own = item_ids.input_id(result["input"]) if "input" in result else str(number)
        item = own
        if "input" in result and self._applies(plan.question, number - 1):
            item = item_ids.input_id(f"{own}: {values.text(result['input'])}")
        if plan.category and self._applies(plan.category, number - 1):
            item = f"{values.one_line(str(row[plan.category.label]))}: {item}"
        return item

    def _applies(self, part: IdPart | None, index: int) -> bool:
        if part is None:
            return False
        label = self._plan.label("id") or self._plan.label("input")
        return part.ids is None or self._table.texts(label)[index] in part.ids


def _forgiving(read: CellReader) -> CellReader:
    """A reader that skips what it cannot read, for a number that may be no grade.

    Such a cell stays in the metadata as it was written.
    """

    def read_or_skip(cell: Any) -> Any:
        try:
            return read(cell)
        except ValueError:
            return None

    return read_or_skip


def _without_text(field: str, value: Any) -> Any:
    """A hidden column's value without its words. It still decides the outcome."""
    if isinstance(value, Verdict):
        return value._replace(why="")
    if field == "error" and value:
        return "error"
    return value


def _record_verdict(result: Row, verdict: Verdict) -> None:
    if verdict.passed is not None:
        result["passed"] = verdict.passed
        if verdict.why:
            result.setdefault("reason", verdict.why)
        return
    _record_state(result, verdict)
    if verdict.outcome == "errored":
        _drop_placeholder_grades(result, verdict)


def _record_state(result: Row, state: Verdict) -> None:
    if state.outcome == "errored":
        result.setdefault("error", state.why or state.word)
    elif state.outcome == "skipped":
        result.pop("error", None)
        _drop_placeholder_grades(result, state)


def _drop_placeholder_grades(result: Row, said: Verdict) -> None:
    """Drop the grades of an attempt that the file says has none. They only fill the cells."""
    for field in ("passed", "score", "scores", "criteria"):
        result.pop(field, None)
    result["metadata"].setdefault("status", said.outcome)
