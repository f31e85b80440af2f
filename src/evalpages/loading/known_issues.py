"""`known-issues.yml`: read from the top of the runs folder, and laid over each run's failures."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from evalpages.loading.diagnosis.issue_patterns import is_matched
from evalpages.loading.discovery import KNOWN_ISSUES_NAME
from evalpages.masking.masker import Masker
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.failure import Failure, KnownIssue
from evalpages.model.settings import Settings
from evalpages.model.withheld import as_labels, hidden_id
from evalpages.parsing import values
from evalpages.parsing.documents import parse_data, read_text
from evalpages.parsing.faults import Faults
from evalpages.parsing.records import record_reader

_LIST_KEYS = ("issues", "known_issues")  # under which people put the list unasked


class KnownIssues(Struct):
    """The issues in `known-issues.yml`, or what is wrong with that file."""

    issues: list[KnownIssue] = []
    problems: list[Problem] = []
    masked: dict[Path, dict[str, int]] = {}

    @property
    def patterns(self) -> list[str]:
        """The issues' `match` patterns.

        Reading a run depends on these alone, so a new title or owner has no run read again.
        """
        return sorted({issue.match for issue in self.issues if issue.match})


def read_known_issues(runs: Path, settings: Settings) -> KnownIssues:
    """Read the file at the top of the runs folder, or beside a single run.

    Bad input comes back as `problems`, and is not raised.
    """
    folder = runs.parent if runs.is_file() else runs
    paths = sorted(path for path in folder.glob("[Kk]*") if KNOWN_ISSUES_NAME.fullmatch(path.name))
    if not paths:
        return KnownIssues()
    path, *others = paths
    masker = Masker(settings.site.redact)
    try:
        if others:
            raise EvalpagesError(f"lies beside {others[0].name}; keep all known issues in one file")
        issues = _issues_in(read_text(path, settings.site.encoding), path.suffix.lower())
    except EvalpagesError as error:
        return KnownIssues(problems=error.in_file(path).problems)
    for issue in issues:
        _mask(issue, masker)
    known = KnownIssues(issues)
    if masker.counts:
        known.masked[path] = dict(masker.counts)
    return known


def _issues_in(text: str, suffix: str) -> list[KnownIssue]:
    if not text.strip():
        return []
    faults = Faults()
    issues = []
    for number, entry in enumerate(_entries(parse_data(text, suffix)), 1):
        place = f"issue {number}"
        problems_before = len(faults.problems)
        issue = record_reader(KnownIssue)(entry, place, faults)
        if len(faults.problems) > problems_before:
            continue
        if not (issue.match or issue.items or issue.tags):
            faults.add(place, "does not say which failures it is; give it match, items or tags")
        issues.append(issue)
    faults.raise_problems()
    return issues


def _entries(data: Any) -> list[Any]:
    if isinstance(data, dict) and len(data) == 1:
        [(key, inner)] = data.items()
        if values.key_of(str(key)) in _LIST_KEYS:
            data = inner
    if not isinstance(data, list):
        data = [data]
    return [entry for entry in data if entry is not None]


def _mask(issue: KnownIssue, masker: Masker) -> None:
    """Mask an issue in place, its names as the runs' are, so that the two still match."""
    issue.title = masker.text(issue.title, "title")
    issue.owner = masker.data(issue.owner, "owner")
    issue.url = masker.data(issue.url, "url")
    issue.items = masker.data(issue.items, "id")
    issue.items += list(map(hidden_id, issue.items))  # where text is withheld, an id may be
    issue.tags = masker.data(issue.tags, "tags")
    issue.suite = masker.data(issue.suite, "suite")
    issue.variant = masker.data(issue.variant, "variant")


def label_failures(run: RunDigest, known: KnownIssues) -> None:
    """Give each failure the first issue that it meets and that has not expired."""
    patterns = known.patterns
    for position, issue in enumerate(known.issues):
        if not _is_about(issue, run):
            continue
        pattern = patterns.index(issue.match) if issue.match else None
        for item in _named_failures(issue, run):
            failure = run.failures[item]
            is_whole = pattern is None or _has_pattern(failure, pattern, patterns[pattern])
            if not is_whole and pattern not in failure.partial_patterns:
                continue
            failure.issues += (position,)
            if failure.known or issue.has_expired_by(run.facts.date):
                continue
            if is_whole:
                failure.known, failure.partly_known = issue, None
                failure.adopt_layer(issue.layer, "in the known issue")
            elif failure.partly_known is None:
                failure.partly_known = issue


def _is_about(issue: KnownIssue, run: RunDigest) -> bool:
    if issue.suite and run.suite not in issue.suite:
        return False
    return not issue.variant or (run.facts.variant or "default") in issue.variant


def _named_failures(issue: KnownIssue, run: RunDigest) -> list[str]:
    items = list(run.failures)
    if issue.items:
        items = [item for item in dict.fromkeys(issue.items) if item in run.failures]
    if not issue.tags:
        return items
    wanted = as_labels(issue.tags)
    tagged = []
    for item in items:
        labels = run.labels[run.positions[item]]
        if not wanted.isdisjoint(map(str.casefold, (*labels.tags, labels.case_type or ""))):
            tagged.append(item)
    return tagged


def _has_pattern(failure: Failure, position: int, pattern: str) -> bool:
    """Whether a pattern is in the failure's own text, or in what a review says of it.

    The run's own text was searched when it was read, and a review's words came later.
    """
    if position in failure.patterns:
        return True
    if failure.note and failure.note.what_went_wrong:
        return is_matched(pattern, [failure.note.what_went_wrong])
    return False
