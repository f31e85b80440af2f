"""Long texts shown side by side, cut down to the places where they begin to differ, and end."""

from collections.abc import Iterable
from itertools import pairwise
from os.path import commonprefix

_LEAD_IN = 200  # characters before a difference: enough to see what the passage is about
_ENDING_PARTS = 4  # one part of the room is the ending's, where an answer has its conclusion


def where_it_differs(text: str, among: Iterable[str | None], room: int) -> str:
    """About `room` characters of one of the texts `among`. All are cut at the same places."""
    texts = [each for each in among if each]
    if max(map(len, texts), default=0) <= room:
        return text
    starts = set()
    for one, other in pairwise(texts):
        if one != other:
            shared = commonprefix([one, other])  # noqa: RUF071, since these are no paths
            starts.add(_start_before(len(shared), one))
    ending = room // _ENDING_PARTS
    width = (room - ending) // max(1, len(starts))

    parts = []
    shown_to = 0
    for start in sorted(starts or {0}):
        if start >= len(text):
            break
        if start > shown_to:
            parts.append(_left_out(start - shown_to))
        parts.append(text[max(start, shown_to) : start + width])
        shown_to = start + width
    end_start = max(shown_to, len(text) - ending)
    if end_start > shown_to:
        parts.append(_left_out(end_start - shown_to))
    parts.append(text[end_start:])
    return "".join(parts).strip("\n")


def _start_before(difference: int, text: str) -> int:
    if difference <= 2 * _LEAD_IN:
        return 0
    start = difference - _LEAD_IN
    space = text.find(" ", start, difference)
    return max(start, space + 1)


def _left_out(characters: int) -> str:
    return f"\n[… {characters:,} characters left out …]\n"
