"""A frame of one template and one style sheet, which needs neither MkDocs nor a theme."""

from pathlib import Path
from urllib.parse import urlsplit

from markupsafe import Markup
from msgspec import structs

from evalpages.loading.project import Project
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.site import shell
from evalpages.site.templates import Templates
from evalpages.store.cache import key_for

_VERSION_LENGTH = 10  # as in the names of the other assets
_WHEN_DARK = "@media screen and (prefers-color-scheme: dark)"  # paper stays white


def plain_frame(project: Project, templates: Templates, folder: Path) -> shell.ShellsByDepth:
    """Write the style sheet, the logo and the 404 page into `folder`, and return the shells."""
    site = project.settings.site
    styles = templates.files["plain/plain.css"].read_bytes()
    styles += f"{_WHEN_DARK} {{\n{templates.dark_styles()}\n}}\n".encode()
    styles_address = f"assets/{key_for(styles)[:_VERSION_LENGTH]}.plain.css"
    logo = templates.files["theme/assets/logo.svg"]
    logo_address = "assets/logo.svg"
    if site.logo:
        logo = project.folder / site.logo
        logo_address = f"assets/own-logo{logo.suffix}"
        if not logo.is_file():
            raise EvalpagesError(Problem("no such file", str(logo), "logo"))
    (folder / "assets").mkdir()
    (folder / styles_address).write_bytes(styles)
    (folder / logo_address).write_bytes(logo.read_bytes())

    site = structs.replace(site, title=Markup(shell.frame_text(site.title)))
    parts = {"site": site, "slots": shell, "styles": styles_address, "logo": logo_address}
    if project.site_url:  # the page answers at any depth, so its links start at the host's root
        root = urlsplit(project.site_url).path
        report_styles, _ = templates.assets()["style.css"]
        html = templates.render("plain_404", root=root, report_styles=report_styles, **parts)
        (folder / "404.html").write_bytes(html.encode())
    shells = {}
    for depth in shell.DEPTHS:
        root = "../" * depth
        shells[depth] = templates.render("plain_frame", root=root, **parts)
    return shells
