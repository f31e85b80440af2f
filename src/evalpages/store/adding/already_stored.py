"""Whether a file's run is one that `evalpages add` has stored before.

Equal results do not settle it: an eval with no id or time of its own writes the same bytes
whenever it returns to an earlier state.
"""

import os
from datetime import UTC, datetime, time

import msgspec

from evalpages.loading.ids_and_order.side_by_side import model_variant
from evalpages.loading.loading import load_runs
from evalpages.loading.project import Project
from evalpages.model.digest import RunDigest
from evalpages.model.run import Run
from evalpages.store.adding.git_facts import job_commit
from evalpages.store.adding.incoming import Incoming
from evalpages.store.cache import key_for

# Stored runs hold fingerprints of this length, and a file is known again only by an equal one.
_FINGERPRINT_CHARS = 24
# A run of shards has the fingerprint of each.
_BETWEEN_SHARDS = "+"
# Results that are given with another of these are another run, however equal they are.
_IDENTIFYING_FACTS = ("date", "title", "model", "version", "commit", "release", "settings")
# What every release reads alike from a result, whatever the settings.
_COMPARED_FIELDS = (
    *("id", "output", "reason", "error", "score", "scores", "criteria"),
    *("latency_s", "steps", "input_tokens", "output_tokens"),
)


def fingerprint(each: Incoming) -> str:
    """A hash of the bytes of the run's files, and of the flags that they were read with."""
    return _BETWEEN_SHARDS.join(_file_fingerprint(part.digest) for part in each.parts)


def origin(each: Incoming) -> str | None:
    """A hash of the files' names and the CI job, for a run with no id or time of its own."""
    if not _may_recur(each.digest):
        return None
    names = [part.digest.file for part in each.parts]
    return key_for(names, _job(each.digest))[:_FINGERPRINT_CHARS]


def stored_copy(run: RunDigest, stored: list[RunDigest]) -> RunDigest | None:
    """The stored run that a file given to `--new` or `compare` is, if any."""
    wanted = _file_fingerprint(run)
    is_followed = False
    for other in reversed(stored):
        if other.facts.fingerprint == wanted:
            return None if is_followed and _may_recur(run) else other
        if _may_follow(other, run) and other.facts.variant == run.facts.variant:
            is_followed = True
    return None


def stored_copies(
    incoming: list[Incoming], stored: list[RunDigest], project: Project
) -> dict[Incoming, RunDigest]:
    """The stored run that each incoming one repeats, for those that are not new.

    The incoming runs have their commits by now, but no made-up date.
    """
    equals = {}
    for each in incoming:
        for other in reversed(stored):
            if _is_equal(each, other, project):
                equals[each] = other
                break
    matched = set(equals.values())
    others = [run for run in stored if run not in matched]
    return {each: same for each, same in equals.items() if not _has_recurred(each, same, others)}


def _has_recurred(each: Incoming, same: RunDigest, others: list[RunDigest]) -> bool:
    """Whether the file was written again, at another commit or after other results."""
    if not _may_recur(each.digest) or each.digest.is_past:
        return False
    if all(_last_change(part) < _stored_at(same) for part in each.parts):
        return False
    if each.digest.facts.date is None and each.run.commit not in (None, same.facts.commit):
        return True
    for other in others:
        if _may_follow(other, each.digest) and _stored_at(other) > _stored_at(same):
            return True
    return False


def _may_recur(run: RunDigest) -> bool:
    """Whether a later run could write the same bytes: it has no id, and no time of day."""
    date = run.facts.date
    return run.id_source == "path" and (date is None or date.time() == time())


def _may_follow(other: RunDigest, run: RunDigest) -> bool:
    return other.suite == run.suite and run.facts.date in (None, other.facts.date)


def _last_change(part: Incoming) -> datetime:
    """When the file last changed or arrived.

    Copying and unpacking can keep a file's own time, but not that of its entry.
    """
    status = part.file.stat()
    return datetime.fromtimestamp(max(status.st_mtime, status.st_ctime), UTC)


def _stored_at(run: RunDigest) -> datetime:
    return run.facts.added or run.facts.date or datetime.min.replace(tzinfo=UTC)


def _is_equal(each: Incoming, other: RunDigest, project: Project) -> bool:
    digest = each.digest
    has_its_id = digest.own_id == other.own_id
    if digest.id_source == "stated" and not has_its_id:
        return False
    stored_parts = (other.facts.fingerprint or "").split(_BETWEEN_SHARDS)
    if set(fingerprint(each).split(_BETWEEN_SHARDS)) <= set(stored_parts):
        return True
    # Other bytes can hold the same run, as when git changes a file's line ends.
    if digest.id_source == "path":
        is_undated = digest.facts.date is None
        has_origin = is_undated or other.facts.origin
        if has_origin and other.facts.origin != origin(each) and not digest.is_past:
            return False
    elif not has_its_id:
        return False
    return _has_same_outline(digest, other) and _has_same_results(each.run, other, project)


def _has_same_outline(run: RunDigest, other: RunDigest) -> bool:
    """Whether two runs have the same items, outcomes and stated facts."""
    if (run.ids, run.attempts, run.suite) != (other.ids, other.attempts, other.suite):
        return False
    # A stored run may have gained its model's variant on reading.
    variants = (run.facts.variant, model_variant(run))
    if other.facts.variant not in variants or run.facts.branch != other.facts.branch:
        return False
    for name in _IDENTIFYING_FACTS:
        stated = getattr(run.facts, name)
        if name == "title" and run.is_past and _is_title_of_facts(run):
            continue
        if stated and stated != getattr(other.facts, name):
            return False
    kinds = {notice.kind for notice in other.facts.typed_notices}
    return all(notice.kind in kinds for notice in run.facts.typed_notices)


def _is_title_of_facts(run: RunDigest) -> bool:
    """Whether the title only repeats the run's facts.

    A table with no run column makes up such titles, and changes them as it grows.
    """
    facts = run.facts
    known = [facts.version, facts.commit, facts.branch]
    if facts.date:
        known.append(f"{facts.date:%Y-%m-%d %H:%M:%S}")
    return set((facts.title or "").split()) <= set(" ".join(filter(None, known)).split())


def _has_same_results(run: Run, other: RunDigest, project: Project) -> bool:
    path = project.runs / other.file
    if not path.is_file():
        return False  # its name was masked
    _, stored = load_runs(path, project.settings, graded=False)
    return _compared_rows(run) in map(_compared_rows, stored)


def _compared_rows(run: Run) -> list[bytes]:
    rows = []
    for result in run.results:
        row = [getattr(result, name) for name in _COMPARED_FIELDS]
        row.append(None if result.cost_estimated else result.cost_usd)
        rows.append(msgspec.json.encode(row).replace(rb"\r\n", rb"\n"))
    return sorted(rows)


def _file_fingerprint(run: RunDigest) -> str:
    return run.facts.fingerprint or key_for(run.source_hash, _job(run))[:_FINGERPRINT_CHARS]


def _job(run: RunDigest) -> list[str | None]:
    """The CI job and its commit, for a run with no date or id; else nothing.

    Each job's results are then a run of their own, even when nothing changed.
    """
    if run.facts.date is None and run.id_source == "path":
        return [os.environ.get("GITHUB_RUN_ID") or os.environ.get("CI_PIPELINE_ID"), job_commit()]
    return []
