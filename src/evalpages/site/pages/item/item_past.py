"""What an item's page says of its past.

A `Standing` sums the item up in one variant: its outcomes counted, and its latest `Spell` of
failures. The `Story` is that spell in the attempts' own words, beside the pass before it.
"""

from collections import Counter
from itertools import compress

from msgspec import Struct

from evalpages.analysis.history.line import Line
from evalpages.model.attempts import ERRORED, FAILED, MIXED, PASSED, item_outcome, pass_share
from evalpages.model.digest import RunDigest
from evalpages.model.failure import Failure
from evalpages.model.number_formats import count
from evalpages.model.run import Turn
from evalpages.model.text import all_of
from evalpages.site.components.result_views import ResultRenderer, Side

# How a count of runs with each outcome reads, in the order that they are listed.
_OUTCOME_WORDS = {
    "passed": "passed in",
    "mixed": "mixed in",
    "failed": "failed in",
    "errored": "errored in",
    "scored": "only scored in",
    "unscored": "unscored in",
    "absent": "absent from",
}


class Spell(Struct):
    """A spell of failures: runs in a row in which no attempt at an item passed.

    One run in which only some attempts passed is a spell too, which `is_mixed`.
    """

    first: RunDigest
    last: RunDigest
    failed_runs: int
    errored_runs: int
    is_mixed: bool
    last_pass: RunDigest | None
    fixed_in: RunDigest | None

    @property
    def runs(self) -> int:
        """Its length, not counting the runs that left the item out or unscored."""
        return self.failed_runs + self.errored_runs


class Standing(Struct):
    """An item's past in the runs of one variant, summed up for the top of its page."""

    line: Line
    runs: list[RunDigest]
    """Those that have the item."""
    attempts: list[str]
    """The item's attempts in each of `runs`."""
    outcomes: Counter[str]
    """How many runs gave each outcome, from the first that has the item."""
    passes: int
    graded: int
    """How many attempts passed or failed. `passes` counts attempts too."""
    state: str | None
    spell: Spell | None
    missing_since: RunDigest | None
    """The first run after the item's last, if a full run has gone without it since."""
    side_errors: int
    """Errored attempts in runs that also graded the item, whose outcome hides them."""
    last_side_error: RunDigest | None

    @property
    def latest_outcome(self) -> str:
        """The outcome in the latest run that has the item."""
        return item_outcome(self.attempts[-1])

    @property
    def has_trouble(self) -> bool:
        """Whether any run failed it or errored, even one that has no known place."""
        return any(self.outcomes[word] for word in ("failed", "mixed", "errored"))

    @property
    def tally(self) -> str:
        """The outcomes in words, such as "passed in 7 and errored in 5 of 12 runs"."""
        parts = []
        for outcome, words in _OUTCOME_WORDS.items():
            if self.outcomes[outcome]:
                parts.append(f"{words} {self.outcomes[outcome]:,}")
        text = f"{all_of(parts)} of {count(self.outcomes.total(), 'run')}"
        graded_runs = self.outcomes["passed"] + self.outcomes["mixed"] + self.outcomes["failed"]
        if self.graded > graded_runs:
            text += f"; {self.passes:,} of {self.graded:,} graded attempts passed"
        return text


def standing_of(item: str, line: Line) -> Standing | None:
    """Where the item stands in the line; None if no run of the line has it."""
    attempts_by_run = line.attempts(item)
    own_attempts = list(filter(None, attempts_by_run))
    if not own_attempts:
        return None
    own_runs = list(compress(line.runs, attempts_by_run))
    first_seen = attempts_by_run.index(own_attempts[0])
    outcomes: Counter[str] = Counter()
    passes = fails = side_errors = 0
    for attempts, runs in Counter(attempts_by_run[first_seen:]).items():
        outcomes[item_outcome(attempts) if attempts else "absent"] += runs
        passes += runs * attempts.count(PASSED)
        fails += runs * attempts.count(FAILED)
        side_errors += runs * _side_errors(attempts)
    last_side_error = None
    if side_errors:
        for run, attempts in zip(reversed(own_runs), reversed(own_attempts), strict=True):
            if _side_errors(attempts):
                last_side_error = run
                break

    missing_since = _missing_since(item, line, line.runs.index(own_runs[-1]))
    state = None
    if not missing_since:
        state = line.state(item)
    if state == "new":  # too little to go by
        state = None
    return Standing(
        line,
        runs=own_runs,
        attempts=own_attempts,
        outcomes=outcomes,
        passes=passes,
        graded=passes + fails,
        state=state,
        spell=_latest_spell(item, line),
        missing_since=missing_since,
        side_errors=side_errors,
        last_side_error=last_side_error,
    )


def _side_errors(attempts: str) -> int:
    return 0 if pass_share(attempts) is None else attempts.count(ERRORED)


def _missing_since(item: str, line: Line, last_seen: int) -> RunDigest | None:
    """The first later run that has dropped the item. A partial run, as of a smoke test, has not."""
    if not line.entries[last_seen].run.is_ordered:
        return None
    for entry in line.entries[last_seen + 1 :]:
        run = entry.run
        if run.is_ordered and not entry.coverage.is_partial and item not in run.facts.not_run:
            return run
    return None


