"""A report's sections: their order, names and anchors, and the line of one that has no data."""

from msgspec import Struct

from evalpages.analysis.report import Report
from evalpages.model.measures import Measure
from evalpages.outputs.wording import measure_words


class Section(Struct):
    """One part of a report."""

    anchor: str
    name: str
    empty: str = ""
    """The one line of a section that has no data."""
    number: int | None = None
    """None for a companion, which stands within or after a numbered section."""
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


def _success_name(report: Report) -> str:
    """It says how the run was graded."""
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
