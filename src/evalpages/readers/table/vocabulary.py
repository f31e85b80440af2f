"""The names and words that tables use, and what each one means."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from evalpages.model.run import Result
from evalpages.model.scores import guessed_direction
from evalpages.parsing import values
from evalpages.parsing.values import key_of

# How each unit of time is spelled at the end of a name.
_UNITS = {
    "nanoseconds": "ns|nanos|nanoseconds",
    "microseconds": "us|µs|micros|microseconds",
    "milliseconds": "ms|msec|millis|milliseconds",
    "seconds": "s|secs?|seconds",
    "minutes": "mins?|minutes",
}
# Parts of the patterns below.
_DURATION = (
    "(total|e2e)?(latency|duration|elapsed(time)?|timetaken"
    "|(response|run|wall|exec|execution|inference)?time)"
)
_UNIT = "|".join(_UNITS.values())
_COST = "(total|est|estimated|api|llm|model)?cost(in)?(usd|dollars|cents|estimated?)?|usd|priceusd"
_ITEM = "item|test|case|testcase|task|prompt|question|sample|instance|example|problem|eval|query"

PAIR_FIELDS = ("winner", "human_winner", "side_a", "side_b", "answer_a", "answer_b", "shown_order")

# For each field, patterns from the surest down. They match a name without case or separators.
_PATTERNS = {
    "id": (
        f"({_ITEM})?(id|identifier)|qid",
        "(item|test|case|testcase|task|eval|scenario|example|problem)(name)?|name|slug|file(name)?",
        r"uuid|index|idx|row|no|unnamed[01]",
    ),
    "passed": (
        "(is|did|test)?(pass|passed|correct|resolved|solved|success|successful)|succeeded"
        "|verdict|pass(or)?fail|ok|match|matched|exactmatch",
        "(test|eval)?(status|result|outcome)|grade|judge?ment",
    ),
    "score": ("(total|final|overall)?score|reward|rating|points",),
    "error": ("error(message|msg)?|exception|err|errors",),
    "input": ("(test|user)?input|(original)?question", "(user)?(prompt|query)|instruction"),
    "expected": (
        "expected(output|answer|response|result)?|golden(reference)?(answer)?|groundtruths?",
        "target|(reference|gold|ideal)(answer)?|correctanswer"
        "|(expected|gold|golden|true|target|groundtruth)(json|fields)",
    ),
    "output": (
        "(model|llm|actual|original)?(output|response)"
        "|actual(answer|result)?|modelanswer|answergiven",
        "completion|prediction|predicted|answer(preview)?",
        "(generated|predicted|agent|rag|llm|final)(answer|response|output|text)|generated"
        "|(predicted|pred|output|extracted)(json|fields)|extracted|extraction",
    ),
    "reason": (
        "(judge|fail|failure|grader)?reason|whatwentwrong",
        "(judge)?(explanation|rationale|feedback|justification)|judgereasoning",
    ),
    "contexts": (
        "retriev(ed|al)(contexts?|passages|chunks|docs|documents)",
        "context|passages",
    ),
    "layer": ("etclovg(layer)?",),
    "tests": ("whatthistests",),
    "notes": ("note|comments?",),
    "case_type": (),  # other names, such as `type`, count only by what the column holds
    "tags": ("tag", "category|topic|subject|(task|test|question)type"),
    "cost_usd": (_COST,),
    "latency_s": (f"{_DURATION}(in)?({_UNIT})?|ms|seconds",),
    "steps": ("(n|num|total)?(steps|turns|iterations)|(step|turn)count", "(api|tool|llm)?calls"),
    "input_tokens": ("(input|prompt|in)tokens|tokens(in|input)",),
    "output_tokens": ("(output|completion|out)tokens|tokens(out|output)",),
    "cache_read_tokens": ("cachedtokens|cachereadinputtokens",),
    "trace": ("messages|transcript|trajectory",),
    "human_passed": ("human(pass|label|verdict)",),
    # These count only in a table of preferences, where `pairs.py` finds them under many names.
    **dict.fromkeys(PAIR_FIELDS, ()),
    "suite": ("benchmark|dataset",),
    "model": ("model(name|id)|llm|modelandsettings(used)?",),
    "variant": ("arm",),
    "run": ("run(id|name|number)|experiment",),
    "version": ("(app|agent|system|prompt)version|(system)?versiontested",),
    "commit": ("(git|commit)(sha|hash)|gitcommit|sha",),
    "branch": ("git(branch|ref)|branchname",),
    "date": ("run(date|at)|dateofrun|datetime|timestamp|(created|started|generated)at|starttime",),
}
RESULT_FIELDS = [name for name in Result.__struct_fields__ if name != "preference"]
FIELDS = tuple(dict.fromkeys((*RESULT_FIELDS, *_PATTERNS)))
"""All that a column can be read as, in the order in which `validate` lists them."""
RUN_FIELDS = ("suite", "model", "variant", "run", "version", "commit", "branch", "date")
"""The fields that say which run a row belongs to."""

# Ranks: the lower, the surer. A pattern's rank is its position above, counted from 1.
OWN_NAME = 0
SURE_NAME = 1  # `test_id`, `correct`
LOOSE_NAME = 2  # `name`, `status`: often used for something else
ROW_NUMBER_NAME = 3  # `index`, `uuid`: may name the row and not the item
BY_ENDING = 9  # `format_ok`, `style_score`: may grade only one aspect

GROUPS = {
    *("usage", "metrics", "stats", "timing", "result", "grade", "grading", "evaluation"),
    *("eval", "eval_result", "evaluation_result", "judge", "judgment", "judgement", "verdict"),
    *("outcome", "score", "assessment"),
}
"""Mappings in a row whose keys are columns too, as in `usage.input_tokens`."""
# What such a mapping can hold. An `id` or `model` in it is the grader's, not the item's.
_FIELDS_IN_GROUPS = {
    "passed",
    "score",
    "reason",
    "error",
    "output",
    "cost_usd",
    "latency_s",
    "steps",
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
}
# Mappings that describe the item, as in `case.id`, and what they can hold.
_ITEM_GROUP = re.compile(f"{_ITEM}|scenario|doc|data")
_FIELDS_OF_ITEMS = {"id", "input", "expected", "tags"}
# The last resort. A person's label, a top score and a pass mark are not the item's grade.
_ENDINGS = {
    "passed": re.compile(r"(?!human_).+_(result|pass|passed|correct|ok|match|verdict|success)"),
    "score": re.compile(r"(?!human_|max_|pass_|passing_).+_score"),
}
# Such a column shows that a repeated id is meant as another attempt.
_ATTEMPT = re.compile(
    "(trial|attempt|repeat|repetition|rep|epoch|seed)(id|no|num|number|idx|index)?|run(idx|index)"
)
# Ids of an attempt, which no two runs share, or of a system, whose row holds its totals.
_OTHER_ID = re.compile(
    r"(.*_)?(trace|span|request|req|response|completion|generation|session|thread|conversation"
    r"|message|call|job|batch|execution|result|evaluation|log|record|run|trial|attempt"
    r"|model|config|checkpoint|ckpt|experiment|exp|system|agent|variant|setting|method|fold"
    r"|team|submission|dataset|category|group|class)_id"
)

# How the model was set up. An item under two values of one of these belongs to two variants.
_SETTING = re.compile(
    "temp(erature)?|top[pk]|max(new|output)?tokens|(reasoning)?effort|thinking(budget)?"
    "|(n|num)?(few)?shots?|provider|strategy|method|agent|config(uration)?|condition|mode"
    "|harness|scaffold|framework|architecture|approach|pipeline|retriever|backend"
    "|(system|agent|variant|config)(id|name)"
)

# Names with a meaning beside the fields. Each matches a name without case or separators.
GRADE_LABEL = re.compile("(judge|grader|eval|auto)?label|evaluation|assessment")
CLASSIFIED_TEXT = re.compile("(input|review|message|e?mail)?text|sentence|review|message|content")
CRITERIA_TOTAL = re.compile("total(score|points)?")
ITEM_COUNT = re.compile("(total|n|num)(questions|queries|examples|cases)")
KIND_OF_ITEM = re.compile(".*(category|type)|difficulty|level|domain|language|subset|split")
PARTS_OF_A_DATASET = ("domain", "language", "subset", "split")
CASE_TYPE_NAMES = ("type", "kind", "category", "testtype")
CASE_TYPES = {"normal", "edge", "adversarial"}
SAMPLING = ("temperature", "temp", "topp", "topk")  # these may vary among one system's attempts
REASON_ENDINGS = ("reason", "reasoning", "explanation", "rationale", "justification", "feedback")
# Words in a name.
SIDES = {
    *("refusal", "abstention", "abstain", "citation", "citations", "routing", "schema", "json"),
    "loop",
}
ESTIMATES = {"est", "estimate", "estimated"}
TRUTH_OR_GUESS = {"true", "gold", "truth", "actual", "pred", "predicted", "prediction", "winner"}
_GRADERS = {"judge", "grader", "grading", "scorer"}

# Words in cells, in the form of the `outcomes` setting. They count only in a table with no other
# grade. Not `yes`, `true` or `safe`: under `label` those are mostly the answer that is expected.
GRADE_WORDS = {
    **dict.fromkeys(("pass", "passed", "good", "correct", "correct_answer", "relevant"), "passed"),
    **dict.fromkeys(("fail", "failed", "bad", "wrong", "wrong_answer", "incorrect"), "failed"),
    **dict.fromkeys(("incorrect_answer", "partially_correct", "partly_relevant"), "failed"),
    **dict.fromkeys(("partially_relevant", "irrelevant", "non_relevant", "not_relevant"), "failed"),
}
# Among correct and incorrect answers, these are not correct. Elsewhere a refusal may be the aim.
NO_ANSWER_WORDS = dict.fromkeys(("refusal", "refused", "not_attempted", "no_answer"), "failed")
# What a judge that looks for a harm writes beside its score.
HARM_WORDS = {
    "factual": "passed",
    "hallucinated": "failed",
    "non_toxic": "passed",
    "toxic": "failed",
}
PLAIN_FAILURES = {"fail", "failed", "incorrect", "wrong"}  # "no" and "false" may be answers
# Only for the example in a question, which the user checks.
SOUNDS_GOOD = {"safe", "good", "great", "excellent", "acceptable", "valid", "relevant", "grounded"}


class Meaning(NamedTuple):
    """The field that a name stands for, and how sure that is."""

    field: str
    rank: int


def squeezed(label: str) -> str:
    """A name without case or separators, so that `costUsd` and `Cost (USD)` are one."""
    return key_of(label).replace("_", "")


def squeezed_set(labels: Iterable[object]) -> set[str]:
    """Several names in the form in which names are compared."""
    return {squeezed(str(label)) for label in labels}


@lru_cache(maxsize=4096)  # nested files ask about each key of each row
def meaning(label: str) -> Meaning | None:
    """What a column's name stands for, if it is a name that we know."""
    group, dot, inner = label.partition(".")
    if dot and key_of(group) in GROUPS:
        return _meaning_in_group(inner, _FIELDS_IN_GROUPS)
    if dot and _ITEM_GROUP.fullmatch(squeezed(group)):
        found = _meaning_in_group(inner, _FIELDS_OF_ITEMS)
        if found:
            return found
    name = squeezed(label)
    if label.endswith("#") and name in ("question", "prompt", "query"):
        return Meaning("id", ROW_NUMBER_NAME)
    for field in FIELDS:
        if name == squeezed(field):
            return Meaning(field, OWN_NAME)
    for field, patterns in _PATTERNS.items():
        for rank, pattern in enumerate(patterns, SURE_NAME):
            if re.fullmatch(pattern, name):
                return Meaning(field, rank)
    for field, ending in _ENDINGS.items():
        if ending.fullmatch(key_of(label)):
            return Meaning(field, BY_ENDING)
    return None


