"""Tables in which a row says which of two answers won: finding their columns, and reading them."""

import json
import re
from collections import Counter
from typing import NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Winner
from evalpages.parsing import values
from evalpages.readers.fields import Row
from evalpages.readers.scorecards import grader_error
from evalpages.readers.table import vocabulary
from evalpages.readers.table.plan import BY_NAME, Choice, Pairs, Plan, how_to_choose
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
# These match a cell, in the same form.
_SLOT = re.compile(
    r"(?:model|answer|response|output|assistant|option|system|candidate)?"
    r"(a|b|1|2|left|right|first|second)(?:wins?|won|(?:is)?better)?"
)
_TIE = re.compile(r"tied?(both(bad|good))?|draw|equal|same|both(bad|good)?|neither|nopreference")
_RELATION = re.compile(r"([ab])\s*(>+|=|<+)\s*([ab])")
_B_FIRST = {"ba", "21", "bfirst", "b", "swapped", "reversed", "flipped", "reverse", "true", "yes"}
_A_FIRST = {"ab", "12", "afirst", "a", "original", "normal", "forward", "false", "no"}
_SLOTS: dict[str, Winner] = {
    **dict.fromkeys(("a", "1", "left", "first"), "a"),
    **dict.fromkeys(("b", "2", "right", "second"), "b"),
}
_OTHER: dict[Winner, Winner] = {"a": "b", "b": "a", "tie": "tie"}
_LONGEST_NAME = 80  # a longer text is an answer or a prompt
_MOSTLY = 0.8  # of a column's cells
_HALFWAY = 1.5  # between answer 1 and answer 2


class _Twins(NamedTuple):
    """Two columns whose names differ only in their marks, as `model_a` and `model_b` do."""

    a: str
    b: str
    stem: str
    marks: tuple[str, str]


# Finding the columns


def take_pairs(table: Table, plan: Plan, codes: dict[str, Winner]) -> None:
    """Give the plan its `pairs` and their fields, if the rows choose between two answers."""
    if plan.is_turned_off("winner") or ("winner" not in plan.stated and _is_graded(table, plan)):
        return
    unread = plan.unread(table.labels)
    found = Plan(fields=dict(plan.fields), stated=plan.stated)
    twins = _twins([label for label in unread if label not in table.hidden])
    _take_sides(table, found, twins)
    pairs = Pairs(codes={_key(code): winner for code, winner in codes.items()})
    marked = [each for each in twins if each.a in found.labels("side_a", "answer_a")]
    if marked:
        pairs.names = _MARKS[marked[0].marks]
        pairs.is_numbered = marked[0].marks == ("1", "2")
    if not _take_winners(table, found, pairs):
        return
    for label in found.unread(table.labels):
        if _ORDER.fullmatch(squeezed(label)) and _says_order(table, label):
            _give(found, "shown_order", label, "by its name and cells")
    plan.fields = found.fields
    plan.pairs = pairs


def holds_preferences(table: Table, only_lettered: bool = False) -> bool:
    """Whether the rows choose between two answers, and if asked, ones called A and B or 1 and 2."""
    plan = Plan()
    try:
        take_pairs(table, plan, {})
    except EvalpagesError:
        return True  # the question is put when the table is read
    if plan.pairs and only_lettered:
        return plan.pairs.names in (_MARKS["a", "b"], _MARKS["1", "2"])
    return plan.pairs is not None


def _is_graded(table: Table, plan: Plan) -> bool:
    """A table with its own verdict tests something else, such as the judge."""
    for label in table.labels:
        meaning = vocabulary.meaning(label)
        if meaning and meaning.field == "passed" and meaning.rank <= vocabulary.SURE_NAME:
            cells = table.filled(label)
            if cells and len(vocabulary.verdicts_in(cells)) == len(cells):
                return True
    return bool(plan.labels("passed", "score"))


def _give(plan: Plan, field: str, label: str, basis: str = BY_NAME) -> None:
    if field not in plan.fields and field not in plan.stated:
        plan.fields[field] = Choice(label, basis)


