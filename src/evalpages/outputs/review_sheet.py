"""The review sheet: a run's answers, with room for a person's verdict, as CSV or Excel."""

import csv
import io
import json
import re

from evalpages.model.attempts import item_outcome, outcome_of
from evalpages.model.digest import RunDigest
from evalpages.model.review import SHEET_COLUMNS, answer_code
from evalpages.model.run import Result
from evalpages.model.text import NOT_IN_XML
from evalpages.outputs.as_csv import as_text

SheetRow = dict[str, str]

_CELL_CHARS = 16_000  # Excel holds 32,767, and counts an emoji twice
_CUT = "\n[… cut here to fit the cell …]\n"
_STAYS_AS_IT_IS = re.compile(r"0|[1-9]\d{0,10}")
# What a spreadsheet would save as another text: 007, 1.10, 2026-03-02, Mar-2, true.
_LIKE_A_VALUE = re.compile(
    r"(?i)['\d.($].*|true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/. ]*\d+"
)
_WIDTHS = {"input": 42, "golden_answer": 30, "answer": 48, "grader_reason": 32, "your_note": 28}
_USUAL_WIDTH = 16
_TO_FILL_IN = ("your_verdict", "your_note")
_PROMPT = "Choose pass if the answer is good enough, and fail if it is not. Leave empty to skip."


def sheet_row(run: RunDigest, item: str, attempts: list[Result]) -> SheetRow:
    """An item's row, with the grader's own outcome whatever people have said since."""
    row = dict.fromkeys(SHEET_COLUMNS, "")
    row["id"] = item
    row["input"] = attempts[0].input or ""
    row["golden_answer"] = attempts[0].expected or attempts[0].pass_condition or ""
    row["answer"] = _of_each([_answer(result) for result in attempts])
    row["grader_outcome"] = item_outcome("".join(map(outcome_of, attempts)))
    row["grader_reason"] = _of_each([result.reason or result.error or "" for result in attempts])
    row["run"] = run.id
    row["answer_code"] = answer_code(run.answer(item))
    return {name: _fitted(text) for name, text in row.items()}


def _answer(result: Result) -> str:
    """The output, then the calls and replies that led to it, since a verdict covers those too."""
    output = (result.output or "").strip()
    lines = []
    for turn in result.trace:
        content = (turn.content or "").strip()
        if turn.tool and turn.arguments is not None:
            lines.append(f"[called {turn.tool} {json.dumps(turn.arguments, ensure_ascii=False)}]")
        elif turn.tool:
            lines.append(f"[called {turn.tool}]")
        elif turn.role == "assistant" and content != output:
            lines.append(content)
    steps = "\n".join(filter(None, lines))
    if output and steps:
        return f"{output}\n\nBefore this answer:\n{steps}"
    return output or steps


def _of_each(texts: list[str]) -> str:
    if len(set(texts)) == 1:
        return texts[0]
    return "\n\n".join(f"Attempt {number}: {text}" for number, text in enumerate(texts, 1) if text)


def _fitted(text: str) -> str:
    text = NOT_IN_XML.sub("\ufffd", text)
    if len(text) <= _CELL_CHARS:
        return text
    return text[: _CELL_CHARS // 2] + _CUT + text[-_CELL_CHARS // 2 :]


def as_csv(rows: list[SheetRow]) -> bytes:
    """The sheet as CSV. Every cell is quoted, as some spreadsheets split a bare one at a `;`."""
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(rows[0])
    for row in rows:
        names = {column: _as_name(row[column]) for column in ("id", "run")}
        writer.writerow(map(as_text, (row | names).values()))
    return out.getvalue().encode("utf-8-sig")  # without the mark, Excel does not read UTF-8


def _as_name(name: str) -> str:
    """An id that comes back from a spreadsheet as it went in."""
    if _LIKE_A_VALUE.fullmatch(name) and not _STAYS_AS_IT_IS.fullmatch(name):
        return f"'{name}"
    return name


def as_workbook(rows: list[SheetRow]) -> bytes:
    """The sheet for Excel, with the cells to fill in tinted, and pass or fail to choose in each."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Review"
    sheet.freeze_panes = "B2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    tint = PatternFill("solid", fgColor="FFF2CC")
    for column, name in enumerate(rows[0], 1):
        sheet.column_dimensions[get_column_letter(column)].width = _WIDTHS.get(name, _USUAL_WIDTH)
        sheet.cell(1, column, name).font = Font(bold=True)
        for number, row in enumerate(rows, 2):
            cell = sheet.cell(number, column, row[name] or None)
            cell.alignment = wrapped
            if row[name]:
                cell.data_type = "s"  # else a text that starts with = is a formula
                cell.quotePrefix = True  # and this keeps it a text when someone edits the cell
            if name in _TO_FILL_IN:
                cell.fill = tint
                cell.number_format = "@"
    choice = DataValidation(
        type="list", formula1='"pass,fail"', allow_blank=True, showInputMessage=True, prompt=_PROMPT
    )
    letter = get_column_letter(SHEET_COLUMNS.index("your_verdict") + 1)
    choice.add(f"{letter}2:{letter}{len(rows) + 1}")
    sheet.add_data_validation(choice)
    for selection in sheet.sheet_view.selection:  # so that the prompt shows on opening
        selection.activeCell = selection.sqref = f"{letter}2"
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()
