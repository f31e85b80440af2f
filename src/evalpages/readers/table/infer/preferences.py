"""Does each row say which of two answers won? If so, in which columns?"""

import json
import re
from collections import Counter
from typing import NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Winner
from evalpages.parsing import values
from evalpages.readers.table import vocabulary
from evalpages.readers.table.infer.draft import PlanDraft
from evalpages.readers.table.outcome_words import find_verdict, verdicts_in
from evalpages.readers.table.plan import BY_NAME, Choice, Plan, PreferenceColumns, how_to_choose
from evalpages.readers.table.preferences import (
    A_FIRST,
    B_FIRST,
    HALFWAY,
    LONGEST_SIDE_NAME,
    OTHER_SIDE,
    SLOTS,
    TIE,
    winner_key,
    winners_in,
)
from evalpages.readers.table.score_names import kind_of
from evalpages.readers.table.table import Table, number_in
from evalpages.readers.table.vocabulary import squeezed

# What tells the two columns of a pair apart, with the sides' names where no column gives them.
_MARKS = {
    ("a", "b"): ("A", "B"),
    ("1", "2"): ("Answer 1", "Answer 2"),
    ("left", "right"): ("Left", "Right"),
    ("first", "second"): ("First", "Second"),
    ("baseline", "candidate"): ("baseline", "candidate"),
    ("control", "treatment"): ("control", "treatment"),
    ("old", "new"): ("old", "new"),
}
_THIRD_MARKS = {"a": "c", "1": "3"}
# These match a column's name without its mark, case or separators.
_SIDE = re.compile(
    "(model|system|variant|version|agent|config|arm|side|method|generator|llm|run)(name|id)?|name"
)
_ANSWER = re.compile(
    ".*(answer|response|output|completion|text|summary|translation|reply|conversation)"
)
_WINNER = re.compile(r"(final|overall|judge|llm)?(winner|preferred|better)(model|answer|response)?")
_PREFERENCE = re.compile(r".*(winner|preferred|preference).*|better(model|answer|response)?")
_JUDGMENT = re.compile(r".*(judge|judgment|verdict|result|decision|choice|vote|outcome|label).*")
_HUMAN = re.compile(r"(human|annotator|rater|expert|person|gold|groundtruth|true).*|label")
_ORDER = re.compile(
    r"(presentation|shown|display|position)?order|(is|was)?(swap|flipp?|revers)(p?ed)?"
)
_OTHER_ORDER = re.compile(r"(.*_)?(ba|swap|swapped|reversed?|flipped)(_.*)?")
_ONE_HOT = re.compile(r"winner(?:model)?(a|b|tie)")
_MOSTLY = 0.8  # of a column's cells


class _ColumnPair(NamedTuple):
    """Two columns whose names differ only in their marks, as `model_a` and `model_b` do."""

    a: str
    b: str
    stem: str
    marks: tuple[str, str]


def take_preferences(draft: PlanDraft) -> None:
    """Find the columns that say which of two answers won. Nothing else then grades a row."""
    plan = draft.plan
    _find_preference_columns(draft.table, plan, draft.settings.winners)
    if not plan.preferences:
        return
    for field in ("passed", "score", "human_passed"):
        plan.stated.setdefault(field, field)
    if "reason" not in plan.stated and not draft.surest("reason"):
        endings = vocabulary.REASON_ENDINGS
        reasons = [label for label in draft.shown_unread if squeezed(label).endswith(endings)]
        draft.give("reason", reasons)


def count_questions_once(draft: PlanDraft) -> None:
    """Drop an id that only numbers the judgments, so that the question names the item.

    An id that numbers the judgments would make two items of one question's two orders.
    """
    table = draft.table
    plan = draft.plan
    if "id" in plan.stated or len(plan.labels("id", "input")) < 2:
        return
    questions_asked = table.texts(plan.label("input"))
    sides = [table.texts(label) for label in plan.labels("side_a", "side_b")]
    repeats = Counter(zip(questions_asked, *sides, strict=True)).values()
    is_row_number = table.count_distinct(plan.label("id")) == len(table.placed)
    recurs = all(questions_asked) and 1 < len(set(questions_asked)) < len(questions_asked)
    if is_row_number and recurs and max(repeats) <= 2:
        del plan.fields["id"]


