"""A run's measures as labelled figures, for pages, text and Markdown alike."""

from msgspec import Struct

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.summary import Spread, Summary
from evalpages.model.measures import COST, PASS_RATE, STEPS, UNITLESS_LATENCY, Measure
from evalpages.model.number_formats import count, dollars, interval, percent
from evalpages.outputs.wording.phrases import brief_change

HOW_TO_READ_AN_INTERVAL = (
    "Other items of the same kind would give a somewhat different result. The 95% interval is the"
    " range in which the true figure very likely lies. The fewer the items, the wider it is."
)


class Figure(Struct):
    """A number with its label, and either a remark or the item that it belongs to."""

    label: str
    value: str
    note: str = ""
    item: str | None = None


def figures(summary: Summary, measure: Measure) -> list[Figure]:
    """The figures of a measure's section. Cost and steps add what only the whole run knows."""
    if measure is PASS_RATE:
        return _outcomes(summary)
    if measure is COST:
        return _cost_figures(summary) + _other_spending(summary)
    if measure is STEPS:
        return _statistics(summary, measure, _coverage(summary, measure)) + _step_limit(summary)
    notes = [_coverage(summary, measure)]
    if measure is UNITLESS_LATENCY:
        notes.append("the file names no unit")
    return _statistics(summary, measure, ", ".join(filter(None, notes)))


def advice(summary: Summary, measure: Measure) -> str:
    """How to record an amount that the run lacks; empty when the run has it."""
    if summary.spreads[measure.name]:
        return ""
    return f"Not recorded. {measure.how_to_record}"


def headline(summary: Summary, measure: Measure) -> Figure:
    """The one figure for a tile. Its value is empty when the run lacks the measure."""
    if measure is PASS_RATE:
        return _rate_headline(summary)
    spread = summary.spreads[measure.name]
    if spread is None:
        return Figure(measure.label, "")
    if measure is COST:
        return _cost_headline(summary, spread)
    figure = Figure(f"Average {measure.noun}", measure.text(spread.mean))
    run = summary.run
    if measure is not STEPS:
        figure.note = _highest(measure, spread)
    elif run.at_limit or run.facts.step_limit:
        figure.note = f"{len(run.at_limit):,} at the limit"
    return figure


def change(comparison: Comparison, measure: Measure) -> tuple[str, str]:
    """A measure's change in brief, such as "+4.0%", and its verdict's key."""
    test = comparison.test_of(measure)
    return brief_change(test), test.verdict


def _statistics(summary: Summary, measure: Measure, mean_note: str) -> list[Figure]:
    """The figures that the measure lists."""
    spread = summary.spreads[measure.name]
    if spread is None:
        return []
    items = {"highest": spread.highest_item, "lowest": spread.lowest_item}
    found = []
    for label, statistic in measure.figures:
        figure = Figure(label, measure.text(getattr(spread, statistic)), item=items.get(statistic))
        if statistic == "mean":
            figure.note = mean_note
        found.append(figure)
    return found


def _highest(measure: Measure, spread: Spread) -> str:
    for label, statistic in measure.figures:
        if statistic == "highest":
            return f"{label.lower()} {measure.text(spread.highest)}"
    return ""


def _coverage(summary: Summary, measure: Measure) -> str:
    spread = summary.spreads[measure.name]
    if spread is None:
        return ""
    return _part(spread.n, summary.success.items, "item")


def _part(recorded: int, total: int, noun: str) -> str:
    """A remark for a figure that leaves something out."""
    if recorded < total:
        return f"over {recorded:,} of {count(total, noun)}"
    return ""


def _attempt_noun(summary: Summary) -> str:
    if summary.has_repeats:
        return "attempt"
    return "item"


