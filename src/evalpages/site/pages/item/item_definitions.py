"""The pass conditions that an item had in other runs, to show each result under its own."""

from itertools import groupby

from msgspec import Struct

from evalpages.analysis.history.item_history import ByItem
from evalpages.model.digest import RunDigest
from evalpages.model.run import Item
from evalpages.store.result_store import ResultStore

_PASS_CONDITIONS = slice(2, None, 3)  # their places among the checksums of a run's definitions


class OtherDefinition(Struct):
    """A definition that differs from the one on the page."""

    item: Item
    last_run: RunDigest
    is_recorded: bool
    spans: list[list[int]]
    """The first and last place, among the suite's runs, of each stretch that had it."""


class DefinitionFinder:
    """Finds an item's definitions in a suite's runs, which are in the catalog's order."""

    def __init__(self, runs: list[RunDigest], store: ResultStore) -> None:
        self._runs = runs
        self._store = store
        # Neighbours mostly define every item alike, and are then looked at only once.
        self._stretches: list[list[int]] = []
        previous = None
        for place, run in enumerate(runs):
            content = (run.definitions, run.ids)
            if content == previous:
                self._stretches[-1][1] = place
            else:
                self._stretches.append([place, place])
            previous = content
        firsts = [runs[first] for first, _ in self._stretches]
        checksums = [memoryview(run.definitions).cast("I")[_PASS_CONDITIONS] for run in firsts]
        self._checksums: ByItem[int | None] = ByItem(firsts, checksums, absent=None)

    def others(self, item: str, shown_in: RunDigest) -> list[OtherDefinition]:
        """The item's definitions whose pass condition is not that of the run `shown_in`."""
        *_, shown = shown_in.definition(shown_in.positions[item])
        checksums = self._checksums.of(item)
        if set(checksums) <= {shown, None}:
            return []
        spans_by_checksum: dict[int, list[list[int]]] = {}
        for checksum, group in groupby(range(len(checksums)), key=checksums.__getitem__):
            if checksum is None or checksum == shown:
                continue
            numbers = list(group)
            span = [self._stretches[numbers[0]][0], self._stretches[numbers[-1]][1]]
            spans_by_checksum.setdefault(checksum, []).append(span)
        found = []
        for checksum, spans in spans_by_checksum.items():
            run = self._runs[spans[-1][1]]
            result = self._store.fetch_item(run, item)[0]
            found.append(OtherDefinition(result, run, checksum != 0, spans))
        return found
