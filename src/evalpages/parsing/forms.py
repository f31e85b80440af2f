"""Plain-text forms: one `Label: value` a field, where a value may run over several lines."""

import re
from collections import Counter
from collections.abc import Collection
from difflib import get_close_matches
from textwrap import dedent
from typing import NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.model.text import without_colours
from evalpages.parsing.documents import check_no_conflict
from evalpages.parsing.values import is_left_open, is_unknown, key_of

ID_LABEL = "item_identifier"  # starts each item of a dataset or of results
_CONTINUATION_INDENT = 2  # a label indented this far is part of a value; one space is a slip
NEAR_MISS = 0.88  # high, since ordinary lines of a value have colons too
# Word pastes its bullets as a private character, a square or the letter o.
_BULLET = r"[-*+•·◦▪■‣–—\uf0a7\uf0b7]\s+|[•\uf0b7]|o(?:\t|\s\s)\s*"
_LIST_NUMBER = r"\(?(?:\d{1,4}|[a-z])[.)]\s+"
_HEADING = r"\#{2,6}\s+"  # one # starts a comment
_LABEL = (
    rf"(?P<indent>\s*)[\u200b\ufeff]?(?P<marker>{_BULLET}|{_LIST_NUMBER}|{_HEADING}|)"
    r"(?P<emphasis>[*_]{0,3})(?P<label>\w[\w\s()（）/$&?#-]{0,60}?)(?P<closed>[*_]{0,3})"
)
_COLON = r"\s*[:：]"
# What people put after each label in place of the colon. A table pasted from Word has tabs.
_OTHER_SEPARATORS = (r"\s+[-–—](?:\s|$)", r"\s*=", r"\t")
# They show how the form numbers its fields. An answer hardly has them.
_TELLING_KEYS = ("case_type", "test_input", "golden_reference_answer", "answer_given")
_SYNONYMS = dict.fromkeys(("pass_mark", "passing_mark", "pass_score"), "passing_score")
# After a value's last line, comments and rules stand between fields. Inside it they are text.
_DIVIDER = re.compile(r"#+( .*)?|[-=_*–—]{3,}|")
# `1. Question:` or `Q1:`, and the indent of the line after it.
_NUMBERED_QUESTION = re.compile(
    r"(?im)^[ \t]*(?:\d+[.)][ \t]+q(?:uestion)?|q(?:uestion)?[ #]*\d+)(:.*\n+)([ \t]*)"
)
_ITEM_HEADING = re.compile(r"(?i)\**(item|test|case|test case) #?\d+:?\**")


class Field(NamedTuple):
    """One label of a form with its value, and the line on which it starts."""

    key: str
    """The label in plain spelling: `Criterion 2 name` is `criterion_2_name`."""
    value: str
    line: int


class LabelledLine(NamedTuple):
    """A line that has the shape of a field, whether or not a form knows its label."""

    key: str
    label: str
    value: str
    indent: int
    marker: str
    """Its bullet or number, if it is a list entry."""
    number: int


class _Block(NamedTuple):
    """A label and the lines that stand under it."""

    key: str
    first: LabelledLine
    rest: list[str]


def read_form(text: str, labels: Collection[str], warnings: list[str]) -> list[Field]:
    """The fields in order. In `labels`, `n` stands for a number: `criterion_n_name`."""
    blocks: list[_Block] = []
    for number, (line, labelled) in enumerate(_lines(text), 1):
        check_no_conflict(line, number)
        if labelled and not _is_continuation(labelled, blocks):
            key = _known_key(labelled.key, labels)
            if key:
                blocks.append(_Block(key, labelled, []))
                if key != labelled.key:
                    warnings.append(
                        f"line {number}: {labelled.label!r} is read as {label_of(key)!r}"
                    )
                continue
        if blocks:
            blocks[-1].rest.append(line.rstrip())
    if not blocks:
        example = label_of(next(iter(labels)))
        raise EvalpagesError(f"has no line that starts with a known label, such as '{example}:'")
    return [Field(block.key, _value(block), block.first.number) for block in blocks]


def labelled_lines(text: str) -> list[LabelledLine]:
    """The lines that have the shape of a field, and are not indented as part of a value."""
    lines = [labelled for _, labelled in _lines(text) if labelled]
    # A whole form may be indented below its title.
    indents = [line.indent for line in lines if line.key == ID_LABEL]
    margin = min(indents or [line.indent for line in lines], default=0)
    return [line for line in lines if line.indent < margin + _CONTINUATION_INDENT]


def without_question_numbers(text: str) -> str:
    """The form with `1. Question:` as `Question:`, lined up with the fields below it."""
    return _NUMBERED_QUESTION.sub(r"\2Question\1\2", text)


def split_lines(text: str) -> list[str]:
    """The lines as a form counts them. Word has line breaks of its own."""
    return re.split("[\n\v\u2028\u2029]", text)


def short_value(value: str) -> str:
    """A name or a number without bold type, and without a heading or a greeting after it."""
    first = value.partition("\n\n")[0]
    in_bold = re.fullmatch(r"\*\*([^*]+)\*\*", first)
    return in_bold[1] if in_bold else first


