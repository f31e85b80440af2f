"""A plan: every choice that is needed to read one table, each with its basis.

`infer` makes it and `apply` follows it. The `columns` setting is a part of one, stated by the user.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from evalpages.model.errors import EvalpagesError, suggestion
from evalpages.model.run import Winner
from evalpages.readers.source import Source
from evalpages.readers.table import vocabulary

NO_COLUMN = "none"
"""In place of a column's name, this turns the field off."""
BY_SETTINGS = "by the settings"
BY_NAME = "by its name"


class Choice(NamedTuple):
    """A column that has a role, why it has, and the columns that could have had it."""

    label: str
    basis: str
    rivals: tuple[str, ...] = ()


class NamedScore(NamedTuple):
    """A column that is read as one of each result's `scores`."""

    label: str
    name: str
    basis: str
    better: str | None
    """What the table itself shows. None leaves it to the settings and the name."""
    reason_label: str | None
    in_points: bool
    """`8/10` is 8, and not 0.8."""
    may_describe_item: bool
    """It may be no grade, so it is metadata too, and a gap or a word in it is no fault."""

    @property
    def is_graded(self) -> bool:
        """Whether it says something of quality."""
        return self.better != "neither"


class LabelPair(NamedTuple):
    """A column of true labels, and one that predicts them."""

    truth: str
    prediction: str
    basis: str = "both hold the same few labels"


class IdPart(NamedTuple):
    """A column that tells apart the items that share an id."""

    label: str
    ids: frozenset[str] | None
    """The ids that it is added to. None is all of them."""


@dataclass
class PreferenceColumns:
    """How to read a table whose rows say which of two answers won."""

    codes: dict[str, Winner]
    """What the settings say that its cells mean."""
    judges: list[str] = field(default_factory=list)
    """The columns that name a winner. Each gives a judgment."""
    marks: dict[str, Winner] = field(default_factory=dict)
    """In place of those, a column for each result, with a 1 where it holds."""
    names: tuple[str, str] = ("A", "B")
    """Of the sides, where no columns name them."""
    is_numbered: bool = False
    """The answers' columns are numbered 1 and 2, so a winner may be too."""
    is_unordered: bool = False
    """Only the winners name the sides, so neither comes first."""


@dataclass
class Plan:
    """Every choice that is needed to read one suite's table.

    `fields` gives the column for each field, such as `id` or `passed`. The other attributes hold
    what one column cannot say: how rows are graded, what tells items and runs apart, and the units.
    `infer` fills a plan in, `apply` follows it without guessing, and `explaining` puts it in words
    for `validate`.
    """

    fields: dict[str, Choice] = field(default_factory=dict)
    """The column for each field that has one."""
    stated: dict[str, str] = field(default_factory=dict)
    """For each field that the settings decide, the key that they use for it."""
    metadata: list[str] = field(default_factory=list)
    """The columns that are kept as they are."""
    warnings: list[str] = field(default_factory=list)

    # Grades
    words: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each column that grades in words of its own, the outcome that each word means."""
    status: str | None = None
    """The verdict column, if its `ok` may only say that the call returned."""
    status_says_fail: bool = False
    state: str | None = None
    """A column that says whether the attempt ran, beside the one that grades it."""
    grader_errors: list[str] = field(default_factory=list)
    errors_have_no_verdict: bool = False
    """A `false` beside an error and no answer only fills the cell."""
    rival_verdicts: list[str] = field(default_factory=list)
    """Columns that could each be the verdict. Each is a named score, so that each is gated."""
    criteria: dict[str, str] = field(default_factory=dict)
    """For each column that holds a criterion's points, the criterion's name."""
    total: str | None = None
    """The column in which a row's criteria are added up."""
    compares_fields: bool = False
    """The golden answers are JSON objects, so the answers are graded field by field."""
    scores: list[NamedScore] = field(default_factory=list)
    score_better: str | None = None
    """The direction of the `score` field, where the table itself shows it."""
    score_in_points: bool = False
    is_lowest_rating: bool = False
    """Every `score` is 1, on a scale where that is the worst and not full marks."""
    classes: LabelPair | None = None
    """The columns of `expected` and `output`, where these hold classes."""
    are_named_as_classes: bool = False
    """Their names alone say that they hold classes, so a few rows are enough."""
    spellings: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a column that predicts in words what is given in numbers, or the reverse: each label."""
    compares_classes: bool = False
    """Nothing else gives a verdict, so an item passes when the two are equal."""
    label_scores: dict[str, LabelPair] = field(default_factory=dict)
    """Where there are several pairs, each is a score of 0 or 1 with this name."""

    preferences: PreferenceColumns | None = None

    # Items
    category: IdPart | None = None
    question: IdPart | None = None
    repeats_are_items: bool = False
    """Rows with one input are separate items, told apart by their order."""

    # Runs
    attempts: Choice | None = None
    """A column that is called `run`, and numbers the attempts."""
    run_parts: list[Choice] = field(default_factory=list)
    """With no run column, those whose values together name a run."""
    date_format: str = "%Y-%m-%d"
    """How a date is written in a run's name, which says how finely it tells runs apart."""
    dates: dict[str, datetime] = field(default_factory=dict)
    """The moment that each text in the date column stands for."""
    variant_parts: list[Choice] = field(default_factory=list)
    """Settings such as `temperature`, whose values are added to the variant's name."""

    # Units
    latency_unit: str | None = None
    fields_in_cents: list[str] = field(default_factory=list)
    is_cost_estimated: bool = False
    decimal_mark: str | None = None

    def label(self, name: str) -> str:
        """The column of a field, or an empty text."""
        return self.fields[name].label if name in self.fields else ""

    def labels(self, *names: str) -> list[str]:
        """The columns of those of the fields that have one."""
        return [self.fields[name].label for name in names if name in self.fields]

    def unread(self, labels: list[str]) -> list[str]:
        """The columns among `labels` that no field has."""
        taken = self.labels(*self.fields)
        if self.preferences:
            taken += [*self.preferences.judges, *self.preferences.marks]
        return [label for label in labels if label not in taken]

    def is_turned_off(self, name: str) -> bool:
        """Whether the settings choose `none` for a field."""
        return name in self.stated and name not in self.fields


def stated_choices(source: Source, suite: str) -> dict[str, str]:
    """The label chosen under each key. A key names a field, and may carry a unit: `latency_ms`."""
    widest_first = (
        source.suite_settings(suite).columns,
        source.rule.columns,
        source.settings.column_flags,
    )
    by_name = {}
    for choices in widest_first:
        for key, label in choices.items():
            by_name[chosen_field(key)] = (key, label)
    return dict(by_name.values())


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
    name = vocabulary.field_of(key)
    if name is None:
        hint = suggestion(key, vocabulary.FIELDS)
        if not hint:
            hint = f"; use one of {', '.join(vocabulary.FIELDS)}"
        raise EvalpagesError(f"`columns` or `--column` names the unknown field {key!r}{hint}")
    return name


def how_to_choose(name: str, example: str = "NAME") -> str:
    """The end of a message: the setting and the flag that settle a field's column."""
    return f"`columns: {{{name}: {example}}}` in the settings, or `--column {name}={example}`"
