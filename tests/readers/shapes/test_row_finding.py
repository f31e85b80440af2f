import gzip

import pytest
from table_files import CLEAN, workbook

from evalpages.model.errors import EvalpagesError
from evalpages.model.settings import Settings, SiteSettings, SourceRule
from evalpages.readers.registry import UnknownFormatError


def test_workbook(folder):
    rows = [["Results"], [], ["id", "pass", "cost_usd", "latency_ms"]]
    rows += [["007", True, 0.03, 1250], ["é", False, 1.5, 80.5]]
    book = workbook(About=[["Made on Tuesday"]], Rows=rows)
    assert folder.results(book, "results.xlsx") == folder.results(CLEAN)


@pytest.mark.parametrize("data", [{"name": "x", "scripts": {"test": "y"}}, [1, 2], [{"a": 1}]])
def test_other_data_is_no_table(folder, data):
    with pytest.raises(UnknownFormatError):
        folder.runs(data, "other.json")


def test_a_cut_short_workbook(folder):
    with pytest.raises(EvalpagesError, match="damaged"):
        folder.runs(b"PK\x03\x04 cut short", "r.xlsx")


def test_an_item_named_like_a_total_is_kept(folder):
    assert folder.grades("id,pass\nproduct,1\nsum,0\n") == [("product", True), ("sum", False)]


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("id,pass\na,1\nb,1\ntotal,0", "total"),
        ("id,pass\na,true\nb,true\ntotal,1", "total"),
        ("id,score\na,1\nb,1\ntotal,0.2", "total"),
        ("id,input,pass\na,Why?,0\ntotal,What is the total?,0", "total"),
        ("question,answer,pass\nWhy?,So.,1\nHow do I pay?,,", "How do I pay?"),
        ("id,question,pass\na,Why?,1\n,How do I pay?,", "How do I pay?"),
        ("name,answer,pass\nit greets the user,Hi,1\nit says good bye,,", "it says good bye"),
        ("id,pass\na,1\nb,0\nTotal,1", "b"),
        ("id,pass\na,1\nb,1\nTotal,2/2", "b"),
        ("id,score\na,1\nb,0\nTotal,50%", "b"),
        ("id,score\na,4\nb,5\nTotal,9\nAverage,4.5", "b"),
    ],
)
def test_a_closing_row_is_an_item_unless_it_sums_up(folder, rows, last):
    assert folder.results(rows + "\n")[-1].id == last


def test_a_gzipped_table(folder):
    assert folder.results(gzip.compress(CLEAN.encode()), "r.CSV.gz") == folder.results(CLEAN)


def test_a_merge_conflict_is_refused_unless_it_is_an_answer(folder):
    conflict = "<<<<<<< HEAD\na,true\n=======\na,false\n>>>>>>> main\n"
    with pytest.raises(EvalpagesError, match="line 2: starts a merge conflict"):
        folder.runs(f"id,pass\n{conflict}")
    assert folder.grades(f'id,pass,output\na,true,"{conflict}"\n') == [("a", True)]


def test_the_encoding_of_a_source_wins(folder):
    site = SiteSettings(encoding="cp1251", sources={"*.csv": SourceRule(encoding="cp1257")})
    assert folder.grades("id,pass\nŠī,1".encode("cp1257"), settings=Settings(site)) == [
        ("Šī", True)
    ]


def test_hidden_columns_and_sheets_give_no_text(folder):
    header = ["id", "pass", "notes", "salary", "error", "output"]
    book = workbook(
        Rows=[header, ["a", "fail: private", "private", "private", "private", "shown"]],
        Old=[header, ["private", True]],
    )
    book["Rows"].column_dimensions.group("B", "E", hidden=True)
    book["Old"].sheet_state = "hidden"
    [result] = folder.results(book, "r.xlsx")
    assert (result.passed, result.output) == (False, "shown")
    assert "private" not in repr(result)
    assert folder.results(book, "r.xlsx", notes="notes")[0].notes == "private"
