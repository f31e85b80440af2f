"""The grades of one attempt, from what each of a tool's graders said of it."""

from collections.abc import Iterable
from typing import Any

from evalpages.model.errors import EvalpagesError, suggestion
from evalpages.parsing import values
from evalpages.readers import item_ids
from evalpages.readers.data_frames import filled
from evalpages.readers.fields import Row, finite, paragraphs

# tau-bench's own allowance for a reward of 1.
_REWARD_ROUNDING = 1e-6


def score_of(value: Any) -> float | None:
    """A number, or a yes or no as 1 or 0. None for a gap or any other text."""
    if not isinstance(value, str):
        return finite(value)
    word = value.strip().lower()
    if word in ("true", "yes", "pass", "passed"):
        return 1.0
    if word in ("false", "no", "fail", "failed"):
        return 0.0
    try:
        return values.number(word)
    except ValueError:
        return None


class Scorecard:
    """What each grader said of one attempt.

    A reader calls `add` for each score, `decide` for each verdict and `crash` for each grader that
    broke. `outcome` then gives the result's fields, by the same rules for every tool.
    """

    def __init__(self) -> None:
        self.scores: dict[str, float] = {}
        self.reasons: dict[str, str] = {}
        self.labels: Row = {}
        self.verdicts: list[bool] = []
        self.failures: list[str] = []
        self.crashes: list[str] = []

    def add(self, name: str, value: Any, reason: Any = None) -> None:
        """Keep a score and its reason. A category is kept as metadata."""
        score = score_of(value)
        if score is not None:
            self.scores[name] = score
            if filled(reason):
                self.reasons[name] = values.text(reason)
        elif not values.is_blank(value):
            self.labels[name] = value

    def decide(self, name: str, passed: bool, reason: Any = None) -> None:
        """Keep a grader's own verdict."""
        self.verdicts.append(passed)
        if not passed:
            self.failures.append(f"{name}: {filled(reason) or 'failed'}")

    def crash(self, name: str, message: Any = None) -> None:
        """Note a grader that crashed, refused or could not be parsed."""
        self.crashes.append(f"The grader {name} failed: {filled(message) or 'it gave no score.'}")

    def outcome(self, error: Any = None) -> Row:
        """The result's fields. It passes only if no grader failed it or crashed.

        `error` is the system's own, which also explains any grader's crash.
        """
        fields = {"scores": self.scores, "score_reasons": self.reasons, "metadata": self.labels}
        if self.failures:
            reason = paragraphs(*self.failures, *self.crashes)
            return fields | {"passed": False, "reason": reason, "error": filled(error)}
        if filled(error):
            return fields | {"error": error}
        if self.crashes:
            return fields | grader_error(*self.crashes)
        if self.verdicts:
            return fields | {"passed": True}
        return fields


def model_facts(model: Any) -> Row:
    """The run's model, and the variant that is derived from it."""
    if not model or not isinstance(model, str):
        return {}
    name = item_ids.without_home(model)
    return {"model": name, "variant": name, "variant_derived": True}


def grader_error(*accounts: Any) -> Row:
    """The outcome where a grader crashed, refused or could not be parsed."""
    error = paragraphs(*accounts)
    return {"passed": None, "score": None, "error": error, "layer": "verification"}


def reward_outcome(reward: Any) -> Row:
    """The score and verdict, for a tool that itself defines a pass as a reward of 1."""
    score = values.number(reward)
    return {"score": score, "passed": score >= 1 - _REWARD_ROUNDING}


def unknown_scorer(wanted: str, candidates: Iterable[str]) -> EvalpagesError:
    """The error for a `scorer` setting that names none of the file's scorers."""
    names = list(candidates)
    hint = suggestion(wanted, names)
    return EvalpagesError(
        f"the `scorer` setting names {wanted!r}, but the file has {', '.join(names)}{hint}"
    )
