"""Reports as JUnit XML, for a CI service's list of tests: each item, and the decision.

No text goes into `system-out`, where Jenkins and GitLab look for the names of files to attach.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evalpages.analysis.gate.releases import Release
from evalpages.analysis.report import FailedItem, Report
from evalpages.model import addresses
from evalpages.model.attempts import ERRORED, FAILED, PASSED, item_outcome
from evalpages.model.digest import RunDigest
from evalpages.model.file_kinds import JUNIT_REPORT_NAME
from evalpages.model.review import Decision
from evalpages.model.run import Result
from evalpages.model.text import NOT_IN_XML, shorten
from evalpages.outputs.as_text import decision_text
from evalpages.outputs.release_notes import release_text
from evalpages.outputs.wording.decision_words import DECISION_NAMES

ItemsOf = Callable[[RunDigest], Iterable[list[Result]]]
"""Gives each of a run's items with its attempts, as they may be published."""

_DECISIONS = "evalpages.decision"  # a class of its own, so that no item has the same full name
_TEXT_CHARS = 1_000  # GitLab reads no file over 30 MB
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_WHY_SKIPPED = {"scored": "Scored, with no pass or fail", "unscored": "Not graded"}


def reports_xml(reports: list[Report], items_of: ItemsOf, site_url: str | None) -> bytes:
    """A test suite for each run, which starts with the run's decision."""
    suites = []
    for report, name in zip(reports, _suite_names(reports), strict=True):
        suite = _run_suite(report, name, items_of, site_url)
        text = decision_text(report)
        suite.insert(1, _decision_case(name, report.decision, bool(report.open_directions), text))
        suites.append(suite)
    return _document(suites)


def release_xml(release: Release, items_of: ItemsOf, site_url: str | None) -> bytes:
    """The release's one decision, and then a test suite for each of its runs."""
    is_open = any(run.open_directions for run in release.runs)
    text = release_text(release, site_url)
    suites = [Element("testsuite", name=_DECISIONS)]
    suites[0].append(_decision_case("release", release.decision, is_open, text))
    reports = [Report(run.entry) for run in release.runs]
    for report, name in zip(reports, _suite_names(reports), strict=True):
        suites.append(_run_suite(report, name, items_of, site_url))
    return _document(suites)


def _suite_names(reports: list[Report]) -> list[str]:
    """A name for each run's test suite. CI follows a test by name, so ids are a last resort."""
    names = []
    for report in reports:
        names.append(" · ".join(filter(None, (report.run.suite, report.run.facts.variant))))
    uses = Counter(names)
    for position, report in enumerate(reports):
        if uses[names[position]] > 1:
            names[position] += f" ({report.run.id})"
    return names


def _decision_case(name: str, decision: Decision, is_open: bool, text: str) -> Element:
    """The test case for a decision. It fails when `check` would, and passes only on ship."""
    case = Element("testcase", classname=_DECISIONS, name=name)
    if decision == "fix_first":
        tag = "failure"
    elif is_open:
        tag = "error"
    elif decision == "investigate":
        tag = "skipped"
    else:
        return case
    SubElement(case, tag, message=DECISION_NAMES[decision]).text = text
    return case


def _run_suite(report: Report, name: str, items_of: ItemsOf, site_url: str | None) -> Element:
    run = report.run
    suite = Element("testsuite", name=name)
    _add_property(suite, "run", run.id)
    failures = {row.id: row for row in report.failures}
    for item, letters, attempts in zip(run.ids, run.attempts, items_of(run), strict=True):
        case = SubElement(suite, "testcase", classname=name, name=item)
        seconds = run.value_at("latency", item)
        if seconds is not None and not run.facts.latency_unit_unknown:
            case.set("time", f"{seconds:.3f}")
        if item in run.corrections:
            _add_property(case, "corrected", run.corrections[item].headline)
        outcome = item_outcome(letters)
        if item in failures:
            row = failures[item]
            lines = _failure_lines(row, attempts)
            if site_url and run.is_stored:
                lines.append(site_url + addresses.item(run.suite, item, run.id))
            tag = "error" if row.outcome == "errored" else "failure"
            SubElement(case, tag, message=row.failure.what).text = "\n".join(lines)
        elif outcome != "passed":
            SubElement(case, "skipped", message=_WHY_SKIPPED[outcome])
    return suite


def _add_property(element: Element, name: str, value: str) -> None:
    SubElement(SubElement(element, "properties"), "property", name=name, value=value)


def _failure_lines(row: FailedItem, attempts: list[Result]) -> list[str]:
    """What went wrong, which GitLab shows only from here, and the first such attempt's texts."""
    lines = [row.failure.what]
    if PASSED in row.attempts:
        lines.append(f"{row.attempts.count(PASSED)} of {len(row.attempts)} attempts passed.")
    result = attempts[row.attempts.index(FAILED if FAILED in row.attempts else ERRORED)]
    details = {
        "State": row.state and row.state.replace("_", " "),
        "Known issue": row.failure.known.title if row.failure.known else None,
        "Input": result.input,
        "Expected": result.expected,
        "Output": result.output,
    }
    for label, text in details.items():
        if text:
            lines.append(f"{label}: {shorten(text, _TEXT_CHARS)}")
    return lines


def _document(suites: list[Element]) -> bytes:
    root = Element("testsuites", name=JUNIT_REPORT_NAME)
    root.extend(suites)
    for element in (root, *suites):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    # XML has no way to hold these characters, so they are spelled out.
    text = NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}'.encode()
