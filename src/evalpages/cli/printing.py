"""What `report` and `compare` share in printing Markdown and JSON."""

import json
from typing import TYPE_CHECKING

import click

from evalpages.cli.console import Console

if TYPE_CHECKING:
    from evalpages.loading.project import Project


def link_base(console: Console, project: "Project") -> str | None:
    """The site's address, with a warning when there is none."""
    if project.site_url is None:
        console.warn(["no links are printed without site_url in the settings, or --site-url"])
    return project.site_url


def print_json(data: object) -> None:
    """Indented, and valid for a strict parser."""
    click.echo(json.dumps(data, indent=2, allow_nan=False))
