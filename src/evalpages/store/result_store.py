"""A run's full results, set aside on disk so that pages can fetch them an item at a time."""

import zlib
from array import array
from collections.abc import Iterable, Iterator

import msgspec

from evalpages.model.digest import CachedResults, RunDigest
from evalpages.model.run import Result
from evalpages.store.attachments import stored_files
from evalpages.store.cache import Cache

# The site's data files are cut here, so that opening one result fetches little.
CHUNK_ITEMS = 300
CHUNK_BYTES = 350_000
_BLOCK_BYTES = 1 << 20  # a large run is checked without holding it in memory

_decode = msgspec.json.Decoder(list[Result]).decode


def store(items: Iterable[list[Result]], name: str, cache: Cache) -> CachedResults:
    """Write each item's attempts to the cache, and return where they lie."""
    cached = CachedResults(name, checksum=0, ends=b"", chunk_starts=[])
    ends = array("Q")

    def encoded() -> Iterator[bytes]:
        end = 0
        chunk_start = 0
        for position, attempts in enumerate(items):
            data = msgspec.json.encode(attempts)
            starts_chunk = (
                position == 0
                or position - cached.chunk_starts[-1] >= CHUNK_ITEMS
                or end + len(data) - chunk_start > CHUNK_BYTES
            )
            if starts_chunk:
                cached.chunk_starts.append(position)
                chunk_start = end
            end += len(data)
            ends.append(end)
            cached.checksum = zlib.crc32(data, cached.checksum)
            yield data

    cache.write(name, encoded())
    cached.ends = ends.tobytes()
    return cached


def is_intact(cached: CachedResults | None, cache: Cache) -> bool:
    """Whether the cache still holds those results, undamaged."""
    if cached is None or not cache.path(cached.name).is_file():
        return False
    if not all(stored_files.is_cached(name, cache) for name in cached.files + cached.trace_files):
        return False
    checksum = 0
    with cache.path(cached.name).open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum == cached.checksum


def cached_results_of(run: RunDigest) -> CachedResults:
    """Where the results lie, for a run that was read with a writable cache."""
    assert run.cached_results, "only a writable cache keeps results"
    return run.cached_results


def fetch(run: RunDigest, positions: Iterable[int], cache: Cache) -> Iterator[list[Result]]:
    """The attempts of the items at those positions."""
    cached = cached_results_of(run)
    ends = memoryview(cached.ends).cast("Q")
    with cache.path(cached.name).open("rb") as file:
        for position in positions:
            start = ends[position - 1] if position else 0
            file.seek(start)
            yield _decode(file.read(ends[position] - start))


def fetch_item(run: RunDigest, item: str, cache: Cache) -> list[Result]:
    """The attempts of one item, which the run must have."""
    (attempts,) = fetch(run, [run.positions[item]], cache)
    return attempts
