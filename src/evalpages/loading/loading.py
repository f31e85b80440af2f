"""A whole runs folder read into ordered, reviewed digests."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from msgspec import structs

from evalpages.loading import reviews, suite_hints
from evalpages.loading.attached_runs import attached_files, hidden_runs
from evalpages.loading.corrections import carry_labels, correct_runs, outdated_items
from evalpages.loading.discovery import DOUBTFUL, HIDDEN, JOURNAL_NAME, Found, discover
from evalpages.loading.file_reading import NO_HINTS, FileReader, FileReading
from evalpages.loading.history import FILES_NAMED, History
from evalpages.loading.ids_and_order import ordering, run_ids
from evalpages.loading.ids_and_order.side_by_side import mark_names_still_running, split_by_model
from evalpages.loading.known_issues import KnownIssues, label_failures
from evalpages.loading.workers import Workers
from evalpages.masking.masker import Masker
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem, suggestion
from evalpages.model.number_formats import count
from evalpages.model.patterns import PatternTimeoutError
from evalpages.model.run import Run, RunFacts
from evalpages.model.settings import Publish, Settings
from evalpages.model.withheld import printable_problem, public_message
from evalpages.parsing.held_files import holding_files
from evalpages.readers.forms.lone_forms import LoneForms, read_lone_forms
from evalpages.readers.source import matching_files
from evalpages.store.attachments import stored_files
from evalpages.store.cache import writable_cache
from evalpages.store.result_store import ResultStore

T = TypeVar("T")

_HEAVY_BYTES = 4_000_000  # less is read in less time than workers would save
_HASHING_THREADS = 4


@holding_files()
def load_history(
    runs: Path,
    settings: Settings,
    store: ResultStore,
    workers: Workers,
    stated: RunFacts | None = None,
    graded: bool = True,
    known: KnownIssues | None = None,
    stored: Sequence[RunDigest] = (),
) -> History:
    """Broken files are left out and listed in `problems`, for the caller to judge.

    Runs from outside the runs folder take the corrections of its `stored` ones.
    """
    known = known or KnownIssues()
    found = discover(runs, settings)
    reader = FileReader(found.root, settings, store, stated or RunFacts(), graded, known.patterns)
    forms = read_lone_forms(found.candidates, found.others + found.beside, settings)
    for folder, definitions in forms.definitions.items():
        reader.use_forms(folder, definitions)
    readings = _read_files(found.candidates, reader, workers)
    first_keys = _cache_keys(readings)
    runs_by_file = {path: reading.runs for path, reading in readings.items()}
    hints_by_file = suite_hints.needed(runs_by_file)
    for path, hints in hints_by_file.items():
        readings[path] = reader.read(path, hints)
    if store.cache.is_writable:
        for path, reading in readings.items():
            read_again = partial(reader.read_again, path, hints_by_file.get(path, NO_HINTS))
            for run in reading.runs:
                store.note_source(run, read_again)
    history = _gather(readings, found, forms)
    history.cache_keys = first_keys | _cache_keys(readings)
    distinct, clashes = run_ids.make_ids_unique(history.runs, found.root)
    history.runs = ordering.in_order(distinct, settings.site)
    if stated is None:  # else the runs are on their way into a history, which decides their lines
        history.runs, history.split_lines = split_by_model(history.runs, settings.site)
        mark_names_still_running(history.runs, settings.site)
    run_ids.add_suite_to_shared_ids(history.runs)
    run_ids.drop_extension_from_earliest(history.runs)
    history.order_problems = ordering.order_problems(history.runs, found.root)
    history.problems += clashes
    _read_reviews(history, found, settings, is_one_file=runs.is_file())
    correct_runs(history.runs, stored, settings.site)
    _apply_reviews(history)
    _apply_known_issues(history, known)
    carry_labels(history.runs)
    if not history.runs and not history.problems:
        history.is_empty = True
        history.problems.append(Problem("holds no result files", str(runs)))
    masker = Masker(settings.site.redact)
    history.problems = [Problem(*map(masker.text, structs.astuple(p))) for p in history.problems]
    _withhold_messages(history, settings.site.publish.text)
    return history


def _withhold_messages(history: History, level: str) -> None:
    history.problems = [printable_problem(problem, level) for problem in history.problems]
    history.warnings = [public_message(warning, level) for warning in history.warnings]
    for reading in history.readings.values():
        refusals = reading.refused_attachments
        reading.refused_attachments = [public_message(refusal, level) for refusal in refusals]


def _cache_keys(readings: dict[Path, FileReading]) -> set[str]:
    keys = set()
    for reading in readings.values():
        keys.add(reading.key)
        for run in reading.runs:
            if run.cached_results:
                keys.update(run.cached_results.files, run.cached_results.trace_files)
    return keys


def _gather(readings: dict[Path, FileReading], found: Found, forms: LoneForms) -> History:
    """The files' readings as one history, without the files that are part of another's run."""
    history = History(problems=forms.problems, warnings=forms.warnings, claimed=forms.files)
    history.forms = forms.used
    history.is_half_added = found.root / JOURNAL_NAME in found.refused
    for path, reading in readings.items():
        for pattern in reading.claimed_patterns:
            history.claimed.update(matching_files(path, pattern))
    attached = attached_files(readings, history.claimed)
    history.problems += hidden_runs(attached, readings, history.claimed)
    history.claimed.update(attached)

    history.passed_over = [path for path in found.others if path not in history.claimed]
    history.backups = [path for path in found.backups if path not in history.claimed]
    doubtful = [path for path in found.doubtful if path not in history.claimed]
    history.warnings += [f"{path}: {DOUBTFUL}" for path in doubtful[:FILES_NAMED]]
    for path, cause in found.refused.items():
        if path not in history.claimed:
            history.problems.append(Problem(cause, str(path)))
    for path, reading in readings.items():
        if path in history.claimed:
            continue
        if path in found.hidden:
            if reading.runs or (reading.problems and not reading.is_unknown):
                history.problems.append(Problem(HIDDEN, str(path)))
            continue
        history.readings[path] = reading
        history.runs += reading.runs
        history.problems += reading.problems
        for warning in reading.warnings:
            history.warnings.append(f"{path}: {warning}")
        history.warnings += _refusal_warnings(path, reading.refused_attachments)
        if reading.masked:
            history.masked[path] = reading.masked
        if not reading.format and not reading.problems:
            history.passed_over.append(path)
    return history


def _refusal_warnings(path: Path, refusals: list[str]) -> list[str]:
    warnings = [f"{path}: {refusal}, and is left out" for refusal in refusals[:FILES_NAMED]]
    more = len(refusals) - FILES_NAMED
    if more > 0:
        warnings.append(f"{path}: left out {count(more, 'more attachment')}")
    return warnings


def load_runs(
    path: Path, settings: Settings, stated: RunFacts | None = None, graded: bool = True
) -> tuple[History, list[Run]]:
    """The history and its whole runs, with no text withheld. `add` takes them ungraded."""
    level = settings.site.publish.text
    everything = Publish(attachments="all")
    settings = structs.replace(settings, site=structs.replace(settings.site, publish=everything))
    with writable_cache(None) as cache, Workers() as workers:
        store = ResultStore(cache)
        history = load_history(path, settings, store, workers, stated=stated, graded=graded)
        _withhold_messages(history, level)
        history.raise_problems()
        return history, [_whole_run(digest, store) for digest in history.runs]


def _whole_run(digest: RunDigest, store: ResultStore) -> Run:
    results = []
    for attempts in store.fetch(digest, range(len(digest.ids))):
        results += attempts
    stored_files.put_inside(results, lambda name: stored_files.read_cached(name, store.cache))
    return Run(**structs.asdict(digest.facts), results=results)


def _read_files(paths: list[Path], reader: FileReader, workers: Workers) -> dict[Path, FileReading]:
    is_heavy = len(paths) > 1 and _is_heavy(paths, reader)
    stage = workers.stage(reader, is_heavy=is_heavy)
    readings = stage.run_all("Reading runs", FileReader.read, paths)
    shared: dict[Any, Any] = {}
    by_path = {}
    for path, reading in zip(paths, readings, strict=True):
        _share_repeats(reading, shared)
        by_path[path] = reading
    return by_path


def _is_heavy(paths: list[Path], reader: FileReader) -> bool:
    """Whether there is much to read that the cache does not have."""
    sizes = {path: path.stat().st_size for path in paths if path.is_file()}
    if sum(sizes.values()) <= _HEAVY_BYTES:
        return False
    uncached = 0
    # Every file of a long history is hashed each night, which threads can do side by side.
    with ThreadPoolExecutor(_HASHING_THREADS) as threads:
        for path, is_cached in zip(sizes, threads.map(reader.is_cached, sizes), strict=True):
            if not is_cached:
                uncached += sizes[path]
            if uncached > _HEAVY_BYTES:
                threads.shutdown(cancel_futures=True)
                return True
    return False


def _share_repeats(reading: FileReading, shared: dict[Any, Any]) -> None:
    """Runs repeat their ids, labels and messages, so one copy of each serves them all."""

    def share(value: T) -> T:
        return shared.setdefault(value, value)  # type: ignore[no-any-return]

    for run in reading.runs:
        run.ids = shared.get(run.ids) or share(tuple(map(sys.intern, run.ids)))
        run.labels = shared.get(run.labels) or share(tuple(map(share, run.labels)))
        run.definitions = share(run.definitions)
        run.attempts = tuple(map(sys.intern, run.attempts))
        run.failures = {sys.intern(item): failure for item, failure in run.failures.items()}
        for failure in run.failures.values():
            failure.what = share(failure.what)
            failure.evidence = share(failure.evidence)


def _apply_known_issues(history: History, known: KnownIssues) -> None:
    history.known_issues = known.issues
    history.problems += known.problems
    history.masked |= known.masked
    for run in history.runs:
        label_failures(run, known)


def _apply_reviews(history: History) -> None:
    for run in history.runs:
        path = history.review_files.get(run.id)
        if path:
            reviews.apply_review(run)
            if run.has_lapsed_review:
                history.warnings.append(f"{path}: {reviews.LAPSED}")
            for item in outdated_items(run)[:FILES_NAMED]:
                history.warnings.append(f"{path}: items.{item} {reviews.OUTDATED}")


def _read_reviews(history: History, found: Found, settings: Settings, is_one_file: bool) -> None:
    by_name = reviews.runs_by_review_name(history.runs)
    is_complete = not history.problems and not is_one_file
    reviewed = history.review_files
    for path in found.reviews:
        name = reviews.reviewed_name(path, found.root)
        masker = Masker(settings.site.redact)
        run = reviews.reviewed_run(name, by_name)
        run = run or reviews.run_of_hidden_name(name, by_name, masker)
        try:
            if run and reviewed.setdefault(run.id, path) != path:
                raise EvalpagesError(f"reviews the same run as {reviewed[run.id]}")
            if run:
                reviews.read_review(path, run, masker, settings.site)
            elif is_complete:
                hint = reviews.names_that_work(name, history.runs) or suggestion(name, by_name)
                raise EvalpagesError(f"reviews {name!r}, but no run has that id{hint}")
        except PatternTimeoutError:
            raise
        except EvalpagesError as error:
            history.problems += error.in_file(path).problems
        if masker.counts:
            history.masked[path] = dict(masker.counts)
