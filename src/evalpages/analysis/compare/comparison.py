"""Two runs, item by item. site_template/js/comparison.js is its twin in the browser."""

from collections.abc import Iterable
from functools import cached_property
from statistics import fmean

from msgspec import convert

from evalpages.analysis.compare.change import (
    Change,
    SliceChange,
    adjust_together,
    paired_test_of,
    slice_changes,
)
from evalpages.analysis.compare.set_up import Difference, differences
from evalpages.analysis.scales import Ranges, sign_of, widened
from evalpages.analysis.stats.paired import (
    Paired,
    Sensitivity,
    sensitivity,
    unpaired_test,
)
from evalpages.analysis.stats.rates import pass_rate
from evalpages.analysis.stats.ratio import Ratio, ratio_test
from evalpages.analysis.summary import Summary
from evalpages.analysis.tallies import shares_with_errors_as_fails
from evalpages.model import measures
from evalpages.model.attempts import item_outcome, pass_share
from evalpages.model.digest import RunDigest
from evalpages.model.measures import COST, TOKEN_FIELDS, Measure, cost_of
from evalpages.model.scores import ScoreMeasure
from evalpages.model.settings import Price, SuiteSettings

LEAST_SHARED = 0.2  # of a sample's items; a paired test on fewer would miss most drops
_RATE_DIGITS = 12  # drops the error of a subtraction, so that a perfect rate stays 1


