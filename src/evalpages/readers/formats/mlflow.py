"""MLflow: `eval_results_table.json`, or an evaluation's table saved with pandas."""

from collections import defaultdict
from itertools import chain
from statistics import fmean

from evalpages.parsing import values
from evalpages.readers import data_frames, score_scales, scorecards
from evalpages.readers.data_frames import filled, first_filled, sole_value, unpacked
from evalpages.readers.fields import Row, dig, recorded
from evalpages.readers.remarks import Output
from evalpages.readers.source import Source

_JUDGED = ("answer_correctness", "answer_similarity", "answer_relevance")
_JUDGED_WITH_CONTEXT = ("faithfulness", "relevance")
_SCALES: dict[str, Row] = {
    **{f"{name}/v1": score_scales.ONE_TO_FIVE for name in _JUDGED + _JUDGED_WITH_CONTEXT},
    "toxicity/v1": score_scales.SHARE_OF_HARM,
    # How hard a text is to read, which is right or wrong only for its audience.
    "flesch_kincaid_grade_level/v1": score_scales.NO_DIRECTION,
    "ari_grade_level/v1": score_scales.NO_DIRECTION,
}
_SHARES = ("rouge", "bleu", "exact_match", "precision_at_", "recall_at_", "ndcg_at_")
# The scorers for which "yes" is a pass, where the name does not say so: MLflow's own, and those
# that it wraps of DeepEval, Guardrails, ADK and TruLens. "yes" for Toxicity means there is none.
_YES_PASSES = (
    *("retrieval_sufficiency", "guidelines", "expectations_guidelines", "relevance_to_query"),
    *("conversational_safety", "conversational_guidelines", "conversational_tool_call_efficiency"),
    *("conversational_role_adherence", "conversation_completeness", "knowledge_retention"),
    *("equivalence", "summarization", "pii_detection", "response_length"),
    *("Bias", "Toxicity", "Hallucination", "NonAdvice", "Misuse", "PIILeakage", "RoleViolation"),
    *("Summarization", "PromptAlignment", "PatternMatch", "KnowledgeRetention", "ToolUse"),
    *("StepEfficiency", "PlanAdherence", "PlanQuality", "TurnRelevancy", "RoleAdherence"),
    *("TopicAdherence", "ConversationCompleteness", "ToxicLanguage", "NSFWText", "DetectPII"),
    *("DetectJailbreak", "SecretsPresent", "GibberishText", "ToolTrajectory", "ResponseEvaluation"),
    *("logical_consistency", "execution_efficiency", "plan_adherence", "plan_quality"),
    *("tool_selection", "tool_calling"),
)
# The scorers that it wraps of Phoenix answer in words: the one that passes, and the one that fails.
_PHOENIX_WORDS = {
    "Hallucination": ("factual", "hallucinated"),
    "Toxicity": ("non-toxic", "toxic"),
    "Relevance": ("relevant", "unrelated"),
    "QA": ("correct", "incorrect"),
    "Summarization": ("good", "bad"),
}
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
    rows = data_frames.rows(source)
    assessments = [_assessments(row) for row in rows]
    expectations = set()
    for each in chain.from_iterable(assessments):
        if each.get("expectation"):
            expectations.add(f"{each.get('assessment_name')}/value")
    results = []
    for row, its_assessments in zip(rows, assessments, strict=True):
        results.append(_result(row | _mean_feedback(its_assessments, row), expectations))
    yield from data_frames.name_items(results)
    scales = score_scales.of_scorecards(results, lambda name: _scale(name, rows))
    yield {"suite": source.folder_suite, "scores": scales, "results": results}


def _assessments(row: Row) -> list[Row]:
    listed = unpacked(row.get("assessments"))
    if not isinstance(listed, list):
        return []
    return [each for each in listed if isinstance(each, dict) and each.get("valid") is not False]


def _mean_feedback(assessments: list[Row], row: Row) -> Row:
    """The mean of each scorer that judged several passages. Its column keeps only the last."""
    given = defaultdict(list)
    for each in assessments:
        score = scorecards.score_of(dig(each, "feedback", "value"))
        if score is not None:
            given[f"{each.get('assessment_name')}/value"].append(score)
    return {column: fmean(each) for column, each in given.items() if each[1:] and column in row}


def _result(row: Row, expectations: set[str]) -> Row:
    card = scorecards.Scorecard()
    for column, value in row.items():
        name, _, ending = column.rpartition("/")
        # What a dataset expects is listed among the scorers' values.
        is_expected = column in expectations or name.startswith("expected_")
        if not name or ending not in ("score", "value") or is_expected:
            continue
        if value in _PHOENIX_WORDS.get(name, ()):
            value = value == _PHOENIX_WORDS[name][0]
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


def _scale(name: str, rows: list[Row]) -> Row | None:
    if name.startswith(_SHARES):
        return score_scales.SHARE
    # A scorer of the user's own may have such a name, and give a number or true and false.
    words = _PHOENIX_WORDS.get(name, ()) + (("yes", "no") if name in _YES_PASSES else ())
    if any(row.get(f"{name}/value") in words for row in rows):
        return score_scales.SHARE
    return _SCALES.get(name)
