"""A run's calls by tool, and its loops, for its page."""

from msgspec import Struct

from evalpages.analysis.report import Report
from evalpages.model import addresses
from evalpages.model.attempts import ERRORED, FAILED
from evalpages.model.digest import RunDigest
from evalpages.outputs.wording import decision_words, tool_words
from evalpages.site.draft import Draft, Table


class CallsSection(Struct):
    """What the `calls` macro of causes.html draws."""

    heading: str
    tools: Table
    note: str
    loops: Table
    looping: str


def calls_section(
    page: Draft, report: Report, has_traces: bool, shows_passes: bool
) -> CallsSection | None:
    """None for a run without traces. `shows_passes` is false where their text is withheld."""
    run = report.run
    if run.turns is None:
        return None
    base = report.baseline_run
    rows = tool_words.rows(run, base)
    name, *figures, change = tool_words.HEADINGS
    headings = [name, *[f"#{heading}" for heading in figures], change]
    note = tool_words.accounted(run)
    if any(row.change for row in rows):
        note += f" Changes are against {decision_words.baseline_name(report)}, the largest first."
    is_measured = any(row.time or row.cost for row in rows)
    return CallsSection(
        heading="Where the time and money went" if is_measured else "Calls by tool",
        tools=page.table("tools", "Calls by tool", headings, rows),
        note=note.strip(),
        loops=_loop_table(page, run, has_traces, shows_passes),
        looping=tool_words.loops(run, base),
    )


def _loop_table(page: Draft, run: RunDigest, has_traces: bool, shows_passes: bool) -> Table:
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
