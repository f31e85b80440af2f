"""Outcomes, strips, bars and sparklines. Their markup is in site_template/pages/indicators.html."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial

from markupsafe import Markup, escape

from evalpages.model.attempts import ERRORED, FAILED, PASSED, item_outcome
from evalpages.model.digest import Labels
from evalpages.model.failure import Failure
from evalpages.outputs.wording.decision_words import STATE_NAMES

# Each outcome has a sign of its own, so that colour is never the only clue.
_SIGNS = {
    "passed": "✓",
    "failed": "✗",
    "mixed": "±",
    "errored": "!",
    "scored": "#",
    "unscored": "?",
}
_NOT_RUN_SIGN = "·"
# The CSS class of each verdict that is more than noise.
_VERDICT_TONES = {
    "worse": "failed",
    "slightly_worse": "errored",
    "better": "passed",
    "slightly_better": "passed",
}
_REMEMBERED = 10_000  # repeats and evidence have no end of forms, so their caches need a bound
_FEWEST_SPARK_POINTS = 3  # two points say no more than the change beside them
_LEAST_SPARK_RANGE = 0.15  # of the highest value, so that a small wobble is not drawn as a cliff
# The sparkline's viewBox is 100 by 30, and the line keeps clear of its top and bottom.
_SPARK_WIDTH, _SPARK_MIDDLE, _SPARK_HEIGHT = 100, 15, 26


@lru_cache(maxsize=_REMEMBERED)
def sign(attempts: str) -> str:
    """One character for an item's outcome in a run."""
    if not attempts:
        return _NOT_RUN_SIGN
    return _SIGNS[item_outcome(attempts)]


def tone(verdict: str) -> str:
    """The CSS class for a verdict; empty unless the change is more than noise."""
    return _VERDICT_TONES.get(verdict, "")


class Indicators:
    """The small marks that tables and pages repeat. Templates know it as `marks`.

    Most are asked for once an item and have few forms, so each form is rendered only once.
    """

    tone = staticmethod(tone)

    def __init__(self, macro_of: Callable[[str, str], Callable[..., Markup]]) -> None:
        """`macro_of` finds a macro by its template and its name."""
        self._macro = macro = partial(macro_of, "indicators")
        self._layer = lru_cache(_REMEMBERED)(macro("layer"))
        self._strip = lru_cache(_REMEMBERED)(macro("strip"))
        self.outcome = lru_cache(_REMEMBERED)(self._outcome)
        self.labels = cache(self._labels)
        self.decision = cache(macro("decision"))
        self.decision_sign = cache(macro("decision_sign"))
        self.flag = cache(macro("flag"))
        self.remark = cache(macro("remark"))
        self.warning = macro("warning")
        self.run_dot = cache(macro("run_dot"))
        self.group = cache(macro("group"))
        self.date = macro("date")

    def _outcome(self, attempts: str) -> Markup:
        """An item's outcome. With repeats, it says how many of the graded attempts passed."""
        word = item_outcome(attempts)
        passes = attempts.count(PASSED)
        graded = passes + attempts.count(FAILED)
        text = word
        if len(attempts) > 1 and graded:
            text = f"{word} {passes}/{graded}"
            if ERRORED in attempts:
                text += f", {attempts.count(ERRORED)} errored"
        return self._macro("outcome")(word, _SIGNS[word], text)

    def _labels(self, labels: Labels) -> Markup:
        return (labels.case_type or "") + self.small(", ".join(labels.tags))

    def small(self, text: str) -> Markup:
        """A line of small print under a value; nothing for no text."""
        if not text:
            return Markup()
        return Markup(f"<small>{escape(text)}</small>")

    def strip(self, attempts_by_run: Iterable[str]) -> Markup:
        """An item's outcomes, one sign a run."""
        return self._strip("".join(map(sign, attempts_by_run)))

    def state(self, name: str | None) -> str:
        """An item's state over time, such as flaky, in words; nothing if it has none."""
        return STATE_NAMES[name] if name else ""

    def layer(self, failure: Failure) -> Markup:
        """The layer that a failure lies in, and how we know; nothing where none is known."""
        return self._layer(failure.layer, failure.layer_source, failure.evidence)

    def interval_bar(self, rate: float | None, lo: float | None, hi: float | None) -> Markup:
        """A rate and its interval, drawn from 0 to 100%."""
        if rate is None or lo is None or hi is None:
            return Markup()
        return self._macro("interval_bar")(f"{rate:.1%}", f"{lo:.1%}", f"{hi:.1%}")

    def sparkline(self, values: Sequence[float | None], width: float = 0) -> Markup:
        """A small line through the values that are known. `width` is that of a score's scale."""
        known = {index: value for index, value in enumerate(values) if value is not None}
        if len(known) < _FEWEST_SPARK_POINTS:
            return Markup()
        low, high = min(known.values()), max(known.values())
        middle = (low + high) / 2
        span = max(high - low, (width or high) * _LEAST_SPARK_RANGE) or 1
        last = len(values) - 1
        points = []
        for index, value in known.items():
            x = _SPARK_WIDTH * index / last
            y = _SPARK_MIDDLE - _SPARK_HEIGHT * (value - middle) / span
            points.append(f"{round(x)},{round(y)}")
        return self._macro("sparkline")(" ".join(points))
