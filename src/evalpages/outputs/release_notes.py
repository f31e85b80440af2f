"""A release as text, as Markdown and as data."""

from typing import Any

from evalpages.analysis.gate.releases import Release
from evalpages.model import addresses
from evalpages.model.text import printable
from evalpages.outputs import run_grid
from evalpages.outputs.as_markdown import (
    ICONS,
    MarkdownWriter,
    code,
    lead_as_markdown,
    lead_as_markdown_line,
    table,
)
from evalpages.outputs.as_text import lead_as_text
from evalpages.outputs.lead import Lead, lead_in_release
from evalpages.outputs.wording import release_words
from evalpages.outputs.wording.decision_words import DECISION_NAMES

_TOLD_IN_FULL = 3  # of a release's findings; the others have only their opening


def release_data(release: Release) -> dict[str, Any]:
    """A release as the JSON's `release` object. Every key here is a promise to other programs."""
    missing = []
    for line in release.missing:
        missing.append({"suite": line.suite_name, "variant": line.variant})
    return {
        "version": release.version,
        "outcome": release.decision,
        "blockers": [run.entry.run.id for run in release.blockers],
        "discounted": [],  # a documented key: no run is ever discounted
        "missing": missing,
        "previous": release.previous,
        "url": addresses.release(release.version) if release.is_listed else None,
    }


def release_text(release: Release, site_url: str | None = None, with_runs: bool = False) -> str:
    """A release's decision and its reasons, as text. `with_runs` adds a line for each run."""
    details = [release_words.tally(release.runs, len(release.missing))]
    for line in release.missing:
        name = release_words.line_name(line)
        details.append(f"Missing: {name}. {release_words.why_missing(release)}")
    for place, finding in enumerate(release_words.findings(release.runs)):
        lead = lead_in_release(finding.runs[0])
        names = []
        for run in finding.runs:
            names.append(f"{release_words.line_name(run.entry.line)} ({run.entry.run.id})")
        details.append(f"{DECISION_NAMES[finding.decision]}: {', '.join(names)}. {_opening(lead)}")
        if place < _TOLD_IN_FULL and finding.decision != "ship":
            told = [finding.whose(), *lead_as_text(lead)]
            details += [f"  {line}" for line in told if line]
    details += [release_words.rerun_note(release), release_words.absent_note(release)]
    lines = [f"{DECISION_NAMES[release.decision].upper()}: release {release.version}"]
    lines += [f"  {detail}" for detail in details if detail]
    if with_runs:
        lines += ["", *_run_lines(release)]
    if site_url and release.is_listed:
        lines.append(site_url + addresses.release(release.version))
    return "\n".join(map(printable, lines))


def _opening(lead: Lead) -> str:
    return f"{lead.opening} {lead.review}".strip()


def _run_lines(release: Release) -> list[str]:
    names = [release_words.line_name(run.entry.line) for run in release.runs]
    width = max(map(len, names))
    lines = []
    for name, run in zip(names, release.runs, strict=True):
        reading = run_grid.reading(run)
        figures = f"{reading.label} {_figures(reading)}".strip()
        lines.append(f"  {DECISION_NAMES[run.decision]:<11}  {name:<{width}}  {figures}")
    cost = release_words.total_cost(release)
    if cost:
        lines.append(f"  {cost}")
    return lines


def _figures(reading: run_grid.Reading) -> str:
    remarks = "; ".join(filter(None, (reading.change, reading.shortfall)))
    if remarks:
        return f"{reading.value} ({remarks})"
    return reading.value


def release_markdown(release: Release, writer: MarkdownWriter) -> str:
    """A release's findings and its table. Its runs' decisions must be quoted with `code`."""
    title = f"release {code(release.version)}"
    if release.is_listed:
        title = writer.link(title, addresses.release(release.version))
    summary = [
        release_words.tally(release.runs, len(release.missing)),
        release_words.rerun_note(release),
        release_words.absent_note(release, code),
        release_words.total_cost(release),
    ]
    if any(run.own.change is not None for run in release.runs):
        summary.append("In brackets is each run's change from its baseline, in points for a rate.")
    lines = [f"### {ICONS[release.decision]} {DECISION_NAMES[release.decision]}: {title}", ""]
    lines += [" ".join(filter(None, summary)), ""]
    if release.missing:
        names = ", ".join(code(release_words.line_name(line)) for line in release.missing)
        why = release_words.why_missing(release, code)
        lines.append(f"- {ICONS['fix_first']} **Missing:** {names}. {why}")
    findings = release_words.findings(release.runs, code)
    for place, finding in enumerate(findings):
        lead = lead_in_release(finding.runs[0], code)
        lines.append(_finding(finding, lead, writer))
        if place >= _TOLD_IN_FULL or finding.decision == "ship":
            continue
        if len(findings) > _TOLD_IN_FULL:
            parts = [lines[-1], finding.whose(code), lead_as_markdown_line(lead)]
            lines[-1] = " ".join(filter(None, parts))
        else:
            details = [finding.whose(code), *lead_as_markdown(lead)]
            lines += [f"  {line}".rstrip() for line in details]
    lines.append("")
    for grid in run_grid.grids(run_grid.release_cells(release)):
        rows = []
        for suite, cells in grid.rows.items():
            rows.append([code(suite), *(_cell(cell, writer) for cell in cells)])
        headings = grid.headings if grid.variants == [None] else map(code, grid.headings)
        lines += table(["Suite", *headings], rows)
    return writer.fitted(lines)


def _finding(finding: release_words.ReleaseFinding, lead: Lead, writer: MarkdownWriter) -> str:
    links = []
    for run in finding.runs:
        name = code(release_words.line_name(run.entry.line))
        links.append(writer.link(name, addresses.run(run.entry.run.id)))
    label = f"{ICONS[finding.decision]} **{DECISION_NAMES[finding.decision]}:**"
    return f"- {label} {', '.join(links)}. {_opening(lead)}"


def _cell(cell: run_grid.Cell | None, writer: MarkdownWriter) -> str:
    if cell is None:
        return ""
    if cell.run is None:
        return f"{ICONS['fix_first']} missing"
    reading = run_grid.reading(cell.run)
    text = writer.link(_figures(reading), addresses.run(cell.run.entry.run.id))
    if reading.label:
        text = f"{code(reading.label)} {text}"
    return f"{ICONS[cell.decision]} {text}"
