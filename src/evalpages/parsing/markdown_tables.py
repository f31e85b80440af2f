"""The tables in a Markdown file, as rows of cells."""

import re

from evalpages.parsing.documents import check_no_conflict
from evalpages.parsing.workbooks import Line

MARKDOWN_SUFFIXES = (".md", ".markdown")
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")
_UNDER_HEADER = re.compile(r":?-+:?")
_EMPHASIS = re.compile(r"(\*\*|`)([^*`]+)\1")


def markdown_tables(text: str) -> list[list[Line]]:
    """Each table's header and rows, with their line numbers."""
    blocks: list[list[Line]] = [[]]
    for number, line in enumerate(text.split("\n"), 1):
        check_no_conflict(line, number)
        if "|" in line:
            blocks[-1].append((number, _cells(line)))
        elif blocks[-1]:
            blocks.append([])
    tables = []
    for block in blocks:
        for index, (_, cells) in enumerate(block[1:], 1):
            if all(map(_UNDER_HEADER.fullmatch, cells)):
                rows = [(number, row) for number, row in block[index + 1 :] if any(row)]
                tables.append([block[index - 1], *rows])
                break
    return tables


def _cells(line: str) -> list[str]:
    cells = []
    for cell in _BETWEEN_CELLS.split(line.strip().removeprefix("|").removesuffix("|")):
        text = cell.strip().replace("\\|", "|")
        emphasised = _EMPHASIS.fullmatch(text)
        cells.append(emphasised[2] if emphasised else text)
    return cells
