"""Dates as people write them, and dates in the names of files."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple
from unicodedata import normalize

from evalpages.parsing.values import name, shown

# Parts of the patterns below.
_YEAR = r"20\d\d"
_MONTH = "0?[1-9]|1[0-2]"
_DAY = r"0?[1-9]|[12]\d|3[01]"
_HOUR = r"[01]\d|2[0-3]"
_MONTH_NAME = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_ORDINAL = "(?:st|nd|rd|th)?"
# Only offsets that exist, since other digits after a time are a counter or an id.
_OFFSET = (
    r"(?:[_ ]?(?:UTC|GMT))?(?P<sign>[-+])(?P<offset_hours>0\d|1[0-4])"
    r"(?:[-_:]?(?P<offset_minutes>00|30|45)|(?<=\+\d\d))"
)
# 09-00-00, 0900, 9.30 PM or 09:00+02:00 after a date, or the hour alone: 2026030209.
_TIME = (
    rf"(?:(?:[T_ -]{{0,2}}|[_ ]at[_ ])(?P<hour>{_HOUR}|\d(?=[-_:.][-_:.\d]{{2,5}}[\s_-]?[ap]m))"
    r"[-_:.]?(?P<minute>[0-5]\d)(?:(?!-\d\d:)[-_:.]?(?P<second>[0-5]\d)(?:\.\d+)?)?"
    rf"(?:[\s_-]?(?P<half>[ap]m)(?![a-z]))?(?:{_OFFSET}(?![a-z]))?|T?(?P<lone_hour>{_HOUR}))?"
)
# The surest first. One separator is used throughout a date in numbers.
_DATE_SHAPES = (
    rf"(?P<year>{_YEAR})(?P<gap>[-_./]?)(?P<month>0[1-9]|1[0-2])(?P=gap)"
    r"(?P<day>0[1-9]|[12]\d|3[01])",
    rf"(?P<year>{_YEAR})(?P<gap>[-_])(?P<month>{_MONTH})(?P=gap)(?P<day>{_DAY})",
    rf"(?P<year>{_YEAR})[-_. ]?(?P<month>{_MONTH_NAME})[-_. ]?(?P<day>{_DAY})",
    rf"(?P<day>{_DAY}){_ORDINAL}[-_. ]?(?P<month>{_MONTH_NAME})[-_., ]{{0,2}}(?P<year>{_YEAR})",
    rf"(?<![a-z])(?P<month>{_MONTH_NAME})[-_. ]?(?P<day>{_DAY}){_ORDINAL}[-_., ]{{1,2}}"
    rf"(?P<year>{_YEAR})",
    rf"(?P<first>{_DAY})(?P<gap>[-_./])(?P<next>{_DAY})(?P=gap)(?P<year>{_YEAR})",
)
_DATES_IN_NAMES = [re.compile(rf"(?i)(?<!\d){shape}{_TIME}(?!\d)") for shape in _DATE_SHAPES]
# 28/02/2026 or 2/28/26, at the start of a value.
_TWO_NUMBERS_FIRST = re.compile(r"(\d\d?)([-./])(\d\d?)\2\d\d")
_MONTHS = 12
# dateutil takes `GMT-0800` as POSIX does, for 8 hours east. JavaScript and people mean west.
_ZONE_BEFORE_OFFSET = re.compile(r"(?i)(?:GMT|UTC?)\s*(?=[-+]\d)")
# After an offset, JavaScript adds `(Pacific Standard Time)` and Go adds `PST`.
_ZONE_IN_WORDS = re.compile(r"(?<=[-+]\d{4}) (\(.*\)|[A-Z]{3,5})$")
# Seconds or milliseconds since 1970. Fewer digits would take in dates such as 20260317.
_UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|\d{13}")
# Days as Excel counts them, from 2009 to 2064. A date shows so in a cell that lost its format.
_EXCEL_DAYS = re.compile(r"[45]\d{4}([.,]\d+)?")
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_MILLISECONDS_FROM = 1e11  # as seconds, this would be past the year 5000
_SURE_ZONES = ("UTC", "GMT", "Z")  # other abbreviations, such as CST, have several meanings
# dateutil fills a missing part from a default, so a date that reads differently under these two
# is incomplete. Both are in leap years and in months of 31 days, so that any day fits.
_DEFAULT = datetime(2000, 1, 1)
_OTHER_DEFAULT = datetime(2004, 3, 3)
_ADVICE = "write it like 2026-03-02 or 2026-03-02T09:00:00+01:00"


class NamedDates(NamedTuple):
    """What a set of names says about time. A name with no date is in neither mapping."""

    moments: dict[str, datetime]
    doubts: dict[str, str]
    """For each name whose day and month could be swapped, a sentence that says so."""


def moment(value: object, day_first: bool | None = None) -> datetime:
    """A date or time in UTC. One without a zone is taken as UTC.

    `day_first` settles a date such as 01/03/2026, which is otherwise refused.
    """
    try:
        result = _in_any_zone(value, day_first)
        if result.tzinfo is None:
            return result.replace(tzinfo=UTC)
        return result.astimezone(UTC)
    except ArithmeticError:
        raise ValueError(f"{shown(value)} is not a date") from None


def is_day_first(written: Iterable[str]) -> bool | None:
    """Whether these dates put the day first. None when they show neither order, or both."""
    orders = set()
    for text in written:
        match = _TWO_NUMBERS_FIRST.match(text)
        if match and int(match[1]) > _MONTHS:
            orders.add(True)
        if match and int(match[3]) > _MONTHS:
            orders.add(False)
    if len(orders) == 1:
        return orders.pop()
    return None


def _in_any_zone(value: object, day_first: bool | None) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    written = normalize("NFKC", name(value)).replace("−", "-")
    if _EXCEL_DAYS.fullmatch(written):
        days = timedelta(days=float(written.replace(",", ".")))
        return _EXCEL_DAY_ZERO + timedelta(seconds=round(days.total_seconds()))
    # A stamp made for a file's name, such as 2026030209, is no Unix time and holds no offset.
    stamp = _DATES_IN_NAMES[0].fullmatch(written.removesuffix("Z"))
    if stamp and ":" not in written:
        return _typed_moment(_spelled_out(stamp), day_first)
    if not _UNIX_TIME.fullmatch(written):
        with_bare_offset = _ZONE_BEFORE_OFFSET.sub("", _ZONE_IN_WORDS.sub("", written))
        return _typed_moment(with_bare_offset, day_first)
    unix_time = float(written)
    if unix_time > _MILLISECONDS_FROM:
        unix_time /= 1000
    return datetime.fromtimestamp(unix_time, UTC)


def _typed_moment(written: str, day_first: bool | None) -> datetime:
    """A typed date or time. Raises ValueError for one that is incomplete or reads in two ways."""
    result = _parsed(written, _DEFAULT)
    is_iso_date = re.match(r"\d{4}-\d\d-\d\d", written)
    if not is_iso_date and result != _parsed(written, _OTHER_DEFAULT):
        raise ValueError(f"{shown(written)} lacks its year, month or day; {_ADVICE}")
    if re.match(r"\d{4}", written):
        return result  # after a year comes the month
    swapped = _parsed(written, _DEFAULT, day_first=True)
    if day_first:
        return swapped
    if day_first is None and result != swapped:
        either = f"{result:%Y-%m-%d} or {swapped:%Y-%m-%d}"
        raise ValueError(f"day and month could be swapped: {shown(written)} is {either}; {_ADVICE}")
    return result


def _parsed(written: str, default: datetime, day_first: bool = False) -> datetime:
    from dateutil import parser

    try:
        return parser.parse(written, default=default, dayfirst=day_first, tzinfos=_zone_offset)
    except ValueError:
        raise ValueError(f"{shown(written)} is not a date; {_ADVICE}") from None


def _zone_offset(label: str | None, offset: int | None) -> Any:
    if label and offset is None and label not in _SURE_ZONES:
        raise ValueError(label)
    return offset


def moment_in_name(path: str) -> datetime | None:
    """The date in the file's name, else in the nearest folder's, if it reads in only one way."""
    return dates_in_names([path]).moments.get(path)


def dates_in_names(paths: Iterable[str]) -> NamedDates:
    """The date in each path. `28-02-2026` in one shows that `01-03-2026` in another is in March."""
    written = {}
    for path in paths:
        text = _date_in_path(path)
        if text:
            written[path] = text
    day_first = is_day_first(written.values())
    found = NamedDates({}, {})
    for path, text in written.items():
        try:
            found.moments[path] = moment(text, day_first)
        except ValueError:
            either = f"{moment(text, True):%Y-%m-%d} or {moment(text, False):%Y-%m-%d}"
            found.doubts[path] = f"the date in its name could be {either}; put the year first"
    return found


def _date_in_path(path: str) -> str | None:
    nearest_first = reversed(path.split("/"))
    for part in (*nearest_first, path):  # the whole path last, for folders such as 2026/03/17
        match = _first_date(part)
        if match:
            return _spelled_out(match)
    return None


def _first_date(label: str) -> re.Match[str] | None:
    for pattern in _DATES_IN_NAMES:
        for match in pattern.finditer(label):
            try:
                _parsed(_spelled_out(match), _DEFAULT)
            except ValueError:
                continue  # such as 30 February: digits that only look like a date
            return match
    return None


def _spelled_out(match: re.Match[str]) -> str:
    """A date from a name, with the separators that a name cannot have."""
    parts = match.groupdict("")
    if "first" in parts:
        day = "{first}/{next}/{year}".format_map(parts)
    else:
        day = "{year}-{month:0>2}-{day:0>2}".format_map(parts)
    time = "{hour}{lone_hour}".format_map(parts).zfill(2)
    time += ":{minute:0>2}:{second:0>2}{half}".format_map(parts)
    if parts["sign"]:
        time += " {sign}{offset_hours}:{offset_minutes:0>2}".format_map(parts)
    return f"{day} {time}"


def without_date(label: str) -> str:
    """A file's or folder's name without its first date."""
    match = _first_date(label)
    if match:
        label = label[: match.start()] + label[match.end() :]
    return label.strip("-_. ")
