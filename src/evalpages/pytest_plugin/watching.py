"""Watches each test in the process that runs it, which under xdist is a worker.

It sees reports as they are made. Rerun plugins hold back, reorder and rewrite the logged ones.
"""

from __future__ import annotations  # older versions of pytest lack some of these types

import json
import uuid
from collections.abc import Generator
from typing import Any

import msgspec
import pytest

from evalpages.pytest_plugin.outcomes import PRECEDENCE, Ending, Try
from evalpages.pytest_plugin.recorder import RECORDER
from evalpages.pytest_plugin.source_inspection import can_fail, intended_model
from evalpages.readers.fields import paragraphs

# The attribute of a teardown's report that carries a test's tries. xdist sends it along.
TRIES = "evalpages_tries"
# A key for the test, since one node id may run twice, and all its tries so far.
_HISTORY = pytest.StashKey[tuple[str, list[Try]]]()


class ReportWatcher:
    """Makes a `Try` of each run of a test, and of each subtest that records something."""

    def __init__(self) -> None:
        self.item: pytest.Item | None = None
        self.phases: list[Try] = []
        self.subtests: list[Try] = []
        self.parameter_numbers: dict[int, str] = {}

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Number the parameters' values. Every xdist worker collects all tests, and so agrees."""
        for item in session.items:
            for value in _parameters(item).values():
                self.parameter_numbers.setdefault(id(value), f"#{len(self.parameter_numbers)}")

    # The newer `wrapper` needs a pluggy that pytest 7 does not ask for.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        """Note how each phase ended. Outermost, so that xfail and unittest have had their say."""
        report = (yield).get_result()
        if call.when == "setup":
            self.item = item
            self.phases = []
            self.subtests = []
        phase = Try(item.nodeid, _ending(report, call), _message(report, call))
        if call.when == "call":
            phase.seconds = call.duration
        self.phases.append(phase)
        if call.when == "teardown":
            key, tries = item.stash.setdefault(_HISTORY, (uuid.uuid4().hex, []))
            tries += self._finish(item)
            # As ASCII, since xdist cannot send half of a surrogate pair.
            setattr(report, TRIES, (key, json.dumps(msgspec.to_builtins(tries))))
            self.item = None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Move the latest phase to the subtests if it was one, which only this report shows."""
        context = getattr(report, "context", None)
        if self.item is None or not hasattr(context, "kwargs"):
            return
        assert context is not None
        phase = self.phases.pop()
        parts = [f"{name}={value}" for name, value in context.kwargs.items()]
        label = ", ".join(filter(None, [context.msg, *parts])) or str(len(self.subtests) + 1)
        if RECORDER in self.item.stash:
            phase.recorded = self.item.stash[RECORDER].take(since=report.start)
        if phase.recorded:
            phase.subtest = label
            phase.can_fail = can_fail(self.item)
            self.subtests.append(phase)
        elif phase.ending not in ("passed", "skipped"):
            self.phases.append(Try(phase.node_id, phase.ending, f"{label}: {phase.message}"))

    def _finish(self, item: pytest.Item) -> list[Try]:
        """The tries of a test that has ended: those of its subtests, and then its own."""
        endings = [each.ending for each in self.phases]
        whole = Try(item.nodeid, max(endings, key=PRECEDENCE.index))
        whole.message = paragraphs(*(each.message for each in self.phases))
        whole.seconds = sum(each.seconds or 0 for each in self.phases)
        whole.properties = {str(name): str(value) for name, value in item.user_properties}
        for name, value in _parameters(item).items():
            number = self.parameter_numbers.get(id(value), "")
            whole.parameters[name] = value if type(value) is str else number
        if RECORDER in item.stash:
            whole.recorded = item.stash[RECORDER].take()
            # A test that raises before it records is of the same kind as one that gets that far.
            whole.can_fail = can_fail(item)
            if whole.is_cut_short and not whole.model:
                whole.intended_model = intended_model(item)
        for subtest in self.subtests:
            subtest.parameters = whole.parameters
            if whole.model:
                subtest.recorded.setdefault("model", whole.model)
        # The test around subtests that are items is no item itself, unless it has more to say.
        if self.subtests and whole.ending == "passed" and whole.recorded.keys() <= {"model"}:
            return self.subtests
        return [*self.subtests, whole]


def _parameters(item: pytest.Item) -> dict[str, object]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def _ending(report: pytest.TestReport, call: pytest.CallInfo[None]) -> Ending:
    if report.passed:
        return "passed"
    is_expected_failure = call.when == "call" and hasattr(report, "wasxfail")
    if report.skipped and not is_expected_failure:
        return "skipped"
    if call.when != "call":
        return "errored"
    if call.excinfo and not _is_failed_check(call.excinfo.value):
        return "raised"
    return "failed"


def _is_failed_check(error: BaseException) -> bool:
    if isinstance(error, pytest.fail.Exception):
        return not str(error).startswith("Timeout")  # pytest-timeout stops a test with `fail`
    return isinstance(error, AssertionError)


def _message(report: pytest.TestReport, call: pytest.CallInfo[None]) -> str:
    """Why a phase did not pass, without the traceback, which shows the test's arguments."""
    if report.passed:
        return ""
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].removeprefix("Skipped: ")
    if call.excinfo:
        return call.excinfo.exconly(tryshort=True)
    return report.longreprtext
