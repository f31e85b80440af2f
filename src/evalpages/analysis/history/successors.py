"""Which line a new variant or a renamed suite takes over from.

A new model or prompt is judged against the line that it replaces, and a suite that is renamed goes
on from the old one's lines, so that a change of name clears nothing.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median

from msgspec import Struct

from evalpages.analysis.history.line import Line
from evalpages.analysis.summary import Summary
from evalpages.model.digest import RunDigest

_FEWEST_RUNS = 2  # a line of one run is an entry in a comparison, and no history
_RUNNING_WITHIN = timedelta(days=1)  # of the suite's latest run
_LONGEST_BATCH = timedelta(hours=12)
_BATCH_SHARE = 4  # the jobs of one matrix lie within this fraction of the time between matrices
_RECENT_RUNS = 6
_TAKING_TURNS = 2  # an old variant that is back within this many new runs never stopped
_FEWEST_TURNS = 2  # a single return is a rollback, after which the change was tried again
_SAME_ITEMS = 0.8  # of the larger of two runs, if their suites are to be one
_RENAMED_WITHIN = timedelta(days=30)


class Candidate(Struct, eq=False):
    """A line that a new variant could take over from, as it stood when that variant appeared."""

    variant: str | None
    last: RunDigest
    recent: Sequence[Summary]
    """Its latest full runs, which show the pace at which it runs."""


class Succession(Struct):
    """The choice of the line that a new variant takes over from.

    It is the one thing in a suite's history that later runs can change: they may show that the old
    variant never stopped. So it holds what it takes to choose again.
    """

    run: RunDigest
    """The new variant's first."""
    candidates: list[Candidate]
    is_on_branch: bool
    chosen: Candidate | None = None

    def choice(self, peers: Sequence[RunDigest]) -> Candidate | None:
        """The line that stopped as the variant appeared, and has the name most like it.

        `peers` are the main line's later runs or, on a branch, all of that branch's other runs.
        """
        if self.is_on_branch:
            still_run = {peer.facts.variant for peer in peers}
            stopped = [each for each in self.candidates if each.variant not in still_run]
        else:
            stopped = [each for each in self.candidates if not _runs_beside(each, self.run, peers)]
        new_name = self.run.facts.variant or ""
        return max(stopped, key=lambda each: _likeness(each.variant or "", new_name), default=None)


def candidates_for(run: RunDigest, lines: Collection[Line]) -> list[Candidate]:
    """The lines that were running until this run brought a new variant."""
    if _is_named_by_user(run) or not run.is_ordered:
        return []
    # Newest first, where a line that is long gone meets its proof at once.
    newest_first = list(lines)[::-1]
    successors = {line.predecessor: line for line in newest_first}
    candidates = []
    for line in lines:
        recent = _recent_runs(line)
        successor = successors.get(line.entries[-1])
        if successor and not _is_one_batch(successor.entries[-1].run, run, recent):
            continue
        if _can_be_succeeded(line, newest_first, run):
            candidates.append(Candidate(line.variant, line.entries[-1].run, recent))
    return candidates


def is_renamed(line: Line, first_run: RunDigest) -> bool:
    """Whether a suite's latest line has the items of a new suite, and stopped as that began."""
    last = line.entries[-1].run
    if first_run.facts.date is None or last.facts.date is None:
        return False
    if not timedelta(0) < first_run.facts.date - last.facts.date <= _RENAMED_WITHIN:
        return False
    full_runs = line.record.full_runs
    if len(full_runs) < _FEWEST_RUNS or _is_one_batch(last, first_run, _recent_runs(line)):
        return False
    return _have_same_items(full_runs[-1].run, first_run)


def _have_same_items(old: RunDigest, new: RunDigest) -> bool:
    """Unrelated suites often number their items alike, so recorded inputs must agree too."""
    same = 0
    for item in new.positions.keys() & old.positions.keys():
        old_input = old.definition(old.positions[item])[0]
        new_input = new.definition(new.positions[item])[0]
        if old_input == new_input:
            same += 1
    return same > 0 and same >= _SAME_ITEMS * max(len(old.ids), len(new.ids))


def _is_named_by_user(run: RunDigest) -> bool:
    return run.facts.variant is not None and not run.facts.variant_derived


def _recent_runs(line: Line) -> list[Summary]:
    return line.record.full_runs[-_RECENT_RUNS:]


def _can_be_succeeded(line: Line, lines: Collection[Line], run: RunDigest) -> bool:
    last = line.entries[-1].run
    if _is_named_by_user(last):
        return False
    if len(line.record.full_runs) < _FEWEST_RUNS and not _is_edited_prompt(last, run):
        return False
    recent = _recent_runs(line)
    for other in lines:
        latest = other.entries[-1].run
        if other is line or _is_one_batch(latest, run, recent):
            continue
        if last.facts.date and latest.facts.date:
            is_long_gone = latest.facts.date - last.facts.date > _RUNNING_WITHIN
            if is_long_gone:
                return False
    return True


def _is_edited_prompt(last: RunDigest, run: RunDigest) -> bool:
    """Whether it is the same model at another commit, and so no entry in a comparison of models."""
    model = run.facts.model
    return model is not None and model == last.facts.model and _differ_in("commit", last, run)


def _runs_beside(old: Candidate, run: RunDigest, peers: Sequence[RunDigest]) -> bool:
    """Whether the old variant ran in one batch with the new one, or takes turns with it."""
    if _is_one_batch(old.last, run, old.recent):
        return True
    new_runs = 0
    turns = 0
    is_back = False
    for peer in peers:
        if peer.facts.variant == old.variant:
            if _is_one_batch(peer, run, old.recent):
                return True
            is_back = True
        elif peer.facts.variant == run.facts.variant:
            new_runs += 1
            turns += is_back
            is_back = False
            if turns == _FEWEST_TURNS:
                return True
            if not turns and new_runs == _TAKING_TURNS:
                break
    return False


def _is_one_batch(other: RunDigest, run: RunDigest, recent: Sequence[Summary]) -> bool:
    """Whether two runs were made together, by the pace of a line's recent runs."""
    if other.facts.date is None or run.facts.date is None:
        return other.file == run.file
    if _differ_in("commit", other, run):
        return False
    gap = abs(run.facts.date - other.facts.date)
    if not gap:
        return True
    if _differ_in("version", other, run):
        return False
    dates = [each.run.facts.date for each in recent if each.run.facts.date]
    paces = [(later - earlier).total_seconds() for earlier, later in pairwise(dates)]
    if not paces or gap > _LONGEST_BATCH:
        return False
    return gap.total_seconds() < median(paces) / _BATCH_SHARE


def _differ_in(fact: str, one: RunDigest, other: RunDigest) -> bool:
    """Whether both runs state the fact, and differently."""
    stated = {getattr(one.facts, fact), getattr(other.facts, fact)} - {None}
    return len(stated) > 1


def _likeness(old: str, new: str) -> tuple[int, float]:
    """The parts, such as model and prompt, that did not change; then how alike the names are."""
    same_parts = set(old.split(" / ")) & set(new.split(" / "))
    return len(same_parts), SequenceMatcher(None, old, new).ratio()
