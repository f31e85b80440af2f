"""A finding in words: its reason, its sentence and its task. Nothing here computes a number."""

import json
import re
from collections.abc import Collection, Sequence

from evalpages.analysis.gate.below_target import MissedClassTarget, MissedTarget
from evalpages.analysis.gate.broke import ClassFell, Fell, SlowDrop
from evalpages.analysis.gate.changed import Changed
from evalpages.analysis.gate.costs_more import CostRise
from evalpages.analysis.gate.direction_unknown import RULE, UnknownDirection
from evalpages.analysis.gate.findings import Finding, Reason
from evalpages.analysis.gate.must_pass import OpenReview, RequiredItems
from evalpages.analysis.gate.not_measured import Unmeasured
from evalpages.analysis.gate.not_preferred import NotPreferred
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.trials import Fall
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

_TASKS = {
    **preference_words.TASKS,
    "worse": "Fix the items that broke",
    "score_worse": "Fix the items whose score got worse",
    "possible_drop": "Check the items that broke, and rerun to see whether they stay broken",
    "score_possible_drop": "Look at the items whose score fell most, and rerun",
    "slice_worse": "Check the items that broke in that slice",
    "class_worse": "Fix the items that now get the wrong class",
    "critical_break": "Fix the critical items that broke",
    "critical_item": "Check the failing critical items",
    "decayed": "Fix what broke since the last good run",
    "lasting_drop": "Find the cause of the lasting drop",
    "nothing_passes": "Find out why nothing passes",
    "below_target": "Raise the pass rate to the target",
    "near_target": "Review the failures that keep the rate under the target",
    "score_below_target": "Bring the score to its target",
    "score_near_target": "Review the items that keep the score from its target",
    "class_below_target": "Bring the class to its target",
    "class_near_target": "Review the items that keep the class from its target",
    "must_pass": "Fix the items that must pass",
    "open_review": "Finish what the earlier review asks for, and mark its actions as done",
    "not_measured": "Find out why attempts got no grade, and rerun",
    "errors": "Find out why attempts got no grade, and rerun",
    "unfinished": "Run the eval again to its end",
    "contradicts_totals": "Find out why the rows and the totals differ",
    "still_blocked": "Run the whole suite again",
    "unordered": "Give each run a date, in the file or in its name",
    "ungraded": "Find out why the items were not scored",
    "score_missing": "Find out why the score is missing",
    "direction_unknown": "Say in the settings which way is better for the score",
    "score_moved": "Say in the settings which way is better for the score",
    "items_dropped": "Run the missing items too",
    "new_failures": "Review the new items that fail",
    "first_run": "Review the results or set a target",
    "grading_changed": "Check that the grading is still right",
    "score_rescaled": "Check the score's values, and state its scale",
    "judge": "Correct the judge before trusting its grades",
    "cost_up": "Find out what raised the cost",
}
_JUDGE_FAULTS = {
    "disagrees": "disagrees with people",
    "favours_first": "favours the first answer",
    "favours_second": "favours the second answer",
    "favours_longer": "favours longer answers",
    "favours_shorter": "favours shorter answers",
}


def task(finding: Finding) -> str:
    """What to do about it."""
    if isinstance(finding, Fell) and finding.is_the_graders:
        return "Find out why the same answers get worse grades"
    return _TASKS[finding.rule]


def sentence(entry: Entry, finding: Finding, quote: Quote = str) -> str:
    """Why the rule fired. Text from a run goes through `quote`."""
    match finding:
        case Fell():
            return _fell(entry, finding, quote)
        case ClassFell():
            return class_words.falls(finding.falls, entry.run, quote)
        case MissedClassTarget():
            return class_words.missed_target(finding, quote)
        case SlowDrop(drop=drop):
            fall = shift_sentence(drop.measure, drop.kind, drop.size, drop.start.run.name, quote)
            return f"{fall} It has not recovered."
        case UnknownDirection():
            return _unknown_direction(finding, quote)
        case NotPreferred():
            return preference_words.sentence(entry, finding, quote)
        case MissedTarget():
            return _missed(finding, quote)
        case RequiredItems():
            outcome = "did not" if finding.are_all_present else "did not pass or did not run"
            return f"{items_are(finding.items, quote)} required to pass, and {outcome}."
        case OpenReview():
            return _unsettled(finding, quote)
        case Unmeasured():
            return _unmeasured(entry, finding, quote)
        case Changed():
            return _changed(entry, finding, quote)
        case CostRise(ratio=ratio, cheaper=cheaper):
            if ratio.verdict == "was_zero":
                return f"This run has a cost, and {quote(cheaper.name)} had none."
            return f"Cost rose since {quote(cheaper.name)}: {ratio_change(ratio)}."
    if finding.rule == "still_blocked" and entry.last_full:
        last_full = quote(entry.last_full.run.name)
        return f"This run is partial, so the fix first of the last full run, {last_full}, stands."
    return "No item passed."


def moved(fall: Fall, quote: Quote = str) -> str:
    """Such as "The pass rate fell from 95.0% to 80.0%"; empty unless the mean got worse."""
    measure = fall.measure
    if fall.usual is None or fall.now is None or fall.usual == fall.now:
        return ""
    if (fall.now < fall.usual) != measure.higher_is_better:
        return ""
    way = "fell" if measure.higher_is_better else "rose"
    means = f"from {measure.text(fall.usual)} to {measure.text(fall.now)}"
    return f"{subject(measure, quote)} {way} {means}"


def movement(entry: Entry, fall: Fall, quote: Quote = str) -> str:
    """As `moved`, and says so where the means are of only some of the run's items."""
    text = moved(fall, quote)
    if text and _is_of_repeats(entry, fall):
        return f"{text} on the items that earlier runs had too"
    return text


