"""Cells as people type them in a hurry, such as `**Pass**`, `[x]` or `~3 steps`, made plain."""

import re
from itertools import filterfalse, islice

from evalpages.model.settings import Settings, SiteSettings
from evalpages.parsing import values
from evalpages.readers.table import vocabulary
from evalpages.readers.table.cell_reading import UNDER_A_CENT
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.table import Table, content_of, number_in
from evalpages.readers.table.vocabulary import field_of, labels_for, names_any

# The fields that grade nothing, so that `?` in them hides no failure.
_COUNTS = ("steps", "input_tokens", "output_tokens")
WITH_UNITS = ("cost_usd", "judge_cost_usd", "latency_s")
_DESCRIBING = (*_COUNTS, *WITH_UNITS, "date", "layer", "case_type")
_GRADES = ("passed", "human_passed", "score")
_TEXTS = {"input", "expected", "output"}
_SAMPLED_CELLS = 50  # with no grade among so many, a long column is not worth going through
_LONGEST_GRADE = 40  # characters; a column that we do not know may hold pages of text

_PLAIN = re.compile(r"[0-9.]*")  # most cells, which need no closer look
_ROUGHLY = re.compile(r"(?i)^(~|≈|about|around|roughly|approx(\.|imately)?)\s*(?=\$?\d)")
_BELOW_A_CENT = re.compile(r"(?i)(<|under|less than)\s*(\$?\s?0?[.,]01\s?\$?|(1|a) ?(c|¢|cent))")
_COUNTED = re.compile(r"(?i)(?<=\d)\s*(steps?|turns?|(tool )?calls?|tokens?)$")
_POINTS = re.compile(r"(?i)(?<=\d)\s*(points?|pts?|marks?)$")
_OTHER_MARKS = str.maketrans("☑👍✖✕👎", "✓✓✗✗✗")
_BOLD_START = re.compile(r"^\*\*([^*]+)\*\*")
# As in "fail, too curt". Not as in "pass, fail".
_WORD_THEN_WHY = re.compile(r"(?i)^(pass(?:ed)?|fail(?:ed)?)(?:[,;.!]\s+|\n)(?!pass|fail)(?=\w)")


_EMPTY = {"[ ]", "[]", "☐", "□", "⬜"}
_TICKED = {"[✓]", "[✔]", "☑"}
_CROSSED = {"[x]", "☒"}  # how Markdown and Word tick a box, and how some people mark a failure
_BOXES = _EMPTY | _TICKED | _CROSSED
_BOX = re.compile("(?i)(" + "|".join(map(re.escape, sorted(_BOXES))) + ")")
_LONGEST_CHOICE = 80  # characters; a cell may hold pages of text


def with_plain_cells(table: Table, settings: Settings) -> Table:
    """The table with its grades and measures in plain spelling. Texts stay as they were typed."""
    own_words = _own_words(settings.site)
    changes = {label: _changes(table, label) for label in table.labels}
    if not any(changes.values()):
        return table
    rows = [dict(row) for _, row in table.placed]
    for label in filter(changes.get, table.labels):
        for row in rows:
            cell = row.get(label)
            is_changed = isinstance(cell, str) and cell in changes[label]
            if is_changed and values.key_of(row[label]) not in own_words:
                row[label] = changes[label][row[label]]
    return table.with_rows(rows)


def _own_words(site: SiteSettings) -> set[str]:
    """The words that an `outcomes` setting explains. To its author, `TBD` may be a failure."""
    words = list(site.outcomes)
    for suite in site.suites.values():
        words += suite.outcomes
    for rule in site.sources.values():
        words += rule.outcomes
    return set(map(values.key_of, words))


def _changes(table: Table, label: str) -> dict[str, str]:
    """The column's cells that are not plain, each with its plain spelling."""
    field = field_of(label)
    if not _may_hold_grades(table, label) and field not in _DESCRIBING:
        return {}
    texts = {cell for cell in table.cells(label) if isinstance(cell, str)}
    if field == "passed" and {text.upper() for text in texts} <= {"P", "F", ""}:
        return {"P": "pass", "p": "pass"}
    texts = set(filterfalse(_PLAIN.fullmatch, texts))
    changes = {} if field in _DESCRIBING else _box_words(label, texts)
    for cell in texts - changes.keys():
        if field is None and len(cell) > _LONGEST_GRADE:
            continue
        plain = plain_measure(cell, field) if field in _DESCRIBING else _plain_grade(cell)
        if plain != cell:
            changes[cell] = plain
    if field in _DESCRIBING or not changes:
        return changes
    cells = [changes.get(str(cell), cell) for cell in table.filled(label)]
    content = content_of([cell for cell in cells if cell != ""])
    if content.others and not content.is_mostly_grades:
        return {}
    if content.is_binary:
        # Among passes, `?` may be every failure: Excel and Notepad can save ✗ as that.
        return {cell: plain for cell, plain in changes.items() if not values.is_unknown(cell)}
    return changes


