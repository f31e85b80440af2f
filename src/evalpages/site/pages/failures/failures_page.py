"""The page that searches every failure. site_template/js/failures.js fills it in."""

from evalpages.model import addresses
from evalpages.model.number_formats import count
from evalpages.site.pages.overview import Overview, SitePage


def _draft(overview: Overview) -> None:
    entries = [entry for entry in overview.timeline.entries.values() if not entry.branch]
    failures = sum(len(entry.run.failures) for entry in entries)
    overview.new_page(addresses.FAILURES).finish(
        "failures",
        "Failures",
        f"Search {count(failures, 'failure')} of {count(len(entries), 'run')}.",
        catalog_version=overview.catalog_version,
        text_level=overview.site.publish.text,
    )


PAGE = SitePage(_draft, linkable=lambda timeline: [addresses.FAILURES])
