"""The command that compares two runs, or two variants with their runs pooled."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evalpages.cli import options
from evalpages.cli.console import Console, link_base, print_json
from evalpages.model.errors import EvalpagesError, Problem

if TYPE_CHECKING:
    from evalpages.analysis.compare.pooling import Unpooled
    from evalpages.analysis.history.line import Line
    from evalpages.analysis.scales import Ranges
    from evalpages.loading.project import Project
    from evalpages.model.digest import RunDigest


@click.command()
@click.argument("base")
@click.argument("head")
@click.option("--margin", metavar="SIZE", help="Say whether HEAD is within this of BASE, as 3%.")
@click.option("--suite", help="The suite of the runs or variants.")
@options.runs_option
@options.format_option
@options.site_url_option
@options.settings_options
def compare(
    console: Console,
    base: str,
    head: str,
    margin: str | None,
    suite: str | None,
    runs: Path | None,
    form: str,
    site_url: str | None,
    config: Path | None,
    column: tuple[str, ...],
) -> None:
    """Compare two runs, each named by its id or its file, or two variants."""
    from evalpages.analysis.compare.comparison import compare_runs
    from evalpages.analysis.compare.pooling import Question, pooled
    from evalpages.cli.chosen_reports import check_settings, read_runs
    from evalpages.outputs import as_json, as_markdown, as_text

    share = None if margin is None else _margin_as_share(margin)
    project = options.open_project(console, runs, config, column, site_url)
    project.require_variables()
    are_paths = _exists(base) and _exists(head)
    # Two files need the history only to link to it, so its faults do not matter.
    stored = project.readable_runs() if are_paths else []
    if not (_is_path(base, stored) and _is_path(head, stored)):
        stored = read_runs(console, project)
        check_settings(console, project, stored, is_gate=False)
    if suite:
        stored = _of_suite(stored, project.settings.current_name(suite))

    before, left_before = _runs_named(base, stored, console, project)
    after, left_after = _runs_named(head, stored, console, project)
    settings = project.settings.suite(after[-1].suite)
    ranges = _ranges(after[-1], stored, project)
    comparison = compare_runs(pooled(before), pooled(after), settings, ranges)
    left_out = [each for each in (left_before, left_after) if each]
    question = Question(share, before, after, left_out)
    if form == "json":
        print_json(as_json.comparison_data(comparison, question))
    elif form == "markdown":
        writer = as_markdown.MarkdownWriter(link_base(console, project))
        click.echo(writer.comparison(comparison, question))
    else:
        click.echo(as_text.comparison_text(comparison, project.site_url, question))


def _margin_as_share(margin: str) -> float:
    """A margin, 3% or 0.03, as a share. A bare 3 could be points or a score's own units."""
    number = margin.strip().removesuffix("%")
    try:
        share = float(number) / (100 if "%" in margin else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        cause = f"{margin!r} must be above 0 and below 100%, written as 3% or 0.03"
        raise EvalpagesError(Problem(cause, where="--margin"))
    return share


def _of_suite(stored: list["RunDigest"], suite: str) -> list["RunDigest"]:
    runs = [run for run in stored if run.suite == suite]
    if not runs:
        raise EvalpagesError(f"no run has the suite {suite!r}; `evalpages validate` lists them")
    return runs


def _is_path(name: str, stored: list["RunDigest"]) -> bool:
    """Whether the name is that of a file or folder to read, and not of stored runs."""
    if any(run.id == name for run in stored):
        return False
    is_variant = any(run.facts.variant == name for run in stored)
    # A folder of a variant's own code or prompts often has the variant's name.
    return _exists(name) and (Path(name).is_file() or not is_variant)


def _exists(name: str) -> bool:
    # Unlike `Path.exists`, this does not fail on an id that is too long for a file's name.
    return os.path.exists(name)  # noqa: PTH110


def _ranges(head: "RunDigest", stored: list["RunDigest"], project: "Project") -> "Ranges":
    """Each score's range as the run's line has shown it, so that margins are those of the site."""
    from evalpages.site.saved_timeline import read_timeline

    if not head.score_columns or head not in stored:
        return {}
    timeline = read_timeline(project, [run for run in stored if run.suite == head.suite])
    return timeline.entries[head.id].summary.ranges


def _runs_named(
    name: str, stored: list["RunDigest"], console: Console, project: "Project"
) -> tuple[list["RunDigest"], "Unpooled | None"]:
    """The run with that id or in that file, or a variant's pool and where that stops."""
    from evalpages.analysis.compare.pooling import poolable_runs, unpooled
    from evalpages.cli import run_selection
    from evalpages.cli.chosen_reports import read_runs

    if any(run.id == name for run in stored):
        return [run_selection.find_run(name, stored)], None
    if _is_path(name, stored):
        run = run_selection.only_run(read_runs(console, project, Path(name)), f"{name} holds")
        return [run_selection.as_stored(run, stored, Path(name), project.runs)], None
    line = _line_of_variant(name, stored, project)
    if line:
        return poolable_runs(line), unpooled(line)
    return [run_selection.find_run(name, stored)], None


def _line_of_variant(name: str, stored: list["RunDigest"], project: "Project") -> "Line | None":
    from evalpages.site.saved_timeline import read_timeline

    suites = {run.suite for run in stored if run.facts.variant == name}
    timeline = read_timeline(project, [run for run in stored if run.suite in suites])
    lines = {}
    for suite in timeline.suites.values():
        for line in suite.lines:
            if line.variant == name:
                lines[suite.name] = line
    if len(lines) > 1:
        among = ", ".join(sorted(lines))
        raise EvalpagesError(f"{name!r} is a variant in several suites; use --suite: {among}")
    return lines.popitem()[1] if lines else None