def _latest_spell(item: str, line: Line) -> Spell | None:
    history = line.history(item)
    last = history.last_trouble()
    if last is None:
        return None
    first = history.failing_since(last)
    is_mixed = first is None
    if first is None:
        first = last

    letters = history.letters[first : last + 1]

    def run_at(position: int | None) -> RunDigest | None:
        return None if position is None else line.entries[position].run

    return Spell(
        line.entries[first].run,
        line.entries[last].run,
        failed_runs=letters.count(FAILED) + letters.count(MIXED),
        errored_runs=letters.count(ERRORED),
        is_mixed=is_mixed,
        last_pass=run_at(history.last_pass(last)),
        fixed_in=run_at(history.next_working(last)),
    )


class Story(Struct):
    """The attempts that show how an item broke: its last pass, first failure and latest failure."""

    line: Line
    last_pass: Side | None
    first: Side
    latest: Side
    is_over: bool
    """The item has passed since, or has left the suite."""
    parting: int | None = None
    """The first tool call, from 0, at which the pass and the first failure differ."""

    @property
    def sides(self) -> list[Side]:
        """The attempts to set side by side, in the order that they are shown."""
        sides = [self.first]
        if self.last_pass:
            sides.insert(0, self.last_pass)
        if self.latest is not self.first:
            sides.append(self.latest)
        return sides

    @property
    def suspect(self) -> Failure | None:
        """The latest failure, if it names a turn that the page can show."""
        failure = self.latest.run.failures.get(self.latest.result.id)
        return failure if failure and failure.turn and _has_trace(self.latest) else None

    def marked_call(self, side: Side) -> int | None:
        """The call to mark, from 0: the suspect, the pass's like one, or else where they part."""
        if side is not self.last_pass:
            suspect = _suspect_call(side)
            return self.parting if suspect is None else suspect
        suspect = _suspect_call(self.first)
        if suspect is None:
            return self.parting
        tool = self.first.calls[suspect].tool
        earlier = sum(call.tool == tool for call in self.first.calls[:suspect])
        alike = [index for index, call in enumerate(side.calls) if call.tool == tool]
        return alike[earlier] if earlier < len(alike) else len(side.calls)

    @property
    def has_sides(self) -> bool:
        """Whether there are two attempts to set side by side, and something to read in them."""
        sides = self.sides
        return len(sides) > 1 and any(side.result.output or side.calls for side in sides)


def item_story(
    item: str, standings: list[Standing], runs: list[RunDigest], results: ResultRenderer
) -> Story | None:
    """The story of the variant that is worst off; None if the item has never had a spell.

    `runs` are the suite's, oldest first.
    """
    spells = {each.line: each.spell for each in standings if each.spell}
    if not spells:
        return None
    gone = {each.line for each in standings if each.missing_since}

    def urgency(line: Line) -> tuple[bool, bool, bool, int]:
        spell = spells[line]
        return line not in gone, not spell.fixed_in, not spell.is_mixed, runs.index(spell.last)

    line = max(spells, key=urgency)
    spell = spells[line]

    passed_in = spell.last_pass
    if passed_in is None and len(standings) > 1 and any(each.passes for each in standings):
        passed_in = _latest_pass(item, runs)  # another variant's is the next best to compare with
    last_pass = None
    if passed_in:
        last_pass = _passing_side(passed_in, item, results)
    first = latest = results.side(spell.first, item)
    if spell.last is not spell.first:
        latest = results.side(spell.last, item)

    story = Story(line, last_pass, first, latest, is_over=bool(spell.fixed_in) or line in gone)
    if last_pass and _has_trace(last_pass) and _has_trace(first):
        story.parting = parting_call(last_pass.calls, first.calls)
    return story


def _latest_pass(item: str, runs: list[RunDigest]) -> RunDigest | None:
    for run in reversed(runs):
        if PASSED in run.attempts_at(item):
            return run
    return None


def _passing_side(run: RunDigest, item: str, results: ResultRenderer) -> Side:
    """The run's latest passing attempt, though others may have failed."""
    side = results.side(run, item)
    if len(side.attempts) == 1:
        return side
    attempts = results.attempts(run, item)
    return Side(run, attempts[side.attempts.rindex(PASSED)], side.show)


def _suspect_call(side: Side) -> int | None:
    failure = side.run.failures.get(side.result.id)
    if failure and failure.turn and failure.turn in side.call_turns:
        return side.call_turns.index(failure.turn)
    return None


def _has_trace(side: Side) -> bool:
    return side.show.has_traces and bool(side.result.trace)


def parting_call(before: list[Turn], after: list[Turn]) -> int | None:
    """Where the tool, its arguments or its success first differ; None if they never do."""
    for index, (one, other) in enumerate(zip(before, after, strict=False)):
        is_same_call = one.tool == other.tool and one.arguments == other.arguments
        if not is_same_call or bool(one.error) != bool(other.error):
            return index
    if len(before) == len(after):
        return None
    return min(len(before), len(after))
