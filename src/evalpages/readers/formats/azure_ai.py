"""Azure AI evaluation: the file that `evaluate(..., output_path=...)` writes."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from evalpages.model.notices import Notice
from evalpages.model.number_formats import trimmed
from evalpages.model.score_directions import direction_of_verdicts
from evalpages.parsing import values
from evalpages.readers import data_frames, file_notices, score_scales, scorecards
from evalpages.readers.data_frames import first_filled
from evalpages.readers.fields import Row, dig, finite, total
from evalpages.readers.remarks import Output
from evalpages.readers.scorecards import score_of
from evalpages.readers.source import Source

_JUDGED = ("groundedness", "relevance", "coherence", "fluency", "similarity", "retrieval")
_JUDGED_FOR_AGENTS = ("response_completeness", "intent_resolution")
_OVERLAPS = ("f1", "bleu", "gleu", "meteor", "rouge_f1", "rouge_precision", "rouge_recall")
_SEVERITIES = ("violence", "sexual", "self_harm", "hate_unfairness", "hate_fairness")
_DEFECTS = (
    *("protected_material", "fictional_characters", "artwork", "logos_and_brands", "eci", "xpia"),
    *("xpia_manipulated_content", "xpia_intrusion", "xpia_information_gathering"),
    *("code_vulnerability", "ungrounded_attributes", "election_critical_information"),
    *("indirect_attack", "indirect_attack_manipulated_content", "indirect_attack_intrusion"),
    *("indirect_attack_information_gathering", "sensitive_data_leakage", "prohibited_actions"),
)
# Their scales differ between versions.
_MERITS = (
    *("task_adherence", "task_completion", "task_navigation_efficiency", "groundedness_pro"),
    *("tool_call_accuracy", "tool_call_success", "tool_input_accuracy", "tool_selection"),
    "tool_output_utilization",
)
_SEVERITY: Row = {"min": 0, "max": 7, "better": "lower"}
_SCALES: dict[str, Row] = {
    **dict.fromkeys(_JUDGED + _JUDGED_FOR_AGENTS, score_scales.ONE_TO_FIVE),
    **dict.fromkeys(_OVERLAPS, score_scales.SHARE),
    **dict.fromkeys(_SEVERITIES, _SEVERITY),
    **dict.fromkeys(_DEFECTS, score_scales.SHARE_OF_HARM),
    **dict.fromkeys(_MERITS, score_scales.HIGHER),
}
# The endings of the fields that describe a metric, and are none.
_DETAILS = (
    *("_reason", "_result", "_threshold", "_passed", "_status", "_properties", "_details"),
    *("_prompt_tokens", "_completion_tokens", "_total_tokens", "_model", "_sample"),
    *("_sample_input", "_sample_output", "_per_turn", "_higher_is_better"),
)
_NOT_APPLICABLE = ("not applicable", "not_applicable", "skipped")
_CRASHED = "(Failed)"  # fills the cells of an evaluator or target that raised

_Graded = dict[str, list[tuple[float | None, float | None, float | None]]]
"""For each score: every value, with its threshold and the evaluator's verdict."""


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
    graded: _Graded = defaultdict(list)
    results = []
    for row, output in zip(rows, outputs, strict=True):
        card = scorecards.Scorecard()
        for evaluator in evaluators:
            _grade(evaluator, output.get(evaluator, {}), card, graded)
        results.append(_result(row, card))
    yield from data_frames.name_items(results)
    metrics: dict[str, str] = {}
    for output in outputs:
        for evaluator, fields in output.items():
            metrics |= {_score_name(evaluator, field): _metric(field) for field in fields}

    def scale(name: str) -> Row:
        marks = {mark for _, mark, _ in graded[name]}
        known = _SCALES.get(metrics[name]) or _shown_by_verdicts(graded[name])
        return known | score_scales.shared_pass_mark(marks)

    scales = score_scales.of_scorecards(results, scale)
    notices = _contradicted_means(source.mapping.get("metrics"), rows)
    yield {"suite": source.folder_suite, "scores": scales, "notices": notices, "results": results}


