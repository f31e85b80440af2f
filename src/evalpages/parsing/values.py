"""Single values as people write them. Each function raises ValueError with the cause."""

import json
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from evalpages.model import limits
from evalpages.model.errors import suggestion
from evalpages.model.layers import LAYER_NAMES
from evalpages.model.patterns import user_pattern

# The words that tools and people write for a verdict or a switch.
YES = {"true", "yes", "y", "t", "1", "1.0", "pass", "passed", "ok", "success", "succeeded"}
YES |= {"correct", "resolved", "on", "✓", "✔", "✅"}
YES |= {"wahr", "vrai", "verdadero", "vero", "waar"}  # as other languages' Excel writes TRUE
NO = {"false", "no", "n", "f", "0", "0.0", "fail", "failed", "failure", "incorrect", "wrong"}
NO |= {"unresolved", "off", "✗", "✘", "❌"}
NO |= {"falsch", "faux", "falso", "onwaar"}
# How spreadsheets, pandas and people mark a gap.
BLANK = {"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "none", "null"}
LARGEST_NUMBER = 1e15  # sums of squares stay finite, and whole numbers stay exact

_LONGEST_SHOWN = 200  # characters of a value that a message can quote and stay readable
_LARGEST_INTEGER = 2**63  # MessagePack, and many readers of JSON, hold no more

# The ways to write a number: 1234.5, then 1,234.5, then 1.234,5, and 1,234 or 1.234 for a count.
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|\d{1,3}(\.\d{3})+),\d+(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED_WHOLE = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
_SPACE_IN_NUMBER = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")  # 1 234 and 1'234
_DOLLAR_SIGN = re.compile(r"(?i)us\$|\$|usd|dollars?")  # other currencies are not converted
_CENTS = re.compile(r"(?i)([\d.,]+)\s*(?:cents?|c|¢)")
# Not a duration library: those refuse "1,5 s", and guess at "1:24" (minutes or hours?).
_DURATION_PART = re.compile(r"(?i)([^a-z]+(?:e[-+]\d+\s*)?)([a-z]+)[.,]?(?:\s*and)?\s*")
_MILLISECONDS_IN = {
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 1),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1000),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60_000),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3_600_000),
}
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d):([0-5]\d(?:\.\d+)?)")
# What people type for a value that is still to come, and for one that they do not know.
_LEFT_OPEN = re.compile(r"(?i)tb[cd]|to ?do|-+|n[./ ]*a|not (applicable|recorded|graded|tested)")
_UNKNOWN = re.compile(r"(?i)\?+|unknown|unsure|not sure|don['’]t know")
_DECORATION = '*`"“”„‘’ '


def shown(value: object) -> str:
    """A value for a message. Long ones are described, since a cut could defeat masking."""
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    if len(repr(value)) > _LONGEST_SHOWN:
        return "a long text"
    return repr(value)


@lru_cache(maxsize=4096)
def key_of(label: str) -> str:
    """A name in plain spelling: `Latency (ms)`, `latencyMs` and `LATENCY-MS` give `latency_ms`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", normalize("NFKC", label))
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()


def with_plain_keys(mapping: dict[Any, Any]) -> dict[str, Any]:
    """The same mapping, with each key as `key_of` spells it."""
    return {key_of(str(label)): value for label, value in mapping.items()}


def is_blank(value: object) -> bool:
    """Whether a value that should be a number, a date or a verdict says "not recorded"."""
    if isinstance(value, float):
        return not math.isfinite(value)
    if isinstance(value, str):
        return value.strip().lower() in BLANK
    return value is None


def bare(typed: str) -> str:
    """A word or a number in plain letters, without bold type, quotes or a closing stop."""
    return normalize("NFKC", typed).strip(_DECORATION).rstrip(_DECORATION + ".!")


def is_left_open(typed: str) -> bool:
    """Whether a person's text, such as `TBD`, stands in for a value. Not for settings."""
    return _LEFT_OPEN.fullmatch(bare(typed)) is not None


def is_unknown(typed: str) -> bool:
    """Whether a person's text, such as `?`, says that they do not know. Not for settings."""
    return _UNKNOWN.fullmatch(bare(typed)) is not None


