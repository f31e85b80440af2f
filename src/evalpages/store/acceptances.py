"""Acceptances in review files: writing one, and seeing that it is still of the same results."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path

from evalpages.model.digest import RunDigest
from evalpages.model.measures import COST
from evalpages.model.review import CAUSES, Cause
from evalpages.model.withheld import hidden_id
from evalpages.store.review_files import ReviewFile, key_in, save, value_in

_FINGERPRINT_CHARS = 16
_DIGITS = 6
_HIDDEN_ID = re.compile(r"item-[0-9a-f]{12}")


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
