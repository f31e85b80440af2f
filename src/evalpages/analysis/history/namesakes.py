"""Names that tell runs apart. model/run_names.py says what each could be called."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from evalpages.model.digest import RunDigest


def name_runs(runs: Sequence[RunDigest]) -> None:
    """Give each run, oldest first, the shortest name that no other in its suite could have."""
    by_suite = defaultdict(list)
    for run in runs:
        by_suite[run.suite].append(run)
    for its_runs in by_suite.values():
        _name_in_suite(its_runs)
    bearers = Counter(run.name for run in runs)
    for run in runs:
        run.has_namesake = bearers[run.name] > 1


def name_newcomer(run: RunDigest, others: Iterable[RunDigest]) -> None:
    """Name a run that is judged against the others and leaves their names as they are."""
    taken = set()
    for other in others:
        if other is run:
            continue
        if other.suite == run.suite:
            taken.add(other.name)
        else:
            run.has_namesake = True  # it may be listed beside runs of that suite
    names = run.possible_names()
    free = [name for name in names if name not in taken]
    run.settled_name = free[0] if free else _numbered(names[-1], taken)


def _name_in_suite(runs: list[RunDigest]) -> None:
    choices = {run: run.possible_names() for run in runs}
    claims: Counter[str] = Counter()
    for names in choices.values():
        claims.update(set(names))
    taken = set()
    alike = []
    for run, names in choices.items():
        own = [name for name in names if claims[name] == 1]
        if own:
            run.settled_name = own[0]
            taken.add(own[0])
        else:
            alike.append(run)
    for run in alike:
        run.settled_name = _numbered(choices[run][-1], taken)
        taken.add(run.settled_name)


def _numbered(name: str, taken: set[str]) -> str:
    numbered, number = name, 1
    while numbered in taken:
        number += 1
        numbered = f"{name} ({number})"
    return numbered
