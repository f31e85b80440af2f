"""Doubts about the order of runs, directions and settings. A gate stops; a report only warns."""

from evalpages.analysis.gate import unmatched_settings
from evalpages.analysis.history.line import Entry
from evalpages.cli.console import Console
from evalpages.loading.ids_and_order.ordering import order_problems
from evalpages.loading.project import Project
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError
from evalpages.model.text import all_of
from evalpages.outputs.wording import direction_words


def check_order(
    console: Console,
    project: Project,
    stored: list[RunDigest],
    entries: list[Entry],
    is_gate: bool,
    is_new: bool,
) -> None:
    """A run with no known place may be the newest, or the baseline, of a suite that is judged."""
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
    """Stop if any run's decision turns on the scores that are named beside it."""
    names: dict[str, None] = {}
    described: set[str] = set()
    for entry, asked in questions:
        names |= dict.fromkeys(asked)
        described.update(entry.line.settings.scores if asked else ())
    if names:
        advice = direction_words.advice(list(names), described, lambda text: f"`{text}`")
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
