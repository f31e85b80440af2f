"""What a measure states about itself, so that every output can treat all measures alike."""

from collections.abc import Callable
from operator import attrgetter
from typing import Literal, Self

from msgspec import Struct, structs

from evalpages.model.number_formats import amount
from evalpages.model.run import Result
from evalpages.model.settings import SuiteSettings

# The fields of `analysis.summary.Spread` that a measure may show.
Statistic = Literal["mean", "median", "p95", "highest", "lowest", "highest_item", "lowest_item"]


class Unit(Struct, frozen=True, kw_only=True):
    """How a measure's values are written."""

    text: Callable[[float | None], str] = amount
    prefix: str = ""
    """Goes before a bare number, as on an axis."""
    suffix: str = ""
    is_whole: bool = False
    """One attempt's value is a count."""


class Scale(Struct, frozen=True):
    """The values that a measure can take. None is an open end."""

    lowest: float | None
    highest: float | None


class Measure(Struct, frozen=True, eq=False, kw_only=True):
    """A number that a result may have. An item's value is the mean over its attempts."""

    name: str
    """The key in digests and in JSON, and the anchor of its section."""
    label: str
    """As at the start of a sentence."""
    value_of: Callable[[Result], float | None]
    unit: Unit = Unit()
    scale: Scale = Scale(0, None)
    direction: Literal["higher", "lower"] = "lower"
    """Which way is better."""
    margin: float | str
    """The smallest change that matters, or the name of the setting that holds it."""
    test: Literal["paired", "ratio"] = "ratio"
    """`paired` tests the items' differences on a scale of 0 to 1; `ratio` tests the totals."""
    column: str | None = None
    """Its heading in a spreadsheet, where the name would not say the unit."""
    how_to_record: str = ""
    """Advice for a run that lacks it."""
    figures: tuple[tuple[str, Statistic], ...] = (
        ("Average", "mean"),
        ("Median", "median"),
        ("Most", "highest"),
    )
    """The labels of what its section shows."""
    json_keys: tuple[tuple[str, Statistic], ...] = (("mean", "mean"),)
    """The keys of its object in a report's JSON."""
    is_gated: bool = False
    """The gate judges it against each item's record."""
    has_direction: bool = True
    """False for a number that says nothing of quality, which only goes up or down."""
    is_direction_unknown: bool = False
    """One way is better, and nobody has said which. `direction` is then only a reading."""

    @property
    def key(self) -> str:
        """What a line's record keeps it under: its name, and its reading if it has two."""
        return f"if {self.direction}: {self.name}" if self.is_direction_unknown else self.name

    @property
    def readings(self) -> tuple[Self, ...]:
        """Itself or, if its direction is unknown, itself each way round."""
        if not self.is_direction_unknown:
            return (self,)
        return structs.replace(self, direction="higher"), structs.replace(self, direction="lower")

    @property
    def noun(self) -> str:
        """The label as in the middle of a sentence."""
        return self.label[0].lower() + self.label[1:]

    @property
    def width(self) -> float:
        """The length of the scale of the pass rate or a score."""
        assert self.scale.lowest is not None and self.scale.highest is not None
        return self.scale.highest - self.scale.lowest

    @property
    def higher_is_better(self) -> bool:
        """Whether a rise is a gain."""
        return self.direction == "higher"

    def text(self, value: float | None) -> str:
        """A value with its unit, or "not recorded"."""
        return self.unit.text(value)

    def margin_in(self, settings: SuiteSettings) -> float:
        """The margin that holds for a suite."""
        if isinstance(self.margin, str):
            return float(attrgetter(self.margin)(settings))
        return self.margin
