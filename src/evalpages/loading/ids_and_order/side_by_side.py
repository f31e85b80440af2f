"""Lines in which two things run side by side, so that the last to finish would hide the other.

A run may state its model and no variant. While each model replaces the last, that is one line.
Where they run side by side, each gets a variant, as in a table. Only the history shows which it
is, so this is settled on reading and never stored.

Likewise a suite's former names share its lines. While two names both run, the latest run of each
is judged.

A batch is runs that were started together, as the jobs of a CI matrix are.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from itertools import combinations, groupby, pairwise

from evalpages.loading.ids_and_order.ordering import in_order
from evalpages.model.digest import RunDigest
from evalpages.model.settings import SiteSettings

LineName = tuple[str, str | None]
"""A suite and a variant, as the runs' files give them."""

_TAKING_TURNS = 4  # A, B, A is a rollback. With A, B, A, B, each has come back
_RECENT_RUNS = 6  # a schedule may have changed since the earlier ones
_LONGEST_BATCH = timedelta(hours=12)
_SHARE_OF_GAP = 4  # the runs of one batch lie within this fraction of the time between batches


def model_variant(run: RunDigest) -> str | None:
    """The variant that a run has once its line is split by model."""
    return " ".join(filter(None, (run.facts.model, run.facts.variant))) or None


def split_by_model(
    runs: list[RunDigest], site: SiteSettings
) -> tuple[list[RunDigest], set[LineName]]:
    """The ordered runs with models that run side by side parted, and the lines that were split."""
    lines: dict[LineName, list[RunDigest]] = defaultdict(list)
    for run in runs:
        settings = site.suites.get(run.suite, site)
        is_left_whole = settings.variants == "merge" or settings.is_retired(run.facts.variant)
        if run.facts.model and not is_left_whole:
            lines[run.suite, run.facts.variant].append(run)
    split_lines = set()
    for name, line in lines.items():
        # A branch may try any model, and must not change the main line.
        main_line = [run for run in line if not site.side_branch(run.facts.branch)]
        models = _side_by_side(main_line)
        if not models:
            continue
        split_lines.add(name)
        # Models that were replaced before then keep their line, and their reports.
        first = next(run for run in main_line if run.facts.model in models)
        for run in line[line.index(first) :]:
            _give_variant(run)
    if split_lines:
        runs = in_order(runs, site)  # runs that tied in one line no longer do
    return runs, split_lines


def join_split_lines(runs: Iterable[RunDigest], split_lines: Collection[LineName]) -> None:
    """Give runs from outside the history the variants that they would have in it."""
    for run in runs:
        if run.facts.model and (run.suite, run.facts.variant) in split_lines:
            _give_variant(run)


def _give_variant(run: RunDigest) -> None:
    run.facts.variant = model_variant(run)
    run.facts.variant_derived = True


def _side_by_side(line: Sequence[RunDigest]) -> set[str | None]:
    """The models of a line that ran beside another, and did not simply replace it."""
    places = defaultdict(list)
    for place, run in enumerate(line):
        places[run.facts.model].append(place)
    models = _opening_models(line) | _tied_models(line)
    for earlier, later in combinations(places, 2):
        if places[earlier][-1] < places[later][0]:
            continue  # the earlier one never came back
        runs = [line[place] for place in sorted(places[earlier] + places[later])]
        if _take_turns(runs) or _swap_places(runs):
            models.update((earlier, later))
    return models


def _opening_models(line: Sequence[RunDigest]) -> set[str | None]:
    """The models with which a line began in one batch, unless the first was then dropped."""
    models: set[str | None] = set()
    for run in line:
        if run.facts.model in models or not _state_one_batch(line[0], run):
            break
        models.add(run.facts.model)
    if len(models) < 2:
        return set()
    later_models = {run.facts.model for run in line[len(models) :]}
    if later_models and line[0].facts.model not in later_models:
        return set()
    return models


def _tied_models(line: Sequence[RunDigest]) -> set[str | None]:
    """Models of one batch whose runs have no order, so that neither replaced the other."""
    models: set[str | None] = set()
    unordered = [run for run in line if not run.is_ordered]
    for one, other in combinations(unordered, 2):
        if one.facts.model != other.facts.model and _state_one_batch(one, other):
            models.update((one.facts.model, other.facts.model))
    return models


