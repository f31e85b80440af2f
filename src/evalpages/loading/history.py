"""What reading a runs folder gives: its runs, and an account of every file in it."""

from pathlib import Path

from msgspec import Struct

from evalpages.loading.file_reading import FileReading
from evalpages.loading.ids_and_order.side_by_side import LineName
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.failure import KnownIssue
from evalpages.model.number_formats import count
from evalpages.model.text import first_few

FILES_NAMED = 20  # a longer list would bury the other warnings


class History(Struct):
    """The runs of a folder, oldest first, and what became of each of its files."""

    runs: list[RunDigest] = []
    problems: list[Problem] = []
    order_problems: list[Problem] = []
    """The files whose runs have no known place. They stop `check`, and not a build."""
    split_lines: set[LineName] = set()
    """The lines in which each model has become a variant."""
    warnings: list[str] = []
    readings: dict[Path, FileReading] = {}
    passed_over: list[Path] = []
    """Files that are no results in any format, such as a README."""
    backups: list[Path] = []
    claimed: set[Path] = set()
    """Files that are part of another file's run."""
    forms: dict[Path, str] = {}
    """The forms that apply to the results beside them, each with its kind."""
    masked: dict[Path, dict[str, int]] = {}
    review_files: dict[str, Path] = {}
    """By the id of the run that each reviews."""
    known_issues: list[KnownIssue] = []
    is_empty: bool = False
    is_half_added: bool = False
    """An `add` has not finished, so nothing says which runs are missing."""
    cache_keys: set[str] = set()

    def raise_problems(self) -> None:
        """Stop with every problem at once, if there is any."""
        if self.problems:
            raise EvalpagesError(*self.problems)

    def all_warnings(self) -> list[str]:
        """Those about the files, and those about the order of their runs."""
        return [*self.file_warnings(), *map(str, self.order_problems[:FILES_NAMED])]

    def file_warnings(self) -> list[str]:
        """The warnings, and one more for each kind of file that was passed over."""
        warnings = list(self.warnings)
        if self.passed_over:
            warnings.append(f"passed over, as not results: {_listed(self.passed_over)}")
        if self.backups:
            warnings.append(f"passed over, as backups of other files: {_listed(self.backups)}")
        return warnings

    def masking_report(self) -> list[str]:
        """How many secrets were masked, and in which files and fields."""
        total = 0
        places = []
        for path, counts in self.masked.items():
            total += sum(counts.values())
            fields = [f"{field} ({number:,})" for field, number in sorted(counts.items())]
            places.append(f"  in {path}: {', '.join(fields)}")
        if total == 0:
            return []
        return [f"Masked {count(total, 'secret')}", *places]


def _listed(paths: list[Path]) -> str:
    return first_few(list(map(str, paths)), FILES_NAMED)
