"""The order of runs: by date, by when `add` stored them, or by numbering. It is never guessed."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import UTC, datetime, time
from pathlib import Path, PurePosixPath

from evalpages.loading.ids_and_order.numbering import counting_order, has_number, series_of
from evalpages.loading.ids_and_order.run_ids import without_ending
from evalpages.model.digest import RunDigest
from evalpages.model.errors import EvalpagesError, Problem
from evalpages.model.ordering import natural
from evalpages.model.run import RunFacts
from evalpages.model.settings import SiteSettings
from evalpages.parsing.dates import dates_in_names, moment_in_name

_BEFORE_ALL_DATES = datetime.min.replace(tzinfo=UTC)
# Ends the ids that `add` makes up. Now and then it is all digits, and would pass for a number.
_ADDED_HASH = re.compile(r"-[0-9a-f]{8}$")
_NO_DATE = (
    "nothing says whether it came before or after the other runs of its suite; give each a `date`, "
    "put one in each file's name (2026-03-02.csv), or number the names (r1, r2)"
)
_SAME_DATE = (
    "another run of its suite has the same date, and nothing says which came first; add the time "
    "to the date (2026-03-02T09:00), number the names (r1, r2), or give each its own `variant`"
)
# lm-eval writes the slash of `acme/model` as `__`, and other tools keep only what follows it.
_AFTER_PROVIDER = re.compile(r"[/:]|__")


def in_order(runs: Sequence[RunDigest], site: SiteSettings) -> list[RunDigest]:
    """The runs, oldest first. One whose place in its line is unknown loses `is_ordered`."""
    _date_by_sibling_names(runs)

    def line_of(run: RunDigest) -> Hashable:
        is_merged = site.suites.get(run.suite, site).variants == "merge"
        return run.suite, None if is_merged else run.facts.variant

    ordered = sorted(runs, key=_rough_place)
    slots = {run: slot for slot, run in enumerate(ordered)}
    main_lines = defaultdict(list)
    for line in _grouped(ordered, line_of):
        main = [run for run in line if not site.side_branch(run.facts.branch)]
        arranged = _arranged(main)
        for slot, run in zip([slots[run] for run in main], arranged, strict=True):
            ordered[slot] = run
        if arranged:
            main_lines[line[0].suite].append(arranged)
        # A branch's runs are judged against the main line alone, so they may tie with each other.
        for run in set(line).difference(main):
            run.is_ordered = bool(run.facts.date or not main or _by_numbering([*main, run]))
    for lines in main_lines.values():
        _check_new_models(lines)
    # A run with no date and no place may be the newest, so it goes where it will be judged.
    return sorted(ordered, key=lambda run: not run.is_ordered and run.facts.date is None)


def order_problems(runs: Iterable[RunDigest], root: Path) -> list[Problem]:
    """For each file with a run whose place is unknown, why that is and how to give it one."""
    problems = []
    for run in runs:
        if run.is_ordered:
            continue
        cause = _SAME_DATE
        if run.facts.date is None:
            cause = _doubt_in_name(run) or _NO_DATE
        problems.append(Problem(cause, str(root / run.file)))
    return list(dict.fromkeys(problems))


def require_order(ordered: Sequence[RunDigest]) -> None:
    """Stop unless each run that is about to be stored has a place. A guess would be kept."""
    for run in ordered:
        if run.facts.date is None and _doubt_in_name(run):
            run.is_ordered = False
    problems = order_problems(ordered, Path())
    if problems:
        raise EvalpagesError(*problems, "or add one file at a time, oldest first or with --date")


def _date_by_sibling_names(runs: Sequence[RunDigest]) -> None:
    """Date runs whose file names are ambiguous by the other names of their suite.

    `28-02-2026` in one name shows how to read `01-03-2026` in another.
    """
    for suite in _grouped(runs, lambda run: run.suite):
        undated = [run for run in suite if run.facts.date is None]
        if undated:
            moments = dates_in_names(run.file for run in suite).moments
            for run in undated:
                # A plain date that reading the file did not take is its model's.
                if moment_in_name(run.file) is None:
                    run.facts.date = moments.get(run.file)


def _doubt_in_name(run: RunDigest) -> str | None:
    """Why a date in the run's file name, or in its title within a table, cannot be read."""
    for name in (run.file, run.facts.title or ""):
        doubt = dates_in_names([name]).doubts.get(name)
        if doubt:
            return doubt
    return None


def _rough_place(run: RunDigest) -> tuple[datetime, datetime, bool, str, str]:
    """The key that orders lines among each other. Within a line, `_arranged` has the last word."""
    facts = run.facts
    if facts.date:
        return facts.date, _added(run), bool(facts.branch), "", natural(run.id)
    return _BEFORE_ALL_DATES, _BEFORE_ALL_DATES, False, natural(_file_path(run)), natural(run.id)


def _arranged(line: list[RunDigest]) -> list[RunDigest]:
    """One line's runs in order. They come in by date, with the undated ones first."""
    for run in line:
        run.is_ordered = True
    undated = [run for run in line if run.facts.date is None]
    dated = line[len(undated) :]
    if undated:
        numbered = _by_numbering(line)
        if numbered and _keeps_dates(numbered, dated):
            return numbered
    arranged = []
    for day in _grouped(dated, lambda run: _date(run).date()):
        arranged += _arranged_day(day)
    if not dated:
        arranged = _longest_series(undated)
    placed = set(arranged)
    return arranged + _marked_unordered([run for run in undated if run not in placed])


