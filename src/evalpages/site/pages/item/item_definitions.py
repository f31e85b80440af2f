"""The pass conditions that an item had in other runs, to show each result under its own."""

from msgspec import Struct

from evalpages.model.digest import RunDigest
from evalpages.model.run import Item
from evalpages.store.result_store import ResultStore

_PASS_CONDITION = 2  # its place among the checksums of a definition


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
            content = (run.definitions, run.positions)
            if content == previous:
                self._stretches[-1][1] = place
            else:
                self._stretches.append([place, place])
            previous = content

    def others(self, item: str, shown_in: RunDigest) -> list[OtherDefinition]:
        """Those whose pass condition is not that of the run `shown_in`."""
        shown = _checksum(shown_in, item)
        spans_by_checksum: dict[int, list[list[int]]] = {}
        for first, last in self._stretches:
            checksum = _checksum(self._runs[first], item)
            if checksum is None or checksum == shown:
                continue
            spans = spans_by_checksum.setdefault(checksum, [])
            if spans and spans[-1][1] == first - 1:
                spans[-1][1] = last
            else:
                spans.append([first, last])
        found = []
        for checksum, spans in spans_by_checksum.items():
            run = self._runs[spans[-1][1]]
            result = self._store.fetch_item(run, item)[0]
            found.append(OtherDefinition(result, run, checksum != 0, spans))
        return found


def _checksum(run: RunDigest, item: str) -> int | None:
    position = run.positions.get(item)
    if position is None:
        return None
    return run.definition(position)[_PASS_CONDITION]
