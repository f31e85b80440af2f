"""Answers that are JSON objects, graded field by field."""

import csv
import json
from pathlib import Path

import pytest
from sites import Parsed, cli, files_holding, reports, settings

GOLDEN = {"vendor": "Acme Ltd", "total": 12.5, "address": {"city": "Zürich"}}
ANSWERS = [
    {"vendor": "ACME  ltd", "total": "12.50", "address": {"city": "Zürich"}, "extra": 1},
    {"vendor": "Acme Ltd", "total": 125, "address": {"city": "Zürich"}},
    {"vendor": "Acme Ltd", "total": 12.5, "address": "Zürich"},
    "Sorry, I cannot read this.",
]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()


def rows(answers=ANSWERS, golden=GOLDEN, **more):
    return [
        {"id": f"doc-{number}", "expected": golden, "output": answer, **more}
        for number, answer in enumerate(answers)
    ]


def write_run(results, path="runs/a.json"):
    Path(path).write_text(json.dumps({"format": "evalpages/1", "results": results}))


def write_lines(results):
    Path("runs/a.jsonl").write_text("\n".join(map(json.dumps, results)))


def write_sheet(results, spell=json.dumps):
    with Path("runs/a.csv").open("w", encoding="utf-8", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["id", "expected_json", "extracted"])
        for row in results:
            sheet.writerow(cell if isinstance(cell, str) else spell(cell) for cell in row.values())


def figures():
    (run,) = reports()
    return run["success"]["rate"], {name: each["mean"] for name, each in run["scores"].items()}


@pytest.mark.parametrize(
    "write", [write_run, write_lines, write_sheet, lambda results: write_sheet(results, repr)]
)
def test_each_field_has_its_accuracy_and_an_item_needs_them_all(write):
    write(rows())
    assert figures() == (0.25, {"vendor": 0.75, "total": 0.5, "address.city": 0.5})


@pytest.mark.parametrize(
    ("wanted", "given", "is_right"),
    [
        ("007", "7", False),
        (7, 7.0, True),
        (1, True, False),
        (True, "true", True),
        (0, None, False),
        (False, "", False),
        (None, "", True),
        (None, {"a": 1}, False),
        (["a", "b"], ["A", "b"], True),
        (["a", "b"], ["a", "b", "c"], False),
        ([{"n": 1}], [{"n": 2}], False),
        (10**20, 10**20 + 1, False),
    ],
)
def test_what_counts_as_the_same_value(wanted, given, is_right):
    write_run(rows([json.dumps({"value": given})], json.dumps({"value": wanted})))
    assert figures() == (is_right, {"value": is_right})


def test_an_answer_in_a_code_fence_is_read():
    write_run(rows([f"```json\n{json.dumps(GOLDEN)}\n```"]))
    assert figures()[0] == 1


def test_no_object_gets_even_an_empty_field_wrong():
    write_sheet(rows(["[]", "", "{broken"], {"note": None}))
    assert figures() == (0, {"note": 0})


def test_an_attempt_that_broke_off_is_not_scored():
    write_run([*rows([GOLDEN]), {"id": "late", "expected": GOLDEN, "error": "timeout"}])
    assert figures()[1]["total"] == 1


def test_a_broken_golden_answer_is_left_unscored_and_named():
    write_run([*rows([GOLDEN, GOLDEN]), {"id": "cut", "expected": '{"total', "output": GOLDEN}])
    assert figures()[0] == 1
    assert "1 attempt got no field scores" in cli("report").stdout


@pytest.mark.parametrize("grade", [{"passed": True}, {"score": 1}])
def test_a_files_own_verdict_stands(grade):
    write_lines(rows(**grade))
    rate, means = figures()
    assert (rate, means["total"]) == (1, 0.5)


def test_pass_marks_choose_the_fields_that_must_be_right():
    settings(scores={"vendor": {"pass": 1}})
    write_run(rows())
    assert figures()[0] == 0.75


def test_a_graded_task_that_asks_for_no_json_has_no_fields():
    write_run(rows(["Acme", "Acme Ltd"], passed=True))
    assert figures() == (1, {})


def test_a_files_own_score_keeps_its_name():
    write_run(rows(scores={"total": 0.9}))
    means = figures()[1]
    assert (means["total"], means["total (field)"]) == (0.9, 0.5)


@pytest.mark.slow
@pytest.mark.parametrize("is_stored", [False, True])
def test_masking_makes_no_wrong_value_right_and_hides_names_and_values(is_stored):
    settings(redact={"patterns": [r"Müller-\d+"]})
    golden = json.dumps({"who": "Müller-1", "Müller-3": "x"})
    write_run(rows([json.dumps({"who": "Müller-2", "Müller-3": "x"})], golden), "a.json")
    if is_stored:
        cli("add", "a.json")
    else:
        Path("a.json").rename("runs/a.json")
    rate, means = figures()
    assert (rate, means.pop("who"), list(means.values())) == (0, 0, [1])
    cli("build")
    assert not files_holding("ller-", "site")


@pytest.mark.slow
@pytest.mark.parametrize("level", ["numbers", "failures"])
@pytest.mark.parametrize("is_stored", [False, True])
def test_withheld_answers_publish_only_the_fields_that_the_settings_name(level, is_stored):
    settings(publish={"text": level}, scores={"total": {"target": 0.5}})
    golden = {"total": 3, "keycanary": "valuecanary"}
    write_run(rows([golden], golden), "a.json" if is_stored else "runs/a.json")
    if is_stored:
        cli("add", "a.json")
    means = figures()[1]
    assert (means.pop("total"), list(means.values())) == (1, [1])
    cli("build")
    assert not files_holding("canary", "site")


@pytest.mark.slow
def test_an_items_page_marks_the_wrong_fields_first():
    write_run(rows([GOLDEN | {"total": "<b>125</b>"}]))
    cli("build")
    (page,) = Path("site").rglob("doc-0.html")
    assert "✗ total wrong 12.5 <b>125</b> ✓ vendor Acme Ltd Acme Ltd" in Parsed(page).text
