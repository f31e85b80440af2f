"""A report as one list of sections, each of plain blocks that a writer lays out in its own way.

`outline` gives the sections, and `blocks_of` what each holds. The text report writes them all. The
run's page takes its headings from the outline. Markdown and the single file are summaries: Markdown
takes the blocks of the functions that have a `quote`, and both take the `shown_comparisons`.
"""

from collections.abc import Collection, Sequence

from msgspec import Struct

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.costs_more import CostRise
from evalpages.analysis.report import FailedItem, Report
from evalpages.analysis.summary import Summary
from evalpages.model.digest import RunDigest
from evalpages.model.measures import PASS_RATE, STEPS, Measure
from evalpages.model.number_formats import chance, interval, percent
from evalpages.model.scores import ScoreMeasure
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
from evalpages.outputs.wording.comparison_words import RatioRow
from evalpages.outputs.wording.measure_words import Figure
from evalpages.outputs.wording.phrases import Quote
from evalpages.outputs.wording.step_words import Step

_TOOLS = 10  # the JSON and the page have them all
_CLASSES = 25
_FEW_RUNS = 5  # with more, a run that ships is only named
_NOT_DECIDING = "The decision does not use this comparison."


class Section(Struct):
    """One part of a run's report, such as Cost or Failures.

    The page and the text report have the same sections, in the order and with the numbers that
    `outline` gives them. A numbered section is always there: without data it has only its `empty`
    line, which says how to get some.
    """

    anchor: str
    name: str
    empty: str = ""
    """The one line of a section that has no data."""
    number: int | None = None
    """Its number; None for a companion, which stands within or after a numbered section."""
    measure: Measure | None = None
    """The amount that the section is about, such as cost."""


def outline(report: Report) -> dict[str, Section]:
    """The sections by their anchors, in order. A companion is there only when it has data."""
    run, summary = report.run, report.summary
    success = Section("success", _success_name(report))
    if not run.ids:
        success.empty = "This run has no results."
    amounts = []
    for measure in summary.amounts:
        advice = measure_words.advice(summary, measure)
        amounts.append(Section(measure.name, measure.label, advice, measure=measure))
    closing = [
        Section("failures", "Failures", _without_failures(report)),
        Section("comparison", "Comparison", _without_comparison(report)),
        Section("decision", "Decision"),
    ]
    for number, section in enumerate([success, *amounts, *closing], 1):
        section.number = number

    sections = [success]
    if run.classes:
        sections.append(Section("classes", "Classes"))
    sections += amounts
    if run.turns and run.turns.agents:
        sections.append(Section("tools", "Agents"))
    sections += [*closing, Section("items", "All items")]
    return {section.anchor: section for section in sections}


def is_told_in_full(report: Report, among: int) -> bool:
    """Whether a summary of that many runs has this one's sections, and not just its name."""
    return among <= _FEW_RUNS or report.decision != "ship" or decision_words.is_override(report)


def _success_name(report: Report) -> str:
    """The first section's name, which says how the run was graded."""
    if not report.summary.has_only_scores:
        return "Success"
    return "Preferences" if report.summary.preferences else "Scores"


def _without_failures(report: Report) -> str:
    if report.failures:
        return ""
    if not report.summary.has_only_scores:
        return "No item failed."
    if report.summary.preferences:
        return "No item errored."
    return "No item errored. With no pass mark, none passes or fails."


def _without_comparison(report: Report) -> str:
    if report.against_baseline or report.comparison:
        return ""
    if report.run.is_ordered:
        return "There is no earlier run to compare with."
    return "Its place among the other runs is not known, so it is compared with none."


class ShownComparison(Struct):
    """One of a report's comparisons, and what its base is to the run."""

    comparison: Comparison
    role: str
    """What follows the base's name, such as "the previous run"."""
    remark: str = ""
    disagreement: str = ""
    """Why the decision finds otherwise than these two runs alone, where it does."""
    rise: CostRise | None = None
    """The rise in cost that the gate found, to be shown in place of this comparison's."""
    opening: str = "Against"
    """What precedes the base's name on a page."""


