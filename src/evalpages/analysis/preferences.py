"""What a run's judgments show: who beats whom, a ranking, and how far the judge can be trusted."""

from collections import Counter, defaultdict
from functools import cached_property
from statistics import fmean

from msgspec import Struct

from evalpages.analysis.stats import contests, judges
from evalpages.analysis.stats.rates import EPSILON, Rate, share
from evalpages.model.digest import RunDigest
from evalpages.model.preferences import WORTH_TO_B, Judgment
from evalpages.model.settings import Thresholds

EVEN = 0.5
_OVERWHELMING_LEAN = 0.5  # the order decides more items than the answers do


class Pair(Struct):
    """How side `b` did against side `a`. The counts are of judgments, and the rate is of items."""

    a: str
    b: str
    wins: int
    ties: int
    losses: int
    rate: Rate
    shares: dict[str, float]
    """By item, the mean of its judgments."""
    leans: list[float]
    """For each item judged in both orders, what being shown first was worth."""
    first_excess: float
    """How much more often `b` was shown first than second, from -1 to 1."""

    @property
    def verdict(self) -> str:
        """Whether `b` is better than `a`, worse, or unclear."""
        return self.verdict_without(0)

    def turned(self) -> "Pair":
        """The same meetings, as side `a` sees them."""
        own = self.rate
        rate = Rate(own.n, 1 - (own.rate or 0), lo=1 - (own.hi or 0), hi=1 - (own.lo or 0))
        shares = {item: 1 - worth for item, worth in self.shares.items()}
        counts = (self.losses, self.ties, self.wins)
        return Pair(self.b, self.a, *counts, rate, shares, self.leans, -self.first_excess)

    def verdict_without(self, lean: float) -> str:
        """The verdict once a lean towards the first place is taken out."""
        even = EVEN + lean * self.first_excess / 2
        if (self.rate.lo or 0) > even + EPSILON:
            return "better"
        return "worse" if (self.rate.hi or 0) < even - EPSILON else "unclear"


class Standing(Struct):
    """How one side did against all that it met."""

    name: str
    rate: Rate
    strength: float | None = None
    best_rank: int | None = None
    worst_rank: int | None = None


class Agreement(Struct):
    """How often one judge chose as a person did."""

    judge: str
    rate: Rate
    chance: float

    def kappa(self, agreed: float | None) -> float:
        """Cohen's kappa for a share of agreement. Where all chose alike, chance is a coin's."""
        chance = self.chance if self.chance < 1 - EPSILON else EVEN
        return ((agreed or 0) - chance) / (1 - chance)


