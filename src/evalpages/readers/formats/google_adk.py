"""Google's Agent Development Kit: an `.evalset_result.json` from `adk eval`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from evalpages.model.score_directions import direction_of_verdicts
from evalpages.parsing import values
from evalpages.readers import item_ids, score_scales, scorecards
from evalpages.readers.data_frames import unpacked
from evalpages.readers.fields import Row, dig, finite, paragraphs, total
from evalpages.readers.source import Source

# The numbers of `EvalStatus`. Not evaluated is 3.
_PASSED = 1
_FAILED = 2
_INFORMATIONAL = 4
_TRAJECTORY = "tool_trajectory_avg_score"  # the metric that compares tool calls
# Higher is better even for `hallucinations_v1`, the share of supported sentences.
_BUILT_IN_SHARES = {
    *(_TRAJECTORY, "tool_parameter_match", "response_match_score", "final_response_match_v2"),
    *("safety_v1", "hallucinations_v1", "per_turn_user_simulator_quality_v1"),
    *("rubric_based_final_response_quality_v1", "rubric_based_tool_use_quality_v1"),
    *("rubric_based_multi_turn_trajectory_quality_v1", "multi_turn_task_success_v1"),
    *("multi_turn_trajectory_quality_v1", "multi_turn_tool_use_quality_v1"),
}


def matches(source: Source) -> bool:
    """Whether the file has ADK's list of case results."""
    return isinstance(_report(source).get("eval_case_results"), list)


def _report(source: Source) -> Row:
    # Older versions wrote the JSON inside a JSON string.
    if isinstance(source.data, str):
        return _fields(unpacked(source.data))
    if "eval_case_results" in source.mapping or "evalCaseResults" in source.mapping:
        return _fields(source.mapping)
    return {}


def _fields(value: Any) -> Row:
    """A record by its Python names. The web interface spells them in camel case."""
    return values.with_plain_keys(value) if isinstance(value, dict) else {}


def _each(records: Any) -> list[Row]:
    return [_fields(record) for record in records or ()]


def read(source: Source) -> Iterator[Row]:
    """The eval set's one run. A case that was repeated has several attempts."""
    report = _report(source)
    cases = _each(report["eval_case_results"])
    results = [_result(case) for case in cases]
    suite = item_ids.suite_name(source, report.get("eval_set_id"))
    date = report.get("creation_timestamp") or None
    yield {
        "id": item_ids.run_id(date, suite, report.get("eval_set_result_id")),
        "suite": suite,
        "date": date,
        "scores": score_scales.of_scorecards(results, _scales(cases).get),
        "results": results,
    }


def _metrics(case: Row) -> list[Row]:
    if case.get("overall_eval_metric_results"):
        return _each(case["overall_eval_metric_results"])
    # The first versions paired each metric with its result.
    return [_fields(pair[0]) | _fields(pair[1]) for pair in case.get("eval_metric_results") or ()]


def _scales(cases: list[Row]) -> dict[str, Row]:
    by_name = defaultdict(list)
    for case in cases:
        for metric in _metrics(case):
            by_name[metric["metric_name"]].append(metric)
    return {name: _scale(name, metrics) for name, metrics in by_name.items()}


def _scale(name: str, metrics: list[Row]) -> Row:
    """A metric's scale and pass mark.

    A custom metric may pass under its threshold, which only its verdicts show.
    """
    if all(metric.get("eval_status") == _INFORMATIONAL for metric in metrics):
        return score_scales.NO_DIRECTION
    pass_mark = score_scales.shared_pass_mark(
        {finite(metric.get("threshold")) for metric in metrics}
    )
    if name == "response_evaluation_score":
        return score_scales.ONE_TO_FIVE | pass_mark
    if name in _BUILT_IN_SHARES:
        return score_scales.SHARE | pass_mark
    graded = []
    for metric in metrics:
        score, threshold = finite(metric.get("score")), finite(metric.get("threshold"))
        status = metric.get("eval_status")
        if score is not None and threshold is not None and status in (_PASSED, _FAILED):
            graded.append((score, threshold, status == _PASSED))
    better = direction_of_verdicts(graded)
    return {"better": better} | pass_mark if better else {}