def _may_hold_grades(table: Table, label: str) -> bool:
    field = field_of(label)
    if values.key_of(label) == "result" and not names_any(table.labels, "output"):
        # Beside golden answers such as yes or 42, it may be the answer.
        golden = labels_for(table.labels, "expected")
        return not any(table.content(each).is_mostly_grades for each in golden)
    if field:
        return field in _GRADES
    if _TEXTS.intersection(map(field_of, values.key_of(label).split("_"))):
        return False  # as `gpt_answer`
    first_cells = islice(filter(None, table.cells(label)), _SAMPLED_CELLS)
    starts = (str(cell)[:_LONGEST_GRADE] for cell in first_cells)
    return any(_is_box(text) or _is_grade(_plain_grade(text)) for text in starts)


def plain_measure(cell: str, field: str | None) -> str:
    """A cost, a count or the like without its decoration. Empty if it says that there is none."""
    if values.is_left_open(cell) or values.is_unknown(cell):
        return ""
    text = _ROUGHLY.sub("", values.bare(cell))
    if field == "cost_usd" and _BELOW_A_CENT.fullmatch(text):
        return UNDER_A_CENT
    if field in _COUNTS:
        return _COUNTED.sub("", text)
    return text


def _plain_grade(cell: str) -> str:
    """The cell as it is, unless that is no grade and a plainer spelling is."""
    if values.is_blank(cell) or _is_grade(cell):
        return cell
    choice = _ticked_choice(cell)
    if choice is not None:
        return choice
    bare = _POINTS.sub("", plain_measure(cell, None)).translate(_OTHER_MARKS)
    with_why = _WORD_THEN_WHY.sub(r"\1: ", _BOLD_START.sub(r"\1", cell))
    if _is_grade(with_why):
        return with_why
    if not bare or _is_grade(bare):
        return bare
    return cell


def _is_grade(cell: str) -> bool:
    return find_verdict(cell) is not None or (cell.isascii() and number_in(cell) is not None)


def _is_box(cell: str) -> bool:
    """Whether a cell is one box and nothing else."""
    return _plain_box(cell) in _BOXES


def _box_words(label: str, cells: set[str]) -> dict[str, str]:
    """A word for each of a column's lone boxes, provided that a mark can only mean yes."""
    boxes = {cell: _plain_box(cell) for cell in cells if _is_box(cell)}
    kinds = set(boxes.values())
    if not boxes or kinds == {"[]"}:  # a script's empty lists
        return {}
    has_ticks = bool(kinds & _TICKED)
    has_crosses = bool(kinds & _CROSSED)
    says_fail = False
    for verdict in filter(None, map(find_verdict, cells)):
        says_fail |= verdict.passed is False
    # Beside another way to say no, an empty box may be an item that is not graded yet.
    is_plain = not says_fail and not (has_ticks and has_crosses)
    has_both_states = bool(kinds & _EMPTY) and (has_ticks or has_crosses)
    if is_plain and (has_both_states or _asks_yes_or_no(label)):
        return {cell: "false" if box in _EMPTY else "true" for cell, box in boxes.items()}
    return {cell: "true" for cell, box in boxes.items() if box in _TICKED}


def _ticked_choice(cell: str) -> str | None:
    """The outcome in `[x] Pass [ ] Fail`. Empty if no box is marked, and None for other texts."""
    parts = _BOX.split(cell.replace("\ufe0f", "")) if len(cell) <= _LONGEST_CHOICE else []
    boxes = parts[1::2]
    words = list(filter(None, (word.strip(" \t\n,/|-") for word in parts[::2])))
    if len(boxes) < 2 or len(words) != len(boxes) or not all(map(find_verdict, words)):
        return None
    marked = [word for box, word in zip(boxes, words, strict=True) if box not in _EMPTY]
    if len(marked) > 1:
        return None
    return "".join(marked)


def _plain_box(cell: str) -> str:
    return cell.lower().removeprefix("- ").removesuffix("\ufe0f")


def _asks_yes_or_no(label: str) -> bool:
    """Whether a label is a question, as `Passed` is, and `Result` or `Pass/Fail` are not."""
    return re.fullmatch("(is)?(pass|passed|correct|ok)", vocabulary.squeezed(label)) is not None
