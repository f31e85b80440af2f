"""Results typed as a plain-text form, as a table with a row for each item."""

import re
from collections import Counter
from collections.abc import Callable
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from evalpages.model.errors import EvalpagesError
from evalpages.model.run import Rubric
from evalpages.parsing import rubrics, values
from evalpages.parsing.faults import Faults
from evalpages.parsing.forms import (
    Field,
    LabelledLine,
    is_gap,
    label_of,
    labelled_lines,
    read_form,
    short_value,
    split_lines,
    without_question_numbers,
)
from evalpages.parsing.records import NEAR_MISS
from evalpages.readers.fields import Row
from evalpages.readers.forms import report_labels
from evalpages.readers.forms.form_kinds import ID_LABELS, RUN_LABELS
from evalpages.readers.forms.typed_cells import plain_measure, with_plain_cells
from evalpages.readers.remarks import FileWarning
from evalpages.readers.source import Source
from evalpages.readers.table import vocabulary
from evalpages.readers.table.outcome_words import find_verdict
from evalpages.readers.table.table import FoundTable, Table
from evalpages.readers.table.totals import TOTALS_KEY, tally_in

# As `init --forms` writes them. Their columns keep the typed spelling, which has the unit.
_MEASURE_LABELS = ("cost_usd", "latency_seconds")
# Ours, which are labels wherever they stand.
_ITEM_LABELS = (
    *("case_type", "test_input", "golden_reference_answer", "what_this_tests", "pass_condition"),
    *("notes", "tags", "answer_given", "result", "criterion_n_score"),
    *_MEASURE_LABELS,
    *report_labels.FAILURE_LABELS,
)
# `title` and `total_points` could be an item's.
_RUBRIC_LABELS = set(rubrics.FORM_LABELS) - {"title", "total_points", "passing_score"}
_HEADER_LABELS = (*RUN_LABELS, report_labels.PASSING_SCORE, "suite")
# The fields whose values run over several lines, in which any `Word:` may be text.
_LONG_FIELDS = {
    "input",
    "expected",
    "output",
    "reason",
    "notes",
    "tests",
    "pass_condition",
    "error",
}
_VERDICT_LABELS = ("result", "verdict", "outcome", "passed", "pass", "pass_fail", "pass_or_fail")
_NUMBER = re.compile(r"\$?[\d.,]+\s*(/\s*\d+|[a-z%]{0,7})")
_MEASURES: dict[str | None, Callable[[str], float]] = {
    "cost_usd": values.dollars,
    "latency_s": values.seconds,
    "steps": values.count,
    "input_tokens": values.count,
    "output_tokens": values.count,
}
_INITIALS = {"q": "Question", "a": "Answer given"}
# Grades that are not quite fields, such as `Result; fail` and `Score - 2`.
_STRAY_VERDICT = re.compile(r"(?i)\b(result|verdict|outcome)\W{1,6}(pass|fail)(ed)?\b")
_STRAY_SCORE = re.compile(r"(?im)^ *score\W{1,6}\d+")


def form_table(source: Source) -> FoundTable:
    """The form's items. Labels above the first describe the run, and given again start another."""
    text, tally = _without_tally(source.text)
    lines = labelled_lines(text)
    if not any(line.key in ID_LABELS for line in lines):
        text = without_question_numbers(text)
        lines = labelled_lines(text)
    typed_keys = {line.key for line in lines}
    id_key = next((key for key in ID_LABELS if key in typed_keys), ID_LABELS[0])
    rubric = source.settings.definitions(source.rule.suite or source.folder_suite).rubric
    has_ids = id_key in typed_keys or any(
        report_labels.is_near(key, [id_key]) for key in typed_keys
    )
    if not has_ids:
        id_key = _first_item_label(lines)
    spellings = _further_labels(lines, id_key, rubric)
    warnings = []
    for line in _measures_after_texts(lines, spellings, source.text):
        spellings[line.key] = line.label
        if line.value:
            warnings.append(
                f"line {line.number}: '{line.label}:' is read as a label; "
                "indent it if it is part of the text above it"
            )
    # Beside an answer's own label or a `B:`, `A:` is part of a text.
    if typed_keys & {"q", "question"} and not typed_keys & {"b", "answer", "answer_given"}:
        spellings |= _INITIALS
    labels = [id_key, *_ITEM_LABELS, *_HEADER_LABELS, *_RUBRIC_LABELS, *spellings]
    fields = read_form(text, labels, warnings)

    facts: Row = {TOTALS_KEY: tally} if tally else {}
    written_rubric = {}
    item_fields = []
    for field in fields:
        if _unnumbered(field.key) in _RUBRIC_LABELS:
            written_rubric[field.key] = rubrics.tidied(field).value
        else:
            item_fields.append(field)
    if id_key not in [field.key for field in fields]:
        raise EvalpagesError(f"has no items; start each with '{label_of(id_key)}:'")
    for remark in _closing_remarks(item_fields, id_key, text, spellings):
        item_fields.remove(remark)
        facts[spellings[remark.key]] = remark.value
    items = _items(item_fields, id_key, spellings, facts)
    _check_no_verdict_is_lost(items)
    placed = _rows(items, {label_of(id_key): ""} if has_ids else {})
    if any(written_rubric.values()):
        faults = Faults()
        written_rubric["passing_score"] = facts.pop(label_of(report_labels.PASSING_SCORE), "")
        facts["rubric"] = report_labels.rubric_data(rubrics.read_rubric(written_rubric, faults))
        faults.raise_problems()
    if not any(len(row) > has_ids for _, row in placed):
        raise EvalpagesError("is a results form with no result filled in")
    table = with_plain_cells(Table(placed, facts), source.settings)
    return FoundTable(table, list(map(FileWarning, warnings)))


