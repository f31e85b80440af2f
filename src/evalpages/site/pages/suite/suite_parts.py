"""A suite's charts and tables, for its own page and for the home page."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from evalpages.analysis.compare.leading_scores import leading_scores
from evalpages.analysis.compare.ranking import Ranking
from evalpages.analysis.compare.set_up import Difference, differences
from evalpages.analysis.gate.releases import ReleaseRun, RunDecision
from evalpages.analysis.history.lasting_changes import LastingChange
from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.report import Report
from evalpages.analysis.stats.shifts import FEWEST_RUNS
from evalpages.model.digest import RunDigest
from evalpages.model.measures import PASS_RATE
from evalpages.model.scores import ScoreMeasure
from evalpages.model.text import shorten
from evalpages.site.components import table_cells
from evalpages.site.components.charts import Chart
from evalpages.site.draft import Draft, PageTable
from evalpages.site.pages.suite import suite_tables
from evalpages.site.pages.suite.trend_charts import TrendCharts
from evalpages.site.pages.suite.variant_tables import VariantParts

_COMMIT = re.compile(r"[0-9a-f]{7,64}")  # a hash, and so safe to put in an address
_ABOUT_CHARS = 120  # two lines under a run's name
_SCORE_CHART_HEIGHT = 210  # pixels; two stand side by side
_SCORE_COLUMNS = 4  # as many as fit in the table of runs


class NamedChange(Struct):
    """A lasting change in the pass rate, and what else changed at that run."""

    change: LastingChange
    variant: str | None
    differences: list[Difference]
    commits_url: str | None
    is_judged: bool
    """Its line still counts in the suite's decision."""


