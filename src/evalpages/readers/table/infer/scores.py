"""Which columns are criteria or named scores, and does anything grade the rows at all?"""

import re
from typing import NamedTuple

from evalpages.model.run import Rubric, ScoreSettings
from evalpages.model.scores import LONE_SCORE
from evalpages.parsing import values
from evalpages.readers.json_fields import are_mostly_objects
from evalpages.readers.table import questions, vocabulary
from evalpages.readers.table.infer.draft import (
    FEWEST_IN_A_PATTERN,
    PlanDraft,
    distinct_texts,
    is_named_by_ending,
    is_score_column,
)
from evalpages.readers.table.infer.verdict import columns_of_few_words
from evalpages.readers.table.plan import BY_NAME, BY_SETTINGS, NamedScore, Plan
from evalpages.readers.table.score_names import is_attack_success, is_total, kind_of
from evalpages.readers.table.table import Table, number_in
from evalpages.readers.table.vocabulary import LOOSE_NAME, field_of, meaning, squeezed

_LARGEST_GRADE = 10  # under a name that we do not know, a larger number is a size or a count

_CONTAINER = re.compile(r"(?i)^(scores|metrics|evaluations?)\.|(?<=\w)\.(score|value)$")


class _SortedColumns(NamedTuple):
    """The columns that become named scores."""

    graded: dict[str, str]
    """Those that say something of quality, each with the basis for thinking so."""
    unsure: list[str]
    """Those of them that only their numbers suggest."""
    shown: list[str]
    """Those that are shown, and not gated."""


def take_criteria(draft: PlanDraft, rubric: Rubric | None) -> None:
    """Find the columns named after the rubric's criteria, or `criteria.<name>`, and their total."""
    plan = draft.plan
    names = {squeezed(each.name): each.name for each in (rubric.criteria if rubric else ())}
    for label in draft.unread:
        name = re.sub(r"(?i)^criteria\.", "", label)
        key = squeezed(name).removesuffix("points")
        if key in names or name != label:
            plan.criteria[label] = names.get(key, name)
    if not plan.criteria and "criteria" not in plan.fields:
        return
    plan.score_in_points = True
    totals = draft.table.labels_like(vocabulary.CRITERIA_TOTAL)
    # Without a rubric, a plain score may weigh the criteria in any way.
    if rubric and squeezed(plan.label("score")) in ("score", "points"):
        totals.append(plan.label("score"))
    plan.total = totals[0] if totals else None


def take_named_scores(draft: PlanDraft) -> None:
    """Choose which of the columns left are named scores, and which numbers are only shown."""
    table = draft.table
    plan = draft.plan
    if plan.preferences:
        return
    lone = plan.label("score")
    _take_scale_of_lone_score(draft)
    taken = [*plan.criteria, plan.total, *plan.grader_errors]
    for pair in plan.label_scores.values():
        taken += [pair.truth, pair.prediction]
    free = [label for label in draft.shown_unread if label not in taken]
    graded, unsure, shown = _sort_columns(draft, free, taken)
    reasons = {squeezed(label): label for label in free}
    for label in [*graded, *shown]:
        name = _score_name(table, label)
        score = NamedScore(
            label,
            name,
            basis=graded.get(label, "nothing marks it as a score"),
            better=_direction(draft, label, name) if label in graded else "neither",
            reason_label=_reason_label(label, reasons),
            in_points=plan.score_in_points if label == lone else _is_in_points(draft, label, name),
            may_describe_item=label in shown or label in unsure,
        )
        plan.scores.append(score)


def _take_scale_of_lone_score(draft: PlanDraft) -> None:
    table = draft.table
    plan = draft.plan
    lone = plan.label("score")
    if _is_in_points(draft, lone, LONE_SCORE) or (draft.settings.pass_score or 0) > 1:
        plan.score_in_points = True
    if squeezed(lone).endswith(("rating", "stars")):
        is_bare = not any("/" in text or "%" in text for text in distinct_texts(table, lone))
        plan.is_lowest_rating = is_bare and set(map(number_in, table.filled(lone))) == {1}


