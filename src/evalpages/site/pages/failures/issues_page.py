"""The page of known issues and open actions. A history with neither has no such page."""

from evalpages.analysis.history.issue_history import has_issues, issue_histories, open_actions
from evalpages.analysis.history.timeline import Timeline
from evalpages.model import addresses
from evalpages.model.number_formats import count
from evalpages.site.pages.overview import Overview, SitePage


def _draft(overview: Overview) -> None:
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


def _linkable(timeline: Timeline) -> list[str]:
    return [addresses.ISSUES] if has_issues(timeline) else []


PAGE = SitePage(_draft, _linkable)
