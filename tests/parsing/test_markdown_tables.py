from pathlib import Path

import pytest

import evalpages

TABLE = '| id | answer | result |\n|-|:-:|---|\n| `a` | x \\| y | ✅ |\n| b | "no | **Fail** |\n'
REPORT = (
    f"# Results\n\n**Model:** small\n\n| kind | n |\n|--|--|\n| all | 2 |\n\n{TABLE}\nThanks.\n"
)


def save(name, text):
    Path("runs").mkdir(exist_ok=True)
    Path("runs", name).write_text(text, "utf-8")


def test_a_file_that_is_named_is_read(here):
    save("a.md", REPORT)
    [run] = evalpages.load("runs/a.md")
    found = [(each.id, each.output, each.passed) for each in run.results]
    assert (run.model, found) == ("small", [("a", "x | y", True), ("b", '"no', False)])


def test_in_a_folder_it_needs_a_setting(here):
    save("a.md", REPORT)
    save("b.csv", "id,passed\nc,true\n")
    assert len(evalpages.load()) == 1
    Path("evalpages.yml").write_text("sources: {a.md: {format: table}}")
    assert len(evalpages.load()) == 2


def test_two_tables_of_results_are_refused(here):
    save("a.md", f"{TABLE}\n{TABLE}")
    with pytest.raises(evalpages.EvalpagesError, match="tables on lines 1 and 6"):
        evalpages.load("runs/a.md")
