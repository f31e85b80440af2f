"""`evalpages add`: result files stored as run files, with their reviews, all or none."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
import yaml
from boltons.fileutils import atomic_save
from filelock import SoftFileLock
from msgspec import Struct, structs

from evalpages.loading.discovery import discover
from evalpages.loading.history import History
from evalpages.loading.ids_and_order.ordering import in_order, require_order
from evalpages.loading.ids_and_order.side_by_side import split_by_model
from evalpages.loading.project import Project
from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.review import Review
from evalpages.model.run import Run, RunFacts
from evalpages.model.run_names import with_suite
from evalpages.store.adding import already_stored, journal, shards
from evalpages.store.adding.git_facts import apply_checkout, read_checkout
from evalpages.store.adding.incoming import Incoming, read_incoming
from evalpages.store.attachments import stored_files
from evalpages.store.cache import key_for
from evalpages.store.run_file import draft_name, json_lines, run_bytes
from evalpages.store.withholding import public_name_in_id

# With its date and hash, a made-up id stays within 64 characters.
_ID_HASH_CHARS = 8
# In the runs folder, which is all that two commands are sure to share. It goes when they end.
_LOCK_NAME = ".evalpages-add.lock"
# Far longer than storing takes, so only a lock left by another machine runs it out.
_LOCK_SECONDS = 600
# The least by which two dates can differ.
_TICK = timedelta(microseconds=1)
_Row = dict[str, Any]


class Added(Struct):
    """Where a run is stored, and whether this call put it there."""

    id: str
    path: Path
    is_new: bool
    shards: list[Path] = []
    overlaps: list[str] = []
    gained_attachments: bool = False
    """It was stored before, and has now gained attached files that it lacked."""


def add_files(
    project: Project, files: list[Path], stated: RunFacts, merge: bool = False
) -> tuple[list[Added], list[History]]:
    """Store the files' runs. After an error, the runs folder is as it was.

    Returns what became of each run, and the files' histories, which hold their warnings.
    """
    project.require_variables()
    incoming, histories = read_incoming(project, files, stated)
    checkout = read_checkout(project.settings.site)
    checkout.facts = project.masker.data(checkout.facts)
    with locked(project.runs):
        journal.finish_writing(project.runs)
        stored = project.readable_runs()
        incoming = _whole_runs(incoming, stored, project, merge)
        if stated.id:
            _give_id(incoming, project.masker.identity(stated.id))
        incoming = _oldest_first(incoming, project)
        for each in incoming:
            written = max(part.file.stat().st_mtime for part in each.parts)
            apply_checkout(each.run, checkout, datetime.fromtimestamp(written, UTC))
        added, contents, replaced = _plan(incoming, stored, project)
        with journal.written_together(contents, project.runs):
            _check_readable([each for each in added if each.is_new], project)
        for path, content in replaced.items():
            _replace_file(path, content)
    return added, histories


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lock the runs folder for the length of the block, so that any other `add` waits its turn."""
    folder.mkdir(parents=True, exist_ok=True)
    with SoftFileLock(folder / _LOCK_NAME, timeout=_LOCK_SECONDS):
        yield


def _whole_runs(
    incoming: list[Incoming], stored: list[RunDigest], project: Project, merge: bool
) -> list[Incoming]:
    """The incoming runs with shards joined: all of them under `--merge`, else the obvious ones."""
    if merge:
        return shards.join_all(incoming, project.settings)
    runs = []
    for each in shards.join_obvious(incoming, project.settings):
        # Shards that were stored one by one would be there twice.
        known = already_stored.stored_copies(each.shards, stored, project)
        if each.shards and len(set(known.values())) == len(each.shards):
            runs += each.shards
        else:
            runs.append(each)
    return runs


def _give_id(incoming: list[Incoming], run_id: str) -> None:
    if len(incoming) > len({each.digest.suite for each in incoming}):
        raise EvalpagesError(f"--id names one run of a suite, but there are {len(incoming)}")
    for each in incoming:
        each.run.id = each.digest.facts.id = run_id
        each.digest.id_source = "stated"


