"""A classifier's answers, reduced to the numbers of their classes."""

from array import array

from evalpages.loading.grades.classifying import has_classes
from evalpages.model.classes import ClassAnswers, class_key, plain_label
from evalpages.model.ordering import natural
from evalpages.model.run import Result, Run


def class_answers(run: Run, items: list[list[Result]]) -> ClassAnswers | None:
    """None unless the run's answers are classes. `items` are in the digest's order."""
    if not has_classes(run):
        return None
    spellings: dict[str, str] = {}
    for result in run.results:
        if plain_label(result.expected):
            spellings.setdefault(plain_label(result.expected), (result.expected or "").strip())
    names = tuple(sorted(spellings.values(), key=natural))
    numbers = {plain_label(name): number for number, name in enumerate(names)}
    packed = array("I")
    for position, attempts in enumerate(items):
        for result in attempts:
            truth = numbers.get(plain_label(result.expected))
            if truth is None or not _was_answered(result):
                continue
            # The file's own verdict may accept `Spam.` for `spam`.
            outside = truth if result.passed else len(names)
            packed.extend((position, truth, numbers.get(plain_label(result.output), outside)))
    if not packed:
        return None
    return ClassAnswers(names, tuple(map(class_key, names)), packed.tobytes())


def _was_answered(result: Result) -> bool:
    return result.passed is not None or bool(result.output and not result.error)
