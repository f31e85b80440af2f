"""A person's label follows the answer that it was given to into later runs of its line."""

from collections import defaultdict
from collections.abc import Iterable

from evalpages.model.attempts import pass_share
from evalpages.model.digest import LENGTH_COLUMN, Judged, RunDigest

Answer = tuple[int, tuple[int, ...]]
"""The checksums of an answer and of the item's definition, since a label holds for both."""


def carry_labels(runs: Iterable[RunDigest]) -> None:
    """Give each run, oldest first, the earlier labels of answers that it repeats."""
    by_line: defaultdict[object, dict[str, dict[Answer, bool]]] = defaultdict(dict)
    for run in runs:
        labels = by_line[run.suite, run.facts.variant]
        for item, judged in run.judged.items():
            answer = _answer(run, item)
            if answer:
                labels.setdefault(item, {})[answer] = judged.human
        for item, by_answer in labels.items():
            answer = _answer(run, item)
            share = pass_share(run.attempts_at(item))
            if answer in by_answer and share in (0, 1) and item not in run.judged:
                length = run.value_at(LENGTH_COLUMN, item)
                run.judged[item] = Judged(by_answer[answer], share == 1, length)


def _answer(run: RunDigest, item: str) -> Answer | None:
    checksum = run.answer(item)
    if not checksum:
        return None
    return checksum, tuple(run.definition(run.positions[item]))
