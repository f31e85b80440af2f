"""Parts of sentences that the rules and the outputs share."""

from collections.abc import Callable

from evalpages.model.measures import Measure
from evalpages.model.number_formats import points, trimmed
from evalpages.model.scores import LONE_SCORE, ScoreMeasure
from evalpages.model.text import first_few
from evalpages.outputs.wording.change_words import magnitude

Quote = Callable[[str], str]
"""Makes text from a run safe for the output at hand."""

_NAMED_ITEMS = 3  # enough to recognise the kind; the page lists the rest


def capitalised(clause: str) -> str:
    """A clause as the start of a sentence. Unlike `str.capitalize`, it keeps the names in it."""
    return clause[:1].upper() + clause[1:]


def continued(opening: str, sentence: str) -> str:
    """A sentence of ours after an opening and a colon."""
    return f"{opening}: {sentence[:1].lower()}{sentence[1:]}"


def listed(items: list[str], quote: Quote = str) -> str:
    """The first few names, and how many more there are."""
    return first_few(items, _NAMED_ITEMS, quote)


def items_are(items: list[str], quote: Quote) -> str:
    """The start of a sentence about them: "Item a is" or "Items a, b are"."""
    if len(items) == 1:
        return f"Item {listed(items, quote)} is"
    return f"Items {listed(items, quote)} are"


def target_text(target: float | None) -> str:
    """A target as it was set, such as 90% or 92.5%."""
    return f"{trimmed(100 * (target or 0))}%"


def subject(measure: Measure, quote: Quote = str) -> str:
    """The start of a sentence about the pass rate or a score."""
    if isinstance(measure, ScoreMeasure) and measure.label != LONE_SCORE:
        return f"The score {quote(measure.label)}"
    return f"The {measure.noun}"


def shift_sentence(
    measure: Measure, kind: str, size: float, first_run: str, quote: Quote = str
) -> str:
    """A shift or drift, with its size and the run where it began."""
    moved = f"{points(abs(size)).lstrip('+')} points"
    if isinstance(measure, ScoreMeasure):
        moved = f"by {magnitude(measure, size)}"
    way = "fell" if size < 0 else "rose"
    start = subject(measure, quote)
    if kind == "step":
        return f"{start} {way} {moved}, starting at run {quote(first_run)}."
    return f"{start} slowly {way} {moved}, starting at about run {quote(first_run)}."
