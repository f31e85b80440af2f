"""One row of promptfoo's output as a result: one test, on one provider and prompt."""

import re
from typing import Any

from evalpages.parsing import values
from evalpages.parsing.documents import embedded_json
from evalpages.readers import chat, item_ids, scorecards
from evalpages.readers.fields import (
    Row,
    dig,
    finite,
    item_labels,
    one_or_all,
    paragraphs,
    recorded,
)
from evalpages.readers.formats.promptfoo.scores import (
    check_name,
    checks_in,
    could_have_passed,
    graded_contexts,
    is_crashed,
    row_scores,
    single_checks,
)

# The `failureReason` of a call that failed. That of a failed assertion is 1.
_ERROR = 2
# promptfoo times its calls in milliseconds.
_MS_PER_S = 1000
# promptfoo adds these as it runs, so they would make a test a new item each time.
_RUNTIME_VARS = re.compile(r"__.*|_conversation|sessionIds?")
# The assertions whose value is an expected answer, and not a rule or a rubric.
_EXACT_ASSERTIONS = ("equals", "contains", "icontains", "factuality", "similar")
# How the error of a test begins when the whole eval ran out of time or was cancelled.
_CUT_OFF = ("Evaluation exceeded max duration", "Aborted: ")
_RED_TEAM_KEYS = {"plugin": "pluginId", "strategy": "strategyId", "severity": "severity"}


def row_identity(row: Row) -> item_ids.Identity:
    """What a test is known by: its variables, then its description, then its assertions."""
    variables = _variables(row)
    description = dig(row, "testCase", "description")
    conditions = _conditions(row) or None
    if not variables:
        name = description or conditions
        return item_ids.Identity(name or "test", [name, None, conditions])
    label = ", ".join(map(chat.text_of, item_ids.masked(variables).values()))
    return item_ids.Identity(label, [variables, description, conditions])


def row_result(item_id: str, row: Row, version: Any) -> Row:
    """The row as a result. `version` is that of the file's format."""
    input_lines = []
    for name, value in _variables(row).items():
        input_lines.append(f"{name}: {chat.text_of(value)}")
    expected = []
    for assertion in assertions_of(row):
        if assertion.get("type") in _EXACT_ASSERTIONS:
            expected.append(assertion.get("value"))
    output = chat.text_of(dig(row, "response", "output"))
    return {
        "id": item_id,
        "input": "\n".join(input_lines),
        "expected": one_or_all(expected),
        "tests": dig(row, "testCase", "description"),
        "pass_condition": _conditions(row),
        "output": output,
        "contexts": graded_contexts(row),
        "trace": _trace(row),
        **_labels(row),
        **_outcome(row, version),
        **_usage(row),
    }


def _metadata(row: Row, key: str) -> Any:
    """A key of the row's metadata, or else of the provider's or the test's."""
    places = (row, row.get("response"), row.get("testCase"))
    return next(filter(None, (dig(place, "metadata", key) for place in places)), None)


def _trace(row: Row) -> list[Row]:
    """The row's turns.

    A simulated user or an attack of several turns leaves its conversation in the metadata.
    """
    messages = embedded_json(_metadata(row, "messages"))
    # A test's own `messages` are what it sends, and lack the answer.
    is_the_tests_own = messages == dig(row, "testCase", "metadata", "messages")
    if chat.is_list_with(messages, "role") and chat.replies(messages) and not is_the_tests_own:
        return chat.trace_of(messages)
    return chat.exchange(dig(row, "prompt", "raw"), dig(row, "response", "output"))


def _labels(row: Row) -> Row:
    """The test's case type and tags. A red team's test also has its kind of attack and severity."""
    labels = item_labels(dig(row, "testCase", "metadata"))
    if _metadata(row, "pluginId"):
        stated = {name: _metadata(row, key) for name, key in _RED_TEAM_KEYS.items()}
        tags = [f"{name}: {value}" for name, value in stated.items() if isinstance(value, str)]
        labels["tags"] += item_labels({"tags": tags})["tags"]
    return labels


def assertions_of(row: Row) -> list[Row]:
    """The test's assertions. Rows before version 3 name them only in the grading."""
    listed = dig(row, "testCase", "assert")
    if not listed:
        listed = [check.get("assertion") for check in checks_in(row)]
    return list(filter(None, listed))


