"""A run's preferences in words."""

from evalpages.analysis.gate.not_preferred import (
    JudgeDisagrees,
    NotPreferred,
    PositionLean,
    leaders,
)
from evalpages.analysis.history.line import Entry
from evalpages.analysis.preferences import Agreement, Pair, Preferences, Standing
from evalpages.analysis.stats.judges import Position
from evalpages.analysis.stats.rates import Rate
from evalpages.model.number_formats import count, interval, percent
from evalpages.outputs.wording.phrases import Quote, listed

_VERDICTS = {
    "better": "is better than",
    "worse": "is worse than",
    "unclear": "is not shown to be better or worse than",
}
_LISTED_SIDES = 20  # the JSON and the page have them all


def rate_text(rate: Rate) -> str:
    """A rate with its interval, such as "66.4% (53.1 to 77.6%)"."""
    return f"{percent(rate.rate)} ({interval(rate.lo, rate.hi)})"


def tally(pair: Pair) -> str:
    """A pair's counts, such as "40 wins, 1 tie and 20 losses"."""
    losses = "1 loss" if pair.losses == 1 else f"{pair.losses:,} losses"
    return f"{count(pair.wins, 'win')}, {count(pair.ties, 'tie')} and {losses}"


def rank_text(standing: Standing) -> str:
    """A side's rank, such as "1" or "2 to 3"; empty where there is no ranking."""
    if standing.best_rank == standing.worst_rank:
        return str(standing.best_rank or "")
    return f"{standing.best_rank} to {standing.worst_rank}"


def result(preferences: Preferences, quote: Quote = str) -> str:
    """Who won, in a sentence or two."""
    if len(preferences.sides) == 2:
        [pair] = preferences.pairs
        return (
            f"{quote(pair.b)} {_VERDICTS[pair.verdict]} {quote(pair.a)}: {tally(pair)}, "
            f"a win rate of {percent(pair.rate.rate)}."
        )
    top = preferences.standings[0]
    sides = f"{len(preferences.sides):,} sides"
    if top.best_rank is None:
        return f"The {sides} cannot be ranked, since some never met the rest."
    if top.worst_rank == 1:
        ranking = f"{quote(top.name)} is the best of {sides}."
    else:
        ranking = f"{quote(top.name)} leads {sides}, but is not shown to be the best."
    better = leaders(preferences)
    if better and preferences.baseline:
        ranking += f" Better than {quote(preferences.baseline)}: {listed(better, quote)}."
    return ranking


def brief(preferences: Preferences, quote: Quote = str) -> str:
    """Who won, in a few words for a badge or a table's cell."""
    if len(preferences.sides) == 2:
        [pair] = preferences.pairs
        return f"{quote(pair.b)} wins {percent(pair.rate.rate)}"
    top = preferences.standings[0]
    sides = f"{len(preferences.sides):,} sides"
    return f"{quote(top.name)} leads {sides}" if top.best_rank else sides


def not_preferred(finding: NotPreferred, quote: Quote = str) -> str:
    """Who won, and why that is not enough to ship."""
    baseline = finding.preferences.baseline
    found = result(finding.preferences, quote)
    if finding.pair:
        return found
    if finding.stated_baseline:
        stated = quote(finding.stated_baseline)
        return f"{found} The baseline in the settings, {stated}, is not a side."
    if baseline is None:
        return f"{found} Nothing says which side is the baseline."
    if finding.gives == "fix_first":
        return f"{found} The baseline, {quote(baseline)}, beats every side that it met."
    return f"{found} No side is shown to beat the baseline, {quote(baseline)}."


def position_lean(finding: PositionLean, quote: Quote = str) -> str:
    """Which place the judge favours."""
    return _position(finding.position, could_decide=True)


def judge_disagrees(finding: JudgeDisagrees, quote: Quote = str) -> str:
    """How seldom each of the judges chose as a person did."""
    sentences = [_agreement(each, quote) for each in finding.agreements]
    return " ".join([*sentences, "That is too seldom."])


def lines(entry: Entry, quote: Quote = str) -> list[str]:
    """The win rates and the judge's checks, a line each. Empty for a run without preferences."""
    preferences = entry.summary.preferences
    if preferences is None:
        return []
    found = []
    if len(preferences.sides) == 2:
        [pair] = preferences.pairs
        found.append(
            f"Win rate of {quote(pair.b)} against {quote(pair.a)}: {rate_text(pair.rate)} over "
            f"{count(pair.rate.n, 'item')}, from {tally(pair)}"
        )
    else:
        for each in preferences.standings[:_LISTED_SIDES]:
            rank = f"rank {rank_text(each)}, " if each.best_rank else ""
            found.append(f"Side {quote(each.name)}: {rank}win rate {rate_text(each.rate)}")
    for check, text, _ in checks(entry, quote):
        found.append(f"Judge, {check.lower()}: {text}")
    return found


def checks(entry: Entry, quote: Quote = str) -> list[tuple[str, str, bool]]:
    """Each check of the judge that the run has the data for: its name, words, and if it warns."""
    preferences, thresholds = entry.summary.preferences, entry.line.settings.thresholds
    assert preferences
    found = []
    position = preferences.position(thresholds)
    if position:
        could_decide = preferences.could_lean_decide(thresholds)
        found.append(("Position", _position(position, could_decide), could_decide))
    for each in preferences.agreements:
        is_fault = each in preferences.disagreeing(thresholds)
        found.append(("Agreement with people", _agreement(each, quote), is_fault))
    return found


def _position(position: Position, could_decide: bool) -> str:
    steady = (
        f"It chose alike in both orders for {percent(position.consistency)} of "
        f"{count(position.n, 'pair')}."
    )
    if not position.verdict.startswith("favours"):
        return f"The judge is not shown to favour the first or the second answer. {steady}"
    lean = f"The judge favours the answer shown {position.verdict.removeprefix('favours_')}"
    if could_decide:
        return f"{lean}, by enough to change the result. {steady}"
    return f"{lean}, but that does not change the result. {steady}"


def _agreement(agreement: Agreement, quote: Quote) -> str:
    judge = quote(agreement.judge) if agreement.judge else "The judge"
    rate = agreement.rate
    return f"{judge} chose as a person did in {rate_text(rate)} of {count(rate.n, 'judgment')}."