def _find_preference_columns(table: Table, plan: Plan, codes: dict[str, Winner]) -> None:
    """Give the plan its `preferences` and their fields, if the rows choose between two answers."""
    if plan.is_turned_off("winner") or ("winner" not in plan.stated and _is_graded(table, plan)):
        return
    unread = plan.unread(table.labels)
    found = Plan(fields=dict(plan.fields), stated=plan.stated)
    pairs = _column_pairs([label for label in unread if label not in table.hidden])
    _take_sides(table, found, pairs)
    columns = PreferenceColumns(codes={winner_key(code): winner for code, winner in codes.items()})
    marked = [each for each in pairs if each.a in found.labels("side_a", "answer_a")]
    if marked:
        columns.names = _MARKS[marked[0].marks]
        columns.is_numbered = marked[0].marks == ("1", "2")
    if not _take_winners(table, found, columns):
        return
    for label in found.unread(table.labels):
        if _ORDER.fullmatch(squeezed(label)) and _says_order(table, label):
            _give(found, "shown_order", label, "by its name and cells")
    plan.fields = found.fields
    plan.preferences = columns


def holds_preferences(table: Table, only_lettered: bool = False) -> bool:
    """Whether the rows choose between two answers, and if asked, ones called A and B or 1 and 2."""
    plan = Plan()
    try:
        _find_preference_columns(table, plan, {})
    except EvalpagesError:
        return True  # the question is put when the table is read
    if plan.preferences and only_lettered:
        return plan.preferences.names in (_MARKS["a", "b"], _MARKS["1", "2"])
    return plan.preferences is not None


def _is_graded(table: Table, plan: Plan) -> bool:
    """Whether the table has a verdict of its own.

    It then tests something else, such as the judge.
    """
    for label in table.labels:
        meaning = vocabulary.meaning(label)
        if meaning and meaning.field == "passed" and meaning.rank <= vocabulary.SURE_NAME:
            cells = table.filled(label)
            if cells and len(verdicts_in(cells)) == len(cells):
                return True
    return bool(plan.labels("passed", "score"))


def _give(plan: Plan, field: str, label: str, basis: str = BY_NAME) -> None:
    if field not in plan.fields and field not in plan.stated:
        plan.fields[field] = Choice(label, basis)


def _column_pairs(labels: list[str]) -> list[_ColumnPair]:
    by_words = {tuple(re.findall(r"[^\W\d_]+|\d+", values.key_of(each))): each for each in labels}
    pairs = []
    for words, label in by_words.items():
        for marks in _MARKS:
            other = tuple(marks[1] if word == marks[0] else word for word in words)
            third = tuple(
                _THIRD_MARKS.get(word, word) if word == marks[0] else word for word in words
            )
            is_of_several = third != words and third in by_words  # as a quiz's options are
            if other != words and other in by_words and not is_of_several:
                stem = "".join(word for word in words if word != marks[0])
                pairs.append(_ColumnPair(label, by_words[other], stem, marks))
    return pairs


def _take_sides(table: Table, plan: Plan, pairs: list[_ColumnPair]) -> None:
    """Find the columns that name the two sides, and those of their answers.

    Known names go first.
    """
    for each in sorted(pairs, key=lambda each: not _SIDE.fullmatch(each.stem)):
        texts = table.texts(each.a) + table.texts(each.b)
        if not any(texts):
            continue
        is_short = max(map(len, texts)) <= LONGEST_SIDE_NAME
        is_words = not table.content(each.a).numbers and not table.content(each.a).is_all_words
        recurs = len(set(texts)) <= max(2, len(texts) / 2)
        has_spaces = any(" " in text for text in texts)
        if _ANSWER.fullmatch(each.stem):
            role = "answer"
        elif _SIDE.fullmatch(each.stem):
            role = "side" if is_short else "answer"
        elif not is_words or _JUDGMENT.fullmatch(each.stem) or _PREFERENCE.fullmatch(each.stem):
            continue
        elif is_short and recurs and not has_spaces and _are_named_as_winners(table, texts):
            role = "side"
        elif not each.stem:
            role = "answer"
        else:
            continue
        _give(plan, f"{role}_a", each.a, "one of a pair of columns")
        _give(plan, f"{role}_b", each.b, "one of a pair of columns")


