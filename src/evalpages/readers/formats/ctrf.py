"""CTRF, the Common Test Report Format, which many test runners write as JSON."""

from collections.abc import Iterator

from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.readers import attached_files, file_notices, item_ids
from evalpages.readers.fields import Row, branch_name, dig, has_keys, paragraphs, present, recorded
from evalpages.readers.source import Source

_MOST_RETRIES = 100  # attempts are made from this count, so it needs a limit


def matches(source: Source) -> bool:
    """Whether `results` has CTRF's three parts. Early reports have no `reportFormat`."""
    return has_keys(source.mapping.get("results"), "tool", "summary", "tests")


def read(source: Source) -> Iterator[Row]:
    """The report's one run. Each retry is an attempt."""
    report = source.mapping["results"]
    tests = report["tests"]
    environment = report.get("environment") or {}
    results = []
    for name, test in zip(item_ids.numbered(map(_name, tests)), tests, strict=True):
        item = {"id": item_ids.own_id(name), "tags": test.get("tags")}
        for attempt in [*_failed_tries(test), test]:
            results.append(item | _attempt(attempt))
    suite = item_ids.suite_name(source, environment.get("appName"))
    date = dig(report, "summary", "start") or source.mapping.get("timestamp")
    yield {
        "suite": suite,
        "title": environment.get("reportName"),
        "date": date,
        "version": environment.get("appVersion"),
        "commit": environment.get("commit"),
        "branch": branch_name(environment.get("branchName")),
        "notices": _notices(tests, report["summary"]),
        "results": results,
    }


def _name(test: Row) -> str:
    name = values.text(test["name"])
    places = test.get("suite") or test.get("filePath") or []
    if not isinstance(places, list):
        places = [places]
    # pytest's names already hold their file and class.
    parts = [item_ids.without_home(place) for place in places if place not in name]
    full_name = "::".join([*parts, name])
    if test.get("browser"):
        return f"{full_name} [{test['browser']}]"
    return full_name


def _failed_tries(test: Row) -> list[Row]:
    retries = min(values.count(test.get("retries") or 0), _MOST_RETRIES)
    listed = test.get("retryAttempts")
    if listed:
        # Some reporters list the last try here too.
        return [each for each in listed[: retries or None] if each.get("status") == "failed"]
    if test["status"] not in ("passed", "failed"):
        return []
    return [{"status": "failed", "message": "This try failed, and was repeated."}] * retries


def _attempt(test: Row) -> Row:
    status = test["status"]
    message = test.get("message")
    stack = test.get("trace")
    if message and stack and str(message) in str(stack):
        message = None
    words = paragraphs(message, stack)
    if status not in ("passed", "failed"):
        return {"reason": paragraphs(f"Its status is {status}.", words)}
    milliseconds = recorded(test.get("duration"))
    attempt = {
        "latency_s": milliseconds / 1000 if milliseconds else None,
        "metadata": present({"parameters": test.get("parameters")}),
        "attachments": attached_files.in_ctrf_test(test),
    }
    if test.get("rawStatus") in ("setup_failed", "teardown_failed"):
        return attempt | {"error": words or "The test ended in an error."}
    return attempt | {"passed": status == "passed", "reason": words}


def _notices(tests: list[Row], summary: Row) -> list[Notice]:
    failures = sum(test["status"] == "failed" for test in tests)
    notices = file_notices.count_disagrees("tests", summary.get("tests"), len(tests))
    notices += file_notices.count_falls_short("failures", summary.get("failed"), failures)
    passes = sum(test["status"] == "passed" for test in tests)
    notices += file_notices.passes_disagree(summary.get("passed"), passes)
    if any(test.get("rawStatus") == "interrupted" for test in tests):
        notices += file_notices.unfinished("was interrupted")
    return notices
