"""A failing item: what went wrong, where it arose, and which other failures are like it."""

import re
from datetime import datetime
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

from evalpages.model.field_types import Layer, Link, Name, Names, Record
from evalpages.model.review import ItemReview
from evalpages.model.settings import Pattern

WITHHELD = "Text withheld by the publish setting."  # stands in for a text that cannot be absent
NO_REASON = "No reason recorded"
GAP = "…"  # stands for whatever varies
_VARIABLE_PARTS = re.compile(
    r"""(?<![\w(])(["'`]).{1,80}?\1(?!\w)"""  # a quoted value, but not an apostrophe
    r"|(?<![\w.-])[\w.-]*[/\\][\w./\\-]+"  # a path
    r"|(?<![\w-])[\w-]*\d[\w-]*([.,:]\d+)*"  # a number, a time, or an id with a digit in it
)


class KnownIssue(Record, kw_only=True):
    """A failure that people have looked into: an entry of `known-issues.yml`.

    It is recognised in every run. A failure must meet every condition that it gives.
    """

    title: Name
    match: Pattern | None = None
    """A pattern to find in the failure. Never published, since it may quote withheld text."""
    items: Names = []
    tags: Names = []
    suite: Names = []
    variant: Names = []
    layer: Layer | None = None
    owner: Name | None = None
    url: Link | None = None
    until: datetime | None = None

    def has_expired_by(self, date: datetime | None) -> bool:
        """Whether a run of that date comes after the issue's last day."""
        if self.until is None or date is None:
            return False
        return date.date() > self.until.date()


class Failure(Struct, array_like=True, gc=False):
    """What went wrong with an item that has a failed attempt, or errors and no grade."""

    what: str
    layer: str | None = None
    layer_source: Literal["stated", "suggested"] | None = None
    evidence: str | None = None
    """Why it is put in that layer."""
    turn: int | None = None
    """The first suspect turn of the item's first failed attempt, counted from 1."""
    patterns: tuple[int, ...] = ()
    """The known issues' patterns that every one of its failed or errored attempts holds."""
    partial_patterns: tuple[int, ...] = ()
    """The patterns that only some of these attempts hold."""
    other_layers: tuple[str, ...] = ()
    """The layers of the item's other failed or errored attempts."""
    withheld_checksum: int = 0
    """A checksum that tells one withheld `what` from another."""
    stated_owner: str | None = None
    """The owner that the result itself names."""
    # The rest is laid over the run once it is read, and is never cached with it.
    own_what: str | None = None
    """What the run says went wrong, where a review has replaced `what`."""
    note: ItemReview | None = None
    """What a review says of it: the run's own, or that of an earlier run with the same failure."""
    reviewed_in: str | None = None
    """The name of that earlier run."""
    issues: tuple[int, ...] = ()
    """The position of every known issue that an attempt meets, expired or not."""
    known: KnownIssue | None = None
    """The first of those issues that has not expired, and that explains every attempt."""
    partly_known: KnownIssue | None = None
    """The first that explains only some attempts, and so gives neither a layer nor an owner."""

    @property
    def owner(self) -> str | None:
        """Its owner: from its review, the run, the known issue, or else an earlier review."""
        reviewers_choice = self.note.owner if self.note else None
        if reviewers_choice and not self.reviewed_in:
            return reviewers_choice
        if self.stated_owner:
            return self.stated_owner
        if self.known and self.known.owner:
            return self.known.owner
        return reviewers_choice

    def adopt_layer(self, layer: str | None, stated_where: str) -> None:
        """Take a layer that people stated elsewhere, unless one is stated already."""
        if layer and self.layer_source != "stated":
            self.layer, self.layer_source, self.evidence = layer, "stated", stated_where
            self.other_layers = ()


@lru_cache(maxsize=10_000)  # the same failures come back run after run
def like_message(what: str) -> str:
    """A message without its numbers, paths, ids and quoted values, so that like ones are equal."""
    return _VARIABLE_PARTS.sub(GAP, what)


def shared_message(whats: list[str]) -> str:
    """One message for several like ones. It keeps each value that they all have in one place."""
    values = [[found[0] for found in _VARIABLE_PARTS.finditer(what)] for what in whats]
    kept = (each[0] if len(set(each)) == 1 else GAP for each in zip_longest(*values))
    return _VARIABLE_PARTS.sub(lambda _: next(kept), whats[0])


def message_of(failure: Failure) -> str:
    """What the failure is grouped by: the run's own words, whatever a review has added."""
    return like_message(failure.own_what or failure.what)
