"""A suite's variants, ranked on the items that all of them measured."""

from msgspec import Struct

from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.scales import sign_of, widened
from evalpages.analysis.stats.bounded import allow_for_collapses, bounded_mean
from evalpages.analysis.stats.ranks import rank_ranges
from evalpages.analysis.stats.rates import Rate, pass_rate
from evalpages.analysis.summary import Summary
from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.scores import ScoreMeasure

FULL_SHARE = 0.8  # of the fullest run's items; fewer may be just the easy ones


class Place(Struct):
    """Where a variant's latest run stands among the others."""

    entry: Entry
    measured: int
    """How many items it has a value for."""
    quality: Rate
    """Its mean over the items that all ranked runs share; with no rank, over its own."""
    cost: float | None
    """Its average cost for an item."""
    rank: tuple[int, int] | None = None
    """The best and the worst rank that it could have; None for a partial run."""
    is_efficient: bool = False
    """No other ranked variant is as good and as cheap, and better in one of the two."""

    @property
    def is_leading(self) -> bool:
        """Whether no variant beats it by more than noise."""
        return self.rank is not None and self.rank[0] == 1


class Ranking(Struct):
    """A suite's variants by one measure, the best first. With no shared item, all are unranked."""

    measure: Measure
    shared_items: int
    ranked: list[Place]
    unranked: list[Place]


def rank_variants(suite: Suite) -> Ranking:
    """Rank by the pass rate or, where no run has one, by the gated score that most of them have."""
    latest = _latest_runs(suite)
    measure = _measure(latest)
    values = {entry: entry.run.item_values(measure.name) for entry in latest}
    fullest = max(map(len, values.values()))
    full = [entry for entry in latest if len(values[entry]) >= FULL_SHARE * fullest]
    shared = list(values[full[0]])
    for entry in full[1:]:
        shared = list(filter(values[entry].__contains__, shared))
    ranking = Ranking(measure, len(shared), [], [])
    for entry in latest:
        own = values[entry]
        cost = entry.summary.mean("cost")
        if shared and entry in full:
            quality = _quality(measure, entry, own, shared)
            ranking.ranked.append(Place(entry, len(own), quality, cost))
        else:
            quality = _quality(measure, entry, own, list(own))
            ranking.unranked.append(Place(entry, len(own), quality, cost))
    if ranking.ranked:
        columns = [_oriented(measure, values[place.entry], shared) for place in ranking.ranked]
        ranges = rank_ranges(columns, _groups(full[0], shared), isinstance(measure, ScoreMeasure))
        for place, rank in zip(ranking.ranked, ranges, strict=True):
            place.rank = rank
    ranking.ranked.sort(key=lambda place: -sign_of(measure) * (place.quality.rate or 0))
    ranking.unranked.sort(key=lambda place: -place.measured)
    _mark_efficient(ranking.ranked, sign_of(measure))
    return ranking


def _latest_runs(suite: Suite) -> list[Entry]:
    """Each variant's latest run. Retired ones are left out, unless the whole suite is history."""
    lines = [line for line in suite.lines if not suite.settings.is_retired(line.variant)]
    return [suite.latest_of(line)[0] for line in lines or suite.lines]


def _measure(latest: list[Entry]) -> Measure:
    holders: dict[str, list[Entry]] = {}
    for entry in latest:
        if entry.summary.success.rate is not None:
            return PASS_RATE
        for score in entry.summary.gated_scores:
            if score.has_direction:
                holders.setdefault(score.label, []).append(entry)
    if not holders:
        return PASS_RATE
    name = max(holders, key=lambda name: len(holders[name]))
    # One scale must hold every variant's values.
    ranges = holders[name][0].summary.ranges
    for entry in latest:
        ranges = widened(ranges, entry.run)
    scores = Summary(holders[name][0].run, ranges).scores
    return {score.label: score for score in scores}[name]


def _groups(entry: Entry, items: list[str]) -> list[str | None]:
    run = entry.run
    if not run.groups:
        return []
    return [run.groups[run.positions[item]] for item in items]


def _quality(measure: Measure, entry: Entry, values: dict[str, float], items: list[str]) -> Rate:
    chosen = [values[item] for item in items]
    if isinstance(measure, ScoreMeasure):
        mean = bounded_mean(chosen, measure.lowest, measure.highest, _groups(entry, items))
        return allow_for_collapses(mean, measure.worst)
    return pass_rate(chosen, _groups(entry, items))


def _oriented(measure: Measure, values: dict[str, float], items: list[str]) -> list[float]:
    """The items' values on a scale from 0 to 1, where up is better."""
    if not isinstance(measure, ScoreMeasure):
        return [values[item] for item in items]
    return [abs(values[item] - measure.worst) / measure.width for item in items]


def _mark_efficient(places: list[Place], sign: int) -> None:
    points = []
    for place in places:
        if place.cost is not None:
            points.append((place, sign * (place.quality.rate or 0), place.cost))
    if len(points) < 2:  # one alone would be efficient by default
        return
    for place, quality, cost in points:
        place.is_efficient = True
        for _, other_quality, other_cost in points:
            is_level = (other_quality, other_cost) == (quality, cost)
            if other_quality >= quality and other_cost <= cost and not is_level:
                place.is_efficient = False
