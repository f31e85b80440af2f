"""The names of a renamed suite that still run.

A suite's former names share its lines. While two names both run, the one that finished last would
hide the other, so the other's latest run is marked to be judged too.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import pairwise

from evalpages.loading.ids_and_order.occasions import are_close, time_between
from evalpages.model.digest import RunDigest
from evalpages.model.settings import SiteSettings

_RECENT_RUNS = 6  # a schedule may have changed since the earlier ones


def mark_live_names(runs: Iterable[RunDigest], site: SiteSettings) -> None:
    """Set `is_judged_too` in runs that are in order."""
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
    pace = _pace([*own_runs, last])
    runs_since = Counter(run.former_suite for run in later)
    is_of_latest_round = max(runs_since.values()) == 1
    has_overlapped = any(run.former_suite in runs_since for run in earlier)
    if not has_overlapped:
        # An ordinary rename, unless the new name's first run came with this one.
        return is_of_latest_round and are_close(last, later[-1], pace)
    # A nightly name has not stopped just because an hourly one has run twice.
    silence = time_between(last, later[-1])
    is_due_later = silence is not None and pace is not None and silence <= pace
    return is_of_latest_round or is_due_later


def _pace(runs: Sequence[RunDigest]) -> timedelta | None:
    """The median time between the latest runs, or None without two dates."""
    dates = [run.facts.date for run in runs[-_RECENT_RUNS:] if run.facts.date]
    gaps = sorted(later - earlier for earlier, later in pairwise(dates))
    return gaps[len(gaps) // 2] if gaps else None
