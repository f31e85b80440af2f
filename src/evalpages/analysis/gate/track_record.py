"""What a line's runs so far mean for the next one. docs/baselines.md explains each part."""

from copy import copy

from evalpages.analysis.causes import changed_grading
from evalpages.analysis.comparison import Comparison
from evalpages.analysis.entry import Entry, Footing
from evalpages.analysis.evidence import Evidence
from evalpages.analysis.gate import coverage
from evalpages.analysis.gate.candidates import Candidates
from evalpages.analysis.gate.trend import Trend
from evalpages.analysis.item_history import ItemHistory
from evalpages.analysis.named_items import as_ids, named_items
from evalpages.analysis.rules.decayed import far_below_passed_over
from evalpages.analysis.rules.new_failures import are_far_worse
from evalpages.analysis.rules.not_measured import NotMeasured
from evalpages.analysis.rules.rule_list import is_barred_as_baseline
from evalpages.analysis.rules.score_rescaled import ScoreRescaled
from evalpages.analysis.scales import Ranges, widened
from evalpages.analysis.stats.rates import EPSILON
from evalpages.model.attempts import pass_share
from evalpages.model.natural_order import natural
from evalpages.model.settings import SuiteSettings

_YARDSTICK_RUNS = 5
_YARDSTICK_SHARE = 0.9  # a baseline with fewer of the items than this would excuse their loss
_GAINS = ("better", "slightly_better")


