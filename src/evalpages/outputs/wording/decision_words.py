"""A decision in words: what was measured, what was found, and who decided."""

from evalpages.analysis.compare.change import Change
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.broke import Fell
from evalpages.analysis.gate.changed import Changed
from evalpages.analysis.gate.costs_more import CostRise
from evalpages.analysis.gate.direction_unknown import UnknownDirection
from evalpages.analysis.gate.not_preferred import NotPreferred
from evalpages.analysis.history.lasting_changes import LastingChange
from evalpages.analysis.report import Report
from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.number_formats import count
from evalpages.outputs.wording import (
    accept_words,
    cause_words,
    class_words,
    comparison_words,
    preference_words,
    reason_words,
    score_words,
    tool_words,
)
from evalpages.outputs.wording.phrases import (
    Quote,
    continued,
    listed,
    shift_sentence,
    subject,
    target_text,
)

DECISION_NAMES = {"ship": "Ship", "fix_first": "Fix first", "investigate": "Investigate"}
STATE_NAMES = {
    "new": "new",
    "chronic": "chronic",
    "newly_broken": "newly broken",
    "stable": "stable",
    "fixed": "fixed",
    "flaky": "flaky",
    "erroring": "erroring",
}
_SURE_DROPS = ("worse", "score_worse", "decayed", "lasting_drop")


def headline(report: Report, quote: Quote = str) -> str:
    """How much was measured and what was found, with the gravest reason first."""
    return " ".join(_sentences(report, quote) + _causes(report, quote))


def plain_result(report: Report, quote: Quote = str) -> str:
    """The opening for a run that has no finding, and no baseline to be told against."""
    sentences = _sentences(report, quote)
    return next((each for each in sentences if each != measured(report)), sentences[0])


def evidence(report: Report, quote: Quote = str) -> list[str]:
    """The figures behind the decision, each sentence once."""
    reasons = [reason_words.sentence(finding, quote) for finding in report.findings]
    sentences = [*reasons[:1], _usual_level(report), *reasons[1:], *_sentences(report, quote)]
    sentences += [_flaky_breaks(report), *_causes(report, quote)]
    return list(dict.fromkeys(filter(None, sentences)))


def side_notes(report: Report, quote: Quote = str) -> list[str]:
    """What a reader must know beside the findings: a score's open direction, and slower calls."""
    undirected = [
        each.measure.label for each in report.findings if isinstance(each, UnknownDirection)
    ]
    notes = [reason_words.direction_advice(undirected, report.settings.scores, quote)]
    if report.against_baseline and report.run.ids:
        is_cost_told = cost_rise(report) is not None
        notes += tool_words.rises(report.against_baseline, quote, is_cost_told=is_cost_told)
    return list(filter(None, notes))


def _usual_level(report: Report) -> str:
    """A sentence on the level that a fall starts from, if no other part of the page has it."""
    comparison = report.against_baseline
    if not (report.findings and comparison and report.entry.evidence.has_record):
        return ""
    finding = report.findings[0]
    if not (isinstance(finding, Fell) and finding.is_first and reason_words.moved(finding.fall)):
        return ""
    measure = finding.measure
    if comparison.is_unpaired or comparison.change_of(measure) is None:
        return ""
    usual = measure.text(finding.fall.usual)
    if usual == measure.text(comparison.means(measure)[0]):
        return ""
    return f"{usual} is what these items usually get."


def _flaky_breaks(report: Report) -> str:
    """Why the two runs count more broken items than the decision does."""
    comparison = report.against_baseline
    if comparison is None or not report.entry.evidence.has_record:
        return ""
    named: set[str] = set()
    for finding in report.findings:
        named.update(finding.items)
    flaky = 0
    for item in comparison_words.item_list(comparison, "broke"):
        if item not in named and report.entry.evidence.states.get(item) == "flaky":
            flaky += 1
    if not flaky:
        return ""
    if len(comparison.broke) == 1:
        return "The item that broke is flaky: it has failed before."
    if flaky == 1:
        return "1 of the items that broke is flaky: it has failed before."
    return f"{flaky:,} of the items that broke are flaky: they have failed before."


