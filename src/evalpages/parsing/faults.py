"""Every problem and warning of one file, collected so that its author can mend them at once."""

from collections.abc import Collection

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.run import Result, Run


class Faults:
    """The problems and warnings met while one file is converted.

    Whatever checks a value adds to this and carries on, and `raise_problems` then raises them all
    as one error.
    """

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.warnings: dict[str, str] = {}  # by key, so that one typo in every row warns once
        self.score_names: set[str] = set()
        self.not_numbers: dict[str, tuple[str, str]] = {}
        """For each name under `scores`, the first place where it is no number, and what it is."""

    def add(self, where: str, cause: str) -> None:
        """Note a problem. Raises once there are more than anybody would read."""
        self.problems.append(Problem(cause, where=where))
        if len(self.problems) >= limits.PROBLEMS_PER_FILE:
            stop = Problem(f"stopped checking after {len(self.problems)} problems")
            raise EvalpagesError(*self.problems, stop)

    def settle_mixed_scores(self, run: Run, stated: Collection[str] = ()) -> None:
        """Settle, once a run is read, the names under `scores` that have both numbers and text.

        The text is a problem only under the name of a score. Any other such name becomes metadata.
        """
        mixed = [name for name in self.not_numbers if name in self.score_names]
        for name in _set_aside_mixed(run, mixed, stated):
            where, shown = self.not_numbers.pop(name)
            self.warnings[f"scores.{name}"] = (
                f"{where} is {shown} and no number, so all of scores.{name} is kept as metadata"
            )

    def raise_problems(self) -> None:
        """Raise one error with every problem so far, if there is any."""
        for name, (where, shown) in self.not_numbers.items():
            if name in self.score_names:
                self.problems.append(Problem(f"must be a number, not {shown}", where=where))
        if self.problems:
            raise EvalpagesError(*self.problems)


def _set_aside_mixed(run: Run, mixed: Collection[str], stated: Collection[str]) -> list[str]:
    """Move to the metadata those of the `mixed` names that are no scores, and return them.

    Their numbers go too, since a mean of only those might leave out the worst results.
    `stated` are the names that the settings call scores.
    """
    if not mixed or _lives_on_scores(run):
        return []
    names = [name for name in mixed if name not in stated and name not in run.scores]
    for result in run.results:
        for name in names:
            if name in result.scores:
                _move_to_metadata(result, name)
    return names


def _lives_on_scores(run: Run) -> bool:
    """Whether nothing else grades the run, and text under `scores` is the exception."""
    for result in run.results:
        if result.passed is not None or result.score is not None or result.criteria:
            return False
    return not all("scores" in result.metadata for result in run.results)


def _move_to_metadata(result: Result, name: str) -> None:
    value = result.scores.pop(name)
    reason = result.score_reasons.pop(name, None)
    entry = {"value": value, "reason": reason} if reason else value
    kept = result.metadata.get("scores", {})
    if isinstance(kept, dict):
        result.metadata["scores"] = {name: entry} | kept
    else:
        result.metadata[f"scores.{name}"] = entry