def _unnumbered(key: str) -> str:
    """A key as our lists of labels spell it: `criterion_2_score` is `criterion_n_score`."""
    return re.sub(r"\d+", "n", key)


def _without_tally(text: str) -> tuple[str, Row | None]:
    """The text without a last line such as `2/3 passed`, and that tally.

    A line that may be the end of an answer stays.
    """
    above, _, last = text.rstrip().rpartition("\n")
    tally = tally_in(last)
    if tally is None or "total" not in tally:
        return text, None
    lines = labelled_lines(above)
    if not lines or vocabulary.field_of(lines[-1].label) in _LONG_FIELDS:
        return text, None
    label, colon, _ = last.partition(":")
    if colon and values.key_of(label) in {line.key for line in lines}:
        return text, None  # the other items have it too
    return above, tally


def _first_item_label(lines: list[LabelledLine]) -> str:
    """The label that starts each item, in a form with no identifiers."""
    for line in lines:
        field = vocabulary.field_of(_INITIALS.get(line.key, line.label))
        if field in ("case_type", "input", "output", "passed"):
            return line.key
    return ID_LABELS[0]


def _further_labels(
    lines: list[LabelledLine], id_key: str, rubric: Rubric | None
) -> dict[str, str]:
    """The author's own labels, such as a criterion's name or `Cost`, each as it was typed."""
    criteria = vocabulary.squeezed_set(each.name for each in rubric.criteria) if rubric else set()
    item_count = sum(line.key == id_key for line in lines)
    uses = Counter(line.key for line in lines)
    spellings: dict[str, str] = {}
    is_in_text = is_in_question = False
    for line in lines:
        field = vocabulary.field_of(line.label)
        is_ours = _unnumbered(line.key) in (*_ITEM_LABELS, *_HEADER_LABELS, *_RUBRIC_LABELS)
        is_usual = 2 * uses[line.key] > item_count and (field or _NUMBER.fullmatch(line.value))
        is_criterion = vocabulary.squeezed(line.label) in criteria
        # Above all labels stand the instructions, which may have colons too.
        is_first = not spellings
        is_label = is_ours or line.key == id_key or is_criterion or is_usual
        is_an_answer = field == "output" and line.value and not uses["answer_given"]
        if is_in_question and (field == "expected" or is_an_answer):
            is_label = True
        if is_first and field in vocabulary.RUN_FIELDS:
            is_label = True
        if line.key != "result" and _is_misspelt_result(line):
            spellings[line.key] = "Result"
        if is_label or line.key in spellings or not (is_in_text or is_first):
            spellings.setdefault(line.key, line.label)
            is_in_question = vocabulary.field_of(_INITIALS.get(line.key, line.label)) == "input"
            is_in_text = field in _LONG_FIELDS or line.key.endswith(("description", "graded"))
    known = {*_ITEM_LABELS, *_HEADER_LABELS, id_key}.difference(_MEASURE_LABELS)
    further = {}
    for key, label in spellings.items():
        # A misspelling of one of ours is left for `read_form` to mend.
        if key not in known and not report_labels.is_near(key, known):
            further[key] = label
    return further


def _measures_after_texts(
    lines: list[LabelledLine], further: dict[str, str], form: str
) -> list[LabelledLine]:
    """Labels such as `Cost` that few items have, and that stand between a text and a field."""
    filled = [number for number, text in enumerate(split_lines(form), 1) if text.strip()]
    following = dict(pairwise(filled))
    known = {*ID_LABELS, *_ITEM_LABELS, *_HEADER_LABELS, *further}
    markers = {line.marker for line in lines if line.key in ("answer_given", "result")}
    field_starts: set[int | None] = {None}  # None is the end of the form
    found = []
    for line in reversed(lines):
        if _unnumbered(line.key) in known or line.key in known:
            field_starts.add(line.number)
        elif following.get(line.number) in field_starts and _is_measure(line):
            if line.marker and line.marker not in markers:
                continue  # an entry of a list in the answer
            field_starts.add(line.number)
            found.append(line)
    return found


