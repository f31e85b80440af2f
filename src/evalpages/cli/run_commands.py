"""The commands that look after the runs folder: add, validate and init."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evalpages.cli import options
from evalpages.cli.console import Console
from evalpages.model.errors import EvalpagesError, Problem

if TYPE_CHECKING:
    from evalpages.model.digest import RunDigest


@click.command()
@click.argument("files", metavar="FILE...", type=options.PATH, nargs=-1, required=True)
@options.runs_option
@click.option("--id", help="The run's id.  [default: the file's own, else date, suite and a hash]")
@click.option("--title")
@click.option("--suite")
@click.option("--variant")
@click.option("--model")
@click.option("--version", help="The version tested.  [default: from git tags]")
@click.option("--commit", help="[default: from GitHub Actions, GitLab CI or git]")
@click.option("--branch", help="Any but the main branch is judged, and never joins the history.")
@click.option("--date", help="[default: the file's own, else now]")
@click.option("--release", is_flag=True, help="[default: when the commit has a tag]")
@click.option("--merge", is_flag=True, help="The files are shards of one run.")
@click.option("--by", metavar="NAME", help="Who filled in the review sheet.")
@click.option("--settle", is_flag=True, help="The review sheet decides where people disagree.")
@options.settings_options
def add(
    console: Console,
    files: tuple[Path, ...],
    runs: Path | None,
    config: Path | None,
    column: tuple[str, ...],
    merge: bool,
    by: str | None,
    settle: bool,
    **flags: Any,
) -> None:
    """Store result files of any format as native runs, or the verdicts of review sheets."""
    from evalpages.cli.review_command import store_sheets
    from evalpages.parsing.review_sheets import is_review_sheet
    from evalpages.store.adding.storing import add_files

    project = options.open_project(console, runs, config, column)
    sheets = [file for file in files if is_review_sheet(file)]
    if sheets:
        if len(sheets) < len(files) or merge or any(flags.values()):
            cause = "is a review sheet; add it apart from results, and without their options"
            raise EvalpagesError(Problem(cause, str(sheets[0])))
        store_sheets(console, project, sheets, by, settle)
        return
    if by or settle:
        raise EvalpagesError("--by and --settle are for review sheets, and no file here is one")
    added, histories = add_files(project, list(files), options.stated_facts(**flags), merge)
    for history in histories:
        console.warn(history.all_warnings())
        for line in history.masking_report():
            console.note(line)
    for each in added:
        if each.shards:
            console.note(f"Joined as shards of one run: {', '.join(map(str, each.shards))}")
        console.warn(each.overlaps)
        verb = "Added" if each.is_new else "Already stored"
        if each.gained_attachments:
            verb = "Added the missing attachments of"
        console.result(f"{verb} {each.id} as {each.path}")


@click.command()
@options.runs_argument
@options.settings_options
def validate(
    console: Console, runs: Path | None, config: Path | None, column: tuple[str, ...]
) -> None:
    """Check every file, and show how each was read."""
    from evalpages.analysis.gate import unmatched_settings
    from evalpages.model.number_formats import count

    project = options.open_project(console, runs, config, column)
    console.warn(project.variable_warnings())
    with console.progress() as progress:
        history = project.read(progress=progress)
    kept = set(history.runs)
    for path, kind in history.forms.items():
        console.result(f"{path}: the {kind} of the results beside it")
    for path, reading in history.readings.items():
        if reading.format:
            console.result(f"{path}: {reading.format}, {count(len(reading.runs), 'run')}")
        for line in reading.explanations:
            console.result(f"  {line}")
        for run in reading.runs:
            line = _describe(run)
            if run not in kept:
                line += "; a copy, not counted"
            console.result(f"  {line}")
            for notice in run.facts.notices:
                console.result(f"    note: {notice}")
    console.warn(history.all_warnings())
    console.warn(unmatched_settings.unused(history.runs, project.settings))
    console.warn(map(str, unmatched_settings.typos(history.runs, project.settings)))
    for line in history.masking_report():
        console.note(line)
    history.raise_problems()
    console.result(f"{count(len(history.runs), 'run')}, no problems")


def _describe(run: "RunDigest") -> str:
    from evalpages.analysis.tallies import tally
    from evalpages.model.number_formats import count

    place = f"suite {run.suite}"
    if run.facts.variant:
        place += f", variant {run.facts.variant}"
    found = tally(run.attempts)
    outcomes = f"{found.passed:,} passed, {found.failed:,} failed"
    if found.scored and found.rate is None:
        outcomes = f"{found.scored:,} scored"
    elif found.scored:
        outcomes += f", {found.scored:,} only scored"
    outcomes += f", {found.errored:,} errored"
    if found.blank or not found.scored:
        outcomes += f", {found.blank:,} unscored"
    return f"run {run.id} ({place}): {count(found.items, 'item')}; {outcomes}"


@click.command()
@click.option(
    "--ci",
    type=click.Choice(["github", "gitlab"], case_sensitive=False),
    default="github",
    show_default=True,
    help="The service to write a pipeline for.",
)
@click.option(
    "--forms", is_flag=True, help="Also write forms for results, a dataset, a rubric and a judge."
)
@options.config_option
@click.pass_obj
def init(console: Console, ci: str, forms: bool, config: Path | None) -> None:
    """Write settings, a starter run and a Pages workflow; overwrite nothing."""
    from evalpages.cli.starter import GITLAB_INCLUDED, write_starter

    for path, is_new in write_starter(config or Path("evalpages.yml"), ci, with_forms=forms):
        verb = "Wrote" if is_new else "Kept "
        console.result(f"{verb} {path}")
        if path.match(GITLAB_INCLUDED):
            console.result(f"  In your own .gitlab-ci.yml, add `include: {GITLAB_INCLUDED}`")
    console.result("Next: evalpages serve")
