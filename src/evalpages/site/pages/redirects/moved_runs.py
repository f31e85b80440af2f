"""The address that a run had before its table grew, or before a namesake joined its file."""

from collections import defaultdict

from evalpages.model import addresses
from evalpages.site.pages.overview import Overview, SitePage


def _draft(overview: Overview) -> None:
    entries = overview.timeline.entries
    runs_by_name = defaultdict(list)
    for entry in entries.values():
        for name in entry.run.other_ids:
            if name not in entries:
                runs_by_name[name].append(entry.run)
    for name, runs in runs_by_name.items():
        address = addresses.run(name)
        links = {run.id: addresses.root_from(address) + addresses.run(run.id) for run in runs}
        text = overview.templates.render("moved", former=name, links=links)
        overview.output.files[address] = text.encode()


PAGE = SitePage(_draft, linkable=lambda timeline: [])
