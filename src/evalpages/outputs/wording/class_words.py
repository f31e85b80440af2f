"""A classifier's figures and falls in words."""

from evalpages.analysis.classes import ClassFigures, Classification
from evalpages.analysis.gate.below_target import MissedClassTarget
from evalpages.analysis.gate.broke import ClassFell
from evalpages.analysis.history.class_record import ClassFall
from evalpages.analysis.report import Report
from evalpages.analysis.stats.rates import Rate
from evalpages.model.classes import is_number, plain_label
from evalpages.model.number_formats import interval, percent
from evalpages.outputs.wording.phrases import Quote, listed, target_text

HEADINGS = ("Class", "Answers", "Precision", "Recall", "F1")
FIGURE_NAMES = {"precision": "precision", "recall": "recall", "f1": "F1"}
_TOLD_FALLS = 3  # the table of classes has the rest


def falls(finding: ClassFell, quote: Quote = str) -> str:
    """The classes that fell: "5 more phishing items were missed: recall fell from 93% to 60%."."""
    sentences = []
    for fall in finding.falls[:_TOLD_FALLS]:
        movement = f"{figure_of(fall)} fell from {percent(fall.usual)} to {percent(fall.now)}"
        sentences.append(f"{_more_mistakes(fall, quote)}: {movement}.")
        if fall.first is not finding.run:
            sentences.append(f"That began at {quote(fall.first.name)}, and has not recovered.")
    others = list(dict.fromkeys(fall.name for fall in finding.falls[_TOLD_FALLS:]))
    if others:
        sentences.append(f"Also worse: {listed(others, quote)}.")
    return " ".join(sentences)


def figure_of(fall: ClassFall) -> str:
    """The figure that a fall lowers: misses lower recall, and false alarms precision."""
    return "recall" if fall.check.kind == "misses" else "precision"


def _more_mistakes(fall: ClassFall, quote: Quote) -> str:
    more, name = f"{round(fall.more):,} more", quote(fall.name)
    if fall.check.kind == "false_alarms":
        return f"{more} items were wrongly marked {name}"
    if is_number(plain_label(fall.name)):
        return f"{more} items that should be {name} were missed"
    return f"{more} {name} items were missed"


def missed_target(finding: MissedClassTarget, quote: Quote = str) -> str:
    """A sentence on a class's figure that misses its target."""
    target = finding.target
    start = f"The {FIGURE_NAMES[target.figure]} of {quote(target.of.name)}"
    judgment = "by more than noise" if finding.gives == "fix_first" else "within noise"
    least = target_text(target.least)
    return f"{start} is {_with_interval(target.rate)}, below its target of {least}, {judgment}."


def targets_met(report: Report) -> str:
    """A sentence for a run in which no rule fired; empty unless one of its classes has a target."""
    return "Each class meets its targets." if report.entry.class_targets else ""


def macro_f1(report: Report) -> str:
    """A line with F1 over all classes, beside the baseline's."""
    classification, before = report.summary.classification, baseline_of(report)
    assert classification
    text = f"F1, averaged over the classes: {percent(classification.macro_f1)}"
    return f"{text} (was {percent(before.macro_f1)})" if before else text


def baseline_of(report: Report) -> Classification | None:
    """The baseline's figures, if it has classes."""
    baseline = report.entry.baseline
    return baseline.summary.classification if baseline else None


def rows(report: Report, quote: Quote = str) -> list[tuple[str, ...]]:
    """A row for each class under `HEADINGS`: those that fell, and then the weakest first."""
    classification, before = report.summary.classification, baseline_of(report)
    if classification is None:
        return []
    fallen = {fall.check.key for fall in report.entry.evidence.class_falls}

    def order(each: ClassFigures) -> tuple[bool, float]:
        return each.key not in fallen, each.f1.rate or 0.0

    table = []
    for each in sorted(classification.classes, key=order):
        earlier = before.by_key.get(each.key) if before else None
        cells = [quote(each.name), f"{each.support:,}"]
        for figure in FIGURE_NAMES:
            cells.append(_cell(getattr(each, figure), getattr(earlier, figure, None)))
        table.append(tuple(cells))
    return table


def _cell(rate: Rate, earlier: Rate | None) -> str:
    text = _with_interval(rate) if rate.n else "no answers"
    if earlier and earlier.n and percent(earlier.rate) != percent(rate.rate):
        return f"{text}, was {percent(earlier.rate)}"
    return text


def _with_interval(rate: Rate) -> str:
    return f"{percent(rate.rate)} ({interval(rate.lo, rate.hi)})"
