"""What the checkout or the CI job says about the code that was tested."""

import os
import subprocess
from datetime import UTC, datetime, time, timedelta

from msgspec import Struct

from evalpages.model.run import RunFacts
from evalpages.model.settings import SiteSettings

# Results that are dated by their day alone may be from its last moment.
_DAY = timedelta(days=1)


class Checkout(Struct):
    """The commit, the version from tags and any side branch, and when that commit was made."""

    facts: RunFacts
    committed: datetime


def read_checkout(site: SiteSettings) -> Checkout:
    """The facts that the CI job or git gives. A run on a tagged commit is a release."""
    tag = os.environ.get("CI_COMMIT_TAG") or None
    if os.environ.get("GITHUB_REF_TYPE") == "tag":
        tag = os.environ.get("GITHUB_REF_NAME")
    commit = job_commit() or _git("rev-parse", "--verify", "HEAD")
    tag = tag or _git("describe", "--tags", "--exact-match", commit or "HEAD")
    facts = RunFacts(
        commit=commit,
        branch=_gitlab_side_branch(site),
        version=tag or _git("describe", "--tags", commit or "HEAD"),
        release=tag is not None,
    )
    seconds = _git("log", "-1", "--no-show-signature", "--format=%ct", facts.commit or "HEAD", "--")
    if seconds:
        return Checkout(facts, datetime.fromtimestamp(int(seconds), UTC))
    # A job with no checkout cannot date its commit, but its own results are of the last day.
    return Checkout(facts, datetime.now(UTC) - _DAY)


def job_commit() -> str | None:
    """The commit that a job on GitHub or GitLab is for."""
    return os.environ.get("GITHUB_SHA") or os.environ.get("CI_COMMIT_SHA")


def _gitlab_side_branch(site: SiteSettings) -> str | None:
    """The branch of a GitLab job, unless it is the main one."""
    branch = os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")
    if not branch:
        branch = os.environ.get("CI_COMMIT_BRANCH")
        if not branch or branch == (site.main_branch or os.environ.get("CI_DEFAULT_BRANCH")):
            return None
    # A fork's `main` must not pass for the project's own.
    return site.side_branch(branch) or f"other/{branch}"


def apply_checkout(run: RunFacts, checkout: Checkout, written: datetime) -> None:
    """Give the checkout's commit and version to results that can be of them."""
    here = checkout.facts
    run.branch = run.branch or here.branch  # whatever their date, a side branch's job made them
    if run.commit:
        is_of_checkout = (here.commit or "").startswith(run.commit)
    else:
        is_of_checkout = checkout.committed <= _latest_moment(run.date, written)
    if is_of_checkout:
        run.commit = run.commit or here.commit
        run.version = run.version or here.version
        run.release = run.release or here.release


def _latest_moment(date: datetime | None, written: datetime) -> datetime:
    """The latest moment at which results with that date can have been made."""
    if date is None:
        return written
    if date.time() == time():
        date += _DAY
    # A local time with no zone was read as UTC, which west of Greenwich is too early.
    offset = datetime.now().astimezone().utcoffset() or timedelta()
    return date - min(offset, timedelta())


def _git(*arguments: str) -> str | None:
    """What a git command prints; None without git, a repository or an answer."""
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip() or None
