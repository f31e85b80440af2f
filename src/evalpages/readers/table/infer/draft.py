"""A plan in the making, and the checks of a column's cells that several steps share."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from evalpages.model.errors import Problem
from evalpages.model.settings import SuiteSettings
from evalpages.parsing import values
from evalpages.readers.data_frames import unpacked
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.plan import BY_NAME, Choice, Plan, how_to_choose
from evalpages.readers.table.score_names import is_bad_thing, kind_of
from evalpages.readers.table.table import Table, number_in
from evalpages.readers.table.vocabulary import (
    BY_ENDING,
    OWN_NAME,
    RUN_FIELDS,
    field_of,
    meaning,
    squeezed,
)

# What a hidden column gives only when it is chosen in the settings.
_TEXT_FIELDS = {
    *("input", "expected", "output", "reason", "notes", "tests", "pass_condition"),
    *("trace", "metadata", "contexts", "score_reasons", "expected_calls", "must_say"),
}
# A wrong guess at one of these gives a wrong number, so the user settles a tie.
_NEVER_GUESSED = ("id", "cost_usd", "latency_s")
_LONGEST_DURATION = 1e8  # a larger number in a column named `time` is a moment
LONGEST_NAME = 40  # a longer text is an answer or a reason, and names no variant or case type
FEWEST_IN_A_PATTERN = 3  # two may be chance: grades of 1 and 2, or a retry


class PlanDraft:
    """A plan in the making, with the table that it is for.

    Each step looks at the columns that earlier steps left `unread`, and calls `give` to hand one to
    a field. `surest` finds the best candidates for a field by their names.
    """

    def __init__(self, table: Table, settings: SuiteSettings) -> None:
        self.table = table
        self.settings = settings
        self.plan = Plan()
        self.problems: list[Problem] = []
        self.worded_grades: list[str] = []
        """Columns such as `label` that grade in words, where nothing else does."""
        self.descriptive: list[str] | None = None
        """Where labels grade the rows: the columns that only describe the items."""

    @property
    def unread(self) -> list[str]:
        """The columns that no field has."""
        return self.plan.unread(self.table.labels)

    @property
    def shown_unread(self) -> list[str]:
        """The columns that no field has, and that are not hidden."""
        return [label for label in self.unread if label not in self.table.hidden]

    def ranks(self, field: str) -> dict[str, int]:
        """The unread columns whose names mean the field, with their ranks, the surest first."""
        ranks = {}
        labels = self.shown_unread if field in _TEXT_FIELDS else self.unread
        for label in labels:
            found = meaning(label)
            if found and found.field == field:
                ranks[label] = found.rank
        return dict(sorted(ranks.items(), key=lambda pair: pair[1]))

    def surest(self, field: str) -> list[str]:
        """Of the columns whose names and cells fit an open field, those of the best rank."""
        if field in self.plan.stated or field in self.plan.fields:
            return []
        by_rank = defaultdict(list)
        for label, rank in self.ranks(field).items():
            if _cells_fit(self.table, field, label, rank):
                by_rank[rank].append(label)
        return by_rank[min(by_rank)] if by_rank else []

    def give(self, field: str, candidates: Sequence[str], basis: str = BY_NAME) -> None:
        """Give a field to the first of the candidates, if there is one. The rest are its rivals."""
        if not candidates:
            return
        first, *rivals = candidates
        if rivals and field in _NEVER_GUESSED:
            choice = how_to_choose(field, rivals[-1])
            listed = " or ".join(candidates)
            self.problems.append(Problem(f"{field} could be {listed}; choose with {choice}"))
        self.plan.fields[field] = Choice(first, basis, tuple(rivals))


def _cells_fit(table: Table, field: str, label: str, rank: int) -> bool:
    """Whether a column with a field's name also has its kind of content."""
    cells = table.filled(label)
    if not cells and field in ("input", "expected", "output"):
        cells = list(filter(None, table.texts(label)))  # `None` and `-` can be answers
    if not cells or not has_our_shape(table, field, label):
        return False
    if rank == OWN_NAME:
        return True
    if field == "latency_s" and squeezed(label) == "time":
        return all(map(_is_duration, cells))
    if field == "trace":
        return all(isinstance(cell, list) for cell in cells)
    if field == "tags" or field in RUN_FIELDS:
        return not any(isinstance(cell, dict) for cell in cells)
    if field == "human_passed":
        return all(map(find_verdict, cells))
    return field != "score" or not is_bad_thing(label)


def has_our_shape(table: Table, field: str, label: str) -> bool:
    """Whether a column with our name for a field holds what that field does."""
    if field in ("score", "passed", "cost_usd", "latency_s", "id"):
        return {dict, list}.isdisjoint(map(type, table.cells(label)))
    if field == "steps":
        return dict not in map(type, table.cells(label))
    if field == "criteria":
        return all(_is_points_by_name(unpacked(cell)) for cell in table.filled(label))
    if field == "trace":
        return all(_is_turns(unpacked(cell)) for cell in table.filled(label))
    if field in ("scores", "score_reasons"):
        return all(isinstance(unpacked(cell), dict) for cell in table.filled(label))
    return field != "contexts" or not table.content(label).is_all_numbers


def _is_points_by_name(cell: object) -> bool:
    if not isinstance(cell, dict):
        return False
    return all(values.is_blank(each) or number_in(each) is not None for each in cell.values())


def _is_turns(cell: object) -> bool:
    turns = cell if isinstance(cell, list) else [cell]
    return all(turn is None or isinstance(turn, dict) for turn in turns)


def _is_duration(cell: object) -> bool:
    if isinstance(cell, str):
        cell = cell.replace(",", "")
    try:
        return values.seconds(cell) < _LONGEST_DURATION
    except ValueError:
        return False


def is_score_column(table: Table, label: str) -> bool:
    """Whether a column is surely a score, by its name and its cells."""
    return kind_of(label) == "quality" and table.content(label).is_mostly_grades


def is_graded_yes_or_no(table: Table, label: str) -> bool:
    if is_bad_thing(label) or field_of(label):
        return False
    return is_score_column(table, label) and table.content(label).is_binary


def is_named_by_ending(label: str) -> bool:
    """Whether only its ending makes it a verdict or a score, as with `format_ok`."""
    found = meaning(label)
    return found is not None and found.rank == BY_ENDING


def item_names(draft: PlanDraft) -> list[str]:
    label = draft.plan.label("id") or draft.plan.label("input")
    if label:
        return draft.table.texts(label)
    return list(map(str, range(len(draft.table.placed))))


def distinct_texts(table: Table, label: str) -> set[str]:
    return set(table.texts(label)) - {""}


def count_distinct_rows(*columns: Sequence[Hashable]) -> int:
    """How many different rows some columns make."""
    return len(set(zip(*columns, strict=True)))


def determines(table: Table, label: str, other: str) -> bool:
    """Whether rows with the same value under `label` always share the one under `other`."""
    return count_distinct_rows(table.texts(label), table.texts(other)) == table.count_distinct(
        label
    )
