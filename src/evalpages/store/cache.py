"""Finished work kept between builds, in files named by a hash of all that went into it."""

import hashlib
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from io import BufferedIOBase
from pathlib import Path
from typing import Any, TypeVar, cast

import deflate
import msgspec

from evalpages.parsing.held_files import open_file

T = TypeVar("T")

FOLDER_VARIABLE = "EVALPAGES_CACHE"
_ENTRY = ".entry"  # tells entries from the lock and whatever else is in the folder
_KEY_LENGTH = 40  # 160 bits never clash, and keep paths short enough for Windows
_CHECKSUM_BYTES = 4  # a CRC-32
_LIBRARIES = ("deflate", "genai_prices", "markdown_it")  # their versions show in the output


def key_for(*parts: Any) -> str:
    """A hash of plain data, fit to be a file's name."""
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:_KEY_LENGTH]


def file_hash(path: Path) -> str:
    """A hash of the file's content."""
    with open_file(path) as file:
        return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()


@cache
def code_version() -> str:
    """From the source itself, since installs from git share one version number."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    releases = []
    for name in _LIBRARIES:
        # importlib.metadata would add its own import time to every cached `check`.
        spec = find_spec(name)
        if spec and spec.origin:
            installed_in = Path(spec.origin).parents[1]
            for record in sorted(installed_in.glob(f"{name}*.dist-info")):
                releases.append(record.name)
    return key_for(releases, [path.read_bytes() for path in sources])


def cache_folder(project: Path, runs: Path) -> Path:
    """One for each runs folder, so that tidying after one build spares the others."""
    parent = Path(os.environ.get(FOLDER_VARIABLE) or project / ".cache" / "evalpages")
    return parent / key_for(os.path.relpath(runs, project))[:12]


class Cache:
    """A folder of entries, each compressed, and checked when it is read.

    It holds each file's digests, what the history has established, the finished parts of the site,
    and attached files. It may come from another machine, and so never holds code.
    """

    def __init__(self, folder: Path, *, is_writable: bool, is_kept: bool = True) -> None:
        self.folder = folder
        self.is_writable = is_writable
        self.is_kept = is_kept
        """False when the folder only lends room to one build."""
        self.scratch = folder / "scratch"
        """A folder for what only the running command needs."""

    def path(self, key: str) -> Path:
        """The entry's file, which need not exist."""
        return self.folder / f"{key}{_ENTRY}"

    def has(self, key: str) -> bool:
        """Whether there is such an entry, which may yet be damaged."""
        return self.path(key).exists()

    def get(self, key: str, kind: type[T]) -> T | None:
        """None when the entry is missing or damaged."""
        try:
            stored = memoryview(self.path(key).read_bytes())
            packed = stored[_CHECKSUM_BYTES:]
            if stored[:_CHECKSUM_BYTES] != _checksum(key, packed):
                return None
            return msgspec.msgpack.decode(deflate.gzip_decompress(packed), type=kind)
        except (OSError, deflate.DeflateError, msgspec.DecodeError):
            return None

    def put(self, key: str, value: object, *, is_compressed: bool = False) -> None:
        """Keep the value for later builds, if this cache serves any.

        The write is not atomic: the checksum exposes whatever an interruption leaves.
        """
        if self.is_writable and self.is_kept:
            level = 0 if is_compressed else 1
            packed = deflate.gzip_compress(msgspec.msgpack.encode(value), level)
            self.path(key).write_bytes(_checksum(key, packed) + packed)

    def put_once(self, compressed: bytes) -> str:
        """Keep content that many entries would repeat under a key of its own, which is returned."""
        key = key_for(compressed)
        if self.get(key, bytes) is None:
            self.put(key, compressed, is_compressed=True)
        return key

    def keep_only(self, keys: set[str]) -> None:
        """Delete all other entries: they take room, and may hold text that is now masked."""
        for entry in self.folder.glob(f"*{_ENTRY}"):
            if entry.stem not in keys:
                entry.unlink()


def _checksum(key: str, content: bytes | bytearray | memoryview) -> bytes:
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)


@contextmanager
def writable_cache(folder: Path | None) -> Iterator[Cache]:
    """The cache, held against other builds; with no folder, a temporary one."""
    if folder is None:
        with tempfile.TemporaryDirectory(prefix="evalpages-") as temporary:
            yield from _with_scratch(Cache(Path(temporary), is_writable=True, is_kept=False))
        return
    from filelock import FileLock  # slow to import, and commands that only read need no lock

    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    with FileLock(folder / "lock"):
        yield from _with_scratch(Cache(folder, is_writable=True))


def _with_scratch(cache: Cache) -> Iterator[Cache]:
    shutil.rmtree(cache.scratch, ignore_errors=True)  # a killed build leaves it
    cache.scratch.mkdir()
    try:
        yield cache
    finally:
        shutil.rmtree(cache.scratch, ignore_errors=True)
