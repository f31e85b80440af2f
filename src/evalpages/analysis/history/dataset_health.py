"""Items that tell a team nothing, or that may be wrong themselves."""

from msgspec import Struct

from evalpages.analysis.history.item_history import attempts_by_item
from evalpages.analysis.history.suite import Suite
from evalpages.model.attempts import FAILED, PASSED, pass_share
from evalpages.model.digest import RunDigest

RECENT_RUNS = 60  # of a suite; older ones had another dataset
_FEWEST_RUNS = 3  # "never" means little in fewer


class GradedBothWays(Struct):
    """One answer to one item, which passed in one run and failed in another."""

    item: str
    passed_in: RunDigest
    failed_in: RunDigest


class DatasetHealth(Struct):
    """The items that tell little or look wrong, of those that the variants' latest runs have."""

    runs: int
    never_fail: list[str] = []
    never_pass: list[str] = []
    suspect_golden: list[str] = []
    """The items to which two or more variants all give the same failing answer."""
    graded_both_ways: list[GradedBothWays] = []


def dataset_health(suite: Suite) -> DatasetHealth:
    """The health of a suite's items, from its recent runs and each variant's latest."""
    latest = [line.entries[-1].run for line in suite.lines]
    recent = [entry.run for entry in suite.entries[-RECENT_RUNS:]]
    runs = [run for run in latest if run not in recent] + recent
    health = DatasetHealth(len(runs))
    failing = set[str]().union(*(run.failures for run in runs))
    recent_attempts = attempts_by_item(runs)
    for item in suite.items:
        if not any(item in run.positions for run in latest):
            continue
        attempts = recent_attempts.of(item)
        ungraded = list(map(pass_share, attempts)).count(None)
        is_often_graded = len(runs) - ungraded >= _FEWEST_RUNS
        letters = "".join(attempts)
        if is_often_graded and FAILED not in letters:
            health.never_fail.append(item)
        elif is_often_graded and PASSED not in letters:
            health.never_pass.append(item)
        if item not in failing:
            continue
        if _is_suspect(item, latest):
            health.suspect_golden.append(item)
        both = _graded_both_ways(item, runs) if PASSED in letters else None
        if both:
            health.graded_both_ways.append(both)
    return health


def unsolved_items(suite: Suite) -> list[str]:
    """Items that some variant's latest run failed and none passed."""
    latest = [line.entries[-1] for line in suite.lines]
    items = []
    for item in suite.items:
        attempts = ""
        for entry in latest:
            attempts += entry.run.attempts_at(item)
        if pass_share(attempts) == 0:
            items.append(item)
    return items


def _is_suspect(item: str, latest: list[RunDigest]) -> bool:
    """Whether two or more variants give the same answer, and all fail."""
    answers = []
    for run in latest:
        share = pass_share(run.attempts_at(item))
        if share:
            return False
        if share is not None:
            answers.append(run.answer(item, "loose_output"))
    return len(answers) > 1 and len(set(answers)) == 1 and answers[0] != 0


def _graded_both_ways(item: str, runs: list[RunDigest]) -> GradedBothWays | None:
    """The latest two runs that graded one answer to an unchanged item differently."""
    seen: dict[tuple[object, ...], RunDigest] = {}
    for run in reversed(runs):
        answer = run.answer(item, "loose")
        share = pass_share(run.attempts_at(item))
        if not answer or share not in (0, 1):
            continue
        definition = tuple(run.definition(run.positions[item]))
        other = seen.get((answer, definition, not share))
        if other and share:
            return GradedBothWays(item, passed_in=run, failed_in=other)
        if other:
            return GradedBothWays(item, passed_in=other, failed_in=run)
        seen.setdefault((answer, definition, bool(share)), run)
    return None
