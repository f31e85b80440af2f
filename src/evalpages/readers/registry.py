"""Result files of any known format, as runs.

A format is one module and a line in `FORMATS`. The module has two functions:

- `matches(source) -> bool` recognises the format by content.
- `read(source)` yields each run as a mapping with the keys of a run file, and nothing for an index.
  It also yields what it has to say of the file, as the `remarks`.

A reader reports what its file says and grades nothing: it sets `passed` only where the tool gives
a verdict, and the run's `id` only where the tool has a unique one. What it has to say about a run
goes under `notices`, each as a `Notice`. Values are checked and coerced here, so a reader only
moves them into place. Readers from other packages come in through `plugins`.
"""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from evalpages.masking.masker import Masker
from evalpages.model.errors import EvalpagesError, suggestion
from evalpages.model.file_kinds import JUNIT_REPORT_NAME
from evalpages.model.notices import Notice
from evalpages.model.run import DEFAULT_SUITE, Result, Run
from evalpages.parsing import values
from evalpages.parsing.faults import Faults
from evalpages.parsing.records import record_reader
from evalpages.readers import item_ids, plugins
from evalpages.readers.formats import native
from evalpages.readers.remarks import Output, Remark, Remarks
from evalpages.readers.shapes.row_finding import what_was_found
from evalpages.readers.source import RESULT_SUFFIXES, Source

# The names of the project's own format and of home-made ones, as `sources` and `validate` say them.
NATIVE = "evalpages"
TABLE = "table"
# Each format's module, imported when first tried. In the order of trial: the tools' own formats
# come before the two that take any rows.
FORMATS = {
    "inspect": "formats.inspect_ai.reader",
    "promptfoo": "formats.promptfoo.reader",
    "lm-eval": "formats.lm_eval",
    "junit": "formats.junit",
    "deepeval": "formats.deepeval",
    "tau-bench": "formats.tau_bench",
    "tau2-bench": "formats.tau2_bench",
    "swe-bench": "formats.swe_bench",
    "terminal-bench": "formats.terminal_bench",
    "harbor": "formats.harbor",
    "openai-evals": "formats.openai_evals",
    "pydantic-evals": "formats.pydantic_evals",
    "azure-ai": "formats.azure_ai",
    "google-adk": "formats.google_adk",
    "evalplus": "formats.evalplus",
    "mt-bench": "formats.mt_bench",
    "bfcl": "formats.bfcl",
    "ctrf": "formats.ctrf",
    "skill-benchmark": "formats.skill_benchmark",
    "otlp": "formats.otlp.reader",
    "mlflow": "formats.mlflow",
    "langsmith": "formats.langsmith",
    "braintrust": "formats.braintrust",
    "langfuse": "formats.langfuse",
    "ragas": "formats.ragas",
    NATIVE: "formats.native",
    TABLE: "table.table_reader",
}
_REPORT_LINE_KEYS = {
    *("run", "id", "outcome", "state", "input", "expected", "output", "reason", "trace", "url")
}
# What an unexpected shape in a file can raise. So can a mistake in a reader. Anything else is
# certainly ours, and is left to crash.
_SHAPE_OR_BUG = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)
# Its functions raise ValueError on purpose, to refuse a value.
_PARSING_FOLDER = Path(values.__file__).parent


class UnknownFormatError(EvalpagesError):
    """No reader recognised the file."""


class Format(Protocol):
    """What a format's module offers."""

    def matches(self, source: Source) -> bool:
        """Whether the file is in this format."""

    def read(self, source: Source) -> Output:
        """The file's runs, and remarks on it."""


def read_runs(source: Source, remarks: Remarks) -> tuple[str, list[Run]]:
    """The file's format and its ungraded runs. Raises EvalpagesError with every problem found.

    What the reader says goes into `remarks`, where its claims remain if reading fails.
    """
    faults = Faults()
    runs = []
    masking = item_ids.masker.set(Masker(source.settings.site.redact))
    try:
        name = _stated_format(source, remarks) or _recognise(source, remarks)
        with _reporting_failure(name):
            if name in FORMATS and _is_our_report(source):
                raise EvalpagesError(
                    "is a report that evalpages wrote, and would count its runs twice. "
                    "Move it, or list it under `ignore` in the settings"
                )
            for found in _module(name).read(source):
                if isinstance(found, Remark):
                    remarks.add(found)
                else:
                    runs.append(_to_run(found, source, faults))
    finally:
        item_ids.masker.reset(masking)
    faults.raise_problems()
    remarks.warnings += filter(None, faults.warnings.values())
    return name, runs


