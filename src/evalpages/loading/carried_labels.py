"""A person's label follows the answer that it was given to into later runs of its line."""

from collections import defaultdict
from collections.abc import Iterable

from evalpages.model.attempts import pass_share
from evalpages.model.digest import LENGTH_COLUMN, AnswerKey, Judged, RunDigest


def carry_labels(runs: Iterable[RunDigest]) -> None:
    """Give each run, oldest first, the earlier labels of answers that it repeats."""
    by_line: defaultdict[object, dict[str, dict[AnswerKey, bool]]] = defaultdict(dict)
    for run in runs:
        labels = by_line[run.suite, run.facts.variant]
        for item, judged in run.judged.items():
            answer = run.answer_key(item)
            if answer:
                labels.setdefault(item, {})[answer] = judged.human
        for item, by_answer in labels.items():
            answer = run.answer_key(item)
            share = pass_share(run.graded_at(item))
            is_open = item not in run.judged and item not in run.unsettled
            if answer in by_answer and share in (0, 1) and is_open:
                length = run.value_at(LENGTH_COLUMN, item)
                run.judged[item] = Judged(by_answer[answer], share == 1, length)
