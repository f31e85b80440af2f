"""Reports and comparisons for a terminal."""

from collections.abc import Iterable, Sequence

from evalpages.analysis.compare.causes import regraded_items
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.pooling import Question
from evalpages.analysis.gate.costs_more import Dearer
from evalpages.analysis.report import FailedItem, Report
from evalpages.model import addresses
from evalpages.model.attempts import PASSED
from evalpages.model.digest import RunDigest
from evalpages.model.excerpts import printable
from evalpages.model.layers import layer_name
from evalpages.model.measures import PASS_RATE, steps
from evalpages.model.measures.measure import Measure
from evalpages.model.name_lists import first_few
from evalpages.model.number_formats import NOT_RECORDED, chance, day, interval, percent
from evalpages.outputs.wording import (
    accept_words,
    cause_words,
    class_words,
    comparison_words,
    correction_words,
    coverage_words,
    decision_words,
    judge_words,
    measure_words,
    no_worse_words,
    preference_words,
    reason_words,
    run_header,
    score_words,
    step_words,
    tool_words,
)
from evalpages.outputs.wording.phrases import listed
from evalpages.outputs.wording.report_comparisons import shown_comparisons

_TOOLS = 10  # the JSON and the page have them all
_CLASSES = 25
_LISTED = 100  # ids in one line; the JSON has them all


def report_text(report: Report, site_url: str | None) -> str:
    """A run's whole report, in the sections of its page."""
    lines = _header(report.run, site_url)
    for number, (title, body) in enumerate(_sections(report).items(), 1):
        lines += ["", f"{number}. {title}", *_indented(body)]
    return _joined(lines)


def decision_text(report: Report, flags: Sequence[str] = ()) -> str:
    """A run's decision and the reasons for it. `flags` lead a command to the same runs."""
    title = f"{_outcome(report)}: {_dated_name(report.run)}"
    return _joined([title, *_indented(_decision(report, flags) + _notices(report.run))])


def _dated_name(run: RunDigest) -> str:
    """Enough to notice that an old run, or the wrong one, is being judged."""
    facts = run.facts
    name = run.suite
    if facts.variant:
        name += f" · {facts.variant}"
    if facts.version:
        name += f" {facts.version}"
    return f"{name}, {day(facts.date) or 'no date'} ({run.id})"


def comparison_text(
    comparison: Comparison, site_url: str | None, question: Question | None = None
) -> str:
    """Two runs' comparison, with the slices that moved and the changes in set-up."""
    base, head = comparison.base, comparison.head
    lines = [f"Comparison of {base.full_name} (before) with {head.full_name} (after)"]
    if question:
        lines += no_worse_words.pooling_notes(question) + no_worse_words.reply(comparison, question)
    lines += _comparison(comparison) + _tools(head, base)
    for row in comparison_words.slice_rows(comparison):
        if row.broke != "0" or row.fixed != "0":
            moved = f"{row.broke} broke, {row.fixed} fixed, of {row.items}"
            lines.append(f"Slice {row.name}: {moved}; {row.change} points. {row.verdict}.")
    for difference in comparison.differences:
        before = difference.before or NOT_RECORDED
        after = difference.after or NOT_RECORDED
        lines.append(f"Differs in {difference.name}: {before} → {after}")
    if site_url and base.is_stored and head.is_stored:
        lines.append(site_url + addresses.lasting_comparison(base.id, head.id))
    return _joined(lines)


def _joined(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines if line]


def _header(run: RunDigest, site_url: str | None) -> list[str]:
    facts = [f"Run: {run.id}", f"Suite: {run.suite}"]
    facts += _figures(run_header.header(run))
    facts += _notices(run)
    if site_url and run.is_stored:
        facts.append(f"Page: {site_url}{addresses.run(run.id)}")
    return [f"Eval report: {run.facts.title or run_header.run_name(run)}", *_indented(facts)]


def _notices(run: RunDigest) -> list[str]:
    return [f"Note: {notice}" for notice in correction_words.notices(run)]


def _sections(report: Report) -> dict[str, list[str]]:
    """Each section's title and lines."""
    bodies = {measure_words.first_section(report.summary): _success(report)}
    for measure in report.summary.amounts:
        bodies[measure.label] = _amount(report, measure)
    bodies["Failures"] = list(map(_failure, report.failures)) or ["None."]
    compared = []
    for shown in shown_comparisons(report):
        against = f"Against {shown.comparison.base.name}, {shown.role}."
        compared.append(f"{against} {shown.remark or shown.disagreement}".strip())
        compared += _indented(_comparison(shown.comparison, shown.rise))
    bodies["Comparison"] = compared or ["No run to compare with."]
    bodies["Decision"] = [_outcome(report), *_decision(report)]
    return bodies


def _figures(figures: list[measure_words.Figure]) -> list[str]:
    lines = []
    for figure in figures:
        line = f"{figure.label}: {figure.value}"
        remark = figure.item or figure.note
        if remark:
            line += f" ({remark})"
        lines.append(line)
    return lines


def _success(report: Report) -> list[str]:
    summary = report.summary
    lines = _figures(measure_words.figures(summary, PASS_RATE))
    lacking = coverage_words.shortfall(report.entry)
    if lacking:
        lines.insert(0, f"Incomplete: {lacking}")
    for each, tally in summary.by_slice().items():
        if tally.rate is not None:
            rate = f"{percent(tally.rate)} ({interval(tally.lo, tally.hi)})"
            lines.append(f"By {each.kind}, {each.name}: {rate}")
    lines += _classes(report)
    lines += preference_words.lines(report.entry)
    for measure in summary.own_scores:
        figures = [score_words.mean_text(summary, measure), *score_words.remarks(summary, measure)]
        lines.append(f"Score {measure.label}: {', '.join(figures)}")
    lines += score_words.notes(summary)
    for row in summary.repeats()[1:]:  # pass@1 is the pass rate
        both = f"{chance(row.pass_at_k)}, pass^{row.k}: {chance(row.pass_all_k)}"
        lines.append(f"pass@{row.k}: {both} (over {row.n:,} items)")
    for finding in judge_words.findings(report.judge, report.run.facts):
        lines.append(f"Judge, {finding.check.lower()}: {finding.text}")
    return lines


