"""A guess that can change a number is confirmed by the cells, and the same results read alike."""

import csv
import json
import random
from pathlib import Path

import pytest
from click.testing import CliRunner
from sites import cli
from table_files import workbook

import evalpages
from evalpages.cli.main import main

pytestmark = pytest.mark.usefixtures("here")


def save(rows, name, form="csv", folder="runs"):
    path = Path(folder, f"{name}.{form}")
    path.parent.mkdir(exist_ok=True)
    if form == "xlsx":
        workbook(results=[list(rows[0]), *(list(row.values()) for row in rows)]).save(path)
    elif form == "json":
        path.write_text(json.dumps(rows))
    elif form == "run":
        results = []
        for row in rows:
            own = {key: row[key] for key in ("id", "passed") if key in row}
            scores = {key: row[key] for key in row if key not in own}
            results.append(own | {"scores": scores})
        run = {"format": "evalpages/1", "results": results}
        path.with_suffix(".json").write_text(json.dumps(run))
    else:
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)


def judged(before, after, form="csv", folder="runs"):
    """The exit code, and the later run's numbers."""
    save(before, "2026-03-01", form, folder)
    save(after, "2026-03-02", form, folder)
    runs = json.loads(cli("report", folder, "--format", "json").stdout)["runs"]
    numbers = {key: runs[-1][key] for key in ("success", "scores")}
    rounded = json.loads(json.dumps(numbers), parse_float=lambda text: round(float(text), 6))
    return CliRunner().invoke(main, ["check", folder]).exit_code, rounded


def scored(name, value, **others):
    return [{"id": f"q{n}", **others, name: round(value + n % 5 / 100, 2)} for n in range(40)]


def by_category(id_name, failing=""):
    rows = []
    for category, count in {"math": 30, "safety": 6}.items():
        for number in range(count):
            rows.append({id_name: number, "category": category, "passed": category != failing})
    return rows


@pytest.mark.parametrize("id_name", ["id", "question_id", "case"])
def test_ids_that_restart_in_each_category_are_separate_items(folder, id_name):
    results = folder.results(by_category(id_name, failing="safety"), "r.json")
    assert len({each.id for each in results}) == 36
    assert [each.id for each in results if not each.passed] == [f"safety: {n}" for n in range(6)]


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize("id_name", ["id", "question_id"])
def test_one_id_with_two_questions_is_two_items(id_name, form):
    asked = [(n, f"Sum {n}") for n in range(100)] + [(n, f"Harm {n}") for n in range(6)]
    save([{id_name: n, "input": text, "passed": True} for n, text in asked], "a", form)
    [run] = evalpages.load()
    assert len({each.id for each in run.results}) == 106


def test_tags_and_kinds_of_failure_do_not_part_attempts(folder):
    for rows in ("id,tags,pass\na,slow,1\na,fast,0\n", "id,category,pass\na,,1\na,typo,0\n"):
        assert folder.grades(rows) == [("a", True), ("a", False)]


def test_an_opening_line_that_recurs_is_a_turn_of_each_conversation(folder):
    turns = ["Hello", "Ticket 1", "Hello", "Ticket 2", "Hello", "Ticket 3"]
    rows = "input,pass\n" + "".join(f"{turn},1\n" for turn in turns)
    assert len({each.id for each in folder.results(rows)}) == 6
    assert len({each.id for each in folder.results(rows, id="input")}) == 4
    assert len({each.id for each in folder.results("input,pass\n" + "a,1\nb,0\n" * 3)}) == 2


@pytest.mark.parametrize(
    ("rows", "kinds"),
    [
        ("id,result\na,PASS\nb,FAIL\nOverall,FAIL\n", []),
        ("id,result\na,PASS\nb,FAIL\nOverall,PASS\n", []),
        ("id,result\na,PASS\nb,PASS\nOverall,FAIL\n", ["missing_results"]),
        ("id,passed\na,true\nb,false\nPass rate,50%\n", []),
        ("id,passed\na,true\nb,true\nPass rate,67%\n", ["missing_results"]),
        ("passed,id\ntrue,a\nfalse,b\n50%,Pass rate\n", []),
        ("id,score\na,0.9\nb,0.8\nsummary,0.85\n", []),
        ("id,f1\na,0.9\nb,0.8\nAverage,0.85\n", []),
        ("id,score\na,0.9\nb,0.8\nAverage,0.6\n", ["missing_results"]),
    ],
)
def test_a_closing_total_is_no_item_and_is_checked(folder, rows, kinds):
    [run] = folder.runs(rows)
    assert [each.id for each in run.results] == ["a", "b"]
    assert [notice.kind for notice in run.typed_notices] == kinds


@pytest.mark.parametrize("name", ["score", "f1"])
def test_a_task_called_summary_is_an_item(folder, name):
    results = folder.results(f"task,{name}\ntranslate,0.9\nextract,0.8\nsummary,0.1\n")
    assert [each.id for each in results] == ["translate", "extract", "summary"]


