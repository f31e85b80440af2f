"""Why an item fails and since when: its latest spell of failures, and the pass before it."""

from msgspec import Struct

from evalpages.analysis.history.line import Line
from evalpages.model.attempts import PASSED
from evalpages.model.digest import RunDigest
from evalpages.model.failure import Failure
from evalpages.model.run import Turn
from evalpages.site.components.result_views import ResultRenderer, Side
from evalpages.site.pages.item.item_standing import Standing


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