def _are_named_as_winners(table: Table, names: list[str]) -> bool:
    winners = table.labels_like(_PREFERENCE)
    return any(set(table.texts(label)) & set(names) - {""} for label in winners)


def _take_winners(table: Table, plan: Plan, columns: PreferenceColumns) -> bool:
    """Find the columns that say who won, and return whether there are any."""
    unread = plan.unread(table.labels)
    has_sides = bool(plan.labels("side_a", "answer_a"))
    for label in unread:
        marked = _ONE_HOT.fullmatch(squeezed(label))
        if marked and table.content(label).is_binary and "winner" not in plan.stated:
            columns.marks[label] = SLOTS.get(marked[1], "tie")
    if len(columns.marks) > 1:
        return True
    columns.marks = {}

    # Beside a prediction, two texts and a label are those of a classifier.
    predicts = vocabulary.names_any(unread, "output") and "side_a" not in plan.fields
    candidates = plan.labels("winner")
    for label in unread:
        name = squeezed(label)
        is_named = bool(_PREFERENCE.fullmatch(name))
        may_judge = _JUDGMENT.fullmatch(name) or (has_sides and _HUMAN.fullmatch(name))
        if not is_named and (predicts or not may_judge):
            continue
        if _holds_winners(table, plan, columns, label, is_sure=is_named or has_sides):
            candidates.append(label)
    if not candidates:
        candidates = table.labels_like(_WINNER)[:1]
        if not candidates or not _take_names_from_winners(table, plan, columns, candidates[0]):
            return False
    elif "winner" in plan.stated and not _holds_winners(table, plan, columns, candidates[0], True):
        _take_names_from_winners(table, plan, columns, candidates[0])

    people = [label for label in candidates if _HUMAN.fullmatch(squeezed(label))]
    judges = [label for label in candidates if label not in people] or people
    surest = plan.labels("winner") or [each for each in judges if _WINNER.fullmatch(squeezed(each))]
    columns.judges = surest[:1] or judges
    for label in columns.judges:
        _require_known_codes(table, columns, label, is_stated="winner" in plan.stated)
    _require_one_meaning(table, plan, columns)
    _give(plan, "winner", columns.judges[0], "its cells choose one of two answers")
    for label in people:
        if label not in columns.judges:
            _give(plan, "human_winner", label)
    if not has_sides and {"1", "2"} & set(table.texts(columns.judges[0])):
        columns.names = _MARKS["1", "2"]
    return True


def _holds_winners(
    table: Table, plan: Plan, columns: PreferenceColumns, label: str, is_sure: bool
) -> bool:
    """Whether a column's cells each choose one of two answers.

    Unless its name or its neighbours make it sure, only a tie tells it from a quiz's answers.
    """
    cells = table.filled(label)
    numbers = set(map(number_in, cells))
    if cells and None not in numbers and numbers <= {-1, 0, 0.5, 1, HALFWAY, 2, 3}:
        if _WINNER.fullmatch(squeezed(label)) and plan.labels("side_a", "answer_a"):
            return True
        is_choice = _PREFERENCE.fullmatch(squeezed(label)) or len(numbers) > 1
        is_one_sides = any(label in (each.a, each.b) for each in _column_pairs(table.labels))
        is_rival = _has_scores(table, label) and not plan.labels("side_a", "answer_a")
        is_score = is_one_sides or is_rival or vocabulary.field_of(label) == "score"
        return is_sure and bool(is_choice) and not is_score
    read = Counter(winners_in(table, plan, columns, label))
    known = read["a"] + read["b"] + read["tie"]
    if is_sure:
        has_choice = read["a"] or read["b"] or _WINNER.fullmatch(squeezed(label))
        names_others = "side_a" not in plan.fields and read["tie"] == known < len(cells)
        return known > len(cells) / 2 and bool(has_choice) and not names_others
    return known > _MOSTLY * len(cells) and all(read[each] for each in OTHER_SIDE)


