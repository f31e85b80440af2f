"""Where the secrets in a text are.

Every trace of every run passes through here, so a quick scan of the bytes comes first. The patterns
run only where it finds a long word or a hint.
"""

import re
import string
from collections.abc import Iterator

from evalpages.masking.key_shapes import key_spans
from evalpages.masking.named_secrets import Span, assigned_spans, random_value_spans

MASK = "[masked]"

# With every character of a word turned into "a", a long word is one plain search.
_WORD_CHARS = (string.ascii_letters + string.digits + "_-%.~+/=@").encode()
_WORDS_AS_A = bytes(ord("a") if byte in _WORD_CHARS else ord(" ") for byte in range(256))
_LONG_WORD = b"a" * 20  # no key is shorter

# Folding turns `"API_KEY" = `, `Password2:` and `PASSWORD_PROD` alike into a word and a colon.
_FOLDED = bytes.maketrans(
    (string.ascii_uppercase + "=>_-").encode(), (string.ascii_lowercase + "::::").encode()
)
_FOLDED_AWAY = b" \"'`\\]*0123456789"
_HINT_ENDS = (
    *("key", "keys", "secret", "password", "passwd", "phrase", "pwd", ":pass"),
    *("token", "ization", "cookie", "dential", "dentials"),
    *("prod", "dev", "staging"),  # as in `passwordProd`, where no sign follows "password"
)
_AFTER_A_HINT = "|".join(f"(?<={end}:)" for end in _HINT_ENDS)
_CURL_OPTION = r"u[^:\n]{0,104}+:"  # `-u name:` or `--user name:`
# It starts with the colon, which is found far faster than any of the words before it.
_HINT = re.compile(f":(?:(?<=[ydnstelvg]:)(?:{_AFTER_A_HINT})|{_CURL_OPTION})".encode())

# These are written for lower-cased text.
_KEY_HEADER = r"-----begin [a-z0-9 ]{0,30}private key[a-z ]{0,9}-----"
_WHOLE_BODY = r"(?:(?!-----)[\s\S]){0,20000}+-----end [a-z0-9 ]{1,50}-----"
_CUT_BODY = r"(?:(?:\s|\\+[nr])+[a-z0-9+/=]{16,})+"
_PRIVATE_KEY = re.compile(f"({_KEY_HEADER}(?:{_WHOLE_BODY}|{_CUT_BODY}))")

# Digits between the colon and the path are a port.
_USER_AND_PASSWORD = r"[^\s/:@\"'\[]{0,200}:(?!\d{1,5}[/?#])(?!//)[^\s\"']{1,200}"
_IN_ADDRESS = re.compile(rf"://({_USER_AND_PASSWORD}|[\w-]{{20,500}})@")
_IN_CURL = re.compile(r"curl [^\n]{0,300}?(?:-u|--user) [\"']?[^\s:]{1,99}:([^\s\"'$]{4,})")
_IN_XML = re.compile(r"<password>([^<\n]{4,200})<")


def may_hold_secret(data: bytes) -> bool:
    """False only when no secret can be in the text, or in the texts whose JSON it is."""
    if _LONG_WORD in data.translate(_WORDS_AS_A) or ord("@") in data:
        return True
    folded = data.translate(_FOLDED, _FOLDED_AWAY)
    return _HINT.search(folded) is not None


def secret_spans(text: str) -> Iterator[Span]:
    """The start and end of each secret. They come in no order, and may overlap."""
    data = text.encode("ascii", "replace")  # a byte a character, so places carry over
    long_words = list(_long_words(data))
    has_hint = _HINT.search(data.translate(_FOLDED, _FOLDED_AWAY))
    if "@" in text:
        yield from _spans(_IN_ADDRESS, text)
    if not long_words and not has_hint:
        return
    lowered = data.lower().decode()
    for start, end in long_words:
        yield from key_spans(text, start, end)
        yield from random_value_spans(text, lowered, start, end)
    if has_hint:
        yield from assigned_spans(text, lowered)
        for pattern in (_PRIVATE_KEY, _IN_XML, _IN_CURL):
            yield from _spans(pattern, lowered)


def _spans(pattern: re.Pattern[str], text: str) -> list[Span]:
    """Where each match has its secret, which is the pattern's one group."""
    return [found.span(1) for found in pattern.finditer(text)]


def _long_words(data: bytes) -> Iterator[Span]:
    words = data.translate(_WORDS_AS_A) + b" "
    start = words.find(_LONG_WORD)
    while start >= 0:
        end = words.find(b" ", start)
        yield start, end
        start = words.find(_LONG_WORD, end)
