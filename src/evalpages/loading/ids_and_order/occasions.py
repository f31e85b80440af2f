"""Whether runs were made on one occasion, as the jobs of a matrix are, or one after the other."""

from datetime import timedelta

from evalpages.model.digest import RunDigest

_LONGEST_OCCASION = timedelta(hours=12)
_SHARE_OF_PACE = 4  # the jobs of one matrix lie within this fraction of the time between matrices


def time_between(one: RunDigest, other: RunDigest) -> timedelta | None:
    """The time between two runs, or None when one has no date."""
    if one.facts.date is None or other.facts.date is None:
        return None
    return abs(other.facts.date - one.facts.date)


def state_one_occasion(one: RunDigest, other: RunDigest) -> bool:
    """Whether two runs say that they belong together, by an equal date or an equal version."""
    if _are_apart(one, other):
        return False
    has_same_version = one.facts.version is not None and one.facts.version == other.facts.version
    return has_same_version or time_between(one, other) == timedelta(0)


def are_close(one: RunDigest, other: RunDigest, pace: timedelta | None) -> bool:
    """Whether two runs lie much closer together than the usual time between runs, the `pace`."""
    gap = time_between(one, other)
    if gap is None or pace is None or _are_apart(one, other):
        return False
    return gap < pace / _SHARE_OF_PACE


def _are_apart(one: RunDigest, other: RunDigest) -> bool:
    """Whether two runs tested different code, or lie too far apart for one occasion."""
    commits = {one.facts.commit, other.facts.commit} - {None}
    versions = {one.facts.version, other.facts.version} - {None}
    gap = time_between(one, other)
    is_too_long = gap is not None and gap > _LONGEST_OCCASION
    return len(commits) > 1 or len(versions) > 1 or is_too_long