class Comparison:
    """Two runs side by side: the later `head` against an earlier `base`.

    Items are paired by id. It says which broke, were fixed, added or edited, and tests each
    measure's change: `test` for the pass rate, `scores` and `ratios` for the rest. It knows only
    these two runs, whereas the gate goes by each item's record, so the two can differ. Make one
    with `fair_comparison`, which sees when the runs are different samples. Each part is computed
    when first asked for.
    """

    def __init__(
        self,
        base: RunDigest,
        head: RunDigest,
        settings: SuiteSettings,
        *,
        is_unpaired: bool = False,
        ranges: Ranges | None = None,
    ) -> None:
        self.base = base
        self.head = head
        self.settings = settings
        self.is_unpaired = is_unpaired
        """The runs are different samples, so their rates are tested and not their items."""
        self._ranges = ranges or {}
        self._same_answers: dict[str, bool] = {}
        self._item_changes: dict[str, list[float | None]] = {}
        self.amounts = measures.amounts_of(head.facts)
        self.margin = measures.PASS_RATE.margin_in(settings)

    def has_same_answer(self, item: str) -> bool:
        """Whether both runs record the same answer and trace. Kept, as each score asks again."""
        if item not in self._same_answers:
            self._same_answers[item] = self.head.repeats_answer(self.base, item)
        return self._same_answers[item]

    def test_of(self, measure: Measure) -> Paired | Ratio:
        """The test of whether any measure changed, of the kind that the measure names."""
        if measure is measures.PASS_RATE or isinstance(measure, ScoreMeasure):
            change = self.change_of(measure)
            return change.test if change else Paired(0)
        if measure.test == "paired":
            margin = measure.margin_in(self.settings)
            return self.test_changes(measure, margin, self.item_changes(measure))
        return self.ratios[measure.name]

    def change_of(self, measure: Measure) -> Change | None:
        """The change in the pass rate or a score; None if the runs share no value of it."""
        if measure is not measures.PASS_RATE:
            return self.scores.get(measure.label)
        return Change(measure, self.test, self.margin) if self.test.n else None

    def ungrouped_test(self, measure: Measure) -> Paired:
        """The test of the pass rate or a score, had the items no groups."""
        change = self.change_of(measure)
        if change is None or self.is_unpaired or not self.head.groups:
            return change.test if change else Paired(0)
        changes = self.item_changes(measure)
        return self.test_changes(change.measure, change.margin, changes, with_groups=False)

    @cached_property
    def scores(self) -> dict[str, Change]:
        """The change in each of the head's scores that the base has too, by its name."""
        if not self.head.score_columns:
            return {}
        # The base comes last, since the head may be what makes its lone 0s and 1s a score.
        ranges = widened(widened(widened(self._ranges, self.base), self.head), self.base)
        before = Summary(self.base, ranges)
        after = Summary(self.head, ranges)
        changes = {}
        for measure in after.scores:
            margin = before.margin_of(measure, self.settings)
            if self.is_unpaired:
                means = before.sample_mean(measure), after.sample_mean(measure)
                test = unpaired_test(*means, margin, measure.higher_is_better)
            else:
                test = self.test_changes(measure, margin, self.item_changes(measure))
            if test.n:
                changes[measure.label] = Change(measure, test, margin)
        adjust_together(list(changes.values()))
        return changes

    @property
    def gated_scores(self) -> list[Change]:
        """The changes that the rules watch and know the direction of, the surest loss first."""
        gated = [change for change in self.scores.values() if change.measure.is_gated]
        gated = [change for change in gated if change.measure.has_direction]
        return sorted(gated, key=lambda change: -change.least_loss / change.measure.width)

    @property
    def gated(self) -> list[Change]:
        """The pass rate's change, if both runs have one, and then `gated_scores`."""
        rate = self.change_of(measures.PASS_RATE)
        return [rate, *self.gated_scores] if rate else self.gated_scores

    @cached_property
    def rates(self) -> tuple[float, float]:
        """The pass rate before and now, over the items that the paired test used."""
        before, after = [], []
        for attempts, change in zip(self.head.attempts, self._changes, strict=True):
            if change is not None:
                share = pass_share(attempts) or 0
                before.append(round(share - change, _RATE_DIGITS))
                after.append(share)
        return fmean(before), fmean(after)

    def means(self, measure: Measure) -> tuple[float, float]:
        """A compared measure's mean before and now, over the items that the test used."""
        before, after = self._base_values(measure), self.head.values(measure.name)
        if self.is_unpaired:
            return fmean(self.base.known_values(measure.name)), fmean(_known(after))
        shared_before, shared_after = [], []
        for old, new in zip(before, after, strict=True):
            if old is not None and new is not None:
                shared_before.append(old)
                shared_after.append(new)
        return fmean(shared_before), fmean(shared_after)

    def values_at(self, measure: Measure, item: str) -> tuple[float, float]:
        """The value before and now of an item that has both."""
        before = self.base.value_at(measure.name, item)
        after = self.head.value_at(measure.name, item)
        assert before is not None and after is not None
        return before, after

    def falls(self, measure: Measure) -> list[str]:
        """The items whose value got worse, the largest fall first."""
        sign = sign_of(measure)
        changes = zip(self.head.ids, self.item_changes(measure), strict=True)
        losses = {item: abs(change) for item, change in changes if change and change * sign < 0}
        return sorted(losses, key=losses.__getitem__, reverse=True)

    def test_changes(
        self, measure: Measure, margin: float, changes: list[float | None], with_groups: bool = True
    ) -> Paired:
        """The paired test of a change for each of the head's items, where None is left out."""
        groups = self.head.groups_with(changes) if with_groups else []
        return paired_test_of(measure, margin, _known(changes), measure.higher_is_better, groups)

    @cached_property
    def test(self) -> Paired:
        """The test of whether the pass rate changed."""
        if self.is_unpaired:
            before = Summary(self.base).success.as_rate()
            after = Summary(self.head).success.as_rate()
            return unpaired_test(before, after, self.margin)
        return self.test_changes(measures.PASS_RATE, self.margin, self._changes)

    @cached_property
    def ratios(self) -> dict[str, Ratio]:
        """The test of whether each amount changed, by its name."""
        ratios = {}
        for measure in self.amounts:
            ratios[measure.name] = self._ratio_test(measure)
        return ratios

    @cached_property
    def test_with_errors_as_fails(self) -> Paired:
        """The pass rate's test, had every error but the grader's been a failure."""
        before = shares_with_errors_as_fails(self.base)
        after = shares_with_errors_as_fails(self.head)
        if self.is_unpaired:
            return unpaired_test(pass_rate(before.values()), pass_rate(after.values()), self.margin)
        for item in self.corrected:
            del after[item]
        changes = _subtract(map(before.get, self.head.ids), map(after.get, self.head.ids))
        return self.test_changes(measures.PASS_RATE, self.margin, changes)

    @cached_property
    def sensitivity(self) -> Sensitivity:
        """How small a drop in the pass rate these items could show."""
        return sensitivity(self.test.n, self.test.noise or 0.0, self.margin)

    @cached_property
    def broke(self) -> list[str]:
        """Items that pass less often than before."""
        return [item for item, change in self._moved.items() if change < 0]

    @cached_property
    def fixed(self) -> list[str]:
        """Items that pass more often than before."""
        return [item for item, change in self._moved.items() if change > 0]

    @cached_property
    def still_failing(self) -> list[str]:
        """Items that fail as often as before."""
        positions = self.head.positions
        return [item for item in self.head.failures if self._changes[positions[item]] == 0]

    @cached_property
    def added(self) -> list[str]:
        """Items that only the head has."""
        return [item for item in self.head.ids if item not in self.base.positions]

    @cached_property
    def dropped(self) -> list[str]:
        """Items that only the base has."""
        return [item for item in self.base.ids if item not in self.head.positions]

    @cached_property
    def ungraded(self) -> list[str]:
        """Items in both runs that are errored or unscored in one, and so left out of the test."""
        items = []
        for item, change in zip(self.head.ids, self._changes, strict=True):
            if change is None and item in self.base.positions and item not in self.corrected:
                outcomes = {item_outcome(run.attempts_at(item)) for run in (self.base, self.head)}
                if outcomes != {"scored"}:
                    items.append(item)
        return items

    @cached_property
    def corrected(self) -> list[str]:
        """Items that differ while only one run has them corrected, and so are left out of the test.

        A new answer that a person failed stays in.
        """
        base, head = self.base, self.head
        failed = set(head.failed_by_people)
        items = []
        for item in base.overruled.keys() ^ head.overruled.keys():
            shares = {pass_share(run.attempts_at(item)) for run in (base, head)}
            is_new_failure = item in failed and not self.has_same_answer(item)
            if len(shares) > 1 and None not in shares and not is_new_failure:
                items.append(item)
        return sorted(items, key=head.positions.__getitem__)

    @cached_property
    def edited(self) -> list[str]:
        """Shared items whose question, golden answer or pass condition changed."""
        return [item for item, is_edited in self._redefined.items() if is_edited]

    @property
    def has_other_template(self) -> bool:
        """Whether the same questions came inside another prompt."""
        return not all(self._redefined.values())

    @cached_property
    def _redefined(self) -> dict[str, bool]:
        """The items with another text, and whether more changed than what all inputs share."""
        base, head = self.base, self.head
        if base.ids == head.ids and base.definitions == head.definitions:
            return {}
        items = {}
        for position, item in enumerate(head.ids):
            if item not in base.positions:
                continue
            earlier = base.positions[item]
            before, after = base.definition(earlier), head.definition(position)
            if _differ(before, after):
                question = head.question(position)
                is_same_question = bool(question) and question == base.question(earlier)
                items[item] = not is_same_question or _differ(before[1:], after[1:])
        return items

    @property
    def changed_and_edited(self) -> int:
        """How many of the fixes and breaks are of edited items."""
        return len(self._moved.keys() & self.edited)

    @cached_property
    def slices(self) -> list[SliceChange]:
        """The change in each slice that holds some of the compared items, but not all."""
        if self.is_unpaired:
            return []
        fewest = self.settings.thresholds.slice_items
        return slice_changes(self.head, self._changes, self.margin, fewest)

    @property
    def differences(self) -> list[Difference]:
        """What changed in the set-up."""
        found = differences(self.base, self.head)
        if self.has_other_template:
            found.append(Difference("prompt around each input", "one text", "another text"))
        return found

    @cached_property
    def _changes(self) -> list[float | None]:
        return self.item_changes(measures.PASS_RATE)

    @cached_property
    def _moved(self) -> dict[str, float]:
        """The items whose pass rate changed, and by how much."""
        moved = {}
        for item, change in zip(self.head.ids, self._changes, strict=True):
            if change:
                moved[item] = change
        return moved

    def _base_values(self, measure: Measure) -> list[float | None]:
        """The base's values, lined up with the head's items."""
        values = self.base.values(measure.name)
        if self.base.ids != self.head.ids:
            by_item = dict(zip(self.base.ids, values, strict=True))
            values = list(map(by_item.get, self.head.ids))
        return values

    def item_changes(self, measure: Measure) -> list[float | None]:
        """For each of the head's items, its value now minus before; None if a side lacks one."""
        name = measure.name
        if name not in self._item_changes:
            self._item_changes[name] = _subtract(self._base_values(measure), self.head.values(name))
            if name == measures.PASS_RATE.name:
                for item in self.corrected:
                    self._item_changes[name][self.head.positions[item]] = None
        return self._item_changes[name].copy()

    def _ratio_test(self, measure: Measure) -> Ratio:
        before, after = self._base_values(measure), self.head.values(measure.name)
        _make_alike(measure.name, before, after, self.base, self.head)
        margin = measure.margin_in(self.settings)
        ratio = ratio_test(before, after, margin, higher_is_better=measure.higher_is_better)
        ratio.missing -= len(self.added)  # they have no earlier value, but are not shared either
        return ratio


