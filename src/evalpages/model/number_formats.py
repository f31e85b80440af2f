"""Numbers as readers see them. site_template/js/numbers.js does the same in the browser."""

from datetime import datetime
from functools import lru_cache
from math import copysign, floor, log10

NOT_RECORDED = "not recorded"  # never 0, which would be a number that nobody measured
_MOST_DIGITS = 6  # more would tell a reader nothing
_NUDGE = 1e-9  # lifts a half that a float holds as 0.4999… over the line
_REMEMBERED = 20_000  # a result's numbers are written again in its run's table, and many recur
_RECENT = 2_000  # costs seldom recur, and a larger cache of them is slower
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def rounded(value: float, digits: int) -> float:
    """The value rounded with halves away from zero, as people expect, and as the browser does."""
    scale = 10.0**digits
    size = floor(abs(value) * scale + 0.5 + _NUDGE) / scale
    if value < 0 and size:
        return -size
    return size


def fixed(value: float, digits: int) -> str:
    """The value with that many decimals. Halves go away from zero, as in `rounded`."""
    nudged = value + copysign(_NUDGE / 10**digits, value)
    return f"{nudged:z,.{digits}f}"


@lru_cache(maxsize=_REMEMBERED)
def trimmed(value: float, digits: int = 2) -> str:
    """The value with at most that many decimals, and no trailing zeros."""
    text = fixed(value, digits)
    if not digits:
        return text
    return text.rstrip("0").rstrip(".")


def _clear_of(value: float, digits: int, *marks: float) -> str:
    """The value as `fixed` gives it, with more digits where it would else land on a mark."""

    def lands(mark: float) -> bool:
        is_on_mark = abs(abs(value) - mark) < _NUDGE
        rounds_to_mark = abs(abs(rounded(value, digits)) - mark) < _NUDGE
        return rounds_to_mark and not is_on_mark

    while digits < _MOST_DIGITS and any(map(lands, marks)):
        digits += 1
    return fixed(value, digits)


def percent(rate: float | None) -> str:
    """A rate as a percentage. Only a perfect rate reads 100%, and only an empty one 0%."""
    if rate is None:
        return NOT_RECORDED
    if rate in (0, 1):
        return f"{rate:.0%}"
    shown = min(99.9, max(0.1, rounded(100 * rate, 1)))
    return f"{shown:.1f}%"


def chance(value: float | None) -> str:
    """A computed probability, which can lie far nearer to 0 or 1 than any counted rate."""
    if value is not None and 0 < value < 0.001:
        return "under 0.1%"
    if value is not None and 0.999 < value < 1:
        return "over 99.9%"
    return percent(value)


def interval(lo: float | None, hi: float | None) -> str:
    """Two rates as "43.6 to 97.0%"; empty when there is no interval."""
    if lo is None or hi is None:
        return ""
    return f"{percent(lo).removesuffix('%')} to {percent(hi)}"


def points(change: float, margin: float = 0) -> str:
    """A signed change in percentage points."""
    text = _clear_of(100 * change, 1, 0, 100 * margin)
    if change > 0 and text.strip("0."):
        return f"+{text}"
    return text


def p_text(p: float) -> str:
    """A p-value, never rounded onto 0.05."""
    if p < 0.001:
        return "p < 0.001"
    digits = 2
    if p < 0.1:
        digits = 3
    return f"p = {_clear_of(p, digits, 0.05)}"


def _two_figures(value: float) -> str:
    """A value between 0 and 1, to two significant figures."""
    digits = min(10, 1 - floor(log10(value)))
    nudged = value + _NUDGE / 10**digits
    return f"{nudged:.{digits}f}".rstrip("0").rstrip(".")


@lru_cache(maxsize=_RECENT)
def dollars(value: float | None) -> str:
    """A cost, to the cent or to two figures where cents would hide its size."""
    if value is None:
        return NOT_RECORDED
    if 0 < value < 1:
        text = _two_figures(value)
        if len(text) > len("0.00"):
            return f"${text}"
    return f"${fixed(value, 2)}"


@lru_cache(maxsize=_REMEMBERED)
def seconds(value: float | None) -> str:
    """A duration, with fewer decimals the longer it is."""
    if value is None:
        return NOT_RECORDED
    if 0 < value < 1:
        return f"{_two_figures(value)} s"
    if value < 100:
        return f"{fixed(value, 1)} s"
    return f"{fixed(value, 0)} s"


@lru_cache(maxsize=_REMEMBERED)
def amount(value: float | None) -> str:
    """A count or a mean of counts, such as steps."""
    if value is None:
        return NOT_RECORDED
    return trimmed(value, 1)


def count(number: int, noun: str) -> str:
    """A number and its noun, which takes an "s" in the plural."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def day(date: datetime | None) -> str:
    """A date as "5 Jan 2026", in English whatever the locale, so that builds are the same."""
    if date is None:
        return ""
    return f"{date.day} {_MONTHS[date.month - 1]} {date.year}"


def megabytes(size: float) -> str:
    """A size in bytes, in the decimal megabytes that hosts state their limits in."""
    return f"{size / 1e6:,.1f} MB"
