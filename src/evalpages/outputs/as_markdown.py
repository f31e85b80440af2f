"""Release notes, job summaries and pull-request comments, in GitHub's Markdown.

All text from a run goes in code spans: there it cannot mention a person or link an issue.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.leading_scores import leading_scores
from evalpages.analysis.compare.pooling import Question
from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.history.line import Entry
from evalpages.analysis.report import Report
from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import day, interval, percent
from evalpages.model.text import printable, shorten
from evalpages.outputs import report_sections
from evalpages.outputs.lead import Lead, lead_of
from evalpages.outputs.report_sections import Block, Compared, Names, TableBlock
from evalpages.outputs.wording import (
    class_words,
    correction_words,
    coverage_words,
    decision_words,
    measure_words,
    no_worse_words,
    preference_words,
    run_header,
    score_words,
    step_words,
    tool_words,
)
from evalpages.outputs.wording.phrases import listed, mixed_remark

LONGEST_BYTES = 60_000  # a comment, the tightest of GitHub's limits, takes 65,536 characters
_ROWS = 25  # of one table; the site has the rest
ICONS = {"ship": "✅", "investigate": "⚠️", "fix_first": "❌"}
_SPAN_CHARS = 300  # so that one long message cannot crowd out the others


class MarkdownWriter:
    """Writes Markdown, with links to the site when its address is known."""

    def __init__(self, site_url: str | None) -> None:
        self.site_url = site_url

    def reports(self, reports: list[Report], is_history: bool = False) -> str:
        """Runs' reports, the worst first. Several start with a table of their decisions.

        With `is_history`, all of them follow that table in the order given.
        """
        worst_first = sorted(reports, key=lambda report: gravity(report.decision))
        lines = []
        if len(reports) > 1:
            lines += self._overview(worst_first)
        ordered = reports if is_history else worst_first
        for report in ordered:
            if is_history or report_sections.is_told_in_full(report, among=len(reports)):
                lines += self._report(report)
        return self.fitted(lines)

    def comparison(self, comparison: Comparison, question: Question | None = None) -> str:
        """Two runs' comparison on its own."""
        title = f"### {self._run(comparison.base)} → {self._run(comparison.head)}"
        lines = [title, ""]
        if question:
            lines += [_paragraph(*no_worse_words.reply(comparison, question, code)), ""]
            lines += [_paragraph(*no_worse_words.pooling_notes(question, code)), ""]
        return self.fitted(
            lines + self._comparison(report_sections.compared(comparison, quote=code))
        )

    def link(self, text: str, address: str) -> str:
        """A link to an address on the site, or just the text if the site's own is not known."""
        if not self.site_url:
            return text
        return f"[{text}]({self.site_url}{address})"

    def _run(self, run: RunDigest) -> str:
        if not run.is_stored:
            return code(run.full_name)
        return self.link(code(run.full_name), addresses.run(run.id))

    def _item(self, item: str, runs: list[RunDigest]) -> str:
        """An item's id, linked to its result in the first of the runs that has a page for it."""
        for run in runs:
            if run.is_stored and item in run.positions:
                return self.link(code(item), addresses.item(run.suite, item, run.id))
        return code(item)

    def _overview(self, reports: list[Report]) -> list[str]:
        """A table of the runs. Every fix first has a row; many others are only counted."""
        rows: list[tuple[str, ...]] = []
        unlisted: Counter[str] = Counter()
        for report in reports:
            if len(rows) >= _ROWS and report.decision != "fix_first":
                unlisted[report.decision] += 1
                continue
            rate = coverage_words.rate_text(report.entry, code)
            rows.append((self._run(report.run), _decision(report), rate))
        for decision, runs in unlisted.items():
            name = f"{ICONS[decision]} {decision_words.DECISION_NAMES[decision]}"
            rows.append((f"and {runs:,} more", name, ""))
        return table(("Run", "Decision", "Result"), rows)

    def _report(self, report: Report) -> list[str]:
        run = report.run
        lead = lead_of(report, code)
        lines = [f"### {_decision(report)}: {code(run_header.run_name(run))}", ""]
        lines += [lead.review, "", lead.opening, ""]
        lines += lead_as_markdown(lead)
        lines += _headline_numbers(report.entry)
        lines += _classes(report)
        if report.summary.preferences:
            lines += _points(preference_words.lines(report.entry, code))
        lines += _scores(report)
        lines += _remarks(report)
        compared = report_sections.comparisons(report, code, decision_words.told(report, code))
        for block in compared:
            shown = block.shown
            against = f"**Against {self._run(shown.comparison.base)}, {shown.role}.**"
            lines += [_paragraph(against, shown.remark, shown.disagreement), ""]
            lines += self._comparison(block.found)
        if not compared or compared[0].shown.comparison.is_unpaired:
            lines += self._items("Failed", "What went wrong", list(run.failures), [run])
        if self.site_url and run.is_stored:
            label = "Full report"
            if run.facts.date:
                label += f", {day(run.facts.date)}"
            lines += [self.link(label, addresses.run(run.id)), ""]
        return lines

    def _comparison(self, found: Compared) -> list[str]:
        comparison = found.comparison
        base, head = comparison.base, comparison.head
        figures = f"{found.figures}." if found.figures else ""
        lines = [_paragraph(*found.findings, figures, *found.caveats), ""]
        lines += [_paragraph(*found.causes), ""]
        edited = set(comparison.edited)
        if not comparison.is_unpaired:
            runs = [head, base]
            # In the base it passed, so a head that has no page leaves it with no link.
            lines += self._items("Broke", "What went wrong", comparison.broke, [head], edited)
            lines += self._items(
                "Fixed", "What had gone wrong", comparison.fixed, runs, edited, comparison
            )
        lines += _table(found.scores)
        recorded = [row for row in found.amounts if row.means]
        if recorded:
            lines += table(("Per item", "Average", "Median", "Change", "Verdict"), recorded)
        if self.site_url and base.is_stored and head.is_stored:
            address = addresses.lasting_comparison(base.id, head.id)
            lines += [self.link("Full comparison", address), ""]
        return lines

    def _items(
        self,
        label: str,
        about: str,
        items: list[str],
        runs: list[RunDigest],
        edited: Collection[str] = (),
        fixed_in: Comparison | None = None,
    ) -> list[str]:
        """A table of items and their failures, or nothing when there are none."""
        if not items:
            return []
        rows = []
        for item in items[:_ROWS]:
            name = self._item(item, runs)
            if item in edited:
                name += " (edited)"
            if item in runs[0].corrections:
                name += " (corrected)"
            name += mixed_remark(runs[0].attempts_at(item))
            failed_in = runs
            if fixed_in:
                failed_in = [fixed_in.base]
            rows.append((name, _what_went_wrong(item, failed_in)))
        if len(items) > _ROWS:
            rows.append((f"and {len(items) - _ROWS:,} more", ""))
        return table((f"{label} ({len(items):,})", about), rows)

    def fitted(self, lines: list[str]) -> str:
        """The lines as one text, cut between two of them if it would pass GitHub's limit."""
        ending = f"\n\nCut to fit. The rest is on {self.link('the report site', addresses.HOME)}."
        room = LONGEST_BYTES - len(ending.encode())
        for kept, line in enumerate(lines):
            room -= len(line.encode()) + 1
            if room < 0:
                return "\n".join(lines[:kept]) + ending
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def lead_as_markdown(lead: Lead) -> list[str]:
    """The lines of a lead that follow its opening. The lead must be quoted with `code`."""
    lines = [f"> - {example.line(code)}" for example in lead.examples]
    if lead.more:
        lines.append(f"> - and {lead.more:,} more")
    lines.append("")
    lines += [f"- **{label}:** {text}" for label, text in lead.points]
    if lead.shortcoming:
        lines.append(f"- {lead.shortcoming}")
    if lead.command:
        lines.append(f"- {lead.invitation} {whole_code(lead.command)}")
    if lead.statistics:
        lines += ["", "<details><summary>How sure is this?</summary>", ""]
        lines += [" ".join(lead.statistics), "", lead.method, "", "</details>"]
    return [*lines, ""]


