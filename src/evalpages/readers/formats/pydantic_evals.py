"""pydantic-evals: a report dumped with `EvaluationReportAdapter`."""

import re
from collections import Counter
from itertools import permutations

from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.readers import file_notices, item_ids, score_scales, scorecards
from evalpages.readers.fields import (
    Row,
    branch_in,
    dig,
    finite,
    generation_settings,
    has_keys,
    item_labels,
    paragraphs,
    recorded,
)
from evalpages.readers.remarks import Explanation, Output
from evalpages.readers.source import Source

# What an unnamed case is called. It changes with the order, so it identifies nothing.
_POSITIONAL_NAME = re.compile(r"Case \d+")


def matches(source: Source) -> bool:
    """Whether the file is a report, even one in which every case raised."""
    data = source.mapping
    if data.get("cases") == []:
        return has_keys(data, "name", "failures")
    return has_keys(dig(data, "cases", 0), "assertions", "task_duration")


def read(source: Source) -> Output:
    """The report's one run, with the cases that finished and then those that raised."""
    report = source.mapping
    suite = item_ids.suite_name(source, report.get("dataset_name"), report.get("name"))
    chosen = _chosen_evaluation(report["cases"], source.suite_settings(suite).scorer)
    yield Explanation(f"the verdict is {chosen or 'that every assertion holds'}")
    results = _results(report["cases"], report.get("failures") or [], chosen)
    analyses = report.get("analyses") or []
    matrices = [each for each in analyses if dig(each, "type") == "confusion_matrix"]
    has_classes = bool(matrices) and _take_classes(matrices[0], report["cases"], results)
    notices = _notices(results)
    if len(matrices) > has_classes:
        text = "A confusion matrix is left out: only the first is shown, if the cases bear it out."
        notices.append(Notice("note", text))
    title = report.get("name")
    if title == suite:
        title = None
    metadata = report.get("experiment_metadata")
    model = item_ids.without_home(dig(metadata, "model"))
    yield {
        "title": title,
        "suite": suite,
        "variant": model,
        "variant_derived": bool(model),
        "branch": branch_in(metadata),
        "model": model,
        "dataset": report.get("dataset_name"),
        "settings": generation_settings(metadata),
        "notices": notices,
        "classifier": has_classes or None,
        "scores": _run_scores(report["cases"], results, chosen),
        "results": results,
    }


def _take_classes(matrix: Row, cases: list[Row], results: list[Row]) -> bool:
    """Make `expected` and `output` the labels that a confusion matrix counts, if any are.

    The report does not say where they came from: the answers, the metadata or a judge's labels.
    """
    stated: Counter[tuple[str, str]] = Counter()
    for truth, row in zip(matrix["class_labels"], matrix["matrix"], strict=True):
        for predicted, answers in zip(matrix["class_labels"], row, strict=True):
            stated[truth, predicted] = answers
    labelled = list(map(_possible_labels, cases))
    places = dict.fromkeys(place for labels in labelled for place in labels)
    for truth_at, prediction_at in permutations(places, 2):
        pairs = [(labels.get(truth_at), labels.get(prediction_at)) for labels in labelled]
        if Counter(pair for pair in pairs if None not in pair) != stated:
            continue
        for result, pair in zip(results, pairs, strict=False):  # those that raised come last
            for field, label in zip(("expected", "output"), pair, strict=True):
                if result.get(field) is not None and str(result[field]) != label:
                    result.setdefault("metadata", {})[f"stated {field}"] = result[field]
                result[field] = label
        return True
    return False


def _possible_labels(case: Row) -> dict[str, str]:
    """Each value that the tool can take for a class, as it spells it, the likeliest truth first."""
    found = {"expected": case.get("expected_output")}
    metadata = case.get("metadata")
    if isinstance(metadata, dict):
        found |= {f"metadata.{key}": value for key, value in metadata.items()}
    else:
        found["metadata"] = metadata
    for name, label in (case.get("labels") or {}).items():
        found[f"labels.{name}"] = label["value"]
    found["output"] = case.get("output")
    return {place: str(value) for place, value in found.items() if value is not None}


def _run_scores(cases: list[Row], results: list[Row], chosen: str | None) -> dict[str, Row]:
    """The run's `scores`. An assertion is good when it holds, and a score has no set scale."""
    by_tool: dict[str, Row] = {}
    for case in cases:
        by_tool |= dict.fromkeys(case["assertions"], score_scales.SHARE)
    return score_scales.of_graded_results(results, by_tool, lone_name=chosen)


def _notices(results: list[Row]) -> list[Notice]:
    crashed = 0
    for result in results:
        if result.get("error") and not file_notices.is_errored(result):
            crashed += 1
    return file_notices.attempts_note(
        crashed, "had an evaluator crash. The others gave the verdict."
    )


