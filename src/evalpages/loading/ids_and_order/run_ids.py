"""Run ids, which depend neither on the order in which files are found nor on later runs.

A table with one run names it after the file. So must a table that has since gained others, or
every link to that run would die.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from itertools import groupby
from pathlib import Path, PurePosixPath

from msgspec import structs

from evalpages.loading.ids_and_order.numbering import counting_order
from evalpages.model.digest import RunDigest
from evalpages.model.errors import Problem
from evalpages.model.run import Run
from evalpages.model.run_names import with_suite
from evalpages.store.cache import key_for

_HASH_LENGTH = 6  # it need only tell apart the few runs that share an id
_BEFORE_ALL_DATES = datetime.min.replace(tzinfo=UTC)
_Fact = Callable[[Run], str]
# What tells one line's runs apart in a table with no run column, in the table reader's order.
_NAMED_FACTS: tuple[_Fact, ...] = (
    lambda run: run.version or "",
    lambda run: run.commit or "",
    lambda run: run.branch or "",
)


def path_text(path: PurePosixPath) -> str:
    """A path as text. A file's name may hold bytes that no page could, and those become `?`."""
    return str(path).encode(errors="replace").decode()


def without_ending(path: PurePosixPath) -> PurePosixPath:
    """A path without its extension: `r4` for `r4.csv`, and for `r4.csv.gz` too."""
    if path.suffix.lower() == ".gz":
        path = path.with_suffix("")
    return path.with_suffix("")


def derived_id(run: Run, siblings: list[Run], path: PurePosixPath) -> str:
    """A run's id: the tool's or the file's path, and what tells it from others in the file."""
    stem = run.id or path_text(without_ending(path))
    if len(siblings) == 1:
        return stem
    parts = [stem]
    has_several_suites = any(other.suite and other.suite != run.suite for other in siblings)
    if has_several_suites and run.suite:
        parts.append(run.suite)
    if run.variant:
        parts.append(run.variant)
    if run.title:
        parts.append(run.title)
    return "/".join(parts)


def make_ids_unique(runs: list[RunDigest], root: Path) -> tuple[list[RunDigest], list[Problem]]:
    """Runs whose ids are distinct within each suite. Copies are dropped; clashes are problems."""
    runs = _without_copies(runs)
    # The file's ending reads better than a hash, so it is tried first.
    for clash in _clashes(runs):
        for run in clash:
            if run.id_source == "path":
                run.facts.id = run.id + PurePosixPath(run.file).suffix
    for clash in _clashes(runs):
        for run in clash:
            if run.id_source != "stated":
                run.facts.id = f"{run.id}-{key_for(run.file, run.content_hash)[:_HASH_LENGTH]}"
    problems = []
    holders: dict[tuple[str, str], RunDigest] = {}
    for run in runs:
        holder = holders.setdefault((run.suite, run.own_id), run)
        if holder is not run:
            cause = f"{run.id!r} is also the id of a different run in {root / holder.file}"
            problems.append(Problem(cause, str(root / run.file), "id"))
    return list(holders.values()), problems


def add_suite_to_shared_ids(runs: list[RunDigest]) -> None:
    """Where suites share an id, add the suite to that of all but the earliest run.

    The runs have their dates by now.
    """
    while True:
        clashes = _clashes(runs)
        if not clashes:
            return
        for clash in clashes:
            for run in sorted(clash, key=_age)[1:]:
                run.facts.id = with_suite(run.id, run.suite)


def _age(run: RunDigest) -> tuple[datetime, datetime, str]:
    facts = run.facts
    return facts.date or _BEFORE_ALL_DATES, facts.added or _BEFORE_ALL_DATES, run.suite


def _without_copies(runs: list[RunDigest]) -> list[RunDigest]:
    distinct: dict[tuple[str, str], RunDigest] = {}
    for run in runs:
        # Two files with the same content and no id of their own are two runs.
        file = run.file if run.id_source == "path" else ""
        distinct.setdefault((run.content_hash, file), run)
    return list(distinct.values())


def _clashes(runs: Iterable[RunDigest]) -> list[list[RunDigest]]:
    by_id = defaultdict(list)
    for run in runs:
        by_id[run.id].append(run)
    return [clash for clash in by_id.values() if len(clash) > 1]


