"""Zip files, opened only when what they would unpack to is within the limits."""

import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.parsing.documents import check_size, parse_json
from evalpages.parsing.held_files import open_file

if sys.version_info >= (3, 14):
    import zipfile

    from compression import zstd
else:
    from backports import zstd
    from backports.zstd import zipfile


# What eval tools and Excel write. The others can unpack a great deal from one small read.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
# Reading stops at the checked size, but some versions of zipfile first unpack all that one read
# fetched. Small reads bound what a lying header can cost.
_READ_BYTES = 4096
# All that zipfile and the decompressors raise for a bad file.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
    EOFError,
    OSError,
    RuntimeError,  # an encrypted member, or an unknown compression method
    UnicodeDecodeError,
)


class Archive:
    """An open zip file. `open_archive` gives one."""

    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file
        self.sizes = {member.filename: member.file_size for member in file.infolist()}
        """Unpacked size by member name. Of two members with one name, the last counts."""

    def json(self, name: str) -> Any:
        """The JSON value in a member."""
        if self._file.getinfo(name).compress_type not in _METHODS:
            raise EvalpagesError(Problem("is packed with neither deflate nor zstd", where=name))
        with self._file.open(name) as member:
            chunks = iter(lambda: member.read(_READ_BYTES), b"")
            text = b"".join(chunks).decode()
        try:
            return parse_json(text)
        except EvalpagesError as error:
            raise EvalpagesError(Problem(str(error), where=name)) from None


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Open a zip file for a `with` block.

    Damage met anywhere inside the `with` block becomes an EvalpagesError.
    """
    check_size(path, limits.ZIP_TOTAL_BYTES)
    try:
        with open_file(path) as packed, zipfile.ZipFile(packed) as file:
            archive = Archive(file)
            _check_unpacked_size(archive, path.stat().st_size)
            yield archive
    except _DAMAGE as error:
        raise EvalpagesError(f"is a damaged or cut-short zip file: {error}") from None


def _check_unpacked_size(archive: Archive, packed: int) -> None:
    largest = max(archive.sizes.values(), default=0)
    if largest > limits.ZIP_MEMBER_BYTES:
        excess = _excess(largest, limits.ZIP_MEMBER_BYTES)
        raise EvalpagesError(f"holds a member that unpacks to {excess}")
    total = sum(archive.sizes.values())
    allowed_by_ratio = max(limits.ZIP_RATIO_FROM_BYTES, limits.ZIP_RATIO * packed)
    allowed = min(allowed_by_ratio, limits.ZIP_TOTAL_BYTES)
    if total > allowed:
        raise EvalpagesError(f"unpacks to {_excess(total, allowed)}")


def _excess(size: int, limit: int) -> str:
    return f"{size // limits.MB:,} MB, past the limit of {limit // limits.MB:,} MB"