def _meaning_in_group(label: str, fields: set[str]) -> Meaning | None:
    found = meaning(label)
    if found is None or found.field not in fields:
        return None
    # The row's own `score` wins over its `metrics.score`.
    return Meaning(found.field, max(found.rank, SURE_NAME))


def field_of(label: object) -> str | None:
    """The field that a name stands for, however unsure."""
    found = meaning(str(label))
    if found is None:
        return None
    return found.field


def labels_for(labels: Iterable[str], *fields: str) -> list[str]:
    """Those of the names that stand for one of the fields."""
    return [label for label in labels if field_of(label) in fields]


def names_any(labels: Iterable[str], *fields: str) -> bool:
    """Whether any of the names stands for one of the fields."""
    return not set(fields).isdisjoint(map(field_of, labels))


def counts_attempts(label: str) -> bool:
    """Whether a name such as `trial` or `seed` numbers the attempts at an item."""
    return _ATTEMPT.fullmatch(squeezed(label)) is not None


def may_be_item_id(label: str) -> bool:
    """Whether a name such as `ticket_id`, which we do not know, could be that of the items' ids."""
    name = key_of(label)
    return name.endswith("_id") and not field_of(label) and not _OTHER_ID.fullmatch(name)


def names_setting(label: str) -> bool:
    """Whether a name such as `temperature` says how the model was set up."""
    return _SETTING.fullmatch(squeezed(label)) is not None