class TableHistory:
    """How a table of several runs grew, so that each run keeps the id that it first had.

    An addition is the runs that joined the table at one time. A run is named as it was when its
    addition was the last, and is known here by its index in `runs`.
    """

    def __init__(self, runs: list[Run], has_run_column: bool) -> None:
        self._runs = runs
        self._has_run_column = has_run_column
        self._ordered: list[Run] = []
        self._sizes: dict[int, int] = {}
        """For each run, how many the table held at the end of its addition."""
        self._labels: dict[int, str] = {}
        additions = _additions(runs)
        self._first = set(additions[0])
        facts: list[_Fact] = []
        names: set[tuple[str | None, ...]] = set()
        for addition in additions:
            self._ordered += [runs[number] for number in addition]
            names.update(_name(runs[number], facts) for number in addition)
            if not has_run_column and len(names) < len(self._ordered):
                facts = _distinguishing_facts(self._ordered)
                names = {_name(run, facts) for run in self._ordered}
            for number in addition:
                self._sizes[number] = len(self._ordered)
                self._labels[number] = " ".join(fact(runs[number]) for fact in facts)

    def id_of(self, number: int, run: Run, path: PurePosixPath) -> str:
        """The run's id when its addition was the table's last."""
        if not self._has_run_column:
            run = structs.replace(run, title=self._labels[number])
        return derived_id(run, self._ordered[: self._sizes[number]], path)

    def other_ids(self, number: int, run: Run, path: PurePosixPath) -> list[str]:
        """The other ids under which a link or a review may know the run."""
        ids = [derived_id(run, self._runs, path)]
        if number in self._first:
            ids.append(derived_id(run, [run], path))
        return ids

    def is_followed(self, number: int) -> bool:
        """Whether the table has gained a later addition."""
        return self._sizes[number] < len(self._ordered)


def _additions(runs: list[Run]) -> list[list[int]]:
    """The runs' indexes, grouped by when they joined the table, oldest first.

    Rows may be added at the top, so their order is no guide.
    """
    titles = list(dict.fromkeys(run.title or "" for run in runs))
    title_ranks = {}
    for rank, index in enumerate(counting_order(titles) or ()):
        title_ranks[titles[index]] = rank
    places = []
    for run, (day, rank_in_day) in zip(runs, _days_and_ranks(runs), strict=True):
        places.append((day, rank_in_day, title_ranks.get(run.title or "", 0)))
    numbers = sorted(range(len(runs)), key=places.__getitem__)
    return [list(addition) for _, addition in groupby(numbers, places.__getitem__)]


def _days_and_ranks(runs: list[Run]) -> list[tuple[date, int]]:
    """Each run's day, and how often its line ran earlier that day. All tie if one has no date."""
    moments = [run.date for run in runs if run.date]
    if len(moments) < len(runs):
        return [(date.min, 0)] * len(runs)
    by_line_and_day = defaultdict(set)
    for run, moment in zip(runs, moments, strict=True):
        by_line_and_day[run.suite, run.variant, moment.date()].add(moment)
    found = []
    for run, moment in zip(runs, moments, strict=True):
        same_day = by_line_and_day[run.suite, run.variant, moment.date()]
        found.append((moment.date(), sum(other < moment for other in same_day)))
    return found


def _name(run: Run, facts: list[_Fact]) -> tuple[str | None, ...]:
    return run.suite, run.variant, *(fact(run) for fact in facts)


def _distinguishing_facts(runs: list[Run]) -> list[_Fact]:
    """The facts that tell all the runs apart, or failing that their titles."""

    def told_apart(facts: list[_Fact]) -> int:
        return len({_name(run, facts) for run in runs})

    facts: list[_Fact] = []
    for fact in _NAMED_FACTS:
        if told_apart([*facts, fact]) > told_apart(facts):
            facts.append(fact)
    for candidate in (facts, [*facts, _day], [*facts, _moment]):
        if told_apart(candidate) == len(runs):
            return candidate
    return [lambda run: run.title or ""]


def _day(run: Run) -> str:
    return f"{run.date:%Y-%m-%d}" if run.date else ""


def _moment(run: Run) -> str:
    return f"{run.date:%Y-%m-%d %H:%M:%S}" if run.date else ""


def drop_extension_from_earliest(runs: list[RunDigest]) -> None:
    """Where files differ only in their extension, give the plain id to the earliest.

    So `r1.csv` keeps the id `r1` when a later `r1.json` comes. The runs have their dates by now.
    """
    taken = {run.id for run in runs}
    by_stem = defaultdict(list)
    for run in runs:
        stem = run.id.removesuffix(PurePosixPath(run.file).suffix)
        if run.id_source == "path" and stem not in taken:
            by_stem[stem].append(run)
    for stem, namesakes in by_stem.items():
        if len(namesakes) == 1:
            continue  # its own name ends so, as in `r1.csv.csv`
        dates = sorted(run.facts.date for run in namesakes if run.facts.date)
        is_known = len(dates) == len(namesakes) and dates[0] < dates[1]
        for run in namesakes:
            if not is_known:
                run.other_ids = [*run.other_ids, stem]
            elif run.facts.date == dates[0]:
                run.other_ids = [*run.other_ids, run.id]
                run.facts.id = stem


def runs_by_other_id(runs: list[RunDigest]) -> dict[str, RunDigest]:
    """The runs by their `other_ids`, for those that stand for one run and are no run's own."""
    uses = Counter(run.id for run in runs)
    for run in runs:
        uses.update(run.other_ids)
    found = {}
    for run in runs:
        for name in run.other_ids:
            if uses[name] == 1:
                found[name] = run
    return found
