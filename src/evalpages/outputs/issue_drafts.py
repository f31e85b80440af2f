"""The lines to paste into `known-issues.yml` for a group of failures that nobody has explained."""

import json
import re
from collections import defaultdict

from msgspec import Struct

from evalpages.analysis.like_messages import GAP, message_of
from evalpages.model.digest import RunDigest
from evalpages.model.excerpts import shorten
from evalpages.model.failure import NO_REASON, WITHHELD

_MOST_DRAFTS = 3  # every run's page carries them, and the next ones appear as these are pasted
_TITLE_CHARS = 80
# Each `.*` multiplies the time that a pattern takes on a long text which it does not match.
_MOST_GAPS = 3
# Messages that every plain wrong answer has. As a pattern they would hide each new one.
_TELLS_NOTHING = re.compile(rf"{NO_REASON}|Expected {GAP} but got {GAP}|Never said {GAP}\.|\W*")
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")  # `re.escape` would make every space unreadable


class IssueDraft(Struct):
    """One entry, and how many of the run's failures it is made from."""

    failures: int
    lines: str


def issue_drafts(run: RunDigest) -> list[IssueDraft]:
    """For the largest groups of like failures that have neither a known issue nor a review."""
    groups = defaultdict(list)
    for item, failure in run.failures.items():
        if failure.known is None and failure.note is None and failure.what != WITHHELD:
            groups[message_of(failure)].append(item)
    drafts = []
    for message in sorted(groups, key=lambda each: -len(groups[each])):
        items = groups[message]
        if len(items) > 1 and not _TELLS_NOTHING.fullmatch(message):
            drafts.append(IssueDraft(len(items), _lines(run, message, items)))
        if len(drafts) == _MOST_DRAFTS:
            break
    return drafts


def _lines(run: RunDigest, message: str, items: list[str]) -> str:
    layers = {run.failures[item].layer for item in items}
    layer = layers.pop() if len(layers) == 1 else None
    lines = [
        f"- title: {_quoted(shorten(message, _TITLE_CHARS))}",
        f"  match: {_quoted(_pattern(message))}",
        f"  suite: [{_quoted(run.suite)}]",
        f"  layer: {layer or ''}".rstrip(),
        "  owner:",
        "  url:",
    ]
    return "\n".join(lines) + "\n"


def _pattern(message: str) -> str:
    parts = [part for part in message.split(GAP) if part.strip()]
    return ".*".join(_SPECIAL.sub(r"\\\g<0>", part) for part in parts[: _MOST_GAPS + 1])


def _quoted(text: str) -> str:
    """A YAML string. Single quotes spare a pattern's backslashes, but cannot hold every sign."""
    if not text.isprintable():
        return json.dumps(text, ensure_ascii=False)
    return "'" + text.replace("'", "''") + "'"