def _is_measure(line: LabelledLine) -> bool:
    field = vocabulary.field_of(line.label)
    if field not in _MEASURES:
        return False
    try:
        _MEASURES[field](plain_measure(line.value, field).removeprefix("<") or "0")
    except ValueError:
        return False
    return True


def _is_misspelt_result(line: LabelledLine) -> bool:
    """Whether a line is a misspelt `Result:`.

    Left in the answer above, a failure would not count.
    """
    is_near = get_close_matches(line.key, ["result"], cutoff=NEAR_MISS)
    return bool(is_near) and find_verdict(line.value) is not None


def _closing_remarks(fields: list[Field], id_key: str, text: str, further: Row) -> list[Field]:
    """The author's own labels in a paragraph after the last item, such as `Pass rate`."""
    lines = split_lines(text)
    uses = Counter(field.key for field in fields)
    remarks: list[Field] = []
    if uses[id_key] < 2:
        return remarks
    for index in reversed(range(len(fields))):
        key, value, line = fields[index]
        is_verdict = find_verdict(value) and not value[:1].isdigit()
        if key not in further or uses[key] > 1 or is_verdict:
            break
        if not lines[line - 2].strip():
            remarks = fields[index:]
    return remarks


class _Item(NamedTuple):
    """What was typed for one item, and the heading that it stands under."""

    place: str
    own: Row
    heading: Row


def _items(fields: list[Field], id_key: str, spellings: dict[str, str], facts: Row) -> list[_Item]:
    """The form's fields, sorted into items. What holds for every item goes into `facts`."""
    faults = Faults()
    uses = Counter(field.key for field in fields)
    heading: Row = {}
    items: list[_Item] = []
    for key, written, line in fields:
        label = spellings.get(key) or label_of(key)
        field = vocabulary.field_of(key)
        value = written
        if field not in _LONG_FIELDS:
            value = short_value(written)
        if (key in _HEADER_LABELS or key == "owner") and is_gap(value):
            value = ""
        is_about_run = key in _HEADER_LABELS or field in vocabulary.RUN_FIELDS
        may_head_items = key in (*report_labels.FAILURE_LABELS, "notes") or uses[key] == 1
        if key == id_key:
            items.append(_Item(f"line {line}", {label: value}, dict(heading)))
        elif is_about_run and uses[key] > 1 and (not items or label in heading):
            heading[label] = value
        elif (is_about_run and uses[key] == 1) or (may_head_items and not items):
            if value:
                facts[label] = value
        elif not items:
            faults.add(f"line {line}", f"'{label}:' comes before the first '{label_of(id_key)}:'")
        elif label in items[-1].own:
            advice = "start a new item above it, or indent it if it is part of a value"
            cause = f"the item at {items[-1].place} already has '{label}:'; {advice}"
            faults.add(f"line {line}", cause)
        else:
            items[-1].own[label] = value
    faults.raise_problems()
    return items


def _check_no_verdict_is_lost(items: list[_Item]) -> None:
    """Refuse an item whose verdict stands inside another field.

    Left in a text, a failure would not count. Read from it, an answer could grade itself.
    """
    faults = Faults()
    has_verdicts = any(vocabulary.names_any(item.own, "passed") for item in items)
    for item in items:
        if vocabulary.names_any(item.own, "passed"):
            continue
        has_points = any(map(_NUMBER.fullmatch, list(item.own.values())[1:]))
        text = "\n".join(item.own.values())
        stray, label = _STRAY_VERDICT.search(text), "Result"
        if not stray and not has_points:
            stray, label = _STRAY_SCORE.search(text), "Score"
        if stray and (has_verdicts or not has_points):
            advice = f"give the item a line that starts with '{label}:'"
            faults.add(item.place, f"{stray[0]!r} is inside another field; {advice}")
    faults.raise_problems()


def _rows(items: list[_Item], id_cell: Row) -> list[tuple[str, Row]]:
    """Each item that is filled in. `Result` in one and `Verdict` in the next are one column."""
    placed = []
    first_labels: dict[str, str] = {}
    for item in items:
        filled = {label: value for label, value in item.own.items() if value}
        kinds = Counter(map(_column_kind, filled))
        row = {}
        for label, value in filled.items():
            kind = _column_kind(label)
            column = first_labels.setdefault(kind, label) if kinds[kind] == 1 else label
            row[column] = value
        if row:
            placed.append((item.place, id_cell | item.heading | row))
    return placed


def _column_kind(label: str) -> str:
    """A key that labels of one meaning share, as `Cost` and `Cost (USD)` do."""
    key = values.key_of(label)
    if key in _VERDICT_LABELS:
        return "result"
    if vocabulary.field_of(label) == "expected":
        return "expected"
    if key in ("cost", "cost_usd"):
        return "cost"
    if key in ("latency", "latency_s", "latency_seconds", "time_taken"):
        return "latency"
    return label
