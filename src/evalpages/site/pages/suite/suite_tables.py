"""Two tables of a suite's page and the home page: items that need attention, and stops."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from markupsafe import Markup

from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.stops import Stop
from evalpages.analysis.history.suite import Suite
from evalpages.model import addresses
from evalpages.model.number_formats import count
from evalpages.model.text import first_few, shorten
from evalpages.site.draft import Draft, PageTable

# The states that need somebody's attention, most urgent first, with their headings.
_PROBLEM_STATES = {
    "newly_broken": "Newly broken",
    "erroring": "Erroring",
    "flaky": "Flaky",
    "chronic": "Chronic",
}
_RECENT_RUNS = 40  # an item that failed in none of these is no problem now
_STRIP_RUNS = 12  # as many as fit beside a failure's message
_NAMED = 4  # items or measures in one cell; the run's page has the rest
_WHY_CHARS = 200


def problem_tables(page: Draft, suite: Suite) -> Iterator[tuple[str, PageTable]]:
    """Each problem state, with a table of the items that are in it."""
    has_variants = len(suite.lines) > 1
    strip_runs = []
    if not has_variants:  # otherwise each row has runs of its own
        strip_runs = [entry.run for entry in suite.entries[-_STRIP_RUNS:]]
    headings = ("Item", "Variant", "Recent runs", "Failing since", "Last pass", "Latest failure")
    items_by_state = _items_by_state(suite)
    for state, label in _PROBLEM_STATES.items():
        rows = []
        for line, item in items_by_state[state]:
            recent = [entry.run.attempts_at(item) for entry in line.entries[-_STRIP_RUNS:]]
            variant = ""
            if has_variants:
                variant = line.name
            history = line.history(item)
            since = history.failing_since(len(line.entries))
            failing_since = last_pass = ""
            if since is not None:
                failing_since = page.run_link(line.entries[since].run)
                last_pass = _last_pass(page, line, item, history.last_pass(since))
            rows.append(
                (
                    page.item_link(suite.name, item),
                    variant,
                    page.marks.strip(recent),
                    failing_since,
                    last_pass,
                    _latest_failure(line, item),
                )
            )
        yield state, page.table(f"{state}-items", label, headings, rows, strip_runs)


def main_line_items(suite: Suite) -> list[str]:
    """The suite's items, without those that only branches have."""
    if not suite.branch_entries:
        return suite.items
    known: set[str] = set()
    for entry in suite.entries:
        known.update(entry.run.ids, entry.run.facts.not_run)
    return [item for item in suite.items if item in known]


def _items_by_state(suite: Suite) -> dict[str, list[tuple[Line, str]]]:
    """The items that failed lately, by their state as of each variant's current run."""
    found: dict[str, list[tuple[Line, str]]] = defaultdict(list)
    # One run a line, though a line whose last date is in the future has two current ones.
    for entry in {each.line: each for each in suite.current}.values():
        if not entry.run.is_ordered:
            continue
        failures = _failure_counts(entry.line.entries[-_RECENT_RUNS:])
        suspects = [item for item in entry.run.ids if item in failures]
        for item in sorted(suspects, key=failures.__getitem__, reverse=True):
            state = entry.line.state(item)
            found[state].append((entry.line, item))
    return found


def _failure_counts(entries: Sequence[Entry]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for entry in entries:
        counts.update(entry.run.failures.keys())
    return counts


def _last_pass(page: Draft, line: Line, item: str, position: int | None) -> str:
    if position is None:
        return page.marks.remark("never")
    run = line.entries[position].run
    return page.link(addresses.item(run.suite, item, run.id), run.name)


def _latest_failure(line: Line, item: str) -> str:
    for entry in reversed(line.entries):
        if item in entry.run.failures:
            return entry.run.failures[item].what
    return ""


def stop_table(page: Draft, suite: Suite) -> PageTable:
    """A suite's stops: where each began, what broke and how it ended. Open ones come first."""
    positions = {entry.run: at for at, entry in enumerate(suite.entries)}
    events = []
    for line in suite.lines:
        events += [(line, stops) for stops in _events(line)]

    def open_and_new_first(event: tuple[Line, list[Stop]]) -> tuple[bool, int]:
        _, stops = event
        return bool(stops[0].end), -positions.get(stops[0].first, -1)

    events.sort(key=open_and_new_first)
    rows = []
    for line, stops in events:
        variant = line.name if len(suite.lines) > 1 else ""
        first, status = _first_run(page, stops[0]), _status(page, stops[0])
        rows.append((first, variant, status, _what_fell(page, stops), _items(page, stops)))
    headings = ("First run", "Variant", "Status", "What fell", "Items")
    return page.table("all-stops", "Stops", headings, rows)


def _events(line: Line) -> list[list[Stop]]:
    """A line's stops, grouped: measures that fell and came back together are one event."""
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
