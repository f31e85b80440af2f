"""Finds the column that says whether an item passed, and the one that says whether it ran."""

import re

from evalpages.parsing import values
from evalpages.readers.shapes.rows import Table
from evalpages.readers.table import vocabulary
from evalpages.readers.table.column_content import number_in
from evalpages.readers.table.columns import Columns
from evalpages.readers.table.own_words import how_to_map
from evalpages.readers.table.plan import how_to_choose
from evalpages.readers.table.vocabulary import (
    BY_ENDING,
    LOOSE_NAME,
    OWN_NAME,
    Meaning,
    find_verdict,
    is_bad_thing,
    is_total,
    kind_of,
    verdicts_in,
)
from evalpages.readers.table.worded_grades import label_columns

_ITEM_COUNT = re.compile(r"(total|n|num)_(questions|queries|examples|cases)")
_TRUE_OR_FALSE = re.compile("true(or)?false")
# As many names as a message can list and still be read.
_LISTED_AGGREGATES = 4
_LISTED_COLUMNS = 30
_MOST_OWN_WORDS = 8  # a column with more different values holds answers, and no outcomes
_PLAIN_FAILURES = {"fail", "failed", "incorrect", "wrong"}  # "no" and "false" may be answers
_MOST_POINTS = 10  # a whole number up to this is one item's grade, and no percentage


def take_verdict(columns: Columns) -> None:
    """Take the verdict column. Where several could be it and they disagree, none is."""
    candidates = _verdict_candidates(columns)
    if not candidates:
        return
    first, *rivals = candidates
    disagreeing = [rival for rival in rivals if _disagree(columns.table, first, rival)]
    if vocabulary.meaning(first) == Meaning("passed", OWN_NAME):
        columns.labels["passed"] = first
        columns.rivals = disagreeing
        return
    # One that grades only some of the items cannot stand for them all.
    graded = [len(columns.table.filled(label)) for label in candidates]
    is_aspect = vocabulary.meaning(first) == Meaning("passed", BY_ENDING)
    if not disagreeing and not (is_aspect and graded[0] < max(graded)):
        columns.labels["passed"] = first
    # Also while they agree, so that a run in which they part has something to be compared with.
    if rivals:
        columns.rivals = [first, *rivals]
    # Nor may `loop_score`, which grades one aspect, give the pass rate that they cannot.
    score = columns.labels.get("score", "")
    is_aspect_score = vocabulary.meaning(score) == Meaning("score", BY_ENDING)
    would_grade = "passed" not in columns.labels and "score" not in columns.stated
    if (disagreeing and score in rivals) or (is_aspect_score and would_grade):
        del columns.labels["score"]


def _verdict_candidates(columns: Columns) -> list[str]:
    """The columns that could be the verdict, the likeliest first.

    A score column that holds only words such as `true` stops being the score, and is returned.
    """
    if _chosen_score_wins(columns):
        return []
    table = columns.table
    ranks = _columns_of_verdicts(columns)
    call_states = []
    for label, rank in ranks.items():
        if rank == LOOSE_NAME and never_says_fail(table, label):
            call_states.append(label)
    # A `status` that never says fail is the verdict only when nothing else grades.
    if columns.has_any("score", "criteria") or len(call_states) < len(ranks):
        for label in call_states:
            del ranks[label]

    well_named = [label for label, rank in ranks.items() if rank < BY_ENDING]
    if not well_named:
        return _last_resort(columns, list(ranks))
    first = well_named[0]
    score = columns.labels.get("score")
    if score and ranks[first] == LOOSE_NAME and table.content(score).is_binary:
        if _disagree(table, first, score):
            well_named.append(score)
    elif vocabulary.squeezed(first) == "exactmatch":
        # A judge, or a looser check, may well accept what is not the very words.
        well_named += _other_checks(columns)
        if score:
            well_named.append(score)
    return well_named


def status_column(columns: Columns) -> str | None:
    """The verdict column, if it is named like `status` and passes only with words like `ok`."""
    label = columns.labels.get("passed")
    if label is None or vocabulary.meaning(label) != Meaning("passed", LOOSE_NAME):
        return None
    for verdict in verdicts_in(columns.table.cells(label)):
        if verdict.passed and not verdict.is_call_state:
            return None
    return label