def _has_scores(table: Table, besides: str) -> bool:
    others = [label for label in table.labels if label != besides]
    qualities = [label for label in others if kind_of(label) == "quality"]
    return any(table.content(label).is_mostly_grades for label in qualities)


def _take_names_from_winners(
    table: Table, plan: Plan, columns: PreferenceColumns, label: str
) -> bool:
    """Name the sides after the winners, such as `rag` and `plain`. False if they name no two."""
    texts = set(map(str, table.filled(label)))
    names = sorted({text.strip() for text in texts if not TIE.fullmatch(squeezed(text))})
    if "side_a" in plan.fields or len(names) != 2 or max(map(len, names)) > LONGEST_SIDE_NAME:
        return False
    is_summary = _has_scores(table, label) and "winner" not in plan.stated
    if is_summary or any(map(find_verdict, names)):
        return False
    columns.names = (names[0], names[1])
    columns.is_unordered = True
    for field, name in zip(("answer_a", "answer_b"), names, strict=True):
        plan.fields.pop(field, None)  # nothing says whose it is
        for other in table.labels_like(_ANSWER) + table.labels:
            rest = squeezed(other).replace(squeezed(name), "", 1)
            if rest != squeezed(other) and _ANSWER.fullmatch(rest) and other not in table.hidden:
                _give(plan, field, other)
    return True


def _require_known_codes(
    table: Table, columns: PreferenceColumns, label: str, is_stated: bool
) -> None:
    """Ask what a column's bare numbers mean, unless they are surely answers 1 and 2."""
    cells = table.filled(label)
    numbers = {number for number in map(number_in, cells) if number is not None}
    numbers -= {number_in(code) for code in columns.codes}
    are_places = all(1 <= number <= 2 for number in numbers)
    has_words = any(number_in(cell) is None for cell in cells)
    is_sure = is_stated or has_words or columns.is_numbered or _WINNER.fullmatch(squeezed(label))
    if not numbers or (are_places and is_sure):
        return
    guess = {0: "a", 0.5: "tie", 1: "b"}
    if 2 in numbers or -1 in numbers:
        guess = {1: "a", 2: "b", -1: "b"}
    codes = ", ".join(f'"{number:g}": {guess.get(number, "tie")}' for number in sorted(numbers))
    name = json.dumps(label, ensure_ascii=False)
    raise EvalpagesError(
        f"the numbers in column {label} may say which answer won, or be scores. For winners, set "
        f"`columns: {{winner: {name}}}` with `winners: {{{codes}}}`, and check what each number "
        f"means. For scores, set `columns: {{score: {name}}}`"
    )


def _require_one_meaning(table: Table, plan: Plan, columns: PreferenceColumns) -> None:
    """Refuse a column for the swapped order that mostly differs from the one for the plain order.

    In a column for the swapped order, `A` may be side A, or whichever was shown as A.
    """
    swapped = [label for label in columns.judges if _OTHER_ORDER.fullmatch(values.key_of(label))]
    plain = [label for label in columns.judges if label not in swapped]
    if not swapped or not plain:
        return
    winners = [winners_in(table, plan, columns, label) for label in (plain[0], swapped[0])]
    counts = Counter(zip(*winners, strict=True))
    if counts["a", "b"] + counts["b", "a"] >= counts["a", "a"] + counts["b", "b"]:
        raise EvalpagesError(
            f"columns {plain[0]} and {swapped[0]} mostly differ, so {swapped[0]} may name the "
            "place of the winner and not its side. Write the side there, or read one order with "
            + how_to_choose("winner", plain[0])
        )


def _says_order(table: Table, label: str) -> bool:
    return set(map(squeezed, table.texts(label))) <= A_FIRST | B_FIRST
