"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from evalpages.cli.console import Console
from evalpages.model.errors import EvalpagesError, Problem

if TYPE_CHECKING:
    from evalpages.loading.project import Project
    from evalpages.model.run import RunFacts

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
runs_argument = click.argument("runs", type=PATH, required=False)
runs_option = click.option("--runs", type=PATH, help="The runs folder.  [default: runs]")
version_option = click.option(
    "--version", metavar="VERSION", help="One decision for all suites and variants of a version."
)
site_url_option = click.option("--site-url", metavar="URL", help="Where the site is published.")
format_option = click.option(
    "--format", "form", type=click.Choice(["text", "markdown", "json"]), default="text"
)
report_format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "json", "jsonl", "junit", "html"]),
    default="text",
)


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    """Several options as one decorator. Help lists them in this order."""

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


config_option = click.option(
    "--config", type=PATH, metavar="FILE", help="The settings.  [default: evalpages.yml]"
)
settings_options = _together(
    config_option,
    click.option(
        "--column", multiple=True, metavar="FIELD=NAME", help="Read a table's column as a field."
    ),
    click.pass_obj,
)
# For a command about one run, which `run_selection.named_entry` finds.
named_run_options = _together(
    click.argument("name", metavar="RUN"),
    click.option("--suite", help="Look for the run in this suite."),
    click.option("--variant", help="Look for the run in this variant."),
    runs_option,
)
# For `report` and `check`, which hand them on to `chosen_reports`.
choice_options = _together(
    click.option("--run", "run_id", metavar="ID", help="One run, in place of the latest."),
    click.option(
        "--new",
        type=PATH,
        multiple=True,
        metavar="FILE",
        help="Judge a run that is not stored against the history.",
    ),
    click.option("--suite", help="With --new, its suite; else only this suite's runs."),
    click.option("--variant", help="With --new, its variant; else only this variant's runs."),
)


def open_project(
    console: Console,
    runs: Path | None,
    config: Path | None,
    column: tuple[str, ...],
    site_url: str | None = None,
) -> "Project":
    """The project that the flags name. From here on, the console masks by its settings."""
    from evalpages.loading.project import Project
    from evalpages.parsing.settings_file import find_settings

    columns = {}
    for flag in column:
        if "=" not in flag:
            cause = f"{flag!r} must be FIELD=NAME, such as passed=result"
            raise EvalpagesError(Problem(cause, where="--column"))
        field, name = flag.split("=", 1)
        columns[field] = name
    project = Project(runs, config or find_settings(Path()), site_url=site_url, columns=columns)
    console.masker = project.masker
    console.warn(project.warnings)
    return project


def stated_facts(**flags: Any) -> "RunFacts":
    """The facts that flags give about a run, checked as a file's would be."""
    from evalpages.model.run import RunFacts
    from evalpages.parsing.records import convert

    try:
        return convert(flags, RunFacts)
    except EvalpagesError as error:
        as_flags = [f"--{problem}" for problem in error.problems]
        raise EvalpagesError(*as_flags) from None


def refuse_with_version(**choice: object) -> None:
    """Raise if any of these options is given beside `--version`.

    A part of a release would get a decision that passes for that of the whole.
    """
    flags = {"run_id": "run", "every": "all"}
    for name, value in choice.items():
        if value:
            flag = flags.get(name, name)
            raise EvalpagesError(f"--version judges a whole release, so it cannot go with --{flag}")
