"""Inspect's scores: which one is an attempt's own, and what its values mean."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evalpages.model.notices import Notice
from evalpages.model.scores import LONE_SCORE
from evalpages.parsing import values
from evalpages.readers import file_notices, score_scales, scorecards
from evalpages.readers.fields import Row, dig, finite, paragraphs, present
from evalpages.readers.remarks import Explanation, Remarking
from evalpages.readers.source import Source

# Correct, partial, incorrect and no answer, with the numbers that Inspect gives them.
_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
# The words that Inspect's metrics take for a verdict, in any letter case.
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
# School grades, the best first.
_GRADES = ("A", "B", "C", "D", "E", "F")
# The built-in scorers that give a number. The two of perplexity give a loss for each token.
_BUILT_IN: dict[str, Row] = {
    "f1": score_scales.SHARE,
    "perplexity": {"better": "lower"},
    "target_perplexity": {"better": "lower"},
}
# The reasons for a score that blame the grader. Others, such as `refusal`, blame the model.
_GRADER_FAULTS = ("grader_failed", "scoring_failed", "grade_parse_failure")
# Before scores had reasons, such a reply was scored as incorrect, with this explanation.
_UNPARSED = "Grade not found in model output"


class Attempt(NamedTuple):
    """A sample's result, and the scores that it has yet to be given."""

    result: Row
    scores: dict[str, Row]
    is_invalidated: bool


def scores_of(sample: Row) -> dict[str, Row]:
    """Value and explanation by name. A scorer that gives a mapping has a `scorer.key` each."""
    scores = sample.get("scores") or {}
    if not scores and sample.get("score"):
        scores = {"score": sample["score"]}  # early logs had one scorer
    flat = {}
    for scorer, score in scores.items():
        value = score.get("value")
        account = {"scorer": scorer, "explanation": score.get("explanation")}
        account["is_crashed"] = _is_crashed(score)
        if isinstance(value, dict):
            for key, part in value.items():
                flat[f"{scorer}.{key}"] = account | {"value": part}
        else:
            flat[scorer] = account | {"value": value}
    return flat


def _is_crashed(score: Row) -> bool:
    reason = score.get("reason") or dig(score, "metadata", "unscored_reason")
    if reason:
        return reason in _GRADER_FAULTS
    # A score that a person has since edited keeps its explanation.
    return str(score.get("explanation")).startswith(_UNPARSED) and _number(score.get("value")) != 1


def apply_scores(
    source: Source, header: Row, attempts: Sequence[Attempt]
) -> Remarking[tuple[dict[str, Row], list[Notice]]]:
    """Give each result the chosen scorer's score as its own, and the others by name.

    Returns the run's `scores`, and its notices.
    """
    names = _score_names(attempts)
    if not names:
        return {}, []
    wanted = source.suite_settings(header["eval"]["task"]).scorer
    chosen = _wanted_score(wanted, names) if wanted else _headline_score(header, names)
    yield Explanation(f"the verdict is the scorer {chosen} (of {', '.join(names)})")
    lettered = {name for name in names if _is_lettered(name, attempts)}
    verdicts = _verdicts_by_headline(header, chosen, attempts)
    if verdicts:
        passing = ", ".join(word for word, passed in verdicts.items() if passed) or "no value"
        yield Explanation(f"{passing} passes, which gives the log's own accuracy")
    categories = 0
    for result, scores, _ in attempts:
        value = dig(scores, chosen, "value")
        number = None if chosen in lettered else _number(value)
        if isinstance(value, str) and value in verdicts:
            number = float(verdicts[value])
            result |= {"score": number, "passed": verdicts[value]}
            if not _is_verdict(value) or chosen in lettered:
                result["metadata"]["score"] = value
        elif number is not None:
            result["score"] = number
            if _is_verdict(value):
                result["passed"] = number == 1
        elif not values.is_blank(value):
            result["metadata"]["score"] = value
            categories += 1
        _add_reason(result, dig(scores, chosen, "explanation"))
        if number is not None or not result.get("error"):
            _add_other_scores(result, scores, chosen, lettered)
    # The log's own headline counts the scores that are withdrawn below.
    headline_notices = _headline_notices(header, chosen, attempts)
    for attempt in attempts:
        _withdraw_doubtful_score(attempt, chosen)
    rest = "got a score that is no verdict, such as a category; `scorer` picks another scorer."
    notices = file_notices.attempts_note(categories, rest) + headline_notices
    return _run_scores(names, chosen, attempts), notices


