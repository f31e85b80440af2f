"""A promptfoo row's named scores and assertions as scores, with their reasons and thresholds."""

import re
from collections import defaultdict
from math import isclose
from typing import Any

from evalpages.model.notices import Notice
from evalpages.model.number_formats import trimmed
from evalpages.model.scores import LONE_SCORE
from evalpages.readers import chat, item_ids, score_scales
from evalpages.readers.fields import Row, dig, finite, paragraphs

# The `threshold` of these bounds a measurement, and their score only says whether it held.
_MEASURING = ("cost", "latency", "levenshtein", "perplexity")
# These run the user's own code, which may count anything.
_SCRIPTS = ("javascript", "python", "ruby", "webhook")
# What promptfoo writes for a grader that gave no reason.
_NO_REASONS = ("Assertion passed", "All assertions passed")


def checks_in(row: Row) -> list[Row]:
    """The grading of each assertion."""
    return list(filter(None, dig(row, "gradingResult", "componentResults") or []))


def check_name(check: Row) -> str:
    """An assertion's metric, or else its type."""
    return str(dig(check, "assertion", "metric") or dig(check, "assertion", "type") or "check")


def row_scores(row: Row) -> Row:
    """The `scores` and `score_reasons` of a row's result."""
    scores = {}
    for name, score in (row.get("namedScores") or {}).items():
        scores[name] = finite(score)
    reasons = {}
    for name, parts in _checks_by_score(row).items():
        if any(map(is_crashed, parts)):
            scores.pop(name, None)  # promptfoo counted the crash as 0
            continue
        scores[name] = _combined(parts, scores.get(name))
        accounts = [part.get("reason") for part in parts if part.get("reason") not in _NO_REASONS]
        reasons[name] = paragraphs(*accounts)
    return {"scores": scores, "score_reasons": reasons}


def run_scores(rows: list[Row], results: list[Row]) -> dict[str, Row]:
    """The run's `scores`. An assertion scores higher when it holds, whatever it is called."""
    marks = defaultdict(list)
    named: set[str] = set()
    checks_of: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        marks[LONE_SCORE].append(finite(dig(row, "testCase", "threshold")))
        named.update(row.get("namedScores") or {})
        for name, parts in _checks_by_score(row).items():
            marks[name].append(_mark(parts))
            checks_of[name] += parts
    by_tool = {}
    for name, each in marks.items():
        by_tool[name] = score_scales.SHARE | score_scales.unanimous_pass_mark(each)
        if _is_a_counter(checks_of[name]):
            del by_tool[name]["better"]
    return score_scales.of_graded_results(results, by_tool, checks=marks.keys() - named)


def _is_a_counter(checks: list[Row]) -> bool:
    """Whether a metric is a script whose number decides nothing, so that more may be worse."""
    assertions = [check.get("assertion") for check in checks]
    if not any(dig(each, "type") in _SCRIPTS and dig(each, "metric") for each in assertions):
        return False
    if any(dig(each, "weight") == 0 for each in assertions):
        return True
    if any(check.get("pass") is True and check.get("score") == 0 for check in checks):
        return True
    # A script that words its own reason also sets its own verdict, whatever its number.
    return all(check.get("pass") and check.get("reason") not in _NO_REASONS for check in checks)


def derived_metrics_notices(config: Any, totals: Any) -> list[Notice]:
    """A note of the figures that promptfoo works out for a whole column, and for no single test."""
    figures = []
    for metric in dig(config, "derivedMetrics") or []:
        name = str(dig(metric, "name"))
        value = finite(dig(totals, "namedScores", name))
        if value is not None:
            figures.append(f"{name} {trimmed(value, 3)}")
    if not figures:
        return []
    return [Notice("note", f"promptfoo's derived metrics: {', '.join(figures)}.")]


def graded_contexts(row: Row) -> list[str]:
    """The passages that a `context-*` assertion graded."""
    for check in checks_in(row):
        if str(dig(check, "assertion", "type")).removeprefix("not-").startswith("context-"):
            passages = dig(check, "metadata", "context") or dig(row, "vars", "context")
            if not isinstance(passages, list):
                passages = [passages]
            return list(map(chat.text_of, passages))
    return []


