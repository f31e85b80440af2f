"""What is measured of each result. To add a measure, write a module and list it in AMOUNTS."""

from evalpages.model.measures import cost, latency, pass_rate, steps
from evalpages.model.measures.measure import Measure
from evalpages.model.run import RunFacts
from evalpages.model.settings import SuiteSettings

PASS_RATE = pass_rate.MEASURE

# What an attempt used up, in the order of a report's sections. Each is compared as a ratio.
AMOUNTS = (
    cost.MEASURE,
    latency.MEASURE,
    steps.MEASURE,
)

MEASURES = (PASS_RATE, *AMOUNTS)


def amounts_of(facts: RunFacts) -> tuple[Measure, ...]:
    """The amounts in the units that a run has them in."""
    if not facts.latency_unit_unknown:
        return AMOUNTS
    return tuple(latency.UNITLESS if each is latency.MEASURE else each for each in AMOUNTS)


def amount_margins(settings: SuiteSettings) -> dict[str, float]:
    """Each amount's margin by name, for the comparisons that the browser makes."""
    margins = {}
    for measure in AMOUNTS:
        margins[measure.name] = measure.margin_in(settings)
    return margins
