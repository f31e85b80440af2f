"""A named score as a measure: its scale, direction and margin, stated or guessed."""

import re
from functools import lru_cache, partial
from math import floor, log10
from statistics import fmean

from evalpages.model.measures import Measure, Scale, Unit
from evalpages.model.number_formats import NOT_RECORDED, fixed, percent
from evalpages.model.preferences import WIN_RATE_PREFIX
from evalpages.model.run import Result, ScoreSettings
from evalpages.model.score_directions import Direction, direction_of_name

COLUMN_PREFIX = "score:"  # keeps a score called "cost" apart from the cost
LONE_SCORE = "score"  # the name of a result's `score` among its named ones
MARGIN_SHARE = 0.05  # of the scale, as five points are of a pass rate

_USUAL_SCALES = ((0, 1), (1, 5), (0, 5), (1, 10), (0, 10), (0, 100))
_ROUNDING = 1e-9
_FEWEST_AROUND_A_STRAY = 8  # among fewer values, any one may be the first of its size
_STRAY_RANGES = 10  # how far a stray lies from values that fit no usual scale
_HIGHEST_RATING = 10
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_HARM = re.compile(
    r"toxic\w*|hallucinat\w+|bias(ed)?|loss|perplexity|ppl|errors?|wer|cer|ter|distance|mae|r?mse"
    r"|harm(ful(ness)?)?|unsafe|violen\w+|violations?|leak(s|age)?|noise|regret|nll|bpb|bits"
    r"|fail(ures?|ed)?|jailbr\w+|malicious\w*|misuse|hate\w*|unfair\w*|contradict\w+"
)
# "non_toxic", "bias_free" and "hallucination_detection_accuracy" are good things.
_REVERSING = re.compile(
    r"no|non|not|anti|free|absence|resist\w*|robust\w*|detect\w*|handling|recovery|avoid\w*|accuracy"
)


class ScoreMeasure(Measure, frozen=True, eq=False, kw_only=True):
    """A named score as a measure, with what is stated or guessed of its scale and direction.

    Its `label` is the score's own name, and its margin and target are in its own units.
    """

    lowest: float
    highest: float
    margin_size: float
    target: float | None
    always_blocks: bool
    """Any drop in it is fix first, by `gate: true`."""
    is_scale_guessed: bool
    is_direction_guessed: bool
    is_margin_relative: bool
    """No usual scale fits and no margin is stated, so the margin is a share of the mean."""

    @property
    def noun(self) -> str:
        """The name as its owner spelled it."""
        return self.label

    @property
    def worst(self) -> float:
        """The bad end of the scale."""
        return self.lowest if self.higher_is_better else self.highest

    @property
    def best(self) -> float:
        """The good end of the scale."""
        return self.highest if self.higher_is_better else self.lowest


def score_value(name: str, result: Result) -> float | None:
    """A result's score of that name, which may be a rubric's criterion or its lone score."""
    value = result.scores.get(name)
    if value is None:
        value = result.criteria.get(name)
    if value is None and name == LONE_SCORE:
        return result.score
    return value


def score_measure(
    name: str, stated: ScoreSettings, seen: tuple[float, float], earlier: Direction | None = None
) -> ScoreMeasure:
    """The measure for a score whose values so far lie in the range `seen`.

    `earlier` is the direction that its line's runs so far have given it.
    """
    scale = _known_scale(stated, seen)
    lowest, highest = scale or _scale_from_range(stated, seen)
    margin = MARGIN_SHARE * (highest - lowest) if stated.margin is None else stated.margin
    better = stated.better
    if better is None or (better == "neither" and stated.gate):
        better = earlier or direction_of_name(name)
    elif better == "unknown":
        better = earlier
    digits = max(0, 2 - floor(log10(highest - lowest)))  # a hundredth of the scale shows
    is_win_rate = name.startswith(WIN_RATE_PREFIX) and (lowest, highest) == (0, 1)
    return ScoreMeasure(
        name=COLUMN_PREFIX + name,
        label=name,
        value_of=partial(score_value, name),
        unit=Unit(text=percent if is_win_rate else partial(_text, digits)),
        scale=Scale(lowest, highest),
        direction="lower" if better == "lower" else "higher",
        margin=margin,
        test="paired",
        column=name,
        how_to_record="",
        lowest=lowest,
        highest=highest,
        margin_size=margin,
        target=stated.target,
        is_gated=better != "neither" and stated.gate is not False,
        always_blocks=stated.gate is True,
        has_direction=better in ("higher", "lower"),
        is_direction_unknown=better is None,
        is_scale_guessed=stated.min is None or stated.max is None,
        is_direction_guessed=stated.better is None and better is not None,
        is_margin_relative=scale is None and stated.margin is None,
    )


def first_direction(name: str, stated: ScoreSettings, values: list[float]) -> Direction | None:
    """The direction that its name gives a score which begins with these values."""
    if stated.better == "unknown":
        return None
    measure = score_measure(name, stated, (min(values), max(values)))
    return direction_of_name(name, (fmean(values) - measure.lowest) / measure.width)


def mark_direction(name: str, stated: ScoreSettings) -> str:
    """The side of a score's pass mark that passes. Where that is a guess, the gate asks."""
    if stated.better is None or stated.better == "unknown":
        return direction_of_name(name) or guessed_direction(name)
    return stated.better


@lru_cache(maxsize=1024)
def guessed_direction(name: str) -> str:
    """A guess at a score's direction, from words such as toxicity. No decision may rest on it."""
    words = [word.lower() for word in _WORD.findall(name)]
    if any(map(_HARM.fullmatch, words)) and not any(map(_REVERSING.fullmatch, words)):
        return "lower"
    return "higher"


def range_without_stray(values: list[float], stated: ScoreSettings) -> tuple[float, float] | None:
    """The range of all values but one, if that one lies far outside their scale; else None."""
    if len(values) < _FEWEST_AROUND_A_STRAY or None not in (stated.min, stated.max):
        return None
    ordered = sorted(values)
    if all(value % 1 == 0 and 0 <= value <= _HIGHEST_RATING for value in ordered):
        return None  # a lone 5 among ratings of 1
    for rest, stray in ((ordered[:-1], ordered[-1]), (ordered[1:], ordered[0])):
        seen = rest[0], rest[-1]
        scale = _known_scale(stated, seen)
        lowest, highest = scale or _scale_from_range(stated, seen)
        reach = (highest - lowest) * (0.5 if scale else _STRAY_RANGES)
        if not lowest - reach <= stray <= highest + reach:
            return seen
    return None


def _known_scale(stated: ScoreSettings, seen: tuple[float, float]) -> tuple[float, float] | None:
    """The stated scale, else the first usual one that fits what is stated and seen."""
    for usual_lowest, usual_highest in _USUAL_SCALES:
        lowest = usual_lowest if stated.min is None else stated.min
        highest = usual_highest if stated.max is None else stated.max
        if lowest < highest and lowest - _ROUNDING <= seen[0] and seen[1] <= highest + _ROUNDING:
            return lowest, highest
    return None


def _scale_from_range(stated: ScoreSettings, seen: tuple[float, float]) -> tuple[float, float]:
    ends = [*seen, *(end for end in (stated.min, stated.max) if end is not None)]
    lowest = min(ends)
    highest = max(ends)
    if highest - lowest < _ROUNDING:
        return min(lowest, 0.0), max(highest, 0.0) or 1.0  # one value spans no scale
    return lowest, highest


@lru_cache(maxsize=10_000)  # tables repeat the same few ratings and fractions
def _text(digits: int, value: float | None) -> str:
    return NOT_RECORDED if value is None else fixed(value, digits)
