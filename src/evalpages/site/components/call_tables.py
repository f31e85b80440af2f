"""A run's calls by agent, model and tool, and its loops, for its page and its comparisons."""

from msgspec import Struct

from evalpages.analysis.compare import tool_use
from evalpages.analysis.compare.tool_use import Kind, Use
from evalpages.analysis.report import Report
from evalpages.model import addresses
from evalpages.model.attempts import ERRORED, FAILED
from evalpages.model.digest import RunDigest
from evalpages.model.number_formats import count
from evalpages.outputs.wording import decision_words, tool_words
from evalpages.site.draft import Draft, PageTable

_KINDS: tuple[Kind, ...] = ("agent", "model", "tool")


class Spending(Struct):
    """What the `spending` macro of causes.html draws."""

    heading: str
    tables: list[PageTable]
    """By agent, model and tool: those that have rows."""
    note: str


class CallsSection(Struct):
    """What the `calls` macro of causes.html draws."""

    spending: Spending
    loops: PageTable
    looping: str


def calls_section(
    page: Draft, report: Report, has_traces: bool, shows_passes: bool
) -> CallsSection | None:
    """The section on a run's calls and loops; None for a run without traces.

    `shows_passes` is false where the text of passes is withheld.
    """
    run, base = report.run, report.baseline_run
    if run.turns is None:
        return None
    base_name = decision_words.baseline_name(report) if base else ""
    return CallsSection(
        spending=spending(page, run, base, base_name, has_traces, shows_passes),
        loops=_loop_table(page, run, has_traces, shows_passes),
        looping=tool_words.loops(run, base),
    )


def spending(
    page: Draft,
    run: RunDigest,
    base: RunDigest | None,
    base_name: str,
    has_traces: bool,
    shows_passes: bool,
) -> Spending:
    """Where the run's time and money went, with the changes against `base`."""
    _, *figures, change = tool_words.HEADINGS
    tables = []
    all_rows = []
    for kind in _KINDS:
        rows = []
        for use in tool_use.uses(run, base, kind):
            all_rows.append(tool_words.row(run, use))
            example = ""
            if has_traces and kind == "agent":
                example = _example(page, run, base, use, shows_passes)
            rows.append((*all_rows[-1], example))
        headings = [kind.capitalize(), *[f"#{heading}" for heading in figures], change, "Example"]
        if rows:
            tables.append(page.table(f"{kind}s", f"Calls by {kind}", headings, rows))
    notes = [tool_words.accounted(run)]
    if any(row.time for row in all_rows):
        notes.append("Calls that ran at once share the time.")
    if run.turns and run.turns.agents:
        notes.append("An agent's figures leave out the agents that it called.")
    if any(row.change for row in all_rows):
        shared = count(len(tool_use.shared_items(run, base)), "item")
        notes.append(f"Changes are against {base_name}, the largest first, on {shared} in both.")
    is_measured = any(row.time or row.cost for row in all_rows)
    heading = "Where the time and money went" if is_measured else "Calls by tool"
    return Spending(heading, tables, " ".join(filter(None, notes)))


def _example(
    page: Draft, run: RunDigest, base: RunDigest | None, agent: Use, shows_passes: bool
) -> str:
    """A link to the agent's turn in the published trace where it rose or spent most."""
    for item, calls in tool_use.examples(run, base, agent, "agent"):
        attempts = run.attempts_at(item)
        attempt, turn = int(calls.attempt), int(calls.turn)
        if shows_passes or attempts[attempt - 1] in (FAILED, ERRORED):
            named_attempt = attempt if len(attempts) > 1 else 0
            address = addresses.turn(run.suite, item, run.id, turn, named_attempt)
            return page.link(address, f"{item}, turn {turn:,}")
    return ""


def _loop_table(page: Draft, run: RunDigest, has_traces: bool, shows_passes: bool) -> PageTable:
    assert run.turns
    rows = []
    for loop in sorted(run.turns.loops, key=lambda each: -each.times):
        attempts = run.attempts_at(loop.item)
        turn = f"turn {loop.turn:,}"
        if len(attempts) > 1:
            turn = f"attempt {loop.attempt:,}, {turn}"
        letter = attempts[loop.attempt - 1]
        if has_traces and (shows_passes or letter in (FAILED, ERRORED)):
            attempt = loop.attempt if len(attempts) > 1 else 0
            turn = page.link(addresses.turn(run.suite, loop.item, run.id, loop.turn, attempt), turn)
        link = page.item_link(run.suite, loop.item, run)
        outcome = page.marks.outcome(letter)
        rows.append((link, outcome, run.turns.name_of(loop.tool_key), f"{loop.times:,}", turn))
    return page.table("loops", "Loops", ("Item", "Outcome", "Call", "#Times", "First repeat"), rows)