def is_gap(value: str) -> bool:
    """Whether a name or a number is left out, or has `TBD`, `n/a` or `?` in its place."""
    return not value or is_left_open(value) or is_unknown(value)


def label_of(key: str) -> str:
    """A key as a form spells it, for messages: `pass_condition` is `Pass condition`."""
    return key.replace("_", " ").capitalize()


def _lines(text: str) -> list[tuple[str, LabelledLine | None]]:
    """Each line, with what it holds if it has the shape of a field."""
    lines = split_lines(without_colours(text))
    pattern = _field_pattern(lines)
    lines = _flush_left(lines, pattern)
    found = [_labelled(line, number, pattern) for number, line in enumerate(lines, 1)]
    marks = Counter(_is_numbered(each) for each in found if each and each.key in _TELLING_KEYS)
    if not marks:
        marks = Counter(map(_is_numbered, filter(None, found)))
    numbers_its_fields = marks[True] > 2 * marks[False]
    for index, labelled in enumerate(found):
        if labelled is None or labelled.key.startswith((ID_LABEL, "criteri")):
            continue
        if _is_numbered(labelled) and labelled.key in (*_TELLING_KEYS, "passing_score"):
            continue
        # Answers are full of lines such as `2. Cost: $40` and `## Notes:`.
        if labelled.marker.startswith("#") or (_is_numbered(labelled) and not numbers_its_fields):
            found[index] = None
    return list(zip(lines, found, strict=True))


def _field_pattern(lines: list[str]) -> re.Pattern[str]:
    """The pattern of a field's first line in this form.

    Another separator counts beside the colon if the items' identifiers have it.
    """
    starts = [line for line in lines if "identifier" in line.lower()]
    for separator in _OTHER_SEPARATORS:
        pattern = re.compile(f"{_LABEL}(?:{separator})(?P<value>.*)")
        found = [_labelled(line, 0, pattern) for line in starts]
        # Once, it is a table's header or part of the instructions.
        if sum(each.key == ID_LABEL for each in found if each) > 1:
            return re.compile(f"{_LABEL}(?:{_COLON}|{separator})(?P<value>.*)")
    return re.compile(f"{_LABEL}{_COLON}(?P<value>.*)")


def _labelled(line: str, number: int, pattern: re.Pattern[str]) -> LabelledLine | None:
    match = pattern.match(line)
    if match is None:
        return None
    value = match["value"].rstrip()
    emphasis = match["emphasis"]
    if emphasis and not match["closed"]:  # it closes after the colon, or after the value
        if value.startswith(emphasis):
            value = value.removeprefix(emphasis)
        else:
            value = value.removesuffix(emphasis)
    label = " ".join(match["label"].split())
    key = key_of(re.sub(r"\d+", r" \g<0> ", label.lower()))
    indent = len(match["indent"].expandtabs())
    marker = match["marker"].strip()
    return LabelledLine(_SYNONYMS.get(key, key), label, value.strip(), indent, marker, number)


def _is_numbered(line: LabelledLine) -> bool:
    return line.marker.endswith((".", ")"))


def _flush_left(lines: list[str], pattern: re.Pattern[str]) -> list[str]:
    """The lines, without the indent of fields that stand under their item, as in a list."""
    flush = []
    item_indent: str | None = None
    field_indent: str | None = None
    for line in lines:
        labelled = _labelled(line, 0, pattern)
        indent = line.removesuffix(line.lstrip())
        is_start = labelled and labelled.key == ID_LABEL
        if is_start and (item_indent is None or len(indent) <= len(item_indent)):
            item_indent, field_indent = indent, None
        elif item_indent is not None:
            if field_indent is None and line.strip():
                field_indent = indent if labelled else item_indent
            if field_indent and line.startswith(field_indent):
                flush.append(item_indent + line.removeprefix(field_indent))
                continue
        flush.append(line)
    return flush


def _known_key(typed: str, labels: Collection[str]) -> str | None:
    """The key that was meant. Left in the value above, a misspelt field would be lost."""
    unnumbered = re.sub(r"\d+", "n", typed)
    if typed in labels or unnumbered in labels:
        return typed
    # One word, such as `Note:`, is as likely to be part of a value.
    phrases = [label for label in labels if "_" in label]
    close = get_close_matches(unnumbered, phrases, n=1, cutoff=NEAR_MISS)
    if not close:
        return None
    number = re.search(r"\d+", typed)
    if bool(number) != ("_n_" in close[0]):
        return None
    if number:
        return close[0].replace("_n_", f"_{number[0]}_")
    return close[0]


def _is_continuation(line: LabelledLine, blocks: list[_Block]) -> bool:
    if not blocks:
        return False
    return line.indent >= blocks[-1].first.indent + _CONTINUATION_INDENT


def _value(block: _Block) -> str:
    """A field's whole value, without the dividers and headings that follow it."""
    rest = list(block.rest)
    while rest:
        has_text_above = block.first.value or any(rest[:-1])
        is_heading = has_text_above and rest[-2:-1] == [""] and _ITEM_HEADING.fullmatch(rest[-1])
        if not is_heading and not _DIVIDER.fullmatch(rest[-1]):
            break
        rest.pop()
    return "\n".join([block.first.value, dedent("\n".join(rest))]).strip("\n")