def shown_comparisons(report: Report, quote: Quote = str) -> list[ShownComparison]:
    """The comparison with the baseline, then with the previous run or the version asked for."""
    shown = []
    judged = report.against_baseline
    rise = decision_words.cost_rise(report)
    if judged:
        role = decision_words.baseline_role(report, quote)
        shown.append(
            ShownComparison(judged, role, disagreement=_disagreement(report, quote), rise=rise)
        )
    other = report.comparison
    if other and not (judged and judged.base is other.base):
        if other.base is not (report.entry.previous and report.entry.previous.run):
            rise = None  # whoever asks for a version wants the cost against that version
        opening = "Also against" if judged else "Against"
        shown.append(
            ShownComparison(other, _role(report, other), _NOT_DECIDING, rise=rise, opening=opening)
        )
    return shown


def _disagreement(report: Report, quote: Quote) -> str:
    """The first measure's disagreement with the decision. Each score's own row has the rest."""
    for measure in report.summary.gated:
        sentences = decision_words.disagreement(report, measure, quote)
        if sentences:
            return sentences
    return ""


def _role(report: Report, comparison: Comparison) -> str:
    entry = report.entry
    if entry.shown_against is None or comparison.base is not entry.shown_against.run:
        return "the version asked for"
    if entry.previous is None:
        return "the latest earlier run of another variant"
    if entry.branch:
        return "the previous run on the main line"
    return "the previous run"


class Names(Struct):
    """A block with a labelled list, such as of items. An empty one is skipped."""

    label: str
    names: list[str]


class TableBlock(Struct):
    """A block with rows of cells. One without rows is skipped."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    line: str
    """A row as one line, for where there are no tables: a pattern for `str.format`."""
    most_lines: int | None = None


class Command(Struct):
    """A block with a command to paste, after the words that lead to it."""

    invitation: str
    command: str


class Compared(Struct):
    """A block with what a comparison of two runs found."""

    comparison: Comparison
    findings: list[str]
    """How many items changed, and whether that is more than noise."""
    figures: str
    caveats: list[str]
    causes: list[str]
    scores: TableBlock
    amounts: list[RatioRow]


class Against(Struct):
    """A block with one of a report's comparisons, and what its base is to the run."""

    shown: ShownComparison
    found: Compared


Block = str | Figure | Names | TableBlock | Command | Compared | Against | FailedItem | Step
"""Anything that a section holds. A string is a sentence, and an empty one is skipped."""


def blocks_of(report: Report, section: Section) -> Sequence[Block]:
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
            return [decision_words.DECISION_NAMES[report.decision].upper(), *decision(report)]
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


def classes(report: Report, quote: Quote = str) -> TableBlock:
    """A table of each class's precision, recall and F1."""
    line = "Class {} ({}): precision {}; recall {}; F1 {}"
    return TableBlock(class_words.HEADINGS, class_words.rows(report, quote), line, _CLASSES)


def scores(summary: Summary, measures: Sequence[ScoreMeasure], quote: Quote = str) -> TableBlock:
    """A table of the average of each of those scores."""
    rows = []
    for measure in measures:
        figures = [score_words.mean_text(summary, measure), *score_words.remarks(summary, measure)]
        rows.append((quote(measure.label), ", ".join(figures)))
    return TableBlock(("Score", "Average (95% interval)"), rows, "Score {}: {}")


def _amount(report: Report, section: Section) -> list[Block]:
    """An amount's blocks. A run that lacks the amount may still have its tokens or its calls."""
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
    rise: CostRise | None = None,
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
        scores=TableBlock(score_words.CHANGE_HEADINGS, changes, "Score {}: {}, {}. {}"),
        amounts=comparison_words.ratio_rows(comparison, rise, quote),
    )


def decision(report: Report) -> list[Block]:
    """The blocks that say who decided, why, and what comes next."""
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
