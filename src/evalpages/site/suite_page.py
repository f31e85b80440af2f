"""A suite's page, and the parts of it that the home page shows too."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from markupsafe import Markup
from msgspec import Struct

from evalpages import addresses
from evalpages.analysis import variants
from evalpages.analysis.attribution import shorten
from evalpages.analysis.comparison import Difference, differences
from evalpages.analysis.timeline import Change, Entry, Line, Suite
from evalpages.analysis.trend import FEWEST_RUNS
from evalpages.digest import METRICS, Metric, RunDigest
from evalpages.outputs import comparison_words, numbers
from evalpages.site import charts, marks
from evalpages.site.page import Draft, Table
from evalpages.site.run_page import labels_cell
from evalpages.site.trend_charts import TrendCharts

PROBLEM_STATES = {"newly_broken": "Newly broken", "flaky": "Flaky", "chronic": "Chronic"}
_GRID_RUNS = 40
_STRIP_RUNS = 12
_COMMIT = re.compile(r"[0-9a-f]{7,64}")


class NamedChange(Struct):
    change: Change
    variant: str | None
    differences: list[Difference]
    commits_url: str | None


class SuiteParts:
    """The template calls for each part that it has a place for."""

    def __init__(
        self, page: Draft, suite: Suite, decisions: dict[str, str], repo_url: str | None
    ) -> None:
        self.page = page
        self.suite = suite
        self.decisions = decisions
        self.repo_url = repo_url
        self.trend = TrendCharts(suite, page.root)
        self.newest = suite.entries[-1].run
        self.has_variants = len(suite.lines) > 1
        eras = (era for line in suite.lines for era in line.eras)
        self.is_long_enough = any(len(era.runs) >= FEWEST_RUNS for era in eras)

    @cached_property
    def changes(self) -> list[NamedChange]:
        """Newest first."""
        return [
            NamedChange(
                change,
                line.variant if self.has_variants else None,
                differences(change.before.facts, change.start.facts),
                commits_url(self.repo_url, change.before, change.start),
            )
            for line in self.suite.lines
            for change in reversed(line.all_changes())
        ]

    def rate_chart(self) -> charts.Chart | None:
        return self.trend.pass_rate([each.change for each in self.changes])

    def metric_charts(self) -> list[charts.Chart]:
        return [chart for metric in METRICS if (chart := self.trend.metric(metric))]

    def runs(self) -> Table:
        def row(entry: Entry) -> tuple[str, ...]:
            run, success = entry.run, entry.summary.success
            name = (
                self.page.run_link(run, is_dated=True)
                + Markup(' <b class="ep-new">release</b>') * run.facts.release
            )
            is_in_id = (run.facts.version or "") in run.id
            variant = run.facts.variant if run.id_source == "stated" else None
            about = filter(
                None, (variant, None if is_in_id else run.facts.version, run.facts.title)
            )
            return (
                name + _small(shorten(" · ".join(about), 120)),
                marks.decision(self.decisions[run.id]),
                _rate(entry),
                _date(run),
                f"{success.items:,}",
                *(f"{count:,}" if entry.flips else "" for count in entry.flips or (0, 0)),
                _total_cost(run),
                *(_mean(entry, metric) for metric in METRICS[1:]),
            )

        headings = ("Run", "Decision", "#Pass rate", "Date", "#Items", "#Broke", "#Fixed", "#Cost")
        rows = map(row, reversed(self.suite.entries))
        return self.page.table("all-runs", "All runs", (*headings, "#Latency", "#Steps"), rows)

    @cached_property
    def standings(self) -> list[variants.Standing]:
        return variants.standings(self.suite)

    @property
    def best_value(self) -> variants.Standing | None:
        """The efficient variant with the lowest cost per pass."""
        efficient = [row for row in self.standings if row.is_efficient and row.cost]
        return min(efficient, key=lambda row: (row.cost or 0) / (row.rate or 1), default=None)

    @property
    def cheapest_match(self) -> variants.Standing | None:
        """The cheapest variant that costs less than the best and is not shown to be worse."""
        best = self.standings[0]
        near = [
            row
            for row in self.standings
            if row.against_best and row.against_best.test.n and not row.entry.has_many_errors
            if row.against_best.test.verdict != "worse" and 0 < (row.cost or 0) < (best.cost or 0)
        ]
        return min(near, key=lambda row: row.cost or 0, default=None)

    def value_chart(self) -> charts.Chart | None:
        links = [self.page.url(addresses.run(row.entry.run.id)) for row in self.standings]
        return charts.value_chart(self.standings, links)

    def variants(self) -> Table:
        def row(rank: int, standing: variants.Standing) -> tuple[str, ...]:
            entry, success = standing.entry, standing.entry.summary.success
            name = self.page.link(addresses.run(entry.run.id), entry.line.variant or "default")
            against: str = Markup("<i>the best</i>")
            if comparison := standing.against_best:
                address = addresses.lasting_comparison(comparison.base.id, entry.run.id)
                verdict = comparison_words.VERDICT_NAMES[comparison.test.verdict]
                figures = comparison_words.figures(comparison).partition(", p")[0]
                against = self.page.link(address, verdict) + _small(figures)
            per_pass = entry.summary.cost_per_pass
            return (
                str(rank),
                name + Markup(' <b class="ep-new">◆ efficient</b>') * standing.is_efficient,
                _rate(entry),
                marks.interval_bar(success.rate, success.lo, success.hi),
                _mean(entry, "cost") + _small("estimated" * entry.run.spending.estimated),
                "" if per_pass is None else numbers.dollars(per_pass),
                against,
            )

        headings = ("#Rank", "Variant", "#Pass rate", "95% interval", "#Cost per item")
        rows = (row(rank, standing) for rank, standing in enumerate(self.standings, 1))
        label = "Each variant's latest run"
        return self.page.table(
            "variant", label, (*headings, "#Cost per pass", "Against the best"), rows
        )

    @cached_property
    def unsolved_items(self) -> list[str]:
        return variants.unsolved(self.suite)

    def unsolved(self) -> Table:
        rows = ((self._link(item), self._labels(item)) for item in self.unsolved_items)
        label = "Items that no variant passed"
        return self.page.table("unsolved-items", label, ("Item", "Case type and tags"), rows)

    @cached_property
    def problems(self) -> dict[str, list[tuple[Line, str]]]:
        """The items in each problem state, as of each variant's current run."""
        found: dict[str, list[tuple[Line, str]]] = {state: [] for state in PROBLEM_STATES}
        for entry in self.suite.current:
            recent = entry.line.entries[-_GRID_RUNS:]
            failures = Counter(item for each in recent for item in each.run.failures)
            suspects = filter(failures.__contains__, entry.run.ids)
            for item in sorted(suspects, key=failures.__getitem__, reverse=True):
                state = entry.line.history(item).state(entry.position)
                if state in found:
                    found[state].append((entry.line, item))
        return found

    def problem_tables(self) -> Iterator[tuple[str, Table]]:
        for state, label in PROBLEM_STATES.items():
            rows = (self._problem_row(state, line, item) for line, item in self.problems[state])
            headings = ("Item", "Variant", "Recent runs", "Failing since", "Latest failure")
            recent = [] if self.has_variants else self.suite.entries[-_STRIP_RUNS:]
            runs = [entry.run for entry in recent]
            yield state, self.page.table(f"{state}-items", label, headings, rows, runs)

    def _problem_row(self, state: str, line: Line, item: str) -> tuple[str, ...]:
        since = line.history(item).streak_start(len(line.entries)) or 0
        runs = (entry.run for entry in reversed(line.entries))
        return (
            self._link(item),
            (line.variant or "default") * self.has_variants,
            marks.strip([entry.run.attempts_at(item) for entry in line.entries[-_STRIP_RUNS:]]),
            self.page.run_link(line.entries[since].run) if state != "flaky" else "",
            next((run.failures[item].what for run in runs if item in run.failures), ""),
        )

    def grid(self) -> Table:
        runs = [entry.run for entry in self.suite.entries[-_GRID_RUNS:]]
        failures = Counter(item for run in runs for item in run.failures)
        rows = (
            (
                self._link(item),
                marks.strip([run.attempts_at(item) for run in runs]),
                f"{failures[item]:,}",
            )
            for item in sorted(self.suite.items, key=lambda item: -failures[item])
        )
        headings = (
            "Item",
            f"The last {numbers.count(len(runs), 'run')}, oldest first",
            "#Failed in",
        )
        return self.page.table("grid-items", "Items by runs", headings, rows, runs)

    @cached_property
    def case_types(self) -> dict[str, int]:
        """The mix in the newest run that has items, with the usual three always named."""
        run = next((e.run for e in reversed(self.suite.entries) if e.run.ids), self.newest)
        counts = Counter(labels.case_type or "no case type" for labels in run.labels)
        return dict.fromkeys(("normal", "edge", "adversarial"), 0) | counts

    def _link(self, item: str) -> Markup:
        return self.page.item_link(self.suite.name, item)

    def _labels(self, item: str) -> Markup:
        run = next(e.run for e in reversed(self.suite.entries) if item in e.run.positions)
        return labels_cell(run.labels[run.positions[item]])


