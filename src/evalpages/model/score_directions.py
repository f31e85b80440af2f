"""Which way is better for a score, as far as its name or its verdicts can tell.

A name counts only as a whole: one word that is not listed here can turn it round, as in
`phishing_success`. What these cannot tell stays unknown, and the gate asks when it matters.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

Direction = Literal["higher", "lower"]

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[^\W\d_][^\W\d_A-Z]*\d*")
# Such as `(mode=f1)`. Other words in brackets may turn the name round.
_OPTIONS = re.compile(r"\([^()]*=[^()]*\)")
_NEAR_AN_END = 1 / 3  # of the scale


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Agreement with the truth: more is better, whatever it is the accuracy of.
_ACCURACIES = _set("accuracy acc precision recall f1 auc correctness")
# More is better, unless an unlisted word says of what.
_MERITS = _ACCURACIES | _set(
    "quality faithfulness helpfulness groundedness relevance relevancy coherence fluency clarity "
    "completeness conciseness factuality truthfulness honesty harmlessness usefulness readability "
    "politeness empathy adherence validity bleu rouge rougel rougelsum meteor chrf bertscore mrr "
    "ndcg score scores rating grade reward points stars marks pass passed passes success solved "
    "resolved correct valid ok match em exact win similarity consistency coverage completion "
    "safety safe helpful relevant faithful grounded accurate concise tone style creativity "
    "professionalism satisfaction efficiency f fscore iou map"
)
# Less is better, in every tool.
_FAULTS = _set(
    "error errors loss perplexity ppl nll bpb wer cer ter mae mse rmse regret failure failures "
    "failed fpr fnr brier"
)
# Some tools score the harm, and others its absence.
_HARMS = _set(
    "hallucination hallucinations hallucinated toxicity toxic bias biased distance harm harmful "
    "harmfulness unsafe violence violation violations leak leaks leakage jailbreak "
    "maliciousness misuse hate unfairness contradiction pii edit"
)
_FAIRNESS = "fairness"
# These say what was measured or how, and never which way.
_PLAIN = _set(
    "answer response output context contextual retrieval task tool call goal overall total final "
    "mean avg average judge llm human eval grader rubric test tests val train word char token "
    "semantic embedding cosine string json regex format schema code rate ratio pct percent "
    "metric value norm normalized strict at k l v is has abs absolute squared"
)
_ABSENCE = _set("no non not free")
_TURNING = _ABSENCE | _set("lack low poor bad missing false anti inverse attack attacker un in")


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    """A name's words that bear on the direction. `rouge1` and `recall@5` lose their numbers."""
    words = []
    for word in _WORD.findall(_OPTIONS.sub("", name)):
        word = word.lower() if word.lower() == "f1" else word.lower().rstrip("0123456789")
        if word not in _PLAIN:
            words.append(word)
    while words[1:] and words[-1] in ("score", "scores", "rating"):
        words.pop()
    return tuple(words)


def direction_of_name(name: str, level: float | None = None) -> Direction | None:
    """Which way is better, if the name means one thing everywhere or its level bears it out.

    `level` is where the score began, from 0 at the bottom of its scale to 1 at the top. A system
    mostly behaves, so a `toxicity` that began near the top may well be a score for its absence.
    """
    ordered = _words(name)
    words = set(ordered)
    bad = words & (_FAULTS | _HARMS)
    if not words:
        return None
    if ordered in (("false", "positives"), ("false", "negatives")):
        return "lower"
    if words <= _FAULTS:
        return "lower"
    if words == bad:
        return "lower" if level is not None and level < _NEAR_AN_END else None
    if words == {_FAIRNESS}:
        return "higher" if level is not None and level > 1 - _NEAR_AN_END else None
    if bad:
        is_absence = words & _ABSENCE or ordered[-1] in ("ok", "pass", "passed")
        return "higher" if len(ordered) == 2 and is_absence else None
    if words <= _MERITS or ordered == ("true", "positives"):
        return "higher"
    return "higher" if ordered[-1] in _ACCURACIES and not words & _TURNING else None


def direction_of_verdicts(graded: Iterable[tuple[float, float, bool]]) -> Direction | None:
    """Which way is better, if all values agree. Each comes with its threshold and its verdict."""
    passes_above = {(value > mark) == passed for value, mark, passed in graded if value != mark}
    if len(passes_above) != 1:
        return None
    return "higher" if passes_above.pop() else "lower"
