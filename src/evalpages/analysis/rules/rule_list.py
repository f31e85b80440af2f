"""Every rule, and the decision that they give together."""

from evalpages.analysis.evidence import Evidence
from evalpages.analysis.rules import (
    below_target,
    cost_up,
    critical_break,
    critical_item,
    critical_several,
    decayed,
    errors_hide_drop,
    few_groups,
    first_run,
    grading_changed,
    items_dropped,
    judge,
    lasting_drop,
    many_errors,
    must_pass,
    near_target,
    new_failures,
    not_measured,
    nothing_passes,
    open_review,
    possible_drop,
    score_below_target,
    score_missing,
    score_near_target,
    score_possible_drop,
    score_rescaled,
    score_worse,
    slice_worse,
    still_blocked,
    unfinished,
    ungraded,
    unordered,
    worse,
)
from evalpages.analysis.rules.rule import Fired, Rule
from evalpages.model.review import Decision

# The gravest first, since a headline gives the first reason.
RULES: tuple[Rule, ...] = (
    not_measured.NotMeasured(),
    unfinished.Unfinished(),
    worse.Worse(),
    score_worse.ScoreWorse(),
    few_groups.FewGroups(),
    must_pass.MustPass(),
    critical_break.CriticalBreak(),
    nothing_passes.NothingPasses(),
    below_target.BelowTarget(),
    score_below_target.ScoreBelowTarget(),
    decayed.Decayed(),
    still_blocked.StillBlocked(),
    unordered.Unordered(),
    ungraded.Ungraded(),
    grading_changed.GradingChanged(),
    score_missing.ScoreMissing(),
    score_rescaled.ScoreRescaled(),
    near_target.NearTarget(),
    score_near_target.ScoreNearTarget(),
    possible_drop.PossibleDrop(),
    score_possible_drop.ScorePossibleDrop(),
    critical_item.CriticalItem(),
    many_errors.ManyErrors(),
    errors_hide_drop.ErrorsHideDrop(),
    items_dropped.ItemsDropped(),
    new_failures.NewFailures(),
    slice_worse.SliceWorse(),
    cost_up.CostUp(),
    critical_several.CriticalSeveral(),
    first_run.FirstRun(),
    lasting_drop.LastingDrop(),
    open_review.OpenReview(),
    judge.Judge(),
)


def fired_rules(evidence: Evidence) -> list[Fired]:
    """Every rule that fires: those that give fix first, then the rest, in the list's order."""
    found = []
    for rule in RULES:
        fired = rule.check(evidence)
        if fired:
            found.append(fired)
    return sorted(found, key=lambda fired: fired.gives != "fix_first")


def outcome_of_rules(fired: list[Fired]) -> Decision:
    """The gravest decision that any of them gives; ship when none fired."""
    for each in fired:
        if each.gives == "fix_first":
            return "fix_first"
    return "investigate" if fired else "ship"


def is_fix_first(evidence: Evidence) -> bool:
    """Whether the run's decision is fix first. It stops at the first rule that says so."""
    if evidence.run.review.decision:
        return evidence.run.review.decision == "fix_first"
    for rule in RULES:
        fired = rule.check(evidence) if rule.gives == "fix_first" else None
        if fired and fired.gives == "fix_first":
            return True
    return False


def is_barred_as_baseline(evidence: Evidence) -> bool:
    """Whether some rule keeps the run from being a baseline."""
    return any(rule.bars_baseline(evidence) for rule in RULES)
