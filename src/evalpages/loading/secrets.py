"""What a secret looks like, and a quick test for text that can hold none."""

import re
import string

MASK = "[masked]"

# A short prefix counts only at the start of a word, which may follow an escape such as \n or %20.
_START = r"(?:(?<![a-z0-9])|(?<=\\[nrt])|(?<=%[0-9a-f]{2})|(?<=\dm))"
_SHAPES = (
    rf"{_START}sk-[\w-]{{17,}}",  # OpenAI, Anthropic, OpenRouter, DeepSeek
    r"sk-(?:ant|proj|or|svcacct)-[\w-]{20,}",
    rf"{_START}[sr]k_(?:live|test)_\w{{16,}}",  # Stripe
    r"gh[pousr]_[a-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}",
    r"(?-i:AKIA|ASIA|ABIA|ACCA)(?-i:[A-Z0-9]{16,})",  # AWS
    rf"{_START}akia[a-z0-9]{{16}}\b",  # case types are lower-cased before they are masked
    r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",  # Google
    r"xox[abeprs]-[\w-]{15,}|xapp-\d-[\w-]{15,}",  # Slack
    r"hooks\.slack\.com/services/[\w/]{20,}",
    rf"{_START}(?:hf_|gsk_|r8_|npm_|xai-|pplx-|csk-|fw_|whsec_)[a-z0-9]{{24,}}",
    rf"{_START}(?:lsv2_|pcsk_|nvapi-|tvly-|pypi-AgE|dop_v1_)[\w-]{{24,}}",
    rf"{_START}SG\.[\w-]{{20,}}\.[\w-]{{20,}}",  # SendGrid
    rf"{_START}eyJ[\w-]{{8,}}\.eyJ[\w-]{{8,}}\.[\w-]*",  # JSON Web Token
)
_SECRET_NAME = (
    r"(?:(?:api|access|secret|private|account|subscription|auth)[_ -]?key|secret|passw(?:or)?d"
    r"|(?<!eos_)(?<!bos_)(?<!pad_)(?<!unk_)(?<!stop_)token|authorization|cookie|credentials?)"
)
_QUOTE = r"\\{0,7}[\"']"
_VALUE = r"[^\s\"'\\,;&<>(){}\[\]]"

SECRET_KEY = re.compile(rf"{_SECRET_NAME}\Z", re.IGNORECASE)
"""Names of settings and arguments whose whole value is masked."""

# Where a pattern has a group, that group is context and stays.
PATTERNS = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?s:.*?)(?:-----END [A-Z ]+-----|\Z)",
        "|".join(_SHAPES),
        r"(://)[^\s/:@\"'\[]{0,200}:[^\s/\"']{1,500}(?=@)",
        r"(://)[\w-]{20,500}(?=@)",
        r"(\bBearer )[\w.~+/=-]{20,}",
        rf"(authorization(?:{_QUOTE})?[ \t]*[:=][ \t]*(?:{_QUOTE})?"
        rf"(?:Basic|Bearer|Token) ){_VALUE}+",
        r"([?&](?:key|sig|signature|x-amz-signature)=)[\w%.~+/=-]{20,}",
        rf"({_SECRET_NAME}(?:{_QUOTE})?[ \t]*[:=][ \t]*{_QUOTE})(?!\[masked\])[^\s\"'\\]{{6,}}",
        # Unquoted, it must look like a secret, or `token = next_word` in code would be lost.
        rf"({_SECRET_NAME}(?:{_QUOTE})?[ \t]*[:=][ \t]*)"
        rf"(?:(?={_VALUE}{{0,200}}\d){_VALUE}{{7,}}|{_VALUE}{{24,}})",
    )
]

_WORD = (string.ascii_letters + string.digits + "_-%.~+/=").encode()
_WORDS_AS_A = bytes(ord("a") if byte in _WORD else ord(" ") for byte in range(256))
_LONG_WORD = b"a" * 20
_FOLDED = bytes.maketrans(
    (string.ascii_uppercase + "=").encode(), (string.ascii_lowercase + ":").encode()
)
_HINTS = [b"key:", b"secret:", b"password:", b"passwd:", b"token:", b"authorization:", b"cookie:"]
_HINTS += [b"credential", b"-----begin", b"://"]


def may_hold_secret(text: bytes) -> bool:
    """False only when no pattern can match the text, or the data whose JSON it is.

    About twenty times faster than the patterns, and most text stops here.
    """
    if _LONG_WORD in text.translate(_WORDS_AS_A):
        return True
    folded = text.replace(b"\\t", b"").translate(_FOLDED, b" \t\"'\\")
    return any(hint in folded for hint in _HINTS)
