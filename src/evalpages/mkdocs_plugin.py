"""The MkDocs plugin, which mounts the reports in a folder of an existing Material site."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from pathlib import Path
from typing import Any, Literal

from mkdocs.config import Config, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger

from evalpages.loading.project import Project
from evalpages.model.errors import EvalpagesError
from evalpages.model.text import printable
from evalpages.parsing.settings_file import find_settings
from evalpages.site.build import open_build, sum_up
from evalpages.site.frames import host_site
from evalpages.site.frames.mkdocs_server import Watcher
from evalpages.site.frames.mkdocs_shells import ShellHooks
from evalpages.site.output_folder import remove_sites_below, staged
from evalpages.site.pages.page_list import linkable_addresses
from evalpages.site.writer import write_site

log = get_plugin_logger("evalpages")

_FOLDER_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*")  # no ".." and nothing that needs quoting


class Options(Config):
    """What `mkdocs.yml` may set under the plugin's name."""

    folder = config_options.Type(str, default="evals")
    runs = config_options.Optional(config_options.Type(str))
    config = config_options.Optional(config_options.Type(str))
    keep_going = config_options.Type(bool, default=False)
    cache = config_options.Type(bool, default=True)


class EvalpagesPlugin(ShellHooks, BasePlugin[Options]):
    """Uses the host site as the reports' frame, and writes them once MkDocs has finished."""

    def __init__(self) -> None:
        self.project: Project | None = None
        self._is_dirty = False
        # Holds the cache and the last site from the first event of a build to its last.
        self._current_build = ExitStack()

    def on_startup(self, *, command: Literal["build", "gh-deploy", "serve"], dirty: bool) -> None:
        """Having this event keeps the plugin alive between the builds of `mkdocs serve`."""
        self._is_dirty = dirty

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        """Runs are read before MkDocs empties the site, so bad input leaves the last good one."""
        self._current_build.close()
        folder = self.config.folder.strip("/")
        with self._as_plugin_errors():
            _check_folder(folder, config)
            project = self.project = self._open_project(config)
            opening = open_build(project, self.config.keep_going, self.config.cache)
            self.context, self.workers = self._current_build.enter_context(opening)
        site_folder = Path(config.site_dir)
        if self._is_dirty:
            # MkDocs then empties nothing, and old pages may hold text that is now withheld.
            host_site.discard(site_folder)
            with self._as_plugin_errors():
                remove_sites_below(site_folder)
        else:
            host_site.set_aside(site_folder)
            self._current_build.callback(host_site.put_back, site_folder)
        title = project.settings.site.title
        self.expect_build(title, f"{folder}/", linkable_addresses(self.context.timeline))
        home_page = f"{folder}/index.md"
        if isinstance(config.nav, list) and repr(home_page) not in repr(config.nav):
            config.nav.append({escape(title): home_page})

    @event_priority(-100)  # after minifiers, which would rewrite and rename the reports' files
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        """Write the reports into the finished site."""
        site_folder = Path(config.site_dir)
        reports_url = None
        if config.site_url:
            reports_url = config.site_url + self.prefix
        with self._as_plugin_errors(), self._current_build:
            with staged(site_folder / self.prefix) as site:
                write_site(self.context, self.workers, site, self.shells, reports_url)
            built = sum_up(self.context, site_folder)
            host_site.discard(site_folder)
        # As information: under --strict, a README among the runs must not fail the build.
        for line in (*self.context.project.warnings, *built.warnings, *built.notes, built.summary):
            log.info(self._safe(line))

    def on_build_error(self, *, error: Exception) -> None:
        """Put the last site back, and free the cache for the next build."""
        self._current_build.close()

    def on_shutdown(self) -> None:
        """The same after Ctrl-C, which MkDocs does not count as an error of the build."""
        self._current_build.close()

    def on_serve(
        self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Callable[..., Any]
    ) -> LiveReloadServer:
        """Rebuild when a run, a setting or a template changes."""
        Watcher(server).watch(self.context.project.watched())
        return server

    def _open_project(self, config: MkDocsConfig) -> Project:
        home = Path(config.config_file_path or ".").absolute().parent
        runs = None
        if self.config.runs:
            runs = home / self.config.runs
        settings = home / self.config.config if self.config.config else find_settings(home)
        project = Project(runs, settings, folder=home)
        if project.runs.resolve().is_relative_to(Path(config.docs_dir).resolve()):
            raise EvalpagesError("move the runs out of the docs, which MkDocs publishes unmasked")
        return project

    def _safe(self, line: str) -> str:
        if self.project:
            line = self.project.masker.message(line)
        return printable(line)

    @contextmanager
    def _as_plugin_errors(self) -> Iterator[None]:
        try:
            yield
        except EvalpagesError as error:
            lines = []
            for problem in error.problems:
                lines.append(f"evalpages: {self._safe(str(problem))}")
            raise PluginError("\n".join(lines)) from None


def _check_folder(folder: str, config: MkDocsConfig) -> None:
    if not _FOLDER_NAME.fullmatch(folder):
        raise EvalpagesError(f"folder must be a name such as evals, not {folder!r}")
    if Path(config.docs_dir, folder).exists():
        raise EvalpagesError(f"the docs already have {folder!r}; set another folder")
