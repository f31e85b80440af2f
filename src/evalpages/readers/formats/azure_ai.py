"""Azure AI evaluation: the file that `evaluate(..., output_path=...)` writes."""

from collections import defaultdict
from typing import Any

from evalpages.parsing import values
from evalpages.readers import data_frames, scorecards
from evalpages.readers.data_frames import first_filled
from evalpages.readers.fields import Row, dig, finite, total
from evalpages.readers.interface import Source
from evalpages.readers.remarks import (
    Output,
)
from evalpages.readers.scorecards import score_of

_JUDGED = ("groundedness", "relevance", "coherence", "fluency", "similarity", "retrieval")
_JUDGED_FOR_AGENTS = ("response_completeness", "intent_resolution")
_OVERLAPS = ("f1", "bleu", "gleu", "meteor", "rouge_f1", "rouge_precision", "rouge_recall")
_SEVERITIES = ("violence", "sexual", "self_harm", "hate_unfairness", "hate_fairness")
_DEFECTS = (
    *("protected_material", "fictional_characters", "artwork", "logos_and_brands", "eci", "xpia"),
    *("xpia_manipulated_content", "xpia_intrusion", "xpia_information_gathering"),
    *("code_vulnerability", "ungrounded_attributes"),
)
_SEVERITY: Row = {"min": 0, "max": 7, "better": "lower"}
_SCALES: dict[str, Row] = {
    **dict.fromkeys(_JUDGED + _JUDGED_FOR_AGENTS, scorecards.ONE_TO_FIVE),
    **dict.fromkeys(_OVERLAPS, scorecards.SHARE),
    **dict.fromkeys(_SEVERITIES, _SEVERITY),
    **dict.fromkeys(_DEFECTS, scorecards.SHARE_OF_HARM),
}
# The endings of the fields that describe a metric, and are none.
_DETAILS = (
    *("_reason", "_result", "_threshold", "_passed", "_status", "_properties", "_details"),
    *("_prompt_tokens", "_completion_tokens", "_total_tokens", "_model", "_sample"),
    *("_sample_input", "_sample_output", "_per_turn"),
)
_NOT_APPLICABLE = ("not applicable", "not_applicable", "skipped")
_CRASHED = "(Failed)"  # fills the cells of an evaluator or target that raised


def matches(source: Source) -> bool:
    """Whether the file has `rows` of `inputs.*` columns."""
    first = dig(source.mapping, "rows", 0)
    return isinstance(first, dict) and any(str(name).startswith("inputs.") for name in first)


def read(source: Source) -> Output:
    """The file's one run."""
    rows = source.mapping["rows"]
    outputs = [_by_evaluator(row) for row in rows]
    evaluators: dict[str, None] = {}
    for output in outputs:
        evaluators |= dict.fromkeys(output)
    thresholds: dict[str, set[float | None]] = defaultdict(set)
    results = []
    for row, output in zip(rows, outputs, strict=True):
        card = scorecards.Scorecard()
        for evaluator in evaluators:
            _grade(evaluator, output.get(evaluator, {}), card, thresholds)
        results.append(_result(row, card))
    yield from data_frames.name_items(results)
    metrics: dict[str, str] = {}
    for output in outputs:
        for evaluator, fields in output.items():
            metrics |= {_score_name(evaluator, field): _metric(field) for field in fields}

    def scale(name: str) -> Row:
        return _SCALES.get(metrics[name], {}) | scorecards.pass_mark(thresholds[name])

    scales = scorecards.scales(results, scale)
    yield {"suite": source.folder_suite, "scores": scales, "results": results}


def _by_evaluator(row: Row) -> dict[str, Row]:
    """The `outputs.<evaluator>.<field>` cells. `outputs.<field>` is the target's own."""
    found: dict[str, Row] = defaultdict(dict)
    for name, value in row.items():
        prefix, *path = name.split(".", 2)
        if prefix == "outputs" and path[1:]:
            found[path[0]][path[1]] = value
    return found


def _metric(field: str) -> str:
    """`gpt_fluency`, `fluency` and `fluency_score` are one metric."""
    return field.removeprefix("gpt_").removesuffix("_score").removesuffix("_label")


def _score_name(evaluator: str, field: str) -> str:
    metric = _metric(field)
    if _metric(evaluator) == metric or field == "score":
        return evaluator
    return f"{evaluator}.{metric}"


def _detail(fields: Row, field: str, ending: str) -> Any:
    return first_filled(fields, f"{field}_{ending}", f"{_metric(field)}_{ending}", ending)


def _grade(
    evaluator: str,
    fields: Row,
    card: scorecards.Scorecard,
    thresholds: dict[str, set[float | None]],
) -> None:
    if any(value in _NOT_APPLICABLE for value in fields.values()):
        return  # some versions pass what they did not judge
    measured = {}
    verdicts = {}
    for field, value in fields.items():
        if field == "passed" or field.endswith("_result"):
            verdicts[field.removesuffix("_result")] = score_of(value)
        elif not f"_{field}".endswith(_DETAILS):
            measured[field] = value
    given = {}
    for field, value in measured.items():
        if not values.is_blank(value) and value != _CRASHED:
            given[field] = value
    reason = _detail(fields, next(iter(measured), evaluator), "reason")
    has_only_verdict = not measured and any(each is not None for each in verdicts.values())
    if not given and not has_only_verdict:
        card.crash(evaluator, reason)  # its "fail" for a missing score is no verdict
        return
    # `fluency` comes after its old copy, `gpt_fluency`, and wins.
    for field in sorted(given, key=lambda name: not name.startswith("gpt_")):
        name = _score_name(evaluator, field)
        card.add(name, given[field], _detail(fields, field, "reason"))
        thresholds[name].add(finite(_detail(fields, field, "threshold")))
    for field, verdict in verdicts.items():
        if verdict in (0, 1):
            card.decide(evaluator, bool(verdict), _detail(fields, field, "reason"))


def _result(row: Row, card: scorecards.Scorecard) -> Row:
    output = first_filled(row, "outputs.response", "outputs.answer")
    error = "The target raised an error." if output == _CRASHED else None
    asked = ("inputs.query", "inputs.question", "inputs.conversation")
    return card.outcome(error) | {
        "id": first_filled(row, "inputs.id"),
        "input": first_filled(row, *asked),
        "output": output or first_filled(row, "inputs.response", "inputs.answer"),
        "expected": first_filled(row, "inputs.ground_truth"),
        "contexts": data_frames.passages(first_filled(row, "outputs.context", "inputs.context")),
        "judge_input_tokens": _judge_tokens(row, "prompt_tokens"),
        "judge_output_tokens": _judge_tokens(row, "completion_tokens"),
    }


def _judge_tokens(row: Row, kind: str) -> float | None:
    counts = []
    for fields in _by_evaluator(row).values():
        for field, value in fields.items():
            if field.endswith(f"_{kind}"):
                counts.append(score_of(value))
            elif field.endswith("_properties"):
                counts.append(score_of(dig(value, kind)))
    return total(counts)
