"""A run's preferences as scores, so that a win rate has a trend and a column like any other."""

from statistics import fmean

from evalpages.model.preferences import WIN_RATE_PREFIX, WORTH_TO_B, baseline_among, choices
from evalpages.model.run import Run, ScoreSettings
from evalpages.model.settings import SuiteSettings


def baseline_side(run: Run, suite: SuiteSettings) -> str | None:
    """The side that the run's others must beat, if that is known."""
    preferences = [(result.id, result.preference) for result in run.results if result.preference]
    return baseline_among(preferences, suite.baseline)


def score_preferences(run: Run, suite: SuiteSettings) -> None:
    """Give each judged attempt its sides' shares of the win. Of two, the baseline's is implied."""
    judged = [(result, result.preference) for result in run.results if result.preference]
    if not judged:
        return
    sides = {side for _, preference in judged for side in (preference.a, preference.b)}
    if len(sides) == 2:
        sides.discard(baseline_side(run, suite) or min(sides))
    for result, preference in judged:
        # A run that was graded before may have had another baseline.
        result.scores = {
            name: value
            for name, value in result.scores.items()
            if not name.startswith(WIN_RATE_PREFIX)
        }
        winners = choices(preference).values()
        if not winners:
            continue
        worth = fmean(WORTH_TO_B[winner] for winner in winners)
        for side, share in ((preference.a, 1 - worth), (preference.b, worth)):
            if side in sides:
                result.scores[WIN_RATE_PREFIX + side] = share
    # A side is judged against its rival, and not against earlier runs, whose rivals may differ.
    for side in sorted(sides):
        scale = ScoreSettings(min=0.0, max=1.0, better="higher", gate=False)
        run.scores = run.scores | {WIN_RATE_PREFIX + side: scale}
