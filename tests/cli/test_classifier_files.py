"""Files of true and predicted labels, from reading to the decision."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from histories import ROOT, run, write_runs
from sites import everything_in, settings

from evalpages.cli.main import main

WANTED = ROOT.parent / "shared" / "shapes-wanted"
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]


def said(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def save(heading, rows, name="2026-03-01.csv"):
    Path("runs").mkdir(exist_ok=True)
    lines = [f"id,{heading}", *(f"m{number},{row}" for number, row in enumerate(rows))]
    Path("runs", name).write_text("\n".join(lines))


def latest():
    result = said("report", "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["runs"][0]


@pytest.mark.parametrize(
    "heading",
    [
        *("label,prediction", "y_true,y_pred", "actual,predicted", "expected,actual"),
        *("expected,output", "true_label,top_1", "gold,guess", "sentiment,predicted_sentiment"),
        *("expected_intent,actual_intent", "human_label,llm_label", "true_label,species"),
        *("kind_of_mail,prediction", "label,response", "category,predicted_category"),
    ],
)
def test_a_pair_of_labels_needs_no_verdict(heading):
    save(heading, ["ham,ham", "ham, HAM ", "ham,spam", "spam,spam", "spam,eggs", ",spam"])
    data = latest()
    assert [data["success"][key] for key in ("passed", "failed", "unscored")] == [3, 2, 1]
    assert data["confusion"] == {
        "ham": {"ham": 2, "spam": 1},
        "spam": {"ham": 0, "spam": 1, "other": 1},
    }
    truth, prediction = heading.split(",")
    assert f"an item passes when {prediction} equals {truth}" in said("validate").output


def test_numbers_and_yes_or_no_are_compared_by_their_meaning():
    save("should_block,blocked", ["1.0,True", "0.0,False", "yes,false", "0,no"])
    assert latest()["success"]["rate"] == 0.75


@pytest.mark.parametrize(
    ("heading", "rows"),
    [
        ("expected,output", ["Paris,Paris", "Rome,It is Rome", "Oslo,Oslo", "Bern,Bern"]),
        ("label,prediction", [f"answer {number},answer {number}" for number in range(40)]),
        ("label,prediction", ["0,0.2", "1,0.9", "1,1", "0,0", "0,0"]),
        ("label,prediction", ["0,oak", "1,ash", "1,oak", "0,ash"]),
        ("label,prediction", ["1.5,1.5", "2.5,2.5", "2.5,1.5"]),
        ("label,response", ["spam,This one is spam", "ham,I think ham", "ham,ham"]),
        ("label,label_name", ["spam,spam", "ham,ham", "ham,ham"]),
        ("label,was_edited", ["true,true", "false,false", "false,true"]),
    ],
)
def test_what_is_no_pair_of_classes_is_never_compared(heading, rows):
    save(heading, rows)
    assert said("check").exit_code == 2


def test_two_truths_are_a_question_whose_answer_works():
    save("gold,human,prediction", ["a,a,a", "a,b,b", "b,b,b", "b,a,a"])
    assert "columns: {expected: human}" in said("check").output
    settings(columns={"expected": "human"})
    assert latest()["success"]["rate"] == 1


@pytest.mark.parametrize("grade", ["correct", "score"])
def test_a_files_own_verdict_stands(grade):
    save(f"label,prediction,{grade}", ["a,a,0", "a,A.,1", "b,b,0", "b,a,0"])
    data = latest()
    assert data["success"]["passed"] == 1
    assert data["confusion"] == {"a": {"a": 2, "b": 0}, "b": {"a": 1, "b": 1}}


def test_a_crash_is_an_error_and_an_empty_prediction_a_miss():
    save("label,prediction,error", ["a,a,", "a,,timeout", "b,,", "b,b,"])
    data = latest()
    assert [data["success"][key] for key in ("passed", "failed", "errored")] == [2, 1, 1]
    assert data["classes"]["a"]["support"] == 1


def test_several_pairs_are_each_a_score():
    rows = ["good,5,food,good,food", "bad,1,staff,bad,food", "bad,2,food,good,staff"]
    save("sentiment,rating,category,pred_sentiment,pred_category", rows)
    means = {name: score["mean"] for name, score in latest()["scores"].items()}
    assert means == pytest.approx({"sentiment": 2 / 3, "category": 1 / 3})


@pytest.mark.skipif(not WANTED.exists(), reason="the files are not here")
@pytest.mark.parametrize(
    "name",
    ["label-under-task-name", "label-and-top-k", "binary-labels", "two-labels-beside-a-rating"],
)
def test_shapes_of_public_files(name):
    shutil.copytree(WANTED / name, "runs")
    cases = json.loads((WANTED / "expected.json").read_text())
    [case] = [each for each in cases if each["path"].startswith(f"{name}/")]
    data = latest()
    means = {"accuracy": data["success"]["rate"]}
    if len(case["means"]) > 1:
        means = {f"{name} accuracy": score["mean"] for name, score in data["scores"].items()}
    assert (data["success"]["items"], means) == (case["items"], pytest.approx(case["means"]))


def test_a_guardrail_that_blocks_everything_is_fix_first():
    save("should_block,blocked", ["False,False"] * 34 + ["True,True"] * 5 + ["True,False"])
    save("should_block,blocked", ["False,True"] * 34 + ["True,True"] * 6, "2026-03-02.csv")
    result = said("check")
    assert result.exit_code == 1
    assert "34 more items were wrongly marked should-block" in result.output


def test_accept_clears_a_fallen_class():
    save("label,prediction", ["ham,ham"] * 385 + ["scam,scam"] * 15)
    worse = ["ham,ham"] * 385 + ["scam,scam"] * 9 + ["scam,ham"] * 6
    save("label,prediction", worse, "2026-03-02.csv")
    assert said("check", "--fail-on", "investigate").exit_code == 1
    assert said("accept", "2026-03-02", "--only", "drop", "--why", "Meant").exit_code == 0
    save("label,prediction", worse, "2026-03-03.csv")
    assert said("check", "--fail-on", "investigate").exit_code == 0


def test_a_target_may_name_a_class_as_yaml_types_it_and_a_typo_stops_check():
    save("should_block,blocked", ["False,False"] * 20 + ["True,False"] * 20)
    Path("evalpages.yml").write_text("classes: {true: {recall: 90%}}")
    assert latest()["decision"]["rules"] == ["class_below_target"]
    Path("evalpages.yml").write_text("classes: {Ture: {recall: 0.9}}")
    result = said("check")
    assert result.exit_code == 2
    assert "'Ture' is no class of any run" in result.output


def answers(truths, outputs, **fields):
    pairs = enumerate(zip(truths, outputs, strict=True))
    return [{"id": at, "expected": truth, "output": text, **fields} for at, (truth, text) in pairs]


def test_a_run_file_is_graded_by_its_classes_and_stays_so_once_stored():
    write_runs(Path("new"), run(0, answers(["up", "down"] * 5, ["up"] * 10)))
    assert said("add", "new").exit_code == 0
    data = latest()
    assert (data["success"]["rate"], data["classes"]["up"]["precision"]) == (0.5, 0.5)


@pytest.mark.parametrize(
    ("truths", "facts"),
    [
        (list("ABCD") * 10, {}),
        ([str(number) for number in range(30)] * 3, {}),
        (["up", "down"] * 5, {"classifier": False}),
    ],
)
def test_choices_and_sums_are_no_classes(truths, facts):
    write_runs(Path("runs"), run(0, answers(truths, truths, passed=True), **facts))
    assert latest()["classes"] == {}


@pytest.mark.parametrize("is_from_metadata", [False, True])
def test_the_confusion_matrix_of_pydantic_evals_is_shown(is_from_metadata):
    cases = []
    for name, truth, output in [("a", "cat", "cat"), ("b", "cat", "dog"), ("c", "dog", "dog")]:
        source = {"metadata": {"animal": truth}} if is_from_metadata else {"expected_output": truth}
        cases.append(
            {"name": name, "output": output, "assertions": {}, "task_duration": 1} | source
        )
    matrix = {"type": "confusion_matrix", "class_labels": ["cat", "dog"]}
    report = {"name": "pets", "cases": cases, "analyses": [matrix | {"matrix": [[1, 1], [0, 1]]}]}
    write_runs(Path("runs"), report)
    assert latest()["confusion"] == {"cat": {"cat": 1, "dog": 1}, "dog": {"cat": 0, "dog": 1}}
    report["analyses"] = [matrix | {"matrix": [[3, 0], [0, 0]]}]
    Path("runs/0.json").write_text(json.dumps(report))
    assert "A confusion matrix is left out" in latest()["notices"][0]


@pytest.mark.parametrize(
    ("level", "shown"),
    [("all", "calm missed named said"), ("failures", "missed named said"), ("numbers", "named")],
)
def test_a_class_is_named_only_where_its_text_is_published(level, shown):
    save(
        "label,prediction", ["zqcalm,zqcalm", "zqmissed,zqsaid", "zqsaid,zqsaid", "zqnamed,zqnamed"]
    )
    settings(publish={"text": level}, classes={"zqnamed": {}})
    text = said("build").output + json.dumps(latest())
    for folder in Path().iterdir():
        if folder.is_dir() and folder.name != "runs":
            text += "".join(
                content.decode(errors="replace") for _, content in everything_in(folder)
            )
    names = ["calm", "missed", "named", "said"]
    assert [name for name in names if f"zq{name}" in text] == shown.split()
    assert len(latest()["classes"]) == 4


def test_masked_classes_stay_apart():
    save("label,prediction", ["team-ana,team-ana", "team-bo,team-ana"])
    settings(redact={"patterns": ["team-[a-z]+"]})
    data = latest()
    assert "team-" not in json.dumps(data)
    assert sorted(each["recall"] for each in data["classes"].values()) == [0, 1]
