"""A score is just short of its target."""

from evalpages.analysis.rules.short_of_target import ShortOfTarget


class ScoreNearTarget(ShortOfTarget):
    """The mean is on the wrong side of the target, but its interval reaches it."""

    name = "score_near_target"
    gives = "investigate"
    task = "Review the items that keep the score from its target"
    is_beyond_doubt = False
