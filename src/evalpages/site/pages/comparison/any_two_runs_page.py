"""The page that compares any two runs. site_template/js/compare.js fills it in."""

from evalpages.model import addresses
from evalpages.site.pages.overview import Overview, SitePage


def _draft(overview: Overview) -> None:
    overview.new_page(addresses.COMPARE).finish(
        "compare",
        "Compare two runs",
        "What changed, and is it noise?",
        catalog_version=overview.catalog_version,
    )


PAGE = SitePage(_draft, linkable=lambda timeline: [addresses.COMPARE])