def _is_lettered(name: str, attempts: Sequence[Attempt]) -> bool:
    """Whether a scorer gives letters of its own.

    Beside an A or a B, a C is a category or a school grade, and does not mean "correct".
    """
    return any(dig(attempt.scores, name, "value") in ("A", "B") for attempt in attempts)


def _verdicts_by_headline(header: Row, chosen: str, attempts: Sequence[Attempt]) -> dict[str, bool]:
    """Which of a scorer's own words pass, where the log's accuracy tells. Else it is empty.

    The log keeps the words, and not the function that turned them into numbers.
    """
    accuracy = dig(_summary_of(chosen, header), "metrics", "accuracy")
    stated = finite(dig(accuracy, "value"))
    graded = []
    for result, scores, _ in attempts:
        value = dig(scores, chosen, "value")
        if not values.is_blank(value):
            graded.append((result["id"], value))
    if stated is None or not all(isinstance(value, str) for _, value in graded):
        return {}
    words = {word for _, word in graded}
    for verdicts in _possible_verdicts(words, bool(dig(accuracy, "params", "to_float"))):
        numbers = [(item, verdicts.get(word, _number(word))) for item, word in graded]
        if file_notices.gives_headline(stated, file_notices.item_means(numbers)):
            return verdicts
    return {}


def _possible_verdicts(words: set[str], has_own_scale: bool) -> list[dict[str, bool]]:
    """Each way in which a scorer's words could be passes and failures.

    School grades pass down to some letter. Beside its own words, Inspect counts others as 0.
    """
    possible = []
    grades = [grade for grade in _GRADES if grade in words]
    if has_own_scale and len(grades) == len(words):
        for passing in range(len(grades) + 1):
            possible.append({grade: grade in grades[:passing] for grade in grades})
    unknown = {word for word in words if _number(word) is None}
    if unknown != words and words.isdisjoint(("A", "B")):
        possible.append(dict.fromkeys(unknown, False))
    if has_own_scale and "P" in words and not unknown:
        possible += [{"P": False}, {"P": True}]  # a task may give no partial credit, or all
    return possible


def _run_scores(names: list[str], chosen: str, attempts: Sequence[Attempt]) -> dict[str, Row]:
    """The run's `scores`. Only C, P and I have a set scale, and only a C is a correct answer.

    The metric `accuracy` tells no direction, since people use it for the rate of anything.
    """
    by_tool = {}
    for name in names:
        own_name = LONE_SCORE if name == chosen else name
        if any(dig(each.scores, name, "value") in tuple(_LETTERS) for each in attempts):
            by_tool[own_name] = score_scales.FULL_MARKS if name == chosen else score_scales.SHARE
        elif name in _BUILT_IN:
            by_tool[own_name] = _BUILT_IN[name]
    results = [attempt.result for attempt in attempts]
    return score_scales.of_graded_results(results, by_tool, lone_name=chosen)


def _score_names(attempts: Sequence[Attempt]) -> list[str]:
    names: dict[str, None] = {}
    for attempt in attempts:
        names |= dict.fromkeys(attempt.scores)
    return list(names)


def _wanted_score(wanted: str, names: list[str]) -> str:
    """The score that the `scorer` setting names: a scorer, or a key of one that gives a mapping."""
    found = _find_score(wanted, None, names)
    if found:
        return found
    for name in names:
        if name.endswith(f".{wanted}"):
            return name
    raise scorecards.unknown_scorer(wanted, names)


def _headline_score(header: Row, names: list[str]) -> str:
    """The score that the log leads with."""
    headline = dig(header, "results", "headline")
    found = _find_score(dig(headline, "scorer"), dig(headline, "score"), names)
    if found:
        return found
    first = dig(header, "results", "scores", 0)
    scorer = dig(first, "scorer") or dig(first, "name")
    found = _find_score(scorer, dig(first, "name"), names)
    return found or _find_score(names[0], None, names) or names[0]


