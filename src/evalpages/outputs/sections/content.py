"""The blocks of each section. Where a function takes `quote`, Markdown has its blocks too."""

from collections.abc import Collection, Sequence

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.costs_more import Dearer
from evalpages.analysis.report import Report
from evalpages.analysis.summary import Summary
from evalpages.model.digest import RunDigest
from evalpages.model.measures import PASS_RATE, STEPS
from evalpages.model.number_formats import chance, interval, percent
from evalpages.model.scores import ScoreMeasure
from evalpages.outputs.sections.blocks import Against, Block, Command, Compared, Names, Table
from evalpages.outputs.sections.outline import Section
from evalpages.outputs.wording import (
    accept_words,
    cause_words,
    class_words,
    comparison_words,
    coverage_words,
    decision_words,
    judge_words,
    measure_words,
    preference_words,
    reason_words,
    score_words,
    step_words,
    tool_words,
)
from evalpages.outputs.wording.phrases import Quote
from evalpages.outputs.wording.report_comparisons import shown_comparisons

_TOOLS = 10  # the JSON and the page have them all
_CLASSES = 25


def content(report: Report, section: Section) -> Sequence[Block]:
    """A numbered section's blocks, with those of its companions."""
    if section.measure:
        return _amount(report, section)
    if section.empty:
        return [section.empty]
    match section.anchor:
        case "success":
            return _success(report)
        case "failures":
            return report.failures
        case "comparison":
            return comparisons(report)
        case "decision":
            return [decision_words.OUTCOME_NAMES[report.outcome].upper(), *decision(report)]
    raise KeyError(section.anchor)


def _success(report: Report) -> list[Block]:
    summary = report.summary
    blocks: list[Block] = []
    lacking = coverage_words.shortfall(report.entry)
    if lacking:
        blocks.append(f"Incomplete: {lacking}")
    blocks += measure_words.figures(summary, PASS_RATE)
    for each, tally in summary.by_slice().items():
        if tally.rate is not None:
            rate = f"{percent(tally.rate)} ({interval(tally.lo, tally.hi)})"
            blocks.append(f"By {each.kind}, {each.name}: {rate}")
    if summary.classification:
        blocks += [class_words.macro_f1(report), classes(report)]
    blocks += preference_words.lines(report.entry)
    blocks.append(scores(summary, summary.own_scores))
    blocks += score_words.notes(summary)
    for row in summary.repeats()[1:]:  # pass@1 is the pass rate
        both = f"{chance(row.pass_at_k)}, pass^{row.k}: {chance(row.pass_all_k)}"
        blocks.append(f"pass@{row.k}: {both} (over {row.n:,} items)")
    for finding in judge_words.findings(report.judge, report.run.facts):
        blocks.append(f"Judge, {finding.check.lower()}: {finding.text}")
    return blocks


def classes(report: Report, quote: Quote = str) -> Table:
    """Each class's precision, recall and F1."""
    line = "Class {} ({}): precision {}; recall {}; F1 {}"
    return Table(class_words.HEADINGS, class_words.rows(report, quote), line, _CLASSES)


def scores(summary: Summary, measures: Sequence[ScoreMeasure], quote: Quote = str) -> Table:
    """The average of each of those scores."""
    rows = []
    for measure in measures:
        figures = [score_words.mean_text(summary, measure), *score_words.remarks(summary, measure)]
        rows.append((quote(measure.label), ", ".join(figures)))
    return Table(("Score", "Average (95% interval)"), rows, "Score {}: {}")


def _amount(report: Report, section: Section) -> list[Block]:
    """A run that lacks the amount may still have its tokens or its calls."""
    assert section.measure
    blocks: list[Block] = [*measure_words.figures(report.summary, section.measure), section.empty]
    if section.measure is STEPS:
        blocks.append(Names("Reached the limit", report.run.at_limit))
        blocks += tools(report.run, report.baseline_run)
    return blocks


def tools(run: RunDigest, base: RunDigest | None) -> list[Block]:
    """A sentence for each of the first tools, and the loops."""
    blocks: list[Block] = []
    for name, *cells in tool_words.rows(run, base)[:_TOOLS]:
        figures = []
        for heading, cell in zip(tool_words.HEADINGS[1:], cells, strict=True):
            if cell:
                figures.append(f"{heading.lower()} {cell}")
        blocks.append(f"By call, {name}: {'; '.join(figures)}")
    if blocks:
        blocks.append(tool_words.accounted(run))
    blocks.append(tool_words.loops(run, base))
    if run.turns:
        blocks.append(Names("Looped", [loop.item for loop in run.turns.loops]))
    return blocks


def comparisons(report: Report, quote: Quote = str, told: Collection[str] = ()) -> list[Against]:
    """The report's comparisons. The one with the baseline leaves out the `told` sentences."""
    blocks = []
    for shown in shown_comparisons(report, quote):
        left_out = told if shown.comparison is report.against_baseline else ()
        blocks.append(Against(shown, compared(shown.comparison, shown.rise, quote, left_out)))
    return blocks


def compared(
    comparison: Comparison,
    rise: Dearer | None = None,
    quote: Quote = str,
    told: Collection[str] = (),
) -> Compared:
    """Two runs' comparison, without the `told` sentences. `rise` is the gate's, in cost."""
    findings = [comparison_words.counts(comparison), comparison_words.verdict(comparison)]
    causes = cause_words.sentences(comparison, quote)
    causes += tool_words.rises(comparison, quote, is_cost_told=rise is not None)
    changes = score_words.change_rows(comparison, quote)
    return Compared(
        comparison,
        findings=[sentence for sentence in findings if sentence not in told],
        figures=comparison_words.figures(comparison),
        caveats=comparison_words.caveats(comparison),
        causes=[sentence for sentence in causes if sentence not in told],
        scores=Table(score_words.CHANGE_HEADINGS, changes, "Score {}: {}, {}. {}"),
        amounts=comparison_words.ratio_rows(comparison, rise, quote),
    )


def decision(report: Report) -> list[Block]:
    """Who decided, why, and what comes next."""
    blocks: list[Block] = [
        decision_words.recorded(report),
        decision_words.review_reason(report),
        decision_words.findings(report),
        decision_words.ship_meaning(report),
        *decision_words.other_reasons(report),
        decision_words.branch_note(report),
        *rules(report),
        *step_words.next_steps(report),
        accept_words.shortcoming(report),
    ]
    command = accept_words.command(report)
    if command:
        blocks.append(Command(accept_words.invitation(report), command))
    return blocks


def rules(report: Report) -> list[Block]:
    """The reasons and the rules by name, and the critical items to look at."""
    reasons = [reason_words.REASON_NAMES[finding.reason].lower() for finding in report.findings]
    return [
        Names("Reasons", list(dict.fromkeys(reasons))),
        Names("Rules that fired", report.rules),
        Names("Failing critical items", report.failing_critical),
    ]
