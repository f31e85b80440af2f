"""A tile for each of a run's measures, on its page and on the home page."""

from itertools import islice

from msgspec import Struct

from evalpages.analysis.compare.causes import is_grading_changed
from evalpages.analysis.compare.leading_scores import leading_scores
from evalpages.analysis.gate.broke import Fell
from evalpages.analysis.report import Report
from evalpages.model import addresses
from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.number_formats import count
from evalpages.model.scores import ScoreMeasure
from evalpages.outputs.wording import (
    coverage_words,
    decision_words,
    measure_words,
    score_words,
)
from evalpages.outputs.wording.phrases import brief_change, signed
from evalpages.site.components import indicators

_SPARK_RUNS = 20  # as many as a tile's width can show
_MOST_SCORES = 4  # one row; the run's page lists them all


class Tile(Struct):
    """What the `tile_row` macro of parts.html draws."""

    anchor: str
    label: str
    value: str
    note: str
    recent: list[float | None]
    """The values for its sparkline, oldest first."""
    change: str = ""
    tone: str = ""
    """Set only when the change is more than noise."""
    shortfall: str = ""
    width: float = 0
    """Of a score's scale."""
    span: str = ""
    """A score's interval."""
    verdict: str = ""
    """Whether a score's change is noise, in a word or three."""


def tiles(report: Report) -> list[Tile]:
    """The run's measures, each with its change against the baseline."""
    summary = report.summary
    scores = []
    for measure in leading_scores(summary, report.against_baseline)[:_MOST_SCORES]:
        scores.append(score_tile(report, measure))
    if summary.has_only_scores:
        scores[0].shortfall = coverage_words.shortfall(report.entry) or scores[0].shortfall
        recorded = [measure for measure in summary.amounts if summary.spreads[measure.name]]
        return scores + [_tile(report, measure) for measure in recorded]
    moved = [tile for tile in scores if tile.tone]
    rate, *amounts = [_tile(report, measure) for measure in summary.measures]
    return [rate, *moved, *amounts]


def score_tile(report: Report, measure: ScoreMeasure) -> Tile:
    """A score's mean and interval, its change, and whether that is noise."""
    mean = report.summary.score_mean(measure)
    span = score_words.span(measure, mean.lo, mean.hi)
    tile = Tile(
        anchor=addresses.score_anchor(measure.label),
        label=measure.label,
        value=measure.text(mean.rate),
        note=", ".join([f"likely {span}", *score_words.remarks(report.summary, measure)]),
        recent=_recent(report, measure),
        width=measure.width,
        span=span,
    )
    comparison = report.against_baseline
    if comparison and measure.label in comparison.scores:
        change = comparison.scores[measure.label]
        tile.change = signed(measure, change.test.diff or 0)
        tile.verdict = score_words.qualified_verdict(comparison, change)
        if measure.has_direction:
            tile.tone = indicators.tone(_as_judged(report, measure, change.test.verdict))
        tile.verdict = _overruling(report, measure) or tile.verdict
    tile.shortfall = _hidden_by_the_average(report, measure)
    return tile


def _overruling(report: Report, measure: Measure) -> str:
    """What the gate finds, in a few words, where the two runs alone would say otherwise."""
    if not decision_words.disagreement(report, measure):
        return ""
    if measure.name not in report.fallen_measures:
        return "within its usual range"
    if decision_words.strays(report, measure):
        return "but really worse"
    if decision_words.has_surely_fallen(report, measure):
        return "worse than usual"
    return "maybe worse than usual"


def _hidden_by_the_average(report: Report, measure: ScoreMeasure) -> str:
    """What the banner speaks of, and a score's average does not show."""
    strays = decision_words.strays(report, measure)
    if strays:
        return f"distorted by {count(len(strays), 'value')} off the scale"
    critical: set[str] = set()
    for finding in report.findings:
        is_critical = isinstance(finding, Fell) and finding.fall.is_critical
        if is_critical and finding.measure.name == measure.name:
            critical.update(finding.items)
    return f"{count(len(critical), 'critical item')} got far worse" if critical else ""


def _recent(report: Report, measure: Measure) -> list[float | None]:
    entry = report.entry
    if not entry.is_trend_point:
        return []
    so_far = entry.line.entries[: entry.position + 1]
    latest_first = (each for each in reversed(so_far) if each.is_trend_point)
    means = [each.summary.estimate(measure).mean for each in islice(latest_first, _SPARK_RUNS)]
    return means[::-1]


def _tile(report: Report, measure: Measure) -> Tile:
    entry = report.entry
    recent = _recent(report, measure)
    figure = measure_words.headline(report.summary, measure)
    tile = Tile(measure.name, figure.label, figure.value, figure.note, recent)
    if measure is PASS_RATE:
        tile.shortfall = coverage_words.shortfall(entry)
    # No change on the few items that are left says nothing about the suite.
    if report.against_baseline and not (tile.shortfall and report.against_baseline.test.diff == 0):
        tile.change, verdict = measure_words.change(report.against_baseline, measure)
        tile.tone = indicators.tone(_as_judged(report, measure, verdict))
        overruling = _overruling(report, measure)
        if overruling:  # without brackets, the points would seem to be counted from the usual
            tile.verdict = f"({overruling})"
        if measure is PASS_RATE and tile.tone and is_grading_changed(report.against_baseline):
            tile.verdict = "with other grading"
    rise = decision_words.cost_rise(report)
    if rise and rise.measure is measure:
        tile.change = brief_change(rise.ratio)
        tile.tone = indicators.tone("worse")
        if rise.cheaper is not report.baseline_run:
            tile.verdict = f"since {rise.cheaper.name}"
    return tile


def _as_judged(report: Report, measure: Measure, verdict: str) -> str:
    """The two runs' verdict, unless the record says otherwise: a tile agrees with the banner."""
    if not measure.is_gated:
        return verdict
    if measure.name not in report.fallen_measures:
        return "unclear" if verdict == "worse" else verdict
    change = report.against_baseline.change_of(measure) if report.against_baseline else None
    is_sure = decision_words.has_surely_fallen(report, measure)
    return "worse" if is_sure and change and change.is_loss else "unclear"
