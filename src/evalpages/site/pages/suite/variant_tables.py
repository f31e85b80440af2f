"""A suite's variants side by side, on its page and on the home page."""

from functools import cached_property

from evalpages.analysis.compare.pooling import poolable_runs
from evalpages.analysis.compare.ranking import Place, Ranking
from evalpages.analysis.history.dataset_health import unsolved_items
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.suite import Suite
from evalpages.model import addresses
from evalpages.model.measures import COST, PASS_RATE
from evalpages.model.number_formats import interval
from evalpages.site.components import table_cells
from evalpages.site.draft import Draft, PageTable
from evalpages.site.pages.suite import variant_chart

_ENDED = {"retired": "retired", "succeeded": "replaced"}  # a variant that is behind may run again
_LOWEST_BARGAIN = 0.5  # a pass rate
_NEAR_THE_BEST = 0.8  # of the best pass rate; variants.html says so


def _side(entry: Entry) -> tuple[str, bool]:
    """The run's id, and whether it closes a pool of its variant's runs."""
    pool = poolable_runs(entry.line)
    return entry.run.id, len(pool) > 1 and pool[-1] is entry.run


class VariantParts:
    """The tables, charts and findings on a suite's variants, which variants.html calls for."""

    def __init__(self, page: Draft, suite: Suite, ranking: Ranking) -> None:
        self.page = page
        self.suite = suite
        self.ranking = ranking
        self.measure = ranking.measure
        self.leaders = [place for place in ranking.ranked if place.is_leading]

    @property
    def is_level(self) -> bool:
        """Whether all ranked variants have the very same value."""
        return len({place.quality.rate for place in self.ranking.ranked}) == 1

    @property
    def has_no_pass(self) -> bool:
        """Whether every ranked variant failed every item."""
        return self.measure is PASS_RATE and not self.ranking.ranked[0].quality.rate

    def _is_worth_paying_for(self, place: Place) -> bool:
        """Whether a variant can be a bargain: not if it fails most items, or lags far behind."""
        if self.measure is not PASS_RATE:
            return place.is_leading
        best = self.ranking.ranked[0].quality.rate or 0
        return (place.quality.rate or 0) >= max(_LOWEST_BARGAIN, _NEAR_THE_BEST * best)

    @property
    def cheapest_leader(self) -> Place | None:
        """The cheapest of several variants that share the lead, if all of them have a cost."""
        costs = {place.cost for place in self.leaders}
        if len(costs) < 2 or None in costs:
            return None
        cheapest = min(self.leaders, key=lambda place: place.cost or 0)
        return cheapest if self._is_worth_paying_for(cheapest) else None

    @property
    def best_value(self) -> Place | None:
        """Of the variants near the best, that with the lowest cost per pass, given a choice."""
        choice = []
        for place in filter(self._is_worth_paying_for, self.ranking.ranked):
            if place.is_efficient and place.entry.summary.cost_per_pass is not None:
                choice.append(place)
        if len({place.cost for place in choice}) < 2:
            return None
        return min(choice, key=lambda place: place.entry.summary.cost_per_pass or 0)

    def value_charts(self) -> list[variant_chart.ValueChart]:
        """Quality against cost, drawn for a wide screen and for a phone."""
        if not self.ranking.ranked or self.has_no_pass:
            return []
        sizes = (variant_chart.WIDE, variant_chart.NARROW)
        charts = [variant_chart.value_chart(self.ranking, size) for size in sizes]
        return [chart for chart in charts if chart]

    @cached_property
    def _bar_range(self) -> tuple[float, float]:
        """The ends of the scale that all bars share, which is just wide enough for them."""
        qualities = [place.quality for place in self.ranking.ranked]
        return min(each.lo or 0 for each in qualities), max(each.hi or 0 for each in qualities)

    def table(self) -> PageTable:
        """The ranked variants, the best first."""
        headings = (
            "#Rank",
            "Variant",
            table_cells.heading(self.measure),
            "95% interval",
            "#Cost per item",
            "#Cost per pass",
            "Against the first",
        )
        rows = map(self._ranked_row, self.ranking.ranked)
        return self.page.table("variant", "Each variant's latest run", headings, rows)

    def _ranked_row(self, place: Place) -> tuple[str, ...]:
        assert place.rank
        best, worst = place.rank
        entry, first = place.entry, self.ranking.ranked[0].entry
        compare = ""
        if entry is not first:
            address = addresses.pooled_comparison(_side(first), _side(entry))
            compare = self.page.link(address, "Compare")
        return (
            str(best) if best == worst else f"{best} to {worst}",
            self._name(place),
            self._quality(place),
            self._interval(place),
            self._cost(place),
            table_cells.figure(COST, entry.summary.cost_per_pass),
            compare,
        )

    def unranked_table(self) -> PageTable:
        """The runs that measured too little to be ranked, each over its own items."""
        headings = ("Variant", "#Items measured", table_cells.heading(self.measure))
        rows = []
        for place in self.ranking.unranked:
            measured = f"{place.measured:,}"
            rows.append((self._name(place), measured, self._quality(place), self._cost(place)))
        label = "Variants that are not ranked"
        return self.page.table("unranked", label, (*headings, "#Cost per item"), rows)

    def _name(self, place: Place) -> str:
        entry, marks = place.entry, self.page.marks
        name = self.page.link(addresses.run(entry.run.id), entry.line.name)
        for left_out in self.suite.left_out:
            if left_out.entry is entry and left_out.why in _ENDED:
                name += marks.flag(_ENDED[left_out.why])
        if place.is_efficient and not self.has_no_pass:
            name += marks.flag("efficient")
        return name

    def _quality(self, place: Place) -> str:
        marks = self.page.marks
        if place.quality.rate is None:
            return marks.remark("not graded")
        text = self.measure.text(place.quality.rate)
        errored = place.entry.summary.success.errored
        if errored:
            return text + marks.small(marks.warning(f"{errored:,} errored"))
        return text

    def _interval(self, place: Place) -> str:
        rate, lo, hi = place.quality.rate, place.quality.lo, place.quality.hi
        if rate is None or lo is None or hi is None:
            return ""
        low, high = self._bar_range
        shares = [(value - low) / (high - low or 1) for value in (rate, lo, hi)]
        text = f"{self.measure.text(lo)} to {self.measure.text(hi)}"
        if self.measure is PASS_RATE:
            text = interval(lo, hi)
        return self.page.marks.interval_bar(*shares) + text

    def _cost(self, place: Place) -> str:
        per_item = table_cells.figure(COST, place.cost)
        if place.entry.run.spending.estimated:
            return per_item + self.page.marks.small("estimated")
        return per_item

    @cached_property
    def unsolved_items(self) -> list[str]:
        """The items that some variant failed and none passed."""
        return unsolved_items(self.suite)

    def unsolved(self) -> PageTable:
        """Those items, with their case types and tags."""
        rows = []
        for item in self.unsolved_items:
            rows.append((self.page.item_link(self.suite.name, item), self._newest_labels(item)))
        label = "Items that no variant passed"
        return self.page.table("unsolved-items", label, ("Item", "Case type and tags"), rows)

    def _newest_labels(self, item: str) -> str:
        for entry in reversed(self.suite.entries):
            run = entry.run
            if item in run.positions:
                return self.page.marks.labels(run.labels[run.positions[item]])
        return ""
