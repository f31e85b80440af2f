"""A score and the size of its change, in words."""

from evalpages.model.preferences import WIN_RATE_PREFIX
from evalpages.model.run import ScoreSettings
from evalpages.model.scores import score_measure
from evalpages.outputs.wording.phrases import signed, subject


def measure(name):
    return score_measure(name, ScoreSettings(), (0, 1))


def test_a_win_rate_changes_in_points():
    win_rate = measure(f"{WIN_RATE_PREFIX}new")
    assert win_rate.text(0.4) == "40.0%"
    changes = [signed(win_rate, change) for change in (-0.125, 0, 0.05)]
    assert changes == ["-12.5 points", "0.0 points", "+5.0 points"]
    assert signed(measure("clarity"), -0.125).startswith("-0.1")


def test_a_score_named_score_is_named_once():
    assert subject(measure("score")) == "The score"
    assert subject(measure("clarity")) == "The score clarity"
