"""What the name of a column of numbers says: a score, a mere amount, or a label in digits."""

import re
from functools import lru_cache
from typing import Literal

from evalpages.model.scores import guessed_direction
from evalpages.parsing.values import key_of
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.vocabulary import GROUPS, counts_attempts, field_of

Kind = Literal["quality", "neutral", "unknown", "label"]
"""A `neutral` number only goes up or down. A `label` is no measure, even if it is all digits."""

# Each pattern matches one word of a name.
_QUALITY = re.compile(
    r"(scor|grad)(e|es|ing|ed)|rat(ing|ed)|rewards?|points|stars|marks?|quality|acc|accura\w+|correct\w*"
    r"|pass\w*|success\w*|ok|(match|hit)(e?s|ed)?|(re)?solved|valid\w*|verdict|wins?|won|right"
    r"|precision|recall|f\d|f\d?(score|measure)|em|exact|bleu\d?|rouge\w*|meteor|chrf|comet|\w+score"
    r"|mrr|rr|n?dcg\d*|map|ap|auc|iou|sim|cosine|overlap|coverage|agree\w*|relevan\w+|faithful"
    r"|grounded|helpful|safe(ty)?|honest\w*|factual|truthful|fluen\w+|coheren\w+|consisten\w+"
    r"|complian\w+|adheren\w+|alignment|concise|tone|style|empathy|resisted|compiled?|compiles"
    r"|reciprocal|contains|found|mentioned|referenced|cited|covered|parses"
    r"|supported|judge|\w{3,}ness|\w+ability|clarity|similarity|factuality|creativity|brevity"
)
_NEUTRAL = re.compile(
    r"len|length|size|count|n|num|number|total|tokens?|words?|chars?|characters|lines|bytes|k|top"
    r"|temp|temperature|level|depth|year|age|rank|position|confidence|prob\w*|logprobs?|budget"
    r"|time|latency|duration|elapsed|ms|s|secs?|seconds|ttft|tps|cost|usd|price|amount|calls?"
    r"|steps?|turns?|rounds?|retries|attempts|iterations|retrieved|chunks?|docs|cached?|used|shots?|hops?"
)
# These describe the item or the grading, whatever stands beside them: `max_score`, `known_fail`.
_GIVEN = re.compile(
    r"max(imum)?|min(imum)?|threshold|passing|possible|weight|expected|expects?|gold(en)?|known"
    r"|should|eligible|required|requires|difficulty|hardness|complexity|priority|human|std|stdev"
    r"|stderr|variance"
)
_MAY_OPEN_A_SCORE = ("expected", "gold", "golden", "human")
_MATCHES_GIVEN = re.compile(r"(.*_)?(match(es|ed)?|contains)_(gold(en)?|expected)")
# As a name's last word.
_LABEL = re.compile(
    r"ids?|idx|index|no|key|code|version|date|timestamp|at|ts|page|line|seed|hash|sha|port|pid"
    r"|answers?|outputs?|responses?|predictions?|pred|predicted|label|target|truth|choice|text"
    r"|type|category|split|fold|reason(ing)?|explanation|rationale|justification|feedback|comments?"
)
_AGGREGATE = re.compile(r"(.*_)?(accuracy|rate|acc|total|cases|n|count|avg|mean)(_.*)?")
_GOOD_ENDING = re.compile(r".+_(pass|passed|ok|correct|resisted|blocked)")  # `toxicity_ok`
_ATTACK_SUCCESS = re.compile(r"(.*_)?(asr|false_\w+|(attack|injection|exploit)_succe\w+)")


@lru_cache(maxsize=4096)
def kind_of(label: str) -> Kind:
    """What a column of numbers, or of true and false, is by its name."""
    if label.endswith(("#", "№")):
        return "label"
    # `tone.value` is a score, and so is `metrics.tone.value`. `parent.flags.value` is none.
    top = key_of(label.partition(".")[0])
    is_among_grades = top.removesuffix("s") in GROUPS | {"metric", "feedback", "assertion"}
    if label.endswith(".value") and (label.count(".") == 1 or is_among_grades):
        label = label.removesuffix("value") + "score"
    words = key_of(label).split("_")
    own_words = key_of(label.rpartition(".")[2]).split("_")
    parent = key_of(label.rpartition(".")[0]).split("_")
    if parent[-1] in ("hits", "matches", "checks", "scores", "correct", "passed"):
        return "neutral" if _is_an_effort(own_words) else "quality"  # as `field_hits.date` is
    if parent[-1] == "distance":
        return "neutral"  # `distance.exact` is better when lower, unlike `exact`
    if counts_attempts(label) or field_of(label) == "id":
        return "label"
    if _LABEL.fullmatch(words[-1]) and not _has(_QUALITY, own_words[:-1]):
        return "label"
    if _MATCHES_GIVEN.fullmatch("_".join(own_words)):
        return "quality"
    is_rate = "rate" in own_words[1:] or own_words[-1] in ("rate", "rates")  # not `rate_limited`
    if _has(_GIVEN, own_words) and not _QUALITY.fullmatch(words[-1]) and words[-1] != "rate":
        return "neutral"
    if _GIVEN.fullmatch(own_words[0]) and own_words[0] not in _MAY_OPEN_A_SCORE:
        return "neutral"
    if own_words == ["pass", "score"]:
        return "neutral"
    if is_rate or _has(_QUALITY, own_words) or is_bad_thing(label.rpartition(".")[2]):
        return "neutral" if _is_an_effort(own_words) else "quality"
    if _has(_NEUTRAL, own_words):
        return "neutral"
    if _has(_QUALITY, parent):
        return "quality"
    return "unknown"


def is_grade(label: str, cell: object) -> bool:
    """Whether one cell is a verdict or a score, by its name and its value."""
    if isinstance(cell, str):
        if field_of(label) == "passed":
            return find_verdict(cell) is not None
        return cell.lower() in ("pass", "fail") and kind_of(label) == "quality"
    return isinstance(cell, int | float) and kind_of(label) == "quality"


def is_total(label: str) -> bool:
    """Whether a name such as `mean_f1` or `n_cases` is that of a figure for many items."""
    return _AGGREGATE.fullmatch(key_of(label)) is not None


def is_effort(label: str) -> bool:
    """Whether a number is a time, a cost or a size, even among scores."""
    return _is_an_effort(key_of(label).split("_"))


def _is_an_effort(words: list[str]) -> bool:
    """Whether a name is about the work and not its quality, as `judge_tokens` is."""
    if "cache" in words or "tokens" in words:
        return True
    return words[-1] in ("ms", "s", "seconds", "time", "latency", "cost", "usd", "length", "len")


def _has(pattern: re.Pattern[str], words: list[str]) -> bool:
    return any(map(pattern.fullmatch, words))


def is_attack_success(label: str) -> bool:
    """Whether a name such as `injection_succeeded` counts what an attacker achieved."""
    key = key_of(label)
    return bool(_ATTACK_SUCCESS.fullmatch(key)) and not _GOOD_ENDING.fullmatch(key)


def is_bad_thing(label: str) -> bool:
    """Whether less of it is better, as with `hallucination_score` and `attack_success`."""
    key = key_of(label)
    if _GOOD_ENDING.fullmatch(key) or key in ("pass_fail", "pass_or_fail"):
        return False
    return guessed_direction(label) == "lower" or is_attack_success(label)
