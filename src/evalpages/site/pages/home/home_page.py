"""The home page: one decision, and a row for each suite."""

from evalpages.analysis.gate.decision import GRAVEST_FIRST, gravity
from evalpages.analysis.report import Report
from evalpages.model import addresses
from evalpages.model.number_formats import count
from evalpages.site.components.headline_numbers import tiles
from evalpages.site.pages.home.home_status import HomeStatus
from evalpages.site.pages.home.suite_rows import suite_tables
from evalpages.site.pages.overview import Overview, SitePage

_RECENT_RELEASES = 4  # as many as one line holds; the list has them all


def _draft(overview: Overview) -> None:
    timeline = overview.timeline
    page = overview.new_page(addresses.HOME)
    suites = []
    for suite in timeline.all_suites.values():
        suites.append((overview.suite_parts(page, suite), overview.current_reports(suite)))
    suites.sort(key=lambda pair: _place(pair[1]))
    versions = overview.releases.listed[-_RECENT_RELEASES:]
    if overview.releases.is_versioned_apart:
        versions = []  # each would seem to be missing every other line
    releases = [overview.release(version) for version in reversed(versions)]
    size = f"{count(len(timeline.entries), 'run')} in {count(len(suites), 'suite')}."
    status = HomeStatus(timeline, overview.verdicts, releases[0] if releases else None)
    page.finish(
        "home",
        "Overview",
        overview.site.description or size,
        site=overview.site,
        left_out=overview.left_out,
        suites=suites,
        releases=releases,
        status=status,
        tables=suite_tables(list(timeline.all_suites.values()), status.cells(), overview.rankings),
        tiles=tiles,
    )


def _place(current: list[Report]) -> int:
    """The worst suite first, and last those with no run to judge."""
    if not current:
        return len(GRAVEST_FIRST)
    return gravity(current[0].decision)


PAGE = SitePage(_draft, linkable=lambda timeline: [addresses.HOME])
