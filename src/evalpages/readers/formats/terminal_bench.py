"""Terminal-Bench 1.x: a run's results.json, with run_metadata.json beside it."""

from typing import Any

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.readers import file_notices, item_ids, score_scales, scorecards
from evalpages.readers.fields import (
    Row,
    dig,
    generation_settings,
    has_keys,
    known,
    paragraphs,
    recorded,
    seconds_between,
    total,
    verdict,
)
from evalpages.readers.remarks import Claim, Output, Remarking, claim_folder
from evalpages.readers.source import Source

# Each `failure_mode` that means the agent ran into a limit.
_LIMITS = {
    "agent_timeout": "The agent was stopped at the time limit.",
    "context_length_exceeded": "The context window was exceeded.",
    "output_length_exceeded": "The output was truncated at the token limit.",
}
# Each that means the task's tests gave no result.
_GRADER_FAULTS = {
    "test_timeout": "The grader's tests timed out.",
    "parse_error": "The grader's output could not be parsed.",
}
# Every other one in words too, since the file gives no reason.
_CAUSES = _LIMITS | {
    "fatal_llm_parse_error": "The model's reply could not be parsed.",
    "agent_installation_failed": "The agent could not be installed in the container.",
    "unknown_agent_error": "The agent ended with an error.",
}


def matches(source: Source) -> bool:
    """Whether the file is a run's results, or another part of a run that `read` will explain."""
    data = source.mapping
    rows = data.get("results")
    is_run = "n_resolved" in data and (rows == [] or has_keys(dig(rows, 0), "is_resolved"))
    return is_run or _is_companion(data)


def _is_companion(data: Row) -> bool:
    is_trial = has_keys(data, "trial_name", "is_resolved", "failure_mode")
    is_metadata = has_keys(data, "run_id", "agent_name", "n_concurrent_trials")
    return is_trial or is_metadata


def read(source: Source) -> Output:
    """The file's one run, with each trial as an attempt at its task."""
    data = source.mapping
    if _is_companion(data):
        raise EvalpagesError(
            "is part of a Terminal-Bench run, but not its results; keep the run's folder as it "
            "was written, with results.json at its top"
        )
    rows = sorted(data["results"], key=lambda row: (row["task_id"], row.get("trial_name") or ""))
    results = []
    for row in rows:
        yield from claim_folder(row["task_id"], row.get("trial_name"))
        results.append(_result(row))
    metadata = yield from _run_metadata(source)
    suite = metadata.get("dataset_name") or "terminal-bench"
    date = metadata.get("start_time") or _first_start(rows)
    model = metadata.get("model_name") or dig(metadata, "agent_kwargs", "model_name")
    yield {
        "id": item_ids.run_id(date, suite, data.get("id")),
        "date": date,
        "suite": suite,
        "variant": item_ids.agent_variant(model, metadata.get("agent_name")),
        "variant_derived": bool(model or metadata.get("agent_name")),
        "model": item_ids.without_home(model),
        "commit": known(metadata.get("commit_hash")),
        "dataset": f"{suite} {metadata.get('dataset_version') or ''}",
        "settings": generation_settings(metadata.get("agent_kwargs")),
        "notices": _coverage_notices(data, metadata) + _notices(data, results),
        "scores": _run_scores(results),
        "results": results,
    }


def _run_scores(results: list[Row]) -> dict[str, Row]:
    """The run's `scores`: each task's tests. Together they are its verdict, so none is gated."""
    facts: dict[str, Row] = {}
    for result in results:
        facts |= dict.fromkeys(result.get("scores", {}), score_scales.SHARE | {"gate": False})
    return facts


def _run_metadata(source: Source) -> Remarking[Row]:
    # Under another name, the file may share its folder with other runs.
    if source.path.name != "results.json":
        return {}
    yield Claim("run_metadata.json")
    files = source.neighbours("run_metadata.json")
    if not files:
        return {}
    return files[0].mapping


def _first_start(rows: list[Row]) -> Any:
    starts = [row["trial_started_at"] for row in rows if row.get("trial_started_at")]
    return min(starts, default=None)


def _coverage_notices(data: Row, metadata: Row) -> list[Notice]:
    """Notices of missing trials.

    results.json is rewritten after each trial, so a killed run leaves one that looks whole.
    """
    notices = []
    if "end_time" in metadata and metadata["end_time"] is None:
        notices += file_notices.unfinished("never finished")
    # `dataset_size` counts the tasks that were chosen, not the whole dataset.
    tasks = recorded(metadata.get("dataset_size")) or 0
    planned = tasks * (recorded(metadata.get("n_attempts")) or 1)
    counted = total([data.get("n_resolved"), data.get("n_unresolved")]) or 0
    stated = max(planned, counted)
    return notices + file_notices.count_falls_short("trials", stated, len(data["results"]))


def _notices(data: Row, results: list[Row]) -> list[Notice]:
    resolved = [bool(result["passed"]) for result in results]
    return [
        *file_notices.rate_disagrees(data.get("accuracy"), resolved),
        *file_notices.passes_disagree(data.get("n_resolved"), sum(resolved)),
        *file_notices.errors_scored_zero(results, "Terminal-Bench"),
    ]


def _result(row: Row) -> Row:
    mode = row.get("failure_mode")
    cause = _CAUSES.get(str(mode))
    result = {
        "id": row["task_id"],
        "passed": verdict(row["is_resolved"]),
        "input": row.get("instruction"),
        "latency_s": seconds_between(row.get("agent_started_at"), row.get("agent_ended_at")),
        "input_tokens": recorded(row.get("total_input_tokens")),
        "output_tokens": recorded(row.get("total_output_tokens")),
    }
    if mode in _LIMITS:
        result["hit_limit"] = True
    if mode in _GRADER_FAULTS and not result["passed"]:
        return result | scorecards.grader_error(_GRADER_FAULTS[mode])
    if result["passed"] is None:
        return result | {"error": cause or "The trial ended without a verdict."}

    scores = {}
    failed = []
    for name, status in (row.get("parser_results") or {}).items():
        scores[name] = int(status == "passed")
        if status != "passed":
            failed.append(name)
    reasons = [cause]
    if failed:
        reasons.append(f"Failed checks: {', '.join(failed)}.")
    return result | {"scores": scores, "reason": paragraphs(*reasons)}
