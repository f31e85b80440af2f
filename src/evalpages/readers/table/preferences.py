"""Reads the rows of a table that says which of two answers won, by the columns in its plan."""

import re
from collections import Counter

from evalpages.model.run import Winner
from evalpages.parsing import values
from evalpages.readers.fields import Row
from evalpages.readers.scorecards import grader_error
from evalpages.readers.table.plan import Plan, PreferenceColumns
from evalpages.readers.table.table import Table, number_in
from evalpages.readers.table.vocabulary import squeezed

# These match a cell in lower case, without separators.
_SLOT = re.compile(
    r"(?:model|answer|response|output|assistant|option|system|candidate)?"
    r"(a|b|1|2|left|right|first|second)(?:wins?|won|(?:is)?better)?"
)
TIE = re.compile(r"tied?(both(bad|good))?|draw|equal|same|both(bad|good)?|neither|nopreference")
_RELATION = re.compile(r"([ab])\s*(>+|=|<+)\s*([ab])")
B_FIRST = {"ba", "21", "bfirst", "b", "swapped", "reversed", "flipped", "reverse", "true", "yes"}
A_FIRST = {"ab", "12", "afirst", "a", "original", "normal", "forward", "false", "no"}
SLOTS: dict[str, Winner] = {
    **dict.fromkeys(("a", "1", "left", "first"), "a"),
    **dict.fromkeys(("b", "2", "right", "second"), "b"),
}
OTHER_SIDE: dict[Winner, Winner] = {"a": "b", "b": "a", "tie": "tie"}
LONGEST_SIDE_NAME = 80  # a longer text is an answer or a prompt
HALFWAY = 1.5  # between answer 1 and answer 2


def read_preferences(
    table: Table, plan: Plan, columns: PreferenceColumns, results: list[Row]
) -> None:
    """Give each row's result its preference. One that nobody can read is the grader's error."""
    chosen = {label: winners_in(table, plan, columns, label) for label in columns.judges}
    people = winners_in(table, plan, columns, plan.label("human_winner"))
    sides = _sides(table, plan, columns)
    orders = table.texts(plan.label("shown_order"))
    for index, (result, (_, row)) in enumerate(zip(results, table.placed, strict=True)):
        winners = {label: column[index] for label, column in chosen.items() if column[index]}
        marked = [side for label, side in columns.marks.items() if number_in(row.get(label))]
        preference: Row = {"a": sides[index][0], "b": sides[index][1], "human": people[index]}
        preference["unordered"] = columns.is_unordered
        for field in ("answer_a", "answer_b"):
            preference[field] = row.get(plan.label(field))
        if orders[index]:
            preference["first"] = "b" if squeezed(orders[index]) in B_FIRST else "a"
        elif not columns.is_unordered:
            preference["first"] = "a"
        written = [row[label] for label in columns.judges if not values.is_blank(row.get(label))]
        if result.get("error"):
            pass  # a winner beside an error only fills the cell
        elif not all(sides[index]):
            result |= grader_error(None, "the row does not name both sides")
        elif len(columns.judges) > 1 and winners:
            preference["judges"] = winners
        elif winners or len(marked) == 1:
            [preference["winner"]] = marked or winners.values()
        elif written or marked:
            cell = values.shown(written[0]) if written else "more than one mark"
            is_hidden = not table.hidden.isdisjoint(columns.judges)
            result |= grader_error(None, f"{'the cell' if is_hidden else cell} names no winner")
        if all(sides[index]):
            result["preference"] = preference
    _follow_the_answers(results, plan)


def _follow_the_answers(results: list[Row], plan: Plan) -> None:
    """Keep each side with its answer, where the second order exchanges the columns' contents."""
    judged = [(each["id"], each["preference"]) for each in results if "preference" in each]
    contents = ("a", "b") if "side_a" in plan.fields else ("answer_a", "answer_b")
    earliest: dict[str, list[object]] = {}
    exchanged = []
    for item, preference in judged:
        own = [preference[field] for field in contents]
        first_seen = earliest.setdefault(item, own)
        if first_seen != own and first_seen == own[::-1]:
            exchanged.append(preference)
    if not exchanged:
        return
    if "shown_order" in plan.fields:
        exchanged = [preference for _, preference in judged if preference.get("first") == "b"]
    for preference in exchanged:
        if "side_a" in plan.fields:
            preference["first"] = "a"  # the names moved too, so the columns are the places
        else:
            _exchange(preference)


def _exchange(preference: Row) -> None:
    preference["answer_a"], preference["answer_b"] = preference["answer_b"], preference["answer_a"]
    preference["first"] = "b"
    for field in ("winner", "human"):
        if preference.get(field):
            preference[field] = OTHER_SIDE[preference[field]]
    judges = preference.get("judges", {})
    preference["judges"] = {judge: OTHER_SIDE[winner] for judge, winner in judges.items()}


def _sides(table: Table, plan: Plan, columns: PreferenceColumns) -> list[tuple[str, str]]:
    """The names of each row's two sides."""
    names = []
    for field, name in zip(("side_a", "side_b"), columns.names, strict=True):
        if field in plan.fields:
            names.append(list(map(values.one_line, table.texts(plan.label(field)))))
        else:
            names.append([name] * len(table.placed))
    # `OLD` and `old.` are the side `old`, which keeps its commonest spelling.
    spellings: dict[str, str] = {}
    usual = {}
    for name, _ in Counter(names[0] + names[1]).most_common():
        usual[name] = spellings.setdefault(values.bare(name).casefold(), name)
    return [(usual[a], usual[b]) for a, b in zip(*names, strict=True)]


def winners_in(
    table: Table, plan: Plan, columns: PreferenceColumns, label: str
) -> list[Winner | None]:
    """Each row's winner by one column; None for a gap, or for a cell that names none."""
    orders = table.texts(plan.label("shown_order"))
    rows = list(zip(table.texts(label), _sides(table, plan, columns), orders, strict=True))
    known = {}
    for text, sides, order in set(rows):
        winner = _winner(text, sides, columns.codes)
        is_a_place = squeezed(text) in ("first", "second", "left", "right")
        if winner and is_a_place and squeezed(order) in B_FIRST:
            winner = OTHER_SIDE[winner]
        known[text, sides, order] = winner
    return [known[row] for row in rows]


def winner_key(text: str) -> str:
    number = number_in(text)
    return values.bare(text).casefold() if number is None else f"{number:g}"


def _winner(text: str, sides: tuple[str, str], codes: dict[str, Winner]) -> Winner | None:
    """The side that one cell names as the winner, or `tie`. None if it names neither."""
    if not text or len(text) > LONGEST_SIDE_NAME:
        return None
    key = winner_key(text)
    if key in codes:
        return codes[key]
    # A name goes before a code, since the side called B may stand in column a.
    if key in map(winner_key, sides):
        return "a" if key == winner_key(sides[0]) else "b"
    number = number_in(text)
    if number is not None:
        if not 1 <= number <= 2:
            return None
        if number == HALFWAY:
            return "tie"
        return "a" if number < HALFWAY else "b"
    relation = _RELATION.fullmatch(key.strip("[]"))
    if relation:
        left, sign, right = relation.groups()
        if sign == "=":
            return "tie"
        return SLOTS[left] if ">" in sign else SLOTS[right]
    if TIE.fullmatch(squeezed(text)) or key == "[[c]]":  # as MT-Bench's judges write a tie
        return "tie"
    slot = _SLOT.fullmatch(squeezed(text))
    return SLOTS[slot[1]] if slot else None
