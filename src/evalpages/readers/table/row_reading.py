"""Rows as results: each cell read by its column's meaning, with faults named by place."""

import re
from collections import Counter, defaultdict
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
from evalpages.readers.shapes.rows import Row
from evalpages.readers.table import vocabulary
from evalpages.readers.table.cell_reading import UNDER_A_CENT, CellReader, CellReaders, read_error
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.doubtful_grades import total_column
from evalpages.readers.table.infer import find_named_scores
from evalpages.readers.table.own_words import how_to_map
from evalpages.readers.table.vocabulary import UnknownOutcomeError, Verdict, find_verdict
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
        self._faults: dict[int, list[tuple[str, str]]] = defaultdict(list)
        """Each row's faulty columns with the causes, to be reported in the file's order."""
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
            if _GRADER_ERROR.fullmatch(vocabulary.squeezed(label)):
                self._grader_error_labels.append(label)
        cost_words = values.key_of(columns.labels.get("cost_usd", "")).split("_")
        self._is_cost_estimated = not _ESTIMATE_WORDS.isdisjoint(cost_words)
        self._warn_of_near_misses(source)

    def read_all(self) -> list[Row]:
        """Each row as a result in a run file's keys. Cells are read by the column, for speed."""
        placed = self._columns.table.placed
        results: list[Row] = [{} for _ in placed]
        for field, label, read in self._field_readers:
            for result, value in zip(results, self._read_column(label, field, read), strict=True):
                if value is not None:
                    result[field] = value
        for label, name in self.criteria.items():
            column = self._read_column(label, "criteria", self._cell_readers.read_points)
            for result, points in zip(results, column, strict=True):
                if points is not None:
                    result.setdefault("criteria", {})[name] = points
        self._read_scores(results)
        for index, (place, row) in enumerate(placed):
            for label, cause in self._faults.get(index, ()):
                self._findings.add(f"{place}, column {label}", cause)
            self._complete(results[index], row, place, index + 1)
        for label in self._grader_error_labels:
            messages = self._read_column(label, "error", read_error)
            for result, message in zip(results, messages, strict=True):
                if message:  # a grade beside it only fills the cell
                    result.pop("criteria", None)
                    result.pop("scores", None)
                    result |= grader_error(result.get("error"), message)
        return results

    def _complete(self, result: Row, row: Row, place: str, number: int) -> None:
        """What depends on several of a row's cells. `number` is the id of last resort."""
        result["metadata"] = self._metadata(row, result.get("metadata", {}))
        if "cost_usd" in result:
            is_a_bound = row[self._columns.labels["cost_usd"]] == UNDER_A_CENT
            if self._is_cost_estimated or is_a_bound:
                result.setdefault("cost_estimated", True)
        if not result.get("id"):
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

    def _read_scores(self, results: list[Row]) -> None:
        if "scores" in self._columns.labels and self.scores:
            for result in results:
                if "scores" in result:
                    result["scores"] = (
                        result["scores"] | {}
                    )  # the file's own mapping stays as it is
        for score, read in self._score_readers:
            column = self._read_column(score.label, "scores", read)
            for result, value in zip(results, column, strict=True):
                if value is not None:
                    result.setdefault("scores", {})[score.name] = value
            if score.reason_label:
                reasons = self._columns.table.cells(score.reason_label)
                for result, reason in zip(results, reasons, strict=True):
                    if not values.is_blank(reason):
                        result.setdefault("score_reasons", {})[score.name] = reason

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

    def _read_column(self, label: str, field: str, read: CellReader) -> list[Any]:
        """Each cell's value, with None for a gap or a fault."""
        column = []
        known: dict[str | bool, Any] = {}  # most columns repeat a few values
        for index, cell in enumerate(self._columns.table.cells(label)):
            is_repeatable = type(cell) in (str, bool)  # not numbers, since 1 equals True
            if is_repeatable and cell in known:
                column.append(known[cell])
                continue
            try:
                value = self._read_cell(cell, label, field, read)
            except (ValueError, EvalpagesError) as error:
                cause = str(error)
                if isinstance(error, UnknownOutcomeError) and field == "passed":
                    cause += f"; {how_to_map(cell)}"
                self._faults[index].append((label, cause))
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
            self._findings.add(place, f"has no id in column {self._columns.labels['id']}")
        elif self._columns.document and "input" in result:
            document = values.text(row.get(self._columns.document, ""))
            result["id"] = item_ids.input_id(f"{document}: {values.text(result['input'])}")
        elif "input" in result:
            result["id"] = item_ids.input_id(result["input"])
        else:
            result["id"] = str(number)

    def _warn_of_near_misses(self, source: Source) -> None:
        free = [field for field in Result.__struct_fields__ if field not in self._columns.labels]
        for label in self.metadata_labels:
            hint = suggestion(values.key_of(label), free, NEAR_MISS)
            if hint and not vocabulary.field_of(label):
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
            rubric_names[vocabulary.squeezed(criterion.name)] = criterion.name
    found = {}
    for label in columns.unread:
        name = re.sub(r"(?i)^criteria\.", "", label)
        key = vocabulary.squeezed(name).removesuffix("points")
        if key in rubric_names:
            found[label] = rubric_names[key]
        elif name != label:
            found[label] = name
    return found
