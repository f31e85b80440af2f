"""JUnit XML, as pytest and most other test runners write it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from datetime import datetime
from typing import Any
from xml.etree.ElementTree import Element

from evalpages.model.errors import EvalpagesError
from evalpages.model.notices import Notice
from evalpages.model.run import Item, Result
from evalpages.model.settings import Dataset
from evalpages.model.text import without_colours
from evalpages.parsing import dates, values
from evalpages.parsing.documents import parse_json
from evalpages.readers import attached_files, file_notices, item_ids
from evalpages.readers.fields import Row, branch_in, dig, finite, paragraphs, present, recorded
from evalpages.readers.source import Source

# The test's own outcome is the verdict, and a property's value is only ever text.
_RESULT_PROPERTIES = set(Result.__struct_fields__) - {"id", "passed", "error"}
_RESULT_PROPERTIES -= {"metadata", "model_uses", "attachments"}
# The fields that are a mapping or a list, which a property holds as JSON or as Python prints it.
_SHAPES = {"criteria": dict, "scores": dict, "score_reasons": dict, "trace": list, "contexts": list}
# XML cannot hold the character that starts a colour code, so pytest spells it out.
_SPELLED_ESCAPE = re.compile(r"#x1B(?=[\[(])")
# A test that was skipped or crashed keeps no number from which grading could make a verdict.
_UNGRADED = dict.fromkeys(("score", "scores", "criteria"))
# Some runners mark a skipped test with a `status`, and write no <skipped>.
_SKIPPED_STATUSES = ("notrun", "disabled", "skipped")
# Properties that hold environment variables, such as `env.HOME`, which are never published.
_ENVIRONMENT = re.compile(r"env|environ|env_.+")
# The headings that pytest writes even when a test printed nothing.
_EMPTY_CAPTURE = re.compile(r"(-+ Captured \w+ -+\s*)*")


def matches(source: Source) -> bool:
    """Whether the file is XML with test suites at its root."""
    return source.xml is not None and source.xml.tag in ("testsuites", "testsuite")


def read(source: Source) -> Iterator[Row]:
    """One run, or a run for each model where the tests name several."""
    root = source.xml
    if root is None:
        raise ValueError("it is not XML")
    suites = [root, *root.findall(".//testsuite")]
    stated: Row = {}
    for suite in suites:
        stated |= _properties(suite)
    facts: Row = {
        "version": stated.get("version"),
        "commit": stated.get("commit"),
        "branch": branch_in(stated),
        "dataset": stated.get("dataset"),
        "suite": _suite_name(source, suites),
        "date": _start(suites),
        "notices": _count_notices(suites),
        "metadata": _printed(suites),
    }
    dataset = source.settings.definitions(source.rule.suite or facts["suite"]).dataset
    for named_model, tests in _tests_by_model(suites).items():
        model = named_model or stated.get("model")
        variant = {"model": model, "variant": model, "variant_derived": bool(model)}
        results = [case_result(suite, case) for suite, case in tests]
        parameters = [parameters_of(case.attrib["name"]) for _, case in tests]
        coverage = fill_from_dataset(results, parameters, dataset)
        _name_hosts(results, [suite.get("hostname", "").strip() for suite, _ in tests])
        former_ids: dict[str, str] = {}
        for (suite, case), result in zip(tests, results, strict=True):
            test_name = _item_id(suite, case)
            # Of a test on several hosts, a review is about the one that failed.
            is_better_match = test_name not in former_ids or result.get("passed") is False
            if test_name != result["id"] and is_better_match:
                former_ids[test_name] = result["id"]
        yield coverage | present(facts) | variant | {"former_ids": former_ids, "results": results}


def _name_hosts(results: list[Row], hosts: list[str]) -> None:
    """Make a test that ran on several hosts an item for each, as Playwright's browsers are.

    A name with a digit may be that of a CI machine, which is new each time and would leave an item
    no history. Such results stay attempts at one item.
    """
    hosts_by_item = defaultdict(set)
    for result, host in zip(results, hosts, strict=True):
        hosts_by_item[result["id"]].add(host)
    for result, host in zip(results, hosts, strict=True):
        its_hosts = hosts_by_item[result["id"]]
        if len(its_hosts) == 1 or not host:
            continue
        result["metadata"]["host"] = host
        if not re.search(r"\d", "".join(its_hosts)):
            result["group"] = result.get("group") or result["id"]
            result["id"] = item_ids.own_id(f"{result['id']} [{host}]")
        elif result.get("passed") is False:
            result["reason"] = paragraphs(result["reason"], f"It failed on the host {host}.")


def _tests_by_model(suites: list[Element]) -> dict[str | None, list[tuple[Element, Element]]]:
    """Each test case, with its suite."""
    by_model = defaultdict(list)
    for suite in suites:
        for case in _tests_that_ran(suite):
            by_model[_properties(case).get("model")].append((suite, case))
    models = list(filter(None, by_model))
    if len(models) > 1:
        return by_model
    # With one model, the tests that do not name it are part of its run too.
    everything = []
    for tests in by_model.values():
        everything += tests
    return {dig(models, 0): everything}


def _suite_name(source: Source, suites: list[Element]) -> str:
    """The root's name, or else the one that all the suites inside it share."""
    root, *inner = suites
    candidates = [root.get("name")]
    inner_names = {suite.get("name") for suite in inner}
    if len(inner_names) == 1:
        candidates += inner_names
    return item_ids.suite_name(source, *candidates)