def cost_rise(report: Report) -> CostRise | None:
    """The rise in cost that the gate found, if any. A report gives no other figure for it."""
    for finding in report.findings:
        if isinstance(finding, CostRise):
            return finding
    return None


def _causes(report: Report, quote: Quote) -> list[str]:
    comparison = report.against_baseline
    if comparison is None or not report.run.ids:
        return []
    rises = tool_words.rises(comparison, quote, is_cost_told=cost_rise(report) is not None)
    sentences = [*cause_words.leading(comparison, quote), *rises]
    return list(filter(None, sentences))


def _sentences(report: Report, quote: Quote) -> list[str]:
    if not report.run.ids:
        return ["This run has no results."]
    fired = report.findings
    sentences = [reason_words.sentence(fired[0], quote)] if fired else []
    preferences = report.summary.preferences
    if preferences:
        if not (fired and isinstance(fired[0], NotPreferred)):  # whose sentence says who won
            sentences.append(preference_words.result(preferences, quote))
        if report.summary.success.rate is None:  # its sides are compared, and not its runs
            return [*sentences, measured(report)]
    undirected = [each.measure.label for each in fired if isinstance(each, UnknownDirection)]
    sentences.append(reason_words.direction_advice(undirected, report.settings.scores, quote))
    sentences += [_other_fallen_scores(report, quote), measured(report)]
    sentences += _against_baseline(report, quote)
    if not fired and _has_rate_target(report):
        sentences.append(f"The rate meets the target of {target_text(report.settings.target)}.")
    if not fired:
        sentences.append(score_words.targets_met(report.summary, quote))
        sentences.append(class_words.targets_met(report))
    return list(filter(None, sentences))


def _has_rate_target(report: Report) -> bool:
    return report.settings.target is not None and not report.summary.has_only_scores


def measured(report: Report) -> str:
    """How many of the run's items have a grade."""
    graded = report.entry.measured.count
    total = len(report.run.ids)
    if graded < total:
        return f"Measured {graded:,} of {count(total, 'item')}."
    return f"Measured {count(total, 'item')}."


def baseline_name(report: Report, quote: Quote = str) -> str:
    """The baseline and what it is to this run, such as "r7, the previous run"."""
    assert report.entry.baseline
    return f"{quote(report.entry.baseline.run.name)}, {baseline_role(report, quote)}"


def baseline_role(report: Report, quote: Quote = str) -> str:
    """What the baseline is to this run."""
    entry = report.entry
    baseline = entry.baseline
    assert baseline
    if baseline.run.suite != entry.run.suite:
        return f"a run of {quote(baseline.run.suite)}, which this suite replaces"
    if baseline.line.variant != entry.line.variant:
        return f"a run of {quote(baseline.line.name)}, which this variant replaces"
    if entry.is_patch:
        return "an earlier run of its series"
    if entry.branch:
        return "the baseline on the main line"
    if baseline is entry.previous:
        return "the previous run"
    return "the last comparable good run"


def _against_baseline(report: Report, quote: Quote) -> list[str]:
    comparison = report.against_baseline
    if comparison is None:
        return [_without_baseline(report, quote)]
    if not comparison.test.n:
        return _scores_against_baseline(report, comparison, quote)
    counts = comparison_words.counts(comparison)
    against = continued(f"Against {baseline_name(report, quote)}", counts)
    sentences = [against, _verdict(report, comparison)]
    if any(change.is_real for change in comparison.scores.values()):
        sentences.append(score_words.findings(comparison, quote, _scores_told(report)))
    return [*sentences, _usual_for_scores(report, comparison, quote)]


def _scores_against_baseline(report: Report, comparison: Comparison, quote: Quote) -> list[str]:
    found = score_words.findings(comparison, quote, _scores_told(report))
    sentences = [_usual_for_scores(report, comparison, quote)]
    if found:
        sentences.append(continued(f"Against {baseline_name(report, quote)}", found))
    if not report.findings and not report.entry.evidence.has_record:
        sentences.append(score_words.unseen_loss(comparison, quote))
    return sentences


def _scores_told(report: Report) -> list[str]:
    """The scores that the gate's sentences speak of, which the comparison must not contradict."""
    told = _fallen_scores(report)
    first = report.findings[0] if report.findings else None
    if isinstance(first, UnknownDirection) and first.fall:
        told.append(first.measure.label)
    if report.against_baseline:
        told += [change.measure.label for change in _overruled(report, report.against_baseline)]
    return told


