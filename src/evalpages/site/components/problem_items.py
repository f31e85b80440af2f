"""A suite's items that need attention."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evalpages.analysis.history.line import Entry, Line
from evalpages.analysis.history.suite import Suite
from evalpages.model import addresses
from evalpages.site.draft import Draft, Table

# The states that need somebody's attention, most urgent first, with their headings.
_PROBLEM_STATES = {
    "newly_broken": "Newly broken",
    "erroring": "Erroring",
    "flaky": "Flaky",
    "chronic": "Chronic",
}
_RECENT_RUNS = 40  # an item that failed in none of these is no problem now
_STRIP_RUNS = 12  # as many as fit beside a failure's message


def problem_tables(page: Draft, suite: Suite) -> Iterator[tuple[str, Table]]:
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
