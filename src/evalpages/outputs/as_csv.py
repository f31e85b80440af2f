"""A run's ids, outcomes and numbers for a spreadsheet."""

import csv
import io
from collections import Counter
from functools import lru_cache

from evalpages.model import measures
from evalpages.model.attempts import ERRORED, FAILED, PASSED, SCORED, UNSCORED, item_outcome
from evalpages.model.classes import ClassAnswers
from evalpages.model.digest import RunDigest
from evalpages.model.scores import COLUMN_PREFIX

_FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r\n")  # a spreadsheet runs a cell that starts with one
_OTHER_SEPARATORS = frozenset(";\t")  # some spreadsheets split an unquoted cell at these
_COUNTED = {"passed": PASSED, "failed": FAILED, "errored": ERRORED, "unscored": UNSCORED}


def run_csv(run: RunDigest) -> str:
    """A run as CSV, with a row for each item: its outcome, its attempts, its amounts and scores."""
    columns: dict[str, list[object]] = {
        "id": list(map(as_text, run.ids)),
        "outcome": list(map(item_outcome, run.attempts)),
    }
    for heading, letter in _COUNTED.items():
        columns[heading] = [attempts.count(letter) for attempts in run.attempts]
    for measure in measures.amounts_of(run.facts):
        columns[measure.column or measure.name] = list(map(_as_number, run.values(measure.name)))
    if SCORED in "".join(run.attempts):
        columns["scored"] = [attempts.count(SCORED) for attempts in run.attempts]
    for name, column in run.score_columns.items():
        if not column.is_verdict:
            columns[f"scores.{name}"] = list(map(_as_number, run.values(COLUMN_PREFIX + name)))
    if run.corrections:
        columns["corrected_from"] = [
            item_outcome(run.graded_at(item)) if item in run.corrections else "" for item in run.ids
        ]
    texts = list(run.ids)
    if run.classes:
        truths, predictions = _class_columns(run, run.classes)
        columns["class"] = list(map(as_text, truths))
        columns["predicted"] = list(map(as_text, predictions))
        texts = list(map("".join, zip(texts, truths, predictions, strict=True)))
    if run.judgments:
        columns |= _judgment_columns(run)
    out = io.StringIO()
    out.write("\ufeff")  # without it Excel does not read UTF-8
    writer = csv.writer(out, lineterminator="\n")
    quoting_writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    rows = [tuple(columns), *zip(*columns.values(), strict=True)]
    for text, row in zip(["".join(columns), *texts], rows, strict=True):
        if _OTHER_SEPARATORS.isdisjoint(text):
            writer.writerow(row)
        else:
            quoting_writer.writerow(row)
    return out.getvalue()


def _class_columns(run: RunDigest, classes: ClassAnswers) -> tuple[list[str], list[str]]:
    """Each item's true class, and the predicted one: of several attempts, the first wrong one."""
    names = (*classes.names, classes.other_name)
    truths = [""] * len(run.ids)
    predictions = [""] * len(run.ids)
    for position, truth, predicted in classes.answers():
        if predictions[position] == truths[position]:
            truths[position], predictions[position] = names[truth], names[predicted]
    return truths, predictions


def _judgment_columns(run: RunDigest) -> dict[str, list[object]]:
    """How many of each item's judgments each side won, and how many were ties."""
    counts: dict[str, Counter[str]] = {"ties": Counter()}
    for each in run.judgments:
        headings = {"a": f"wins.{each.a}", "b": f"wins.{each.b}", "tie": "ties"}
        for heading in headings.values():
            counts.setdefault(heading, Counter())
        counts[headings[each.winner]][each.item] += 1
    return {heading: [counts[heading][item] for item in run.ids] for heading in sorted(counts)}


def as_text(cell: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    if cell.startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


@lru_cache(maxsize=4_000)  # steps and scores have few values, and fill many cells
def _as_number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.10g}"
