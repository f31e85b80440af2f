"""What every job of a build may draw on."""

from functools import cache, partial

from msgspec import structs

from evalpages.analysis.gate.releases import Releases
from evalpages.loading.history import History
from evalpages.loading.project import Project
from evalpages.site import browser_data
from evalpages.site.checksum_numbers import ChecksumNumbers
from evalpages.site.components.result_views import ResultRenderer
from evalpages.site.packing import data_script
from evalpages.site.pages.item.item_page import ItemPages
from evalpages.site.retention import site_retention
from evalpages.site.saved_timeline import hash_of_run, timeline_of
from evalpages.site.templates import Templates
from evalpages.store.cache import key_for
from evalpages.store.result_store import ResultStore

_VERSION_LENGTH = 8  # enough to tell one catalog from those that a browser may have cached


class BuildContext:
    """The history of one build, arranged for its pages, with the templates that show it."""

    def __init__(
        self, project: Project, history: History, store: ResultStore, saves_timeline: bool = False
    ) -> None:
        self.project = project
        self.history = history
        self.store = store
        self.cache = store.cache
        site = project.settings.site
        self.templates = Templates(project.folder, site.templates)
        self.run_hash = cache(hash_of_run)
        self.timeline = timeline_of(
            history.runs,
            project.settings,
            self.cache,
            history.known_issues,
            save=saves_timeline,
            run_hash=self.run_hash,
        )
        self.releases = Releases(self.timeline)
        self.retention = site_retention(self.timeline, self.releases, site.publish)
        self.results = ResultRenderer(self.templates, store, site.publish.text, self.retention)
        self.item_pages = cache(partial(ItemPages, project, self.timeline, self.results))
        """Given a suite's name, what drafts the pages of its items."""
        self.checksum_numbers = ChecksumNumbers(self.timeline)
        self.catalog = data_script(browser_data.catalog(self.timeline))
        self.catalog_version = key_for(self.catalog)[:_VERSION_LENGTH]

    def __reduce__(self) -> tuple[type["BuildContext"], tuple[Project, History, ResultStore]]:
        """A worker makes its own, from the history without the account of each file."""
        return BuildContext, (self.project, structs.replace(self.history, readings={}), self.store)