def _is_of_repeats(entry: Entry, fall: Fall) -> bool:
    """Whether the run is another sample, and the fall is that of its few known items."""
    if not (entry.baseline and entry.measured.is_fresh_after(entry.baseline.measured)):
        return False
    whole = entry.summary.estimate(fall.measure).mean
    return fall.measure.text(fall.now) != fall.measure.text(whole)


def _fell(entry: Entry, finding: Fell, quote: Quote) -> str:
    fall, items = finding.fall, finding.fall.items
    if fall.is_critical:
        return _critical(finding, quote)
    if fall.slices:
        names = all_of([quote(each.name) for each in fall.slices])
        return f"{subject(fall.measure, quote)} of {names} items got worse by more than noise."
    means = movement(entry, fall, quote)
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


def _is(items: list[str]) -> str:
    return "is" if len(items) == 1 else "are"


def _broke(measure: Measure, quote: Quote) -> str:
    return (
        f"got far worse in {quote(measure.label)}" if isinstance(measure, ScoreMeasure) else "broke"
    )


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


def _unsettled(finding: OpenReview, quote: Quote) -> str:
    start = f"The review of {quote(finding.reviewed.name)} said fix first"
    actions = finding.reviewed.review.open_actions
    if actions:
        return f"{start}, and this is not done: {quote(actions[0].what.rstrip('.'))}."
    return f"{start}. {items_are(finding.items, quote)} named in it and still failing."


def _unmeasured(entry: Entry, finding: Unmeasured, quote: Quote) -> str:
    items = finding.items
    match finding.rule:
        case "unfinished":
            return f"The run is incomplete. {quote(entry.run.unfinished_notice or '')}"
        case "contradicts_totals":
            notice = quote(entry.run.unfinished_notice or "")
            return f"The numbers read from this run's file cannot be trusted. {notice}"
        case "unordered":
            return "Nothing says whether this run came before or after the others."
        case "errors":
            return _errors(entry)
        case "ungraded" if finding.were_graded:
            return f"{items_are(items, quote)} without a grade, and used to have one."
        case "ungraded":
            return f"{items_are(items, quote)} without a grade, so the results cover only the rest."
        case "score_missing":
            first, *others = finding.scores
            which = "that had it" if finding.were_graded else "of this sample"
            text = f"The score {quote(first)} is missing from {count(len(items), 'item')} {which}."
            return f"{text} Also missing: {listed(others, quote)}." if others else text
    success = entry.summary.success
    if not success.items:
        return "This run has no results."
    if not finding.is_mostly:
        errored = count(success.errored, "attempt")
        return f"{errored} errored, and with those counted as failures the run is far worse."
    gaps = []
    if success.errored or not success.blank:
        gaps.append(f"{success.errored:,} errored")
    if success.blank:
        gaps.append(f"{success.blank:,} were not scored")
    lacking = " and ".join(gaps)
    if success.scored and not entry.summary.gated_scores:
        lacking += f", and {success.scored:,} have only scores that are not judged"
    return f"Too little was measured: of {count(success.attempts, 'attempt')}, {lacking}."


def _errors(entry: Entry) -> str:
    success = entry.summary.success
    text = f"{success.errored:,} of {count(success.attempts, 'attempt')} errored"
    in_grader = sum(entry.run.grader_errors.values())
    if in_grader == success.errored:
        text += ", all in the grader and not in the system under test"
    elif in_grader:
        text += f", {in_grader:,} of them in the grader"
    usual = entry.coverage.usual_error_share
    return f"{text}. Usually {percent(usual)} do." if usual else f"{text}."


def _changed(entry: Entry, finding: Changed, quote: Quote) -> str:
    items, measure = finding.items, finding.measure
    match finding.rule:
        case "items_dropped" if entry.coverage.is_partial:
            lacking = count(len(items), "item")
            return f"This run is partial: it lacks {lacking} that earlier runs had."
        case "items_dropped":
            return f"{items_are(items, quote)} missing from this run, and used to be in the suite."
        case "new_failures" if isinstance(measure, ScoreMeasure):
            loss = f"the score {quote(measure.label)} is {measure.text(finding.loss)} worse for it"
            return f"{items_are(items, quote)} new, and {loss}."
        case "new_failures":
            loss = f"costs the pass rate {points(finding.loss).lstrip('+')} points"
            return f"{items_are(items, quote)} new and failing, which {loss}."
        case "first_run":
            results = "scores" if entry.summary.success.rate is None else "failures"
            return f"There is no baseline or target to judge the {results} by."
        case "judge":
            return f"The judge {' and '.join(_JUDGE_FAULTS[fault] for fault in finding.parts)}."
        case "score_rescaled":
            return _rescaled(finding, quote)
    regraded = f"{count(len(items), 'item')} got another grade for the same answer"
    if not finding.parts:
        return f"The grading moved: {regraded}."
    parts = " and ".join(finding.parts)
    start = f"{capitalised(parts)} changed"
    return f"{start}, and {regraded}." if items else f"{start}."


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


_BARE_KEY = re.compile(r"(?!(yes|no|on|off|true|false|null)$)[a-z][\w.-]*", re.IGNORECASE)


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
    """What to put in the settings. `described` are the scores that have an entry there already."""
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
    """A second `scores` key would be an error, and under one each score needs its own line."""
    entries = []
    for name in names:
        key = name if _BARE_KEY.fullmatch(name) else json.dumps(name, ensure_ascii=False)
        entries.append(f"{key}: {{better: {way}}}")
    return entries if described else [f"scores: {{{', '.join(entries)}}}"]
