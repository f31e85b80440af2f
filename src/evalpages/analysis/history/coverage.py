"""How a run's items, grades and errors compare with what its line usually has."""

from collections.abc import Collection
from statistics import fmean

from msgspec import Struct

from evalpages.analysis.history.record import LONGEST, SHORTEST
from evalpages.analysis.scales import sign_of
from evalpages.analysis.slices import named_items
from evalpages.analysis.stats.rates import EPSILON
from evalpages.analysis.stats.shuffles import excess_test, poisson_tail
from evalpages.analysis.summary import Summary
from evalpages.model.attempts import ERRORED, pass_share
from evalpages.model.measures import PASS_RATE, Measure
from evalpages.model.scores import COLUMN_PREFIX, LONE_SCORE
from evalpages.model.settings import SuiteSettings

PARTIAL_SHARE = 0.5  # of the yardstick's items; a run with fewer is a smoke run or a rerun
_FEWEST_RETURNED = 2  # one item that comes back may only have been restored
_UNUSUAL_P, _UNUSUAL_P_AT_FIRST = 0.01, 0.05  # a few runs say little of what is usual
_SUBSETS_KEPT = 20


class Coverage(Struct, kw_only=True):
    """What one run lacks: items, grades or scores, and whether it has unusually many errors.

    It is measured against the yardstick, the latest run that had the suite's items and grades. A
    run must not look better for having left out what would fail.
    """

    yardstick: Summary | None = None
    is_partial: bool = False
    """Whether it has or measured under half of the usual items, as a smoke run does."""
    is_outage: bool = False
    """Whether it has the items, and measured under half of them."""
    is_fresh: bool = False
    """Whether it is as large as the yardstick, with many other items."""
    is_sampled: bool = False
    """Whether it is a fresh sample after another: the line draws other items for each run."""
    is_usual_subset: bool = False
    """Whether these items ran alone before, and a fuller run has come since."""
    absent: list[str] = []
    """The yardstick's items that it lacks, if that matters."""
    is_grave_loss: bool = False
    """Whether they are many or critical, or their absence flatters a measure by its margin."""
    ungraded: list[str] = []
    """Items that had a grade and are now unscored, if they are many or critical."""
    missing_scores: dict[str, list[str]] = {}
    """By score, the measured items that lost it, if they are many."""
    has_many_errors: bool = False
    usual_error_share: float | None = None
    crashed: list[str] = []
    """Items that the system errored on, if errors are unusually many."""
    crashed_twice: list[str] = []
    """Items that it errored on here, and in the last run that had them."""


