"""Takes shells from a MkDocs build, for the command and for the plugin alike.

A shell is a themed page with slots in place of its title and content.
"""

from collections.abc import Iterable
from typing import Any, cast

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from evalpages.site import shell

# MkDocs renders one empty page at each depth, and every real page is stamped into one of these.
_SHELL_PAGES = ("index.md", "compare/index.md", "items/shell/index.md")
_HEADING_DECOY = "<!--<h1-->"  # the theme adds a heading of its own unless the content has one


class _WrittenLater(File):
    """Lets MkDocs check a host page's link to a file that is written after its own work."""

    def copy_file(self, dirty: bool = False) -> None:
        """There is nothing to copy."""


class ShellHooks:
    """The events that a MkDocs plugin mixes in to have `shells` filled."""

    def expect_build(self, title: str, prefix: str = "", linkable: Iterable[str] = ()) -> None:
        """Call before each build. A host's pages may link to the `linkable` addresses."""
        self.title = title
        self.prefix = prefix
        """The reports' folder in the site, with its closing slash."""
        self.linkable = linkable
        self.shells: shell.ShellsByDepth = {}
        self._depths: dict[str, int] = {}
        for depth, name in enumerate(_SHELL_PAGES):
            self._depths[prefix + name] = depth

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        """Add the empty pages, of which only the home page is in the navigation."""
        for name, depth in self._depths.items():
            inclusion = InclusionLevel.NOT_IN_NAV if depth else InclusionLevel.INCLUDED
            file = File.generated(config, name, content="", inclusion=inclusion)
            file.use_directory_urls = False  # one set of addresses, which works from file:// too
            files.append(file)
        for address in self.linkable:
            file = _WrittenLater.generated(config, self.prefix + address, content="")
            file.use_directory_urls = False
            files.append(file)
        return files

    def on_page_markdown(
        self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files
    ) -> str:
        """Name the pages before MkDocs draws the navigation and the sitemap."""
        depth = self._depths.get(page.file.src_uri)
        if depth is None:
            return markdown
        page.meta.update(title=shell.frame_text(self.title), hide=["toc"])
        if depth > 0:
            page.meta["search"] = {"exclude": True}
            page.canonical_url = None
            page.abs_url = None
        return markdown

    @event_priority(-100)  # after search and any other plugin that reads the real page
    def on_page_context(
        self, context: TemplateContext, /, *, page: Page, config: MkDocsConfig, nav: Navigation
    ) -> TemplateContext:
        """Give the theme a stand-in with slots, while the navigation keeps the real title."""
        if page.file.src_uri in self._depths:
            stand_in = object.__new__(Page)
            vars(stand_in).update(vars(page))
            stand_in.meta = {**page.meta, "title": shell.TITLE, "description": shell.DESCRIPTION}
            stand_in.content = _HEADING_DECOY + shell.BODY
            stand_in.canonical_url = shell.ADDRESS
            cast(dict[str, Any], context)["page"] = stand_in
        return context

    @event_priority(-100)  # so that a shell has every other plugin's changes
    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        """Keep a rendered shell, in place of publishing it."""
        depth = self._depths.get(page.file.src_uri)
        if depth is None:
            return output
        self.shells[depth] = output.replace(_HEADING_DECOY, "")
        return ""  # MkDocs writes no file for an empty page
