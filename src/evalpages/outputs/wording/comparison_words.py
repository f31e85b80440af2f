"""A comparison in words. site_template/js/words.js says the same in the browser."""

from typing import NamedTuple

from evalpages.analysis.compare.change import SliceChange
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.costs_more import CostRise
from evalpages.analysis.stats.rates import EPSILON, pass_rate
from evalpages.analysis.stats.ratio import Ratio
from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure
from evalpages.model.number_formats import count, p_text, percent, points, trimmed
from evalpages.outputs.wording.cause_words import grading_remark
from evalpages.outputs.wording.phrases import Quote, paired_change, ratio_change

VERDICT_NAMES = {
    "worse": "Worse",
    "slightly_worse": "Slightly worse",
    "better": "Better",
    "slightly_better": "Slightly better",
    "no_meaningful_change": "No meaningful change",
    "unclear": "Too few items to tell",
    "not_comparable": "Not comparable",
    "not_tested": "Too small to test",
    "was_zero": "Was zero",
}
HOW_TO_READ_A_CHANGE = (
    "A point is one percentage point, as from 80% to 81%. The true change is very likely within "
    "the range in brackets (a 95% interval). p is how often luck alone would give a change this "
    "large: under 0.05 counts as more than noise."
)
HOW_TO_READ_SLICES = (
    "A slice is the items that share a tag or a case type. Points is the change in its pass rate."
    " p is how often luck alone would give a change this large. It is adjusted upwards, since "
    "among many slices one is likely to move by luck."
)


class RatioRow(NamedTuple):
    """The cells of one amount's change."""

    label: str
    means: str
    medians: str
    change: str
    verdict: str


class SliceRow(NamedTuple):
    """The cells of one slice's change."""

    name: str
    items: str
    broke: str
    fixed: str
    change: str
    adjusted_p: str
    verdict: str


def counts(comparison: Comparison) -> str:
    """How many items broke and were fixed; empty when none is shared."""
    broke, fixed, shared = len(comparison.broke), len(comparison.fixed), comparison.test.n
    if not shared:
        return ""
    if comparison.is_unpaired:
        rates = f"{_sample(comparison.base)} before, {_sample(comparison.head)} now"
        return f"The items are another sample, so the rates are compared unpaired: {rates}."
    if not broke and not fixed:
        return f"No item changed, of the {shared:,} in both runs."
    were_fixed = f"{fixed:,} were fixed"
    if fixed == 1:
        were_fixed = "1 was fixed"
    return f"{count(broke, 'item')} broke, {were_fixed}, of the {shared:,} in both runs."


def _sample(run: RunDigest) -> str:
    shares = run.pass_shares()
    return f"{percent(pass_rate(shares.values()).rate)} of {len(shares):,}"


def _verdict_name(comparison: Comparison) -> str:
    """The verdict's name. An unclear one blames the suite's size only if the suite is too small."""
    if comparison.test.verdict == "unclear" and _has_enough_items(comparison):
        return "Too close to call"
    return VERDICT_NAMES[comparison.test.verdict]


def _has_enough_items(comparison: Comparison) -> bool:
    needed = comparison.sensitivity.items_needed
    return needed is not None and needed <= comparison.test.n


def verdict(comparison: Comparison) -> str:
    """Whether the change in pass rate is more than noise, and whether it matters.

    Empty where there are only scores to compare.
    """
    test, margin = comparison.test, comparison.margin
    if test.lo is None or test.hi is None:
        return "" if comparison.scores else "These runs share no graded items."
    name, size = _verdict_name(comparison), trimmed(100 * margin)
    if test.verdict == "unclear":
        span = f"{points(test.lo, margin)} to {points(test.hi, margin)}"
        return f"{name}: this could be ordinary noise, or a change of {span} points."
    if test.verdict == "no_meaningful_change":
        return f"{name}: any difference is under {size} points."
    if test.verdict.startswith("slightly"):
        found = f"more than noise, but under the {size}-point margin"
    else:
        found = _real_change(test.lo, test.hi, margin)
    return f"{name}: {found}{grading_remark(comparison, test.verdict)}."


def _real_change(lo: float, hi: float, margin: float) -> str:
    """A clause on a real change. It surely matters only if its interval is all past the margin."""
    noun = "drop" if lo + hi < 0 else "rise"
    if min(abs(lo), abs(hi)) >= margin - EPSILON:
        return f"the {noun} is more than noise, and large enough to matter"
    return f"the {noun} is more than noise, and may be large enough to matter"


def figures(comparison: Comparison) -> str:
    """The change in pass rate with its interval and p-value."""
    return paired_change(comparison.test, comparison.margin)


def rates(comparison: Comparison) -> str:
    """The two pass rates that `figures` is the difference of; empty where `counts` has them."""
    if not comparison.test.n or comparison.is_unpaired:
        return ""
    before, after = comparison.rates
    return f"{percent(before)} → {percent(after)}"


