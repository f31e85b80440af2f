"""MLflow: `eval_results_table.json`, or an evaluation's table saved with pandas."""

from evalpages.parsing import values
from evalpages.readers import data_frames, scorecards
from evalpages.readers.data_frames import filled, first_filled, sole_value, unpacked
from evalpages.readers.fields import Row, recorded
from evalpages.readers.interface import Source
from evalpages.readers.remarks import Output

_JUDGED = ("answer_correctness", "answer_similarity", "answer_relevance")
_JUDGED_WITH_CONTEXT = ("faithfulness", "relevance")
_SCALES: dict[str, Row] = {
    **{f"{name}/v1": scorecards.ONE_TO_FIVE for name in _JUDGED + _JUDGED_WITH_CONTEXT},
    "toxicity/v1": scorecards.SHARE_OF_HARM,
    # How hard a text is to read, which is right or wrong only for its audience.
    "flesch_kincaid_grade_level/v1": scorecards.NO_DIRECTION,
    "ari_grade_level/v1": scorecards.NO_DIRECTION,
}
_SHARES = ("rouge", "bleu", "exact_match", "precision_at_", "recall_at_", "ndcg_at_")
_EXPECTED = ("ground_truth", "targets", "target", "expectations", "expected_response/value")


def matches(source: Source) -> bool:
    """Whether a column is a metric's `/score` or a scorer's `/value`."""
    names = data_frames.labels(source)
    has_fields = not {"inputs", "outputs", "request", "trace_id"}.isdisjoint(names)
    for name in names:
        if name.endswith("/v1/score") or (has_fields and name.endswith(("/score", "/value"))):
            return not data_frames.has_chosen_column(source, names)
    return False


def read(source: Source) -> Output:
    """The table's one run, which has scores and no verdicts."""
    results = [_result(row) for row in data_frames.rows(source)]
    yield from data_frames.name_items(results)
    scales = scorecards.scales(results, _scale)
    yield {"suite": source.folder_suite, "scores": scales, "results": results}


def _result(row: Row) -> Row:
    card = scorecards.Scorecard()
    for column, value in row.items():
        name, _, ending = column.rpartition("/")
        # What a dataset expects is listed among the scorers' values.
        if not name or ending not in ("score", "value") or name.startswith("expected_"):
            continue
        reason = first_filled(row, f"{name}/justification", f"{name}/rationale")
        error = filled(row.get(f"{name}/error_message"))
        # A judge that fails leaves its error where the justification would be.
        if error or (values.is_blank(value) and ending == "score" and reason):
            card.crash(name, error or reason)
        else:
            card.add(name, value, reason)
    error = filled(row.get("error_message"))
    if row.get("state") == "ERROR":
        error = error or "The trace ended in an error."
    asked = first_filled(row, "inputs", "request", "question", "questions", "query")
    contexts = first_filled(row, "context", "retrieved_context", "source_documents")
    return card.outcome(error) | {
        "id": first_filled(row, "id"),
        "input": sole_value(unpacked(asked)),
        "output": first_filled(row, "outputs", "response", "predictions", "answer", "result"),
        "expected": first_filled(row, *_EXPECTED),
        "contexts": data_frames.passages(contexts),
        "latency_s": _latency(row),
        "output_tokens": recorded(row.get("token_count")),
    }


def _latency(row: Row) -> float | None:
    milliseconds = recorded(row.get("execution_duration"))
    if milliseconds:
        return milliseconds / 1000
    return recorded(row.get("latency"))


def _scale(name: str) -> Row | None:
    if name.startswith(_SHARES):
        return scorecards.SHARE
    return _SCALES.get(name)
