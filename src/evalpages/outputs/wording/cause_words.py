"""Why a number moved, in words. site_template/js/causes.js says the same in the browser."""

from typing import NamedTuple

from evalpages.analysis.compare.causes import Causes, ChangeCause, is_grading_changed, splits
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.history.set_up_changes import OF_THE_SYSTEM, changed_parts, changed_settings
from evalpages.model.number_formats import count, points
from evalpages.model.scores import ScoreMeasure
from evalpages.model.text import all_of
from evalpages.outputs.wording.phrases import Quote, listed, signed


class Label(NamedTuple):
    """What one part of a change is called."""

    name: str
    meaning: str
    noun: str


_LABELS: dict[ChangeCause, Label] = {
    "system": Label("The system", "another answer", "item"),
    "grading": Label("The grading", "same answer, another grade", "regraded item"),
    "dataset": Label("The dataset", "item edited", "edited item"),
}
_EITHER = Label("The system or the grading", "another answer, graded another way", "item")
_MOST_SPLITS = 3  # a rubric's criteria mostly tell one story
_REAL = ("better", "slightly_better", "worse", "slightly_worse")


def shown_splits(comparison: Comparison) -> list[Causes]:
    """The pass rate's split, and those of the scores that it matters most for."""
    return splits(comparison)[:_MOST_SPLITS]


def labels(causes: Causes) -> dict[ChangeCause, Label]:
    """Each part's words. Under another grading, a new answer's new grade has either cause."""
    if causes.parts["system"].item_count and is_grading_changed(causes.comparison):
        return _LABELS | {"system": _EITHER}
    return _LABELS


def size(causes: Causes, change: float) -> str:
    """A signed change, in points or in the score's own units."""
    if isinstance(causes.measure, ScoreMeasure):
        return signed(causes.measure, change)
    return points(change)


def sentence(causes: Causes, quote: Quote = str) -> str:
    """A sentence with a measure's change, and each cause's part of it."""
    total = size(causes, sum(part.share for part in causes.parts.values()))
    start = f"The pass rate moved {total} points"
    if isinstance(causes.measure, ScoreMeasure):
        start = f"The score {quote(causes.measure.label)} moved {total}"
    named = labels(causes)
    shares = []
    for cause, part in causes.parts.items():
        if part.item_count:
            whose, items = named[cause].name.lower(), count(part.item_count, named[cause].noun)
            shares.append(f"{size(causes, part.share)} from {whose} ({items})")
    if not causes.parts["system"].item_count:
        shares.append("nothing from the system")
    text = f"{start}: {all_of(shares)}."
    if named["system"] is _EITHER:
        text += " Where the answer and the grading both changed, the two cannot be told apart."
    return text


def sentences(comparison: Comparison, quote: Quote = str) -> list[str]:
    """A sentence for each split that is shown."""
    return [sentence(causes, quote) for causes in shown_splits(comparison)]


def grading_remark(comparison: Comparison, verdict: str) -> str:
    """A clause to follow a verdict, so that none says "better" alone where the grading changed."""
    if verdict in ("better", "slightly_better") and is_grading_changed(comparison):
        return ", though the grading changed"
    return ""


def leading(comparison: Comparison, quote: Quote = str) -> list[str]:
    """The first screen's sentences: the cause of a change that is real, or may hide another."""
    verdicts = [comparison.test.verdict]
    verdicts += [change.test.verdict for change in comparison.gated_scores]
    is_real = any(verdict in _REAL for verdict in verdicts)
    found = []
    if is_real or comparison.edited or is_grading_changed(comparison):
        found += sentences(comparison, quote)[:1]
    if not is_real:
        return found
    parts = [part for part in changed_parts(comparison) if part in OF_THE_SYSTEM]
    if "settings" in parts:
        names = changed_settings(comparison)
        noun = "setting" if len(names) == 1 else "settings"
        parts[parts.index("settings")] = f"{noun} {listed(names, quote)}"
    if parts:
        found.append(f"The {all_of(parts)} changed between the two runs.")
    return found
