"""The share of graded attempts that passed."""

from operator import attrgetter

from evalpages.model.measures.measure import Measure, Scale, Unit
from evalpages.model.number_formats import percent

MEASURE = Measure(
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
