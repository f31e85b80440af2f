"""What must be said beside a pass rate that rests on too little of the suite."""

from evalpages.analysis.compare.leading_scores import leading_scores
from evalpages.analysis.history.line import Entry
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.number_formats import percent
from evalpages.outputs.wording import preference_words
from evalpages.outputs.wording.phrases import Quote


def shortfall(entry: Entry) -> str:
    """What the pass rate leaves out, such as "55 of 100 measured"; empty if it can stand alone."""
    thresholds = entry.line.settings.thresholds
    measured = entry.measured.count
    present = len(entry.run.ids)
    expected = _expected_items(entry)
    ungraded = present - measured
    lacks_grades = (
        ungraded >= thresholds.unscored_count
        and ungraded > thresholds.unscored_share * present + EPSILON
    )
    lacks_items = expected - present > thresholds.dropped_share * expected + EPSILON
    if lacks_grades or lacks_items or entry.coverage.is_partial:
        return f"{measured:,} of {expected:,} measured"
    if entry.coverage.has_many_errors:
        success = entry.summary.success
        return f"{success.errored:,} of {success.attempts:,} attempts errored"
    if entry.run.contradicts_totals:
        return "not what its file states"
    if entry.run.unfinished_notice:
        return "unfinished"
    return ""


def _expected_items(entry: Entry) -> int:
    """The suite's size, as far as the run itself and those before it show."""
    coverage = entry.coverage
    sizes = [len(entry.run.ids) + len(entry.run.facts.not_run)]
    if coverage.yardstick:
        sizes.append(len(coverage.yardstick.run.ids))
    if coverage.is_partial and entry.last_full:
        sizes.append(len(entry.last_full.run.ids))
    return max(sizes)


def rate_text(entry: Entry, quote: Quote = str) -> str:
    """The pass rate or else the leading score, with the run's shortfall if it has one."""
    summary = entry.summary
    if summary.preferences and summary.success.rate is None:
        text = preference_words.brief(summary.preferences, quote)
    elif summary.has_only_scores:
        measure = leading_scores(summary, entry.against_baseline())[0]
        text = f"{quote(measure.label)} {measure.text(summary.score_mean(measure).rate)}"
    elif summary.success.rate is None:
        return "not graded"
    else:
        text = percent(summary.success.rate)
    lacking = shortfall(entry)
    if lacking:
        return f"{text} ({lacking})"
    return text