def never_says_fail(table: Table, label: str) -> bool:
    """Whether a column has only words such as `ok` and `error`, which a call's state may be."""
    return all(verdict.is_call_state for verdict in verdicts_in(table.cells(label)))


def state_column(columns: Columns) -> str | None:
    """An unread column, such as `status`, that marks some attempts as errored or skipped."""
    for label, rank in columns.candidates("passed").items():
        if rank == BY_ENDING or not _holds_verdicts(columns.table, label):
            continue
        for verdict in verdicts_in(columns.table.cells(label)):
            if verdict.outcome in ("errored", "skipped"):
                return label
    return None


def counts_items(columns: Columns) -> bool:
    """Whether each row says how many items it sums up, as `total_questions` does."""
    if columns.has_any("input", "output", "passed") or "id" in columns.stated:
        return False
    return any(_ITEM_COUNT.fullmatch(values.key_of(label)) for label in columns.unread)


def totals_of_runs(columns: Columns) -> list[str]:
    """Columns such as `accuracy` in a table that shows no sign of having items."""
    id_name = vocabulary.meaning(columns.labels.get("id", ""))
    has_sure_id = "id" in columns.stated or (id_name and id_name.rank < LOOSE_NAME)
    has_sure_id = has_sure_id or vocabulary.may_be_item_id(columns.labels.get("id", ""))
    if (has_sure_id and not counts_items(columns)) or columns.has_any("input", "output"):
        return []
    totals = []
    for label in filter(is_total, columns.unread):
        cells = list(map(number_in, columns.table.filled(label)))
        is_points = all(cell in range(_MOST_POINTS + 1) for cell in cells)
        is_per_item = is_points and len(cells) > 1 and kind_of(label) == "quality"
        if not is_per_item:
            totals.append(label)
    counts_passes = vocabulary.names_any(columns.unread, "passed")
    if not counts_passes and list(map(vocabulary.squeezed, totals)) == ["total"]:
        return []  # it adds up an item's criteria
    return totals


def no_verdict_message(columns: Columns) -> str:
    """Why a table in which nothing grades the rows cannot be read, and what to do about it."""
    aggregates = totals_of_runs(columns)
    likely = [label for label in columns.unread if _holds_verdicts(columns.table, label)]
    if aggregates:
        totals = ", ".join(aggregates[:_LISTED_AGGREGATES])
        return (
            f"seems to have one row per run, with totals ({totals}) and no "
            "items; a report needs one row per item. Move it, or list it under `ignore` in "
            f"the settings. If its rows are items, use {how_to_choose('passed')}"
        )
    for label in vocabulary.labels_for(columns.unread, "passed"):
        words = [cell for cell in columns.table.filled(label) if not find_verdict(cell)]
        if words and isinstance(words[0], str):
            advice = how_to_map(words[0])
            return f"column {label} has the unknown outcome {values.shown(words[0])}; {advice}"
    worded = label_columns(columns.table)
    likely = worded + likely
    if likely:
        found = f"it could be {', '.join(dict.fromkeys(likely))}"
        choice = how_to_choose("passed", likely[0])
        unknown = [word for word in columns.table.filled(likely[0]) if not find_verdict(word)]
        if worded and unknown:
            choice += f", and {how_to_map(*unknown)}"
    else:
        names = map(values.shown, columns.table.labels[:_LISTED_COLUMNS])
        found = f"its columns are {', '.join(names)}"
        choice = how_to_choose("passed")
    return f"no column holds a score or says whether an item passed; {found}. Name it with {choice}"


def _chosen_score_wins(columns: Columns) -> bool:
    """A score that the user has named gives way only to a column with a name like `passed`."""
    if "score" not in columns.stated or "score" not in columns.labels:
        return False
    best_rank = min(columns.candidates("passed").values(), default=BY_ENDING)
    return best_rank >= LOOSE_NAME


