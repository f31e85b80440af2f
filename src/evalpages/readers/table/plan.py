"""The columns that a user has named, under `columns` in the settings or with `--column`."""

from evalpages.model.errors import EvalpagesError, suggestion
from evalpages.readers.interface import Source
from evalpages.readers.table import vocabulary

NO_COLUMN = "none"
"""In place of a column's name, this turns the field off."""


def stated_choices(source: Source, suite: str) -> dict[str, str]:
    """The label chosen under each key. A key names a field, and may carry a unit: `latency_ms`."""
    widest_first = (
        source.suite_settings(suite).columns,
        source.rule.columns,
        source.settings.column_flags,
    )
    by_field = {}
    for choices in widest_first:
        for key, label in choices.items():
            by_field[chosen_field(key)] = (key, label)
    return dict(by_field.values())


def chosen_labels(source: Source) -> list[str]:
    """Every label chosen for any suite, for use before the file's own suite is known."""
    site = source.settings.site
    labels = list(site.columns.values())
    for suite in site.suites.values():
        labels += suite.columns.values()
    labels += source.rule.columns.values()
    labels += source.settings.column_flags.values()
    return labels


def chosen_field(key: str) -> str:
    """The field that a choice's key names. Raises EvalpagesError when it names none."""
    field = vocabulary.field_of(key)
    if field is None:
        hint = suggestion(key, vocabulary.FIELDS)
        if not hint:
            hint = f"; use one of {', '.join(vocabulary.FIELDS)}"
        raise EvalpagesError(f"`columns` or `--column` names the unknown field {key!r}{hint}")
    return field


def how_to_choose(field: str, example: str = "NAME") -> str:
    """The end of a message: the setting and the flag that settle a field's column."""
    return f"`columns: {{{field}: {example}}}` in the settings, or `--column {field}={example}`"
