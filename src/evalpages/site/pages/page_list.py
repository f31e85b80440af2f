"""The pages about the whole history. A new one is a module with a `PAGE`, and a line here."""

from evalpages.analysis.history.timeline import Timeline
from evalpages.model import addresses
from evalpages.site.pages import comparison_pages, release_pages, schema_file
from evalpages.site.pages.failures import failures_page, issues_page
from evalpages.site.pages.home import home_page
from evalpages.site.pages.overview import Overview
from evalpages.site.pages.redirects import former_names, latest_pages, moved_runs
from evalpages.site.pages.suite import suite_data, suite_page

SITE_PAGES = [
    home_page.PAGE,
    suite_page.PAGE,
    suite_data.PAGE,
    latest_pages.PAGE,
    moved_runs.PAGE,
    release_pages.PAGE,
    failures_page.PAGE,
    issues_page.PAGE,
    comparison_pages.PAGE,
    schema_file.PAGE,
    former_names.PAGE,  # last, since it copies what others wrote
]


def draft_site_pages(overview: Overview) -> None:
    """Add every page in the list to the overview's output."""
    for page in SITE_PAGES:
        page.draft(overview)


def linkable_addresses(timeline: Timeline) -> list[str]:
    """The files that a host site's own pages may link to."""
    found: list[str] = []
    for page in SITE_PAGES:
        found += page.linkable(timeline)
    for run_id, entry in timeline.entries.items():
        for base in comparison_pages.stored_bases(entry):
            found.append(addresses.stored_comparison(base.run.id, run_id))
        for extension in ("html", "json", "csv"):
            found.append(addresses.run(run_id, extension))
    for suite in timeline.all_suites.values():
        for item in suite.items:
            found.append(addresses.item(suite.name, item))
    return found
