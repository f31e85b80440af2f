"""A score is clearly short of its target."""

from evalpages.analysis.rules.short_of_target import ShortOfTarget


class ScoreBelowTarget(ShortOfTarget):
    """The whole interval lies on the wrong side of the target."""

    name = "score_below_target"
    gives = "fix_first"
    task = "Bring the score to its target"
    is_beyond_doubt = True