def detectable(comparison: Comparison) -> str:
    """A clause on the smallest drop that the suite would catch."""
    drop = comparison.sensitivity.detectable
    if drop is None:
        return "this suite is too small to detect any drop reliably"
    size = trimmed(100 * drop, 0)
    if drop < 0.1:
        size = trimmed(100 * drop, 1)
    return f"this suite reliably detects only drops of about {size} points or more"


def caveats(comparison: Comparison, has_reach: bool = True) -> list[str]:
    """What the test could not see, and what it left out."""
    found = []
    if has_reach and comparison.test.verdict == "unclear":
        found.append(_reach(comparison))
    if comparison.is_unpaired:
        return found  # every graded item counts, and none has a partner
    left_out = []
    if comparison.added:
        left_out.append(f"{len(comparison.added):,} added")
    if comparison.dropped:
        left_out.append(f"{len(comparison.dropped):,} dropped")
    if comparison.ungraded:
        left_out.append(f"{len(comparison.ungraded):,} errored or unscored")
    if comparison.corrected:
        left_out.append(f"{len(comparison.corrected):,} corrected in only one run")
    if left_out:
        found.append(f"Items left out of the test: {', '.join(left_out)}.")
    if comparison.edited:
        found.append(
            f"Edited between the runs: {count(len(comparison.edited), 'item')}, "
            f"with {comparison.changed_and_edited:,} of the fixes and breaks."
        )
    return found


def _reach(comparison: Comparison) -> str:
    sentence = detectable(comparison).capitalize()
    needed = comparison.sensitivity.items_needed
    if needed and not _has_enough_items(comparison):
        size = trimmed(100 * comparison.margin)
        sentence += f"; a {size}-point drop takes about {needed:,} items"
    return f"{sentence}."


def item_list(comparison: Comparison, name: str) -> list[str]:
    """One of a comparison's lists, such as `broke`. In unpaired runs none broke or was fixed."""
    if comparison.is_unpaired and name in ("broke", "fixed"):
        return []
    items: list[str] = getattr(comparison, name)
    return items


def ratio_rows(
    comparison: Comparison, rise: CostRise | None = None, quote: Quote = str
) -> list[RatioRow]:
    """A row for each amount, recorded or not. A `rise` that the gate found takes its row."""
    rows = []
    for measure in comparison.amounts:
        row = _ratio_row(measure, comparison.ratios[measure.name])
        if rise and rise.measure.name == measure.name and rise.cheaper is not comparison.base:
            label = f"{measure.label}, since {quote(rise.cheaper.name)}"
            row = _ratio_row(measure, rise.ratio)._replace(label=label)
        rows.append(row)
    return rows


def _ratio_row(measure: Measure, ratio: Ratio) -> RatioRow:
    means = medians = ""
    if ratio.n:
        means = f"{measure.text(ratio.mean_before)} → {measure.text(ratio.mean_after)}"
        medians = f"{measure.text(ratio.median_before)} → {measure.text(ratio.median_after)}"
    sentences = _ratio_verdict(ratio)
    if ratio.n and ratio.missing:
        sentences += f" Left out, as not recorded: {count(ratio.missing, 'item')}."
    return RatioRow(measure.label, means, medians, ratio_change(ratio), sentences)


def _ratio_verdict(ratio: Ratio) -> str:
    name, margin = VERDICT_NAMES[ratio.verdict], f"{trimmed(100 * ratio.margin)}%"
    if ratio.verdict == "not_comparable":
        return "Not recorded in both runs."
    if ratio.verdict == "was_zero":
        return "Was zero before."
    if ratio.verdict == "no_meaningful_change":
        return f"{name}: any difference is under {margin}."
    if ratio.lo is None or ratio.hi is None:
        return f"{name}: a few items dominate the total."
    if ratio.verdict == "unclear":
        return f"{name}: this could be ordinary noise."
    if ratio.verdict.startswith("slightly"):
        return f"{name}: more than noise, but under {margin}."
    return f"{name}: {_real_change(ratio.lo - 1, ratio.hi - 1, ratio.margin)}."


def slice_rows(comparison: Comparison) -> list[SliceRow]:
    """A row for each slice, tested or not."""
    tested = sum(each.test.p_holm is not None for each in comparison.slices)
    return [_slice_row(comparison, each, tested) for each in comparison.slices]


def _slice_row(comparison: Comparison, each: SliceChange, tested: int) -> SliceRow:
    test = each.test
    found = VERDICT_NAMES[test.verdict]
    if test.verdict == "unclear" and test.is_discounted:
        found = f"Could be noise, given {tested} slices were checked"
    elif test.verdict == "unclear" and not each.broke and not each.fixed:
        found = "No item changed"
    adjusted_p = ""
    if test.p_holm is not None:
        adjusted_p = p_text(test.p_holm)
    return SliceRow(
        name=f"{each.slice.name} ({each.slice.kind})",
        items=f"{test.n:,}",
        broke=f"{each.broke:,}",
        fixed=f"{each.fixed:,}",
        change=points(test.diff or 0),
        adjusted_p=adjusted_p,
        verdict=found + grading_remark(comparison, test.verdict),
    )
