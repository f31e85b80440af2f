"""Rows as results: each cell read by its column's meaning, with faults named by place."""

import re
from collections import Counter
from typing import Any
from unicodedata import normalize

from evalpages.model.errors import EvalpagesError, suggestion
from evalpages.model.measures.score import LONE_SCORE
from evalpages.model.run import Result, Rubric, ScoreSettings
from evalpages.model.settings import SuiteSettings
from evalpages.parsing import values
from evalpages.parsing.findings import Findings
from evalpages.parsing.records import NEAR_MISS
from evalpages.parsing.score_keys import scale_fault, split_scores
from evalpages.readers import item_ids
from evalpages.readers.interface import Source
from evalpages.readers.table import column_names
from evalpages.readers.table.cell_reading import CellReader, CellReaders, read_error
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.doubtful_grades import total_column
from evalpages.readers.table.named_scores import find_named_scores
from evalpages.readers.table.outcome_words import UnknownOutcomeError, Verdict, find_verdict
from evalpages.readers.table.own_words import how_to_map
from evalpages.readers.table.rows import Row
from evalpages.readers.tool_scores import grader_error

# In these fields `None` and `-` are what somebody wrote. Elsewhere they are gaps.
_TEXT_FIELDS = {"id", "input", "expected", "output", "tests", "pass_condition", "notes", "reason"}
_GRADER_ERROR = re.compile("(judge|grader|grading|scorer)error(message)?")
_ESTIMATE_WORDS = {"est", "estimate", "estimated"}  # as in `est_cost_usd`


class ResultReader:
    """Reads the rows of one table. Faults in them are added to `findings`."""

    def __init__(
        self,
        columns: Columns,
        rubric: Rubric | None,
        settings: SuiteSettings,
        source: Source,
        findings: Findings,
    ) -> None:
        self._columns = columns
        self._findings = findings
        self.criteria = _criterion_columns(columns, rubric)
        """For each column that holds a criterion's points, the criterion's name."""
        has_criteria = bool(self.criteria) or columns.has_any("criteria")
        rubric_labels = list(self.criteria)
        if has_criteria:
            rubric_labels.append(total_column(columns, rubric) or "")
        self.scores = find_named_scores(columns, rubric_labels, settings.scores)
        self._stated = settings.scores
        # A number that says nothing of quality may describe the item, so it is metadata too.
        read_labels = set(self.criteria)
        for score in self.scores:
            read_labels.add(score.reason_label or "")
            if score.is_graded:
                read_labels.add(score.label)
        self.metadata_labels = _metadata_columns(columns, read_labels)
        """The columns that are kept as they are."""
        in_points = (
            has_criteria or max(settings.pass_score or 0, self._highest(LONE_SCORE) or 0) > 1
        )
        number_labels = [*self.criteria, *(score.label for score in self.scores if score.is_graded)]
        self._cell_readers = CellReaders(columns, number_labels, in_points, findings)
        self._score_readers = []
        for score in self.scores:
            read = self._cell_readers.for_score(score.label, self._highest(score.name))
            if not score.is_graded:
                read = _forgiving(read)
            self._score_readers.append((score, self._within_scale(score.name, read)))
        self._field_readers = []
        for field, label in columns.labels.items():
            if field in Result.__struct_fields__:
                read = self._cell_readers.for_field(field)
                if field == "score":
                    read = self._within_scale(LONE_SCORE, read)
                self._field_readers.append((field, label, read))
        self._grader_error_labels = []
        for label in self.metadata_labels:
            if _GRADER_ERROR.fullmatch(column_names.squeezed(label)):
                self._grader_error_labels.append(label)
        cost_words = values.key_of(columns.labels.get("cost_usd", "")).split("_")
        self._is_cost_estimated = not _ESTIMATE_WORDS.isdisjoint(cost_words)
        self._warn_of_near_misses(source)

    def read(self, place: str, row: Row, number: int) -> Row:
        """One row as a result in a run file's keys. `number` is the id of last resort."""
        result: Row = {}
        for field, label, read in self._field_readers:
            value = self._read_cell(place, row, label, field, read)
            if value is not None:
                result[field] = value
        for label, name in self.criteria.items():
            points = self._read_cell(place, row, label, "criteria", self._cell_readers.read_points)
            if points is not None:
                result.setdefault("criteria", {})[name] = points
        self._read_scores(place, row, result)
        result["metadata"] = self._metadata(row, result.get("metadata", {}))
        if self._is_cost_estimated and "cost_usd" in result:
            result.setdefault("cost_estimated", True)
        self._ensure_id(result, row, place, number)

        verdict = result.pop("passed", None)
        if verdict:
            _record_verdict(result, verdict)
        if self._columns.state:
            state = find_verdict(row.get(self._columns.state))
            if state and self._columns.state in self._columns.table.hidden:
                state = state._replace(why="")
            if state:
                _record_state(result, state)
        for label in self._grader_error_labels:
            message = self._read_cell(place, row, label, "error", read_error)
            if message:  # a grade beside it only fills the cell
                result.pop("criteria", None)
                result.pop("scores", None)
                result |= grader_error(result.get("error"), message)
        return result

    def empty_scores(self, indexes: list[int], results: list[Row]) -> Counter[str]:
        """How many of some rows that ran have an empty cell for each score."""
        empty: Counter[str] = Counter()
        graded = [score for score in self.scores if score.is_graded]
        for index in indexes:
            result = results[index]
            _, row = self._columns.table.placed[index]
            if result.get("error") or result["metadata"].get("status") == "skipped":
                continue
            for score in graded:
                if score.name not in result.get("scores", ()) and score.label in row:
                    empty[score.name] += 1
            for name in self.criteria.values():
                if name not in result.get("criteria", ()):
                    empty[name] += 1
            if "scores" in self._columns.labels:
                empty.update(split_scores(result.get("scores", {})).empty)
        return empty

    def _read_scores(self, place: str, row: Row, result: Row) -> None:
        scores = {}
        for score, read in self._score_readers:
            value = self._read_cell(place, row, score.label, "scores", read)
            if value is not None:
                scores[score.name] = value
            if score.reason_label and not values.is_blank(row.get(score.reason_label)):
                result.setdefault("score_reasons", {})[score.name] = row[score.reason_label]
        if scores:
            result["scores"] = result.get("scores", {}) | scores

    def _highest(self, name: str) -> float | None:
        return self._stated.get(name, ScoreSettings()).max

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

    def _read_cell(self, place: str, row: Row, label: str, field: str, read: CellReader) -> Any:
        cell = row.get(label)
        is_text = isinstance(cell, str) and field in _TEXT_FIELDS
        if cell == "" or (not is_text and values.is_blank(cell)):
            return None
        try:
            value = read(cell)
        except (ValueError, EvalpagesError) as error:
            cause = str(error)
            if isinstance(error, UnknownOutcomeError) and field == "passed":
                cause += f"; {how_to_map(cell)}"
            self._findings.add(f"{place}, column {label}", cause)
            return None
        if label in self._columns.table.hidden and field not in self._columns.stated:
            return _without_text(field, value)
        if field in ("input", "expected") and isinstance(value, str):
            return normalize("NFC", value)
        return value

    def _metadata(self, row: Row, stated: Any) -> Row:
        """The cells that no field reads, with what the row has under `metadata`."""
        metadata = {}
        for label in self.metadata_labels:
            if row.get(label) not in (None, ""):
                metadata[label] = row[label]
        if isinstance(stated, dict):
            metadata.update(stated)
        else:
            metadata["metadata"] = stated
        return metadata

    def _ensure_id(self, result: Row, row: Row, place: str, number: int) -> None:
        has_only_input = "input" in result and sum(cell != "" for cell in row.values()) == 1
        if "id" in self._columns.labels and not has_only_input:
            if not result.get("id"):
                self._findings.add(place, f"has no id in column {self._columns.labels['id']}")
        elif "input" in result:
            result["id"] = item_ids.input_id(result["input"])
        else:
            result["id"] = str(number)

    def _warn_of_near_misses(self, source: Source) -> None:
        free = [field for field in Result.__struct_fields__ if field not in self._columns.labels]
        for label in self.metadata_labels:
            hint = suggestion(values.key_of(label), free, NEAR_MISS)
            if hint and not column_names.field_of(label):
                source.warnings.append(f"{label} is kept as metadata{hint}")


