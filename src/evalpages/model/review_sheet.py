"""The review sheet's columns, which `evalpages review` and the site write, and `add` reads."""

from evalpages.model.review import answer_name

COLUMNS = (
    *("id", "input", "golden_answer", "answer", "grader_outcome", "grader_reason"),
    *("your_verdict", "your_note", "run", "answer_code"),
)
REVIEWER = "reviewer"
SAMPLE = "sample"
"""Filled only in a random sample of the whole run."""


def answer_code(checksum: int) -> str:
    """An answer's fingerprint, which is never empty, so that a cleared cell is noticed."""
    return answer_name(checksum) or "a00000000"


def sample_label(size: int) -> str:
    """What each row of a random sample says. Its size shows whether rows were deleted."""
    return f"{size} at random"
