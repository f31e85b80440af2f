"""DeepEval's test runs."""

import re
from collections import defaultdict
from pathlib import PureWindowsPath
from typing import Any

from evalpages.model.notices import Notice
from evalpages.model.score_directions import direction_of_verdicts
from evalpages.parsing import values
from evalpages.readers import chat, file_notices, item_ids, score_scales, scorecards
from evalpages.readers.fields import (
    Row,
    branch_in,
    dig,
    finite,
    generation_settings,
    has_keys,
    item_labels,
    paragraphs,
    present,
    recorded,
    total,
    total_of,
    verdict,
)
from evalpages.readers.remarks import Explanation, Output
from evalpages.readers.source import Source

# DeepEval keeps single questions and whole conversations apart.
_CASE_LISTS = ("testCases", "conversationalTestCases")
# What an unnamed case is called. It changes with the order, so it identifies nothing.
_POSITIONAL_NAME = re.compile(r"(conversational_)?test_case_\d+")
# DeepEval's own copies of its newest run.
_LATEST = ".latest_test_run.json"
_LATEST_IN_FULL = ".latest_run_full.json"
# All that the first holds, once the run was uploaded.
_LINK_KEY = "testRunLink"


def matches(source: Source) -> bool:
    """Whether the file has DeepEval's lists of test cases."""
    if source.mapping.keys() == {_LINK_KEY}:
        return True
    run = _test_run(source)
    for key in _CASE_LISTS:
        if has_keys(dig(run, key, 0), "metricsData"):
            return True
    return has_keys(run, *_CASE_LISTS)


def _test_run(source: Source) -> Any:
    """The file's run, which the hidden `.latest_test_run.json` wraps."""
    return source.mapping.get("testRunData", source.mapping)


def _original(source: Source) -> Source | None:
    """The file under the runs folder that holds the same run as one of DeepEval's own copies."""
    if source.path.name not in (_LATEST, _LATEST_IN_FULL):
        return None
    to_the_top = "../" * (len(source.relative.parts) - 1)
    candidates = source.neighbours(_LATEST) + source.neighbours(f"{to_the_top}**/test_run_*.json")
    run = _test_run(source)
    for other in reversed(candidates):  # the newest is the likeliest
        if all(_test_run(other).get(key) == run.get(key) for key in (*_CASE_LISTS, "runDuration")):
            return other
        other.forget_content()
    return None


def read(source: Source) -> Output:
    """The file's one run, with its questions and then its conversations."""
    if source.mapping.keys() == {_LINK_KEY}:
        yield Explanation("DeepEval's link to an uploaded run, not a run")
        return
    original = _original(source)
    if original:
        yield Explanation(f"DeepEval's copy of {original.path.name}, not another run")
        return
    run = _test_run(source)
    cases: list[Row] = []
    for key in _CASE_LISTS:
        cases += run.get(key) or []
    ids = item_ids.item_ids([_identity(case) for case in cases])
    results = []
    for item_id, case in zip(ids, cases, strict=True):
        results.append(_result(item_id, case))
    hyperparameters = {}
    for name, value in (run.get("hyperparameters") or {}).items():
        hyperparameters[values.key_of(name)] = value
    model = item_ids.without_home(hyperparameters.get("model"))
    test_file = PureWindowsPath(run.get("testFile") or "").stem  # takes either kind of slash
    yield {
        "title": run.get("identifier"),
        "suite": item_ids.suite_name(source, run.get("datasetAlias"), test_file),
        "variant": model,
        "variant_derived": bool(model),
        "branch": branch_in(hyperparameters),
        "model": model,
        "dataset": run.get("datasetAlias"),
        "settings": generation_settings(hyperparameters),
        "judge": _judge(cases),
        "notices": _notices(run, cases, results),
        "scores": _run_scores(cases, results),
        "results": results,
    }


def _judge(cases: list[Row]) -> Row | None:
    """The judge, if all metrics used the same one."""
    models = set()
    for case in cases:
        for grader in _gradings(case):
            models.add(dig(grader, "evaluationModel"))
    models.discard(None)
    if len(models) != 1:
        return None
    return {"model": models.pop()}


def _notices(run: Row, cases: list[Row], results: list[Row]) -> list[Notice]:
    failures = sum(case.get("success") is False for case in cases)
    successes = sum(case.get("success") is True for case in cases)
    stated = total([run.get("testPassed"), run.get("testFailed")])
    return [
        *file_notices.count_falls_short("test cases", stated, len(cases)),
        *file_notices.passes_disagree(run.get("testPassed"), successes),
        *file_notices.count_disagrees("failures", run.get("testFailed"), failures),
        *file_notices.errors_scored_zero(results, "DeepEval"),
    ]