class UsualItems(Struct):
    """What a line's runs so far have covered. Its parts are replaced, and never changed."""

    yardstick: Summary | None = None
    fullest: Summary | None = None
    """The first yardstick of the greatest size since one was accepted. Small losses add up."""
    size: int = 0
    """The suite's size, which the last full run shows even if it crashed throughout."""
    was_fresh: bool = False
    subsets: dict[frozenset[str], bool] = {}
    """The item sets that lacked much of the suite, and whether a fuller run has come since."""
    errors: tuple[tuple[int, int], ...] = ()
    """The errored attempts, and all attempts, of the latest runs."""
    crashed: frozenset[str] = frozenset()

    def coverage(self, summary: Summary, known: Collection[str], rules: SuiteSettings) -> Coverage:
        """The run's coverage, by what is usual. `known` are the items that have a record."""
        run, measured = summary.run, summary.measured
        found = Coverage(yardstick=self.yardstick)
        self._count_errors(found, summary, rules)
        found.is_partial = len(run.ids) < PARTIAL_SHARE * self.size
        found.is_outage = not measured.count
        yardstick = self.yardstick
        if yardstick is None:
            return found
        fullest = self.fullest or yardstick
        thresholds = rules.thresholds
        absent, unscored, errored = [], [], []
        for item in yardstick.measured.missed_by(measured):
            attempts = run.attempts_at(item)
            if not attempts:
                absent.append(item)
            elif ERRORED in attempts:
                errored.append(item)
            else:
                unscored.append(item)
        expected = yardstick.measured.count
        found.is_partial |= measured.count < PARTIAL_SHARE * expected
        found.is_outage |= len(errored) + len(unscored) > PARTIAL_SHARE * expected
        if not found.is_outage:
            found.crashed = sorted(_crashed(summary)) if found.has_many_errors else []
            found.crashed_twice = sorted(self._crashed_again(summary, found.usual_error_share or 0))
        found.is_fresh = measured.is_fresh_after(yardstick.measured)
        found.is_sampled = (found.is_fresh and self.was_fresh) or _is_redrawn(
            yardstick, summary, known
        )
        critical = set(named_items(yardstick.run, rules.critical)) - set(rules.accepted_failures)
        if absent and not found.is_sampled:
            found.is_usual_subset = self.subsets.get(frozenset(run.ids), False)
        if absent and not (found.is_sampled or found.is_usual_subset):
            _weigh_absent(found, yardstick, summary, absent, critical, rules)
            has_shrunk = len(run.ids) < (1 - thresholds.dropped_share) * len(fullest.run.ids)
            if has_shrunk and not (found.is_grave_loss or found.is_fresh):
                found.absent = [item for item in fullest.run.ids if item not in run.positions]
                found.is_grave_loss, found.yardstick = True, fullest
        unscored += _left_with_only_scores(found, yardstick, summary, rules)
        are_many = len(unscored) > thresholds.unscored_share * expected + EPSILON
        if (are_many and len(unscored) >= thresholds.unscored_count) or critical & set(unscored):
            found.ungraded = unscored
        for measure in yardstick.gated_scores:
            lacking = _lacking(measure, found, yardstick, summary, thresholds.dropped_share)
            if not lacking and not found.is_fresh:
                lacking = _lacking(measure, found, fullest, summary, thresholds.dropped_share)
            if lacking:
                found.missing_scores[measure.label] = lacking
        return found

    def learn(self, summary: Summary, found: Coverage, is_accepted: bool) -> None:
        """Make the run the yardstick, unless it lost something that nobody has accepted."""
        run = summary.run
        still_crashed = {item for item in self.crashed if item not in run.positions}
        self.crashed = frozenset(still_crashed | _crashed(summary))
        if found.is_outage:
            self.size = max(self.size, len(run.ids))
            return
        success = summary.success
        if found.is_usual_subset or not found.is_partial:
            self.errors = (*self.errors, (success.errored, success.attempts))[-LONGEST:]
        is_subset = found.is_usual_subset or found.is_partial
        is_subset = is_subset or (found.is_grave_loss and not found.is_fresh)
        if is_subset and not is_accepted:
            others = dict(list(self.subsets.items())[-_SUBSETS_KEPT:])
            self.subsets = others | {frozenset(run.ids): found.is_usual_subset}
            return
        self.size = len(run.ids)
        self.subsets = {items: len(items) < self.size for items in self.subsets}
        lost_grades = found.ungraded or found.missing_scores or found.has_many_errors
        if is_accepted or self.yardstick is None or not lost_grades:
            self.yardstick = summary
            self.was_fresh = found.is_fresh
            is_new_suite = is_accepted or found.is_fresh
            if is_new_suite or self.fullest is None or self.size > len(self.fullest.run.ids):
                self.fullest = summary

    def _crashed_again(self, summary: Summary, usual_share: float) -> set[str]:
        """The items that crashed here, and in the last run that had them.

        There are none if the line's usual timeouts would often strike so many items twice.
        """
        again = _crashed(summary) & self.crashed
        expected = len(summary.run.ids) * usual_share**2
        return again if poisson_tail(len(again), expected) < _UNUSUAL_P else set()

    def _count_errors(self, found: Coverage, summary: Summary, rules: SuiteSettings) -> None:
        """Note in `found` the usual share of errors, and whether this run has too many."""
        errored, attempts = summary.success.errored, summary.success.attempts
        earlier_errors = sum(errors for errors, _ in self.errors)
        earlier_attempts = sum(size for _, size in self.errors)
        if earlier_attempts:
            found.usual_error_share = earlier_errors / earlier_attempts
        thresholds = rules.thresholds
        if not errored or errored < thresholds.error_count:
            return
        if errored / attempts < thresholds.error_share - EPSILON:
            return
        # No line is allowed to get used to losing so much.
        lower_share = min(errored / attempts, found.usual_error_share or 0)
        is_too_many = lower_share > thresholds.dropped_share + EPSILON
        limit = _UNUSUAL_P if len(self.errors) >= SHORTEST else _UNUSUAL_P_AT_FIRST
        is_unusual = excess_test(errored, attempts, earlier_errors, earlier_attempts) < limit
        found.has_many_errors = is_too_many or is_unusual or not earlier_attempts