def _sort_columns(draft: PlanDraft, free: list[str], taken: list[str | None]) -> _SortedColumns:
    """Sort the `free` columns into scores and numbers to show. `taken` have another role."""
    table = draft.table
    plan = draft.plan
    lone = plan.label("score")
    has_verdict = bool(plan.labels("passed", "criteria") or plan.criteria or plan.rival_verdicts)
    has_verdict = has_verdict or plan.compares_classes or bool(plan.label_scores)
    graded = {}
    unsure = []
    flags = []
    shown = []
    for label in table.labels:
        if label in plan.rival_verdicts:
            graded[label] = "it could be the verdict"
        elif label == lone and is_named_by_ending(lone) and lone not in taken:
            graded[label] = BY_NAME  # `judge_score` keeps its own name as well
        elif label not in free:
            continue
        elif _score_name(table, label) in draft.settings.scores:
            graded[label] = BY_SETTINGS
        elif label in (draft.descriptive or ()) or not _may_be_a_score(draft, label):
            continue
        elif is_score_column(table, label):
            graded[label] = BY_NAME
        elif kind_of(label) == "unknown" and table.content(label).is_all_words:
            flags.append(label)
        elif _looks_like_grades(table, label) and not has_verdict:
            graded[label] = "small numbers, and there is no verdict"
        elif table.content(label).is_all_numbers and _is_worth_showing(label):
            if _looks_like_grades(table, label) and table.content(label).has_fractions:
                graded[label] = "small fractions, as scores are"
                unsure.append(label)
            else:
                shown.append(label)
    if graded or has_verdict or lone:
        # Beside a grade, a true or false that we do not know may only describe the item.
        shown += filter(_is_worth_showing, flags)
    else:
        graded = dict.fromkeys(flags, "true or false, and nothing else grades")

    return _SortedColumns(graded, unsure, shown)


def _may_be_a_score(draft: PlanDraft, label: str) -> bool:
    """False for a column that numbers the rows, describes them, or repeats another field."""
    table = draft.table
    if kind_of(label) == "label" or _numbers_the_rows(table, label):
        return False
    if values.key_of(label) == "precision":
        # 1 or 2 for a few of the items says how their answers are rounded.
        content = table.content(label)
        is_digits = not content.has_fractions and 1 < content.largest <= _LARGEST_GRADE
        return not is_digits or 2 * len(table.filled(label)) >= len(table.placed)
    if field_of(label) in (None, "winner") or is_named_by_ending(label):
        return True
    # A second `status` says again what the first does, unless it is a count or a grade out of 10.
    if field_of(label) == "passed":
        return table.content(label).largest > 1
    return field_of(label) == "score" and not draft.plan.is_turned_off("score")


def _numbers_the_rows(table: Table, label: str) -> bool:
    """Whether a first column counts 1, 2, 3 in any order, under a name such as `Nr` or `S/N`."""
    count = len(table.placed)
    if label != table.labels[0] or kind_of(label) == "quality" or count < FEWEST_IN_A_PATTERN:
        return False
    return set(table.texts(label)) == set(map(str, range(1, count + 1)))


def _looks_like_grades(table: Table, label: str) -> bool:
    """Whether a column of unknown meaning holds small numbers.

    Some text may stand among them, which must be reported and not lose the whole column.
    """
    content = table.content(label)
    if kind_of(label) != "unknown" or not _is_worth_showing(label):
        return False
    return content.numbers > content.words + content.others and content.largest <= _LARGEST_GRADE


def _is_worth_showing(label: str) -> bool:
    """Whether a column is not nested. Nested numbers of no known meaning are mostly settings."""
    return "." not in _CONTAINER.sub("", label)


