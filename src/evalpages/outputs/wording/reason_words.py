"""A finding in words: its reason, its sentence and its task, each from the finding alone."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from evalpages.analysis.gate.below_target import MissedTarget
from evalpages.analysis.gate.broke import Fell, SlowDrop
from evalpages.analysis.gate.changed import Changed
from evalpages.analysis.gate.costs_more import CostRise
from evalpages.analysis.gate.decision import StillBlocked
from evalpages.analysis.gate.direction_unknown import RULE, UnknownDirection
from evalpages.analysis.gate.findings import Finding, Reason
from evalpages.analysis.gate.must_pass import OpenReview, RequiredItems
from evalpages.analysis.gate.not_measured import Unmeasured
from evalpages.analysis.history.stops import Fall
from evalpages.model.measures import Measure
from evalpages.model.number_formats import count, interval, percent, points
from evalpages.model.scores import ScoreMeasure
from evalpages.model.text import all_of
from evalpages.outputs.wording import class_words, preference_words
from evalpages.outputs.wording.phrases import (
    Quote,
    capitalised,
    items_are,
    listed,
    ratio_change,
    shift_sentence,
    subject,
    target_text,
)

REASON_NAMES: dict[Reason, str] = {
    "broke": "Broke",
    "below_target": "Below target",
    "must_pass": "Must pass",
    "not_measured": "Could not measure",
    "changed": "The suite or its grading changed",
    "costs_more": "Costs more",
    "not_preferred": "Not preferred",
}

_JUDGE_FAULTS = {
    "disagrees": "disagrees with people",
    "favours_first": "favours the first answer",
    "favours_second": "favours the second answer",
    "favours_longer": "favours longer answers",
    "favours_shorter": "favours shorter answers",
}
_BARE_KEY = re.compile(r"(?!(yes|no|on|off|true|false|null)$)[a-z][\w.-]*", re.IGNORECASE)


class RuleWords(NamedTuple):
    """All that is said of one rule. `RULE_WORDS`, at the end of this file, has one for each."""

    task: str
    """What to do about it, with no full stop."""
    sentence: str | Callable[[Any, Quote], str]
    """Why it fired: a function of the finding and a `Quote`, or a text.

    In a text, `{items_are}` becomes "Item a is" or "Items a, b are", and `{count}` "2 items".
    """


def task(finding: Finding) -> str:
    """What to do about a finding."""
    if isinstance(finding, Fell) and finding.is_the_graders:
        return "Find out why the same answers get worse grades"
    return RULE_WORDS[finding.rule].task


def sentence(finding: Finding, quote: Quote = str) -> str:
    """Why the rule fired, in a sentence or two. Text from a run goes through `quote`."""
    words = RULE_WORDS[finding.rule].sentence
    if callable(words):
        return words(finding, quote)
    items = finding.items
    return words.format(items_are=items_are(items, quote), count=count(len(items), "item"))


def moved(fall: Fall, quote: Quote = str) -> str:
    """A clause such as "The pass rate fell from 95.0% to 80.0%"; empty unless it got worse."""
    measure = fall.measure
    if fall.usual is None or fall.now is None or fall.usual == fall.now:
        return ""
    if (fall.now < fall.usual) != measure.higher_is_better:
        return ""
    way = "fell" if measure.higher_is_better else "rose"
    means = f"from {measure.text(fall.usual)} to {measure.text(fall.now)}"
    return f"{subject(measure, quote)} {way} {means}"


def movement(finding: Fell, quote: Quote = str) -> str:
    """How the mean got worse, with a remark where it is that of only some of the run's items."""
    fall, whole = finding.fall, finding.sample_mean
    text = moved(fall, quote)
    if text and whole is not None and fall.measure.text(fall.now) != fall.measure.text(whole):
        return f"{text} on the items that earlier runs had too"
    return text


def _fell(finding: Fell, quote: Quote) -> str:
    fall, items = finding.fall, finding.fall.items
    means = movement(finding, quote)
    names = listed(items, quote)
    sentences = []
    if fall.stop and not finding.is_first:
        since = quote(fall.stop.since.name)
        sentences.append(
            f"{subject(fall.measure, quote)} dropped at {since} and has not recovered."
        )
        if items:
            sentences.append(f"{count(len(items), 'item')} {_is(items)} broken: {names}.")
    else:
        judgment = "by more than noise" if fall.stop else "which may be more than noise"
        if means:
            sentences.append(f"{means}, {judgment}.")
        if items:
            sentences.append(f"{count(len(items), 'item')} {_broke(fall.measure, quote)}: {names}.")
        if fall.stop and fall.stop.since is not fall.stop.first:
            sentences.append(f"The drop began at about {quote(fall.stop.since.name)}.")
    if fall.unmeasured:
        sentences.append(f"This run did not measure {len(fall.unmeasured):,} of them.")
    return " ".join(sentences) or f"{subject(fall.measure, quote)} is below its record."


