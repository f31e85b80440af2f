"""Text made fit to show: shortened, rid of control codes, or joined into a list."""

import re
from collections.abc import Callable, Sequence

_TERMINAL_CODE = re.compile(
    r"\x1b(?:"
    r"\[[0-?]*[ -/]*[@-~]"  # colours and movements of the cursor
    r"|\][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # links and window titles
    r"|[()][0-9A-B]"  # the choice of a character set, which `tput sgr0` writes
    r")"
)
# Of a long text, only so many times the wanted length is tidied. The rest would be cut anyway.
_LOOK_AHEAD = 20
# Control codes, line separators and the marks that reverse the direction of text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""The characters that XML has no way to hold."""


def without_colours(text: str) -> str:
    """The text without the terminal codes that test runners and shells colour it with."""
    if "\x1b" not in text:
        return text
    return _TERMINAL_CODE.sub("", text)


def shorten(text: str, length: int) -> str:
    """The text as one line of at most `length` characters, ending in an ellipsis when cut."""
    start = without_colours(text[: _LOOK_AHEAD * length])
    line = " ".join(start.split())
    if len(line) <= length:
        return line
    return line[: length - 1].rstrip() + "…"


def printable(line: str) -> str:
    """The line, made unable to move the cursor, reorder text or pass for a CI runner's command."""
    visible = _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], line)
    return re.sub(r"^(\s*):(?=:)", r"\1: ", visible).replace("##[", "## [")


def first_few(names: Sequence[str], most: int, quote: Callable[[str], str] = str) -> str:
    """The first names of a list, and how many follow: "a, b, c and 4 more"."""
    shown = ", ".join(map(quote, names[:most]))
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most:,} more"


def all_of(names: Sequence[str]) -> str:
    """One or more names as part of a sentence: "a, b and c"."""
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} and {names[-1]}"
