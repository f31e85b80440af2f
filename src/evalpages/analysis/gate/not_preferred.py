"""The reason for a run of preferences: its candidate is not shown to beat the baseline."""

from collections.abc import Iterator

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.analysis.preferences import EVEN, Agreement, Pair, Preferences
from evalpages.analysis.stats.judges import Position
from evalpages.model.review import Cause, Decision


class NotPreferred(Finding, kw_only=True):
    """No side is shown to beat the baseline, or nothing says which side that is."""

    preferences: Preferences
    pair: Pair | None = None
    """The baseline and the candidate, where there are only these two."""
    stated_baseline: str | None = None
    """The setting `baseline`, where it names no side."""


class PositionLean(Finding, kw_only=True):
    """The judge favours the answer in one place, by enough to change the result."""

    position: Position


class JudgeDisagrees(Finding, kw_only=True):
    """Some judges choose as people did too seldom."""

    agreements: list[Agreement]


def findings(entry: Entry, comparison: Comparison | None) -> Iterator[Finding]:
    """Findings about the run's own sides and its judge, whatever earlier runs found."""
    preferences = entry.summary.preferences
    if preferences is None:
        return
    if preferences.baseline is None:
        found = _found("no_baseline_side", "investigate", "suite", preferences)
        found.stated_baseline = entry.line.settings.baseline
        yield found
    elif not leaders(preferences):
        yield _not_better(preferences)
    thresholds = entry.line.settings.thresholds
    position = preferences.position(thresholds)
    if position and preferences.could_lean_decide(thresholds):
        yield PositionLean(
            rule="position_lean",
            reason="not_measured",
            gives="investigate",
            is_the_graders=True,
            position=position,
        )
    disagreeing = preferences.disagreeing(thresholds)
    if disagreeing:
        yield JudgeDisagrees(
            rule="judge_disagrees",
            reason="not_measured",
            gives="investigate",
            is_the_graders=True,
            agreements=disagreeing,
        )


def leaders(preferences: Preferences) -> list[str]:
    """The sides that are shown to beat the baseline, the strongest first.

    Among several, one may do so by luck, so it must also rank clear of the baseline.
    """
    rivals = [pair for pair in preferences.pairs if pair.a == preferences.baseline]
    better = [pair.b for pair in rivals if pair.verdict == "better"]
    if len(preferences.sides) == 2 or not better:
        return better
    standings = {each.name: each for each in preferences.standings}
    best_of_baseline = standings[rivals[0].a].best_rank or 1
    return [name for name in standings if name in better][: best_of_baseline - 1]


def _not_better(preferences: Preferences) -> NotPreferred:
    rivals = [pair for pair in preferences.pairs if pair.a == preferences.baseline]
    if rivals and all(pair.verdict == "worse" for pair in rivals):
        found = _found("candidate_worse", "fix_first", "drop", preferences)
    else:
        found = _found("candidate_not_better", "investigate", "drop", preferences)
    if len(preferences.sides) == 2 and rivals:
        found.pair = rivals[0]
        shares = rivals[0].shares
        found.items = [item for item in preferences.run.ids if shares.get(item, EVEN) < EVEN]
    return found


def _found(rule: str, gives: Decision, cause: Cause, preferences: Preferences) -> NotPreferred:
    return NotPreferred(
        rule=rule, reason="not_preferred", gives=gives, cause=cause, preferences=preferences
    )