def _slice_fell(finding: Fell, quote: Quote) -> str:
    names = all_of([quote(each.name) for each in finding.fall.slices])
    return f"{subject(finding.measure, quote)} of {names} items got worse by more than noise."


def _slow_drop(finding: SlowDrop, quote: Quote) -> str:
    drop = finding.drop
    fall = shift_sentence(drop.measure, drop.kind, drop.size, drop.start.run.name, quote)
    return f"{fall} It has not recovered."


def _is(items: list[str]) -> str:
    return "is" if len(items) == 1 else "are"


def _broke(measure: Measure, quote: Quote) -> str:
    if isinstance(measure, ScoreMeasure):
        return f"got far worse in {quote(measure.label)}"
    return "broke"


def _critical(finding: Fell, quote: Quote) -> str:
    fall = finding.fall
    start = f"{items_are(fall.items, quote)} critical, and {_broke(fall.measure, quote)}"
    if fall.stop and not finding.is_first:
        return f"{start} at {quote(fall.stop.first.name)} with no recovery since."
    if fall.is_relapse:
        return f"{start} again after recovering."
    return f"{start} by more than luck." if fall.stop else f"{start}."


def _missed(finding: MissedTarget, quote: Quote) -> str:
    measure, estimate = finding.measure, finding.estimate
    is_clear = finding.gives == "fix_first"
    if isinstance(measure, ScoreMeasure):
        ends = f"{measure.text(estimate.lo)} to {measure.text(estimate.hi)}"
        side = "below" if measure.higher_is_better else "above"
        judgment = "by more than noise" if is_clear else "within noise"
        level = f"{subject(measure, quote)} is {measure.text(estimate.mean)} ({ends})"
        return f"{level}, {side} its target of {finding.target:g}, {judgment}."
    rate, target = percent(estimate.mean), target_text(finding.target)
    if is_clear:
        ends = interval(estimate.lo, estimate.hi)
        return f"The pass rate of {rate} ({ends}) is clearly below the target of {target}."
    return f"The pass rate of {rate} is below the target of {target}, within noise."


def _required(finding: RequiredItems, quote: Quote) -> str:
    what = "did not" if finding.are_all_present else "did not pass or did not run"
    return f"{items_are(finding.items, quote)} required to pass, and {what}."


def _open_review(finding: OpenReview, quote: Quote) -> str:
    start = f"The review of {quote(finding.reviewed.name)} said fix first"
    actions = finding.reviewed.review.open_actions
    if actions:
        return f"{start}, and this is not done: {quote(actions[0].what.rstrip('.'))}."
    return f"{start}. {items_are(finding.items, quote)} named in it and still failing."


def _unfinished(finding: Unmeasured, quote: Quote) -> str:
    return f"The run is incomplete. {quote(finding.notice)}"


def _contradicts_totals(finding: Unmeasured, quote: Quote) -> str:
    return f"The numbers read from this run's file cannot be trusted. {quote(finding.notice)}"


def _still_blocked(finding: StillBlocked, quote: Quote) -> str:
    last_full = quote(finding.last_full.name)
    return f"This run is partial, so the fix first of the last full run, {last_full}, stands."


def _ungraded(finding: Unmeasured, quote: Quote) -> str:
    start = f"{items_are(finding.items, quote)} without a grade"
    if finding.were_graded:
        return f"{start}, and used to have one."
    return f"{start}, so the results cover only the rest."


def _score_missing(finding: Unmeasured, quote: Quote) -> str:
    first, *others = finding.scores
    items = count(len(finding.items), "item")
    which = "that had it" if finding.were_graded else "of this sample"
    text = f"The score {quote(first)} is missing from {items} {which}."
    return f"{text} Also missing: {listed(others, quote)}." if others else text


def _not_measured(finding: Unmeasured, quote: Quote) -> str:
    tally = finding.tally
    if not tally.items:
        return "This run has no results."
    if not finding.is_mostly:
        errored = count(tally.errored, "attempt")
        return f"{errored} errored, and with those counted as failures the run is far worse."
    gaps = []
    if tally.errored or not tally.blank:
        gaps.append(f"{tally.errored:,} errored")
    if tally.blank:
        gaps.append(f"{tally.blank:,} were not scored")
    lacking = " and ".join(gaps)
    if tally.scored and not finding.has_gated_scores:
        lacking += f", and {tally.scored:,} have only scores that are not judged"
    return f"Too little was measured: of {count(tally.attempts, 'attempt')}, {lacking}."