def _fallen_scores(report: Report) -> list[str]:
    fallen = report.fallen_measures
    return [measure.label for measure in report.summary.scores if measure.name in fallen]


def _other_fallen_scores(report: Report, quote: Quote) -> str:
    """A sentence that names the other scores that fell. Each has a finding with its figures."""
    first = report.findings[0] if report.findings else None
    told = first.measure.label if first and first.reason == "broke" else None
    others = [name for name in _fallen_scores(report) if name != told]
    return f"Also worse: {listed(others, quote)}." if others else ""


def _overruled(report: Report, comparison: Comparison) -> list[Change]:
    """Changes that look like drops in these two runs alone, and are none by the record."""
    fallen = report.fallen_measures
    worse = [change for change in comparison.gated if change.test.verdict == "worse"]
    return [change for change in worse if change.measure.name not in fallen]


def disagreement(report: Report, measure: Measure, quote: Quote = str) -> str:
    """Where the comparison with the baseline and the decision differ, which one counts and why."""
    comparison = report.against_baseline
    change = comparison.change_of(measure) if comparison else None
    if change is None or not (measure.is_gated and measure.has_direction):
        return ""
    name = subject(measure, quote)
    looks_worse = change.test.verdict == "worse"
    has_fallen = measure.name in report.fallen_measures
    if looks_worse and not has_fallen:
        return (
            f"{name} looks worse in these two runs alone. The decision goes by how each item "
            "usually does, and finds no drop."
        )
    if not has_fallen or looks_worse:
        return ""
    if strays(report, measure):
        return (
            f"{name} has a value far outside its scale, which distorts this comparison. "
            "The decision counts that value as the worst there is."
        )
    found = "a drop" if has_surely_fallen(report, measure) else "a possible drop"
    return (
        f"{name} is not clearly worse in these two runs alone. The decision goes by how each "
        f"item usually does, and finds {found}."
    )


def has_surely_fallen(report: Report, measure: Measure) -> bool:
    """Whether the gate finds the measure's drop to be more than noise."""
    for finding in report.findings:
        if finding.measure.name == measure.name and finding.rule in _SURE_DROPS:
            return True
    return False


def strays(report: Report, measure: Measure) -> list[str]:
    """The items whose score lies far outside its scale, and so distorts the plain average."""
    for finding in report.findings:
        is_rescaled = isinstance(finding, Changed) and finding.before is not None
        is_own = finding.measure.name == measure.name
        if finding.rule == "score_rescaled" and is_own and not is_rescaled:
            return finding.items
    return []


def basis(report: Report) -> str:
    """What the run was judged by, where that is more than the baseline."""
    if not report.entry.evidence.has_record:
        return ""
    return "Each item is judged by how it usually does: in recent runs that were not stopped."


def _usual_for_scores(report: Report, comparison: Comparison, quote: Quote) -> str:
    overruled = [each.measure for each in _overruled(report, comparison)]
    names = [measure.label for measure in overruled if measure is not PASS_RATE]
    if not names:
        return ""
    return f"Worse than in one earlier run, but within its usual range: {listed(names, quote)}."


def _verdict(report: Report, comparison: Comparison) -> str:
    """The two runs' verdict, where the record does not say otherwise."""
    verdict = comparison.test.verdict
    if PASS_RATE.name in report.fallen_measures:
        return ""
    if verdict == "worse":
        return "No regression found: that is within these items' usual ups and downs."
    if verdict != "unclear" and report.entry.evidence.class_falls:
        return "The pass rate of the whole suite hides it."
    if verdict != "unclear":
        return comparison_words.verdict(comparison)
    if report.findings:
        if report.computed == "fix_first" or not (comparison.broke or comparison.fixed):
            return ""
        if report.findings[0].reason == "broke":  # it must not seem to take the finding back
            return "For the suite as a whole, that much could be noise."
        return "That much could be noise."
    if report.entry.evidence.has_record:
        return "No regression found: the items did about as well as they usually do."
    return f"No regression found; {comparison_words.detectable(comparison)}."


