"""SWE-bench: the harness's report, or per-instance details."""

import re

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.readers import file_notices, item_ids
from evalpages.readers.fields import Row, dig, has_keys, paragraphs, recorded, total, verdict
from evalpages.readers.remarks import Claim, Output
from evalpages.readers.source import Source

# `owner__repository-1234`, which is all that marks a file of details as SWE-bench's.
_INSTANCE_ID = re.compile(r"[\w.-]+__[\w.-]+")
# Neither kind of file gives a reason of its own.
_UNRESOLVED = "The patch did not resolve the issue."
# Later lists win, so that an instance named twice counts once.
_OUTCOMES: dict[str, Row] = {
    "submitted_ids": {},
    "error_ids": {"error": "The harness could not evaluate the patch."},
    "unresolved_ids": {"passed": False, "reason": _UNRESOLVED},
    "empty_patch_ids": {"passed": False, "reason": "The patch was empty."},
    "resolved_ids": {"passed": True},
}


def matches(source: Source) -> bool:
    """Whether the file is a report or details, or the leaderboard, which `read` will explain."""
    data = source.mapping
    return _is_report(data) or _is_leaderboard(data) or _is_details(data)


def _is_report(data: Row) -> bool:
    # Terminal-Bench has the two lists too.
    return has_keys(data, "resolved_ids", "unresolved_ids") and "results" not in data


def _is_leaderboard(data: Row) -> bool:
    return has_keys(dig(data, "leaderboards", 0), "name", "results")


def _is_details(data: Row) -> bool:
    if not data:
        return False
    first = next(iter(data))
    return has_keys(data[first], "resolved") and bool(_INSTANCE_ID.fullmatch(str(first)))


def read(source: Source) -> Output:
    """The file's one run, with each instance tagged by its repository."""
    data = source.mapping
    if _is_leaderboard(data):
        raise EvalpagesError(
            "is the SWE-bench website's leaderboard, not a run; save an entry's "
            "`per_instance_details` as a file of its own, or list this file under `ignore`"
        )
    run: Row = {
        "suite": "swe-bench",
        "variant": item_ids.name_from_path(source, "per_instance_details", "swe-bench", "swebench"),
    }
    if _is_report(data):
        yield Claim("logs/run_evaluation/**/*")
        run["model"] = source.path.stem.rpartition(".")[0]  # of <model>.<run id>.json
        run["variant_derived"] = bool(run["model"])
        run["results"] = _report_results(data)
        run["notices"] = _notices(data, run["results"])
    else:
        run["results"] = _details_results(data)
    for result in run["results"]:
        repository = re.sub(r"-\d+$", "", result["id"]).replace("__", "/")
        result["tags"] = [repository]
    yield run


def _report_results(report: Row) -> list[Row]:
    outcomes: dict[str, Row] = {}
    for key, outcome in _OUTCOMES.items():
        instances = report.get(key) or []
        if not isinstance(instances, list):
            raise ValueError(f"{key} must be a list")
        outcomes |= dict.fromkeys(instances, outcome)
    results = [{"id": name, **outcomes[name]} for name in sorted(outcomes)]
    _add_diagnoses(results, report)
    return results


def _add_diagnoses(results: list[Row], report: Row) -> None:
    """Add the harness's guesses from its logs. They explain a failure and change no verdict."""
    blames_container = set(report.get("infra_failure_ids") or [])
    for result in results:
        guess = dig(report, "failure_reasons", result["id"])
        if not guess:
            continue
        cause = values.text(guess).replace("_", " ")
        if result["id"] in blames_container:
            sentence = f"The container failed: {cause}."
        else:
            sentence = f"The log shows: {cause}."
        if "error" in result:
            result["error"] = paragraphs(result["error"], sentence)
        else:
            result["reason"] = paragraphs(result.get("reason"), sentence)


def _notices(report: Row, results: list[Row]) -> list[Notice]:
    passes = file_notices.count_passes(results)
    failures = sum(result.get("passed") is False for result in results)
    outcome_counts = ("resolved", "unresolved", "empty_patch", "error")
    stated = total(report.get(f"{outcome}_instances") for outcome in outcome_counts)
    listed = sum(len(report.get(f"{outcome}_ids") or []) for outcome in outcome_counts)
    notices = file_notices.count_falls_short("instances", stated, listed)
    unresolved = report.get("unresolved_instances")
    notices += file_notices.count_falls_short("failures", unresolved, failures)
    notices += file_notices.passes_disagree(report.get("resolved_instances"), passes)
    notices += file_notices.errors_scored_zero(results, "SWE-bench")
    size = recorded(report.get("total_instances")) or 0
    if size > len(results):
        text = (
            f"Only {len(results):,} of the dataset's {size:,.0f} instances were submitted. "
            "The pass rate here is over those; a leaderboard's is over all."
        )
        # A subset is what was asked for, so no result is missing.
        notices.append(Notice("note", text))
    return notices


def _details_results(data: Row) -> list[Row]:
    entries = sorted(data.items())
    if len(entries) == 1 and "patch_exists" in entries[0][1]:
        raise EvalpagesError(
            "is the SWE-bench harness's log of one instance; use the run's report, "
            "<model>.<run id>.json"
        )
    results = []
    for name, details in entries:
        result: Row = {
            "id": name,
            "passed": verdict(details["resolved"]),
            "cost_usd": recorded(details.get("cost")),
            "steps": recorded(details.get("api_calls")),
        }
        if result["passed"] is False:
            result["reason"] = _UNRESOLVED
        results.append(result)
    return results
