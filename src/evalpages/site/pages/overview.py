"""What every page about the whole history is given, and what it gives back."""

from collections.abc import Callable, Iterable
from functools import cached_property

from msgspec import Struct

from evalpages.analysis.compare.ranking import Ranking, rank_variants
from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.gate.releases import Release, Releases, RunDecision
from evalpages.analysis.history.lasting_changes import LastingChange, lasting_changes
from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.model.errors import Problem
from evalpages.model.settings import SiteSettings
from evalpages.site.draft import Draft, Output
from evalpages.site.pages.suite.suite_parts import SuiteParts
from evalpages.site.templates import Templates


class Overview(Struct, dict=True, kw_only=True):
    """The whole history, once every run has its decision.

    Each `SitePage` draws on it, and adds its pages and files to `output`.
    """

    site: SiteSettings
    timeline: Timeline
    templates: Templates
    decisions: dict[str, RunDecision]
    """Each run's decision, by its id."""
    releases: Releases
    left_out: list[Problem]
    """The files that could not be read."""
    catalog_version: str
    """Lets a page's script ask for the catalog of this build, rather than a cached one."""
    output: Output

    def new_page(self, address: str) -> Draft:
        """A page that joins the output when it is finished."""
        return Draft(address, self.templates, self.output)

    @cached_property
    def latest(self) -> dict[Entry, Report]:
        """The reports on each variant's latest runs: two, where the last is dated in the future."""
        reports = {}
        for suite in self.timeline.suites.values():
            for line in suite.lines:
                for entry in suite.latest_of(line):
                    reports[entry] = Report(entry)
        return reports

    @cached_property
    def changes(self) -> dict[Suite, dict[Line, list[LastingChange]]]:
        """Every shift of every line, oldest first."""
        found = {}
        for suite in self.timeline.all_suites.values():
            found[suite] = {line: lasting_changes(line) for line in suite.lines}
        return found

    @cached_property
    def rankings(self) -> dict[Suite, Ranking]:
        """The variants ranked, for each suite that has run on the main line."""
        return {suite: rank_variants(suite) for suite in self.timeline.suites.values()}

    def release(self, version: str) -> Release:
        """A version's decision, from those that its runs have."""
        return self.releases.release(version, lambda entry: self.decisions[entry.run.id])

    def current_reports(self, suite: Suite) -> list[Report]:
        """The reports that `check` judges: the gravest first, and among equals the newest."""
        current = set(suite.current)
        reports = [self.latest[entry] for entry in reversed(suite.entries) if entry in current]
        return sorted(reports, key=lambda report: gravity(report.decision))

    def suite_parts(self, page: Draft, suite: Suite) -> SuiteParts:
        """A suite's charts and tables, with links that lead from `page`."""
        is_stale = suite in self.timeline.stale_suites()
        changes = self.changes[suite]
        ranking = self.rankings.get(suite)
        return SuiteParts(
            page, suite, self.decisions, ranking, changes, self.site.repo_url, is_stale
        )


class SitePage(Struct):
    """One kind of page about the whole history. page_list.py names them all."""

    draft: Callable[[Overview], None]
    """Adds the pages and files of this kind to the output."""
    linkable: Callable[[Timeline], Iterable[str]]
    """Their addresses, so that MkDocs accepts a host site's links to them."""