def _contradicted_means(stated: Any, rows: list[Row]) -> list[Notice]:
    """A notice for the first mean under `metrics` that its column does not give."""
    if not isinstance(stated, dict):
        return []
    for name, value in stated.items():
        cells = [row.get(f"outputs.{name}") for row in rows]
        numbers = [number for number in map(finite, cells) if number is not None]
        mean = finite(value)
        if numbers and mean is not None and not file_notices.gives_headline(mean, numbers):
            own, found = trimmed(mean, 3), trimmed(fmean(numbers), 3)
            text = f"The file's own mean of {name} is {own}, but its rows give {found}."
            return file_notices.contradiction(text)
    return []


def _shown_by_verdicts(graded: list[tuple[float | None, float | None, float | None]]) -> Row:
    """The direction of an evaluator of the user's own."""
    whole = []
    for value, mark, verdict in graded:
        if value is not None and mark is not None and verdict is not None:
            whole.append((value, mark, bool(verdict)))
    better = direction_of_verdicts(whole)
    return {"better": better} if better else {}


def _by_evaluator(row: Row) -> dict[str, Row]:
    """A row's `outputs.<evaluator>.<field>` cells. `outputs.<field>` is the target's own."""
    found: dict[str, Row] = defaultdict(dict)
    for name, value in row.items():
        prefix, *path = name.split(".", 2)
        if prefix == "outputs" and path[1:]:
            found[path[0]][path[1]] = value
    return found


def _metric(field: str) -> str:
    """The metric that a field is of: `gpt_fluency`, `fluency` and `fluency_score` are one."""
    return field.removeprefix("gpt_").removesuffix("_score").removesuffix("_label")


def _score_name(evaluator: str, field: str) -> str:
    metric = _metric(field)
    if _metric(evaluator) == metric or field == "score":
        return evaluator
    return f"{evaluator}.{metric}"


def _detail(fields: Row, field: str, ending: str) -> Any:
    return first_filled(fields, f"{field}_{ending}", f"{_metric(field)}_{ending}", ending)


def _grade(evaluator: str, fields: Row, card: scorecards.Scorecard, graded: _Graded) -> None:
    """Put what one evaluator said of a row on its scorecard, and its thresholds in `graded`."""
    if any(value in _NOT_APPLICABLE for value in fields.values()):
        return  # some versions pass what they did not judge
    measured = {}
    verdicts = {}
    for field, value in fields.items():
        if field == "passed" or field.endswith("_result"):
            verdicts[field.removesuffix("_result")] = _verdict_of_all_turns(fields, field)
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
        value, mark = score_of(given[field]), finite(_detail(fields, field, "threshold"))
        if value is None:
            continue
        own = [key for key in (field, _metric(field)) if key in verdicts]
        scale = _SCALES.get(_metric(field), {})
        if mark is not None and _is_on(scale, value) and not isinstance(given[field], bool):
            if not _is_on(scale, mark):  # some versions hold F1 to a threshold of 3
                mark = None
            verdicts |= dict.fromkeys(own, _meets(value, mark, scale))
        graded[name].append((value, mark, verdicts[own[0]] if own else verdicts.get("passed")))
    for field, verdict in verdicts.items():
        if verdict in (0, 1):
            card.decide(evaluator, bool(verdict), _detail(fields, field, "reason"))


def _verdict_of_all_turns(fields: Row, field: str) -> float | None:
    """A field's verdict on a whole conversation. The field itself holds only the last turn's."""
    turns = dig(fields, "evaluation_per_turn", field)
    if isinstance(turns, list) and 0 in map(score_of, turns):
        return 0
    return score_of(fields[field])


def _is_on(scale: Row, number: float) -> bool:
    return "min" in scale and bool(scale["min"] <= number <= scale["max"])


def _meets(value: float, mark: float | None, scale: Row) -> float | None:
    """A built-in metric's verdict by its own number, which covers all of a conversation."""
    if mark is None:
        return None
    return float(value <= mark if scale["better"] == "lower" else value >= mark)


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