def _forgiving(read: CellReader) -> CellReader:
    """For a number that gates nothing, and stays in the metadata as it was written."""

    def read_or_skip(cell: Any) -> Any:
        try:
            return read(cell)
        except ValueError:
            return None

    return read_or_skip


def _metadata_columns(columns: Columns, read_labels: set[str]) -> list[str]:
    labels = [label for label in columns.shown_unread if label not in read_labels]
    branch = columns.labels.get("branch")
    if branch and columns.table.count_distinct(branch) > 1 and branch not in columns.table.hidden:
        labels.append(branch)  # it may describe the items, and then no run keeps it
    return labels


def _without_text(field: str, value: Any) -> Any:
    """A hidden column still decides the outcome."""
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
    """The file says that this attempt has no grade, so a 0 beside that only fills the cell."""
    for field in ("passed", "score", "scores", "criteria"):
        result.pop(field, None)
    result["metadata"].setdefault("status", said.outcome)


def _criterion_columns(columns: Columns, rubric: Rubric | None) -> dict[str, str]:
    """Columns named after the rubric's criteria, or `criteria.<name>`, with those names."""
    rubric_names = {}
    if rubric:
        for criterion in rubric.criteria:
            rubric_names[column_names.squeezed(criterion.name)] = criterion.name
    found = {}
    for label in columns.unread:
        name = re.sub(r"(?i)^criteria\.", "", label)
        key = column_names.squeezed(name).removesuffix("points")
        if key in rubric_names:
            found[label] = rubric_names[key]
        elif name != label:
            found[label] = name
    return found