def _twins(labels: list[str]) -> list[_Twins]:
    by_words = {tuple(re.findall(r"[^\W\d_]+|\d+", values.key_of(each))): each for each in labels}
    twins = []
    for words, label in by_words.items():
        for marks in _MARKS:
            other = tuple(marks[1] if word == marks[0] else word for word in words)
            third = tuple(
                _THIRD_MARKS.get(word, word) if word == marks[0] else word for word in words
            )
            is_of_several = third != words and third in by_words  # as a quiz's options are
            if other != words and other in by_words and not is_of_several:
                stem = "".join(word for word in words if word != marks[0])
                twins.append(_Twins(label, by_words[other], stem, marks))
    return twins


def _take_sides(table: Table, plan: Plan, twins: list[_Twins]) -> None:
    """Known names first, and then what the cells show."""
    for each in sorted(twins, key=lambda each: not _SIDE.fullmatch(each.stem)):
        texts = table.texts(each.a) + table.texts(each.b)
        if not any(texts):
            continue
        is_short = max(map(len, texts)) <= _LONGEST_NAME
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


def _take_winners(table: Table, plan: Plan, pairs: Pairs) -> bool:
    """Whether any column says who won."""
    unread = plan.unread(table.labels)
    has_sides = bool(plan.labels("side_a", "answer_a"))
    for label in unread:
        marked = _ONE_HOT.fullmatch(squeezed(label))
        if marked and table.content(label).is_binary and "winner" not in plan.stated:
            pairs.marks[label] = _SLOTS.get(marked[1], "tie")
    if len(pairs.marks) > 1:
        return True
    pairs.marks = {}

    # Beside a prediction, two texts and a label are those of a classifier.
    predicts = vocabulary.names_any(unread, "output") and "side_a" not in plan.fields
    candidates = plan.labels("winner")
    for label in unread:
        name = squeezed(label)
        is_named = bool(_PREFERENCE.fullmatch(name))
        may_judge = _JUDGMENT.fullmatch(name) or (has_sides and _HUMAN.fullmatch(name))
        if not is_named and (predicts or not may_judge):
            continue
        if _holds_winners(table, plan, pairs, label, is_sure=is_named or has_sides):
            candidates.append(label)
    if not candidates:
        candidates = table.labels_like(_WINNER)[:1]
        if not candidates or not _take_names_from_winners(table, plan, pairs, candidates[0]):
            return False
    elif "winner" in plan.stated and not _holds_winners(table, plan, pairs, candidates[0], True):
        _take_names_from_winners(table, plan, pairs, candidates[0])

    people = [label for label in candidates if _HUMAN.fullmatch(squeezed(label))]
    judges = [label for label in candidates if label not in people] or people
    surest = plan.labels("winner") or [each for each in judges if _WINNER.fullmatch(squeezed(each))]
    pairs.judges = surest[:1] or judges
    for label in pairs.judges:
        _require_known_codes(table, pairs, label, is_stated="winner" in plan.stated)
    _require_one_meaning(table, plan, pairs)
    _give(plan, "winner", pairs.judges[0], "its cells choose one of two answers")
    for label in people:
        if label not in pairs.judges:
            _give(plan, "human_winner", label)
    if not has_sides and {"1", "2"} & set(table.texts(pairs.judges[0])):
        pairs.names = _MARKS["1", "2"]
    return True


def _holds_winners(table: Table, plan: Plan, pairs: Pairs, label: str, is_sure: bool) -> bool:
    """Unless its name or its neighbours make it sure, only a tie tells it from a quiz's answers."""
    cells = table.filled(label)
    numbers = set(map(number_in, cells))
    if cells and None not in numbers and numbers <= {-1, 0, 0.5, 1, _HALFWAY, 2, 3}:
        if _WINNER.fullmatch(squeezed(label)) and plan.labels("side_a", "answer_a"):
            return True
        is_choice = _PREFERENCE.fullmatch(squeezed(label)) or len(numbers) > 1
        is_one_sides = any(label in (each.a, each.b) for each in _twins(table.labels))
        is_rival = _has_scores(table, label) and not plan.labels("side_a", "answer_a")
        is_score = is_one_sides or is_rival or vocabulary.field_of(label) == "score"
        return is_sure and bool(is_choice) and not is_score
    read = Counter(_winners(table, plan, pairs, label))
    known = read["a"] + read["b"] + read["tie"]
    if is_sure:
        has_choice = read["a"] or read["b"] or _WINNER.fullmatch(squeezed(label))
        names_others = "side_a" not in plan.fields and read["tie"] == known < len(cells)
        return known > len(cells) / 2 and bool(has_choice) and not names_others
    return known > _MOSTLY * len(cells) and all(read[each] for each in _OTHER)


