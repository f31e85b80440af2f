"""What the checkout or the CI job says about the code that was tested."""

import os
import subprocess
from datetime import UTC, datetime, time, timedelta

from msgspec import Struct

from evalpages.model.run import RunFacts

# Results that are dated by their day alone may be from its last moment.
_DAY = timedelta(days=1)


class Checkout(Struct):
    """The commit and the version from tags, and when that commit was made."""

    facts: RunFacts
    committed: datetime


def read_checkout() -> Checkout:
    """A run on a tagged commit is a release."""
    tag = None
    if os.environ.get("GITHUB_REF_TYPE") == "tag":
        tag = os.environ.get("GITHUB_REF_NAME")
    commit = os.environ.get("GITHUB_SHA") or _git("rev-parse", "--verify", "HEAD")
    tag = tag or _git("describe", "--tags", "--exact-match", commit or "HEAD")
    facts = RunFacts(
        commit=commit,
        version=tag or _git("describe", "--tags", commit or "HEAD"),
        release=tag is not None,
    )
    seconds = _git("log", "-1", "--no-show-signature", "--format=%ct", facts.commit or "HEAD", "--")
    if seconds:
        return Checkout(facts, datetime.fromtimestamp(int(seconds), UTC))
    # A job with no checkout cannot date its commit, but its own results are of the last day.
    return Checkout(facts, datetime.now(UTC) - _DAY)


def take_facts(run: RunFacts, checkout: Checkout, written: datetime) -> None:
    """Give the checkout's commit and version to results that can be of them."""
    here = checkout.facts
    if run.commit:
        is_of_checkout = (here.commit or "").startswith(run.commit)
    else:
        is_of_checkout = checkout.committed <= _latest_moment(run.date, written)
    if is_of_checkout:
        run.commit = run.commit or here.commit
        run.version = run.version or here.version
        run.release = run.release or here.release


def _latest_moment(date: datetime | None, written: datetime) -> datetime:
    if date is None:
        return written
    if date.time() == time():
        date += _DAY
    # A local time with no zone was read as UTC, which west of Greenwich is too early.
    offset = datetime.now().astimezone().utcoffset() or timedelta()
    return date - min(offset, timedelta())


def _git(*arguments: str) -> str | None:
    """None without git, a repository or an answer."""
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip() or None
