"""What a reader has to say about a file, beside its runs. It yields these as it yields runs."""

import glob
import re
from collections.abc import Generator, Iterator
from typing import Any, TypeVar

from msgspec import Struct

T = TypeVar("T")

# One folder's name: no path, nothing hidden, and no longer than file systems allow.
FOLDER_NAME = re.compile(r"\w[^/\\:\0]{0,200}")


class FileWarning(Struct, frozen=True):
    """A sentence that every command prints."""

    text: str


class Explanation(Struct, frozen=True):
    """A line on how the file was read, which `validate` prints."""

    text: str


class Claim(Struct, frozen=True):
    """Other files that are part of this one's run, and no runs. It holds even if reading fails."""

    pattern: str
    """A glob, from the file's folder."""


class RunColumn(Struct, frozen=True):
    """A remark that the file is a table which names its runs, so their ids hold those names."""


Remark = FileWarning | Explanation | Claim | RunColumn
Output = Iterator[dict[str, Any] | Remark]
"""What a reader yields: runs, as mappings with the keys of a run file, and remarks."""
Remarking = Generator[Remark, None, T]
"""A step of a reader that yields remarks and returns a value: `value = yield from step()`."""


def claim_folder(*names: object) -> list[Claim]:
    """A claim to all that is in a folder below. Its names come from a file, so they are checked."""
    parts = []
    for name in names:
        if not isinstance(name, str) or not FOLDER_NAME.fullmatch(name):
            return []
        parts.append(glob.escape(name))
    return [Claim("/".join([*parts, "**/*"]))]


class Remarks(Struct):
    """All that was said while one file was read, sorted by kind.

    A reader yields each `FileWarning`, `Explanation` and `Claim` among its runs. The registry keeps
    them here, so that they outlive a reader that fails, and loading passes them on.
    """

    warnings: list[str] = []
    explanations: list[str] = []
    claimed_patterns: list[str] = []
    has_run_column: bool = False
    has_asked_plugins: bool = False
    """Other people's readers had a say, so a change in them renews the cache."""

    def add(self, remark: Remark) -> None:
        """Keep a remark with those of its kind."""
        if isinstance(remark, Claim):
            self.claimed_patterns.append(remark.pattern)
        elif isinstance(remark, FileWarning):
            self.warnings.append(remark.text)
        elif isinstance(remark, Explanation):
            self.explanations.append(remark.text)
        else:
            self.has_run_column = True