def _has_scores(table: Table, besides: str) -> bool:
    others = [label for label in table.labels if label != besides]
    qualities = [label for label in others if vocabulary.kind_of(label) == "quality"]
    return any(table.content(label).is_mostly_grades for label in qualities)


def _take_names_from_winners(table: Table, plan: Plan, pairs: Pairs, label: str) -> bool:
    """With no columns for the sides, the winners may be two names, as `rag` and `plain`."""
    texts = set(map(str, table.filled(label)))
    names = sorted({text.strip() for text in texts if not _TIE.fullmatch(squeezed(text))})
    if "side_a" in plan.fields or len(names) != 2 or max(map(len, names)) > _LONGEST_NAME:
        return False
    is_summary = _has_scores(table, label) and "winner" not in plan.stated
    if is_summary or any(map(vocabulary.find_verdict, names)):
        return False
    pairs.names = (names[0], names[1])
    pairs.is_unordered = True
    for field, name in zip(("answer_a", "answer_b"), names, strict=True):
        plan.fields.pop(field, None)  # nothing says whose it is
        for other in table.labels_like(_ANSWER) + table.labels:
            rest = squeezed(other).replace(squeezed(name), "", 1)
            if rest != squeezed(other) and _ANSWER.fullmatch(rest) and other not in table.hidden:
                _give(plan, field, other)
    return True


def _require_known_codes(table: Table, pairs: Pairs, label: str, is_stated: bool) -> None:
    """Bare numbers are a question, unless they are 1 and 2 and surely name the answers."""
    cells = table.filled(label)
    numbers = {number for number in map(number_in, cells) if number is not None}
    numbers -= {number_in(code) for code in pairs.codes}
    are_places = all(1 <= number <= 2 for number in numbers)
    has_words = any(number_in(cell) is None for cell in cells)
    is_sure = is_stated or has_words or pairs.is_numbered or _WINNER.fullmatch(squeezed(label))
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


def _require_one_meaning(table: Table, plan: Plan, pairs: Pairs) -> None:
    """In a column for the swapped order, `A` may be side A, or whichever was shown as A."""
    swapped = [label for label in pairs.judges if _OTHER_ORDER.fullmatch(values.key_of(label))]
    plain = [label for label in pairs.judges if label not in swapped]
    if not swapped or not plain:
        return
    columns = [_winners(table, plan, pairs, label) for label in (plain[0], swapped[0])]
    counts = Counter(zip(*columns, strict=True))
    if counts["a", "b"] + counts["b", "a"] >= counts["a", "a"] + counts["b", "b"]:
        raise EvalpagesError(
            f"columns {plain[0]} and {swapped[0]} mostly differ, so {swapped[0]} may name the "
            "place of the winner and not its side. Write the side there, or read one order with "
            + how_to_choose("winner", plain[0])
        )


def _says_order(table: Table, label: str) -> bool:
    return set(map(squeezed, table.texts(label))) <= _A_FIRST | _B_FIRST


# Reading the rows


