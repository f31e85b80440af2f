"""Code spans and tables in GitHub's Markdown, which no text from a run can break out of."""

import re
from collections.abc import Collection, Iterable

from evalpages.model.text import printable, shorten

_SPAN_CHARS = 300  # so that one long message cannot crowd out the others


def code(text: str) -> str:
    """Any text as a code span that it cannot break out of."""
    return whole_code(shorten(text, _SPAN_CHARS))


def whole_code(text: str) -> str:
    """As `code`, but neither cut nor respaced: a command has to work when it is pasted."""
    line = printable(text)
    longest_run = max(map(len, re.findall("`+", line)), default=0)
    fence = "`" * (longest_run + 1)
    if longest_run or not line:
        line = f" {line} "  # keeps the fence apart from backticks in the text
    return f"{fence}{line}{fence}"


def table(headings: Collection[str], rows: Iterable[Iterable[str]]) -> list[str]:
    """The lines of a table, and the empty one that ends it."""
    rule = ["---"] * len(headings)
    return [_row(headings), _row(rule), *map(_row, rows), ""]


def _row(cells: Iterable[str]) -> str:
    escaped = [cell.replace("|", "\\|") for cell in cells]  # a bar splits even a code span
    return f"| {' | '.join(escaped)} |"
