"""The words that a cell uses for an outcome, such as `PASS`, `✅` or `timed out`."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from evalpages.parsing import values

Outcome = Literal["passed", "failed", "errored", "skipped", "finished"]

# "finished" says that the attempt ran, and nothing of its grade.
_OUTCOMES: dict[Outcome, set[str]] = {
    "passed": values.YES | {"passing", "successful", "solved", "match", "matched", "right"},
    "failed": values.NO
    | {"failing", "mismatch", "partial", "unsolved", "not passed", "not ok", "not correct"},
    "errored": {"error", "errored", "err", "exception", "crash", "crashed", "timeout", "timed out"},
    "skipped": {"skip", "skipped", "pending", "not run", "cancelled", "canceled", "unscored"},
    "finished": {"completed", "complete", "done", "finished"},
}
# These may only say that the call came back, not that its answer was right.
_CALL_RETURNED = {"ok", "success", "succeeded", "successful"}
# With more text after them, these open an answer, as in "No: Paris is in France".
_OPENS_PROSE = {"yes", "no", "on", "off"}
# `fail: wrong date`, `fail - wrong date` and `fail (wrong date)`.
_WORD_AND_WHY = re.compile(r"(.*?)\s*(?::|\s[-–—]\s|\()\s*(.*)", re.DOTALL)
_SEARCHED_CHARS = 40  # the word comes first, and a cell may hold pages of text
_MARKS = "✓✔✅✗✘❌⚠\ufe0f "  # decoration around a word; U+FE0F turns a sign into an emoji

# Words in cells, in the form of the `outcomes` setting. They count only in a table with no other
# grade. Not `yes`, `true` or `safe`: under `label` those are mostly the answer that is expected.
GRADE_WORDS = {
    **dict.fromkeys(("pass", "passed", "good", "correct", "correct_answer", "relevant"), "passed"),
    **dict.fromkeys(("fail", "failed", "bad", "wrong", "wrong_answer", "incorrect"), "failed"),
    **dict.fromkeys(("incorrect_answer", "partially_correct", "partly_relevant"), "failed"),
    **dict.fromkeys(("partially_relevant", "irrelevant", "non_relevant", "not_relevant"), "failed"),
}
# Among correct and incorrect answers, these are not correct. Elsewhere a refusal may be the aim.
NO_ANSWER_WORDS = dict.fromkeys(("refusal", "refused", "not_attempted", "no_answer"), "failed")
# What a judge that looks for a harm writes beside its score.
HARM_WORDS = {
    "factual": "passed",
    "hallucinated": "failed",
    "non_toxic": "passed",
    "toxic": "failed",
}
PLAIN_FAILURES = {"fail", "failed", "incorrect", "wrong"}  # "no" and "false" may be answers
# Only for the example in a question, which the user checks.
SOUNDS_GOOD = {"safe", "good", "great", "excellent", "acceptable", "valid", "relevant", "grounded"}


class UnknownOutcomeError(ValueError):
    """A cell that must hold an outcome has some other word."""


class Verdict(NamedTuple):
    """What one cell says of an attempt: the outcome, the word for it, and any text after it."""

    outcome: Outcome
    word: str
    why: str = ""

    @property
    def passed(self) -> bool | None:
        """Whether the word is a pass. None when it gives no grade."""
        return {"passed": True, "failed": False}.get(self.outcome)

    @property
    def is_call_state(self) -> bool:
        """Whether the word may tell how the call ended, and not whether its answer was right."""
        return self.passed is None or self.word in _CALL_RETURNED


def find_verdict(cell: object) -> Verdict | None:
    """The verdict in a cell such as `PASS`, `1.0`, `✅ passed` or `fail: wrong date`, or None."""
    if isinstance(cell, (dict, list)):
        return None
    return _verdict_in(str(cell).strip())


def read_verdict(cell: object) -> Verdict:
    """The verdict in a cell that must hold one. Raises ValueError."""
    verdict = find_verdict(cell)
    if verdict is None:
        raise UnknownOutcomeError(f"must be pass, fail, error or skipped, not {values.shown(cell)}")
    return verdict


def verdicts_in(cells: list[object]) -> list[Verdict]:
    """The verdicts of those cells that hold one."""
    return list(filter(None, map(find_verdict, cells)))


@lru_cache(maxsize=1024)  # a column repeats a few words many times
def _verdict_in(text: str) -> Verdict | None:
    word, why = _word_and_why(text)
    word = word.strip(_MARKS) or word[:1]  # a mark alone is the word
    word = word.lower().replace("_", " ").removesuffix(".")
    word = re.sub(r"^([01])[.,]0+$", r"\1", word)
    if why and (len(word) < 2 or word in _OPENS_PROSE):
        return None
    for outcome, words in _OUTCOMES.items():
        if word in words:
            return Verdict(outcome, word, why)
    return None


def _word_and_why(text: str) -> tuple[str, str]:
    match = _WORD_AND_WHY.match(text[:_SEARCHED_CHARS])
    if match is None:
        return text, ""
    why_start = match.start(2)
    why = text[why_start:]
    if "(" in text[:why_start]:
        why = why.removesuffix(")")
    return match[1], why
