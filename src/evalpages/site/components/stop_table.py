"""A suite's stops: where each began, what broke, and how it ended."""

from markupsafe import Markup

from evalpages.analysis.history.line import Line
from evalpages.analysis.history.stops import Stop
from evalpages.analysis.history.suite import Suite
from evalpages.model.number_formats import count
from evalpages.model.text import first_few, shorten
from evalpages.site.draft import Draft, Table

_NAMED = 4  # items or measures in one cell; the run's page has the rest
_WHY_CHARS = 200


def stop_table(page: Draft, suite: Suite) -> Table:
    """The open ones first, and then the newest."""
    positions = {entry.run: at for at, entry in enumerate(suite.entries)}
    events = []
    for line in suite.lines:
        events += [(line, stops) for stops in _events(line)]
    events.sort(key=lambda event: (bool(event[1][0].end), -positions.get(event[1][0].first, -1)))
    rows = []
    for line, stops in events:
        variant = line.name if len(suite.lines) > 1 else ""
        first, status = _first_run(page, stops[0]), _status(page, stops[0])
        rows.append((first, variant, status, _what_fell(page, stops), _items(page, stops)))
    headings = ("First run", "Variant", "Status", "What fell", "Items")
    return page.table("all-stops", "Stops", headings, rows)


def _events(line: Line) -> list[list[Stop]]:
    """Measures that fell and came back together are one event to a reader."""
    events: dict[object, list[Stop]] = {}
    for stop in line.stops:
        events.setdefault((stop.first, stop.end, stop.ended_at), []).append(stop)
    return list(events.values())


def _first_run(page: Draft, stop: Stop) -> Markup:
    link = page.run_link(stop.first)
    if stop.since is stop.first:
        return link
    return link + page.marks.small(f"began at about {stop.since.name}")


def _status(page: Draft, stop: Stop) -> Markup:
    if stop.ended_at is None:
        return page.marks.warning("Open")
    link = page.run_link(stop.ended_at)
    if stop.end == "recovered":
        return "Recovered at " + link
    review = stop.ended_at.review
    who = f" by {review.by}" if review.by else ""
    why = shorten(review.why or "No reason was given.", _WHY_CHARS)
    return f"Accepted{who} at " + link + page.marks.small(why)


def _what_fell(page: Draft, stops: list[Stop]) -> Markup:
    labels = list(dict.fromkeys(stop.measure.label for stop in stops))
    notes = []
    if all(stop.cause == "critical" for stop in stops):
        notes.append("on critical items")
    if not any(stop.is_blocking for stop in stops):
        notes.append("too little to block")
    return first_few(labels, _NAMED, str) + page.marks.small(", ".join(notes))


def _items(page: Draft, stops: list[Stop]) -> str:
    items: dict[str, None] = {}
    for stop in stops:
        items.update(dict.fromkeys(stop.items))
    if not items:
        return "Many slipped a little"
    run = stops[0].first
    links = []
    for item in list(items)[:_NAMED]:
        links.append(page.item_link(run.suite, item, run if item in run.positions else None))
    cell = Markup(", ").join(links)
    if len(items) > _NAMED:
        cell += f" and {count(len(items) - _NAMED, 'other')}"
    return cell
