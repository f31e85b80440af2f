"""Versions: which spellings are one version, and which of two comes first."""

from functools import lru_cache

from packaging.version import InvalidVersion, Version


def version_key(version: str) -> str:
    """The same for `v2.3`, `V2.3` and `2.3`."""
    has_prefix = version[:1] in ("v", "V") and version[1:2].isdigit()
    return version[1:] if has_prefix else version


@lru_cache(maxsize=4096)
def version_number(version: str | None) -> Version | None:
    """The version as something to sort by; None for a name such as a commit's."""
    try:
        return Version(version or "")
    except InvalidVersion:
        return None
