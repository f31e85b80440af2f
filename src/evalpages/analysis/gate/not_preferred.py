"""The reason for a run of preferences: its candidate is not shown to beat the baseline."""

from collections.abc import Iterator

from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.gate.findings import Finding
from evalpages.analysis.history.line import Entry
from evalpages.analysis.preferences import EVEN, Pair, Preferences
from evalpages.model.review import Cause, Decision


class NotPreferred(Finding, kw_only=True):
    """What keeps a run of preferences from shipping."""

    pair: Pair | None = None
    """The baseline and the candidate, where there are only these two."""


def findings(entry: Entry, comparison: Comparison | None) -> Iterator[Finding]:
    """The run is judged by its own two sides, whatever earlier runs found."""
    preferences = entry.summary.preferences
    if preferences is None:
        return
    if preferences.baseline is None:
        yield _found("no_baseline_side", "investigate", "suite")
    elif not leaders(preferences):
        yield _not_better(preferences)
    thresholds = entry.line.settings.thresholds
    doubts = {
        "position_lean": preferences.could_lean_decide(thresholds),
        "judge_disagrees": bool(preferences.disagreeing(thresholds)),
    }
    for rule, is_found in doubts.items():
        if is_found:
            yield NotPreferred(
                rule=rule, reason="not_measured", gives="investigate", is_the_graders=True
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
        found = _found("candidate_worse", "fix_first", "drop")
    else:
        found = _found("candidate_not_better", "investigate", "drop")
    if len(preferences.sides) == 2 and rivals:
        found.pair = rivals[0]
        shares = rivals[0].shares
        found.items = [item for item in preferences.run.ids if shares.get(item, EVEN) < EVEN]
    return found


def _found(rule: str, gives: Decision, cause: Cause) -> NotPreferred:
    return NotPreferred(rule=rule, reason="not_preferred", gives=gives, cause=cause)
