"""The lead's sentences, which use no word of statistics."""

from collections import Counter

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.set_up import Difference
from evalpages.analysis.gate.below_target import MissedClassTarget, MissedTarget
from evalpages.analysis.gate.broke import ClassFell, Fell
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.gate.releases import ReleaseRun
from evalpages.analysis.history.class_record import ClassFall
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.set_up_changes import changed_parts, changed_settings
from evalpages.analysis.report import Report
from evalpages.analysis.slices import slice_positions
from evalpages.model.digest import RunDigest
from evalpages.model.failure import GAP, NO_REASON, WITHHELD, message_of, shared_message
from evalpages.model.number_formats import count, day, percent
from evalpages.model.scores import ScoreMeasure
from evalpages.model.text import all_of, first_few, shorten
from evalpages.outputs.wording import comparison_words, decision_words, reason_words
from evalpages.outputs.wording.class_words import figure_of
from evalpages.outputs.wording.phrases import Quote, continued, listed, subject, target_text

SINCE_RELEASE_METHOD = (
    "Each run was only a little worse than the last, so none was stopped. Against the release "
    "before, the drop is more than chance would give."
)
_NOISE = 'Results vary a little from run to run, even when nothing has changed. That is "noise".'
_RANGE = "A range in brackets is where the true figure probably lies, given so many items."
_MOST = 0.75  # of the items, for something to be what they share
_TELLING = 1.5  # times as common among them as in the suite
_FEWEST_WORDS = 4  # with fewer left between its gaps, a shared message says nothing
_MESSAGE_CHARS = 110
_VALUE_CHARS = 40  # a longer setting is only named
_COMMIT_CHARS = 7
_MOST_CHANGES = 4
_MOST_OTHERS = 2


def finding(entry: Entry, found: Finding, start: RunDigest, quote: Quote) -> tuple[str, str]:
    """What is wrong, and the size of it. `start` is the run at which it began."""
    match found:
        case Fell():
            return _fell(entry, found, start, quote)
        case ClassFell(falls=[fall, *others]):
            opening = f"{_mistakes(fall, quote)}, starting {_when(start, quote)}."
            context = _class_levels(fall, quote)
            names = list(dict.fromkeys(each.name for each in others if each.name != fall.name))
            if names:
                context += f" Also worse: {listed(names, quote)}."
            return opening, context
        case MissedClassTarget(target=target):
            level = _class_level(target.figure, target.of.name, target.rate.rate, quote)
            return f"{level}, and the target is {target_text(target.least)}.", ""
        case MissedTarget(measure=measure, estimate=estimate):
            is_score = isinstance(measure, ScoreMeasure)
            goal = f"{found.target:g}" if is_score else target_text(found.target)
            level = f"{subject(measure, quote)} is {measure.text(estimate.mean)}"
            return f"{level}, which misses its target of {goal}.", ""
    return reason_words.sentence(found, quote), ""


def other_findings(entry: Entry, findings: list[Finding], quote: Quote) -> list[str]:
    """The first few of the other findings, in brief. Scores that fell are named together."""
    sentences, scores = [], []
    for found in findings:
        if isinstance(found, Fell) and found.rule in ("score_worse", "score_possible_drop"):
            scores.append(found.measure.label)
        elif found.reason == "broke":
            sentences.append(_other_break(found, quote))
        else:
            sentences.append(finding(entry, found, entry.run, quote)[0])
    if scores:
        noun = "score" if len(scores) == 1 else "scores"
        sentences.insert(0, f"The {noun} {listed(scores, quote)} got worse.")
    return list(dict.fromkeys(sentences))[:_MOST_OTHERS]


def _other_break(found: Finding, quote: Quote) -> str:
    if isinstance(found, ClassFell):
        return f"{_mistakes(found.falls[0], quote)}."
    if isinstance(found, Fell) and found.fall.is_critical:
        noun = "item" if len(found.items) == 1 else "items"
        return f"The critical {noun} {listed(found.items, quote)} got worse."
    if isinstance(found, Fell):
        return f"{_whose(found, quote)} got worse."
    return reason_words.sentence(found, quote)


def _whose(found: Fell, quote: Quote) -> str:
    start = subject(found.measure, quote)
    if not found.fall.slices:
        return start
    return f"{start} of {all_of([quote(each.name) for each in found.fall.slices])} items"