def compare_runs(
    base: RunDigest, head: RunDigest, settings: SuiteSettings, ranges: Ranges
) -> Comparison:
    """The comparison of any two runs, as the gate would make it. Two suites are always paired."""
    if base.suite != head.suite:
        return Comparison(base, head, settings, ranges=ranges)
    return fair_comparison(Summary(base, ranges), Summary(head, ranges), settings)


def fair_comparison(base: Summary, head: Summary, settings: SuiteSettings) -> Comparison:
    """The comparison of two runs: item by item, or by their means if the head is another sample."""
    paired = Comparison(base.run, head.run, settings, ranges=head.ranges)
    if not head.measured.is_fresh_after(base.measured):
        return paired
    unpaired = Comparison(base.run, head.run, settings, is_unpaired=True, ranges=head.ranges)
    if base.measured.shared_with(head.measured) < LEAST_SHARED * base.measured.count:
        return unpaired
    # Giving the failing items new ids would hide any drop from the paired test.
    is_far_worse = any(change.is_beyond_margin for change in unpaired.gated)
    is_seen = any(change.test.verdict == "worse" for change in paired.gated)
    return unpaired if is_far_worse and not is_seen else paired


def _known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def _subtract(before: Iterable[float | None], after: Iterable[float | None]) -> list[float | None]:
    pairs = zip(before, after, strict=True)
    return [None if old is None or new is None else new - old for old, new in pairs]


