"""Home-made tables for tests: saved to a folder, and read back."""

import json
from pathlib import Path

from openpyxl import Workbook

from evalpages.model.settings import Settings
from evalpages.readers.registry import read_runs
from evalpages.readers.remarks import Remarks
from evalpages.readers.source import Source

FIXTURES = Path(__file__).parent / "fixtures" / "table"
CLEAN = "id,pass,cost_usd,latency_ms\n007,true,0.03,1250\né,false,1.5,80.5\n"


class Folder:
    """Saves a file and reads it back."""

    def __init__(self, root):
        self.root = root

    def runs(self, content, name="results.csv", settings=None, **column_flags):
        path = self.root / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, Workbook):
            content.save(path)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        source = Source(path, self.root, settings or Settings(column_flags=column_flags))
        self.remarks = Remarks()
        format_name, runs = read_runs(source, self.remarks)
        assert format_name == "table"
        return runs

    def results(self, *args, **kwargs):
        [run] = self.runs(*args, **kwargs)
        return run.results

    def grades(self, *args, **kwargs):
        return [(each.id, each.passed) for each in self.results(*args, **kwargs)]


def fixture_runs(name):
    source = Source(FIXTURES / name, FIXTURES, Settings())
    remarks = Remarks()
    return read_runs(source, remarks)[1], remarks


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book
