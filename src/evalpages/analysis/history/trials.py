"""A run on trial in its line, and the falls that the trial finds."""

from collections.abc import Sequence

from msgspec import Struct

from evalpages.analysis.history.stops import Stop
from evalpages.analysis.slices import Slice
from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure
from evalpages.model.settings import SuiteSettings


class Trial(Struct, kw_only=True):
    """A run, and what its line knows of it before any measure is tested."""

    run: RunDigest
    settings: SuiteSettings
    baseline: RunDigest | None
    earlier: Sequence[RunDigest]
    """The latest runs that were not stopped."""
    crashed: list[str] = []
    """As in `Coverage`, like the other facts of the same name."""
    crashed_twice: list[str] = []
    edited: list[str] = []
    critical: list[str] = []
    scores: int
    """How many gated scores the run has."""
    has_rate: bool
    is_partial: bool = False
    is_fresh: bool
    is_sampled: bool = False

    def unmeasured(self, measure: Measure, items: list[str]) -> list[str]:
        """Those of the items that the run has no value for."""
        return [item for item in items if self.run.value_at(measure.name, item) is None]


class Fall(Struct, kw_only=True):
    """A drop in one measure, as one run shows it. Its means are in the measure's own units."""

    measure: Measure
    items: list[str]
    """Those that fell furthest and were not flaky."""
    stop: Stop | None = None
    """None for a drop that may be noise, or lies in a slice."""
    unmeasured: list[str] = []
    """Those of the items that this run has no value for."""
    usual: float | None = None
    now: float | None = None
    p: float | None = None
    """None when the run is stopped for an earlier run's drop."""
    slices: list[Slice] = []
    is_critical: bool = False
    is_relapse: bool = False
    """Its critical items held an earlier stop, and had recovered."""

    @property
    def is_for_errors(self) -> bool:
        """Whether it is stopped only because errors took the place of many passes."""
        return self.stop is not None and self.stop.cause == "errors" and self.p is None
