"""Which column holds each field, by the settings or by its name? The rest are metadata."""

from evalpages.model.errors import Problem, suggestion
from evalpages.parsing import values
from evalpages.parsing.records import NEAR_MISS
from evalpages.readers.source import Source
from evalpages.readers.table import questions, vocabulary
from evalpages.readers.table.infer.draft import LONGEST_NAME, PlanDraft, distinct_texts
from evalpages.readers.table.plan import BY_SETTINGS, NO_COLUMN, chosen_field, stated_choices
from evalpages.readers.table.table import Table
from evalpages.readers.table.vocabulary import field_of, squeezed

# These depend on other columns, and each has a step of its own.
_LATER_FIELDS = ("id", "passed", "score", "group", "run", "reason", "notes")

_TYPO_LIKENESS = 0.8  # stricter than for a mere hint, since a typo stops the build


def follow_settings(draft: PlanDraft, source: Source, suite: str) -> None:
    """Give each field the column that `columns` or `--column` chooses for it."""
    table = draft.table
    for key, wanted in stated_choices(source, suite).items():
        field = chosen_field(key)
        alike = [label for label in table.labels if squeezed(label) == squeezed(wanted)]
        if alike or wanted.lower() == NO_COLUMN:
            draft.plan.stated[field] = key
            draft.give(field, [wanted] if wanted in alike else alike[-1:], BY_SETTINGS)
            continue
        # A choice for a whole folder need not fit every file, but a near miss is a typo.
        hint = suggestion(wanted, table.labels, cutoff=_TYPO_LIKENESS)
        cause = f"has no column {wanted!r} to read as {field}{hint}"
        has_verdict = vocabulary.names_any(table.labels, "passed")
        if hint or source.rule.columns.get(key) == wanted:
            draft.problems.append(Problem(cause))
        elif field == "passed" or (field in ("score", "criteria") and not has_verdict):
            advice = "if this file is graded by another column, name that for it under `sources`"
            draft.problems.append(Problem(f"{cause}; {advice}"))
        else:
            draft.plan.warnings.append(cause)


def suite_column(table: Table, choices: dict[str, str]) -> str | None:
    """The column that names each row's suite. It comes first, since each suite has its plan."""
    chosen = choices.get("suite")
    for label in table.labels:
        fits = squeezed(label) == squeezed(chosen) if chosen else field_of(label) == "suite"
        if not fits or not table.filled(label):
            continue
        if squeezed(label) == squeezed(choices.get("id", "")):
            return None
        names_items = "id" in choices or vocabulary.names_any(table.labels, "id", "input")
        if not names_items and table.count_distinct(label) == len(table.placed) > 1:
            raise questions.no_items(f"has one row for each {label} and no items", label)
        return label
    return None


def take_named_fields(draft: PlanDraft) -> None:
    """Give a column to each field that needs only a fitting name and fitting cells."""
    if "case_type" not in draft.plan.stated and not draft.surest("case_type"):
        kinds = [label for label in draft.unread if _holds_case_types(draft.table, label)]
        draft.give("case_type", kinds, "it holds only case types")
    for field in vocabulary.FIELDS:
        if field not in _LATER_FIELDS and field not in vocabulary.PREFERENCE_FIELDS:
            draft.give(field, draft.surest(field))


def _holds_case_types(table: Table, label: str) -> bool:
    if squeezed(label) not in vocabulary.CASE_TYPE_NAMES:
        return False
    kinds = {values.case_type(text[:LONGEST_NAME]) for text in distinct_texts(table, label)}
    return bool(kinds) and kinds <= vocabulary.CASE_TYPES


def take_reasons(draft: PlanDraft) -> None:
    """Find the columns of the grader's reason and of the notes. A comment may be either."""
    table = draft.table
    reasons = draft.surest("reason")
    if reasons and "score_reasons" not in draft.plan.fields:
        cells = table.filled(reasons[0])
        if all(isinstance(cell, dict) and cell.keys() <= set(table.labels) for cell in cells):
            draft.give("score_reasons", reasons[:1], "it has a text for each score")
            reasons = []
    draft.give("reason", reasons)
    if "reason" not in draft.plan.fields and "reason" not in draft.plan.stated:
        comments = [label for label in draft.surest("notes") if "comment" in squeezed(label)]
        draft.give("reason", comments, "no other column gives one")
    draft.give("notes", draft.surest("notes"))


def keep_the_rest_as_metadata(draft: PlanDraft) -> None:
    """Keep the columns that nothing reads as metadata, and warn of likely misspellings."""
    table = draft.table
    plan = draft.plan
    read = set(plan.criteria)
    for score in plan.scores:
        read.add(score.reason_label or "")
        if not score.may_describe_item:
            read.add(score.label)
    plan.metadata = [label for label in draft.shown_unread if label not in read]
    open_fields = [field for field in vocabulary.RESULT_FIELDS if field not in plan.fields]
    for label in plan.metadata:
        hint = suggestion(values.key_of(label), open_fields, NEAR_MISS)
        if hint and not field_of(label):
            plan.warnings.append(f"{label} is kept as metadata{hint}")
    branch = plan.label("branch")
    if branch and table.count_distinct(branch) > 1 and branch not in table.hidden:
        plan.metadata.append(branch)  # it may describe the items, and then no run keeps it
