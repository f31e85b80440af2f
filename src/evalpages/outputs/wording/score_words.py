"""Scores in words. site_template/js/score-words.js says the same of a comparison."""

from collections.abc import Collection
from typing import NamedTuple

from evalpages.analysis.compare.change import Change
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.leading_scores import leading_changes
from evalpages.analysis.slices import slice_positions
from evalpages.analysis.stats.rates import EPSILON, group_count
from evalpages.analysis.summary import Summary
from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import count, trimmed
from evalpages.model.scores import ScoreMeasure
from evalpages.outputs.wording.cause_words import grading_remark
from evalpages.outputs.wording.phrases import (
    Quote,
    capitalised,
    listed,
    magnitude,
    score_change,
    subject,
)

CHANGE_HEADINGS = ("Score", "Average", "Change (95% interval)", "Verdict", "Items")
HOW_TO_READ_CHANGES = (
    "The true change is very likely within the range in brackets (a 95% interval). p is how often"
    " luck alone would give a change this large: under 0.05 counts as more than noise. It is "
    "adjusted upwards where several scores count towards the decision."
)
_TOLD = 3  # scores that get a sentence of their own; the table has the rest
_FEWEST_GROUPS = 10  # at five, a 95% interval holds the truth only 86% of the time
_BRIEF_VERDICTS = {
    "worse": "worse",
    "slightly_worse": "slightly worse",
    "better": "better",
    "slightly_better": "slightly better",
    "no_meaningful_change": "no meaningful change",
    "unclear": "could be noise",
}


class ChangeRow(NamedTuple):
    """The cells of one score's change."""

    name: str
    means: str
    change: str
    verdict: str
    items: str


def span(measure: ScoreMeasure, lo: float | None, hi: float | None) -> str:
    """An interval in the score's own units."""
    return f"{measure.text(lo)} to {measure.text(hi)}"


def mean_text(summary: Summary, measure: ScoreMeasure) -> str:
    """A score's mean and interval, such as "0.82 (0.77 to 0.86)"."""
    mean = summary.score_mean(measure)
    return f"{measure.text(mean.rate)} ({span(measure, mean.lo, mean.hi)})"


def missing(summary: Summary, measure: ScoreMeasure) -> str:
    """How many items lack the score; empty when none does."""
    total = len(summary.run.ids)
    lacking = total - summary.run.score_columns[measure.label].count
    return f"missing for {lacking:,} of {count(total, 'item')}" if lacking else ""


def remarks(summary: Summary, measure: ScoreMeasure) -> list[str]:
    """What a reader must know to take the mean rightly."""
    found = []
    if measure.has_direction and not measure.higher_is_better:
        found.append("lower is better" + (" (a guess)" if measure.is_direction_guessed else ""))
    if measure.is_direction_unknown and measure.is_gated:
        found.append("direction unknown")
    if measure.target is not None:
        found.append(f"target {measure.target:g}")
    if summary.is_win_rate(measure):
        return found
    if not measure.is_gated:
        found.append("not in the decision")
    found.append(missing(summary, measure))
    return list(filter(None, found))


def reading(measure: ScoreMeasure) -> str:
    """The score's scale and direction, and which of them are guesses."""
    scale = f"The scale is {trimmed(measure.lowest, 6)} to {trimmed(measure.highest, 6)}"
    if measure.is_scale_guessed:
        scale += " (a guess)"
    if measure.is_direction_unknown:
        return f"{scale}, and nothing says which way is better."
    if not measure.has_direction:
        return f"{scale}, and neither way is better."
    guess = " (a guess)" if measure.is_direction_guessed else ""
    return f"{scale}, and {measure.direction} is better{guess}."


def notes(summary: Summary, quote: Quote = str) -> list[str]:
    """The caveats on a run's scores and intervals."""
    found = guesses(summary, quote), _rare_note(summary.run), _groups_note(summary.run)
    return list(filter(None, found))


def guesses(summary: Summary, quote: Quote = str) -> str:
    """Which scales and directions nobody stated, and the setting that does."""
    scales = [measure.label for measure in summary.scores if measure.is_scale_guessed]
    directions = [measure.label for measure in summary.scores if measure.is_direction_guessed]
    guessed = []
    keys = []
    if scales:
        guessed.append(f"the scale of {listed(scales, quote)}")
        keys.append("min, max")
    if directions:
        guessed.append(f"which way is better for {listed(directions, quote)}")
        keys.append("better")
    if not guessed:
        return ""
    if scales == directions:
        guessed = [f"the scale of {listed(scales, quote)}, and which way is better"]
    advice = f"To change that, state it in the scores setting ({', '.join(keys)})."
    return f"Guessed: {'; '.join(guessed)}. {advice}"


def _rare_note(run: RunDigest) -> str:
    """How many score names were set aside."""
    if not run.rare_scores:
        return ""
    return (
        f"Too rare to summarise or judge: {count(run.rare_scores, 'score name')}. "
        "Their values are shown with each item's result."
    )


def _groups_note(run: RunDigest) -> str:
    """That items come in groups, and whether there are enough for the intervals."""
    if not run.groups:
        return ""
    groups = group_count(run.groups)
    start = f"The items are in {count(groups, 'group')}, and the intervals allow for that."
    if groups < _FEWEST_GROUPS:
        return f"{start} With under ten groups, they are still too narrow."
    for positions in slice_positions(run).values():
        if group_count(run.groups_at(positions)) < _FEWEST_GROUPS:
            return f"{start} In slices with under ten groups, they are still too narrow."
    return start