def _score_name(table: Table, label: str) -> str:
    short = _CONTAINER.sub("", label)
    return values.one_line(label if short in table.labels else short)


def _direction(draft: PlanDraft, label: str, name: str) -> str | None:
    """Which way is better, where the table shows it. A name means the same in every format."""
    is_verdict = label in draft.plan.rival_verdicts and field_of(label) == "passed"
    if is_verdict or draft.table.content(label).says_pass_or_fail:
        return "higher"
    return "lower" if is_attack_success(name) else None


def _reason_label(label: str, free: dict[str, str]) -> str | None:
    """The column that gives a score's reason, as `tone_reason` does for `tone_score`."""
    name = squeezed(label)
    for stem in (name, re.sub("(score|value|rating)$", "", name)):
        for ending in vocabulary.REASON_ENDINGS:
            if stem and stem + ending in free:
                return free[stem + ending]
    return None


def _is_in_points(draft: PlanDraft, label: str, name: str) -> bool:
    """Whether `9/10` is 9, as it is on a stated scale or beside a plain `7`."""
    if (draft.settings.scores.get(name, ScoreSettings()).max or 0) > 1:
        return True
    if not label or draft.table.content(label).largest <= 1:
        return False
    plain = [
        text for text in distinct_texts(draft.table, label) if text.replace(".", "", 1).isdecimal()
    ]
    return any(float(text) > 1 for text in plain)


def take_json_answers(draft: PlanDraft) -> None:
    """Grade the answers field by field where the golden answers are JSON objects."""
    plan = draft.plan
    if "expected" in plan.fields and "output" in plan.fields:
        plan.compares_fields = are_mostly_objects(draft.table.filled(plan.label("expected")))


def require_grades(draft: PlanDraft) -> None:
    """Ask the user, unless something grades the rows and they are items and not totals."""
    table = draft.table
    plan = draft.plan
    compares_answers = plan.compares_classes or plan.label_scores or plan.compares_fields
    if "passed" in plan.stated or compares_answers:
        return
    has_text = bool(plan.labels("input", "output"))
    has_count = any(vocabulary.ITEM_COUNT.fullmatch(squeezed(label)) for label in draft.unread)
    counts_items = has_count and not (has_text or "passed" in plan.fields or "id" in plan.stated)
    has_grades = plan.labels("passed", "score", "scores", "criteria") or plan.criteria
    if has_grades and not counts_items:
        return
    if not has_text and (counts_items or not _has_sure_id(plan)):
        totals = _totals_of_runs(draft)
        if totals:
            raise questions.only_totals(totals, "" if counts_items else plan.label("id"))
    if any(map(table.filled, plan.grader_errors)):
        return
    # Beside a `label` that we cannot read, a true or false of unknown meaning is not the grade.
    worded = columns_of_few_words(table)
    for score in plan.scores:
        is_flag = table.content(score.label).is_all_words and score.basis != BY_SETTINGS
        if score.is_graded and not (is_flag and worded) and not counts_items:
            return
    raise questions.no_grade(table, plan, worded)


def _has_sure_id(plan: Plan) -> bool:
    found = meaning(plan.label("id"))
    if "id" in plan.stated or (found and found.rank < LOOSE_NAME):
        return True
    return vocabulary.may_be_item_id(plan.label("id"))


def _totals_of_runs(draft: PlanDraft) -> list[str]:
    """The columns such as `accuracy` that sum up a run, and do not hold an item's points."""
    totals = []
    for label in filter(is_total, draft.unread):
        cells = list(map(number_in, draft.table.filled(label)))
        is_points = all(cell in range(_LARGEST_GRADE + 1) for cell in cells)
        if not (is_points and len(cells) > 1 and kind_of(label) == "quality"):
            totals.append(label)
    counts_passes = vocabulary.names_any(draft.unread, "passed")
    if not counts_passes and list(map(squeezed, totals)) == ["total"]:
        return []  # it adds up an item's criteria
    return totals
