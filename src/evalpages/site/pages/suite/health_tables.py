"""The health of a suite's dataset, for its page."""

from collections.abc import Sequence

from msgspec import Struct

from evalpages.analysis.history.dataset_health import dataset_health
from evalpages.analysis.history.suite import Suite
from evalpages.model.number_formats import count
from evalpages.site.draft import Draft, Table

_READ_AT_A_GLANCE = 10  # a longer list starts folded


class Finding(Struct):
    """Items that share a weakness, and what to make of it."""

    table: Table
    meaning: str
    is_open: bool


def health_findings(page: Draft, suite: Suite) -> list[Finding]:
    """What most needs a look comes first."""
    health = dataset_health(suite)
    runs = f"the last {count(health.runs, 'run')}"
    findings = []

    def add(name: str, label: str, meaning: str, rows: Sequence[Sequence[str]]) -> None:
        if rows:
            headings = ("Item", "Passed in", "Failed in")[: len(rows[0])]
            is_open = name != "never-fail" and len(rows) <= _READ_AT_A_GLANCE
            findings.append(Finding(page.table(name, label, headings, rows), meaning, is_open))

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
