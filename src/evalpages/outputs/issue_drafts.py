"""The lines to paste into `known-issues.yml` for a group of failures that nobody has explained."""

import json
import re
from collections import defaultdict

from msgspec import Struct

from evalpages.model.digest import RunDigest
from evalpages.model.failure import GAP, NO_REASON, WITHHELD, message_of, shared_message
from evalpages.model.text import shorten

_MOST_DRAFTS = 3  # every run's page carries them, and the next ones appear as these are pasted
_TITLE_CHARS = 80
# Each `.*` multiplies the time that a pattern takes on a long text which it does not match.
_MOST_GAPS = 3
# Messages that every plain wrong answer has. As a pattern they would hide each new one.
_TELLS_NOTHING = re.compile(rf"{NO_REASON}|Expected {GAP} but got {GAP}|Never said {GAP}\.|\W*")
# An HTTP status names a cause, as other numbers do not: a 401 is not one more 429.
_STATUS = re.compile(r"(?:status|code|http|error)\W{0,3}([45]\d\d)\b", re.IGNORECASE)
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")  # `re.escape` would make every space unreadable


class IssueDraft(Struct):
    """An entry for `known-issues.yml`, and how many of the run's failures it is made from."""

    failures: int
    lines: str


def issue_drafts(run: RunDigest) -> list[IssueDraft]:
    """Entries for the largest groups of like failures that have no known issue and no review."""
    groups = defaultdict(list)
    for item, failure in run.failures.items():
        is_explained = failure.known or failure.partly_known or failure.note
        if not is_explained and failure.what != WITHHELD:
            groups[message_of(failure), tuple(_STATUS.findall(failure.what))].append(item)
    drafts = []
    for (message, _), items in sorted(groups.items(), key=lambda each: -len(each[1])):
        if len(items) > 1 and not _TELLS_NOTHING.fullmatch(message):
            drafts.append(IssueDraft(len(items), _lines(run, items)))
        if len(drafts) == _MOST_DRAFTS:
            break
    return drafts


def _lines(run: RunDigest, items: list[str]) -> str:
    message = shared_message([run.failures[item].what for item in items])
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
    pattern = ".*".join(_SPECIAL.sub(r"\\\g<0>", part) for part in parts[: _MOST_GAPS + 1])
    # Or "port 80" would claim port 8080.
    return pattern + r"\b" if message[-1].isdigit() and pattern[-1].isdigit() else pattern


def _quoted(text: str) -> str:
    """A YAML string. Single quotes spare a pattern's backslashes, but cannot hold every sign."""
    if not text.isprintable():
        return json.dumps(text, ensure_ascii=False)
    return "'" + text.replace("'", "''") + "'"
