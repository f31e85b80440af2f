"""OpenTelemetry traces. Each is an attempt, graded by its evaluations or by a table beside it."""

import glob
from collections import Counter, defaultdict
from datetime import UTC, datetime
from statistics import fmean

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice, NoticeKind
from evalpages.model.text import first_few
from evalpages.parsing import values
from evalpages.readers import item_ids, score_scales, scorecards
from evalpages.readers.fields import Row, present
from evalpages.readers.formats.otlp import conventions
from evalpages.readers.formats.otlp.attempts import Attempt
from evalpages.readers.formats.otlp.spans import (
    NANOSECONDS,
    Span,
    holds_spans,
    logs_in,
    spans_in,
    traces_of,
)
from evalpages.readers.formats.otlp.verdict_tables import (
    Verdicts,
    are_of_two_days,
    tables_beside,
    trace_files_beside,
)
from evalpages.readers.remarks import Claim, Explanation, FileWarning, Output, Remarking
from evalpages.readers.source import Source
from evalpages.readers.table import table_reader, vocabulary
from evalpages.readers.table.table import Table

# A `yes` or a `true` may answer "is it toxic?", so it is only a score.
_VERDICT_LABELS = {
    **dict.fromkeys(("pass", "passed", "correct"), True),
    **dict.fromkeys(("fail", "failed", "incorrect"), False),
}
_NAMED = 5  # as many as a notice can list and still be read
_TRACE_ID = "trace_id"


def matches(source: Source) -> bool:
    """Whether the file holds spans."""
    return holds_spans(source)


def read(source: Source) -> Output:
    """One run of the file's traces, or the runs of the table that grades them."""
    spans = list(spans_in(source))
    logs = list(logs_in(source))
    verdicts = yield from _verdicts(source, spans, bool(_evaluations(spans, logs)))
    if verdicts:
        yield Claim(glob.escape(verdicts.source.path.name))
        verdicts, others = _with_other_files(source, verdicts, spans)
        for other in others:
            if other.path < source.path:
                return  # the first of the files gives the run
            yield Claim(glob.escape(other.path.name))
            yield Explanation(f"The traces in {other.path.name} are part of this run.")
            spans += spans_in(other)
            logs += logs_in(other)
    traces = _Traces(spans, logs, set(verdicts.trace_ids if verdicts else ()))
    if verdicts:
        runs = yield from _joined(verdicts, traces)
    else:
        runs = [{"results": list(traces.results.values())}]
    for run in runs:
        yield from _name_items(run["results"], is_numbered=verdicts is None)
        yield traces.completed(run, source)


def _evaluations(spans: list[Span], logs: list[Span]) -> dict[str, list[Row]]:
    """The evaluations of each trace. One made later links to it, or names a response in it."""
    distinct = {(span.trace_id, span.id): span for span in spans}.values()
    responses = {}
    for span in distinct:
        if conventions.kind_of(span) == conventions.MODEL:
            responses[span.get("gen_ai.response.id")] = span.trace_id
    responses.pop(None, None)
    of_systems = {span.trace_id for span in distinct if conventions.is_system_work(span)}
    by_trace = defaultdict(list)
    for record in (*distinct, *logs):
        for evaluation in conventions.evaluations(record):
            target = record.trace_id
            if len(record.linked_traces) == 1 and not conventions.is_system_work(record):
                target = record.linked_traces[0]
            elif target not in of_systems:
                target = responses.get(evaluation.get("response"), target)
            by_trace[target].append(evaluation)
    return by_trace


def _scorecard(evaluations: list[Row]) -> scorecards.Scorecard:
    card = scorecards.Scorecard()
    numbers = defaultdict(list)
    for evaluation in evaluations:
        name = values.text(evaluation.get("name") or "evaluation")
        label, reason = evaluation.get("label"), evaluation.get("explanation")
        if evaluation.get("error"):
            card.crash(name, reason or evaluation["error"])
            continue
        passed = _VERDICT_LABELS.get(str(label).strip().lower())
        if passed is not None:
            card.decide(name, passed, reason)
        stated = map(scorecards.score_of, (evaluation.get("score"), passed, label))
        number = next((each for each in stated if each is not None), None)
        if number is None:
            card.add(name, label)
        else:
            numbers[name].append(number)
            card.add(name, fmean(numbers[name]), reason)
    return card