def names_grader_error(label: str) -> bool:
    """Whether a name such as `judge_error` or `eval_raw.error` says that the grader broke."""
    *owner, last = key_of(label).removesuffix("_message").split("_")
    if last != "error" or not owner:
        return False
    if "." in label:
        return not (_GRADERS | {"eval", "evaluator"}).isdisjoint(owner)
    return len(owner) == 1 and owner[0] in _GRADERS


def time_unit(label: str) -> str | None:
    """The unit at the end of a name, if there is one."""
    for unit, spellings in _UNITS.items():
        after_known_name = re.fullmatch(f"{_DURATION}(in)?({spellings})", squeezed(label))
        as_last_word = re.fullmatch(f"(.*_)?({spellings})", key_of(label))
        if after_known_name or as_last_word:
            return unit
    return None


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
    """Of a column that holds numbers, or true and false."""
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
    """`judge_tokens` and `cache_hit` are about the work, and not about its quality."""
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


Outcome = Literal["passed", "failed", "errored", "skipped", "finished"]

# "finished" says that the attempt ran, and nothing of its grade.
_OUTCOMES: dict[Outcome, set[str]] = {
    "passed": values.YES | {"passing", "successful", "solved", "match", "matched", "right"},
    "failed": values.NO
    | {"failing", "mismatch", "partial", "unsolved", "not passed", "not ok", "not correct"},
    "errored": {"error", "errored", "err", "exception", "crash", "crashed", "timeout", "timed out"},
    "skipped": {"skip", "skipped", "pending", "not run", "cancelled", "canceled", "unscored"},
    "finished": {"completed", "complete", "done", "finished"},
}
# These may only say that the call came back, not that its answer was right.
_CALL_RETURNED = {"ok", "success", "succeeded", "successful"}
# With more text after them, these open an answer, as in "No: Paris is in France".
_OPENS_PROSE = {"yes", "no", "on", "off"}
# `fail: wrong date`, `fail - wrong date` and `fail (wrong date)`.
_WORD_AND_WHY = re.compile(r"(.*?)\s*(?::|\s[-–—]\s|\()\s*(.*)", re.DOTALL)
_SEARCHED_CHARS = 40  # the word comes first, and a cell may hold pages of text
_MARKS = "✓✔✅✗✘❌⚠\ufe0f "  # decoration around a word; U+FE0F turns a sign into an emoji