class SuiteParts:
    """A suite's charts and tables, with links that lead from one page.

    Templates know it as `suite`. A part is made only when a template calls for it.
    """

    def __init__(
        self,
        page: Draft,
        suite: Suite,
        decisions: dict[str, RunDecision],
        ranking: Ranking | None,
        changes: dict[Line, list[LastingChange]],
        repo_url: str | None,
        is_stale: bool,
    ) -> None:
        self.page = page
        self.suite = suite
        self.decisions = decisions
        self.repo_url = repo_url
        self.trend = TrendCharts(suite, page)
        self.variants = VariantParts(page, suite, ranking) if ranking else None
        self.is_stale = is_stale
        self.has_variants = len(suite.lines) > 1
        self.item_count = len(suite_tables.main_line_items(suite))
        self.amounts = (suite.entries or suite.branch_entries)[-1].summary.amounts
        self.fewest_runs = FEWEST_RUNS
        self._changes = changes

    @property
    def newest(self) -> RunDigest:
        """The main line's latest run."""
        return self.suite.newest.run

    @property
    def is_comparison(self) -> bool:
        """Whether the suite only compares variants: each has one run, and none a baseline."""
        is_first_runs = len(self.suite.entries) == len(self.suite.lines)
        has_baseline = any(entry.baseline for entry in self.suite.current)
        return self.has_variants and is_first_runs and not has_baseline

    def judged(self, reports: list[Report]) -> list[ReleaseRun]:
        """The runs with their own decisions. A comparison's "first run" is no finding."""
        runs = []
        is_comparison = self.is_comparison
        for report in reports:
            rules = set(report.rules)
            if is_comparison and rules <= {"first_run"} and not report.run.review.decision:
                continue
            runs.append(ReleaseRun(report.entry, report.decision, self.decisions[report.run.id]))
        return runs

    @property
    def is_long_enough(self) -> bool:
        """Whether any variant has enough runs in a row for a lasting change to be found."""
        return any(line.record.longest_trend >= FEWEST_RUNS for line in self.suite.lines)

    @cached_property
    def changes(self) -> list[NamedChange]:
        """Each variant's lasting changes, newest first."""
        found = []
        judged_lines = {entry.line for entry in self.suite.current}
        for line in self.suite.lines:
            variant = None
            if self.has_variants:
                variant = line.name
            for change in reversed(self._changes[line]):
                set_up = differences(change.before, change.start)
                url = commits_url(self.repo_url, change.before, change.start)
                found.append(NamedChange(change, variant, set_up, url, line in judged_lines))
        return found

    @property
    def open_drops(self) -> list[NamedChange]:
        """The changes that somebody still has to look into."""
        return [each for each in self.changes if each.is_judged and each.change.status == "open"]

    def rate_chart(self) -> Chart | None:
        """The pass rate over time."""
        changes = [each.change for each in self.changes if each.change.measure is PASS_RATE]
        return self.trend.with_interval(PASS_RATE, changes)

    @cached_property
    def scores(self) -> list[ScoreMeasure]:
        """The scores: the newest run's, the worst news first, and then those of earlier runs."""
        found = {}
        for entry in self.suite.entries[-1:]:
            for measure in leading_scores(entry.summary, entry.against_baseline()):
                found[measure.name] = measure
        for entry in reversed(self.suite.entries):
            for measure in entry.summary.scores:
                found.setdefault(measure.name, measure)
        return list(found.values())

    @cached_property
    def has_only_scores(self) -> bool:
        """Whether the suite has scores, and no run of it has a pass rate."""
        rates = [entry.summary.success.rate for entry in self.suite.entries]
        return bool(self.scores) and rates.count(None) == len(rates)

    def score_chart(self, measure: ScoreMeasure) -> Chart | None:
        """A score over time."""
        changes = [each.change for each in self.changes if each.change.measure.name == measure.name]
        return self.trend.with_interval(measure, changes, _SCORE_CHART_HEIGHT)

    def amount_charts(self) -> Iterator[Chart]:
        """Each other measure over time, where runs have recorded it."""
        for measure in self.amounts:
            chart = self.trend.average(measure)
            if chart:
                yield chart

    def runs(self) -> PageTable:
        """The main line's runs, newest first."""
        return self._runs_table("all-runs", "All runs", self.suite.entries)

    def stops(self) -> PageTable:
        """The drops that held a line back, and what became of each."""
        return suite_tables.stop_table(self.page, self.suite)

    def branch_runs(self) -> PageTable:
        """The runs of other branches, newest first."""
        return self._runs_table("branch-runs", "Runs on branches", self.suite.branch_entries)

    def _runs_table(self, name: str, label: str, entries: list[Entry]) -> PageTable:
        rate = table_cells.heading(PASS_RATE)
        headings = ["Run", "Branch", "Decision", rate]
        headings += map(table_cells.heading, self._score_columns)
        headings += ["Date", "#Items"]
        headings += ["#Broke", "#Fixed", "Baseline"]
        headings += map(table_cells.heading, self.amounts)
        return self.page.table(name, label, headings, map(self._run_row, reversed(entries)))

    @property
    def _score_columns(self) -> list[ScoreMeasure]:
        return self.scores[:_SCORE_COLUMNS] if self.has_only_scores else []

    def _run_row(self, entry: Entry) -> list[str]:
        run, marks = entry.run, self.page.marks
        name = self.page.run_link(run)
        if run.facts.release:
            name += marks.flag("release")
        if entry.coverage.is_partial:
            name += marks.flag("partial")
        if not run.is_ordered:
            name += marks.flag("order unknown")
        decision = marks.decision(self.decisions[run.id].decision)
        if run.review.decision and run.review.causes is None:
            is_override = self.decisions[run.id].is_override
            decision += marks.small("override" if is_override else "reviewed")
        if run.review.accepted:
            is_drop_accepted = "drop" in entry.evidence.accepts
            is_cleared = is_drop_accepted or self.decisions[run.id].decision == "ship"
            decision += marks.small("accepted" if is_cleared else "accepted in part")
        date = broke = fixed = ""
        if run.facts.date:
            date = marks.date(run.facts.date)
        if self.suite.is_future(entry):
            date += marks.small(marks.warning("in the future"))
        if entry.flips and not entry.summary.has_only_scores:
            broke, fixed = f"{entry.flips[0]:,}", f"{entry.flips[1]:,}"
        row = [
            name + marks.small(_about(run)),
            entry.branch or "",
            decision,
            table_cells.run_figure(marks, entry, PASS_RATE),
            *[table_cells.run_figure(marks, entry, measure) for measure in self._score_columns],
            date,
            f"{entry.summary.success.items:,}",
            broke,
            fixed,
            self._baseline(entry),
        ]
        for measure in self.amounts:
            row.append(table_cells.run_figure(marks, entry, measure))
        return row

    def _baseline(self, entry: Entry) -> str:
        """The baseline's cell: empty where that is the row below, and pairs with the run."""
        if entry.baseline is None:
            return ""
        link = self.page.run_link(entry.baseline.run)
        if entry.flips is None:
            return link + self.page.marks.small("unpaired")
        if entry.baseline is entry.previous and not entry.branch:
            return ""
        return link

    def problem_tables(self) -> Iterator[tuple[str, PageTable]]:
        """The newly broken, flaky and chronic items."""
        return suite_tables.problem_tables(self.page, self.suite)

    @cached_property
    def case_types(self) -> dict[str, int]:
        """Items by case type in the newest run that has any. The usual three are always named."""
        counts = Counter(normal=0, edge=0, adversarial=0)
        for entry in reversed(self.suite.entries):
            if entry.run.ids:
                counts.update(labels.case_type or "no case type" for labels in entry.run.labels)
                break
        return dict(counts)


def _about(run: RunDigest) -> str:
    """What the run's name does not say already."""
    facts = run.facts
    parts = []
    if facts.variant and facts.variant not in run.name:
        parts.append(facts.variant)
    if facts.version and facts.version not in run.name:
        parts.append(facts.version)
    if facts.title:
        parts.append(facts.title)
    return shorten(" · ".join(parts), _ABOUT_CHARS)


def commits_url(repo_url: str | None, base: RunDigest, head: RunDigest) -> str | None:
    """The repository's page for the commits between two runs, if both name theirs."""
    before, after = base.facts.commit or "", head.facts.commit or ""
    is_range = before != after and _COMMIT.fullmatch(before) and _COMMIT.fullmatch(after)
    if not (repo_url and is_range):
        return None
    return f"{repo_url.rstrip('/').removesuffix('.git')}/compare/{before}...{after}"
