"""Which line a new model or prompt takes over from, so that the change is judged."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median

from evalpages.analysis.history.line import Line
from evalpages.model.digest import RunDigest

_FEWEST_RUNS = 2  # a line of one run is an entry in a comparison of models
_RUNNING_WITHIN = timedelta(days=1)  # of the suite's latest run
_LONGEST_BATCH = timedelta(hours=12)
_BATCH_SHARE = 4  # the jobs of one matrix lie within this fraction of the time between matrices
_RECENT_RUNS = 6
_TAKING_TURNS = 2  # an old variant that is back within this many new runs never stopped
_FEWEST_TURNS = 2  # a single return is a rollback, after which the change was tried again


def predecessor(run: RunDigest, lines: Collection[Line], peers: Sequence[RunDigest]) -> Line | None:
    """The line that stopped as this run's variant appeared. `peers` are the later runs."""
    stopped = [line for line in _running(lines, run) if not _runs_beside(line, run, peers)]
    return _most_alike(run, stopped)


def predecessor_on_branch(
    run: RunDigest, lines: Collection[Line], peers: Sequence[RunDigest]
) -> Line | None:
    """The same for a branch or a pull request, whose other runs are the `peers`."""
    still_run = {peer.facts.variant for peer in peers}
    stopped = [line for line in _running(lines, run) if line.variant not in still_run]
    return _most_alike(run, stopped)


def _most_alike(run: RunDigest, lines: list[Line]) -> Line | None:
    if not lines or _is_named_by_user(run) or not run.is_ordered:
        return None
    return max(lines, key=lambda line: _likeness(line.variant or "", run.facts.variant or ""))


def _is_named_by_user(run: RunDigest) -> bool:
    return run.facts.variant is not None and not run.facts.variant_derived


def _running(lines: Collection[Line], run: RunDigest) -> list[Line]:
    """The lines that a new variant could take over from."""
    # Newest first, where a line that is long gone meets its proof at once.
    newest_first = list(lines)[::-1]
    successors = {line.predecessor: line for line in newest_first}
    running = []
    for line in lines:
        successor = successors.get(line.entries[-1])
        if successor and not is_one_batch(line, successor.entries[-1].run, run):
            continue
        if _can_be_succeeded(line, newest_first, run):
            running.append(line)
    return running


def _can_be_succeeded(line: Line, lines: Collection[Line], run: RunDigest) -> bool:
    last = line.entries[-1].run
    if _is_named_by_user(last):
        return False
    if len(line.record.full_runs) < _FEWEST_RUNS and not _is_edited_prompt(last, run):
        return False
    for other in lines:
        latest = other.entries[-1].run
        if other is line or is_one_batch(line, latest, run):
            continue
        if last.facts.date and latest.facts.date:
            is_long_gone = latest.facts.date - last.facts.date > _RUNNING_WITHIN
            if is_long_gone:
                return False
    return True


def _is_edited_prompt(last: RunDigest, run: RunDigest) -> bool:
    """The same model at another commit, which is no entry in a comparison of models."""
    model = run.facts.model
    return model is not None and model == last.facts.model and _differ_in("commit", last, run)


def _runs_beside(line: Line, run: RunDigest, peers: Sequence[RunDigest]) -> bool:
    if is_one_batch(line, line.entries[-1].run, run):
        return True
    new_runs = 0
    turns = 0
    is_back = False
    for peer in peers:
        if peer.facts.variant == line.variant:
            if is_one_batch(line, peer, run):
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


def is_one_batch(line: Line, other: RunDigest, run: RunDigest) -> bool:
    """Whether two runs were made together, by the pace at which the line has been running."""
    if other.facts.date is None or run.facts.date is None:
        return other.file == run.file
    if _differ_in("commit", other, run):
        return False
    gap = abs(run.facts.date - other.facts.date)
    if not gap:
        return True
    if _differ_in("version", other, run):
        return False
    dates = []
    for entry in line.record.full_runs[-_RECENT_RUNS:]:
        if entry.run.facts.date:
            dates.append(entry.run.facts.date)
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
