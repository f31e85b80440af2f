"""Settings that name something which no run has, and so check nothing."""

import re
from collections.abc import Iterable, Sequence

from evalpages.analysis.slices import as_ids, slice_positions
from evalpages.model.classes import class_key
from evalpages.model.digest import RunDigest
from evalpages.model.errors import Problem, suggestion
from evalpages.model.settings import Settings, SuiteSettings
from evalpages.model.withheld import as_labels

_ITEM_SETTINGS = ("critical", "must_pass")
_NEAR_BRANCH = 0.75  # `mian` for `main`, but not `main` for `maintenance`
_NEAR_SUITE = 0.88  # `suport` for `support`, but not `qa` for `qab`


def typos(runs: Sequence[RunDigest], settings: Settings) -> list[Problem]:
    """A problem for each setting that would silently switch a check off. `check` stops at these."""
    places: dict[str, SuiteSettings] = {"": settings.site}
    for run in runs:
        if run.suite in settings.site.suites:
            places[f"suites.{run.suite}."] = settings.suite(run.suite)
    entries: dict[tuple[str, str], str] = {}
    for prefix, suite in places.items():
        for setting in _ITEM_SETTINGS:
            for name in getattr(suite, setting):
                entries.setdefault((setting, name), f"{prefix}{setting}")
    for name in SuiteSettings().critical:
        entries.pop(("critical", name), None)  # a suite need not have adversarial cases
    problems = _unknown_main_branch(runs, settings) + _unknown_scores_and_slices(runs, settings)
    problems += _mistyped_suites(runs, settings)
    if not entries:
        return problems
    ids, labels = _names_in(runs)
    folded_labels = set(map(str.casefold, labels))
    for (_, name), where in entries.items():
        if ids.isdisjoint(as_ids([name])) and folded_labels.isdisjoint(as_labels([name])):
            hint = suggestion(name, sorted(ids | labels))
            cause = f"{name!r} is no item, tag or case type of any run{hint}"
            problems.append(Problem(cause, where=where))
    return problems


def _names_in(runs: Iterable[RunDigest]) -> tuple[set[str], set[str]]:
    """Every item id, and every tag and case type."""
    ids: set[str] = set()
    labels = set()
    for run in runs:
        ids.update(run.ids, run.facts.not_run)
        for each in slice_positions(run):
            if each.is_label:
                labels.add(each.name)
    return ids, labels


def _unknown_scores_and_slices(runs: Sequence[RunDigest], settings: Settings) -> list[Problem]:
    """Scores, slices and classes that no run has. An entry at the top may be for any suite."""
    site = settings.site
    problems = _unknown_names(runs, site.scores, site.slices, "")
    problems += _unknown_classes(runs, site.classes, "classes")
    for name, suite in site.suites.items():
        own_runs = [run for run in runs if run.suite == name]
        scores = [score for score in suite.scores if suite.scores[score] != site.scores.get(score)]
        slices = [key for key in suite.slices if key not in site.slices]
        problems += _unknown_names(own_runs, scores, slices, f"suites.{name}.")
        classes = [each for each in suite.classes if each not in site.classes]
        problems += _unknown_classes(own_runs, classes, f"suites.{name}.classes")
    return problems


def _unknown_classes(runs: Sequence[RunDigest], named: Iterable[str], where: str) -> list[Problem]:
    known: dict[str, str] = {}
    for run in runs:
        if run.classes:
            known.update(zip(run.classes.keys, run.classes.names, strict=True))
    problems = []
    for name in named:
        if runs and class_key(name) not in known:
            cause = f"{name!r} is no class of any run{suggestion(name, sorted(known.values()))}"
            problems.append(Problem(cause, where=where))
    return problems


def _unknown_names(
    runs: Sequence[RunDigest], scores: Iterable[str], slices: list[str], prefix: str
) -> list[Problem]:
    if not runs:
        return []
    problems = []
    known_scores = set().union(*(run.score_columns for run in runs))
    for name in scores:
        if name not in known_scores:
            cause = f"{name!r} is no score of any run{suggestion(name, sorted(known_scores))}"
            problems.append(Problem(cause, where=f"{prefix}scores"))
    if not slices:
        return problems
    known_keys: set[str] = set()
    for run in runs:
        for labels in set(run.labels):
            known_keys.update(key for key, _ in labels.slices)
    for key in slices:
        if key not in known_keys:
            cause = f"{key!r} is in the metadata of no item of any run"
            problems.append(Problem(cause, where=f"{prefix}slices"))
    return problems


def _unknown_main_branch(runs: Iterable[RunDigest], settings: Settings) -> list[Problem]:
    stated = settings.site.main_branch
    branches = {run.facts.branch for run in runs if run.facts.branch}
    if not stated or not all(map(settings.site.side_branch, branches)):
        return []
    hint = suggestion(stated, sorted(branches), _NEAR_BRANCH)
    if not hint:
        return []
    return [Problem(f"no run is on the branch {stated!r}{hint}", where="main_branch")]


def _mistyped_suites(runs: Iterable[RunDigest], settings: Settings) -> list[Problem]:
    """Settings under a name that has no run, while a suite of nearly that name has no settings."""
    suites = {run.suite for run in runs}
    problems = []
    for name in settings.site.suites:
        for suite in sorted(suites - settings.site.suites.keys()):
            if name not in suites and _is_typo_of(name, suite):
                cause = f"{name!r} is no suite of any run, so {suite!r} is judged without these"
                problems.append(Problem(f"{cause} settings; correct the name", where="suites"))
    return problems


def _is_typo_of(typed: str, suite: str) -> bool:
    """Whether a name is a typo of the suite's. `help-de` beside `help-en`, or `v2`, is not."""
    if re.findall(r"\d+", typed) != re.findall(r"\d+", suite):
        return False
    typed, suite = (re.sub(r"[\W_]", "", name).casefold() for name in (typed, suite))
    if len(typed) == len(suite):
        return sorted(typed) == sorted(suite) and bool(suggestion(typed, [suite]))
    return abs(len(typed) - len(suite)) == 1 and bool(suggestion(typed, [suite], _NEAR_SUITE))


def unused(runs: Sequence[RunDigest], settings: Settings) -> list[str]:
    """Warnings about suites and datasets that match nothing, perhaps only as yet."""
    suites = sorted({run.suite for run in runs})
    warnings = []
    for name in settings.site.suites:
        if name not in suites:
            hint = suggestion(name, suites)
            warnings.append(f"the settings name the suite {name!r}, which has no run{hint}")
    is_matched: dict[frozenset[str], bool] = {}
    users: dict[frozenset[str], list[str]] = {}
    for suite in suites:
        dataset = settings.definitions(suite).dataset
        if dataset is None:
            continue
        items = frozenset(dataset.items)
        users.setdefault(items, []).append(suite)
        ids = as_ids(items)
        is_shared = any(run.suite == suite and not ids.isdisjoint(run.ids) for run in runs)
        is_matched[items] = is_matched.get(items, False) or is_shared
    for items, names in users.items():
        if not is_matched[items]:
            warnings.append(
                f"the dataset of suite {names[0]!r} shares no item id with its runs, "
                "so its case types and golden answers are not used"
            )
    return warnings
