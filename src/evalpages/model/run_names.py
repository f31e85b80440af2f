"""What a run is called: the name that pages show, and the parts of its id."""

import re

from evalpages.model import addresses
from evalpages.model.number_formats import day
from evalpages.model.run import Run, RunFacts
from evalpages.model.text import shorten

_PART_CHARS = 60  # a name stands in sentences and menus
# Ids that nobody knows a run by.
_CODE = re.compile(
    r"""
    ^\d{4}-\d\d-\d\d-(.*-)?[0-9a-f]{8}$                           # made by `add`
    | ^eval-\w{3}-\d{4}-                                          # promptfoo's
    | (?<![^\W_])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}(?![^\W_])   # a commit, or part of a UUID
    | \d{9}                                                       # a CI job's number, a Unix time
    | (?<![^\W_])(?=[a-z\d]*[A-Z])[A-Za-z\d]{20,}                 # a random key
    """,
    re.VERBOSE,
)
_ID_NAME_CHARS = 44  # with a date and a hash, the id is still its own address


def possible_names(facts: RunFacts, own_id: str, is_stated: bool) -> list[str]:
    """The names that a run could go by, the shortest first.

    A run is called by its variant, version and date, unless somebody chose its id. Each later name
    adds what may tell it from other runs of the same name.
    """
    is_code = bool(_CODE.search(own_id))
    if is_stated and not is_code:
        return [own_id]
    parts = [shorten(part, _PART_CHARS) for part in (facts.variant, facts.version) if part]
    known_by = " ".join(parts)
    if not is_code and not facts.version and not (facts.variant and facts.date):
        # The file's name says more than a variant or a date would alone.
        if facts.variant and facts.variant in own_id:
            return [known_by, own_id]
        return [own_id]
    if facts.date is None:
        longer = _joined(known_by, own_id)
        return [known_by or shorten(facts.title or own_id, _PART_CHARS), longer]
    moments = [day(facts.date)]
    if (facts.date.hour, facts.date.minute) != (0, 0):  # midnight stands for no time at all
        moments.append(f"{day(facts.date)}, {facts.date:%H:%M}")
    names = [_joined(known_by, moment) for moment in moments]
    if known_by:
        names.insert(0, known_by)
    if not is_code:
        names.append(_joined(known_by, own_id))
    return names


def _joined(start: str, end: str) -> str:
    return f"{start} · {end}" if start else end


def name_in_id(run: Run) -> str:
    """The suite and variant, as they stand in an id that `add` gives."""
    return addresses.readable(f"{run.suite} {run.variant or ''}")[:_ID_NAME_CHARS].strip("-")


def with_suite(run_id: str, suite: str) -> str:
    """The id of a run whose own was taken by an earlier run of another suite."""
    return f"{run_id}..{suite}"