def _errors(finding: Unmeasured, quote: Quote) -> str:
    tally = finding.tally
    text = f"{tally.errored:,} of {count(tally.attempts, 'attempt')} errored"
    if finding.grader_errors == tally.errored:
        text += ", all in the grader and not in the system under test"
    elif finding.grader_errors:
        text += f", {finding.grader_errors:,} of them in the grader"
    usual = finding.usual_error_share
    return f"{text}. Usually {percent(usual)} do." if usual else f"{text}."


def _items_dropped(finding: Changed, quote: Quote) -> str:
    if finding.is_partial:
        lacking = count(len(finding.items), "item")
        return f"This run is partial: it lacks {lacking} that earlier runs had."
    return f"{items_are(finding.items, quote)} missing from this run, and used to be in the suite."


def _new_failures(finding: Changed, quote: Quote) -> str:
    start, measure = items_are(finding.items, quote), finding.measure
    if isinstance(measure, ScoreMeasure):
        loss = measure.text(finding.loss)
        return f"{start} new, and the score {quote(measure.label)} is {loss} worse for it."
    loss = points(finding.loss).lstrip("+")
    return f"{start} new and failing, which costs the pass rate {loss} points."


def _first_run(finding: Changed, quote: Quote) -> str:
    results = "failures" if finding.has_pass_rate else "scores"
    return f"There is no baseline or target to judge the {results} by."


def _judge(finding: Changed, quote: Quote) -> str:
    faults = [_JUDGE_FAULTS[fault] for fault in finding.parts]
    return f"The judge {' and '.join(faults)}."


def _grading_changed(finding: Changed, quote: Quote) -> str:
    regraded = f"{count(len(finding.items), 'item')} got another grade for the same answer"
    if not finding.parts:
        return f"The grading moved: {regraded}."
    start = f"{capitalised(' and '.join(finding.parts))} changed"
    return f"{start}, and {regraded}." if finding.items else f"{start}."


def _cost_rise(finding: CostRise, quote: Quote) -> str:
    cheaper = quote(finding.cheaper.name)
    if finding.ratio.verdict == "was_zero":
        return f"This run has a cost, and {cheaper} had none."
    return f"Cost rose since {cheaper}: {ratio_change(finding.ratio)}."


def _rescaled(finding: Changed, quote: Quote) -> str:
    before, after = finding.before, finding.measure
    if before is None:
        stray = f"{listed(finding.items, quote)} lies far outside its scale of {_scale(after)}"
        return f"{subject(after, quote)} of {stray}, and is judged as the worst there is."
    change = f"was on a scale of {_scale(before)}, and is now on one of {_scale(after)}"
    if before.direction != after.direction:
        change = f"was better when {before.direction}, and is now better when {after.direction}"
    return f"{subject(after, quote)} {change}, so its comparison cannot be trusted."


def _scale(measure: Measure) -> str:
    return f"{measure.scale.lowest:g} to {measure.scale.highest:g}"


def _unknown_direction(finding: UnknownDirection, quote: Quote = str) -> str:
    """What the score did, with no word on whether that is good."""
    measure, fall = finding.measure, finding.fall
    what = "moved on some items"
    if finding.setting:
        what = f"has a {finding.setting}"
    elif finding.since:
        what = f"moved at {quote(finding.since.name)}"
    elif fall and fall.usual is not None and fall.now is not None:
        way = "up" if fall.now > fall.usual else "down"
        what = f"went {way} from {measure.text(fall.usual)} to {measure.text(fall.now)}"
        if finding.rule != RULE and not fall.stop:
            what += ", which may be noise"
    return f"{subject(measure, quote)} {what}, and nothing says which way is better."


def direction_advice(names: Sequence[str], described: Collection[str], quote: Quote = str) -> str:
    """The settings that give scores a direction. `described` have an entry there already."""
    sentences = []
    for name in names:
        if name in described:
            start = f"In the settings, add to the entry of {quote(name)} under scores"
            sentences.append(f"{start} {quote('better: higher')} or {quote('better: lower')}.")
    new = [name for name in names if name not in described]
    if new:
        higher = " and ".join(map(quote, _direction_settings(new, "higher", described)))
        lower = " and ".join(map(quote, _direction_settings(new, "lower", described)))
        place = "under scores in the settings" if described else "to the settings"
        sentences.append(f"If more is better, add {higher} {place}. If less is, add {lower} there.")
    return " ".join(sentences)


