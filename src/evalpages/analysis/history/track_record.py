"""What a line's earlier runs say about its next one. docs/baselines.md explains each part."""

from collections import ChainMap
from copy import copy

from msgspec import Struct, field, structs

from evalpages.analysis.compare.causes import changed_grading
from evalpages.analysis.compare.comparison import Comparison, fair_comparison
from evalpages.analysis.history.class_record import ClassFall, ClassRecord
from evalpages.analysis.history.coverage import Coverage, UsualItems
from evalpages.analysis.history.drops import RunContext
from evalpages.analysis.history.record import LONGEST, Record, state_of
from evalpages.analysis.history.stops import Fall, Stop
from evalpages.analysis.history.track import Track
from evalpages.analysis.history.trend import Trend
from evalpages.analysis.scales import (
    Ranges,
    as_shares,
    has_other_scale,
    only_directions,
    turned_values,
)
from evalpages.analysis.slices import as_ids, named_items
from evalpages.analysis.summary import Summary
from evalpages.model.attempts import ERRORED, pass_share
from evalpages.model.digest import RunDigest
from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.ordering import natural
from evalpages.model.review import CAUSES, Cause
from evalpages.model.settings import SuiteSettings

_BASELINE_CHOICES = 5  # older runs describe another system


class Evidence(Struct, kw_only=True):
    """What the earlier runs of its line say about one run: all that the rules need of them."""

    baseline: Summary | None = None
    """The run to show this one against: a recent one that was not stopped."""
    last_full: Summary | None = None
    """The latest earlier run that set out to measure the whole suite."""
    coverage: Coverage = field(default_factory=Coverage)
    has_record: bool = False
    """Whether its items have enough earlier values for the record test."""
    falls: list[Fall] = []
    class_falls: list[ClassFall] = []
    states: dict[str, str] = {}
    """The state, such as flaky, of each item that failed or errored."""
    new_items: list[str] = []
    """The items that are measured here, and are in no record."""
    rescaled: list[tuple[Measure, Measure]] = []
    """Each score that changed its scale, as the line had it and as this run does."""
    strays: dict[str, list[str]] = {}
    """By score, the few items whose values lie far outside its scale."""
    must_pass: list[str] = []
    """The items under that setting, here or in any run since their loss was accepted."""
    open_reviews: dict[RunDigest, list[str]] = {}
    """Runs that a review stopped, with the items that it names and that have not passed since."""
    accepts: frozenset[Cause] = frozenset()
    """What this run's review accepts."""
    unanswered: list[Stop] = []
    """Each stop of a score of unknown direction since a drop was accepted, ended or not."""
    last_accepted: dict[Cause, Summary] = {}
    """For each cause, the latest earlier run whose review accepted it."""
    is_recorded: bool = False
    """Whether the run joined the record."""
    trend_lengths: dict[str, int] = {}
    """For each measure that this run gave a level, the levels up to and including it."""


