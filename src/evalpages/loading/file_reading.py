"""One file, read, completed, masked, graded and digested, or taken from the cache."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct, structs

from evalpages.loading import suite_hints
from evalpages.loading.diagnosis.issue_patterns import note_patterns
from evalpages.loading.digests.digesting import digest_run
from evalpages.loading.grades import grading
from evalpages.loading.grades.completing import complete, stated_suite
from evalpages.loading.ids_and_order.ordering import date_from_name
from evalpages.loading.ids_and_order.run_ids import TableHistory, derived_id, path_text
from evalpages.loading.migrations import migrate
from evalpages.loading.suite_hints import Hints
from evalpages.masking.masker import Masker, mask_run
from evalpages.model import limits
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.patterns import PatternTimeoutError
from evalpages.model.run import Result, Run, RunFacts
from evalpages.model.settings import Definitions, Settings, SuiteSettings
from evalpages.model.withheld import public_message
from evalpages.parsing.documents import check_size
from evalpages.parsing.held_files import holding_files
from evalpages.parsing.review_sheets import is_review_sheet
from evalpages.readers import plugins
from evalpages.readers.forms.lone_forms import with_forms
from evalpages.readers.registry import NATIVE, TABLE, UnknownFormatError, read_runs
from evalpages.readers.remarks import Remarks
from evalpages.readers.source import RESULT_SUFFIXES, Source, matching_files
from evalpages.store.attachments import named_files, stored_files
from evalpages.store.attachments.collecting import Collector
from evalpages.store.attachments.publishing import PublishedFiles
from evalpages.store.cache import code_version, file_hash, key_for
from evalpages.store.result_store import ResultStore, cached_results_of
from evalpages.store.withholding import note_hidden_ids, withhold_digest, withhold_names

NO_HINTS = Hints()
_REVIEW_SHEET = "is a review sheet, whose verdicts count once it is given to `evalpages add`"


class FileReading(Struct):
    """All that is kept of one file, in memory and in the cache."""

    key: str = ""
    format: str | None = None
    """None for a file that was not recognised or could not be read."""
    is_unknown: bool = False
    """No reader recognised it."""
    runs: list[RunDigest] = []
    problems: list[Problem] = []
    warnings: list[str] = []
    explanations: list[str] = []
    masked: dict[str, int] = {}
    claimed_patterns: list[str] = []
    companions: dict[str, str] = {}
    """A hash of the files that each pattern matched."""
    attached: dict[str, str] = {}
    """What the path of each attachment led to."""
    attached_patterns: list[str] = []
    """The attached files that lie in the file's own folder, or below it."""
    refused_attachments: list[str] = []
    plugins_version: str | None = None
    """Of other people's readers, if they were asked about the file."""


