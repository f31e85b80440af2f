"""In which units are cost and latency, and which mark stands before the decimals?"""

import re

from evalpages.model.errors import EvalpagesError, Problem
from evalpages.parsing import values
from evalpages.readers.table import vocabulary
from evalpages.readers.table.cell_reading import OWN_UNIT, UNDER_A_CENT
from evalpages.readers.table.infer.draft import PlanDraft
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.vocabulary import squeezed

# Numbers whose mark cannot be one between thousands: `0,123`, `1234,567`, `1,5` and `1.234,5`.
_DECIMAL_COMMA = re.compile(r"(^|[^\d.,])(0,\d|\d{4,},\d)|\d,(\d{1,2}|\d{4,})(?!\d)|\.\d{3},\d")
_DECIMAL_POINT = re.compile(r"(^|[^\d.,])(0\.\d|\d{4,}\.\d)|\d\.(\d{1,2}|\d{4,})(?!\d)|,\d{3}\.\d")


def take_units(draft: PlanDraft) -> None:
    """Settle the units of cost and latency, and the decimal mark."""
    table = draft.table
    plan = draft.plan
    for field in ("cost_usd", "judge_cost_usd"):
        label = plan.label(field)
        if not set(label).isdisjoint("€£¥₹"):  # we have no exchange rates
            advice = f"convert it, or leave it out with {how_to_choose(field, 'none')}"
            cause = f"costs must be in US dollars; {advice}"
            raise EvalpagesError(Problem(cause, where=f"column {label}"))
        if label and "cents" in squeezed(label + plan.stated.get(field, "")):
            plan.fields_in_cents.append(field)
    cost_words = values.key_of(plan.label("cost_usd")).split("_")
    plan.is_cost_estimated = not vocabulary.ESTIMATES.isdisjoint(cost_words)

    label = plan.label("latency_s")
    if label:
        key = plan.stated.get("latency_s", "")
        plan.latency_unit = vocabulary.time_unit(label) or vocabulary.time_unit(key)
        typed = [cell for cell in table.filled(label) if isinstance(cell, str)]
        if not plan.latency_unit and any(OWN_UNIT.search(cell.strip()) for cell in typed):
            plan.latency_unit = "seconds"  # cells such as `850ms` are turned into these

    labels = [*plan.criteria, *(score.label for score in plan.scores if score.is_graded)]
    labels += plan.labels("score", "cost_usd", "latency_s", "judge_cost_usd")
    numbers: set[str] = set()
    for label in labels:
        numbers.update(cell for cell in table.cells(label) if isinstance(cell, str))
    text = "\n".join(numbers - {UNDER_A_CENT})  # our spelling, and not the file's
    shows_comma = _DECIMAL_COMMA.search(text) is not None
    if shows_comma != (_DECIMAL_POINT.search(text) is not None):
        plan.decimal_mark = "," if shows_comma else "."