class TrackRecord:
    """What a line's earlier runs say about each item, and so what a new run is judged by.

    It holds a `Track` and a `Trend` for each gated measure, the record of the classes, and the
    items that runs usually have. `add` judges a run by all of these and then lets them learn from
    it. It outlives a change of model, so that the new model is judged against the old.
    """

    def __init__(self, settings: SuiteSettings) -> None:
        self.settings = settings
        self.full_runs: list[Summary] = []
        """The line's runs, but for smoke runs and reruns of a few items."""
        self.tracks: dict[str, Track] = {}
        """One for the pass rate and each gated score, by the measure's key, as `trends` are."""
        self.trends: dict[str, Trend] = {}
        self.ranges: Ranges = {}
        """The values that each score has had, from which its scale is guessed."""
        self._classes = ClassRecord()
        self._usual = UsualItems()
        self._recorded: list[Summary] = []
        self._baselines: list[Summary] = []
        self._unanswered: dict[str, Stop] = {}
        self._accepted: dict[Cause, Summary] = {}
        self._must_pass: set[str] = set()
        self._open_reviews: dict[RunDigest, list[str]] = {}

    def copy(self) -> "TrackRecord":
        """A record that can grow without changing this one, as for a branch's run."""
        twin = copy(self)  # the parts that are not copied below are replaced, never changed
        twin.full_runs = self.full_runs.copy()
        twin.tracks = {name: copy(track) for name, track in self.tracks.items()}
        twin.trends = {name: trend.copy() for name, trend in self.trends.items()}
        twin._classes = copy(self._classes)
        twin._usual = copy(self._usual)
        return twin

    def close(self) -> None:
        """Forget what only a further run would need, which is most of what it holds."""
        for track in self.tracks.values():
            track.recent_runs = ()
            if track.measure is not PASS_RATE:  # items' states go by the pass rate's record
                track.record = Record()
        for trend in self.trends.values():
            trend.close()
        self._classes = ClassRecord()

    @property
    def longest_trend(self) -> int:
        """The most levels that any measure has."""
        return max((len(trend.runs) for trend in self.trends.values()), default=0)

    @property
    def stops(self) -> list[Stop]:
        """Every stop so far, ended or open."""
        stops: list[Stop] = []
        for track in self.tracks.values():
            if not track.measure.is_direction_unknown:
                stops += track.ended
                stops += [each.stop for each in track.open_stops]
        return stops

    def add(self, summary: Summary) -> Evidence:
        """Judge the run by the runs so far, and then learn from it."""
        known = ChainMap(*[track.record.by_item for track in self.tracks.values()])
        evidence = Evidence(
            baseline=self._baseline_for(summary),
            last_full=self.full_runs[-1] if self.full_runs else None,
            coverage=self._usual.coverage(summary, known, self.settings),
            must_pass=self._must_pass_items(summary.run),
            open_reviews=self._open_reviews,
            last_accepted=self._accepted,
        )
        if evidence.baseline:
            unshared = summary.measured.missed_by(evidence.baseline.measured)
            evidence.new_items = [item for item in unshared if item not in known]
        self._follow_measures(summary, evidence)
        context = self._context_of(summary, evidence)
        for track in self.tracks.values():
            evidence.has_record |= track.record.is_long_for(summary.run.ids)
            evidence.falls += track.judge(context)
        evidence.class_falls = self._classes.judge(summary.run, self.settings, context.is_sampled)
        self._note_questions(evidence)
        self._take_back_runs(summary, evidence)
        evidence.states = {item: self.state(summary.run, item) for item in summary.run.failures}
        evidence.accepts = self._accepts(summary, evidence)
        self._learn(summary, evidence, context)
        return evidence

    def state(self, run: RunDigest, item: str, is_recorded: bool = False) -> str:
        """What the record says of an item in the latest run, which may have joined it already."""
        attempts = run.attempts_at(item)
        share = pass_share(attempts)
        if share is None:
            return "erroring" if ERRORED in attempts else "new"
        track = self.tracks[PASS_RATE.name]
        for each in track.open_stops:
            if item in each.depths and item in each.still_broken(track.record, {item: share}):
                return "newly_broken"
        past = track.record.by_item.get(item)
        earlier = past.values if past else ()
        is_in_record = is_recorded and item not in run.overruled
        return state_of(earlier if is_in_record and earlier else (*earlier, share))

    def _baseline_for(self, summary: Summary) -> Summary | None:
        """The recent run that measured most of this one's measured items; the latest if tied."""
        choices = [each for each in self._baselines[-_BASELINE_CHOICES:] if each.measured.count]
        if not choices:
            return None
        return max(reversed(choices), key=lambda each: summary.measured.shared_with(each.measured))

    def _follow_measures(self, summary: Summary, evidence: Evidence) -> None:
        """Give each gated measure a track, on its new scale unless that is another one."""
        for measure in summary.readings:
            self._keep_the_right_reading(measure)
            track = self.tracks.get(measure.key)
            if track is None:
                track = self.tracks[measure.key] = Track(measure, Record())
                # A lone score has values from before it was one, when it was only 0 or 1.
                for earlier in self._recorded:
                    values = turned_values(earlier.run, measure)
                    track.record = track.record.with_run(values) if values else track.record
            if has_other_scale(track.measure, measure):
                evidence.rescaled.append((track.measure, measure))
                continue
            last = self._baselines[-1].run if self._baselines else summary.run
            shares = as_shares(measure, last, summary.run)
            if shares:
                evidence.rescaled.append((track.measure, shares))
                continue
            track.measure = measure
            strays = track.values_of(summary.run)[1] if measure is not PASS_RATE else []
            if strays:
                evidence.strays[measure.label] = strays

    def _keep_the_right_reading(self, measure: Measure) -> None:
        """Drop a score's other reading, once a run says which way is better.

        The line goes on as if that had been known from the start.
        """
        if measure.is_direction_unknown or measure.key in self.tracks:
            return
        for reading in structs.replace(measure, is_direction_unknown=True).readings:
            track = self.tracks.pop(reading.key, None)
            if track and reading.direction == measure.direction:
                track.measure = structs.replace(track.measure, is_direction_unknown=False)
                self.tracks[measure.key] = track
                if reading.key in self.trends:  # earlier runs still look theirs up
                    self.trends[measure.key] = self.trends[reading.key].copy()

    def _note_questions(self, evidence: Evidence) -> None:
        """Keep the stops of scores of unknown direction, until a drop is accepted."""
        stops = {key: stop for key, stop in self._unanswered.items() if key in self.tracks}
        for fall in evidence.falls:
            if fall.measure.is_direction_unknown and fall.stop and fall.stop.is_blocking:
                stops.setdefault(fall.measure.key, fall.stop)
        self._unanswered = stops
        evidence.unanswered = list(stops.values())

    def _context_of(self, summary: Summary, evidence: Evidence) -> RunContext:
        run, baseline, coverage = summary.run, evidence.baseline, evidence.coverage
        excused = set(self.settings.accepted_failures)
        critical = named_items(run, self.settings.critical)
        return RunContext(
            run=run,
            settings=self.settings,
            baseline=baseline.run if baseline else None,
            earlier=[each.run for each in self._recorded],
            crashed=coverage.crashed,
            crashed_twice=coverage.crashed_twice,
            edited=Comparison(baseline.run, run, self.settings).edited if baseline else [],
            critical=[item for item in critical if item not in excused],
            scores=len(summary.gated_scores),
            has_rate=summary.success.rate is not None,
            is_partial=coverage.is_partial,
            is_fresh=baseline is not None and summary.measured.is_fresh_after(baseline.measured),
            is_sampled=coverage.is_sampled,
        )

    def _take_back_runs(self, summary: Summary, evidence: Evidence) -> None:
        """Remove from the baselines the runs that turn out to be part of a drop."""
        starts = {fall.stop.since for fall in evidence.falls if fall.stop}
        for position, earlier in enumerate(self._baselines):
            if position and earlier.run in starts:
                self._baselines = self._baselines[:position]
                evidence.baseline = self._baseline_for(summary)
                return

    def _accepts(self, summary: Summary, evidence: Evidence) -> frozenset[Cause]:
        """The causes that the run's review accepts."""
        review = summary.run.review
        # Accepting an outage must not leave later runs with nothing to be judged against.
        if not review.accepted or not summary.measured.count:
            return frozenset()
        if review.causes is not None:
            return frozenset(review.causes)
        if review.decision == "ship" or not self._hides_a_stop(summary, evidence):
            return frozenset(CAUSES)
        return frozenset(CAUSES) - {"drop"}

    def _hides_a_stop(self, summary: Summary, evidence: Evidence) -> bool:
        """Whether items are broken that the comparison with the baseline shows no sign of.

        Whoever wrote a bare `accepted` on such a run may have meant something else, like its cost.
        """
        if evidence.baseline is None:
            return False
        for fall in evidence.falls:
            if fall.stop and not fall.is_critical and len(fall.items) > len(fall.unmeasured):
                comparison = fair_comparison(evidence.baseline, summary, self.settings)
                test = comparison.ungrouped_test(fall.measure)
                if (test.p or 0) >= self.settings.thresholds.possible_drop_p:
                    return True
        return False

    def _learn(self, summary: Summary, evidence: Evidence, context: RunContext) -> None:
        """Let a judged run change what later ones are judged by."""
        accepts, coverage = evidence.accepts, evidence.coverage
        self._accepted = self._accepted | dict.fromkeys(accepts, summary)
        self._usual.learn(summary, coverage, "suite" in accepts)
        self._must_pass = set(evidence.must_pass)
        if "suite" in accepts:
            self._must_pass = set(named_items(summary.run, self.settings.must_pass))
        self._note_reviews(summary.run)
        self._settle_scales(summary, evidence)
        if not coverage.is_partial or coverage.is_outage or "suite" in accepts:
            self.full_runs.append(summary)
            self._add_levels(summary, evidence)

        is_turning_point = False
        if "drop" in accepts:
            self._unanswered = {}
            for name, track in self.tracks.items():
                length = evidence.trend_lengths.get(name)
                is_slide = bool(length and self.trends[name].open_drops(length))
                track.accept(context, is_slide)
            for trend in self.trends.values():
                trend.accept(summary)
            self._classes.accept(coverage.is_partial)
            is_turning_point = not coverage.is_partial
        elif self._may_join(summary, evidence):
            rescaled = set()
            for before, _ in evidence.rescaled:
                if self.tracks[before.key].measure is before:  # its new scale is not accepted
                    rescaled.add(before.key)
            gains = [self.tracks[name].learn(context) for name in self.tracks.keys() - rescaled]
            self._classes.learn(self.settings)
            is_turning_point = any(gains) and not coverage.is_partial
        else:
            return
        evidence.is_recorded = True
        self._recorded = [*self._recorded, summary][-LONGEST:]
        if evidence.baseline and changed_grading(evidence.baseline.run, summary.run):
            is_turning_point = True
        # After a gain, an acceptance or another grading, an earlier baseline would mislead.
        earlier = [] if is_turning_point else self._baselines
        if not (evidence.rescaled or evidence.strays) or not earlier or "grading" in accepts:
            self._baselines = [*earlier, summary][-LONGEST:]

    def _may_join(self, summary: Summary, evidence: Evidence) -> bool:
        """Whether the run joins the record.

        A stopped run never does, so that a second break is a break too.
        """
        coverage = evidence.coverage
        is_smoke_run = coverage.is_partial and not coverage.is_usual_subset
        if is_smoke_run and "suite" not in evidence.accepts and self._recorded:
            return False
        if summary.run.unfinished_notice and self._recorded:
            return False
        if any(fall.stop and fall.stop.is_blocking for fall in evidence.falls):
            return False
        # A short record that took a doubtful run would miss the same drop in its rerun.
        is_doubtful = any(fall.p is not None for fall in evidence.falls)
        is_first_doubt = bool(self._recorded) and self._recorded[-1] is evidence.last_full
        return evidence.has_record or not (is_doubtful and is_first_doubt)

    def _settle_scales(self, summary: Summary, evidence: Evidence) -> None:
        """Carry the scales forward. Another scale replaces the line's only once it is accepted."""
        accepts = evidence.accepts
        ranges = dict(summary.usual_ranges)
        rescaled = {before.label for before, _ in evidence.rescaled}
        for label in rescaled:
            ranges[label] = self.ranges[label]
        own = summary
        if accepts:
            own = Summary(summary.run, only_directions(summary.ranges, summary.run))
        for measure in own.readings:
            track = self.tracks[measure.key]
            has_grown = "grading" in accepts and has_other_scale(track.measure, measure)
            # Values of 0.9 after 90 fit the old scale, and so are accepted as a drop.
            has_shrunk = "drop" in accepts and has_other_scale(measure, track.measure)
            if "grading" in accepts and measure.label in rescaled:
                has_shrunk = True
            has_shrunk = has_shrunk and not has_other_scale(track.measure, measure)
            if has_shrunk or (has_grown and ("drop" in accepts or not track.open_stops)):
                track.start_again(measure, summary.run)
                ranges[measure.label] = own.usual_ranges[measure.label]
                if measure.key in self.trends:
                    self.trends[measure.key].restart()
        self.ranges = ranges

    def _add_levels(self, summary: Summary, evidence: Evidence) -> None:
        """Add the run to each measure's trend, unless it is an outage."""
        if evidence.coverage.is_outage:
            return
        baseline = evidence.baseline
        is_unpaired = baseline is not None and evidence.coverage.is_fresh
        if baseline and is_unpaired:
            is_unpaired = fair_comparison(baseline, summary, self.settings).is_unpaired
        for measure in summary.readings:
            track = self.tracks[measure.key]
            trend = self.trends.setdefault(measure.key, Trend(self.settings))
            if is_unpaired:
                values = track.sample_of(summary.run)
            else:
                values, _ = track.values_of(summary.run)
            if trend.add(summary, track.measure, values, is_unpaired, track.drop is not None):
                evidence.trend_lengths[measure.key] = len(trend.runs)

    def _must_pass_items(self, run: RunDigest) -> list[str]:
        """The items that must pass: this run's, and those that earlier runs had."""
        names = self.settings.must_pass
        if not names:
            return []
        not_run = as_ids(names).intersection(run.facts.not_run)
        return sorted(self._must_pass.union(not_run, named_items(run, names)), key=natural)

    def _note_reviews(self, run: RunDigest) -> None:
        """Keep the reviews that said fix first, while an item or an action of theirs is open."""
        still_open = {}
        for reviewed, items in self._open_reviews.items():
            unfixed = []
            if not run.review.accepts_all:
                unfixed = [item for item in items if pass_share(run.attempts_at(item)) != 1]
            if unfixed or reviewed.review.open_actions:
                still_open[reviewed] = unfixed
        if run.review.decision == "fix_first":
            still_open[run] = [item for item in run.review.items if item in run.failures]
        self._open_reviews = still_open