def _oldest_first(incoming: list[Incoming], project: Project) -> list[Incoming]:
    by_digest = {}
    for each in incoming:
        as_named = structs.replace(each.digest, file=each.file.as_posix())
        as_named.facts = structs.replace(each.digest.facts)
        by_digest[as_named] = each
    site = project.settings.site
    digests, _ = split_by_model(in_order(list(by_digest), site), site)
    require_order(digests)
    ordered = []
    for digest in digests:
        each = by_digest[digest]
        each.run.date = each.run.date or digest.facts.date
        ordered.append(each)
    return ordered


def _plan(
    incoming: list[Incoming], stored: list[RunDigest], project: Project
) -> tuple[list[Added], dict[Path, bytes], dict[Path, bytes]]:
    """What becomes of each run, the files to write, and the stored runs to replace.

    No run is ever there without its review.
    """
    copies = already_stored.stored_copies(incoming, stored, project)
    stored_by_id = {run.id: run for run in stored}
    new_by_id: dict[str, Incoming] = {}
    added = []
    contents: dict[Path, bytes] = {}
    run_files: dict[Path, bytes] = {}
    replaced: dict[Path, bytes] = {}
    for each, now in zip(incoming, _times_added(incoming, stored), strict=True):
        same = copies.get(each)
        if same:
            outcome = Added(same.id, project.runs / same.file, is_new=False)
            new_content, missing = _restore_attachments(outcome.path, each.run, project.runs)
            outcome.gained_attachments = bool(new_content or missing)
            contents |= missing
            if new_content:
                replaced[outcome.path] = new_content
        else:
            run_id = _fill_in(each, now, stored_by_id, project.settings.site.publish.text)
            if each.digest.id_source != "path":
                holders = [*stored, *(other.digest for other in new_by_id.values())]
                run_id = each.run.id = each.digest.facts.id = _id_among(each.digest, holders)
            if run_id in stored_by_id:
                raise _id_taken(each, project.runs / stored_by_id[run_id].file)
            first = new_by_id.setdefault(run_id, each)
            if first.digest.content_hash != each.digest.content_hash:
                raise _id_taken(each, first.file)
            outcome = Added(
                run_id, project.runs / f"{addresses.run_slug(run_id)}.json", is_new=True
            )
            outcome.shards = [shard.file for shard in each.shards]
            outcome.overlaps = shards.overlaps(each.shards)
            contents |= stored_files.move_out(each.run.results, project.runs)
            # Under the name that it ran by, which shows whether a former name still runs.
            as_run = structs.replace(each.run, suite=each.digest.former_suite or each.run.suite)
            run_files.setdefault(outcome.path, run_bytes(as_run))
        if outcome not in added:
            added.append(outcome)
        if _has_new_review(each, same):
            path = project.runs / f"{addresses.run_slug(outcome.id)}.review.yml"
            contents[path] = _review_bytes(each.digest.review)
    return added, contents | run_files, replaced


def _times_added(incoming: list[Incoming], stored: list[RunDigest]) -> Iterator[datetime]:
    """When each is added: after all stored runs whatever the clock says, and variants at once."""
    now = datetime.now(UTC)
    for run in stored:
        if run.facts.added:
            now = max(now, run.facts.added + _TICK)
    current_file = None
    lines_at_this_moment: set[tuple[str | None, str | None]] = set()
    for each in incoming:
        line = (each.run.suite, each.run.variant)
        if each.file != current_file or line in lines_at_this_moment:
            now += _TICK
            lines_at_this_moment.clear()
        current_file = each.file
        lines_at_this_moment.add(line)
        yield now


def _fill_in(each: Incoming, now: datetime, stored_by_id: dict[str, RunDigest], level: str) -> str:
    """Give a new run what only `add` knows, and return its id."""
    run = each.run
    # A run that comes from another store stays graded or ungraded, as it was there.
    if not run.fingerprint:
        run.fingerprint = already_stored.fingerprint(each)
        run.origin = already_stored.origin(each)
        run.graded_on_reading = True
    run.date = run.date or now
    run.added = run.added or now
    if each.digest.id_source != "path":
        return each.digest.id
    name = public_name_in_id(run, level)
    key = key_for(run.fingerprint, run.commit)
    while True:
        run.id = "-".join(filter(None, (f"{run.date:%Y-%m-%d}", name, key[:_ID_HASH_CHARS])))
        if run.id not in stored_by_id:
            return run.id
        key = key_for(key)  # the same results came earlier that day