def _metrics(case: Row) -> list[Row]:
    return list(case.get("metricsData") or [])


def _input(case: Row) -> Any:
    stated = case.get("input") or case.get("scenario")
    if stated:
        return stated
    for turn in case.get("turns") or []:
        if turn.get("role") == "user":
            return turn.get("content")
    return None


def _expected(case: Row) -> Any:
    return case.get("expectedOutput") or case.get("expectedOutcome")


def _identity(case: Row) -> item_ids.Identity:
    name = case.get("name") or ""
    if _POSITIONAL_NAME.fullmatch(name):
        name = ""
    metric_names = sorted(metric["name"] for metric in _metrics(case)) or None
    label = _input(case) or case["name"]
    return item_ids.Identity(label, [label, name, _expected(case) or "", metric_names])


def _result(item_id: str, case: Row) -> Row:
    graders = _gradings(case)
    metadata = (case.get("metadata") or {}) | present({"tags": case.get("tags")})
    return {
        "id": item_id,
        "input": _input(case),
        "expected": _expected(case),
        "pass_condition": _thresholds(_metrics(case)),
        "notes": case.get("comments"),
        "output": case.get("actualOutput") or chat.last_reply(case.get("turns")),
        "cost_usd": recorded(case.get("tokenCost")),
        "latency_s": recorded(case.get("completionTime")),
        "input_tokens": recorded(case.get("inputTokenCount")),
        "output_tokens": recorded(case.get("outputTokenCount")),
        "judge_cost_usd": recorded(case.get("evaluationCost")),
        "judge_input_tokens": total_of(graders, "inputTokenCount"),
        "judge_output_tokens": total_of(graders, "outputTokenCount"),
        "contexts": _contexts(case),
        "trace": _trace(case),
        **_expected_calls(case),
        **item_labels(metadata),
        **_outcome(case),
    }


def _thresholds(metrics: list[Row]) -> str:
    lines = []
    for metric in metrics:
        if metric.get("threshold") is not None:
            lines.append(f"{metric['name']}: threshold {metric['threshold']}")
    return "\n".join(lines)


def _contexts(case: Row) -> list[str]:
    passages: list[str] = []
    for step in (case, *(case.get("turns") or [])):
        passages += map(chat.text_of, step.get("retrievalContext") or [])
    return passages


def _trace(case: Row) -> list[Row]:
    if case.get("turns"):
        trace = []
        for turn in case["turns"]:
            # `contexts` cannot show at which turn a passage was retrieved.
            retrieved = paragraphs(*turn.get("retrievalContext") or [])
            if retrieved:
                trace.append({"role": "retrieval", "content": retrieved})
            trace += _calls(turn) + chat.trace_of([turn])
        return trace
    calls = _calls(case)
    if not calls and not case.get("expectedTools"):
        return []
    question = {"role": "user", "content": case.get("input")}
    answer = {"role": "assistant", "content": case.get("actualOutput")}
    return [question, *calls, answer]


def _calls(step: Row) -> list[Row]:
    turns = []
    for call in step.get("toolsCalled") or []:
        turns.append(
            {
                "role": "tool",
                "tool": call.get("name"),
                "arguments": call.get("inputParameters") or call.get("input_parameters"),
                "content": call.get("output"),
            }
        )
    return turns


def _expected_calls(case: Row) -> Row:
    """The calls that were expected, where they explain a failure.

    Only Tool Correctness reads `expectedTools`, and by default only their names.
    """
    has_failed = False
    for metric in case.get("metricsData") or []:
        if metric.get("name") == "Tool Correctness" and metric.get("success") is False:
            has_failed = True
    expected = case.get("expectedTools")
    if not has_failed or expected is None:
        return {}
    called = {call.get("name") for call in case.get("toolsCalled") or []}
    names = [call.get("name") for call in expected]
    if called.issuperset(names):  # so it was set to look at more than names
        return {"expected_calls": expected}
    return {"expected_calls": [{"tool": name} for name in names]}


# A case's outcome, from its metrics, expectations and classifications


# Older versions scored the share of violations in these, and newer ones the share without any.
_TURNED_AROUND = ("Bias", "Hallucination", "Misuse", "Toxicity")


