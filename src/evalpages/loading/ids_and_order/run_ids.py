"""Run ids, which do not depend on the order in which files are found."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from evalpages.model.digest import RunDigest
from evalpages.model.errors import Problem
from evalpages.model.run import Run
from evalpages.model.run_names import with_suite
from evalpages.store.cache import key_for

_HASH_LENGTH = 6  # it need only tell apart the few runs that share an id
_BEFORE_ALL_DATES = datetime.min.replace(tzinfo=UTC)


def path_text(path: PurePosixPath) -> str:
    """A file's name may hold bytes that are no text, and no page could hold those."""
    return str(path).encode(errors="replace").decode()


def without_ending(path: PurePosixPath) -> PurePosixPath:
    """`r4` for `r4.csv`, and for `r4.csv.gz`: a run keeps its name when it is compressed."""
    if path.suffix.lower() == ".gz":
        path = path.with_suffix("")
    return path.with_suffix("")


def derived_id(run: Run, siblings: list[Run], path: PurePosixPath) -> str:
    """The tool's id or the file's path, and what tells this run from others in the file."""
    stem = run.id or path_text(without_ending(path))
    if len(siblings) == 1:
        return stem
    parts = [stem]
    has_several_suites = any(other.suite and other.suite != run.suite for other in siblings)
    if has_several_suites and run.suite:
        parts.append(run.suite)
    if run.variant:
        parts.append(run.variant)
    if run.title:
        parts.append(run.title)
    return "/".join(parts)


def settle_ids(runs: list[RunDigest], root: Path) -> tuple[list[RunDigest], list[Problem]]:
    """Runs whose ids are distinct within each suite. Copies are dropped; clashes are problems."""
    runs = _without_copies(runs)
    # The file's ending reads better than a hash, so it is tried first.
    for clash in _clashes(runs):
        for run in clash:
            if run.id_source == "path":
                run.facts.id = run.id + PurePosixPath(run.file).suffix
    for clash in _clashes(runs):
        for run in clash:
            if run.id_source != "stated":
                run.facts.id = f"{run.id}-{key_for(run.file, run.content_hash)[:_HASH_LENGTH]}"
    problems = []
    holders: dict[tuple[str, str], RunDigest] = {}
    for run in runs:
        holder = holders.setdefault((run.suite, run.own_id), run)
        if holder is not run:
            cause = f"{run.id!r} is also the id of a different run in {root / holder.file}"
            problems.append(Problem(cause, str(root / run.file), "id"))
    return list(holders.values()), problems


def part_suites(runs: list[RunDigest]) -> None:
    """Where suites share an id, leave it to the earliest run. The runs have their dates by now."""
    while True:
        clashes = _clashes(runs)
        if not clashes:
            return
        for clash in clashes:
            for run in sorted(clash, key=_age)[1:]:
                run.facts.id = with_suite(run.id, run.suite)


def _age(run: RunDigest) -> tuple[datetime, datetime, str]:
    facts = run.facts
    return facts.date or _BEFORE_ALL_DATES, facts.added or _BEFORE_ALL_DATES, run.suite


def _without_copies(runs: list[RunDigest]) -> list[RunDigest]:
    distinct: dict[tuple[str, str], RunDigest] = {}
    for run in runs:
        # Two files with the same content and no id of their own are two runs.
        file = run.file if run.id_source == "path" else ""
        distinct.setdefault((run.content_hash, file), run)
    return list(distinct.values())


def _clashes(runs: Iterable[RunDigest]) -> list[list[RunDigest]]:
    by_id = defaultdict(list)
    for run in runs:
        by_id[run.id].append(run)
    return [clash for clash in by_id.values() if len(clash) > 1]