def lead_as_markdown_line(lead: Lead) -> str:
    """The same in one line, without the statistics, for notes that have many findings to list."""
    parts = [f"For example, {example.line(code)}." for example in lead.examples[:1]]
    parts += [f"**{label}:** {text}" for label, text in lead.points]
    if lead.command:
        parts.append(f"{lead.invitation} {whole_code(lead.command)}")
    return " ".join(parts)


def _decision(report: Report) -> str:
    name = f"{ICONS[report.decision]} {decision_words.DECISION_NAMES[report.decision]}"
    if decision_words.is_override(report):
        return f"{name} (override)"
    return name


def _paragraph(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _what_went_wrong(item: str, runs: list[RunDigest]) -> str:
    """What went wrong in the first of the runs in which the item failed."""
    for run in runs:
        if item in run.failures:
            return code(run.failures[item].what)
    return ""


def _remarks(report: Report) -> list[str]:
    """A list of the notices, and of the steps where there is more to them than the lead's one."""
    steps = step_words.next_steps(report)
    if len(steps) == 1 and not steps[0].done:
        steps = []
    return _points(
        [
            decision_words.branch_note(report, code),
            *[f"Note: {code(notice)}" for notice in correction_words.notices(report.run)],
            tool_words.loops(report.run, report.baseline_run, code),
            Names("Failing critical items", report.failing_critical),
            *steps,
        ]
    )


def _points(blocks: Iterable[Block]) -> list[str]:
    """A list with each point once, and the empty line that ends it."""
    points = dict.fromkeys(map(_point, blocks))
    return [*[f"- {point}" for point in points if point], ""]


def _point(block: Block) -> str:
    match block:
        case str():
            return block
        case Names():
            return f"{block.label}: {listed(block.names, code)}." if block.names else ""
        case step_words.Step():
            return block.line(code)
    raise TypeError(f"{type(block).__name__} is no point of a list")


def _headline_numbers(entry: Entry) -> list[str]:
    """A table of the outcomes, and of the first figure of each amount that was recorded."""
    summary = entry.summary
    success = summary.success
    cells = {"Passed": f"{success.passed:,}", "Failed": f"{success.failed:,}"}
    if summary.has_only_scores:
        cells = {}
    if success.errored:
        cells["Errored"] = f"{success.errored:,}"
    if success.rate is not None:
        remarks = (interval(success.lo, success.hi), coverage_words.shortfall(entry))
        cells["Pass rate"] = f"{percent(success.rate)} ({'; '.join(filter(None, remarks))})"
    for measure in summary.amounts:
        if not summary.spreads[measure.name]:
            continue
        figure = measure_words.figures(summary, measure)[0]
        cell = figure.value
        if figure.note:
            cell += f" ({figure.note})"
        cells[f"{figure.label} {measure.noun}"] = cell
    if not cells:
        return []
    return table(cells.keys(), [cells.values()])


def _classes(report: Report) -> list[str]:
    if not report.summary.classification:
        return []
    return [*_table(report_sections.classes(report, code)), f"{class_words.macro_f1(report)}.", ""]


def _scores(report: Report) -> list[str]:
    """Each score's mean, the worst news first, and the caveats on them."""
    summary = report.summary
    leading = leading_scores(summary, report.against_baseline)
    measures = [measure for measure in leading if not summary.is_win_rate(measure)]
    lines = _table(report_sections.scores(summary, measures, code))
    return [*lines, _paragraph(*score_words.notes(summary, code)), ""]


def _table(block: TableBlock) -> list[str]:
    if not block.rows:
        return []
    shown = list(block.rows[:_ROWS])
    if block.rows[_ROWS:]:
        shown.append([f"and {len(block.rows) - _ROWS:,} more"])
    return table(block.headings, shown)


def code(text: str) -> str:
    """Any text as a code span that it cannot break out of."""
    return whole_code(shorten(text, _SPAN_CHARS))


def whole_code(text: str) -> str:
    """A code span that is neither cut nor respaced, so that a command works when it is pasted."""
    line = printable(text)
    longest_run = max(map(len, re.findall("`+", line)), default=0)
    fence = "`" * (longest_run + 1)
    if longest_run or not line:
        line = f" {line} "  # keeps the fence apart from backticks in the text
    return f"{fence}{line}{fence}"


def table(headings: Collection[str], rows: Iterable[Iterable[str]]) -> list[str]:
    """The lines of a table, and the empty one that ends it."""
    rule = ["---"] * len(headings)
    return [_row(headings), _row(rule), *map(_row, rows), ""]


def _row(cells: Iterable[str]) -> str:
    escaped = [cell.replace("|", "\\|") for cell in cells]  # a bar splits even a code span
    return f"| {' | '.join(escaped)} |"
