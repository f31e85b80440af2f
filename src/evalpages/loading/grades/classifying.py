"""Whether a run's answers are classes, and their verdicts where nothing else grades them."""

from evalpages.model.classes import could_be_labels, is_closed_set, is_right, known_share
from evalpages.model.run import Result, Run


def has_classes(run: Run) -> bool:
    """Whether `expected` and `output` come from one small set of labels."""
    truths = {result.id: result.expected for result in run.results if result.expected}
    if run.classifier is not None or not truths:
        return bool(run.classifier) and could_be_labels(set(truths.values()))
    labels = list(truths.values())
    # The letters of a multiple-choice test are places, and mean something else in each item.
    if not is_closed_set(labels) or all(map(_is_letter, set(labels))):
        return False
    outputs = [result.output or "" for result in run.results if result.expected]
    return known_share(labels, outputs) > 0.5


def compare_classes(run: Run) -> None:
    """Grade a classifier that has no grades. This precedes masking, which can make labels alike."""
    if any(map(_has_grade, run.results)) or not has_classes(run):
        return
    run.classifier = True
    for result in run.results:
        if not result.error and result.metadata.get("status") != "skipped":
            result.passed = is_right(result.expected, result.output)


def _has_grade(result: Result) -> bool:
    has_number = result.score is not None or bool(result.scores or result.criteria)
    return has_number or result.passed is not None


def _is_letter(label: str) -> bool:
    letter = label.strip(" ()")
    return len(letter) == 1 and letter.isascii() and letter.upper() in "ABCDEFGHIJ"
