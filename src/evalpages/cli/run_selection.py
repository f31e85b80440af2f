"""Which runs a command is about."""

from pathlib import Path

from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.loading.ids_and_order.run_ids import runs_by_other_id
from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, suggestion
from evalpages.model.ordering import version_key
from evalpages.outputs.wording.accept_words import LATEST
from evalpages.store.adding.already_stored import stored_copy

_CANDIDATES_SHOWN = 8  # about what one line of a message holds


def find_run(name: str, runs: list[RunDigest]) -> RunDigest:
    """The run with that id or page name, else the only one whose id holds the name."""
    found = []
    for run in runs:
        if name in (run.id, addresses.run_slug(run.id)):
            return run
        if name.casefold() in run.id.casefold():
            found.append(run)
    renamed = runs_by_other_id(runs).get(name)
    if renamed:
        return renamed
    if not found:
        hint = suggestion(name, (run.id for run in runs)) or "; `evalpages validate` lists them"
        raise EvalpagesError(f"no run has the id {name!r}{hint}")
    return only_run(found, f"{name!r} matches")


def only_run(runs: list[RunDigest], subject: str) -> RunDigest:
    """The one run, or an error that starts with `subject` and lists the candidates."""
    if len(runs) > 1:
        ids = ", ".join(run.id for run in runs[:_CANDIDATES_SHOWN])
        if len(runs) > _CANDIDATES_SHOWN:
            ids += " and more"
        raise EvalpagesError(f"{subject} {len(runs)} runs; name one by its id: {ids}")
    return runs[0]


def as_stored(run: RunDigest, stored: list[RunDigest], named: Path, folder: Path) -> RunDigest:
    """The stored run that `run`, read from `named`, really is; else `run`, marked as not stored."""
    added = stored_copy(run, stored)
    if added:
        return added
    file = named.resolve()
    if not named.is_file():
        file = (named / run.file).resolve()
    for other in stored:
        if run.id_source != "path" and other.content_hash == run.content_hash:
            return other
        # One file may hold several runs.
        is_same_part = (
            other.graded_attempts == run.graded_attempts
            and other.facts.title == run.facts.title
            and other.facts.variant == run.facts.variant
        )
        if is_same_part and (folder / other.file).resolve() == file:
            return other
    run.is_stored = False
    return run


def stored_entries(
    timeline: Timeline, run_id: str | None, every: bool, suite: str | None, variant: str | None
) -> list[Entry]:
    """One run, every run, or by default the current ones; oldest first."""
    entries = []
    for entry in timeline.entries.values():
        if suite in (None, entry.run.suite) and variant in (None, entry.run.facts.variant):
            entries.append(entry)
    if not entries:
        hint = suggestion(suite, timeline.all_suites) if suite else ""
        if suite in timeline.all_suites or not hint:
            hint = "; `evalpages validate` lists them"
        raise EvalpagesError(f"no run has that suite and variant{hint}")
    if run_id:
        return [timeline.entries[find_run(run_id, [entry.run for entry in entries]).id]]
    if every:
        return entries
    wanted = set(timeline.current)
    for each in timeline.suites.values():
        wanted.update(each.latest_patches)
    if variant:
        # A variant asked for by name is reported even when it is no longer current.
        for each in timeline.suites.values():
            for line in each.lines:
                wanted.update(each.latest_of(line))
    return [entry for entry in entries if entry in wanted]


def named_entry(timeline: Timeline, name: str, suite: str | None, variant: str | None) -> Entry:
    """The run that a command's RUN means: an id, a part of one, or `latest`."""
    if name != LATEST or name in timeline.entries:
        return stored_entries(timeline, name, False, suite, variant)[0]
    latest = [entry.run for entry in stored_entries(timeline, None, False, suite, variant)]
    if not latest:
        raise EvalpagesError("no line is still judged; name the run by its id")
    return timeline.entries[only_run(latest, f"{LATEST!r} matches").id]


def compare_since(reports: list[Report], version: str) -> list[str]:
    """Point each report's comparison at an earlier version. Returns the runs that have none."""
    lacking = []
    for report in reports:
        base = _run_of_version(report.entry, version)
        if base:
            report.comparison = report.entry.compared_with(base)
        else:
            lacking.append(report.run.id)
    if len(lacking) == len(reports):
        versions = set()
        for report in reports:
            for earlier in report.entry.line.entries[: report.entry.position]:
                versions.add(earlier.run.facts.version or "")
        hint = suggestion(version, sorted(versions))
        raise EvalpagesError(f"no earlier run has the version {version!r}{hint}")
    return lacking


def _run_of_version(entry: Entry, version: str) -> Entry | None:
    """The version's release, else its latest run. A leading "v" does not count."""
    latest = None
    for earlier in reversed(entry.line.entries[: entry.position]):
        facts = earlier.run.facts
        if version_key(facts.version or "") != version_key(version):
            continue
        if facts.release:
            return earlier
        if latest is None:
            latest = earlier
    return latest
