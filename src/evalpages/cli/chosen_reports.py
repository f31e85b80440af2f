"""From the options of `report` and `check` to what they judge: some runs, or a release.

Where the order of those runs or a setting is in doubt, `check` stops and `report` only warns.
`is_gate` says which of the two is asking.
"""

from functools import partial
from pathlib import Path

from evalpages.analysis.gate import unmatched_settings
from evalpages.analysis.gate.releases import Release, Releases
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.cli import new_runs, options, run_selection
from evalpages.cli.console import Console
from evalpages.loading.ids_and_order.ordering import order_problems
from evalpages.loading.project import Project
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError
from evalpages.model.run import RunFacts
from evalpages.model.text import all_of
from evalpages.outputs.wording import left_out_words
from evalpages.outputs.wording.phrases import Quote
from evalpages.outputs.wording.reason_words import direction_advice
from evalpages.outputs.wording.release_words import run_decision
from evalpages.site.saved_timeline import read_timeline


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
    timeline = read_timeline(project, stored)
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
    timeline = read_timeline(project, stored)
    releases = Releases(timeline)
    found = releases.find(version)
    release = releases.release(found, lambda entry: run_decision(Report(entry), quote))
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
    """The runs in the files of `--new`, each placed after the stored history."""
    # A stored run with no known place is judged anew, as the one that comes last.
    stored = [entry.run for entry in timeline.entries.values() if entry.run.is_ordered]
    incoming = []
    read = partial(read_runs, console, project)
    for file in files:
        for run in new_runs.read_into_line(file, stated, timeline, read):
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
    """The stored runs, which may be none: a project's first pull request comes before any."""
    new_runs.check_runs_folder(project.runs)
    if not project.runs.exists():
        return []
    history = project.read()
    if history.is_empty:
        return []
    console.warn(history.file_warnings())
    history.raise_problems()
    return history.runs


def check_order(
    console: Console,
    project: Project,
    stored: list[RunDigest],
    entries: list[Entry],
    is_gate: bool,
    is_new: bool,
) -> None:
    """Warn of runs that have no known place in a judged suite. A gate stops at them.

    Such a run may be the newest, or the baseline.
    """
    # A new run comes last. It needs the stored runs' order only if that leaves it no baseline.
    suites = {entry.run.suite for entry in entries if not (is_new and entry.baseline)}
    judged = {entry.run for entry in entries}
    settled = _before_a_baseline(entries)
    runs = []
    for run in stored:
        is_retired = project.settings.suite(run.suite).is_retired(run.facts.variant)
        is_aside = is_retired or project.settings.site.side_branch(run.facts.branch)
        if run in judged or (run.suite in suites and not is_aside and run not in settled):
            runs.append(run)
    folder = project.runs.parent if project.runs.is_file() else project.runs
    problems = order_problems(runs, folder)
    if problems and is_gate:
        raise EvalpagesError(*problems)
    console.warn(map(str, problems))


def _before_a_baseline(entries: list[Entry]) -> set[RunDigest]:
    """Runs dated before a baseline of their line. Their order no longer bears on a decision."""
    settled = set()
    for entry in entries:
        baseline_date = entry.baseline.run.facts.date if entry.baseline else None
        for earlier in entry.line.entries:
            date = earlier.run.facts.date
            if date and baseline_date and date.date() < baseline_date.date():
                settled.add(earlier.run)
    return settled


def ask_directions(questions: list[tuple[Entry, list[str]]]) -> None:
    """Stop and ask which way is better, for the scores on which a decision turns.

    Each question is an entry and the names of those scores.
    """
    names: dict[str, None] = {}
    described: set[str] = set()
    for entry, asked in questions:
        names |= dict.fromkeys(asked)
        if asked:
            described.update(entry.line.settings.scores)
    if names:
        advice = direction_advice(list(names), described, lambda text: f"`{text}`")
        each = " Each score may have its own." if len(names) > 1 else ""
        raise EvalpagesError(f"which way is better for {all_of(list(names))}? {advice}{each}")


def check_settings(
    console: Console, project: Project, runs: list[RunDigest], is_gate: bool
) -> None:
    """Warn of settings that match nothing. A gate stops at a likely typo."""
    console.warn(unmatched_settings.unused(runs, project.settings))
    typos = unmatched_settings.typos(runs, project.settings)
    if typos and is_gate:
        raise EvalpagesError(*typos)
    console.warn(map(str, typos))