def _outcomes(summary: Summary) -> list[Figure]:
    tally = summary.success
    passed = Figure("Passed", f"{tally.passed:,}")
    if summary.has_repeats:
        passed.note = f"of {count(tally.attempts, 'attempt')}"
    found = [passed, Figure("Failed", f"{tally.failed:,}")]
    if summary.has_only_scores:
        return _outcomes_without_rate(summary)
    if tally.rate is not None:
        note = f"95% interval {interval(tally.lo, tally.hi)}"
        found.append(Figure(PASS_RATE.label, percent(tally.rate), note))
    if tally.errored:
        as_fails = percent(summary.rate_with_errors_as_fails)
        found.append(Figure("Errored", f"{tally.errored:,}", f"{as_fails} if counted as failed"))
    if tally.scored:
        found.append(Figure("Only scored", f"{tally.scored:,}", "no verdict, so not in the rate"))
    if tally.blank:
        found.append(Figure("Unscored", f"{tally.blank:,}", "not in the rate"))
    return found


def _outcomes_without_rate(summary: Summary) -> list[Figure]:
    """The counts of a run that has only scores; none when every attempt has one."""
    tally = summary.success
    if tally.scored == tally.attempts:
        return []
    counts = {"Scored": tally.scored, "Errored": tally.errored, "No score": tally.blank}
    return [Figure(label, f"{number:,}") for label, number in counts.items() if number]


def _rate_headline(summary: Summary) -> Figure:
    tally = summary.success
    figure = Figure(PASS_RATE.label, "", interval(tally.lo, tally.hi))
    if tally.rate is not None:
        figure.value = percent(tally.rate)
        figure.note = f"likely {figure.note}"
    if tally.errored:
        figure.note += f", {tally.errored:,} errored"
    return figure


def _cost_headline(summary: Summary, spread: Spread) -> Figure:
    spending = summary.run.spending
    counted = _part(spending.attempts, summary.success.attempts, _attempt_noun(summary))
    figure = Figure("Total cost", dollars(spending.total_usd), counted)
    if spending.estimated:
        figure.label = "Estimated cost"
    if not figure.note:
        figure.note = f"{dollars(spread.mean)} an {_attempt_noun(summary)}"
    return figure


def _cost_figures(summary: Summary) -> list[Figure]:
    spending = summary.run.spending
    if spending.total_usd is None:
        return []
    notes = []
    if spending.estimated:
        is_whole = spending.estimated_attempts == spending.attempts
        notes.append("estimated" if is_whole else "partly estimated")
    notes.append(_part(spending.attempts, summary.success.attempts, _attempt_noun(summary)))
    total = Figure("Total", dollars(spending.total_usd), ", ".join(filter(None, notes)))
    mean_note = ""
    if summary.has_repeats:
        mean_note = "for one attempt"
    found = [total, *_statistics(summary, COST, mean_note)]
    if summary.cost_per_pass is not None:
        found.append(Figure("Cost per pass", dollars(summary.cost_per_pass)))
    return found


def _other_spending(summary: Summary) -> list[Figure]:
    """Tokens and the judge's cost, which a run may have without a cost of its own."""
    spending = summary.run.spending
    counted = _part(spending.attempts_with_tokens, summary.success.attempts, _attempt_noun(summary))
    found = []
    if spending.input_tokens is not None:
        found.append(Figure("Input tokens", f"{spending.input_tokens:,}", counted))
    if spending.output_tokens is not None:
        found.append(Figure("Output tokens", f"{spending.output_tokens:,}", counted))
    if spending.judge_usd is not None:
        note = "not in the total"
        if spending.judge_estimated:
            note = f"estimated, {note}"
        if spending.judge_unpriced:
            note += f"; lacks {count(spending.judge_unpriced, _attempt_noun(summary))}"
        found.append(Figure("Judge", dollars(spending.judge_usd), note))
    return found


def _step_limit(summary: Summary) -> list[Figure]:
    run = summary.run
    limit = run.facts.step_limit
    could_reach_limit = limit and summary.spreads[STEPS.name]
    if not run.at_limit and not could_reach_limit:
        return []
    figure = Figure("At the limit", count(len(run.at_limit), "item"))
    if limit:
        figure.note = f"limit {limit:,}"
    return [figure]