def commits_url(repo_url: str | None, base: RunDigest, head: RunDigest) -> str | None:
    before, after = base.facts.commit or "", head.facts.commit or ""
    is_range = before != after and _COMMIT.fullmatch(before) and _COMMIT.fullmatch(after)
    if not (repo_url and is_range):
        return None
    return f"{repo_url.rstrip('/').removesuffix('.git')}/compare/{before}...{after}"


def _small(text: str) -> Markup:
    return Markup("<small>{}</small>").format(text) if text else Markup()


def _date(run: RunDigest) -> Markup:
    if (date := run.facts.date) is None:
        return Markup()
    return Markup(f'<time datetime="{date:%Y-%m-%dT%H:%MZ}">{numbers.day(date)}</time>')


def _rate(entry: Entry) -> str:
    success = entry.summary.success
    if success.rate is None:
        return Markup("<i>not graded</i>")
    return numbers.percent(success.rate) + _small(numbers.interval(success.lo, success.hi))


def _total_cost(run: RunDigest) -> str:
    spending = run.spending
    if spending.total_usd is None:
        return ""
    is_partial = spending.attempts < sum(map(len, run.attempts))
    notes = ("estimated" * spending.estimated, f"{spending.attempts:,} recorded" * is_partial)
    return numbers.dollars(spending.total_usd) + _small(", ".join(filter(None, notes)))


def _mean(entry: Entry, metric: Metric) -> str:
    mean = entry.summary.mean(metric)
    return "" if mean is None else numbers.METRIC_TEXT[metric](mean)