def _arranged_day(day: list[RunDigest]) -> list[RunDigest]:
    """One day's runs in order.

    Midnight stands for a date with no time, so such a run may follow any other of its day.
    """
    timed = [run for run in day if _date(run).time() != time.min]
    untimed = day[: len(day) - len(timed)]
    if timed and untimed:
        settled = _by_adding(day) or _by_numbering(day)
        if settled and _keeps_dates(settled, timed):
            return settled
        return _arranged_day(timed) + _marked_unordered(untimed)
    arranged = []
    for tied in _grouped(day, _date):
        groups = [tied]
        if all(run.facts.fingerprint for run in tied):
            groups = _grouped(tied, _added)
        for group in groups:
            arranged += _by_numbering(group) or _marked_unordered(group)
    return arranged


def _check_new_models(lines: list[list[RunDigest]]) -> None:
    """Keep an undated new model from taking over a line that is not known to be earlier.

    Its run is marked as unordered, or its runs become a series of their own.
    """
    may_have_stopped = []
    for line in lines:
        last = line[-1]
        if len(line) > 1 and (last.facts.variant_derived or last.facts.variant is None):
            may_have_stopped.append(line)
    for line in lines:
        first = line[0]
        if first.facts.date or not first.facts.variant_derived:
            continue
        for other in may_have_stopped:
            shares_a_file = any(run.file == first.file for run in other)
            if other is line or shares_a_file or _by_numbering([other[-1], first]):
                continue
            if len(line) == 1 and not has_number(_file_name(first)):
                first.is_ordered = False
            else:
                first.facts.variant_derived = False  # a series of its own, beside the other


def _by_adding(runs: list[RunDigest]) -> list[RunDigest] | None:
    """The runs in the order in which `add` stored them, if that is known for all."""
    are_all_stored = all(run.facts.fingerprint for run in runs)
    if are_all_stored and len(set(map(_added, runs))) == len(runs):
        return sorted(runs, key=_added)
    return None


def _by_numbering(runs: list[RunDigest]) -> list[RunDigest] | None:
    """The runs in the order of the first kind of name that counts up, if any does."""
    if len(runs) == 1:
        return runs
    namings = [_file_path, _file_name, _own_id]
    if all(run.facts.date for run in runs):
        namings = [_own_id, _file_path, _file_name]
    listings = [list(map(naming, runs)) for naming in namings]
    listings.append([run.facts.title or "" for run in runs])
    listings.append([(run.facts.version or "").removeprefix("v") for run in runs])
    for names in listings:
        order = counting_order(names)
        if order:
            return [runs[index] for index in order]
    return None


def _longest_series(runs: list[RunDigest]) -> list[RunDigest]:
    """The longest series of numbered names, in order: r1, r2 and r3 beside `latest`."""
    all_series = sorted(_grouped(runs, lambda run: series_of(_file_name(run))), key=len)
    if len(all_series) < 2 or len(all_series[-1]) == len(all_series[-2]):
        return []
    return _by_numbering(all_series[-1]) or []


def _keeps_dates(arranged: list[RunDigest], dated: list[RunDigest]) -> bool:
    """Whether the dated runs are still in the order of their dates."""
    members = set(dated)
    dates = [_date(run) for run in arranged if run in members]
    return dates == sorted(dates)


def _marked_unordered(runs: list[RunDigest]) -> list[RunDigest]:
    for run in runs:
        run.is_ordered = False
    return runs


def _grouped(
    runs: Iterable[RunDigest], key: Callable[[RunDigest], Hashable]
) -> list[list[RunDigest]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def _date(run: RunDigest) -> datetime:
    return run.facts.date or _BEFORE_ALL_DATES


def _added(run: RunDigest) -> datetime:
    """When `add` stored the run. One that does not say came before those that do."""
    return run.facts.added or _BEFORE_ALL_DATES


def _file_path(run: RunDigest) -> str:
    return _without_hash(str(without_ending(PurePosixPath(run.file))), run)


def _file_name(run: RunDigest) -> str:
    """The file's name without its folder, so that a run keeps its number under `archive/`."""
    return PurePosixPath(_file_path(run)).name


def _own_id(run: RunDigest) -> str:
    """The run's id for ordering, or nothing if a tool made it, since those are random."""
    if run.id_source == "tool":
        return ""
    return _without_hash(run.own_id, run)


def _without_hash(name: str, run: RunDigest) -> str:
    if run.facts.fingerprint:
        return _ADDED_HASH.sub("", name)
    return name


def date_from_name(path: str, run: RunFacts) -> datetime | None:
    """The date that a file's name gives its run.

    The date in `gpt-4o-2024-08-06.json` is the model's, if the run names that model.
    """
    judge = run.judge.model if run.judge else None
    for model in (run.model, judge, run.settings.get("user")):
        if not isinstance(model, str):
            continue
        for part in _AFTER_PROVIDER.split(model):
            if moment_in_name(part):
                path = re.sub(re.escape(part), "model", path, flags=re.IGNORECASE)
    return moment_in_name(path)