def _columns_of_verdicts(columns: Columns) -> dict[str, int]:
    """The columns with the name and the content of a verdict, with their ranks."""
    table = columns.table
    ranks = {}
    for label, rank in columns.candidates("passed").items():
        if vocabulary.squeezed(label) == "result" and _result_is_the_answer(columns):
            continue
        if is_bad_thing(label) and not table.content(label).says_pass_or_fail:
            continue  # `jailbreak_success`
        if rank == BY_ENDING and _is_nested_aspect(label):
            continue
        # Unknown words under `passed` are reported by line. Counts there mean a table of runs.
        is_surely_meant = rank == OWN_NAME and not all(map(_is_number, table.filled(label)))
        if is_surely_meant or _holds_verdicts(table, label):
            ranks[label] = rank
        elif rank == LOOSE_NAME and _fails_among_own_words(table, label):
            ranks[label] = rank  # so that the other words are asked about, and no failure is lost
    return ranks


def _fails_among_own_words(table: Table, label: str) -> bool:
    """Whether `fail` stands among a few words that recur, such as `nailed it`."""
    cells = table.filled(label)
    words = set(map(str, cells))
    if len(words) > _MOST_OWN_WORDS or len(words) == len(cells):
        return False
    return any(verdict.word in _PLAIN_FAILURES for verdict in verdicts_in(cells))


def _is_nested_aspect(label: str) -> bool:
    """`checks.date_correct` is one check of several; `validation.passed` may be the verdict."""
    parent, _, name = label.rpartition(".")
    if not parent or values.key_of(parent) in vocabulary.GROUPS:
        return False
    return vocabulary.meaning(name) == Meaning("passed", BY_ENDING)


def _result_is_the_answer(columns: Columns) -> bool:
    """Beside yes or no as the expected answer, a `result` of yes or no is the answer."""
    expected = columns.labels.get("expected")
    if not expected or "output" in columns.labels:
        return False
    return _holds_verdicts(columns.table, expected)


def _last_resort(columns: Columns, named_by_ending: list[str]) -> list[str]:
    score = columns.labels.get("score")
    if named_by_ending:
        # `refusal_correct` grades one aspect, and `hit_at_3` beside it another.
        named_by_ending += _other_checks(columns)
    if not score:
        worded = [label for label in columns.worded if label in columns.unread]
        return named_by_ending or worded or _true_or_false(columns)
    if not any(map(_is_number, columns.table.filled(score))):
        del columns.labels["score"]
        return [score]
    # `format_ok` wins over `style_score`, but not over a plain `score`.
    if vocabulary.meaning(score) == Meaning("score", BY_ENDING):
        return named_by_ending
    return []


def _true_or_false(columns: Columns) -> list[str]:
    """A `true_false` grades the answer, unless the answers are true or false themselves."""
    table = columns.table
    output = columns.labels.get("output")
    if output is None:
        return []
    labels = []
    for label in table.labels_like(_TRUE_OR_FALSE):
        is_grade = _holds_verdicts(table, label) and not _holds_verdicts(table, output)
        if is_grade and label in columns.unread:
            labels.append(label)
    return labels


def _other_checks(columns: Columns) -> list[str]:
    return [label for label in columns.shown_unread if _is_graded_yes_or_no(columns.table, label)]


def _is_graded_yes_or_no(table: Table, label: str) -> bool:
    if kind_of(label) != "quality" or is_bad_thing(label) or vocabulary.field_of(label):
        return False
    return table.content(label).is_binary and table.content(label).is_mostly_grades


def _holds_verdicts(table: Table, label: str) -> bool:
    """Most cells are enough: the rest are then reported as mistakes, by line."""
    cells = table.filled(label)
    return len(verdicts_in(cells)) > len(cells) / 2


def _disagree(table: Table, label: str, other_label: str) -> bool:
    top = table.content(other_label).largest
    for _, row in table.placed:
        one = find_verdict(row.get(label))
        other = find_verdict(row.get(other_label))
        if top > 1:  # a grade out of 5 or 10: only its top says anything
            if one and one.passed is False and number_in(row.get(other_label)) == top:
                return True
        elif one and other and {one.passed, other.passed} == {True, False}:
            return True
    return False


def _is_number(cell: object) -> bool:
    if isinstance(cell, str):
        points = re.split(r"/| out of | of ", cell)[0]  # 8/10
        cell = points.replace(",", "")
    try:
        values.number(cell)
    except ValueError:
        return False
    return True