def is_cached(row: Row) -> bool:
    """Whether the answer came from promptfoo's cache, and not from the provider."""
    return bool(dig(row, "response", "cached"))


def is_error(row: Row) -> bool:
    """Whether the row says that its call failed, as against an assertion."""
    return row.get("failureReason") == _ERROR


def is_unchecked(row: Row) -> bool:
    """Whether it passed for want of assertions, which says only that the call returned."""
    return values.boolean(row["success"]) and dig(row, "gradingResult", "reason") == "No assertions"


def is_cut_off(row: Row) -> bool:
    """Whether the eval was stopped before it got to the end of this test."""
    if row.get("gradingResult") or dig(row, "response", "error"):
        return False
    return str(row.get("error")).startswith(_CUT_OFF)


def _variables(row: Row) -> Row:
    variables = {}
    for name, value in sorted((row.get("vars") or {}).items()):
        if not _RUNTIME_VARS.fullmatch(name):
            variables[name] = value
    return variables


def _conditions(row: Row) -> str:
    lines = []
    for assertion in assertions_of(row):
        parts = []
        for key in ("type", "value"):
            if assertion.get(key) is not None:
                parts.append(values.text(assertion[key]))
        lines.append(": ".join(parts))
    return "\n".join(lines)


def _outcome(row: Row, version: Any) -> Row:
    passed = values.boolean(row["success"])
    grading = row.get("gradingResult")
    if row.get("failureReason"):
        errored = values.count(row["failureReason"]) == _ERROR
    else:  # `error` also holds a failed assertion, and version 1 has no grading to tell by
        answered = version == 1 and dig(row, "response", "output") is not None
        errored = not (passed or grading or answered)
    if errored:
        return _error(row)
    if is_unchecked(row):
        return {"reason": "The test has no assertions."}
    checks = single_checks(row)
    if not passed and any(map(is_crashed, checks)):
        return _outcome_with_crashes(row, checks)
    return {
        "passed": passed,
        "score": finite(row.get("score")),
        "reason": dig(grading, "reason") or row.get("error"),
        **row_scores(row),
    }


def _error(row: Row) -> Row:
    """The outcome of a row that errored.

    With a whole answer in hand, it was the grading that did.
    """
    response = row.get("response")
    is_answered = dig(response, "output") not in (None, "") and not dig(response, "error")
    if is_answered and row.get("error") and assertions_of(row) and not is_cut_off(row):
        return scorecards.grader_error(row["error"])
    return {"error": row.get("error") or "The provider failed."}


def _outcome_with_crashes(row: Row, checks: list[Row]) -> Row:
    """The outcome where a grader crashed: a failure only if the others were enough to fail it."""
    crashes = []
    failures = []
    for check in checks:
        if is_crashed(check):
            name = check_name(check)
            crashes.append(f"The grader {name} failed: {check.get('reason')}")
        elif not check.get("pass"):
            failures.append(check.get("reason"))
    if could_have_passed(row):
        return scorecards.grader_error(*crashes)
    # The row's own score counts each crash as 0.
    return {"passed": False, "reason": paragraphs(*failures, *crashes)} | row_scores(row)


def _usage(row: Row) -> Row:
    response = row.get("response")
    tokens = dig(response, "tokenUsage")
    judge_tokens = dig(row, "gradingResult", "tokensUsed")
    # Unless the cache replays the first call's latency, the row times the cache itself.
    if is_cached(row):
        latency_ms = recorded(dig(response, "latencyMs"))
    else:
        latency_ms = recorded(row.get("latencyMs"))
    usage = {
        "cost_usd": recorded(row.get("cost")) or recorded(dig(response, "cost")),
        "input_tokens": recorded(dig(tokens, "prompt")),
        "output_tokens": recorded(dig(tokens, "completion")),
        "cache_read_tokens": recorded(dig(tokens, "completionDetails", "cacheReadInputTokens")),
        "cache_write_tokens": recorded(
            dig(tokens, "completionDetails", "cacheCreationInputTokens")
        ),
        "judge_input_tokens": recorded(dig(judge_tokens, "prompt")),
        "judge_output_tokens": recorded(dig(judge_tokens, "completion")),
    }
    if latency_ms:
        usage["latency_s"] = latency_ms / _MS_PER_S
    return usage
