"""An item's page: its definition, its history, its story and its latest result."""

from copy import copy
from itertools import compress, groupby
from operator import add
from pathlib import Path

from markupsafe import Markup
from msgspec import Struct

from evalpages.analysis.history.item_history import ByItem, attempts_by_item
from evalpages.analysis.history.timeline import Timeline
from evalpages.loading.input_files import input_files
from evalpages.loading.project import Project
from evalpages.model import addresses
from evalpages.model.attempts import NOT_RUN, outcome_letter
from evalpages.model.digest import RunDigest
from evalpages.model.run import Item
from evalpages.site.components import indicators
from evalpages.site.components.result_views import ResultRenderer
from evalpages.site.draft import STATIC_ROWS, Draft
from evalpages.site.pages.item.item_past import Standing, item_story, standing_of
from evalpages.site.pages.item.item_scores import ItemScores
from evalpages.store.result_store import ResultStore, chunks

_PASS_CONDITION = 2  # its place among the checksums of a definition


class LineHistory(Struct):
    """An item's outcomes in the runs of one variant."""

    standing: Standing
    strip: Markup
    hidden: int
    """Runs too old for the strip, which the page's script can add."""


class ItemPages:
    """Drafts the pages of one suite's items.

    Every one of them changes with each new run. So what they share is arranged here once, and a
    page then reads its item across the runs with `ByItem` and `map`, and not run by run.
    """

    def __init__(
        self, project: Project, timeline: Timeline, results: ResultRenderer, suite_name: str
    ) -> None:
        suite = timeline.all_suites[suite_name]
        self.project = project
        self.suite = suite
        self.results = results
        self.dataset = project.settings.definitions(suite.name).dataset
        self.runs = [entry.run for entry in suite.entries]
        self.branch_runs = [entry.run for entry in suite.branch_entries]
        self._branch_attempts = attempts_by_item(self.branch_runs)
        self.scores = ItemScores(suite.lines)
        self.slugs = {}
        """Each run's slug, branches included, in the order of the catalog that scripts read."""
        for entry in timeline.entries.values():
            if entry.run.suite == suite_name:
                self.slugs[entry.run] = addresses.run_slug(entry.run.id)
        every_run = list(self.slugs)
        self._order = {run: place for place, run in enumerate(every_run)}
        self._attempts = attempts_by_item(every_run)
        self._data_files = ByItem(every_run, map(_data_file_numbers, every_run), absent="")
        self.definitions = DefinitionFinder(every_run, results.store)

    def draft(self, page: Draft, item: str, catalog_version: str) -> None:
        """Add one item's page to the output."""
        standings = []
        for line in self.suite.lines:
            standing = standing_of(item, line)
            if standing:
                standings.append(standing)
        story = item_story(item, standings, self.runs, self.results)

        branch_attempts = self._branch_attempts.of(item)
        branch_runs = list(compress(self.branch_runs, branch_attempts))
        branch_strip = self._strip(page, branch_runs, list(filter(None, branch_attempts)))

        newest = self._newest_run(standings, branch_runs)
        latest = newest
        if story and not story.is_over and len(standings) > 1:
            latest = story.latest.run  # and not another variant's pass
        other_definitions = []
        if latest:
            attempts = self.results.store.fetch_item(latest, item)
            definition: Item = attempts[0]
            result = self.results.html(latest, attempts, is_on_page=True)
            other_definitions = self.definitions.others(item, latest)
        else:
            definition = self._from_dataset(item)
            result = None

        title = item
        if item.isdigit():
            title = f"Item {item}"
        page.finish(
            "item",
            title,
            f"The history of item {item} in {self.suite.name}.",
            suite=self.suite,
            item=definition,
            files=self._files(definition),
            standings=standings,
            lines=[self._history(page, standing) for standing in standings],
            scores=self.scores.table(page, item),
            other_definitions=other_definitions,
            story=story,
            latest=latest,
            is_newest=latest is newest,
            result=result,
            places=self._places(item),
            branch_strip=branch_strip,
            catalog_version=catalog_version,
        )

    def _newest_run(
        self, standings: list[Standing], branch_runs: list[RunDigest]
    ) -> RunDigest | None:
        """The last run that has an item. It is a branch's only if the main line never had it."""
        last_runs = [standing.runs[-1] for standing in standings] or branch_runs
        return max(last_runs, key=self._order.__getitem__, default=None)

    def _from_dataset(self, item: str) -> Item:
        """The definition of an item that has never been run."""
        if self.dataset and item in self.dataset.items and self.results.level == "all":
            return self.project.masker.data(copy(self.dataset.items[item]))
        return Item(id=item)

    def _files(self, item: Item) -> dict[str, str]:
        """The text of each file that the item's input names, by its name."""
        if not (self.dataset and item.input and item.id in self.dataset.items):
            return {}
        # Only names from the dataset are followed: a run cannot ask for a file to be published.
        named = self.dataset.items[item.id].input or ""
        found = input_files(named, Path(self.dataset.folder))
        mask = self.project.masker.text
        return {mask(name): mask(text) for name, text in found.items()}

    def _history(self, page: Draft, standing: Standing) -> LineHistory:
        hidden = max(0, len(standing.runs) - STATIC_ROWS)
        return LineHistory(standing, self._strip(page, standing.runs, standing.attempts), hidden)

    def _strip(self, page: Draft, runs: list[RunDigest], attempts: list[str]) -> Markup:
        """A dot for each of the latest of these runs, in which an item had those attempts."""
        slugs = map(self.slugs.__getitem__, runs[-STATIC_ROWS:])
        letters = map(outcome_letter, attempts[-STATIC_ROWS:])
        signs = map(indicators.sign, attempts[-STATIC_ROWS:])
        return Markup("".join(map(page.marks.run_dot, slugs, letters, signs)))

    def _places(self, item: str) -> str:
        """Where the page's script finds the item's results, such as "P0,,F1".

        For each run it has the outcome's letter and the number of the data file, or nothing.
        """
        letters = map(outcome_letter, self._attempts.of(item))
        return ",".join(map(add, letters, self._data_files.of(item))).replace(NOT_RUN, "")


def _data_file_numbers(run: RunDigest) -> list[str]:
    """For each of the run's items, the number of the data file that holds its result."""
    numbers: list[str] = []
    for number, positions in enumerate(chunks(run)):
        numbers += [str(number)] * len(positions)
    return numbers


class OtherDefinition(Struct):
    """An item's definition in other runs, which the page shows beside their results."""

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
        checksums = [run.definition_column(_PASS_CONDITION) for run in firsts]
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
