"""The pages about the whole history. A new one is a `SitePage` in a module, and a line here."""

from evalpages.analysis.history.timeline import Timeline
from evalpages.model import addresses
from evalpages.site.pages import (
    comparison_pages,
    failure_pages,
    home_page,
    redirects,
    release_pages,
)
from evalpages.site.pages.overview import Overview, SitePage
from evalpages.site.pages.suite import suite_page
from evalpages.store.run_file import schema_text


def _draft_schema(overview: Overview) -> None:
    """Publish the run file's JSON Schema, so that editors can check run files against it."""
    overview.output.files[addresses.SCHEMA] = schema_text().encode()


SITE_PAGES = [
    home_page.PAGE,
    suite_page.PAGE,
    suite_page.DATA,
    redirects.LATEST,
    redirects.MOVED_RUNS,
    release_pages.PAGE,
    failure_pages.FAILURES_PAGE,
    failure_pages.ISSUES_PAGE,
    comparison_pages.PAGE,
    SitePage(_draft_schema, linkable=lambda timeline: [addresses.SCHEMA]),
    redirects.FORMER_NAMES,  # last, since it copies what others wrote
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
