"""Reports and comparisons for a terminal."""

from collections.abc import Iterable, Sequence

from evalpages.analysis.compare.causes import regraded_items
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.pooling import Question
from evalpages.analysis.report import FailedItem, Report
from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.layers import layer_name
from evalpages.model.number_formats import NOT_RECORDED, day
from evalpages.model.text import first_few, printable
from evalpages.outputs import report_sections
from evalpages.outputs.lead import Lead, lead_of
from evalpages.outputs.report_sections import (
    Against,
    Block,
    Command,
    Compared,
    Names,
    TableBlock,
    outline,
)
from evalpages.outputs.wording import (
    comparison_words,
    correction_words,
    decision_words,
    measure_words,
    no_worse_words,
    run_header,
    step_words,
)
from evalpages.outputs.wording.phrases import mixed_remark

_LISTED = 100  # ids in one line; the JSON has them all


def report_text(report: Report, site_url: str | None) -> str:
    """A run's whole report, in the sections of its page."""
    lines = _header(report.run, site_url)
    for section in outline(report).values():
        if section.number:
            body = _written(report_sections.blocks_of(report, section))
            lines += ["", f"{section.number}. {section.name}", *_indented(body)]
    return _joined(lines)


def decision_text(report: Report, flags: Sequence[str] = ()) -> str:
    """A run's decision and the reasons for it. `flags` lead a command to the same runs."""
    title = f"{_decision(report)}: {_dated_name(report.run)}"
    lead = lead_of(report, flags=flags)
    lines = [lead.review, lead.opening, *lead_as_text(lead)]
    lines += _written([decision_words.branch_note(report), *report_sections.rules(report)])
    return _joined([title, *_indented(lines + _notices(report.run))])


def lead_as_text(lead: Lead) -> list[str]:
    """The lines of a lead that follow its opening. The caller makes them printable."""
    lines = [f"- {example.line()}" for example in lead.examples]
    if lead.more:
        lines.append(f"- and {lead.more:,} more")
    lines += [f"{label}: {text}" for label, text in lead.points]
    lines.append(lead.shortcoming)
    if lead.command:
        lines.append(f"{lead.invitation} {lead.command}")
    if lead.statistics:
        lines.append(f"How sure is this? {' '.join(lead.statistics)}")
    return list(filter(None, lines))


def _dated_name(run: RunDigest) -> str:
    """The run's name, date and id: enough to notice that the wrong run is being judged."""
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
    lines += _written([report_sections.compared(comparison), *report_sections.tools(head, base)])
    for each, row in zip(comparison.slices, comparison_words.slice_rows(comparison), strict=True):
        if each.broke or each.fixed:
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
    facts += _written(run_header.header(run))
    facts += _notices(run)
    if site_url and run.is_stored:
        facts.append(f"Page: {site_url}{addresses.run(run.id)}")
    return [f"Eval report: {run.facts.title or run_header.run_name(run)}", *_indented(facts)]


def _notices(run: RunDigest) -> list[str]:
    return [f"Note: {notice}" for notice in correction_words.notices(run)]


def _written(blocks: Iterable[Block]) -> list[str]:
    return [line for block in blocks for line in _lines(block) if line]


def _lines(block: Block) -> list[str]:
    match block:
        case str():
            return [block]
        case measure_words.Figure():
            return [_figure(block)]
        case Names():
            return _named(block.label, block.names)
        case TableBlock():
            return _table(block)
        case Command():
            return [f"{block.invitation} {block.command}"]
        case Compared():
            return _comparison(block)
        case Against(shown=shown):
            against = f"Against {shown.comparison.base.name}, {shown.role}."
            title = f"{against} {shown.remark or shown.disagreement}".strip()
            return [title, *_indented(_comparison(block.found))]
        case FailedItem():
            return [_failure(block)]
        case step_words.Step():
            return [block.line()]


def _figure(figure: measure_words.Figure) -> str:
    remark = figure.item or figure.note
    if remark:
        return f"{figure.label}: {figure.value} ({remark})"
    return f"{figure.label}: {figure.value}"


def _table(table: TableBlock) -> list[str]:
    lines = [table.line.format(*row) for row in table.rows[: table.most_lines]]
    if len(table.rows) > len(lines):
        lines.append(f"and {len(table.rows) - len(lines):,} more, in the JSON and on the page")
    return lines


def _failure(row: FailedItem) -> str:
    failure = row.failure
    name = row.id
    if row.is_new:
        name += " (new)"
    if row.outcome == "errored":
        name += " (errored)"
    name += mixed_remark(row.attempts)
    remarks = []
    if failure.layer:
        remarks.append(f"{layer_name(failure.layer)}, {failure.layer_source}")
    if failure.known:
        remarks.append(f"known issue: {failure.known.title}")
    line = f"- {name}: {failure.what}"
    return f"{line} [{'; '.join(remarks)}]" if remarks else line


def _named(label: str, items: list[str]) -> list[str]:
    """One line that names the items, or no line when there are none."""
    if not items:
        return []
    return [f"{label}: {first_few(items, _LISTED)}"]


def _comparison(found: Compared) -> list[str]:
    comparison = found.comparison
    lines = [*found.findings, found.figures, *found.caveats, *found.causes]
    edited = set(comparison.edited)
    lines += _named("Broke", _marked(comparison_words.item_list(comparison, "broke"), edited))
    lines += _named("Fixed", _marked(comparison_words.item_list(comparison, "fixed"), edited))
    lines += _named("Regraded", regraded_items(comparison))
    lines += _named("Added", comparison.added)
    lines += _named("Dropped", comparison.dropped)
    lines += _table(found.scores)
    for row in found.amounts:
        figures = ", ".join(filter(None, (row.means, row.change)))
        if figures:
            lines.append(f"{row.label}: {figures}. {row.verdict}")
        else:
            lines.append(f"{row.label}: {row.verdict}")
    return lines


def _marked(items: list[str], edited: set[str]) -> list[str]:
    names = []
    for item in items:
        if item in edited:
            names.append(f"{item} (edited)")
        else:
            names.append(item)
    return names


def _decision(report: Report) -> str:
    return decision_words.DECISION_NAMES[report.decision].upper()
