"""A page for each suite: its variants, trends, runs, problem items, dataset, rubric and judge."""

from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import Timeline
from evalpages.model import addresses
from evalpages.model.number_formats import count
from evalpages.site.components.headline_numbers import tiles
from evalpages.site.pages.overview import Overview, SitePage
from evalpages.site.pages.suite.class_trends import class_trends
from evalpages.site.pages.suite.health_tables import health_findings
from evalpages.site.pages.suite.item_grid import item_grid


def _draft(overview: Overview) -> None:
    for suite in overview.timeline.all_suites.values():
        if suite.entries:
            _draft_suite(overview, suite)
        else:
            page = overview.new_page(addresses.suite(suite.name))
            about = f"{count(len(suite.branch_entries), 'run')} on branches."
            page.finish("branch_suite", suite.name, about, suite=overview.suite_parts(page, suite))


def _draft_suite(overview: Overview, suite: Suite) -> None:
    newest_rubric = newest_judge = None
    for entry in suite.entries:
        newest_rubric = entry.run.facts.rubric or newest_rubric
        newest_judge = entry.run.facts.judge or newest_judge
    page = overview.new_page(addresses.suite(suite.name))
    parts = overview.suite_parts(page, suite)
    current = overview.current_reports(suite)
    gravest_first = [report.entry.line for report in current]
    page.finish(
        "suite",
        suite.name,
        f"Trends and problem items over {count(len(suite.entries), 'run')}.",
        suite=parts,
        current=current,
        grid=item_grid(page, suite, gravest_first, parts.scores if parts.has_only_scores else []),
        tiles=tiles,
        class_trends=class_trends(page, suite),
        health=health_findings(page, suite),
        rubric=newest_rubric,
        judge=newest_judge,
    )


def _linkable(timeline: Timeline) -> list[str]:
    return [addresses.suite(name) for name in timeline.all_suites]


PAGE = SitePage(_draft, _linkable)
