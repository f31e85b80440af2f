"""A classifier's figures, matrix and items on the pages."""

import csv
import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from sites import Crawl, Parsed, cli, files_holding, settings

pytestmark = pytest.mark.slow

BEFORE = {("spam", "spam"): 9, ("spam", "ham"): 1, ("ham", "ham"): 30}
AFTER = {("spam", "spam"): 6, ("spam", "ham"): 3, ("spam", "no idea"): 1, ("ham", "ham"): 30}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()


def write(name, cells, headings=("label", "prediction")):
    pairs = [pair for pair, times in cells.items() for _ in range(times)]
    with Path(f"runs/{name}.csv").open("w", encoding="utf-8", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["id", "input", *headings])
        sheet.writerows([f"m{n}", f"Mail number {n}", *pair] for n, pair in enumerate(pairs))


def write_two_runs():
    write("2026-01-01", BEFORE)
    write("2026-01-02", AFTER)


def write_single_file(path):
    Path(path).write_text(cli("report", "--format", "html").stdout, "utf-8")


def cell_links(page):
    """Each cell's meaning, and where it leads."""
    links = [each for tag, each in page.tags if tag == "a" and "really" in each.get("title", "")]
    return {each["title"]: each.get("href") for each in links}


def items_at(page, anchor):
    """The text of the list that has the id."""
    html = Path(page).read_text("utf-8")
    start = html.index(f'id="{anchor}">')
    Path("cell.html").write_text("<div " + html[start : html.index("</div>", start)], "utf-8")
    return Parsed("cell.html").text


def test_a_run_shows_each_class_beside_the_baseline_and_each_cell_opens_its_items():
    write_two_runs()
    cli("build")
    page = Parsed("site/runs/2026-01-02.html")
    assert "spam 10 items 60.0% 31.3 to 83.2% ↓ from 90.0% 100% 61.0 to 100% no change" in page.text
    links = cell_links(page)
    assert list(links) == [
        "30 really ham, and it said ham",
        "3 really spam, and it said ham",
        "6 really spam, and it said spam",
        "1 really spam, and it said other",
    ]
    address = urlsplit(links["3 really spam, and it said ham"])
    listed = items_at(Path("site/runs", address.path), address.fragment)
    assert listed.endswith("3 items m6 Mail number 6 m7 Mail number 7 m8 Mail number 8")
    assert Crawl("site").faults() == []


def test_the_suite_and_the_comparison_show_what_moved():
    write_two_runs()
    cli("build")
    (suite,) = Path("site/suites").glob("*.html")
    assert "spam 60.0% lowest 60.0% in 2026-01-02" in Parsed(suite).text
    comparison = Parsed("site/compare/2026-01-01..2026-01-02.html").text
    assert "How often Before spam ham 3 times 1 spam other 1 time 0 2 classes" in comparison


def test_a_class_that_was_never_said_has_no_precision():
    write("a", {("true", "true"): 5, ("false", "true"): 20}, ("should_block", "blocked"))
    cli("build")
    assert "20 items 0% 0 to 16.1% never said" in Parsed("site/runs/a.html").text


@pytest.mark.parametrize(
    ("columns", "yes", "no"),
    [
        (("should_block", "blocked"), "should-block", "should-not-block"),
        (("is_toxic", "predicted_toxic"), "toxic", "not-toxic"),
        (("label", "prediction"), "True", "False"),
    ],
)
def test_true_and_false_are_called_what_their_column_says(columns, yes, no):
    write("2026-01-01", {("True", "True"): 30, ("False", "False"): 30}, columns)
    cells = {("True", "True"): 10, ("True", "False"): 20, ("False", "False"): 30}
    write("2026-01-02", cells, columns)
    cli("build")
    page = Parsed("site/runs/2026-01-02.html")
    assert f"20 really {yes}, and it said {no}" in cell_links(page)
    assert f"Class {no} (30)" in cli("report").output
    (data,) = json.loads(cli("report", "--format", "json").output)["runs"]
    assert data["classes"]["True"]["missed"] == data["confusion"]["True"]["False"] == 20


def test_many_classes_lead_with_the_commonest_mix_ups_and_each_row_adds_up():
    cells = {(f"kind{n}", f"kind{n}"): 3 for n in range(30)}
    cells |= {(f"kind{n}", f"kind{n + 1}"): 2 for n in range(15)}
    write("a", cells | {("kind20", "kind5"): 4, ("kind20", "kind29"): 1})
    cli("build")
    page = Parsed("site/runs/a.html")
    assert "Classes Commonest mix-ups Really It said How often kind20 kind5 4 times" in page.text
    row = [title for title in cell_links(page) if "really kind20," in title]
    assert [int(title.split()[0]) for title in row] == [3, 4, 1]
    assert row[-1].endswith("one of the rest")
    assert Crawl("site").faults() == []


def test_the_single_file_holds_the_items_of_its_cells():
    write_two_runs()
    write_single_file("report.html")
    link = cell_links(Parsed("report.html"))["3 really spam, and it said ham"]
    assert "m7 Mail number 7" in items_at("report.html", link.removeprefix("#"))


def test_a_class_name_stays_text():
    name = '<b x="1">{{a}}'
    write("a", {(name, name): 3, (name, "ham"): 2, ("ham", "ham"): 3})
    cli("build")
    for page in Crawl("site").pages.values():
        assert not any("x" in attributes for tag, attributes in page.tags if tag == "b")
    assert f"2 really {name}, and it said ham" in cell_links(Parsed("site/runs/a.html"))


def test_withheld_classes_and_inputs_are_on_no_page():
    settings(publish={"text": "numbers"})
    write("a", {("canary", "canary"): 3, ("canary", "ham"): 2, ("ham", "ham"): 3})
    cli("build")
    write_single_file("site/report.html")
    assert len(cell_links(Parsed("site/runs/a.html"))) == 3
    assert files_holding("canary", "site") + files_holding("Mail number", "site") == []
