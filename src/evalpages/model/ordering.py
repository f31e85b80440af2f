"""The order in which people expect names with numbers in them, and versions."""

import re
from functools import lru_cache

from packaging.version import InvalidVersion, Version

_DIGITS = 20  # numbers are padded to this width, which any 64-bit id or timestamp fits


# Not natsort, which puts `run2` before `run-fix`: that would change which run is the latest.
@lru_cache(maxsize=200_000)
def natural(name: str) -> str:
    """A sort key under which `item_2` comes before `item_10`."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(_DIGITS), name.lower())
    return f"{padded}\0{name}"  # the name itself settles ties, such as `r01` and `R1`


def version_key(version: str) -> str:
    """What a version is known by, which is the same for `v2.3`, `V2.3` and `2.3`."""
    has_prefix = version[:1] in ("v", "V") and version[1:2].isdigit()
    return version[1:] if has_prefix else version


@lru_cache(maxsize=4096)
def version_number(version: str | None) -> Version | None:
    """The version as something to sort by; None for a name such as a commit's."""
    try:
        return Version(version or "")
    except InvalidVersion:
        return None
