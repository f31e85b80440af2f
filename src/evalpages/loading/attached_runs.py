"""Result files that another run attaches. They are not runs, and must not hide one."""

from collections import defaultdict
from pathlib import Path

from evalpages.loading.file_reading import FileReading
from evalpages.model.digest import RunDigest
from evalpages.model.errors import Problem
from evalpages.readers.registry import NATIVE
from evalpages.readers.source import matching_files


def attached_files(readings: dict[Path, FileReading], claimed: set[Path]) -> dict[Path, list[Path]]:
    """Each attached file that is no part of another's run, with the files that attach it.

    A run file stays a run, whoever names it.
    """
    attached = defaultdict(list)
    for path, reading in readings.items():
        for pattern in reading.attached_patterns:
            for file in matching_files(path, pattern):
                is_run_file = file in readings and readings[file].format == NATIVE
                if file not in claimed and not is_run_file:
                    attached[file].append(path)
    return attached


def hidden_runs(
    attached: dict[Path, list[Path]], readings: dict[Path, FileReading], claimed: set[Path]
) -> list[Problem]:
    """A problem for each attached file that has results of its own for the history's items.

    A test report that an agent wrote is about other items, and a run's raw output only repeats
    its outcomes. Neither hides a run.
    """
    doubtful = [path for path in attached if path in readings and readings[path].runs]
    if not doubtful:
        return []
    known_items: set[str] = set()
    for path, reading in readings.items():
        if path not in claimed and (path not in attached or reading.attached_patterns):
            for run in reading.runs:
                known_items.update(run.ids)
    problems = []
    for path in doubtful:
        owners = [run for owner in attached[path] for run in readings[owner].runs]
        if any(_is_another_run(run, owners, known_items) for run in readings[path].runs):
            cause = (
                f"is attached by {attached[path][0].name}, but holds other results for the same "
                "items. Take it out of those attachments; if it is no run, also list it under "
                "`ignore` in the settings"
            )
            problems.append(Problem(cause, str(path)))
    return problems


def _is_another_run(run: RunDigest, owners: list[RunDigest], known_items: set[str]) -> bool:
    is_of_known_items = 2 * len(known_items.intersection(run.ids)) > len(run.ids)
    return is_of_known_items and not any(_repeats(run, owner) for owner in owners)


def _repeats(run: RunDigest, owner: RunDigest) -> bool:
    """Whether the owner has each of the run's outcomes, and each score that both record."""
    positions = {item: position for position, item in enumerate(owner.ids)}
    for item, attempts in zip(run.ids, run.attempts, strict=True):
        if item not in positions or not set(attempts) <= set(owner.attempts[positions[item]]):
            return False
    for name in run.score_columns.keys() & owner.score_columns.keys():
        owners_scores = owner.values(f"score:{name}")
        for item, score in zip(run.ids, run.values(f"score:{name}"), strict=True):
            if score != owners_scores[positions[item]]:
                return False
    return True