def _result(case: Row) -> Row:
    turns = _each(case.get("eval_metric_result_per_invocation"))
    actual = [_fields(turn.get("actual_invocation")) for turn in turns]
    expected = [_fields(turn.get("expected_invocation")) for turn in turns]
    trace = []
    usages = []
    for invocation in actual:
        trace += _trace(invocation)
        usages += [_fields(event.get("usage_metadata")) for event in _events(invocation)]
    written = []
    for usage in usages:
        written += [usage.get("candidates_token_count"), usage.get("thoughts_token_count")]
    return _outcome(case, turns) | {
        "id": item_ids.own_id(case["eval_id"]),
        "input": paragraphs(*(_text(each.get("user_content")) for each in actual)),
        "output": _text(dig(actual, -1, "final_response")),
        "expected": _text(dig(expected, -1, "final_response")),
        "latency_s": total(each.get("duration") for each in actual),
        "input_tokens": total(usage.get("prompt_token_count") for usage in usages),
        "output_tokens": total(written),
        "cache_read_tokens": total(usage.get("cached_content_token_count") for usage in usages),
        "trace": trace,
        "expected_calls": _expected_calls(case, expected),
    }


def _expected_calls(case: Row, invocations: list[Row]) -> list[Row] | None:
    """The calls that were expected, if the trajectory metric failed. No other metric reads them."""
    for metric in _metrics(case):
        if metric["metric_name"] != _TRAJECTORY or metric.get("eval_status") != _FAILED:
            continue
        ignores_arguments = _fields(metric.get("criterion")).get("ignore_args")
        calls = []
        for invocation in invocations:
            calls += [turn for turn in _trace(invocation) if turn.get("tool")]
        if ignores_arguments:
            return [{"tool": call["tool"]} for call in calls]
        calls = [{"tool": call["tool"], "arguments": call["arguments"]} for call in calls]
        return calls if any(invocations) else None
    return None


def _outcome(case: Row, turns: list[Row]) -> Row:
    card = scorecards.Scorecard()
    status = case["final_eval_status"]
    metrics = _metrics(case)
    if status == _FAILED and not metrics and not turns:
        return card.outcome("The agent did not finish, so no metric was evaluated.")
    for metric in metrics:
        name = metric["metric_name"]
        score = finite(metric.get("score"))
        reason = _rationales(metric)
        card.add(name, score, reason)
        if metric.get("eval_status") == _PASSED:
            card.decide(name, True)
        elif metric.get("eval_status") == _FAILED and score is not None:
            side = "over" if score > (finite(metric.get("threshold")) or 0) else "under"
            shortfall = f"{score:g} is {side} the threshold of {metric.get('threshold')}."
            card.decide(name, False, paragraphs(shortfall, reason))
        elif metric.get("eval_status") != _INFORMATIONAL:
            # ADK passes the case on its other metrics.
            card.crash(name, "it was not evaluated.")
    if status == _FAILED and not card.failures and not card.crashes:
        card.decide("The case", False)
    return card.outcome()


def _rationales(metric: Row) -> str:
    texts = []
    for rubric in _each(_fields(metric.get("details")).get("rubric_scores")):
        if rubric.get("rationale"):
            texts.append(f"{rubric.get('rubric_id')}: {rubric['rationale']}")
    return paragraphs(*texts)


def _text(content: Any) -> str:
    parts = _each(dig(content, "parts"))
    return paragraphs(*(part.get("text") for part in parts if not part.get("thought")))


def _events(invocation: Row) -> list[Row]:
    return _each(_fields(invocation.get("intermediate_data")).get("invocation_events"))


def _trace(invocation: Row) -> list[Row]:
    between = _fields(invocation.get("intermediate_data"))
    calls = _each(between.get("tool_uses"))
    responses = _each(between.get("tool_responses"))
    usage_before: dict[int, list[Row]] = defaultdict(list)  # by the call that follows
    callers = {}  # by the call's position
    for event in _events(invocation):
        author = {"agent": event.get("author")}
        if event.get("usage_metadata"):
            usage_before[len(calls)].append(_model_turn(_fields(event["usage_metadata"])) | author)
        for part in _each(dig(event, "content", "parts")):
            if part.get("function_call"):
                callers[len(calls)] = author
                calls.append(part["function_call"])
            if part.get("function_response"):
                responses.append(part["function_response"])
    answers = defaultdict(list)
    for response in reversed(responses):
        answers[response.get("id"), response.get("name")].append(response.get("response"))
    trace: list[Row] = [{"role": "user", "content": _text(invocation.get("user_content"))}]
    for position, call in enumerate(calls):
        trace += usage_before[position]
        turn = {"role": "tool", "tool": call.get("name"), "arguments": call.get("args")}
        waiting = answers[call.get("id"), call.get("name")]
        if waiting:
            turn["content"] = waiting.pop()
        trace.append(turn | callers.get(position, {}))
    trace += usage_before[len(calls)] or [{"role": "assistant"}]
    trace[-1]["content"] = _text(invocation.get("final_response"))
    return trace


def _model_turn(usage: Row) -> Row:
    written = [usage.get("candidates_token_count"), usage.get("thoughts_token_count")]
    read = total([usage.get("prompt_token_count")])
    return {"role": "assistant", "input_tokens": read, "output_tokens": total(written)}
