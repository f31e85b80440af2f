"""Answers that repeat from run to run, which are rendered and published only once.

A result with the answer that its item gave the time before points to the data file of the run
that first gave it. Only earlier runs are pointed to, so a new run changes no old run's files.
"""

from collections import defaultdict

from evalpages.analysis.history.timeline import Timeline
from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.settings import Publish
from evalpages.store.result_store import cached_results_of, chunks

AnswerFiles = dict[str, str]
"""For each item of a run whose answer repeats, the address of the data file that holds it."""

_LastAnswers = dict[str, tuple[int, str]]
"""For each item, the hash of its last answer and the address of the data file that holds it."""


def answer_files(timeline: Timeline, publish: Publish) -> dict[str, AnswerFiles]:
    """Where each run's repeated answers are published, by run id."""
    if publish.keep is not None:  # older runs lose their text, and those are what is pointed to
        return {run_id: {} for run_id in timeline.entries}
    last_answers: dict[tuple[str, str | None], _LastAnswers] = defaultdict(dict)
    found = {}
    for run_id, entry in timeline.entries.items():
        of_variant = last_answers[entry.run.suite, entry.line.variant]
        if entry.branch:  # its answers say nothing of the main line's next
            of_variant = dict(of_variant)
        found[run_id] = _add_run(entry.run, of_variant)
    return found


def _add_run(run: RunDigest, last_answers: _LastAnswers) -> AnswerFiles:
    """Note the run's new answers in `last_answers`, and return where the others are."""
    hashes = memoryview(cached_results_of(run).answer_hashes).cast("Q")
    repeated = {}
    for number, positions in enumerate(chunks(run)):
        address = addresses.run_data(run.id, str(number))
        chunk = slice(positions.start, positions.stop)
        for item, answer in zip(run.ids[chunk], hashes[chunk], strict=True):
            if not answer:
                continue
            last = last_answers.get(item)
            if last and last[0] == answer:
                repeated[item] = last[1]
            else:
                last_answers[item] = answer, address
    return repeated
