"""Failure messages that say the same thing about different values."""

import re
from functools import lru_cache
from itertools import zip_longest

from evalpages.model.failure import Failure

GAP = "…"  # stands for whatever varies
_VARIABLE_PARTS = re.compile(
    r"""(?<![\w(])(["'`]).{1,80}?\1(?!\w)"""  # a quoted value, but not an apostrophe
    r"|(?<![\w.-])[\w.-]*[/\\][\w./\\-]+"  # a path
    r"|(?<![\w-])[\w-]*\d[\w-]*([.,:]\d+)*"  # a number, a time, or an id with a digit in it
)


@lru_cache(maxsize=10_000)  # the same failures come back run after run
def like_message(what: str) -> str:
    """The message without its numbers, paths, ids and quoted values."""
    return _VARIABLE_PARTS.sub(GAP, what)


def shared_message(whats: list[str]) -> str:
    """Like messages as one, which keeps every value that they all have in the same place."""
    values = [[found[0] for found in _VARIABLE_PARTS.finditer(what)] for what in whats]
    kept = (each[0] if len(set(each)) == 1 else GAP for each in zip_longest(*values))
    return _VARIABLE_PARTS.sub(lambda _: next(kept), whats[0])


def message_of(failure: Failure) -> str:
    """What the failure is grouped by: the run's own words, whatever a review has added."""
    return like_message(failure.own_what or failure.what)
