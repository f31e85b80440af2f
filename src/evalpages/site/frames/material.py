"""The default frame: Material for MkDocs, around nothing but the reports."""

import json
import os
import re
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
from evalpages.site.shell import ShellsByDepth, frame_text
from evalpages.site.templates import Templates, asset_address

# Material's own search: with the source maps, 2 MB that no page asks for. And the sitemap's
# template, which MkDocs would copy as it is.
_UNUSED = ("assets/javascripts/lunr/", "assets/javascripts/workers/", "sitemap.xml")
_STORAGE_HELPERS = re.compile(r"<script>(__md_scope=.*?)</script>", re.DOTALL)
# The switch between light and dark, which is hidden without scripts, and the script that sets it.
_SWITCH = re.compile(
    r'(<form [^>]*data-md-component="palette">.*?</form>)\s*<script>(.*?)</script>', re.DOTALL
)
# Elements that Material's own script looks for, and that show nothing until it acts.
_UNSEEN = re.compile(
    r'<input class="md-toggle" data-md-toggle="\w+"[^>]*>'
    r'|<label class="md-overlay"[^>]*></label>'
    r'|<div data-md-component="(?:skip|announce)">\s*</div>'
    r'|<div class="md-dialog"[^>]*>\s*<div[^>]*></div>\s*</div>'
    r'|<script id="__config"[^>]*>[^<]*</script>'
)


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
    return _share_scripts(plugin.shells, folder)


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
    """Takes the shells from MkDocs' build, adds the logo, and leaves unused files out."""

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


def _share_scripts(shells: ShellsByDepth, folder: Path) -> ShellsByDepth:
    """The shells without what Material repeats in every page and only scripts use.

    That is over half of the frame, and a third of an item's page. It is written into `folder`, as
    scripts that pages share.
    """
    return {depth: _slimmed(html, "../" * depth, folder) for depth, html in shells.items()}


def _slimmed(html: str, root: str, folder: Path) -> str:
    """One shell without those parts. A user's theme that words a part differently keeps it."""
    helpers = _STORAGE_HELPERS.search(html)
    if helpers:
        html = html.replace(helpers[0], _script_tag(helpers[1], root, folder))
    switch = _SWITCH.search(html)
    if not switch:
        return html
    unseen = "".join(_UNSEEN.findall(html))
    script = (
        f'document.body.insertAdjacentHTML("afterbegin", {json.dumps(unseen)});\n'
        f'document.currentScript.insertAdjacentHTML("beforebegin", {json.dumps(switch[1])});\n'
        f"{switch[2]}\n"
    )
    return _UNSEEN.sub("", html.replace(switch[0], _script_tag(script, root, folder)))


def _script_tag(script: str, root: str, folder: Path) -> str:
    address = asset_address("frame.js", script.encode())
    (folder / address).write_bytes(script.encode())
    return f'<script src="{root}{address}"></script>'
