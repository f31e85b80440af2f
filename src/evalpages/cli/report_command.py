"""The command that prints a report as text, Markdown, JSON, JUnit XML or one HTML file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evalpages.cli import options
from evalpages.cli.console import Console, link_base, print_json

if TYPE_CHECKING:
    from evalpages.analysis.report import Report
    from evalpages.loading.project import Project


@click.command()
@options.runs_argument
@options.choice_options
@options.version_option
@click.option("--all", "every", is_flag=True, help="Every run, oldest first.")
@click.option("--since", metavar="VERSION", help="Compare with this earlier release.")
@options.report_format_option
@options.site_url_option
@options.settings_options
def report(
    console: Console,
    runs: Path | None,
    version: str | None,
    since: str | None,
    form: str,
    site_url: str | None,
    config: Path | None,
    column: tuple[str, ...],
    **choice: Any,
) -> None:
    """Print the report of each variant's latest run."""
    from evalpages.outputs import as_json, as_markdown, as_text

    project = options.open_project(console, runs, config, column, site_url)
    project.require_variables()
    if version is not None:
        options.refuse_with_version(since=since, **choice)
    if form == "html":
        _report_as_page(console, project, version, since, choice)
        return
    if form in ("junit", "jsonl"):
        _report_items(console, project, version, since, choice, form)
        return
    if version is not None:
        _report_release(console, project, version, form)
        return
    reports, _ = _reports_to_print(console, project, since, choice)
    if form == "json":
        print_json(as_json.reports_data(reports))
    elif form == "markdown":
        writer = as_markdown.MarkdownWriter(link_base(console, project))
        click.echo(writer.reports(reports, is_history=choice["every"]))
    else:
        texts = [as_text.report_text(each, project.site_url) for each in reports]
        click.echo("\n\n\n".join(texts))


def _report_release(console: Console, project: "Project", version: str, form: str) -> None:
    from evalpages.analysis.report import Report
    from evalpages.cli.chosen_reports import chosen_release
    from evalpages.outputs import as_json, as_markdown, release_notes

    quote = as_markdown.code if form == "markdown" else str
    release = chosen_release(console, project, version, is_gate=False, quote=quote)
    if form == "json":
        runs = as_json.reports_data([Report(run.entry) for run in release.runs])
        print_json({"release": release_notes.release_data(release), **runs})
    elif form == "markdown":
        writer = as_markdown.MarkdownWriter(link_base(console, project))
        click.echo(release_notes.release_markdown(release, writer))
    else:
        click.echo(release_notes.release_text(release, project.site_url, with_runs=True))


def _reports_to_print(
    console: Console, project: "Project", since: str | None, choice: dict[str, Any]
) -> tuple[list["Report"], list[str]]:
    from evalpages.cli import run_selection
    from evalpages.cli.chosen_reports import chosen_reports

    reports, left_out = chosen_reports(console, project, is_gate=False, **choice)
    for line in left_out:
        console.note(line)
    if since:
        for run_id in run_selection.compare_since(reports, since):
            console.warn([f"{run_id} has no earlier run of version {since}"])
    return reports, left_out


def _report_items(
    console: Console,
    project: "Project",
    version: str | None,
    since: str | None,
    choice: dict[str, Any],
    form: str,
) -> None:
    """Print one of the formats that list every item, with no more text than the site has."""
    from evalpages.analysis.report import Report
    from evalpages.cli.chosen_reports import chosen_release
    from evalpages.outputs import as_jsonl, as_junit
    from evalpages.site.retention import PublishedItems

    with project.keeping_results() as store:
        release = None
        if version is None:
            reports, _ = _reports_to_print(console, project, since, choice)
        else:
            release = chosen_release(console, project, version, is_gate=False)
            reports = [Report(run.entry) for run in release.runs]
        items_of = PublishedItems(project, store).of_run
        if form == "jsonl":
            for each in reports:
                for line in as_jsonl.attempt_lines(each, items_of(each.run)):
                    click.echo(line)
        elif release:
            click.echo(as_junit.release_xml(release, items_of, project.site_url))
        else:
            click.echo(as_junit.reports_xml(reports, items_of, project.site_url))


def _report_as_page(
    console: Console,
    project: "Project",
    version: str | None,
    since: str | None,
    choice: dict[str, Any],
) -> None:
    from evalpages.cli.chosen_reports import chosen_release
    from evalpages.site.one_file import OneFile

    with project.keeping_results() as store:
        file = OneFile(project, store)
        if version is None:
            reports, left_out = _reports_to_print(console, project, since, choice)
            html = file.of_reports(reports, left_out, is_history=choice["every"])
        else:
            html = file.of_release(chosen_release(console, project, version, is_gate=False))
    click.echo(html.encode())  # as UTF-8, which the page declares, whatever the terminal's
