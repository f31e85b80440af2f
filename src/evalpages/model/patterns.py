"""Regular expressions that users write, run under a time limit so that none can hang a command."""

import time
from functools import cache

import regex

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError

# A sound pattern takes microseconds, so only one that has run away reaches this.
SPARE_SECONDS = 2.0
# Each text earns time by its length: some fifty times what a plain pattern needs.
_SECONDS_PER_CHAR = 5e-6
_SECONDS_PER_TEXT = 1e-4

_SET = r"\[\^?\]?(?:\\.|[^\]\[\\])*\]"
# A first repeat of one set of characters, as in `[\w.]+@`, `\b\S+@` or `([\w.]+)@`.
_FIRST_REPEAT = regex.compile(
    rf"(?P<edge>\\b)?(?:(?P<set>{_SET}|\\[wdS])\+|\((?P<set>{_SET}|\\[wdS])\+\))(?![?*+{{])"
)
# Back-references, flags and other extensions, any of which can make a later start match.
_EXTENSION = regex.compile(r"\\[1-9gGK]|\(\?(?!:)|\(\*")
_ESCAPE_SET_OR_GROUP = regex.compile(rf"\\.|{_SET}|\((?:(?R)|[^()\\\[])*+\)")
# One piece of a pattern: a comment, a repeat, or anything that can be repeated.
_PIECE = regex.compile(
    r"(?P<comment>\(\?#[^)]*\))"
    r"|(?P<repeat>\{(?=[\d,])(?P<least>\d*)(?P<open_ended>,\d*)?\}|[*+?])[?+]?"
    rf"|\\.|{_SET}|.",
    regex.DOTALL,
)
_VERBOSE_FLAG = regex.compile(r"\(\?\w*x")
_VERBOSE_FILLER = regex.compile(rf"(?:\\.|{_SET}|\(\?#)(*SKIP)(*FAIL)|\s|#.*")


class PatternTimeoutError(EvalpagesError):
    """A pattern ran out of time. It stops the command, and is no fault of the file being read."""


class UserPattern:
    """A user's regular expression, which ignores letter case and runs under a time limit.

    Raises ValueError when it does not compile.
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        _check_size(pattern)
        try:
            regex.compile(pattern)  # alone first, so that an error's position is the user's
            self._compiled = regex.compile(_without_retries(pattern), regex.IGNORECASE)
        except regex.error as error:
            raise ValueError(f"is not a regular expression: {error}") from None
        except RecursionError:
            raise ValueError("is a pattern with too many groups inside one another") from None
        # Shared by all texts, or a pattern could take just under the limit on each of thousands.
        self._spare_seconds = SPARE_SECONDS

    def is_in(self, text: str) -> bool:
        """Whether the pattern matches anywhere in the text."""
        return bool(self.spans(text))

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The start and end of every match."""
        allowed = self._spare_seconds + _SECONDS_PER_TEXT + _SECONDS_PER_CHAR * len(text)
        started = time.thread_time()
        try:
            spans = [match.span() for match in self._compiled.finditer(text, timeout=allowed)]
        except TimeoutError:
            self._spare_seconds = SPARE_SECONDS
            raise PatternTimeoutError(
                f"the pattern '{self.pattern}' in the settings ran out of time; "
                "simplify it, and above all avoid a repeat inside a repeat"
            ) from None
        unused = allowed - (time.thread_time() - started)
        self._spare_seconds = max(0.0, min(unused, SPARE_SECONDS))
        return spans


@cache
def user_pattern(pattern: str) -> UserPattern:
    """The pattern, compiled once."""
    return UserPattern(pattern)


def _check_size(pattern: str) -> None:
    """Refuse a pattern that would fill the memory: compiling writes `a{1000}` out in full."""
    if _VERBOSE_FLAG.search(pattern):
        pattern = _VERBOSE_FILLER.sub("", pattern)
    size = 0  # so far, with the repeats written out
    last_start = 0  # where in that the last character, set or group began
    group_starts = []
    for piece in _PIECE.finditer(pattern):
        if piece["comment"]:
            continue
        if piece["repeat"]:
            size += (size - last_start) * (_copies(piece) - 1)
        else:
            last_start = size
            if piece[0] == "(":
                group_starts.append(size)
            elif piece[0] == ")" and group_starts:
                last_start = group_starts.pop()
            size += len(piece[0])
        if size > len(pattern) + limits.PATTERN_CHARS:
            raise ValueError(
                "is a pattern too large to compile: written out, its repeats pass "
                f"{limits.PATTERN_CHARS:,} characters; use smaller counts, or + for any number"
            )


def _copies(repeat: regex.Match[str]) -> int:
    """How often a repeat is written out: its least count, and once for all further matches."""
    if repeat["repeat"] == "+":
        return 2
    least = int(repeat["least"] or 0)
    return max(1, least + bool(repeat["open_ended"]))


def _without_retries(pattern: str) -> str:
    """The pattern, changed so that it takes no quadratic time on a long word. It matches the same.

    When `[a-z]+@` fails at a word's first letter it fails at every later one, so those are skipped.
    """
    first = _FIRST_REPEAT.match(pattern)
    if first is None or _EXTENSION.search(pattern):
        return pattern
    has_alternatives = "|" in _ESCAPE_SET_OR_GROUP.sub("", pattern)
    if has_alternatives:
        return pattern
    edge = first["edge"] or ""
    return f"{pattern}|{edge}{first['set']}++(*SKIP)(*FAIL)"
