"""Names that were made from a run's text, replaced when that text is withheld.

They are known by their form and not by a mark from the reader, since a stored run has only the
names. An item is renamed whether it passed or not, so that it has one id in every run.
"""

import re

from evalpages.model import addresses
from evalpages.model.digest import RunDigest
from evalpages.model.hidden_ids import hidden_id, text_hash
from evalpages.model.id_parts import name_in_id, with_suite
from evalpages.model.run import Result, Run
from evalpages.parsing.values import one_line

# The forms are those of `readers.item_ids`. Masking adds six digits to a name that it changes.
_MASKED_ENDING = r"(?: [0-9a-f]{6})?"
_WORDS_AND_HASH = re.compile(rf".* (?:[0-9a-f]{{10}}|[0-9a-f]{{8}})\]?{_MASKED_ENDING}", re.DOTALL)
# A test whose parameter is a text, and no identifier. pytest escapes all that is not ASCII.
_TEST_WITH_TEXT = re.compile(rf"[^\[]*[^\s\[]\[.*(?:[\s@\\]|[^ -~]).*\]{_MASKED_ENDING}", re.DOTALL)
_CUT_OR_TEMPLATE = re.compile(r"…|\{[{%]")
_BEFORE_PROMPT = " / "
_REPEAT_NUMBER = re.compile(r" \(\d+\)\Z")


def _is_made_from_text(item_id: str) -> bool:
    """Whether the id's form alone shows that it holds words of the item's text."""
    return bool(_WORDS_AND_HASH.fullmatch(item_id) or _TEST_WITH_TEXT.fullmatch(item_id))


def public_id(result: Result) -> str:
    """What the result's item is called where text is withheld."""
    return hidden_id(result.id) if _has_telling_id(result) else result.id


def _has_telling_id(result: Result) -> bool:
    return _is_made_from_text(result.id) or _is_the_input(result.id, result.input)


def hide_item_ids(run: Run) -> None:
    """Replace each id that repeats its item's input."""
    telling_ids = set(filter(_is_made_from_text, run.not_run))
    for result in run.results:
        if _has_telling_id(result):
            telling_ids.add(result.id)
    for result in run.results:
        if result.id in telling_ids:
            result.id = hidden_id(result.id)
    former_ids = {}
    for former, item in run.former_ids.items():
        key = hidden_id(former) if _is_made_from_text(former) else former
        former_ids[key] = hidden_id(item) if item in telling_ids else item
    run.former_ids = former_ids
    run.not_run = [hidden_id(item) if item in telling_ids else item for item in run.not_run]


def hide_prompt(run: Run) -> None:
    """Replace a prompt's first words in a variant's name, and in a run's id made from that."""
    if not run.variant:
        return
    provider, _, prompt = run.variant.partition(_BEFORE_PROMPT)
    if not run.model and _is_lone_prompt(run.variant, run):
        variant = f"prompt-{text_hash(run.variant)}"
    elif prompt and _is_prompt(prompt, run):
        variant = f"{provider}{_BEFORE_PROMPT}prompt-{text_hash(prompt)}"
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