def _evaluations(case: Row) -> Row:
    return {**(case.get("assertions") or {}), **(case.get("scores") or {})}


def _chosen_evaluation(cases: list[Row], wanted: str | None) -> str | None:
    """The one evaluation that gives the verdict, or None when the assertions do together."""
    seen: Row = {}
    for case in cases:
        seen |= _evaluations(case)
    names = list(seen)
    if wanted and names and wanted not in names:
        raise scorecards.unknown_scorer(wanted, names)
    if wanted:
        return wanted
    if not names or any(case["assertions"] for case in cases):
        return None
    return names[0]


def _results(finished: list[Row], raised: list[Row], chosen: str | None) -> list[Row]:
    advisory = _advisory_evaluators(finished)
    attempts = []
    for case in finished:
        attempts.append(_output_and_usage(case) | _outcome(case, chosen, advisory))
    for case in raised:
        attempts.append({"error": case["error_message"] or "The task raised."})
    cases = [*finished, *raised]
    ids_from_input = item_ids.item_ids([_identity(case) for case in cases])
    results = []
    for case, id_from_input, attempt in zip(cases, ids_from_input, attempts, strict=True):
        results.append(_item(case, id_from_input) | attempt)
    return results


def _advisory_evaluators(cases: list[Row]) -> set[str]:
    """The evaluators that give only scores or labels, so that no assertion rests on them."""
    advisory: set[str] = set()
    asserting: set[str] = set()
    for case in cases:
        advisory.update(case.get("scores") or {}, case.get("labels") or {})
        asserting.update(case["assertions"])
    return advisory - asserting


def _identity(case: Row) -> item_ids.Identity:
    inputs = case.get("inputs")
    return item_ids.Identity(inputs, [inputs, case.get("expected_output")])


def _item(case: Row, id_from_input: str) -> Row:
    name = case.get("source_case_name") or case["name"]  # a repeat's own name has its number
    item_id = item_ids.own_id(name)
    if _POSITIONAL_NAME.fullmatch(str(name)):
        item_id = id_from_input
    return {
        "id": item_id,
        "input": case.get("inputs"),
        "expected": case.get("expected_output"),
        **item_labels(case.get("metadata")),
    }


def _output_and_usage(case: Row) -> Row:
    metrics = case.get("metrics")
    labels = {}
    for name, label in (case.get("labels") or {}).items():
        labels[name] = label["value"]
    return {
        "output": case.get("output"),
        "latency_s": recorded(case.get("task_duration")),
        "cost_usd": recorded(dig(metrics, "cost")),
        "steps": recorded(dig(metrics, "requests")),
        "input_tokens": recorded(dig(metrics, "input_tokens")),
        "output_tokens": recorded(dig(metrics, "output_tokens")),
        "cache_read_tokens": recorded(dig(metrics, "cache_read_tokens")),
        "cache_write_tokens": recorded(dig(metrics, "cache_write_tokens")),
        "metadata": labels,
    }


def _outcome(case: Row, chosen: str | None, advisory: set[str]) -> Row:
    evaluations = _evaluations(case)
    scores = {}
    score_reasons = {}
    for name, evaluation in evaluations.items():
        scores[name] = finite(evaluation["value"])
        score_reasons[name] = evaluation.get("reason")
    deciding = {}
    for name, assertion in case["assertions"].items():
        if chosen in (None, name):
            deciding[name] = values.boolean(assertion["value"])
    passed = None
    score = None
    if deciding:
        passed = all(deciding.values())
    elif chosen:
        score = scores.pop(chosen, None)
        score_reasons.pop(chosen, None)

    crashes = []
    is_undecided = passed is None and score is None
    for crash in case.get("evaluator_failures") or []:
        crashes.append(f"The grader {crash['name']} failed: {crash['error_message']}")
        # Every assertion must hold, and this one might not have.
        if passed and chosen is None and crash["name"] not in advisory:
            is_undecided = True
    if crashes and is_undecided:
        return scorecards.grader_error(*crashes)
    return {
        "passed": passed,
        "score": score,
        "scores": scores,
        "score_reasons": score_reasons,
        "reason": _reason(evaluations, deciding),
        "error": paragraphs(*crashes),
    }


def _reason(evaluations: Row, deciding: dict[str, bool]) -> str:
    """Why the deciding assertions failed or, if none did, every reason that was given."""
    failures = []
    for name, holds in deciding.items():
        if not holds:
            failures.append(f"{name}: {evaluations[name].get('reason') or 'failed'}")
    if failures:
        return paragraphs(*failures)
    remarks = []
    for name, evaluation in evaluations.items():
        if evaluation.get("reason"):
            remarks.append(f"{name}: {evaluation['reason']}")
    return paragraphs(*remarks)
