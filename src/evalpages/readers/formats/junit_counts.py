"""Whether a JUnit file holds all that it states, allowing for how each runner counts."""

from copy import copy
from xml.etree.ElementTree import Element

from evalpages.model.notices import Notice
from evalpages.readers import tool_scores

# pytest's attributes in its own order, which tells its files when the suite was renamed.
_PYTEST_ATTRIBUTES = ["name", "errors", "failures", "skipped", "tests", "time", "timestamp"]
# The messages of the errors with which pytest gives up.
_PYTEST_ENDINGS = {
    "internal error": "pytest crashed, so the run may lack results.",
    "collection failure": "pytest could not collect a file, so its tests did not run.",
}
# Surefire's elements for a test's other tries, which some versions add to the suite's counts.
_OTHER_TRIES = ("rerunFailure", "rerunError", "flakyFailure", "flakyError")
# How pytest's message for an error in a teardown starts, today and before version 6.
_TEARDOWN = ("failed on teardown", "test teardown failure")


def tests_that_ran(suite: Element) -> list[Element]:
    """The suite's test cases, less those that pytest writes for a try that has no outcome."""
    cases = [case for case in suite.findall("testcase") if not _is_interrupted(suite, case)]
    stated = _count(suite, "tests")
    has_uncounted = 0 < stated < len(cases) or (_is_pytest(suite) and stated > len(cases))
    if not has_uncounted:
        return _with_teardowns_joined(cases)
    # A failed try that was rerun looks just like a pass, but is not in the count.
    last_tries = {_name(case): case for case in cases}
    kept = []
    for case in cases:
        has_outcome = any(child.tag in ("failure", "error", "skipped") for child in case)
        if has_outcome or last_tries[_name(case)] is case:
            kept.append(case)
    return _with_teardowns_joined(kept)


def _with_teardowns_joined(cases: list[Element]) -> list[Element]:
    """pytest lists a failed test a second time when its teardown fails too."""
    joined: list[Element] = []
    failed_at: dict[tuple[str | None, str | None], int] = {}
    for case in cases:
        is_teardown = any(map(_is_in_teardown, case.findall("error")))
        position = failed_at.pop(_name(case), None)
        if is_teardown and position is not None:
            both = copy(case)
            both.extend(joined[position].findall("failure"))
            both.extend(joined[position].findall("properties"))
            joined[position] = both
            continue
        if case.find("failure") is not None:
            failed_at[_name(case)] = len(joined)
        joined.append(case)
    return joined


def _is_in_teardown(error: Element) -> bool:
    return error.get("message", "").startswith(_TEARDOWN)


def _other_tries(root: Element) -> int:
    return sum(len(root.findall(f".//testcase/{tag}")) for tag in _OTHER_TRIES)


def notices(suites: list[Element]) -> list[Notice]:
    """Signs that the run did not finish, or that tests are missing. The root comes first."""
    return _ending_notices(suites) + _test_notices(suites) + _failure_notices(suites)


def _is_pytest(suite: Element) -> bool:
    first_attributes = list(suite.attrib)[: len(_PYTEST_ATTRIBUTES)]
    return suite.get("name") == "pytest" or first_attributes == _PYTEST_ATTRIBUTES


def _is_interrupted(suite: Element, case: Element) -> bool:
    return _is_pytest(suite) and "name" not in case.attrib


def _name(case: Element) -> tuple[str | None, str | None]:
    return case.get("classname"), case.get("name")


def _count(suite: Element, attribute: str) -> int:
    count = suite.get(attribute, "").strip()
    return int(count) if count.isdecimal() else 0


def _innermost_total(suites: list[Element], attribute: str) -> int:
    """An outer suite's count repeats those of the suites inside it."""
    return sum(_count(suite, attribute) for suite in suites if suite.find("testsuite") is None)


def _stated(suites: list[Element], attribute: str) -> int:
    return max(_count(suites[0], attribute), _innermost_total(suites, attribute))


def _ending_notices(suites: list[Element]) -> list[Notice]:
    texts = []
    for suite in filter(_is_pytest, suites):
        if any(_is_interrupted(suite, case) for case in suite.findall("testcase")):
            texts.append("pytest was interrupted, so the run may lack results.")
        for error in suite.findall("testcase/error"):
            texts.append(_PYTEST_ENDINGS.get(error.get("message", ""), ""))
    return [Notice("unfinished", text) for text in dict.fromkeys(texts) if text]


def _test_notices(suites: list[Element]) -> list[Notice]:
    root = suites[0]
    found = sum(len(tests_that_ran(suite)) for suite in suites)
    if found and any(map(_is_pytest, suites)):
        # Some versions count a teardown that failed as one more test.
        errors = root.findall(".//testcase/error")
        teardowns = sum(map(_is_in_teardown, errors))
        return _subtest_notices(_innermost_total(suites, "tests") - found - teardowns)
    # The root's count first: an inner one may include tests that a filter left out.
    stated = _count(root, "tests") or _innermost_total(suites, "tests")
    unwritten_skips = _stated(suites, "skipped") - len(root.findall(".//testcase/skipped"))
    if not stated or found <= stated <= found + max(unwritten_skips, 0) + _other_tries(root):
        return []
    notices = tool_scores.count_disagrees("tests", stated, found)
    if stated < found:
        # Runners leave skipped, nested or rerun tests out of the count, and each has its outcome.
        return [Notice("counts_disagree", notice.text) for notice in notices]
    return notices


def _subtest_notices(uncounted: int) -> list[Notice]:
    """pytest counts each subtest, but names none and writes nothing for one that passed."""
    if uncounted <= 0:
        return []
    text = (
        f"pytest counted {uncounted:,} more than the file's tests, as it does for subtests. "
        "The file does not name them, so a test is one item, which fails if any subtest does. "
        "Use `pytest.mark.parametrize` for an item each."
    )
    return [Notice("note", text)]


def _failure_notices(suites: list[Element]) -> list[Notice]:
    """Runners differ on what is a failure and what an error, so the two are counted together."""
    root = suites[0]
    stated = _stated(suites, "failures") + _stated(suites, "errors")
    found = len(root.findall(".//testcase/failure")) + len(root.findall(".//testcase/error"))
    if stated <= found + _other_tries(root):
        return []
    return tool_scores.count_falls_short("failures", stated, found)
