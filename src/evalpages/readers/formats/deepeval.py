"""DeepEval's test runs."""

import re
from pathlib import PureWindowsPath
from typing import Any

from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.readers import branches, chat, expectations, item_ids, tool_scores
from evalpages.readers.fields import (
    Row,
    dig,
    generation_settings,
    has_keys,
    item_labels,
    paragraphs,
    present,
    recorded,
    total,
    total_of,
)
from evalpages.readers.formats import deepeval_graders
from evalpages.readers.interface import Source
from evalpages.readers.remarks import (
    Explanation,
    Output,
)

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
    """The hidden `.latest_test_run.json` wraps the run."""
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
        "branch": branches.branch_in(hyperparameters),
        "model": model,
        "dataset": run.get("datasetAlias"),
        "settings": generation_settings(hyperparameters),
        "judge": _judge(cases),
        "notices": _notices(run, cases, results),
        "scores": deepeval_graders.run_scores(cases, results),
        "results": results,
    }


def _judge(cases: list[Row]) -> Row | None:
    """The judge, if all metrics used the same one."""
    models = set()
    for case in cases:
        for grader in deepeval_graders.gradings(case):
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
        *tool_scores.count_falls_short("test cases", stated, len(cases)),
        *tool_scores.passes_disagree(run.get("testPassed"), successes),
        *tool_scores.count_disagrees("failures", run.get("testFailed"), failures),
        *tool_scores.errors_scored_zero(results, "DeepEval"),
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
    graders = deepeval_graders.gradings(case)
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
        **expectations.of_deepeval(case),
        **item_labels(metadata),
        **deepeval_graders.outcome(case),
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
