"""A load takes each file from the disk once."""

import gzip
import io
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from histories import ROOT
from table_files import workbook

import evalpages
from evalpages.loading.project import Project
from evalpages.parsing import held_files
from evalpages.parsing.held_files import holding_files, whole_file

FIXTURES = ROOT / "tests/fixtures"
TOOLS = sorted(path.name for path in FIXTURES.iterdir() if path.is_dir())


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """How often each file under `tmp_path` is opened, by whichever library."""
    counts = Counter()
    real_open = io.open

    def counting_open(file, mode="r", *args, **kwargs):
        if "r" in mode and isinstance(file, str | Path):
            path = Path(file).resolve()
            if path.is_relative_to(tmp_path / "runs"):
                counts[path.relative_to(tmp_path / "runs").as_posix()] += 1
        return real_open(file, mode, *args, **kwargs)

    monkeypatch.setattr("io.open", counting_open)
    monkeypatch.setattr("builtins.open", counting_open)
    return counts


@pytest.mark.parametrize("tool", TOOLS)
def test_each_tools_files_are_opened_once(tmp_path, opened, tool):
    shutil.copytree(FIXTURES / tool, tmp_path / "runs")
    assert Project(folder=tmp_path).read().runs
    assert set(opened.values()) == {1}


def test_forms_stray_files_attachments_and_item_files_are_opened_once(tmp_path, opened):
    result = {"id": "a", "passed": True, "attachments": [{"path": "server.log"}]}
    files = {
        "one.json": json.dumps({"results": [result]}),
        "two.json": json.dumps({"results": [result | {"passed": False}]}),
        "one.review.yml": "why: fine",
        "server.log": "timed out",
        "notes.txt": "Nothing here.",
        "typed/monday.txt": "Report title: Monday\n\nItem: a\nResult: pass\n",
        "typed/judge.txt": "Judge model: small\nJudge instructions: Be fair.\n",
        "items/q1.json": '{"id": "q1", "input": "One?", "passed": true}',
        "items/q2.json": '{"id": "q2", "input": "Two?", "passed": false}',
    }
    runs = tmp_path / "runs"
    for name, text in files.items():
        (runs / name).parent.mkdir(parents=True, exist_ok=True)
        (runs / name).write_text(text)
    (runs / "packed.csv.gz").write_bytes(gzip.compress(b"id,pass\nb,true\n"))
    workbook(Results=[["id", "pass"], ["c", True]]).save(runs / "book.xlsx")
    assert len(evalpages.load(runs)) == 6
    assert opened == dict.fromkeys([*files, "packed.csv.gz", "book.xlsx"], 1)


def test_files_are_held_only_within_the_block_and_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(held_files, "HELD_BYTES", 5)
    first, second = tmp_path / "first", tmp_path / "second"
    first.write_bytes(b"old")
    second.write_bytes(b"old")
    with holding_files():
        whole_file(first)
        first.write_bytes(b"new")
        assert whole_file(first) == b"old"
        whole_file(second)
        assert whole_file(first) == b"new"
    first.write_bytes(b"end")
    assert whole_file(first) == b"end"
