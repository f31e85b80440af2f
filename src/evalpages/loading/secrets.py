"""Where the secrets in a text are, by their shape or by the name in front of them.

The patterns run on lower-cased bytes and start with a literal. That is several times faster
than ignoring case, which counts when every trace of every run passes through here.
"""

import re
import string
from collections.abc import Iterator

Span = tuple[int, int]

MASK = "[masked]"

_SHAPES_ANYWHERE = (
    r"sk-(?:ant|proj|or|svcacct)-[\w-]{16,}",  # Anthropic, OpenAI, OpenRouter
    r"gh[pousr]_[a-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}",
    r"akia[a-z0-9]{16,}",  # AWS
    r"aizasy[\w-]{28,}|ya29\.[\w.-]{20,}|gocspx-[\w-]{20,}",  # Google
    r"xox[abeprs]-[\w-]{15,}|xapp-\d-[\w-]{15,}|hooks\.slack\.com/services/[\w/]{20,}",
)
# These prefixes also occur inside ordinary words, as in "risk-assessment-of-new-vendors".
_SHAPES_AT_A_START = (
    r"sk-[\w-]{17,}|aiza[\w-]{30,}|asia[a-z0-9]{16}\b",
    r"[sr]k_(?:live|test)_\w{16,}",  # Stripe
    r"(?:hf_|gsk_|r8_|npm_|xai-|pplx-|csk-|fw_|whsec_)[a-z0-9]{24,}",
    r"(?:lsv2_|pcsk_|nvapi-|tvly-|pypi-age|dop_v1_)[\w-]{24,}",
    r"sg\.[\w-]{20,}\.[\w-]{20,}",  # SendGrid
    r"eyj[\w-]{8,}\.eyj[\w-]{8,}\.[\w-]*",  # JSON Web Token
)
_SHAPE = re.compile("|".join(_SHAPES_ANYWHERE + _SHAPES_AT_A_START).encode())
_SHAPE_ANYWHERE = re.compile("|".join(_SHAPES_ANYWHERE).encode())
# A word also starts after an escape such as \n or %20, and after a terminal's colour code.
_WORD_START = re.compile(rb"(?<![a-z0-9])|(?<=\\[nrt])|(?<=%[0-9a-f]{2})|(?<=\dm)")

_SECRET_NAME = (
    r"(?:api[_ -]?key|access[_ -]?key|account[_ -]?key|auth[_ -]?key|private[_ -]?key"
    r"|subscription[_ -]?key|secret(?:[_ -]?key)?|passw(?:or)?d|authorization|cookie|credentials?"
    r"|token(?<![eb]os_token)(?<!pad_token)(?<!unk_token)(?<!stop_token))"
)
SECRET_KEY = re.compile(rf"{_SECRET_NAME}\Z", re.IGNORECASE)
"""Names of settings and arguments whose whole value is masked."""

_QUOTE = r"\\{0,7}[\"']"
_VALUE = r"[^\s\"'\\,;&<>(){}\[\]]"
# In each of these, the secret is the last group that matched.
_NAMED = re.compile(
    (
        rf"{_SECRET_NAME}(?:{_QUOTE})? *[:=][ \t]*(?:"
        rf"(?:{_QUOTE})?(?:basic|bearer|token) ({_VALUE}{{6,}})"
        rf"|{_QUOTE}(?!\[masked\])([^\s\"'\\]{{6,}})"
        # Unquoted, it must look like a secret, or `token = next_word` in code would be lost.
        rf"|((?={_VALUE}{{0,200}}\d){_VALUE}{{7,}}|{_VALUE}{{24,}}))"
    ).encode()
)
_IN_ADDRESS = re.compile(
    rb"://(?:([^\s/:@\"'\[]{0,200}:[^\s/\"']{1,500}|[\w-]{20,500})@"
    rb"|[^\s\"']{1,1000}?[?&](?:key|sig|(?:x-amz-)?signature)=([\w%.~+/=-]{16,}))"
)
_PRIVATE_KEY = re.compile(
    rb"-----begin [a-z ]{0,30}private key[a-z ]{0,9}-----.*?(?:-----end [a-z ]+-----|\Z)", re.DOTALL
)

_WORD = (string.ascii_letters + string.digits + "_-%.~+/=").encode()
_WORDS_AS_A = bytes(ord("a") if byte in _WORD else ord(" ") for byte in range(256))
_LONG_WORD = b"a" * 20
_FOLDED = bytes.maketrans(
    (string.ascii_uppercase + "=").encode(), (string.ascii_lowercase + ":").encode()
)
# It starts with the colon, which is found far faster than any of the names before it.
_HINT = re.compile(
    rb":(?://|(?<=[ydnstel]:)(?:(?<=key:)|(?<=secret:)|(?<=password:)|(?<=passwd:)|(?<=token:)"
    rb"|(?<=authorization:)|(?<=cookie:)|(?<=credential:)|(?<=credentials:)))"
)


def may_hold_secret(data: bytes) -> bool:
    """False only when no secret can be in the text, or in the values whose JSON it is."""
    return _LONG_WORD in data.translate(_WORDS_AS_A) or _has_hint(data)


def _has_hint(data: bytes) -> bool:
    folded = data.translate(_FOLDED, b" \t\"'\\")
    return b"-----" in folded or _HINT.search(folded) is not None


def secret_spans(text: str) -> Iterator[Span]:
    data = text.encode("ascii", "replace").lower()  # a byte a character, so places carry over
    for start, end in _long_words(data):
        if data.endswith(b"bearer ", 0, start):
            yield start, end
        yield from _shapes(data, start, end)
    if _has_hint(data):
        for pattern in (_PRIVATE_KEY, _NAMED, _IN_ADDRESS):
            yield from (found.span(found.lastindex or 0) for found in pattern.finditer(data))


def _long_words(data: bytes) -> Iterator[Span]:
    words = data.translate(_WORDS_AS_A) + b" "
    start = words.find(_LONG_WORD)
    while start >= 0:
        end = words.find(b" ", start)
        yield start, end
        start = words.find(_LONG_WORD, end)


def _shapes(data: bytes, start: int, end: int) -> Iterator[Span]:
    while found := _SHAPE.search(data, start, end):
        start = found.start()
        if _WORD_START.match(data, start) or _SHAPE_ANYWHERE.match(data, start, end):
            yield found.span()
            start = found.end()
        else:
            start += 1
