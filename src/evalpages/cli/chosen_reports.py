"""From the options of `report` and `check` to what they judge: some runs, or a release."""

from functools import partial
from pathlib import Path

from evalpages.analysis.gate.releases import Release, Releases
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.cli import new_runs, options, run_selection
from evalpages.cli.console import Console
from evalpages.cli.gate_checks import check_order, check_settings
from evalpages.loading.project import Project
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError
from evalpages.model.run import RunFacts
from evalpages.outputs.run_verdict import run_verdict
from evalpages.outputs.wording import left_out_words
from evalpages.outputs.wording.phrases import Quote


def chosen_reports(
    console: Console,
    project: Project,
    is_gate: bool,
    run_id: str | None,
    new: tuple[Path, ...],
    suite: str | None,
    variant: str | None,
    every: bool = False,
) -> tuple[list[Report], list[str]]:
    """The reports that the options ask for, and a sentence on each line that they leave out."""
    if sum(map(bool, (run_id, new, every))) > 1:
        raise EvalpagesError("choose one of --run, --all and --new")
    stored = _stored_if_any(console, project) if new else read_runs(console, project)
    timeline = Timeline(stored, project.settings)
    if new:
        stated = options.stated_facts(suite=suite, variant=variant)
        entries = _new_entries(console, project, timeline, new, stated)
    else:
        entries = run_selection.stored_entries(timeline, run_id, every, suite, variant)
    check_order(console, project, stored, entries, is_gate, is_new=bool(new))
    check_settings(console, project, stored + [entry.run for entry in entries], is_gate)
    suites = [each for name, each in timeline.all_suites.items() if suite in (None, name)]
    console.warn(left_out_words.future_warnings(suites))
    left_out = []
    if not (new or run_id or every or variant):
        left_out = left_out_words.left_out_lines(timeline, suites)
    if not entries:
        raise EvalpagesError("no run is left to judge", *left_out)
    return [Report(entry) for entry in entries], left_out


def chosen_release(
    console: Console, project: Project, version: str, is_gate: bool, quote: Quote = str
) -> Release:
    """The decision on all runs of a version."""
    stored = read_runs(console, project)
    timeline = Timeline(stored, project.settings)
    releases = Releases(timeline)
    found = releases.find(version)
    release = releases.release(found, lambda entry: run_verdict(Report(entry), quote))
    entries = [run.entry for run in release.runs]
    check_order(console, project, stored, entries, is_gate, is_new=False)
    check_settings(console, project, stored, is_gate)
    console.warn(left_out_words.future_warnings(timeline.suites.values()))
    return release


def read_runs(
    console: Console, project: Project, path: Path | None = None, stated: RunFacts | None = None
) -> list[RunDigest]:
    """The stored runs, or those at `path`, with their warnings shown."""
    with console.progress() as progress:
        history = project.read(path, progress, stated)
    console.warn(history.file_warnings())
    history.raise_problems()
    return history.runs


def _new_entries(
    console: Console,
    project: Project,
    timeline: Timeline,
    files: tuple[Path, ...],
    stated: RunFacts,
) -> list[Entry]:
    # A stored run with no known place is judged anew, as the one that comes last.
    stored = [entry.run for entry in timeline.entries.values() if entry.run.is_ordered]
    incoming = []
    for file in files:
        for run in new_runs.read_into_line(
            file, stated, timeline, partial(read_runs, console, project)
        ):
            run.is_ordered = True
            incoming.append(run_selection.as_stored(run, stored, file, project.runs))
    entries = new_runs.entries_for(incoming, timeline)
    for entry in entries:
        if stored and entry.previous is None and entry.baseline is None:
            warning = (
                f"{entry.run.id} has no stored run of its suite and variant to be judged against; "
                "if that is a mistake, name them with --suite and --variant"
            )
            console.warn([warning])
    return entries


def _stored_if_any(console: Console, project: Project) -> list[RunDigest]:
    """The first pull request of a project comes before any stored run."""
    new_runs.check_runs_folder(project.runs)
    if not project.runs.exists():
        return []
    history = project.read()
    if history.is_empty:
        return []
    console.warn(history.file_warnings())
    history.raise_problems()
    return history.runs
