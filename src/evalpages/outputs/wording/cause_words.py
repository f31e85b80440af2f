"""Why a number moved, in words. site_template/js/causes.js says the same in the browser."""

from evalpages.analysis.compare.causes import Causes, is_grading_changed, splits
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.history.set_up_changes import OF_THE_SYSTEM, changed_parts
from evalpages.model.measures.score import ScoreMeasure
from evalpages.model.name_lists import all_of
from evalpages.model.number_formats import count, points
from evalpages.outputs.wording.change_words import signed
from evalpages.outputs.wording.phrases import Quote

NAMES = {"system": "The system", "grading": "The grading", "dataset": "The dataset"}
MEANINGS = {
    "system": "another answer",
    "grading": "same answer, another grade",
    "dataset": "item edited",
}
_KINDS = {"system": "item", "grading": "regraded item", "dataset": "edited item"}
_MOST_SPLITS = 3  # a rubric's criteria mostly tell one story
_REAL = ("better", "slightly_better", "worse", "slightly_worse")


def shown_splits(comparison: Comparison) -> list[Causes]:
    """The pass rate's split, and those of the scores that it matters most for."""
    return splits(comparison)[:_MOST_SPLITS]


def size(causes: Causes, change: float) -> str:
    """A signed change, in points or in the score's own units."""
    if isinstance(causes.measure, ScoreMeasure):
        return signed(causes.measure, change)
    return points(change)


def sentence(causes: Causes, quote: Quote = str) -> str:
    """The change and each part of it."""
    total = size(causes, sum(part.share for part in causes.parts.values()))
    start = f"The pass rate moved {total} points"
    if isinstance(causes.measure, ScoreMeasure):
        start = f"The score {quote(causes.measure.label)} moved {total}"
    shares = []
    for cause, part in causes.parts.items():
        items = len(part.worse) + len(part.better)
        if items:
            whose = NAMES[cause].lower()
            shares.append(
                f"{size(causes, part.share)} from {whose} ({count(items, _KINDS[cause])})"
            )
    if not causes.parts["system"].worse and not causes.parts["system"].better:
        shares.append("nothing from the system")
    return f"{start}: {all_of(shares)}."


def sentences(comparison: Comparison, quote: Quote = str) -> list[str]:
    """One for each split that is shown."""
    return [sentence(causes, quote) for causes in shown_splits(comparison)]


def qualified(comparison: Comparison, verdict: str) -> str:
    """A verdict's words, which never say "better" alone where the grading is not what it was."""
    if not verdict.startswith(("Better", "Slightly better")) or not is_grading_changed(comparison):
        return verdict
    stop = "." if verdict.endswith(".") else ""
    return f"{verdict.removesuffix('.')}, though the grading changed{stop}"


def leading(comparison: Comparison, quote: Quote = str) -> list[str]:
    """For the first screen: the cause of a change that is real, or that may hide another."""
    verdicts = [comparison.test.verdict]
    verdicts += [change.test.verdict for change in comparison.gated_scores]
    is_real = any(verdict in _REAL for verdict in verdicts)
    found = []
    if is_real or comparison.edited or is_grading_changed(comparison):
        found += sentences(comparison, quote)[:1]
    if not is_real:
        return found
    parts = [part for part in changed_parts(comparison) if part in OF_THE_SYSTEM]
    if parts:
        found.append(f"The {all_of(parts)} changed between the two runs.")
    return found