def _find_score(scorer: Any, key: Any, names: list[str]) -> str | None:
    """A scorer's score under that key, else its first, else its only one."""
    if f"{scorer}.{key}" in names:
        return f"{scorer}.{key}"
    # Keys come first: a scorer of mappings has a score under its bare name where it failed.
    for name in names:
        if name.startswith(f"{scorer}."):
            return name
    if scorer in names:
        return str(scorer)
    return None


def _number(value: Any) -> float | None:
    if not isinstance(value, str):
        return finite(value)
    try:
        return finite(float(value))
    except ValueError:
        return _LETTERS.get(value, _WORDS.get(value.lower()))


def _is_verdict(value: Any) -> bool:
    """Whether a value is a pass or a failure. A number or partial credit is left to grading."""
    return value in ("C", "I", "N") or str(value).lower() in _WORDS


def _add_reason(result: Row, explanation: Any) -> None:
    # The matching scorers give the whole answer as their explanation, which explains nothing.
    if explanation and values.text(explanation).strip() == result["output"].strip():
        explanation = None
        if result.get("score") == 0:
            explanation = "The answer did not match the target."
    result["reason"] = paragraphs(result.get("reason"), explanation)


def _add_other_scores(result: Row, scores: dict[str, Row], chosen: str, lettered: set[str]) -> None:
    """Give a result the other scorers' numbers, with their reasons. A category is metadata."""
    result.update(scores={}, score_reasons={})
    for name, score in scores.items():
        if name == chosen or score["is_crashed"]:
            continue
        explanation = score["explanation"]
        # The result's own reason is the chosen scorer's, and a matching scorer repeats the answer.
        is_said = score["scorer"] == dig(scores, chosen, "scorer")
        if is_said or values.text(explanation or "").strip() == result["output"].strip():
            explanation = None
        number = None if name in lettered else _number(score["value"])
        if number is not None:
            result["scores"][name] = number
            result["score_reasons"][name] = explanation
        elif not values.is_blank(score["value"]):
            result["metadata"] |= present({name: score["value"], f"{name} reason": explanation})


def _withdraw_doubtful_score(attempt: Attempt, chosen: str) -> None:
    """Take the grades from a sample that was invalidated, or whose chosen scorer crashed."""
    result = attempt.result
    if attempt.is_invalidated:
        reason = paragraphs("The sample was invalidated in the log.", result["reason"])
        result.update(passed=None, score=None, scores={}, score_reasons={}, reason=reason)
        return
    # A scorer of mappings that fails gives one value, under its own name.
    for name, score in attempt.scores.items():
        is_chosen = chosen == name or chosen.startswith(f"{name}.")
        if not is_chosen or not score["is_crashed"]:
            continue
        result.update(passed=None, score=None, scores={}, score_reasons={}, reason=None)
        # A sample that had already crashed stays the system's error.
        if not result["error"]:
            cause = score["explanation"] or "it gave no score."
            result |= scorecards.grader_error(f"The grader {score['scorer']} failed: {cause}")


def _headline_notices(header: Row, chosen: str, attempts: Sequence[Attempt]) -> list[Notice]:
    """A notice when the mean in the log's header is not that of its samples."""
    summary = _summary_of(chosen, header)
    metric = dig(summary, "metrics", "accuracy") or dig(summary, "metrics", "mean")
    stated = finite(dig(metric, "value"))
    numbers = [(each.result["id"], each.result.get("score")) for each in attempts]
    means = file_notices.item_means(numbers)
    if stated is None or not all(0 <= mean <= 1 for mean in means):
        return []
    if stated > 1:
        stated /= 100  # R's vitals has written a percentage
    other_method = None
    has_epochs = len({each.result["id"] for each in attempts}) < len(attempts)
    if has_epochs and summary.get("reducer") not in (None, "mean"):
        other_method = "Inspect merged the epochs by a rule other than their mean."
    return file_notices.rate_disagrees(stated, means, other_method)


def _summary_of(chosen: str, header: Row) -> Row:
    summaries: list[Row] = dig(header, "results", "scores") or []
    for summary in summaries:
        if chosen in (summary.get("name"), f"{summary.get('scorer')}.{summary.get('name')}"):
            return summary
    return {}
