"""A run's scores as columns of its digest. Criteria and a lone `score` are scores too."""

from collections import Counter
from itertools import chain
from math import fsum

from msgspec import structs

from evalpages.model.digest import ScoreColumn, pack
from evalpages.model.run import Result, Run, ScoreSettings
from evalpages.model.scores import LONE_SCORE, range_without_stray
from evalpages.model.settings import SuiteSettings

MANY_NAMES = 50  # more than this is a rubric for each item, and no list of the suite's scores
COMMON_SHARE = 0.2  # of the items; with many names, a rarer score stays on its items
MOST_SUMMARISED = 100  # each costs a column, a test and a trend


def score_columns(
    run: Run, items: list[list[Result]], settings: SuiteSettings
) -> tuple[dict[str, ScoreColumn], int]:
    """Each summarised score, in the order first met, and how many rare ones were left out."""
    means = [_item_means(attempts) for attempts in items]
    counts = Counter(chain.from_iterable(means))
    columns = {}
    for name in _summarised(counts, len(items), settings):
        values = [item_means.get(name) for item_means in means]
        known = [value for value in values if value is not None]
        stated = stated_settings(name, run, settings)
        columns[name] = ScoreColumn(pack(values), min(known), max(known), len(known), stated)
        columns[name].usual = range_without_stray(known, stated)
    if LONE_SCORE in columns:
        _set_aside_if_only_a_verdict(columns[LONE_SCORE], run, settings)
    return columns, len(counts) - len(columns)


def stated_settings(name: str, run: Run, settings: SuiteSettings) -> ScoreSettings:
    """What is said of a score: by the settings, else by the run or its tool, else by the rubric."""
    merged = ScoreSettings()
    criteria = run.rubric.criteria if run.rubric else []
    for criterion in criteria:
        if criterion.name == name and criterion.points:
            merged = ScoreSettings(min=0.0, max=criterion.points, better="higher")
    for stated in (run.scores.get(name), settings.scores.get(name)):
        for key, value in structs.asdict(stated or ScoreSettings()).items():
            if value is not None:
                setattr(merged, key, value)
    own = settings.scores.get(name)
    if own and own.better is None and merged.better == "neither":
        merged.better = None  # a number that the settings describe is one that matters
    return merged


def _item_means(attempts: list[Result]) -> dict[str, float]:
    if len(attempts) == 1:  # the usual case, and much quicker
        return _all_scores(attempts[0])
    values: dict[str, list[float]] = {}
    for result in attempts:
        for name, value in _all_scores(result).items():
            values.setdefault(name, []).append(value)
    return {name: fsum(each) / len(each) for name, each in values.items()}


def _all_scores(result: Result) -> dict[str, float]:
    if result.score is None:
        return result.criteria | result.scores
    return {LONE_SCORE: result.score} | result.criteria | result.scores


def _summarised(counts: Counter[str], items: int, settings: SuiteSettings) -> list[str]:
    """The names of the scores that get a column. Of very many, only the common ones do."""
    if len(counts) <= MANY_NAMES:
        return list(counts)
    kept = set(settings.scores)
    for name, count in counts.most_common(MOST_SUMMARISED):
        if count > 1 and count >= COMMON_SHARE * items:
            kept.add(name)
    return [name for name in counts if name in kept]


def _has_another_name(scored: list[Result]) -> bool:
    """Whether one of the named scores is the lone score, as a table's `judge_score` is."""
    if not scored:
        return False
    for name in scored[0].scores:
        if all(result.scores.get(name) == result.score for result in scored):
            return True
    return False


def _set_aside_if_only_a_verdict(column: ScoreColumn, run: Run, settings: SuiteSettings) -> None:
    """Mark the lone score's column where it only repeats the verdict or a named score."""
    if LONE_SCORE in settings.scores:
        return
    if any(LONE_SCORE in result.scores for result in run.results):
        return
    scored = [result for result in run.results if result.score is not None]
    is_other_scale = run.scores_are_points or column.stated.max not in (None, 1)
    gave_verdicts = not is_other_scale and column.stated.better not in ("lower", "unknown")
    is_binary = all(result.score in (0, 1) for result in scored)
    if (gave_verdicts and is_binary) or _has_another_name(scored):
        column.is_verdict = True
