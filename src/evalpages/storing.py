"""`evalpages add`: result files stored as native runs, with their facts frozen."""

import os
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from evalpages import addresses
from evalpages.digest import RunDigest
from evalpages.errors import EvalpagesError, Problem
from evalpages.loading.cache import key_for
from evalpages.loading.history import History, load_runs
from evalpages.model import Run, RunFacts
from evalpages.outputs.run_file import run_bytes, write_new
from evalpages.project import Project


class Added(Struct):
    id: str
    path: Path
    is_new: bool


def add_files(
    project: Project, files: list[Path], stated: RunFacts
) -> tuple[list[Added], list[History]]:
    """Every file is read and checked before the first is written."""
    histories, incoming = _read_all(project, files, stated)
    if stated.id and len(incoming) > 1:
        raise EvalpagesError(f"--id names one run, but there are {len(incoming)}")
    stored = project.read().runs if project.runs.exists() else []
    by_id = {run.id: run for run in stored}
    by_fingerprint = {run.facts.fingerprint: run for run in stored}
    surroundings = facts_from_surroundings()
    added, planned = [], dict[str, Run]()
    for file, digest, run in incoming:
        if file.resolve().is_relative_to(project.runs.resolve()):
            raise EvalpagesError(Problem("is in the runs folder already", str(file)))
        run.fingerprint = run.fingerprint or fingerprint_of(digest)
        same = by_fingerprint.get(run.fingerprint)
        if same is None:
            _fill_in(run, digest, project.masker.data(surroundings))
            same = by_id.get(run.id or "")
            if same and same.content_hash != digest.content_hash:
                raise _id_taken(file, run, project.runs / same.file)
        if same:
            added.append(Added(same.id, project.runs / same.file, is_new=False))
        elif planned.setdefault(run.id or "", run).fingerprint != run.fingerprint:
            raise _id_taken(file, run, "another of these files")
    return added + list(_write(planned, project.runs)), histories


def _read_all(
    project: Project, files: list[Path], stated: RunFacts
) -> tuple[list[History], list[tuple[Path, RunDigest, Run]]]:
    histories, incoming, problems = [], [], []
    for file in files:
        try:
            history, runs = load_runs(file, project.settings, stated)
        except EvalpagesError as error:
            problems += error.problems
            continue
        histories.append(history)
        incoming += [(file, digest, run) for digest, run in zip(history.runs, runs, strict=True)]
    # A pattern such as out/* also names the files that belong to another one's run.
    claimed = {str(path) for history in histories for path in history.claimed}
    if problems := [problem for problem in problems if problem.file not in claimed]:
        raise EvalpagesError(*problems)
    return histories, [each for each in incoming if str(each[0]) not in claimed]


def _write(planned: dict[str, Run], folder: Path) -> Iterator[Added]:
    for run_id, run in planned.items():
        path = folder / f"{addresses.slug(run_id)}.json"
        write_new(path, run_bytes(run))
        yield Added(run_id, path, is_new=True)


def _id_taken(file: Path, run: Run, holder: Path | str) -> EvalpagesError:
    cause = f"its id {run.id!r} belongs to a different run in {holder}; give another with --id"
    return EvalpagesError(Problem(cause, str(file)))


def fingerprint_of(digest: RunDigest) -> str:
    # An eval with no date can write the same bytes every night; in CI each is a run of its own.
    is_anonymous = digest.facts.date is None and digest.id_source == "path"
    occasion = [os.environ.get(name) for name in ("GITHUB_RUN_ID", "GITHUB_SHA")]
    return key_for(digest.content_hash, occasion if is_anonymous else None)[:24]


def _fill_in(run: Run, digest: RunDigest, surroundings: RunFacts) -> None:
    run.date = run.date or datetime.now(UTC)
    # Results from another commit must not take this checkout's version.
    here = surroundings.commit or ""
    if not run.commit or here.startswith(run.commit):
        run.commit = run.commit or surroundings.commit
        run.version = run.version or surroundings.version
        run.release = run.release or surroundings.release
    if digest.id_source == "path":
        name = addresses.readable(f"{run.suite} {run.variant or ''}")[:44].strip("-")
        run.id = "-".join(filter(None, (f"{run.date:%Y-%m-%d}", name, (run.fingerprint or "")[:8])))


def facts_from_surroundings() -> RunFacts:
    """The commit, and the version from tags. A run on a tagged commit is a release."""
    tag = os.environ.get("GITHUB_REF_NAME") if os.environ.get("GITHUB_REF_TYPE") == "tag" else None
    tag = tag or _git("describe", "--tags", "--exact-match")
    return RunFacts(
        commit=os.environ.get("GITHUB_SHA") or _git("rev-parse", "--verify", "HEAD"),
        version=tag or _git("describe", "--tags"),
        release=tag is not None,
    )


def _git(*arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip() or None