def _checks_by_score(row: Row) -> dict[str, list[Row]]:
    """The assertions behind each score.

    Those that share a metric make one, and others their own.
    """
    by_name = defaultdict(list)
    unnamed = []
    for check in checks_in(row):
        metric = dig(check, "assertion", "metric")
        if not metric:
            unnamed.append(check)
        elif "{{" not in str(metric):  # `namedScores` has a template's score under its real name
            by_name[str(metric)].append(check)
    for name, check in zip(item_ids.numbered(map(check_name, unnamed)), unnamed, strict=True):
        by_name[name].append(check)
    return by_name


def _combined(parts: list[Row], named_score: float | None) -> float | None:
    """One score of several assertions: promptfoo's own number, or else their weighted mean."""
    numbers = []
    weights = []
    for part in parts:
        number = finite(part.get("score", part.get("pass")))
        if number is None:
            return named_score
        weight = finite(dig(part, "assertion", "weight"))
        numbers.append(number)
        weights.append(1 if weight is None else weight)
    # Older versions wrote the plain sum, and current ones write 0 for a metric that has no weight.
    if sum(weights) <= 0:
        return sum(numbers) / len(numbers)
    if named_score is not None and not isclose(named_score, sum(numbers)):
        return named_score
    weighted = [number * weight for number, weight in zip(numbers, weights, strict=True)]
    return sum(weighted) / sum(weights)


def _mark(parts: list[Row]) -> float | None:
    """The threshold of a score's only assertion, if that is what its score had to reach."""
    assertion: Any = parts[0].get("assertion")
    mark = finite(dig(assertion, "threshold"))
    kind = str(dig(assertion, "type"))
    if len(parts) > 1 or mark is None or kind in _MEASURING or kind.startswith("not-"):
        return None
    if ((finite(parts[0].get("score")) or 0) >= mark) != parts[0].get("pass"):
        return None
    return mark


# Whether it was a row's grader that failed, and not its answer


# The assertions that call a model.
_MODEL_GRADED = re.compile(
    r"(not-)?(llm-rubric|g-eval|factuality|model-graded-.+|answer-relevance|context-.+"
    r"|similar.*|classifier|moderation)"
)
# How such an assertion's reason begins when its grader failed and is not tagged `graderError`,
# as in older versions and for some assertions still.
_GRADER_TROUBLE = re.compile(
    r"Could not extract JSON from|llm-rubric produced malformed response|Error parsing output: "
    r"|(Moderation )?API (call )?error: |No output$"
)


def is_crashed(check: Row) -> bool:
    """Whether the grader of one assertion gave no usable answer."""
    if dig(check, "metadata", "graderError") is True:
        return True
    if check.get("pass") or not _MODEL_GRADED.fullmatch(str(dig(check, "assertion", "type"))):
        return False
    return _GRADER_TROUBLE.match(str(check.get("reason"))) is not None


def single_checks(row: Row) -> list[Row]:
    """The grading of each assertion, without the sets that only sum others up."""
    grading = row.get("gradingResult")
    checks = []
    for check in dig(grading, "componentResults") or [grading]:
        if check and (is_crashed(check) or not check.get("componentResults")):
            checks.append(check)
    return checks


def could_have_passed(row: Row) -> bool:
    """Whether the test would have passed, had each grader that crashed given full marks."""
    checks = single_checks(row)
    threshold = finite(dig(row, "testCase", "threshold"))
    if threshold is None:
        return all(check.get("pass") or is_crashed(check) for check in checks)
    best = 0.0
    weights = 0.0
    for check in checks:
        weight = finite(dig(check, "assertion", "weight"))
        if weight is None:
            weight = 1
        score = 1 if is_crashed(check) else finite(check.get("score")) or 0
        best += score * weight
        weights += weight
    return best >= threshold * weights
