"""The named scores of one attempt, and what a tool knows of their scales."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from evalpages.model import limits
from evalpages.model.notices import Notice
from evalpages.parsing import values
from evalpages.readers import item_ids, tool_scores
from evalpages.readers.data_frames import filled
from evalpages.readers.empty_scores import empty_scores_notice
from evalpages.readers.fields import Row, finite, paragraphs

SHARE: Row = {"min": 0, "max": 1, "better": "higher"}
SHARE_OF_HARM: Row = {"min": 0, "max": 1, "better": "lower"}
ONE_TO_FIVE: Row = {"min": 1, "max": 5, "better": "higher"}
HIGHER: Row = {"better": "higher"}
UNKNOWN_DIRECTION: Row = {"better": "unknown"}
NO_DIRECTION: Row = {"better": "neither"}

# A number whose name ends so is a size, and says nothing of quality.
_SIZE = re.compile(r"(.*_)?(length|len|count|tokens|chars|words|latency|duration|time|cost|top_k)")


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
    """Gathers what each grader said of one attempt."""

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
            return fields | tool_scores.grader_error(*self.crashes)
        if self.verdicts:
            return fields | {"passed": True}
        return fields


def scales(results: list[Row], known: Callable[[str], Row | None] = lambda _: None) -> Row:
    """The run's `scores`: what the tool says of each name, where the values bear it out."""
    seen = defaultdict(list)
    for result in results:
        for name, score in result.get("scores", {}).items():
            seen[name].append(score)
    # The tool's thresholds must not pass an attempt that its graders left undecided.
    has_undecided = any(each.get("scores") and each.get("passed") is None for each in results)
    found = {}
    for name, scores in seen.items():
        scale = dict(known(name) or {})
        if not scale and _SIZE.fullmatch(values.key_of(name)):
            scale = dict(NO_DIRECTION)
        if has_undecided:
            scale.pop("pass", None)
        if "min" in scale and not _holds(scale, scores):
            del scale["min"], scale["max"]
        if scale:
            found[name] = scale
    return found


def _holds(scale: Row, scores: list[float]) -> bool:
    rounding = limits.SCALE_ROUNDING
    return bool(scale["min"] - rounding <= min(scores) and max(scores) <= scale["max"] + rounding)


def pass_mark(thresholds: set[float | None]) -> Row:
    """A score's `pass`, where every attempt had the same threshold."""
    marks = thresholds - {None}
    return {"pass": marks.pop()} if len(marks) == 1 else {}


def empty_cells(rows: Iterable[Row]) -> list[Notice]:
    """The note that counts the gaps in rows of scores."""
    empty: Counter[str] = Counter()
    for row in rows:
        empty.update(name for name, value in row.items() if values.is_blank(value))
    notice = empty_scores_notice(empty)
    return [notice] if notice else []


def model_facts(model: Any) -> Row:
    """The run's model, and the variant that is derived from it."""
    if not model or not isinstance(model, str):
        return {}
    name = item_ids.without_home(model)
    return {"model": name, "variant": name, "variant_derived": True}
