"""The runs' full results, which wait on disk so that only digests need stay in memory."""

import hashlib
import os
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise

import msgspec

from evalpages.model.digest import CachedResults, RunDigest
from evalpages.model.run import Result
from evalpages.store.cache import Cache

# The site's data files are cut here, so that opening one result fetches little.
CHUNK_ITEMS = 300
CHUNK_BYTES = 350_000
_SHORT_ANSWER_BYTES = 200  # to publish one again costs less than to fetch it from an earlier run

_Quotes = dict[str, bytes]
"""Single items' attempts as JSON, by the name of their run's results and their place in it."""

_decode = msgspec.json.Decoder(list[Result]).decode


class ResultStore:
    """The masked and graded results of a history, to be fetched an item at a time.

    They last for one command, in the cache's scratch folder: keeping them would keep each run a
    second time, beside the pages made from it. When a later command wants a run's results, that
    run's file is read again. The few old results that item pages show every night are the
    exception, and are kept as quotes.
    """

    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._read_again: dict[str, Callable[[str], None]] = {}
        self._kept_quotes: _Quotes = {}
        self._used_quotes: _Quotes | None = None

    def put(self, items: Iterable[list[Result]], key: str) -> CachedResults:
        """Write each item's attempts to the disk, and return where they lie."""
        ends = array("Q")
        answer_hashes = array("Q")
        chunk_starts: list[int] = []
        end = chunk_start = checksum = 0
        # Renamed once whole, since two processes may read the same run again at once.
        unfinished = self.cache.scratch / f"{key}-unfinished-{os.getpid()}"
        with unfinished.open("wb", buffering=CHUNK_BYTES) as file:
            for position, attempts in enumerate(items):
                data = msgspec.json.encode(attempts)
                starts_chunk = (
                    position == 0
                    or position - chunk_starts[-1] >= CHUNK_ITEMS
                    or end + len(data) - chunk_start > CHUNK_BYTES
                )
                if starts_chunk:
                    chunk_starts.append(position)
                    chunk_start = end
                end += len(data)
                ends.append(end)
                answer_hashes.append(_answer_hash(attempts))
                checksum = zlib.crc32(data, checksum)
                file.write(data)
        name = f"{key}-{checksum:08x}"
        with suppress(FileExistsError):  # on Windows, when the other was first
            unfinished.rename(self.cache.scratch / name)
        return CachedResults(name, ends.tobytes(), chunk_starts, answer_hashes.tobytes())

    def note_source(self, run: RunDigest, read_again: Callable[[str], None]) -> None:
        """Remember the call that will `put` the run's results, by name, if they are wanted."""
        self._read_again[cached_results_of(run).name] = read_again

    def has(self, run: RunDigest) -> bool:
        """Whether the run's results are at hand, without reading its file again."""
        return (self.cache.scratch / cached_results_of(run).name).exists()

    def bring_back(self, run: RunDigest) -> None:
        """Read the run's file again, unless its results are at hand."""
        if not self.has(run):
            name = cached_results_of(run).name
            self._read_again[name](name)

    def fetch(self, run: RunDigest, positions: Iterable[int]) -> Iterator[list[Result]]:
        """The attempts of the items at those positions."""
        return map(_decode, self._as_json(run, list(positions)))

    def fetch_item(self, run: RunDigest, item: str) -> list[Result]:
        """The attempts of one item, which the run must have."""
        position = run.positions[item]
        name = f"{cached_results_of(run).name}/{position}"
        data = self._kept_quotes.get(name)
        if data is None:
            (data,) = self._as_json(run, [position])
        if self._used_quotes is not None:
            self._used_quotes[name] = data
        return _decode(data)

    @contextmanager
    def quoting(self, key: str) -> Iterator[None]:
        """Keep what `fetch_item` gives within the block, for the next build's block of that key."""
        kept = self._kept_quotes = self.cache.get(key, _Quotes) or {}
        used = self._used_quotes = {}
        try:
            yield
        finally:
            self._kept_quotes, self._used_quotes = {}, None
        if used != kept:
            self.cache.put(key, used)

    def _as_json(self, run: RunDigest, positions: list[int]) -> Iterator[bytes]:
        if not positions:
            return
        self.bring_back(run)
        cached = cached_results_of(run)
        ends = memoryview(cached.ends).cast("Q")
        with (self.cache.scratch / cached.name).open("rb") as file:
            for position in positions:
                start = ends[position - 1] if position else 0
                file.seek(start)
                yield file.read(ends[position] - start)


def cached_results_of(run: RunDigest) -> CachedResults:
    """Where the results lie, for a run that was read with a writable cache."""
    assert run.cached_results, "only a writable cache keeps results"
    return run.cached_results


def chunks(run: RunDigest) -> list[range]:
    """The positions of the items in each of the run's data files on the site."""
    starts = cached_results_of(run).chunk_starts
    return [range(start, end) for start, end in pairwise([*starts, len(run.ids)])]


def _answer_hash(attempts: list[Result]) -> int:
    """A hash of all that result.html draws inside `data-answer`, or 0 if that is short."""
    answers = [(result.output, result.contexts, result.passed) for result in attempts]
    encoded = msgspec.msgpack.encode(answers)
    if len(encoded) < _SHORT_ANSWER_BYTES:
        return 0
    return int.from_bytes(hashlib.blake2b(encoded, digest_size=8).digest())
