"""Hints for reading a file, from the other runs of its suite.

One file can leave in doubt whether a `status` column is a verdict, whether a score of 1 is a pass
or a point, and whether a number is a grade. Files are read apart from each other, and the few that
need a hint are then read again with it.
"""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from evalpages.model.attempts import FAILED, PASSED, SCORED
from evalpages.model.digest import RunDigest
from evalpages.model.run import DEFAULT_SUITE, Run
from evalpages.model.scores import LONE_SCORE
from evalpages.model.settings import Settings
from evalpages.readers.table.apply import status_notice
from evalpages.readers.table.vocabulary import field_of, squeezed


class Hints(Struct, frozen=True):
    """The suites, of those in one file, for which each doubt is settled."""

    status_can_fail: tuple[str, ...] = ()
    """Where another run fails by the same status column, so that its `ok` is a pass."""
    scored_in_points: tuple[str, ...] = ()
    """Where another run scores above 1, so that a score of 1 is no pass."""
    graded: tuple[tuple[str, str], ...] = ()
    """Each suite with a score that is only shown here, and that another run marks as a grade."""


def needed(runs_by_file: Mapping[Path, list[RunDigest]]) -> dict[Path, Hints]:
    """The files to read again, each with its hints."""
    failing_columns = set()
    suites_in_points = set()
    grades = set()
    for runs in runs_by_file.values():
        for run in runs:
            if run.facts.status_column and _has_outcome(run, FAILED):
                failing_columns.add((run.suite, squeezed(run.facts.status_column)))
            lone = run.score_columns.get(LONE_SCORE)
            if lone and lone.highest > 1 and _has_outcome(run, SCORED):
                suites_in_points.add(run.suite)
            for name, column in run.score_columns.items():
                if column.stated.better != "neither":
                    grades.add((run.suite, name))

    hints = {}
    for path, runs in runs_by_file.items():
        can_fail = set()
        in_points = set()
        shown = set()
        for run in runs:
            label = run.facts.status_column or ""
            is_held_back = not _has_outcome(run, PASSED) and not _has_outcome(run, FAILED)
            if is_held_back and (run.suite, squeezed(label)) in failing_columns:
                can_fail.add(run.suite)
            only_passes = _has_outcome(run, PASSED) and not _has_outcome(run, FAILED)
            if only_passes and run.suite in suites_in_points:
                in_points.add(run.suite)
            for name, column in run.score_columns.items():
                if column.stated.better == "neither" and (run.suite, name) in grades:
                    shown.add((run.suite, name))
        if can_fail or in_points or shown:
            hints[path] = Hints(
                tuple(sorted(can_fail)), tuple(sorted(in_points)), tuple(sorted(shown))
            )
    return hints


def apply(run: Run, hints: Hints, settings: Settings) -> None:
    """Settle a completed run's doubts, before it is graded."""
    if run.suite in hints.scored_in_points:
        scores = {result.score for result in run.results if result.score is not None}
        run.scores_are_points = run.scores_are_points or scores == {1}
    for suite, name in hints.graded:
        # Only a table keeps such a number as metadata too. A run file's `neither` is no doubt.
        if suite == run.suite and any(name in result.metadata for result in run.results):
            run.scores = {each: run.scores[each] for each in run.scores if each != name}
    label = run.status_column
    if label and (run.suite in hints.status_can_fail or _is_chosen(label, run, settings)):
        run.remove_notice(status_notice(label))
        for result in run.results:
            if result.passed is None and result.metadata.get(label) == "ok":
                result.passed = True
                del result.metadata[label]


def _has_outcome(run: RunDigest, letter: str) -> bool:
    return any(letter in attempts for attempts in run.attempts)


def _is_chosen(label: str, run: Run, settings: Settings) -> bool:
    """Whether the settings name this column as the verdict, which a stored run may predate."""
    choices = settings.suite(run.suite or DEFAULT_SUITE).columns | settings.column_flags
    for key, chosen in choices.items():
        if field_of(key) == "passed" and squeezed(chosen) == squeezed(label):
            return True
    return False
