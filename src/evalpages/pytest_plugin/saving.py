"""A session's tries as run files, stored as `evalpages add` stores any."""

import json
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import pytest

from evalpages.loading.project import Project
from evalpages.model.errors import EvalpagesError
from evalpages.model.run import DEFAULT_SUITE, FORMAT, RunFacts
from evalpages.parsing.records import convert
from evalpages.parsing.settings_file import find_settings
from evalpages.pytest_plugin.outcomes import Try, result_of
from evalpages.readers import item_ids
from evalpages.readers.fields import Row, present
from evalpages.readers.formats import junit
from evalpages.readers.source import is_generic
from evalpages.store.adding.storing import add_files

_NEVER_ENDED = (
    "pytest started this run and has not stored its results: it is still running, was killed, or "
    "could not store them."
)


class RunSaver:
    """Stores an empty, unfinished run at once, and the real one in its place at the end.

    A killed session would otherwise leave nothing, and the gate would pass on the run before it.
    """

    def __init__(self, config: pytest.Config, stated: Row) -> None:
        here = config.invocation_params.dir
        self.project = Project(here / config.getoption("evalpages"), find_settings(here))
        self.stated = convert(stated, RunFacts)
        self.names = JunitNames(config)
        self.placeholders = self._store([self._run([], [_NEVER_ENDED], datetime.now(UTC))])
        self.started = datetime.now(UTC)

    def finish(self, by_model: dict[str | None, list[Try]], unfinished: list[str]) -> list[Path]:
        """Store a run for each model, and return their files."""
        runs = []
        suite = self.stated.suite or self.names.suite
        dataset = self.project.settings.definitions(suite).dataset
        for model, tries in by_model.items():
            results = self._results(tries)
            run = junit.fill_from_dataset(results, list(map(_parameters, tries)), dataset)
            run |= self._run(results, unfinished, self.started)
            if model:
                run |= {"model": model, "variant": model, "variant_derived": True}
            runs.append(run)
        paths = self._store(runs)
        for placeholder in self.placeholders:
            placeholder.unlink(missing_ok=True)
        return paths

    def _run(self, results: list[Row], unfinished: list[str], date: datetime) -> Row:
        return {
            "format": FORMAT,
            "date": date.isoformat(),
            "suite": self.names.suite,
            "typed_notices": [{"kind": "unfinished", "text": text} for text in unfinished],
            "results": results,
        }

    def _results(self, tries: list[Try]) -> list[Row]:
        # A check that the source did not show is found out when it fails for any parameter.
        failing = {tried.function for tried in tries if tried.ending == "failed"}
        results = []
        masking = item_ids.masker.set(self.project.masker)
        try:
            for tried in tries:
                is_graded = tried.can_fail or tried.function in failing
                results.append(result_of(tried, self.names.keys_of(tried), is_graded))
        finally:
            item_ids.masker.reset(masking)
        return results

    def _store(self, runs: list[Row]) -> list[Path]:
        # Only its owner can read this folder, which matters since nothing is masked yet.
        folder = Path(tempfile.mkdtemp(prefix="evalpages-"))
        files = []
        for number, run in enumerate(runs, start=1):
            files.append(folder / f"pytest-{number}.json")
            files[-1].write_text(json.dumps(run), encoding="utf-8")
        try:
            added, _ = add_files(self.project, files, self.stated)
        except (EvalpagesError, OSError) as error:
            if any(run["results"] for run in runs):
                kept = f"the results are kept, unmasked, in {folder}; `evalpages add` stores them"
                raise EvalpagesError(str(error), kept) from None
            shutil.rmtree(folder)
            raise
        shutil.rmtree(folder)
        return [each.path for each in added]


def _parameters(tried: Try) -> str:
    return tried.subtest or junit.parameters_of(tried.node_id)


class JunitNames:
    """Names suites and tests as the JUnit reader would, so that a team can switch from it.

    It follows pytest's own options for JUnit XML, whether or not pytest writes any.
    """

    def __init__(self, config: pytest.Config) -> None:
        has_junit = config.pluginmanager.has_plugin("junitxml")
        name: str = config.getini("junit_suite_name") if has_junit else "pytest"
        self.suite = DEFAULT_SUITE if is_generic(name) else name
        self._suite_element = Element("testsuite", name=name)
        self._prefix = config.getoption("junitprefix", None)

    def keys_of(self, tried: Try) -> Row:
        """The test's id, and the keys that its properties give."""
        address, bracket, parameters = tried.node_id.partition("[")
        file, *inside = address.split("::")
        *classes, name = [file.removesuffix(".py").replace("/", "."), *inside]
        name += bracket + parameters
        if tried.subtest:
            name += f"[{tried.subtest}]"
        classname = ".".join(filter(None, [self._prefix, *classes]))
        case = Element("testcase", classname=classname, name=name)
        properties = SubElement(case, "properties")
        for key, value in tried.properties.items():
            SubElement(properties, "property", name=key, value=value)
        keys = junit.case_result(self._suite_element, case)
        del keys["passed"]  # it was shown no outcome
        return present(keys)