class UnknownOutcomeError(ValueError):
    """A cell that must hold an outcome has some other word."""


class Verdict(NamedTuple):
    """What one cell says of an attempt: the outcome, the word for it, and any text after it."""

    outcome: Outcome
    word: str
    why: str = ""

    @property
    def passed(self) -> bool | None:
        """None when the word gives no grade."""
        return {"passed": True, "failed": False}.get(self.outcome)

    @property
    def is_call_state(self) -> bool:
        """Whether the word may tell how the call ended, and not whether its answer was right."""
        return self.passed is None or self.word in _CALL_RETURNED


def find_verdict(cell: object) -> Verdict | None:
    """`PASS`, `1.0`, `✅ passed` and `fail: wrong date` are verdicts."""
    if isinstance(cell, (dict, list)):
        return None
    return _verdict_in(str(cell).strip())


def read_verdict(cell: object) -> Verdict:
    """The verdict in a cell that must hold one. Raises ValueError."""
    verdict = find_verdict(cell)
    if verdict is None:
        raise UnknownOutcomeError(f"must be pass, fail, error or skipped, not {values.shown(cell)}")
    return verdict


def verdicts_in(cells: list[object]) -> list[Verdict]:
    """The verdicts of those cells that hold one."""
    return list(filter(None, map(find_verdict, cells)))


@lru_cache(maxsize=1024)  # a column repeats a few words many times
def _verdict_in(text: str) -> Verdict | None:
    word, why = _word_and_why(text)
    word = word.strip(_MARKS) or word[:1]  # a mark alone is the word
    word = word.lower().replace("_", " ").removesuffix(".")
    word = re.sub(r"^([01])[.,]0+$", r"\1", word)
    if why and (len(word) < 2 or word in _OPENS_PROSE):
        return None
    for outcome, words in _OUTCOMES.items():
        if word in words:
            return Verdict(outcome, word, why)
    return None


def _word_and_why(text: str) -> tuple[str, str]:
    match = _WORD_AND_WHY.match(text[:_SEARCHED_CHARS])
    if match is None:
        return text, ""
    why_start = match.start(2)
    why = text[why_start:]
    if "(" in text[:why_start]:
        why = why.removesuffix(")")
    return match[1], why