def brief_verdict(change: Change) -> str:
    """A change's verdict in a word or three. A score with no direction only goes up or down."""
    diff = change.test.diff or 0.0
    if abs(diff) < EPSILON * change.measure.width:
        return "unchanged"
    if change.is_real and not change.measure.has_direction:
        return "up" if diff > 0 else "down"
    return _BRIEF_VERDICTS[change.test.verdict]


def qualified_verdict(comparison: Comparison, change: Change) -> str:
    """The brief verdict, with a remark where the grading changed."""
    return brief_verdict(change) + _grading_remark(comparison, change)


def verdict(comparison: Comparison, change: Change) -> str:
    """Whether a score's change is more than noise, and whether it matters."""
    return capitalised(_verdict_clause(comparison, change, ":"))


def _verdict_clause(comparison: Comparison, change: Change, joint: str) -> str:
    """The verdict and its ground, with `joint` between them."""
    margin = magnitude(change.measure, change.margin)
    ground = ""
    if change.test.verdict.startswith("slightly"):
        ground = f"{joint} more than noise, but under the margin of {margin}"
    elif change.is_real:
        ground = f"{joint} more than noise"
    elif change.test.verdict == "no_meaningful_change":
        ground = f"{joint} any difference is under {margin}"
    elif change.is_discounted:
        ground = ", given how many scores were checked"
    return f"{brief_verdict(change)}{ground}{_grading_remark(comparison, change)}."


def _grading_remark(comparison: Comparison, change: Change) -> str:
    if not change.measure.has_direction:
        return ""
    return grading_remark(comparison, change.test.verdict)


def change_rows(comparison: Comparison, quote: Quote = str) -> list[ChangeRow]:
    """A row for each score that both runs have, the worst news first."""
    rows = []
    for change in leading_changes(comparison):
        measure = change.measure
        means = " → ".join(map(measure.text, comparison.means(measure)))
        items = f"{change.test.n:,}"
        found = verdict(comparison, change)
        rows.append(ChangeRow(quote(measure.label), means, score_change(change), found, items))
    return rows


def findings(comparison: Comparison, quote: Quote = str, told: Collection[str] = ()) -> str:
    """Which scores moved, by how much, and whether it is noise. The `told` are left out."""
    changes = leading_changes(comparison)
    others = [change for change in changes if change.measure.label not in told]
    moved = [change for change in others if change.is_real or change.is_possible_loss]
    sentences = [_movement(comparison, change, quote) for change in moved[:_TOLD]]
    if moved[_TOLD:]:
        names = [change.measure.label for change in moved[_TOLD:]]
        sentences.append(f"Also moved: {listed(names, quote)}.")
    calm = len(others) - len(moved)
    if calm == len(changes) == 1:
        sentences.append(f"{subject(changes[0].measure, quote)} moved no more than noise.")
    elif calm == len(changes) == 2:
        sentences.append("Neither score moved by more than noise.")
    elif calm and calm == len(changes):
        sentences.append(f"None of the {calm:,} scores moved by more than noise.")
    elif calm and not moved and not comparison.test.n:
        sentences.append("No other score moved by more than noise.")
    elif calm and not comparison.test.n:
        rest = "The other score" if calm == 1 else f"The other {calm:,} scores"
        sentences.append(f"{rest} moved no more than noise.")
    return " ".join(sentences)


def leading_verdict(comparison: Comparison) -> str:
    """The verdict that colours a comparison: a worse score's, else the rate's or first score's."""
    changes = leading_changes(comparison)
    if changes:
        first = changes[0]
        is_judged = first.measure.is_gated and first.measure.has_direction
        if is_judged and (first.test.verdict == "worse" or not comparison.test.n):
            return first.test.verdict
    return comparison.test.verdict


def _movement(comparison: Comparison, change: Change, quote: Quote) -> str:
    measure = change.measure
    diff = change.test.diff or 0.0
    before, after = map(measure.text, comparison.means(measure))
    way = "fell" if diff < 0 else "rose"
    moved = f"{subject(measure, quote)} {way} by {magnitude(measure, diff)}"
    return f"{moved}, from {before} to {after}: {_verdict_clause(comparison, change, ', by')}"


def unseen_loss(comparison: Comparison, quote: Quote = str) -> str:
    """The largest loss that could be hiding in a gated score; empty if all are under the margin."""
    unclear = [change for change in comparison.gated_scores if change.test.verdict == "unclear"]
    if not unclear:
        return ""
    change = max(unclear, key=lambda each: -each.least_gain / each.measure.width)
    if -change.least_gain < change.margin:
        return ""
    measure = change.measure
    loss = "fall" if measure.higher_is_better else "rise"
    size = magnitude(measure, change.least_gain)
    return f"A {loss} of up to {size} in {quote(measure.label)} cannot be ruled out."


def averages(summary: Summary, quote: Quote = str) -> str:
    """The first few means, for a run with nothing to be compared with."""
    parts = []
    for measure in summary.scores[:_TOLD]:
        parts.append(f"{quote(measure.label)} {measure.text(summary.score_mean(measure).rate)}")
    text = f"on average, {', '.join(parts)}"
    if summary.scores[_TOLD:]:
        text += f", and {count(len(summary.scores) - _TOLD, 'more score')}"
    return text


def targets_met(summary: Summary, quote: Quote = str) -> str:
    """A sentence for a run on which no rule fired; empty when no gated score has a target."""
    aimed = [measure for measure in summary.gated_scores if measure.target is not None]
    if len(aimed) == 1:
        return f"{subject(aimed[0], quote)} meets its target of {aimed[0].target:g}."
    if aimed:
        return f"Targets are met by {listed([measure.label for measure in aimed], quote)}."
    return ""