class FileReader:
    """Reads the files of one runs folder under one set of settings."""

    def __init__(
        self,
        root: Path,
        settings: Settings,
        store: ResultStore,
        stated: RunFacts,
        graded: bool = True,
        issue_patterns: Sequence[str] = (),
    ) -> None:
        """`stated` holds facts from the command line, which win over the file's.

        Digests are always of graded runs. `graded` says whether the results in the store are.
        """
        self.root = root
        self.settings = settings
        self.store = store
        self.cache = store.cache
        self.stated = {name: value for name, value in structs.asdict(stated).items() if value}
        self.graded = graded
        self.issue_patterns = issue_patterns
        patterns = [each.pattern for each in Masker(settings.site.redact).own_patterns]
        self._context = key_for(code_version(), settings, patterns, issue_patterns, stated, graded)
        self._cached_hashes: dict[Path, str] = {}
        """What `is_cached` found, so that `read` need not hash those files again."""
        self._folder_settings: dict[Path, Settings] = {}
        self._folder_keys: dict[Path, str] = {}

    def use_forms(self, folder: Path, forms: Definitions) -> None:
        """Read a folder's files with the forms that lie beside them."""
        self._folder_settings[folder] = with_forms(self.settings, forms)
        self._folder_keys[folder] = key_for(forms)

    def _source(self, path: Path) -> Source:
        return Source(path, self.root, self._folder_settings.get(path.parent, self.settings))

    @holding_files()  # for a worker process, which is outside the load's own block
    def read(self, path: Path, hints: Hints = NO_HINTS, takes_cached: bool = True) -> FileReading:
        """The file's runs, or its problems. Bad input raises nothing."""
        source = self._source(path)
        try:
            content = self._cached_hashes.get(path) or _file_hash(source)
        except OSError as error:
            return FileReading(problems=[Problem(f"cannot be read: {error.strerror}", str(path))])
        except EvalpagesError as error:
            return FileReading(problems=error.in_file(path).problems)
        key = self._key(source, content, hints)
        cached = self.cache.get(key, FileReading) if takes_cached else None
        if cached and self._is_current(cached, path):
            return cached
        remarks = Remarks()
        try:
            if is_review_sheet(path):
                return FileReading(key, warnings=[_REVIEW_SHEET])
            reading = self._read_source(source, key, content, hints, remarks)
        except PatternTimeoutError:
            raise
        except EvalpagesError as error:
            return _failed_reading(source, key, error, remarks)
        if not self._has_secret_path(reading):
            self.cache.put(key, reading)
        return reading

    def read_again(self, path: Path, hints: Hints, name: str) -> None:
        """Put the results of that name into the store, for a reading that came from the cache."""
        self._cached_hashes.pop(path, None)  # it may have changed since
        reading = self.read(path, hints, takes_cached=False)
        # A name holds a checksum, so these are the very results that the digest was made from.
        if name not in [cached_results_of(run).name for run in reading.runs]:
            self.cache.path(reading.key).unlink(missing_ok=True)
            raise EvalpagesError(Problem("changed while it was being read; try again", str(path)))

    def _has_secret_path(self, reading: FileReading) -> bool:
        """The cache would need each attachment's path unmasked, to see its file change."""
        if reading.attached and self.settings.site.publish.text != "all":
            return True  # a test's files are often named after it
        masker = Masker(self.settings.site.redact).for_secrets_only()
        return any(masker.text(path) != path for path in reading.attached)

    def is_cached(self, path: Path) -> bool:
        """Whether an earlier build left a reading of this file."""
        source = self._source(path)
        try:
            content = _file_hash(source)
        except (OSError, EvalpagesError):
            return False
        if not self.cache.has(self._key(source, content, NO_HINTS)):
            return False
        self._cached_hashes[path] = content
        return True

    def _key(self, source: Source, content: str, hints: Hints) -> str:
        forms = self._folder_keys.get(source.path.parent)
        return key_for(self._context, ascii(source.relative), content, hints, forms)

    def _is_current(self, reading: FileReading, path: Path) -> bool:
        if reading.plugins_version and reading.plugins_version != plugins.code_version():
            return False
        for pattern, known_hash in reading.companions.items():
            if _hash_files(path, pattern) != known_hash:
                return False
        for written, state in reading.attached.items():
            if named_files.state_of(written, self._source(path)) != state:
                return False
        if not self.cache.is_writable:
            return True  # only a build needs the attached files themselves
        for cached in map(cached_results_of, reading.runs):
            for name in cached.files + cached.trace_files:
                if not stored_files.is_cached(name, self.cache):
                    return False
        return True

    def _read_source(
        self, source: Source, key: str, content: str, hints: Hints, remarks: Remarks
    ) -> FileReading:
        format_name, runs = read_runs(source, remarks)
        if format_name == NATIVE:
            for run in runs:
                migrate(run, written_keys=source.first_row.keys())
        source.forget_content()
        reading = FileReading(key, format_name, claimed_patterns=remarks.claimed_patterns)
        if remarks.has_asked_plugins:
            reading.plugins_version = plugins.code_version()
        for pattern in source.read_patterns:
            reading.companions[pattern] = _hash_files(source.path, pattern)
        origin = (content, reading.companions, self.stated, self.settings.column_flags)
        masker = Masker(self.settings.site.redact)
        collector = Collector(masker, source)
        is_native = format_name == NATIVE
        table = None
        if format_name == TABLE and len(runs) > 1:
            table = TableHistory(runs, remarks.has_run_column)
        for number, run in enumerate(runs):
            self._apply_stated_facts(run, source)
            former_suite = self._former_suite(run)
            suite = complete(run, source.settings)
            suite_hints.apply(run, hints, self.settings)
            collector.collect(run)
            is_id_derived = run.id is None or (len(runs) > 1 and not is_native)
            unmasked_suite = run.suite or ""
            unmasked_ids = {run.id or ""}
            if table:
                unmasked_ids = {table.id_of(number, run, source.relative)}
                unmasked_ids.update(table.other_ids(number, run, source.relative))
            elif is_id_derived:
                unmasked_ids = {derived_id(run, runs, source.relative)}
            mask_run(run, masker)
            has_own_id = run.id is not None
            other_ids = set()
            if table:
                other_ids = set(map(masker.identity, table.other_ids(number, run, source.relative)))
                run.id = masker.identity(table.id_of(number, run, source.relative))
                other_ids.discard(run.id)
            elif is_id_derived:
                run.id = masker.identity(derived_id(run, runs, source.relative))
            variant, masked_id = run.variant, run.id or ""
            digest = self._grade_and_digest(run, suite, f"{key}-{number}", collector.files)
            if run.variant == variant:  # else they would tell the prompt that was withheld
                digest.other_ids = sorted(other_ids)
            note_hidden_ids(digest, {*unmasked_ids, masked_id, *other_ids}, unmasked_suite)
            digest.former_suite = former_suite
            digest.is_past = table is not None and table.is_followed(number)
            digest.file = masker.text(path_text(source.relative), "file name")
            # `add` knows a file again by `source_hash`, so what goes into it must not change.
            if has_own_id:
                digest.id_source = "stated" if is_native else "tool"
                digest.source_hash = key_for(origin, number, None)
            else:
                digest.id_source = "path"
                digest.source_hash = key_for(origin, number, ascii(source.relative))
            reading.runs.append(digest)
        reading.attached = collector.states
        reading.attached_patterns = collector.patterns
        _keep_remarks(reading, remarks, collector, masker, self.settings.site.publish.text)
        return reading

    def _apply_stated_facts(self, run: Run, source: Source) -> None:
        run.suite = source.rule.suite or run.suite
        run.variant = source.rule.variant or run.variant
        if source.rule.variant or "variant" in self.stated:
            run.variant_derived = False
        for name, value in self.stated.items():
            setattr(run, name, value)
        run.date = run.date or date_from_name(str(source.relative), run)

    def _former_suite(self, run: Run) -> str | None:
        """The masked name that a run gives its suite, if the suite has since been renamed."""
        name = stated_suite(run)
        current = self.settings.current_name(name)
        if name == current:
            return None
        masked = Masker(self.settings.site.redact).identity(name, "suite")
        return None if masked == current else masked  # masking alone is no rename

    def _grade_and_digest(
        self, run: Run, suite: SuiteSettings, cache_key: str, files: dict[str, bytes]
    ) -> RunDigest:
        level = self.settings.site.publish.text
        own_verdicts = [result.passed for result in run.results]
        withhold_names(run, level, suite.scores)  # first, since grading's notices name items
        grading.grade(run, suite)
        digest = digest_run(run, suite)
        note_patterns(digest, run, self.issue_patterns)
        withhold_digest(digest, level, suite.classes)
        if not self.graded:
            for result, verdict in zip(run.results, own_verdicts, strict=True):
                result.passed = verdict
        if self.cache.is_writable:
            published = PublishedFiles(self.settings.site.publish)
            items = _published_items(run, digest, published)
            digest.cached_results = self.store.put(items, cache_key)
            published.store(files, digest.cached_results, self.cache)
        return digest


