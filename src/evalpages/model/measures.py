"""Measures: the pass rate, and the amounts that an attempt uses up. Scores are in `scores`."""

from collections.abc import Callable
from operator import attrgetter
from typing import Literal, Self

from msgspec import Struct, structs

from evalpages.model.number_formats import amount, dollars, percent, seconds
from evalpages.model.run import Result, RunFacts
from evalpages.model.settings import Price, SuiteSettings

# The fields of `analysis.summary.Spread` that a measure may show.
Statistic = Literal["mean", "median", "p95", "highest", "lowest", "highest_item", "lowest_item"]


class Unit(Struct, frozen=True, kw_only=True):
    """How a measure's values are written."""

    text: Callable[[float | None], str] = amount
    prefix: str = ""
    """What goes before a bare number, as on an axis."""
    suffix: str = ""
    is_whole: bool = False
    """One attempt's value is a count."""


class Scale(Struct, frozen=True):
    """The values that a measure can take. None is an open end."""

    lowest: float | None
    highest: float | None


class Measure(Struct, frozen=True, eq=False, kw_only=True):
    """A number that a result may have, with all that outputs need to show and compare it.

    There are three kinds: `PASS_RATE`; the `AMOUNTS` that an attempt uses up, such as cost; and
    named scores, which `scores.score_measure` makes for each run. An item's value is the mean over
    its attempts. Tiles, sections, trends and columns are all drawn from these fields, so a new
    amount needs only its definition and a place in `AMOUNTS`.
    """

    name: str
    """The key in digests and in JSON, and the anchor of its section."""
    label: str
    """What it is called at the start of a sentence."""
    value_of: Callable[[Result], float | None]
    """Takes it from a result; None where that did not record it."""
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
    """The figures that its section shows, each with its label."""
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
        """The ways to read it: itself or, if its direction is unknown, itself each way round."""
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


PASS_RATE = Measure(
    name="success",
    label="Pass rate",
    value_of=attrgetter("passed"),
    unit=Unit(text=percent),
    scale=Scale(0, 1),
    direction="higher",
    margin="margin",
    test="paired",
    is_gated=True,
)


LATENCY = Measure(
    name="latency",
    label="Latency",
    value_of=attrgetter("latency_s"),
    unit=Unit(text=seconds, suffix=" s"),
    margin="thresholds.latency_margin",
    column="latency_s",
    how_to_record="To see it, time each answer (latency_s).",
    figures=(
        ("Average", "mean"),
        ("Median", "median"),
        ("95th percentile", "p95"),
        ("Slowest", "highest"),
        ("Fastest", "lowest"),
    ),
    json_keys=(("mean_s", "mean"), ("slowest", "highest_item"), ("fastest", "lowest_item")),
)

# For a run whose file does not say whether its numbers are seconds or milliseconds.
UNITLESS_LATENCY = structs.replace(
    LATENCY,
    unit=Unit(text=amount),
    column="latency",
    json_keys=(("mean_without_unit", "mean"), *LATENCY.json_keys[1:]),
)


STEPS = Measure(
    name="steps",
    label="Steps",
    value_of=attrgetter("steps"),
    unit=Unit(is_whole=True),
    margin="thresholds.steps_margin",
    how_to_record="To see them, count each answer's steps (steps, step_limit).",
)


# Prices are in dollars per million tokens.
MILLION = 1_000_000
# A result's counts of tokens, in the order that `cost_of` takes them.
TOKEN_FIELDS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
# Far below a cent, and enough to drop the noise of floating point.
_DECIMALS = 10

COST = Measure(
    name="cost",
    label="Cost",
    value_of=attrgetter("cost_usd"),
    unit=Unit(text=dollars, prefix="$"),
    margin="thresholds.cost_margin",
    column="cost_usd",
    how_to_record="To see it, give each answer's cost (cost_usd), or its tokens and model.",
    figures=(("Average per item", "mean"), ("Most expensive", "highest")),
    json_keys=(("mean_usd", "mean"), ("most_expensive", "highest_item")),
)


def cost_of(
    price: Price, given: float, written: float, cache_read: float = 0, cache_write: float = 0
) -> float:
    """What tokens cost. `given` includes cached ones, which cost as input if they have no price."""
    read_price = price.input if price.cache_read is None else price.cache_read
    write_price = price.input if price.cache_write is None else price.cache_write
    uncached = max(0, given - cache_read - cache_write)
    total = (
        uncached * price.input
        + written * price.output
        + cache_read * read_price
        + cache_write * write_price
    )
    return round(total / MILLION, _DECIMALS)


# What an attempt used up, in the order of a report's sections. Each is compared as a ratio.
AMOUNTS = (COST, LATENCY, STEPS)

MEASURES = (PASS_RATE, *AMOUNTS)


def amounts_of(facts: RunFacts) -> tuple[Measure, ...]:
    """The amounts in the units that a run has them in."""
    if not facts.latency_unit_unknown:
        return AMOUNTS
    return tuple(UNITLESS_LATENCY if each is LATENCY else each for each in AMOUNTS)


def amount_margins(settings: SuiteSettings) -> dict[str, float]:
    """Each amount's margin by name, for the comparisons that the browser makes."""
    margins = {}
    for measure in AMOUNTS:
        margins[measure.name] = measure.margin_in(settings)
    return margins