class _Traces:
    """A file's attempts and their results, by trace id."""

    def __init__(self, spans: list[Span], logs: list[Span], in_table: set[str]) -> None:
        evaluations = _evaluations(spans, logs)
        self.attempts: dict[str, Attempt] = {}
        for trace in traces_of(spans):
            attempt = Attempt(trace)
            is_graded = trace.id in in_table or trace.id in evaluations
            if attempt.is_of_a_system or (is_graded and attempt.own):
                self.attempts[trace.id] = attempt
        if not self.attempts:
            raise EvalpagesError(
                "holds OpenTelemetry spans, but none with the GenAI or OpenInference attributes "
                "of a model, a tool or an agent"
            )
        self.graded_but_absent = [each for each in evaluations if each not in self.attempts]
        self.results: dict[str, Row] = {}
        for trace_id, attempt in self.attempts.items():
            result = attempt.result()
            result |= _scorecard(evaluations.get(trace_id, [])).outcome(result.get("error"))
            result["metadata"][_TRACE_ID] = trace_id
            self.results[trace_id] = result

    def completed(self, run: Row, source: Source) -> Row:
        """The run, with the facts and the notices that its traces give."""
        trace_ids = [result["metadata"].get(_TRACE_ID) for result in run["results"]]
        attempts = [self.attempts[each] for each in trace_ids if each in self.attempts]
        models = Counter(filter(None, (attempt.first_model for attempt in attempts)))
        facts: Row = {
            "suite": source.folder_suite,
            "model": max(models, key=models.__getitem__, default=None),
        }
        first = min(attempts, key=lambda attempt: attempt.start_ns, default=None)
        if first and first.start_ns:
            facts["date"] = datetime.fromtimestamp(first.start_ns // NANOSECONDS, UTC)
        run = facts | {key: value for key, value in run.items() if value}
        if first and "id" not in run:
            run["id"] = item_ids.run_id(run.get("date"), run["suite"], first.trace.id)
        for result in run["results"]:
            used = {use["model"] for use in result.get("model_uses", ())}
            if used <= {run["model"] or "unknown"}:
                result.pop("model_uses", None)
        broken = [attempt.trace.id for attempt in attempts if attempt.trace.lacks_parents]
        run["notices"] = [
            *run.get("notices", ()),
            *_notice_naming(
                "Spans whose parent is not in the file hang from the root", "trace", broken
            ),
            *_notice_naming(
                "Evaluations whose trace is not in the file are left out",
                "trace",
                [each or "unknown" for each in self.graded_but_absent],
                "missing_results",
            ),
        ]
        run["scores"] = score_scales.of_scorecards(run["results"]) | run.get("scores", {})
        return run


def _notice_naming(
    sentence: str, noun: str, names: list[str], kind: NoticeKind = "note"
) -> list[Notice]:
    if not names:
        return []
    listed = first_few([f"{noun} {name}".strip() for name in names], _NAMED)
    return [Notice(kind, f"{sentence}: {listed}.")]


def _name_items(results: list[Row], is_numbered: bool) -> list[FileWarning]:
    """Give each result an id from its input, since a trace's own id is new in every run."""
    warnings = []
    for number, result in enumerate(results, 1):
        if "id" in result:
            continue
        if result.get("input") is not None:
            result["id"] = item_ids.input_id(result["input"])
        elif is_numbered:
            result["id"] = str(number)
            text = (
                "traces record no input, so items are numbered and runs are compared by their "
                "order; name the items in a table beside the file, with `trace_id` and `id`"
            )
            warnings = [FileWarning(text)]
        else:
            result["id"] = f"trace {result['metadata'][_TRACE_ID]}"
    return warnings


def _verdicts(source: Source, spans: list[Span], is_graded: bool) -> Remarking[Verdicts | None]:
    """The table that names some of the file's traces."""
    trace_ids = {span.trace_id for span in spans}
    strangers = []
    for tables in tables_beside(source):
        own = [each for each in tables if not trace_ids.isdisjoint(each.trace_ids)]
        if len(own) > 1:
            names = " and ".join(each.source.path.name for each in own)
            raise EvalpagesError(f"has its traces graded in {names}; join those into one table")
        if own:
            return own[0]
        strangers += tables
    if strangers and not is_graded:
        name = strangers[-1].source.path.name
        yield FileWarning(f"has no grades: none of its trace ids is in a table such as {name}")
    return None


def _with_other_files(
    source: Source, verdicts: Verdicts, spans: list[Span]
) -> tuple[Verdicts, list[Source]]:
    """The table without the rows of other days' files, and this day's files that it also grades."""
    missing = set(verdicts.trace_ids) - {span.trace_id for span in spans} - {""}
    if not missing:
        return verdicts, []
    others = []
    of_other_days: set[str] = set()
    for other in trace_files_beside(source):
        shared = missing & {span.trace_id for span in spans_in(other)}
        if are_of_two_days(source, other):
            of_other_days |= shared
        elif shared:
            others.append(other)
            if other.path < source.path:
                break
    kept = [index for index, each in enumerate(verdicts.trace_ids) if each not in of_other_days]
    trace_ids = [verdicts.trace_ids[index] for index in kept]
    return verdicts._replace(table=verdicts.table.part(kept), trace_ids=trace_ids), others


def _joined(verdicts: Verdicts, traces: _Traces) -> Remarking[list[Row]]:
    """The table's runs, each row with what its trace adds. Where both speak, the table wins."""
    name = verdicts.source.path.name
    yield Explanation(f"The grades are from {name}, joined by {verdicts.label}.")
    runs = []
    try:
        for found in table_reader.read_table(_with_inputs(verdicts, traces), verdicts.source):
            if isinstance(found, dict):
                runs.append(found)
            else:
                yield found
    except EvalpagesError as error:
        raise error.in_file(verdicts.source.path) from None
    for run in runs:
        lone_rows = []
        for result in run["results"]:
            index = int(result["metadata"].pop(_TRACE_ID).removeprefix("row "))
            traced = traces.results.get(verdicts.trace_ids[index])
            if traced:
                _add_trace(result, traced)
            else:
                lone_rows.append(verdicts.table.placed[index][0])
        sentence = f"Rows of {name} whose trace was not found count without one"
        run["notices"] = [*run.get("notices", ()), *_notice_naming(sentence, "", lone_rows)]
    in_table = set(verdicts.trace_ids)
    lone = [trace_id for trace_id in traces.results if trace_id not in in_table]
    if len(runs) == 1:
        runs[0]["results"] += [traces.results[trace_id] for trace_id in lone]
    fate = "have no grade from it" if len(runs) == 1 else "are in none of its runs"
    for run in runs:
        run["notices"] += _notice_naming(f"Traces with no row in {name} {fate}", "trace", lone)
    return runs


def _with_inputs(verdicts: Verdicts, traces: _Traces) -> Table:
    """The table with the traces' inputs, which name its items if nothing else does.

    In place of its trace's id each row has its index, by which its result is known again.
    """
    table = verdicts.table
    has_inputs = vocabulary.names_any(table.labels, "input")
    places: dict[str, str] = {}
    rows = []
    for index, ((place, row), trace_id) in enumerate(
        zip(table.placed, verdicts.trace_ids, strict=True)
    ):
        if trace_id in places:
            cause = f"has the same {verdicts.label} on {places[trace_id]} and {place}"
            raise EvalpagesError(f"{cause}; give each trace one row, with a column for each grade")
        if trace_id:
            places[trace_id] = place
        cells = {label: cell for label, cell in row.items() if label != verdicts.label}
        asked = traces.results.get(trace_id, {}).get("input")
        if asked is not None and not has_inputs:
            cells["input"] = values.text(asked)
        rows.append(cells | {_TRACE_ID: f"row {index}"})
    return table.with_rows(rows)


def _add_trace(result: Row, traced: Row) -> None:
    stated = present(result)
    if "passed" in stated or "score" in stated:  # the table's grade replaces the evaluations'
        replaced = ["passed", "score", "reason", "layer"]
        if "layer" in traced:  # so the error is an evaluator's
            replaced.append("error")
        traced = {key: value for key, value in traced.items() if key not in replaced}
    result |= traced | stated
    for key in ("scores", "score_reasons", "metadata"):
        result[key] = traced[key] | stated.get(key, {})
