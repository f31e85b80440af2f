"""The lead: what every output says first of a decision, for a reader who knows no statistics.

It tells what broke and since when, what those items share, what changed and the next step. The
figures behind the decision are kept apart, for "How sure is this?".
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from evalpages.analysis.gate.broke import ClassFell, Fell, SlowDrop
from evalpages.analysis.gate.costs_more import CostRise
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.gate.releases import ReleaseRun
from evalpages.analysis.history.line import Entry
from evalpages.analysis.report import Report
from evalpages.model.attempts import pass_share
from evalpages.model.digest import RunDigest, unpack_words
from evalpages.model.failure import NO_REASON, WITHHELD
from evalpages.model.number_formats import count
from evalpages.model.scores import ScoreMeasure
from evalpages.model.text import shorten
from evalpages.outputs.wording import (
    accept_words,
    decision_words,
    lead_words,
    release_words,
    step_words,
)
from evalpages.outputs.wording.phrases import Quote, listed
from evalpages.outputs.wording.reason_words import task

_EXAMPLES = 2  # enough to recognise the kind, and the next step still fits a phone's screen
_INPUT_CHARS = 80
_REASON_CHARS = 110


class Example(Struct):
    """One item that the decision is about. Its texts are the run's own, and not yet quoted."""

    item: str
    input: str
    """The start of its input; empty where that is withheld or not recorded."""
    history: str
    """How it has done, in our words, such as "Passed 16 runs in a row, and now fails"."""
    reason: str

    def line(self, quote: Quote = str) -> str:
        """The example in one line, with its texts quoted."""
        name = quote(self.item)
        if self.input:
            name = f'"{quote(self.input)}" ({name})'
        account = [self.history, quote(self.reason) if self.reason else ""]
        if not any(account):
            return name
        return f"{name} - {': '.join(filter(None, account))}"


class Lead(Struct, kw_only=True):
    """The first screen of a run's report, as plain sentences. All but `finding` may be empty.

    `as_text` and `as_markdown` write it out, and site_template/pages/lead.html sets it on a page.
    """

    run: RunDigest
    review: str = ""
    """Who decided or accepted, and why."""
    finding: str
    """What is wrong, or that nothing is."""
    context_sentences: list[str] = []
    """The size of it, in plain figures. An empty one is skipped."""
    since: RunDigest | None = None
    """The run at which something broke."""
    examples: list[Example] = []
    more: int = 0
    """How many items there are beyond the examples."""
    shared: str = ""
    """What the items have in common."""
    changed: str = ""
    """What differs in the set-up since the last good run."""
    also: list[str] = []
    """The other findings."""
    next_step: str = ""
    shortcoming: str = ""
    """Why a review has not cleared the run."""
    invitation: str = ""
    command: str = ""
    """The command that accepts the run, which follows `invitation`."""
    statistics: list[str] = []
    """The sentences under "How sure is this?"."""
    method: str = ""
    """What the words in `statistics` mean."""

    @property
    def context(self) -> str:
        """What follows the finding, as one text."""
        return " ".join(filter(None, self.context_sentences))

    @property
    def opening(self) -> str:
        """The finding and its size."""
        return f"{self.finding} {self.context}".strip()

    @property
    def points(self) -> list[tuple[str, str]]:
        """The labelled lines under the examples."""
        points = [("In common", self.shared), ("What changed", self.changed)]
        points += [("Also", " ".join(self.also)), ("Next", self.next_step)]
        return [(label, text) for label, text in points if text]


def lead_of(report: Report, quote: Quote = str, flags: Sequence[str] = ()) -> Lead:
    """A run's lead. `flags` lead the accept command to the same runs."""
    lead = _of_findings(report, quote) if report.findings else _of_sound_run(report, quote)
    lead.also += decision_words.side_notes(report, quote)
    told = {lead.finding, *lead.context_sentences, *lead.also}
    lead.statistics = [each for each in decision_words.evidence(report, quote) if each not in told]
    if decision_words.is_override(report):
        lead.finding = f"What the rules saw: {lead.finding}"
    review = decision_words.recorded(report, quote), decision_words.review_reason(report, quote)
    lead.review = " ".join(filter(None, review))
    lead.next_step = _next_step(report, quote)
    lead.shortcoming = accept_words.shortcoming(report)
    lead.command = accept_words.command(report, flags)
    lead.invitation = accept_words.invitation(report)
    lead.method = lead_words.method(report)
    return lead


def lead_in_release(run: ReleaseRun, quote: Quote = str) -> Lead:
    """A run's lead, or that of its fall since the release before if no one run showed it."""
    report = Report(run.entry)
    fall = run.fall or run.move
    if run.before is None or not (fall or run.class_falls):
        lead = lead_of(report, quote)
        if run.is_carried:
            lead.finding = f"{release_words.carried(run, quote)} {lead.finding}"
        if run.before and lead.since:
            was_there = any(entry.run is lead.since for entry in _back_from(run.before))
            version = quote(run.before.run.facts.version or "")
            age = f"It {'was already in' if was_there else 'began after'} release {version}."
            lead.context_sentences.append(age)
        return lead
    lead = Lead(run=run.entry.run, finding=lead_words.since_release(run, quote))
    finding = Finding(rule="decayed", reason="broke", gives=run.decision)
    if fall:
        finding.items, finding.measure = fall.items, fall.measure
    else:
        finding.items = lead_words.items_of(run.class_falls)
    if run.move:
        finding.rule = "score_moved"
    _add_items(lead, finding, run.before, quote)
    lead.changed = lead_words.what_changed(run.entry.compared_with(run.before), quote)
    lead.next_step = f"{task(finding)}."
    lead.statistics = [lead_words.SINCE_RELEASE_METHOD]
    return lead


