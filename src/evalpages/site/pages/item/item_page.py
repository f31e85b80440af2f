"""An item's page: its definition, its history, its story and its latest result."""

from bisect import bisect_right
from copy import copy
from pathlib import Path

from markupsafe import Markup
from msgspec import Struct

from evalpages.analysis.history.timeline import Timeline
from evalpages.loading.input_files import input_files
from evalpages.loading.project import Project
from evalpages.model import addresses
from evalpages.model.attempts import item_outcome
from evalpages.model.digest import RunDigest
from evalpages.model.run import Item
from evalpages.site.components import indicators
from evalpages.site.components.result_views import ResultRenderer
from evalpages.site.draft import STATIC_ROWS, Draft
from evalpages.site.pages.item.item_definitions import DefinitionFinder
from evalpages.site.pages.item.item_scores import ItemScores
from evalpages.site.pages.item.item_standing import Standing, standing_of
from evalpages.site.pages.item.item_story import item_story
from evalpages.store.result_store import cached_results_of


class LineHistory(Struct):
    """An item's outcomes in the runs of one variant."""

    standing: Standing
    strip: Markup
    hidden: int
    """Runs too old for the strip, which the page's script can add."""


class ItemPages:
    """Drafts the pages of one suite's items."""

    def __init__(
        self, project: Project, timeline: Timeline, suite_name: str, results: ResultRenderer
    ) -> None:
        suite = timeline.all_suites[suite_name]
        self.project = project
        self.suite = suite
        self.results = results
        self.dataset = project.settings.definitions(suite.name).dataset
        self.runs = [entry.run for entry in suite.entries]
        self.branch_runs = [entry.run for entry in suite.branch_entries]
        self.scores = ItemScores(suite.lines)
        self.slugs = {}
        """Of both kinds of run, in the order of the catalog that the page's script reads."""
        for entry in timeline.entries.values():
            if entry.run.suite == suite_name:
                self.slugs[entry.run] = addresses.run_slug(entry.run.id)
        self.definitions = DefinitionFinder(list(self.slugs), results.store)

    def draft(self, page: Draft, item: str, catalog_version: str) -> None:
        """Add one item's page to the output."""
        standings = []
        for line in self.suite.lines:
            standing = standing_of(item, line)
            if standing:
                standings.append(standing)
        story = item_story(item, standings, self.runs, self.results)

        newest = latest = self._latest_run_with(item)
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
            lines=[self._history(page, item, standing) for standing in standings],
            scores=self.scores.table(page, item),
            other_definitions=other_definitions,
            story=story,
            latest=latest,
            is_newest=latest is newest,
            result=result,
            places=",".join([_place(run, item) for run in self.slugs]),
            branch_strip=self._strip(page, item, self.branch_runs),
            catalog_version=catalog_version,
        )

    def _latest_run_with(self, item: str) -> RunDigest | None:
        """A branch's run only if the main line never had the item."""
        for run in reversed(self.branch_runs + self.runs):
            if item in run.positions:
                return run
        return None

    def _from_dataset(self, item: str) -> Item:
        if self.dataset and item in self.dataset.items and self.results.level == "all":
            return self.project.masker.data(copy(self.dataset.items[item]))
        return Item(id=item)

    def _files(self, item: Item) -> dict[str, str]:
        if not (self.dataset and item.input and item.id in self.dataset.items):
            return {}
        # Only names from the dataset are followed: a run cannot ask for a file to be published.
        named = self.dataset.items[item.id].input or ""
        found = input_files(named, Path(self.dataset.folder))
        mask = self.project.masker.text
        return {mask(name): mask(text) for name, text in found.items()}

    def _strip(self, page: Draft, item: str, runs: list[RunDigest]) -> Markup:
        """A dot for each of the latest of these runs that have the item."""
        dots = []
        for run in [run for run in runs if item in run.positions][-STATIC_ROWS:]:
            attempts = run.attempts_at(item)
            sign = indicators.sign(attempts)
            dots.append(page.marks.run_dot(self.slugs[run], _letter(attempts), sign))
        return Markup("".join(dots))

    def _history(self, page: Draft, item: str, standing: Standing) -> LineHistory:
        hidden = max(0, len(standing.runs) - STATIC_ROWS)
        return LineHistory(standing, self._strip(page, item, standing.runs), hidden)


def _letter(attempts: str) -> str:
    if len(attempts) == 1:
        return attempts
    return indicators.OUTCOME_LETTERS[item_outcome(attempts)]


def _place(run: RunDigest, item: str) -> str:
    """The outcome's letter, and the number of the data file that holds the result."""
    position = run.positions.get(item)
    if position is None:
        return ""
    chunk = bisect_right(cached_results_of(run).chunk_starts, position) - 1
    return f"{_letter(run.attempts[position])}{chunk}"