def _start(suites: list[Element]) -> datetime | None:
    starts = []
    for suite in suites:
        timestamp = suite.get("timestamp", "").strip()
        if timestamp:
            starts.append(dates.moment(timestamp))
    return min(starts, default=None)


def _properties(element: Element) -> Row:
    properties = {}
    for entry in element.findall("properties/property"):
        properties[values.key_of(entry.get("name", ""))] = entry.get("value", entry.text)
    return properties


def _printed(elements: list[Element]) -> Row:
    """What tests or suites wrote to their output and error streams."""
    printed = {}
    for stream in ("system-out", "system-err"):
        texts = []
        for element in elements:
            texts += [_uncoloured(child.text) for child in element.findall(stream)]
        text = paragraphs(*texts)
        if not _EMPTY_CAPTURE.fullmatch(text):
            printed[stream] = text
    return printed


def _uncoloured(text: str | None) -> str:
    return without_colours(_SPELLED_ESCAPE.sub("\x1b", text or "")).strip()


def _structure(text: str) -> Any:
    """What a property spells as JSON or as a Python literal, or None."""
    try:
        return parse_json(text)
    except EvalpagesError:
        pass
    try:
        return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None


def _field_value(key: str, text: str | None) -> Any:
    """A property's value as a field. None for another shape, as when `trace` is a stack trace."""
    if key not in _SHAPES or text is None:
        return text
    value = _structure(text)
    if key == "contexts" and not isinstance(value, list):
        return [text]
    if key == "trace" and isinstance(value, list):
        return value if all(isinstance(turn, dict) for turn in value) else None
    if key in ("criteria", "scores") and isinstance(value, dict):
        if not all(isinstance(each, int | float | None) for each in value.values()):
            return None
        return {name: finite(number) for name, number in value.items()}
    return value if isinstance(value, _SHAPES[key]) else None


def case_result(suite: Element, case: Element) -> Row:
    """What a `testcase` element says, under the keys of a run file."""
    properties = _properties(case)
    properties.pop("model", None)
    result: Row = {"id": _item_id(suite, case), "metadata": _printed([case])}
    stated_id = (properties.pop("id", None) or "").strip()
    if stated_id:
        result["id"] = item_ids.own_id(stated_id)
    for key, value in properties.items():
        field_value = _field_value(key, value)
        if key in _RESULT_PROPERTIES and field_value is not None:
            result[key] = field_value
        elif not _ENVIRONMENT.fullmatch(key) and not attached_files.JUNIT_PROPERTY.fullmatch(key):
            result["metadata"][key] = value
    result["attachments"] = attached_files.in_test_case(case)
    failures = case.findall("failure")
    errors = case.findall("error")
    skips = case.findall("skipped")
    if failures:
        reason = paragraphs(result.get("reason"), _words(failures + errors))
        result |= {"passed": False, "reason": reason}
    elif errors:
        result |= _UNGRADED | {"error": _words(errors) or "The test ended in an error."}
    elif skips or case.get("status") in _SKIPPED_STATUSES:
        # A test that did not run has no latency.
        return result | _UNGRADED | {"reason": paragraphs("Skipped.", _words(skips))}
    else:
        result["passed"] = True
    result.setdefault("latency_s", recorded(case.get("time")))
    return result


