"""The default frame: MkDocs Material, around nothing but the reports."""

import os
import tempfile
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files

from evalpages.loading.project import Project
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.site.frames.mkdocs_shells import ShellHooks
from evalpages.site.frames.shared_scripts import share_scripts
from evalpages.site.shell import ShellsByDepth, frame_text
from evalpages.site.templates import Templates

# Material's own search: with the source maps, 2 MB that no page asks for. And the sitemap's
# template, which MkDocs would copy as it is.
_UNUSED = ("assets/javascripts/lunr/", "assets/javascripts/workers/", "sitemap.xml")


def material_frame(project: Project, templates: Templates, folder: Path) -> ShellsByDepth:
    """Write the theme's files into `folder`, and return its shells."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")  # meant for those who choose MkDocs' version
    plugin = _FramePlugin()
    plugin.expect_build(project.settings.site.title)
    with tempfile.TemporaryDirectory() as no_docs:
        try:
            config = _config(project, templates, folder, no_docs)
            if project.settings.site.logo:
                plugin.use_logo(project.folder / project.settings.site.logo, config)
            config.plugins["evalpages"] = plugin
            build(config)
        except MkDocsException as error:
            file = str(templates.files["mkdocs.yml"])
            raise EvalpagesError(Problem(error.format_message(), file)) from error
    return share_scripts(plugin.shells, folder)


def _config(project: Project, templates: Templates, folder: Path, no_docs: str) -> MkDocsConfig:
    site = project.settings.site
    config = load_config(
        str(templates.files["mkdocs.yml"]),
        site_name=frame_text(site.title),  # the theme prints it as it is
        site_url=project.site_url,
        site_dir=str(folder),
        docs_dir=no_docs,
        use_directory_urls=False,
    )
    overrides = [str((each / "theme").resolve()) for each in templates.folders]
    config.theme.dirs = overrides + config.theme.dirs
    # The sitemap is stamped with today's date, and the 404 page has no links without site_url.
    config.theme.static_templates.discard("sitemap.xml")
    if project.site_url is None:
        config.theme.static_templates.discard("404.html")
    config.extra["colors"] = site.colors
    return config


class _FramePlugin(ShellHooks, BasePlugin[LegacyConfig]):
    logo: Path | None = None

    def use_logo(self, logo: Path, config: MkDocsConfig) -> None:
        if not logo.is_file():
            raise EvalpagesError(Problem("no such file", str(logo), "logo"))
        self.logo = logo
        config.theme["logo"] = config.theme["favicon"] = f"assets/own-logo{logo.suffix}"

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        used = Files([])
        for file in files:
            if not file.src_uri.startswith(_UNUSED) and not file.src_uri.endswith(".map"):
                used.append(file)
        if self.logo:
            logo = File.generated(config, config.theme["logo"], content=self.logo.read_bytes())
            used.append(logo)
        return super().on_files(used, config=config)