def plain(value: Any, depth: int = 0) -> Any:
    """Free-form data as strict JSON: text keys, no NaN, and bounded nesting."""
    if depth > limits.NESTING:
        raise ValueError(f"is nested more than {limits.NESTING} levels deep")
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {str(key): plain(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each, depth + 1) for each in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int) and abs(value) < _LARGEST_INTEGER:
        return value
    return str(value)


def text(value: object) -> str:
    """Any value as text; lists and mappings become JSON."""
    if isinstance(value, str):
        return value
    data = plain(value)
    if isinstance(data, str):
        return data
    return json.dumps(data, ensure_ascii=False, indent=2)


def one_line(written: str) -> str:
    """Text with single spaces and composed accents, so that what looks the same is the same."""
    return normalize("NFC", " ".join(written.split()))


def name(value: object) -> str:
    """An id or label on one line, with accents composed. Numbers keep their spelling."""
    if isinstance(value, (dict, list)):
        raise ValueError(f"must be a short text, not {shown(value)}")
    result = one_line(text(value))
    if len(result) > limits.NAME_CHARS:
        raise ValueError(f"is longer than {limits.NAME_CHARS} characters")
    return result


def names(value: object) -> list[str]:
    """A list of names, or one text with commas or semicolons between them."""
    found = []
    for part in _parts(value):
        if part is not None:
            found.append(name(part))
    return [each for each in dict.fromkeys(found) if each]


def _parts(value: object) -> Iterable[object]:
    if isinstance(value, list | tuple):
        return value
    if not isinstance(value, str):
        return [value]
    list_in_a_cell = re.fullmatch(r"\s*\[(.*)\]\s*", value)
    if list_in_a_cell:
        return [part.strip(" '\"") for part in list_in_a_cell[1].split(",")]
    return re.split(r"[,;\n]", value)


def boolean(value: object) -> bool:
    """True or false, from any of the words in `YES` and `NO`."""
    word = str(value).strip().lower()
    if word in YES or word in NO:
        return word in YES
    raise ValueError(f"must be true or false, not {shown(value)}")


def all_or_names(value: object) -> bool | list[str]:
    """Yes or no for everything, or else the names of some."""
    if isinstance(value, list):
        return names(value)
    try:
        return boolean(value)
    except ValueError:
        return names(value)


def number(value: object, whole: bool = False) -> float:
    """A finite number. `1,234` is only read where a whole number is due."""
    if isinstance(value, str):
        if not whole and _PLAIN_NUMBER.fullmatch(value):
            value = float(value)
        else:
            value = _typed_number(value, whole)
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        raise ValueError(f"must be a number, not {shown(value)}")
    if not abs(value) <= LARGEST_NUMBER:  # written so that NaN fails too
        raise ValueError("is too large a number")
    return float(value)


def _typed_number(value: str, whole: bool) -> float:
    typed = normalize("NFKC", value).strip().replace("−", "-")
    typed = _SPACE_IN_NUMBER.sub("", typed)
    if typed.endswith("%"):
        return _typed_number(typed[:-1], whole=False) / 100
    if whole and _GROUPED_WHOLE.fullmatch(typed) and not typed.endswith(".000"):
        return float(re.sub(r"[.,]", "", typed))
    if _PLAIN_NUMBER.fullmatch(typed):
        return float(typed)
    grouped = _GROUPED.fullmatch(typed)
    decimal_comma = _DECIMAL_COMMA.fullmatch(typed)
    if grouped and decimal_comma and not whole:
        either = f"{typed.replace(',', '')} or {typed.replace(',', '.')}"
        raise ValueError(f"{shown(value)} could be {either}; write one of those")
    if grouped:
        return float(typed.replace(",", ""))
    if decimal_comma:
        return float(typed.replace(".", "").replace(",", "."))
    raise ValueError(f"must be a number, not {shown(value)}")


def amount(value: object) -> float:
    """A number from 0 up."""
    result = number(value)
    if result < 0:
        raise ValueError(f"must not be negative, but is {shown(value)}")
    return result


def count(value: object) -> int:
    """A whole number from 0 up."""
    result = number(value, whole=True)
    if result < 0 or not result.is_integer():
        raise ValueError(f"must be a whole number from 0 up, not {shown(value)}")
    return int(result)