def _fell(entry: Entry, found: Fell, start: RunDigest, quote: Quote) -> tuple[str, str]:
    fall, when = found.fall, _when(start, quote)
    items = f"{len(found.items):,} of {count(len(start.ids), 'test item')}"
    if fall.is_critical:
        items = count(len(found.items), "critical item")
    elif len(found.items) > len(start.ids):  # it began in a partial run
        items = count(len(found.items), "test item")
    if not found.items:
        opening = f"{_whose(found, quote)} got worse {when}"
    elif isinstance(found.measure, ScoreMeasure):
        opening = f"{items} got much worse at {quote(found.measure.label)} {when}"
    else:
        opening = f"{items} broke {when}"
    if start is not entry.run:
        opening += f", and {'have' if len(found.items) > 1 else 'has'} not recovered"
    context = []
    movement = reason_words.movement(found, quote)
    if movement and not (fall.is_critical or fall.slices):
        is_score = isinstance(found.measure, ScoreMeasure)
        context.append(f"{continued('On average', movement)}." if is_score else f"{movement}.")
    if found.is_the_graders:
        context.append("The answers are the same as before, and only their grades changed.")
    if not fall.stop:
        context.append("This may be chance.")
    return f"{opening}.", " ".join(context)


def _when(run: RunDigest, quote: Quote) -> str:
    facts = run.facts
    if facts.date and facts.version:
        return f"on {day(facts.date)}, in version {quote(facts.version)}"
    if facts.date:
        return f"on {day(facts.date)}"
    return f"in run {quote(run.name)}"


def items_of(falls: list[ClassFall]) -> list[str]:
    """The items of all those classes, each once."""
    return list(dict.fromkeys(item for fall in falls for item in fall.items))


def _mistakes(fall: ClassFall, quote: Quote) -> str:
    wrong = len(fall.items) or round(fall.more)
    items, name = count(wrong, "test item"), quote(fall.name)
    verb = "is" if wrong == 1 else "are"
    if fall.check.kind == "false_alarms":
        return f"{items} {verb} now wrongly marked {name}"
    return f"{items} {verb} no longer recognised as {name}"


def missed_by(entry: Entry, missed: Finding, cause: Finding, quote: Quote) -> str:
    """A missed target, after the context of what broke. That may have given the level already."""
    if isinstance(missed, MissedClassTarget) and isinstance(cause, ClassFell):
        fall, target = cause.falls[0], missed.target
        if (fall.name, figure_of(fall)) == (target.of.name, target.figure):
            return f"The target is {target_text(target.least)}."
    return finding(entry, missed, entry.run, quote)[0]


def _class_levels(fall: ClassFall, quote: Quote) -> str:
    level = _class_level(figure_of(fall), fall.name, fall.now, quote)
    return f"{level}, down from {percent(fall.usual)}."


def _class_level(figure: str, name: str, rate: float | None, quote: Quote) -> str:
    if figure == "recall":
        return f"{percent(rate)} of {quote(name)} items are recognised"
    if figure == "precision":
        return f"{percent(rate)} of the items marked {quote(name)} really are that"
    return f"F1, which counts both misses and false alarms, is {percent(rate)} for {quote(name)}"


def since_release(run: ReleaseRun, quote: Quote) -> str:
    """A fall since the release before, which no one run showed."""
    assert run.before
    since = quote(run.before.run.facts.version or "")
    if run.move:
        start = subject(run.move.measure, quote)
        return f"{start} has moved since {since}, and nothing says which way is better."
    if run.fall is None:
        fall = run.class_falls[0]
        return f"Since {since}, {_mistakes(fall, quote)}. {_class_levels(fall, quote)}"
    worse = f"{subject(run.fall.measure, quote)} got worse"
    movement = reason_words.moved(run.fall, quote) or worse
    return f"{movement} since {since}, though no one run showed it."


def all_clear(report: Report, quote: Quote) -> tuple[str, list[str]]:
    """The opening of a run in which no rule fired, and the sentences after it."""
    comparison = report.against_baseline
    meaning = decision_words.ship_meaning(report)
    if comparison is None or report.summary.preferences or not report.run.ids:
        return decision_words.plain_result(report, quote), [meaning]
    changes = [change.test.verdict for change in comparison.gated]
    opening = "Nothing got clearly worse."
    if "slightly_worse" in changes:
        opening = "Slightly worse, but by less than the margin that you allow."
    elif "better" in changes and "worse" not in changes:
        opening = "Better than before."
        if "judge" in changed_parts(comparison):
            opening = "Better than before, though the grading changed."
    context = []
    if report.entry.measured.count < len(report.run.ids):
        context.append(decision_words.measured(report))
    context.append(_flips(report, comparison, quote))
    is_blind = comparison.test.n and comparison.sensitivity.detectable is None
    if is_blind and not report.entry.evidence.has_record:
        context.append("With so few items, a drop could go unseen.")
    context.append(meaning)
    return opening, context


