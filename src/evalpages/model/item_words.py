"""The start of items' own words, kept in a digest so that a decision can quote them."""

import zlib
from typing import NamedTuple

import msgspec


class ItemWords(NamedTuple):
    """The start of an item's input, and of the grader's reason. Either may be empty."""

    input: str = ""
    reason: str = ""


def pack_words(words: dict[str, ItemWords]) -> bytes:
    """Compressed, since every run's stay in memory and few are ever read."""
    return zlib.compress(msgspec.json.encode(words), level=1) if words else b""


def unpack_words(packed: bytes) -> dict[str, ItemWords]:
    """By item, what `pack_words` was given."""
    if not packed:
        return {}
    return msgspec.json.decode(zlib.decompress(packed), type=dict[str, ItemWords])