def _without_baseline(report: Report, quote: Quote) -> str:
    success = report.summary.success
    start = "First run"
    if not report.run.is_ordered:
        start = "Judged alone"
    elif report.entry.branch:
        start = "The main line has no run to compare with"
    elif report.entry.previous:
        start = "No earlier run measured enough to compare with"
    if report.summary.has_only_scores:
        return f"{start}: {score_words.averages(report.summary, quote)}."
    if success.rate is None:
        return f"{start}."
    passed = count(success.passed, "attempt" if report.summary.has_repeats else "item")
    return f"{start}: {passed} passed and {success.failed:,} failed."


def ship_meaning(report: Report) -> str:
    """What ship does and does not say, where no target is set."""
    if report.findings or _has_rate_target(report) or report.decision != "ship":
        return ""
    has_targets = score_words.targets_met(report.summary) or report.entry.class_targets
    if has_targets or report.summary.preferences:
        return ""
    if report.settings.target is not None:
        return "The target is for a pass rate, and this run has none. Give a score its own target."
    if report.against_baseline is None:
        return "Nothing failed. There is no baseline yet and no target is set."
    return 'No target is set, so ship means "no worse than before", not "good enough".'


def told(report: Report, quote: Quote = str) -> set[str]:
    """The whole sentences that the headline gives, for the rest of a report to leave out."""
    if not report.run.ids:
        return set()
    sentences = {*_sentences(report, quote), *_causes(report, quote)}
    preferences = report.summary.preferences
    if preferences:
        sentences.add(preference_words.result(preferences, quote))
    is_of_sides = preferences and report.summary.success.rate is None
    if report.against_baseline and not is_of_sides:
        sentences.add(comparison_words.counts(report.against_baseline))
    return sentences


def other_reasons(report: Report) -> list[str]:
    """The findings' sentences that the headline does not give, each once."""
    given = told(report)
    reasons = dict.fromkeys(reason_words.sentence(finding) for finding in report.findings)
    return [sentence for sentence in reasons if sentence not in given]


def change_sentence(change: LastingChange, quote: Quote = str) -> str:
    """A shift or drift, and what became of it."""
    sentence = shift_sentence(change.measure, change.kind, change.size, change.start.name, quote)
    if change.status == "open":
        return f"{sentence} It has not recovered."
    if change.ended_at is None:
        return sentence
    if change.status == "accepted":
        return f"{sentence} A review accepted it at run {quote(change.ended_at.name)}."
    return f"{sentence} It recovered at run {quote(change.ended_at.name)}."


def is_override(report: Report) -> bool:
    """Whether a review decided otherwise than the rules."""
    return report.decision != report.computed


def recorded(report: Report, quote: Quote = str) -> str:
    """A sentence on who decided in a review, and whether that overrides the rules."""
    review = report.run.review
    who = f"by {quote(review.by)}" if review.by else "in a review"
    if review.causes is not None and review.accepted and review.decision != "fix_first":
        return f"Accepted {who}: {accept_words.causes_text(frozenset(review.causes))}."
    if review.decision is None:
        return ""
    if not is_override(report):
        return f"Decided {who}; the rules agree."
    return f"Overridden {who}: the rules give {DECISION_NAMES[report.computed].lower()}."


def review_reason(report: Report, quote: Quote = str) -> str:
    """The reviewer's own words. An override without any says so."""
    why = report.run.review.why
    if why and not report.run.has_lapsed_review:
        return f"Reason: {quote(' '.join(why.split()))}"
    if is_override(report):
        return "The review gives no reason."
    return ""


def findings(report: Report, quote: Quote = str) -> str:
    """The headline, set apart from the decision where a review overrode it."""
    if is_override(report):
        return f"What the rules saw: {headline(report, quote)}"
    return headline(report, quote)


def branch_note(report: Report, quote: Quote = str) -> str:
    """What it means that a run is of a branch; empty for the main line."""
    if not report.entry.branch:
        return ""
    if report.entry.is_patch:
        return (
            "This run is a release of an older series. It is judged against that series, and is "
            "no part of the trends, the badges or the latest run."
        )
    return (
        f"This run is of the branch {quote(report.entry.branch)}. It is judged against the "
        "main line as it stood, and is no part of the trends, the badges or the latest run."
    )
