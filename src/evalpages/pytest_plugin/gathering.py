"""Gathers every test's tries in pytest's main process, and notes what kept any from running."""

from __future__ import annotations  # older versions of pytest lack some of these types

import json
from itertools import chain
from pathlib import Path

import msgspec
import pytest

from evalpages.model.errors import EvalpagesError
from evalpages.model.number_formats import count
from evalpages.pytest_plugin.outcomes import Try, split_by_model
from evalpages.pytest_plugin.saving import RunSaver
from evalpages.pytest_plugin.watching import TRIES
from evalpages.readers.fields import Row


class Gatherer:
    """Stores one session as a run."""

    def __init__(self, config: pytest.Config, stated: Row) -> None:
        self.config = config
        self.stated = stated
        self.saver: RunSaver | None = None
        self.collected: set[str] = set()
        self.tries: dict[str, list[Try]] = {}
        self.unfinished: list[str] = []
        self.summary: list[str] = []

    def pytest_sessionstart(self) -> None:
        """Open the project, so that bad settings stop the session before a test costs anything."""
        try:
            self.saver = RunSaver(self.config, self.stated)
        except (EvalpagesError, OSError) as error:
            raise pytest.UsageError(f"evalpages: {error}") from None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Learn which tests are due."""
        self.collected.update(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        """Learn which tests are due under xdist, where only the workers collect."""
        self.collected.update(ids)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """Count a file that is broken or skipped whole as one item, as JUnit XML does."""
        if report.failed:
            self.unfinished.append("pytest could not collect a file, so its tests did not run.")
            self.tries[report.nodeid] = [Try(report.nodeid, "errored", report.longreprtext)]
        elif isinstance(report.longrepr, tuple):
            why = report.longrepr[2].removeprefix("Skipped: ")
            self.tries[report.nodeid] = [Try(report.nodeid, "skipped", why)]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Keep the tries that a report carries. A later one of the same test has them all."""
        if hasattr(report, TRIES):
            key, tries = getattr(report, TRIES)
            self.tries[key] = msgspec.convert(json.loads(tries), list[Try])
        elif report.when not in ("setup", "call", "teardown"):  # xdist's, for a worker that died
            crash = Try(report.nodeid, "errored", report.longreprtext)
            self.tries.setdefault(report.nodeid, []).append(crash)

    def pytest_keyboard_interrupt(self) -> None:
        """Mark the run as unfinished after Ctrl-C or `pytest.exit`."""
        self.unfinished.append("pytest was interrupted, so the run may lack results.")

    def pytest_internalerror(self) -> None:
        """Mark the run as unfinished after pytest or one of its plugins raised."""
        self.unfinished.append("pytest crashed, so the run may lack results.")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Store the run, or make pytest fail."""
        assert self.saver is not None
        tries = list(chain.from_iterable(self.tries.values()))
        self._note_tests_left(session, tries)
        by_model, unplaced = split_by_model(tries)
        if unplaced:
            tests = count(len(unplaced), "test")
            self.unfinished.append(f"{tests} ended before naming a model, so one may lack its run.")
        try:
            paths = self.saver.finish(by_model, list(dict.fromkeys(self.unfinished)))
        except (EvalpagesError, OSError) as error:
            self.summary = ["the run could not be stored", *str(error).splitlines()]
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
            return
        self.summary = [self._stored_line(path) for path in paths]

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        """Say where the run went."""
        for line in self.summary:
            terminalreporter.write_line(f"evalpages: {line}")

    def _note_tests_left(self, session: pytest.Session, tries: list[Try]) -> None:
        left = self.collected - {tried.node_id for tried in tries}
        if not tries and not left and not self.unfinished:
            self.unfinished.append("pytest found no test to run.")
        elif left:
            self.unfinished.append(f"pytest stopped with {count(len(left), 'test')} still to run.")
        elif session.shouldfail and any(tried.subtest for tried in tries):
            self.unfinished.append("pytest stopped at a failure, so subtests may be missing.")

    def _stored_line(self, path: Path) -> str:
        if self.unfinished:
            return f"stored an unfinished run as {path}"
        return f"stored the run as {path}"