def read_preferences(table: Table, plan: Plan, pairs: Pairs, results: list[Row]) -> None:
    """Give each row's result its preference. One that nobody can read is the grader's error."""
    chosen = {label: _winners(table, plan, pairs, label) for label in pairs.judges}
    people = _winners(table, plan, pairs, plan.label("human_winner"))
    sides = _sides(table, plan, pairs)
    orders = table.texts(plan.label("shown_order"))
    for index, (result, (_, row)) in enumerate(zip(results, table.placed, strict=True)):
        winners = {label: column[index] for label, column in chosen.items() if column[index]}
        marked = [side for label, side in pairs.marks.items() if number_in(row.get(label))]
        preference: Row = {"a": sides[index][0], "b": sides[index][1], "human": people[index]}
        preference["unordered"] = pairs.is_unordered
        for field in ("answer_a", "answer_b"):
            preference[field] = row.get(plan.label(field))
        if orders[index]:
            preference["first"] = "b" if squeezed(orders[index]) in _B_FIRST else "a"
        elif not pairs.is_unordered:
            preference["first"] = "a"
        written = [row[label] for label in pairs.judges if not values.is_blank(row.get(label))]
        if result.get("error"):
            pass  # a winner beside an error only fills the cell
        elif not all(sides[index]):
            result |= grader_error(None, "the row does not name both sides")
        elif len(pairs.judges) > 1 and winners:
            preference["judges"] = winners
        elif winners or len(marked) == 1:
            [preference["winner"]] = marked or winners.values()
        elif written or marked:
            cell = values.shown(written[0]) if written else "more than one mark"
            is_hidden = not table.hidden.isdisjoint(pairs.judges)
            result |= grader_error(None, f"{'the cell' if is_hidden else cell} names no winner")
        if all(sides[index]):
            result["preference"] = preference
    _follow_the_answers(results, plan)


def _follow_the_answers(results: list[Row], plan: Plan) -> None:
    """Where the second order exchanges the columns' contents, a side stays with its answer."""
    judged = [(each["id"], each["preference"]) for each in results if "preference" in each]
    contents = ("a", "b") if "side_a" in plan.fields else ("answer_a", "answer_b")
    earliest: dict[str, list[object]] = {}
    exchanged = []
    for item, preference in judged:
        own = [preference[field] for field in contents]
        if earliest.setdefault(item, own) == own[::-1] != own:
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
            preference[field] = _OTHER[preference[field]]
    judges = preference.get("judges", {})
    preference["judges"] = {judge: _OTHER[winner] for judge, winner in judges.items()}


def _sides(table: Table, plan: Plan, pairs: Pairs) -> list[tuple[str, str]]:
    columns = []
    for field, name in zip(("side_a", "side_b"), pairs.names, strict=True):
        if field in plan.fields:
            columns.append(list(map(values.one_line, table.texts(plan.label(field)))))
        else:
            columns.append([name] * len(table.placed))
    # `OLD` and `old.` are the side `old`, which keeps its commonest spelling.
    spellings: dict[str, str] = {}
    usual = {}
    for name, _ in Counter(columns[0] + columns[1]).most_common():
        usual[name] = spellings.setdefault(values.bare(name).casefold(), name)
    return [(usual[a], usual[b]) for a, b in zip(*columns, strict=True)]


def _winners(table: Table, plan: Plan, pairs: Pairs, label: str) -> list[Winner | None]:
    """Each row's winner by one column; None for a gap, or for a cell that names none."""
    orders = table.texts(plan.label("shown_order"))
    rows = list(zip(table.texts(label), _sides(table, plan, pairs), orders, strict=True))
    known = {}
    for text, sides, order in set(rows):
        winner = _winner(text, sides, pairs.codes)
        is_a_place = squeezed(text) in ("first", "second", "left", "right")
        if winner and is_a_place and squeezed(order) in _B_FIRST:
            winner = _OTHER[winner]
        known[text, sides, order] = winner
    return [known[row] for row in rows]


def _key(text: str) -> str:
    number = number_in(text)
    return values.bare(text).casefold() if number is None else f"{number:g}"


def _winner(text: str, sides: tuple[str, str], codes: dict[str, Winner]) -> Winner | None:
    if not text or len(text) > _LONGEST_NAME:
        return None
    key = _key(text)
    if key in codes:
        return codes[key]
    # A name goes before a code, since the side called B may stand in column a.
    if key in map(_key, sides):
        return "a" if key == _key(sides[0]) else "b"
    number = number_in(text)
    if number is not None:
        if number == _HALFWAY:
            return "tie"
        return {1: _SLOTS["1"], 2: _SLOTS["2"]}[round(number)] if 1 <= number <= 2 else None
    relation = _RELATION.fullmatch(key.strip("[]"))
    if relation:
        return "tie" if relation[2] == "=" else _SLOTS[relation[1 if ">" in relation[2] else 3]]
    if _TIE.fullmatch(squeezed(text)) or key == "[[c]]":  # as MT-Bench's judges write a tie
        return "tie"
    slot = _SLOT.fullmatch(squeezed(text))
    return _SLOTS[slot[1]] if slot else None