def _of_sound_run(report: Report, quote: Quote) -> Lead:
    finding, context = lead_words.all_clear(report, quote)
    lead = Lead(run=report.run, finding=finding, context_sentences=context)
    comparison = report.against_baseline
    if comparison and any(change.is_real for change in comparison.gated):
        lead.changed = lead_words.what_changed(comparison, quote)
    return lead


def _of_findings(report: Report, quote: Quote) -> Lead:
    entry, gravest = report.entry, report.findings[0]
    first = _cause_of(gravest, report.findings)
    start = _entry_of(_start_of(first) or report.run, entry)
    finding, context = lead_words.finding(entry, first, start.run, quote)
    lead = Lead(run=report.run, finding=finding, context_sentences=[context])
    if first is not gravest:
        lead.context_sentences.append(lead_words.missed_by(entry, gravest, first, quote))
    if first.reason == "broke":
        lead.since = start.run
    before = start.baseline
    if isinstance(first, SlowDrop):
        before = _entry_of(first.drop.before.run, entry)
    elif isinstance(first, CostRise):
        before = _entry_of(first.cheaper, entry)
    _add_items(lead, first, before, quote)
    if before and not report.summary.preferences:
        lead.changed = lead_words.what_changed(start.compared_with(before), quote)
    others = [each for each in report.findings if each is not first and each is not gravest]
    if entry.measured.count < len(report.run.ids) and first.reason != "not_measured":
        lead.context_sentences.append(decision_words.measured(report))
    lead.also = lead_words.other_findings(entry, others, quote)
    return lead


def _cause_of(gravest: Finding, findings: list[Finding]) -> Finding:
    """The finding to lead with: the gravest, or what broke if that is why a target is missed."""
    if gravest.reason == "below_target":
        for finding in findings:
            is_open = finding.reason == "broke" and not finding.is_accepted
            if is_open and finding.measure.name == gravest.measure.name:
                return finding
    return gravest


def _start_of(finding: Finding) -> RunDigest | None:
    """The run at which the finding's drop began, where that is known."""
    if isinstance(finding, Fell) and finding.fall.stop:
        return finding.fall.stop.since
    if isinstance(finding, ClassFell):
        return finding.falls[0].first
    if isinstance(finding, SlowDrop):
        return finding.drop.start.run
    return None


def _back_from(entry: Entry | None) -> Iterator[Entry]:
    while entry:
        yield entry
        entry = entry.earlier


def _entry_of(run: RunDigest, latest: Entry) -> Entry:
    for entry in _back_from(latest):
        if entry.run is run:
            return entry
    return latest


def _add_items(lead: Lead, finding: Finding, before: Entry | None, quote: Quote) -> None:
    run, items = lead.run, finding.items
    words = unpack_words(run.item_words) if items else {}
    for item in items[:_EXAMPLES]:
        text, reason = words.get(item, ("", ""))
        if item in run.failures:
            reason = run.failures[item].what
        if reason in (NO_REASON, WITHHELD):
            reason = ""
        history = _history(item, finding, run, before)
        text, reason = shorten(text, _INPUT_CHARS), shorten(reason, _REASON_CHARS)
        lead.examples.append(Example(item, text, history, reason))
    lead.more = len(items) - len(lead.examples)
    lead.shared = lead_words.in_common(run, items, quote)


def _history(item: str, finding: Finding, run: RunDigest, before: Entry | None) -> str:
    measure = finding.measure
    if isinstance(measure, ScoreMeasure):
        now = run.value_at(measure.name, item)
        then = before.run.value_at(measure.name, item) if before else None
        if now is None:
            return "Has no score now"
        if then is None or then == now:
            return f"Scores {measure.text(now)}"
        return f"Scored {measure.text(then)}, and now {measure.text(now)}"
    if item not in run.failures:
        return "" if item in run.positions else "Not in this run"
    passes = _passes_in_a_row(item, before)
    if not passes:
        return ""
    outcome = "has an error" if pass_share(run.attempts_at(item)) is None else "fails"
    if passes == 1:
        return f"Passed before, and now {outcome}"
    return f"Passed {count(passes, 'run')} in a row, and now {outcome}"


def _passes_in_a_row(item: str, last: Entry | None) -> int:
    """How many runs in a row passed the item, up to `last`. Ungraded ones are skipped."""
    passes = 0
    for entry in _back_from(last):
        share = pass_share(entry.run.attempts_at(item)) if entry.run.is_ordered else None
        if share == 1:
            passes += 1
        elif share is not None:
            break
    return passes


def _next_step(report: Report, quote: Quote) -> str:
    """The review's first open action, else the task for what the lead tells; and whose it is."""
    steps = [step for step in step_words.next_steps(report) if not step.done]
    if not steps or (steps[0].rule and report.decision == "ship"):
        return ""
    first = steps[0]
    if first.rule:
        rule = _cause_of(report.findings[0], report.findings).rule
        first = next((step for step in steps if step.rule == rule), first)
    what = first.what.rstrip(".")
    if not first.rule:
        what = quote(what)  # a review's words, and not ours
    owners = [step.owner for step in steps if step.what == first.what and step.owner]
    if not owners:
        return f"{what}."
    return f"{what}. Owner: {listed(list(dict.fromkeys(owners)), quote)}."