def _direction_settings(names: Sequence[str], way: str, described: Collection[str]) -> list[str]:
    """The YAML to paste: the scores' entries, under a `scores` key unless the file has one."""
    entries = []
    for name in names:
        key = name if _BARE_KEY.fullmatch(name) else json.dumps(name, ensure_ascii=False)
        entries.append(f"{key}: {{better: {way}}}")
    return entries if described else [f"scores: {{{', '.join(entries)}}}"]


# A test holds this table to the rules of analysis/gate, and to the tables of docs/decisions.md.
RULE_WORDS = {
    # Broke
    "worse": RuleWords("Fix the items that broke", _fell),
    "score_worse": RuleWords("Fix the items whose score got worse", _fell),
    "possible_drop": RuleWords(
        "Check the items that broke, and rerun to see whether they stay broken", _fell
    ),
    "score_possible_drop": RuleWords("Look at the items whose score fell most, and rerun", _fell),
    "slice_worse": RuleWords("Check the items that broke in that slice", _slice_fell),
    "class_worse": RuleWords("Fix the items that now get the wrong class", class_words.falls),
    "critical_break": RuleWords("Fix the critical items that broke", _critical),
    "critical_item": RuleWords("Check the failing critical items", _critical),
    "decayed": RuleWords("Fix what broke since the last good run", _slow_drop),
    "lasting_drop": RuleWords("Find the cause of the lasting drop", _slow_drop),
    # Below target
    "nothing_passes": RuleWords("Find out why nothing passes", "No item passed."),
    "below_target": RuleWords("Raise the pass rate to the target", _missed),
    "near_target": RuleWords("Review the failures that keep the rate under the target", _missed),
    "score_below_target": RuleWords("Bring the score to its target", _missed),
    "score_near_target": RuleWords("Review the items that keep the score from its target", _missed),
    "class_below_target": RuleWords("Bring the class to its target", class_words.missed_target),
    "class_near_target": RuleWords(
        "Review the items that keep the class from its target", class_words.missed_target
    ),
    # Must pass
    "must_pass": RuleWords("Fix the items that must pass", _required),
    "open_review": RuleWords(
        "Finish what the earlier review asks for, and mark its actions as done", _open_review
    ),
    # Could not measure
    "not_measured": RuleWords("Find out why attempts got no grade, and rerun", _not_measured),
    "errors": RuleWords("Find out why attempts got no grade, and rerun", _errors),
    "unfinished": RuleWords("Run the eval again to its end", _unfinished),
    "contradicts_totals": RuleWords(
        "Find out why the rows and the totals differ", _contradicts_totals
    ),
    "still_blocked": RuleWords("Run the whole suite again", _still_blocked),
    "unordered": RuleWords(
        "Give each run a date, in the file or in its name",
        "Nothing says whether this run came before or after the others.",
    ),
    "ungraded": RuleWords("Find out why the items were not scored", _ungraded),
    "score_missing": RuleWords("Find out why the score is missing", _score_missing),
    "direction_unknown": RuleWords(
        "Say in the settings which way is better for the score", _unknown_direction
    ),
    "score_moved": RuleWords(
        "Say in the settings which way is better for the score", _unknown_direction
    ),
    "position_lean": RuleWords(
        "Judge every item in both orders, or correct the judge", preference_words.position_lean
    ),
    "judge_disagrees": RuleWords(
        "Correct the judge before trusting its choices", preference_words.judge_disagrees
    ),
    # The suite or its grading changed
    "items_dropped": RuleWords("Run the missing items too", _items_dropped),
    "new_failures": RuleWords("Review the new items that fail", _new_failures),
    "first_run": RuleWords("Review the results or set a target", _first_run),
    "grading_changed": RuleWords("Check that the grading is still right", _grading_changed),
    "score_rescaled": RuleWords("Check the score's values, and state its scale", _rescaled),
    "judge": RuleWords("Correct the judge before trusting its grades", _judge),
    # Costs more
    "cost_up": RuleWords("Find out what raised the cost", _cost_rise),
    # Not preferred
    "candidate_worse": RuleWords(
        "Read the judge's reasons where the baseline won", preference_words.not_preferred
    ),
    "candidate_not_better": RuleWords(
        "Judge more items, or accept that neither side is better", preference_words.not_preferred
    ),
    "no_baseline_side": RuleWords(
        "Name the side to beat with the setting baseline", preference_words.not_preferred
    ),
}