def _is_our_report(source: Source) -> bool:
    """Whether `report` wrote the file, as JUnit XML or as JSON Lines."""
    if source.xml is not None:
        return source.xml.get("name") == JUNIT_REPORT_NAME
    return source.first_row.keys() >= _REPORT_LINE_KEYS


def _module(name: str) -> Format:
    if name in FORMATS:
        return cast(Format, import_module(f"{__package__}.{FORMATS[name]}"))
    return {_name_of(plugin): plugin for plugin in plugins.installed()}[name]


def _name_of(plugin: plugins.Plugin) -> str:
    """A plugin's name as a format. It is unique, even where another reader registered the same."""
    name = plugin.entry.name.lower()
    namesakes = [each for each in plugins.installed() if each.entry.name.lower() == name]
    if name in FORMATS or len(namesakes) > 1:
        return plugin.entry.value.lower()
    return name


def _plugin_names(remarks: Remarks) -> list[str]:
    remarks.has_asked_plugins = True
    return list(map(_name_of, plugins.installed()))


def _claiming_plugin(source: Source, remarks: Remarks) -> str | None:
    names = [name for name in _plugin_names(remarks) if _module(name).matches(source)]
    if len(names) > 1:
        raise EvalpagesError(
            f"is claimed by the readers {' and '.join(names)}; "
            "name one as its `format` under `sources`"
        )
    return names[0] if names else None


def _recognise(source: Source, remarks: Remarks) -> str:
    """The first format that matches the file. Raises UnknownFormatError when none does."""
    for name in FORMATS:
        if name == NATIVE:  # it and the table reader take any rows
            claimed = _claiming_plugin(source, remarks)
            if claimed:
                return claimed
        with _reporting_failure(name):
            if _module(name).matches(source):
                return name
    raise UnknownFormatError(
        f"is not a result file in a known format{what_was_found(source)}. "
        "To pass it over, move it, or list it under `ignore` in the settings"
    )


def _stated_format(source: Source, remarks: Remarks) -> str | None:
    """The format that the settings, the file itself or an ending that is not ours give."""
    stated = source.rule.format
    if stated and stated.lower() not in FORMATS:
        known = [*FORMATS, *_plugin_names(remarks)]
        if stated.lower() not in known:
            hint = suggestion(stated, known) or f"; use one of {', '.join(known)}"
            raise EvalpagesError(f"`sources` names the unknown format {stated!r}{hint}")
    if stated:
        return stated.lower()
    if source.suffix not in RESULT_SUFFIXES:
        # Our readers would refuse a log that merely starts like JSON.
        claimed = _claiming_plugin(source, remarks)
        if claimed:
            return claimed
    with _reporting_failure(NATIVE):
        if native.declares_format(source):
            return NATIVE
    return None


def _to_run(data: dict[str, Any], source: Source, faults: Faults) -> Run:
    """What a reader yielded, as a checked run. What is wrong with it goes to `faults`."""
    read_result = record_reader(Result)
    results = []
    for index, row in enumerate(data.get("results", ())):
        if row is not None:
            results.append(read_result(row, f"results[{index}]", faults))
    facts = dict(data)
    facts.pop("results", None)
    typed = []
    if isinstance(facts.get("notices"), list):
        typed = [each for each in facts["notices"] if isinstance(each, Notice)]
        facts["notices"] = [each for each in facts["notices"] if not isinstance(each, Notice)]
    run: Run = record_reader(Run)(facts, "", faults)
    run.results = results
    if not faults.problems:
        faults.settle_mixed_scores(run, source.suite_settings(run.suite or DEFAULT_SUITE).scores)
    for notice in typed:
        run.add_notice(notice)
    return run


@contextmanager
def _reporting_failure(name: str) -> Iterator[None]:
    """A block in which a reader's crash on an unexpected shape becomes an EvalpagesError."""
    try:
        yield
    except _SHAPE_OR_BUG as error:
        raise EvalpagesError(_failure_message(name, error)) from error


def _failure_message(name: str, error: Exception) -> str:
    """The message for a reader's crash. It blames the file only for a value that was refused."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    module = Path(frame.filename)
    if type(error) is ValueError and module.parent == _PARSING_FOLDER:
        return f"is not a well-formed {name} file: {error}"
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, KeyError):
        cause = f"found no key {error}"
    return (
        f"the {name} reader failed on it ({cause}; {module.name}, line {frame.lineno}). "
        "Either the file is damaged or edited, or this is a bug in evalpages: "
        "if the file is as its tool wrote it, please report it"
    )
