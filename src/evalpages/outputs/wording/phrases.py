"""Parts of sentences that all outputs share: lists of names, subjects, and the sizes of changes."""

from collections.abc import Callable
from math import floor, log10

from evalpages.analysis.compare.change import Change
from evalpages.analysis.stats.paired import Paired
from evalpages.analysis.stats.ratio import Ratio
from evalpages.model.attempts import PASSED, item_outcome
from evalpages.model.measures import Measure
from evalpages.model.number_formats import fixed, p_text, percent, points, trimmed
from evalpages.model.scores import LONE_SCORE, ScoreMeasure
from evalpages.model.text import first_few

Quote = Callable[[str], str]
"""A function that makes text from a run safe for the output at hand, such as `code`.

Every sentence passes such text through its `quote`. Pages escape whole sentences, so they leave it
as `str`.
"""

_NAMED_ITEMS = 3  # enough to recognise the kind; the page lists the rest
_MOST_DIGITS = 6  # a smaller change is a rounding error
_POINTS = " points"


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


def mixed_remark(attempts: str) -> str:
    """What follows the id of an item that passed only some attempts; empty for any other."""
    if item_outcome(attempts) != "mixed":
        return ""
    return f" (mixed: {attempts.count(PASSED)} of {len(attempts)} attempts passed)"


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


def paired_change(test: Paired, margin: float) -> str:
    """A change in pass rate: "-5.0 points (-9.1 to -1.2), p = 0.010"; empty with no shared item."""
    if test.diff is None or test.lo is None or test.hi is None or test.p is None:
        return ""
    span = f"{points(test.lo, margin)} to {points(test.hi, margin)}"
    return f"{points(test.diff)} points ({span}), {p_text(test.p)}"


def ratio_change(ratio: Ratio) -> str:
    """A change in an amount: "+25.0% (+18.2 to +31.9%)"; empty when there is no ratio."""
    if ratio.ratio is None:
        return ""
    change = f"{points(ratio.ratio - 1)}%"
    if ratio.lo is None or ratio.hi is None:
        return change
    lo = points(ratio.lo - 1, ratio.margin)
    hi = points(ratio.hi - 1, ratio.margin)
    return f"{change} ({lo} to {hi}%)"


def brief_change(test: Paired | Ratio) -> str:
    """The size alone, such as "-5.0 points" or "+25.0%"; empty when there is none."""
    if isinstance(test, Paired) and test.diff is not None:
        return f"{points(test.diff)} points"
    if isinstance(test, Ratio) and test.ratio is not None:
        return f"{points(test.ratio - 1)}%"
    return ""


def signed(measure: Measure, change: float) -> str:
    """A change in a score with its sign, unless it is too small to show."""
    text = magnitude(measure, change)
    if text == magnitude(measure, 0):
        return text
    return f"-{text}" if change < 0 else f"+{text}"


def magnitude(measure: Measure, change: float) -> str:
    """The size of a change in a score, with the digits that show it not to be zero."""
    if measure.unit.text is percent:  # "5%" could mean a twentieth of what it was
        return points(abs(change)).lstrip("+") + _POINTS
    text = measure.text(abs(change))
    if change and not text.strip("0."):
        digits = max(1, min(_MOST_DIGITS, -floor(log10(abs(change)))))  # down to its first figure
        text = fixed(abs(change), digits).rstrip("0")
    if not text.strip("0."):
        return measure.text(0)
    return text


def score_change(change: Change) -> str:
    """A change in a score: "-0.19 (-0.27 to -0.12), p < 0.001". A gated score's p is adjusted."""
    measure = change.measure
    test = change.test
    span = f"{signed(measure, test.lo or 0)} to {signed(measure, test.hi or 0)}"
    span = span.replace(_POINTS, "")
    p = test.p if change.p_adjusted is None else change.p_adjusted
    return f"{signed(measure, test.diff or 0)} ({span}), {p_text(p or 0)}"
