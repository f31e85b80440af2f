"""Bytes into text, and text into JSON, JSON Lines, YAML or XML data, within the limits."""

import gzip
import json
import re
import zlib
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import chardet

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.parsing.held_files import open_file, whole_file

# Parsed as JSON or YAML whatever they start with.
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".yml", ".yaml")

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16")
# What editors and Excel save text as on Windows. Each rarer one would cost right answers here.
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp874", "cp932", "cp949", "gb18030", "big5"),
)
_GZIP = ".gz"
_GZIP_READ_BYTES = limits.MB  # one read of the whole limit would reserve that much memory
# What git leaves around two versions that it could not merge.
_CONFLICT = re.compile(r"<{7}( .*)?")
# Matches escaped backslashes and whole pairs too, so that they are stepped over.
_SURROGATE_ESCAPE = re.compile(
    r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F][0-9a-fA-F]{2}))"
)
_OPENING_FENCE = re.compile(r"(\s*)```\w*")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LFS_POINTER_BYTES = 1024  # its specification allows no more
_NOT_TEXT = "is damaged, or is not text; save it as UTF-8, or check the `encoding` setting"


def check_size(path: Path, limit: int = limits.FILE_BYTES) -> None:
    """Refuse a file that is too large before it is read, or that only points to its content."""
    size = path.stat().st_size
    if size > limit:
        raise EvalpagesError(f"is larger than the limit of {limit // limits.MB:,} MB")
    if 0 < size < _LFS_POINTER_BYTES and whole_file(path).startswith(_LFS_POINTER):
        raise EvalpagesError(
            "is a Git LFS pointer, and not the file itself; run `git lfs pull`, "
            "or give actions/checkout `lfs: true`"
        )


def content_suffix(path: Path) -> str:
    """The ending that says what a file holds, in lower case: `.csv` for `run.csv.gz`."""
    if path.suffix.lower() == _GZIP:
        path = path.with_suffix("")
    return path.suffix.lower()


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text, with Unix line ends. `encoding` is that of a file that is not Unicode."""
    return decode_text(_read_bytes(path), encoding)


def decode_text(raw: bytes, encoding: str | None = None) -> str:
    """Bytes as text, with Unix line ends. Raises EvalpagesError when they are not text."""
    candidates = _UNICODE if encoding else _UNICODE + _CODE_PAGES
    found = chardet.detect(
        raw, include_encodings=candidates, max_bytes=len(raw) + 1, no_match_encoding=None
    )
    try:
        # chardet names no encoding for text that is full of colour codes.
        text = raw.decode(found["encoding"] or encoding or "utf-8-sig")
    except UnicodeError:
        raise EvalpagesError(_NOT_TEXT) from None
    if "\0" in text:
        raise EvalpagesError(_NOT_TEXT)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def _read_bytes(path: Path) -> bytes:
    try:
        check_size(path)
        if path.suffix.lower() == _GZIP:
            return _unpacked(path)
        return whole_file(path)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise EvalpagesError(f"is a damaged or cut-short gzip file: {error}") from None
    except OSError as error:
        raise EvalpagesError(f"cannot be read: {error.strerror}") from None


def _unpacked(path: Path) -> bytes:
    allowed_by_ratio = max(limits.ZIP_RATIO_FROM_BYTES, limits.ZIP_RATIO * path.stat().st_size)
    allowed = min(allowed_by_ratio, limits.FILE_BYTES)
    content = bytearray()
    with open_file(path) as packed, gzip.open(packed) as file:
        for chunk in iter(lambda: file.read(_GZIP_READ_BYTES), b""):
            content += chunk
            if len(content) > allowed:
                raise EvalpagesError(f"unpacks past the limit of {allowed // limits.MB:,} MB")
    return bytes(content)


def check_no_conflict(line: str, number: int) -> None:
    """Refuse a file that holds both sides of a merge, since both would be read."""
    if _CONFLICT.fullmatch(line):
        raise EvalpagesError(f"line {number}: starts a merge conflict; resolve it")


def parse_json(text: str, first_line: int = 1) -> Any:
    """One JSON value. Half a surrogate pair, which no page could hold, becomes U+FFFD."""
    if re.search(r"\\u[dD]", text):
        text = _SURROGATE_ESCAPE.sub(_without_half_pair, text)
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        problem = _json_problem(error, first_line)
    except RecursionError:
        problem = Problem(f"is nested more than {limits.NESTING} levels deep")
    except ValueError:
        problem = Problem("holds a number with too many digits")
    raise EvalpagesError(problem)


def _without_half_pair(escape: re.Match[str]) -> str:
    half_pair = escape[1]
    if half_pair:
        return "\\ufffd"
    return escape[0]


def _json_problem(error: json.JSONDecodeError, first_line: int) -> Problem:
    where = f"line {error.lineno + first_line - 1}, column {error.colno}"
    is_at_end = error.pos >= len(error.doc.rstrip())
    if is_at_end or error.msg.startswith("Unterminated"):
        return Problem("the JSON ends too early; the file may be cut short", where=where)
    rest = error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return Problem("invalid JSON: it allows no comments; remove this one", where=where)
    if rest.startswith(("]", "}")) and error.doc[: error.pos].rstrip().endswith(","):
        return Problem("invalid JSON: remove the comma before this bracket", where=where)
    return Problem(f"invalid JSON: {error.msg}", where=where)


def embedded_json(value: Any) -> Any:
    """JSON that was stored inside a string, or else the value as it is."""
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        return parse_json(value)
    except EvalpagesError:
        return value


def is_json_lines(text: str) -> bool:
    """Whether one line closes an object and the next opens one, which JSON never allows."""
    return "\n" in text and re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text) is not None


def parse_json_lines(text: str) -> list[Any]:
    """The value on each line that is not empty. Raises with all the lines that are wrong."""
    rows = []
    problems = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                rows.append(parse_json(line, number))
        except EvalpagesError as error:
            problems += error.problems
            if len(problems) >= limits.PROBLEMS_PER_FILE:
                break
    if problems:
        raise EvalpagesError(*problems)
    return rows


def _without_fence(text: str) -> str:
    """Data that was pasted from a chat with its code fence. Its lines keep their numbers."""
    opening = _OPENING_FENCE.match(text)
    if opening and text.rstrip().endswith("\n```"):
        return opening[1] + text.rstrip()[opening.end() :].removesuffix("```")
    return text


def parse_data(text: str, suffix: str) -> Any:
    """JSON, YAML, or JSON Lines as a list of its rows."""
    if not text.strip():
        raise EvalpagesError("is empty")
    text = _without_fence(text)
    if suffix in (".yml", ".yaml"):
        from evalpages.parsing.safe_yaml import parse_yaml

        return parse_yaml(text)
    if is_json_lines(text):
        return parse_json_lines(text)
    return parse_json(text)


def parse_xml(text: str) -> Element:
    """The root element. Document types and entities are refused, since they can explode."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import fromstring

    try:
        root = fromstring(text.lstrip(), forbid_dtd=True)
    except DefusedXmlException:
        raise EvalpagesError("declares a document type or entities, which are refused") from None
    except ParseError as error:
        raise EvalpagesError(f"invalid XML: {error}") from None
    _check_nesting(root)
    return root


def _check_nesting(root: Element) -> None:
    level = [root]
    for _ in range(limits.NESTING):
        children: list[Element] = []
        for element in level:
            children.extend(element)
        level = children
    if level:
        raise EvalpagesError(f"is nested more than {limits.NESTING} levels deep")