def _item_id(suite: Element, case: Element) -> str:
    group = case.get("classname") or suite.get("name") or ""
    name = "::".join(filter(None, (group.strip(), case.attrib["name"].strip())))
    test, bracket, parameters = name.partition("[")
    # Where a parameter such as a prompt makes the name too long, only that part is shortened.
    if bracket and item_ids.own_id(name) != name:
        return f"{item_ids.own_id(test)}[{item_ids.text_id(parameters.removesuffix(']'))}]"
    return str(item_ids.own_id(name))


def _words(elements: list[Element]) -> str:
    """Each element's message and body, without the message where the body repeats it."""
    parts = []
    for element in elements:
        message = _uncoloured(element.get("message"))
        body = _uncoloured(element.text)
        if not body.startswith(message):
            parts.append(message)
        parts.append(body)
    return paragraphs(*parts)


# Whether the file holds all that it states, allowing for how each runner counts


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


def _tests_that_ran(suite: Element) -> list[Element]:
    """The suite's test cases, less those that pytest writes for a try that has no outcome."""
    cases = [case for case in suite.findall("testcase") if not _is_interrupted(suite, case)]
    stated = _count(suite, "tests")
    has_uncounted = 0 < stated < len(cases) or (_is_pytest(suite) and stated > len(cases))
    if not has_uncounted:
        return _with_teardowns_joined(cases)
    # A failed try that was rerun looks just like a pass, but is not in the count.
    last_tries = {_case_key(case): case for case in cases}
    kept = []
    for case in cases:
        has_outcome = any(child.tag in ("failure", "error", "skipped") for child in case)
        if has_outcome or last_tries[_case_key(case)] is case:
            kept.append(case)
    return _with_teardowns_joined(kept)


def _with_teardowns_joined(cases: list[Element]) -> list[Element]:
    """The cases, each once. pytest lists a failed test again when its teardown fails too."""
    joined: list[Element] = []
    failed_at: dict[tuple[str | None, str | None], int] = {}
    for case in cases:
        is_teardown = any(map(_is_in_teardown, case.findall("error")))
        position = failed_at.pop(_case_key(case), None)
        if is_teardown and position is not None:
            both = copy(case)
            both.extend(joined[position].findall("failure"))
            both.extend(joined[position].findall("properties"))
            joined[position] = both
            continue
        if case.find("failure") is not None:
            failed_at[_case_key(case)] = len(joined)
        joined.append(case)
    return joined


def _is_in_teardown(error: Element) -> bool:
    return error.get("message", "").startswith(_TEARDOWN)


def _other_tries(root: Element) -> int:
    return sum(len(root.findall(f".//testcase/{tag}")) for tag in _OTHER_TRIES)


def _count_notices(suites: list[Element]) -> list[Notice]:
    """Signs that the run did not finish, or that tests are missing. The root comes first."""
    return _ending_notices(suites) + _test_notices(suites) + _failure_notices(suites)


def _is_pytest(suite: Element) -> bool:
    first_attributes = list(suite.attrib)[: len(_PYTEST_ATTRIBUTES)]
    return suite.get("name") == "pytest" or first_attributes == _PYTEST_ATTRIBUTES


def _is_interrupted(suite: Element, case: Element) -> bool:
    return _is_pytest(suite) and "name" not in case.attrib


def _case_key(case: Element) -> tuple[str | None, str | None]:
    return case.get("classname"), case.get("name")


def _count(suite: Element, attribute: str) -> int:
    count = suite.get(attribute, "").strip()
    return int(count) if count.isdecimal() else 0


def _innermost_total(suites: list[Element], attribute: str) -> int:
    """A count summed over the innermost suites, since an outer one repeats theirs."""
    return sum(_count(suite, attribute) for suite in suites if suite.find("testsuite") is None)


