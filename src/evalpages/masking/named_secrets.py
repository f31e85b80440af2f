"""Secrets that are known by the name in front of them, as in `password = "letmein"`.

Repeats that can fail are bounded, so that no text takes quadratic time. Names are looked for in
`lowered`, the text in lower case with the same places, which is faster than ignoring case.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

Span = tuple[int, int]


# What a name says of its value


class Secrecy(IntEnum):
    """How sure a name makes it that its value is a secret.

    The surer the name, the less its value need look like one.
    """

    NONE = 0
    POSSIBLE = 1
    """Such as `openai_key`: a secret if long and random."""
    LIKELY = 2
    """Such as `token`: a secret if it mixes letters and digits."""
    CREDENTIAL = 3
    """Such as `cookie`: any value of a setting is one, but in a text the word has other uses."""
    PASSWORD = 4
    """Such as `api_key`: any value is one."""


_KEY_KINDS = "api|access|account|auth|private|secret|subscription|signing|encryption"
_TOKEN_KINDS = "access|api|auth|bearer|bot|id|refresh|secret|session|github|gitlab|hf|slack|vault"
# How a name ends, once it is lower-cased and its words are joined by "_". The first match counts.
_ENDINGS = {
    Secrecy.PASSWORD: rf"(?:{_KEY_KINDS})_?keys?|pass(?:word|wd|phrase)|pwd|db_pass|secret",
    Secrecy.CREDENTIAL: rf"(?:{_TOKEN_KINDS})_?token|authorization|cookie|credentials?|^auth",
    Secrecy.LIKELY: "token",
    Secrecy.POSSIBLE: "keys?|tokens|session_?id|sig|signature",
}
# Keys and tokens that open nothing: those of databases, of paging, of tokenizers and of trading.
_ORDINARY = re.compile(
    r"(?:^|_)(?:"
    r"(?:primary|foreign|unique|sort|partition|row|cache|object|idempotency|public|mon|tur|hot)"
    r"_?keys?|"
    r"(?:page|pagination|next|continuation|sync|bos|cls|eos|first|last|mask|pad|per|sep|stop|unk"
    r"|from|to|buy|sell|base|quote)_?tokens?"
    r")$"
)
# After a name, these only say which of several secrets it is.
_WHICH_ONE = re.compile(
    r"\d+|v|prod|production|live|dev|development|stage|staging|test|qa|local|ci|"
    r"old|new|backup|primary|secondary|admin|base|value"
)
# After a name, these make it a fact about the secret, and not the secret.
_ABOUT_IT = re.compile(
    r"id|name|file|path|dir|url|uri|endpoint|arn|ref|env|var|header|field|label|prefix|type|"
    r"format|length|size|count|limit|usage|hash|digest|fingerprint|policy|expiry|expires|at|"
    r"address|symbol|version|algorithm|pattern|regex|error|message|prompt|hint|help|text"
)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_MOST_EXTRA_WORDS = 3  # as in API_KEY_EU_PROD_2


@lru_cache(maxsize=4096)
def _secrecy_of(name: str) -> Secrecy:
    """How sure the name makes it that its value is a secret."""
    words = [word.lower() for word in _WORDS.findall(name)]
    extra_words: list[str] = []
    while words and len(extra_words) <= _MOST_EXTRA_WORDS:
        plain_name = "_".join(words)
        if _ORDINARY.search(plain_name):
            return Secrecy.NONE
        for secrecy, ending in _ENDINGS.items():
            if re.search(f"(?:{ending})$", plain_name):
                return _with_extra_words(secrecy, plain_name, extra_words, name.isupper())
        extra_words.append(words.pop())
    return Secrecy.NONE


def _with_extra_words(
    secrecy: Secrecy, plain_name: str, extra_words: list[str], is_variable: bool
) -> Secrecy:
    """A telling name's secrecy, given the words after it, such as `prod` or `file`."""
    if all(map(_WHICH_ONE.fullmatch, extra_words)):
        return secrecy
    if plain_name in ("key", "keys") or any(map(_ABOUT_IT.fullmatch, extra_words)):
        return Secrecy.NONE
    if is_variable:  # people add any word to a variable's name, as in DB_PASSWORD_EU
        return secrecy
    if secrecy is Secrecy.PASSWORD:
        return Secrecy.LIKELY
    return Secrecy.POSSIBLE


