"""Names that may hold a run's text, replaced when that text is withheld.

Any column can become an id, and a stored run no longer says which did, so an id is published only
if it has the form of a code. An item is renamed whether it passed or not, so that it has one id in
every run.
"""

import re
from collections.abc import Container

from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.preferences import baseline_among, side_hash
from evalpages.model.run import Result, Run
from evalpages.model.run_names import name_in_id, with_suite
from evalpages.model.withheld import hidden_field, hidden_id, public_label, text_hash
from evalpages.parsing.values import one_line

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


def public_name(item_id: str) -> str:
    """The id if it is written like a code, and else its hash."""
    return item_id if _CODE.fullmatch(item_id) else hidden_id(item_id)


def public_id(result: Result) -> str:
    """What the result's item is called where text is withheld."""
    if _is_the_input(result.id, result.input):
        return hidden_id(result.id)
    return public_name(result.id)


def hide_item_ids(run: Run) -> None:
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
        former_ids[public_name(former)] = hidden.get(item) or public_name(item)
    run.former_ids = former_ids
    run.not_run = list(map(public_name, run.not_run))


def hide_long_labels(run: Run) -> None:
    """Replace each tag and case type that is too long to be only a name."""
    for result in run.results:
        result.tags = list(map(public_label, result.tags))
        result.case_type = result.case_type and public_label(result.case_type)


def hide_long_sides(run: Run) -> None:
    """Replace each side's name that may be a prompt. The new one keeps the side's role."""
    preferences = [(result.id, result.preference) for result in run.results if result.preference]
    baseline = baseline_among(preferences, None)

    def public(side: str) -> str:
        if public_label(side) == side:
            return side
        role = "baseline" if side == baseline else "candidate"
        return f"{role if baseline else 'side'}-{side_hash(side)}"

    for _, preference in preferences:
        preference.a, preference.b = public(preference.a), public(preference.b)


def hide_field_names(run: Run, named: Container[str]) -> None:
    """Replace the keys of JSON answers, which may be data, unless the settings name them."""
    hidden = {name: hidden_field(name) for name in run.answer_fields if name not in named}
    if not hidden:
        return
    run.answer_fields = [hidden.get(name, name) for name in run.answer_fields]
    run.scores = {hidden.get(name, name): each for name, each in run.scores.items()}
    for result in run.results:
        result.scores = {hidden.get(name, name): each for name, each in result.scores.items()}


def hide_prompt(run: Run) -> None:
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
    telling_variant, telling_name = run.variant, name_in_id(run)
    run.variant = variant
    if run.id:
        run.id = run.id.replace(telling_variant, variant)
    if run.id and run.fingerprint and telling_name:
        run.id = run.id.replace(telling_name, name_in_id(run))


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
    """Early promptfoo files name no provider, so the prompt is all of a variant's name."""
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
