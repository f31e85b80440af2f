"""What a section holds: plain blocks, which each writer lays out in its own way.

A string is a sentence, and an empty one is skipped.
"""

from collections.abc import Sequence

from msgspec import Struct

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.report import FailedItem
from evalpages.outputs.wording.comparison_words import RatioRow
from evalpages.outputs.wording.measure_words import Figure
from evalpages.outputs.wording.report_comparisons import Shown
from evalpages.outputs.wording.step_words import Step


class Names(Struct):
    """A labelled list, such as of items. An empty one is skipped."""

    label: str
    names: list[str]


class Table(Struct):
    """Rows of cells. One without rows is skipped."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    line: str
    """A row as one line, for where there are no tables: a pattern for `str.format`."""
    most_lines: int | None = None


class Command(Struct):
    """A command to paste, after the words that lead to it."""

    invitation: str
    command: str


class Compared(Struct):
    """What two runs' comparison found."""

    comparison: Comparison
    findings: list[str]
    """How many items changed, and whether that is more than noise."""
    figures: str
    caveats: list[str]
    causes: list[str]
    scores: Table
    amounts: list[RatioRow]


class Against(Struct):
    """A comparison within a report, and what its base is to the run."""

    shown: Shown
    found: Compared


Block = str | Figure | Names | Table | Command | Compared | Against | FailedItem | Step
