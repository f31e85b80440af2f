"""The addresses that follow a suite's or a variant's latest run: a redirect, JSON and badges."""

import json
from collections.abc import Iterator

from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.model import addresses
from evalpages.outputs.as_json import report_data
from evalpages.outputs.badges import Badge
from evalpages.site.pages.overview import Overview, SitePage


def _draft(overview: Overview) -> None:
    for suite in overview.timeline.suites.values():
        # The address leads to the run that gives the badge its colour.
        current = overview.current_reports(suite)
        gravest = current[0] if current else overview.latest[suite.newest]
        _add_files(overview, suite, None, gravest, Badge(suite.name, current))
        for line in suite.lines:
            if not line.variant:
                continue
            reports = [overview.latest[entry] for entry in suite.latest_of(line)]
            reports.sort(key=lambda report: gravity(report.decision))
            judged = [] if suite.settings.is_retired(line.variant) else reports
            _add_files(overview, suite, line.variant, reports[0], Badge(line.variant, judged))


def _add_files(
    overview: Overview, suite: Suite, variant: str | None, report: Report, badge: Badge
) -> None:
    redirect = addresses.latest(suite.name, variant, "html")
    target = addresses.root_from(redirect) + addresses.run(report.run.id)
    texts = {
        redirect: overview.templates.render("latest", target=target, run=report.run),
        addresses.latest(suite.name, variant, "json"): json.dumps(report_data(report)),
        addresses.badge(suite.name, variant, "svg"): badge.svg(),
        addresses.badge(suite.name, variant, "json"): badge.shields_json(),
    }
    for address, text in texts.items():
        overview.output.files[address] = text.encode()


def _linkable(timeline: Timeline) -> Iterator[str]:
    for suite in timeline.suites.values():
        variants = [line.variant for line in suite.lines if line.variant]
        for variant in [None, *variants]:
            yield addresses.latest(suite.name, variant, "html")
            yield addresses.latest(suite.name, variant, "json")
            yield addresses.badge(suite.name, variant, "svg")
            yield addresses.badge(suite.name, variant, "json")


PAGE = SitePage(_draft, _linkable)