def _published_items(
    run: Run, digest: RunDigest, published: PublishedFiles
) -> Iterator[list[Result]]:
    grouped = grading.attempts_by_item(run)
    for item in digest.ids:
        yield [published.public_result(result) for result in grouped[item]]


def _keep_remarks(
    reading: FileReading, remarks: Remarks, collector: Collector, masker: Masker, level: str
) -> None:
    """All that reading had to say of the file, masked, and the count of what was masked."""
    for refusal in dict.fromkeys(collector.refusals):
        reading.refused_attachments.append(masker.text(refusal, "warning"))
    for warning in dict.fromkeys(remarks.warnings):
        reading.warnings.append(public_message(masker.text(warning, "warning"), level))
    for explanation in dict.fromkeys(remarks.explanations):
        reading.explanations.append(masker.text(explanation, "column"))
    reading.masked = dict(masker.counts)


def _failed_reading(
    source: Source, key: str, error: EvalpagesError, remarks: Remarks
) -> FileReading:
    reading = FileReading(key, claimed_patterns=remarks.claimed_patterns)
    reading.is_unknown = isinstance(error, UnknownFormatError)
    # A stray log that merely starts like JSON is listed as passed over, not as broken.
    is_expected = source.suffix in RESULT_SUFFIXES or source.rule.format
    if is_expected or not reading.is_unknown:
        reading.problems = error.in_file(source.path).problems
    return reading


def _file_hash(source: Source) -> str:
    # Hashing would take long for a huge file, and for ever for a pipe.
    if source.path.exists() and not source.path.is_file():
        raise EvalpagesError("is not an ordinary file")
    limit = limits.ZIP_TOTAL_BYTES if source.is_zip else limits.FILE_BYTES
    check_size(source.path, limit)
    return file_hash(source.path)


def _hash_files(beside: Path, pattern: str) -> str:
    hashes = []
    for path in matching_files(beside, pattern):
        status = path.stat()
        if status.st_size > limits.FILE_BYTES:
            # Hashing would take long, and a reader that opens the file refuses it.
            content = f"{status.st_size} bytes at {status.st_mtime_ns}"
        else:
            content = file_hash(path)
        hashes.append((ascii(os.path.relpath(path, beside.parent)), content))
    return key_for(hashes)
