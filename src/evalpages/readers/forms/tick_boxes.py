"""Tick boxes, such as `[x]` and `☐`, as the words that they stand for."""

import re

from evalpages.readers.table import vocabulary
from evalpages.readers.table.vocabulary import find_verdict

_EMPTY = {"[ ]", "[]", "☐", "□", "⬜"}
_TICKED = {"[✓]", "[✔]", "☑"}
_CROSSED = {"[x]", "☒"}  # how Markdown and Word tick a box, and how some people mark a failure
_BOXES = _EMPTY | _TICKED | _CROSSED
_BOX = re.compile("(?i)(" + "|".join(map(re.escape, sorted(_BOXES))) + ")")
_LONGEST_CHOICE = 80  # characters; a cell may hold pages of text


def is_box(cell: str) -> bool:
    """Whether a cell is one box and nothing else."""
    return _plain(cell) in _BOXES


def box_words(label: str, cells: set[str]) -> dict[str, str]:
    """A word for each of a column's lone boxes, provided that a mark can only mean yes."""
    boxes = {cell: _plain(cell) for cell in cells if is_box(cell)}
    kinds = set(boxes.values())
    if not boxes or kinds == {"[]"}:  # a script's empty lists
        return {}
    has_ticks = bool(kinds & _TICKED)
    has_crosses = bool(kinds & _CROSSED)
    says_fail = False
    for verdict in filter(None, map(find_verdict, cells)):
        says_fail |= verdict.passed is False
    # Beside another way to say no, an empty box may be an item that is not graded yet.
    is_plain = not says_fail and not (has_ticks and has_crosses)
    has_both_states = bool(kinds & _EMPTY) and (has_ticks or has_crosses)
    if is_plain and (has_both_states or _asks_yes_or_no(label)):
        return {cell: "false" if box in _EMPTY else "true" for cell, box in boxes.items()}
    return {cell: "true" for cell, box in boxes.items() if box in _TICKED}


def ticked_choice(cell: str) -> str | None:
    """The outcome in `[x] Pass [ ] Fail`. Empty if no box is marked, and None for other texts."""
    parts = _BOX.split(cell.replace("\ufe0f", "")) if len(cell) <= _LONGEST_CHOICE else []
    boxes = parts[1::2]
    words = list(filter(None, (word.strip(" \t\n,/|-") for word in parts[::2])))
    if len(boxes) < 2 or len(words) != len(boxes) or not all(map(find_verdict, words)):
        return None
    marked = [word for box, word in zip(boxes, words, strict=True) if box not in _EMPTY]
    if len(marked) > 1:
        return None
    return "".join(marked)


def _plain(cell: str) -> str:
    return cell.lower().removeprefix("- ").removesuffix("\ufe0f")


def _asks_yes_or_no(label: str) -> bool:
    """As `Passed` does, and `Result` or `Pass/Fail` do not."""
    return re.fullmatch("(is)?(pass|passed|correct|ok)", vocabulary.squeezed(label)) is not None
