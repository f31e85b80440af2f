"""What the browser needs to tell the same answer from another, and to pool a variant's runs."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

from evalpages.analysis.compare.pooling import poolable_runs
from evalpages.analysis.history.timeline import Timeline
from evalpages.model.digest import RunDigest, fingerprints


def answer_numbers(runs: Sequence[RunDigest]) -> dict[str, bytes]:
    """Each run's answers, numbered by item in order of first sight; 0 is not recorded.

    A published checksum would give away a short answer that was withheld.
    """
    # An item at a time, since a table of every answer ever given would outweigh the history.
    checksums: dict[str, array[int]] = defaultdict(lambda: array("I"))
    for run in runs:
        for item, checksum in zip(run.ids, fingerprints(run.answers), strict=False):
            checksums[item].append(checksum)
    numbers = {item: iter(_by_first_sight(each)) for item, each in checksums.items()}
    found = {}
    for run in runs:
        answered = run.ids if run.answers else ()
        found[run.id] = array("I", [next(numbers[item]) for item in answered]).tobytes()
    return found


def _by_first_sight(checksums: Iterable[int]) -> "array[int]":
    seen = {0: 0}
    return array("I", [seen.setdefault(checksum, len(seen)) for checksum in checksums])


def pools(timeline: Timeline) -> dict[str, list[RunDigest]]:
    """The runs that pool into one variant, by the latest one's id, in suites with variants."""
    found = {}
    for suite in timeline.suites.values():
        if len(suite.lines) < 2:
            continue
        for line in suite.lines:
            runs = poolable_runs(line)
            if len(runs) > 1:
                found[runs[-1].id] = runs
    return found
