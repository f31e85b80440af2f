"""Whether a run is no worse than another, in words. site_template/js/no-worse.js is its twin."""

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.no_worse import NoWorse, no_worse
from evalpages.analysis.compare.pooling import Question, Unpooled
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.number_formats import dollars, trimmed
from evalpages.model.scores import ScoreMeasure
from evalpages.model.text import all_of
from evalpages.outputs.wording.phrases import Quote, listed

_DOUBTS = {
    "errors": "with its errors counted as failures, it may be worse by more than that",
    "coverage": "it measured too few of the same items",
    "grading": "the two were graded differently",
    "scale": "the two seem to have it on different scales",
}
_ITEMS = 1000  # one item's saving is often a fraction of a cent


def pooling_notes(question: Question, quote: Quote = str) -> list[str]:
    """Which runs each side stands for, where that is more than one, and why not more."""
    notes = []
    for runs in (question.base_runs, question.head_runs):
        if len(runs) > 1:
            names = listed([run.name for run in reversed(runs)], quote)
            notes.append(f"Pooled for {quote(runs[-1].facts.variant or '')}: {names}.")
    return notes + [unpooled_note(each, quote) for each in question.unpooled]


def unpooled_note(unpooled: Unpooled, quote: Quote = str) -> str:
    """Why a variant's pool stops at a run."""
    variant = quote(unpooled.run.facts.variant or "default")
    differences = quote(all_of(unpooled.differences))
    return f"Not pooled for {variant}: {quote(unpooled.run.name)}, which differs in {differences}."


def reply(comparison: Comparison, question: Question, quote: Quote = str) -> list[str]:
    """The answer and the saving; empty unless a margin is given or two variants are compared."""
    if question.margin is None and comparison.base.facts.variant == comparison.head.facts.variant:
        return []
    return [
        f"Good enough? {answer(no_worse(comparison, question.margin), quote)}",
        saving(comparison),
    ]


def answer(found: NoWorse, quote: Quote = str) -> str:
    """Yes, no or not shown, with the margin and what decides it."""
    what, size = "the pass rate", f"{trimmed(100 * found.margin)} points"
    if isinstance(found.measure, ScoreMeasure):
        what, size = f"the score {quote(found.measure.label)}", trimmed(found.margin, 4)
    if found.answer == "yes":
        return f"Yes: {what} is not worse by more than {size}."
    if found.answer == "no":
        return f"No: {what} is worse by more than {size}."
    if found.doubt == "direction":
        differs = f"{what} may differ by more than {size}"
        return f"Not shown: {differs}, and nothing says which way is better."
    if found.doubt == "sample":
        return f"Not shown: {what} is within {size}, but the two ran different items."
    if found.doubt:
        return (
            f"Not shown: {what} is within {size} on the shared items, but {_DOUBTS[found.doubt]}."
        )
    sentence = f"Not shown: {what} may be worse by more than {size}."
    if found.items_needed:
        sentence += (
            f" At this difference, about {found.items_needed:,} items would show that it is not."
        )
    return sentence


def saving(comparison: Comparison) -> str:
    """What the later one saves or adds, on the items that both have a cost for."""
    cost = comparison.ratios["cost"]
    if cost.mean_before is None or cost.mean_after is None:
        return "The costs cannot be compared: one is missing, or only estimated."
    change = cost.mean_after - cost.mean_before
    if abs(change) < EPSILON:
        return "The cost is the same."
    way = "less" if change < 0 else "more"
    share = f"{trimmed(100 * abs(change) / cost.mean_before, 1)}% " if cost.mean_before else ""
    each = f"{dollars(cost.mean_after)} an item against {dollars(cost.mean_before)}"
    in_bulk = f"{dollars(_ITEMS * abs(change))} {way} per {_ITEMS:,} items"
    return f"It costs {share}{way}: {each}, or {in_bulk}."
