"""The failure browser, and the page of known issues and open actions.

site_template/js/failures.js fills the first in. A history with no issue or action lacks the second.
"""

from evalpages.analysis.history.issue_history import has_issues, issue_histories, open_actions
from evalpages.analysis.history.timeline import Timeline
from evalpages.model import addresses
from evalpages.model.number_formats import count
from evalpages.site.pages.overview import Overview, SitePage


def _draft_failures(overview: Overview) -> None:
    entries = [entry for entry in overview.timeline.entries.values() if not entry.branch]
    failures = sum(len(entry.run.failures) for entry in entries)
    overview.new_page(addresses.FAILURES).finish(
        "failures",
        "Failures",
        f"Search {count(failures, 'failure')} of {count(len(entries), 'run')}.",
        catalog_version=overview.catalog_version,
        text_level=overview.site.publish.text,
    )


FAILURES_PAGE = SitePage(_draft_failures, linkable=lambda timeline: [addresses.FAILURES])


def _draft_issues(overview: Overview) -> None:
    if not has_issues(overview.timeline):
        return
    histories = issue_histories(overview.timeline)
    actions = open_actions(overview.timeline)
    overview.new_page(addresses.ISSUES).finish(
        "issues",
        "Issues",
        f"{count(len(histories), 'known issue')} and {count(len(actions), 'open action')}.",
        histories=histories,
        actions=actions,
    )


def _issues_addresses(timeline: Timeline) -> list[str]:
    return [addresses.ISSUES] if has_issues(timeline) else []


ISSUES_PAGE = SitePage(_draft_issues, _issues_addresses)
