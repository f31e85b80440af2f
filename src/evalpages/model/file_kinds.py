"""What kind of file some bytes are, whatever they are called, and where a text embeds a file."""

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

JUNIT_REPORT_NAME = "evalpages report"  # marks our own JUnit XML, which is never read as a run
# Where `add` keeps attached files, at the top of the runs folder.
STORE_FOLDER = "_attachments"
# A stored file is named by a hash of its content, and by one of our endings, never by its own.
STORED_PATH = re.compile(rf"{STORE_FOLDER}/([0-9a-f]{{32}}\.[a-z]+)")
# No server or browser runs a file with one of these endings, even if it holds SVG or HTML.
TEXT_ENDING = ".txt"
OTHER_ENDING = ".bin"

# The images that every browser shows and that can hold no script, by their first bytes.
_IMAGE_STARTS = {
    ".png": rb"\x89PNG\r\n\x1a\n",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8[79]a",
    ".webp": rb"RIFF....WEBP",
    ".avif": rb"....ftypavi[fs]",
    ".bmp": rb"BM....\0\0\0\0",
}
# Documents, archives, sound and video. A PDF can be all ASCII, and is still no text to mask.
_OTHER_START = re.compile(rb"%PDF-|PK\x03\x04|RIFF|OggS|fLaC|ID3[\x02-\x04]|....ftyp", re.DOTALL)

_SHORTEST = 40  # characters of base64: the smallest GIF has a few more
_SHORTEST_DECLARED = 100  # a shorter data URI reads well enough where it is
_SHORTEST_UNKNOWN = 16_000  # well past any key or certificate, which must stay text to be masked
_START_CHARS = 24  # enough for every signature
_BASE64 = re.compile(
    r"(?P<header>data:(?P<kind>\w+)/[\w.+-]+(?:;[\w.+=-]+){0,4};base64,)?"
    r"(?<![A-Za-z0-9+/])"
    # In lines, as `base64` and Python's `encodebytes` write it, or in one piece.
    rf"(?P<payload>(?:[A-Za-z0-9+/]{{76}}\r?\n){{2,}}+[A-Za-z0-9+/]*+|[A-Za-z0-9+/]{{{_SHORTEST},}}+)"
    r"={0,2}"
)
_BASE64_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_BASE64_AS_A = bytes(ord("a") if byte in _BASE64_BYTES else ord(" ") for byte in range(256))


class Embedded(NamedTuple):
    """A file that is embedded in a text, as a data URI or as bare base64."""

    start: int
    end: int
    kind: str
    """The word that stands for it in the text, such as "image" or "audio"."""
    payload: str
    is_image: bool
    """It is an image by its first bytes, whatever a data URI says."""


def image_ending(content: bytes) -> str | None:
    """The file ending of the image that some bytes start as. Only decoding can confirm it."""
    for ending, start in _IMAGE_STARTS.items():
        if re.match(start, content, re.DOTALL):
            return ending
    return None


def is_image(path: str) -> bool:
    """Whether a stored file is an image."""
    return path.endswith(tuple(_IMAGE_STARTS))


def is_binary(content: bytes) -> bool:
    """Whether some bytes start as a known kind of file that is not text."""
    return bool(image_ending(content) or _OTHER_START.match(content))


def decoded(payload: str) -> bytes:
    """The bytes of base64 that may be in lines, unpadded or cut short."""
    characters = "".join(payload.split()).rstrip("=")
    if len(characters) % 4 == 1:
        characters = characters[:-1]
    return binascii.a2b_base64(characters + "==")


def may_embed(data: bytes) -> bool:
    """Whether a text, or JSON, might hold an embedded file. A quick test that never misses one."""
    return b"a" * _SHORTEST in data.translate(_BASE64_AS_A)


def embedded_files(text: str) -> Iterator[Embedded]:
    """Each data URI in the text, and each stretch of bare base64 that is evidently a file."""
    if not may_embed(text.encode("ascii", "replace")):
        return
    for found in _BASE64.finditer(text):
        payload = found["payload"]
        start = decoded(payload[:_START_CHARS])
        is_declared = found["header"] and len(payload) >= _SHORTEST_DECLARED
        if not (is_binary(start) or is_declared or _is_long_and_mixed(payload)):
            continue
        is_an_image = image_ending(start) is not None
        kind = "image" if is_an_image else found["kind"] or "file"
        yield Embedded(found.start(), found.end(), kind, payload, is_an_image)


def _is_long_and_mixed(payload: str) -> bool:
    """Whether it is long and varied, unlike a gene, a number or a model that repeats itself."""
    return len(payload) >= _SHORTEST_UNKNOWN and len(set(payload)) > len(_BASE64_BYTES) * 3 // 4
