"""What the rules may look at, worked out once for all of them."""

from functools import cached_property
from typing import TYPE_CHECKING

from evalpages.analysis.causes import Causes
from evalpages.analysis.comparison import Comparison
from evalpages.analysis.entry import Entry
from evalpages.analysis.item_history import ItemHistory
from evalpages.analysis.judge_checks import JudgeChecks, check_judge
from evalpages.analysis.named_items import named_items
from evalpages.model.attempts import ERRORED, pass_share

if TYPE_CHECKING:
    from evalpages.analysis.gate.trend import Drop


class Evidence:
    """One run and its footing. Each part is computed when first asked for."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.run = entry.run
        self.footing = entry.footing
        self.success = entry.summary.success
        self.settings = entry.line.settings
        self.thresholds = self.settings.thresholds

    @cached_property
    def comparison(self) -> Comparison | None:
        """With the baseline, if there is one."""
        return self.entry.against_baseline()

    @cached_property
    def is_worse(self) -> bool:
        """Whether the pass rate is worse than the baseline's. Edited items cannot hide that."""
        comparison = self.comparison
        if comparison is None:
            return False
        if comparison.test.verdict == "worse":
            return True
        if comparison.is_unpaired or not comparison.edited:
            return False
        return Causes(comparison).unedited_test().verdict == "worse"

    @cached_property
    def judge(self) -> JudgeChecks:
        """The checks of the judge that the run has the data for."""
        return check_judge(self.run, self.thresholds)

    @cached_property
    def open_drops(self) -> "list[Drop]":
        """The earlier levels that the line is still below, the oldest of each measure first."""
        drops = []
        for name, length in self.footing.trend_lengths.items():
            drops += self.entry.record.trends[name].open_drops(length)
        return drops

    @cached_property
    def critical(self) -> list[str]:
        """The run's critical items."""
        return named_items(self.run, self.settings.critical)

    @cached_property
    def yardstick_critical(self) -> set[str]:
        """The yardstick's critical items whose failure nobody has accepted."""
        yardstick = self.footing.yardstick
        if yardstick is None:
            return set()
        critical = set(named_items(yardstick.run, self.settings.critical))
        return critical.difference(self.settings.accepted_failures)

    @property
    def position(self) -> int:
        """This run's place in the histories of `watched`."""
        return self.entry.position if self.footing.is_partial else self.footing.full_position

    @cached_property
    def watched(self) -> dict[str, ItemHistory]:
        """The history of each critical item whose failure nobody has accepted."""
        entry = self.entry
        history_of = entry.line.history if self.footing.is_partial else entry.record.history
        accepted = set(self.settings.accepted_failures)
        return {item: history_of(item) for item in self.critical if item not in accepted}

    def pass_share(self, item: str) -> float | None:
        """The share of the item's graded attempts that passed."""
        return pass_share(self.run.attempts_at(item))

    def failed_items(self) -> list[str]:
        """The items with a failed attempt."""
        return [item for item in self.run.failures if self.pass_share(item) is not None]

    def errored_items(self) -> list[str]:
        """The items with an attempt that errored."""
        rows = zip(self.run.ids, self.run.attempts, strict=True)
        return [item for item, attempts in rows if ERRORED in attempts]