def _differ(before: list[int], after: list[int]) -> bool:
    """Whether a text that both runs recorded has another checksum now."""
    return any(old and new and old != new for old, new in zip(before, after, strict=True))


def _make_alike(
    name: str,
    before: list[float | None],
    after: list[float | None],
    base: RunDigest,
    head: RunDigest,
) -> None:
    """Change both lists, of the head's items, so that no estimate faces a recorded value.

    A list price can be twice what a team pays, and a bare 1830 can be seconds or milliseconds. So a
    change in how a number was obtained must not read as a change in the number.
    """
    doubtful = {}
    for run in (base, head):
        doubtful[run] = {run.ids[position] for position in run.doubtful(name)}
    if not any(doubtful.values()):
        return
    for position, item in enumerate(head.ids):
        if before[position] is None or after[position] is None:
            continue
        was_doubtful = item in doubtful[base]
        if was_doubtful != (item in doubtful[head]):
            pair = _alike_values(name, item, base, head, was_doubtful)
            before[position], after[position] = pair


def _alike_values(
    name: str, item: str, base: RunDigest, head: RunDigest, base_is_doubtful: bool
) -> tuple[float | None, float | None]:
    """An item's values before and now, where just one is an estimate or lacks a unit.

    Costs of one model are both taken from their tokens at one price. Anything else is left out.
    """
    prices = base.facts.token_prices if base_is_doubtful else head.facts.token_prices
    if name != COST.name or not prices or base.facts.model != head.facts.model:
        return None, None
    price = convert(prices, Price)
    return _by_tokens(base, item, price), _by_tokens(head, item, price)


def _by_tokens(run: RunDigest, item: str, price: Price) -> float | None:
    tokens = []
    for column in TOKEN_FIELDS:
        if column in run.columns:
            tokens.append(run.value_at(column, item) or 0)
        else:
            tokens.append(0)
    if not any(tokens):
        return None
    return cost_of(price, *tokens)