# The values that follow such names


_LONGEST_NAME = 60  # how far before a value its name is looked for
_SHORTEST_PASSWORD = 6  # shorter values in a text are words such as "None" and "true"
_SHORTEST_TOKEN = 7  # "gpt-4o" mixes letters and digits too
_LONGEST_WORD = 23  # more letters than this, with no break, are no word

# A name's telling word and what decorates it. `_secrecy_of` then judges the whole name.
_NAME_END = (
    r"(?:key|secret|pass|pwd|token|authorization|cookie|credential|session_?id|sig)[\w-]{0,30}+"
)
# The rest of the name and the word before it, as in "API key" and "primary key".
_NAME_START = re.compile(r"(?:[A-Za-z]{1,15} )?[\w-]{0,30}\Z", re.ASCII)
_NO_PART_OF_A_NAME = ("to", "from", "first", "last", "per", "stop", "mask", "sync")
_QUOTE = r"\\{0,7}[\"'`]"  # escaped once for each JSON text that it is inside
_SET_TO = rf"(?:{_QUOTE})?[\]*]{{0,2}} {{0,40}}(?:=>|:=|[:=])\*{{0,2}}[ \t]{{0,40}}"
_ASSIGNMENT = re.compile(rf"(?P<name>{_NAME_END}){_SET_TO}")

_QUOTED = re.compile(rf"{_QUOTE}([^\n\"'`\\]+)")
_UNQUOTED = re.compile(r"[^\s\"'`\\,;&<]{1,8000}")
_TOKEN = re.compile(
    rf"(?:{_QUOTE})?(?P<scheme>(?:basic|bearer|token|apikey) )?"
    r"(?P<token>[^\s\"'`\\,;&<>(){}\[\]]{6,8000})",
    re.IGNORECASE,
)

# What stands where a secret would: our own mask, a variable, a template's field or a blank.
_PLACEHOLDER = re.compile(r"\[masked\]|\$\{.*|\$[A-Z_]+\Z|\{\{.*|\{\w+\}\Z|<[\w -]+>\Z")
_CODE = re.compile(
    r"[A-Za-z_][\w.:]*[(\[](?!\w*[)\]]\w)"  # a call or a look-up
    r"|(?:self|this|cls|args|config|settings|options|os|process|env|request|req|form|user)\.\w"
    r"|[/$]|~/"  # a path, or a shell's variable
)

# A long random value needs no "=": "--api-key X", "my token is X", "API key provided: X".
_LINKING_WORD = r"(?:is|was|provided|given|used|str|secretstr)"
_NAME_BEFORE_VALUE = re.compile(
    rf"(?P<name>{_NAME_END})(?:[^\w/.]{{1,12}}?{_LINKING_WORD}){{0,2}}[^\w/.]{{1,12}}?"
    r"(?=(?P<value>[\w+%-][\w+/%-]{19,8000}+=*))"
)
_BEARER = re.compile(r"bearer ([\w.~+/=-]{20,})")
_UNBROKEN = re.compile(r"[A-Za-z0-9]{12}")
_SCRAMBLED = re.compile(r"[A-Z]{2}[a-z]++[A-Z]{2}")  # as no word is, nor a name in camel case
_WALLET_ADDRESS = re.compile(r"0x[0-9a-fA-F]{40}")  # public, unlike a wallet's key of 64 digits