def dollars(value: object) -> float:
    """An amount, with or without its dollar sign, or in cents if it says so."""
    if not isinstance(value, str):
        return amount(value)
    typed = value.strip()
    cents = _CENTS.fullmatch(typed)
    if cents:
        return amount(cents[1]) / 100
    if typed.lower() == "free":
        return 0.0
    return amount(_DOLLAR_SIGN.sub("", typed))


def seconds(value: object) -> float:
    """A duration in seconds. It may name its units, as `2 min 5 s` does, or be `h:mm:ss`."""
    if not isinstance(value, str):
        return amount(value)
    clock = _CLOCK.fullmatch(value.strip())
    if clock:
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
    if re.fullmatch(r"\d+:\d\d", value.strip()):
        raise ValueError(f"{shown(value)} could be minutes or hours; write it like 2 min 5 s")
    if _DURATION_PART.match(value):
        return _sum_of_parts(value.strip())
    return amount(value)


def _sum_of_parts(duration: str) -> float:
    milliseconds = 0.0
    position = 0
    while position < len(duration):
        part = _DURATION_PART.match(duration, position)
        if part is None or part[2].lower() not in _MILLISECONDS_IN:
            return amount(duration)
        milliseconds += amount(part[1]) * _MILLISECONDS_IN[part[2].lower()]
        position = part.end()
    return amount(round(milliseconds / 1000, 12))


def fraction(value: object) -> float:
    """A number from 0 to 1, or a percentage."""
    result = number(value)
    if not 0 <= result <= 1:
        raise ValueError(f"must be from 0 to 1, such as 0.9 or 90%, not {shown(value)}")
    return result


def choice(value: object, options: Iterable[str]) -> str:
    """One of `options`, in any spelling."""
    word = key_of(name(value))
    options = list(options)
    if word not in options:
        raise ValueError(f"must be one of {', '.join(options)}, not {shown(value)}")
    return word


def case_type(value: object) -> str:
    """A case type in plain spelling: `Edge Case` is `edge`."""
    return re.sub(r"[ _-]cases?$", "", name(value).lower())


def layer(value: object) -> str:
    """An ETCLOVG layer by its key, full name or letter."""
    word = key_of(name(value).replace("&", "and"))
    # As in "T - Tool interface", "Tool interface (T)" and "tool layer".
    words = set(word.split("_")) - {"layer", "and"}
    for key, full_name in LAYER_NAMES.items():
        allowed = {key, key[0], f"{key}s", *key_of(full_name).split("_")}
        if words and words <= allowed:
            return key
    hint = suggestion(word, LAYER_NAMES) or f"; use one of {', '.join(LAYER_NAMES)}"
    raise ValueError(f"{shown(value)} is not an ETCLOVG layer{hint}")


def pattern(value: object) -> str:
    """A regular expression that compiles and does not match every text."""
    if user_pattern(text(value)).is_in(""):
        raise ValueError("is a pattern that matches everything")
    return text(value)


def encoding(value: object) -> str:
    """The name of a text encoding that Python knows."""
    try:
        "text".encode(name(value))
    except (LookupError, UnicodeError):
        cause = f"must be an encoding such as cp1251, gbk or cp932, not {shown(value)}"
        raise ValueError(cause) from None
    return name(value)


def web_address(value: object) -> str:
    """An http or https address that paths can be added to: it ends in a slash."""
    address = name(value)
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./~%+@-]*)?", address):
        raise ValueError("must be a plain http or https address, such as https://example.org/evals")
    return address.rstrip("/") + "/"


def link(value: object) -> str:
    """An http or https address, and nothing else, since it goes into a page."""
    address = name(value)
    if not re.fullmatch(r"(?i)https?://\S+", address):
        raise ValueError(f"must be an address that starts with https://, not {shown(value)}")
    return address


def colour(value: object) -> str:
    """A colour's name or hex code, and nothing else, since it goes into a style sheet."""
    if not re.fullmatch(r"#[0-9a-fA-F]{3}([0-9a-fA-F]{3})?|[a-zA-Z]+", name(value)):
        raise ValueError(f'must be a colour such as "#1f3a5f" or teal, not {shown(value)}')
    return name(value)