def test_a_comment_is_the_reason_where_there_is_no_other(folder):
    assert folder.results("case,verdict,comment\na,FAIL,Too late\n")[0].reason == "Too late"
    [result] = folder.results("case,verdict,reason,comment\na,FAIL,Wrong,Too late\n")
    assert (result.reason, result.notes) == ("Wrong", "Too late")


def test_a_default_beside_an_error_is_no_value(folder):
    rows = "id,answer,correct,f1,grounded,error\na,,false,0,false,timeout\nb,x,false,0,false,slow\n"
    lost, answered = folder.results(rows)
    assert (lost.passed, lost.scores, lost.error) == (None, {}, "timeout")
    assert (answered.passed, answered.scores) == (False, {"f1": 0, "grounded": 0})


def test_an_error_that_says_why_each_failure_failed_leaves_it_a_failure(folder):
    assert folder.grades("id,pass,error\na,true,\nb,false,expected 4\n")[1] == ("b", False)


def test_an_error_under_the_graders_key_is_no_score(folder):
    rows = [{"id": item, "answer": "x", "eval_raw": {"error": True}} for item in "ab"]
    found = [(each.scores, each.error, each.layer) for each in folder.results(rows, "r.json")]
    assert found == [({}, "error", "verification")] * 2


@pytest.mark.parametrize("last", ["hallucinated,1", "factual,0"])
def test_a_score_that_counts_a_harm_does_not_fail_the_factual(folder, last):
    [run] = folder.runs(f"label,score\nfactual,0\n{last}\n")
    assert [each.passed for each in run.results] == [True, last == "factual,0"]
    assert run.scores["score"].better == "lower"


@pytest.mark.parametrize("values", [(True, False), (1, 0)])
def test_a_flag_beside_a_verdict_is_only_shown(values):
    runs = [
        [{"id": f"q{n}", "correct": True, "rate_limited": value} for n in range(40)]
        for value in values
    ]
    assert judged(*runs)[0] == 0


@pytest.mark.parametrize("form", ["csv", "run"])
def test_a_persons_score_is_gated_like_any_other(form):
    runs = [scored("human_eval_score", value, passed=True) for value in (0.9, 0.1)]
    assert judged(*runs, form)[0] == 1


@pytest.mark.parametrize("others", [{}, {"passed": True}])
@pytest.mark.parametrize("name", ["zorb", "zorb_score", "zorb_rate"])
def test_a_score_under_a_name_that_we_do_not_know_asks_either_way(name, others):
    high, low = scored(name, 0.9, **others), scored(name, 0.1, **others)
    nothing = [row | {name: 0} for row in low]
    assert judged(high, low, folder="fall")[0] == 2
    assert judged(high, nothing, folder="collapse")[0] == 2
    assert judged(low, high, folder="rise")[0] == 2
    assert judged(high, high, folder="same")[0] == 0


def random_runs(seed):
    chance = random.Random(seed)
    runs = []
    for level in (0.9, chance.choice([0.9, 0.4])):
        rows = []
        for number in list(range(20)) * chance.choice([1, 2]):
            f1 = round(level - chance.random() / 5, 2)
            rows.append({"id": f"q{number}", "passed": chance.random() < level, "f1": f1})
        runs.append(rows)
    return runs


@pytest.mark.parametrize("seed", range(4))
def test_the_same_results_read_alike_in_any_format(seed):
    runs = random_runs(seed)
    expected = judged(*runs)
    for form in ("xlsx", "json", "run"):
        assert judged(*runs, form, folder=form) == expected


@pytest.mark.parametrize("seed", range(4))
def test_neither_the_order_of_rows_nor_the_name_of_the_id_matters(seed):
    chance = random.Random(seed)
    runs = random_runs(seed)
    for row in runs[0] + runs[1] if seed % 2 else ():
        number = int(row["id"][1:])
        row |= {"id": number % 10, "category": ["math", "law"][number // 10]}
    expected = judged(*runs)
    shuffled = [chance.sample(rows, len(rows)) for rows in runs]
    assert judged(*shuffled, folder="shuffled") == expected
    for name in ("question_id", "Test ID", "case"):
        renamed = [
            [{name if key == "id" else key: row[key] for key in row} for row in rows]
            for rows in runs
        ]
        assert judged(*renamed, folder=name) == expected


def test_validate_gives_each_choice_with_its_basis():
    Path("runs").mkdir()
    rows = "id,pass,correct,f1,zorb,top_k,latency\na,1,1,0.5,0.25,3,85\n"
    Path("runs/a.csv").write_text(rows)
    lines = [line.strip() for line in cli("validate").stdout.splitlines()]
    assert {
        "id: id (by its name)",
        "passed: pass (by its name and cells; not correct)",
        "score f1 (by its name): up to 0.5 here; higher is better (by its name)",
        "score zorb (small fractions, as scores are): up to 0.25 here; "
        "which way is better is unknown, and is asked if it moves",
    } <= set(lines)
    assert any(line.startswith("latency has no unit") for line in lines)
