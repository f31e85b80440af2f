"""Writing review files, and the acceptances that they hold.

A file is changed in place, so that people's comments, order and spelling stay. An acceptance has a
fingerprint of the results that it was given for, and lapses if the run's results change.
"""

import hashlib
import io
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.measures import COST
from evalpages.model.review import CAUSES, Cause
from evalpages.model.withheld import hidden_id
from evalpages.parsing.documents import read_text

_FINGERPRINT_CHARS = 16
_DIGITS = 6
_HIDDEN_ID = re.compile(r"item-[0-9a-f]{12}")


class ReviewFile:
    """A review as its file has it, neither masked nor withheld. Change `data`, then `save`."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        from ruamel.yaml import YAML  # only the commands that write reviews need it

        self.path = path
        self.text = read_text(path, encoding) if path.exists() else ""
        self._yaml = YAML()
        self._yaml.preserve_quotes = True
        self._yaml.indent(sequence=4, offset=2)
        data = self._yaml.load(self.text)
        self._comments = self.text if data is None else ""  # the library drops an empty document's
        self.data: dict[Any, Any] = {} if data is None else data

    def content(self) -> bytes:
        """What the file is to hold."""
        written = io.StringIO()
        if self.path.suffix.lower() == ".json":
            json.dump(self.data, written, indent=2, ensure_ascii=False)
        else:
            self._yaml.dump(self.data, written)
        return "\n".join(filter(None, (self._comments.strip(), written.getvalue()))).encode()


def save(*reviews: ReviewFile) -> None:
    """Replace the files once all their drafts are written, so that a full disk costs no review."""
    drafts = {review: review.path.with_name(f".{review.path.name}.tmp") for review in reviews}
    try:
        for review, draft in drafts.items():
            draft.write_bytes(review.content())
        for review, draft in drafts.items():
            draft.replace(review.path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def review_path(run: RunDigest, runs: Path, existing: dict[str, Path]) -> Path:
    """Where a run's review is, or is to go. `existing` has the files by their run's id."""
    folder = runs.parent if runs.is_file() else runs
    return existing.get(run.id) or folder / f"{addresses.run_slug(run.id)}.review.yml"


def key_in(data: dict[Any, Any], name: str) -> Any:
    """The key for `name` as the file spells it, or `name` if the file has none."""
    for key in data:
        if str(key).casefold() == name:
            return key
    return name


def value_in(data: dict[Any, Any], name: str) -> Any:
    """A key's value, however the file spells the key."""
    return data.get(key_in(data, name))


def results_fingerprint(run: RunDigest) -> str:
    """A hash of each item's outcomes, scores and recorded cost.

    Reviews store it, so what goes into it must never change. It leaves out what can differ for
    the same file: the order of rows, withheld text, and costs estimated from a price list.
    A correction to a pass leaves it as it is. One to a fail is a failure that nobody has accepted.
    """
    columns = [run.values(f"score:{name}") for name in sorted(run.score_columns)]
    costs = run.values(COST.name)
    for position in run.doubtful(COST.name):
        costs[position] = None
    rows = []
    for item, attempts, *values in zip(run.ids, run.attempts, costs, *columns, strict=True):
        if item in run.corrections and run.corrections[item].passed:
            attempts = run.graded_at(item)
        name = item if _HIDDEN_ID.fullmatch(item) else hidden_id(item)
        numbers = ["" if value is None else f"{value:.{_DIGITS}g}" for value in values]
        rows.append(" ".join([name, "".join(sorted(attempts)), *numbers]))
    digest = hashlib.sha256("\n".join(sorted(rows)).encode()).hexdigest()
    return f"r{digest[:_FINGERPRINT_CHARS]}"  # the letter keeps YAML from reading a number


def lapse_if_overwritten(run: RunDigest) -> None:
    """Take back an acceptance that was given for other results."""
    review = run.review
    if review.fingerprint is None or review.fingerprint == results_fingerprint(run):
        return
    run.has_lapsed_review = True
    review.accepted, review.causes = False, None
    if review.decision == "ship":
        review.decision = None


def write_acceptance(
    path: Path,
    run: RunDigest,
    causes: Collection[Cause],
    is_whole: bool,
    why: str,
    by: str | None,
    encoding: str | None,
) -> None:
    """Write or extend the run's review. With `is_whole` the run ships, whatever else was found."""
    file = ReviewFile(path, encoding)
    data = file.data
    if run.has_lapsed_review and value_in(data, "decision") == "ship":
        del data[key_in(data, "decision")]
    changes: dict[str, object] = {"accepted": True}
    changes["causes"] = [cause for cause in CAUSES if cause in causes]
    if is_whole:
        changes["decision"] = "ship"
    changes["by"] = _joined(value_in(data, "by"), by, ", ")
    changes["why"] = _joined(value_in(data, "why"), why, "\n\n")
    changes["fingerprint"] = results_fingerprint(run)
    for name, value in changes.items():
        if value is not None:
            data[key_in(data, name)] = value
    save(file)


def _joined(earlier: object, later: str | None, separator: str) -> str | None:
    if later is None or (earlier and later in str(earlier)):
        return None
    return f"{str(earlier).rstrip()}{separator}{later}" if earlier else later
