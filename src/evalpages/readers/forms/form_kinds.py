"""Which of our plain-text forms a file is, by its labels and whatever its name."""

import re
from contextlib import suppress
from pathlib import Path

from evalpages.model.errors import EvalpagesError
from evalpages.parsing.documents import decode_text
from evalpages.parsing.forms import ID_LABEL, LabelledLine, labelled_lines, without_question_numbers
from evalpages.parsing.held_files import start_of_file

# What editors save plain text as.
FORM_SUFFIXES = (".txt", ".md", ".text")
RESULTS = "results"
GRADED_QUESTIONS = "graded questions"
"""Results with no label of ours, which a script's log may be as well."""
# The labels that start an item, the surest first. A log may well have any but the first.
ID_LABELS = (ID_LABEL, "item_id", "test_id", "case_id", "item", "id", "test_case", "case", "test")
# The labels that head a report.
RUN_LABELS = ("report_title", "date_of_run", "system_version_tested", "model_and_settings_used")
_GRADE_LABEL = re.compile(
    r"result|verdict|outcome|passed|pass|pass_(or_)?fail|(total_)?score|total|criterion_\d+_score"
    r"|answer_given|what_went_wrong"
)
_CRITERION_NAME = re.compile(r"criterion_\d+_name")
_QUESTION_LABELS = ("test_input", "question", "q", "answer_given")
_PASS_OR_FAIL = re.compile(r"(?i)\W*(pass|fail)|[✓✔✅✗✘❌☑☐☒]|\[[ x]\]")
_JUDGE_LABELS = {"judge_model", "judge_instructions"}
_START_BYTES = 200_000  # room for several long items, and a large log is not worth reading
# A README may quote a form.
_CODE_BLOCK = re.compile(r"(?ms)^```.*?^```")


def kind_of_file(path: Path) -> str | None:
    """The kind of form: `RESULTS`, `GRADED_QUESTIONS`, `dataset`, `rubric`, `judge` or None."""
    if path.suffix.lower() not in FORM_SUFFIXES or path.stem.lower() == "readme":
        return None
    if not path.is_file():
        return None
    try:
        start = start_of_file(path, _START_BYTES)
    except OSError:
        return None
    if not start.isascii():
        with suppress(EvalpagesError):
            kind = _kind_of(decode_text(start))
            if kind:
                return kind
    # Labels are ASCII. A form that is damaged must still be known, to be refused and not lost.
    letters = start.replace(b"\0", b"").replace(b"\xa0", b" ").decode("ascii", errors="ignore")
    return _kind_of("\n".join(letters.splitlines()))


def _kind_of(text: str) -> str | None:
    lines = labelled_lines(without_question_numbers(_CODE_BLOCK.sub("", text)))
    keys = {line.key for line in lines}
    item_count = sum(line.key == ID_LABEL for line in lines)
    grades = set(filter(_GRADE_LABEL.fullmatch, keys))
    # Notes on a run may give its date and its result, but they have no items.
    grade_count = sum(line.key in grades for line in lines)
    has_items = grade_count > len(grades) or keys.intersection(ID_LABELS + _QUESTION_LABELS)
    if grades and ("report_title" in keys or (has_items and keys.intersection(RUN_LABELS))):
        return RESULTS
    if item_count:
        # A dataset's texts can hold a line such as "Total: 12", but hardly in most of its items.
        for key in grades:
            if 2 * sum(line.key == key for line in lines) > item_count:
                return RESULTS
        is_dataset = keys & {"test_input", "golden_reference_answer", "case_type"}
        return "dataset" if is_dataset else RESULTS
    if any(map(_CRITERION_NAME.fullmatch, keys)):
        return "rubric"
    if "criterion_1" in keys and keys & {"points", "criterion_1_points", "passing_score"}:
        return "rubric"
    if keys & _JUDGE_LABELS:
        return "judge"
    if _has_graded_questions(lines):
        return RESULTS if "answer_given" in keys else GRADED_QUESTIONS
    return "dataset" if {"test_input", "golden_reference_answer"} <= keys else None


def _has_graded_questions(lines: list[LabelledLine]) -> bool:
    """Whether there are several. The transcript of one attempt may lie beside the results."""
    questions = sum(line.key in _QUESTION_LABELS for line in lines)
    verdicts = 0
    for line in lines:
        if _GRADE_LABEL.fullmatch(line.key) and _PASS_OR_FAIL.match(line.value):
            verdicts += 1
    return questions > 1 and verdicts > 1