class Preferences:
    """A run's judgments, summed up. Each part is computed when first asked for."""

    def __init__(self, run: RunDigest) -> None:
        self.run = run
        self.baseline = run.baseline_side
        names = {side for each in run.judgments for side in (each.a, each.b)}
        self.sides = sorted(names, key=lambda side: (side != self.baseline, side))

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every two sides that met. The baseline is always `a`."""
        places = {side: place for place, side in enumerate(self.sides)}
        by_pair = defaultdict(list)
        for judgment in self.run.judgments:
            one, other = sorted((places[judgment.a], places[judgment.b]))
            by_pair[one, other].append(judgment)
        pairs = []
        for one, other in sorted(by_pair):
            pairs.append(self._pair(self.sides[one], self.sides[other], by_pair[one, other]))
        return pairs

    def _pair(self, a: str, b: str, judgments: list[Judgment]) -> Pair:
        counts: Counter[float] = Counter()
        by_item: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        for judgment in judgments:
            worth = WORTH_TO_B[judgment.winner]
            place = {"b": 1, "a": -1, None: 0}[judgment.first]
            if judgment.b != b:
                worth, place = 1 - worth, -place
            counts[worth] += 1
            by_item[judgment.item][place].append(worth)
        shares, leans, excesses = {}, [], []
        for item, by_place in by_item.items():
            shares[item] = fmean(worth for worths in by_place.values() for worth in worths)
            excesses.append(fmean(place for place, worths in by_place.items() for _ in worths))
            if 1 in by_place and -1 in by_place:
                leans.append(fmean(by_place[1]) - fmean(by_place[-1]))
        rate = self._rate(shares)
        return Pair(a, b, counts[1], counts[EVEN], counts[0], rate, shares, leans, fmean(excesses))

    def _rate(self, shares: dict[str, float]) -> Rate:
        groups = self.run.groups_at(self.run.positions[item] for item in shares)
        return contests.win_rate(list(shares.values()), groups)

    @cached_property
    def standings(self) -> list[Standing]:
        """Each side, the strongest first. Ranks need three or more, linked by their meetings."""
        shares: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for judgment in self.run.judgments:
            shares[judgment.a][judgment.item].append(1 - WORTH_TO_B[judgment.winner])
            shares[judgment.b][judgment.item].append(WORTH_TO_B[judgment.winner])
        standings = []
        for side in self.sides:
            means = {item: fmean(worths) for item, worths in shares[side].items()}
            standings.append(Standing(side, self._rate(means)))
        ranks = contests.rank(self._meetings(), len(self.sides)) if len(self.sides) > 2 else None
        for standing, found in zip(standings, ranks or (), strict=False):
            standing.strength, standing.best_rank, standing.worst_rank = found
        return sorted(standings, key=lambda each: (-(each.strength or 0), -(each.rate.rate or 0)))

    def _meetings(self) -> list[contests.Meeting]:
        meetings: list[contests.Meeting] = []
        for pair in self.pairs:
            one, other = self.sides.index(pair.a), self.sides.index(pair.b)
            for item, worth in pair.shares.items():
                group = self.run.groups[self.run.positions[item]] if self.run.groups else None
                meetings.append((group or (item,), one, other, worth))
        return meetings

    def position(self, thresholds: Thresholds) -> judges.Position | None:
        """The lean towards the answer shown first; None if no item was judged in both orders."""
        by_item = [lean for pair in self.pairs for lean in pair.leans]
        return judges.position(by_item, thresholds.position_margin) if by_item else None

    def could_lean_decide(self, thresholds: Thresholds) -> bool:
        """Whether the judge leans, and some pair's verdict might be another if it did not."""
        position = self.position(thresholds)
        if position is None or not position.verdict.startswith("favours"):
            return False
        for pair in self.pairs:
            ends = {pair.verdict_without(lean or 0) for lean in (position.lo, position.hi)}
            is_drowned = pair.verdict == "unclear" and abs(position.lean or 0) >= _OVERWHELMING_LEAN
            if ends != {pair.verdict} or is_drowned:
                return True
        return False

    @cached_property
    def agreements(self) -> list[Agreement]:
        """How often each judge chose as a person did, over the judgments that both made."""
        by_judge: dict[str, dict[str, list[Judgment]]] = defaultdict(lambda: defaultdict(list))
        for judgment in self.run.judgments:
            if judgment.human:
                by_judge[judgment.judge][judgment.item].append(judgment)
        agreements = []
        for judge, by_item in by_judge.items():
            both = [judgment for judgments in by_item.values() for judgment in judgments]
            people = Counter(judgment.human for judgment in both)
            chance = fmean(people[judgment.winner] / len(both) for judgment in both)
            agreed = sum(judgment.winner == judgment.human for judgment in both)
            agreements.append(Agreement(judge, share(agreed, len(both)), chance))
        return agreements

    def disagreeing(self, thresholds: Thresholds) -> list[Agreement]:
        """The judges that surely agree with people too little, by the rule for any judge."""
        enough = [each for each in self.agreements if each.rate.n >= thresholds.judge_labels]
        return [each for each in enough if each.kappa(each.rate.hi) < thresholds.judge_kappa]
