"""A page for each suite, and the suite's history as JSON for other programs.

The page has its variants, trends, runs, problem items, dataset, rubric and judge.
"""

import json
from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct

from evalpages.analysis.classes import ClassFigures
from evalpages.analysis.compare.ranking import Ranking
from evalpages.analysis.history.dataset_health import dataset_health
from evalpages.analysis.history.line import Line
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.stats.rates import Rate
from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import count, percent
from evalpages.outputs.as_json import suite_data
from evalpages.site.components.class_views import FOUND, RIGHT_WHEN_SAID
from evalpages.site.components.headline_numbers import tiles
from evalpages.site.draft import Draft, PageTable
from evalpages.site.pages.overview import Overview, SitePage
from evalpages.site.pages.suite.item_grid import item_grid

_CLASS_RUNS = 30  # as many points as a sparkline in a cell can show
_READ_AT_A_GLANCE = 10  # a longer list starts folded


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


def _draft_data(overview: Overview) -> None:
    for suite in overview.timeline.all_suites.values():
        data = suite_data(suite.name, overview.changes[suite])
        data["variants"] = _variants(overview.rankings.get(suite))
        overview.output.files[addresses.suite(suite.name, "json")] = json.dumps(data).encode()


def _variants(ranking: Ranking | None) -> list[dict[str, object]]:
    if ranking is None:
        return []
    variants: list[dict[str, object]] = []
    for place in ranking.ranked + ranking.unranked:
        entry = place.entry
        variants.append({"variant": entry.line.variant, "run": entry.run.id, "rank": place.rank})
    return variants


def _data_addresses(timeline: Timeline) -> list[str]:
    return [addresses.suite(name, "json") for name in timeline.all_suites]


DATA = SitePage(_draft_data, _data_addresses)


def class_trends(page: Draft, suite: Suite) -> PageTable:
    """A row for each class of each variant's latest classified run, the weakest first."""
    rows = []
    for line in suite.lines:
        history = _class_history(line)
        if not history:
            continue
        *_, latest = history.values()
        for each in sorted(latest.values(), key=lambda figures: figures.f1.rate or 0):
            own = {run: by_key[each.key] for run, by_key in history.items() if each.key in by_key}
            name = Markup.escape(each.name)
            if len(suite.lines) > 1:
                name += page.marks.small(line.name)
            found = _class_trend(page, {run: figures.recall for run, figures in own.items()})
            right = _class_trend(page, {run: figures.precision for run, figures in own.items()})
            both = _class_trend(page, {run: figures.f1 for run, figures in own.items()})
            rows.append((name, found, right, both))
    headings = ("Class", f"#{FOUND}", f"#{RIGHT_WHEN_SAID}", "#Both (F1)")
    return page.table("class-trends", "Classes over time", headings, rows)


def _class_history(line: Line) -> dict[RunDigest, dict[str, ClassFigures]]:
    history = {}
    for entry in line.entries[-_CLASS_RUNS:]:
        if entry.summary.classification:
            history[entry.run] = entry.summary.classification.by_key
    return history


def _class_trend(page: Draft, rates: dict[RunDigest, Rate]) -> Markup:
    """The latest value, its line, and the run in which it first was at its lowest."""
    values = [rate.rate if rate.n else None for rate in rates.values()]
    known = {run: rate.rate or 0.0 for run, rate in rates.items() if rate.n}
    cell = Markup.escape("none" if values[-1] is None else percent(values[-1]))
    cell += page.marks.sparkline(values, 1)
    if len(set(known.values())) > 1:
        run = min(known, key=known.__getitem__)
        cell += page.marks.small(f"lowest {percent(known[run])} in " + page.run_link(run))
    return cell


class HealthFinding(Struct):
    """Items that share a weakness, and what to make of it."""

    table: PageTable
    meaning: str
    is_open: bool


def health_findings(page: Draft, suite: Suite) -> list[HealthFinding]:
    """The weaknesses of the suite's dataset. What most needs a look comes first."""
    health = dataset_health(suite)
    runs = f"the last {count(health.runs, 'run')}"
    findings = []

    def add(name: str, label: str, meaning: str, rows: Sequence[Sequence[str]]) -> None:
        if rows:
            headings = ("Item", "Passed in", "Failed in")[: len(rows[0])]
            is_open = name != "never-fail" and len(rows) <= _READ_AT_A_GLANCE
            findings.append(
                HealthFinding(page.table(name, label, headings, rows), meaning, is_open)
            )

    def links(items: list[str]) -> list[Sequence[str]]:
        return [[page.item_link(suite.name, item)] for item in items]

    meaning = "Every variant gives the same answer, and it fails. Check the golden answer."
    add("suspect-golden", "Suspect golden answer", meaning, links(health.suspect_golden))
    both_ways = []
    for each in health.graded_both_ways:
        link = page.item_link(suite.name, each.item, each.failed_in)
        both_ways.append((link, page.run_link(each.passed_in), page.run_link(each.failed_in)))
    meaning = "One answer passed in one run and failed in another, give or take case and full stop."
    add("both-ways", "Graded both ways", meaning, both_ways)
    meaning = f"No attempt passed in {runs}. They are too hard for now, or wrong themselves."
    add("never-pass", "Never pass", meaning, links(health.never_pass))
    meaning = f"No attempt failed in {runs}. They catch a break, but tell no two runs apart."
    add("never-fail", "Never fail", meaning, links(health.never_fail))
    return findings
