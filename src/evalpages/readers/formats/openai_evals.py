"""OpenAI evals: JSON Lines of a spec, a final report and events."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.readers import chat, file_notices, item_ids, score_scales, scorecards
from evalpages.readers.fields import (
    Row,
    dig,
    finite,
    has_keys,
    one_or_all,
    paragraphs,
    token_totals,
)
from evalpages.readers.remarks import Explanation, Output
from evalpages.readers.source import Source

# The judge's choice when its reply names none of the choices.
_UNPARSED = "__invalid__"

_Events = dict[str, list[Row]]
"""One sample's event data, by type."""


def matches(source: Source) -> bool:
    """Whether the file's first line is an eval's spec."""
    return has_keys(source.first_row.get("spec"), "eval_name")


def read(source: Source) -> Output:
    """The log's one run, with a result for each sample that has events."""
    spec = source.first_row["spec"]
    suite = spec["eval_name"]
    date = spec.get("created_at")
    samples, report = _samples_and_report(source.rows[1:])
    chosen = _chosen_metric(samples.values(), source.suite_settings(suite).scorer)
    yield Explanation(f"the verdict is {chosen}")
    results = []
    for name in sorted(samples, key=lambda name: (len(name), name)):  # dev.9 before dev.10
        item_id = name.removeprefix(f"{spec.get('base_eval')}.")
        results.append(_result(item_id, samples[name], chosen))
    # A second completion function is the judge. Early versions had `model_name`.
    models = spec.get("completion_fns") or [spec.get("model_name")]
    judge = None
    if any(map(_judge_choices, samples.values())):
        judge = {"model": models[-1]}
    yield {
        "id": item_ids.run_id(date, suite, spec.get("run_id")),
        "date": date,
        "suite": suite,
        "variant": dig(models, 0),
        "variant_derived": bool(dig(models, 0)),
        "model": dig(models, 0),
        "judge": judge,
        "notices": _notices(report, chosen, results, samples.values()),
        "scores": score_scales.of_graded_results(
            results, {"match": score_scales.SHARE}, lone_name=chosen
        ),
        "results": results,
    }


def _samples_and_report(rows: list[Row]) -> tuple[dict[str, _Events], Any]:
    """Each sample's events, which are interleaved in the file, and the final report."""
    samples: dict[str, _Events] = defaultdict(lambda: defaultdict(list))
    report = None
    for row in rows:
        if "spec" in row:
            raise ValueError("it holds several runs; keep one to a file")
        if "final_report" in row:
            report = row["final_report"]
        elif row["sample_id"] is not None:
            samples[row["sample_id"]][row["type"]].append(row["data"])
    return samples, report


def _chosen_metric(samples: Iterable[_Events], wanted: str | None) -> str:
    seen: Row = {}
    for events in samples:
        seen |= _metrics(events)
    if wanted and seen and wanted not in seen:
        raise scorecards.unknown_scorer(wanted, seen)
    if wanted:
        return wanted
    for name in ("match", "accuracy"):
        if name in seen:
            return name
    return "score"


def _notices(
    report: Any, chosen: str, results: list[Row], samples: Iterable[_Events]
) -> list[Notice]:
    notices = []
    scores = [result["score"] for result in results if result.get("score") is not None]
    has_errors = any(map(file_notices.is_errored, results))
    if report is None:
        text = "The log has no final report, so the run may not have finished."
        notices.append(Notice("unfinished", text))
    elif scores and max(scores) <= 1 and not has_errors:
        headline = dig(report, chosen)
        other_method = None
        if chosen == "match":
            headline = dig(report, "accuracy")
            if any(len(events["match"]) > 1 for events in samples):
                other_method = "OpenAI evals counts each match; here a sample needs all of its own."
        elif chosen not in ("accuracy", "score"):
            other_method = "An eval may sum up a metric of its own in any way."
        notices += file_notices.rate_disagrees(headline, scores, other_method)
    if results and not scores and not has_errors:
        text = "No sample has a match or a score; `scorer` picks another metric."
        notices.append(Notice("note", text))
    unparsed = [result for result in results if result.get("layer")]
    return notices + file_notices.errors_scored_zero(unparsed, "OpenAI evals")


def _judge_choices(events: _Events) -> list[Any]:
    """What the judge chose. There is nothing unless the eval is model-graded."""
    return [data["choice"] for data in events["metrics"] if "choice" in data]


def _metrics(events: _Events) -> dict[str, float]:
    latest: Row = {}
    for data in events["metrics"]:
        latest |= data
    if events["match"]:
        latest["match"] = all(values.boolean(data["correct"]) for data in events["match"])
    metrics = {}
    for name, value in latest.items():
        number = finite(value)
        if number is not None:
            metrics[name] = number
    return metrics


def _sampled(call: Any) -> str:
    return chat.text_of(one_or_all(dig(call, "sampled")))


def _result(item_id: str, events: _Events, chosen: str) -> Row:
    calls = events["sampling"]
    judge_calls = []
    if _judge_choices(events):  # the judge is called last
        calls, judge_calls = calls[:-1], calls[-1:]
    match = dig(events, "match", -1)
    output = _sampled(dig(calls, -1) or match)
    trace = chat.exchange(dig(calls, -1, "prompt"), output)
    if output:
        trace[-1] |= token_totals(calls[-1:])
    return {
        "id": item_id,
        "input": chat.input_text(chat.prompt_messages(dig(calls, 0, "prompt"))),
        "expected": one_or_all(dig(match, "expected")),
        "output": output,
        "trace": trace,
        **token_totals(calls),
        **token_totals(judge_calls, prefix="judge_"),
        **_outcome(events, chosen, judge_calls),
    }


def _outcome(events: _Events, chosen: str, judge_calls: list[Row]) -> Row:
    metrics = _metrics(events)
    score = metrics.pop(chosen, None)
    if score is None and events["error"]:
        fault = events["error"][-1]
        return {"error": paragraphs(fault.get("msg"), fault.get("message")) or "Failed."}
    # The tool gives such a reply the lowest score.
    if _UNPARSED in _judge_choices(events) and chosen != "match":
        replies = map(_sampled, judge_calls)
        return scorecards.grader_error("The judge's reply could not be parsed.", *replies)
    reasons = []
    if events["match"] and score == 0:
        reasons.append("The answer did not match the expected one.")
    for choice in _judge_choices(events):
        if choice != _UNPARSED:
            reasons.append(f"The judge chose {choice}.")
    for call in judge_calls:
        reasons.append(_sampled(call))
    outcome = {"score": score, "scores": metrics, "reason": paragraphs(*reasons)}
    if chosen == "match" and score is not None:  # the tool's own verdict; the rest are scores
        outcome["passed"] = score == 1
    return outcome