def _id_among(run: RunDigest, holders: list[RunDigest]) -> str:
    """The id that a new run gets beside the runs that hold ids already.

    A stored run keeps its id and its links, even against a run with an earlier date.
    """
    for holder in holders:
        if holder.suite == run.suite and holder.own_id == run.own_id:
            return holder.id  # for the caller to refuse
    if any(holder.id == run.id for holder in holders):
        return with_suite(run.id, run.suite)
    return run.id


def _id_taken(each: Incoming, holder: Path) -> EvalpagesError:
    cause = f"its id {each.run.id!r} belongs to a different run in {holder}; give another with --id"
    return EvalpagesError(Problem(cause, str(each.file)))


def _has_new_review(each: Incoming, same: RunDigest | None) -> bool:
    """Whether the run brings a review that is not stored. Raises if another one is."""
    review = each.digest.review
    if review == Review():
        return False
    if same is None or same.review == Review():
        return True
    if same.review != review:
        cause = (
            f"its review differs from the stored review of {same.id}; "
            "make them agree, or remove the one that is out of date"
        )
        raise EvalpagesError(Problem(cause, str(each.file)))
    return False


def _review_bytes(review: Review) -> bytes:
    data = msgspec.to_builtins(review)
    return yaml.safe_dump(data, allow_unicode=True, sort_keys=False).encode()


def _check_readable(new: list[Added], project: Project) -> None:
    """Raise unless each new file reads as a run.

    A file's name can make it a review, or bring it under `ignore` or `sources`.
    """
    if not new:
        return
    candidates = discover(project.runs, project.settings).candidates
    for each in new:
        cause = f"the id {each.id!r} would be stored as {each.path}, which"
        if each.path not in candidates:
            raise EvalpagesError(f"{cause} is not read as a run; give another with --id")
        problems = project.read(each.path).problems
        if problems:
            raise EvalpagesError(f"{cause} could not be read again:", *problems)


def _restore_attachments(
    stored: Path, run: Run, runs_folder: Path
) -> tuple[bytes | None, dict[Path, bytes]]:
    """Give a stored run the attached files that it lacks, from its results added again.

    Returns the stored file's new content, if it changes, and the attached files to write. The file
    is edited as plain data, so that all else in it stays as the release that stored it wrote it.
    """
    files = stored_files.move_out(run.results, runs_folder)
    if not files or stored.suffix != ".json" or not stored.is_file():
        return None, {}
    try:
        data = msgspec.json.decode(stored.read_bytes(), type=_Row)
    except msgspec.DecodeError:
        return None, {}
    if not data.get("fingerprint"):
        return None, {}  # `add` did not write it
    offered = dict(_attachments_by_place(msgspec.to_builtins(run.results)))
    is_changed = False
    missing = {}
    for place, attachment in _attachments_by_place(data["results"]):
        path = offered.get(place, {}).get("path")
        if not path:
            continue
        if attachment.get("left_out"):
            attachment.clear()
            attachment.update(offered[place])
            is_changed = True
        file = runs_folder / path
        is_there = file.exists() or (stored.resolve().parent / path).exists()
        if attachment.get("path") == path and not is_there:
            missing[file] = files[file]
    if not is_changed:
        return None, missing
    results = data.pop("results")
    return json_lines(data, results), missing


def _replace_file(stored: Path, content: bytes) -> None:
    """Replace a file's content, all or nothing. A link stays a link."""
    with atomic_save(str(stored.resolve()), part_file=draft_name()) as file:
        assert file is not None  # its type stubs allow for use outside a `with`
        file.write(content)


def _attachments_by_place(results: list[_Row]) -> Iterator[tuple[tuple[Any, ...], _Row]]:
    """Each attachment with its item, attempt, turn, position and name."""
    attempts: Counter[str] = Counter()
    for result in results:
        item = result.get("id", "")
        attempts[item] += 1
        for turn, holder in enumerate([result, *result.get("trace", [])]):
            for position, attachment in enumerate(holder.get("attachments", [])):
                yield (item, attempts[item], turn, position, attachment.get("name")), attachment
