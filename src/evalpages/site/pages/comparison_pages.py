"""The pages that compare two runs.

A few comparisons of each run are stored as pages of their own. For any other two runs there is
one empty page, which site_template/js/compare.js fills in to look the same.
"""

from evalpages.analysis.compare.causes import regraded_items
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.compare.leading_scores import leading_changes
from evalpages.analysis.gate.costs_more import CostRise
from evalpages.analysis.history.line import Entry
from evalpages.model import addresses
from evalpages.model.measures import AMOUNTS
from evalpages.model.number_formats import NOT_RECORDED
from evalpages.model.text import all_of
from evalpages.outputs.wording import comparison_words, score_words
from evalpages.outputs.wording.phrases import signed
from evalpages.site.components.call_tables import spending
from evalpages.site.components.class_views import class_views
from evalpages.site.components.result_views import ResultRenderer, Side
from evalpages.site.draft import Draft, PageTable
from evalpages.site.pages.overview import Overview, SitePage

# A comparison's lists of items, in the page's order, with their headings.
_LISTS = {
    "broke": "Broke",
    "fixed": "Fixed",
    "still_failing": "Still failing",
    "ungraded": "Errored or unscored in either run",
    "corrected": "Corrected in only one run",
    "added": "Added",
    "dropped": "Dropped",
    "edited": "Edited",
}
# The rest open on demand; written out, they would outweigh everything else on the site.
_PAIRS_WRITTEN_OUT = {"broke": 3, "fixed": 1}
_FALLS_SCORES, _FALLS_ITEMS = 5, 5  # one page of a table; the run's page has each score's own


def stored_bases(entry: Entry) -> dict[Entry, str]:
    """The runs that this one has a stored comparison with, and what each is to it."""
    roles: dict[Entry, str] = {}
    if entry.baseline and entry.baseline is not entry.previous:
        roles[entry.baseline] = "baseline"
    if entry.shown_against and entry.previous:
        roles.setdefault(entry.shown_against, "previous run")
    elif entry.shown_against:
        roles.setdefault(entry.shown_against, "suite's latest earlier run")
    if entry.previous_release:
        roles.setdefault(entry.previous_release, "previous release")
    return roles


def ratio_table(page: Draft, comparison: Comparison, rise: CostRise | None = None) -> PageTable:
    """How each per-result measure changed; no rows when the runs share none."""
    ratios = comparison_words.ratio_rows(comparison, rise)
    if not any(row.means for row in ratios):
        ratios = []
    headings = ("Per item", "Average", "Median", "Change (95% interval)", "Verdict")
    label = all_of([measure.noun for measure in AMOUNTS])
    return page.table("ratios", label.capitalize(), headings, ratios)


def draft_comparison_page(
    page: Draft, comparison: Comparison, results: ResultRenderer, has_record: bool
) -> None:
    """Add the page of one stored comparison to the output."""
    base, head = comparison.base, comparison.head
    title = f"{base.name} → {head.name}"
    if base.suite != head.suite:
        title = f"{base.full_name} → {head.full_name}"
    slice_headings = ("Slice", "#Items", "#Broke", "#Fixed", "#Points", "#Adjusted p", "Verdict")
    slice_rows = comparison_words.slice_rows(comparison)
    preview = (
        comparison_words.counts(comparison),
        comparison_words.verdict(comparison),
        score_words.findings(comparison),
    )
    has_traces = results.retention.has_traces(head)
    page.finish(
        "comparison",
        title,
        " ".join(filter(None, preview)),
        scores=score_table(page, comparison),
        classes=class_views(page, head, base),
        falls=falls_table(page, comparison),
        comparison=comparison,
        has_record=has_record,
        ratios=ratio_table(page, comparison),
        spending=spending(page, head, base, base.name, has_traces, results.level == "all"),
        slices=page.table("slice", "Slices", slice_headings, slice_rows),
        differences=set_up_table(page, comparison),
        lists={name: item_table(page, comparison, name) for name in _LISTS},
        pairs=_pairs(comparison, results),
    )


def score_table(page: Draft, comparison: Comparison) -> PageTable:
    """How each score changed."""
    rows = score_words.change_rows(comparison)
    return page.table("scores", "Scores", score_words.CHANGE_HEADINGS, rows)


def falls_table(page: Draft, comparison: Comparison) -> PageTable:
    """The items that lost most on the scores that got worse."""
    head = comparison.head
    lost = []
    for change in leading_changes(comparison):
        if change.is_loss:
            lost.append(change.measure)
    rows = []
    for measure in lost[:_FALLS_SCORES]:
        for item in comparison.falls(measure)[:_FALLS_ITEMS]:
            before, after = comparison.values_at(measure, item)
            values = measure.text(before), measure.text(after), signed(measure, after - before)
            rows.append((page.item_link(head.suite, item, head), measure.label, *values))
    headings = ("Item", "Score", "#Before", "#After", "#Change")
    return page.table("falls-items", "Items whose scores worsened most", headings, rows)


def set_up_table(page: Draft, comparison: Comparison) -> PageTable:
    """What the two runs record differently about themselves."""
    rows = []
    for each in comparison.differences:
        rows.append((each.name, each.before or NOT_RECORDED, each.after or NOT_RECORDED))
    return page.table("set-up", "Set-up", ("What", "Before", "After"), rows)


def _pairs(comparison: Comparison, results: ResultRenderer) -> dict[str, list[tuple[Side, Side]]]:
    """The first few items of some lists, each with its attempt before and after."""
    pairs: dict[str, list[tuple[Side, Side]]] = {}
    for name, most in _PAIRS_WRITTEN_OUT.items():
        pairs[name] = []
        for item in comparison_words.item_list(comparison, name)[:most]:
            before = results.side(comparison.base, item)
            after = results.side(comparison.head, item)
            pairs[name].append((before, after))
    return pairs


def item_table(page: Draft, comparison: Comparison, name: str) -> PageTable:
    """One of the comparison's lists of items, such as `broke`."""
    head = comparison.head
    edited = set(comparison.edited)
    regraded = set(regraded_items(comparison) if name in ("broke", "fixed") else ())

    def outcome(attempts: str) -> str:
        if not attempts:
            return ""
        return page.marks.outcome(attempts)

    rows = []
    for item in comparison_words.item_list(comparison, name):
        base = comparison.base
        run = head
        if item not in head.positions:
            run = base
        link = page.item_link(run.suite, item, run)
        if item in edited:
            link += page.marks.flag("edited")
        if item in regraded:
            link += page.marks.flag("regraded")
        failure = head.failures.get(item) or base.failures.get(item)
        what = ""
        if failure:
            what = failure.what
        rows.append((link, outcome(base.attempts_at(item)), outcome(head.attempts_at(item)), what))

    about = "What went wrong"
    if name in ("fixed", "dropped"):
        about = "What had gone wrong"
    return page.table(f"{name}-items", _LISTS[name], ("Item", "Before", "After", about), rows)


def _draft_any_two_runs(overview: Overview) -> None:
    overview.new_page(addresses.COMPARE).finish(
        "compare",
        "Compare two runs",
        "What changed, and is it noise?",
        catalog_version=overview.catalog_version,
    )


PAGE = SitePage(_draft_any_two_runs, linkable=lambda timeline: [addresses.COMPARE])