def assigned_spans(text: str, lowered: str) -> Iterator[Span]:
    """The secrets that follow a name and "=" or ":"."""
    for assignment in _ASSIGNMENT.finditer(lowered):
        secrecy = _secrecy_at(text, assignment)
        span = None
        if secrecy is Secrecy.PASSWORD:
            span = _password_at(text, assignment.end())
        elif secrecy >= Secrecy.LIKELY:
            span = _token_at(text, assignment.end())
        if span:
            yield span


def random_value_spans(text: str, lowered: str, start: int, end: int) -> Iterator[Span]:
    """The random values in one long word of the text that follow a telling name."""
    name_start = max(0, start - _LONGEST_NAME)
    for found in _NAME_BEFORE_VALUE.finditer(lowered, name_start, end):
        value = text[found.start("value") : found.end("value")]
        is_called = text.startswith("(", found.end("value"))
        if _is_random(value) and not is_called and _secrecy_at(text, found):
            yield found.span("value")
    for found in _BEARER.finditer(lowered, name_start, end):
        yield found.span(1)


def is_secret_setting(name: str, value: object) -> bool:
    """Whether the whole value of a setting, a tool's argument or a metadata key is a secret."""
    if len(name) > 2 * _LONGEST_NAME or not value or isinstance(value, bool | float):
        return False
    secrecy = _secrecy_of(name)
    if secrecy is Secrecy.NONE:
        return False
    if isinstance(value, int):
        return secrecy is Secrecy.PASSWORD
    if secrecy >= Secrecy.CREDENTIAL:
        return True
    if not isinstance(value, str) or " " in value:
        return False
    if secrecy is Secrecy.LIKELY:
        return _is_token(value) or _is_gibberish(value)
    return re.fullmatch(r"[\w+/%-]{20,}=*", value) is not None and _is_random(value)


def _secrecy_at(text: str, found: re.Match[str]) -> Secrecy:
    """The secrecy of the whole name whose telling word was found in the text."""
    start, end = found.span("name")
    before = _NAME_START.search(text, max(0, start - _LONGEST_NAME), start)
    if before:
        start = before.start()
    name = text[start:end]
    word_before, _, last_word = name.rpartition(" ")
    # In "send it to token=X", the word before is no part of the name.
    if word_before.lower() in _NO_PART_OF_A_NAME or "_" in last_word:
        return _secrecy_of(last_word)
    return _secrecy_of(name)


def _password_at(text: str, start: int) -> Span | None:
    quoted = _QUOTED.match(text, start)
    if quoted:
        if len(quoted[1]) < _SHORTEST_PASSWORD or _PLACEHOLDER.match(quoted[1]):
            return None
        return quoted.span(1)
    unquoted = _UNQUOTED.match(text, start)
    if unquoted is None or _PLACEHOLDER.match(unquoted[0]) or _CODE.match(unquoted[0]):
        return None
    value = unquoted[0].rstrip(")}]")
    # Without quotes it must look like a secret, or "password: required" would be lost.
    has_digit_or_sign = re.search(r"[\d!@#%^]", value) is not None
    if len(value) >= _SHORTEST_PASSWORD and (has_digit_or_sign or _is_gibberish(value)):
        return start, start + len(value)
    return None


def _token_at(text: str, start: int) -> Span | None:
    found = _TOKEN.match(text, start)
    if found is None or _PLACEHOLDER.match(found["token"]):
        return None
    is_code = _CODE.match(text, start) is not None
    if found["scheme"] or (_is_token(found["token"]) and not is_code):
        return found.span("token")
    return None


def _is_token(value: str) -> bool:
    if len(value) < _SHORTEST_TOKEN or _WALLET_ADDRESS.fullmatch(value):
        return False
    if _SCRAMBLED.search(value):
        return True
    return re.search(r"\d", value) is not None and re.search(r"[A-Za-z]", value) is not None


def _is_gibberish(value: str) -> bool:
    if not (value.isalpha() and value.isascii()):
        return False
    return len(value) > _LONGEST_WORD or _SCRAMBLED.search(value) is not None


def _is_random(value: str) -> bool:
    return _is_token(value) and _UNBROKEN.search(value) is not None
