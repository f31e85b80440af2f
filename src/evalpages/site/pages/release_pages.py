"""A page, data and a badge for each release, and the list of them."""

import json
from collections.abc import Iterator

from markupsafe import Markup

from evalpages.analysis.gate.releases import Release, Releases
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.timeline import Timeline
from evalpages.model import addresses
from evalpages.model.measures import PASS_RATE
from evalpages.model.number_formats import count
from evalpages.outputs import run_grid
from evalpages.outputs.badges import Badge
from evalpages.outputs.release_notes import release_data
from evalpages.outputs.wording import release_words
from evalpages.outputs.wording.decision_words import DECISION_NAMES
from evalpages.site.draft import Draft, PageTable
from evalpages.site.pages.overview import Overview, SitePage

_NAMED = 3  # items or runs in one cell; its link leads to them all


def draft_release(page: Draft, release: Release, following: str | None) -> None:
    """Add one release's page and files to the output. `following` is the next listed version."""
    version = release.version
    tally = release_words.tally(release.runs, len(release.missing))
    page.finish(
        "release",
        f"Release {version}",
        f"{DECISION_NAMES[release.decision]}. {tally}",
        release=release,
        following=following,
        grids=run_grid.grids(run_grid.release_cells(release)),
        changes=_changes(page, release),
        actions=_open_actions(page, release),
    )
    badge = Badge.of_decision(f"evals {version}", release.decision)
    data = {"release": release_data(release), "runs": list(_brief_runs(release))}
    texts = {
        addresses.release(version, "json"): json.dumps(data),
        addresses.release_badge(version, "svg"): badge.svg(),
        addresses.release_badge(version, "json"): badge.shields_json(),
    }
    for address, text in texts.items():
        page.output.files[address] = text.encode()


def _brief_runs(release: Release) -> Iterator[dict[str, object]]:
    """A few keys of each report, since the whole of it is on the site already."""
    for each in release.runs:
        run = each.entry.run
        yield {
            "id": run.id,
            "suite": run.suite,
            "variant": run.facts.variant,
            "url": addresses.run(run.id),
            "decision": {"outcome": each.own.decision},
        }


def _changes(page: Draft, release: Release) -> PageTable:
    """Each run against its line's run for the release before."""
    rows = []
    for run in release.runs:
        entry, before = run.entry, run.before
        if before is None:
            continue
        comparison = entry.compared_with(before)
        address = addresses.lasting_comparison(before.run.id, entry.run.id)
        name = page.link(address, release_words.line_name(entry.line))
        broke = fixed = ""
        if entry.summary.success.rate is not None:
            broke = _items(page, entry, comparison.broke)
            fixed = _items(page, entry, comparison.fixed)
        rows.append((name, _means(before, entry), broke, fixed))
    headings = ("Comparison", "Then and now", "Broke", "Fixed")
    return page.table("since", "Changes since the release before", headings, rows)


def _means(before: Entry, entry: Entry) -> Markup:
    """The pass rate, and each gated score that moved."""
    earlier = {measure.name: measure for measure in before.summary.gated}
    lines = []
    for measure in entry.summary.gated:
        if measure.name not in earlier:
            continue
        then = measure.text(before.summary.estimate(earlier[measure.name]).mean)
        now = measure.text(entry.summary.estimate(measure).mean)
        if measure is PASS_RATE or then != now:
            lines.append(f"{measure.label} {then} → {now}")
    if not lines and earlier.keys() & {measure.name for measure in entry.summary.gated}:
        return Markup("No score's mean moved")
    return Markup("<br>").join(lines)


def _items(page: Draft, entry: Entry, items: list[str]) -> str:
    if not items:
        return "0"
    links = [page.item_link(entry.run.suite, item, entry.run) for item in items[:_NAMED]]
    names = Markup(", ").join(links)
    if len(items) > _NAMED:
        names += ", …"
    return f"{len(items):,}" + page.marks.small(names)


def _open_actions(page: Draft, release: Release) -> PageTable:
    rows = []
    for each in release.runs:
        run = each.entry.run
        name = release_words.line_name(each.entry.line)
        for action in run.review.open_actions:
            link = page.link(addresses.run(run.id), name)
            rows.append((action.what, action.owner or "", action.due or "", link))
    return page.table("actions", "Open actions", ("Action", "Owner", "Due", "Run"), rows)


def _draft_list(overview: Overview) -> None:
    if not overview.releases.listed:
        return
    page = overview.new_page(addresses.RELEASES)
    rows = []
    for version in reversed(overview.releases.listed):
        rows.append(_list_row(page, overview.release(version)))
    headings = ("Release", "Decision", "Date", "#Runs", "Blocked by", "Missing")
    table = page.table("releases", "All releases", headings, rows)
    page.finish("releases", "Releases", f"{count(len(rows), 'release')}.", table=table)


def _list_row(page: Draft, release: Release) -> tuple[str, ...]:
    blockers = [release_words.line_name(run.entry.line) for run in release.blockers]
    return (
        page.link(addresses.release(release.version), release.version),
        page.marks.decision(release.decision),
        page.marks.date(release.date) if release.date else "",
        f"{len(release.runs):,}",
        ", ".join(blockers),
        ", ".join(map(release_words.line_name, release.missing)),
    )


def _linkable(timeline: Timeline) -> Iterator[str]:
    listed = Releases(timeline).listed
    if listed:
        yield addresses.RELEASES
    for version in listed:
        yield addresses.release(version)
        yield addresses.release(version, "json")
        yield addresses.release_badge(version, "svg")
        yield addresses.release_badge(version, "json")


# Each release's own page is a job, so that it can be cached.
PAGE = SitePage(_draft_list, _linkable)