def _take_turns(runs: Sequence[RunDigest]) -> bool:
    """Whether each of two models has come back after the other."""
    turns = list(groupby(run.facts.model for run in runs if run.is_ordered))
    return len(turns) >= _TAKING_TURNS


def _swap_places(runs: Sequence[RunDigest]) -> bool:
    """Whether two models shared two batches, as A, B and then B, A. Jobs finish in any order."""
    changes = []
    for one, other in pairwise(runs):
        if one.facts.model != other.facts.model:
            changes.append((one, other))
    for (first, second), (third, fourth) in pairwise(changes):
        if second is third or _state_one_batch(second, third):
            continue  # a try and its rollback
        usual_gap = _time_between(second, third)
        if _are_one_batch(first, second, usual_gap) and _are_one_batch(third, fourth, usual_gap):
            return True
    return False


def _are_one_batch(one: RunDigest, other: RunDigest, usual_gap: timedelta | None) -> bool:
    return _state_one_batch(one, other) or _are_close(one, other, usual_gap)


def mark_names_still_running(runs: Iterable[RunDigest], site: SiteSettings) -> None:
    """Set `is_judged_too` in the last run of each name of a renamed suite that still runs.

    The runs must be in order.
    """
    lines = defaultdict(list)
    for run in runs:
        if run.is_ordered and not site.side_branch(run.facts.branch):
            is_merged = site.suites.get(run.suite, site).variants == "merge"
            lines[run.suite, None if is_merged else run.facts.variant].append(run)
    for line in lines.values():
        last_places = {run.former_suite: place for place, run in enumerate(line)}
        for place in last_places.values():
            earlier, later = line[:place], line[place + 1 :]
            if later:
                line[place].is_judged_too = _still_runs(line[place], earlier, later)


def _still_runs(last: RunDigest, earlier: list[RunDigest], later: list[RunDigest]) -> bool:
    """Whether the name whose last run this is can be expected to run again."""
    own_runs = [run for run in earlier if run.former_suite == last.former_suite]
    usual_gap = _usual_gap([*own_runs, last])
    runs_since = Counter(run.former_suite for run in later)
    is_of_latest_round = max(runs_since.values()) == 1
    has_overlapped = any(run.former_suite in runs_since for run in earlier)
    if not has_overlapped:
        # An ordinary rename, unless the new name's first run came with this one.
        return is_of_latest_round and _are_close(last, later[-1], usual_gap)
    # A nightly name has not stopped just because an hourly one has run twice.
    silence = _time_between(last, later[-1])
    is_due_later = silence is not None and usual_gap is not None and silence <= usual_gap
    return is_of_latest_round or is_due_later


def _usual_gap(runs: Sequence[RunDigest]) -> timedelta | None:
    """The median time between the latest runs, or None without two dates."""
    dates = [run.facts.date for run in runs[-_RECENT_RUNS:] if run.facts.date]
    gaps = sorted(later - earlier for earlier, later in pairwise(dates))
    return gaps[len(gaps) // 2] if gaps else None


def _time_between(one: RunDigest, other: RunDigest) -> timedelta | None:
    """The time between two runs, or None when one has no date."""
    if one.facts.date is None or other.facts.date is None:
        return None
    return abs(other.facts.date - one.facts.date)


def _state_one_batch(one: RunDigest, other: RunDigest) -> bool:
    """Whether two runs say that they belong together, by an equal date or an equal version."""
    if _are_apart(one, other):
        return False
    has_same_version = one.facts.version is not None and one.facts.version == other.facts.version
    return has_same_version or _time_between(one, other) == timedelta(0)


def _are_close(one: RunDigest, other: RunDigest, usual_gap: timedelta | None) -> bool:
    """Whether two runs lie much closer together than the usual gap between runs."""
    gap = _time_between(one, other)
    if gap is None or usual_gap is None or _are_apart(one, other):
        return False
    return gap < usual_gap / _SHARE_OF_GAP


def _are_apart(one: RunDigest, other: RunDigest) -> bool:
    """Whether two runs tested different code, or lie too far apart for one batch."""
    commits = {one.facts.commit, other.facts.commit} - {None}
    versions = {one.facts.version, other.facts.version} - {None}
    gap = _time_between(one, other)
    is_too_long = gap is not None and gap > _LONGEST_BATCH
    return len(commits) > 1 or len(versions) > 1 or is_too_long
