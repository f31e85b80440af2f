"""Several names as part of a sentence."""

from collections.abc import Callable, Sequence


def first_few(names: Sequence[str], most: int, quote: Callable[[str], str] = str) -> str:
    """Such as "a, b, c and 4 more"."""
    shown = ", ".join(map(quote, names[:most]))
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most:,} more"


def all_of(names: Sequence[str]) -> str:
    """Such as "a, b and c". There must be at least one."""
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} and {names[-1]}"
