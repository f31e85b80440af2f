"""Fixed addresses that lead to another page, so that links and badges elsewhere keep working.

- `LATEST` follows a suite's or a variant's latest run, with a redirect, its JSON and its badges.
- `MOVED_RUNS` are the addresses that runs had before a table grew, or a namesake joined their file.
- `FORMER_NAMES` are the addresses that a suite had before it was renamed.
"""

import json
from collections import defaultdict
from collections.abc import Iterator

from evalpages.analysis.gate.decision import gravity
from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import Timeline
from evalpages.analysis.report import Report
from evalpages.masking.masker import Masker
from evalpages.model import addresses
from evalpages.outputs.as_json import report_data
from evalpages.outputs.badges import Badge
from evalpages.site.pages.overview import Overview, SitePage


def _draft_latest(overview: Overview) -> None:
    for suite in overview.timeline.suites.values():
        # The address leads to the run that gives the badge its colour.
        current = overview.current_reports(suite)
        gravest = current[0] if current else overview.latest[suite.newest]
        _add_latest_files(overview, suite, None, gravest, Badge(suite.name, current))
        for line in suite.lines:
            if not line.variant:
                continue
            reports = [overview.latest[entry] for entry in suite.latest_of(line)]
            reports.sort(key=lambda report: gravity(report.decision))
            judged = [] if suite.settings.is_retired(line.variant) else reports
            _add_latest_files(
                overview, suite, line.variant, reports[0], Badge(line.variant, judged)
            )


def _add_latest_files(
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


def _latest_addresses(timeline: Timeline) -> Iterator[str]:
    for suite in timeline.suites.values():
        variants = [line.variant for line in suite.lines if line.variant]
        for variant in [None, *variants]:
            yield addresses.latest(suite.name, variant, "html")
            yield addresses.latest(suite.name, variant, "json")
            yield addresses.badge(suite.name, variant, "svg")
            yield addresses.badge(suite.name, variant, "json")


LATEST = SitePage(_draft_latest, _latest_addresses)


def _draft_moved_runs(overview: Overview) -> None:
    entries = overview.timeline.entries
    runs_by_name = defaultdict(list)
    for entry in entries.values():
        for name in entry.run.other_ids:
            if name not in entries:
                runs_by_name[name].append(entry.run)
    for name, runs in runs_by_name.items():
        address = addresses.run(name)
        links = {run.id: addresses.root_from(address) + addresses.run(run.id) for run in runs}
        text = overview.templates.render("moved", former=name, links=links)
        overview.output.files[address] = text.encode()


MOVED_RUNS = SitePage(_draft_moved_runs, linkable=lambda timeline: [])


def _draft_former_names(overview: Overview) -> None:
    files = overview.output.files
    for suite, former in _renamings(overview.timeline):
        for old, new in _former_pages(suite, former):
            links = {suite.name: addresses.root_from(old) + new}
            files[old] = overview.templates.render("moved", former=former, links=links).encode()
        # A program or an <img> follows no redirect in a page, so these are copies.
        for old, new in _former_files(suite, former):
            files[old] = files[new]


def _renamings(timeline: Timeline) -> Iterator[tuple[Suite, str]]:
    masker = Masker(timeline.site.redact)
    for suite in timeline.all_suites.values():
        for former in dict.fromkeys(map(masker.identity, suite.settings.formerly)):
            if former not in timeline.all_suites:
                yield suite, former


def _former_pages(suite: Suite, former: str) -> Iterator[tuple[str, str]]:
    yield addresses.suite(former), addresses.suite(suite.name)
    for item in suite.items:
        yield addresses.item(former, item), addresses.item(suite.name, item)


def _former_files(suite: Suite, former: str) -> Iterator[tuple[str, str]]:
    if not suite.entries:
        return
    yield addresses.suite(former, "json"), addresses.suite(suite.name, "json")
    kinds = {addresses.latest: ("html", "json"), addresses.badge: ("svg", "json")}
    for variant in {None, *(line.variant for line in suite.lines)}:
        for address, extensions in kinds.items():
            for extension in extensions:
                yield address(former, variant, extension), address(suite.name, variant, extension)


def _former_addresses(timeline: Timeline) -> Iterator[str]:
    for suite, former in _renamings(timeline):
        for old, _ in (*_former_pages(suite, former), *_former_files(suite, former)):
            yield old


FORMER_NAMES = SitePage(_draft_former_names, _former_addresses)
