"""People's verdicts against the grader's, from the review file to the decision and the pages."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import evalpages
from evalpages.analysis.judge_checks import check_judge
from evalpages.cli.main import main
from evalpages.loading.project import Project
from evalpages.model.review import answer_name
from evalpages.model.settings import Thresholds

ITEMS = [f"q{number}" for number in range(40)]
JUDGED_WRONG = ITEMS[:10]

pytestmark = pytest.mark.usefixtures("here")


def night(day, failing=JUDGED_WRONG, reworded=(), folder="runs", attempts=1, **fields):
    results = []
    for item in ITEMS:
        output = f"answer to {item}" + (f" on day {day}" if item in reworded else "")
        result = {"id": item, "input": f"ask {item}", "output": output}
        results += [result | {"passed": item not in failing} | fields] * attempts
    run = {"id": f"n{day}", "suite": "s", "date": f"2026-01-{day:02}", "results": results}
    Path(folder).mkdir(exist_ok=True)
    Path(folder, f"n{day}.json").write_text(json.dumps(run))


def review(day, items, passed, note=None, **top):
    verdicts = {item: {"passed": passed, "by": "Dana", "note": note} for item in items}
    Path(f"runs/n{day}.review.json").write_text(json.dumps({"items": verdicts} | top))


def printed(*arguments):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def report(*arguments):
    return json.loads(printed("report", "--format", "json", *arguments))["runs"][-1]


def decision():
    return report()["decision"]["outcome"]


def latest():
    return Project().read().runs[-1]


@pytest.mark.slow
@pytest.mark.parametrize("attempts", [1, 3])
@pytest.mark.parametrize("nights", [1, 6])
def test_a_correction_counts_carries_over_and_ends_with_its_answer(nights, attempts):
    for day in range(1, nights + 1):
        night(day, attempts=attempts)
    review(nights, ITEMS[:8], True)
    assert (report()["success"]["rate"], report()["success"]["corrected"]) == (0.95, 8)

    for day in range(10, 18):
        night(day, attempts=attempts)
    found = report()
    assert (found["success"]["rate"], found["decision"]["rules"]) == (0.95, [])
    assert [failure["id"] for failure in found["failures"]] == ["q8", "q9"]

    for day in range(18, 26):
        night(day, reworded=ITEMS, attempts=attempts)
    for day in (18, 25):
        found = report("--run", f"n{day}")
        assert (found["success"]["rate"], found["success"]["corrected"]) == (0.75, 0)
        assert (found["decision"]["rules"], found["comparison"]["broke"]) == ([], [])
    assert "(new)" not in printed("report", "--run", "n18")
    assert report("--run", "n18")["comparison"]["corrected"] == ITEMS[:8]


def test_corrections_do_not_make_up_for_items_that_broke():
    for day in range(1, 6):
        night(day)
    night(6, failing=ITEMS[:18], reworded=ITEMS[10:18])
    review(6, ITEMS[:8], True)
    assert (report()["success"]["rate"], decision()) == (0.75, "fix_first")


def test_passing_what_the_grader_failed_wrongly_lifts_the_stop_for_good():
    for day in range(1, 6):
        night(day, failing=[])
    night(6, output="in other words")
    assert decision() == "fix_first"
    review(6, JUDGED_WRONG, True)
    assert decision() == "ship"
    for day in range(7, 16):
        night(day, output="in other words")
    assert decision() == "ship"


def test_failing_answers_that_were_always_given_is_no_drop():
    for day in range(1, 30):
        night(day)
    review(5, ITEMS[20:28], False)
    for run in ("n5", "n6", "n29"):
        found = report("--run", run)
        assert (found["success"]["rate"], found["decision"]["rules"]) == (0.55, [])


def test_failing_new_answers_is_a_drop_until_it_is_accepted():
    for day in range(1, 6):
        night(day)
    night(6, output="worse")
    review(6, ITEMS[20:30], False)
    assert decision() == "fix_first"
    printed("accept", "n6", "--why", "known")
    night(7, output="worse")
    assert (report()["success"]["rate"], decision()) == (0.5, "ship")


def test_items_that_people_passed_and_now_fail_have_broken():
    for day in range(1, 6):
        night(day)
    review(1, JUDGED_WRONG, True)
    night(6, reworded=JUDGED_WRONG)
    review(6, JUDGED_WRONG, False)
    assert (report()["comparison"]["broke"], decision()) == (JUDGED_WRONG, "fix_first")


def test_an_acceptance_outlasts_a_correction_to_a_pass_but_not_one_to_a_fail():
    night(1, failing=[])
    night(2, reworded=ITEMS)
    printed("accept", "n2", "--why", "known")
    path = Path("runs/n2.review.yml")
    accepted = path.read_text()
    path.write_text(accepted + "items: {q1: {passed: true}}\n")
    assert decision() == "ship"
    path.write_text(accepted + "items: {q30: {passed: false}}\n")
    assert decision() == "fix_first"


def test_a_new_run_takes_the_stored_corrections():
    night(1)
    review(1, ITEMS[:6], True)
    night(2, folder="incoming")
    assert report("--new", "incoming/n2.json")["success"]["rate"] == 0.9
    printed("add", "incoming/n2.json")
    Path("runs/n1.review.json").unlink()
    assert report()["success"]["rate"] == 0.75


@pytest.mark.parametrize(
    ("first", "second"), [({"output": None}, {"output": None}), ({}, {"expected": "another"})]
)
def test_nothing_carries_without_an_answer_or_to_an_edited_item(first, second):
    night(1, **first)
    review(1, ITEMS[:6], True)
    night(2, **second)
    assert [len(run.corrections) for run in Project().read().runs] == [6, 0]


def test_a_verdict_on_another_answer_does_not_count():
    night(1)
    answer = answer_name(latest().answer("q0"))
    items = f"items: {{q0: {{passed: true, answer: {answer}}}}}"
    Path("runs/n1.review.yml").write_text(items)
    assert list(latest().corrections) == ["q0"]
    night(1, reworded=["q0"])
    assert not latest().corrections
    assert "items.q0 is about another answer" in Project().read().warnings[0]


def test_a_disagreement_gives_the_item_back_to_the_grader():
    for day in (1, 2, 3):
        night(day)
    review(1, ["q0"], True)
    opinions = "[{passed: true, by: Dana}, {passed: false, by: Lee}]"
    Path("runs/n2.review.yml").write_text(f"items: {{q0: {{opinions: {opinions}}}}}")
    assert report()["success"]["rate"] == 0.75
    assert "People disagree about 1 answer" in report()["notices"][0]


def test_an_error_of_the_system_is_not_corrected():
    night(1, passed=None, output=None, error="connection refused")
    review(1, ["q0"], True)
    assert latest().attempts_at("q0") == "E"


def test_a_few_verdicts_give_no_pass_rate_to_a_run_of_scores():
    night(1, passed=None, scores={"fluency": 0.4})
    review(1, ["q0"], True)
    assert report()["success"]["rate"] is None


def test_the_corrected_rate_starts_from_the_graders_and_uses_the_sample_alone():
    night(1)
    sample = ITEMS[8:28]
    review(1, ITEMS[:28], True, sample=sample)
    assert check_judge(latest(), Thresholds()).corrected.rate == pytest.approx(0.75 + 2 / 20)
    review(1, ITEMS[:10], True, sample=sample)
    assert check_judge(latest(), Thresholds()).corrected is None


def test_the_api_loads_corrected_outcomes():
    night(1)
    review(1, ITEMS[:6], True)
    assert sum(result.passed for result in evalpages.load()[0].results) == 36


@pytest.mark.slow
def test_every_view_marks_corrections_and_follows_a_changed_review():
    night(1)
    night(2)
    evalpages.build()
    verdicts = {"q0": {"passed": True}, "q20": {"passed": False, "by": "Dana", "note": "<i>rude"}}
    Path("runs/n1.review.json").write_text(json.dumps({"items": verdicts}))
    evalpages.build()
    sentence = "People changed 2 grades: 1 to a pass (q0) and 1 to a fail (q20). All carried over"
    page = Path("site/runs/n2.html").read_text()
    assert sentence in page
    assert page.count(">corrected</b>") >= 2
    assert "q0,passed,1,0,0,0,,,,failed" in Path("site/runs/n2.csv").read_text()
    item = next(Path("site").rglob("q20.html")).read_text()
    assert "Corrected to a fail by Dana, for the same answer in n1. The grader passed it." in item
    assert "<i>rude" not in item + page
    for form in ("text", "markdown", "html"):
        text = " ".join(printed("report", "--format", form).split())
        assert sentence in text
    for form in ("text", "markdown", "html"):
        assert "Corrected to a fail by Dana" in printed("report", "--format", form, "--run", "n1")


@pytest.mark.slow
@pytest.mark.parametrize("level", ["failures", "numbers"])
def test_a_note_on_withheld_text_is_withheld(level):
    Path("evalpages.yml").write_text(f"publish: {{text: {level}}}")
    night(1)
    night(2)
    review(1, ["q20"], False, note="quotes zebra")
    evalpages.build()
    assert report()["success"]["corrected"] == 1
    published = [path.read_bytes() for path in Path("site").rglob("*") if path.is_file()]
    assert not any(b"zebra" in content for content in published)


@pytest.mark.slow
def test_class_figures_stay_those_of_the_answers():
    results = []
    for number, item in enumerate(ITEMS):
        truth = "spam" if number % 2 else "ham"
        results.append({"id": item, "expected": truth, "output": "ham" if number < 10 else truth})
    Path("runs").mkdir()
    Path("runs/n1.json").write_text(json.dumps({"classifier": True, "results": results}))
    before = report()["classes"]
    review(1, ["q1"], True)
    evalpages.build()
    assert (report()["success"]["rate"], report()["classes"]) == (0.9, before)
