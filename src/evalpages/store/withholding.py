"""The `publish.text` setting: run text that must not go out is dropped before it is cached.

The lists name what is kept, so a new field is private until it is added to one of them.

Names can hold a run's text too, and are replaced by hashes. Any column can become an id, and a
stored run no longer says which did, so an id is published only if it has the form of a code. An
item is renamed whether it passed or not, so that it has one id in every run.
"""

import re
import zlib
from collections.abc import Container, Iterable
from typing import TypeVar

from msgspec import Struct, structs

from evalpages.model import addresses
from evalpages.model.attempts import ERRORED, FAILED, outcome_of
from evalpages.model.classes import NO, YES, ClassAnswers, class_key
from evalpages.model.digest import RunDigest, pack_words, unpack_words
from evalpages.model.failure import WITHHELD, Failure
from evalpages.model.preferences import baseline_among, side_hash
from evalpages.model.review import Review
from evalpages.model.run import Result, Run, RunFacts
from evalpages.model.run_names import name_in_id, with_suite
from evalpages.model.traces import Calls, TurnTotals
from evalpages.model.withheld import hidden_field, hidden_id, public_label, text_hash
from evalpages.parsing.values import one_line

S = TypeVar("S", bound=Struct)

_PUBLIC_OF_RESULT = (
    *("id", "case_type", "tags"),
    *("passed", "score", "scores", "criteria", "layer", "human_passed", "swap"),
    *("cost_usd", "cost_estimated", "latency_s", "steps", "hit_limit"),
    *("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "model_uses"),
    *("judge_cost_usd", "judge_cost_estimated", "judge_input_tokens", "judge_output_tokens"),
)
_PUBLIC_OF_DIGEST = (
    *("file", "id_source", "content_hash", "source_hash", "cached_results"),
    *("review", "corrections", "unsettled", "has_lapsed_review", "is_stored"),
    *("settled_name", "has_namesake"),
    *("other_ids", "is_past", "former_suite", "is_judged_too"),
    *("ids", "attempts", "labels", "definitions", "questions", "columns"),
    *("extremes", "estimated_items", "classes"),
    *("spending", "at_limit", "criteria", "judged", "swaps", "grader_errors", "is_ordered"),
    *("judgments", "baseline_side"),
    *("score_columns", "rare_scores", "groups", "answers", "grading", "turns"),
)
_PUBLIC_OF_FACTS = (
    *("latency_unit_unknown", "scores_are_points", "status_column", "classifier", "truth_column"),
    *("format", "id", "title", "date", "suite", "variant", "version", "release", "commit"),
    *("model", "dataset", "step_limit", "notices", "typed_notices", "not_run"),
    *("added", "fingerprint", "graded_on_reading", "variant_derived", "branch", "scores"),
    *("origin", "token_prices", "former_ids", "answer_fields"),
)
_PUBLIC_OF_PREFERENCE = ("a", "b", "winner", "judges", "human", "first", "unordered")
_PUBLIC_OF_RUBRIC = ("title", "total_points", "passing_score")
_PUBLIC_OF_CRITERION = ("name", "points")
_PUBLIC_OF_JUDGE = ("model", "temperature", "random_sample")
_PUBLIC_OF_TURNS = (
    *("attempts", "items", "model", "is_cost_shared_out", "latency_s", "system_prompt", "loops"),
    *("looping_attempts", "looping_passes", "looping_cost_usd", "looping_latency_s"),
)
_PUBLIC_OF_CALLS = ("key", "calls", "errors", "latency_s", "cost_usd", "tokens", "packed_items")
_PUBLIC_OF_FAILURE = (
    *("layer", "layer_source", "other_layers", "turn"),
    *("patterns", "partial_patterns"),
)
_PUBLIC_OF_NOTE = ("layer", "owner", "url", "human_passed", "passed", "answer", "by")
_PUBLIC_OF_OPINION = ("passed", "by")
# Such as `17`, `refund_limit`, `HumanEval/3` or `tests/test_a.py::test_b[case_1]`. Any other
# parameter of a test is its input or its answer.
_WORD = r"[A-Za-z0-9_]+"
_CODE = re.compile(rf"{_WORD}(?:(?:[-./#:]|::|--){_WORD})*(?:\[[a-z_-]*[0-9]+\])?")
# The forms are those of `readers.item_ids`. Masking adds six digits to a name that it changes.
_MASKED_ENDING = r"(?: [0-9a-f]{6})?"
_WORDS_AND_HASH = re.compile(rf".* (?:[0-9a-f]{{10}}|[0-9a-f]{{8}})\]?{_MASKED_ENDING}", re.DOTALL)
_CUT_OR_TEMPLATE = re.compile(r"…|\{[{%]")
# What follows the first `=` of `small persona=pirate temperature=0.5`: one word for each value.
_PLAIN_SETTINGS = re.compile(r"[!-?A-~]*(?: [\w.-]+=[!-?A-~]*)*")
_BEFORE_PROMPT = " / "
_REPEAT_NUMBER = re.compile(r" \(\d+\)\Z")


def is_withheld(result: Result, level: str) -> bool:
    """Whether an attempt's text stays private at that level of `publish.text`."""
    if level == "failures":
        return outcome_of(result) not in (FAILED, ERRORED)
    return level == "numbers"


def withhold_result(result: Result, level: str) -> Result:
    """The attempt as it may be published."""
    if not is_withheld(result, level):
        return result
    public = _only(result, _PUBLIC_OF_RESULT)
    if result.preference:
        public.preference = _only(result.preference, _PUBLIC_OF_PREFERENCE)
    if result.error:
        public.error = WITHHELD  # without one it would read as unscored
    return public


def withhold_digest(digest: RunDigest, level: str, named_classes: Iterable[str] = ()) -> None:
    """Leave in the digest only what may be published. `named_classes` are in the settings."""
    if level == "all":
        return
    if digest.classes:
        digest.classes = _public_classes(digest, digest.classes, level, named_classes)
    digest.groups = tuple(group and text_hash(group) for group in digest.groups)
    if digest.turns:
        digest.turns = _public_turns(digest.turns, level)
    if level != "numbers":
        words = unpack_words(digest.item_words)
        digest.item_words = pack_words({item: words[item] for item in digest.failures})
        return
    failures: dict[str, Failure] = {}
    for item, failure in digest.failures.items():
        failures[item] = _only(failure, _PUBLIC_OF_FAILURE, what=WITHHELD)
        wording = re.sub(r"\d+", "", failure.what)
        failures[item].withheld_checksum = zlib.crc32(wording.encode(errors="replace"))
    public = _only(digest, _PUBLIC_OF_DIGEST, facts=_public_facts(digest.facts), failures=failures)
    for name in digest.__struct_fields__:
        setattr(digest, name, getattr(public, name))


def withhold_names(run: Run, level: str, named_scores: Container[str] = ()) -> None:
    """Rename, in place, the items, tags, fields and variant whose names repeat withheld text."""
    if level != "all":
        _hide_item_ids(run)
        _hide_long_labels(run)
        _hide_long_sides(run)
        _hide_field_names(run, named_scores)
        _hide_prompt(run)


def public_name_in_id(run: Run, level: str) -> str:
    """The suite and variant for a new run's id, which names its file and is printed."""
    public = structs.replace(run)
    if level != "all":
        _hide_prompt(public)
    return name_in_id(public)


def withhold_review(review: Review, failures: Container[str], level: str) -> None:
    """Drop, in place, what a reviewer wrote about an item whose text is withheld."""
    for item, note in review.items.items():
        is_published = level == "all" or (level == "failures" and item in failures)
        if is_published:
            continue
        opinions = [_only(opinion, _PUBLIC_OF_OPINION) for opinion in note.opinions]
        public = review.items[item] = _only(note, _PUBLIC_OF_NOTE, opinions=opinions)
        if note.what_went_wrong:
            public.what_went_wrong = WITHHELD  # with no words, it would count as unexplained


def _public_classes(
    digest: RunDigest, classes: ClassAnswers, level: str, named: Iterable[str]
) -> ClassAnswers:
    """The class answers with names hashed, but for those that are published anyway or `named`.

    A class's name is a golden answer, so it goes out only where one does, or by request.
    """
    shown = set(map(class_key, (YES, NO, *named)))
    if level == "failures":
        for position, truth, predicted in classes.answers():
            if truth != predicted and FAILED in digest.attempts[position]:
                shown.add(classes.keys[truth])
                if predicted != classes.other:
                    shown.add(classes.keys[predicted])
    names = []
    for name, key in zip(classes.names, classes.keys, strict=True):
        names.append(name if key in shown else f"class-{key}")
    return structs.replace(classes, names=tuple(names))


def _public_turns(turns: TurnTotals, level: str) -> TurnTotals:
    """The turn totals with each name hashed, unless a published trace holds it."""

    def public(calls: Calls) -> Calls:
        is_published = calls.is_named_outside or (level == "failures" and calls.is_in_failure)
        return _only(calls, _PUBLIC_OF_CALLS, name=calls.name if is_published else calls.key)

    named = {}
    for kind in ("tools", "agents", "models"):
        named[kind] = [public(calls) for calls in getattr(turns, kind)]
    return _only(turns, _PUBLIC_OF_TURNS, **named)


def _public_facts(facts: RunFacts) -> RunFacts:
    public = _only(facts, _PUBLIC_OF_FACTS)
    for key, value in facts.settings.items():
        if isinstance(value, int | float | None):
            public.settings[key] = value
        else:
            public.settings[key] = "withheld"  # a setting can hold a whole prompt
    if facts.rubric:
        criteria = [_only(criterion, _PUBLIC_OF_CRITERION) for criterion in facts.rubric.criteria]
        public.rubric = _only(facts.rubric, _PUBLIC_OF_RUBRIC, criteria=criteria)
    if facts.judge:
        public.judge = _only(facts.judge, _PUBLIC_OF_JUDGE)
    return public


def _only(record: S, names: tuple[str, ...], **replaced: object) -> S:
    """A copy with the named fields and the replaced ones; the others take their defaults."""
    kept = {name: getattr(record, name) for name in names}
    return type(record)(**kept, **replaced)


def _public_name(item_id: str) -> str:
    """The id if it is written like a code, and else its hash."""
    return item_id if _CODE.fullmatch(item_id) else hidden_id(item_id)


def public_id(result: Result) -> str:
    """What the result's item is called where text is withheld."""
    if _is_the_input(result.id, result.input):
        return hidden_id(result.id)
    return _public_name(result.id)


def _hide_item_ids(run: Run) -> None:
    """Replace each id that is not a code, or that is its item's input."""
    hidden = {}
    for result in run.results:
        shown = public_id(result)
        if shown != result.id:
            hidden[result.id] = shown
    for result in run.results:
        result.id = hidden.get(result.id, result.id)
    former_ids = {}
    for former, item in run.former_ids.items():
        former_ids[_public_name(former)] = hidden.get(item) or _public_name(item)
    run.former_ids = former_ids
    run.not_run = list(map(_public_name, run.not_run))


def _hide_long_labels(run: Run) -> None:
    """Replace each tag and case type that is too long to be only a name."""
    for result in run.results:
        result.tags = list(map(public_label, result.tags))
        result.case_type = result.case_type and public_label(result.case_type)


def _hide_long_sides(run: Run) -> None:
    """Replace each side's name that may be a prompt. The new one keeps the side's role."""
    preferences = [(result.id, result.preference) for result in run.results if result.preference]
    baseline = baseline_among(preferences, None)

    def public(side: str) -> str:
        if public_label(side) == side:
            return side
        role = "side"
        if baseline:
            role = "baseline" if side == baseline else "candidate"
        return f"{role}-{side_hash(side)}"

    for _, preference in preferences:
        preference.a, preference.b = public(preference.a), public(preference.b)


def _hide_field_names(run: Run, named: Container[str]) -> None:
    """Replace the keys of JSON answers, which may be data, unless the settings name them."""
    hidden = {name: hidden_field(name) for name in run.answer_fields if name not in named}
    if not hidden:
        return
    run.answer_fields = [hidden.get(name, name) for name in run.answer_fields]
    run.scores = {hidden.get(name, name): each for name, each in run.scores.items()}
    for result in run.results:
        result.scores = {hidden.get(name, name): each for name, each in result.scores.items()}


def _hide_prompt(run: Run) -> None:
    """Replace a prompt or a worded setting in a variant's name, and in a run's id made from it."""
    if not run.variant:
        return
    provider, _, prompt = run.variant.partition(_BEFORE_PROMPT)
    before_setting, _, setting = run.variant.partition("=")
    if not run.model and _is_lone_prompt(run.variant, run):
        variant = f"prompt-{text_hash(run.variant)}"
    elif prompt and _is_prompt(prompt, run):
        variant = f"{provider}{_BEFORE_PROMPT}prompt-{text_hash(prompt)}"
    elif setting and not _PLAIN_SETTINGS.fullmatch(setting):
        variant = f"{before_setting}={text_hash(setting)}"
    else:
        return
    private_variant, private_name = run.variant, name_in_id(run)
    run.variant = variant
    if run.id:
        run.id = run.id.replace(private_variant, variant)
    if run.id and run.fingerprint and private_name:
        run.id = run.id.replace(private_name, name_in_id(run))


def note_hidden_ids(digest: RunDigest, ids: set[str], suite: str) -> None:
    """Let reviews find the run by the ids and suite that it had before any was hidden."""
    shown_ids = {digest.id, *digest.other_ids}
    names = dict.fromkeys(ids - shown_ids, digest.id)
    if names or suite != digest.suite:
        for run_id in ids:
            names[with_suite(run_id, suite)] = with_suite(digest.id, digest.suite)
    for hidden, shown in names.items():
        for spelling in (hidden, addresses.run_slug(hidden)):
            digest.shown_names[text_hash(spelling)] = shown


def _is_lone_prompt(name: str, run: Run) -> bool:
    """Whether a variant's whole name is a prompt, as in promptfoo files that name no provider."""
    if run.variant_derived:
        return _is_prompt(name, run)
    return bool(_CUT_OR_TEMPLATE.search(name))


def _is_the_input(item_id: str, test_input: str | None) -> bool:
    if not test_input:
        return False
    line = one_line(test_input)
    name = one_line(item_id)
    return name.startswith(line) and bool(re.fullmatch(_MASKED_ENDING, name[len(line) :]))


def _is_prompt(name: str, run: Run) -> bool:
    if _CUT_OR_TEMPLATE.search(name) or _WORDS_AND_HASH.fullmatch(name):
        return True
    whole_prompt = _REPEAT_NUMBER.sub("", name)
    for result in run.results:
        if result.trace and _is_the_input(whole_prompt, result.trace[0].content):
            return True
    return False
