"""The addresses that a renamed suite had, so that links and badges elsewhere keep working."""

from collections.abc import Iterator

from evalpages.analysis.history.suite import Suite
from evalpages.analysis.history.timeline import Timeline
from evalpages.masking.masker import Masker
from evalpages.model import addresses
from evalpages.site.pages.overview import Overview, SitePage


def _draft(overview: Overview) -> None:
    files = overview.output.files
    for suite, former in _renamings(overview.timeline):
        for old, new in _pages(suite, former):
            links = {suite.name: addresses.root_from(old) + new}
            files[old] = overview.templates.render("moved", former=former, links=links).encode()
        # A program or an <img> follows no redirect in a page, so these are copies.
        for old, new in _files(suite, former):
            files[old] = files[new]


def _renamings(timeline: Timeline) -> Iterator[tuple[Suite, str]]:
    masker = Masker(timeline.site.redact)
    for suite in timeline.all_suites.values():
        for former in dict.fromkeys(map(masker.identity, suite.settings.formerly)):
            if former not in timeline.all_suites:
                yield suite, former


def _pages(suite: Suite, former: str) -> Iterator[tuple[str, str]]:
    yield addresses.suite(former), addresses.suite(suite.name)
    for item in suite.items:
        yield addresses.item(former, item), addresses.item(suite.name, item)


def _files(suite: Suite, former: str) -> Iterator[tuple[str, str]]:
    if not suite.entries:
        return
    yield addresses.suite(former, "json"), addresses.suite(suite.name, "json")
    kinds = {addresses.latest: ("html", "json"), addresses.badge: ("svg", "json")}
    for variant in {None, *(line.variant for line in suite.lines)}:
        for address, extensions in kinds.items():
            for extension in extensions:
                yield address(former, variant, extension), address(suite.name, variant, extension)


def _linkable(timeline: Timeline) -> Iterator[str]:
    for suite, former in _renamings(timeline):
        for old, _ in (*_pages(suite, former), *_files(suite, former)):
            yield old


PAGE = SitePage(_draft, _linkable)
