"""Whether names count up, as r1, r2, r10 and v1.2, v1.10 do, and in what order."""

import re
from collections.abc import Sequence
from itertools import pairwise

from evalpages.parsing.dates import without_date

# A number, with its parts, or else a piece of text with no parts.
_Token = tuple[str, tuple[int, ...]]

_TOKEN = re.compile(
    # 28-02 and 1-3-26 are dates that cannot be read, and 01-03 may well come after them.
    r"(?<![\dv.])(?:\d\d?[-_]\d\d?[-_]\d\d|\d\d[-_.]\d\d(?:\.\d\d)?)(?!\d)"
    # Digits before a letter are a size or a part of a hash: 13b, 3fa9c1.
    r"|(?P<number>\d+(?:\.\d+)*)(?![^\W_])"
    r"|\d+|[^\W_]"
)


def counting_order(names: Sequence[str]) -> list[int] | None:
    """The names' indexes from first to last. None unless any two first differ in a number."""
    tokens = [_tokens(name) for name in names]
    order = sorted(range(len(names)), key=tokens.__getitem__)
    for earlier, later in pairwise(order):
        if not _differ_by_number(tokens[earlier], tokens[later]):
            return None
    return order


def has_number(name: str) -> bool:
    """Whether the name could be one of a series."""
    return any(number for _, number in _tokens(name))


def series_of(name: str) -> str:
    """What comes before a name's first number, which the names of one series share."""
    start = ""
    for text, number in _tokens(name):
        if number:
            break
        start += text
    return start


def _tokens(name: str) -> list[_Token]:
    """Dates, letter case and separators do not count."""
    undated = "/".join(map(without_date, name.split("/")))
    tokens: list[_Token] = []
    for match in _TOKEN.finditer(undated.casefold()):
        if match["number"]:
            tokens.append(("", tuple(map(int, match["number"].split(".")))))
        else:
            tokens.append((match[0], ()))
    return tokens


def _differ_by_number(earlier: list[_Token], later: list[_Token]) -> bool:
    for one, other in zip(earlier, later, strict=False):
        if one != other:
            return bool(one[1] and other[1])
    return False
