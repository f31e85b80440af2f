"""One run's own numbers: each measure over its items, and its pass rate by slice."""

from collections.abc import Sequence
from functools import cached_property
from math import fsum, isnan
from statistics import fmean

from msgspec import Struct

from evalpages.analysis.classes import Classification
from evalpages.analysis.preferences import Preferences
from evalpages.analysis.scales import Ranges, score_measures, widened, with_stated_directions
from evalpages.analysis.slices import Slice, slice_positions
from evalpages.analysis.stats.bounded import allow_for_collapses, bounded_mean
from evalpages.analysis.stats.contests import win_rate
from evalpages.analysis.stats.rates import PassK, Rate, pass_k
from evalpages.analysis.stats.ratio import quantile
from evalpages.analysis.tallies import Measured, Tally, errors_as_fails, passes_and_fails, tally
from evalpages.model import measures
from evalpages.model.digest import RunDigest
from evalpages.model.measures import Measure
from evalpages.model.preferences import WIN_RATE_PREFIX
from evalpages.model.scores import MARGIN_SHARE, ScoreMeasure
from evalpages.model.settings import SuiteSettings

_SHOWN_K = (1, 2, 3, 4, 5, 8, 10, 20, 50, 100)  # a row for every k would bury the trend


class Spread(Struct):
    """An amount's mean, median and extremes over the items that recorded it.

    The extremes are those of single attempts.
    """

    n: int
    mean: float
    median: float
    p95: float
    lowest: float
    lowest_item: str
    highest: float
    highest_item: str


class Estimate(Struct):
    """A measure's mean, with its 95% interval where it has one."""

    mean: float | None
    lo: float | None = None
    hi: float | None = None


def _spread(run: RunDigest, measure: Measure) -> Spread | None:
    ordered = sorted(run.known_values(measure.name))
    if not ordered:
        return None
    extremes = run.extremes[measure.name]
    return Spread(
        n=len(ordered),
        mean=fsum(ordered) / len(ordered),
        median=quantile(ordered, 0.5),
        p95=quantile(ordered, 0.95),
        lowest=extremes.lowest,
        lowest_item=extremes.lowest_item,
        highest=extremes.highest,
        highest_item=extremes.highest_item,
    )


