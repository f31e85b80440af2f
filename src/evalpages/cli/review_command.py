"""Review sheets at the command line: writing one for a person to mark, and taking it back."""

import random
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evalpages.cli import options
from evalpages.cli.console import Console
from evalpages.model.errors import EvalpagesError, Problem

if TYPE_CHECKING:
    from evalpages.loading.project import Project
    from evalpages.model.digest import RunDigest
    from evalpages.model.run import Result
    from evalpages.outputs.review_sheet import SheetRow

_DISPUTES_NAMED = 10


@click.command()
@click.option(
    "-o", "--output", type=options.PATH, default="review.xlsx", help="An .xlsx or .csv file."
)
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="N items, at random.")
@click.option("--failures", is_flag=True, help="Only the items that the grader failed.")
@options.named_run_options
@options.settings_options
def review(
    console: Console,
    name: str,
    output: Path,
    sample: int | None,
    failures: bool,
    suite: str | None,
    variant: str | None,
    runs: Path | None,
    config: Path | None,
    column: tuple[str, ...],
) -> None:
    """Write a sheet in which a person marks the answers of RUN, an id or `latest`."""
    from evalpages.cli.chosen_reports import read_runs
    from evalpages.cli.run_selection import named_entry
    from evalpages.model.number_formats import count
    from evalpages.outputs import review_sheet
    from evalpages.site.saved_timeline import read_timeline

    writers = {".xlsx": review_sheet.as_workbook, ".csv": review_sheet.as_csv}
    if output.suffix.lower() not in writers:
        raise EvalpagesError(Problem("a sheet's name must end in .xlsx or .csv", str(output)))
    if output.exists():
        cause = "is already there, and may hold verdicts; delete it, or name another with -o"
        raise EvalpagesError(Problem(cause, str(output)))
    project = options.open_project(console, runs, config, column)
    project.require_variables()
    is_withheld = project.settings.site.publish.text != "all"
    with project.keeping_results() as store:
        timeline = read_timeline(project, read_runs(console, project))
        run = named_entry(timeline, name, suite, variant).run
        if run.judgments:
            raise EvalpagesError(f"{run.id} compares pairs of answers, which neither pass nor fail")
        if is_withheld:
            items = _with_all_text(run, project)
        else:
            items = list(store.fetch(run, range(len(run.ids))))
    rows = []
    for item, attempts in zip(run.ids, items, strict=True):
        rows.append(review_sheet.sheet_row(run, item, attempts))
    rows = _chosen_rows(rows, sample, failures)
    if not rows:
        raise EvalpagesError(f"{run.id} has no {'failures' if failures else 'graded items'}")
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(writers[output.suffix.lower()](rows))
    if is_withheld:
        console.warn([f"{output} holds the text that `publish` keeps off the site"])
    console.result(f"Wrote {count(len(rows), 'item')} of {run.id} to {output}.")
    console.result("Put pass or fail under your_verdict, then give the file to `evalpages add`.")


def _with_all_text(run: "RunDigest", project: "Project") -> "list[list[Result]]":
    """Each item's attempts with nothing withheld, read past the build's cache.

    Nobody can mark an answer that is withheld.
    """
    from msgspec import structs

    from evalpages.loading.loading import load_history
    from evalpages.loading.workers import Workers
    from evalpages.model.settings import Publish
    from evalpages.store.cache import writable_cache
    from evalpages.store.result_store import ResultStore

    site = structs.replace(project.settings.site, publish=Publish())
    settings = structs.replace(project.settings, site=site)
    with writable_cache(None) as cache, Workers() as workers:
        store = ResultStore(cache)
        for whole in load_history(project.runs, settings, store, workers).runs:
            if (whole.source_hash, whole.answers) == (run.source_hash, run.answers):
                return list(store.fetch(whole, range(len(whole.ids))))
    raise EvalpagesError(f"the file of {run.id} changed while it was read; try again")


def _chosen_rows(rows: "list[SheetRow]", sample: int | None, failures: bool) -> "list[SheetRow]":
    from evalpages.model.review import SAMPLE_COLUMN, sample_label

    if failures:
        rows = [row for row in rows if row["grader_outcome"] in ("failed", "mixed")]
    if sample is None:
        return rows
    # A sample checks the grader, so it is of the items that were graded.
    graded = [row for row in rows if row["grader_outcome"] not in ("errored", "unscored")]
    drawn = random.sample(graded, min(sample, len(graded)))
    if failures:  # they say nothing of the answers that passed
        return drawn
    return [row | {SAMPLE_COLUMN: sample_label(len(drawn))} for row in drawn]


def store_sheets(
    console: Console, project: "Project", sheets: list[Path], by: str | None, settle: bool
) -> None:
    """Store the verdicts of review sheets for `add`, and say what was stored."""
    from evalpages.model.number_formats import count
    from evalpages.model.text import first_few
    from evalpages.parsing.values import one_line
    from evalpages.store.adding.review_sheets import add_sheets

    for each in add_sheets(project, sheets, one_line(by or "") or None, settle):
        console.warn(each.warnings)
        if each.new:
            console.result(f"Added {count(each.new, 'verdict')} on {each.run} to {each.path}")
        if each.known:
            console.result(f"Already stored {count(each.known, 'verdict')} in {each.path}")
        if each.disputed:
            console.result(
                f"People disagree on {first_few(each.disputed, _DISPUTES_NAMED)}. The grader's "
                "outcome stands until a sheet is added with --settle."
            )
