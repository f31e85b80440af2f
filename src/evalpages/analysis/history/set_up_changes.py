"""Which of the model, the prompt, the settings, the judge and the dataset changed."""

from itertools import pairwise

from msgspec import Struct

from evalpages.analysis.compare.causes import changed_grading
from evalpages.analysis.compare.comparison import Comparison
from evalpages.analysis.history.line import Entry
from evalpages.analysis.history.suite import Suite

OF_THE_SYSTEM = ("model", "prompt", "settings")


class SetUpChange(Struct):
    """A run that was not set up as the one before it."""

    entry: Entry
    parts: list[str]


def changed_parts(comparison: Comparison) -> list[str]:
    """The parts of the set-up that both runs record, and that differ.

    Items that came or went are no edit, and are not looked at.
    """
    before, after = comparison.base.facts, comparison.head.facts
    has_prompt_setting = any(map(_is_prompt, _differing_settings(comparison)))
    has_changed = {
        "model": _differ(before.model, after.model),
        "prompt": has_prompt_setting or _has_another_prompt(comparison),
        "settings": bool(changed_settings(comparison)),
        "judge": bool(changed_grading(comparison.base, comparison.head)),
        "dataset": _differ(before.dataset, after.dataset) or bool(comparison.edited),
    }
    return [part for part, is_changed in has_changed.items() if is_changed]


def changed_settings(comparison: Comparison) -> list[str]:
    """The names of the settings that differ, but for those that hold a prompt."""
    names = [name for name in _differing_settings(comparison) if not _is_prompt(name)]
    if _differ(comparison.base.facts.step_limit, comparison.head.facts.step_limit):
        names.append("step limit")
    return names


def _differing_settings(comparison: Comparison) -> list[str]:
    before, after = comparison.base.facts.settings, comparison.head.facts.settings
    if not (before and after):
        return []
    return [name for name in before | after if before.get(name) != after.get(name)]


def _is_prompt(setting: str) -> bool:
    return "prompt" in setting.casefold()


def set_up_changes(suite: Suite) -> list[SetUpChange]:
    """The full runs that were set up otherwise than the one before, in any line of the suite."""
    found = {}
    for line in suite.lines:
        entries = [line.predecessor] if line.predecessor else []
        for entry in line.entries:
            if entry.run.is_ordered and not entry.coverage.is_partial:
                entries.append(entry)
        for earlier, entry in pairwise(entries):
            parts = changed_parts(entry.compared_with(earlier))
            has_other_items = entry.run.ids != earlier.run.ids
            if has_other_items and not entry.coverage.is_sampled and "dataset" not in parts:
                parts.append("dataset")
            if parts:
                found[entry] = SetUpChange(entry, parts)
    return [found[entry] for entry in suite.entries if entry in found]


def _has_another_prompt(comparison: Comparison) -> bool:
    base, head = comparison.base, comparison.head
    if comparison.has_other_template:
        return True
    if base.turns and head.turns and _differ(base.turns.system_prompt, head.turns.system_prompt):
        return True
    # A variant that we named is made of a model and a prompt.
    is_same_model = head.facts.model is not None and base.facts.model == head.facts.model
    are_derived = base.facts.variant_derived and head.facts.variant_derived
    is_set_alike = base.facts.settings == head.facts.settings
    is_renamed = base.facts.variant != head.facts.variant
    return is_same_model and are_derived and is_set_alike and is_renamed


def _differ(before: object, after: object) -> bool:
    return bool(before and after and before != after)
