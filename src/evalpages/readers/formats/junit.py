"""JUnit XML, as pytest and most other test runners write it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from xml.etree.ElementTree import Element

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Result
from evalpages.model.text import without_colours
from evalpages.parsing import dates, values
from evalpages.parsing.documents import parse_json
from evalpages.readers import attached_files, branches, item_ids
from evalpages.readers.fields import Row, dig, finite, paragraphs, present, recorded
from evalpages.readers.formats import junit_counts, junit_dataset
from evalpages.readers.interface import Source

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
        "branch": branches.branch_in(stated),
        "dataset": stated.get("dataset"),
        "suite": _suite_name(source, suites),
        "date": _start(suites),
        "notices": junit_counts.notices(suites),
        "metadata": _printed(suites),
    }
    dataset = source.settings.definitions(source.rule.suite or facts["suite"]).dataset
    for named_model, tests in _tests_by_model(suites).items():
        model = named_model or stated.get("model")
        variant = {"model": model, "variant": model, "variant_derived": bool(model)}
        results = [case_result(suite, case) for suite, case in tests]
        parameters = [junit_dataset.parameters_of(case.attrib["name"]) for _, case in tests]
        coverage = junit_dataset.meet(results, parameters, dataset)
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
        for case in junit_counts.tests_that_ran(suite):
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
    """None where the text does not have the field's shape, as `trace` may be a stack trace."""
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
