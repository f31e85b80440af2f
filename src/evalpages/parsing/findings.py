"""Every problem and warning of one file, collected so that its author can mend them at once."""

from collections.abc import Collection

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.run import Run
from evalpages.parsing import mixed_scores


class Findings:
    """What went wrong, or looked odd, while one file was converted."""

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
        """After each run: text among numbers is a problem only under the name of a score."""
        mixed = [name for name in self.not_numbers if name in self.score_names]
        for name in mixed_scores.set_aside(run, mixed, stated):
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
