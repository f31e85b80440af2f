"""`--new`: runs that are not stored, and the stored line that each is judged against."""

from collections.abc import Callable
from pathlib import Path

from msgspec import structs

from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import Timeline
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem, suggestion
from evalpages.model.run import DEFAULT_SUITE, RunFacts
from evalpages.model.run_names import with_suite
from evalpages.model.settings import SiteSettings

ReadRuns = Callable[[Path, RunFacts], list[RunDigest]]

_MISTYPED = 0.8  # how alike a new suite's name must be to a stored one's to be doubted
_MISTYPED_VARIANT = 0.75  # their names are shorter: `prdo` for `prod`


def check_runs_folder(folder: Path) -> None:
    """Raise if the runs folder is missing, unless it has the usual name.

    A mistyped one would make any run a first run.
    """
    if folder.exists() or folder.name == SiteSettings().runs:
        return
    neighbours = []
    if folder.parent.is_dir():
        neighbours = [path.name for path in folder.parent.iterdir() if path.is_dir()]
    hint = suggestion(folder.name, neighbours) or "; for a first run, create it empty"
    raise EvalpagesError(Problem(f"no such folder{hint}", str(folder)))


def read_into_line(
    file: Path, stated: RunFacts, timeline: Timeline, read: ReadRuns
) -> list[RunDigest]:
    """A file's runs. One that names no suite or variant takes those of the line that it fits."""
    runs = read(file, stated)
    names = {run.suite for run in runs}
    if len(names) == 1 and not names & timeline.suites.keys():
        suite = _stored_suite_for(runs[0], timeline, is_named=stated.suite is not None)
        if suite:
            # Read again, since the suite's settings grade it.
            runs = read(file, structs.replace(stated, suite=suite))
    for run in runs:
        if run.suite in timeline.suites:
            _join_line(run, timeline.suites[run.suite], is_alone=len(runs) == 1)
    return runs


def _join_line(run: RunDigest, suite: Suite, is_alone: bool) -> None:
    """Give a run with no variant that of the stored line, and raise at a likely typo.

    A variant that was forgotten or mistyped would make any run a first run.
    """
    variant = run.facts.variant
    if suite.settings.variants == "merge" or any(line.variant == variant for line in suite.lines):
        return
    named = []
    for line in suite.lines:
        if line.variant and not line.entries[-1].run.facts.variant_derived:
            named.append(line.variant)
    if variant and not run.facts.variant_derived:
        # Names that differ in a number, such as v1 and v2, are meant to.
        same_numbers = [line.name for line in suite.lines if _digits(line.name) == _digits(variant)]
        hint = suggestion(variant, same_numbers, _MISTYPED_VARIANT)
        if hint:
            advice = "If it is a new variant, store its first run with `evalpages add`"
            raise EvalpagesError(f"no stored run has the variant {variant!r}{hint} {advice}")
    elif variant is None or (is_alone and len(named) == len(suite.lines)):
        run.facts.variant = _only_variant(run, suite)
        run.facts.variant_derived = run.facts.variant not in (None, *named)


def _digits(name: str) -> list[str]:
    return [character for character in name if character.isdigit()]


def _stored_suite_for(run: RunDigest, timeline: Timeline, is_named: bool) -> str | None:
    """The stored suite that a run with no suite belongs to. Raises at a likely typo."""
    alike = []
    for name, suite in timeline.suites.items():
        shared_items = run.positions.keys() & suite.items
        if len(shared_items) > len(run.ids) / 2:
            alike.append(name)
    if run.suite != DEFAULT_SUITE or is_named:
        hint = suggestion(run.suite, alike, _MISTYPED)
        if hint:
            advice = "If it is a new suite, store its first run with `evalpages add`"
            raise EvalpagesError(f"no stored run has the suite {run.suite!r}{hint} {advice}")
        return None
    choices = alike or list(timeline.suites)
    if len(choices) > 1:
        raise EvalpagesError(f"{run.id} names no suite; give --suite: {', '.join(choices)}")
    return choices[0] if choices else None


def _only_variant(run: RunDigest, suite: Suite) -> str | None:
    variants = sorted({entry.line.name for entry in suite.current})
    if len(variants) > 1:
        raise EvalpagesError(f"{run.id} names no variant; give --variant: {', '.join(variants)}")
    return variants[0] if variants else run.facts.variant


def entries_for(runs: list[RunDigest], timeline: Timeline) -> list[Entry]:
    """An entry for each run, as if it alone came after the stored history, whatever its date."""
    taken = {run_id: entry.run.suite for run_id, entry in timeline.entries.items()}
    entries = []
    for run in runs:
        if run.is_stored:
            entries.append(timeline.entries[run.id])
            continue
        if taken.get(run.id, run.suite) != run.suite:
            run.facts.id = with_suite(run.id, run.suite)
        while run.id in taken:
            run.facts.id = f"{run.id} (new)"
        taken[run.id] = run.suite
        entries.append(timeline.try_out(run, runs))
    return entries
