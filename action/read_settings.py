"""Prints what the action needs to know of the settings, as JSON."""

import json
import sys
from pathlib import Path

from evalpages.cli.console import Console
from evalpages.cli.options import open_project
from evalpages.loading.project import Project
from evalpages.model.errors import EvalpagesError
from evalpages.parsing.documents import parse_data, read_text
from evalpages.parsing.values import with_plain_keys


def is_text_chosen(project: Project) -> bool:
    """Whether `publish.text` is written out, which the settings cannot tell from its default."""
    if not project.settings.files:
        return False
    text = read_text(Path(project.settings.files[0]))
    if not text.strip():
        return False
    written = with_plain_keys(parse_data(text, ".yml") or {})
    return bool(with_plain_keys(written.get("publish") or {}).get("text"))


config, site_url = sys.argv[1:]
console = Console()
try:
    project = open_project(console, None, Path(config) if config else None, (), site_url)
except EvalpagesError as error:
    for problem in error.problems:
        console.note(f"error: {problem}")
    sys.exit(2)
facts = {
    "runs": str(project.runs.resolve()),
    "site_url": project.site_url,
    "main_branch": project.settings.site.main_branch,
    "unset_variables": ", ".join(project.masker.unusable_variables),
    "text": project.settings.site.publish.text,
    "attachments": project.settings.site.publish.attachments,
    "is_text_chosen": is_text_chosen(project),
}
print(json.dumps(facts))
