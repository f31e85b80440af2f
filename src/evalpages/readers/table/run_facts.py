"""What a home-made file says about the whole run, in the keys beside its rows."""

from typing import Any

from evalpages.model.notices import Notice
from evalpages.model.run import RunFacts
from evalpages.parsing import values
from evalpages.parsing.scores import is_score_settings
from evalpages.readers.fields import Row, branch_name
from evalpages.readers.source import is_generic
from evalpages.readers.table import vocabulary

# In a run file these say how to read it. In a table they are its author's, and so metadata.
_RESERVED_KEYS = {
    "format",
    "results",
    "typed_notices",
    "graded_on_reading",
    "variant_derived",
    "latency_unit_unknown",
    "scores_are_points",
    "status_column",
    "truth_column",
}
_OWN_KEYS = set(RunFacts.__struct_fields__) - _RESERVED_KEYS
# Names that mean a fact only at the top of a file. Those of columns count there too.
_OTHER_KEYS = {
    "report_title": "title",
    "name": "suite",
    "suite_name": "suite",
    "eval": "suite",
    "eval_name": "suite",
    "config": "settings",
    "params": "settings",
}
# The facts that are not single values.
_MAPPINGS = {"settings", "rubric", "judge", "metadata"}
_LISTS = {"notices", "not_run"}


def fact_named(label: object) -> str | None:
    """The run's key that a top-level key of the file stands for."""
    key = values.key_of(str(label))
    if key in _OWN_KEYS:
        return key
    field = _OTHER_KEYS.get(key) or vocabulary.field_of(label)
    if field == "run":
        return "title"
    # Something like `test_id` names an item, and never the run.
    if field in _OWN_KEYS and field != "id":
        return field
    return None


def run_facts(stated: Row) -> Row:
    """A run's facts, from the keys beside its rows.

    Keys that are not ours, or that hold something else than ours would, stay as metadata.
    """
    facts: Row = {}
    metadata: Row = {}
    # Our own names go first, so that `suite` wins over `name`.
    for label in sorted(stated, key=_is_own_key, reverse=True):
        key = fact_named(label)
        value = stated[label]
        if key == "judge" and isinstance(value, str):
            value = {"model": value}
        if key == "branch" and isinstance(value, str):
            value = branch_name(value)
        if key is None and values.key_of(str(label)) not in _RESERVED_KEYS:
            facts[label] = value  # kept as metadata, with a warning if it is a near miss
        elif key and key not in facts and _fits(key, label, value):
            facts[key] = value
        else:
            metadata[label] = value
    facts["metadata"] = metadata | facts.get("metadata", {})
    return facts


def _is_own_key(label: object) -> bool:
    return values.key_of(str(label)) in _OWN_KEYS


def _fits(key: str, label: object, value: Any) -> bool:
    if key == "scores":
        return is_score_settings(value)
    if key == "rubric":
        return isinstance(value, dict) and "criteria" in values.with_plain_keys(value)
    if key in _MAPPINGS:
        return isinstance(value, dict)
    if isinstance(value, dict | list):
        return key in _LISTS
    if key == "suite" and not _is_own_key(label):
        return not is_generic(str(value))  # `name: results` names no suite
    return True


def add_notice(run: Row, notice: Notice | None) -> None:
    """Put a notice, if there is one, after those that the file gives."""
    if notice is None:
        return
    notices = run.get("notices") or []
    if not isinstance(notices, list):
        notices = [notices]
    run["notices"] = [*notices, notice]
