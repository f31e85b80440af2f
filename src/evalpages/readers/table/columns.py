"""Which column of a table is read as which field."""

from evalpages.readers.shapes.rows import Table
from evalpages.readers.table import vocabulary

# What a hidden column gives only when it is chosen in the settings.
_TEXT_FIELDS = {
    *("input", "expected", "output", "reason", "notes", "tests", "pass_condition"),
    *("trace", "metadata", "contexts", "score_reasons", "expected_calls", "must_say"),
}


class Columns:
    """A table with the meaning of its columns, which `find_columns` fills in."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.labels: dict[str, str] = {}
        """The column for each field that has one."""
        self.stated: dict[str, str] = {}
        """For each field that the settings decide, the key that they use for it."""
        self.state: str | None = None
        """A column that says whether the attempt ran, beside the one that grades it."""
        self.status: str | None = None
        """A verdict column such as `status`, whose `ok` may only say that the call returned."""
        self.rivals: list[str] = []
        """Columns that could each be the verdict. Each is a named score, so that each is gated."""
        self.worded: list[str] = []
        """Columns such as `label` that grade the answers in words, where nothing else does."""
        self.document: str | None = None
        """An `id` column that names what several items are about, and so is part of their ids."""

    @property
    def unread(self) -> list[str]:
        """The columns that no field has taken."""
        taken = set(self.labels.values())
        return [label for label in self.table.labels if label not in taken]

    @property
    def shown_unread(self) -> list[str]:
        """The unread columns that are not hidden."""
        return [label for label in self.unread if label not in self.table.hidden]

    def has_any(self, *fields: str) -> bool:
        """Whether at least one of the fields has a column."""
        return not self.labels.keys().isdisjoint(fields)

    def is_turned_off(self, field: str) -> bool:
        """Whether the settings choose `none` for the field."""
        return field in self.stated and field not in self.labels

    def candidates(self, field: str) -> dict[str, int]:
        """The unread columns whose names mean the field, with their ranks, the surest first."""
        ranks = {}
        labels = self.shown_unread if field in _TEXT_FIELDS else self.unread
        for label in labels:
            meaning = vocabulary.meaning(label)
            if meaning and meaning.field == field:
                ranks[label] = meaning.rank
        return dict(sorted(ranks.items(), key=lambda pair: pair[1]))
