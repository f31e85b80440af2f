"""The command that makes the decision an exit status, for CI."""

from pathlib import Path
from typing import Any

import click

from evalpages.cli import options
from evalpages.cli.console import Console

FAILED_CHECK = 1  # bad input is 2, so that CI can tell the two apart


@click.command()
@options.runs_argument
@options.choice_options
@options.version_option
@click.option(
    "--fail-on",
    type=click.Choice(["fix_first", "investigate"]),
    default="fix_first",
    show_default=True,
    help="The mildest decision that fails the check.",
)
@options.settings_options
def check(
    console: Console,
    runs: Path | None,
    version: str | None,
    fail_on: str,
    config: Path | None,
    column: tuple[str, ...],
    **choice: Any,
) -> None:
    """Exit with status 1 when a latest run should not ship."""
    from evalpages.cli.chosen_reports import chosen_release, chosen_reports
    from evalpages.cli.gate_checks import ask_directions
    from evalpages.outputs.as_text import decision_text
    from evalpages.outputs.release_notes import release_text

    project = options.open_project(console, runs, config, column)
    console.warn(project.variable_warnings())
    if version is not None:
        options.refuse_with_version(**choice)
        release = chosen_release(console, project, version, is_gate=True)
        click.echo(release_text(release))
        if release.outcome != "fix_first":
            ask_directions([(run.entry, run.asked) for run in release.runs])
        if release.outcome in ("fix_first", fail_on):
            raise SystemExit(FAILED_CHECK)
        return
    reports, left_out = chosen_reports(console, project, is_gate=True, **choice)
    flags = [f"--{name}={path}" for name, path in (("runs", runs), ("config", config)) if path]
    flags += [f"--column={flag}" for flag in column]
    click.echo("\n\n".join(decision_text(report, flags) for report in reports))
    if left_out:
        click.echo()
    for line in left_out:
        console.result(line)
    if all(each.outcome != "fix_first" for each in reports):
        ask_directions([(each.entry, each.asked) for each in reports])
    if any(each.outcome in ("fix_first", fail_on) for each in reports):
        raise SystemExit(FAILED_CHECK)