def _crashed(summary: Summary) -> set[str]:
    """The items that were not measured for an error of the system, and not of its grader."""
    return set(filter(summary.run.has_crashed_on, summary.measured.exceptions))


def _is_redrawn(yardstick: Summary, summary: Summary, known: Collection[str]) -> bool:
    """Whether it is another draw from a small pool: as large, with earlier items back."""
    before, run = yardstick.run, summary.run
    if len(run.ids) != len(before.ids) or run.ids == before.ids:
        return False
    others = run.positions.keys() - before.positions.keys()
    returned = sum(item in known for item in others)
    return returned >= _FEWEST_RETURNED and 2 * returned >= len(others)


def _weigh_absent(
    found: Coverage,
    yardstick: Summary,
    summary: Summary,
    absent: list[str],
    critical: set[str],
    rules: SuiteSettings,
) -> None:
    """Note in `found` whether the absent items matter, and whether gravely."""
    are_many = len(absent) > rules.thresholds.dropped_share * yardstick.measured.count + EPSILON
    found.is_grave_loss = are_many or not critical.isdisjoint(absent)
    is_flattering = False
    for measure in yardstick.readings:
        values = yardstick.run.item_values(measure.name)
        kept = [value for item, value in values.items() if item in summary.run.positions]
        if not kept:
            found.is_grave_loss = True
            continue
        lift = sign_of(measure) * (fmean(kept) - fmean(values.values())) + EPSILON
        is_flattering |= lift >= rules.thresholds.dropped_lift * measure.width
        found.is_grave_loss |= lift >= max(yardstick.margin_of(measure, rules), 2 * EPSILON)
    if found.is_grave_loss or is_flattering:
        found.absent = absent


def _lacking(
    measure: Measure, found: Coverage, yardstick: Summary, summary: Summary, most_share: float
) -> list[str]:
    """The measured items without the measure, if over `most_share` of them have lost it."""
    has = summary.run.item_values(measure.name)
    measured = summary.measured
    if len(has) >= measured.count:
        return []
    had = yardstick.run.item_values(measure.name)
    lacking = [item for item in had if item in measured and item not in has]
    if len(lacking) > most_share * len(had) + EPSILON:
        return lacking
    lost_share = len(had) / yardstick.measured.count - len(has) / measured.count
    if found.is_fresh and lost_share > most_share + EPSILON:
        return [item for item in measured.items() if item not in has]
    return []


def _left_with_only_scores(
    found: Coverage, yardstick: Summary, summary: Summary, rules: SuiteSettings
) -> list[str]:
    """Items that lost their grade. Their other scores must not excuse that."""
    run = summary.run
    if not run.score_columns or not summary.success.unscored:
        return []
    grades = yardstick.run.pass_shares()
    suspects = list(grades)
    if found.is_fresh and grades:
        most_share = rules.thresholds.dropped_share
        suspects = _lacking(PASS_RATE, found, yardstick, summary, most_share) or suspects
    # A lone score gave the grade while it was 0 or 1, and verdict columns while they agreed.
    stand_for_it = [COLUMN_PREFIX + LONE_SCORE]
    if any(notice.kind == "verdicts_differ" for notice in run.facts.typed_notices):
        for measure in summary.gated_scores:
            if yardstick.run.item_values(measure.name) == grades:
                stand_for_it.append(measure.name)
    items = []
    for item in suspects:
        is_unscored = item in summary.measured and pass_share(run.attempts_at(item)) is None
        if is_unscored and all(run.value_at(column, item) is None for column in stand_for_it):
            items.append(item)
    return items
