"""The commands around the decision: `check` makes it an exit status, and `accept` clears it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evalpages.cli import options
from evalpages.cli.console import Console
from evalpages.model.errors import EvalpagesError
from evalpages.model.review import CAUSES, Cause

if TYPE_CHECKING:
    from evalpages.analysis.report import Report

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
    from evalpages.cli.chosen_reports import ask_directions, chosen_release, chosen_reports
    from evalpages.outputs.as_text import decision_text
    from evalpages.outputs.release_notes import release_text

    project = options.open_project(console, runs, config, column)
    console.warn(project.variable_warnings())
    if version is not None:
        options.refuse_with_version(**choice)
        release = chosen_release(console, project, version, is_gate=True)
        click.echo(release_text(release))
        if release.decision != "fix_first":
            ask_directions([(run.entry, run.open_directions) for run in release.runs])
        if release.decision in ("fix_first", fail_on):
            raise SystemExit(FAILED_CHECK)
        return
    reports, left_out = chosen_reports(console, project, is_gate=True, **choice)
    flags = _flags_to_repeat(runs, config, column)
    click.echo("\n\n".join(decision_text(report, flags) for report in reports))
    if left_out:
        click.echo()
    for line in left_out:
        console.result(line)
    if all(each.decision != "fix_first" for each in reports):
        ask_directions([(each.entry, each.open_directions) for each in reports])
    if any(each.decision in ("fix_first", fail_on) for each in reports):
        raise SystemExit(FAILED_CHECK)


def _flags_to_repeat(runs: Path | None, config: Path | None, column: tuple[str, ...]) -> list[str]:
    """The flags that a printed `accept` command needs in order to find the same runs."""
    flags = []
    if runs:
        flags.append(f"--runs={runs}")
    if config:
        flags.append(f"--config={config}")
    return flags + [f"--column={flag}" for flag in column]


@click.command()
@click.option("--why", required=True, metavar="TEXT", help="The reason, shown on the run's page.")
@click.option("--by", metavar="NAME", help="Who accepts it.")
@click.option("--only", type=click.Choice(CAUSES), help="Accept this alone.")
@options.named_run_options
@options.settings_options
def accept(
    console: Console,
    name: str,
    why: str,
    by: str | None,
    only: Cause | None,
    suite: str | None,
    variant: str | None,
    runs: Path | None,
    config: Path | None,
    column: tuple[str, ...],
) -> None:
    """Accept what was found in RUN, which is an id or `latest`."""
    from evalpages.analysis.report import Report
    from evalpages.cli.run_selection import named_entry
    from evalpages.outputs.wording import accept_words, reason_words
    from evalpages.site.saved_timeline import read_timeline
    from evalpages.store.review_files import review_path, write_acceptance

    if not why.strip(". …"):
        raise EvalpagesError("--why needs your reason, in place of the dots")
    project = options.open_project(console, runs, config, column)
    project.require_variables()
    history = project.read()
    history.raise_problems()
    entry = named_entry(read_timeline(project, history.runs), name, suite, variant)
    report, run = Report(entry), entry.run
    causes = _causes_to_accept(report, only)
    path = review_path(run, project.runs, history.review_files)
    accepted_before = entry.evidence.accepts
    write_acceptance(
        path,
        run,
        causes | accepted_before,
        is_whole=only is None,
        why=project.masker.text(why.strip()),
        by=project.masker.text((by or "").strip()) or None,
        encoding=project.settings.site.encoding,
    )
    console.result(f"Accepted {accept_words.causes_text(causes)} in {run.id}. Commit {path}.")
    for finding in report.findings:
        if only and not finding.is_accepted and finding.cause != only:
            console.result(f"Still open: {reason_words.sentence(finding)}")


def _causes_to_accept(report: "Report", only: Cause | None) -> frozenset[Cause]:
    """The causes of the run's findings, or the one that `--only` names.

    Never one that was not found: it would cover something that nobody has seen.
    """
    run = report.run
    if run.review.decision == "fix_first":
        raise EvalpagesError(f"the review of {run.id} says fix first; take that out to accept it")
    if not run.is_ordered:
        raise EvalpagesError(f"nothing says where {run.id} belongs among the runs; give it a date")
    found = frozenset(finding.cause for finding in report.findings if finding.cause)
    if only is None:
        return found
    if only not in found:
        others = f"; it has {', '.join(sorted(found))}" if found else ""
        raise EvalpagesError(f"{run.id} has nothing to accept under --only {only}{others}")
    return frozenset([only])