def _stated_count(suites: list[Element], attribute: str) -> int:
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
    found = sum(len(_tests_that_ran(suite)) for suite in suites)
    if found and any(map(_is_pytest, suites)):
        # Some versions count a teardown that failed as one more test.
        errors = root.findall(".//testcase/error")
        teardowns = sum(map(_is_in_teardown, errors))
        return _subtest_notices(_innermost_total(suites, "tests") - found - teardowns)
    # The root's count first: an inner one may include tests that a filter left out.
    stated = _count(root, "tests") or _innermost_total(suites, "tests")
    unwritten_skips = _stated_count(suites, "skipped") - len(root.findall(".//testcase/skipped"))
    if not stated or found <= stated <= found + max(unwritten_skips, 0) + _other_tries(root):
        return []
    notices = file_notices.count_disagrees("tests", stated, found)
    if stated < found:
        # Runners leave skipped, nested or rerun tests out of the count, and each has its outcome.
        return [Notice("counts_disagree", notice.text) for notice in notices]
    return notices


def _subtest_notices(uncounted: int) -> list[Notice]:
    """A note on subtests, which pytest counts but neither names nor lists when they pass."""
    if uncounted <= 0:
        return []
    text = (
        f"pytest counted {uncounted:,} more than the file's tests, as it does for subtests. "
        "The file does not name them, so a test is one item, which fails if any subtest does. "
        "Use `pytest.mark.parametrize` for an item each."
    )
    return [Notice("note", text)]


def _failure_notices(suites: list[Element]) -> list[Notice]:
    """A notice where the file states more failures than it holds.

    Runners differ on what is a failure and what an error, so the two are counted together.
    """
    root = suites[0]
    stated = _stated_count(suites, "failures") + _stated_count(suites, "errors")
    found = len(root.findall(".//testcase/failure")) + len(root.findall(".//testcase/error"))
    if stated <= found + _other_tries(root):
        return []
    return file_notices.count_falls_short("failures", stated, found)


# Tests that are parametrised over a dataset's ids


# A test keeps its own id, so that two tests of one item stay apart and its history stays whole.
_DATASET_FIELDS = [name for name in Item.__struct_fields__ if name not in ("id", "metadata")]
# With more dashes than this, the parameters are a text and no list of ids.
_MOST_PARTS = 20


def parameters_of(test_name: str) -> str:
    """A test's parameters: `item_14` for `test_item[item_14]`."""
    return test_name.partition("[")[2].strip().removesuffix("]")


def fill_from_dataset(results: list[Row], parameters: list[str], dataset: Dataset | None) -> Row:
    """Fill each result from the item that its parameters name, and return the run's facts."""
    if dataset is None:
        return {}
    # pytest escapes all that is not ASCII.
    items = {name.encode("unicode_escape").decode(): item for name, item in dataset.items.items()}
    items |= dataset.items
    tests_by_item: dict[str, list[Row]] = {}
    for result, written in zip(results, parameters, strict=True):
        item = dataset.items.get(result["id"]) or _named_item(written, items)
        if item is not None:
            tests_by_item.setdefault(item.id, []).append(result)
    if not tests_by_item:
        return {}
    for item_id, tests in tests_by_item.items():
        is_shared = len({result["id"] for result in tests}) > 1
        for result in tests:
            for name in _DATASET_FIELDS:
                result[name] = result.get(name) or getattr(dataset.items[item_id], name)
            if is_shared and not result["group"]:
                result["group"] = item_id  # tests of one item are not independent
    not_run = [item_id for item_id in dataset.items if item_id not in tests_by_item]
    return {"dataset": dataset.name, "not_run": not_run}


def _named_item(parameters: str, items: dict[str, Item]) -> Item | None:
    """The one item that a test's parameters name.

    pytest joins several parameters with dashes, which an id may hold too.
    """
    if parameters in items:
        return items[parameters]
    parts = parameters.split("-")
    if len(parts) > _MOST_PARTS:
        return None
    for length in range(len(parts) - 1, 0, -1):
        named = set()
        for start in range(len(parts) - length + 1):
            candidate = "-".join(parts[start : start + length])
            # Among other parameters, a number is more likely a repeat or a setting.
            if candidate in items and not candidate.isdecimal():
                named.add(candidate)
        if named:
            return items[named.pop()] if len(named) == 1 else None
    return None
