"""Numbers by which the browser tells whether two runs gave an item the same answer or definition.

The digests tell that by checksums, but a published checksum would give away a short text that was
withheld. So each is replaced by where it first appears in its item's history. Equal checksums then
have equal numbers, in any two runs of any suites, and a new run changes no older run's numbers.
The number 0 stands for a text that was not recorded.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from sys import byteorder

from evalpages.analysis.history.timeline import Timeline
from evalpages.model.digest import RunDigest, fingerprints
from evalpages.store.cache import key_for

_CHECKSUM_BYTES = array("I").itemsize
_PARTS = 4  # of a definition: the input, the golden answer, the pass condition and the question

_Column = tuple[Sequence[str], Sequence[int]]
"""A run's items, and a checksum for each."""


class ChecksumNumbers:
    """Numbers the answers and definitions of runs. It reads the history only when first asked."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._runs = [entry.run for entry in timeline.entries.values()]
        self._editions: dict[object, list[int]] = {}

    def answers(self, run: RunDigest) -> list[int]:
        """A number for each item's answer; empty if the run records none."""
        return self._answers.numbers(_answer_column(run))

    def editions(self, run: RunDigest) -> list[int]:
        """Four numbers for each item: its input, golden answer, pass condition and question."""
        dataset = _dataset(run)
        if dataset not in self._editions:
            numbers = [0] * (_PARTS * len(run.ids))
            for part, history in enumerate(self._definitions):
                numbers[part::_PARTS] = history.numbers(_definition_column(run, part))
            self._editions = {dataset: numbers}  # the next run mostly has the same
        return self._editions[dataset]

    def cache_keys(self) -> dict[str, str]:
        """By run id, a hash of all that the run's numbers depend on.

        That is the runs up to it, in the suites that have an item's id in common with its own.
        """
        suites = self._timeline.all_suites
        related = {}
        for name, suite in suites.items():
            items = set(suite.items)
            related[name] = [other for other in suites if not items.isdisjoint(suites[other].items)]
        so_far: dict[str, str] = {}
        keys = {}
        for run in self._runs:
            earlier = [so_far[name] for name in related[run.suite] if name in so_far]
            keys[run.id] = so_far[run.suite] = key_for(earlier, run.content_hash)
        return keys

    @cached_property
    def _answers(self) -> "_ChecksumHistory":
        return _ChecksumHistory(map(_answer_column, self._runs))

    @cached_property
    def _definitions(self) -> list["_ChecksumHistory"]:
        """One for each part. Most runs define their items as an earlier one did, so add nothing."""
        distinct = {_dataset(run): run for run in self._runs}.values()
        histories = []
        for part in range(_PARTS):
            histories.append(_ChecksumHistory(_definition_column(run, part) for run in distinct))
        return histories


class _ChecksumHistory:
    """Each item's checksums of one kind, oldest first, packed so that they are quick to search."""

    def __init__(self, columns: Iterable[_Column]) -> None:
        by_item: dict[str, array[int]] = defaultdict(lambda: array("I"))
        for items, checksums in columns:
            for item, checksum in zip(items, checksums, strict=True):
                by_item[item].append(checksum)
        self._packed = {item: checksums.tobytes() for item, checksums in by_item.items()}

    def numbers(self, column: _Column) -> list[int]:
        """For each checksum, the byte at which its item first has it, counted from 1."""
        numbers = []
        for item, checksum in zip(*column, strict=True):
            packed = checksum.to_bytes(_CHECKSUM_BYTES, byteorder)
            numbers.append(self._packed[item].find(packed) + 1 if checksum else 0)
        return numbers


def _dataset(run: RunDigest) -> object:
    """What is equal for runs that have the same items, defined alike."""
    return run.ids, run.definitions, run.questions


def _answer_column(run: RunDigest) -> _Column:
    return (run.ids, fingerprints(run.answers)) if run.answers else ((), ())


def _definition_column(run: RunDigest, part: int) -> _Column:
    if part < _PARTS - 1:
        return run.ids, run.definition_column(part)
    return run.ids, memoryview(run.questions).cast("I") or [0] * len(run.ids)
