"""A runs folder with its settings: where every command, the plugin and the API start."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from msgspec import structs

from evalpages.loading.history import History
from evalpages.loading.ids_and_order.side_by_side import LineName, join_split_lines
from evalpages.loading.known_issues import KnownIssues, read_known_issues
from evalpages.loading.loading import load_history
from evalpages.loading.workers import Progress, Workers, no_progress
from evalpages.masking.masker import SHORTEST_SECRET, Masker
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.run import RunFacts
from evalpages.model.settings import TEMPLATE_FOLDER
from evalpages.model.withheld import hidden_id
from evalpages.parsing.settings_file import load_settings
from evalpages.parsing.values import web_address
from evalpages.store.cache import Cache, cache_folder, writable_cache
from evalpages.store.result_store import ResultStore


class Project:
    """The settings, the masker that follows from them, and the way to the runs."""

    def __init__(
        self,
        runs: Path | None = None,
        config: Path | None = None,
        *,
        site_url: str | None = None,
        columns: dict[str, str] | None = None,
        folder: Path = Path(),
    ) -> None:
        """`folder` stands in for the settings file's folder when there is no such file."""
        self.warnings: list[str] = []
        self.settings = load_settings(config, self.warnings)
        self.settings.column_flags = columns or {}
        self.folder = config.parent if config else folder
        self.runs = runs or self.folder / self.settings.site.runs
        self._mask_settings()
        self._follow_masked_suites()
        self._held_store: ResultStore | None = None
        self._split_lines: set[LineName] = set()
        self._stored: list[RunDigest] = []
        self.site_url = self.settings.site.site_url
        if site_url:
            try:
                self.site_url = web_address(site_url)
            except ValueError as error:
                raise EvalpagesError(Problem(str(error), where="--site-url")) from None

    @cached_property
    def masker(self) -> Masker:
        """The masker for text that does not come from a run, such as settings and messages."""
        return Masker(self.settings.site.redact)

    def __getstate__(self) -> dict[str, object]:
        """Workers are sent a project in a file, which must not hold the masker's secrets."""
        return {name: value for name, value in vars(self).items() if name != "masker"}

    @property
    def cache_folder(self) -> Path:
        """Where builds of these runs keep their work."""
        return cache_folder(self.folder, self.runs)

    def require_variables(self) -> None:
        """Stop unless every `redact.env` value is known. For all that stores or publishes."""
        causes = []
        for name in self.masker.unusable_variables:
            causes.append(f"{_unusable(name)}; set it, or its value could not be masked")
        if causes:
            raise EvalpagesError(*causes)

    def variable_warnings(self) -> list[str]:
        """The same causes, for commands that go on without those values."""
        unusable = self.masker.unusable_variables
        return [f"{_unusable(name)}, so nothing can be stored or published" for name in unusable]

    def watched(self) -> list[Path]:
        """The files and folders whose changes call for a new build."""
        site = self.settings.site
        paths = [self.runs, *map(Path, self.settings.files)]
        paths.append(self.folder / (site.templates or TEMPLATE_FOLDER))
        if site.logo:
            paths.append(self.folder / site.logo)
        return [path for path in paths if path.exists()]

    def read(
        self,
        path: Path | None = None,
        progress: Progress = no_progress,
        stated: RunFacts | None = None,
    ) -> History:
        """The numbers alone, helped by the cache of an earlier build but never writing to it.

        Runs from another `path` take their lines and corrections from the runs folder as last read.
        """
        store = self._held_store or ResultStore(Cache(self.cache_folder, is_writable=False))
        known = self.known_issues()
        stored = []
        if path and path != self.runs:
            stored = self._stored
            known.problems = []  # they are told when the runs folder itself is read
        with Workers(progress) as workers:
            folder = path or self.runs
            history = load_history(
                folder, self.settings, store, workers, stated, known=known, stored=stored
            )
        if path is None:
            self._split_lines, self._stored = history.split_lines, history.runs
        else:
            join_split_lines(history.runs, self._split_lines)
        return history

    def known_issues(self) -> KnownIssues:
        """Those of the runs folder. They hold for a run from elsewhere too."""
        return read_known_issues(self.runs, self.settings)

    @contextmanager
    def keeping_results(self) -> Iterator[ResultStore]:
        """A store that has the results of the runs that are `read` within the block."""
        with writable_cache(self.cache_folder if self.cache_folder.is_dir() else None) as cache:
            self._held_store = ResultStore(cache)
            try:
                yield self._held_store
            finally:
                self._held_store = None

    def readable_runs(self) -> list[RunDigest]:
        """The stored runs, if there are any, for callers to whom a broken file does not matter."""
        if not self.runs.exists():
            return []
        return self.read().runs

    def _mask_settings(self) -> None:
        """Those that pages show. Datasets and rubrics are masked with the runs they go into."""
        site = self.settings.site
        mask = self.masker.data
        site.title = mask(site.title, "title")
        for suite in (site, *site.suites.values()):
            suite.formerly = list(dict.fromkeys(suite.formerly + mask(suite.formerly, "suite")))
            suite.description = mask(suite.description, "description")
            suite.owners = mask(structs.replace(suite.owners), "owners")
            suite.critical = mask(suite.critical, "id")
            suite.must_pass = mask(suite.must_pass, "id")
            suite.accepted_failures = mask(suite.accepted_failures, "id")
            if site.publish.text != "all":  # the item's id may then be hidden
                suite.accepted_failures += list(map(hidden_id, suite.accepted_failures))

    def _follow_masked_suites(self) -> None:
        """Masking renames a suite whose name holds a secret, and its settings must still apply."""
        suites, definitions = self.settings.site.suites, self.settings.definitions_by_suite
        for name in list(suites):
            masked = self.masker.identity(name, "suite")
            if masked == name:
                continue
            suites[masked] = suites.pop(name)
            suites[masked].formerly.append(name)
            if name in definitions:
                definitions[masked] = definitions.pop(name)


def _unusable(variable: str) -> str:
    return f"redact.env names {variable}, which is unset or under {SHORTEST_SECRET} characters"