def _flips(report: Report, comparison: Comparison, quote: Quote) -> str:
    broke = len(comparison_words.item_list(comparison, "broke"))
    fixed = len(comparison_words.item_list(comparison, "fixed"))
    since = f"Since {quote(comparison.base.name)}"
    if not broke:
        return f"{since}, {count(fixed, 'item')} began to pass." if fixed else ""
    flips = f"{since}, {count(broke, 'item')} began to fail and {fixed or 'none'} to pass"
    if comparison.test.verdict == "slightly_worse":
        return f"{flips}."
    if report.entry.evidence.has_record:
        return f"{flips}, which is within this suite's usual ups and downs."
    return f"{flips}, which chance alone can do."


def in_common(run: RunDigest, items: list[str], quote: Quote) -> str:
    """A label that sets the items apart from the others, and a reason that they share."""
    items = [item for item in items if item in run.positions]
    if len(items) < 2:
        return ""
    return " ".join(filter(None, [_label(run, items, quote), _message(run, items, quote)]))


def _so_many(some: int, total: int) -> str:
    if some < total:
        return f"{some:,} of the {total:,}"
    return "Both" if total == 2 else f"All {total:,}"


def _label(run: RunDigest, items: list[str], quote: Quote) -> str:
    positions = {run.positions[item] for item in items}
    candidates = []
    for each, members in slice_positions(run).items():
        held = len(positions.intersection(members))
        share = held / len(items)
        if share >= _MOST and share >= _TELLING * len(members) / len(run.ids):
            candidates.append((held, -len(members), each))
    if not candidates:
        return ""
    held, _, best = max(candidates, key=lambda candidate: candidate[:2])
    kind = best.kind if best.is_label else quote(best.kind)
    return f"{_so_many(held, len(items))} have the {kind} {quote(best.name)}."


def _message(run: RunDigest, items: list[str], quote: Quote) -> str:
    failures = [run.failures[item] for item in items if item in run.failures]
    if not failures:
        return ""
    [(commonest, held)] = Counter(map(message_of, failures)).most_common(1)
    if held < _MOST * len(items) or commonest in (NO_REASON, WITHHELD):
        return ""
    alike = [each.own_what or each.what for each in failures if message_of(each) == commonest]
    message = shared_message(alike)
    if GAP in message and len(message.replace(GAP, "").split()) < _FEWEST_WORDS:
        return ""
    shown = quote(shorten(message, _MESSAGE_CHARS).rstrip("."))
    return f"{_so_many(held, len(items))} fail alike: {shown}."


def what_changed(comparison: Comparison, quote: Quote) -> str:
    """What differs in the set-up, such as "prompt from v2 to v3."; empty if nothing does."""
    stated = [each for each in comparison.differences if each.name != "version"]
    stated.sort(key=lambda each: each.name == "commit")  # it says the least
    settings = changed_settings(comparison)
    changes = []
    for each in stated:
        kind = "setting " if each.name in settings else ""
        changes.append(_difference(each, kind + quote(each.name), quote))
    is_prompt_named = any("prompt" in each.name.casefold() for each in stated)
    if not is_prompt_named and "prompt" in changed_parts(comparison):
        changes.insert(0, "the prompt")
    if comparison.edited:
        changes.insert(0, f"the text of {count(len(comparison.edited), 'item')}")
    return f"{first_few(changes, _MOST_CHANGES)}." if changes else ""


def _difference(difference: Difference, name: str, quote: Quote) -> str:
    before, after = difference.before, difference.after
    if difference.is_coded or max(len(before or ""), len(after or "")) > _VALUE_CHARS:
        return f"the {name}"
    if difference.name == "commit" and before and after:
        before, after = before[:_COMMIT_CHARS], after[:_COMMIT_CHARS]
    if {before, after} == {"true", "false"}:
        return f"{name} turned {'on' if after == 'true' else 'off'}"
    values = [quote(value) if value else "not set" for value in (before, after)]
    return f"{name} from {values[0]} to {values[1]}"


def method(report: Report) -> str:
    """What the words and figures under "How sure is this?" mean."""
    has_range = any(isinstance(each, MissedTarget | MissedClassTarget) for each in report.findings)
    sentences = [_NOISE, decision_words.basis(report), _RANGE if has_range else ""]
    return " ".join(filter(None, sentences))