class Summary:
    """One run's own numbers, which need no other run: its pass rate, scores, cost and the rest.

    `earlier_ranges` only lets a score keep the scale that its line has shown. Each part is computed
    when first asked for, and what has been computed is saved with the timeline.
    """

    def __init__(self, run: RunDigest, earlier_ranges: Ranges | None = None) -> None:
        self.run = run
        self.ranges = with_stated_directions(widened(earlier_ranges or {}, run), run)
        usual = widened(earlier_ranges or {}, run, with_strays=False)
        self.usual_ranges = with_stated_directions(usual, run)
        """The scores' ranges without a stray value, which must not widen a guessed scale."""
        self.scores = score_measures(run, self.usual_ranges)
        if run.judgments:
            self.scores = tuple(sorted(self.scores, key=self._highest_win_rate_first))
        self._score_means: dict[str, Rate] = {}
        # Outputs go by these, and not by the full list, so that runs may differ in their measures.
        self.amounts = measures.amounts_of(run.facts)
        self.measures = (measures.PASS_RATE, *self.amounts)

    @cached_property
    def success(self) -> Tally:
        """The outcomes and the pass rate."""
        return tally(self.run.attempts, self.run.groups)

    @cached_property
    def measured(self) -> Measured:
        """The items that have a grade or a gated score."""
        return Measured(self.run, self.gated_scores)

    @cached_property
    def classification(self) -> Classification | None:
        """The figures of each class; None unless the answers are classes."""
        return Classification(self.run, self.run.classes) if self.run.classes else None

    @cached_property
    def preferences(self) -> Preferences | None:
        """What its judgments of two answers show; None if it has none."""
        return Preferences(self.run) if self.run.judgments else None

    def is_win_rate(self, measure: Measure) -> bool:
        """Whether a score is one that grading made of the preferences."""
        return bool(self.run.judgments) and measure.label.startswith(WIN_RATE_PREFIX)

    def _highest_win_rate_first(self, measure: ScoreMeasure) -> float:
        return -fmean(self.run.known_values(measure.name)) if self.is_win_rate(measure) else 0

    @property
    def own_scores(self) -> list[ScoreMeasure]:
        """The scores apart from win rates, which are shown with the preferences."""
        return [measure for measure in self.scores if not self.is_win_rate(measure)]

    @property
    def has_only_scores(self) -> bool:
        """Whether scores are all that the run has to show, as nothing passed or failed."""
        return bool(self.scores) and self.success.rate is None

    @property
    def gated_scores(self) -> list[ScoreMeasure]:
        """The scores that the rules watch."""
        return [measure for measure in self.scores if measure.is_gated]

    @property
    def gated(self) -> list[Measure]:
        """The pass rate, if the run has one, and the gated scores."""
        if self.success.rate is None:
            return [*self.gated_scores]
        return [measures.PASS_RATE, *self.gated_scores]

    @property
    def readings(self) -> list[Measure]:
        """The gated measures, with a score of unknown direction each way round."""
        return [reading for measure in self.gated for reading in measure.readings]

    def score_mean(self, measure: ScoreMeasure, positions: list[int] | None = None) -> Rate:
        """A score's mean and 95% interval, over all items or those at some positions."""
        mean = self.sample_mean(measure, positions)
        if self.is_win_rate(measure):
            return mean
        for reading in measure.readings:
            mean = allow_for_collapses(mean, reading.worst)
        return mean

    def sample_mean(self, measure: ScoreMeasure, positions: list[int] | None = None) -> Rate:
        """A score's mean for a test of two samples: without unseen collapses, as both miss them."""
        if positions is None and measure.name in self._score_means:
            return self._score_means[measure.name]
        column = self.run.score_columns.get(measure.label)
        if column is None:
            return Rate(0)
        values = memoryview(column.values).cast("d")
        chosen = range(len(values)) if positions is None else positions
        having: Sequence[int] = chosen
        if column.count < len(values):
            having = [at for at in chosen if not isnan(values[at])]
        known = [values[at] for at in having]
        lowest, highest = min(measure.lowest, column.lowest), max(measure.highest, column.highest)
        if self.is_win_rate(measure):
            mean = win_rate(known, self.run.groups_at(having))
        else:
            mean = bounded_mean(known, lowest, highest, self.run.groups_at(having))
        if positions is None:
            self._score_means[measure.name] = mean
        return mean

    def margin_of(self, measure: Measure, settings: SuiteSettings) -> float:
        """The smallest change from this run that matters."""
        if isinstance(measure, ScoreMeasure) and measure.is_margin_relative:
            size = abs(self.score_mean(measure).rate or 0.0)
            return MARGIN_SHARE * size or measure.margin_size
        return measure.margin_in(settings)

    @cached_property
    def spreads(self) -> dict[str, Spread | None]:
        """Each amount's spread by its name; None where no item recorded it."""
        return {measure.name: _spread(self.run, measure) for measure in self.amounts}

    def mean(self, name: str) -> float | None:
        """The mean over items of the amount with that name."""
        spread = self.spreads[name]
        if spread is None:
            return None
        return spread.mean

    def estimate(self, measure: Measure) -> Estimate:
        """The one number that stands for any measure, as in a trend or a table of runs."""
        if measure is measures.PASS_RATE:
            return Estimate(self.success.rate, self.success.lo, self.success.hi)
        if isinstance(measure, ScoreMeasure):
            for own in self.scores:  # a later run may have the score on a wider scale
                if own.name == measure.name:
                    mean = self.score_mean(own)
                    return Estimate(mean.rate, mean.lo, mean.hi)
            return Estimate(None)
        if measure not in self.amounts:
            return Estimate(None)  # this run has it in another unit
        return Estimate(self.mean(measure.name))

    @property
    def has_repeats(self) -> bool:
        """Whether some item was attempted more than once."""
        return self.success.attempts > self.success.items

    @property
    def rate_with_errors_as_fails(self) -> float | None:
        """The pass rate at its worst; None when nothing errored."""
        if not self.success.errored:
            return None
        return tally(list(map(errors_as_fails, self.run.attempts))).rate

    @property
    def attempts_without_cost(self) -> int:
        """How many attempts the total cost leaves out."""
        return self.success.attempts - self.run.spending.attempts

    @property
    def cost_per_pass(self) -> float | None:
        """The total cost over the passes among the attempts that have a cost."""
        spending = self.run.spending
        if spending.total_usd is None or not spending.passes:
            return None
        return spending.total_usd / spending.passes

    def by_slice(self) -> dict[Slice, Tally]:
        """The outcomes of each slice."""
        tallies = {}
        for each, positions in slice_positions(self.run).items():
            attempts = [self.run.attempts[position] for position in positions]
            tallies[each] = tally(attempts, self.run.groups_at(positions))
        return tallies

    def repeats(self) -> list[PassK]:
        """pass@k up to the most graded attempts that an item has; nothing without repeats."""
        most = max(map(sum, passes_and_fails(set(self.run.attempts))), default=0)
        if most < 2:
            return []
        counts = passes_and_fails(self.run.attempts)
        rows = []
        for k in _SHOWN_K:
            if k < most:
                rows.append(pass_k(counts, k))
        rows.append(pass_k(counts, most))
        return rows