def _gradings(case: Row) -> list[Row]:
    """What each of the case's graders said, all in the shape of a metric."""
    found = list(case.get("metricsData") or [])
    if case.get("expectationsData"):
        found.append(_expectations_grading(case["expectationsData"]))
    for classification in case.get("classifications") or []:
        found.append(_classification_grading(classification))
    return found


def _expectations_grading(data: Row) -> Row:
    broken = []
    undecided = []
    for each in data.get("verdicts") or []:
        account = f"{each.get('condition')}: {each.get('reason')}"
        if each.get("status") == "fail":
            broken.append(account)
        elif each.get("status") == "unable_to_evaluate":
            undecided.append(account)
    grading = data | {"name": "Expectations"}
    if broken:
        return grading | {"success": False, "error": None, "reason": paragraphs(*broken)}
    return grading | {"error": data.get("error") or paragraphs(*undecided)}


def _classification_grading(data: Row) -> Row:
    account = f"labelled {data.get('label') or 'nothing'}"
    expected = data.get("expectedLabel")
    if isinstance(expected, list):
        expected = ", ".join(map(str, expected))
    if expected:
        account += f", expected {expected}"
    # With no label to expect it decides nothing, just like a metric that is marked as flaky.
    is_advisory = not expected and data.get("success") is None
    reason = f"{account}. {data.get('reason') or ''}".strip()
    return data | {"reason": reason, "score": data.get("success"), "flaky": is_advisory}


def _outcome(case: Row) -> Row:
    """The verdict, reason and scores, or the error of a grader that left the case undecided."""
    graders = _gradings(case)
    if not graders:
        return {"reason": "No metric checked the answer."}  # `success` starts out as true
    passed = verdict(case.get("success"))
    crashed = [grader for grader in graders if grader.get("error")]
    judged = [grader for grader in graders if not grader.get("error")]
    crashes = [f"The grader {grader['name']} failed: {grader['error']}" for grader in crashed]
    failed = [each for each in judged if each.get("success") is False and not each.get("flaky")]
    lacks_a_verdict = not passed or not all(grader.get("flaky") for grader in crashed)
    # DeepEval fails a case whose metric crashed, though the answer may have been right.
    if crashed and lacks_a_verdict and not failed:
        return scorecards.grader_error(*crashes)

    reasons = []
    for grader in failed or judged:
        reasons.append(f"{grader['name']}: {grader.get('reason') or 'no reason given'}")
    scores = {}
    score_reasons = {}
    for name, grader in _judged_by_name(case).items():
        scores[name] = finite(grader.get("score"))
        score_reasons[name] = grader.get("reason")
    return {
        "passed": passed,
        "reason": paragraphs(*reasons, *crashes),
        "scores": scores,
        "score_reasons": score_reasons,
    }


def _run_scores(cases: list[Row], results: list[Row]) -> dict[str, Row]:
    """The run's `scores`, with each metric's direction and threshold."""
    by_name = defaultdict(list)
    for case in cases:
        for name, grader in _judged_by_name(case).items():
            by_name[name].append(grader)
    by_tool = {}
    for name, graders in by_name.items():
        marks = []
        for grader in graders:
            # A flaky metric's threshold decides nothing.
            marks.append(None if grader.get("flaky") else finite(grader.get("threshold")))
        direction = {"better": _direction(name, graders)}
        by_tool[name] = score_scales.SHARE | direction | score_scales.unanimous_pass_mark(marks)
    return score_scales.of_graded_results(results, by_tool)


def _judged_by_name(case: Row) -> dict[str, Row]:
    judged = [grader for grader in _gradings(case) if not grader.get("error")]
    names = item_ids.numbered(grader["name"] for grader in judged)
    return dict(zip(names, judged, strict=True))


def _direction(name: str, graders: list[Row]) -> str | None:
    """Which way is better for a metric, by the side of its threshold on which it succeeds."""
    graded = []
    for grader in graders:
        score = finite(grader.get("score"))
        mark = finite(grader.get("threshold"))
        if score is not None and mark is not None and grader.get("success") is not None:
            graded.append((score, mark, bool(verdict(grader["success"]))))
    on_the_mark = {mark for score, mark, _ in graded if score == mark}
    if any(score != mark for score, mark, _ in graded):
        return direction_of_verdicts(graded)
    # In strict mode the threshold is the best score.
    if name not in _TURNED_AROUND or on_the_mark == {1}:
        return "higher"
    return "lower" if on_the_mark == {0} else None
