"""The names that a table's columns go by, and the field that each one stands for.

To add a name, put it in `COLUMN_NAMES` under its field, and list it in docs/tables.md. Write it in
lower case with no separators: `|gradernote` matches `grader_note`, `Grader Note` and `graderNote`.

What the name of a score says is in `score_names`, and the words for pass and fail are in
`outcome_words`.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from evalpages.model.run import Result
from evalpages.parsing.values import key_of

# A name's rank says how surely it means its field. Of two columns, the lower rank gets the field.
OWN_NAME = 0  # the field's own: `id`, `passed`
SURE_NAME = 1  # `test_id`, `correct`
LOOSE_NAME = 2  # `name`, `status`: often used for something else
ROW_NUMBER_NAME = 3  # `index`, `uuid`: may name the row and not the item
_WEAK_NAME = 3  # `final_answer`: only where no plainer name is there
BY_ENDING = 9  # `format_ok`, `style_score`: may grade only one aspect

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

PREFERENCE_FIELDS = (
    *("winner", "human_winner"),
    *("side_a", "side_b", "answer_a", "answer_b", "shown_order"),
)

# For each field, a pattern for each rank. It must match the whole of a name, in lower case and
# without separators. The first match wins, and a field's own name needs no pattern.
COLUMN_NAMES: dict[str, dict[int, str]] = {
    "id": {
        SURE_NAME: f"({_ITEM})?(id|identifier)|qid",
        LOOSE_NAME: (
            "(item|test|case|testcase|task|eval|scenario|example|problem)(name)?"
            "|name|slug|file(name)?"
        ),
        ROW_NUMBER_NAME: r"uuid|index|idx|row|no|unnamed[01]",
    },
    "passed": {
        SURE_NAME: (
            "(is|did|test)?(pass|passed|correct|resolved|solved|success|successful)|succeeded"
            "|verdict|pass(or)?fail|ok|match|matched|exactmatch"
        ),
        LOOSE_NAME: "(test|eval)?(status|result|outcome)|grade|judge?ment",
    },
    "score": {SURE_NAME: "(total|final|overall)?score|reward|rating|points"},
    "error": {SURE_NAME: "error(message|msg)?|exception|err|errors"},
    "input": {
        SURE_NAME: "(test|user)?input|(original)?question",
        LOOSE_NAME: "(user)?(prompt|query)|instruction",
    },
    "expected": {
        SURE_NAME: (
            "expected(output|answer|response|result)?|golden(reference)?(answer)?|groundtruths?"
        ),
        LOOSE_NAME: (
            "target|(reference|gold|ideal)(answer)?|correctanswer"
            "|(expected|gold|golden|true|target|groundtruth)(json|fields)"
        ),
    },
    "output": {
        SURE_NAME: (
            "(model|llm|actual|original)?(output|response)"
            "|actual(answer|result)?|modelanswer|answergiven"
        ),
        LOOSE_NAME: "completion|prediction|predicted|answer(preview)?",
        _WEAK_NAME: (
            "(generated|predicted|agent|rag|llm|final)(answer|response|output|text)|generated"
            "|(predicted|pred|output|extracted)(json|fields)|extracted|extraction"
        ),
    },
    "reason": {
        SURE_NAME: "(judge|fail|failure|grader)?reason|whatwentwrong",
        LOOSE_NAME: "(judge)?(explanation|rationale|feedback|justification)|judgereasoning",
    },
    "contexts": {
        SURE_NAME: "retriev(ed|al)(contexts?|passages|chunks|docs|documents)",
        LOOSE_NAME: "context|passages",
    },
    "layer": {SURE_NAME: "etclovg(layer)?"},
    "tests": {SURE_NAME: "whatthistests"},
    "notes": {SURE_NAME: "note|comments?"},
    "case_type": {},  # other names, such as `type`, count only by what the column holds
    "tags": {SURE_NAME: "tag", LOOSE_NAME: "category|topic|subject|(task|test|question)type"},
    "cost_usd": {SURE_NAME: _COST},
    "latency_s": {SURE_NAME: f"{_DURATION}(in)?({_UNIT})?|ms|seconds"},
    "steps": {
        SURE_NAME: "(n|num|total)?(steps|turns|iterations)|(step|turn)count",
        LOOSE_NAME: "(api|tool|llm)?calls",
    },
    "input_tokens": {SURE_NAME: "(input|prompt|in)tokens|tokens(in|input)"},
    "output_tokens": {SURE_NAME: "(output|completion|out)tokens|tokens(out|output)"},
    "cache_read_tokens": {SURE_NAME: "cachedtokens|cachereadinputtokens"},
    "trace": {SURE_NAME: "messages|transcript|trajectory"},
    "human_passed": {SURE_NAME: "human(pass|label|verdict)"},
    # `infer/preferences.py` finds these, and only in a table of preferences.
    **{field: {} for field in PREFERENCE_FIELDS},
    "suite": {SURE_NAME: "benchmark|dataset"},
    "model": {SURE_NAME: "model(name|id)|llm|modelandsettings(used)?"},
    "variant": {SURE_NAME: "arm"},
    "run": {SURE_NAME: "run(id|name|number)|experiment"},
    "version": {SURE_NAME: "(app|agent|system|prompt)version|(system)?versiontested"},
    "commit": {SURE_NAME: "(git|commit)(sha|hash)|gitcommit|sha"},
    "branch": {SURE_NAME: "git(branch|ref)|branchname"},
    "date": {
        SURE_NAME: (
            "run(date|at)|dateofrun|datetime|timestamp|(created|started|generated)at|starttime"
        )
    },
}
RESULT_FIELDS = [name for name in Result.__struct_fields__ if name != "preference"]
FIELDS = tuple(dict.fromkeys((*RESULT_FIELDS, *COLUMN_NAMES)))
"""All that a column can be read as, in the order in which `validate` lists them."""
RUN_FIELDS = ("suite", "model", "variant", "run", "version", "commit", "branch", "date")
"""The fields that say which run a row belongs to."""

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
# Words in a name. The first are those of checks on one side of an answer, as in `refusal_correct`.
SIDE_CHECKS = {
    *("refusal", "abstention", "abstain", "citation", "citations", "routing", "schema", "json"),
    "loop",
}
ESTIMATES = {"est", "estimate", "estimated"}
TRUTH_OR_GUESS = {"true", "gold", "truth", "actual", "pred", "predicted", "prediction", "winner"}
_GRADERS = {"judge", "grader", "grading", "scorer"}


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
    for field, patterns in COLUMN_NAMES.items():
        for rank, pattern in patterns.items():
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