class TrackRecord:
    """It outlives a change of model, and a branch's run is added to a copy of it."""

    def __init__(self, settings: SuiteSettings) -> None:
        self.settings = settings
        self.full_runs: list[Entry] = []
        """All but smoke runs and reruns of a few items."""
        self.trends: dict[str, Trend] = {}
        """For the pass rate and each gated score, by the measure's name."""
        self.ranges: Ranges = {}
        self._candidates = Candidates()
        self._accepted: Entry | None = None
        self._lucky: Entry | None = None
        self._passed_over: Entry | None = None
        self._last_was_gain = False
        self._breaks: dict[str, dict[str, float]] = {}
        self._doubted_items: set[str] = set()
        self._must_pass: set[str] = set()
        self._open_reviews: dict[Entry, list[str]] = {}
        self._histories: dict[str, ItemHistory] = {}

    def copy(self) -> "TrackRecord":
        """A record that can grow without changing this one."""
        twin = copy(self)  # the parts that are not copied below are replaced, never changed
        twin.full_runs = self.full_runs.copy()
        twin.trends = {name: trend.copy() for name, trend in self.trends.items()}
        twin._candidates = self._candidates.copy()
        twin._histories = {}
        return twin

    @property
    def longest_trend(self) -> int:
        """The most levels that any measure has."""
        return max((len(trend.entries) for trend in self.trends.values()), default=0)

    def history(self, item: str) -> ItemHistory:
        """The item's scores in the full runs, so that a smoke run cannot make it look flaky."""
        if item not in self._histories:
            attempts = [entry.run.attempts_at(item) for entry in self.full_runs]
            self._histories[item] = ItemHistory(attempts)
        return self._histories[item]

    def add(self, entry: Entry) -> None:
        """Give the run its footing, then learn from it."""
        entry.footing = self._footing(entry)
        evidence = Evidence(entry)
        # Accepting an outage must not leave later runs with nothing to be judged against.
        is_accepted = entry.run.review.accepted and entry.measured.count > 0
        if is_accepted:
            self.ranges = {**entry.summary.ranges, **widened({}, entry.run)}
        elif not ScoreRescaled().check(evidence):
            self.ranges = entry.summary.ranges
        is_measured = NotMeasured().check(evidence) is None
        if is_accepted:
            self._start_again_from(entry, is_whole=is_measured and not entry.footing.is_partial)
        else:
            self._must_pass = set(entry.footing.must_pass)
            self._consider_as_candidate(evidence)
        self._note_reviews(entry)
        if is_accepted or _is_full(entry, is_measured):
            self.full_runs.append(entry)
            self._histories = {}
            if is_measured or is_accepted:
                self._add_levels(evidence)

    def _add_levels(self, evidence: Evidence) -> None:
        entry = evidence.entry
        is_unpaired = bool(evidence.comparison and evidence.comparison.is_unpaired)
        for measure in entry.summary.gated:
            trend = self.trends.setdefault(measure.name, Trend(self.settings))
            if trend.add(entry, measure, is_unpaired):
                entry.footing.trend_lengths[measure.name] = len(trend.entries)
        if entry.run.review.accepted:
            for trend in self.trends.values():
                trend.accept(entry)

    def _footing(self, entry: Entry) -> Footing:
        footing = Footing(
            baseline=self._candidates.baseline_for(entry),
            last_full=self.full_runs[-1] if self.full_runs else None,
            last_accepted=self._accepted,
            lucky=self._lucky,
            passed_over=self._passed_over,
            must_pass=self._must_pass_items(entry),
            open_reviews=self._open_reviews,
            full_position=len(self.full_runs),
        )
        for name, values in self._breaks.items():
            lost = {}
            for item, value in values.items():
                if entry.run.value_at(name, item) is None:
                    lost[item] = value
            if lost:
                footing.lost_breaks[name] = lost
        if footing.baseline:
            self._fill_baseline(entry, footing, footing.baseline)
        footing.yardstick = self._yardstick(footing.baseline)
        if footing.yardstick:
            expected = footing.yardstick.measured
            footing.gaps = coverage.gaps(expected, entry.measured)
            footing.is_partial = entry.measured.count < coverage.PARTIAL_SHARE * expected.count
            footing.is_loss_settled = self._are_long_gone(footing.gaps.absent)
        if footing.last_full:
            # A run that crashed throughout is no yardstick, but shows the suite's size.
            size = len(footing.last_full.run.ids)
            footing.is_partial |= len(entry.run.ids) < coverage.PARTIAL_SHARE * size
        return footing

    def _fill_baseline(self, entry: Entry, footing: Footing, baseline: Entry) -> None:
        new_items = {item for item in self._doubted_items if item in entry.measured}
        for item in entry.measured.missed_by(baseline.measured):
            earlier = self._candidates.latest_with(item)
            if earlier:
                footing.stand_ins[item] = earlier
            else:
                new_items.add(item)
        footing.new_items = sorted(new_items, key=natural)
        footing.is_fresh = coverage.is_fresh_sample(baseline.measured, entry.measured)
        latest_candidate = self._candidates.recent[-1]
        is_fresh_again = footing.is_fresh and latest_candidate.footing.is_fresh
        is_redrawn = coverage.is_redrawn(baseline.run, entry.run, footing.stand_ins)
        footing.is_routine_sample = is_fresh_again or is_redrawn

    def _are_long_gone(self, items: list[str]) -> bool:
        recent = self.full_runs[-_YARDSTICK_RUNS:]
        return all(entry.run.positions.keys().isdisjoint(items) for entry in recent)

    def _yardstick(self, baseline: Entry | None) -> Entry | None:
        fullest = None
        most = 0
        for entry in reversed(self.full_runs[-_YARDSTICK_RUNS:]):
            if entry.measured.count > most:
                fullest = entry
                most = entry.measured.count
            if entry is self._accepted:
                break
        if baseline and baseline.measured.count >= _YARDSTICK_SHARE * most:
            return baseline
        return fullest

    def _must_pass_items(self, entry: Entry) -> list[str]:
        names = self.settings.must_pass
        if not names:
            return []
        not_run = as_ids(names).intersection(entry.run.facts.not_run)
        return sorted(self._must_pass.union(not_run, named_items(entry.run, names)), key=natural)

    def _start_again_from(self, entry: Entry, is_whole: bool) -> None:
        self._accepted = entry
        # To accept a smoke run says nothing of the items that it did not run.
        if is_whole:
            self._candidates.forget_results()
        self._candidates.add(entry, ends_earlier=True)
        self._passed_over = None
        self._lucky = None
        self._last_was_gain = False
        self._breaks = {}
        self._doubted_items = set()
        self._must_pass = set(named_items(entry.run, self.settings.must_pass))

    def _consider_as_candidate(self, evidence: Evidence) -> None:
        entry = evidence.entry
        comparison = evidence.comparison
        gains = []
        if comparison:
            self._note_breaks(comparison)
            gains = _sure_gains(comparison)
        is_gain = bool(gains)
        is_lucky = is_gain and not any(gains) and not self._last_was_gain
        if is_lucky and comparison and changed_grading(comparison):
            is_lucky = False  # the earlier baseline was graded in another way
        is_first = not self._candidates.recent
        is_barred = is_barred_as_baseline(evidence)
        if not entry.footing.is_partial:
            self._last_was_gain = is_gain and not is_barred
            self._lucky = entry if is_lucky and not is_barred else None
        if is_first or not (is_barred or is_lucky):
            self._doubted_items = self._still_doubted(evidence)
            self._breaks = {}
            self._passed_over = None
            self._candidates.add(entry, ends_earlier=is_gain)
        elif is_barred and self._is_worth_keeping(evidence):
            self._passed_over = entry

    def _is_worth_keeping(self, evidence: Evidence) -> bool:
        """A line can go without a new baseline for months, and gain much in that time."""
        comparison = evidence.comparison
        if evidence.footing.is_partial or (comparison and comparison.worse_measures):
            return False
        if self._passed_over is None:
            return True
        least_items = _YARDSTICK_SHARE * self._passed_over.measured.count
        return evidence.entry.measured.count >= least_items and not far_below_passed_over(evidence)

    def _note_breaks(self, comparison: Comparison) -> None:
        head = comparison.head
        for measure in comparison.worse_measures:
            values = dict(self._breaks.get(measure.name, {}))
            changes = comparison.item_changes(measure)
            for item, change, value in zip(
                head.ids, changes, head.values(measure.name), strict=True
            ):
                if change and value is not None:
                    values[item] = value
                elif value is not None:
                    values.pop(item, None)
            self._breaks = self._breaks | {measure.name: values}

    def _still_doubted(self, evidence: Evidence) -> set[str]:
        """New items that sank the rate stay new until they pass, so a rerun clears nothing."""
        if are_far_worse(evidence, were_already=bool(self._doubted_items)):
            return set(evidence.entry.footing.new_items)
        return set()

    def _note_reviews(self, entry: Entry) -> None:
        run = entry.run
        still_open = {}
        for reviewed, items in self._open_reviews.items():
            unfixed = []
            if not run.review.accepted:
                unfixed = [item for item in items if pass_share(run.attempts_at(item)) != 1]
            if unfixed or reviewed.run.review.open_actions:
                still_open[reviewed] = unfixed
        if run.review.decision == "fix_first":
            still_open[entry] = [item for item in run.review.items if item in run.failures]
        self._open_reviews = still_open


def _is_full(entry: Entry, is_measured: bool) -> bool:
    """Whether the run set out to measure the whole suite, even if it then crashed."""
    footing = entry.footing
    if not footing.is_partial or footing.last_full is None:
        return True
    has_the_items = len(entry.run.ids) >= coverage.PARTIAL_SHARE * len(footing.last_full.run.ids)
    return has_the_items and not is_measured


def _sure_gains(comparison: Comparison) -> list[bool]:
    """For each gated measure that got better, whether its whole interval is beyond the margin."""
    gains = []
    if comparison.test.verdict in _GAINS:
        gains.append((comparison.test.lo or 0) >= comparison.margin - EPSILON)
    for change in comparison.gated_scores:
        if change.test.verdict in _GAINS:
            gains.append(change.least_gain >= change.margin - EPSILON)
    return gains