def _classes(report: Report) -> list[str]:
    rows = class_words.rows(report)
    if not rows:
        return []
    lines = [class_words.macro_f1(report)]
    for name, answers, precision, recall, f1 in rows[:_CLASSES]:
        lines.append(f"Class {name} ({answers}): precision {precision}; recall {recall}; F1 {f1}")
    if rows[_CLASSES:]:
        lines.append(f"and {len(rows) - _CLASSES:,} more, in the JSON and on the page")
    return lines


def _amount(report: Report, measure: Measure) -> list[str]:
    lines = _figures(measure_words.figures(report.summary, measure))
    lines.append(measure_words.advice(report.summary, measure))
    if measure is steps.MEASURE:
        lines += _named("Reached the limit", report.run.at_limit)
        lines += _tools(report.run, report.baseline_run)
    return lines


def _tools(run: RunDigest, base: RunDigest | None) -> list[str]:
    """A line for each of the first tools, and the loops."""
    lines = []
    for name, *cells in tool_words.rows(run, base)[:_TOOLS]:
        figures = []
        for heading, cell in zip(tool_words.HEADINGS[1:], cells, strict=True):
            if cell:
                figures.append(f"{heading.lower()} {cell}")
        lines.append(f"By call, {name}: {'; '.join(figures)}")
    if lines:
        lines.append(tool_words.accounted(run))
    lines.append(tool_words.loops(run, base))
    if run.turns:
        lines += _named("Looped", [loop.item for loop in run.turns.loops])
    return list(filter(None, lines))


def _failure(row: FailedItem) -> str:
    failure = row.failure
    name = row.id
    if row.is_new:
        name += " (new)"
    if row.outcome == "errored":
        name += " (errored)"
    elif PASSED in row.attempts:
        name += f" (mixed: {row.attempts.count(PASSED)} of {len(row.attempts)} attempts passed)"
    layer = layer_name(failure.layer)
    if failure.layer:
        layer += f", {failure.layer_source}"
    if failure.known:
        layer += f"; known issue: {failure.known.title}"
    return f"- {name}: {failure.what} [{layer}]"


def _named(label: str, items: list[str]) -> list[str]:
    """One line that names the items, or no line when there are none."""
    if not items:
        return []
    return [f"{label}: {first_few(items, _LISTED)}"]


def _comparison(comparison: Comparison, rise: Dearer | None = None) -> list[str]:
    lines = [
        comparison_words.counts(comparison),
        comparison_words.verdict(comparison),
        comparison_words.figures(comparison),
        *comparison_words.caveats(comparison),
        *cause_words.sentences(comparison),
        *tool_words.rises(comparison, is_cost_told=rise is not None),
    ]
    edited = set(comparison.edited)
    lines += _named("Broke", _marked(comparison_words.item_list(comparison, "broke"), edited))
    lines += _named("Fixed", _marked(comparison_words.item_list(comparison, "fixed"), edited))
    lines += _named("Regraded", regraded_items(comparison))
    lines += _named("Added", comparison.added)
    lines += _named("Dropped", comparison.dropped)
    for score in score_words.change_rows(comparison):
        lines.append(f"Score {score.name}: {score.means}, {score.change}. {score.verdict}")
    for row in comparison_words.ratio_rows(comparison, rise):
        figures = ", ".join(filter(None, (row.means, row.change)))
        if figures:
            lines.append(f"{row.label}: {figures}. {row.verdict}")
        else:
            lines.append(f"{row.label}: {row.verdict}")
    return list(filter(None, lines))


def _marked(items: list[str], edited: set[str]) -> list[str]:
    names = []
    for item in items:
        if item in edited:
            names.append(f"{item} (edited)")
        else:
            names.append(item)
    return names


def _outcome(report: Report) -> str:
    return decision_words.OUTCOME_NAMES[report.outcome].upper()


def _decision(report: Report, flags: Sequence[str] = ()) -> list[str]:
    """Each sentence once, though several rules may give the same reason or task."""
    findings = decision_words.findings(report)
    lines = [
        decision_words.recorded(report),
        decision_words.review_reason(report),
        findings,
        decision_words.ship_meaning(report),
    ]
    for fired in report.findings:
        reason = decision_words.reason(report, fired)
        if reason not in findings:
            lines.append(reason)
    lines.append(decision_words.branch_note(report))
    reasons = [reason_words.REASON_NAMES[finding.reason].lower() for finding in report.findings]
    lines += _named("Reasons", list(dict.fromkeys(reasons)))
    lines += _named("Rules that fired", report.rules)
    lines += _named("Failing critical items", report.failing_critical)
    lines += map(_step, step_words.next_steps(report))
    lines.append(accept_words.shortcoming(report))
    command = accept_words.command(report, flags)
    if command:
        lines.append(f"{accept_words.invitation(report)} {command}")
    return list(dict.fromkeys(lines))


def _step(step: step_words.Step) -> str:
    what = step.what.rstrip(".")
    if step.items:
        what += f" ({listed(step.items)})"
    owner = step.owner or step_words.UNASSIGNED
    if step.done:
        return f"Done: {what}. Owner: {owner}"
    return f"Next: {what}. Owner: {owner}"
